"""WMB4 models, their materials, and the scenery and props of rooms."""

import io
import struct

from numpy.testing import assert_allclose

from support import SAMPLES, Glb, TrowelTest, rgba
from support.platinum import (BLUE, EXTRA, GREEN, RED, WHITE, dat, flat_dds, patched, skinned_wmb,
                              texture_set, triangle, vertex, wmb, words)


class ModelTest(TrowelTest):
    def model(self, content, *options):
        self.convert(self.write("a.wmb", content), "--force", *options)
        return Glb(self.out / "a.wmb.glb")


def attribute(glb, name):
    return glb.accessor(glb.primitives()[0]["attributes"][name])


def corners(glb):
    return glb.accessor(glb.primitives()[0]["indices"]).reshape(-1, 3).tolist()


def colour_of(glb, reference):
    image = glb.json["images"][glb.json["textures"][reference["index"]]["source"]]
    return rgba(io.BytesIO(glb.view(image["bufferView"])))[0, 0].tolist()


def base_colour(path):
    glb = Glb(path)
    return colour_of(glb, glb.json["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"])


class Geometry(ModelTest):
    def test_every_field_of_a_vertex_in_both_byte_orders(self):
        for order, colour in (("<", b"\xFF\x00\xBC\x33"), (">", b"\x33\xFF\x00\xBC")):
            rest = colour + struct.pack(f"{order}2e", 0.25, 3)
            first = vertex(1, 2, -3, -4.5, 0.5, 0x401 << 11, 0x00FF8080, rest, order)
            glb = self.model(wmb([first, *triangle(rest, order)[1:]], flags=0x10307, order=order))
            for name, value in (("POSITION", [1, 2, -3]), ("TEXCOORD_0", [-4.5, 0.5]),
                                ("NORMAL", [0, -1, 0]), ("TANGENT", [0, 0, 1, 1]),
                                ("COLOR_0", [1, 0, 0.503, 0.2]), ("TEXCOORD_1", [0.25, 3])):
                assert_allclose(attribute(glb, name)[0], value, atol=0.005, err_msg=name)

    def test_clockwise_becomes_counter_clockwise(self):
        self.assertEqual(corners(self.model(wmb())), [[0, 2, 1]])

    def test_strips_alternate_restart_and_drop_what_is_degenerate(self):
        vertices = [vertex(i, i % 2, 0, order=">") for i in range(5)]
        indices = (0, 1, 2, 3, 0xFFFF, 2, 3, 4, 4)
        glb = self.model(wmb(vertices, indices, has_strips=True, order=">"))
        self.assertEqual(corners(glb), [[0, 2, 1], [2, 3, 1], [2, 4, 3]])

    def test_the_second_uv_of_format_337_is_found_with_or_without_a_colour(self):
        vertices = triangle(b"\0\0\0\0\xFF\0\0\0") * 4
        for colour in (b"", b"\xFF" * 4):
            glb = self.model(wmb(vertices, flags=0x337, bones=[(0, -1, (0, 0, 0))], bone_set=b"\0",
                                 extra=(colour + struct.pack("<2e", 2, 3)) * 12))
            self.assertSame(attribute(glb, "TEXCOORD_1"), [[2, 3]] * 12)

    def test_joints_go_through_the_bone_set_and_a_child_may_precede_its_parent(self):
        bones = [(9, 2, (1, 3, 0)), (4, 2, (0, 0, 0)), (0, -1, (0, 1, 0))]
        glb = self.model(wmb(triangle(b"\1\0\0\0\xCC\x33\0\0"), flags=0x137, bones=bones,
                             bone_set=b"\2\0"))
        skin = glb.json["skins"][0]
        joints = [glb.json["nodes"][skin["joints"][i]] for i in attribute(glb, "JOINTS_0")[0, :2]]
        self.assertEqual([(each["name"], each["translation"]) for each in joints],
                         [("bone9", [1, 2, 0]), ("bone0", [0, 1, 0])])
        assert_allclose(attribute(glb, "WEIGHTS_0")[0], [0.8, 0.2, 0, 0], atol=1e-6)
        self.assertSame(glb.accessor(skin["inverseBindMatrices"])[0, 12:15], [-1, -3, 0])

    def test_only_the_visible_list_unless_all_are_asked_for(self):
        content = (EXTRA / "post_10337.wmb").read_bytes()
        self.assertEqual(self.model(content).names("meshes"), ["post", "cap"])
        self.assertEqual(self.model(content, "--all-lods").names("meshes"),
                         ["post", "cap", "post_shadow"])

    def test_damage_and_other_games_are_named(self):
        for content, message in (
                (wmb(indices=(0, 1, 912)), "batch 0: index 912 at 0xd4 is past its 3 vertices"),
                (wmb()[:-9], "meshes"),
                (patched(wmb(), 0x2C, words(4_000_000_000)), "vertex groups"),
                (skinned_wmb([(0, 1, (0, 0, 0)), (1, 0, (0, 0, 0))]), "parents form a loop"),
                (skinned_wmb([(0, -1, (0, 0, 0))]), "leads to no bone"),
                (b"WMB3" + bytes(200), "WMB3 model, as in NieR"),
                (b"\0BMW" + bytes(200), "WMB0 model, as in Bayonetta")):
            self.assertIn(message, self.convert(self.write("a.wmb", content), status=1).stderr)
            self.assertEqual(self.outputs(), [])

    def test_check_notices_a_bone_that_the_game_cannot_find(self):
        content = (EXTRA / "post_cuttable.wmb").read_bytes()
        (bones_at,) = struct.unpack_from("<I", content, 0x3C)
        for bone_id, is_lost in ((0, False), (3, True)):
            report = self.trowel("check", self.write("a.wmb", patched(content, bones_at,
                                                                      bytes([bone_id]))))
            self.assertEqual("does not lead to bone" in report.stdout, is_lost)


