"""All that a glTF file holds is compared: each difference is stored, or refused by name."""

import base64
import io
import json
import shutil
import struct

import numpy
from PIL import Image

from support import SAMPLES, rgba
from support.models import ISLAND, POST, ROBOT, ModelTest
from support.packing import EditableGlb, paint, triangles

LINKED = SAMPLES / "extra/twinsanity/linked/CRASH.BD"


def png_of(colour, size):
    Image.new("RGB", size, colour).save(data := io.BytesIO(), "PNG")
    return data.getvalue()


class RobotTest(ModelTest):
    def setUp(self):
        super().setUp()
        self.open(ROBOT)
        self.material = self.json["materials"][0]
        self.colour = self.material["pbrMetallicRoughness"]

    def named(self, name):
        return next(node for node in self.json["nodes"] if node["name"] == name)

    def assertOnlyIgnorable(self, kind, *phrases):
        """It is refused beside a harmless edit, and --ignore lets that one through."""
        self.lift(self.first)
        self.assertRefused(*phrases, f"--ignore {kind}")
        self.assertEqual(triangles(self.come_back("--ignore", kind).path), triangles(self.glb.path))


class Skeletons(RobotTest):
    def test_a_moved_armature(self):
        self.json["scenes"][0]["nodes"].remove(0)
        self.add_node({"name": "Armature", "translation": [1, 0, 0], "children": [0]})
        self.assertRefused('the bone "root" has moved', "--ignore bones")

    def test_a_bone_with_another_parent(self):
        self.named("root")["children"] += self.named("bone3").pop("children")
        self.assertRefused('"bone4" has another parent')

    def test_a_posed_root_is_no_edit(self):
        self.named("root").update(translation=[1, 2, 3], rotation=[0.6, 0, 0, 0.8])
        self.assertNoEdit()

    def test_a_renamed_object(self):
        self.named("trowel")["name"] = "spade"
        self.assertOnlyIgnorable("names", '"trowel" is renamed to "spade"')

    def test_a_new_property(self):
        self.named("trowel")["extras"] = {"damage": 3}
        self.assertOnlyIgnorable("properties", '"damage"')


class Animations(RobotTest):
    def sampler(self, path):
        animation = self.json["animations"][0]
        channel = next(each for each in animation["channels"] if each["target"]["path"] == path)
        sampler = animation["samplers"][channel["sampler"]]
        return sampler, self.glb.accessor(sampler["input"]), self.glb.accessor(sampler["output"])

    def test_raised_keys_can_be_left_out(self):
        sampler, _, values = self.sampler("translation")
        sampler["output"] = self.glb.add((values + [0, 0.3, 0]).astype("<f4"))
        self.pack("--ignore", "animations")
        self.assertIn("nothing to pack", self.result.stderr)

    def test_a_new_one_can_be_left_out(self):
        self.json["animations"].append({**self.json["animations"][0], "name": "dance"})
        self.assertIn("dance", self.come_back().names("animations"))
        self.pack("--ignore", "animations")
        self.assertIn("nothing to pack", self.result.stderr)

    def test_resampled_or_absent_is_no_edit(self):
        sampler, times, values = self.sampler("translation")
        frames = numpy.arange(0, times.max(), 1 / 24, dtype="<f4")
        columns = [numpy.interp(frames, times[:, 0], each) for each in values.T]
        sampler.update(input=self.glb.add(frames[:, None]),
                       output=self.glb.add(numpy.stack(columns, axis=1).astype("<f4")))
        self.json["animations"][0]["name"] += "_Armature"
        del self.json["animations"][1], self.material["extras"]
        self.assertNoEdit()


