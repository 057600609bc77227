import ctypes

import npp
from registry import gpu, opencv

REPLICATE, SOBEL, MASK_3_BY_3, NORM_L1 = 2, 0, 200, 1


def into_result(call):
    def prepare(cv2, source):
        result = source.copy()
        return lambda: call(cv2, source, result)

    return prepare


def adaptive(method):
    def call(cv2, source, result):
        cv2.adaptiveThreshold(source, 255, getattr(cv2, f"ADAPTIVE_THRESH_{method}_C"), cv2.THRESH_BINARY, 11, 2, result)

    return call


def clahe(cv2, source):
    equaliser, result = cv2.createCLAHE(2, (8, 8)), source.copy()
    return lambda: equaliser.apply(source, result)


def bilateral(cv2, source, result):
    cv2.bilateralFilter(source, 9, 30, 3, result)


opencv("clahe, 1920×1080")(clahe)
for name, call in {
    "canny": lambda cv2, source, result: cv2.Canny(source, 50, 150, result),
    "adaptiveThreshold 11×11, mean": adaptive("MEAN"),
    "adaptiveThreshold 11×11, gaussian": adaptive("GAUSSIAN"),
    "equalize": lambda cv2, source, result: cv2.equalizeHist(source, result),
    "bilateralFilter 9×9, grey": bilateral,
    "bilateralFilter 9×9, RGB": bilateral,
}.items():
    opencv(f"{name}, 1920×1080")(into_result(call))


def with_border(torch, name, source, *arguments):
    whole, result = npp.size(source), torch.empty_like(source)
    images = (source, npp.step(source), whole, npp.Point(0, 0), result, npp.step(result), whole)
    return npp.bind("nppif", f"nppiFilter{name}Border_8u_C{3 if source.dim() == 3 else 1}R", *images, *arguments)


def npp_canny(torch, source):
    length = ctypes.c_size_t()
    npp.library("nppc")
    npp.library("nppif").nppiFilterCannyBorderGetBufferSize(npp.size(source), ctypes.byref(length))
    scratch = torch.empty(length.value, dtype=torch.uint8, device="cuda")
    return with_border(torch, "Canny", source, SOBEL, MASK_3_BY_3, 50, 150, NORM_L1, REPLICATE, scratch)


def npp_adaptive(torch, source):
    return with_border(torch, "ThresholdAdaptiveBox", source, npp.Size(11, 11), ctypes.c_float(2), 255, 0, REPLICATE)


def npp_bilateral(torch, source):
    """NPP weighs the whole square, 81 pixels where the disc has 49."""
    return with_border(torch, "BilateralGauss", source, 4, 1, ctypes.c_float(30**2), ctypes.c_float(3**2), REPLICATE)


for size in ("1920×1080", "3840×2160"):
    gpu(f"canny, {size}", "NPP")(npp_canny)
    gpu(f"adaptiveThreshold 11×11, mean, {size}", "NPP")(npp_adaptive)
    gpu(f"bilateralFilter 9×9, grey, {size}", "NPP")(npp_bilateral)
    gpu(f"bilateralFilter 9×9, RGB, {size}", "NPP")(npp_bilateral)