class Materials(ModelTest):
    def test_slots_are_found_by_number_and_the_normal_maps_green_is_turned_over(self):
        self.write("a.wtb", texture_set({1: flat_dds(RED), 2: flat_dds(GREEN), 3: flat_dds(BLUE)}))
        glb = self.model(wmb(triangle(bytes(8)), flags=0x10307, slots={7: 3, 2: 2, 0: 1}))
        material = glb.json["materials"][0]
        self.assertEqual(base_colour(self.out / "a.wmb.glb"), [255, 0, 0, 255])
        self.assertEqual(colour_of(glb, material["normalTexture"]), [0, 0, 0, 255])
        self.assertEqual(attribute(glb, "TANGENT")[0, 3], -1)
        self.assertEqual(colour_of(glb, material["occlusionTexture"]), [0, 0, 255, 255])
        self.assertEqual(material["occlusionTexture"]["texCoord"], 1)
        self.assertEqual((material["extras"]["shader"], material["extras"]["parameters"]),
                         ("ois00_xxxeX", [0.5, -1]))

    def test_the_shader_gives_the_blend_mode(self):
        for shader, mode in (("ois00_xbceX", "OPAQUE"), ("ois10_xbceX", "OPAQUE"),
                             ("ois01_xbceX", "MASK"), ("siv23_sxxex", "BLEND"),
                             ("skn03_xbXXX", "OPAQUE"), ("har01_sbXtX", "BLEND"),
                             ("ois", "OPAQUE")):
            material = self.model(wmb(shader=shader)).json["materials"][0]
            self.assertEqual(material.get("alphaMode", "OPAQUE"), mode, shader)

    def test_textures_are_sought_in_the_games_order(self):
        sets = [("game/r100.dtt", "own.wtb", RED), ("game/z.dtt", "r100cmn.wtb", GREEN),
                ("game/core.dtt", "pre_texture.wtb", BLUE), ("game/a.dtt", "other.wtb", WHITE)]
        self.write("game/r100.dat", dat([("r100.wmb", wmb(slots={0: 5}))]))
        for path, name, colour in sets:
            self.write(path, dat([(name, texture_set({5: flat_dds(colour)}))]))
        for (path, _, _), expected in zip(sets, ([255, 0, 0], [0, 255, 0], [0, 0, 255], [255] * 3)):
            self.convert("game/r100.dat", "--with", "game", "--force")
            self.assertEqual(base_colour(self.out / "r100.dat/r100.wmb.glb")[:3], expected, path)
            (self.folder / path).unlink()

    def test_a_wta_without_pixels_hides_no_other_set(self):
        wta, _ = texture_set({5: flat_dds(RED)}, is_split=True)
        self.write("game/a.dat", dat([("a.wmb", wmb(slots={0: 5})), ("a.wta", wta)]))
        self.write("game/b.wtb", texture_set({5: flat_dds(BLUE)}))
        self.assertIn("a.wtp, which is missing", self.convert("game").stderr)
        self.assertEqual(base_colour(self.out / "game/a.dat/a.wmb.glb"), [0, 0, 255, 255])

    def test_a_dtt_that_lies_elsewhere_is_found_through_with(self):
        wta, wtp = texture_set({5: flat_dds(RED)}, is_split=True)
        self.write("mod/pl01.dat", dat([("pl01.wmb", wmb(slots={0: 5})), ("pl01.wta", wta)]))
        self.write("game/pl/pl01.dtt", dat([("pl01.wtp", wtp)]))
        self.write("loose/pl01.wtp", wtp)
        for place in ("game", "game/pl", "game/pl/pl01.dtt", "loose", "loose/pl01.wtp"):
            result = self.convert("mod/pl01.dat", "--with", place, "--force")
            self.assertNotIn("warning", result.stderr)
            self.assertEqual(base_colour(self.out / "pl01.dat/pl01.wmb.glb"), [255, 0, 0, 255])

    def test_what_is_missing_is_named_in_one_warning(self):
        result = self.convert(self.write("a.wmb", wmb(slots={0: 0xAB, 2: 0xCD})))
        self.assertEqual(result.stderr.count("warning:"), 1)
        self.assertIn("2 textures are missing (000000ab, 000000cd)", result.stderr)

    def test_a_damaged_texture_costs_only_itself(self):
        self.write("a.wtb", texture_set({1: flat_dds(RED), 2: flat_dds(GREEN)[:-1]}))
        result = self.convert(self.write("a.wmb", wmb(slots={0: 1, 2: 2})))
        self.assertIn("texture 00000002 is left out", result.stderr)
        self.assertEqual(base_colour(self.out / "a.wmb.glb"), [255, 0, 0, 255])

    def test_the_demo_robot_is_textured_and_animated(self):
        self.assertNotIn("warning", self.convert(SAMPLES / "demo.cue/PL/digger.dat").stderr)
        glb = Glb(next(self.out.rglob("digger.wmb.glb")))
        self.assertEqual(glb.names("animations"), ["digger_walk", "digger_wave"])
        self.assertEqual(len(glb.json["images"]), 5)


