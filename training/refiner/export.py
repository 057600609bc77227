"""Writes a quantised network as the TypeScript module that the product ships."""

import base64
from pathlib import Path

import torch

from .network import LARGEST, SCALE_BITS, Network


@torch.no_grad()
def encoded(network: Network) -> bytes:
    """In the order that `decodeLayers` reads."""
    parts = []
    for layer in network.layers:
        weight, scales, offsets = layer.integers(network.units_of)
        # The product drops the fraction, so half a step makes it round.
        offsets = offsets.long() + 2 ** (SCALE_BITS - 1)
        worst = weight.abs().sum(1).double() * scales[:, 0] * (LARGEST + 1) + offsets.abs()
        if not bool((worst < 2**31).all()):
            raise RuntimeError("a layer's scaled sums could overflow 32 bits")
        parts += [scales.int(), offsets.int(), *weight.to(torch.int8).split(layer.depths, 1)]
    return b"".join(part.cpu().contiguous().numpy().tobytes() for part in parts)


def write_module(network: Network, path: Path) -> None:
    path.write_text(
        "// Written by the trainer in training/. docs/neural.md is its model card.\n\n"
        f"export const TRAINED: string =\n  '{base64.b64encode(encoded(network)).decode()}';\n"
    )
