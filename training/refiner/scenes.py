"""Random scenes, as the records that render.cu takes."""

import re
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .photos import Photos

Array = NDArray[Any]

SOURCE = Path(__file__).with_name("render.cu")

PHOTO_SHARE = 0.7  # Of scenes that try for a photograph. One that overflows its range is rendered instead.
MOST_LAYERS = 56
BACKDROPS = 4  # The first layers are endless: a far wall, a floor, and two more walls or a ceiling.
ENDLESS = 1e5


def _record(name: str) -> np.dtype[np.void]:
    body = SOURCE.read_text().split(f"struct {name} {{")[1].split("};")[0]
    fields = [field for line in re.findall(r"^ +float (.*);", body, re.MULTILINE) for field in line.split(", ")]
    return np.dtype([(field, np.float32) for field in fields])


SCENE, LAYER = _record("Scene"), _record("Layer")


class Dice:
    """Random arrays of one shape."""

    def __init__(self, random: np.random.Generator, *shape: int) -> None:
        self.random, self.shape = random, shape

    def between(self, low: float | Array, high: float | Array) -> Array:
        return np.asarray(low + (high - low) * self.random.random(self.shape))

    def scale(self, low: float | Array, high: float | Array) -> Array:
        return np.asarray(np.exp(self.between(np.log(low), np.log(high))))

    def normal(self, deviation: float | Array) -> Array:
        return np.asarray(deviation * self.random.standard_normal(self.shape))

    def chance(self, share: float | Array) -> Array:
        return np.asarray(self.random.random(self.shape) < share)

    def sign(self, positive: float = 0.5) -> Array:
        return np.where(self.chance(positive), 1, -1)

    def below(self, count: int | Array) -> Array:
        return np.asarray(self.random.integers(0, count, self.shape))


def _frame_photos(scenes: Array, dice: Dice, photos: Photos, ranges: Array, width: int, height: int) -> None:
    photo = dice.below(len(photos.sizes))
    (photo_width, photo_height), (far, near) = photos.sizes[photo].T, photos.spans[photo].T
    is_warped = dice.chance(0.8)
    zoom = np.where(is_warped, dice.scale(width / photo_width, 1.5), 1)
    step_y = np.where(is_warped, dice.scale(0.8, 1.3), 1) / zoom * dice.sign(0.75)
    shear = is_warped * np.where(dice.chance(0.2), dice.between(0, 0.3), dice.chance(0.5) * dice.normal(0.04))
    stretch = is_warped * dice.chance(0.5) * dice.normal(0.03)
    lowest = far * zoom + np.minimum(shear * height, 0) + np.minimum(stretch * width, 0)
    spare = ranges - 2 - (near - far) * zoom - np.abs(shear) * height - np.abs(stretch) * width
    # Any shift shows the right view some of its mirror image, so the photograph's own disparities are kept if they fit.
    shift = np.clip(dice.normal(8) * is_warped, 1 - lowest, np.maximum(spare, 0) + 1 - lowest)
    left = np.clip(dice.between(-0.3, 1.1), 0, 1) * (photo_width - width / zoom)
    middle = photo_height / 2 + dice.between(-0.55, 0.55) * (photo_height - height * np.abs(step_y))
    scenes["photo"] = np.where(dice.chance(PHOTO_SHARE) & (spare > -0.1 * ranges), photo, -1)
    scenes["left"], scenes["top"] = np.floor(left), np.round(middle - step_y * height / 2)
    scenes["step_x"], scenes["step_y"] = 1 / zoom, step_y
    scenes["shift"], scenes["stretch"], scenes["shear"] = np.where(is_warped, shift, np.round(shift)), stretch, shear


def _misalign(scenes: Array, dice: Dice, severities: Array, width: int, height: int) -> None:
    size = np.where(dice.chance(0.6 * (severities > 0)), 1, 0.12)
    across, down = dice.normal(0.5 * size), dice.normal(0.25 * size)
    scenes["row_error"] = dice.between(-0.8, 0.8) * size - (across + down) / 2
    scenes["row_error_x"], scenes["row_error_y"] = across / width, down / height


