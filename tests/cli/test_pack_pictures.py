"""Pictures go back: fitting to palettes, merging, and the PlayStation's formats."""

import gzip
import struct

import numpy
from PIL import Image

from support import SAMPLES, indices, rgba
from support.editors import PictureTest
from support.packing import PackTest, differences, paint, set_indices, visible
from support.ps1 import (BLACK, BLUE, CLEAR, COLOURS, GREEN, RED, SMALL, UPLOADED_PALETTE,
                         blit, block, cells, filled, four_bit, sector, tim)

PIXELS_AT = len(SMALL) - 2
WHITE, YELLOW = [255, 255, 255, 255], [255, 255, 0, 255]


class Fitting(PictureTest):
    def test_a_picture_that_was_only_saved_again_is_no_edit(self):
        twins = four_bit([RED, GREEN, RED, 0x8000 | RED] + [CLEAR] * 12, [0, 1, 2, 3, 4, 5, 1, 0])
        for mode in ("RGBA", "P", "reordered", "cleared"):
            with self.subTest(mode=mode):
                png = self.picture(twins)
                colours = rgba(png)
                if mode == "cleared":
                    colours[0, 4:6] = [9, 9, 9, 0]
                picture = Image.open(png).copy() if mode == "P" else Image.fromarray(colours)
                (picture.quantize(3) if mode == "reordered" else picture).save(png, optimize=True)
                self.assertNoEdit()

    def test_one_index_changes_one_nibble(self):
        set_indices(self.picture(SMALL), {(1, 0): 3})
        self.assertEqual(self.packed(), SMALL[:PIXELS_AT] + b"\x30\x32")
        self.assertIn("a.tim.png -> a.tim/000: 1 pixel\n", self.result.stdout)

    def test_an_index_may_change_to_its_twin(self):
        palette = [RED, RED] + [CLEAR] * 14
        set_indices(self.picture(four_bit(palette, [0, 0, 1, 1])), {(0, 0): 1})
        self.assertEqual(self.packed(), four_bit(palette, [1, 0, 1, 1]))

    def test_without_indices_each_pixel_prefers_its_old_one(self):
        palette = [RED, RED, GREEN, BLUE] + [CLEAR] * 12
        paint(self.picture(four_bit(palette, [1, 0, 2, 2])), {(3, 0): COLOURS[2]})
        self.assertEqual(self.packed(), four_bit(palette, [1, 0, 2, 3]))

    def test_a_sorted_palette_is_not_stored(self):
        png = self.picture(SMALL)
        picture = Image.frombytes("P", (4, 1), bytes([3, 2, 1, 1]))
        picture.putpalette([0, 0, 0, 0, 0, 255, 0, 255, 0, 255, 0, 0])
        picture.save(png)
        self.assertEqual(self.packed(), SMALL[:PIXELS_AT] + b"\x10\x22")

    def test_an_edited_palette_is_stored_and_keeps_the_blending_bit(self):
        png = self.picture(four_bit([0x8000 | RED, GREEN] + [CLEAR] * 14, [0, 1, 1, 0]))
        with Image.open(png) as picture:
            picture.putpalette([0, 0, 255] + picture.getpalette()[3:])
            picture.save(png)
        self.assertEqual(self.packed(),
                         four_bit([0x8000 | BLUE, GREEN] + [CLEAR] * 14, [0, 1, 1, 0]))

    def test_a_new_colour_takes_an_unused_entry(self):
        palette = [RED, GREEN] + [BLUE] * 14
        paint(self.picture(four_bit(palette, [0, 1, 1, 0])), {(2, 0): WHITE})
        self.assertEqual(self.packed(), four_bit([RED, GREEN, 0x7FFF] + [BLUE] * 13, [0, 1, 2, 0]))

    def test_too_many_colours_are_quantised_and_the_error_is_given(self):
        png = self.picture(four_bit([CLEAR] + [RED] * 15, [0] + [1] * 63))
        paint(png, {(x, 0): [4 * x, 0, 0, 255] for x in range(1, 64)})
        self.pack()
        self.assertRegex(self.result.stderr, r"quantised: the error is \d\.\d of 255")
        back = rgba(self.read_back().with_suffix(".tim.png")).astype(int)
        self.assertSame(back[0, :, 3], [0] + [255] * 63)
        self.assertLessEqual(abs(back - rgba(png)).max(), 16)

    def test_opaque_black_never_becomes_a_hole(self):
        paint(self.picture(tim(2, block(3, 1, cells(RED, RED, RED)))),
              {(0, 0): [0, 0, 0, 255], (1, 0): [3, 3, 3, 255], (2, 0): [255, 0, 0, 0]})
        self.assertEqual(self.packed(), tim(2, block(3, 1, cells(BLACK, BLACK, CLEAR))))
        paint(self.picture(four_bit([CLEAR] + [RED] * 15, [0, 1, 1, 1])), {(1, 0): COLOURS[3]})
        self.assertEqual(self.packed(), four_bit([CLEAR, RED, BLACK] + [RED] * 13, [0, 2, 1, 1]))

    def test_a_picture_converted_as_opaque_keeps_its_holes(self):
        paint(self.picture(tim(2, block(2, 1, cells(CLEAR, RED))), "--opaque"), {(1, 0): WHITE})
        self.assertEqual(self.packed(), tim(2, block(2, 1, cells(CLEAR, 0x7FFF))))

    def test_a_wrong_size_is_refused(self):
        Image.new("RGB", (8, 2)).save(self.picture(SMALL + bytes(4096)))
        self.assertRefused("a.tim.png is 8x2 pixels", "must stay 4x1")

    def test_a_broken_png_is_refused(self):
        png = self.picture(SMALL)
        png.write_bytes(png.read_bytes()[:-20])
        self.assertRefused("a.tim.png")

    def test_random_edits_come_back(self):
        random = numpy.random.default_rng(7)
        for trial in range(24):
            depth = trial % 4
            width, height = 6 * int(random.integers(1, 5)), int(random.integers(1, 9))
            blocks = [block(width, height, random.bytes(2 * width * height))]
            if depth < 2:
                size = (16, 256)[depth]
                blocks.insert(0, block(size, 1, random.bytes(2 * size)))
            png = self.picture(tim(depth | (depth < 2) << 3, *blocks) + b"tail")
            old = rgba(png)
            places = [(int(random.integers(old.shape[1])), int(random.integers(height)))
                      for _ in range(6)]
            if depth < 2 and trial % 8 < 4:
                set_indices(png, {place: int(random.integers(size)) for place in places})
            else:
                paint(png, {place: random.choice(old.reshape(-1, 4)) for place in places})
            with self.subTest(trial=trial):
                changed = differences(self.original.read_bytes(), self.packed())
                # An index may need a twin of its entry, with the other blending bit.
                self.assertLessEqual(len(changed), 6 * (3 if depth < 2 else depth))
                self.assertSame(visible(self.read_back().with_suffix(".tim.png")), visible(png))


