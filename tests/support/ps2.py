"""PlayStation 2 files put together by hand, and a swizzle that shares no code with Trowel's."""

import struct

import numpy
from PIL import Image

from support import TrowelTest

CT16, CT24, CT32, T4, T8 = range(1, 6)
RAMP = numpy.array([[i, 255 - i, i * 7 % 256, 128] for i in range(256)], "u1")
CSM1 = [i & ~24 | (i & 8) << 1 | (i & 16) >> 1 for i in range(256)]


def opaque(colours):
    return numpy.concatenate([colours[..., :3], numpy.full_like(colours[..., :1], 255)], -1)


def padded(data):
    return bytes(data) + bytes(-len(bytes(data)) % 16)


def nibbles(values):
    flat = numpy.asarray(values, "u1").ravel()
    return (flat[::2] | flat[1::2] << 4).tobytes()


def picture(width, height, kind, levels, colours=b"", colour_kind=0, user=b"", total=None):
    """`levels` is the bytes of the pixels, or a list of them."""
    levels = [padded(each) for each in (levels if isinstance(levels, list) else [levels])]
    more = b""
    if len(levels) > 1:
        more = padded(bytes(16) + b"".join(struct.pack("<I", len(each)) for each in levels))
    more += padded(user)
    count = len(colours) // {0: 1, CT16: 2, CT24: 3, CT32: 4}[colour_kind & 63]
    pixels, colours = b"".join(levels), padded(colours)
    size = 48 + len(more)
    header = struct.pack("<3I2H4B2H24x", total or size + len(pixels) + len(colours), len(colours),
                         len(pixels), size, count, 0, len(levels), colour_kind, kind, width, height)
    return header + more + pixels + colours


def tim2(*pictures, magic=b"TIM2", version=4, wide=False):
    header = magic + struct.pack("<BBH", version, wide, len(pictures))
    return header.ljust(128 if wide else 16, b"\0") + b"".join(pictures)


def swizzled(values):
    """8-bit indices, as the bytes of their 32-bit upload."""
    height, width = values.shape
    y, x = numpy.mgrid[:height, :width]
    s = (x & 7) ^ 4 * ((y >> 1 ^ y >> 2) & 1)
    at = 4 * ((2 * (y >> 2) + (y & 1)) * width // 2 + 8 * (x >> 4) + s)
    stored = numpy.zeros(values.size, "u1")
    stored[at + (y >> 1 & 1) + 2 * (x >> 3 & 1)] = values
    return stored.tobytes()


def cone(width, height):
    """Smooth indices, with no symmetry."""
    y, x = numpy.mgrid[:height, :width]
    return (numpy.hypot(x - 5, y - 9) * 2).astype("u1")


def quadword(low, high=0):
    return struct.pack("<QQ", low, high)


def image_tag(size):
    return quadword(2 << 58 | size // 16)


def registers(width, height, psm=None):
    entries = [] if psm is None else [quadword(psm << 56, 0x50)]
    entries += [quadword(0, 0x51), quadword(height << 32 | width, 0x52), quadword(0, 0x53)]
    return quadword(1 << 60 | len(entries), 14) + b"".join(entries)


def upload(width, height, data, psm=None):
    return registers(width, height, psm) + image_tag(len(padded(data))) + padded(data)


class PackTest(TrowelTest):
    def repaint(self, name, colours):
        Image.fromarray(colours.astype("u1"), "RGBA").save(self.out / name)

    def pack(self, name, *options, **more):
        """Gives the packed file's bytes."""
        self.trowel("pack", name, self.out, "-o", "mod", "--force", *options, **more)
        return (self.folder / "mod" / name).read_bytes()

    def again(self, name, *options):
        """Converts the packed file, and gives the folder."""
        self.trowel("convert", f"mod/{name}", "-o", "again", "--force", *options)
        return self.folder / "again"
