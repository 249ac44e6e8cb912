"""TIM, PXL and CLT, on files put together by hand."""


from support import TrowelTest, indices, rgba
from support.ps1 import BLACK, BLUE, CLEAR, COLOURS, NIBBLES, PALETTE, RED, SMALL, block, cells, tim


class Tim(TrowelTest):
    def picture(self, content, *options, name="a.tim"):
        self.convert(self.write(name, content), *options, "--force")
        return self.out / f"{name}.png"

    def test_the_low_nibble_is_the_left_pixel(self):
        self.assertSame(indices(self.picture(SMALL)), [[0, 1, 2, 3]])
        self.assertSame(rgba(self.picture(SMALL)), [COLOURS])

    def test_only_zero_is_transparent(self):
        direct = tim(2, block(4, 1, cells(CLEAR, BLACK, 0x8000 | RED, 0x0421 * 16)))
        self.assertSame(rgba(self.picture(direct)),
                        [[[0, 0, 0, 0], [0, 0, 0, 255], [255, 0, 0, 255], [132, 132, 132, 255]]])
        self.assertSame(rgba(self.picture(direct, "--opaque"))[..., 3], [[255] * 4])

    def test_24_bit_rows_ignore_spare_bytes(self):
        self.assertSame(rgba(self.picture(tim(3, block(2, 2, bytes([1, 2, 3, 9, 4, 5, 6, 9]))))),
                        [[[1, 2, 3, 255]], [[4, 5, 6, 255]]])

    def test_odd_headers_give_the_same_picture(self):
        for content in [tim(0x004353D8, PALETTE, NIBBLES),
                        tim(8, PALETTE, block(1, 1, b"\x10\x32", length=2)),
                        tim(8, PALETTE, block(1, 1, b"\x10\x32", length=16)) + bytes(4),
                        tim(8, PALETTE, block(1, 1, b"\x10\x32", x=1120, y=600)),
                        tim(10, PALETTE, NIBBLES), SMALL + b"\x55" * 100]:
            self.assertSame(rgba(self.picture(content)), [COLOURS])

    def test_further_palettes_get_a_suffix_and_a_short_one_is_filled(self):
        self.picture(tim(8, block(17, 1, PALETTE[12:] + cells(BLUE)), NIBBLES), "--all-palettes")
        self.assertEqual(self.outputs(), ["a.tim.palette1.png", "a.tim.png"])
        self.assertSame(rgba(self.out / "a.tim.palette1.png"), [[COLOURS[2]] + [[0] * 4] * 3])

    def test_palettes_alone_become_a_picture(self):
        self.assertSame(rgba(self.picture(tim(8, PALETTE, block(0, 0, b""))))[0, :4], COLOURS)

    def test_no_palette_gives_greys_or_the_users_colours(self):
        self.assertSame(rgba(self.picture(tim(0, NIBBLES)))[0, :, 0], [0, 17, 34, 51])
        given = self.write("given.tim", SMALL)
        self.assertSame(rgba(self.picture(tim(0, NIBBLES), "--palette", given)), [COLOURS])

    def test_a_chain_is_read_at_every_alignment(self):
        chain = (SMALL + SMALL + SMALL + bytes(2) + SMALL).ljust(2048, b"\0") + SMALL
        self.convert(self.write("a.bin", chain))
        self.assertEqual(self.outputs(), [f"a.bin/00{i}.png" for i in range(5)])

    def test_a_cut_chain_keeps_its_whole_pictures(self):
        result = self.convert(self.write("a.tim", SMALL * 2 + SMALL[:-1]), status=1)
        self.assertIn("picture 2", result.stderr)
        self.assertIn("cut short", result.stderr)
        self.assertEqual(len(self.outputs()), 2)

    def test_mixed_mode_is_named(self):
        self.assertIn("mode 4", self.convert(self.write("a.tim", tim(4, NIBBLES)), status=1).stderr)

    def test_direct_colour_pays_no_heed_to_a_palette(self):
        pixels = block(2, 1, cells(RED, BLUE))
        self.write("in/A.PXL", tim(2, pixels, magic=0x12))
        self.write("in/A.CLT", tim(9, PALETTE, magic=0x11))
        self.write("in/B.TIM", tim(10, PALETTE, pixels))
        rewritten = {line["format"]: line["rewritten"] for line in self.json_lines("check", "in")}
        self.assertEqual((rewritten["ps1-pxl"], rewritten["ps1-tim"]), (1, 1))

    def test_a_pair_converts_once_and_a_lone_pxl_names_what_it_lacks(self):
        self.write("in/A.PXL", tim(0, NIBBLES, magic=0x12))
        self.write("in/a.clt", tim(9, PALETTE, magic=0x11))
        self.write("in/B.PXL", tim(0, NIBBLES, magic=0x12))
        self.assertIn("B.CLT", self.convert("in").stderr)
        self.assertEqual(self.outputs(), ["in/A.PXL.png", "in/B.PXL.png"])
        self.assertSame(rgba(self.out / "in/A.PXL.png"), [COLOURS])