def _outline(layers: Array, dice: Dice, width: int, height: int) -> None:
    is_thin = dice.chance(0.22)
    radius = dice.scale(7, 130)
    angle = np.where(dice.chance(0.5), dice.below(2) * np.pi / 2 + dice.normal(0.06), dice.between(0, 2 * np.pi))
    layers["x"], layers["y"] = dice.between(-0.05, 1.15) * width, dice.between(-0.05, 1.05) * height
    layers["cosine"], layers["sine"] = np.cos(angle), np.sin(angle)
    layers["radius_u"] = np.where(is_thin, dice.scale(25, 220), radius)
    layers["radius_v"] = np.where(is_thin, dice.scale(0.8, 7), radius * dice.scale(0.3, 1))
    layers["corners"] = np.where(dice.chance(0.5), 1, 2 * dice.chance(0.2))
    layers["wobble"] = dice.chance(0.35) * dice.between(0.05, 0.6) * np.where(is_thin, 0.3, 1)
    layers["hole_share"] = dice.chance(0.14) * ~is_thin * dice.between(0.3, 0.8)
    layers["hole_frequency"], layers["bars"] = dice.scale(1 / 60, 1 / 9), dice.chance(0.4) * (1 + dice.below(2))
    for field, value in {"radius_u": ENDLESS, "radius_v": ENDLESS, "wobble": 0, "hole_share": 0}.items():
        layers[field][:, :BACKDROPS] = value


def _place_backdrops(layers: Array, dice: Dice, far: Array, near: Array, width: int, height: int) -> None:
    """Each plane rises from the far wall toward an edge of the picture. The nearest at each pixel makes a room."""
    depth = near - far
    wall, floor = layers[:, 0], layers[:, 1]
    wall["slope_x"], wall["slope_y"] = (dice.chance(0.7) * dice.normal(0.15) * depth / size for size in (width, height))
    wall["x"], wall["y"] = width / 2, height / 2
    wall["disparity"] = far + (np.abs(wall["slope_x"]) * width + np.abs(wall["slope_y"]) * height) / 2
    floor["x"], floor["y"] = width / 2, height
    floor["slope_y"] = np.minimum(depth / (height * dice.between(0.3, 1.1)), 0.5)
    floor["slope_x"] = dice.normal(0.08) * floor["slope_y"]
    floor["disparity"] = np.where(dice.chance(0.55), near - np.abs(floor["slope_x"]) * width / 2, -ENDLESS)
    for index in range(2, BACKDROPS):
        side, is_ceiling, rise = layers[:, index], dice.chance(0.2), depth * dice.between(0.3, 1)
        toward, slope = dice.sign(), np.minimum(rise / (width * dice.between(0.25, 1)), 0.3)
        side["x"], side["y"] = np.where(is_ceiling, 1, 1 + toward) * width / 2, np.where(is_ceiling, 0, height / 2)
        side["slope_x"] = slope * np.where(is_ceiling, dice.normal(0.1), toward)
        side["slope_y"] = slope * np.where(is_ceiling, -1, dice.normal(0.1))
        side["disparity"] = np.where(dice.chance(0.3), far + rise, -ENDLESS)


def _height_at(planes: Array, x: Array, y: Array) -> Array:
    rise = planes["slope_x"] * (x - planes["x"]) + planes["slope_y"] * (y - planes["y"])
    return np.asarray(planes["disparity"] + rise)


