"""DDS files of several pictures or of rare pixels, grit's other outputs, and files cut short."""

import struct

import numpy

from support import SAMPLES, indices, nds, rgba
from support.packing import PackTest, paint, set_indices
from support.platinum import dds, patched
from support.ps1 import UPLOADED_PALETTE, blit, cells, filled, sector

RGBA_MASKS = (32, 0xFF, 0xFF00, 0xFF0000, 0xFF000000)


def grey(value, count):
    return bytes([value, value, value, 255]) * count


def plain(side, pixels, levels=1):
    return dds(side, side, pixels, bytes(4), levels, flags=0x41, masks=RGBA_MASKS)


def shaped(content, flags, depth=0):
    return patched(patched(content, 112, struct.pack("<I", flags)), 24, struct.pack("<I", depth))


class Dds(PackTest):
    def test_a_volume_gives_each_slice_and_mixes_them_in_its_levels(self):
        def volume(first, second, mip):
            return shaped(plain(2, grey(first, 4) + grey(second, 4) + grey(mip, 1), 2), 1 << 21, 2)

        folder = self.start(self.write("a.dds", volume(10, 30, 20)))
        self.assertSame(rgba(folder / "picture_001.png")[0, 0], [30, 30, 30, 255])
        for name, value in (("picture_000.png", 100), ("picture_001.png", 200)):
            paint(folder / name, {(x, y): [value] * 3 + [255] for x in (0, 1) for y in (0, 1)})
        self.assertEqual(self.pack().read_bytes(), volume(100, 200, 150))

    def test_an_array_of_cubes(self):
        def cubes(values):
            return dds(1, 1, struct.pack("<5I", 28, 3, 4, 2, 0)
                       + b"".join(grey(value, 1) for value in values), b"DX10")

        folder = self.start(self.write("a.dds", cubes(range(12))))
        self.assertEqual(len(self.outputs(folder)), 12)
        self.assertEqual(rgba(folder / "picture_001_nx.png")[0, 0, 0], 7)
        paint(folder / "picture_001_nz.png", {(0, 0): [99, 99, 99, 255]})
        self.assertEqual(self.pack().read_bytes(), cubes([*range(11), 99]))

    def test_a_cube_with_two_faces(self):
        folder = self.start(self.write("a.dds", shaped(plain(1, grey(1, 1) + grey(2, 1)), 0x8600)))
        self.assertEqual(self.outputs(folder), ["picture_nz.png", "picture_px.png"])
        self.assertEqual(rgba(folder / "picture_nz.png")[0, 0, 0], 2)

    def test_a_palette(self):
        def indexed(third, pixels):
            palette = bytes([255, 0, 0, 0, 0, 255, 0, 0, *third, 0]).ljust(1024, b"\0")
            return dds(2, 2, palette + bytes(pixels), bytes(4), 2, flags=0x20,
                       masks=(8, 0, 0, 0, 0))

        png = self.start(self.write("a.dds", indexed([0, 0, 0], [0, 1, 1, 1, 1])))
        png = png.with_suffix(".dds.png")
        self.assertSame(rgba(png)[0], [[255, 0, 0, 255], [0, 255, 0, 255]])
        paint(png, {place: [9, 8, 7, 255] for place in ((1, 0), (0, 1))})
        self.assertEqual(self.pack().read_bytes()[:-1], indexed([9, 8, 7], [0, 2, 2, 1]))

    def test_premultiplied_alpha(self):
        content = dds(4, 4, struct.pack("<BB6xHHI", 128, 128, 0x8410, 0x8410, 0), b"DXT4")
        png = self.start(self.write("a.dds", content)).with_suffix(".dds.png")
        self.assertSame(rgba(png)[0, 0], [255, 255, 255, 128])
        paint(png, {(x, y): [255, 0, 0, 128] for x in range(4) for y in range(4)})
        as_stored = self.write("b.dds", self.pack().read_bytes().replace(b"DXT4", b"DXT5"))
        numpy.testing.assert_allclose(rgba(as_stored)[0, 0], [128, 0, 0, 128], atol=2)

    def test_colour_on_luminance_gives_its_brightness(self):
        content = dds(2, 1, b"dd", bytes(4), flags=0x20000, masks=(8, 255, 0, 0, 0))
        paint(self.start(self.write("a.dds", content)).with_suffix(".dds.png"),
              {(0, 0): [255, 255, 0, 255]})
        self.assertEqual(self.pack().read_bytes()[128:], bytes([226, 100]))


