"""`trowel raw`."""

import struct

from support import TrowelTest, indices, rgba
from support.ps2 import CSM1, CT32, RAMP, T4, cone, opaque, picture, swizzled, tim2


class Raw(TrowelTest):
    def raw(self, content, arguments, **options):
        self.result = self.trowel("raw", self.write("a.bin", content), *arguments.split(),
                                  "-o", "a.png", "--force", **options)
        return self.folder / "a.png"

    def test_direct_colours(self):
        words = struct.pack("<2H", 0x001F, 0x8000)
        for kind, data, colours in [
                ("ps1-16", words, [[255, 0, 0, 255], [0, 0, 0, 255]]),
                ("PS2-CT16", words, [[255, 0, 0, 0], [0, 0, 0, 255]]),
                ("ps1-24", bytes(range(6)), [[0, 1, 2, 255], [3, 4, 5, 255]]),
                ("ps2-ct24", bytes(range(6)), [[0, 1, 2, 255], [3, 4, 5, 255]]),
                ("ps2-ct32", bytes([1, 2, 3, 128, 4, 5, 6, 32]), [[1, 2, 3, 255], [4, 5, 6, 64]])]:
            path = self.raw(b"xyz" + data, f"--size 2X1 --pixels {kind} --offset 0x3")
            self.assertSame(rgba(path), [colours])

    def test_a_palette_in_the_same_file(self):
        path = self.raw(b"\x10\x01" + struct.pack("<16H", 0, 0x03E0, *[0] * 14),
                        "--size 2x2 --pixels ps1-4 --palette-offset 2")
        self.assertSame(indices(path), [[0, 1], [1, 0]])
        self.assertSame(rgba(path)[0], [[0, 0, 0, 0], [0, 255, 0, 255]])

    def test_a_swizzle_and_each_form_of_palette(self):
        values = cone(32, 16)
        for colours, options in [(RAMP[CSM1].tobytes(), ""), (RAMP.tobytes(), "--plain-palette"),
                                 (b"ab" + RAMP[CSM1, :3].tobytes(),
                                  "--palette-pixels ps2-ct24 --palette-offset 2")]:
            self.write("a.pal", colours)
            path = self.raw(swizzled(values),
                            f"--size 32x16 --pixels ps2-t8-as-ct32 --palette a.pal {options}")
            self.assertSame(rgba(path), opaque(RAMP[values]))

    def test_a_picture_can_lend_its_palette(self):
        self.write("a.tm2", tim2(picture(4, 1, T4, b"\0\0", RAMP[:16].tobytes(), CT32)))
        path = self.raw(b"\x53", "--size 2x1 --pixels ps2-t4 --palette a.tm2")
        self.assertSame(rgba(path), [opaque(RAMP[[3, 5]])])

    def test_a_missing_or_needless_palette_is_a_warning(self):
        self.assertSame(rgba(self.raw(b"\x07", "--size 1x1 --pixels ps1-8")), [[[7, 7, 7, 255]]])
        self.assertIn("greys", self.result.stderr)
        self.raw(b"abc", "--size 1x1 --pixels ps1-24 --palette-offset 0")
        self.assertIn("not used", self.result.stderr)

    def test_mistakes_are_named(self):
        for arguments, status, words in [
                ("--pixels ps1-8", 2, "--size is needed"),
                ("--size 0x4 --pixels ps1-8", 2, "such as 128x64"),
                ("--size 4x4 --pixels t8", 2, "ps2-t8-as-ct32"),
                ("--size 4x4 --pixels ps2-t8-as-ct32", 2, "a multiple of 16x4"),
                ("--size 4x4 --pixels ps2-t8 --palette-pixels ps2-t4", 2, "16 bits or more"),
                ("--size 4x4 --pixels ps2-t8 --offset 1", 1, "take 16 bytes, but from 0x1"),
                ("--size 4x4 --pixels ps2-t8 --palette-offset 0", 1, "the palette in a.bin"),
                ("--size 99999x99999 --pixels ps2-t8", 1, "--max-pixels")]:
            self.assertFalse(self.raw(bytes(16), arguments, status=status).exists())
            self.assertIn(words, self.result.stderr)
