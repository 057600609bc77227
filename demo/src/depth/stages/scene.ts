// Maps as things in space.

import type { Point, PointCloudOptions, StereoCamera } from 'foveal';
import { device } from '../../page/device.js';
import { roughly } from '../../page/words.js';
import { imageOf, type Maps } from './match.js';
import type { Span } from './survey.js';

export interface Scene extends Maps {
  /** The disparities that the colours cover. */
  readonly span: Span;
  readonly isInMetres: boolean;
  readonly maxDepth?: number;
}

/** Without a calibration, one that gives the scene a likely shape, with its farthest part not too far. */
export function cameraOrGuess({ camera, left: { width, height }, span: [far] }: Scene): StereoCamera {
  const disparityOffset = Math.max(width / 32 - far, 0);
  return camera ?? { focal: width, cx: (width - 1) / 2, cy: (height - 1) / 2, baseline: 1, disparityOffset };
}

export function pointOptions({ left, camera, maxDepth }: Scene): PointCloudOptions {
  return { color: imageOf(left), maxDepth: camera && maxDepth, device };
}

/** Infinity at and beyond the horizon. */
export function depthAt({ focal, baseline, disparityOffset }: StereoCamera, disparity: number): number {
  return (focal * baseline) / Math.max(disparity + disparityOffset, 0);
}

export function positionOf(camera: StereoCamera, { x, y }: Point, disparity: number): number[] {
  const depth = depthAt(camera, disparity);
  return [((x - camera.cx) * depth) / camera.focal, ((y - camera.cy) * depth) / camera.focal, depth];
}

export function describeLength({ isInMetres }: Pick<Scene, 'isInMetres'>, length: number): string {
  return `${roughly(length)} ${isInMetres ? 'm' : 'units'}`;
}
