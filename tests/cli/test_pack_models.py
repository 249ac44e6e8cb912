"""Edited GLBs: telling an edit from an editor's habits, and what is refused."""

import copy
import io

import numpy
from PIL import Image

from support import SAMPLES, rgba
from support.models import ISLAND, POST, ROBOT, ModelTest
from support.packing import paint, triangles


class SavedAgain(ModelTest):
    def setUp(self):
        super().setUp()
        self.open()

    def test_split_and_shuffled(self):
        self.glb.shuffle(numpy.random.default_rng(1))
        self.assertNoEdit()

    def test_with_suffixes(self):
        for each in self.json["nodes"] + self.json["materials"]:
            each["name"] += ".001"
        self.json["meshes"][self.node["mesh"]]["name"] = "Mesh"
        self.assertNoEdit()

    def test_joints_in_another_order(self):
        skin = self.json["skins"][0]
        skin["joints"].reverse()
        matrices = self.glb.accessor(skin["inverseBindMatrices"])
        skin["inverseBindMatrices"] = self.glb.add(matrices[::-1])
        for each in self.glb.primitives():
            joints = len(skin["joints"]) - 1 - self.glb.get(each, "JOINTS_0")
            self.glb.set(each, "JOINTS_0", joints.astype("u1"))
        self.assertNoEdit()

    def test_rounded_and_with_attributes_missing(self):
        for each in self.glb.primitives():
            for name, kind in (("NORMAL", "<i2"), ("COLOR_0", "<u2"), ("WEIGHTS_0", "u1")):
                rows = self.glb.get(each, name)[:, :3 if name == "COLOR_0" else 4]
                self.glb.set(each, name, (rows * numpy.iinfo(kind).max).round().astype(kind),
                             normalized=True)
            del each["attributes"]["TANGENT"], each["attributes"]["TEXCOORD_1"]
        self.assertNoEdit()

    def test_posed(self):
        self.json["nodes"][self.json["skins"][0]["joints"][1]]["rotation"] = [0.6, 0, 0, 0.8]
        self.assertNoEdit()

    def test_without_the_points_that_blender_leaves_out(self):
        self.open(SAMPLES / "demo/KRI/DEMO.WAD", "BALL.BLS.glb")
        del self.node["mesh"]
        self.assertNoEdit()

    def test_scrambled_colours_are_told_from_painted_ones(self):
        self.json["asset"]["generator"] = "Khronos glTF Blender I/O v3.4.50"
        colours = self.glb.get(self.first, "COLOR_0")
        scrambled = colours[self.glb.faces(self.first).ravel()[:len(colours)]]
        scrambled = (scrambled * 65535).round().astype("<u2")
        self.glb.set(self.first, "COLOR_0", scrambled, normalized=True)
        self.assertNoEdit()
        scrambled[3] = (65535, 0, 0, 65535)
        self.glb.set(self.first, "COLOR_0", scrambled, normalized=True)
        self.assertRefused("painted vertex colours", "Blender 3.4")