def _place(layers: Array, dice: Dice, each: Dice, ranges: Array, width: int, height: int) -> None:
    near = (ranges - 2) * each.between(0.3, 1)
    far = near * each.between(0, 0.7) ** 2 + 0.2
    depth, smaller = (near - far)[:, None], np.minimum(layers["radius_u"], layers["radius_v"])
    for slope in ("slope_x", "slope_y"):
        layers[slope] = np.clip(dice.chance(0.8) * dice.normal(dice.scale(0.1, 1.2) * depth / width), -0.35, 0.35)
    layers["dome"] = dice.chance(0.4) * np.minimum(smaller * dice.between(0, 0.15), 0.15 * depth)
    layers["dome"][:, :BACKDROPS] = 0
    layers["bump_frequency"] = dice.scale(1 / 90, 1 / 10)
    layers["bumps"] = dice.chance(0.22) * np.minimum(dice.between(0, 0.09) / layers["bump_frequency"], 0.06 * depth)
    _place_backdrops(layers, each, far, near, width, height)

    x, y = layers["x"], layers["y"]
    heights = _height_at(layers[:, None, :BACKDROPS], x[..., None], y[..., None])
    behind = heights.max(axis=-1)
    ahead = behind + np.maximum(near[:, None] - behind, 1) * dice.between(0.05, 1) ** each.scale(1, 3)[:, None]
    layers["disparity"][:, BACKDROPS:] = ahead[:, BACKDROPS:]

    # A decal lies on a backdrop, or on the layer before it. It shows that an edge in colour need not be one in depth.
    order = np.arange(MOST_LAYERS)
    is_decal = dice.chance(each.between(0.1, 0.6)[:, None]) & (order >= BACKDROPS)
    is_on_previous = is_decal & dice.chance(0.5) & (order > BACKDROPS) & ~np.roll(is_decal, 1, axis=1)
    hosts = np.take_along_axis(layers, np.where(is_on_previous, order - 1, heights.argmax(axis=-1)), axis=1)
    for axis in ("x", "y"):
        layers[axis] = np.where(is_on_previous, hosts[axis] + dice.normal(0.4 * hosts["radius_v"]), layers[axis])
    on_host = _height_at(hosts, layers["x"], layers["y"]) + 0.001 * order
    decal = {"disparity": on_host, "slope_x": hosts["slope_x"], "slope_y": hosts["slope_y"], "dome": 0, "bumps": 0}
    for field, value in decal.items():
        layers[field] = np.where(is_decal, value, layers[field])


def _paint(layers: Array, dice: Dice, each: Dice, photos: Photos) -> None:
    is_plain = dice.chance(each.between(0.05, 0.55)[:, None])
    contrast = np.where(is_plain, dice.scale(0.02, 0.2), dice.scale(0.35, 1.1))
    layers["photo"], layers["photo_step"] = dice.below(len(photos.sizes)), dice.scale(0.4, 1.8)
    layers["photo_x"], layers["photo_y"] = dice.between(0, 800), dice.between(0, 800)
    layers["photo_contrast"], layers["photo_color"] = contrast * dice.chance(0.75), dice.between(0, 1)
    layers["grain"], layers["grain_frequency"] = contrast * dice.scale(0.03, 0.35), dice.scale(0.15, 1)
    layers["stripes"] = dice.chance(0.1) * contrast * dice.between(0.1, 0.6)
    layers["stripe_frequency"], layers["checks"] = 2 * np.pi / dice.scale(5, 50), dice.chance(0.4)

    # Many things in one scene are of nearly one colour.
    is_alike = dice.chance(each.between(0, 0.7)[:, None])
    brightness = np.where(is_alike, each.between(55, 195)[:, None] * dice.scale(0.85, 1.15), dice.between(30, 205))
    saturation = np.where(is_alike, 0.04, dice.between(0, 0.45))
    for channel in ("red", "green", "blue"):
        layers[channel] = brightness * np.exp(dice.normal(saturation))
    size = np.minimum(layers["radius_u"], 300)
    layers["shade_x"], layers["shade_y"] = dice.normal(0.12 / size), dice.normal(0.12 / size)
    layers["rim"] = (layers["dome"] > 0) * dice.between(0, 0.5)
    layers["gloss"], layers["gloss_depth"] = dice.chance(0.12) * dice.scale(5, 70), -dice.between(0.05, 0.8)
    layers["seed"] = dice.below(2**22)


def random_scenes(
    random: np.random.Generator, photos: Photos, ranges: Array, severities: Array, width: int, height: int
) -> tuple[Array, Array]:
    """A scene for each disparity range, and their layers. A severity of 0 keeps its rows nearly aligned."""
    count = len(ranges)
    each, dice = Dice(random, count), Dice(random, count, MOST_LAYERS)
    scenes, layers = np.zeros(count, SCENE), np.zeros((count, MOST_LAYERS), LAYER)
    _frame_photos(scenes, each, photos, ranges, width, height)
    _misalign(scenes, each, severities, width, height)
    scenes["layers"] = np.floor(each.scale(BACKDROPS + 4, MOST_LAYERS + 1))
    _outline(layers, dice, width, height)
    _place(layers, dice, each, ranges, width, height)
    _paint(layers, dice, each, photos)
    return scenes, layers
