"""TIM2 and CLT2, there and back."""

import struct

import numpy

from support import SAMPLES, indices, rgba
from support.ps2 import (CSM1, CT16, CT24, CT32, RAMP, T4, T8, PackTest, cone, nibbles, opaque,
                         picture, swizzled, tim2)

SMALL = picture(4, 1, T4, b"\x10\x32", RAMP[:16].tobytes(), CT32)
EVERY = numpy.arange(256, dtype="u1").reshape(16, 16)


class Reading(PackTest):
    def picture(self, content, *options):
        self.convert(self.write("a.tm2", content), *options, "--force")
        return self.out / "a.tm2.png"

    def test_direct_colours(self):
        for kind, data, colours in [
                (CT16, struct.pack("<2H", 0x801F, 0x4200), [[255, 0, 0, 255], [0, 132, 132, 0]]),
                (CT24, bytes([1, 2, 3, 4, 5, 6]), [[1, 2, 3, 255], [4, 5, 6, 255]]),
                (CT32, bytes([1, 2, 3, 128, 4, 5, 6, 64]), [[1, 2, 3, 255], [4, 5, 6, 128]]),
                (CT32, bytes([1, 2, 3, 129, 4, 5, 6, 64]), [[1, 2, 3, 129], [4, 5, 6, 64]])]:
            self.assertSame(rgba(self.picture(tim2(picture(2, 1, kind, data)))), [colours])

    def test_both_alignments(self):
        for wide in False, True:
            self.assertSame(rgba(self.picture(tim2(SMALL, wide=wide))), [opaque(RAMP[:4])])

    def test_256_colours_are_shuffled_unless_the_flag_says_not(self):
        for colours, flags in (RAMP[CSM1], 0), (RAMP, 0x80):
            path = self.picture(tim2(picture(16, 16, T8, EVERY, colours.tobytes(), CT32 | flags)))
            self.assertSame(indices(path), EVERY)
            self.assertSame(rgba(path), opaque(RAMP[EVERY]))

    def test_palettes_in_pairs(self):
        pair = RAMP[CSM1[:32]].tobytes()
        self.picture(tim2(picture(16, 1, T4, nibbles(range(16)), pair, CT32 | 0x40)),
                     "--all-palettes")
        self.assertSame(rgba(self.out / "a.tm2.palette1.png"), [opaque(RAMP[16:32])])

    def test_junk_alpha_in_a_spare_colour_does_not_count(self):
        colours = RAMP[:16].copy()
        colours[15, 3] = 255
        path = self.picture(tim2(picture(4, 1, T4, b"\x10\x32", colours.tobytes(), CT32)))
        self.assertSame(rgba(path)[..., 3], [[255] * 4])

    def test_a_junk_total_size(self):
        odd = picture(4, 1, T4, b"\x10\x32", RAMP[:16].tobytes(), CT32, total=0xFFFFFFFD)
        self.convert(self.write("a.tm2", tim2(odd, SMALL)))
        self.assertEqual(self.outputs(), ["a.tm2/000.png", "a.tm2/001.png"])
        self.assertIn("not the sum", self.trowel("check", "a.tm2").stdout)

    def test_a_swizzle_that_nothing_declares(self):
        content = tim2(picture(64, 64, T8, swizzled(cone(64, 64)), RAMP[CSM1].tobytes(), CT32))
        self.assertIn("look swizzled", self.convert(self.write("a.tm2", content)).stderr)
        self.assertSame(indices(self.out / "a.tm2.png"), cone(64, 64))

    def test_palettes_alone_can_colour_pixels_alone(self):
        colours = tim2(picture(0, 0, T4, [], RAMP[:16].tobytes(), CT32), magic=b"CLT2")
        self.assertSame(rgba(self.picture(colours)), [opaque(RAMP[:16])])
        bare = tim2(picture(4, 1, T4, b"\x10\x32"))
        self.assertSame(rgba(self.picture(bare))[0, :, 0], [0, 17, 34, 51])
        self.assertSame(rgba(self.picture(bare, "--palette", self.write("b.clt2", colours))),
                        [opaque(RAMP[:4])])

    def test_info_tells_the_levels_and_the_comment(self):
        text = self.trowel("info", SAMPLES / "extra/ps2/KINDS.TM2", "--fields").stdout
        for words in "16x8 T4, 16 colours in CT16, 2 mip levels", "bricks", "MIPTBP1":
            self.assertIn(words, text)

    def test_damage_is_named_and_earlier_pictures_are_kept(self):
        for content, words in [(tim2(SMALL)[:-1], "cut short"),
                               (tim2(picture(4, 1, 9, b"ab")), "there is no type 9"),
                               (tim2(picture(64, 64, T8, b"ab")), "more than the image size"),
                               (tim2(bytes(64), version=0x81), "a game's own variant")]:
            self.assertIn(words, self.convert(self.write("a.tm2", content), status=1).stderr)
        result = self.convert(self.write("b.tm2", tim2(SMALL, SMALL, SMALL)[:-1]), status=1)
        self.assertIn("picture 2", result.stderr)
        self.assertEqual(len(self.outputs()), 2)


