// Draws stereo pairs with their true disparities. A scene is a warped photographed pair, or a stack of textured layers.
// It is also plain C++, for training on a CPU. scenes.py reads the fields of Scene and Layer from this file.

#include <math.h>

#ifdef __CUDACC__
#define FUNCTION __device__ inline
#else
#define FUNCTION inline
#endif

struct Scene {
  // A photograph's number, or -1.
  float photo;
  // Where the picture starts in the photograph, and the photograph's pixels for each of its own.
  float left, top, step_x, step_y;
  // The right view moves along x by this much, and by this much more for each column and row.
  float shift, stretch, shear;
  // Its rows are off by this much, and by this much more for each column and row.
  float row_error, row_error_x, row_error_y;
  float layers;
};

struct Layer {
  // The outline, in the left view. Corners are 0 for an ellipse, 1 for a box and 2 for a triangle.
  float x, y, cosine, sine, radius_u, radius_v, corners, wobble;
  // Holes are where noise, or with bars a grating, of this frequency is under the share.
  float hole_share, hole_frequency, bars;
  // A plane through the centre, with a dome and bumps on it.
  float disparity, slope_x, slope_y, dome, bumps, bump_frequency;
  // Texture: a photograph, noise and stripes, over a shaded colour.
  float photo, photo_x, photo_y, photo_step, photo_contrast, photo_color;
  float grain, grain_frequency, stripes, stripe_frequency, checks;
  float red, green, blue, shade_x, shade_y, rim;
  // A reflection, which lies further away than the surface by this share of its disparity.
  float gloss, gloss_depth;
  float seed;
};

struct Job {
  const Scene* scenes;
  const Layer* layers;
  // [photo, view, y, x, RGB] and [photo, y, x], each padded to the largest. Sizes are [photo, (width, height)].
  const unsigned char* photos;
  const float* photo_truths;
  const int* photo_sizes;
  // [view, scene, RGB, y, x] and [scene, y, x].
  float* pictures;
  float* truths;
  int scene_count, width, height, most_layers, photo_width, photo_height;
};

struct Color {
  float channels[3];
};

FUNCTION float fraction(float value) { return value - floorf(value); }
FUNCTION float mix(float a, float b, float share) { return a + (b - a) * share; }
FUNCTION float clamped(float value, float low, float high) { return fminf(fmaxf(value, low), high); }

FUNCTION float hashed(int x, int y, int seed) {
  unsigned bits = x * 0x9e3779b1u + y * 0x85ebca77u + seed * 0xc2b2ae3du;
  bits = (bits ^ (bits >> 15)) * 0x2c1b3c6du;
  bits = (bits ^ (bits >> 13)) * 0x297a2d39u;
  return (bits >> 8) * (2.0f / (1 << 24)) - 1;
}

// Smooth, from -1 to 1.
FUNCTION float noise(float x, float y, int seed) {
  int column = floorf(x), row = floorf(y);
  float u = x - column, v = y - row;
  u *= u * (3 - 2 * u);
  v *= v * (3 - 2 * v);
  return mix(mix(hashed(column, row, seed), hashed(column + 1, row, seed), u),
             mix(hashed(column, row + 1, seed), hashed(column + 1, row + 1, seed), u), v);
}

FUNCTION int mirrored(int index, int length) {
  int turn = (index < 0 ? -1 - index : index) % (2 * length);
  return turn < length ? turn : 2 * length - 1 - turn;
}

// Catmull-Rom for 4 taps, and linear for 2.
template <int TAPS>
FUNCTION float tap_weight(float distance) {
  float t = fabsf(distance);
  if (TAPS == 2) return 1 - t;
  return t < 1 ? (1.5f * t - 2.5f) * t * t + 1 : ((2.5f - 0.5f * t) * t - 4) * t + 2;
}

template <int TAPS>
FUNCTION Color sample(const Job& job, int photo, int view, float x, float y) {
  int left = floorf(x) - (TAPS / 2 - 1), top = floorf(y) - (TAPS / 2 - 1), columns[TAPS];
  for (int i = 0; i < TAPS; i++) columns[i] = mirrored(left + i, job.photo_sizes[2 * photo]);
  Color color = {};
  for (int j = 0; j < TAPS; j++) {
    long row = (2 * photo + view) * job.photo_height + mirrored(top + j, job.photo_sizes[2 * photo + 1]);
    for (int i = 0; i < TAPS; i++) {
      float weight = tap_weight<TAPS>(left + i - x) * tap_weight<TAPS>(top + j - y);
      for (int c = 0; c < 3; c++) color.channels[c] += weight * job.photos[(row * job.photo_width + columns[i]) * 3 + c];
    }
  }
  return color;
}

