"""Pictures with no known header: near their palettes, behind image tags, and drawn by TEX0."""

import json
import random
import struct

import numpy
from PIL import Image

from support import rgba
from support.packing import PackTest
from support.picture_engines import (CT32, IN_PACKETS, LOOSE, T4, T8, Picture, PictureEngine,
                                     direct, key_of, painted, pictures_in, registers, score, tex0,
                                     transfer)
from support.ps2 import CSM1, image_tag, nibbles

USUAL = dict(sizes="<HH", alignment=16, between=0, opaque=0x80, levels=1, count=3)


class PictureTest(PackTest):
    def found_in(self, data, *options):
        return pictures_in(self.start(self.write("data.bin", data), "--as", "scan", *options))

    def assertFinds(self, data, pictures):
        found = self.found_in(data)
        self.assertEqual(set(found), {key_of(each.shown()) for each in pictures})
        return [found[key_of(each.shown())] for each in pictures]


class Finding(PictureTest):
    def test_each_arrangement_plain_and_swizzled(self):
        for arrangement in LOOSE + IN_PACKETS:
            for is_swizzled in (False, True):
                with self.subTest(arrangement, is_swizzled=is_swizzled):
                    engine = PictureEngine(1, arrangement=arrangement, is_swizzled=is_swizzled,
                                           **USUAL)
                    self.assertFinds(engine.data, engine.pictures)

    def test_engines_of_any_conventions(self):
        right, others = score(range(1000, 1030))
        self.assertGreater(right, 0.8)
        self.assertLess(others, 8)

    def test_at_an_odd_offset(self):
        engine = PictureEngine(2, arrangement="palette first", **USUAL)
        self.assertFinds(b"\xAA" * 3 + engine.data, engine.pictures)

    def test_each_once_where_regions_overlap(self):
        """A megabyte apart, they make one stretch that is too long to be searched whole."""
        engines = [PictureEngine(seed, arrangement="palette first", is_swizzled=False,
                                 **USUAL | dict(count=1)) for seed in range(20, 36)]
        noise = random.Random(1).randbytes(1 << 20)
        self.assertFinds(b"".join(each.data + noise[len(each.data):] for each in engines),
                         [each.pictures[0] for each in engines])
        self.assertEqual(len(list(self.work.rglob("*.png"))), len(engines))

    def test_a_header_gives_sides_that_are_no_powers_of_two(self):
        engine = PictureEngine(3, lambda rng, bits: painted(rng, 8, 320, 224),
                               arrangement="pixels first", is_swizzled=False, **USUAL)
        self.assertFinds(engine.data, engine.pictures)

    def test_a_picture_of_one_colour_among_others(self):
        kinds = iter([painted, lambda *_: Picture(numpy.zeros((32, 32), "u1"), numpy.full(
            (16, 4), [9, 9, 9, 0x80], "u1")), painted])
        engine = PictureEngine(4, lambda *more: next(kinds)(*more), arrangement="palette first",
                               **USUAL)
        self.assertFinds(engine.data, engine.pictures)

    def test_four_bits_swizzled_as_32(self):
        picture = painted(random.Random(5), 4, 128, 128)
        y, x = numpy.mgrid[:128, :128]
        column = (x & 7) ^ 4 * ((y >> 1 ^ y >> 2) & 1)
        word = ((x >> 5) * 8 + (y >> 2 & 3) * 2 + (y & 1)) * 64 + (y >> 4) * 8 + column
        stored = numpy.zeros(128 * 128, "u1")
        stored[8 * word + (y >> 1 & 1) + 2 * (x >> 3 & 3)] = picture.indices
        self.assertFinds(struct.pack("<HH12x", 128, 128) + nibbles(stored) +
                         picture.colours.tobytes(), [picture])

    def test_a_saved_recipe_holds_them_and_corrects_one(self):
        engine = PictureEngine(6, lambda rng, bits: painted(rng, 8, 64, 64), is_swizzled=False,
                               arrangement="palette first", **USUAL)
        self.trowel("scan", self.write("data.bin", engine.data), "--save-recipe", "recipe.json")
        recipe = json.loads((self.folder / "recipe.json").read_text())
        recipe["pictures"][0].update(width=128, height=32)
        self.write("recipe.json", json.dumps(recipe))
        found = self.found_in(engine.data, "--recipe", "recipe.json")
        self.assertEqual(sorted(shape for shape, _ in found), [(32, 128, 4)] + 2 * [(64, 64, 4)])


def upload(base, psm, width, height, data):
    return direct(transfer(base, psm, width, height, 2) + image_tag(len(data)) + data)


class Atlas:
    """Two 4-bit textures in one upload, and their palettes in another, as 256 colours."""

    def __init__(self, seed, base=0x400):
        rng = random.Random(seed)
        self.pictures = [painted(rng, 4, 128, 128) for _ in range(2)]
        colours = numpy.zeros((256, 4), "u1")
        draws = []
        for i, (each, row) in enumerate(zip(self.pictures, (3, 6))):
            colours[16 * row:16 * row + 16] = each.colours
            draws.append((tex0(each, base + 32 * i, 0x100) & ~(7 << 61) | row << 56, 6))
        pixels = nibbles(numpy.concatenate([each.indices for each in self.pictures]))
        self.uploads = (upload(0x100, CT32, 16, 16, colours[CSM1].tobytes()) +
                        upload(base, T4, 128, 256, pixels))
        self.draws = direct(registers(*draws))


