"""The add-on is installed from its zip, and makes mods of the samples."""

import io
import json
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import numpy
from numpy.testing import assert_allclose
from PIL import Image

from support import ROOT, SAMPLES, TROWEL, Glb, TrowelTest

GAME = SAMPLES / "extra/platinum/game.cpk"
ROBOT = "PL/digger.dat/digger.wmb"


class AddOn(TrowelTest):
    @classmethod
    def setUpClass(cls):
        scratch = tempfile.TemporaryDirectory()
        cls.addClassCleanup(scratch.cleanup)
        cls.home = Path(scratch.name)
        (cls.home / "ゲーム 1").mkdir()
        for name in ("demo.cue", "demo.bin"):
            shutil.copy(SAMPLES / name, cls.home / "ゲーム 1")
        shutil.copy(GAME, cls.home)
        subprocess.run([ROOT / "blender/make-zip", cls.home / "addon.zip"], check=True)
        result = subprocess.run(
            ["blender", "--background", "--factory-startup", "--python-exit-code", "1", "--python",
             ROOT / "tests/corpus/blender_use_addon.py", "--", cls.home / "addon.zip", TROWEL,
             cls.home], capture_output=True, encoding="utf-8",
            env={**os.environ, "HOME": str(cls.home), "XDG_CONFIG_HOME": str(cls.home)})
        assert result.returncode == 0, result.stdout[-2000:] + result.stderr[-2000:]
        cls.seen = json.loads((cls.home / "seen.json").read_text())

    def model(self, path):
        shutil.rmtree(self.out, ignore_errors=True)
        self.convert(path)
        return Glb(next(self.out.rglob("*.glb")))

    def test_a_disc_is_browsed_level_by_level_or_all_at_once(self):
        top, folder, file, every = self.seen["levels"]
        self.assertIn(["level:PL", "PL"], top)
        self.assertEqual(folder[1:], [["level:", ".."], ["level:PL/digger.dat", "digger.dat"]])
        self.assertEqual(file[2:], [[f"model:{ROBOT}/model", "model"]])
        self.assertEqual(every[1:], [[f"model:{ROBOT}/model", "digger.dat/digger.wmb/model"]])

    def test_frame_rate_colours_and_alpha(self):
        self.assertEqual(self.seen["robot"], [60, "Standard", ["CHANNEL_PACKED"]])
        self.assertEqual(self.seen["mole"], 25)

    def test_unedited_models_in_one_file_are_no_mod(self):
        for name in ("mole", "level", "robot"):
            self.assertEqual(self.seen[f"unedited {name}"], "FINISHED")
        self.assertEqual(self.outputs(self.home / "unedited"), [])

    def test_each_failure_is_a_message_with_its_cause(self):
        for step, words in (("no model", "File > Import"), ("no program", "does not run"),
                            ("no such model", "nobody.dat"), ("too large", "--grow"),
                            ("refused", '"weight"')):
            self.assertIn(words, self.seen[step])
            self.assertNotIn("Traceback", self.seen[step])
        self.assertEqual(self.seen["scenes"], 1)
        self.assertEqual(list((self.home / "refused-work").rglob("*.glb*")), [])

    def test_a_hat_with_its_own_texture_on_a_bone(self):
        self.assertEqual(self.seen["disc"], "FINISHED")
        old, new = (self.model(each / "demo.cue" / ROBOT) for each in (SAMPLES, self.home / "disc"))
        self.assertEqual(new.triangle_count(), old.triangle_count() + 12)
        (hat,) = (each for each in new.primitives() if len(new.accessor(each["indices"])) == 36)
        places, joints = (new.accessor(hat["attributes"][key]) for key in ("POSITION", "JOINTS_0"))
        assert_allclose([places.min(0), places.max(0)], [[-0.1, 1.9, -0.1], [0.1, 2.1, 0.1]],
                        atol=1e-4)
        (joint,) = set(joints[:, 0])
        self.assertEqual(new.names("nodes")[new.json["skins"][0]["joints"][joint]], "bone3")
        use = new.json["materials"][hat["material"]]["pbrMetallicRoughness"]["baseColorTexture"]
        image = new.json["images"][new.json["textures"][use["index"]]["source"]]
        self.assertEqual(Image.open(io.BytesIO(new.view(image["bufferView"]))).convert("RGB")
                         .getcolors(), [(256, (255, 0, 0))])

    def test_a_retimed_motion_and_a_new_one(self):
        old, new = ({each["name"]: max(glb.accessor(sampler["input"]).max()
                                       for sampler in each["samplers"]) * 60
                     for each in glb.json["animations"]}
                    for glb in (self.model(each / "demo.cue" / ROBOT)
                                for each in (SAMPLES, self.home / "disc")))
        self.assertEqual(list(new), ["digger_walk", "digger_wave", "digger_jump"])
        assert_allclose(list(new.values()),
                        [2 * old["digger_walk"], old["digger_wave"], old["digger_wave"]], atol=0.01)

    def test_a_second_model_joins_the_mod_with_its_painted_vertices(self):
        self.assertEqual(self.seen["second model"], "FINISHED")
        mole = self.model(
            self.home / "disc/demo.cue/CRASH6/CRASH.BD/Levels/Island/cove.rm2/objects/MOLE")
        colours = numpy.vstack([mole.accessor(each["attributes"]["COLOR_0"])
                                for each in mole.primitives() if "COLOR_0" in each["attributes"]])
        assert_allclose(colours[:, :3], [[0.5, 0, 0]] * len(colours), atol=0.02)

    def test_a_moved_crate(self):
        self.assertEqual(self.seen["room"], "FINISHED")
        old, new = (self.model(each / "r1/r100.dat/r100.scr")
                    for each in (GAME, self.home / "room/game.cpk"))
        self.assertEqual(new.binary, old.binary)
        for before, after in zip(old.json["nodes"], new.json["nodes"]):
            shift = numpy.subtract(*(each.get("translation", [0] * 3) for each in (after, before)))
            assert_allclose(shift, [2 * (before["name"] == self.seen["crate"]), 0, 0], atol=1e-6)