// Interpolated within a surface, and the nearest at an edge. NaN where unknown.
FUNCTION float photo_truth(const Job& job, int photo, float x, float y) {
  int width = job.photo_sizes[2 * photo], height = job.photo_sizes[2 * photo + 1];
  if (x < 0 || x > width - 1) return NAN;
  int column = floorf(x), row = floorf(y);
  float u = x - column, v = y - row, corners[4];
  for (int at = 0; at < 4; at++) {
    long line = photo * job.photo_height + mirrored(row + at / 2, height);
    corners[at] = job.photo_truths[line * job.photo_width + mirrored(column + at % 2, width)];
  }
  float nearest = v < 0.5f ? (u < 0.5f ? corners[0] : corners[1]) : (u < 0.5f ? corners[2] : corners[3]);
  float smooth = mix(mix(corners[0], corners[1], u), mix(corners[2], corners[3], u), v);
  return fabsf(smooth - nearest) < 0.4f ? smooth : nearest;
}

// A point of a layer: its offset from the centre in the left view, and along the layer's own axes.
struct Point {
  float dx, dy, u, v, radius_squared;
};

FUNCTION Point point_of(const Layer& layer, float dx, float dy) {
  float u = dx * layer.cosine + dy * layer.sine, v = dy * layer.cosine - dx * layer.sine;
  float across = u / layer.radius_u, along = v / layer.radius_v;
  return {dx, dy, u, v, across * across + along * along};
}

FUNCTION float relief(const Layer& layer, const Point& point) {
  float height = layer.dome * fmaxf(1 - point.radius_squared, 0);
  if (layer.bumps == 0) return height;
  return height + layer.bumps * noise(point.u * layer.bump_frequency, point.v * layer.bump_frequency, layer.seed);
}

FUNCTION bool covers(const Layer& layer, const Point& point) {
  float u = point.u / layer.radius_u, v = point.v / layer.radius_v;
  if (layer.wobble > 0) {
    u += layer.wobble * noise(2 * u, 2.5f * v, layer.seed + 1);
    v += layer.wobble * noise(2.5f * u, 2 * v, layer.seed + 2);
  }
  if (layer.corners == 0 ? u * u + v * v > 1 : fmaxf(fabsf(u), fabsf(v)) > 1) return false;
  if (layer.corners == 2 && 2 * fabsf(v) > u + 1) return false;
  if (layer.hole_share == 0) return true;
  float s = point.u * layer.hole_frequency, t = point.v * layer.hole_frequency;
  if (layer.bars > 0) return fraction(s) > layer.hole_share || (layer.bars > 1 && fraction(t) > layer.hole_share);
  return 0.5f + 0.5f * noise(s, t, layer.seed + 3) + 0.2f * noise(3 * s, 3 * t, layer.seed + 4) > layer.hole_share;
}

struct Hit {
  const Layer* layer;
  Point point;
  float disparity;
};

// The nearest layer that a view sees at a place. The first layer covers everything.
FUNCTION Hit trace(const Layer* layers, int count, int view, float x, float y) {
  Hit hit = {layers, {}, -1e9f};
  for (int at = 0; at < count; at++) {
    const Layer& layer = layers[at];
    float dy = y - layer.y, on_row = layer.disparity + layer.slope_y * dy, squeeze = 1 / (1 - view * layer.slope_x);
    float on_plane = (x - layer.x + view * on_row) * squeeze;
    Point point = point_of(layer, on_plane, dy);
    float slack = 2 * (layer.dome + layer.bumps), reach = 1 + layer.wobble;
    if (fabsf(point.u) > reach * layer.radius_u + slack || fabsf(point.v) > reach * layer.radius_v + slack) continue;
    // The right view sees the point whose own disparity brings it here.
    for (int turn = 0; turn < 3 && view == 1 && slack > 0; turn++) {
      point = point_of(layer, on_plane + relief(layer, point) * squeeze, dy);
    }
    float disparity = on_row + layer.slope_x * point.dx + relief(layer, point);
    if (disparity > hit.disparity && covers(layer, point)) hit = {&layer, point, disparity};
  }
  return hit;
}

