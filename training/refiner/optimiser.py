"""Muon for the hidden weights, and Adam for the rest. Nothing here waits for the GPU, so a step can be captured."""

from typing import Any

import torch
from torch import Tensor

from .network import Network

MOMENTUM = 0.95
DECAY = 0.08

# Keller Jordan's coefficients for a Newton-Schulz iteration that brings singular values near 1.
ITERATION = (3.4445, -4.7750, 2.0315)


def _orthogonalised(matrices: Tensor) -> Tensor:
    result = matrices / (matrices.norm(dim=(1, 2), keepdim=True) + 1e-12)
    result = result.bfloat16() if result.is_cuda else result
    for _ in range(5):
        gram = result @ result.mT
        factor = torch.baddbmm(gram, gram, gram, beta=ITERATION[1], alpha=ITERATION[2])
        result = torch.baddbmm(result, factor, result, beta=ITERATION[0])
    return result.float()


class Optimiser:
    def __init__(self, network: Network) -> None:
        self._weights = [layer.weight for layer in network.layers[:-1]]
        others = [network.layers[-1].weight, *(layer.bias for layer in network.layers)]
        device = others[0].device
        self.rate = torch.zeros((), device=device)
        self._adam = torch.optim.Adam(others, self.rate, (0.9, 0.99), fused=True, capturable=device.type == "cuda")
        # Padding with zeros changes no matrix's result, and lets all go at once.
        largest = [max(weight.shape[axis] for weight in self._weights) for axis in (0, 1)]
        self._gradients = torch.zeros(len(self._weights), *largest, device=device)
        self._momentum = torch.zeros_like(self._gradients)
        # These make a step as large as Adam's at the same rate.
        sizes = [0.2 * max(weight.shape) ** 0.5 for weight in self._weights]
        self._sizes = torch.tensor(sizes, device=device)[:, None, None]

    def _parts(self, padded: Tensor) -> list[Tensor]:
        return [padded[at, : weight.shape[0], : weight.shape[1]] for at, weight in enumerate(self._weights)]

    @torch.no_grad()
    def step(self) -> None:
        for part, weight in zip(self._parts(self._gradients), self._weights, strict=True):
            assert weight.grad is not None
            part.copy_(weight.grad)
        self._momentum.lerp_(self._gradients, 1 - MOMENTUM)
        steps = _orthogonalised(self._gradients.lerp(self._momentum, MOMENTUM)) * (self._sizes * self.rate)
        kept = 1 - DECAY * self.rate
        for part, weight in zip(self._parts(steps), self._weights, strict=True):
            weight.mul_(kept).sub_(part)
        self._adam.step()

    def state(self) -> Any:
        return {"momentum": self._momentum, "adam": self._adam.state_dict()}

    def restore(self, state: Any) -> None:
        self._momentum.copy_(state["momentum"])
        self._adam.load_state_dict(state["adam"])
        self._adam.param_groups[0]["lr"] = self.rate
