"""RenderWare's texture dictionaries, out and back."""

import struct

import numpy
from PIL import Image

from support import TrowelTest, indices, rgba
from support.packing import PackTest, differences, paint, set_indices
from support.renderware import (FOLDER, check_sizes, chunk, dictionary, find, pc_raster,
                                plain_raster, ps2_raster, upload, words)

DXT1, DXT3 = 0x31545844, 0x33545844
RED_AND_HOLES = struct.pack("<HHI", 0, 0xF800, 0xFFFFFFFD)  # the first pixel is red
GREYS = bytes(value for index in range(256) for value in (index, index, index, 0x80))


class Reading(TrowelTest):
    def pictures(self, *rasters, **options):
        self.result = self.convert(self.write("a.txd", dictionary(*rasters)), **options)
        return {path.stem: rgba(path) for path in (self.out / "a.txd").glob("*.png")}

    def test_each_platform_gives_the_same_pictures(self):
        self.convert(FOLDER)
        for name in ("panel.png", "tyre.png"):
            wanted = rgba(self.out / "renderware/pc/van.txd" / name)
            self.assertSame(rgba(self.out / "renderware/ps2/van.txd" / name), wanted)
            self.assertSame(rgba(self.out / "renderware/CITY.IMG/WORM.TXD" / name), wanted)

    def test_direct3d_pixels(self):
        one = (1, 1)
        found = self.pictures(
            pc_raster("8888", one, 0x500, [b"\1\2\3\4"], word=21, last=1),
            pc_raster("888", one, 0x600, [b"\1\2\3\4"], word=22),
            pc_raster("three", one, 0x600, [b"\1\2\3"], version=8, depth=24),
            pc_raster("1555", one, 0x100, [b"\x04\xFC"], version=8, word=1),
            pc_raster("565", one, 0x200, [b"\x1F\x04"], version=8),
            pc_raster("4444", one, 0x300, [b"\x21\x43"], word=26),
            pc_raster("555", one, 0xA00, [b"\x1F\x00"], version=8),
            pc_raster("grey", one, 0x400, [b"\x55"], word=50),
            pc_raster("short", one, 0x4500, [b"\1"], 8, 1, palette=bytes(range(128))),
            pc_raster("long", one, 0x2600, [b"\xFF"], 8, palette=GREYS))
        self.assertEqual({name: pixels[0, 0].tolist() for name, pixels in found.items()}, {
            "8888": [3, 2, 1, 4], "888": [3, 2, 1, 255], "three": [3, 2, 1, 255],
            "1555": [255, 0, 33, 255], "565": [0, 130, 255, 255], "4444": [51, 34, 17, 68],
            "555": [0, 0, 255, 255], "grey": [85, 85, 85, 255], "short": [4, 5, 6, 7],
            "long": [255, 255, 255, 255]})

    def test_dxt1_has_holes_only_in_format_1555(self):
        found = self.pictures(
            pc_raster("holes", (4, 4), 0x8100, [RED_AND_HOLES, b"", b""], word=DXT1, last=9),
            pc_raster("black", (4, 4), 0x200, [RED_AND_HOLES], version=8, last=1))
        self.assertEqual(found["holes"][0, :2].tolist(), [[255, 0, 0, 255], [0, 0, 0, 0]])
        self.assertEqual(found["black"][0, :2].tolist(), [[255, 0, 0, 255], [0, 0, 0, 255]])

    def test_a_cube_gives_six_faces(self):
        faces = [bytes([face, 0, 0, 255]) for face in range(6)]
        found = self.pictures(pc_raster("sky", (1, 1), 0x500, faces, word=21, last=2))
        self.assertEqual([found[f"sky_{side}"][0, 0, 2] for side in ("px", "ny", "nz")], [0, 3, 5])

    def test_playstation_2_styles(self):
        rows = bytes(range(64))
        found = self.pictures(
            ps2_raster("bare", (16, 4), 8, 0x2504, 0, rows, GREYS),
            ps2_raster("swizzled", (16, 4), 8, 0x2504, 1, rows, GREYS),
            ps2_raster("padded", (2, 2), 8, 0x2504, 2, upload(16, 4, rows), upload(16, 16, GREYS)),
            ps2_raster("nibbles", (2, 1), 4, 0x4104, 0, b"\x10", b"\x1F\x80\xE0\x03" + bytes(28)),
            ps2_raster("16", (1, 1), 16, 0x104, 2, upload(8, 1, b"\x1F\x80" * 8)),
            ps2_raster("32", (1, 1), 32, 0x504, 0, b"\1\2\3\x40"),
            ps2_raster("888", (1, 1), 32, 0x604, 0, b"\1\2\3\0"))
        self.assertEqual(found["bare"][0, 6:10, 0].tolist(), [6, 7, 16, 17])
        self.assertEqual(indices(self.out / "a.txd/swizzled.png")[:, 0].tolist(), [0, 32, 17, 49])
        self.assertEqual(indices(self.out / "a.txd/padded.png").tolist(), [[0, 1], [16, 17]])
        self.assertEqual(found["nibbles"][0].tolist(), [[255, 0, 0, 255], [0, 255, 0, 0]])
        self.assertEqual([found[name][0, 0].tolist() for name in ("16", "32", "888")],
                         [[255, 0, 0, 255], [1, 2, 3, 128], [1, 2, 3, 255]])

    def test_another_platform_is_named_and_skipped(self):
        xbox = chunk(0x15, chunk(1, words(5, 0), b"crate".ljust(80, b"\0")), chunk(3))
        self.assertEqual(list(self.pictures(xbox, plain_raster("b", (1, 2, 3)))), ["b"])
        self.assertIn("crate is for the Xbox", self.result.stderr)
        self.pictures(xbox, status=1)
        self.assertIn("crate is for the Xbox", self.result.stderr)

    def test_a_dictionary_that_is_cut_short_gives_what_it_has(self):
        whole = dictionary(plain_raster("a", (1, 2, 3)), plain_raster("b", (1, 2, 3)))
        result = self.convert(self.write("a.txd", whole[:-30]), status=1)
        self.assertIn("chunk size at 0xa4: texture 1 runs past the end", result.stderr)
        self.assertEqual(self.outputs(), ["a.txd/a.png"])

    def test_a_level_that_is_too_small_names_its_field(self):
        self.pictures(pc_raster("a", (2, 2), 0x500, [bytes(12)], word=21), status=1)
        self.assertIn("level size at 0x8c: 12 bytes are too few", self.result.stderr)


