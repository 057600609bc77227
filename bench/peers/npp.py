"""NVIDIA Performance Primitives through ctypes, on PyTorch's tensors and default stream."""

import ctypes
import functools
import os


class Size(ctypes.Structure):
    _fields_ = [("width", ctypes.c_int), ("height", ctypes.c_int)]


class Point(ctypes.Structure):
    _fields_ = [("x", ctypes.c_int), ("y", ctypes.c_int)]


class Rect(ctypes.Structure):
    _fields_ = Point._fields_ + Size._fields_


class StreamContext(ctypes.Structure):
    _fields_ = [
        ("stream", ctypes.c_void_p),
        ("device", ctypes.c_int),
        ("multiprocessors", ctypes.c_int),
        ("threads_per_multiprocessor", ctypes.c_int),
        ("threads_per_block", ctypes.c_int),
        ("shared_bytes_per_block", ctypes.c_size_t),
        ("major", ctypes.c_int),
        ("minor", ctypes.c_int),
        ("stream_flags", ctypes.c_uint),
        ("reserved", ctypes.c_int),
    ]


@functools.cache
def context():
    import torch

    gpu = torch.cuda.get_device_properties(0)
    return StreamContext(
        None, 0, gpu.multi_processor_count, gpu.max_threads_per_multi_processor, 1024, 49152, gpu.major, gpu.minor
    )


@functools.cache
def library(name):
    folder = os.path.join(os.environ.get("CUDA_HOME", "/usr/local/cuda"), "lib64")
    return ctypes.CDLL(os.path.join(folder, f"lib{name}.so"), ctypes.RTLD_GLOBAL)


def size(tensor):
    return Size(tensor.shape[1], tensor.shape[0])


def step(tensor):
    return tensor.stride(0) * tensor.element_size()


def bind(part, name, *arguments):
    """A call of NAME_Ctx in libPART. Tensors are passed as addresses, and the stream context is added."""
    library("nppc")
    function = getattr(library(part), f"{name}_Ctx")

    def call():
        values = [ctypes.c_void_p(value.data_ptr()) if hasattr(value, "data_ptr") else value for value in arguments]
        status = function(*values, context())
        if status < 0:
            raise RuntimeError(f"{name} gave status {status}")

    return call
