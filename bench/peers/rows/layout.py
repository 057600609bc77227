"""Peers for layout, colour and camera frames."""

import ctypes

import npp
from registry import gpu, opencv


def reusing(call):
    """Lets OpenCV write into its first result, so that it allocates nothing while timed."""
    result = call(None)
    return lambda: call(result)


for row, kind in {"u8": "8u_C1R", "u8 1917×1079": "8u_C1R", "f32": "32f_C1R", "RGB": "8u_C3R"}.items():

    @gpu(f"transpose {row}", "NPP")
    def _(torch, image, kind=kind):
        result = image.transpose(0, 1).contiguous()
        return npp.bind("nppidei", f"nppiTranspose_{kind}", image, npp.step(image), result, npp.step(result), npp.size(image))

    @opencv(f"transpose {row}")
    def _(cv2, image):
        return reusing(lambda result: cv2.transpose(image, result))


def npp_nv12(torch, luma, chroma):
    result = luma.new_empty((*luma.shape, 3))
    planes = (ctypes.c_void_p * 2)(luma.data_ptr(), chroma.data_ptr())
    planes.owners = luma, chroma
    return npp.bind("nppicc", "nppiNV12ToRGB_8u_P2C3R", planes, npp.step(luma), result, npp.step(result), npp.size(luma))


for row in ("fromFrame NV12", "fromFrame NV12 1080p"):
    gpu(row, "NPP")(npp_nv12)


@gpu("toGray RGB", "NPP")
def _(torch, image):
    result = image.new_empty(image.shape[:2])
    return npp.bind("nppicc", "nppiRGBToGray_8u_C3C1R", image, npp.step(image), result, npp.step(result), npp.size(image))


@gpu("flip RGB 8191 wide", "NPP")
def _(torch, image):
    result = torch.empty_like(image)
    vertical_axis = 1
    return npp.bind("nppig", "nppiMirror_8u_C3R", image, npp.step(image), result, npp.step(result), npp.size(image), vertical_axis)


@opencv("fromFrame NV12")
def _(cv2, luma, chroma):
    return reusing(lambda result: cv2.cvtColorTwoPlane(luma, chroma, cv2.COLOR_YUV2RGB_NV12, result))


@opencv("toGray RGB")
def _(cv2, image):
    return reusing(lambda result: cv2.cvtColor(image, cv2.COLOR_RGB2GRAY, result))


@opencv("toHsv RGB")
def _(cv2, image):
    return reusing(lambda result: cv2.cvtColor(image, cv2.COLOR_RGB2HSV, result))


@opencv("flip RGB 1917×1079")
def _(cv2, image):
    return reusing(lambda result: cv2.flip(image, 1, result))


@opencv("crop u8")
def _(cv2, image):
    return reusing(lambda result: cv2.copyTo(image[1:, 3:], None, result))


@opencv("pad u8")
def _(cv2, image):
    return reusing(lambda result: cv2.copyMakeBorder(image, 5, 5, 5, 5, cv2.BORDER_REPLICATE, result))


@opencv("applyTable u8")
def _(cv2, image, table):
    return reusing(lambda result: cv2.LUT(image, table, result))
