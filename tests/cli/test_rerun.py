"""A second `convert` does only what is new, and notices every change."""

import json
import os
import re
import shutil
import signal
import subprocess
import time
import unittest

from support import IS_WINDOWS, SAMPLES, TROWEL, TrowelTest, indices
from support.iso import make_iso
from support.packing import EDITED, set_indices
from support.ps1 import NIBBLES, SMALL, tim


class RerunTest(TrowelTest):
    def contents(self, folder):
        return {name: (folder / name).read_bytes() for name in self.outputs(folder)}

    def assertAsIfFresh(self, *arguments, status=0):
        """Converts again, and gives the lines. The result must be that of a first run."""
        lines = self.json_lines("convert", *arguments, "-o", self.out, status=status)
        fresh = self.folder / "fresh"
        shutil.rmtree(fresh, ignore_errors=True)
        self.trowel("convert", *arguments, "-o", fresh, status=status)
        again = self.contents(self.out)
        self.assertEqual([name for name, content in self.contents(fresh).items()
                          if again.get(name) != content], [])
        return lines

    def passed_over(self, *arguments):
        """The finished files that a run does not open. It is told that each gave a warning."""
        path = self.out / "trowel.json"
        record = json.loads(path.read_text())
        for each in record["finished"]:
            each["warnings"] = [{"path": each["path"], "reason": "passed over"}]
        path.write_text(json.dumps(record))
        return sorted(line["path"] for line in self.assertAsIfFresh(*arguments)
                      if line.get("text") == "passed over")


class SecondRun(RerunTest):
    def setUp(self):
        super().setUp()
        self.game = self.write("game/a.tim", SMALL).parent
        self.write("game/b.tim", SMALL)
        self.convert(self.game)

    def test_it_says_and_leaves_the_same_for_a_whole_disc(self):
        def told(lines):
            return sorted(json.dumps({**line, "outcome": 0}) for line in lines[:-1])

        first = self.json_lines("convert", SAMPLES / "demo.cue", "-o", self.out)
        files = [(self.out / name).read_bytes() for name in ("trowel.json", "index.html")]
        second = self.assertAsIfFresh(SAMPLES / "demo.cue")
        self.assertEqual(told(second), told(first))
        self.assertEqual((second[-1]["written"], second[-1]["unchanged"]),
                         (0, first[-1]["written"]))
        self.assertTrue([(self.out / name).read_bytes()
                         for name in ("trowel.json", "index.html")] == files)
        passed = self.passed_over(SAMPLES / "demo.cue")
        self.assertEqual([line["file"] for line in first if line["type"] == "output"
                          and not line["source"].startswith(tuple(passed))], [])

    def test_only_a_new_or_changed_file_is_opened(self):
        before = (self.game / "b.tim").stat()
        os.utime(self.write("game/b.tim", EDITED), ns=(before.st_atime_ns, before.st_mtime_ns))
        self.write("game/c.tim", SMALL)
        self.assertEqual(self.passed_over(self.game), ["game/a.tim"])

    def test_other_options_and_another_release_open_everything(self):
        self.assertEqual(self.passed_over(self.game, "--opaque"), [])
        self.assertEqual(self.passed_over(self.game, "--opaque", "--force"), [])
        record = self.out / "trowel.json"
        record.write_text(re.sub('"release":"', '"release":"old ', record.read_text()))
        self.assertEqual(self.passed_over(self.game, "--opaque"), [])

    def test_a_deleted_output_comes_back_and_an_edit_stays(self):
        (self.out / "game/a.tim.png").unlink()
        set_indices(self.out / "game/b.tim.png", {(0, 0): 3})
        for _ in range(2):
            self.assertIn("left alone", self.convert(self.game).stderr)
        self.assertEqual([indices(self.out / f"game/{name}.tim.png")[0, 0] for name in "ab"],
                         [0, 3])

    def test_an_error_is_an_error_again(self):
        self.write("game/c.tim", SMALL + SMALL[:30])
        self.write("game/cut.tim", SMALL[:30])
        self.convert(self.game, status=1)
        self.assertIn("cut.tim", self.convert(self.game, status=1).stderr)


