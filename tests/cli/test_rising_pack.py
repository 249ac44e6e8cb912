"""Pictures and members go back into Metal Gear Rising's containers."""

import io
import random
import shutil
import struct

import numpy
from PIL import Image

from support import TrowelTest, rgba
from support.packing import EditableGlb
from support.platinum import (BLUE, EXTRA, GREEN, RED, dat, dat_members, dds, flat_dds, patched,
                              texture_set, wmb, words)


class PackTest(TrowelTest):
    def pack(self, original, *flags, **options):
        """Packs the output folder, and gives the new file."""
        shutil.rmtree(self.folder / "mod", ignore_errors=True)
        self.messages = self.trowel("pack", original, self.out, "-o", "mod", *flags,
                                    **options).stderr
        return self.folder / "mod" / original.name

    def fresh(self, command, original, *options):
        shutil.rmtree(self.out, ignore_errors=True)
        self.trowel(command, original, "-o", self.out, *options)
        return self.out / original.name


def repaint(path, region, colour):
    picture = rgba(path)
    picture[region] = colour
    Image.fromarray(picture).save(path)
    return picture


class Pictures(PackTest):
    def edited(self, content, region, colour):
        original = self.write("a.dds", content)
        self.fresh("convert", original)
        repaint(self.out / "a.dds.png", region, colour)
        return self.pack(original).read_bytes()

    def test_only_the_blocks_under_the_edit_change_in_every_level(self):
        old = dds(16, 16, struct.pack("<HHI", BLUE, 1, 0) * (16 + 4 + 1 + 1 + 1), levels=5)
        new = self.edited(old, numpy.s_[:8, 8:], [255, 0, 0, 255])
        blocks = [new[at:at + 8] for at in range(128, len(new), 8)]
        self.assertEqual([i for i, block in enumerate(blocks) if block != old[-8:]],
                         [2, 3, 6, 7, 17, 20, 21, 22])
        self.assertEqual(new[:128], old[:128])
        second = rgba(self.write("b.dds", dds(8, 8, b"".join(blocks[16:]))))
        self.assertSame(second[0], [[0, 0, 255, 255]] * 4 + [[255, 0, 0, 255]] * 4)
        last = rgba(self.write("b.dds", dds(1, 1, blocks[22])))
        numpy.testing.assert_allclose(last, [[[64, 0, 191, 255]]], atol=3)

    def test_dxt1_takes_holes_and_black_stays_solid(self):
        colours = [[0, 0, 0, 255], [9, 9, 9, 0], [255, 255, 255, 200], [0, 0, 0, 60]]
        new = self.edited(flat_dds(RED), numpy.s_[:], colours)
        self.assertSame(rgba(self.write("b.dds", new))[0],
                        [[0, 0, 0, 255], [0, 0, 0, 0], [255, 255, 255, 255], [0, 0, 0, 0]])

    def test_paint_counts_where_the_specular_alpha_is_zero_but_wiping_does_not(self):
        pixels = numpy.array([[[9 * x, 9 * y, 7, 255 * (y > 1)] for x in range(4)]
                              for y in range(4)], "u1")
        masks = (32, 0xFF, 0xFF00, 0xFF0000, 0xFF000000)
        old = dds(4, 4, pixels.tobytes(), fourcc=bytes(4), flags=0x41, masks=masks)
        self.assertEqual(self.edited(old, numpy.s_[0, 1], [1, 2, 3, 0]),
                         patched(old, 132, b"\1\2\3"))
        for filling in ([0, 0, 0, 0], [[x, x, x, 0] for x in range(4)]):
            repaint(self.out / "a.dds.png", numpy.s_[:2], filling)
            self.assertFalse(self.pack(self.folder / "a.dds").exists())
            self.assertIn("nothing to pack", self.messages)

    def test_the_specular_alpha_outlives_an_exporter_that_drops_it(self):
        masks = (32, 0xFF, 0xFF00, 0xFF0000, 0xFF000000)
        image = dds(3, 1, bytes([1, 2, 3, 40, 5, 6, 7, 80, 0, 0, 0, 0]), fourcc=bytes(4),
                    flags=0x41, masks=masks)
        old = dat([("a.wmb", wmb(slots={0: 5})), ("a.wtb", texture_set({5: image}))])
        original = self.write("a.dat", old)
        glb = EditableGlb(self.fresh("convert", original) / "a.wmb.glb")
        png = io.BytesIO()
        Image.frombytes("RGB", (3, 1), bytes([1, 2, 3, 9, 9, 9, 0, 0, 0])).save(png, "PNG")
        glb.json["images"][0]["bufferView"] = glb.add_view(png.getvalue())
        glb.save()
        self.assertEqual(self.pack(original).read_bytes(),
                         old.replace(bytes([5, 6, 7, 80]), bytes([9, 9, 9, 80])))

    def test_an_edit_to_alpha_keeps_the_colours_bytes(self):
        for fourcc, alphas in ((b"DXT3", b"\xFF" * 8), (b"DXT5", b"\xFF" + bytes(7))):
            old = dds(4, 4, alphas + struct.pack("<HHI", RED, GREEN, 0x1B1B1B1B), fourcc)
            new = self.edited(old, numpy.s_[0, :, 3], 0x44)
            self.assertEqual(new[-8:], old[-8:])
            self.assertSame(rgba(self.write("b.dds", new))[:2, 0, 3], [0x44, 255])

    def test_random_edits_come_back_from_every_kind_of_image(self):
        chance = random.Random(7)
        for name in ("pc.dat", "ps3.dat", "xbox.dat", "cube.dds", "cube_ps3.wtb", "dx10.dds",
                     "plain.wta", "plain_xbox.wtb", "game.cpk"):
            self.fresh("convert", EXTRA / name)
            expected = {}
            for path in sorted(self.out.rglob("*.png")):
                x, y = (4 * chance.randrange(side // 4) for side in rgba(path).shape[:2])
                is_alpha_only = not rgba(path)[..., :3].any()
                colour = [0 if is_alpha_only else chance.choice((0, 255)) for _ in range(3)]
                expected[path] = repaint(path, numpy.s_[y:y + 4, x:x + 4], [*colour, 255])
            self.fresh("convert", self.pack(EXTRA / name))
            for path, picture in expected.items():
                self.assertSame(rgba(path), picture)

    def test_a_wrong_size_is_refused(self):
        self.fresh("convert", EXTRA / "dx10.dds")
        Image.new("RGB", (18, 8)).save(self.out / "dx10.dds.png")
        self.assertFalse(self.pack(EXTRA / "dx10.dds", status=1).exists())
        self.assertRegex(self.messages, "dx10.dds.*multiples of 4")


class Members(PackTest):
    def replaced(self, original, contents, **options):
        folder = self.fresh("extract", original)
        for name, content in contents.items():
            (folder / name).write_bytes(content)
        return self.pack(original, "--ignore", "unreadable", **options)

    def test_a_dat_comes_out_as_its_own_packer_would_have_made_it(self):
        chance = random.Random(3)
        for alignment, order in ((16, "<"), (16, ">"), (4096, "<"), (64, "<")) * 2:
            old = {f"{name}.bin": chance.randbytes(chance.randrange(1, 300)) for name in "abcdefgh"}
            new = {name: chance.randbytes(chance.randrange(1, 5000))
                   for name in chance.sample(sorted(old), 3)}
            original = self.write("a.dat", dat(list(old.items()), order, alignment))
            self.assertEqual(self.replaced(original, new).read_bytes(),
                             dat(list({**old, **new}.items()), order, alignment))

    def test_the_games_pages_and_hash_table_are_kept_and_the_dtt_is_left_alone(self):
        old = (EXTRA / "pc.dat").read_bytes()
        model = dat_members(old)[0][1]
        new = self.replaced(EXTRA / "pc.dat", {"post.wmb": model + bytes(4096)}).read_bytes()
        self.assertEqual([offset for offset, _ in dat_members(new)],
                         [offset + 4096 * (offset > 4096) for offset, _ in dat_members(old)])
        (hashes_at,) = struct.unpack_from("<I", old, 0x18)
        self.assertEqual((new[hashes_at:4096], len(new)), (old[hashes_at:4096], len(old) + 4096))

    def test_an_empty_member_and_one_that_shares_its_bytes_go_to_the_end(self):
        old = dat([("a.bin", b""), ("b.bin", b"same"), ("c.bin", b"same")])
        original = self.write("a.dat", patched(old, 40, old[36:40]))
        new = self.replaced(original, {"a.bin": b"first", "b.bin": b"other"}).read_bytes()
        self.assertEqual(dat_members(new), [(len(old), b"first"), (len(old) + 16, b"other"),
                                            (dat_members(old)[1][0], b"same")])

    def test_a_larger_dds_moves_the_next_and_updates_the_directory(self):
        old = {1: flat_dds(RED), 2: flat_dds(GREEN)}
        large = dds(64, 64, bytes(4096), b"DXT5")
        new = self.replaced(self.write("a.wtb", texture_set(old)), {"00000001.dds": large})
        self.assertEqual(new.read_bytes(), texture_set({**old, 1: large}))

        def pair(images, first_format):
            wta, wtp = texture_set(images, True, 3, records=words(first_format, 3, 0, 1, 0)
                                   + words(71, 3, 0, 1, 0))
            return dat([("b.wta", wta)]), dat([("b.wtp", wtp)])

        original, _ = map(self.write, ("b.dat", "b.dtt"), pair(old, 71))
        (self.fresh("extract", original, "-R") / "b.wta/00000001.dds").write_bytes(large)
        new = self.pack(original)
        self.assertEqual((new.read_bytes(), new.with_suffix(".dtt").read_bytes()),
                         pair({**old, 1: large}, 77))

    def test_an_xbox_image_must_keep_its_size(self):
        self.replaced(EXTRA / "plain_xbox.wtb", {"00000001.x360": bytes(8192)}, status=1)
        self.assertIn("00000001.x360 must keep its 4096 bytes", self.messages)

    def test_random_members_come_back_from_every_container(self):
        chance = random.Random(5)
        for name in ("named.cpk", "nameless.cpk", "game.cpk", "xbox.dat") * 2:
            self.fresh("extract", EXTRA / name)
            expected = {each: (self.out / each).read_bytes() for each in self.outputs()}
            for each in chance.sample(sorted(expected), 2):
                expected[each] = chance.randbytes(chance.choice((1, 100, 9000)))
                (self.out / each).write_bytes(expected[each])
            self.fresh("extract", self.pack(EXTRA / name, "--ignore", "unreadable"))
            self.assertEqual({each: (self.out / each).read_bytes() for each in self.outputs()},
                             expected)

    def test_in_a_cpk_the_other_members_stay_where_they_are(self):
        old = (EXTRA / "named.cpk").read_bytes()
        new = self.replaced(EXTRA / "named.cpk", {"art/cube.dds": b"x" * 999}).read_bytes()
        self.assertEqual(new[0xC00:], old[0xC00:] + b"x" * 999)

    def test_a_model_of_any_size_goes_into_scenery(self):
        model = (EXTRA / "post_10337.wmb").read_bytes()
        room = self.fresh("extract", EXTRA / "game.cpk") / "r1/r100.dat"
        original = self.write("a.scr", dat_members(room.read_bytes())[0][1])
        second = (self.fresh("extract", original) / "gate_right.wmb").read_bytes()
        new = self.replaced(original, {"gate_left.wmb": model})
        folder = self.fresh("extract", new)
        self.assertEqual((folder / "gate_left.wmb").read_bytes()[:len(model)], model)
        self.assertEqual((folder / "gate_right.wmb").read_bytes(), second)
        self.assertEqual(new.read_bytes().rindex(b"WMB4") % 0x80, 0)
