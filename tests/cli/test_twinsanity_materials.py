"""Materials, textures, tints and meshes of a copy's own go into Crash Twinsanity's chunks."""

import copy
import io
import struct

import numpy
from PIL import Image

from support import Glb, rgba
from support.packing import EditableGlb, PackTest
from support.posing import assert_shows_same
from support.twinsanity import (EXTRA, LODS, MATERIALS, MESHES, MODELS, TEXTURES, TRIANGLE, batch,
                                floats, items_of, material, matrix, mesh, mip_level, model, node,
                                rm2, shader, sm2, text, texture, words)

RED, BLUE = texture([[(127, 0, 0, 127)]]), texture([[(0, 0, 127, 127)]])


class LevelTest(PackTest):
    def open(self, root=None, graphics=None, more=None):
        lists = {TEXTURES: {8: BLUE, 9: RED}, MATERIALS: {1: material("plain", shader(1, 9))}}
        self.write("game/a.rm2", rm2(more=more))
        self.write("game/a.sm2", sm2(root, {**lists, **(graphics or {})}))
        self.glb = EditableGlb(self.start(self.folder / "game") / "a.sm2/level.glb")
        self.json = self.glb.json
        self.material = self.json["materials"][0]

    def add_image(self, pixels, name="felt"):
        Image.fromarray(numpy.array(pixels, "u1")).save(data := io.BytesIO(), "PNG")
        self.json.setdefault("images", []).append(
            {"name": name, "mimeType": "image/png",
             "bufferView": self.glb.add_view(data.getvalue())})
        self.json.setdefault("textures", []).append({"source": len(self.json["images"]) - 1})
        return {"index": len(self.json["textures"]) - 1}

    def changes(self, *options):
        """The SM2's items that differ, and those that are new, by their lists."""
        self.glb.save()
        old = items_of((self.original / "a.sm2").read_bytes())
        new = items_of((self.pack(*options) / "a.sm2").read_bytes())
        self.added = {}
        for path in set(new) - set(old):
            if path[-1] != "trailer":
                self.added.setdefault(path[1], []).append((path[2], new[path]))
        return {path: new[path] for path in old if new.get(path, b"") != old[path]}

    def assertComesBack(self):
        (self.out / "game/a.rm2").write_bytes((self.original / "a.rm2").read_bytes())
        self.again = self.read_back() / "a.sm2/level.glb"
        assert_shows_same(self.glb.path, self.again, tolerance=0.01, has_paint=True)

    def assertEditRefused(self, *phrases):
        self.glb.save()
        self.assertRefused(*phrases)


