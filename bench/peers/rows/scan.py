import npp
from registry import gpu, opencv

SCANS = {
    "scan along x 8192×8192 f32": 1,
    "scan along y 8192×8192 f32": 0,
    "scan, one row of 10⁸ f32": 1,
    "scan along x, 10⁷ rows of 3 f32": 1,
    "scan along x, 10,000 images of 28×28 f32": 2,
}

for row, axis in SCANS.items():
    gpu(row, "PyTorch")(lambda torch, image, axis=axis: lambda: image.cumsum(axis))


# Along y, PyTorch gives each column one thread, and this row would take seconds.
@gpu("scan along y, 10⁷ rows of 3 f32", "PyTorch, by column")
def scan_columns(torch, image):
    return lambda: torch.stack([column.cumsum(0) for column in image.unbind(1)], 1)


@gpu("integral 8192×8192 u8 to u32", "NPP")
def integral(torch, image):
    result = torch.empty([length + 1 for length in image.shape], dtype=torch.int32, device=image.device)
    arguments = image, npp.step(image), result, npp.step(result), npp.size(image), 0
    return npp.bind("nppist", "nppiIntegral_8u32s_C1R", *arguments)


@opencv("integral 1920×1080 u8 to u32")
def native_integral(cv2, image):
    result = cv2.integral(image, sdepth=cv2.CV_32S)
    return lambda: cv2.integral(image, result, cv2.CV_32S)
