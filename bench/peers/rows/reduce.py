from registry import gpu, opencv

SUMS = {
    "sum 8192×8192 f32": (0, 1),
    "sum along y 8192×8192 f32": 0,
    "sum, one row of 10⁸ f32": 1,
    "sum along x, 10⁷ rows of 3 f32": 1,
    "sum along y, 10⁷ rows of 3 f32": 0,
    "sum, 10,000 images of 28×28 f32": (1, 2),
}

for row, axes in SUMS.items():
    gpu(row, "PyTorch")(lambda torch, image, axes=axes: lambda: image.sum(axes))


@gpu("sum of absdiff 8192×8192 u8", "PyTorch")
def distance(torch, a, b):
    return lambda: (torch.maximum(a, b) - torch.minimum(a, b)).sum()


@gpu("minMaxLoc 8192×8192 f32", "PyTorch")
def extremes(torch, image):
    return lambda: (image.argmin(), image.argmax())


@gpu("histogram 8192×8192 u8", "PyTorch")
def histogram(torch, image):
    return lambda: torch.bincount(image.view(-1), minlength=256)


@opencv("minMaxLoc 1920×1080 f32")
def native_extremes(cv2, image):
    return lambda: cv2.minMaxLoc(image)
