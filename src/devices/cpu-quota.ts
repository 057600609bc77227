// A container's share of the CPU, which Node 20 leaves out of its count of cores.

import { readFileSync } from 'node:fs';
import { posix } from 'node:path';

type ReadText = (path: string) => string;

/** Other systems have none of these files, and a group without a quota lacks some. */
function textOrNothing(path: string): string {
  try {
    return readFileSync(path, 'utf8');
  } catch {
    return '';
  }
}

/** Version 2 of control groups has one file, and version 1 has two. No quota reads as `max` or −1. */
function quotaIn(folder: string, read: ReadText): number {
  const text =
    read(`${folder}/cpu.max`) || `${read(`${folder}/cpu.cfs_quota_us`)} ${read(`${folder}/cpu.cfs_period_us`)}`;
  const [quota, period] = text.trim().split(/\s+/).map(Number);
  return quota / period > 0 ? quota / period : Number.POSITIVE_INFINITY;
}

/** The folders of the process's group and of those above it, in a hierarchy that a line of `mountinfo` describes. */
function foldersOf(mount: string, memberships: string): string[] {
  const [place, system = ''] = mount.split(' - ');
  const [[, , , root, mountPoint], [type, , options = '']] = [place.split(' '), system.split(' ')];
  if (type !== 'cgroup2' && !(type === 'cgroup' && options.split(',').includes('cpu'))) return [];
  const membership = type === 'cgroup2' ? /^0::(.*)$/m : /^\d+:(?:[^:]*,)?cpu(?:,[^:]*)?:(.*)$/m;
  const steps = posix.relative(root, membership.exec(memberships)?.[1] ?? root).split('/');
  const below = steps[0] === '..' ? [] : steps;
  return [mountPoint, ...below.map((_, at) => posix.join(mountPoint, ...below.slice(0, at + 1)))];
}

/** In cores, which may be a fraction. Infinite where nothing limits the process. */
export function cpuQuota(read: ReadText = textOrNothing): number {
  const memberships = read('/proc/self/cgroup');
  const folders = read('/proc/self/mountinfo')
    .split('\n')
    .flatMap((mount) => foldersOf(mount, memberships));
  return Math.min(...folders.map((folder) => quotaIn(folder, read)));
}
