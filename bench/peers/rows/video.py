import itertools

from registry import opencv


@opencv("motion detection, 1080p NV12, bytes to boxes")
def motion(cv2, *frames):
    empty, *lumas = (frame[:1080] for frame in frames)
    background, loop = empty.astype("float32"), itertools.cycle(lumas)
    square = cv2.getStructuringElement(cv2.MORPH_RECT, (5, 5))

    def detect():
        luma = next(loop)
        change = cv2.GaussianBlur(cv2.absdiff(luma, cv2.convertScaleAbs(background)), (0, 0), 2)
        moving = cv2.morphologyEx(cv2.threshold(change, 25, 255, cv2.THRESH_BINARY)[1], cv2.MORPH_OPEN, square)
        cv2.accumulateWeighted(luma, background, 0.02)
        return cv2.connectedComponentsWithStats(moving)

    return detect
