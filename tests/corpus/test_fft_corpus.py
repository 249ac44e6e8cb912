"""The writers of Final Fantasy Tactics sprites and pictures, on the game's own files."""

import re
import unittest

from support import ROOT, indices
from support.fft import STREAM_AT, compressed
from support.nds import save_indexed
from support.packing import PackTest

FFT = ROOT.parent / "shared/sets/more-games/fft"


@unittest.skipUnless(FFT.is_dir(), "there is no corpus")
class Corpus(PackTest):
    def test_unedited_pictures_give_the_same_bytes(self):
        report = self.trowel("check", FFT).stdout
        rows = {name: [int(number) for number in numbers.split()] for name, numbers
                in re.findall(r"^(\S+)((?: +\d+){6}) ", report, re.MULTILINE)}
        for name in "fft-sprite", "fft-sp2", "fft-pictures":
            _, pictures, _, failures, rewritten, _ = rows[name]
            self.assertEqual((failures, rewritten), (0, pictures), name)
        self.assertIn("0 errors, 0 warnings", report)

    def test_an_edit_that_is_undone_gives_the_games_own_stream(self):
        for name in "RAMUZA", "CYOKO", "BEHI", "KANZEN":
            original = FFT / f"BATTLE/{name}.SPR"
            path = self.start(original) / "sheet.png"
            sheet = indices(path)
            self.assertEqual(compressed(sheet[256:456]), original.read_bytes()[STREAM_AT:])
            cleared = sheet.copy()
            cleared[280:330] = 0
            save_indexed(path, cleared)
            first = self.write(f"first/{name}.SPR", self.pack().read_bytes())
            self.assertNotEqual(first.read_bytes(), original.read_bytes())
            save_indexed(self.start(first) / "sheet.png", sheet)
            self.assertEqual(self.pack().read_bytes(), original.read_bytes())

    def test_a_walk(self):
        unit = self.start(FFT / "BATTLE/RAMUZA.SPR", "--frames")
        self.assertEqual((unit / "sequences/006.png").read_bytes().count(b"fcTL"), 8)
