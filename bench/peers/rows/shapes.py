from registry import opencv


def contours(mode):
    return lambda cv2, mask: lambda: cv2.findContours(mask, getattr(cv2, mode), cv2.CHAIN_APPROX_SIMPLE)


opencv("findContours 1920×1080, clouds, holes")(contours("RETR_TREE"))
opencv("findContours 1920×1080, spiral, holes")(contours("RETR_TREE"))
opencv("findContours 1920×1080, checkerboard")(contours("RETR_EXTERNAL"))
opencv("polygonArea, 2,000 points")(lambda cv2, points: lambda: cv2.contourArea(points))
opencv("polygonLength, 2,000 points")(lambda cv2, points: lambda: cv2.arcLength(points, True))
opencv("convexHull, 2,000 points")(lambda cv2, points: lambda: cv2.convexHull(points))
opencv("simplifyPolygon, 2,000 points")(lambda cv2, points: lambda: cv2.approxPolyDP(points, 10, True))
opencv("minAreaRect, 2,000 points")(lambda cv2, points: lambda: cv2.minAreaRect(points))


@opencv("perspectiveMatrix, 4 points")
def perspective(cv2, _):
    import numpy

    quads = numpy.float32([[12, 20, 600, 45, 580, 410, 40, 390], [0, 0, 499, 0, 499, 699, 0, 699]]).reshape(2, 4, 2)
    return lambda: cv2.getPerspectiveTransform(*quads)


@opencv("drawShapes, 150 shapes on 1920×1080 RGB")
def overlay(cv2, source):
    result, green = source.copy(), (0, 255, 0)
    marks = [(20 + 33 * at, 20 + at * 137 % 800) for at in range(50)]

    def draw():
        result[:] = source
        for x, y in marks:
            cv2.rectangle(result, (x, y), (x + 199, y + 149), green)
            cv2.line(result, (x, y), (x + 199, y + 149), green)
            cv2.circle(result, (x, y), 12, green, -1)

    return draw
