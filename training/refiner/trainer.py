"""One step of training, which a GPU replays as a graph, and the scoring of fresh scenes."""

from collections.abc import Iterable, Iterator
from typing import Any

import torch
from torch import Tensor

from .choice import Mixture, loss_of, mixture_of
from .network import Network
from .optimiser import Optimiser

Batch = tuple[list[Tensor], list[Tensor]]

# Neighbours teach nearly the same, so the loss takes every nth pixel. An odd n meets every phase of the strides.
EVERY = 7
STEPS_BEFORE_CAPTURE = 3


class Trainer:
    def __init__(self, description: Any, device: torch.device) -> None:
        self._description = description
        self.network = Network(description).to(device)
        self.optimiser = Optimiser(self.network)
        self._total_loss = torch.zeros((), device=device)
        self._dtype = torch.bfloat16 if device.type == "cuda" else torch.float32
        self._held: list[Tensor] = []
        self._graph: torch.cuda.CUDAGraph | None = None
        self._plain_steps = 0

    def _hold(self, batch: Batch) -> None:
        """Puts a batch's features, and its sampled examples and truths, where the graph reads them."""
        examples, truths = batch
        features = [part[..., : self._description["features"]] for part in examples]
        if not self._held:
            whole = torch.cat(examples)
            self._held = [torch.cat(features).to(self._dtype), whole, torch.cat(truths)]
        for held, parts in zip(self._held, (features, examples, truths), strict=True):
            for place, part in zip(held.chunk(len(parts)), parts, strict=True):
                place.copy_(part)

    def _mixture(self) -> tuple[Mixture, Tensor]:
        features, examples, truths = self._held
        outputs = self.network(features, EVERY)
        return mixture_of(self._description, examples.flatten(0, 2)[::EVERY], outputs), truths.flatten()[::EVERY]

    def _learn(self) -> None:
        self.network.zero_grad()
        loss = loss_of(*self._mixture())
        torch.autograd.backward(loss)
        self.optimiser.step()
        self._total_loss += loss.detach()

    def step(self, batch: Batch, rate: float) -> None:
        self._hold(batch)
        self.optimiser.rate.fill_(rate)
        if not self._total_loss.is_cuda:
            self._learn()
        elif self._plain_steps < STEPS_BEFORE_CAPTURE:
            self._plain_steps += 1
            torch.cuda.synchronize()
            with torch.cuda.stream(torch.cuda.Stream()):
                self._learn()
            torch.cuda.synchronize()
        else:
            if self._graph is None:
                self._graph = torch.cuda.CUDAGraph()
                with torch.cuda.graph(self._graph):
                    self._learn()
            self._graph.replay()

    def take_loss(self) -> float:
        """The sum over the steps since the last call."""
        total = float(self._total_loss)
        self._total_loss.zero_()
        return total

    def quantise(self, batches: Iterable[Batch]) -> None:
        def samples() -> Iterator[Tensor]:
            for batch in batches:
                self._hold(batch)
                yield self._held[0]

        self.network.quantise(samples())
        self._graph, self._plain_steps = None, 0

    @torch.no_grad()
    def score(self, batches: Iterable[Batch]) -> str:
        """The percentages of pixels that are off by more than one."""
        counts = torch.zeros(3, device=self._total_loss.device)
        for batch in batches:
            self._hold(batch)
            mixture, truth = self._mixture()
            wrong = [(found - truth).abs() > 1 for found in (mixture.standard, mixture.choose())]
            counts += torch.stack([truth.isfinite(), *wrong]).sum(1)
        known, standard, refined = counts.tolist()
        return f"standard {100 * standard / known:.2f}%, refined {100 * refined / known:.2f}%"
