// Marks over a picture, as SVG paths in its pixels. The style sheet gives them their widths and colours.

import type { CropOptions, Point } from 'foveal';

export type Box = Required<CropOptions>;

/** A line of no length, which round caps make a dot. */
export function dot(point: Point | undefined): string {
  return point ? `M${point.x} ${point.y}h0.001` : '';
}

export function line(from: Point | undefined, to: Point | undefined): string {
  return from && to ? `M${from.x} ${from.y}L${to.x} ${to.y}` : '';
}

export function outline({ x, y, width, height }: Box): string {
  return `M${x - 0.5} ${y - 0.5}h${width}v${height}h${-width}z`;
}

/** Sets the paths of these classes, and leaves the layer's others. */
export function mark(layer: SVGSVGElement, paths: Readonly<Record<string, string>>): void {
  for (const [name, steps] of Object.entries(paths)) {
    const path = layer.querySelector(`.${name}`) ?? document.createElementNS(layer.namespaceURI, 'path');
    path.setAttribute('class', name);
    path.setAttribute('d', steps);
    layer.append(path);
  }
}
