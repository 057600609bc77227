"""OpenCV and NPP for the filters. NPP filters only an image's interior, which spares it the borders."""

import ctypes

import npp
from registry import gpu, opencv

MARGIN = 16


def into_result(call, depth=None):
    def prepare(cv2, source):
        result = source.astype(depth or source.dtype)
        return call(cv2, source, result)

    return prepare


def dilation(size, shape="RECT"):
    def call(cv2, source, result):
        element = cv2.getStructuringElement(getattr(cv2, f"MORPH_{shape}"), (size, size))
        return lambda: cv2.dilate(source, element, result)

    return into_result(call)


def median(size):
    return into_result(lambda cv2, source, result: lambda: cv2.medianBlur(source, size, result))


def box(size):
    return into_result(lambda cv2, source, result: lambda: cv2.blur(source, (size, size), result))


def ridge(cv2, source, result):
    import numpy

    taps = numpy.float32([[5 - abs(x - y) for x in range(5)] for y in range(5)]) / 85
    return lambda: cv2.filter2D(source, -1, taps, result)


def mean_shift(cv2, source, result):
    return lambda: cv2.pyrMeanShiftFiltering(source, 5, 30, result, maxLevel=0)


gaussian = into_result(lambda cv2, source, result: lambda: cv2.GaussianBlur(source, (13, 13), 2, result))
sobel = into_result(lambda cv2, source, result: lambda: cv2.Sobel(source, cv2.CV_16S, 1, 0, result), "int16")

for size in ("", ", 1920×1080×3", ", 1241×1079"):
    opencv(f"dilate 3×3, u8{size}")(dilation(3))
    opencv(f"dilate 19×19, u8{size}")(dilation(19))
    opencv(f"gaussianBlur 13 taps, u8{size}")(gaussian)
    opencv(f"medianBlur 3×3, u8{size}")(median(3))
opencv("gaussianBlur 13 taps, f32")(gaussian)
opencv("dilate 101×101, u8")(dilation(101))
opencv("dilate 15×15 ellipse, u8")(dilation(15, "ELLIPSE"))
opencv("medianBlur 5×5, u8")(median(5))
opencv("boxBlur 5×5, u8")(box(5))
opencv("boxBlur 101×101, u8")(box(101))
opencv("sobel, u8")(sobel)
opencv("convolve 5×5, u8")(into_result(ridge))
opencv("meanShift 11×11, u8, 1920×1080×3", "OpenCV pyrMeanShiftFiltering")(into_result(mean_shift))


def on_interior(part, name, source, target, *arguments):
    inner_source, inner_target = (image[MARGIN:-MARGIN, MARGIN:-MARGIN] for image in (source, target))
    images = (inner_source, npp.step(source), inner_target, npp.step(target), npp.size(inner_source))
    return npp.bind(part, f"{name}_C{3 if source.dim() == 3 else 1}R", *images, *arguments)


def both(first, second):
    return lambda: (first(), second())


def npp_dilate_3(torch, source):
    return on_interior("nppim", "nppiDilate3x3_8u", source, torch.empty_like(source))


def npp_dilate_19(torch, source):
    between, result = source.clone(), torch.empty_like(source)
    return both(
        on_interior("nppif", "nppiFilterMax_8u", source, between, npp.Size(19, 1), npp.Point(9, 0)),
        on_interior("nppif", "nppiFilterMax_8u", between, result, npp.Size(1, 19), npp.Point(0, 9)),
    )


def npp_gaussian(torch, source):
    bell = torch.exp(-(torch.arange(-6.0, 7.0, device="cuda") ** 2) / 8)
    taps = (bell / bell.sum(), 13, 6)
    between, result = source.clone(), torch.empty_like(source)
    suffix = "32f_8u" if source.dtype == torch.uint8 else "_32f"
    return both(
        on_interior("nppif", f"nppiFilterRow{suffix}", source, between, *taps),
        on_interior("nppif", f"nppiFilterColumn{suffix}", between, result, *taps),
    )


def npp_median(torch, source):
    mask, length = npp.Size(3, 3), ctypes.c_uint()
    layout = f"8u_C{3 if source.dim() == 3 else 1}R"
    npp.bind("nppif", f"nppiFilterMedianGetBufferSize_{layout}", npp.size(source), mask, ctypes.byref(length))()
    scratch = torch.empty(max(length.value, 1), dtype=torch.uint8, device="cuda")
    return on_interior("nppif", "nppiFilterMedian_8u", source, torch.empty_like(source), mask, npp.Point(1, 1), scratch)


for size in ("", ", 1920×1080", ", 1920×1080×3", ", 1241×1079"):
    gpu(f"dilate 3×3, u8{size}", "NPP")(npp_dilate_3)
    gpu(f"dilate 19×19, u8{size}", "NPP, two passes")(npp_dilate_19)
    gpu(f"gaussianBlur 13 taps, u8{size}", "NPP")(npp_gaussian)
    gpu(f"medianBlur 3×3, u8{size}", "NPP")(npp_median)
gpu("gaussianBlur 13 taps, f32", "NPP")(npp_gaussian)
