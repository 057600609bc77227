// Cross-origin isolation lets WebAssembly use every core where there is no WebGPU.
const headers = { 'Cross-Origin-Opener-Policy': 'same-origin', 'Cross-Origin-Embedder-Policy': 'require-corp' };

export default {
  // Relative paths let the built files lie in any folder of a host.
  base: './',
  // Not every browser has `using` yet.
  oxc: { target: 'es2023' },
  worker: { format: 'es' },
  build: { assetsInlineLimit: 0, chunkSizeWarningLimit: 1000 },
  server: { headers },
};