class Materials(RobotTest):
    def test_each_setting(self):
        edits = {
            "tint": lambda: self.colour.update(baseColorFactor=[1, 0, 0, 1]),
            "alpha mode": lambda: self.material.update(alphaMode="BLEND"),
            "backface culling": lambda: self.material.update(doubleSided=True),
            "metallic": lambda: self.colour.update(metallicFactor=1),
            "emission": lambda: self.material.update(emissiveFactor=[0, 1, 0]),
            "lost its normal map": lambda: self.material.pop("normalTexture"),
            "UV mapping": lambda: self.colour["baseColorTexture"].update(
                extensions={"KHR_texture_transform": {"scale": [2, 2]}}),
        }
        for words, edit in edits.items():
            with self.subTest(words=words):
                self.setUp()
                edit()
                self.assertRefused(self.material["name"], words, "--ignore materials")

    def test_the_mapping_and_the_uv_map_that_a_material_names(self):
        uvs = self.glb.get(self.first, "TEXCOORD_0")
        for each in self.glb.primitives():
            self.glb.set(each, "TEXCOORD_2", self.glb.get(each, "TEXCOORD_0") / 4)
        use = {"texCoord": 2, "extensions": {
            "KHR_texture_transform": {"scale": [2, 1], "offset": [0.5, 0]}}}
        self.material["normalTexture"] = {"index": 1, **use}
        self.colour["baseColorTexture"].update(use)
        back = self.come_back()
        numpy.testing.assert_allclose(back.get(back.primitives()[0], "TEXCOORD_0"),
                                      uvs * [0.5, 0.25] + [0.5, 0], atol=0.002)


class Exporters(RobotTest):
    def test_a_gltf_with_a_bin_an_image_file_and_a_data_uri(self):
        self.lift(self.first)
        self.glb.save()
        expected = triangles(self.glb.path)
        png = next(self.work.rglob(self.json["images"][0]["name"] + ".png"))
        red = base64.b64encode(png_of("red", rgba(png).shape[1::-1])).decode()
        self.json["images"][0] = {"uri": "data:image/png;base64," + red}
        (self.glb.path.parent / "a b.png").write_bytes(
            self.glb.view(self.json["images"][1].pop("bufferView")))
        self.json["images"][1]["uri"] = "a%20b.png"
        self.json["buffers"][0]["uri"] = "data.bin"
        (self.glb.path.parent / "data.bin").write_bytes(self.glb.binary)
        self.glb.path.with_suffix(".gltf").write_text(json.dumps(self.json))
        self.glb.path.unlink()
        self.glb.save = lambda: None
        self.assertEqual(triangles(self.come_back().path), expected)
        self.assertSame(rgba(self.folder / "again" / png.relative_to(self.work))[0, 0, :3],
                        [255, 0, 0])

    def test_webp_and_unknown_extensions_are_refused_by_name(self):
        self.json["textures"][0] = {"extensions": {"EXT_texture_webp": {"source": 0}}}
        self.assertRefused("WebP", self.json["images"][0]["name"], "Automatic")
        self.json["extensionsRequired"] = ["KHR_texture_basisu"]
        self.assertRefused("KHR_texture_basisu")

    def test_white_first_colours_are_only_a_filler(self):
        for each in self.glb.primitives():
            each["attributes"]["COLOR_1"] = each["attributes"]["COLOR_0"]
            white = numpy.full(self.glb.get(each, "COLOR_0").shape, 255, "u1")
            self.glb.set(each, "COLOR_0", white, normalized=True)
        self.assertNoEdit()

    def test_uvs_or_colours_on_a_mesh_that_has_none(self):
        for name, width, words in (("TEXCOORD_0", 2, "has UVs"), ("COLOR_0", 4, "vertex colours")):
            self.open(ISLAND, "collision.glb")
            self.assertNotIn(name, self.first["attributes"])
            count = len(self.glb.get(self.first, "POSITION"))
            self.glb.set(self.first, name, numpy.full((count, width), 0.5, "<f4"))
            self.assertRefused(words)

    def test_instances(self):
        self.open(SAMPLES / "extra/twinsanity/bare/hat.model")
        faces = numpy.array(triangles(self.glb.path))
        places = self.glb.add(numpy.array([[0, 0, 0], [4, 0, 0]], "<f4"))
        self.node["extensions"] = {
            "EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": places}}}
        numpy.testing.assert_allclose(triangles(self.come_back().path),
                                      [*faces, *(faces + [4, 0, 0])], atol=2e-4)

    def test_shape_keys_in_another_order(self):
        self.open(SAMPLES / "extra/twinsanity/bare/face.blendskin")
        for each in self.glb.primitives():
            each["targets"].reverse()
        self.pack()
        self.assertIn("new morphs", self.result.stdout)
        self.json["meshes"][0]["extras"]["targetNames"].reverse()
        self.assertNoEdit()

    def test_a_scanned_mesh_as_one_strip_with_degenerate_joins(self):
        self.open(SAMPLES / "demo/PS2/LIGHTHSE.BIN")
        faces = self.glb.faces(self.first)
        self.glb.set_faces(self.first, faces[:, [0, 0, 0, 1, 2, 2]])
        self.first["mode"] = 5
        self.assertNoEdit()

    def test_either_of_two_faces_on_the_same_vertices_may_be_dropped(self):
        self.open(POST)
        faces = self.glb.faces(self.first)
        self.glb.set_faces(self.first, [*faces, faces[14, ::-1]])
        shutil.copy(self.pack(), both := self.folder / POST.name)
        for side in (14, -1):
            faces = self.open(both).faces(self.first)
            self.glb.set_faces(self.first, numpy.delete(faces, side, axis=0))
            self.assertNoEdit()


