"""Crash Twinsanity's characters and levels go through Blender, and back into their archives."""

import subprocess

import numpy

from support import ROOT, Glb
from support.packing import PackTest, triangles
from support.surface import corners_of, world_corners
from support.twinsanity import DEMO, batches_of, items_of, members_of

MADE = ROOT.parent / "shared/corpus/twinsanity"


def edit_in_blender(*triples):
    result = subprocess.run(["blender", "--background", "--factory-startup", "--python-exit-code",
                             "1", "--python", ROOT / "tests/corpus/blender_edit.py", "--",
                             *triples], capture_output=True, encoding="utf-8")
    assert result.returncode == 0, result.stdout[-2000:] + result.stderr[-2000:]


def assert_near(actual, expected, tolerance):
    """Each corner of either has one in the other with its triangle, attributes and weights."""
    for key, rows in expected.items():
        assert rows.shape == actual[key].shape, key
        for first, second in (rows, actual[key]), (actual[key], rows):
            for row in first[::7]:
                assert numpy.abs(second - row).max(axis=1).min() < tolerance, (key, row)


class RoundTrips(PackTest):
    def character(self, original, name):
        """Saving again is no edit; stretching keeps the size; new faces come back."""
        path = self.start(original) / name
        old, stretched, spiked = Glb(path), self.folder / "a.glb", self.folder / "b.glb"
        edit_in_blender(path, stretched, "stretch", path, spiked, "stretch,spike",
                        path, path, "resave")
        self.assertNoEdit()
        for edited, more in (stretched, 0), (spiked, 20):
            edited.replace(path)
            growth = self.pack().stat().st_size - original.stat().st_size
            self.assertTrue(more or growth == 0)
            again = self.read_back() / name
            self.assertEqual(Glb(again).triangle_count(), old.triangle_count() + more)
            self.assertEqual(Glb(again).names("animations"), old.names("animations"))
            skins = [{key: rows for key, rows in corners_of(each).items() if "skin" in key[0]}
                     for each in (again, path)]
            self.assertGreaterEqual(len(skins[1]), 2)
            assert_near(*skins, 0.03)

    def test_the_demos_mole(self):
        self.character(DEMO, "Levels/Island/cove.rm2/objects/MOLE.glb")
        old, new = members_of(DEMO), members_of(self.out / DEMO.name)
        name = "Levels\\Island\\cove.rm2"
        self.assertEqual({**new, name: b""}, {**old, name: b""})
        self.assertLessEqual(max(batches_of(items_of(new[name])[11, 4, 0x7D040001], True)[0]), 38)

    def test_the_worm_that_the_communitys_tools_wrote(self):
        if not MADE.exists():
            self.skipTest("there is no corpus")
        self.character(MADE / "variants/island_ntsc.rm2", "objects/WORM.glb")

    def test_new_faces_on_the_island(self):
        original = self.write("cove.sm2", members_of(DEMO)["Levels\\Island\\cove.sm2"])
        path = self.start(original) / "level.glb"
        count, spiked = Glb(path).triangle_count(), self.folder / "spiked.glb"
        edit_in_blender(path, spiked, "spike", path, path, "resave")
        self.assertNoEdit()
        spiked.replace(path)
        self.assertLess(self.pack().stat().st_size, 1.1 * original.stat().st_size)
        self.assertEqual(Glb(self.read_back() / "level.glb").triangle_count(), count + 20)

    def test_objects_scenery_and_collision(self):
        folder = self.start(DEMO) / "Levels/Island"
        level, ground = folder / "cove.sm2/level.glb", folder / "cove.rm2/collision.glb"
        edit_in_blender(level, level, "arrange_island", ground, ground, "spike")
        self.pack("--keep-collision")
        for words in '"MOLE_0_0", moved', '"CRATE_0_3", copied':
            self.assertIn(words, self.result.stdout)
        again = self.read_back() / "Levels/Island/cove.sm2/level.glb"
        self.assertIn("CRATE_0_4", Glb(again).names("nodes"))
        stored, wanted = (numpy.sort(world_corners(each), axis=0) for each in (again, level))
        numpy.testing.assert_allclose(stored, wanted, atol=1e-3)
        again = self.read_back() / "Levels/Island/cove.rm2/collision.glb"
        self.assertEqual(triangles(again), triangles(ground))
