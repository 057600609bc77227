"""The U-Net, first in floats and then in the product's integers. Its shape comes from the product."""

from collections.abc import Iterator
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

SIDES = {"point": 1, "up": 1, "around": 3, "down": 3}
SCALE_BITS = 16
LARGEST = 127

# What one step of a feature's byte, and of an output's, is worth to the float network.
FEATURE_UNIT = 1 / 32
OUTPUT_UNIT = 1 / 16


class _Rounded(torch.autograd.Function):
    """Rounds, and lets gradients through as if it did not."""

    @staticmethod
    def forward(_: Any, values: Tensor) -> Tensor:
        # Only f64 is exact enough for it to matter that the product rounds halves up.
        return (values + 0.5).floor() if values.dtype == torch.float64 else values.round()

    @staticmethod
    def backward(_: Any, *gradients: Tensor) -> Tensor:
        return gradients[0]


def rounded(values: Tensor) -> Tensor:
    return _Rounded.apply(values)


class Layer(nn.Module):
    units: Tensor
    """What one step of each result is worth. It is 1 until a hidden layer is quantised."""

    def __init__(self, shape: Any, channels_of: list[int], is_last: bool) -> None:
        super().__init__()
        self.sources = [(source["tensor"], source["reading"]) for source in shape["sources"]]
        self.depths = [SIDES[reading] ** 2 * channels_of[tensor] for tensor, reading in self.sources]
        results, depth = shape["channels"], sum(self.depths)
        self.weight = nn.Parameter(torch.randn(results, depth) * (2 / depth) ** 0.5 * (0.05 if is_last else 0.9))
        self.bias = nn.Parameter(torch.zeros(results))
        self.register_buffer("units", torch.full((results,), OUTPUT_UNIT if is_last else 1.0))

    def in_steps(self, units_of: list[Tensor]) -> tuple[Tensor, Tensor]:
        """The weights and the bias, for sources and results that count steps."""
        units = torch.cat([units_of[tensor].repeat(SIDES[reading] ** 2) for tensor, reading in self.sources])
        return self.weight * (units / self.units[:, None]), self.bias / self.units

    def integers(self, units_of: list[Tensor]) -> tuple[Tensor, Tensor, Tensor]:
        """The weights, the scales and the offsets, as whole numbers in floats."""
        weight, bias = self.in_steps(units_of)
        scales = (weight.detach().abs().amax(1, keepdim=True) * (2**SCALE_BITS / LARGEST)).ceil().clamp(min=1)
        return rounded(weight * (2**SCALE_BITS / scales)), scales, rounded(bias * 2**SCALE_BITS)

    def sums(self, tensors: list[Tensor], weight: Tensor, bias: Tensor) -> Tensor:
        """The bias joins the last source's products, which are the fewest."""
        total: Tensor | None = None
        for at, ((tensor, reading), part) in enumerate(zip(self.sources, weight.split(self.depths, 1), strict=True)):
            side, source = SIDES[reading], tensors[tensor]
            kernel = part.to(source.dtype).contiguous().view(len(part), side, side, -1).permute(0, 3, 1, 2)
            offset = bias.to(source.dtype) if at == len(self.sources) - 1 else None
            if side == 1:
                sums = functional.linear(source, kernel.flatten(1), offset)
            else:
                stride = 2 if reading == "down" else 1
                sums = functional.conv2d(source.permute(0, 3, 1, 2), kernel, offset, stride, 1).permute(0, 2, 3, 1)
            if total is not None and reading == "up":
                batch, height, width, channels = sums.shape
                total = (total.view(batch, height, 2, width, 2, channels) + sums[:, :, None, :, None]).view(total.shape)
            else:
                total = sums if total is None else total + sums
        assert total is not None
        return total


class Network(nn.Module):
    feature_units: Tensor

    def __init__(self, description: Any) -> None:
        super().__init__()
        shapes = description["layers"]
        channels_of = [description["features"], *(shape["channels"] for shape in shapes)]
        self.layers = [Layer(shape, channels_of, shape is shapes[-1]) for shape in shapes]
        self.registered = nn.ModuleList(self.layers)
        self.register_buffer("feature_units", torch.full((channels_of[0],), FEATURE_UNIT))
        self.is_quantised = False

    @property
    def units_of(self) -> list[Tensor]:
        return [self.feature_units, *(layer.units for layer in self.layers)]

    def _apply_layer(self, layer: Layer, tensors: list[Tensor], least: int) -> Tensor:
        if self.is_quantised:
            weight, scales, offsets = layer.integers(self.units_of)
            sums = layer.sums(tensors, weight * (scales / 2**SCALE_BITS), offsets / 2**SCALE_BITS)
            return rounded(functional.hardtanh(sums, least, LARGEST))
        sums = layer.sums(tensors, *layer.in_steps(self.units_of))
        return sums.relu() if least == 0 else functional.hardtanh(sums, least, LARGEST)

    def _hidden(self, features: Tensor) -> list[Tensor]:
        tensors = [features]
        for layer in self.layers[:-1]:
            tensors.append(self._apply_layer(layer, tensors, 0))
        return tensors

    def forward(self, features: Tensor, every: int = 1) -> Tensor:
        """From [batch, y, x, feature], with sides that 32 divides, to the outputs of every nth pixel, in steps."""
        tensors, last = self._hidden(features), self.layers[-1]
        for tensor, _ in last.sources:
            tensors[tensor] = tensors[tensor].flatten(0, 2)[::every]
        return self._apply_layer(last, tensors, -LARGEST - 1)

    @torch.no_grad()
    def quantise(self, samples: Iterator[Tensor]) -> None:
        """Gives each hidden channel steps that reach nearly all of its values on some batches of features."""
        peaks = [[_near_peaks(tensor) for tensor in self._hidden(features)[1:]] for features in samples]
        for layer, found in zip(self.layers[:-1], zip(*peaks, strict=True), strict=True):
            reach = 1.15 * torch.stack(found).mean(0)
            layer.units.copy_(reach.clamp(min=reach.mean() / 4 + 1e-6) / LARGEST)
        self.is_quantised = True


def _near_peaks(tensor: Tensor) -> Tensor:
    values = tensor.flatten(0, 2)
    return values.T.float().topk(1 + len(values) // 5000).values[:, -1]
