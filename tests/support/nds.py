"""Lemmings DS files and array exports, made from their layouts, and ways to edit and pack them."""

import shutil
import struct

import numpy
from PIL import Image

from support import SAMPLES, TrowelTest

DEMO = SAMPLES / "demo/LEMMINGS"
EXTRA = SAMPLES / "extra/nds"
DATABASE = "lemmings_level_object_database.c"
OWN = 1 << 31
CLEAR, RED, GREEN, BLUE = [0, 0, 0, 0], [255, 0, 0, 255], [0, 255, 0, 255], [0, 0, 255, 255]
# Colours 1 to 3 are red, green and blue, and no two are alike.
PALETTE = [0x7C1F, 0x001F, 0x03E0, 0x7C00] + [i * 127 for i in range(4, 256)]


def words(*values):
    return b"".join(struct.pack("<I", value & 0xFFFFFFFF) for value in values)


def halves(values):
    return struct.pack(f"<{len(values)}H", *values)


def packed(values, bits):
    """From each byte's low bits up, padded to a word."""
    flags = numpy.asarray(values, int).reshape(-1, 1) >> numpy.arange(bits) & 1
    data = numpy.packbits(flags.astype("u1"), bitorder="little").tobytes()
    return data + bytes(-len(data) % 4)


def sized(content):
    return words(len(content) + 4) + content


def texture(rows, bits, more=b""):
    return sized(words(len(rows[0]), len(rows)) + more + packed(rows, bits))


def with_offsets(header, records):
    start = 4 + len(header) + 4 * len(records)
    offsets = [start + sum(map(len, records[:i])) for i in range(len(records))]
    return sized(header + words(*offsets) + b"".join(records))


def archive(small=(), large=()):
    records = [texture(rows, bits, bytes(20))
               for bits, group in ((4, small), (8, large)) for rows in group]
    return with_offsets(words(5, len(small), len(large)) + halves(PALETTE), records)


def graphic(*frames, still=0, anchor=(0, 0)):
    header = words(7, 0, len(frames[0][0]), len(frames[0]), len(frames), 0, 0, still, *anchor)
    return with_offsets(header + bytes(36) + halves(PALETTE[:16]),
                        [sized(words(0) + packed(rows, 8)) for rows in frames])


def piece(box, number=0, flags=0, origin=(0, 0), scale=(256, 256), colours=range(16)):
    return words(len(colours) > 16, flags, *box, *origin, *scale, number) + bytes(colours)


def solid(box, colour, flags=0):
    return words(2, flags, *box, colour)


def level(*pieces, name="rock", embedded=(), fields=None, terrain=None):
    """`fields` has bytes for offsets in the header. `terrain` gives the thumbnail."""
    header = bytearray(0x3FA4)
    fields = {4: words(7) + b"meow!v5", 0x1EA0: halves(PALETTE), 0x3F74: name.encode(),
              0x3F98: words(len(embedded), 0, len(pieces)), **(fields or {})}
    if terrain is not None:
        fields[0x10] = thumbnail(terrain)
    for offset, content in fields.items():
        header[offset:offset + len(content)] = content
    return sized(bytes(header[4:]) + b"".join([texture(rows, 4) for rows in embedded] + [*pieces]))


def thumbnail(terrain):
    small = terrain[numpy.arange(32) * 21 >> 2][:, numpy.arange(240) * 13653 >> 11]
    return small.reshape(32, 30, 8).swapaxes(0, 1).astype("u1").tobytes()


def c_array(name, content, size=1):
    values = numpy.frombuffer(content, f"<u{size}")
    body = "".join(f"0x{value:0{2 * size}X}," + ("\n\t" if i % 8 == 7 else "")
                   for i, value in enumerate(values))
    kind = {1: "char", 2: "short", 4: "int"}[size]
    return f"const unsigned {kind} {name}[{len(values)}]=\n{{\n\t{body}\n}};\n"


def export(first, *lines, **arrays):
    """A block such as export("wall, 8x8@4", "+ 1 tiles not compressed", Tiles=...)."""
    comment = [first + ",", *lines, "Exported by Cearn's Usenti v1.7.6"]
    name = first.split(",")[0]
    return "".join([f"//\t{line}\n" for line in comment]
                   + [c_array(name + part, content, 2) for part, content in arrays.items()])


def save_indexed(path, rows, palette=None):
    """With the palette that the file has already, unless one is given."""
    picture = Image.fromarray(numpy.asarray(rows, "u1"), "P")
    options = {}
    if palette is None:
        with Image.open(path) as old:
            palette = old.getpalette()
            options = {key: old.info[key] for key in ["transparency"] if key in old.info}
    picture.putpalette(palette)
    picture.save(path, **options)


class PackTest(TrowelTest):
    def fresh(self, original, *options, command="convert"):
        shutil.rmtree(self.out, ignore_errors=True)
        self.messages = self.trowel(command, original, "-o", self.out, *options).stderr
        return self.out / original.name

    def pack(self, original, *flags, **options):
        """Packs the output folder, and gives the new file."""
        shutil.rmtree(self.folder / "mod", ignore_errors=True)
        self.messages = self.trowel("pack", original, self.out, "-o", "mod", *flags,
                                    **options).stderr
        return self.folder / "mod" / original.name

    def refused(self, original):
        self.assertFalse(self.pack(original, status=1).exists())
        return self.messages
