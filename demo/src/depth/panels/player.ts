// Shows a film or the cameras as they come, with the browser's own controls, and asks for work on each frame.

import { element } from '../../page/dom.js';
import { enqueueQuietly } from '../../page/tasks.js';
import { type Source, videosOf } from '../inputs/source.js';

const player = element('#player');

/** Frames that come while `onFrame` is at work are skipped. Its failure pauses the film, or it would recur at once. */
export function play(source: Source, onFrame: () => Promise<void>): void {
  const videos = videosOf(source);
  const [leader] = videos;
  player.replaceChildren(...videos);
  if (!leader) return;
  const work = async (): Promise<void> => {
    try {
      if (leader.checkVisibility() && leader.readyState >= leader.HAVE_CURRENT_DATA) await onFrame();
    } catch (error) {
      leader.pause();
      throw error;
    }
  };
  const follow = (): void => {
    if (!leader.isConnected) return;
    enqueueQuietly(work);
    leader.requestVideoFrameCallback(follow);
  };
  leader.requestVideoFrameCallback(follow);
  for (const type of ['pause', 'seeked']) leader.addEventListener(type, () => enqueueQuietly(work));
  for (const follower of videos.slice(1)) {
    leader.addEventListener('pause', () => follower.pause());
    leader.addEventListener('play', () => follower.play());
  }
}
