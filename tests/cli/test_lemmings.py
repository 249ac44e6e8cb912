"""Lemmings DS levels, archives, objects and the tile command."""

import re

import numpy
from PIL import Image

from support import ROOT, TrowelTest, indices, rgba
from support.nds import (BLUE, CLEAR, DEMO, GREEN, OWN, PALETTE, RED, archive, graphic, halves,
                         level, piece, save_indexed, solid, words)

ODD = [[1, 2, 3], [4, 0, 5], [6, 7, 8]]


class Textures(TrowelTest):
    def test_rows_start_in_the_middle_of_a_byte(self):
        content = archive([ODD], [[[200, 1]]])
        self.assertIn(bytes([0x21, 0x43, 0x50, 0x76, 0x08]), content)
        self.convert(self.write("noname", content))
        self.assertSame(indices(self.out / "noname/texture16_000.png"), ODD)
        self.assertSame(indices(self.out / "noname/texture256_000.png"), [[200, 1]])
        colours = rgba(self.out / "noname/texture16_000.png")
        self.assertSame(colours[0], [RED, GREEN, BLUE])
        self.assertEqual(colours[1, 1, 3], 0)

    def test_a_damaged_texture_costs_only_itself(self):
        content = archive([ODD, [[9]]]).replace(words(3, 3), words(300, 3))
        result = self.convert(self.write("a.lta", content), status=1)
        self.assertRegex(result.stderr, "texture 0: .*300x3 pixels do not fit")
        self.assertEqual(self.outputs(), ["a.lta/texture16_001.png"])

    def test_an_object_gives_each_frame(self):
        result = self.convert(self.write("a.lgo", graphic([[1, 0]], [[2, 99]])))
        self.assertSame(indices(self.out / "a.lgo/frame00.png"), [[1, 0]])
        self.assertSame(rgba(self.out / "a.lgo/frame01.png"), [[GREEN, [0, 0, 0, 255]]])
        self.assertIn("colour 99", result.stderr)
        self.assertRegex(self.trowel("info", "a.lgo").stdout, "frames:? +2 of 2x1")


