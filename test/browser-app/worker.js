import { add, fromPixels, read } from 'foveal';

self.onmessage = async ({ data: device }) => {
  const image = fromPixels(Uint8Array.of(1, 2, 250), { width: 3, height: 1 });
  self.postMessage(await read(add(image, 10), { device }).then(({ data }) => [...data], String));
};
