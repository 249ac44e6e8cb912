"""The game's motions, materials and placements come out of the writers as they went in.

An unedited file never reaches a writer. So all are edited, and in the mod all are edited back.
"""

import shutil
import unittest

import numpy

from support import ROOT
from support.models import ModelTest

PLATINUM = ROOT.parent / "shared/corpus/platinum"
CHARACTERS = [*sorted(PLATINUM.glob("mgr/[pe][lm]/*.dat")), PLATINUM / "mgr/testfileforsmu.dat"]


@unittest.skipUnless(PLATINUM.is_dir(), "there is no corpus")
class ThereAndBack(ModelTest):
    def assertUndone(self, original, edit, undo):
        self.open(original)
        edit()
        (self.folder / "mod").mkdir(exist_ok=True)
        mod = self.folder / shutil.copy(self.pack(), self.folder / "mod")
        self.assertTrue(mod.read_bytes() != original.read_bytes())
        self.open(mod)
        undo()
        self.assertTrue(self.pack().read_bytes() == original.read_bytes())

    def ends(self):
        return [max(self.glb.accessor(sampler["input"]).max() for sampler in each["samplers"])
                for each in self.json.get("animations", [])]

    def end_at(self, ends):
        """Changes only the final hold of each."""
        for animation, end in zip(self.json["animations"], ends):
            sampler = animation["samplers"][0]
            times, values = (self.glb.accessor(sampler[key]) for key in ("input", "output"))
            count = (times < end - 0.001).sum()
            sampler.update(input=self.glb.add(numpy.vstack([times[:count], [[end]]], dtype="<f4")),
                           output=self.glb.add(values[[*range(count), min(count, len(times) - 1)]]))

    def test_motions(self):
        count = 0
        for original in CHARACTERS:
            self.open(original)
            ends = self.ends()
            count += len(ends)
            with self.subTest(original=original.name):
                if ends:
                    self.assertUndone(original, lambda: self.end_at(numpy.add(ends, 1)),
                                      lambda: self.end_at(ends))
        self.assertGreaterEqual(count, 16)

    def mirror_materials(self):
        for material in self.json["materials"]:
            extras = material["extras"]
            extras.update(shader=extras["shader"][:-1] + extras["shader"][-1].swapcase(),
                          parameters=extras["parameters"][::-1], textures=extras["textures"][::-1])

    def test_materials(self):
        for original in CHARACTERS:
            with self.subTest(original=original.name):
                self.assertUndone(original, self.mirror_materials, self.mirror_materials)

    def test_placements(self):
        def rise(height):
            for top in self.json["scenes"][0]["nodes"]:
                self.json["nodes"][top].setdefault("translation", [0, 0, 0])[1] += height

        self.assertUndone(PLATINUM / "made-with-peers/m2b/two_models.scr", lambda: rise(4),
                          lambda: rise(-4))
