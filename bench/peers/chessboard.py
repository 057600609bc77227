"""Measures a rectified chessboard pair with native OpenCV, and rectifies the raw pair itself for comparison."""

import json
import sys

import cv2
import numpy as np

folder, ours, source, board = sys.argv[1:]
pattern = tuple(int(count) for count in board.split("x"))
files = [cv2.FileStorage(f"{folder}/{name}.yml", cv2.FILE_STORAGE_READ) for name in ("intrinsics", "extrinsics")]
matrix = {key: file.getNode(key).mat() for file in files for key in file.root().keys() if file.getNode(key).isMap()}


def pair(path):
    return [cv2.imread(path.format(side), cv2.IMREAD_GRAYSCALE) for side in ("left", "right")]


def corners(image):
    found, points = cv2.findChessboardCorners(image, pattern)
    if not found:
        sys.exit(f"no {board} chessboard was found")
    until = (cv2.TERM_CRITERIA_EPS | cv2.TERM_CRITERIA_COUNT, 50, 1e-3)
    return cv2.cornerSubPix(image, points, (5, 5), (-1, -1), until).reshape(-1, 2)


def vertical_error(images):
    left, right = map(corners, images)
    return float(np.median(np.abs(left[:, 1] - right[:, 1])))


def rectified(image, camera):
    lens = (matrix[f"{name}{camera}"] for name in "MDRP")
    return cv2.remap(image, *cv2.initUndistortRectifyMap(*lens, size, cv2.CV_32FC1), cv2.INTER_LINEAR)


raw = pair(folder + "/{}.jpg")
size = raw[0].shape[::-1]
if source == "pose":
    views = cv2.stereoRectify(matrix["M1"], matrix["D1"], matrix["M2"], matrix["D2"], size, matrix["R"], matrix["T"])
    matrix.update(zip(("R1", "R2", "P1", "P2"), views))
theirs = [rectified(raw[0], 1), rectified(raw[1], 2)]
foveal = pair(ours + "/{}.png")
apart = max(np.abs(corners(a) - corners(b)).max() for a, b in zip(foveal, theirs))
errors = {"raw": vertical_error(raw), "opencv": vertical_error(theirs), "foveal": vertical_error(foveal)}
print(json.dumps({**errors, "apart": float(apart)}))
