"""OpenCV's StereoSGBM on one pair, for the accuracy benchmark: sgbm.py FOLDER DISPARITIES SETTING

A setting is a mode and a block size, such as HH-5. In FOLDER, it reads left.png and right.png, and writes
unfilled.pfm, and filled.pfm, whose holes are filled from the background along rows.
"""

import sys
from pathlib import Path

import cv2
import numpy


def match(left, right, disparities, setting):
    mode, size = setting.split("-")
    count = -(-disparities // 16) * 16
    samples = (left.size // (left.shape[0] * left.shape[1])) * int(size) ** 2
    matcher = cv2.StereoSGBM_create(
        numDisparities=count,
        blockSize=int(size),
        P1=8 * samples,
        P2=24 * samples,
        disp12MaxDiff=1,
        uniquenessRatio=10,
        speckleWindowSize=100,
        speckleRange=2,
        mode=getattr(cv2, f"StereoSGBM_MODE_{mode}"),
    )
    # Unpadded, the first `count` columns would get no disparity.
    padded = [cv2.copyMakeBorder(view, 0, 0, count, 0, cv2.BORDER_REPLICATE) for view in (left, right)]
    sixteenths = matcher.compute(*padded)[:, count:]
    return numpy.where(sixteenths < 0, numpy.inf, sixteenths / 16).astype(numpy.float32)


def nearest_to_the_left(disparity):
    columns = numpy.where(numpy.isfinite(disparity), numpy.arange(disparity.shape[1]), 0)
    return numpy.take_along_axis(disparity, numpy.maximum.accumulate(columns, axis=1), axis=1)


def filled(disparity):
    return numpy.minimum(nearest_to_the_left(disparity), nearest_to_the_left(disparity[:, ::-1])[:, ::-1])


folder = Path(sys.argv[1])
views = [cv2.imread(str(folder / name), cv2.IMREAD_ANYCOLOR) for name in ("left.png", "right.png")]
result = match(*views, int(sys.argv[2]), sys.argv[3])
cv2.imwrite(str(folder / "unfilled.pfm"), result)
cv2.imwrite(str(folder / "filled.pfm"), filled(result))
