"""The product's own matcher and features. The trainer has no copy of them: it runs the product's kernels."""

import hashlib
import json
import struct
import subprocess
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from . import cuda

SCRIPT = Path(__file__).parents[2] / "dist" / "training" / "main.js"


@dataclass(frozen=True)
class Request:
    """`batch` pairs of one size for each of the disparity ranges."""

    width: int
    height: int
    batch: int
    ranges: tuple[int, ...]
    capability: int


def _node(command: str, request: Request, given: bytes = b"") -> bytes:
    arguments = ["node", str(SCRIPT), command, json.dumps(asdict(request))]
    return subprocess.run(arguments, input=given, stdout=subprocess.PIPE, check=True).stdout


def describe(request: Request, saved: Path) -> Any:
    """Asks Node only if the answer is not saved, so the GPU's machine needs none."""
    if not saved.exists():
        saved.write_bytes(_node("describe", request))
    description = json.loads(saved.read_text())
    if description["request"] != json.loads(json.dumps(asdict(request))):
        raise SystemExit(f"{saved} was made for {description['request']}, not {asdict(request)}")
    return description


def _bytes_of(text: str) -> Tensor:
    return torch.frombuffer(bytearray.fromhex(text), dtype=torch.uint8)


def load_kernels(kernels: list[Any]) -> list[cuda.Kernel]:
    architecture = cuda.capability()
    with ThreadPoolExecutor() as pool:
        cubins = pool.map(lambda kernel: cuda.compile_cubin(kernel["ptx"], ".ptx", architecture), kernels)
        return [cuda.Kernel(cubin, kernel["entry"]) for cubin, kernel in zip(cubins, kernels, strict=True)]


class Replay:
    """One recorded plan, with buffers of its own."""

    def __init__(self, plan: Any, kernels: list[cuda.Kernel]) -> None:
        self._buffers = [torch.zeros(size, dtype=torch.uint8, device="cuda") for size in plan["sizes"]]
        self._inputs = [self._buffers[index] for index in plan["inputs"]]
        self._result = self._buffers[plan["result"]]
        for table in plan["tables"]:
            contents = _bytes_of(table["contents"])
            self._buffers[table["buffer"]][: len(contents)] = contents
        self.launches = [
            (kernels[launch["kernel"]], launch["groups"], launch["threads"], self._argument(launch))
            for launch in plan["launches"]
        ]

    def _argument(self, launch: Any) -> bytes:
        addresses = (struct.pack("Q", self._buffers[index].data_ptr()) for index in launch["buffers"])
        return b"".join(addresses) + bytes.fromhex(launch["numbers"])

    def __call__(self, inputs: Tensor) -> Tensor:
        for buffer, given in zip(self._inputs, inputs, strict=True):
            buffer.view(given.shape).copy_(given)
        for kernel, groups, threads, argument in self.launches:
            kernel.launch(groups, threads, argument)
        return self._result


class Product:
    """Turns pairs into examples: by replay on a GPU, and through Node, which is slow, on the CPU."""

    def __init__(self, request: Request, description: Any, device: torch.device) -> None:
        self._request = request
        self._replays: list[Replay] = []
        if device.type == "cuda":
            kernels = load_kernels(description["kernels"])
            self._replays = [Replay(plan, kernels) for plan in description["plans"]]
        self._check(description["probe"], device)

    def examples(self, pairs: Tensor, range_index: int) -> Tensor:
        """From u8 [view, batch, y, x, RGB] to i8 [batch, y, x, byte]. The next call for the range overwrites it."""
        if self._replays:
            result = self._replays[range_index](pairs)
        else:
            request = replace(self._request, ranges=(self._request.ranges[range_index],))
            given = pairs.contiguous().numpy().tobytes()
            result = torch.frombuffer(bytearray(_node("examples", request, given)), dtype=torch.uint8)
        return result.view(torch.int8).view(*pairs.shape[1:4], -1)

    def _check(self, probe: Any, device: torch.device) -> None:
        request = self._request
        pair = torch.stack([_bytes_of(view) for view in probe["pair"]]).view(2, 1, request.height, request.width, 3)
        pairs = pair.to(device).expand(-1, request.batch, -1, -1, -1)
        for index, expected in enumerate(probe["digests"]):
            examples = self.examples(pairs, index)
            digest = hashlib.sha256(examples[0].cpu().numpy().tobytes()).hexdigest()
            if digest != expected or not bool((examples == examples[0]).all()):
                raise RuntimeError(f"with {request.ranges[index]} disparities, the examples are not the product's")
