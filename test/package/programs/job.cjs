// The main job, with a part for each package or thread that is loaded late. Its files are in `data`.

module.exports = async (foveal, files) => {
  const calibration = await files.loadCalibration('data/rig.yml');
  const views = await Promise.all([files.load('data/left.png'), files.load('data/right.png')]);
  const { left, right, camera } = foveal.rectify(...views, calibration);
  const map = await foveal.keep(foveal.stereoMatch(left, right, { disparities: 64, fill: true }));
  const { data, width } = await foveal.read(foveal.disparityToDepth(map, camera));
  let frames = 0;
  for await (const _ of files.readVideo('data/film.mkv')) frames++;
  const unloaded = (await foveal.listDevices()).filter(({ reason }) => reason?.includes('did not load'));
  return {
    device: map.device.kind,
    depth: data[180 * width + 420],
    frames,
    unloaded: unloaded.map(({ kind }) => kind),
  };
};
