export { loadCalibration } from './files/calibration.js';
export { type LoadDisparityOptions, loadDisparity, saveDisparity } from './files/disparity.js';
export { type FileSource, type LoadOptions, load } from './files/load.js';
export type { FilePath } from './files/paths.js';
export { savePointCloud } from './files/point-cloud.js';
export { type EncodeOptions, encode, save } from './files/save.js';
export type { CameraDriver, CameraOptions } from './files/video/input.js';
export { readVideo, type VideoFrameImage, type VideoOptions } from './files/video/read.js';
export type { ImageFormat } from './formats/signature.js';
