"""Fresh batches of examples, from scenes that are never seen twice."""

from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor

from .camera import Camera
from .photos import Photos
from .product import Product, Request
from .render import Renderer
from .scenes import random_scenes

GOOD_CAMERA_SHARE = 0.35


class Batches:
    """A round makes `request.batch` pairs for each range, and deals them into batches that each have every range."""

    def __init__(self, request: Request, product: Product, photos: Photos, seed: int, device: torch.device) -> None:
        self._request, self._product, self._photos, self._seed = request, product, photos, seed
        self._render, self._camera = Renderer(photos, request.width, request.height, device), Camera(device)
        self.in_round = len(request.ranges)

    def pairs(self, number: int) -> tuple[Tensor, Tensor]:
        """A round's pairs and their truth, which depend only on the seed and its number."""
        request, random = self._request, np.random.default_rng([self._seed, number])
        torch.manual_seed(int(random.integers(2**62)))
        ranges = np.repeat(request.ranges, request.batch)
        severities = np.maximum(random.random(len(ranges)) - GOOD_CAMERA_SHARE, 0) / (1 - GOOD_CAMERA_SHARE)
        scenes = random_scenes(random, self._photos, ranges, severities, request.width, request.height)
        pictures, truths = self._render(*scenes)
        return self._camera(pictures, severities, random), truths

    def round(self, number: int) -> Iterator[tuple[list[Tensor], list[Tensor]]]:
        """Each batch's examples and truths, in a part for each range. Truth outside its range is NaN."""
        request = self._request
        pairs, truths = self.pairs(number)
        examples = [self._product.examples(part, at) for at, part in enumerate(pairs.split(request.batch, dim=1))]
        known = [
            part.masked_fill((part < 0) | (part > limit - 1), torch.nan)
            for part, limit in zip(truths.split(request.batch), request.ranges, strict=True)
        ]
        for at in range(self.in_round):
            yield (
                [part.chunk(self.in_round)[at] for part in examples],
                [part.chunk(self.in_round)[at] for part in known],
            )