class Levels(TrowelTest):
    def terrain(self, content, path="a.lds", status=0):
        self.messages = self.convert(self.write(path, content), "--force", status=status).stderr
        return indices(self.out / "a.lds/terrain.png")

    def whole(self, content, path="a.lds", status=0):
        self.terrain(content, path, status)
        colours = rgba(self.out / "a.lds/level.png")
        return colours * (colours[..., 3:] > 0)

    def test_the_demo_matches_its_thumbnail(self):
        self.assertNotIn("warning", self.convert(DEMO).stderr)
        self.assertIn("0 errors, 0 warnings", self.trowel("check", DEMO).stdout)
        self.assertEqual(self.outputs(self.out / "LEMMINGS/GAP.LDS"),
                         ["level.png", "level.tmx", "terrain.png", "texture16_000.png"])

    def test_info(self):
        text = self.trowel("info", DEMO / "GAP.LDS").stdout
        for fact in ["Mind the gap", "5 minutes", "builders 20", "climbers 2"]:
            self.assertIn(fact, text)
        self.assertRegex(text, "lemmings:? +40")

    def test_flags_and_colour_maps(self):
        swapped = [5, 0, *range(2, 16)]
        row = self.terrain(level(
            solid((0, 0, 3, 0), 9), solid((1, 0, 1, 0), 7, flags=1),
            solid((3, 0, 4, 0), 8, flags=2), solid((0, 0, 1, 0), 6, flags=6),
            piece((5, 0, 7, 0), OWN, colours=swapped), embedded=[[[0, 1, 2]]]))[0]
        self.assertSame(row[:9], [9, 6, 9, 8, 0, 5, 0, 2, 0])

    def test_arrows_are_fixed_to_the_level(self):
        areas = {0x3A70: words(2), 0x3A74: words(3, 16), 0x3C74: words(15, 31),
                 0x3D74: words(9, 9), 0x3E74: words(1, 0), 0x3F94: words(240)}
        row = self.terrain(level(solid((10, 0, 40, 9), 1), fields=areas))[4]
        self.assertSame(numpy.flatnonzero(row == 240), [10, 11, 12, 19, 20, 21, 22])

    def test_pieces_two_billion_pixels_wide(self):
        huge = piece((-2_000_000_001, -2**31, 2**31 - 1, 2**31 - 1), OWN)
        self.assertSame(self.terrain(level(*[huge] * 20, embedded=[[[1, 2]]])),
                        numpy.tile([2, 1], (168, 800)))

    def test_archives_are_found_in_any_case_and_the_sets_own_first(self):
        content = level(piece((0, 0, 0, 0)))
        self.write("game/STANDARD_texture_archives/ROCK.LTA", archive([[[1]]]))
        self.assertEqual(self.terrain(content, "game/levels/ set/a.lds")[0, 0], 1)
        self.write("game/levels/ set/Custom_Texture_Archives/Rock.lta", archive([[[2]]]))
        self.assertEqual(self.terrain(content, "game/levels/ set/a.lds")[0, 0], 2)

    def test_a_missing_archive_gives_the_thumbnail(self):
        terrain = numpy.zeros((168, 1600))
        terrain[21, 66] = 3
        self.terrain(level(piece((0, 0, 99, 99)), terrain=terrain))
        self.assertIn("standard_texture_archives/rock.lta was not found", self.messages)
        self.assertSame(numpy.argwhere(indices(self.out / "a.lds/thumbnail.png")), [[4, 10]])

    def test_the_archives_name_stays_in_its_folder(self):
        self.write("rock.lta", archive([[[1]]]))
        self.assertFalse(self.terrain(level(piece((0, 0, 0, 0)), name="../rock"), "x/a.lds").any())
        self.assertIn("leads out of its folder", self.messages)

    def test_a_stale_thumbnail_is_a_warning(self):
        self.terrain(level(solid((0, 0, 6, 0), 1)))
        self.assertIn("thumbnail differs from the terrain in 2 of", self.messages)
        self.assertIn("thumbnail at 0x10", self.trowel("check", "a.lds").stdout)

    def test_bad_levels(self):
        for content, message in [(level(fields={4: words(5)}), "version 5 level"),
                                 (level(words(3) + bytes(24)), "no piece has type 3"),
                                 (level(fields={0x2188: words(17)}), "exit count"),
                                 (level(piece((0, 0, 1, 1)))[:-8], "cut short")]:
            with self.subTest(message):
                self.assertIn(message, self.convert(self.write("a.lds", content), status=1).stderr)

    def test_a_piece_with_no_texture_is_left_out(self):
        content = level(piece((0, 0, 0, 0), OWN + 4), solid((1, 0, 1, 0), 2))
        self.assertSame(self.terrain(content, status=1)[0, :2], [0, 2])
        self.assertIn("piece 0 is left out", self.messages)

    def objects(self):
        """Water behind, an exit, the terrain, and water in front, each further to the right."""
        self.write("standard_graphical_objects/water_0.lgo", graphic([[1]]))
        self.write("custom_graphical_objects/EXIT_12.LGO",
                   graphic([[3, 3, 3]], [[1, 1, 1]], still=1, anchor=(2, 5)))
        return {0x3544: words(2), 0x354C: halves([0, 0x7C00]), 0x356C: words(0, 3),
                0x35AC: words(3, 4), 0x362C: words(0, 1),
                0x2188: words(1, OWN + 12) + halves([0, 0x03E0]),
                0x21B0: words(3), 0x21F0: words(5)}

    def test_objects_stack_as_in_the_editor(self):
        colours = self.whole(level(solid((2, 0, 3, 0), 1), fields=self.objects()))
        self.assertSame(colours[0, :6], [BLUE, GREEN, RED, BLUE, BLUE, CLEAR])

    def test_more_than_256_colours(self):
        fields = {**self.objects(), 0x1EA0: halves([0, 0x1F, *PALETTE[4:], 5, 6])}
        others = [solid((i, 9, i, 9), i) for i in range(256)]
        colours = self.whole(level(solid((2, 0, 3, 0), 1), *others, fields=fields))
        self.assertSame(colours[0, :6], [BLUE, GREEN, RED, BLUE, BLUE, CLEAR])
        self.assertEqual(len(numpy.unique(colours[9], axis=0)), 256)

    def test_a_missing_object_is_named(self):
        self.whole(level(fields={0x2230: words(1, 7)}))
        self.assertIn("trap_7.lgo was not found", self.messages)
        self.whole(level(fields={0x2230: words(1), 0x2274: words(16)}), status=1)
        self.assertIn("slot 16", self.messages)


