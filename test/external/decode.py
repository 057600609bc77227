"""Decodes one image without libvips, and prints a line of JSON followed by the samples as doubles."""

import io
import json
import sys

import numpy
import png
from PIL import Image, ImageCms, ImageOps


def decode_png(path):
    """PyPNG keeps 16 bits in every colour type, which Pillow does not."""
    reader = png.Reader(filename=path)
    reader.preamble()
    # Stored values are wanted, not their significant bits.
    reader.sbit = None
    width, height, rows, info = reader.asDirect()
    samples = numpy.array([list(row) for row in rows]).reshape(height, width, info["planes"])
    depth = info["bitdepth"]
    if depth == 16:
        return samples.astype("u2")
    return (samples * 255 // (2**depth - 1)).astype("u1")


def decode_other(path):
    """Also says whether the values depend on a choice of colour profile."""
    image = ImageOps.exif_transpose(Image.open(path))
    if image.mode == "CMYK":
        profile = image.info.get("icc_profile")
        if not profile:
            return numpy.asarray(image.convert("RGB")), True
        image = ImageCms.profileToProfile(image, io.BytesIO(profile), ImageCms.createProfile("sRGB"), outputMode="RGB")
    if image.mode in ("1", "P"):
        image = image.convert("L" if image.mode == "1" else "RGBA" if "transparency" in image.info else "RGB")
    samples = numpy.atleast_3d(numpy.asarray(image))
    # Pillow widens 16-bit PGM to 32 bits.
    is_widened = image.mode == "I" and path.lower().endswith(".pgm")
    return samples.astype("u2") if is_widened else samples, False


path = sys.argv[1]
samples, approximate = (decode_png(path), False) if path.lower().endswith(".png") else decode_other(path)
height, width, channels = samples.shape
dtype = f"{samples.dtype.kind}{8 * samples.dtype.itemsize}"
header = {"dtype": dtype, "width": width, "height": height, "channels": channels, "approximate": approximate}
sys.stdout.buffer.write(json.dumps(header).encode() + b"\n" + samples.astype("<f8").tobytes())
