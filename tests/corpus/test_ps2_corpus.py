"""Real PlayStation 2 pictures, and the stand-ins for The Mark of Kri, through the writers."""

import shutil
import unittest

import numpy

from support import ROOT, rgba
from support.ps2 import PackTest

CORPUS = ROOT.parent / "shared/corpus"


@unittest.skipUnless(CORPUS.is_dir(), "there is no corpus")
class Corpus(PackTest):
    def tallies(self, *paths):
        lines = self.json_lines("check", *(CORPUS / path for path in paths))
        return {line["format"]: line for line in lines if line["type"] == "tally"}

    def test_unedited_pictures_give_the_same_bytes(self):
        tallies = self.tallies("ps2/tim2", "ps2/tim2-embedded", "ps2/gs-upload", "ps1/not-tim")
        for name in "ps2-tim2", None:
            self.assertGreater(tallies[name]["pictures"], 100)
            self.assertEqual(tallies[name]["rewritten"], tallies[name]["pictures"])

    def test_unedited_wads_give_the_same_bytes(self):
        tally = self.tallies("kri")["kri-wad"]
        self.assertEqual((tally["files"], tally["rewritten"]), (5, 5))

    def test_textures_within_a_room_of_kingdom_hearts(self):
        self.convert(CORPUS / "ps2/vif/kh1/lm01.ard", "--only", "*.png")
        headerless, in_tim2 = [128] * 3 + [256], [128] * 4 + [256] * 2
        self.assertEqual([len(rgba(self.out / name)) for name in self.outputs()],
                         headerless + in_tim2)

    def test_stale_padding_is_no_picture(self):
        self.convert(CORPUS / "ps2/vif/gta-sa/police_cell_toilet.dff")
        self.assertEqual([name for name in self.outputs() if name.endswith(".png")], [])

    def test_random_edits_come_back(self):
        random = numpy.random.default_rng(5)
        folders = [CORPUS / "ps2" / name for name in ("tim2", "tim2-embedded", "gs-upload")]
        for original in sorted(path for each in folders for path in each.glob("*/*")):
            with self.subTest(original.name):
                shutil.rmtree(self.out, ignore_errors=True)
                self.convert(self.write(original.name, original.read_bytes()))
                name = random.choice([each for each in self.outputs() if each.endswith(".png")])
                colours = rgba(self.out / name)
                pixels = colours.reshape(-1, 4)
                pixels[random.integers(len(pixels), size=300)] = pixels[
                    random.integers(len(pixels), size=300)]
                self.repaint(name, colours)
                self.pack(original.name)
                back = rgba(self.again(original.name) / name)
                self.assertSame(back * (back[..., 3:] > 0), colours * (colours[..., 3:] > 0))
