"""Usenti and grit exports, and the Lemmings DS object database: text that people edit by hand."""

import re
import shutil

import numpy

from support import TrowelTest, indices, rgba
from support.nds import (BLUE, DATABASE, EXTRA, GREEN, PALETTE, RED, export, halves, packed,
                         save_indexed)

COLOURS = halves(PALETTE)
RAMP = numpy.arange(64).reshape(8, 8)
BAR = """\
// bar, 4x2@4,
// + bitmap not compressed
// Exported by Cearn's Usenti v1.7.1
const unsigned char barBitmap[4]=
{
0x21,0x43,
0x65,0xA7,
};
const unsigned int barPal[2]={0x001F0000,0x7C0003E0};
"""
BAR_PIXELS = [[1, 2, 3, 4], [5, 6, 7, 10]]


class TextTest(TrowelTest):
    def picture(self, text, *options, name="a.c", status=0):
        self.messages = self.convert(self.write(name, text), "--force", *options,
                                     status=status).stderr
        return self.out / f"{name}.png"


class Text(TextTest):
    def test_ways_to_type_the_same_picture(self):
        for number, text in enumerate([
                BAR, BAR.replace("\n", "\r\n"), BAR.replace("\n", "\r"), "\ufeff" + BAR + "\x1a",
                BAR.replace(" ", "\t"), BAR.replace(" ", "\u00a0"), BAR.upper(),
                BAR.replace("0x21,0x43", "33 , 0103u").replace("0x65,0xA7", "0b1100101, -89"),
                BAR.replace("0x43,", "/* 0x99, */ 0x43 // it's {\n,"),
                BAR.replace("0x43,", "0x43,\n#if 0\n#ifdef X\n#endif\n0x99,\n#endif"),
                BAR.replace("0xA7,", "0xA7"), BAR.replace("[4]", "[]"),
                BAR.replace("[4]=", '[4*2/2] __attribute__((section(".a;b"))) ALIGN4 ='),
                BAR.replace("const unsigned char", "static u8 const"),
                BAR.replace("barB", "fenceB").replace("barP", "fenceP"),
                "/*" + BAR.replace("//", " *").replace("1.7.1", "1.7.1 */"),
                "// licence\n" * 500 + "#include <x.h>\nint speeds[] = {FAST, 1 + 2};\n" + BAR,
                BAR[:BAR.index("const")].replace("//", "@") + "barBitmap:\n .align 2\n"
                ".byte 0x21, 67 @ two\n.hword 0xa765\n.global barPal\nbarPal: .word 0x1F0000"]):
            with self.subTest(text[-300:]):
                path = self.picture(text, name=f"{number}.txt")
                self.assertSame(indices(path), BAR_PIXELS)
                self.assertSame(rgba(path)[0, 0], RED)
                self.assertNotIn("warning", self.messages)

    def test_what_a_compiler_would_warn_of(self):
        for old, new, last_row, message in [
                ("0xA7,", "", [5, 6, 0, 0], "line 4: barBitmap has 3 values, and room for 4"),
                ("[4]", "[3]", [5, 6, 0, 0], "left out"),
                ("[4]=\n{\n0x21,0x43,\n0x65,0xA7", "[]={0x21,0x43", [0] * 4, "2 of the 4 bytes"),
                ("0xA7", "0x1A7", [5, 6, 7, 10], "line 7: 423 does not fit"),
                ("[4]", "[4000000000]", [5, 6, 7, 10], "zeros")]:
            with self.subTest(message):
                self.assertSame(indices(self.picture(BAR.replace(old, new)))[1], last_row)
                self.assertIn(message, self.messages)

    def test_errors_give_the_line_or_the_cause(self):
        for text, message in [
                (BAR.replace("0x43,", "0x43"), 'line 7: expected "," or "}", but found "0x65"'),
                (BAR.replace("0x65", "0xG5").replace("\n", "\r\n"), 'line 7: expected a number'),
                (BAR.replace("0x65", "#ifdef BIG\n0x65"), 'found "#ifdef BIG"'),
                (BAR[:BAR.index("0x65")], "the file ends"),
                (BAR.replace("unsigned char", "float"), "line 4: barBitmap is not an array of"),
                (BAR.replace("@4", "@3"), "line 1: a pixel has 1, 2, 4, 8 or 16 bits"),
                (BAR.replace("4x2", "99999x99999"), "--max-pixels"),
                (BAR.replace("not comp", "lz77 comp"), "no compression has the number 0x21"),
                (BAR[BAR.index("// Exp"):], "no comment such as"),
                (BAR[:BAR.index("const")] + "extern const char barBitmap[4];", "if it is a header"),
                (BAR.encode("utf-16"), "save it as UTF-8"),
                (export("a, 8x8@4", Map=bytes(2)), "this map has no tiles")]:
            with self.subTest(message):
                self.picture(text, status=1)
                self.assertIn(message, self.messages)

    def test_an_array_with_no_comment_is_named(self):
        self.assertSame(indices(self.picture(BAR + "u8 fooTiles[] = {1};")), BAR_PIXELS)
        self.assertIn("line 10: fooTiles is left out", self.messages)

    def test_a_renamed_picture_is_not_passed_off_as_its_palette(self):
        self.picture(BAR.replace("barBitmap", "pixels"))
        self.assertIn("line 4: pixels is left out; if it is the picture, name it barBitmap",
                      self.messages)

    def test_ordinary_sources_are_not_taken(self):
        self.write("src/bar.c", BAR)
        self.write("src/bar.h", BAR[:BAR.index("const")] + "extern const char barBitmap[4];")
        self.write("src/sines.c", BAR.replace("Usenti", "excellut"))
        self.write("src/tool.c", 'char *text = "' + BAR.replace("\n", "\\n") + '"; int x = 1;')
        self.write("src/game.c", "extern T lemmings_level_object_database_16s[];\nint a[] = {1};")
        self.assertNotIn("warning", self.convert("src").stderr)
        self.assertEqual(self.outputs(), ["src/bar.c.png"])


