"""PNGs as picture editors save them, and random edits of every kind."""

import struct
import subprocess
import zlib

import numpy
from PIL import Image

from support import rgba
from support.packing import PackTest


class PictureTest(PackTest):
    def picture(self, content, *options):
        return self.start(self.write("a.tim", content), *options).with_suffix(".tim.png")

    def packed(self):
        return self.pack().read_bytes()


def chunk(kind, content, crc=None):
    crc = zlib.crc32(kind + content) if crc is None else crc
    return struct.pack(">I", len(content)) + kind + content + struct.pack(">I", crc)


def save_png(path, pixels, kind, bits=8, more=b""):
    """Rows of samples, of a PNG colour type. `more` is the chunks that go before them."""
    pixels = numpy.asarray(pixels).astype(">u2" if bits == 16 else "u1")
    header = struct.pack(">2I5B", pixels.shape[1], pixels.shape[0], bits, kind, 0, 0, 0)
    rows = b"".join(b"\0" + row.tobytes() for row in pixels)
    path.write_bytes(b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + more
                     + chunk(b"IDAT", zlib.compress(rows, 1)) + chunk(b"IEND", b""))


def save_with_palette(path, numbers, palette, has_alpha=True):
    palette = numpy.asarray(palette, "u1")
    alphas = chunk(b"tRNS", palette[:, 3].tobytes()) if has_alpha else b""
    save_png(path, numbers, 3, more=chunk(b"PLTE", palette[:, :3].tobytes()) + alphas)


def palette_of(path):
    """Rows of [red, green, blue, alpha], or None if the picture has no palette."""
    with Image.open(path) as picture:
        if picture.mode != "P":
            return None
        colours = numpy.reshape(picture.getpalette(), (-1, 3))
        alphas = picture.info.get("transparency", b"")
    if isinstance(alphas, int):
        alphas = b"\xff" * alphas + b"\0"
    alphas = list(alphas.ljust(len(colours), b"\xff"))
    return numpy.column_stack([colours, alphas]).astype("u1")


def magick(path, *options):
    subprocess.run(["convert", path, *options, path], check=True)


def random_colour(random):
    """One that five bits a channel hold exactly."""
    values = random.integers(1, 32, 3)
    return [*(values << 3 | values >> 2), 255]


class RandomEdit:
    """Edits a PNG. `wanted` is then what it should show, and `is_recoloured` whether all its
    indices should stay."""

    KINDS = ("nothing", "copied pixels", "new colour", "hole", "palette")
    FORMS = ("indexed", "reordered", "rgba", "deep", "rgb", "flattened")

    def __init__(self, random, path, kind, form):
        self.old, self.wanted, palette = rgba(path), rgba(path), palette_of(path)
        numbers = None if palette is None else numpy.array(Image.open(path))
        height, width = self.old.shape[:2]
        y, x = random.integers(height), random.integers(width)
        box, other = numpy.s_[y:y + 3, x:x + 3], (random.integers(height), random.integers(width))
        self.is_recoloured = kind == "palette" and palette is not None
        if kind == "copied pixels":
            self.wanted[box] = self.old[other]
            if palette is not None:
                numbers[box] = numbers[other]
        elif self.is_recoloured:
            for entry in random.choice(numpy.unique(numbers), 2):
                palette[entry, :3] = random_colour(random)[:3]
            self.wanted = palette[numbers]
        elif kind != "nothing":
            self.wanted[box] = [0, 0, 0, 0] if kind == "hole" else random_colour(random)
            palette = None
        keeps_alpha = (self.wanted[..., 3] == self.old[..., 3]).all()
        self.save(random, path, form, numbers, palette, keeps_alpha)

    def save(self, random, path, form, numbers, palette, keeps_alpha):
        colours = self.wanted.astype(int)
        if form == "indexed" and palette is not None:
            save_with_palette(path, numbers, palette)
        elif form == "reordered" and palette is not None:
            used = random.permutation(numpy.unique(numbers))
            places = numpy.zeros(256, int)
            places[used] = range(len(used))
            save_with_palette(path, places[numbers], palette[used])
        elif form == "deep":
            save_png(path, colours * 257, 6, bits=16)
        elif form == "rgb" and keeps_alpha:
            seen = colours[..., 3:] > 0
            save_png(path, numpy.where(seen, colours, self.old)[..., :3], 2)
        elif form == "flattened" and keeps_alpha and numpy.isin(colours[..., 3], (0, 255)).all():
            save_png(path, numpy.where(colours[..., 3:] > 0, colours[..., :3], 255), 2)
        else:
            save_png(path, colours, 6)
