"""Edits that look like what an editor does anyway, and gltfpack's work, which looks like edits."""

import json
import struct
import subprocess

import numpy
from numpy.testing import assert_allclose

from support import SAMPLES, TROWEL
from support.models import ISLAND, POST, ROBOT, ModelTest
from support.packing import EditableGlb
from support.platinum import Wmb, dat, dat_members, mot, skinned_wmb

GAME = SAMPLES / "extra/platinum/game.cpk"
BLENDER = {"version": "2.0", "generator": "Khronos glTF Blender I/O v4.3.47"}


class Deletions(ModelTest):
    def delete_lower_detail(self):
        for node in self.json["nodes"]:
            if node["name"].endswith(("_shadow", "_lod1", "_lod2")):
                del node["mesh"], node["skin"]

    def lower_draws(self):
        return sum(map(len, Wmb(dat_members(self.pack().read_bytes())[0][1]).lists[1:]))

    def test_all_the_shadows_whether_or_not_the_stamp_is_left(self):
        for asset in ({}, {"asset": BLENDER}):
            self.open(ROBOT, options=["--all-lods"])
            self.json.update(asset)
            self.delete_lower_detail()
            self.assertEqual(self.lower_draws(), 0)

    def test_a_file_that_never_had_them_keeps_them_whatever_the_record_says(self):
        earlier = self.open(ROBOT)
        self.open(ROBOT, options=["--all-lods"])
        self.glb = earlier
        earlier.json["asset"] = BLENDER
        self.assertNoEdit()

    def test_all_of_a_levels_distant_scenery(self):
        self.open(ISLAND, "level.glb", ["--all-lods"])
        self.json["asset"] = BLENDER
        for node in self.json["nodes"]:
            if node["name"].startswith("lod"):
                node.pop("children", None)
        self.glb.save()
        result = subprocess.run([TROWEL, "pack", ISLAND, self.work, "--dry-run"],
                                capture_output=True, encoding="utf-8")
        self.assertRegex(result.stdout + result.stderr, "deleted|0 triangles")

    def without_images(self, **colour):
        del self.json["textures"], self.json["images"]
        for material in self.json["materials"]:
            for key in ("normalTexture", "occlusionTexture"):
                material.pop(key, None)
            if material["pbrMetallicRoughness"].pop("baseColorTexture", None):
                material["pbrMetallicRoughness"].update(colour)

    def test_the_last_image(self):
        self.open(ROBOT)
        self.without_images()
        self.assertRefused("has lost its", "--ignore materials")

    def test_an_export_without_images_is_no_edit(self):
        self.open(ROBOT)
        self.without_images(baseColorFactor=[0.8, 0.8, 0.8, 1])
        self.assertNoEdit()


class Holds(ModelTest):
    def end_at(self, frame, rate=60, frame_count=64):
        """The motion rises for ten frames, and then holds."""
        rise = numpy.arange(11, dtype="<f4").tobytes()
        self.open(self.write("a.dat", dat([
            ("a.wmb", skinned_wmb()), ("a_0.mot", mot(frame_count, [(7, 0, 1, 11, rise)]))])))
        frames = numpy.arange(frame + 1)[:, None]
        values = numpy.minimum(frames * 60 / rate, 10) * [1, 0, 0] + [0, 2, 0]
        self.json["animations"][0]["samplers"][0].update(
            input=self.glb.add((frames / rate).astype("<f4")),
            output=self.glb.add(values.astype("<f4")))

    def test_longer_and_shorter(self):
        for frame, rate, frame_count in ((64, 60, 65), (30, 60, 31), (48, 24, 121)):
            self.end_at(frame, rate)
            stored = dat_members(self.pack().read_bytes())[1][1]
            self.assertEqual(struct.unpack_from("<H", stored, 10), (frame_count,))

    def test_blenders_rounding_down_to_a_frame_is_no_edit(self):
        for frame, rate in ((63, 60), (62, 60), (25, 24)):
            self.end_at(frame, rate)
            self.assertNoEdit()

    def test_the_same_keys_as_steps(self):
        self.open(self.write("a.dat", dat([("a.wmb", skinned_wmb()), (
            "a_0.mot", mot(61, [(7, 0, 1, 61, numpy.arange(61, dtype="<f4").tobytes())]))])))
        self.json["animations"][0]["samplers"][0]["interpolation"] = "STEP"
        self.pack()
        self.assertIn("new keys", self.result.stdout)


