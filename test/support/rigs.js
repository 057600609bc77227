// One made-up stereo rig, written out in each calibration format.

export const matrixOf = ({ fx, fy, cx, cy }) => [fx, 0, cx, 0, fy, cy, 0, 0, 1];
export const rowsOf = (data, columns) => data.flatMap((_, at) => (at % columns ? [] : [data.slice(at, at + columns)]));

export const SIZE = { width: 64, height: 48 };
export const LEFT = { fx: 61.5, fy: 60.25, cx: 31.25, cy: 24.5, distortion: [-0.21, 0.06, 0.002, -0.001, 0.01] };
export const RIGHT = { fx: 62.5, fy: 61.75, cx: 32.75, cy: 22.5, distortion: [-0.19, 0.04, -0.003, 0.002, 0.02] };
export const ROTATION = [0.9998, 0, 0.02, 0, 1, 0, -0.02, 0, 0.9998];
export const TRANSLATION = [-0.125, 0.002, 0.004];

const LEFT_TURN = [0.99995, -0.01, 0, 0.01, 0.99995, 0, 0, 0, 1];
const RIGHT_TURN = [1, 0, 0, 0, 0.9998, -0.02, 0, 0.02, 0.9998];
const projectionAt = (x, cx = 30) => [56, 0, cx, 0 - 56 * x, 0, 56, 23, 0, 0, 0, 1, 0];

export const FROM_POSE = { raw: { ...SIZE, left: LEFT, right: RIGHT, rotation: ROTATION, translation: TRANSLATION } };
export const STORED = {
  raw: { ...SIZE, left: { ...LEFT, rectification: LEFT_TURN }, right: { ...RIGHT, rectification: RIGHT_TURN } },
  rectified: { ...SIZE, focal: 56, cx: 30, cy: 23, baseline: 0.125, disparityOffset: 2 },
};

export const FISHEYE_LEFT = { ...LEFT, lens: 'fisheye', fx: 36.5, fy: 36, distortion: [-0.02, 0.01, -0.004, 0.001] };
export const FISHEYE_RIGHT = {
  ...RIGHT,
  lens: 'fisheye',
  fx: 37,
  fy: 36.75,
  distortion: [0.03, -0.01, 0.002, -0.0005],
};

/** A few degrees about each axis. */
export const TURN = [
  0.998550459, -0.020737098, -0.049668434, 0.019237573, 0.999350206, -0.030480845, 0.050268244, 0.029481162,
  0.998300538,
];

const rigWith = (changes) => ({ ...FROM_POSE.raw, rotation: TURN, ...changes });

/** Each with what `rectify` reports of it. */
export const UNUSUAL_RIGS = {
  'swapped cameras': { raw: rigWith({ translation: [0.125, 0.004, -0.003] }), swapped: true },
  'a camera below': { raw: rigWith({ translation: [0.004, -0.125, 0.003] }), turns: -1 },
  'a camera above': { raw: rigWith({ translation: [0.004, 0.125, 0.003] }), turns: 1 },
  'a camera upside down': {
    raw: rigWith({ rotation: [-1, 0, 0, 0, -1, 0, 0, 0, 1], translation: [0.125, 0, 0] }),
    turns: -1,
  },
  'cameras of two sizes': {
    raw: rigWith({ right: { ...RIGHT, width: 96, height: 80, fx: 90, fy: 91, cx: 47, cy: 41 } }),
  },
  'a fisheye beside a pinhole camera': { raw: rigWith({ right: FISHEYE_RIGHT }) },
  'skewed sensors': { raw: rigWith({ left: { ...FISHEYE_LEFT, skew: 2 }, right: { ...RIGHT, skew: -3 } }) },
};

export const INTRINSICS = { M1: matrixOf(LEFT), D1: LEFT.distortion, M2: matrixOf(RIGHT), D2: RIGHT.distortion };
export const POSE = { R: ROTATION, T: TRANSLATION };
export const VIEWS = { R1: LEFT_TURN, R2: RIGHT_TURN, P1: projectionAt(0), P2: projectionAt(0.125, 32) };

const columnsOf = (data) => ({ 9: 3, 12: 4, 16: 4 })[data.length] ?? data.length;
const openCvNumber = (value) => (Number.isInteger(value) ? `${value}.` : value.toExponential());
const openCvRows = (data, separator) => rowsOf(data.map(openCvNumber), 4).map((row) => row.join(separator));

export function openCvYaml(matrices, header = 'image_width: 64\nimage_height: 48\n') {
  const entries = Object.entries(matrices).map(
    ([name, data]) => `${name}: !!opencv-matrix
   rows: ${data.length / columnsOf(data)}
   cols: ${columnsOf(data)}
   dt: d
   data: [ ${openCvRows(data, ', ').join(',\n       ')} ]
`,
  );
  return `%YAML:1.0\n---\n${header}${entries.join('')}`;
}

