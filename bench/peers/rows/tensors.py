from registry import opencv


@opencv("toTensor, 1920×1080 RGB letterboxed to 640×640")
def letterbox(cv2, picture):
    def prepare():
        boxed = cv2.copyMakeBorder(cv2.resize(picture, (640, 360)), 140, 140, 0, 0, cv2.BORDER_CONSTANT, value=(114,) * 3)
        return cv2.dnn.blobFromImage(boxed, 1 / 255)

    return prepare


opencv("fromTensor, 3×640×640")(lambda cv2, stacked: lambda: cv2.merge(stacked.reshape(3, 640, 640)))