class Writing(PackTest):
    def edit(self, content, place, colour):
        self.convert(self.write("a.tm2", content), "--force")
        colours = rgba(self.out / "a.tm2.png")
        colours[place] = colour
        self.repaint("a.tm2.png", colours)
        return self.pack("a.tm2")

    def test_alpha_goes_back_in_its_own_range(self):
        for old, new in (128, 50), (255, 100):
            packed = self.edit(tim2(picture(2, 1, CT32, bytes([1, 2, 3, old] * 2))), (0, 1),
                               [9, 8, 7, 100])
            self.assertEqual(packed, tim2(picture(2, 1, CT32, bytes([1, 2, 3, old, 9, 8, 7, new]))))

    def test_hidden_colours_stay_and_black_is_opaque(self):
        def made(*pixels):
            return tim2(picture(2, 1, CT16, struct.pack("<2H", *pixels)))
        self.assertEqual(self.edit(made(0x1234, 0x801F), (0, 1), [0, 0, 0, 255]),
                         made(0x1234, 0x8000))

    def test_a_spare_colour_loses_its_junk_alpha_when_it_is_used(self):
        colours = RAMP[:16].copy()
        colours[15, 3] = 255
        packed = self.edit(tim2(picture(4, 1, T4, b"\x10\x32", colours.tobytes(), CT32)), (0, 0),
                           colours[15])
        self.assertEqual(packed, tim2(picture(4, 1, T4, b"\x1f\x32", RAMP[:16].tobytes(), CT32)))

    def test_mip_levels_change_only_above_the_edit(self):
        def made(first, mip):
            levels = [bytes([first, 0, 0] + [0] * 21), bytes([mip, 0, 0, 77, 77, 77])]
            return tim2(picture(4, 2, CT24, levels))
        self.assertEqual(self.edit(made(0, 0), (0, 0), [200, 0, 0, 255]), made(200, 50))

    def test_an_indexed_mip_level_takes_the_nearest_colour(self):
        def made(first, mip):
            levels = [bytes([first] + [0] * 7), bytes([mip, 77])]
            return tim2(picture(4, 2, T8, levels, RAMP[CSM1].tobytes(), CT32))
        self.assertEqual(self.edit(made(0, 0), (0, 0), opaque(RAMP[20])), made(20, 5))

    def test_a_swizzle_is_kept(self):
        def made(values):
            return tim2(picture(64, 64, T8, swizzled(values), RAMP[CSM1].tobytes(), CT32))
        edited = cone(64, 64)
        edited[6, 9] = 40
        self.assertEqual(self.edit(made(cone(64, 64)), (6, 9), opaque(RAMP[40])), made(edited))

    def test_palettes_alone(self):
        def made(colours):
            return tim2(picture(0, 0, T8, [], colours[CSM1].tobytes(), CT32), magic=b"CLT2")
        edited = RAMP.copy()
        edited[8] = 1, 2, 3, 128
        self.assertEqual(self.edit(made(RAMP), (0, 8), [1, 2, 3, 255]), made(edited))

    def test_random_edits_come_back(self):
        random = numpy.random.default_rng(2)
        for name in "KINDS.TM2", "HIDDEN.TM2":
            original = (SAMPLES / "extra/ps2" / name).read_bytes()
            for _ in range(4):
                self.convert(self.write(name, original), "--force")
                wanted = {}
                for each in self.outputs(self.out / name):
                    colours = rgba(self.out / name / each)
                    pixels = colours.reshape(-1, 4)
                    chosen = random.integers(len(pixels), size=(2, 20))
                    pixels[chosen[0]] = pixels[chosen[1]]
                    self.repaint(f"{name}/{each}", colours)
                    wanted[each] = colours
                self.assertEqual(len(self.pack(name)), len(original))
                folder = self.again(name) / name
                self.assertEqual(self.outputs(folder), sorted(wanted))
                for each, colours in wanted.items():
                    self.assertSame(rgba(folder / each), colours)
            self.convert(name, "--force")
