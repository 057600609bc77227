"""Native OpenCV's side of check-calibration.js: its own calibration of some pairs, and its use of foveal's files."""

import json
import sys
import time

import cv2
import numpy as np
import yaml

job = json.load(sys.stdin)
pattern = (job["columns"], job["rows"])
board = np.array([[x, y, 0] for y in range(pattern[1]) for x in range(pattern[0])], np.float32)


def classic(image):
    found, corners = cv2.findChessboardCorners(image, pattern)
    until = (cv2.TERM_CRITERIA_EPS | cv2.TERM_CRITERIA_COUNT, 50, 1e-3)
    return cv2.cornerSubPix(image, corners, (5, 5), (-1, -1), until) if found else None


def sector_based(image):
    found, corners = cv2.findChessboardCornersSB(image, pattern, flags=cv2.CALIB_CB_ACCURACY)
    return corners if found else None


def calibrate(detect):
    start = time.perf_counter()
    pairs = []
    for paths in job["pairs"]:
        images = [cv2.imread(path, cv2.IMREAD_GRAYSCALE) for path in paths]
        images = images if len(images) == 2 else np.hsplit(images[0], 2)
        left, right = map(detect, images)
        if left is not None and right is not None:
            agree = np.vdot(left[-1] - left[0], right[-1] - right[0]) > 0
            pairs.append((left, right if agree else right[::-1].copy()))
    size, boards, sides = images[0].shape[::-1], [board] * len(pairs), list(zip(*pairs))
    lenses = [part for side in sides for part in cv2.calibrateCamera(boards, side, size, None, None)[1:3]]
    rms, *_, shift, _, _ = cv2.stereoCalibrate(boards, *sides, *lenses, size, flags=cv2.CALIB_USE_INTRINSIC_GUESS)
    seconds = time.perf_counter() - start
    return {"found": len(pairs), "rms": rms, "baseline": float(np.linalg.norm(shift)), "seconds": seconds}, pairs


def opencv_cameras(path):
    file = cv2.FileStorage(path, cv2.FILE_STORAGE_READ)
    model = file.getNode("distortion_model").string()
    return [(model, *(file.getNode(f"{name}{side}").mat() for name in "MDRP")) for side in (1, 2)]


def ros_camera(path):
    with open(path) as file:
        info = yaml.safe_load(file)
    names = ("camera_matrix", "distortion_coefficients", "rectification_matrix", "projection_matrix")
    return info["distortion_model"], *(np.reshape(info[name]["data"], (info[name]["rows"], -1)) for name in names)


def measure(cameras, pairs):
    """Rectifies and triangulates OpenCV's corners by a file: the median gap between rows, and side of a square."""
    gaps, sides = [], []
    for pair in pairs:
        left, right = (
            (cv2.fisheye if model == "equidistant" else cv2).undistortPoints(corners, M, D, R=R, P=P).reshape(-1, 2)
            for corners, (model, M, D, R, P) in zip(pair, cameras)
        )
        points = cv2.triangulatePoints(cameras[0][-1], cameras[1][-1], left.T, right.T)
        grid = (points[:3] / points[3]).T.reshape(pattern[1], pattern[0], 3)
        gaps += list(np.abs(left - right)[:, 1])
        sides += list(np.linalg.norm(grid[:, -1] - grid[:, 0], axis=1) / (pattern[0] - 1))
    return {"rows": float(np.median(gaps)), "square": float(np.median(sides))}


results = [calibrate(detect) for detect in (classic, sector_based)]
best, pairs = min(results, key=lambda result: (-result[0]["found"], result[0]["rms"]))
best["seconds"] = min(result["seconds"] for result, _ in results)
files = {"OpenCV": opencv_cameras(job["opencv"]), "ROS": [ros_camera(path) for path in job["ros"]]}
print(json.dumps({**best, "files": {name: measure(cameras, pairs) for name, cameras in files.items()}}))
