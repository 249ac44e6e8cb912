"""DDS files, console images and texture sets. Pillow is the outside judge of DXT."""

import io
import random
import struct

from support import TrowelTest, rgba
from support.platinum import (BLUE, EXTRA, GREEN, RED, dat, dds, flat_dds, patched, texture_set,
                              words)


class Textures(TrowelTest):
    def picture(self, content):
        self.convert(self.write("a.dds", content), "--force")
        return rgba(self.out / "a.dds.png")

    def test_dxt1_has_four_colours_or_three_and_a_hole(self):
        blocks = struct.pack("<HHIHHI", RED, BLUE, 0xE4, BLUE, RED, 0xE4)
        self.assertSame(self.picture(dds(8, 1, blocks)), [[
            [255, 0, 0, 255], [0, 0, 255, 255], [170, 0, 85, 255], [85, 0, 170, 255],
            [0, 0, 255, 255], [255, 0, 0, 255], [127, 0, 127, 255], [0, 0, 0, 0]]])

    def test_random_blocks_at_odd_sizes_agree_with_pillow(self):
        chance = random.Random(1)
        for fourcc in (b"DXT1", b"DXT3", b"DXT5"):
            for width, height in ((64, 64), (13, 7), (1, 2)):
                content = dds(width, height, chance.randbytes(4096), fourcc)
                self.assertSame(self.picture(content), rgba(io.BytesIO(content)))

    def test_plain_pixels(self):
        for flags, masks, pixel, expected in (
                (0x41, (32, 0xFF0000, 0xFF00, 0xFF, 0xFF000000), b"\1\2\3\4", [3, 2, 1, 4]),
                (0x40, (32, 0xFF, 0xFF00, 0xFF0000, 0xFF000000), b"\1\2\3\4", [1, 2, 3, 255]),
                (0x40, (24, 0xFF0000, 0xFF00, 0xFF, 0), b"\1\2\3", [3, 2, 1, 255]),
                (0x41, (16, 0xF00, 0xF0, 0xF, 0xF000), b"\x21\xF3", [51, 34, 17, 255]),
                (0x2, (8, 0, 0, 0, 0xFF), b"\7", [0, 0, 0, 7]),
                (0x20000, (8, 0xFF, 0, 0, 0), b"\7", [7, 7, 7, 255])):
            self.assertSame(self.picture(dds(1, 1, pixel, bytes(4), flags=flags, masks=masks)),
                            [[expected]])

    def test_the_faces_of_a_cube_follow_each_others_levels(self):
        faces = b"".join(struct.pack("<HHI", blue, 0, 0) + bytes(16) for blue in range(1, 7))
        self.convert(self.write("a.dds", dds(4, 4, faces, levels=3, cube=True)))
        self.assertEqual([rgba(self.out / f"a.dds/picture_{face}.png")[0, 0, 2]
                          for face in ("px", "nx", "py", "ny", "pz", "nz")],
                         [8, 16, 24, 33, 41, 49])

    def test_what_cannot_be_read_is_named(self):
        for content, message in ((dds(4, 4, bytes(16), b"ATI2"), '"ATI2"'),
                                 (dds(4, 4, words(98, 3, 0, 1, 0), b"DX10"), "DXGI format 98"),
                                 (dds(0, 4, b""), "cannot be 0x4"),
                                 (dds(8, 8, bytes(9)), "pixels")):
            self.assertIn(message, self.convert(self.write("a.dds", content), status=1).stderr)

    def test_the_consoles_show_what_the_pc_does(self):
        self.convert(*(EXTRA / f"{system}.dat" for system in ("pc", "ps3", "xbox")))
        for name in ("000000c0", "000000c1", "000000c2"):
            for system in ("ps3", "xbox"):
                self.assertSame(rgba(self.out / f"{system}.dat/post.wta/{name}.png"),
                                rgba(self.out / f"pc.dat/post.wta/{name}.png"))

    def test_xbox_tiles_by_hand(self):
        # With four bytes a pixel, (4, 0) lies at 32, (0, 1) at 16 and (32, 0) in the second tile.
        image = bytearray(8192)
        for offset, value in ((32, 1), (16, 2), (4096, 3)):
            image[offset:offset + 4] = bytes([255, value, 0, 0])
        record = bytes(28) + words(1 << 31 | 2 << 22, 6 | 2 << 6, 63 | 1 << 13, 0o3012 << 1, 0,
                                   1 << 9, order=">")
        self.convert(self.write("a.wtb", texture_set({1: image}, order=">", records=record)))
        picture = rgba(self.out / "a.wtb.png")
        self.assertEqual([picture[y, x].tolist() for x, y in ((4, 0), (0, 1), (32, 0))],
                         [[red, 0, 0, 255] for red in (1, 2, 3)])

    def test_a_pair_converts_once_whichever_half_is_named(self):
        wta, wtp = texture_set({0xA: flat_dds(RED), 0xB: flat_dds(GREEN)}, is_split=True)
        self.write("game/a.dat", dat([("a.wta", wta)]))
        self.write("game/A.DTT", dat([("A.WTP", wtp)]))
        self.convert("game")
        self.assertEqual(self.outputs(), [f"game/a.dat/a.wta/0000000{id}.png" for id in "ab"])
        self.trowel("extract", "game/A.DTT", "-R", "-o", "parts")
        self.assertEqual(next(self.folder.rglob("0000000b.dds")).read_bytes(), flat_dds(GREEN))

    def test_effects_find_their_pixels_in_the_eft(self):
        wta, wtp = texture_set({1: flat_dds(RED)}, is_split=True)
        self.write("a.dat", dat([("a.eff", dat([("166.wta", wta)]))]))
        self.write("a.dtt", dat([("a.eft", dat([("166.wtp", wtp)]))]))
        self.assertNotIn("warning", self.convert("a.dat").stderr)
        self.assertEqual(self.outputs(), ["a.dat/a.eff/166.wta.png"])

    def test_a_wtp_alone_still_gives_pictures(self):
        _, wtp = texture_set({1: flat_dds(RED), 2: flat_dds(GREEN)}, is_split=True)
        self.assertIn("a.wta is missing", self.convert(self.write("a.wtp", wtp)).stderr)
        self.assertSame(rgba(self.out / "a.wtp/001.png")[0, 0], [0, 255, 0, 255])

    def test_a_damaged_image_costs_only_itself(self):
        content = texture_set({1: patched(flat_dds(RED), 0, b"XX"), 2: b"", 3: flat_dds(GREEN)})
        self.assertIn("00000001", self.convert(self.write("a.wtb", content), status=1).stderr)
        self.assertEqual(self.outputs(), ["a.wtb/00000003.png"])

    def test_info_says_how_each_is_stored(self):
        for name, line in (("pc.dat/post.wta", "000000c1.dds: 8x8, DDS, DXT5, 4 levels"),
                           ("cube_ps3.wtb", "PlayStation 3, DXT1, 3 levels, cube map"),
                           ("dx10.dds", "DDS, DXT5, 4 levels")):
            self.assertIn(line, self.trowel("info", EXTRA / name).stdout)
