from registry import opencv

for name in ("clouds", "spiral", "checkerboard"):
    opencv(f"findBlobs 1920×1080, {name}")(lambda cv2, mask: lambda: cv2.connectedComponentsWithStats(mask))
