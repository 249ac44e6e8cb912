"""Final Fantasy Tactics' stream of uploads, and dumps of VRAM."""

import gzip

from support import SAMPLES, TrowelTest, indices, rgba
from support.ps1 import (BLACK, BLUE, COLOURS, GREEN, RED, UPLOADED_PALETTE, blit, cells, filled,
                         sector)


class Wldtex(TrowelTest):
    def test_the_map_is_assembled_from_its_four_pieces(self):
        palette = sector(blit(0, 480, 256, 1, cells(RED, GREEN, BLUE, BLACK, *[0] * 252)))
        self.convert(self.write("any.name", palette + filled(768, 0, 120, 240, 0)
                                + filled(896, 0, 128, 240, 1) + filled(256, 256, 120, 128, 2)
                                + filled(256, 384, 128, 128, 3)))
        self.assertEqual(self.outputs(), ["any.name/vram.png", "any.name/world_map.png"])
        world = rgba(self.out / "any.name/world_map.png")
        self.assertEqual(world.shape, (368, 496, 4))
        self.assertSame(world[239:241, 239:241].reshape(4, 4), COLOURS)

    def test_other_rectangles_still_give_pictures(self):
        # The upload is cut in mid-row, as the game's packer does it.
        self.convert(self.write("a.tm2", sector(UPLOADED_PALETTE, blit(8, 4, 4, 1, b"\x10\x32" * 4),
                                                blit(8, 5, 2, 1, b"\x11" * 4))
                                + sector(blit(10, 5, 2, 1, b"\x22" * 4))))
        self.assertSame(indices(self.out / "a.tm2/upload01.png"),
                        [[0, 1, 2, 3] * 4, [1] * 8 + [2] * 8])
        self.assertSame(rgba(self.out / "a.tm2/vram.png")[500, :4], COLOURS)

    def test_info_lists_the_uploads(self):
        lines = self.json_lines("info", SAMPLES / "demo/WORLD/WLDTEX.TM2")
        uploads = [line["value"] for line in lines if line.get("name") == "upload"]
        self.assertEqual(len(uploads), 8)
        self.assertEqual(uploads[:2], ["256x1 cells at 0,480, from sector 0",
                                       "120x240 cells at 768,0, from sector 0"])

    def test_damage_is_named_with_its_field_and_offset(self):
        for bad, words in ((sector(blit(1020, 0, 8, 1, bytes(16))), "0x80a: .* leaves VRAM"),
                           (sector(blit(0, 0, 3, 1, bytes(6))), "odd number"),
                           (b"\xff" * 2048, "blit count at 0x800: 4294967295 cannot fit"),
                           (sector(UPLOADED_PALETTE)[:100], "cut short")):
            with self.subTest(words=words):
                result = self.convert(self.write("a.tm2", sector(UPLOADED_PALETTE) + bad), status=1)
                self.assertRegex(result.stderr, f"a.tm2: sector 1: .*{words}")
                self.assertEqual(self.outputs(), [])


class Vram(TrowelTest):
    DUMP = (bytes(2048) + cells(RED, GREEN, BLUE, BLACK)).ljust(1 << 20, b"\0")

    def test_dumps_and_save_states(self):
        state = b"ePSXe".ljust(0x2733DF, b"\0") + self.DUMP
        for name, content in (("a.vram", self.DUMP), ("b.000", state),
                              ("c.000", gzip.compress(state))):
            with self.subTest(name=name):
                self.convert(self.write(name, content))
                picture = rgba(self.out / f"{name}.png")
                self.assertEqual(picture.shape, (512, 1024, 4))
                self.assertSame(picture[1, :4], COLOURS)

    def test_a_cut_state(self):
        result = self.convert(self.write("a.000", b"ePSXe" + self.DUMP), status=1)
        self.assertIn("cut short", result.stderr)
