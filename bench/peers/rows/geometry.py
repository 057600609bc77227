import ctypes
import math

import npp
from registry import gpu, opencv

NPP_INTERPOLATIONS = {"linear": 2, "area": 8}


def rotation(image):
    cos, sin = math.cos(math.radians(15)), math.sin(math.radians(15))
    x, y = image.shape[1] / 2, image.shape[0] / 2
    return [cos, sin, x - cos * x - sin * y, -sin, cos, y + sin * x - cos * y]


def whole(tensor):
    return npp.Rect(0, 0, tensor.shape[1], tensor.shape[0])


def layout(tensor):
    return f"8u_C{tensor.shape[2] if tensor.dim() == 3 else 1}R"


def warp_with_npp(torch, image):
    result = torch.zeros_like(image)
    matrix = (ctypes.c_double * 6)(*rotation(image))
    source = (image, npp.size(image), npp.step(image), whole(image))
    target = (result, npp.step(result), whole(result))
    return npp.bind("nppig", f"nppiWarpAffine_{layout(image)}", *source, *target, matrix, NPP_INTERPOLATIONS["linear"])


def warp_with_opencv(cv2, image):
    import numpy

    result, matrix = image.copy(), numpy.reshape(rotation(image), (2, 3))
    return lambda: cv2.warpAffine(image, matrix, image.shape[1::-1], result)


def resize_with_npp(side, interpolation):
    def prepare(torch, image):
        result = image.new_empty((side, side, *image.shape[2:]))
        sides = [part for tensor in (image, result) for part in (tensor, npp.step(tensor), npp.size(tensor), whole(tensor))]
        return npp.bind("nppig", f"nppiResize_{layout(image)}", *sides, NPP_INTERPOLATIONS[interpolation])

    return prepare


def resize_with_opencv(size, interpolation):
    def prepare(cv2, image):
        result, flag = cv2.resize(image, size), getattr(cv2, f"INTER_{interpolation.upper()}")
        return lambda: cv2.resize(image, size, result, interpolation=flag)

    return prepare


for kind in ("u8", "RGB"):
    gpu(f"warpAffine 15°, linear, {kind}", "NPP")(warp_with_npp)
    opencv(f"warpAffine 15°, linear, {kind}")(warp_with_opencv)

gpu("resize to 8192×8192, linear, u8", "NPP")(resize_with_npp(8192, "linear"))
for side in (4096, 2560):
    gpu(f"resize to {side}×{side}, area, RGB", "NPP")(resize_with_npp(side, "area"))
opencv("resize to 1920×1080, linear, RGB")(resize_with_opencv((1920, 1080), "linear"))
for width, height in ((1280, 720), (960, 540)):
    opencv(f"resize to {width}×{height}, area, RGB")(resize_with_opencv((width, height), "area"))
