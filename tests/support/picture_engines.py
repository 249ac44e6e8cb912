"""Imaginary engines that store pictures with no header that Trowel knows. A seed picks one of each
convention.

    PYTHONPATH=tests python3 -m support.picture_engines FIRST LAST

scans the files of those seeds, and names the pictures that are missed or false
"""

import random
import struct
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy

from support import TROWEL, rgba
from support.engines import CNT, REF, RET, command, padded, tag
from support.ps2 import CSM1, image_tag, nibbles, quadword, swizzled

DIRECT = 0x50
CT32, CT16, T8, T4 = 0x00, 0x02, 0x13, 0x14
LOOSE = ["palette first", "pixels first", "all palettes first", "all pixels first", "offsets"]
IN_PACKETS = ["image tags", "uploads", "uploads by reference"]


def waves(rng, width, height, count):
    y, x = numpy.mgrid[:height, :width] / max(width, height)
    return sum(numpy.sin(rng.uniform(-14, 14) * x + rng.uniform(-14, 14) * y + rng.uniform(0, 7))
               for _ in range(count)) / count


class Picture:
    """Indices, and colours whose alpha runs to 0x80."""

    def __init__(self, indices, colours):
        self.indices, self.colours = indices, colours
        self.height, self.width = indices.shape
        self.bits = 4 if len(colours) == 16 else 8

    def shown_colours(self):
        colours = self.colours.astype(int)
        colours[:, 3] = (255 * colours[:, 3] + 64) >> 7
        return colours.astype("u1")

    def shown(self):
        return self.shown_colours()[self.indices]