class Tile(TrowelTest):
    def tile(self, *options, source="a.lta/texture16_000", status=0):
        self.write("a.lta", archive([ODD]))
        self.messages = self.trowel("tile", source, "-o", "a.png", "--force", *options,
                                    status=status).stderr
        return self.folder / "a.png"

    def test_origins_and_scales(self):
        for options, expected in [
                ([], ODD),
                (["--size", "5x1", "--scale", "128,256"], [[1, 1, 2, 2, 3]]),
                (["--size", "4x1", "--origin=512,-1", "--scale=-256,256"], [[8, 7, 6, 8]]),
                (["--size", "3x1", "--swap-axes"], [[1, 4, 6]]),
                (["--size", "3x1", "--origin", "0,0x100", "--map", "0=9,4=0"], [[0, 9, 5]])]:
            with self.subTest(options):
                self.assertSame(indices(self.tile(*options)), expected)

    def test_a_bmp_or_png_as_texture_and_as_palette(self):
        for name in ["p.bmp", "p.png"]:
            save_indexed(self.folder / name, [[1, 2, 0], [2, 2, 1]], [9, 9, 9, 1, 2, 3, 250, 0, 7])
            self.assertSame(indices(self.tile(source=name)), [[1, 2, 0], [2, 2, 1]])
            self.assertSame(rgba(self.tile("--size", "2x1", "--palette", name)),
                            [[[1, 2, 3, 255], [250, 0, 7, 255]]])

    def test_a_four_bit_bmp_has_its_first_pixel_in_the_high_nibble(self):
        header = b"BM" + words(0, 0, 66, 40, 3, -1, 4 << 16 | 1, 0, 0, 0, 0, 3, 0)
        self.write("p.bmp", header + words(0, 0xFF0000, 0xFF) + bytes([0x12, 0x10, 0, 0]))
        self.assertSame(rgba(self.tile(source="p.bmp")), [[RED, BLUE, RED]])

    def test_the_pictures_in_the_manual_are_what_their_options_give(self):
        folder = ROOT / "docs/games"
        page = (folder / "lemmings-ds.md").read_text()
        rows = re.findall(r"`(--origin.*?)` .*\((.*?png)\)", page)
        self.assertEqual(len(rows), 5)
        for options, picture in rows:
            made = self.tile("--size", "256x64", *options.split(),
                             source=DEMO / "MEADOW.LTA/texture16_001")
            self.assertSame(rgba(made), rgba(folder / picture))

    def test_bad_requests(self):
        Image.new("RGB", (2, 2)).save(self.folder / "deep.bmp")
        self.tile("--palette", "deep.bmp", status=1)
        self.assertIn("24-bit BMP has no palette", self.messages)
        for option, value in [("--size", "0x4"), ("--scale", "1.5,1"), ("--map", "1=256")]:
            self.assertFalse(self.tile(option, value, status=2).exists())
            self.assertIn(f"{option} takes", self.messages)
