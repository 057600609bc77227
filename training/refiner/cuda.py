"""Compiles and launches CUDA kernels that take one block of bytes, on PyTorch's context and stream."""

import ctypes
import functools
import subprocess
import tempfile
from pathlib import Path

import torch


@functools.cache
def _driver() -> ctypes.CDLL:
    return ctypes.CDLL("libcuda.so.1")


def _call(name: str, *arguments: object) -> None:
    status = getattr(_driver(), name)(*arguments)
    if status != 0:
        raise RuntimeError(f"{name} failed with CUDA error {status}")


def capability() -> int:
    major, minor = torch.cuda.get_device_capability()
    return 10 * major + minor


def compile_cubin(source: str, suffix: str, architecture: int) -> bytes:
    """`suffix` says what the source is: `.cu` or `.ptx`."""
    with tempfile.TemporaryDirectory() as folder:
        path, cubin = Path(folder, f"kernel{suffix}"), Path(folder, "kernel.cubin")
        path.write_text(source)
        subprocess.run(["nvcc", "-cubin", f"-arch=sm_{architecture}", "-o", cubin, path], check=True)
        return cubin.read_bytes()


class Kernel:
    def __init__(self, cubin: bytes, entry: str) -> None:
        torch.cuda.synchronize()  # Makes PyTorch's context current.
        module, self._function = ctypes.c_void_p(), ctypes.c_void_p()
        _call("cuModuleLoadData", ctypes.byref(module), cubin)
        _call("cuModuleGetFunction", ctypes.byref(self._function), module, entry.encode())

    def launch(self, groups: int, threads: int, argument: bytes) -> None:
        stream = ctypes.c_void_p(torch.cuda.current_stream().cuda_stream)
        arguments = (ctypes.c_char_p * 1)(argument)
        _call("cuLaunchKernel", self._function, groups, 1, 1, threads, 1, 1, 0, stream, arguments, None)