class Materials(LevelTest):
    def test_alpha_modes(self):
        for settings, switches, order in [({"alphaMode": "BLEND"}, [1], 6),
                                          ({"alphaMode": "MASK", "alphaCutoff": 0.25},
                                           [0, 0, 1, 5, 32], 2)]:
            self.open()
            self.material.update(settings)
            wanted = material("plain", shader(1, 9, switches))
            self.assertEqual(self.changes(),
                             {(6, MATERIALS, 1): wanted[:8] + words(order) + wanted[12:]})

    def test_custom_properties_beside_another_alpha_mode(self):
        self.open(graphics={MATERIALS: {1: material("sea", shader(1, 9), shader(23, 9, [1], 12))}})
        self.material["alphaMode"] = "BLEND"
        self.material["extras"]["draw_order"] = 11
        self.material["extras"]["passes"][1].update(blend="add", scroll=[0, 0.5], texture="8")
        self.assertEditRefused("does not show that")
        self.material["extras"]["passes"][1]["texture"] = "00000008"
        second = bytearray(shader(23, 8, [1, 1], 12))
        second[16 + 16], second[16 + 78:16 + 82] = 2, floats(-0.5)
        wanted = material("sea", shader(1, 9, [1]), second)
        self.assertEqual(self.changes(), {(6, MATERIALS, 1): wanted[:8] + words(11) + wanted[12:]})

    def test_properties_that_cannot_be_stored(self):
        for change in {"shader": 2}, {"blend": "screen"}, {"texture": "00000007"}, {"scroll": [1]}:
            self.open()
            self.material["extras"]["passes"][0].update(change)
            self.assertEditRefused('"plain"', '"passes" cannot be stored')

    def test_a_copy_with_a_new_texture_of_any_of_the_games_sizes(self):
        for width, height, levels in (16, 16, 2), (128, 64, 4), (128, 256, 1):
            self.open(graphics={TEXTURES: {9: RED} if levels > 1 else b""})
            random = numpy.random.default_rng(width)
            cells = (2 * random.integers(0, 127, (height // 16, width // 16, 4))).astype("u1")
            cells[..., 3] = 255
            pixels = cells.repeat(16, axis=0).repeat(16, axis=1)
            self.json["materials"].append({**copy.deepcopy(self.material), "name": "façade 壁"})
            self.json["materials"][1]["pbrMetallicRoughness"]["baseColorTexture"] = (
                self.add_image(pixels))
            self.glb.primitives()[0]["material"] = 1
            self.assertEqual(set(self.changes()), {(6, MODELS, 1), (6, MESHES, 1)})
            ((number, item),), ((_, stored),) = self.added[TEXTURES], self.added[MATERIALS]
            wanted = bytearray(material("façade _", shader(1, number)))
            wanted[-90 + 12] = levels == 1  # where there was no texture, STQ is turned on
            self.assertEqual((stored[:-78], stored[-77:]), (wanted[:-78], wanted[-77:]))
            self.assertEqual(item[0xC], levels)
            step = 1 << levels - 1
            self.assertSame(mip_level(item, levels - 1), mip_level(item, 0)[::step, ::step])
            self.assertComesBack()
            self.assertSame(rgba(self.again.parent / f"textures/{number:08x}.png"), pixels)

    def test_a_texture_that_the_game_cannot_hold_is_refused(self):
        self.open()
        self.json["materials"].append({"name": "big", "pbrMetallicRoughness": {
            "baseColorTexture": self.add_image(numpy.zeros((512, 512, 3)))}})
        self.glb.primitives()[0]["material"] = 1
        self.assertEditRefused('"felt"', "512x512", "128x256")

    def test_one_of_the_chunks_pictures_is_not_stored_again(self):
        self.open()
        self.json["materials"].append({"name": "sky blue", "pbrMetallicRoughness": {
            "baseColorTexture": self.add_image([[(0, 0, 255)]], "00000008")}})
        self.glb.primitives()[0]["material"] = 1
        self.changes()
        self.assertEqual(set(self.added), {MATERIALS})
        self.assertComesBack()

    def test_a_material_from_scratch_has_one_plain_pass(self):
        self.open(graphics={MATERIALS: {1: material("sea", shader(23, 9, [1], 12), shader(22, 8))}})
        self.json["materials"].append({"name": "clay", "pbrMetallicRoughness": {
            "baseColorFactor": [1, 0.5, 0, 1], "roughnessFactor": 0.5}})
        self.glb.primitives()[0]["material"] = 1
        self.changes()
        self.assertEqual(self.added[MATERIALS][0][1],
                         words(8, 0, 2) + text("clay\0") + words(1, 1) + bytes(86) + words(1))
        self.assertComesBack()

    def test_a_tint_goes_into_the_colours_of_its_own_mesh_alone(self):
        self.open(node([(1, matrix()), (2, matrix(at=(5, 0, 0)))], children=[]),
                  {MATERIALS: {k: material(f"m{k}", shader(1, 9)) for k in (1, 2)},
                   MESHES: {k: mesh(1, k) for k in (1, 2)}})
        self.material["pbrMetallicRoughness"]["baseColorFactor"] = [0.5, 1, 0, 1]
        changed = self.changes()
        ((number, item),) = self.added[MODELS]
        self.assertEqual(changed[6, MESHES, 1], mesh(number, 1))
        self.assertIn(words(188, 255, struct.unpack("<I", floats(1))[0], 127), item)
        self.assertNotIn("changes too", self.result.stdout)
        self.assertComesBack()

    def test_distant_meshes_give_way_to_a_painted_one(self):
        lod = words(0x1002) + b"\2" + bytes(20)
        self.open(node(lods=[(5, matrix())], children=[]),
                  {MODELS: {k: model(batch(TRIANGLE)) for k in (1, 2)},
                   MESHES: {k: mesh(k, 1) for k in (1, 2)}, LODS: {5: lod + words(1, 2)}})
        self.glb.set(self.glb.primitives()[0], "COLOR_0", numpy.array([[1, 0, 0, 1]] * 3, "f4"))
        self.assertEqual(self.changes()[6, LODS, 5], lod + words(1, 1))
        self.assertComesBack()

    def test_two_models_that_add_one_texture_store_it_once(self):
        self.write("game/a.sm2", (EXTRA / "pal/cove.sm2").read_bytes())
        folder = self.start(self.folder / "game") / "a.sm2"
        for name in "level.glb", "sky.glb":
            self.glb = EditableGlb(folder / name)
            self.json = self.glb.json
            self.glb.primitives()[0]["material"] = len(self.json["materials"])
            self.json["materials"].append({"name": "felt", "pbrMetallicRoughness": {
                "baseColorTexture": self.add_image(numpy.full((16, 16, 3), 200))}})
            self.glb.save()
        self.changes("--keep-collision")
        self.assertEqual([len(self.added[each]) for each in (TEXTURES, MATERIALS)], [1, 2])


class OwnMeshes(LevelTest):
    def open_row(self, last=matrix(at=(8, 0, 0)), more=None):
        self.open(node([(1, matrix()), (1, matrix(at=(4, 0, 0))), (1, last)], children=[]),
                  more=more)
        return [each for each in self.json["nodes"] if "mesh" in each]

    def make_single(self, placed, factor):
        self.json["meshes"].append(copy.deepcopy(self.json["meshes"][placed["mesh"]]))
        placed["mesh"] = len(self.json["meshes"]) - 1
        primitive = self.json["meshes"][-1]["primitives"][0]
        self.glb.set(primitive, "POSITION", self.glb.get(primitive, "POSITION") * factor)

    def test_one_copy_changes_and_its_box_grows(self):
        self.make_single(self.open_row()[1], 2)
        ((path, scenery),) = self.changes().items()
        ((number, stored),), ((model_id, _),) = self.added[MESHES], self.added[MODELS]
        self.assertEqual((path, stored), ((0,), mesh(model_id, 1)))
        self.assertIn(floats(2, 4, 6, 1) + floats(0, 0, 0, 9, 1, 2, 3, 1) + words(1, number, 1),
                      scenery)
        self.assertComesBack()

    def test_versions_that_are_moved_copied_and_shared(self):
        first, second, third = self.open_row()
        self.make_single(first, 2)
        self.make_single(second, 3)
        second["translation"] = [0, 5, 0]
        self.json["scenes"][0]["nodes"].append(len(self.json["nodes"]))
        self.json["nodes"].append({**third, "translation": [0, -5, 0]})
        self.make_single(self.json["nodes"][-1], 3)
        self.assertEqual(list(self.changes()), [(0,)])
        self.assertEqual(len(self.added[MESHES]), 2)
        self.assertComesBack()

    def test_a_sheared_copy_is_a_mesh_of_its_own(self):
        self.make_single(self.open_row(matrix(y=(1, 1, 0), at=(8, 0, 0)))[2], 2)
        self.assertEqual(list(self.changes()), [(0,)])
        self.assertComesBack()

    def test_a_new_object_is_placed_by_itself(self):
        self.open()
        self.json["scenes"][0]["nodes"].append(len(self.json["nodes"]))
        self.json["nodes"].append({"name": "Rock", "mesh": 0, "translation": [0, 7, 0]})
        self.make_single(self.json["nodes"][-1], -1)
        self.assertEqual(list(self.changes()), [(0,)])
        self.assertComesBack()
        self.assertEqual(len(Glb(self.again).names("meshes")), 2)

    def test_collision_is_not_left_behind(self):
        ground = (words(0xBB9, 0, 0, 1, 3) + struct.pack("<Q", 1 << 18 | 2 << 36)
                  + b"".join(floats(*each, 1) for each in TRIANGLE))
        self.make_single(self.open_row(more={9: ground})[0], 2)
        self.assertEditRefused("collision lies on", "--keep-collision")
        self.make_single(self.open_row(more={9: ground})[1], 2)
        self.changes()
        self.assertNotIn("game/a.rm2", self.outputs())
