"""Saving recipes, applying them, and naming their mistakes."""

import json
from pathlib import Path

from support import SAMPLES, Glb, TrowelTest
from support.engines import TOPOLOGIES, Engine

STORED = Path(__file__).parent / "stored/recipe-1.json"
EXTRA = SAMPLES / "extra/scan"
LIGHTHOUSE = SAMPLES / "demo/PS2/LIGHTHSE.BIN"


def recipe(*readings, layout="62u 68 62u", **more):
    return {"version": 1, "layouts": [{"layout": layout, "readings": list(readings), **more}]}


class Recipes(TrowelTest):
    def model(self, source, text=None):
        self.out = self.folder / f"out{len(list(self.folder.iterdir()))}"
        self.result = self.convert(source,
                                   *(["--recipe", self.write("recipe.json", text)] if text else []))
        return next(self.out.rglob("*.glb"))

    def test_version_1(self):
        models = [Glb(self.model(source, STORED.read_text())) for source in
                  (EXTRA / "INDICES.BIN", EXTRA / "RECORDS.BIN", EXTRA / "REFERENCES.BIN",
                   LIGHTHOUSE)]
        self.assertEqual([each.triangle_count() for each in models], [28, 14, 8, 544])
        node = models[0].json["nodes"][0]
        self.assertEqual((node["scale"], round(node["rotation"][0], 3)), ([1, 2, 1], -0.707))
        self.assertEqual(set(models[3].primitives()[0]["attributes"]), {"POSITION", "COLOR_0"})
        self.assertIn("KHR_materials_unlit", models[3].json["extensionsUsed"])

    def test_a_saved_recipe_gives_the_same_bytes(self):
        for seed, topology in enumerate(sorted(set(TOPOLOGIES))):
            with self.subTest(topology):
                source = self.write("in", Engine(seed, topology=topology).data)
                self.trowel("scan", source, "--save-recipe", "saved.json", "--force")
                self.assertEqual(self.model(source,
                                            (self.folder / "saved.json").read_text()).read_bytes(),
                                 self.model(source).read_bytes())

    def test_one_model_turns_whole_and_no_other(self):
        data = LIGHTHOUSE.read_bytes()
        source = self.write("two.bin", data + bytes(1 << 16) + data)

        def rotations(*models):
            text = json.dumps({"version": 2, "models": models})
            self.model(source, text)
            return [{round(node.get("rotation", [0])[0], 3) for node in Glb(path).json["nodes"]}
                    for path in sorted(self.out.rglob("*.glb"))]

        second = self.json_lines("scan", source)[1]["path"].split("/")[-1]
        self.assertEqual(rotations({"file": "*.bin", "up": "z"}), [{-0.707}, {-0.707}])
        self.assertEqual(rotations({"file": "two.bin", "up": "y"},
                                   {"file": "other.bin", "up": "z"},
                                   {"file": "TWO.BIN", "name": second, "up": "Z"}), [{0}, {-0.707}])
        self.trowel("scan", source, "--recipe", "recipe.json", "--save-recipe", "saved.json")
        self.assertEqual(json.loads((self.folder / "saved.json").read_text())["models"][-1],
                         {"file": "TWO.BIN", "name": second, "up": "z"})

    def test_a_corrected_recipe_is_not_overwritten(self):
        self.write("saved.json", "mine")
        self.assertIn("--force",
                      self.trowel("scan", LIGHTHOUSE, "--save-recipe", "saved.json").stderr)
        self.assertEqual((self.folder / "saved.json").read_text(), "mine")

    def test_each_runner_up_is_a_recipe(self):
        lines = [line for line in self.json_lines("scan", EXTRA / "INDICES.BIN", "--readings")
                 if line["type"] == "reading"]
        self.assertEqual([line["chosen"] for line in lines], [True, False, False, False])
        for line in lines:
            self.write("recipe.json", json.dumps({"version": 1, "layouts": [line["item"]]}))
            find = self.json_lines("scan", EXTRA / "INDICES.BIN", "--recipe", "recipe.json")[0]
            self.assertIn(line["text"], find["reading"])

    def test_as_people_type_and_save(self):
        clean = json.dumps(recipe({"position": "b.xyz", "indices": {"at": "c.x", "mask": 127}}),
                           indent=1)
        typed = "\ufeff" + clean.upper().replace("\n", "\r\n")
        typed = typed.replace("127", '"0x7f"').replace("68 ", " 68  ")
        source = EXTRA / "INDICES.BIN"
        self.assertEqual(self.model(source, typed).read_bytes(),
                         self.model(source, clean).read_bytes())

    def test_a_reading_that_fits_nothing(self):
        path = self.write("recipe.json",
                          json.dumps(recipe({"position": "b.xyz", "lengths": "c.x"})))
        self.assertIn('no reading that the recipe has for the layout "62u 68 62u" fits',
                      self.convert(EXTRA / "INDICES.BIN", "--recipe", path, status=1).stderr)

    def test_mistakes(self):
        fine = {"position": "b.xyz"}
        first = "layouts[0].readings[0]"
        for wrong, message in [
            ('{"version": 1,\n"layouts": [,]}', "line 2"),
            ([], "must be an object"),
            ({"layouts": []}, '"version" is missing'),
            ({"version": 99, "new": 1}, "99 is for a later Trowel"),
            ({"version": 1, "layouts": {}}, "layouts: must be a list"),
            ('{"version": 1, "layouts": [], "Layouts": []}', "is given twice"),
            ({"version": 1, "layouts": recipe()["layouts"] * 2}, "layouts[1]: the layout"),
            (recipe(layout="63"), "layouts[0].layout: must list"),
            (recipe(scale=0), "layouts[0].scale: must be a number other than 0"),
            (recipe(up="x"), 'layouts[0].up: must be "y" or "z"'),
            (recipe(*[fine] * 9), "at most 8"),
            (recipe({}), f'{first}: "position" is missing'),
            (recipe({**fine, "colour": "b.xyz"}), f'{first}: no key is called "colour"'),
            (recipe({"position": "d.xyz"}), f"{first}.position: the layout has no array d"),
            (recipe({"position": "b.yzw"}), "array b has no w"),
            (recipe({"position": "b.xy"}), "must name 3 numbers"),
            (recipe({"position": "b1.xyz"}), "row 1 is past the records"),
            (recipe({**fine, "runs_on": "yes"}), f"{first}.runs_on: must be true or false"),
            (recipe({**fine, "runs": {"count": "x"}}), "must have a header"),
            (recipe({**fine, "copies": ["b.xy"]}), 'only with "slots"'),
            (recipe({**fine, "indices": "c.x", "slots": "c.x"}), "but not both"),
            (recipe({**fine, "indices": {"at": "c.x", "step": 0}}),
             "indices.step: must be a whole number from 1"),
            (recipe({**fine, "flag": {"at": "c.x", "mask": 1, "value": 2}}), "outside the mask"),
        ]:
            with self.subTest(message):
                self.write("recipe.json", wrong if isinstance(wrong, str) else json.dumps(wrong))
                errors = self.convert(LIGHTHOUSE, "--recipe", "recipe.json", status=1).stderr
                self.assertIn("recipe.json: ", errors)
                self.assertIn(message, errors)
                self.assertFalse(self.out.exists())
