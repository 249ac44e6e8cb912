"""Pictures as editors really save them: palettes, alpha, gamma, JPEG, and what is lost."""

import io
import struct
import zlib

import numpy
from PIL import Image

from support import SAMPLES, indices, nds, ps2, rgba
from support.editors import PictureTest, chunk, magick, palette_of, save_png, save_with_palette
from support.packing import EditableGlb, PackTest, paint
from support.platinum import dat, dat_members, dds
from support.ps1 import BLUE, CLEAR, GREEN, RED, block, cells, four_bit, tim

BLENDS = 0x8000
WHITE = [255, 255, 255, 255]
GREYS = [0x0421 * level for level in range(1, 32, 2)]
RGBA_MASKS = (32, 0xFF, 0xFF00, 0xFF0000, 0xFF000000)


def direct(*values):
    return tim(2, block(len(values), 1, cells(*values)))


def plain_dds(pixels):
    pixels = numpy.array(pixels, "u1")
    return dds(pixels.shape[1], pixels.shape[0], pixels.tobytes(), bytes(4), flags=0x41,
               masks=RGBA_MASKS)


class Palettes(PictureTest):
    def test_an_unused_entry_is_stored(self):
        png = self.picture(four_bit([RED, GREEN] + [BLUE] * 14, [0, 1, 1, 0]))
        palette = palette_of(png)
        palette[9] = WHITE
        save_with_palette(png, indices(png), palette)
        self.assertEqual(self.packed(),
                         four_bit([RED, GREEN] + [BLUE] * 7 + [0x7FFF] + [BLUE] * 6, [0, 1, 1, 0]))
        self.assertIn("0 pixels and 1 unused palette entry", self.result.stdout)

    def test_unused_entries_that_an_editor_tidied_are_no_edit(self):
        png = self.picture(four_bit([RED, GREEN, CLEAR, CLEAR] + GREYS[:12], [0, 1, 1, 0]))
        palette = palette_of(png)
        blanked, shuffled = palette.copy(), palette[[0, 1, *range(15, 1, -1)]]
        blanked[2:] = [0, 0, 0, 255]
        for each, has_alpha in ((blanked, True), (shuffled, True), (palette[:2], True),
                                (palette, False)):
            save_with_palette(png, [[0, 1, 1, 0]], each, has_alpha)
            self.assertNoEdit()

    def test_a_recoloured_and_reordered_palette_keeps_the_indices(self):
        pixels = [0] * 9 + [1, 2, 3]
        others = GREYS
        png = self.picture(four_bit([CLEAR, RED, GREEN, BLUE] + [CLEAR] * 12 + others, pixels))
        magick(png, "-channel", "RGB", "-separate", "-swap", "0,2", "-combine",
               "(", png, "-alpha", "extract", ")", "-compose", "CopyOpacity", "-composite")
        self.assertEqual(self.packed(),
                         four_bit([CLEAR, BLUE, GREEN, RED] + [CLEAR] * 12 + others, pixels))

    def test_a_shared_palette_is_refused(self):
        folder = self.start(self.write("a.lta", nds.archive([[[1, 2, 3, 3]]])))
        png = folder / "texture16_000.png"
        palette = palette_of(png)
        for entry in (2, 9):
            changed = palette.copy()
            changed[entry] = WHITE
            save_with_palette(png, [[1, 2, 3, 1]], changed)
            self.assertRefused("changes the palette", "--ignore palettes")
        self.assertEqual(self.pack("--ignore", "palettes").read_bytes(),
                         nds.archive([[[1, 2, 3, 1]]]))
        changed = palette.copy()
        changed[1:4, 2] ^= 8
        save_png(png, changed[[[1, 2, 3, 3]]].reshape(1, 4, 4), 6)
        self.assertRefused("changes the palette")

    def test_a_levels_palette_goes_back_through_its_terrain(self):
        old = nds.level(nds.solid((0, 0, 9, 9), 5), nds.solid((20, 0, 29, 9), 6))
        png = self.start(self.write("a.lds", old)) / "terrain.png"
        colours = rgba(png)
        colours[:10, :10] = WHITE
        save_png(png, colours, 6)
        self.assertEqual(self.packed(), old[:0x1EAA] + b"\xff\x7f" + old[0x1EAC:])

    def test_paint_keeps_the_blending_bit(self):
        old = [BLENDS | RED, GREEN, BLUE]
        paint(self.picture(four_bit(old + [CLEAR] * 13, [0, 0, 0, 1, 1, 2, 2, 2])),
              {(0, 0): WHITE, (1, 0): [0, 0, 255, 255], (3, 0): WHITE})
        new = self.pack().read_bytes()
        palette = struct.unpack_from("<16H", new, 20)
        self.assertEqual([palette[byte >> shift & 15] for byte in new[-4:-1] for shift in (0, 4)],
                         [BLENDS | 0x7FFF, BLENDS | BLUE, BLENDS | RED, 0x7FFF, GREEN, BLUE])

    def test_a_given_palette_has_all_its_rows(self):
        self.write("p.tim", four_bit([RED] * 16 + [GREEN] * 16 + [BLUE] * 16, [0] * 4))
        self.convert(self.write("a.tim", tim(0, block(1, 1, b"\x10\x32"))), "--palette", "p.tim",
                     "--all-palettes")
        self.assertEqual(len(self.outputs()), 3)
        self.assertSame(rgba(self.out / "a.tim.palette2.png")[0, 0], [0, 0, 255, 255])


