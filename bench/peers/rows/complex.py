from registry import gpu, opencv


def torch_pair(name):
    def prepare(torch, a, b):
        a, b = torch.view_as_complex(a), torch.view_as_complex(b)
        result = torch.empty_like(a)
        return lambda: getattr(torch, name)(a, b, out=result)

    return prepare


def opencv_pair(name):
    def prepare(cv2, a, b):
        result = a.copy()
        return lambda: getattr(cv2, name)(a, b, 0, result)

    return prepare


for operation, short in (("multiply", "mul"), ("divide", "div")):
    gpu(f"complex {operation} 4096×4096, f32", "PyTorch")(torch_pair(short))
    opencv(f"complex {operation} 1920×1080, f32")(opencv_pair(f"{short}Spectrums"))
