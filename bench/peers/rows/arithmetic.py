import npp
from registry import gpu, opencv

LEVEL = 25
NPP_CMP_GREATER = 4


def planes(*tensors):
    """Each tensor's address and row step. Channels lie side by side, as one wider plane."""
    return [part for tensor in tensors for part in (tensor, npp.step(tensor))]


def npp_add(torch, a, b):
    a, b = a.flatten(1), b.flatten(1)
    return npp.bind("nppial", "nppiAdd_8u_C1RSfs", *planes(a, b, torch.empty_like(a)), npp.size(a), 0)


def npp_change(torch, a, b):
    a, b = a.flatten(1), b.flatten(1)
    distance, mask = torch.empty_like(a), torch.empty_like(a)
    subtract = npp.bind("nppial", "nppiAbsDiff_8u_C1R", *planes(a, b, distance), npp.size(a))
    compare = npp.bind(
        "nppitc", "nppiCompareC_8u_C1R", *planes(distance), LEVEL, *planes(mask), npp.size(a), NPP_CMP_GREATER
    )
    return lambda: (subtract(), compare())


for size in ("8192×8192", "1920×1080", "8192×2730 RGB", "8191×8192"):
    gpu(f"add {size}, u8", "NPP")(npp_add)
    gpu(f"threshold(absdiff) {size}, u8", "NPP")(npp_change)


def opencv_add(cv2, a, b):
    result = a.copy()
    return lambda: cv2.add(a, b, result)


for size in ("1920×1080", "1919×1080 RGB"):
    opencv(f"add {size}, u8")(opencv_add)


@opencv("addWeighted 1920×1080, u8")
def add_weighted(cv2, a, b):
    result = a.copy()
    return lambda: cv2.addWeighted(a, 0.3, b, 0.7, 2, result)


@opencv("cartToPolar 1920×1080, f32")
def cart_to_polar(cv2, x, y):
    magnitude, angle = x.copy(), x.copy()
    return lambda: cv2.cartToPolar(x, y, magnitude, angle)