class Saving(PictureTest):
    def test_imagemagick_makes_no_edit(self):
        for options in ([], ["-alpha", "off"], ["-background", "white", "-flatten"],
                        ["-background", "magenta", "-alpha", "remove", "-alpha", "off"],
                        ["-define", "png:bit-depth=16", "-depth", "16"], ["-interlace", "PNG"],
                        ["-set", "gamma", "1.0"]):
            for content in (four_bit([CLEAR, RED, RED, BLENDS] + GREYS[:12], [0, 1, 2, 3, 9, 0]),
                            direct(CLEAR, RED, BLENDS, CLEAR, GREYS[3])):
                with self.subTest(options=options):
                    magick(self.picture(content), *options)
                    self.assertNoEdit()

    def test_without_alpha_only_painted_holes_are_filled(self):
        for background in ([0, 0, 0], [255, 255, 255], [255, 0, 255]):
            png = self.picture(direct(*[CLEAR] * 4, RED, RED))
            save_png(png, [[background] * 3 + [[0, 255, 0], [0, 0, 255], [255, 0, 0]]], 2)
            self.assertEqual(self.packed(), direct(*[CLEAR] * 3, GREEN, BLUE, RED))

    def test_paint_over_most_holes_is_no_background(self):
        save_png(self.picture(direct(*[CLEAR] * 5)), [[[0, 255, 0]] * 4 + [[0, 0, 0]]], 2)
        self.assertEqual(self.packed(), direct(*[GREEN] * 4, CLEAR))

    def test_without_alpha_translucent_pixels_keep_theirs(self):
        old = [[[200, 0, 0, 128], [0, 100, 0, 64], [0, 0, 9, 200], [5, 5, 5, 255]]]
        png = self.start(self.write("a.dds", plain_dds(old))).with_suffix(".dds.png")
        magick(png, "-background", "white", "-flatten", "-alpha", "off")
        self.assertNoEdit()
        old[0][1][:3] = [1, 2, 3]
        save_png(png, numpy.array(old)[..., :3], 2)
        self.assertEqual(self.packed(), plain_dds(old))

    def test_a_long_trns_and_a_damaged_text_are_read(self):
        palette = [CLEAR, RED] + [GREEN] * 14
        png = self.picture(four_bit(palette, [0, 1, 1, 1]))
        colours = chunk(b"PLTE", bytes([255, 0, 0, 9, 9, 9]))
        save_png(png, [[1, 1, 0, 0]], 3, more=colours + chunk(b"tRNS", b"\xff" + bytes(255))
                 + chunk(b"tEXt", b"Comment\0hello", crc=1))
        self.assertEqual(self.packed(), four_bit(palette, [0, 0, 1, 1]))
        save_png(png, [[1, 1, 0, 0]], 3, more=colours + chunk(b"tRNS", b"\xff\0", crc=1))
        self.assertRefused("tRNS")

    def test_linear_light_keeps_its_brightness(self):
        png = self.picture(direct(*GREYS))
        values = rgba(png)[..., :3] / 255
        values[0, 0] = 132 / 255
        srgb = numpy.where(values < 0.04045, values / 12.92, ((values + 0.055) / 1.055) ** 2.4)
        profile = bytes(128) + struct.pack(">I4sII4s4xII", 1, b"gTRC", 144, 16, b"para", 0, 65536)
        for label in (chunk(b"gAMA", struct.pack(">I", 100000)),
                      chunk(b"iCCP", b"linear\0\0" + zlib.compress(profile))):
            for light, bits in ((srgb, 16), (values ** 2.2, 16), (srgb, 8)):
                save_png(png, (light * (2 ** bits - 1)).round(), 2, bits, label)
                self.assertEqual(self.packed(), direct(0x0421 * 16, *GREYS[1:]))


