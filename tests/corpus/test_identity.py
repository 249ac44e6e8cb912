"""Over the whole corpus, what nobody edited comes out of its writer as it went in."""

import unittest

from PIL import Image

from support import ROOT, TrowelTest, rgba

CORPUS = ROOT.parent / "shared" / "corpus"


def least_rewritten(tally):
    if tally["format"] == "lemmings-level":  # the whole level is drawn from other files too
        return tally["pictures"] - tally["files"]
    if tally["format"] == "disc-chd":  # its mod is a plain image
        return 0
    if tally["format"] == "disc-cue":  # one sheet, inside an ISO, has no image
        return tally["files"] - 1
    if tally["format"] == "platinum-wmb4":  # other models may be cut into other strips
        return tally["models"]
    is_container = tally["pictures"] + tally["models"] == 0
    return tally["files"] if is_container else tally["pictures"]


@unittest.skipUnless(CORPUS.is_dir(), "there is no corpus")
class Identity(TrowelTest):
    def test_each_picture_encodes_and_each_container_rebuilds_to_the_same_bytes(self):
        lines = self.json_lines("check", CORPUS, status=1)  # some files must be refused
        problems = [line for line in lines if line["type"] == "problem"]
        self.assertEqual([each for each in problems if "writing it back" in each["text"]], [])
        writers = {each["name"] for each in self.json_lines("formats") if each["write"]} | {None}
        tallies = [line for line in lines if line["type"] == "tally" and line["format"] in writers]
        self.assertGreater(len(tallies), 20)
        for tally in tallies:
            with self.subTest(format=tally["format"]):
                self.assertGreaterEqual(tally["rewritten"], least_rewritten(tally))

    def test_pictures_that_were_only_saved_again_are_no_edits(self):
        for folder in ("ps1/fft", "ps1/tim"):
            self.trowel("convert", CORPUS / folder, "--all-palettes", "-o", folder)
            for path in (self.folder / folder).rglob("*.png"):
                Image.fromarray(rgba(path)).save(path, compress_level=0)
            result = self.trowel("pack", CORPUS / folder, folder, "--dry-run")
            self.assertRegex(result.stderr, r"\Atrowel: nothing in .* differs .*\n\Z")
