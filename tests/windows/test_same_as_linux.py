"""The Windows program writes what the native one does, and each packs the work of the other."""

import filecmp
import shutil
import subprocess
import unittest

from support import BUILD, ROOT, SAMPLES, TROWEL, TrowelTest, rgba
from support.packing import paint

CORPUS = ROOT.parent / "shared" / "corpus"
PROGRAMS = {"linux": BUILD / "trowel", "windows": TROWEL}


class SameAsLinux(TrowelTest):
    def run_on(self, system, *arguments):
        """Each system has a folder of its own, so that paths are spelt alike."""
        (self.folder / system).mkdir(exist_ok=True)
        result = subprocess.run([PROGRAMS[system], *arguments], cwd=self.folder / system,
                                capture_output=True, timeout=1800)
        return result.returncode, *(sorted(text.splitlines(keepends=True))
                                    for text in (result.stdout, result.stderr))

    def assertAlike(self, *arguments, status=0):
        linux, windows = (self.run_on(system, *arguments) for system in PROGRAMS)
        self.assertEqual(linux[0], status, linux[2][-5:])
        for theirs, ours in zip(linux, windows):
            self.assertEqual(theirs, ours)

    def assertSameFiles(self, name, at_least):
        linux, windows = (self.folder / system / name for system in PROGRAMS)
        names = self.outputs(linux)
        self.assertGreaterEqual(len(names), at_least)
        self.assertEqual(names, self.outputs(windows))
        _, different, lost = filecmp.cmpfiles(linux, windows, names + ["trowel.json"], False)
        self.assertEqual(different + lost, [])

    def test_the_samples(self):
        inputs = SAMPLES / "demo.cue", SAMPLES / "extra"
        self.assertAlike("convert", *inputs, "--all-palettes", "--json", "-o", "out")
        self.assertSameFiles("out", 200)
        self.assertAlike("ls", "-R", *inputs)
        self.assertAlike("check", *inputs, "--json")

    @unittest.skipUnless(CORPUS.is_dir(), "there is no corpus")
    def test_the_corpus(self):
        self.assertAlike("convert", CORPUS, "--json", "-o", "out", status=1)  # some is refused
        self.assertSameFiles("out", 1000)

    def test_each_packs_the_work_folder_of_the_other(self):
        self.assertAlike("convert", SAMPLES / "demo.cue", "--only", "MENU", "-o", "work")
        for maker, packer in (("linux", "windows"), ("windows", "linux")):
            edits = shutil.copytree(self.folder / maker / "work", self.folder / packer / "edits")
            picture = sorted(edits.rglob("*.png"))[0]
            colours = {tuple(each) for each in rgba(picture).reshape(-1, 4)}
            paint(picture, {(0, 0): max(colours - {tuple(rgba(picture)[0, 0])})})
        for options, count in ((["-o", "mod"], 2), (["--patch", "-o", "patch"], 1)):
            self.assertAlike("pack", SAMPLES / "demo.cue", "edits", *options)
            self.assertSameFiles(options[-1], count)
        self.assertFalse(filecmp.cmp(self.folder / "windows/mod/demo.bin", SAMPLES / "demo.bin"))
