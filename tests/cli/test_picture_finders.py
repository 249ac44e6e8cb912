"""TIM, TIM2 and GS uploads among unknown bytes."""

import struct

import numpy

from support import indices, rgba
from support.ps1 import COLOURS, NIBBLES, PALETTE, SMALL, block, tim
from support.ps2 import (CSM1, CT32, RAMP, T4, PackTest, cone, image_tag, nibbles, opaque, picture,
                         quadword, registers, swizzled, tim2, upload)

NOISE = numpy.random.default_rng(1).bytes(3001)
TIM2_PICTURE = picture(4, 1, T4, b"\x10\x32", RAMP[:16].tobytes(), CT32)
PALETTE_UPLOAD = upload(16, 16, RAMP[CSM1])
CONE = cone(64, 64)


class Finders(PackTest):
    def finds(self, content, name="a.bin", **options):
        self.result = self.convert(self.write(name, content), "--force", **options)
        return [self.out / name / each for each in self.outputs(self.out / name)]

    def only_find(self, content):
        (path,) = self.finds(NOISE + content + NOISE)
        return path

    def test_finds_are_named_by_their_offsets(self):
        paths = self.finds(NOISE + SMALL + b"x" + tim2(TIM2_PICTURE, TIM2_PICTURE))
        self.assertEqual([int(path.stem, 16) for path in paths], [3001, 3068, 3212])
        self.assertSame(rgba(paths[0]), [COLOURS])
        self.assertSame(rgba(paths[2]), [opaque(RAMP[:4])])

    def test_near_misses_are_nothing(self):
        misses = [tim(8, PALETTE, block(1, 1, b"\x10\x32", length=2)), tim(0, NIBBLES),
                  tim(8, PALETTE, block(1, 1, b"\x10\x32", y=512)), tim2(bytes(48)),
                  upload(64, 64, bytes(48)), upload(4, 4, bytes(64), psm=0x13),
                  upload(16, 16, NOISE[:1024]), registers(4, 4) + NOISE[:80], SMALL[:-1]]
        self.assertEqual(self.finds(NOISE + NOISE.join(misses), status=1), [])
        self.assertIn("RAM dump", self.result.stderr)

    def test_a_small_picture_at_the_start_hides_nothing(self):
        starts = [("a.tim", SMALL), ("b.bin", SMALL), ("c.tm2", tim2(TIM2_PICTURE)),
                  ("d.bin", tim2(TIM2_PICTURE)), ("e.clt", tim(9, PALETTE, magic=0x11)),
                  ("f.bin", tim(0, NIBBLES, magic=0x12))]
        for gap in 7, 3001:
            for name, start in starts:
                with self.subTest(name=name, gap=gap):
                    paths = self.finds(start + NOISE[:gap] + SMALL, f"{gap}{name}")
                    self.assertEqual(len(paths), 2)
                    self.assertIn(f"{len(start) + gap:08x}", [path.stem for path in paths])

    def test_a_damaged_picture_at_the_start_hides_nothing(self):
        for name, start in ("a.tim", tim(2, block(999, 999, b""))), ("b.tm2", tim2(bytes(48))):
            self.assertEqual(len(self.finds(start + SMALL + b"x" + SMALL, name, status=1)), 2)

    def test_a_file_of_the_size_of_vram_hides_nothing(self):
        paths = self.finds((NOISE + SMALL).ljust(1 << 20, b"\0"))
        self.assertEqual([path.stem for path in paths], ["00000bb9", "vram"])

    def test_slack_leaves_a_picture_its_name(self):
        self.convert(self.write("a.tim", SMALL + NOISE))
        self.assertEqual(self.outputs(), ["a.tim.png"])

    def test_a_palette_after_swizzled_pixels(self):
        path = self.only_find(upload(32, 32, swizzled(CONE)) + PALETTE_UPLOAD)
        self.assertSame(rgba(path), opaque(RAMP[CONE]))

    def test_a_vif_command_that_breaks_the_alignment(self):
        path = self.only_find(registers(32, 32, psm=0) + struct.pack("<I", 0x50000101)
                              + image_tag(4096) + swizzled(CONE) + PALETTE_UPLOAD)
        self.assertSame(rgba(path), opaque(RAMP[CONE]))

    def test_a_palette_before_the_pixels(self):
        for pixels in upload(64, 64, CONE, psm=0x13), upload(32, 32, swizzled(CONE), psm=0):
            self.assertSame(rgba(self.only_find(PALETTE_UPLOAD + pixels)), opaque(RAMP[CONE]))

    def test_a_mip_level_of_a_palettes_shape(self):
        levels = [upload(32 >> i, 32 >> i, swizzled(cone(64 >> i, 64 >> i))) for i in range(3)]
        for count in 2, 3:
            path = self.only_find(b"".join(levels[:count]) + PALETTE_UPLOAD)
            self.assertSame(rgba(path), opaque(RAMP[CONE]))

    def test_textures_in_a_row_keep_their_own_palettes(self):
        first = upload(32, 32, swizzled(CONE)) + PALETTE_UPLOAD
        second = upload(16, 16, swizzled(CONE[:32, :32])) + upload(16, 16, RAMP[::-1][CSM1])
        third = upload(4, 2, nibbles(range(8)), psm=0x14) + upload(8, 2, RAMP[:16])
        paths = self.finds(first + second + third)
        self.assertSame(rgba(paths[0]), opaque(RAMP[CONE]))
        self.assertSame(rgba(paths[1]), opaque(RAMP[255 - CONE[:32, :32]]))
        self.assertSame(rgba(paths[2]), opaque(RAMP[:8].reshape(2, 4, 4)))

    def test_true_colour_is_not_taken_for_indices(self):
        paths = self.finds(upload(64, 64, RAMP[CONE]) + PALETTE_UPLOAD)
        self.assertEqual([rgba(path).shape for path in paths], [(64, 64, 4), (16, 16, 4)])

    def test_indices_alone_are_grey(self):
        self.assertSame(indices(self.only_find(upload(64, 64, CONE))), CONE)
        self.assertIn("no palette is uploaded", self.result.stderr)

    @staticmethod
    def in_parts(data):
        """Each half comes behind DMA tags and VIF commands, as on its way through VIF1."""
        packet = registers(64, 64, psm=0)
        for half in data[:8192], data[8192:]:
            packet += quadword(1 << 28 | 1, 0x50000001 << 32) + image_tag(8192)
            packet += quadword(1 << 28 | 512, 0x50000200 << 32) + half
        return packet

    def test_pixels_in_parts_there_and_back(self):
        colours = RAMP[CONE]
        path = self.only_find(self.in_parts(colours.tobytes()))
        self.assertSame(rgba(path), opaque(colours))
        colours[31:33, 5] = 1, 2, 3, 128
        self.repaint(path, opaque(colours))
        self.assertEqual(self.pack("a.bin"), NOISE + self.in_parts(colours.tobytes()) + NOISE)

    def test_an_address_is_followed_only_in_ram(self):
        packet = registers(64, 64, psm=0) + image_tag(16384)
        packet += struct.pack("<IIQ", 3 << 28 | 1024, 0x20100000, 0)
        ram = (bytes(64) + packet + packet).ljust(1 << 20, b"\0") + RAMP[CONE].tobytes()
        self.assertEqual(self.finds(ram, status=1), [])
        (path,) = self.finds(ram.ljust(32 << 20, b"\0"))
        self.assertSame(rgba(path), opaque(RAMP[CONE]))

    def test_found_pictures_go_back_in_place(self):
        def made(first, values, mip):
            return (NOISE + tim(8, PALETTE, block(1, 1, bytes([first, 0x32])))
                    + upload(32, 32, swizzled(values)) + upload(16, 16, swizzled(mip))
                    + PALETTE_UPLOAD)
        values, mip = CONE.copy(), cone(32, 32)
        small, large = self.finds(made(0x10, values, mip))
        values[10:12, 20:22] = mip[5, 10] = 99
        self.repaint(small, numpy.array([[COLOURS[1]] + COLOURS[1:]]))
        self.repaint(large, opaque(RAMP[values]))
        self.assertEqual(self.pack("a.bin"), made(0x11, values, mip))