class Edited(ModelTest):
    def setUp(self):
        super().setUp()
        self.open()

    def test_moved_vertices_keep_the_files_order_however_they_are_shuffled(self):
        self.lift(self.first, self.glb.get(self.first, "POSITION")[:, 0] > 0)
        in_order = self.pack().read_bytes()
        self.assertIn("new positions", self.result.stdout)
        self.assertEqual(len(in_order), POST.stat().st_size)
        expected = self.glb.get(self.first, "POSITION")
        self.glb.shuffle(numpy.random.default_rng(2))
        back = self.come_back()
        self.assertSame(back.get(back.primitives()[0], "POSITION"), expected)

    def test_each_attribute_is_an_edit_of_its_own(self):
        for name, words, change in (("TEXCOORD_0", "UVs", lambda rows: rows * 0 + 0.5),
                                    ("NORMAL", "normals", lambda rows: -rows),
                                    ("COLOR_0", "colours", lambda rows: rows * [0, 0, 0, 1]),
                                    ("JOINTS_0", "weights", lambda rows: rows * 0)):
            with self.subTest(name=name):
                old = self.open().get(self.first, name)
                self.glb.set(self.first, name, change(old).astype(old.dtype))
                back = self.come_back()
                self.assertIn(f'", new {words}\n', self.result.stdout)
                numpy.testing.assert_allclose(back.get(back.primitives()[0], name), change(old),
                                              atol=0.01)

    def test_a_sparse_accessor(self):
        expected = self.glb.get(self.first, "POSITION")
        expected[2] = [1, 2, 3]
        self.json["accessors"][self.first["attributes"]["POSITION"]]["sparse"] = {
            "count": 1, "indices": {"bufferView": self.glb.add_view(b"\2"), "componentType": 5121},
            "values": {"bufferView": self.glb.add_view(expected[2].tobytes())}}
        back = self.come_back()
        self.assertSame(back.get(back.primitives()[0], "POSITION"), expected)

    def test_strips_and_fans(self):
        for mode, faces in ((5, [[8, 9, 15], [9, 16, 15]]), (6, [[8, 9, 15], [8, 15, 16]])):
            self.open().set_faces(self.first, faces)
            self.glb.save()
            expected = triangles(self.glb.path)
            self.glb.set_faces(self.first, [8, 9, 15, 16])
            self.first["mode"] = mode
            self.assertEqual(triangles(self.come_back().path), expected)

    def test_a_fifth_weight_is_dropped_only_when_asked(self):
        count = len(self.glb.get(self.first, "POSITION"))
        for number, joint, weights in ((0, 0, [0.1, 0.2, 0.2, 0.2]), (1, 1, [0.3, 0, 0, 0])):
            self.glb.set(self.first, f"JOINTS_{number}", numpy.full((count, 4), joint, "u1"))
            self.glb.set(self.first, f"WEIGHTS_{number}", numpy.array([weights] * count, "<f4"))
        self.assertRefused("more than 4 bones", "Limit Total")
        back = self.come_back("--approximate")
        numpy.testing.assert_allclose(sorted(back.get(back.primitives()[0], "WEIGHTS_0")[0]),
                                      [0, 0, 1 / 3, 2 / 3], atol=0.004)

    def test_a_new_object_joins_a_mesh_with_its_material_and_gets_normals(self):
        before = len(triangles(self.glb.path))
        corners = {"POSITION": numpy.array([[5, 0, 0], [6, 0, 0], [5, 1, 0]], "<f4"),
                   "TEXCOORD_0": numpy.array([[0, 1], [1, 1], [0, 0]], "<f4"),
                   "JOINTS_0": numpy.zeros((3, 4), "u1"), "WEIGHTS_0": numpy.ones((3, 4), "<f4")}
        self.json["meshes"].append({"primitives": [{
            "material": self.first["material"],
            "attributes": {name: self.glb.add(rows) for name, rows in corners.items()}}]})
        self.add_node({"name": "Flag", "mesh": len(self.json["meshes"]) - 1, "skin": 0})
        back = self.assertComesBack()
        self.assertEqual(back.triangle_count(), before + 1)
        for name, expected in (("NORMAL", [0, 0, 1]), ("TANGENT", [1, 0, 0, 1])):
            rows = [back.get(each, name)[back.get(each, "POSITION")[:, 0] >= 5]
                    for each in back.primitives()]
            numpy.testing.assert_allclose(numpy.concatenate(rows), [expected] * 3, atol=0.01)

    def test_a_mirrored_object_keeps_its_faces_outwards(self):
        self.open(SAMPLES / "extra/platinum/post_00107.wmb")
        for node in self.json["nodes"]:
            if "mesh" in node:
                node["scale"] = [-2, 2, 2]
        expected = [[[-2 * x, 2 * y, 2 * z] for x, y, z in face[::-1]]
                    for face in triangles(self.glb.path, 9)]
        expected = [numpy.round(face, 4).tolist() for face in expected]
        self.assertEqual(triangles(self.come_back().path),
                         sorted(min(face[k:] + face[:k] for k in range(3)) for face in expected))

    def test_a_deleted_object(self):
        self.open(ROBOT)
        before = self.glb.triangle_count()
        mesh = self.json["meshes"][self.node.pop("mesh")]
        lost = sum(len(self.glb.faces(each)) for each in mesh["primitives"])
        self.assertEqual(self.come_back().triangle_count(), before - lost)
        self.assertIn(f"0 triangles, from {lost}", self.result.stdout)

    def test_random_edits_come_back(self):
        random = numpy.random.default_rng(4)
        for trial in range(8):
            with self.subTest(trial=trial):
                for each in self.open().primitives():
                    count = len(self.glb.get(each, "POSITION"))
                    self.lift(each, random.random(count) < 0.3)
                    faces = self.glb.faces(each)
                    added = [random.choice(count, 3, replace=False) for _ in range(trial)]
                    self.glb.set_faces(each, [*faces[random.random(len(faces)) < 0.8], *added])
                if trial % 2:
                    self.glb.shuffle(random)
                self.assertComesBack()


