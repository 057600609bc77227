import ctypes

import npp
from registry import gpu, opencv


def with_opencv(cv2, image, template):
    scores = cv2.matchTemplate(image, template, cv2.TM_CCOEFF_NORMED)
    return lambda: cv2.matchTemplate(image, template, cv2.TM_CCOEFF_NORMED, scores)


def with_npp(torch, image, template):
    scores = torch.empty([image.shape[axis] - template.shape[axis] + 1 for axis in (0, 1)], device="cuda")
    length = ctypes.c_size_t()
    npp.bind("nppist", "nppiValidNormLevelGetBufferHostSize_8u32f_C1R", npp.size(image), ctypes.byref(length))()
    scratch = torch.empty(length.value, dtype=torch.uint8, device="cuda")
    operands = [part for tensor in (image, template) for part in (tensor, npp.step(tensor), npp.size(tensor))]
    return npp.bind("nppist", "nppiCrossCorrValid_NormLevel_8u32f_C1R", *operands, scores, npp.step(scores), scratch)


for size in (8, 16, 32, 64, 128, 256):
    row = f"ccoeffNormed 1080p u8, {size}×{size}"
    opencv(row)(with_opencv)
    gpu(row, "NPP")(with_npp)
