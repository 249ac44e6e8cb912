"""Crash Twinsanity's archive, pictures and geometry. Expected values are worked out from the
layouts: X is mirrored, V runs the other way, and texels are doubled."""

import numpy

from support import Glb, TrowelTest, indices, rgba
from support.twinsanity import (DEMO, EXTRA, MATERIALS, MESHES, MODELS, TEXTURES, TRIANGLE, batch,
                                index, items_of, material, mesh, mip_level, model, rm2, section,
                                shader, skin, sm2, texture, words)


def corners(path, name="POSITION"):
    glb = Glb(path)
    return [glb.accessor(each["attributes"][name])[glb.accessor(each["indices"]).reshape(-1, 3)]
            .tolist() for each in glb.primitives()]


class Archive(TrowelTest):
    def pair(self, table, data=b"onetwo", names=("CRASH.BH", "CRASH.BD")):
        self.write(names[0], table)
        return self.write(names[1], data)

    def test_either_half_opens_it_in_any_letter_case(self):
        self.pair(index(("A\\one.txt", 0, 3), ("tw\xf6", 3, 3)), names=("mod.bh", "MOD.Bd"))
        for name in "mod.bh", "MOD.Bd":
            self.trowel("extract", name, "-o", self.out)
            self.assertEqual((self.out / name / "A/one.txt").read_bytes(), b"one")
            self.assertEqual((self.out / name / "twö").read_bytes(), b"two")
        self.assertIn("mod.bh", self.trowel("info", "MOD.Bd").stdout)

    def test_a_folder_gives_the_pair_once(self):
        self.convert(DEMO.parent, "--only", "*.glb")
        self.assertEqual(self.outputs(), [f"CRASH6/CRASH.BD/{name}.glb" for name in (
            "Levels/Island/cove.rm2/collision", "Levels/Island/cove.rm2/objects/MOLE",
            "Levels/Island/cove.sm2/level", "Levels/Island/cove.sm2/sky",
            "Startup/Default.rm2/objects/CRATE")])

    def test_a_missing_half_is_named(self):
        self.assertIn("CRASH.BH, is not there",
                      self.convert(self.write("CRASH.BD", b"data"), status=1).stderr)

    def test_the_last_record_of_a_name_has_it_as_in_the_game(self):
        self.trowel("extract", self.pair(index(("a", 0, 3), ("A", 3, 3))), "-o", self.out)
        self.assertEqual((self.out / "CRASH.BD/A").read_bytes(), b"two")
        self.assertEqual(len(self.outputs()), 2)

    def test_bad_records_do_not_stop_the_others(self):
        table = index(("..\\..\\up", 0, 3), ("long", 4, 9), ("good", 3, 3)) + words(9) + b"cut"
        result = self.trowel("extract", self.pair(table), "-o", self.out, status=1)
        self.assertEqual(self.outputs(), ["CRASH.BD/__/__/up", "CRASH.BD/good"])
        for phrase in "climbs out", "CRASH.BD/long", "record 3":
            self.assertIn(phrase, result.stderr)


