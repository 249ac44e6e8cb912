"""The output folder: its record, the user's edits, and writes that fail."""

import json
import os
import resource
import shutil
import subprocess

from support import SAMPLES, TROWEL, TrowelTest, rgba
from support.ps1 import SMALL, TWO_PALETTES


class Output(TrowelTest):
    def setUp(self):
        super().setUp()
        self.source = self.write("a.tim", TWO_PALETTES)
        self.picture = self.out / "a.tim.png"

    def runs(self):
        record = json.loads((self.out / "trowel.json").read_text())
        self.assertEqual(record["version"], 1)
        return record["runs"]

    def test_the_record_has_each_output_with_its_options(self):
        self.convert(self.source, "--opaque")
        self.convert(self.write("b.tim", SMALL))
        self.assertEqual([(run["options"]["opaque"], each["file"], each["source"])
                          for run in self.runs() for each in run["outputs"]],
                         [(True, "a.tim.png", "a.tim/000"), (False, "b.tim.png", "b.tim/000")])

    def test_a_second_run_touches_nothing(self):
        self.convert(self.source)
        before = self.picture.stat().st_ino
        self.assertIn("1 file already up to date", self.convert(self.source).stdout)
        self.assertEqual(self.picture.stat().st_ino, before)

    def test_its_own_files_are_replaced(self):
        self.convert(self.source)
        self.convert(self.source, "--opaque")
        self.assertEqual(rgba(self.picture)[0, 0, 3], 255)
        self.assertEqual(len(self.runs()), 1)

    def test_an_edit_stays_until_forced(self):
        self.convert(self.source)
        recorded = self.runs()
        self.picture.write_bytes(b"my edit")
        self.assertIn("left alone", self.convert(self.source, "--opaque").stderr)
        self.assertEqual(self.picture.read_bytes(), b"my edit")
        self.assertEqual(self.runs(), recorded)
        self.convert(self.source, "--force")
        self.assertEqual(rgba(self.picture).shape, (1, 4, 4))

    def test_a_stranger_stays_on_every_run(self):
        self.write("out/a.tim.png", b"mine")
        for _ in range(2):
            self.assertIn("left alone", self.convert(self.source).stdout)
        self.assertEqual(self.picture.read_bytes(), b"mine")

    def test_a_record_that_an_editor_saved_again(self):
        self.convert(self.source)
        text = json.dumps({"version": 1, "runs": self.runs()}, indent=2)
        self.write("out/trowel.json", "\ufeff" + text.replace("\n", "\r\n"))
        self.assertEqual(self.convert(self.source, "--opaque").stderr, "")

    def test_a_damaged_or_newer_record_is_not_lost(self):
        for text, words in (('{"version": 1,\n"runs": [', "line 2"), ("[]", "lacks its"),
                            ('{"version": 1, "runs": [{}]}', 'no "outputs"'),
                            ('{"version": 1, "runs": [{"outputs": [{}]}]}', "lacks its file"),
                            ('{"version": 2}', "a newer Trowel")):
            record = self.write("out/trowel.json", text)
            self.assertIn(words, self.convert(self.source, status=1).stderr)
            self.assertEqual(record.read_text(), text)
        self.write("out/trowel.json", "{")
        self.convert(self.source, "--force")
        self.assertEqual(len(self.runs()), 1)

    def test_an_output_that_would_collide_with_the_input_is_refused(self):
        self.write("game/chain.bin", SMALL * 2)
        for arguments in ("game/chain.bin -o game", "game -o game", "game -o ."):
            self.assertIn("collide", self.trowel("convert", *arguments.split(), status=2).stderr)
        self.assertEqual(self.outputs(self.folder), ["a.tim", "game/chain.bin"])

    def test_an_output_within_the_input_is_not_converted_again(self):
        self.write("game/a.tim", SMALL)
        self.write("game/work/old.tim", SMALL)
        self.trowel("convert", "game", "-o", "game/work")
        self.assertEqual(self.outputs(self.folder / "game/work"), ["game/a.tim.png", "old.tim"])

    def test_a_write_that_fails_leaves_no_part_and_stops_no_other(self):
        def quota():
            resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))

        result = self.convert(SAMPLES / "demo/MENU/TITLE.TIM", self.source, status=1,
                              preexec_fn=quota)
        self.assertIn("TITLE.TIM.png: File too large", result.stderr)
        self.assertEqual(self.outputs(), ["a.tim.png"])

    def test_a_listing_to_a_full_disk(self):
        with open("/dev/full", "w") as full:
            result = subprocess.run([TROWEL, "ls", self.source], stdout=full,
                                    stderr=subprocess.PIPE, text=True)
        self.assertEqual(result.returncode, 1)
        self.assertIn("No space left", result.stderr)

    def test_an_unwritable_folder(self):
        self.out.mkdir(0o555)
        self.folder.chmod(0o755)
        program = shutil.copy(TROWEL, self.folder)
        nobody = {"user": 65534} if os.getuid() == 0 else {}  # root may write anywhere
        result = subprocess.run([program, "convert", self.source, "-o", self.out],
                                capture_output=True, text=True, **nobody)
        self.assertEqual(result.returncode, 1)
        self.assertIn(f"cannot write in {self.out}: Permission denied", result.stderr)
