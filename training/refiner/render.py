"""Runs render.cu, on a GPU or as C++."""

import ctypes
import struct
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from . import cuda
from .photos import Photos
from .scenes import MOST_LAYERS, SOURCE, Array

THREADS = 128


def _compiled(device: torch.device) -> Callable[[int, bytes], None]:
    if device.type == "cuda":
        kernel = cuda.Kernel(cuda.compile_cubin(SOURCE.read_text(), ".cu", cuda.capability()), "render")
        return lambda pixels, job: kernel.launch(-(-pixels // THREADS), THREADS, job)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "render.so")
        subprocess.run(["c++", "-x", "c++", "-O2", "-shared", "-fPIC", "-o", path, SOURCE], check=True)
        library = ctypes.CDLL(str(path))
    return lambda _, job: library.render(job)


def upload(values: Array, device: torch.device) -> Tensor:
    """Does not wait for the work that a GPU has queued."""
    tensor = torch.from_numpy(np.ascontiguousarray(values))
    return tensor.pin_memory().to(device, non_blocking=True) if device.type == "cuda" else tensor


class Renderer:
    def __init__(self, photos: Photos, width: int, height: int, device: torch.device) -> None:
        self._photos = [upload(array, device) for array in (photos.pixels, photos.truths, photos.sizes)]
        self._size, self._device, self._run = (height, width), device, _compiled(device)

    def __call__(self, scenes: Array, layers: Array) -> tuple[Tensor, Tensor]:
        """Pictures from 0 to about 255 as [view, scene, RGB, y, x], and true disparities as [scene, y, x]."""
        count, (height, width) = len(scenes), self._size
        pictures = torch.empty(2, count, 3, height, width, device=self._device)
        truths = torch.empty(count, height, width, device=self._device)
        records = [upload(array.view(np.float32), self._device) for array in (scenes, layers)]
        addresses = [tensor.data_ptr() for tensor in (*records, *self._photos, pictures, truths)]
        _, photo_height, photo_width = self._photos[1].shape
        job = struct.pack("7Q6i", *addresses, count, width, height, MOST_LAYERS, photo_width, photo_height)
        self._run(2 * truths.numel(), job)
        return pictures, truths
