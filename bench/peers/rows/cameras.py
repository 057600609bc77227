import numpy as np
from registry import opencv


def remapper(cv2, *views):
    camera = np.array([[1400, 0, 959.5], [0, 1400, 539.5], [0, 0, 1]])
    roll = cv2.Rodrigues(np.array([0, 0, 0.01]))[0]
    lens = np.array([-0.25, 0.07, 0, 0])
    maps = [cv2.initUndistortRectifyMap(camera, lens, roll, camera, (1920, 1080), cv2.CV_16SC2) for _ in views]
    results = [np.empty_like(view) for view in views]
    return lambda: [cv2.remap(view, *pair, cv2.INTER_LINEAR, result) for view, pair, result in zip(views, maps, results)]


for kind in ("grey", "RGB"):
    opencv(f"rectify a 1920×1080 pair, {kind}", "OpenCV remap")(remapper)


@opencv("findChessboard in 1280×720", "OpenCV findChessboardCornersSB")
def board_finder(cv2, image):
    return lambda: cv2.findChessboardCornersSB(image, (9, 6))


@opencv("findChessboard in 1280×720", "OpenCV findChessboardCorners and cornerSubPix")
def classic_board_finder(cv2, image):
    until = (cv2.TERM_CRITERIA_EPS | cv2.TERM_CRITERIA_COUNT, 30, 1e-2)
    return lambda: cv2.cornerSubPix(image, cv2.findChessboardCorners(image, (9, 6))[1], (5, 5), (-1, -1), until)