class Sections(TrowelTest):
    def test_extract_gives_every_item_and_the_bytes_after_them(self):
        sounds = section({5: b"sound"}) + b"samples"
        self.trowel("extract", self.write("a.rm2", rm2({6: sounds, 1: b""})), "-o", self.out)
        self.assertEqual(self.outputs(self.out / "a.rm2"), [
            "code/objects/0007.object", "code/ogis/0001.ogi", "code/sounds/0005.sound",
            "code/sounds/trailer.bin", "graphics/materials/0001.material",
            "graphics/models/0001.model", "graphics/rigid_models/0001.rigid"])
        self.assertEqual((self.out / "a.rm2/code/sounds/trailer.bin").read_bytes(), b"samples")

    def test_a_section_that_holds_itself_is_reported(self):
        data = bytearray(rm2())
        data[24:32] = words(0, len(data))  # the code section is the whole file
        result = self.trowel("ls", "-R", self.write("a.rm2", data), status=1)
        self.assertIn("code: offset and size at 0x18", result.stderr)
        self.assertIn("0001.model", result.stdout)

    def test_overlapping_items_are_cut_short_and_still_convert(self):
        models = bytearray(section({1: model(batch(TRIANGLE)), 2: bytes(8)}))
        models[16] += 4
        self.write("a.rm2", rm2())
        result = self.convert(self.write("a.sm2", sm2(graphics={MODELS: models})), status=1)
        self.assertIn("overlap the next item", result.stderr)
        self.assertEqual(Glb(self.out / "a.sm2/level.glb").triangle_count(), 1)

    def test_check_names_bytes_that_no_layout_explains(self):
        path = self.write("a.sm2", sm2(graphics={MESHES: {1: mesh(1, 1) + b"abc", 2: b"x"}}))
        report = self.trowel("check", path, status=1).stdout
        self.assertIn("0001.mesh: 3 bytes are left over", report)
        self.assertIn("0002.mesh: version at", report)


class Pictures(TrowelTest):
    def test_texels_are_doubled_and_rows_turned_upright(self):
        rows = [[(0, 1, 126, 127), (127, 128, 255, 128)], [(10, 20, 30, 64), (5, 5, 5, 1)]]
        self.convert(self.write("item", texture(rows)))
        self.assertSame(rgba(self.out / "item.png"), [[(20, 40, 60, 128), (10, 10, 10, 2)],
                                                      [(0, 2, 252, 255), (255, 255, 255, 255)]])

    def test_indices_are_those_in_video_memory(self):
        self.convert(EXTRA / "bare/fur.texture")
        stored = mip_level((EXTRA / "bare/fur.texture").read_bytes(), 0)
        self.assertGreater(len(numpy.unique(stored)), 20)
        self.assertSame(indices(self.out / "fur.texture.png"), stored[::-1])

    def test_a_broken_texture_is_left_out_of_its_level(self):
        graphics = {TEXTURES: {9: texture([[(1, 2, 3, 4)]], pixel_format=0x14)},
                    MATERIALS: {1: material("plain", shader(1, 9))}}
        result = self.convert(self.write("a.sm2", sm2(graphics=graphics)), status=1)
        self.assertIn("0x14 is not known in this game", result.stderr)
        self.assertEqual(self.outputs(), ["a.sm2/level.glb"])

    def test_eight_tiles_are_stitched(self):
        self.convert(DEMO / "Extras/sunset.psm")
        folder = self.out / "CRASH.BD/Extras/sunset.psm"
        tiles = [rgba(folder / f"sunset{i}.png") for i in range(8)]
        self.assertSame(rgba(folder / "screen.png"),
                        numpy.vstack([numpy.hstack(tiles[:4]), numpy.hstack(tiles[4:])]))

    def test_icons_and_fonts_are_alike_on_both_consoles(self):
        self.convert(EXTRA / "pal", EXTRA / "xbox", "--only", "*.ps[mf]*")
        for name, error in ("font.psf", 1), ("icons.psm/bricks", 1), ("icons.psm/island", 40):
            first, second = (rgba(self.out / each / f"{name}.png") for each in ("pal", "xbox"))
            self.assertLessEqual(numpy.abs(first.astype(int) - second).mean(), error / 2)
        self.assertIn("1, from character 65", self.trowel("info", EXTRA / "pal/font.psf").stdout)

    def test_the_pictures_before_a_cut_are_kept(self):
        result = self.convert(self.write("a.psm", (EXTRA / "pal/icons.psm").read_bytes()[:-999]),
                              status=1)
        self.assertIn("picture 1: texture at", result.stderr)
        self.assertEqual(self.outputs(), ["a.psm.png"])