class Merging(PictureTest):
    PALETTES = [RED, GREEN, BLUE] + [CLEAR] * 13 + [BLUE, RED, GREEN] + [CLEAR] * 13

    def setUp(self):
        super().setUp()
        self.first = self.picture(four_bit(self.PALETTES, [0, 0, 1, 2]), "--all-palettes")
        self.second = self.first.with_suffix(".palette1.png")

    def test_edits_through_two_palettes_merge(self):
        set_indices(self.first, {(0, 0): 1, (2, 0): 0})
        paint(self.second, {(1, 0): COLOURS[1], (2, 0): COLOURS[2]})
        self.assertEqual(self.packed(), four_bit(self.PALETTES, [1, 2, 0, 2]))

    def test_a_conflict_names_both_files(self):
        set_indices(self.first, {(0, 0): 1})
        set_indices(self.second, {(0, 0): 2})
        self.assertRefused("a.tim.palette1.png and", "a.tim.png conflict", "pixel 0,0")

    def test_a_member_and_its_picture_merge(self):
        self.write("work/a.tim", four_bit(self.PALETTES, [0, 0, 1, 1]))
        set_indices(self.first, {(0, 0): 2})
        self.assertEqual(self.packed(), four_bit(self.PALETTES, [2, 0, 1, 1]))


