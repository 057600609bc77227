"""Photographed pairs with their truth: a folder for each, with left.png, right.png, a PNG of truth, and meta.json."""

import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image


@dataclass(frozen=True)
class Photos:
    pixels: NDArray[np.uint8]  # [photo, view, y, x, RGB], padded to the largest
    truths: NDArray[np.float32]  # [photo, y, x], NaN where unknown
    sizes: NDArray[np.int32]  # [photo, (width, height)]
    spans: NDArray[np.float64]  # [photo, (far, near)], without the rarest disparities


def load_photos(root: Path) -> Photos:
    folders = sorted(meta.parent for meta in root.glob("*/meta.json"))
    if not folders:
        raise SystemExit(f"no folder in {root} has a meta.json")
    sizes = np.array([Image.open(folder / "left.png").size for folder in folders], dtype=np.int32)
    most_width, most_height = sizes.max(axis=0)
    pixels = np.zeros((len(folders), 2, most_height, most_width, 3), dtype=np.uint8)
    truths = np.full((len(folders), most_height, most_width), np.nan, dtype=np.float32)
    for index, (folder, (width, height)) in enumerate(zip(folders, sizes, strict=True)):
        meta = json.loads((folder / "meta.json").read_text())
        for view, name in enumerate(["left.png", "right.png"]):
            pixels[index, view, :height, :width] = np.asarray(Image.open(folder / name).convert("RGB"))
        stored = np.asarray(Image.open(folder / meta["truth"]))
        truths[index, :height, :width] = np.where(stored > 0, stored / meta["truthScale"], np.nan)
    return Photos(pixels, truths, sizes, np.array([np.nanpercentile(truth, [0.5, 99]) for truth in truths]))
