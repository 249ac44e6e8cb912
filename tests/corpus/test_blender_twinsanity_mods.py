"""Whole Crash Twinsanity mods are made in Blender. The mod shows them, and nothing else."""

import shutil
import subprocess

import numpy

from support import ROOT, Glb
from support.packing import PackTest
from support.posing import assert_shows_same, faces_shown, length_of, strays
from support.twinsanity import (ANIMATIONS, BLEND_SKINS, DEMO, LODS, MATERIALS, MESHES, MODELS,
                                OGIS, RIGID_MODELS, SKINS, TEXTURES, items_of, members_of)

MOLE, LEVEL = "Levels/Island/cove.rm2/objects/MOLE.glb", "Levels/Island/cove.sm2/level.glb"
WORM = ROOT.parent / "shared/corpus/twinsanity/variants/island_ntsc.rm2"
MATERIAL, TEXTURE, MODEL, SKIN = ((11, each) for each in (MATERIALS, TEXTURES, MODELS, SKINS))
FACE, RIGID, OGI, ANIMATION = (11, BLEND_SKINS), (11, RIGID_MODELS), (10, OGIS), (10, ANIMATIONS)
SCENERY, PIECES, NEW_MESH = (0,), (4,), [(6, MODELS), (6, MESHES)]

# The model, the edits, the items that change, and those that are new
MODS = [
    (MOLE, "at_25_frames,add_backpack,slow_the_wave", [SKIN, ANIMATION], [TEXTURE, MATERIAL]),
    (MOLE, "hang_lamp_on_head", [MODEL, RIGID, OGI], [MATERIAL]),
    (MOLE, "hang_gear_on_leg", [OGI], [MODEL, RIGID]),
    (MOLE, "tint_gear", [MODEL, MODEL], []),
    (MOLE, "lengthen_neck", [OGI, ANIMATION, ANIMATION], []),
    (MOLE, "scale_armature", [MODEL, MODEL, SKIN, FACE, OGI, ANIMATION, ANIMATION], []),
    (MOLE, "at_25_frames,add_ear", [SKIN, OGI, ANIMATION, ANIMATION], []),
    (MOLE, "slow_the_wave", [ANIMATION], []),
    (MOLE, "at_25_frames,keep_eyes_shut", [ANIMATION], []),
    (LEVEL, "single_out_a_palm", [SCENERY], NEW_MESH),
    (LEVEL, "add_rock", [SCENERY], [(6, TEXTURES), (6, MATERIALS), *NEW_MESH]),
    (LEVEL, "copy_wood_for_the_sign", NEW_MESH, [(6, TEXTURES), (6, MATERIALS)]),
    (LEVEL, "scroll_ground", [(6, MATERIALS)], []),
    (LEVEL, "paint_palms", [(6, MODELS), (6, LODS)], []),
    (LEVEL, "raise_the_boat", [PIECES], []),
]
# A face of this hue comes back. Blender 3.4 scrambles the colours that a mod is compared with.
COLOURS = {"hang_lamp_on_head": (1, 0.73, 0), "tint_gear": (1, 0.53, 0.53),
           "paint_palms": (1, 0, 0)}


def all_items(archive):
    return {(name, *path): item for name, member in members_of(archive).items()
            if name.endswith("m2") for path, item in items_of(member).items()}


def kinds_of(paths):
    return sorted(path[1:3] for path in paths)


class Mods(PackTest):
    def edit_in_blender(self, *jobs):
        result = subprocess.run(
            ["blender", "--background", "--factory-startup", "--python-exit-code", "1", "--python",
             ROOT / "tests/corpus/blender_edit_twinsanity.py", "--", *jobs],
            capture_output=True, encoding="utf-8")
        self.assertEqual(result.returncode, 0, result.stdout[-2000:] + result.stderr[-2000:])

    def assertPlaysAlike(self, path, again):
        for animation in Glb(again).names("animations"):
            length = length_of(path, animation)
            self.assertAlmostEqual(length_of(again, animation), length, delta=1 / 24)
            for share in 0.3, 0.7:
                assert_shows_same(path, again, animation, share * length // 0.04 * 0.04, 0.02)

    def check(self, path, edits, changed, added):
        old, new = all_items(DEMO), all_items(self.pack())
        self.assertNotIn("warning", self.result.stderr)
        again = self.read_back() / path.relative_to(self.work / DEMO.name)
        self.assertPlaysAlike(path, again)
        if edits in COLOURS:
            colours = faces_shown(again, has_paint=True)[:, 3:] + 1e-6
            colours /= colours.max(axis=1, keepdims=True)
            self.assertEqual(strays(numpy.array([COLOURS[edits]]), colours, 0.03), [])
        self.assertEqual(kinds_of(each for each in old if old[each] != new[each]), sorted(changed))
        self.assertEqual(kinds_of(set(new) - set(old)), sorted(added))

    def test_each(self):
        folder = self.start(DEMO)
        self.edit_in_blender(*(word for number, (name, edits, *_) in enumerate(MODS)
                               for word in (folder / name, self.folder / f"{number}.glb", edits)))
        for number, (name, *mod) in enumerate(MODS):
            unedited = (folder / name).read_bytes()
            shutil.copy(self.folder / f"{number}.glb", folder / name)
            with self.subTest(edits=mod[0]):
                self.check(folder / name, *mod)
            (folder / name).write_bytes(unedited)

    def test_the_worm_that_the_communitys_tools_wrote(self):
        if not WORM.exists():
            self.skipTest("there is no corpus")
        path = self.start(WORM) / "objects/WORM.glb"
        self.edit_in_blender(path, path, "at_25_frames,scale_armature,slow_all")
        self.pack()
        self.assertPlaysAlike(path, self.read_back() / "objects/WORM.glb")