class PxlAndVram(PackTest):
    def test_a_pxl_gets_the_pixels_and_its_clt_the_colours(self):
        def halves(third, pixels):
            return (tim(0, block(1, 1, pixels), magic=0x12),
                    tim(2, block(16, 1, cells(RED, GREEN, third, *[BLUE] * 13)), magic=0x11))

        pxl, clt = halves(BLUE, b"\x10\x10")
        self.write("A.CLT", clt)
        paint(self.start(self.write("A.PXL", pxl)).with_suffix(".PXL.png"), {(0, 0): WHITE})
        self.pack()
        self.assertEqual(tuple((self.out / name).read_bytes() for name in ("A.PXL", "A.CLT")),
                         halves(0x7FFF, b"\x12\x10"))

    def test_a_dump_and_save_states(self):
        state = b"ePSXe".ljust(0x2733DF, b"\7") + bytes(1 << 20) + b"rest"
        for content, start, wrap, unwrap in ((bytes(1 << 20), 0, bytes, bytes),
                                             (state, 0x2733DF, bytes, bytes),
                                             (state, 0x2733DF, gzip.compress, gzip.decompress)):
            self.start(self.write("dump", wrap(content)))
            paint(next(self.work.rglob("*.png")), {(1, 2): COLOURS[0]})
            new = unwrap(self.pack().read_bytes())
            self.assertEqual(differences(content, new), [start + 2 * 2048 + 2])
            self.assertEqual(new[start + 4098], RED)


class Wldtex(PackTest):
    def setUp(self):
        super().setUp()
        palette = sector(blit(0, 480, 256, 1, cells(RED, GREEN, BLUE, BLACK, *[BLUE] * 252)))
        pieces = (filled(768, 0, 120, 240, 0), filled(896, 0, 128, 240, 1),
                  filled(256, 256, 120, 128, 2), filled(256, 384, 128, 128, 3))
        self.content = b"".join(palette + piece for piece in pieces)
        self.pictures = self.start(self.write("WLDTEX.TM2", self.content))

    def test_all_four_copies_of_the_palette_change(self):
        paint(self.pictures / "world_map.png", {(241, 0): YELLOW})
        new = self.pack().read_bytes()
        entries = [2048 * number + 12 + 2 * 4 for number in (0, 61, 122, 155)]
        pixel = 2048 * 62 + 12 + 1
        self.assertEqual(differences(self.content, new),
                         sorted(entries + [at + 1 for at in entries] + [pixel]))
        self.assertEqual({struct.unpack_from("<H", new, at)[0] for at in entries}, {0x03FF})
        self.assertEqual(new[pixel], 4)

    def test_the_map_and_the_vram_picture_merge(self):
        set_indices(self.pictures / "world_map.png", {(0, 0): 1})
        paint(self.pictures / "vram.png", {(3, 480): WHITE})
        self.pack()
        world = rgba(self.read_back() / "world_map.png")
        self.assertSame([world[0, 0], world[0, 1], world[-1, -1]], [COLOURS[1], COLOURS[0], WHITE])

    def test_they_conflict_in_one_cell(self):
        set_indices(self.pictures / "world_map.png", {(0, 0): 1})
        paint(self.pictures / "vram.png", {(768, 0): WHITE})
        self.assertRefused("vram.png and", "world_map.png conflict")

    def test_a_cell_that_the_file_does_not_fill_is_refused(self):
        paint(self.pictures / "vram.png", {(5, 6): WHITE})
        self.assertRefused("vram.png", "cell at 5,6")

    def test_a_covered_upload_is_edited_on_its_own(self):
        def content(first, second):
            return sector(UPLOADED_PALETTE, blit(64, 0, 1, 2, first),
                          UPLOADED_PALETTE, blit(64, 0, 1, 2, second))

        pictures = self.start(self.write("other.tm2", content(b"\0\0\0\0", b"\1\1\1\1")))
        set_indices(pictures / "upload01.png", {(3, 1): 2})
        self.assertEqual(self.pack().read_bytes(), content(b"\0\0\0\x20", b"\1\1\1\1"))

    def test_random_edits_come_back(self):
        random = numpy.random.default_rng(3)
        png = self.start(SAMPLES / "demo/WORLD/WLDTEX.TM2") / "world_map.png"
        set_indices(png, {(int(random.integers(496)), int(random.integers(368))):
                          int(random.integers(256)) for _ in range(3000)})
        self.pack()
        self.assertSame(indices(self.read_back() / "world_map.png"), indices(png))