class Tex0(PictureTest):
    def test_later_uploads_use_the_same_addresses(self):
        first, second = Atlas(1), Atlas(2)
        for order in (slice(None), slice(None, None, -1)):
            self.assertFinds(b"".join(b"".join((each.uploads, each.draws)[order])
                                      for each in (first, second)),
                             first.pictures + second.pictures)

    def test_a_value_in_a_header_and_an_upload_in_strips(self):
        picture = painted(random.Random(3), 8, 128, 128)
        strips = [direct(registers((0x800 << 32 | 2 << 48 | T8 << 56, 0x50), (y << 48, 0x51),
                                   (64 << 32 | 128, 0x52), (0, 0x53)) +
                         image_tag(8192) + picture.indices[y:y + 64].tobytes()) for y in (0, 64)]
        found = self.found_in(struct.pack("<4xQ4s", tex0(picture, 0x800, 8), b"skin") +
                              upload(8, CT32, 16, 16, picture.colours[CSM1].tobytes()) +
                              bytes(400) + b"".join(strips))
        self.assertEqual(list(found), [key_of(picture.shown())])


class Packing(PictureTest):
    def assertPacks(self, data, pictures, paint):
        paths = self.assertFinds(data, pictures)
        with Image.open(paths[1]) as image:
            edited = paint(image)
        edited.save(paths[1])
        self.assertEqual(len(self.pack().read_bytes()), len(data))
        return [key_of(rgba(each)) for each in paths]

    def test_each_arrangement(self):
        for arrangement in ("palette first", "all pixels first", *IN_PACKETS):
            with self.subTest(arrangement):
                engine = PictureEngine(1, arrangement=arrangement, is_swizzled=True, **USUAL)
                wanted = self.assertPacks(engine.data, engine.pictures,
                                          lambda image: image.transpose(Image.FLIP_TOP_BOTTOM))
                self.assertEqual(set(pictures_in(self.read_back("--as", "scan"))), set(wanted))

    def test_one_texture_of_an_atlas_with_new_colours(self):
        def paint(image):
            image.putpalette([255 - each for each in image.getpalette()])
            return image.rotate(90)
        atlas = Atlas(4)
        wanted = self.assertPacks(atlas.uploads + atlas.draws, atlas.pictures, paint)
        self.assertEqual(set(pictures_in(self.read_back("--as", "scan"))), set(wanted))

    def test_an_edit_that_no_scan_would_find_again(self):
        for arrangement in ("palette first", "image tags", "uploads by reference"):
            with self.subTest(arrangement):
                engine = PictureEngine(7, lambda rng, bits: painted(rng, 8), is_swizzled=False,
                                       arrangement=arrangement, **USUAL)
                old = engine.pictures[1].indices
                noise = numpy.random.default_rng(7).permutation(old.ravel()).tobytes()

                def paint(image):
                    image.putdata(noise)
                    return image.copy()
                self.assertPacks(engine.data, engine.pictures, paint)
                self.assertEqual((self.out / "data.bin").read_bytes(),
                                 engine.data.replace(old.tobytes(), noise))

    def test_mip_levels_are_drawn_again(self):
        engine = PictureEngine(8, lambda rng, bits: painted(rng, 8, 64, 64), is_swizzled=False,
                               arrangement="pixels first", **{**USUAL, "levels": 2})

        def paint(image):
            image.paste(5, (0, 0, 64, 16))
            return image.copy()
        self.assertPacks(engine.data, engine.pictures, paint)
        start = engine.data.index(engine.pictures[1].indices.tobytes()) + 64 * 64
        level = numpy.frombuffer((self.out / "data.bin").read_bytes(), "u1", 32 * 32, start)
        self.assertSame(engine.pictures[1].colours[level[:32 * 8]],
                        [engine.pictures[1].colours[5]] * 32 * 8)


class NoPicture(PictureTest):
    def assertNothingIn(self, data):
        result = self.trowel("scan", self.write("data.bin", data), "--as", "scan", status=1)
        self.assertIn("no mesh or picture", result.stderr)

    def test_a_palette_beside_noise_sound_tables_and_records(self):
        rng = numpy.random.default_rng(1)
        walk = rng.normal(size=1 << 14).cumsum()
        kinds = [rng.bytes(1 << 14), (128 + 100 * numpy.sin(walk / 9)).astype("u1").tobytes(),
                 (9000 * numpy.sin(walk / 20)).astype("<i2").tobytes(), bytes(1 << 14),
                 numpy.arange(4096, dtype="<u4").tobytes(), walk.astype("<f4").tobytes(),
                 rng.integers(0, 9, 300).repeat(rng.integers(1, 99, 300)).astype("u1").tobytes()]
        palettes = [painted(random.Random(1), bits).colours.tobytes() for bits in (4, 8)]
        self.assertNothingIn(b"".join(palette + kind for palette in palettes for kind in kinds))

    def test_jump_tables_and_addresses(self):
        rng = numpy.random.default_rng(2)
        self.assertNothingIn(b"".join(
            (top + rng.integers(0, 0x4000, count) * 4).astype("<u4").tobytes() +
            painted(random.Random(count), 4, 64, 64).indices.tobytes()
            for top in (0xFF320000, 0x80010000) for count in (16, 256)))
