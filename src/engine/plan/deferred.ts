/**
 * Something that follows from an image's `numbers`. Planning cannot see it, and so cannot come to depend on it: the plan
 * derives it again whenever an evaluation brings other numbers.
 */
export class Deferred<T> {
  /** The image's index in its graph. */
  readonly node: number;
  readonly derive: (numbers: unknown) => T;

  constructor(node: number, derive: (numbers: unknown) => T) {
    this.node = node;
    this.derive = derive;
  }

  map<U>(change: (value: T) => U): Deferred<U> {
    return new Deferred(this.node, (numbers) => change(this.derive(numbers)));
  }

  get<Name extends keyof T>(name: Name): Deferred<T[Name]> {
    return this.map((value) => value[name]);
  }
}

export function numbersOfNode<T>(node: number): Deferred<T> {
  return new Deferred(node, (numbers) => numbers as T);
}
