"""The network's choice among each pixel's candidates, as choice.ts makes it but in floats, and the loss."""

import math
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

from .network import OUTPUT_UNIT

SUBPIXELS = 16
NATS_IN_STEP = math.log(2) / 8
GATE_UNIT = 1 / 128

# The truth lies around a candidate as Student's t, whose heavy tails keep hopeless pixels from steering the network.
SPREAD = 0.6
TAIL = 1.5


@dataclass(frozen=True)
class Mixture:
    """For each pixel and candidate. Disparities are in pixels."""

    log_weights: Tensor
    disparities: Tensor
    confidence_logits: Tensor
    standard: Tensor

    @torch.no_grad()
    def choose(self, every: int = 1) -> Tensor:
        """The mean of the heaviest cluster, for every nth pixel."""
        weights, disparities = self.log_weights[::every].exp(), self.disparities[::every]
        is_near = (disparities[:, :, None] - disparities[:, None]).abs_() <= 1
        best = (is_near * weights[:, None]).sum(2).argmax(1, keepdim=True)
        weights = weights * ((disparities - disparities.gather(1, best)).abs() <= 1)
        return (weights * disparities).sum(1) / weights.sum(1)


def mixture_of(network: Any, examples: Tensor, outputs: Tensor) -> Mixture:
    """`network` is the product's description. Examples and outputs have a row for each pixel."""
    count, starts = network["candidates"], network["outputs"]
    features, values, gaps, trusts = examples.split([network["features"], 2 * count, count, count], dim=1)
    own = features[:, : 4 * count].unflatten(1, (count, 4)).to(outputs.dtype)
    traits = torch.stack([*own.unbind(2), gaps.to(own.dtype), trusts.to(own.dtype), own[..., 0].abs()], dim=1)
    names = sorted((name for name in starts if name != "count"), key=starts.get)
    parts = dict(zip(names, outputs.tensor_split([starts[name] for name in names[1:]], dim=1), strict=True))
    gates = torch.cat([parts["featureGates"], parts["traitGates"]], dim=1) * GATE_UNIT
    scores = (traits * gates[..., None]).sum(1, dtype=torch.float32) + parts["scores"]
    values = values.contiguous().view(torch.int16).float()
    return Mixture(
        log_weights=(scores * NATS_IN_STEP).log_softmax(1),
        disparities=(values + parts["corrections"]) / SUBPIXELS,
        confidence_logits=parts["confidence"][:, 0].float() * OUTPUT_UNIT,
        standard=values[:, 0] / SUBPIXELS,
    )


CONFIDENCE_EVERY = 7
CONFIDENCE_WEIGHT = 0.5


def loss_of(mixture: Mixture, truth: Tensor) -> Tensor:
    """The mixture's likelihood, and that of the confidence as the chance of being within a pixel."""
    is_known, truth = truth.isfinite(), truth.nan_to_num()
    errors = (mixture.disparities - truth[:, None]) / SPREAD
    surprise = -(mixture.log_weights - TAIL * errors.square().log1p()).logsumexp(1)
    some = slice(None, None, CONFIDENCE_EVERY)
    is_right = (mixture.choose(CONFIDENCE_EVERY) - truth[some]).abs() <= 1
    doubt = functional.binary_cross_entropy_with_logits(
        mixture.confidence_logits[some], is_right.float(), weight=is_known[some].float()
    )
    return (surprise * is_known).mean() + CONFIDENCE_WEIGHT * doubt