class Packing(PackTest):
    def header(self, number=0):
        """The raster format, the next word, the size, depth, levels and last byte."""
        packed = (self.out / self.original.name).read_bytes()
        check_sizes(packed)
        return struct.unpack_from("<IIHHBBxB", find(packed, 0x16, 0x15, 1)[number], 72)

    def assertComesBack(self, name):
        self.assertSame(rgba(self.read_back() / name), rgba(self.work / self.original.name / name))

    def test_a_playstation_2_pixel_changes_its_nibble_alone(self):
        folder = self.start(FOLDER / "ps2/van.txd")
        old = int(indices(folder / "tyre.png")[3, 5])
        set_indices(folder / "tyre.png", {(5, 3): old ^ 1})
        self.assertEqual(len(differences(self.original.read_bytes(), self.pack().read_bytes())), 1)
        self.assertComesBack("tyre.png")

    def test_smaller_levels_are_drawn_again_within_their_padding(self):
        folder = self.start(FOLDER / "ps2/van.txd")
        set_indices(folder / "bricks.png", {(x, y): 5 for x in range(32) for y in range(32)})
        data = find(find(self.pack().read_bytes(), 0x16, 0x15, 1)[5], 1)[1]
        self.assertEqual(sorted(data[80 + 512 + 80:][:256]), [0] * 128 + [0x55] * 128)

    def test_a_playstation_2_texture_keeps_its_size(self):
        Image.new("RGB", (16, 16)).save(self.start(FOLDER / "ps2/van.txd") / "tyre.png")
        self.assertRefused("16x16", "8x8")

    def test_pc_textures_take_any_size(self):
        folder = self.start(FOLDER / "pc/van.txd")
        random = numpy.random.default_rng(1)
        Image.fromarray(random.integers(0, 256, (5, 7, 4), "u1") | 1).save(folder / "tyre.png")
        Image.fromarray(rgba(folder / "panel.png").repeat(2, 0)).save(folder / "panel.png")
        Image.new("RGB", (64, 16), (255, 0, 0)).save(folder / "bricks.png")
        self.pack()
        self.assertEqual([self.header(number) for number in range(3)], [
            (0xA500, 41, 32, 64, 8, 7, 0), (0x500, 21, 7, 5, 32, 1, 1),
            (0x8200, DXT1, 64, 16, 16, 7, 8)])
        for name in ("tyre.png", "panel.png", "bricks.png"):
            self.assertComesBack(name)

    def test_a_format_that_cannot_hold_the_edit_gives_way(self):
        for colour, wanted in (((0, 0, 0, 0), (0x8100, DXT1, 9)),
                               ((9, 9, 9, 100), (0x8300, 0x35545844, 9))):
            paint(self.start(FOLDER / "pc/van.txd") / "bricks.png", {(0, 0): colour})
            self.pack()
            self.assertEqual(self.header(2)[:2] + self.header(2)[-1:], wanted)
            self.assertEqual(rgba(self.read_back() / "bricks.png")[0, 0, 3], colour[3])

    def test_too_many_colours_for_a_palette_make_it_32_bits(self):
        folder = self.start(FOLDER / "pc/van.txd")
        noise = numpy.random.default_rng(2).integers(0, 256, (32, 32, 3), "u1")
        Image.fromarray(noise).save(folder / "panel.png")
        self.pack()
        self.assertEqual(self.header(), (0x8500, 21, 32, 32, 32, 6, 0))
        self.assertComesBack("panel.png")

    def test_direct3d_8_has_its_own_fields(self):
        raster = pc_raster("a", (4, 4), 0x300, [bytes(16)], version=8, last=3, depth=16)
        folder = self.start(self.write("a.txd", dictionary(raster)))
        Image.new("RGBA", (3, 3), (1, 2, 3, 4)).save(folder / "a.png")
        self.pack()
        self.assertEqual(self.header(), (0x500, 1, 3, 3, 32, 1, 0))
        self.assertComesBack("a.png")

    def test_all_32_entries_of_a_short_palette_count(self):
        raster = pc_raster("a", (2, 1), 0x4600, [b"\x1F\1"], version=8, palette=GREYS[:128])
        set_indices(self.start(self.write("a.txd", dictionary(raster))) / "a.png", {(0, 0): 2})
        self.assertEqual(differences(self.original.read_bytes(), self.pack().read_bytes()), [272])

    def test_a_block_of_dxt3_changes_alone(self):
        raster = pc_raster("a", (8, 4), 0x300, [b"\xFF" * 32], word=DXT3, last=9)
        paint(self.start(self.write("a.txd", dictionary(raster))) / "a.png",
              {(x, y): (255, 0, 0, 255) for x in range(4, 8) for y in range(4)})
        changed = differences(self.original.read_bytes(), self.pack().read_bytes())
        self.assertLessEqual(set(changed), set(range(168, 176)))
        self.assertComesBack("a.png")
