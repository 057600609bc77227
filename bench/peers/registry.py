"""Where peers register. A peer takes a row's inputs, and returns the call to time."""

import importlib.util

PEERS = {}


def peer(processor, row, name, needs):
    def register(prepare):
        if importlib.util.find_spec(needs):
            PEERS.setdefault((processor, row), {})[name] = prepare
        return prepare

    return register


def opencv(row, name="OpenCV"):
    """Takes the cv2 module, then each input as an array of rows."""
    return lambda prepare: peer("cpu", row, name, "cv2")(lambda *arrays: prepare(importlib.import_module("cv2"), *arrays))


def gpu(row, name):
    """Takes the torch module, then each input as a tensor on the GPU."""

    def on_tensors(prepare, arrays):
        torch = importlib.import_module("torch")
        return prepare(torch, *(torch.from_numpy(array).cuda() for array in arrays))

    return lambda prepare: peer("gpu", row, name, "torch")(lambda *arrays: on_tensors(prepare, arrays))