class Grit(PackTest):
    PALETTE = nds.halves([0, 0x1F, 0x3E0, 0x7C00] + [0] * 12)

    def grf(self, tiles, cells):
        def part(name, content):
            return name + struct.pack("<II", 4 + len(content), len(content) << 8) + content

        body = (b"GRF HDR " + struct.pack("<I8B2I", 16, 4, 16, 0, 16, 8, 8, 0, 0, 16, 8)
                + part(b"GFX ", tiles) + part(b"MAP ", nds.halves(cells))
                + part(b"PAL ", self.PALETTE))
        return b"RIFF" + struct.pack("<I", len(body)) + body

    def test_a_grf_is_read_and_grows(self):
        png = self.start(self.write("a.grf", self.grf(b"\x11" * 32, [0, 0])))
        png = png.with_suffix(".grf.png")
        self.assertSame(rgba(png), numpy.full((8, 16, 4), [255, 0, 0, 255]))
        set_indices(png, {(8, 0): 2})
        self.assertEqual(self.pack().read_bytes(),
                         self.grf(b"\x11" * 32 + b"\x12" + b"\x11" * 31, [0, 1]))

    def shared(self, folder):
        self.write(f"{folder}/set.c", nds.export("a, 8x16@4", Tiles=b"\x11" * 32 + b"\x22" * 32,
                                                 Pal=self.PALETTE))
        return self.write("game/maps.c", nds.export("a, 16x8@4", "regular map (flat)",
                                                    Map=nds.halves([1, 0])))

    def test_tiles_beside_the_maps_are_found_and_added_to(self):
        folder = self.start(self.shared("game").parent)
        self.assertSame(indices(folder / "maps.c.png")[0], [2] * 8 + [1] * 8)
        set_indices(folder / "maps.c.png", {(0, 0): 3})
        self.pack()
        self.assertSame(indices(self.read_back() / "maps.c.png")[0], [3] + [2] * 7 + [1] * 8)

    def test_tiles_elsewhere_are_named_with_an_option(self):
        maps = self.shared("other")
        self.assertIn("--with", self.convert(maps, status=1).stderr)
        self.convert(maps, "--with", "other/set.c")
        self.assertSame(rgba(self.out / "maps.c.png")[0, 0], [0, 255, 0, 255])


class CutShort(PackTest):
    def assertReported(self, name, content):
        path = self.write(name, content)
        self.trowel("convert", path, "-o", self.folder / f"{name}{len(content)}", status=1)
        return self.trowel("check", path, status=1).stdout

    def test_half_of_any_picture_file(self):
        for name in """demo/MENU/WALL.TIM demo/MENU/TITLE.TIM demo/PS2/SKY.TM2 extra/ps2/KINDS.TM2
                demo/LEMMINGS/MEADOW.LTA demo/LEMMINGS/EXIT_0.LGO demo/LEMMINGS/GAP.LDS
                extra/ps1/WALL.PXL extra/ps1/WALL.CLT extra/fft/OTHER.TM2 demo/SOURCE/ISLE.C
                extra/nds/depths.c extra/nds/maps.s extra/nds/lemmings_level_object_database.c
                extra/platinum/cube.dds extra/platinum/dx10.dds demo/WORLD/WLDTEX.TM2""".split():
            content = (SAMPLES / name).read_bytes()
            for size in (len(content) // 2, len(content) * 9 // 10):
                with self.subTest(name=name, size=size):
                    self.assertReported(name.split("/")[-1], content[:size])

    def test_wldtex_at_the_end_of_a_sector(self):
        content = (SAMPLES / "demo/WORLD/WLDTEX.TM2").read_bytes()
        sprites = sector(blit(0, 482, 16, 1, cells(*range(16)))) + filled(448, 256, 64, 64, 1)
        as_the_game_packs_it = content[:-16] + content[-2048 - 16:-2048]
        for cut in (content[:2048], content[:46 * 2048], content[:-2048], content + sprites,
                    as_the_game_packs_it):
            self.assertIn("cut short", self.assertReported("WLDTEX.TM2", cut))
        row = sector(UPLOADED_PALETTE, blit(64, 0, 4, 1, bytes(8)), blit(64, 1, 2, 1, bytes(4)))
        self.assertIn("cut short", self.assertReported("OTHER.TM2", row))

    def test_a_dds_within_its_smaller_levels(self):
        content = plain(4, grey(1, 16 + 4 + 1), 3)
        self.assertIn("cut short", self.assertReported("a.dds", content[:-8]))
        self.convert(self.write("a.dds", content[:-20]))