class Layouts(TextTest):
    def test_bitmaps_of_every_depth_padded_or_not(self):
        for bits in (1, 2, 4, 8):
            rows = numpy.random.default_rng(bits).integers(0, 1 << bits, (40, 5))
            for stored in (rows, numpy.pad(rows, ((0, 0), (0, 3)))):
                text = export(f"a, 5x40@{bits}", Bitmap=packed(stored, bits), Pal=COLOURS)
                self.assertSame(indices(self.picture(text)), rows)

    def test_sixteen_bits_have_alpha_only_if_the_comment_says_so(self):
        pixels = halves([0x801F, 0x03E0])
        self.assertSame(rgba(self.picture(export("a, 2x1@16", Bitmap=pixels))), [[RED, GREEN]])
        text = export("a, 2x1@16", "Transparent color : FF,00,FF", Bitmap=pixels)
        self.assertSame(rgba(self.picture(text))[0, :, 3], [255, 0])

    def test_alpha_above_the_index(self):
        for depth, pixels, alpha in [("a3i5", [0xE1, 0x62], 109), ("a5i3", [0xF9, 0x62], 98)]:
            text = export(f"a, 2x1@{depth}", Bitmap=bytes(pixels), Pal=COLOURS)
            self.assertSame(rgba(self.picture(text)), [[RED, [0, 255, 0, alpha]]])

    def test_tiles_in_groups(self):
        tiles = packed(numpy.arange(8).repeat(64), 8)
        for line, expected in [("", [[0, 1, 2, 3], [4, 5, 6, 7]]),
                               ("2x2 metatiles", [[0, 1, 4, 5], [2, 3, 6, 7]]),
                               ("Metatiled by 1x2", [[0, 2, 4, 6], [1, 3, 5, 7]])]:
            text = export("a, 32x16@8", f"+ 8 tiles {line} not compressed", Tiles=tiles)
            self.assertSame(indices(self.picture(text))[::8, ::8], expected)

    def test_cells_mirror_and_choose_a_row(self):
        tile = RAMP % 13
        text = export("a, 32x8@4", Tiles=packed(tile, 4), Map=halves([0x400, 0x800, 0x2000, 1]),
                      Pal=COLOURS)
        cells = [tile[:, ::-1], tile[::-1], (tile + 32) * (tile > 0), 0 * tile]
        self.assertSame(indices(self.picture(text)), numpy.hstack(cells))
        self.assertIn("1 of the map's cells lead past its 1 tiles", self.messages)

    def test_screen_blocks(self):
        text = export("a, 512x256@8", "+ regular map (in SBBs), not compressed, 64x32",
                      Tiles=packed(numpy.arange(2).repeat(64), 8),
                      Map=halves([i in (32, 1025) for i in range(2048)]))
        self.assertSame(numpy.argwhere(indices(self.picture(text))[::8, ::8]), [[0, 33], [1, 0]])

    def test_metatiles_compression_and_borrowed_tiles(self):
        self.convert(EXTRA / "maps.s", EXTRA / DATABASE)
        wall = indices(self.out / "maps.s/wall.png")
        brick = indices(self.out / DATABASE / "brick.png")
        self.assertSame(wall[:, :16], brick[:, :16])
        self.assertSame(wall[:8, 16:], numpy.hstack([brick[:8, 23:15:-1], brick[:8, 24:] + 16]))
        self.assertSame(rgba(self.out / "maps.s/sky.png"),
                        numpy.tile(rgba(self.out / "maps.s/sun.png"), (2, 2, 1)))
        self.assertRegex(self.trowel("info", EXTRA / "maps.s").stdout, "wallTiles.* compressed")

    def test_where_colours_come_from(self):
        def block(name, *colours):
            parts = {"Pal": halves([0, *colours])} if colours else {}
            return export(f"{name}, 4x1@8", Bitmap=bytes([1, 1, 1, 2]), **parts)

        def shown(*options):
            self.picture(block("a") + block("b", 0x1F) + block("c") + block("d", 0x3E0), *options)
            return [rgba(self.out / f"a.c/{name}.png")[0, 0].tolist() for name in "abcd"]

        self.assertEqual(shown(), [RED, RED, RED, GREEN])
        self.assertSame(rgba(self.out / "a.c/b.png")[0, 3], [0, 0, 0, 255])
        blue = self.write("blue.c", export("blue, 8x8@8", Pal=halves([0, 0x7C00, 0, 0])))
        self.assertEqual(shown("--palette", blue), [BLUE, RED, BLUE, GREEN])
        self.assertSame(rgba(self.picture(block("a"), name="b.c"))[0, 3], [2, 2, 2, 255])
        self.assertIn("drawn in greys", self.messages)

    def test_other_rows_are_other_palettes(self):
        text = export("a, 4x1@4", Bitmap=packed([1] * 4, 4),
                      Pal=halves([0] * 17 + [0x1F] + [0] * 78))
        self.picture(text, "--all-palettes")
        self.assertEqual(self.outputs(), ["a.c.palette1.png", "a.c.png"])
        self.assertSame(rgba(self.out / "a.c.palette1.png")[0, 0], RED)


