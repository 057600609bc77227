"""Peers for camera frames other than NV12."""

import ctypes

import npp
from registry import gpu, opencv

for row, code in {"UYVY": "COLOR_YUV2RGB_UYVY", "Bayer": "COLOR_BayerRGGB2RGB"}.items():

    @opencv(f"fromFrame {row}")
    def _(cv2, frame, code=code):
        result = cv2.cvtColor(frame, getattr(cv2, code))
        return lambda: cv2.cvtColor(frame, getattr(cv2, code), result)


def rgb_like(plane):
    result = plane.new_empty((*plane.shape[:2], 3))
    return result, npp.step(result)


def addresses(planes):
    array = (ctypes.c_void_p * len(planes))(*(plane.data_ptr() for plane in planes))
    array.owners = planes
    return array


@gpu("fromFrame UYVY", "NPP")
def _(torch, packed):
    return npp.bind("nppicc", "nppiCbYCr422ToRGB_8u_C2C3R", packed, npp.step(packed), *rgb_like(packed), npp.size(packed))


@gpu("fromFrame I422", "NPP")
def _(torch, *planes):
    steps = (ctypes.c_int * 3)(*map(npp.step, planes))
    return npp.bind("nppicc", "nppiYCbCr422ToRGB_8u_P3C3R", addresses(planes), steps, *rgb_like(planes[0]), npp.size(planes[0]))


@gpu("fromFrame I444", "NPP")
def _(torch, *planes):
    luma = planes[0]
    return npp.bind("nppicc", "nppiYCbCrToRGB_8u_P3C3R", addresses(planes), npp.step(luma), *rgb_like(luma), npp.size(luma))


@gpu("fromFrame Bayer", "NPP")
def _(torch, mosaic):
    size, rggb, default_interpolation = npp.size(mosaic), 1, 0
    whole = npp.Rect(0, 0, size.width, size.height)
    source = mosaic, npp.step(mosaic), size, whole
    return npp.bind("nppicc", "nppiCFAToRGB_8u_C1C3R", *source, *rgb_like(mosaic), rggb, default_interpolation)