class Vertices(ModelTest):
    def test_one_new_normal(self):
        self.open(ROBOT)
        self.json["asset"] = BLENDER
        normals = self.glb.get(self.first, "NORMAL")
        normals[len(normals) // 4] += 0.2
        self.glb.set(self.first, "NORMAL", normals)
        back = self.come_back()
        assert_allclose(back.get(back.primitives()[0], "NORMAL"),
                        normals / numpy.linalg.norm(normals, axis=1, keepdims=True), atol=0.005)

    def test_colours_made_opaque_unless_the_exporter_drops_alpha(self):
        for asset, width, words in (({}, 4, "new colours"), ({}, 3, "nothing to pack"),
                                    ({"asset": BLENDER}, 4, "nothing to pack")):
            self.open(ISLAND, "level.glb")
            self.json.update(asset)
            for each in self.glb.primitives():
                if "COLOR_0" in each["attributes"]:
                    colours = self.glb.get(each, "COLOR_0")
                    colours[:, 3] = 1
                    self.glb.set(each, "COLOR_0", colours[:, :width].copy())
            self.pack()
            self.assertIn(words, self.result.stdout + self.result.stderr)


class Empties(ModelTest):
    def lay_out(self, count):
        """A row of one kind of prop, which is nowhere to be found."""
        places = b"".join(struct.pack("<6f16x", 0, 0, i, 1, 1, 1) for i in range(count))
        self.open_any(self.write("a.ly2", b"LY2\0" + struct.pack(
            "<4I8x2sHII", 0, 1, 0, 0, b"ba", 1, 40, count) + places))
        self.roots = self.json["scenes"][0]["nodes"]

    def open_any(self, original):
        self.start(original)
        self.glb = EditableGlb(next(self.work.rglob("*.glb")))
        self.json = self.glb.json

    def test_many_in_another_order(self):
        self.lay_out(60000)
        self.roots.reverse()
        self.assertNoEdit()

    def test_deleted_and_copied(self):
        self.lay_out(3)
        self.roots.pop()
        self.assertRefused('"ba0001" is deleted', "--with")
        self.lay_out(3)
        self.add_node({"name": "ba0001.003", "translation": [5, 0, 0]})
        self.assertRefused('"ba0001.003" is a copy', "--with")


class Parents(ModelTest):
    def test_a_mesh_with_no_skin_on_another_bone(self):
        self.open(SAMPLES / "extra/platinum/post_00107.wmb")
        nodes, mesh = self.json["nodes"], self.json["nodes"].index(self.node)
        parent = next(node for node in nodes if mesh in node.get("children", []))
        parent["children"].remove(mesh)
        bone = [node for node in nodes if node["name"].startswith("bone") and node != parent][-1]
        bone.setdefault("children", []).append(mesh)
        self.assertRefused("hangs on another bone")


class Gltfpack(ModelTest):
    def optimise(self, *options):
        self.glb.save()
        subprocess.run(["gltfpack", "-i", self.glb.path, "-o", self.glb.path, *options],
                       check=True, capture_output=True)
        self.glb.save = lambda: None

    def test_rounding_and_merging_are_no_edits(self):
        for original, name in ((ROBOT, "*.glb"), (GAME, "*.ly2.glb"), (GAME, "*.scr.glb"),
                               (ISLAND, "MOLE.glb"), (ISLAND, "level.glb")):
            for options in ([], ["-kn", "-km"]):
                with self.subTest(name=name, options=options):
                    self.open(original, name)
                    self.optimise(*options)
                    self.assertNoEdit()

    def test_an_edit_changes_only_its_own_vertex(self):
        old = self.open(POST).get(self.first, "POSITION")
        self.lift(self.first, (old == old[3]).all(axis=1))
        wanted = self.glb.get(self.first, "POSITION")
        self.optimise("-kn", "-km")
        back = self.come_back()
        stored = back.get(back.primitives()[0], "POSITION")
        assert_allclose(stored, wanted, atol=2e-4)
        self.assertSame(stored != old, (wanted != old).any(axis=1, keepdims=True) & (stored != old))

    def test_an_edit_among_merged_meshes_is_refused(self):
        self.open(ROBOT)
        self.lift(self.first, 0)
        self.optimise()
        self.assertRefused("gltfpack has merged")


class LongLists(ModelTest):
    def test_brackets_in_names_and_any_spacing(self):
        self.open(ROBOT)
        self.json["accessors"][0]["name"] = '"],[{\\'
        self.json["extras"] = {"accessors": [1], "note": "animations"}
        self.lift(self.first)
        self.glb.save()
        (self.glb.path.parent / "a.bin").write_bytes(self.glb.binary)
        self.json["buffers"][0]["uri"] = "a.bin"
        self.glb.path.with_suffix(".gltf").write_text(json.dumps(self.json, indent=2))
        self.glb.path.unlink()
        self.glb.save = lambda: None
        self.pack()
        self.assertIn("new positions", self.result.stdout)
