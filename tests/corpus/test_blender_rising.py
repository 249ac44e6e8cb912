"""Metal Gear Rising's characters go through Blender, and back into their archives."""

import shutil
import subprocess

import numpy

from support import ROOT, SAMPLES, Glb, TrowelTest
from support.platinum import Wmb, dat_members
from support.surface import assert_same_surface, corners_of

DIGGER = SAMPLES / "demo/PL/digger.dat"
BODY = ROOT.parent / "shared/corpus/platinum/mgr/testfileforsmu.dat"

# Run in Blender. The tip of the trowel is at rest at x = -0.72, and the walk lowers that arm.
INSPECTION = """
import bpy, numpy, sys
numpy.bool = bool
bpy.ops.wm.read_factory_settings(use_empty=True)
bpy.ops.import_scene.gltf(filepath=sys.argv[-1])
(rig,) = bpy.data.armatures
assert {bone.name for bone in rig.bones} == {"root", *(f"bone{i}" for i in range(12))}
assert sorted(action.name[:11] for action in bpy.data.actions) == ["digger_walk", "digger_wave"]
assert len([image for image in bpy.data.images if image.size[0]]) == 5
bpy.context.scene.frame_set(6)
posed = bpy.data.objects["trowel"].evaluated_get(bpy.context.evaluated_depsgraph_get())
assert min(vertex.co.x for vertex in posed.original.data.vertices) < -0.8
assert min(vertex.co.x for vertex in posed.data.vertices) > -0.7
"""


def blender(*arguments):
    result = subprocess.run(["blender", "--background", "--factory-startup", "--python-exit-code",
                             "1", *arguments], capture_output=True, encoding="utf-8")
    assert result.returncode == 0, result.stdout[-2000:] + result.stderr[-2000:]


class Characters(TrowelTest):
    def glb_of(self, original):
        shutil.rmtree(self.out, ignore_errors=True)
        self.convert(original)
        return next(self.out.rglob("*.glb"))

    def test_blender_imports_the_skin_the_motions_and_the_textures(self):
        blender("--python-expr", INSPECTION, "--", self.glb_of(DIGGER))

    def round_trip(self, original):
        """Saving again is no edit; stretching and new faces come back."""
        path, edited = self.glb_of(original), self.folder / "edited.glb"
        old = corners_of(path)
        blender("--python", ROOT / "tests/corpus/blender_edit.py", "--",
                path, edited, "stretch,spike", path, path, "resave")
        result = self.trowel("pack", original, self.out, "-o", "mod")
        self.assertIn("nothing to pack", result.stderr)

        expected = corners_of(edited.replace(path), ["POSITION"])
        self.trowel("pack", original, self.out, "-o", "mod")
        packed = self.folder / "mod" / original.name
        path = self.glb_of(packed)
        assert_same_surface(corners_of(path, ["POSITION"]), expected, 0.01)

        before, after = (numpy.vstack(list(each.values())) for each in (old, corners_of(path)))
        self.assertEqual(len(after) // 3, len(before) // 3 + 20)
        self.assertAlmostEqual(after[:, 1].max(), 1.5 * before[:, 1].max(), places=4)
        (old_model, *old_rest), (new_model, *new_rest) = (
            [data for _, data in dat_members(each.read_bytes())] for each in (original, packed))
        self.assertEqual(new_rest, old_rest)
        self.assertEqual((Wmb(new_model).bones, Wmb(new_model).materials),
                         (Wmb(old_model).bones, Wmb(old_model).materials))
        self.assertLessEqual(max(map(len, Wmb(new_model).bone_sets)), 48)
        return Glb(path)

    def test_the_demos_robot(self):
        glb = self.round_trip(DIGGER)
        self.assertEqual(glb.names("animations"), ["digger_walk", "digger_wave"])

    def test_a_body_from_the_game(self):
        if not BODY.exists():
            self.skipTest("there is no corpus")
        self.assertEqual(self.round_trip(BODY).triangle_count(), 18202 + 20)