class Refused(ModelTest):
    def setUp(self):
        super().setUp()
        self.open()

    def test_no_skin(self):
        del self.node["skin"]
        self.assertRefused("post_10337.wmb.glb", self.node["name"], "has no skin", " bones")

    def test_a_new_bone(self):
        joints = self.json["skins"][0]["joints"]
        self.json["nodes"][joints[0]]["name"] = "tail"
        self.assertRefused('"tail", which is new', f"its {len(joints)} bones")

    def test_a_stray_cube(self):
        self.json["meshes"].append({"primitives": [{"attributes": self.first["attributes"]}]})
        self.add_node({"name": "Cube", "mesh": len(self.json["meshes"]) - 1})
        self.assertRefused('"Cube" is new', "delete it")

    def test_an_empty_scene(self):
        self.json["scenes"][0]["nodes"] = []
        self.assertRefused("holds no mesh")

    def test_shape_keys(self):
        for each in self.json["meshes"][self.node["mesh"]]["primitives"]:
            each["targets"] = [{"POSITION": each["attributes"]["POSITION"]}]
        self.assertRefused("1 shape keys", "must have 0")

    def test_damage(self):
        def accessor():
            return self.json["accessors"][self.first["attributes"]["POSITION"]]

        def fill(name, value):
            self.glb.set(self.first, name, numpy.full((3, 3), value, "<f4"))

        damages = {
            "compression off": lambda: self.json.update(
                extensionsRequired=["KHR_draco_mesh_compression"]),
            "outside the file": lambda: self.json["buffers"][0].update(uri="other.bin"),
            "past its buffer view": lambda: accessor().update(count=9999),
            "whole number": lambda: accessor().update(count=-1),
            "none of the": lambda: self.first.update(material=99),
            "index 9999 is past": lambda: self.glb.set_faces(self.first, [0, 1, 9999]),
            "not a number": lambda: fill("POSITION", numpy.nan),
            "NORMAL: it is not 3": lambda: fill("NORMAL", 0),
            "twice": lambda: self.node.update(children=[0]),
            "not 3 numbers": lambda: self.node.update(scale=[1]),
        }
        for words, damage in damages.items():
            with self.subTest(words=words):
                self.open()
                damage()
                self.assertRefused(words)


class Textures(ModelTest):
    def paint_copy(self, slot, colour):
        """Fills a corner of the image in a slot of the first material, and gives its PNG's path."""
        material = self.json["materials"][0]
        use = {**material, **material["pbrMetallicRoughness"]}[slot]
        image = self.json["images"][self.json["textures"][use["index"]]["source"]]
        picture = Image.open(io.BytesIO(self.glb.view(image["bufferView"]))).convert("RGBA")
        picture.paste(colour, (0, 0, 4, 4))
        picture.save(data := io.BytesIO(), "PNG")
        path = next(self.work.rglob(image["name"] + ".png"))
        image.update(bufferView=self.glb.add_view(data.getvalue()), name="Image")
        return path

    def test_a_copy_in_the_glb_and_the_png_merge(self):
        self.open(ROBOT)
        png = self.paint_copy("baseColorTexture", (255, 0, 0, 255))
        paint(png, {(x, y): (0, 0, 255, 255) for x in range(4, 8) for y in range(4)})
        self.come_back()
        self.assertSame(rgba(self.folder / "again" / png.relative_to(self.work))[0, 3:5],
                        [[255, 0, 0, 255], [0, 0, 255, 255]])
        paint(png, {(0, 0): (0, 255, 0, 255)})
        self.assertRefused("digger.wmb.glb and", f"{png.name} conflict")

    def test_a_normal_maps_green_turns_back(self):
        self.open(ROBOT)
        png = self.paint_copy("normalTexture", (255, 255, 255, 255))
        self.come_back()
        self.assertSame(rgba(self.folder / "again" / png.relative_to(self.work))[0, 0],
                        [255, 0, 255, 255])


class SharedMeshes(ModelTest):
    def setUp(self):
        super().setUp()
        self.open(ISLAND, "level.glb")
        nodes = [node for node in self.json["nodes"] if "mesh" in node]
        meshes = [node["mesh"] for node in nodes]
        self.copies = [node for node in nodes if node["mesh"] == max(meshes, key=meshes.count)]

    def make_single(self, node):
        self.json["meshes"].append(copy.deepcopy(self.json["meshes"][node["mesh"]]))
        node["mesh"] = len(self.json["meshes"]) - 1
        return self.json["meshes"][-1]["primitives"][0]

    def test_a_single_user_copy_does_not_change_the_others(self):
        own = self.make_single(self.copies[0])
        self.assertNoEdit()
        self.lift(own)
        self.pack()
        self.assertIn("now with a mesh of its own", self.result.stdout)
        self.pack("--ignore", "placements")
        self.assertEqual(self.outputs(), [])

    def test_single_user_copies_that_all_change_alike(self):
        before = self.glb.get(self.make_single(self.copies[0]), "POSITION")
        for node in self.copies:
            self.lift(self.make_single(node))
        back = self.come_back("--keep-collision")
        mesh = back.json["meshes"][back.names("meshes").index(self.copies[0]["name"])]
        numpy.testing.assert_allclose(back.get(mesh["primitives"][0], "POSITION"),
                                      before + [0, 0.25, 0], atol=1e-5)
