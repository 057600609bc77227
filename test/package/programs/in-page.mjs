import { add, fromPixels, keep, read } from 'foveal';

/** Writes its result into the page. */
export async function showSum() {
  const sum = await keep(add(fromPixels(Uint8Array.of(1, 2, 250), { width: 3, height: 1 }), 10));
  document.querySelector('output').textContent = `${(await read(sum)).data} on ${sum.device.name}`;
}