class Jpeg(PackTest):
    def embed(self, edit, quality, **how):
        """Turns the textures in the digger's GLB into JPEG."""
        glb = EditableGlb(self.start(SAMPLES / "demo/PL") / "digger.dat/digger.wmb.glb")
        for number, image in enumerate(glb.json["images"]):
            picture = Image.open(io.BytesIO(glb.view(image["bufferView"]))).convert("RGB")
            if number == 0:
                edit(picture)
            saved = io.BytesIO()
            picture.save(saved, "JPEG", quality=quality, **how)
            image.update(bufferView=glb.add_view(saved.getvalue()), mimeType="image/jpeg")
        glb.save()

    def test_an_unedited_texture_is_no_edit(self):
        for quality, how in ((30, {}), (75, {"progressive": True}), (85, {"subsampling": 1}),
                             (95, {}), (100, {"subsampling": 0})):
            self.embed(lambda picture: None, quality, **how)
            self.assertNoEdit()

    def test_faint_paint_is_not_taken_for_noise(self):
        def lighten(box, amount):
            return lambda picture: picture.paste(
                picture.crop(box).point(lambda value: value + amount), box)

        for edit in (lighten((20, 20, 21, 21), 25), lighten((16, 16, 32, 32), 1),
                     lighten((0, 0, 64, 64), 1)):
            self.embed(edit, 90)
            self.assertRefused("export it as PNG", "--ignore faint-paint")
            self.pack("--ignore", "faint-paint")
            self.assertEqual(self.outputs(), [])

    def test_only_the_painted_blocks_go_back(self):
        self.embed(lambda picture: picture.paste((0, 255, 0), (16, 16, 32, 32)), 90)
        self.pack()
        count = int(self.result.stdout.split(": ")[1].split()[0])
        self.assertTrue(256 <= count <= 1024, count)


class Loss(PictureTest):
    def test_a_colour_far_from_a_full_palette_is_refused(self):
        content = four_bit(GREYS * 2, list(range(16)) * 2)
        paint(self.picture(content), {(0, 0): [0, 255, 0, 255]})
        self.assertRefused("1 painted pixel would be off by", "0 palette entries are free",
                           "--approximate")
        self.assertEqual(self.pack("--approximate").read_bytes(),
                         four_bit(GREYS * 2, [5] + list(range(1, 16)) + list(range(16))))

    def test_unpainted_pixels_that_change_are_counted(self):
        png = self.picture(four_bit(GREYS, list(range(16)) + [0] * 48))
        paint(png, {(x, 0): [0, 255, 0, 255] for x in range(24, 64)})
        self.pack()
        self.assertRegex(self.result.stdout, r"41 pixels \(1 not painted\), .* at most 1[67]\n")

    def test_a_hole_where_there_is_no_alpha_is_refused(self):
        paint(self.picture(tim(3, block(3, 1, bytes(range(6))))), {(0, 0): [0, 1, 2, 0]})
        self.assertRefused("--approximate")

    def test_a_photograph_fits_a_palette(self):
        x, y = numpy.mgrid[:512, :512]
        png = self.start(self.write("a.tm2", ps2.tim2(ps2.picture(
            512, 512, ps2.T8, bytes(512 * 512), ps2.RAMP.tobytes(), ps2.CT32))))
        wanted = numpy.dstack([x // 2, y // 2, (x * 7 + y) % 32])
        save_png(png.with_suffix(".tm2.png"), wanted, 2)
        self.pack()
        back = rgba(self.read_back().with_suffix(".tm2.png"))[..., :3]
        self.assertLess(abs(back - wanted).max(-1).mean(), 12)


class Places(PackTest):
    def replaced(self, name, old, new):
        folder = self.start(self.write("a.dat", dat([(name, old)])), command="extract")
        (folder / name).write_bytes(new)
        return dat_members(self.pack().read_bytes())[0][1]

    def test_a_replacement_gets_the_games_places(self):
        def placed(x, y, colour, magic=0x10):
            return tim(2, block(2, 1, cells(colour, colour), x=x, y=y), magic=magic)

        for name, magic in (("a.tim", 0x10), ("a.clt", 0x11), ("a.pxl", 0x12)):
            self.assertEqual(self.replaced(name, placed(704, 256, RED, magic),
                                           placed(1, 1, BLUE, magic)),
                             placed(704, 256, BLUE, magic))
            self.assertIn("VRAM", self.result.stdout)
        self.assertEqual(self.replaced("a.tim", placed(704, 256, RED), placed(1, 1, RED)),
                         placed(1, 1, RED))

    def test_so_does_a_tim2(self):
        def placed(tex0, value):
            content = ps2.tim2(ps2.picture(2, 2, ps2.CT32, bytes([value]) * 16))
            return content[:40] + struct.pack("<Q", tex0) + content[48:]

        self.assertEqual(self.replaced("a.tm2", placed(0x2A0 | 7 << 37, 1), placed(1 << 26, 2)),
                         placed(0x2A0 | 7 << 37 | 1 << 26, 2))
