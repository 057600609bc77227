// The native packages, for bundlers. No bundle can hold them, so they are hidden from it and found at run time.
// The package's `#packages` import gives Node `packages-node.ts` instead.

import type Koffi from 'koffi';
import type Sharp from 'sharp';

const unbundled = (name: string) => import(/* webpackIgnore: true */ /* @vite-ignore */ name);

export const packages = {
  koffi: async (): Promise<typeof Koffi> => (await unbundled('koffi')).default,
  sharp: async (): Promise<typeof Sharp> => (await unbundled('sharp')).default,
  webgpu: (): Promise<typeof import('webgpu')> => unbundled('webgpu'),
};
