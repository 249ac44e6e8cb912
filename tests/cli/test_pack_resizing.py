"""Pictures that go back at another size."""

import struct

import numpy
from PIL import Image

from support import SAMPLES, ps2, rgba
from support.editors import PictureTest, magick, save_png
from support.platinum import dds, flat_dds, texture_set
from support.ps1 import BLUE, CLEAR, GREEN, RED, block, cells, tim


class Tim(PictureTest):
    def indexed(self, width, height, data, y=0):
        return tim(8, block(16, 1, cells(CLEAR, RED, GREEN, *[BLUE] * 13), x=640, y=480),
                   block(width, height, data, x=640, y=y))

    def test_a_doubled_picture_keeps_its_indices_and_holes(self):
        for options in ([], ["-alpha", "off"]):
            magick(self.picture(self.indexed(1, 1, b"\x10\x32")), "-sample", "200%", *options)
            self.assertEqual(self.packed(), self.indexed(2, 2, b"\x00\x11\x22\x33" * 2))
            self.assertIn("now 8x2", self.result.stdout)

    def test_direct_colour_keeps_its_blending_and_ends_on_a_word(self):
        png = self.picture(tim(2, block(2, 1, cells(0x8000 | RED, CLEAR))))
        save_png(png, [[[0, 0, 255, 255], [0, 0, 0, 0], [0, 255, 0, 255]]], 6)
        self.assertEqual(self.packed(),
                         tim(2, block(3, 1, cells(0x8000 | BLUE, CLEAR, 0x8000 | GREEN, 0))))

    def test_what_does_not_fit_vram_is_refused(self):
        png = self.picture(self.indexed(1, 1, b"\x11\x11", y=470))
        for size, phrase in (((6, 1), "multiple of 4"), ((4, 11), "its own palette"),
                             ((1540, 1), "only 1536x42 pixels")):
            Image.new("RGB", size, "red").save(png)
            self.assertRefused(phrase)

    def test_a_chain_keeps_its_sizes(self):
        folder = self.start(self.write("a.tim", self.indexed(1, 1, b"\x11\x11") * 2))
        Image.new("RGB", (8, 8), "red").save(folder / "000.png")
        self.assertRefused("must stay 4x1")


class Tim2(PictureTest):
    def content(self, side, tex0):
        first = ps2.picture(side, side, ps2.T8, bytes([5]) * side * side, ps2.RAMP.tobytes(),
                            ps2.CT32)
        return ps2.tim2(first[:24] + struct.pack("<Q", tex0) + first[32:],
                        ps2.picture(2, 2, ps2.CT32, bytes(range(16))))

    def test_sizes_and_tex0_follow_and_the_next_picture_moves(self):
        def tex0(buffer_width, power):
            return buffer_width << 14 | 0x13 << 20 | power << 26 | power << 30 | 0x1000 << 37

        folder = self.start(self.write("a.tm2", self.content(8, tex0(2, 3))))
        magick(folder / "000.png", "-sample", "200x200")
        self.assertEqual(self.packed(), self.content(200, tex0(4, 8)))

    def test_direct_colour_keeps_the_consoles_alpha(self):
        def content(side):
            return ps2.tim2(ps2.picture(side, side, ps2.CT32, b"\1\2\3\x40" * side * side))

        png = self.start(self.write("a.tm2", content(2))).with_suffix(".tm2.png")
        magick(png, "-sample", "3x3")
        self.assertEqual(self.packed(), content(3))

    def test_what_does_not_fit_vram_is_refused(self):
        for tex0, phrase in ((32 << 37, "its own palette"), (0x3FE0, "end of VRAM")):
            folder = self.start(self.write("a.tm2", self.content(8, tex0)))
            magick(folder / "000.png", "-sample", "200x200")
            self.assertRefused(phrase)


class Dds(PictureTest):
    def chain(self, side, blocks, levels):
        return dds(side, side, struct.pack("<HHI", 0xF800, 0, 0) * blocks, levels=levels)

    def test_the_levels_are_made_anew(self):
        png = self.start(self.write("a.dds", self.chain(4, 3, 3))).with_suffix(".dds.png")
        Image.new("RGB", (16, 8), "blue").save(png)
        new = self.packed()
        self.assertEqual(struct.unpack_from("<2I8xI", new, 12), (8, 16, 5))
        self.assertEqual(len(new), 128 + 8 * (8 + 2 + 1 + 1 + 1))
        self.assertSame(rgba(self.pack()), numpy.full((8, 16, 4), [0, 0, 255, 255]))
        self.assertSame(rgba(self.write("b.dds", dds(4, 4, new[-8:])))[0, 0], [0, 0, 255, 255])
        Image.new("RGB", (6, 6)).save(png)
        self.assertRefused("multiples of 4")

    def test_in_a_set_the_others_move(self):
        images = {1: flat_dds(0xF800), 2: flat_dds(0x1F)}
        folder = self.start(self.write("a.wtb", texture_set(images)))
        first, second = sorted(folder.glob("*.png"))
        Image.new("RGB", (128, 128), "lime").save(first)
        self.pack()
        again = self.read_back()
        self.assertSame(rgba(again / first.name), numpy.full((128, 128, 4), [0, 255, 0, 255]))
        self.assertSame(rgba(again / second.name), rgba(second))

    def test_a_models_textures_are_doubled(self):
        folder = self.start(SAMPLES / "demo/PL")
        pictures = sorted(folder.rglob("*.png"))
        for png in pictures:
            magick(png, "-sample", "200%")
        self.pack()
        again = self.read_back()
        for png in pictures:
            off = abs(rgba(again / png.relative_to(folder)).astype(int) - rgba(png))
            self.assertLess(off.mean(), 2)
