"""What cameras do to a pair: exposure, colour, blur, noise and JPEG. Pictures are [view, scene, RGB, y, x]."""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from .render import upload
from .scenes import Array, Dice

BLOCK = 8
TO_YCBCR = np.array([[0.299, 0.587, 0.114], [-0.168736, -0.331264, 0.5], [0.5, -0.418688, -0.081312]])


def _mixed(pictures: Tensor, matrices: Tensor) -> Tensor:
    """Multiplies each pixel's channels by a matrix, or by its own scene's."""
    columns = matrices[..., None, None].unbind(-3)
    red, green, blue = pictures.split(1, dim=2)
    return (red * columns[0]).addcmul_(green, columns[1]).addcmul_(blue, columns[2])


def _blurred(pictures: Tensor, amounts: Tensor) -> Tensor:
    """Toward the mean of 3×3 pixels. A negative amount sharpens."""
    means = functional.avg_pool2d(pictures.flatten(0, 1), 3, 1, 1, count_include_pad=False)
    return torch.lerp(pictures, means.view_as(pictures), amounts)


class Camera:
    def __init__(self, device: torch.device) -> None:
        self._device = device
        frequencies, places = np.arange(BLOCK)[:, None], np.arange(BLOCK)
        cosines = np.cos((2 * places + 1) * frequencies * np.pi / (2 * BLOCK)) * np.where(frequencies, 0.5, 8**-0.5)
        self._transform = self._tensor(np.kron(cosines, cosines))
        # Smooth stand-ins for JPEG's usual tables.
        squares = (frequencies + places).flatten() ** 2
        self._luma_steps = self._tensor(np.minimum(11 + 1.1 * squares, 105))
        self._chroma_steps = self._tensor(np.minimum(17 + 4 * squares, 99))
        self._to_ycbcr, self._to_rgb = self._tensor(TO_YCBCR), self._tensor(np.linalg.inv(TO_YCBCR))

    def _tensor(self, values: Array) -> Tensor:
        return upload(values.astype(np.float32), self._device)

    def _each(self, values: Array) -> Tensor:
        return self._tensor(values)[..., None, None, None]

    def _quantised(self, planes: Tensor, steps: Tensor) -> Tensor:
        tiles = planes.unflatten(4, (-1, BLOCK)).unflatten(3, (-1, BLOCK)).transpose(4, 5)
        steps = steps.round().clamp(min=1)
        kept = (tiles.flatten(5) @ self._transform.T).div_(steps).round_().mul_(steps) @ self._transform
        return kept.view(tiles.shape).transpose(4, 5).reshape(planes.shape)

    def _through_jpeg(self, pictures: Tensor, coarseness: Tensor) -> Tensor:
        luma, chroma = _mixed(pictures, self._to_ycbcr).split([1, 2], dim=2)
        halved = functional.avg_pool2d(chroma.flatten(0, 1), 2).unflatten(0, chroma.shape[:2])
        halved = self._quantised(halved, coarseness[..., None] * self._chroma_steps)
        chroma = functional.interpolate(halved.flatten(0, 1), scale_factor=2, mode="bilinear").view(chroma.shape)
        luma = self._quantised(luma, coarseness[..., None] * self._luma_steps)
        return _mixed(torch.cat([luma, chroma], dim=2), self._to_rgb)

    def __call__(self, pictures: Tensor, severities: Array, random: np.random.Generator) -> Tensor:
        """Gives u8 as [view, scene, y, x, RGB]. A severity of 0 is a very good camera, and one of 1 a very poor one."""
        count = len(severities)
        each, both = Dice(random, count), Dice(random, 2, count)
        is_gray, is_poor = each.chance(0.22), severities > 0

        shuffles = np.eye(3)[np.where(each.chance(0.5)[:, None], random.random((count, 3)).argsort(), np.arange(3))]
        saturation = np.where(each.chance(0.3), each.between(0.2, 1), 1)[:, None, None]
        colors = (saturation * shuffles + (1 - saturation) / 3) * each.scale(0.65, 1.25)[:, None, None]
        mismatch = np.where(each.chance(0.6), each.scale(0.02, 0.12), 0.005)
        gains = np.exp(both.normal(mismatch)[..., None] + random.normal(0, 0.15, (2, count, 3)) * mismatch[:, None])
        pictures = _mixed(pictures, self._tensor(gains[..., None] * colors / 255)).clamp_(min=0)
        pictures = pictures.pow_(self._each(each.scale(0.75, 1.25) * np.exp(both.normal(mismatch / 3)))).mul_(255)

        softness = each.chance(0.5) * each.between(-0.3, 1) + both.normal(0.08)
        deviation = 0.2 + each.between(0, 0.8) + 6.5 * severities
        # Noise from before the blur stands for that of a demosaiced sensor, which neighbours share.
        is_early = each.chance(0.3)
        noise = torch.randn_like(pictures)
        pictures = _blurred(pictures.addcmul_(noise, self._each(deviation * is_early)), self._each(softness))
        pictures = pictures.addcmul_(noise, self._each(deviation * ~is_early))
        grays = np.where(is_gray[:, None, None], TO_YCBCR[0], np.eye(3))
        pictures = _mixed(pictures, self._tensor(grays)).clamp_(0, 255)

        chosen = np.flatnonzero(each.chance(0.45) & is_poor)
        if len(chosen) > 0:
            indices, coarseness = upload(chosen, self._device), self._each(each.scale(0.12, 0.6)[chosen])
            pictures.index_copy_(1, indices, self._through_jpeg(pictures.index_select(1, indices), coarseness))
        return pictures.clamp_(0, 255).round_().to(torch.uint8).permute(0, 1, 3, 4, 2)