FUNCTION Color shade(const Job& job, const Hit& hit, int view) {
  const Layer& layer = *hit.layer;
  const Point& point = hit.point;
  float light = 1 + layer.shade_x * point.dx + layer.shade_y * point.dy - layer.rim * fminf(point.radius_squared, 1);
  float frequency = layer.grain_frequency, grain = 0;
  for (int octave = 0; octave < 3; octave++, frequency *= 0.37f) {
    grain += noise(point.u * frequency, point.v * frequency, layer.seed + 5 + octave);
  }
  float wave = sinf(point.u * layer.stripe_frequency) * (layer.checks > 0 ? sinf(point.v * layer.stripe_frequency) : 1);
  light = clamped(light, 0.3f, 1.7f) * (1 + layer.grain * grain + layer.stripes * clamped(3 * wave, -1, 1));

  Color photo = sample<2>(job, layer.photo, 0, layer.photo_x + point.u * layer.photo_step,
                          layer.photo_y + point.v * layer.photo_step);
  float gray = (photo.channels[0] + photo.channels[1] + photo.channels[2]) / 3, glint = 0;
  if (layer.gloss > 0) {
    float dx = point.dx - view * layer.gloss_depth * layer.disparity;
    glint = layer.gloss * fmaxf(noise(dx * 0.04f, point.dy * 0.06f, layer.seed + 8), 0);
  }
  Color color = {{layer.red, layer.green, layer.blue}};
  for (int c = 0; c < 3; c++) {
    float detail = mix(gray, photo.channels[c], layer.photo_color) / 120 - 1;
    color.channels[c] = color.channels[c] * light * (1 + layer.photo_contrast * detail) + glint;
  }
  return color;
}

// Four rays for each pixel, on a rotated grid.
FUNCTION Color layered_pixel(const Job& job, const Layer* layers, int count, int view, float x, float y) {
  Color color = {};
  for (int ray = 0; ray < 4; ray++) {
    float dx = (ray - 1.5f) / 4, dy = (((0x2031 >> (4 * ray)) & 3) - 1.5f) / 4;
    Color seen = shade(job, trace(layers, count, view, x + dx, y + dy), view);
    for (int c = 0; c < 3; c++) color.channels[c] += seen.channels[c] / 4;
  }
  return color;
}

FUNCTION void draw(const Job& job, int index) {
  int area = job.width * job.height, pixel = index % area, picture = index / area;
  int number = picture % job.scene_count, view = picture / job.scene_count;
  const Scene& scene = job.scenes[number];
  float x = pixel % job.width, y = pixel / job.width, truth = 0;
  if (view == 1) y += scene.row_error + scene.row_error_x * x + scene.row_error_y * y;

  Color color;
  if (scene.photo >= 0) {
    float moved = scene.shift + scene.shear * y, row = scene.top + y * scene.step_y;
    float column = scene.left + (view == 1 ? x * (1 + scene.stretch) + moved : x) * scene.step_x;
    color = sample<4>(job, scene.photo, view, column, row);
    if (view == 0) truth = x - (x - photo_truth(job, scene.photo, column, row) / scene.step_x - moved) / (1 + scene.stretch);
  } else {
    const Layer* layers = job.layers + number * job.most_layers;
    color = layered_pixel(job, layers, scene.layers, view, x, y);
    if (view == 0) truth = trace(layers, scene.layers, 0, x, y).disparity;
  }
  for (int c = 0; c < 3; c++) job.pictures[(3L * picture + c) * area + pixel] = color.channels[c];
  if (view == 0) job.truths[index] = truth;
}

#ifdef __CUDACC__
extern "C" __global__ void render(const Job job) {
  int index = blockIdx.x * blockDim.x + threadIdx.x;
  if (index < 2 * job.scene_count * job.width * job.height) draw(job, index);
}
#else
extern "C" void render(const Job* job) {
  for (int index = 0; index < 2 * job->scene_count * job->width * job->height; index++) draw(*job, index);
}
#endif