class Database(TextTest):
    TEXT = """\
const u16 oddBitmap[] = {0x4321, 0x0065};
const u8 bigTiles[2] = {200, 1};
T lemmings_level_object_database_16s[] = {
    { 3, 2, (const u8 *)&oddBitmap[0], },
    // { 1, 1, gone },
    { 0, 0, NULL },
};
T lemmings_level_object_database_256s[] = { {0x2, 1, /* a */ (u8*)(bigTiles)} };
"""

    def test_each_entry_is_a_picture(self):
        self.picture(self.TEXT)
        self.assertEqual(self.outputs(), ["a.c/big.png", "a.c/odd.png"])
        self.assertSame(indices(self.out / "a.c/odd.png"), [[1, 2, 3], [4, 5, 6]])
        self.assertSame(rgba(self.out / "a.c/big.png"), [[[200] * 3 + [255], [1, 1, 1, 255]]])
        self.assertIn("the database holds no palette, so it is drawn in greys", self.messages)
        self.assertIn("2 of 16 colours, 1 of 256", self.trowel("info", "a.c").stdout)

    def test_palettes(self):
        for name in ("p.bmp", "p.png"):
            save_indexed(self.folder / name, [[255]], [0, 0, 0, 255, 0, 0] + [7] * 762)
        self.write("p.c", export("p, 4x1@8", Bitmap=bytes(4), Pal=COLOURS))
        for name in ("p.bmp", "p.png", "p.c"):
            self.picture(self.TEXT, "--palette", name)
            self.assertSame(rgba(self.out / "a.c/odd.png")[0, 0], RED)
            self.assertNotIn("warning", self.messages)

    def test_ways_to_type_an_entry(self):
        for old, new in [("3, 2", "(s32)3, (unsigned int) (2)"), ("0, 0, NULL", "0"),
                         ("0, 0, NULL", ""), ("const u16", "const ushort")]:
            with self.subTest(new):
                self.picture(self.TEXT.replace(old, new))
                self.assertSame(indices(self.out / "a.c/odd.png"), [[1, 2, 3], [4, 5, 6]])

    def test_a_slip_between_entries_costs_none(self):
        for before, message in [("{ 0 }", 'expected "," or "}"'), ("{ 0 },,", 'found ","'),
                                ("[0] =", 'found "["')]:
            with self.subTest(before):
                shutil.rmtree(self.out, ignore_errors=True)
                self.picture(self.TEXT.replace("{ 3,", before + " { 3,"), status=1)
                self.assertEqual(self.messages.count("line 4: "), 1)
                self.assertIn(message, self.messages)
                self.assertEqual(self.outputs(), ["a.c/big.png", "a.c/odd.png"])

    def test_a_cut_table_is_reported_once(self):
        self.picture(self.TEXT[:-12], status=1)
        self.assertEqual(self.messages.count("the file ends"), 1)

    def test_a_bad_entry_costs_only_itself(self):
        for old, new, message in [
                ("&oddB", "&addB", 'line 4: no array in this file is named "addBitmap"'),
                ("3, 2", "(WIDE), 2", 'line 4: expected a width, but found "WIDE"'),
                ("3, 2", "WIDE, 2", 'line 4: expected a width, but found "WIDE"'),
                ("[0], }", " + 4 }", "line 4: expected the name of an array"),
                ("{ 3, 2", "3, 2", "line 4: expected { width, height, array }")]:
            with self.subTest(message):
                self.picture(self.TEXT.replace(old, new), status=1)
                self.assertIn(message, self.messages)
                self.assertEqual(self.outputs(), ["a.c/big.png"])

    def test_rows_that_grit_padded(self):
        arrays = export("odd, 5x4@4", Bitmap=bytes(16))
        self.picture(re.sub("const u16.*\n", arrays, self.TEXT).replace("3, 2", "5, 4"))
        self.assertIn("rows padded to 8 pixels", self.messages)
