"""Edited and new materials, and new textures, go back into WMB4 models and scenery."""

import copy
import io

import numpy
from PIL import Image

from support import SAMPLES, rgba
from support.models import ROBOT, ModelTest
from support.packing import paint, triangles


class Materials(ModelTest):
    def setUp(self):
        super().setUp()
        self.load(ROBOT)

    def load(self, original):
        self.open(original)
        self.before = [material["extras"] for material in copy.deepcopy(self.json["materials"])]
        self.material = self.json["materials"][0]

    def extras(self):
        self.back = self.come_back()
        self.assertEqual(len(triangles(self.back.path)), len(triangles(self.glb.path)))
        return [material["extras"] for material in self.back.json["materials"]]

    def copy_material(self, name):
        """A new object shows it."""
        self.json["materials"].append({**copy.deepcopy(self.material), "name": name})
        self.json["meshes"].append({"primitives": [
            {**copy.deepcopy(self.first), "material": len(self.json["materials"]) - 1}]})
        self.lift(self.json["meshes"][-1]["primitives"][0])
        self.add_node({**self.node, "name": "hat", "mesh": len(self.json["meshes"]) - 1})
        return self.json["materials"][-1]

    def add_image(self, colour, size=(32, 16)):
        Image.new("RGBA", size, colour).save(data := io.BytesIO(), "PNG")
        self.json["images"].append({"name": "felt", "mimeType": "image/png",
                                    "bufferView": self.glb.add_view(data.getvalue())})
        self.json["textures"].append({"source": len(self.json["images"]) - 1})
        return {"index": len(self.json["textures"]) - 1}

    def new_pictures(self):
        old = {png.name: rgba(png) for png in self.work.rglob("*.png")}
        new = {png.name: png for png in (self.folder / "again").rglob("*.png")}
        for name, pixels in old.items():
            self.assertSame(rgba(new.pop(name)), pixels)
        return new

    def test_shader_parameters_and_ids(self):
        for original in (ROBOT, SAMPLES / "extra/platinum/post_console.wmb",
                         SAMPLES / "extra/platinum/post_cuttable.wmb",
                         SAMPLES / "extra/platinum/console_room.scr"):
            for change in ({"shader": "ois01_xbceX"}, {"parameters": [0.25, 2, -1, 8]},
                           {"textures": [{"slot": 0, "id": "0badcafe"}]}):
                with self.subTest(original=original.name, change=change):
                    self.load(original)
                    self.material["extras"].update(change)
                    self.assertEqual(self.extras(), [self.before[0] | change, *self.before[1:]])

    def test_what_the_game_cannot_hold_is_refused(self):
        for name, value in (("shader", "x" * 16), ("shader", 3), ("parameters", [1, 2, 3]),
                            ("parameters", "many"), ("textures", [{"slot": 0, "id": "hat"}]),
                            ("gloss", 1)):
            self.material["extras"] = {name: value}
            self.assertRefused(self.material["name"], f'"{name}"')

    def test_a_tint_is_refused_even_beside_a_new_shader(self):
        self.material["extras"]["shader"] = "ois01_xbceX"
        self.material["pbrMetallicRoughness"]["baseColorFactor"] = [1, 0, 0, 1]
        self.assertRefused("tint", "--ignore materials")

    def test_another_materials_picture(self):
        other = self.json["materials"][1]["pbrMetallicRoughness"]["baseColorTexture"]
        self.material["pbrMetallicRoughness"]["baseColorTexture"] = other
        name = self.json["images"][self.json["textures"][other["index"]]["source"]]["name"]
        next(each for each in self.before[0]["textures"] if each["slot"] == 0)["id"] = name
        self.assertEqual(self.extras(), self.before)
        self.assertEqual(self.new_pictures(), {})

    def test_a_copy_with_other_parameters_leaves_its_original_alone(self):
        for name in ("felt", self.material["name"] + ".001"):
            self.load(ROBOT)
            self.copy_material(name)["extras"]["parameters"][0] = 0.125
            self.assertCountEqual(self.extras(),
                                  [*self.before, self.json["materials"][-1]["extras"]])

    def test_a_hat_with_pictures_of_its_own(self):
        hat = self.copy_material("hat")
        hat["pbrMetallicRoughness"]["baseColorTexture"] = self.add_image((255, 0, 0, 255))
        hat["normalTexture"] = self.add_image((0, 0, 255, 136))
        added, = (each for each in self.extras() if each not in self.before)
        ids = {each["slot"]: each["id"] + ".png" for each in added["textures"]}
        new = self.new_pictures()
        self.assertEqual(new.keys(), {ids[0], ids[2]})
        self.assertSame(rgba(new[ids[0]]), numpy.full((16, 32, 4), (255, 0, 0, 255)))
        self.assertSame(rgba(new[ids[2]]), numpy.full((16, 32, 4), (0, 255, 255, 136)))
        self.trowel("check", self.out)
        self.pack("--ignore", "materials", status=1)

    def test_a_material_from_scratch_gets_a_flat_normal_map(self):
        self.assertIn("normalTexture", self.json["materials"][self.first["material"]])
        self.first["material"] = len(self.json["materials"])
        self.json["materials"].append({"name": "Material", "pbrMetallicRoughness": {
            "baseColorTexture": self.add_image((255, 0, 0, 255)), "roughnessFactor": 0.5}})
        self.come_back()
        self.assertEqual(len(self.new_pictures()), 2)

    def test_a_new_picture_beside_a_repainted_one(self):
        hat = self.copy_material("hat")
        hat["pbrMetallicRoughness"]["baseColorTexture"] = self.add_image("red")
        png = next(self.work.rglob(self.json["images"][0]["name"] + ".png"))
        paint(png, {(x, y): (0, 0, 255, 255) for x in range(4) for y in range(4)})
        self.extras()
        self.assertEqual(len(self.new_pictures()), 1)

    def test_a_new_picture_of_a_size_that_the_game_cannot_load(self):
        self.copy_material("hat")["normalTexture"] = self.add_image("blue", (30, 30))
        self.assertRefused('"felt"', "multiples of 4")
