// The build writes this module: `thread.ts` and its imports as the text of one CommonJS script.

declare const source: string;
export default source;
