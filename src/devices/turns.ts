// Lets one task at a time use a device, in the order of asking.

export class Turns {
  private isTaken = false;
  private readonly waiting = new Set<() => void>();
  /** Follows the set as it changes. A new iterator for each turn would step over every deleted entry again. */
  private readonly order = this.waiting.values();

  /** Gives nothing to wait for if the turn has begun at once. Unless this rejects, `end` must follow. */
  begin(signal?: AbortSignal): Promise<void> | undefined {
    if (!this.isTaken) {
      this.isTaken = true;
      return undefined;
    }
    return new Promise((resolve, reject) => {
      signal?.throwIfAborted();
      const abort = (): void => {
        this.waiting.delete(start);
        reject(signal?.reason);
      };
      const start = (): void => {
        signal?.removeEventListener('abort', abort);
        resolve();
      };
      signal?.addEventListener('abort', abort, { once: true });
      this.waiting.add(start);
    });
  }

  end(): void {
    this.isTaken = this.waiting.size > 0;
    if (!this.isTaken) return;
    const start = this.order.next().value as () => void;
    this.waiting.delete(start);
    start();
  }
}