class Agreement(ModelTest):
    def places(self, glb, name):
        mesh = glb.json["meshes"][glb.names("meshes").index(name)]
        return numpy.vstack([glb.get(each, "POSITION") for each in mesh["primitives"]])

    def with_all_lods(self):
        self.read_back("--all-lods")
        return EditableGlb(self.folder / "again" / self.glb.path.relative_to(self.work))

    def test_the_shadow_follows_a_wider_body(self):
        shadow = self.places(self.open(ROBOT, options=["--all-lods"]), "body_shadow")
        for options in ([], ["--all-lods"]):
            self.open(ROBOT, options=options)
            for each in self.json["meshes"][0]["primitives"]:
                self.glb.set(each, "POSITION",
                             self.glb.get(each, "POSITION") * numpy.float32([1.5, 1, 1]))
            self.pack()
            numpy.testing.assert_allclose(self.places(self.with_all_lods(), "body_shadow"),
                                          shadow * [1.5, 1, 1], atol=1e-4)

    def test_a_glb_with_or_without_all_lods_fits_either_record(self):
        for first, second in ([[], ["--all-lods"]], [["--all-lods"], []]):
            for original, name in ((ROBOT, "*.glb"), (ISLAND, "level.glb")):
                earlier = self.open(original, name, first)
                self.open(original, name, second)
                self.glb = earlier
                self.assertNoEdit()

    def test_distant_scenery_follows(self):
        def distant(glb):
            group = next(node for node in glb.json["nodes"] if node["name"] == "lod1")
            return glb.json["nodes"][group["children"][0]]

        far = distant(self.open(ISLAND, "level.glb", ["--all-lods"]))
        near = next(node for node in self.json["nodes"]
                    if node.get("translation") == far["translation"])
        self.lift(self.json["meshes"][near["mesh"]]["primitives"][0], 0)
        self.pack("--keep-collision")
        self.assertEqual(distant(self.with_all_lods())["name"], near["name"])

    def test_ground_with_collision_on_it(self):
        self.open(ISLAND, "level.glb")
        self.lift(self.first)
        self.assertRefused("collision lies on", "--keep-collision")
        self.pack("--keep-collision")
        self.assertIn("collision keeps its old shape", self.result.stdout)

    def test_collision_that_cannot_be_read_gets_a_note(self):
        self.open(SAMPLES / "extra/platinum/console_room.scr")
        self.lift(self.first)
        self.pack()
        self.assertIn("collision, which Trowel cannot read", self.result.stdout)

    def test_identical_textures_change_in_every_chunk(self):
        self.open(LINKED)
        copies = sorted(self.work.rglob("7d000001.png"))
        same = [path for path in copies if path.read_bytes() == copies[0].read_bytes()]
        self.assertGreater(len(same), 1)
        colour = rgba(same[0])[0, 0]
        y, x = numpy.argwhere((rgba(same[0]) != colour).any(axis=2))[0]
        paint(same[0], {(x, y): colour})
        self.come_back()
        for path in copies:
            self.assertSame(rgba(self.folder / "again" / path.relative_to(self.work)),
                            rgba(same[0] if path in same else path))

    def test_sounds_with_the_ids_of_a_chunk_are_no_level(self):
        table = b"".join(struct.pack("<3I", 96 + 22 * id, 22, id) for id in range(7))
        sounds = self.write("Frontend.bin", struct.pack("<3I", 0x10001, 7, 154) + table
                            + struct.pack("<I18x", 3) * 7)
        self.assertNotIn("twinsanity", self.trowel("info", sounds).stdout.lower())