def painted(rng, bits=None, width=None, height=None):
    """Waves, grain and a few patches, reduced to colours that lie in any order."""
    bits = bits or rng.choice([4, 8])
    width = width or rng.choice([32, 64, 64, 128, 128, 256])
    height = height or max(32, width * rng.choice([1, 2, 2, 2, 4]) // 2)
    grain = numpy.random.default_rng(rng.getrandbits(32))
    light = waves(rng, width, height, 5)
    image = numpy.stack([rng.uniform(70, 180) + 90 * light + 50 * waves(rng, width, height, 2)
                         for _ in range(3)], -1)
    for _ in range(3):
        x, y = rng.randrange(width), rng.randrange(height)
        image[y:y + height // 4, x:x + width // 3] += rng.uniform(-60, 60)
    image = (image + grain.normal(0, rng.uniform(1, 8), (height, width, 1))).clip(0, 255)
    pixels = image.reshape(-1, 3).astype("f4")
    colours = pixels[grain.choice(len(pixels), 1 << bits, replace=False)].round()
    if rng.random() < 0.5:
        colours = colours[colours.sum(1).argsort()]
    nearest = ((colours ** 2).sum(1) - 2 * pixels @ colours.T).argmin(1)
    return Picture(nearest.reshape(height, width).astype("u1"),
                   numpy.pad(colours, ((0, 0), (0, 1)), constant_values=0x80).astype("u1"))


def tex0(picture, base, palette_base):
    """It loads its palette."""
    return (base | max(2, picture.width // 64) << 14 | (T8 if picture.bits == 8 else T4) << 20 |
            picture.width.bit_length() - 1 << 26 | picture.height.bit_length() - 1 << 30 |
            1 << 34 | palette_base << 37 | 1 << 61)


def direct(packet):
    return bytes(12) + command(DIRECT, len(packet) // 16) + packet


def registers(*entries):
    return quadword(1 << 60 | len(entries), 14) + b"".join(quadword(*each) for each in entries)


def transfer(base, psm, width, height, buffer_width):
    return registers((base << 32 | buffer_width << 48 | psm << 56, 0x50), (0, 0x51),
                     (height << 32 | width, 0x52), (0, 0x53))


class PictureEngine:
    def __init__(self, seed, make_picture=painted, count=None, **fixed):
        self.rng = rng = random.Random(seed)
        self.choices = {}

        def choose(name, options):
            self.choices[name] = fixed.get(name, rng.choice(options))
            return self.choices[name]

        self.arrangement = choose("arrangement", 2 * LOOSE + IN_PACKETS)
        is_list = self.arrangement.startswith("all")
        self.sizes = choose("sizes", ["<HH", "<HH", "<II", "turned", "logarithms"])
        self.is_swizzled = choose("is_swizzled", [False, False, True])
        self.levels = choose("levels", [1, 1, 1, 2, 3] if not is_list else [1])
        self.alignment = choose("alignment", [4, 16, 16, 16, 128])
        self.between = choose("between", [0, 0, 0, 16, 48])
        self.opaque = choose("opaque", [0x80, 0x80, 0x80, 0xFF])
        self.magic = rng.randbytes(4)
        bits = choose("bits", [4, 8, 8] if is_list else [None])
        self.pictures = [make_picture(rng, bits) for _ in range(count or rng.randint(1, 5))]
        self.data = self.store()

    def store(self):
        start = padded(self.rng.randbytes(self.rng.randrange(200, 3000)), self.alignment)
        if self.arrangement in IN_PACKETS:
            self.levels, start = 1, padded(start, 16)
        if self.arrangement.startswith("all"):
            body = self.as_lists(len(start))
        elif self.arrangement in ("palette first", "pixels first"):
            body = b""
            for each in self.pictures:
                body += self.as_chunk(each, len(start) + len(body))
        else:
            body = getattr(self, "as_" + self.arrangement.replace(" ", "_"))(len(start))
        self.span = len(start), len(start) + len(body)
        return start + body + bytes(16) + self.rng.randbytes(500)

    def pixels(self, picture):
        levels = [picture.indices[::1 << i, ::1 << i] for i in range(self.levels)]
        rows = [numpy.frombuffer(swizzled(each), "u1")
                if self.is_swizzled and each.shape[1] * picture.bits >= 128 else each
                for each in levels]
        return b"".join(nibbles(each) if picture.bits == 4 else each.tobytes() for each in rows)

    def palette(self, picture):
        colours = picture.shown_colours() if self.opaque == 0xFF else picture.colours
        return (colours[CSM1] if picture.bits == 8 else colours).tobytes()

    def size_of(self, picture):
        width, height = picture.width, picture.height
        if self.sizes == "logarithms":
            return bytes([width.bit_length() - 1, height.bit_length() - 1, picture.bits, 0])
        if self.sizes == "turned":
            return struct.pack("<HH", height, width)
        return struct.pack(self.sizes, width, height)

    def header(self, picture):
        """With an identifier, by which a model may name it."""
        picture.identifier = self.rng.getrandbits(32)
        return (self.magic + struct.pack("<I", picture.identifier) + self.size_of(picture) +
                struct.pack("<3I", picture.bits, self.levels, 0))

    def aligned(self, data, offset):
        return data + bytes(-(offset + len(data)) % self.alignment)

    def gap(self, size):
        return struct.pack("<II", 2, size).ljust(self.between, b"\0") if self.between else b""

    def as_chunk(self, picture, offset):
        parts = [self.palette(picture), self.pixels(picture)]
        first, second = parts if self.arrangement == "palette first" else parts[::-1]
        data = self.aligned(self.header(picture), offset) + first + self.gap(len(second))
        return self.aligned(data, offset) + second

    def as_lists(self, offset):
        table = b"".join(self.header(each) for each in self.pictures)
        parts = [b"".join(map(self.palette, self.pictures)),
                 b"".join(map(self.pixels, self.pictures))]
        first, second = parts if self.arrangement == "all palettes first" else parts[::-1]
        data = self.aligned(table, offset) + first + self.gap(len(second))
        return self.aligned(data, offset) + second

    def as_offsets(self, offset):
        """A table says where pixels and palettes lie, in no order."""
        parts = [(each, kind) for each in self.pictures for kind in (self.pixels, self.palette)]
        self.rng.shuffle(parts)
        headers = [self.header(each) for each in self.pictures]
        base = self.rng.choice([0, offset])
        data, places = self.aligned(bytes(len(b"".join(headers)) + 8 * len(headers)), offset), {}
        size = len(data)
        for each, kind in parts:
            places[each, kind] = base + len(data)
            data = self.aligned(data + kind(each), offset)
        table = b"".join(header + struct.pack("<II", places[each, self.pixels],
                                              places[each, self.palette])
                         for header, each in zip(headers, self.pictures))
        return table.ljust(size, b"\0") + data[size:]

    def as_image_tags(self, offset):
        is_palette_first = self.rng.random() < 0.5
        data = padded(b"".join(self.header(each) for each in self.pictures), 16)
        for each in self.pictures:
            parts = [self.pixels(each), self.palette(each)]
            for part in parts[::-1] if is_palette_first else parts:
                data += direct(image_tag(len(part)) + part)
        return data

    def transfers(self):
        """The palettes go last, so that only TEX0 says whose they are."""
        for i, each in enumerate(self.pictures):
            each.tex0 = tex0(each, 0x1000 + 0x200 * i, 0x3000 + 4 * i)
            pages = max(1, each.width // 128)
            psm = {8: (T8, CT32), 4: (T4, CT16)}[each.bits][self.is_swizzled]
            shape = ((each.width // 2, each.height // 2, pages) if self.is_swizzled
                     else (each.width, each.height, 2 * pages))
            yield transfer(0x1000 + 0x200 * i, psm, *shape), self.pixels(each)
        for i, each in enumerate(self.pictures):
            shape = (16, 16) if each.bits == 8 else (8, 2)
            yield transfer(0x3000 + 4 * i, CT32, *shape, 1), self.palette(each)

    def draws(self):
        return b"".join(direct(registers((each.tex0, 6))) for each in self.pictures)

    def as_uploads(self, offset):
        return b"".join(direct(setup + image_tag(len(data)) + data)
                        for setup, data in self.transfers()) + self.draws()

    def as_uploads_by_reference(self, offset):
        """Addresses count from a place that nothing names."""
        address, tags, payloads = 16 * self.rng.randrange(100), b"", b""
        for setup, data in self.transfers():
            packet = setup + image_tag(len(data))
            tags += tag(CNT, packet, 0, bytes(4) + command(DIRECT, len(packet) // 16)) + packet
            tags += tag(REF, data, address + len(payloads),
                        bytes(4) + command(DIRECT, len(data) // 16))
            payloads += data
        return tags + self.draws() + tag(RET, b"") + bytes(self.between) + payloads


def key_of(colours):
    return colours.shape, numpy.where(colours[..., 3:] > 0, colours, 0).tobytes()


def pictures_in(folder):
    return {key_of(rgba(path)): path for path in Path(folder).rglob("*.png")}


def score(seeds, make_picture=painted):
    """The share of the pictures that come out exactly, and the count of others."""
    engines = {seed: PictureEngine(seed, make_picture) for seed in seeds}
    right = total = false = 0
    with tempfile.TemporaryDirectory() as folder:
        for seed, engine in engines.items():
            Path(folder, "in").mkdir(exist_ok=True)
            Path(folder, f"in/{seed}.bin").write_bytes(engine.data)
        subprocess.run([TROWEL, "convert", "in", "--as", "scan", "-o", "out"], cwd=folder,
                       capture_output=True)
        for seed, engine in engines.items():
            found = set(pictures_in(Path(folder, f"out/in/{seed}.bin")))
            wanted = {key_of(each.shown()) for each in engine.pictures}
            right, total = right + len(found & wanted), total + len(wanted)
            false += len(found - wanted)
            if found != wanted and __name__ == "__main__":
                print(seed, f"{len(found & wanted)} of {len(wanted)}, {len(found - wanted)} others",
                      *engine.choices.values())
    return right / total, false


if __name__ == "__main__":
    print("%.3f right, %d others" % score(range(int(sys.argv[1]), int(sys.argv[2]) + 1)))