class Geometry(TrowelTest):
    def converted(self, item, *options):
        self.convert(self.write("item", item), "--force", *options)
        return self.out / "item.glb"

    def test_a_models_triangles_turn_by_their_place_in_the_batch(self):
        points = [(-k, k * k, 0) for k in range(7)]
        path = self.converted(model(batch(points, silent=(0, 1, 3, 4)) + batch(points[:3])))
        self.assertEqual([[x for x, _, _ in face] for face in corners(path)[0]],
                         [[0, 1, 2], [4, 3, 5], [4, 5, 6], [0, 1, 2]])
        self.assertEqual(Glb(path).json["accessors"][0]["count"], 7)

    def test_a_skins_triangles_turn_by_their_place_in_the_strip(self):
        path = self.converted(skin([(-2 * k, k * k, 0) for k in range(7)], silent=(0, 1, 3, 4)))
        self.assertEqual([[x for x, _, _ in face] for face in corners(path)[0]],
                         [[1, 0, 2], [4, 3, 5], [4, 5, 6]])

    def test_triangles_with_two_corners_in_one_place_are_dropped(self):
        self.assertEqual(len(corners(self.converted(model(batch(TRIANGLE + TRIANGLE[2:]))))[0]), 1)

    def test_colours_come_out_of_the_uvs_with_their_added_light(self):
        path = self.converted(model(batch(TRIANGLE, uv=(0.5, 0.25), color=(200, 100, 0, 32),
                                          light=(200, 28, 0, 9)), extra=b"ignored"))
        self.assertEqual(corners(path, "TEXCOORD_0")[0][0][0], [0.5, 0.75])
        numpy.testing.assert_allclose(corners(path, "COLOR_0")[0][0][0],
                                      [1, 0.21586, 0, 64 / 255], atol=1e-4)

    def test_a_skins_numbers_are_added_to_the_row_and_scaled(self):
        item = skin(TRIANGLE, row=(10, -20, 0))
        path = self.converted(item)
        self.assertEqual(corners(path), [[[[-5, -9, 0], [-5.5, -10, 0], [-5, -10, 1.5]]]])
        self.assertEqual(corners(path, "TEXCOORD_0")[0][0][0], [0.5, 0.75])
        self.assertEqual(corners(path, "NORMAL")[0][0][0], [-1, 0, 0])
        self.assertEqual(corners(path, "COLOR_0")[0][0][0], [1, 0, 0, 1])
        plain = Glb(self.converted(item, "--plain-skins"))
        self.assertNotIn("COLOR_0", plain.primitives()[0]["attributes"])

    def test_a_cut_item_is_blamed_if_its_name_says_what_it_is(self):
        result = self.convert(self.write("a.model", model(batch(TRIANGLE))[:-30]), status=1)
        self.assertIn("part 0: packet at 0xc", result.stderr)

    def test_every_edition_gives_the_same_models(self):
        self.assertNotIn("warning", self.convert(EXTRA, DEMO, "--join-chunks").stderr)
        for name in "cove.sm2/level.glb", "cove.sm2/sky.glb", "cove.rm2/objects/MOLE.glb":
            pal = self.out / "twinsanity/pal" / name
            self.assertEqual((self.out / "twinsanity/ntsc" / name).read_bytes(), pal.read_bytes())
            self.assertEqual((self.out / "twinsanity/demo" / name).read_bytes(), pal.read_bytes())
        first, second = (corners(self.out / f"twinsanity/{name}/objects/MOLE.glb")
                         for name in ("pal/cove.rm2", "xbox/cove.rmx"))
        for ps2, xbox in zip(first, second, strict=True):
            numpy.testing.assert_allclose(numpy.mean(ps2, 1), numpy.mean(xbox, 1), atol=1e-3)

    def test_an_extracted_item_converts_without_its_name(self):
        items = items_of((EXTRA / "xbox/cove.rmx").read_bytes())
        for kind, title in (2, "model"), (4, "skin"), (5, "blend skin"):
            item = next(data for path, data in items.items() if path[:2] == (11, kind))
            self.assertRegex(self.trowel("info", self.write("item", item)).stdout,
                             f"item +{title}\n.*Xbox")
