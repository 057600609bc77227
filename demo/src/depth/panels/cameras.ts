// The choice of cameras and of their mode.

import { element, field } from '../../page/dom.js';
import { type CameraChoice, listCameras } from '../inputs/cameras.js';

export const cameraForm = element<HTMLFormElement>('#cameras');

const [first, second, mode] = ['first', 'second', 'mode'].map((name) => field(cameraForm, name));

export function readCameraChoice(): CameraChoice {
  const [width, height] = mode.value.split('×').map(Number);
  return { ids: second.value ? [first.value, second.value] : [first.value], width, height };
}

/** Browsers name the cameras only once one has been allowed. */
export async function offerCameras(): Promise<void> {
  const cameras = await listCameras();
  for (const select of [first, second]) {
    const { value, firstElementChild } = select;
    const options = cameras.map(({ label, deviceId }) => new Option(label, deviceId, false, deviceId === value));
    select.replaceChildren(firstElementChild as Element, ...options);
  }
}