class OtherFiles(RerunTest):
    def test_a_companion_that_appears_changes_or_goes(self):
        shutil.copy(SAMPLES / "demo/PL/digger.dat", self.folder)
        self.convert("digger.dat")
        pixels = (SAMPLES / "demo/PL/digger.dtt").read_bytes()
        middle = len(pixels) // 4
        for content in pixels, pixels[:middle] + bytes(999) + pixels[middle + 999:]:
            self.write("DIGGER.DTT", content)
            self.assertAsIfFresh("digger.dat")
        self.assertIn("digger.dat/digger.wmb", self.passed_over("digger.dat"))
        (self.folder / "DIGGER.DTT").unlink()
        self.assertAsIfFresh("digger.dat")

    def test_a_palette_that_changes(self):
        self.write("bare.tim", tim(0, NIBBLES))
        for colours in SMALL, SMALL[:22] + b"\x11\x11" + SMALL[24:]:
            self.assertAsIfFresh("bare.tim", "--palette", self.write("colours.tim", colours))

    def test_each_file_of_the_samples_may_be_one_that_others_draw_on(self):
        game = self.folder / "game"
        for name in "LEMMINGS", "PL", "SOURCE":
            shutil.copytree(SAMPLES / "demo" / name, game / name)
        for path in sorted(game.rglob("*.*")):
            content = path.read_bytes()
            for _ in range(2):  # without it, and with it again
                path.unlink() if path.exists() else path.write_bytes(content)
                status = subprocess.run([TROWEL, "convert", game, "-qo", self.folder / "trial"],
                                        capture_output=True).returncode
                self.assertAsIfFresh(game, status=status)


class LargeInputs(RerunTest):
    """Their size and time, and those of their outputs, spare the hashing."""

    def setUp(self):
        super().setUp()
        self.image = self.write("game.iso", make_iso({f"{i}.TIM": SMALL for i in range(3)}))
        os.truncate(self.image, 65 << 20)
        time.sleep(0.05)
        for _ in range(2):  # the outputs that were written last get theirs the second time
            self.convert(self.image, "--no-scan")
            time.sleep(0.05)

    def change_unseen(self, path, old, new):
        """With the same size and, where the system has another one to go by, the same time."""
        before = path.stat()
        with open(path, "r+b") as file:
            file.seek(file.read(1 << 20).index(old))
            file.write(new)
        if not IS_WINDOWS:
            os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))

    def test_outputs_are_not_read(self):
        path = self.out / "trowel.json"
        record = json.loads(path.read_text())
        if any("fingerprint" not in each for each in record["runs"][0]["outputs"]):
            self.skipTest("this disk's times are too coarse")
        self.assertEqual(len(self.passed_over(self.image, "--no-scan")), 3)
        for each in record["runs"][0]["outputs"]:
            each["hash"] = "1"
        path.write_text(json.dumps(record))
        (self.out / "game.iso/0.TIM.png").touch()
        result = self.trowel("pack", self.image, self.out, "--dry-run")
        self.assertIn("nothing to pack", result.stderr)

    def test_an_input_that_changes_in_place(self):
        self.change_unseen(self.image, SMALL, EDITED)
        self.assertAsIfFresh(self.image, "--no-scan")

    def test_a_member_that_is_edited_in_place(self):
        for _ in range(2):
            self.trowel("extract", self.image, "--only", "*.TIM", "-o", "work")
            time.sleep(0.05)
        self.change_unseen(self.folder / "work/game.iso/1.TIM", SMALL, EDITED)
        self.assertIn("1.TIM", self.trowel("pack", self.image, "work", "--dry-run").stdout)


class Interrupts(RerunTest):
    @unittest.skipIf(IS_WINDOWS, "Wine does not pass these signals on")
    def test_it_goes_on_where_it_stopped(self):
        for i in range(1500):
            self.write(f"game/{i}.tim", SMALL)
        for how in signal.SIGINT, signal.SIGKILL:
            shutil.rmtree(self.out, ignore_errors=True)
            with subprocess.Popen([TROWEL, "convert", "game", "-o", self.out, "--json"],
                                  cwd=self.folder, stdout=subprocess.PIPE) as process:
                first = [json.loads(process.stdout.readline()) for _ in range(300)][0]
                process.send_signal(how)  # it cannot finish, since the pipe fills
                process.stdout.read()
            set_indices(self.folder / first["file"], {(0, 0): 3})
            self.trowel("convert", self.write("other.tim", SMALL), "-o", self.out)
            finished = json.loads((self.out / "trowel.json").read_text())["finished"]
            self.assertTrue(100 < len(finished) < 1500, len(finished))
            summary = self.json_lines("convert", "game", "-o", self.out)[-1]
            self.assertEqual((summary["kept"], summary["written"] + summary["unchanged"]),
                             (1, 1499))
