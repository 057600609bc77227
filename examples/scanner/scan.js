// Finds a sheet of paper in a photograph, and flattens it.

import * as foveal from 'foveal';

/** The search runs at this length of the longer side, so that its sizes and levels suit any photograph. */
const SEARCH_SIDE = 500;

const distance = (from, to) => Math.hypot(to.x - from.x, to.y - from.y);

/** The corners of the largest four-sided outline, clockwise from the top left, or undefined. */
export async function findPage(photo, options) {
  const small = foveal.resize(photo, { scale: SEARCH_SIDE / Math.max(photo.width, photo.height) });
  // Closing wipes out the print, and dilating joins edges that nearly meet.
  const blank = foveal.gaussianBlur(foveal.morphClose(small, { size: 5 }), { size: 5 });
  const edges = foveal.dilate(foveal.canny(blank, { low: 30, high: 90 }));
  const [page] = (await foveal.findContours(edges, { ...options, holes: true }))
    .map(({ points }) => foveal.convexHull(points)) // also closes an outline that runs off the picture
    .map((hull) => foveal.simplifyPolygon(hull, 0.02 * foveal.polygonLength(hull)))
    .filter((corners) => corners.length === 4 && foveal.polygonArea(corners) > 0.05 * small.width * small.height)
    .sort((a, b) => foveal.polygonArea(b) - foveal.polygonArea(a));
  if (!page) return undefined;
  const sums = page.map(({ x, y }) => x + y);
  const first = sums.indexOf(Math.min(...sums));
  return [...page.slice(first), ...page.slice(0, first)].map(({ x, y }) => ({
    x: ((x + 0.5) * photo.width) / small.width - 0.5,
    y: ((y + 0.5) * photo.height) / small.height - 0.5,
  }));
}

export function flatten(photo, corners) {
  const [topLeft, topRight, bottomRight, bottomLeft] = corners;
  const x = Math.round(Math.max(distance(topLeft, topRight), distance(bottomLeft, bottomRight)));
  const y = Math.round(Math.max(distance(topLeft, bottomLeft), distance(topRight, bottomRight)));
  const matrix = foveal.perspectiveMatrix(corners, [
    { x: 0, y: 0 },
    { x, y: 0 },
    { x, y },
    { x: 0, y },
  ]);
  return foveal.warpPerspective(photo, matrix, { width: x + 1, height: y + 1 });
}