class Rooms(TrowelTest):
    def places(self, glb):
        return [(node["name"], node.get("translation"), node.get("scale", [1])[0],
                 round(node.get("rotation", [0, 0])[1], 3))
                for node in map(glb.json["nodes"].__getitem__, glb.json["scenes"][0]["nodes"])]

    def test_scenery_and_props_straight_from_a_cpk(self):
        self.assertNotIn("warning", self.convert(EXTRA / "game.cpk").stderr)
        scenery = Glb(self.out / "game.cpk/r1/r100.dat/r100.scr.glb")
        self.assertEqual(self.places(scenery), [("gate_left", [-2, 0, 0], 1, 0),
                                                ("gate_right", [2, 0, 0], 2, 0.707)])
        props = Glb(self.out / "game.cpk/r1/r100.dat/r100.ly2.glb")
        self.assertEqual(self.places(props), [("ba001f", [0, 0, 3], 1, 0.707),
                                              ("ba001f", [0, 0, 6], 0.5, 0)])
        self.assertEqual(props.names("meshes"), ["post", "cap"])
        self.assertEqual(len(props.json["images"]), len(scenery.json["images"]))

    def test_a_missing_prop_leaves_an_empty_node_in_its_place(self):
        result = self.convert(EXTRA / "console_props.ly2")
        self.assertIn("1 prop is missing (ba001f)", result.stderr)
        self.assertEqual(self.places(Glb(self.out / "console_props.ly2.glb")),
                         [("ba001f", [1, 2, 3], 2, 0.707)])

    def test_a_damaged_model_costs_only_itself(self):
        self.trowel("extract", EXTRA / "game.cpk/r1/r100.dat", "-o", "parts")
        content = next(self.folder.rglob("r100.scr")).read_bytes()
        damaged = patched(content, content.index(b"WMB4") + 0x2C, words(1 << 30))
        self.assertIn("gate_left", self.convert(self.write("a.scr", damaged), status=1).stderr)
        self.assertEqual(Glb(self.out / "a.scr.glb").names("meshes"), ["post", "cap"])
