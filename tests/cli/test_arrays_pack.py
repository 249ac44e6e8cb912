"""Edits go back into Usenti and grit exports."""

import numpy
from PIL import Image

from support import SAMPLES, indices, rgba
from support.nds import BLUE, EXTRA, GREEN, PALETTE, RED, export, halves, packed, save_indexed
from support.scribbling import RoundTrip

COLOURS = halves(PALETTE)
TILE = numpy.arange(64).reshape(8, 8) % 13


class Exports(RoundTrip):
    def is_to_edit(self, path):
        return path.name != "sun.png"  # sky.png shows its tile

    def edited(self, text, rows):
        original = self.write("a.c", text)
        self.fresh(original)
        save_indexed(self.out / "a.c.png", rows)
        return self.pack(original).read_text()

    def painted(self, text, place, colour):
        original = self.write("a.c", text)
        self.fresh(original)
        colours = rgba(self.out / "a.c.png")
        colours[place] = colour
        Image.fromarray(colours).save(self.out / "a.c.png")
        return self.pack(original).read_text()

    def test_random_edits_come_back(self):
        random = numpy.random.default_rng(4)
        for original in [EXTRA / "maps.s", EXTRA / "depths.c", EXTRA / "palette.c",
                         EXTRA / "tiny.nds", SAMPLES / "demo/SOURCE/ISLE.C"] * 4:
            with self.subTest(original.name):
                self.check_edits_come_back(random, original)

    def test_padding_and_spare_bits_stay(self):
        text = export("a, 3x1@4", Bitmap=halves([0xE321]), Pal=COLOURS)
        self.assertEqual(self.edited(text, [[1, 9, 3]]), text.replace("0xE321", "0xE391"))
        text = export("a, 2x1@16", Bitmap=halves([0x8421, 0x0421]))
        self.assertEqual(self.painted(text, numpy.s_[:], RED),
                         export("a, 2x1@16", Bitmap=halves([0x801F, 0x001F])))

    def test_a_short_array_gets_the_values_that_it_needs(self):
        text = export("a, 8x1@4", Bitmap=halves([0x4321, 0x9999]), Pal=COLOURS)
        self.assertEqual(self.edited(text.replace("0x9999,", ""), [[1, 2, 3, 4, 0, 5, 0, 0]]),
                         text.replace("0x9999", "\n\t0x0050"))

    def test_a_new_colour_goes_into_the_palette(self):
        def text(pixels, third):
            return export("a, 4x1@2", Bitmap=packed(pixels, 2),
                          Pal=halves([0x1234, 0x1F, third, 0]))

        self.assertEqual(self.painted(text([0, 1, 2, 3], 0x83E0), (0, 2), BLUE),
                         text([0, 1, 2, 3], 0xFC00))

    def mapped(self, tiles, cells, colours=COLOURS):
        sizes = [len(colours), 32 * len(tiles), 2 * len(cells)]
        return export(f"a, {8 * len(cells)}x8@4",
                      f"+ {len(tiles)} tiles (t|f reduced) not compressed",
                      "Total size: {} + {} + {} = {}".format(*sizes, sum(sizes)),
                      Tiles=packed(tiles, 4), Map=halves(cells), Pal=colours)

    def test_a_tile_is_mirrored_or_changed_in_place(self):
        text = self.mapped([TILE, TILE // 2], [0, 1])
        self.assertEqual(self.edited(text, numpy.hstack([TILE, TILE[::-1]])),
                         self.mapped([TILE, TILE // 2], [0, 0x800]))
        self.assertEqual(self.edited(text, numpy.hstack([TILE, TILE // 3])),
                         self.mapped([TILE, TILE // 3], [0, 1]))

    def test_a_new_tile_changes_the_counts_and_the_header(self):
        def header(text, size):
            return (text[:text.index("const")] + f"#define aTilesLen {size}\n#define aMapLen 4\n"
                    f"extern const unsigned short aTiles[{size // 2}], aMap[2];\n")

        old, new = self.mapped([TILE], [0, 0]), self.mapped([TILE, TILE // 2], [0, 1])
        self.write("a.h", header(old, 32))
        self.assertEqual(self.edited(old, numpy.hstack([TILE, TILE // 2])), new)
        self.assertEqual((self.folder / "mod/a.h").read_text(), header(new, 64))

    def test_assembler_grows_by_lines(self):
        original = self.write("a.s", (EXTRA / "maps.s").read_bytes())
        path = self.fresh(original) / "sky.png"
        pixels = indices(path)
        pixels[:8, :8] = 70
        save_indexed(path, pixels)
        text = self.pack(original).read_text()
        for part in ["+ 2 tiles", "sunTiles\t\t@ 128 bytes", ".word 0x00000001\n",
                     "\n\t.word " + ",".join(["0x46464646"] * 8) + "\n"]:
            self.assertIn(part, text)

    def test_each_tile_keeps_to_one_row_of_colours(self):
        colours = [0] * 48
        colours[1], colours[17] = 0x1F, 0x3E0
        flat = numpy.ones((8, 8), int)
        text = self.mapped([flat], [0, 0x1000], halves(colours))
        self.assertEqual(self.painted(text, numpy.s_[:, :8], GREEN),
                         self.mapped([flat], [0x1000, 0x1000], halves(colours)))
        self.assertEqual(self.painted(text, numpy.s_[:, 8:], RED),
                         self.mapped([flat], [0, 0], halves(colours)))
        marked = flat.copy()
        marked[0, 0], colours[18] = 2, 0x7C00
        self.assertEqual(self.painted(text, (0, 8), BLUE),
                         self.mapped([flat, marked], [0, 0x1001], halves(colours)))
        with self.assertRaisesRegex(AssertionError, "off by 255.0 of 255"):
            self.painted(self.mapped([flat], [0, 0x1000], halves(colours[:18])), (0, 8), RED)
        self.messages = self.trowel("pack", "a.c", self.out, "-o", "mod", "--approximate").stderr
        self.assertIn("1 pixels take the nearest colour", self.messages)

    def test_maps_that_are_refused(self):
        noise = numpy.random.default_rng(5).integers(0, 256, (136, 128))
        for text, rows, message in [
                (export("a, 128x136@8", "+ affine map", Tiles=bytes(64), Map=bytes(272),
                        Pal=COLOURS), noise, "more than the 256 tiles"),
                (self.mapped([TILE], [0, 5]), numpy.ones((8, 16)), "leads past its tiles"),
                (self.mapped([TILE], [0]), numpy.ones((8, 16)), "must stay 8x8")]:
            original = self.write("a.c", text)
            self.fresh(original)
            save_indexed(self.out / "a.c.png", rows)
            self.assertIn(message, self.refused(original))