export function openCvXml(matrices) {
  const entries = Object.entries(matrices).map(
    ([name, data]) => `<${name} type_id="opencv-matrix">
  <rows>${data.length / columnsOf(data)}</rows>
  <cols>${columnsOf(data)}</cols>
  <dt>d</dt>
  <data>
    ${openCvRows(data, ' ').join('\n    ')}</data></${name}>
`,
  );
  return `<?xml version="1.0"?>\n<opencv_storage>\n<imageSize>\n  64 48</imageSize>\n${entries.join('')}</opencv_storage>\n`;
}

export function nestedJson(matrices) {
  const entries = Object.entries(matrices).map(([name, data]) => [name, rowsOf(data, columnsOf(data))]);
  return JSON.stringify({ image_size: [64, 48], ...Object.fromEntries(entries) }, null, '\t');
}

const SIDES = [
  { name: 'left', camera: LEFT, turn: VIEWS.R1, projection: VIEWS.P1 },
  { name: 'right', camera: RIGHT, turn: VIEWS.R2, projection: VIEWS.P2 },
];

const rosMatrix = (data) => `
  rows: ${data.length / columnsOf(data)}
  cols: ${columnsOf(data)}
  data: [${data.join(', ')}]`;

export const ROS = SIDES.map(
  ({ name, camera, turn, projection }) => `image_width: 64
image_height: 48
camera_name: stereo/${name}
camera_matrix:${rosMatrix(matrixOf(camera))}
distortion_model: plumb_bob
distortion_coefficients:${rosMatrix(camera.distortion)}
rectification_matrix:${rosMatrix(turn)}
projection_matrix:${rosMatrix(projection)}
`,
);

export const ROS_MESSAGES = SIDES.map(
  ({ camera, turn, projection }) => `header:
  frame_id: "stereo"
height: 48
width: 64
distortion_model: "plumb_bob"
D: [${camera.distortion}]
K: [${matrixOf(camera)}]
R: [${turn}]
P: [${projection}]
roi:
  height: 0
  width: 0
---
`,
);

const block = (data) =>
  rowsOf(data, columnsOf(data))
    .map((row) => row.join(' '))
    .join('\n');

export const OST = SIDES.map(
  ({ name, camera, turn, projection }) =>
    `# oST version 5.0 parameters\n\n[image]\n\nwidth\n64\n\nheight\n48\n\n[stereo/${name}]\n
camera matrix\n${block(matrixOf(camera))}\n\ndistortion\n${block(camera.distortion)}\n
rectification\n${block(turn)}\n\nprojection\n${block(projection)}\n`,
).join('');

/** Both sensors are turned a quarter about the body's z, so that the body's y is their x. */
export const EUROC = SIDES.map(
  ({ camera: { fx, fy, cx, cy, distortion } }, side) => `# A camera
sensor_type: camera
comment: made-up camera ${side}

T_BS:
  cols: 4
  rows: 4
  data: [0.0, -1.0, 0.0, 0.5,
         1.0, 0.0, 0.0, ${0.25 + 0.125 * side},
         0.0, 0.0, 1.0, 0.0,
         0.0, 0.0, 0.0, 1.0]

rate_hz: 20
resolution: [64, 48]
camera_model: pinhole
intrinsics: [${[fx, fy, cx, cy].join(', ')}] #fu, fv, cu, cv
distortion_model: radial-tangential
distortion_coefficients: [${distortion.join(', ')}]
`,
);

/** The grey pair is 0.25 apart, and the colour pair 0.125. */
const KITTI_PROJECTIONS = [projectionAt(0), projectionAt(0.25), projectionAt(-0.0625), projectionAt(0.0625, 32)];
const kittiLine = (name, data) => `${name}: ${data.map((value) => value.toExponential(6)).join(' ')}\n`;

export const KITTI_ODOMETRY = `${KITTI_PROJECTIONS.map((data, camera) => kittiLine(`P${camera}`, data)).join('')}R_rect 1 0 0 0 1 0 0 0 1\n`;

export const KITTI_RAW = `calib_time: 01-Feb-2020 10:20:30\n${KITTI_PROJECTIONS.map((projection, index) => {
  const { camera, turn } = SIDES[index % 2];
  const fields = { S: [64, 48], K: matrixOf(camera), D: camera.distortion, S_rect: [58, 44], R_rect: turn };
  return Object.entries({ ...fields, P_rect: projection })
    .map(([name, data]) => kittiLine(`${name}_0${index}`, data))
    .join('');
}).join('')}`;

export const MIDDLEBURY = `cam0=[56 0 30; 0 56 23; 0 0 1]
cam1=[56 0 32; 0 56 23; 0 0 1]
doffs=2
baseline=125
width=64
height=48
ndisp=20
vmin=3
`;
