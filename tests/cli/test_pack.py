"""`pack` as a whole: finding edits, what is written where, patches, and faults."""

import os
import random
import resource
import shutil
import signal
import subprocess

from support import SAMPLES, TROWEL, indices
from support.iso import make_iso
from support.packing import EDITED, FolderTest, PackTest, differences, set_indices
from support.ps1 import SMALL


class Finding(FolderTest):
    def test_a_folder_gives_only_the_changed_files(self):
        self.assertEqual((self.pack() / "sub/a.tim").read_bytes(), EDITED)
        self.assertEqual(self.outputs(), ["game/sub/a.tim"])

    def test_an_edit_that_was_undone_is_none(self):
        set_indices(self.png, {(0, 0): 0})
        self.assertNoEdit()

    def test_the_record_is_not_needed(self):
        (self.work / "trowel.json").unlink()
        self.pack()
        self.assertEqual(self.outputs(), ["game/sub/a.tim"])

    def test_a_damaged_record_is_named(self):
        self.write("work/trowel.json", "{")
        self.assertRefused("trowel.json", "not valid JSON")

    def test_names_may_be_in_any_case(self):
        self.png.rename(self.png.with_name("A.TIM.PNG"))
        self.assertEqual((self.pack() / "sub/a.tim").read_bytes(), EDITED)

    def test_the_inner_folder_does_as_well(self):
        self.trowel("pack", "game/", "work/game/", "-o", "out")
        self.assertEqual(self.outputs(), ["game/sub/a.tim"])

    def test_a_deeper_folder_brings_only_its_own_edits(self):
        set_indices(self.work / "game/other.tim.png", {(0, 0): 3})
        self.trowel("pack", "game", "work/game/sub", "-o", "out")
        self.assertEqual(self.outputs(), ["game/sub/a.tim"])

    def test_for_a_part_of_what_was_converted_the_right_folder_is_named(self):
        result = self.trowel("pack", "game/sub", "work", "-o", "out", status=1)
        self.assertIn('start with "sub", as those in work/game do', result.stderr)
        self.trowel("pack", "game/sub", "work/game", "-o", "out")
        self.assertEqual(self.outputs(), ["sub/a.tim"])

    def test_an_empty_folder_is_passed_over(self):
        (self.work / "game/empty").mkdir()
        self.pack()
        self.assertEqual(self.result.stderr, "")

    def test_the_edits_of_another_game_are_refused(self):
        self.original = self.original.rename(self.folder / "renamed")
        self.assertRefused('must start with "renamed"')

    def test_a_missing_folder_of_edits(self):
        shutil.rmtree(self.work)
        self.assertRefused("work is not a folder")

    def test_changes_as_json(self):
        change = self.json_lines("pack", "game", "work", "-o", "out")[0]
        self.assertEqual(change, {"type": "change", "file": "work/game/sub/a.tim.png",
                                  "path": "game/sub/a.tim/000", "kind": "picture",
                                  "text": "1 pixel", "error": 0})

    def test_the_options_of_convert_are_remembered(self):
        self.write("game/bare.tim", b"\x10\0\0\0\0\0\0\0" + SMALL[-14:])
        png = self.start(self.original, "--palette", "game/other.tim") / "bare.tim.png"
        set_indices(png, {(0, 0): 3})
        self.assertEqual((self.pack() / "bare.tim").read_bytes()[-2:], EDITED[-2:])
        self.assertEqual(self.result.stderr, "")

    def test_one_run_names_every_refusal(self):
        self.png.write_bytes(b"not a picture")
        self.write("work/game/other.tim.png", b"nor this")
        self.assertRefused("a.tim.png", "other.tim.png")


class Output(FolderTest):
    def test_a_dry_run_writes_nothing(self):
        result = self.trowel("pack", "game", "work", "--dry-run")
        self.assertIn("1 pixel\nWould write game/sub/a.tim\n", result.stdout)
        self.pack("--dry-run")
        self.assertFalse(self.out.exists())

    def test_the_original_is_never_touched(self):
        original = self.folder / "game/sub/a.tim"
        shutil.copy(self.png, self.work)
        (self.folder / "linked").mkdir()
        os.symlink(self.folder / "game", self.folder / "linked/game")
        for source, folder in (("game", "."), (original, "game/sub"), ("game", "linked")):
            self.trowel("pack", source, "work", "-o", folder, "--force", status=2)
            self.assertEqual(original.read_bytes(), SMALL)


class Nesting(PackTest):
    def test_a_picture_three_discs_deep(self):
        image = SMALL
        for name in ("A.TIM", "INNER.ISO", "MIDDLE.ISO"):
            image = make_iso({name: image, "OTHER.TXT": b"other"})
        png = self.start(self.write("game.iso", image)) / "MIDDLE.ISO/INNER.ISO/A.TIM.png"
        set_indices(png, {(0, 0): 3})
        self.assertEqual(self.pack().read_bytes(), image.replace(SMALL, EDITED))

    def test_a_sheet_comes_with_its_image(self):
        png = self.start(SAMPLES / "demo.cue", "--only", "*WALL*") / "MENU/WALL.TIM.png"
        set_indices(png, {(0, 0): int(indices(png)[0, 0]) ^ 1})
        self.assertEqual(self.pack().read_bytes(), self.original.read_bytes())
        old, new = ((folder / "demo.bin").read_bytes() for folder in (SAMPLES, self.out))
        self.assertEqual(len({at // 2352 for at in differences(old, new)}), 1)
        self.assertIn("0 errors, 0 warnings", self.trowel("check", "out/demo.cue").stdout)

    def test_also_when_convert_had_other_options(self):
        png = self.start(SAMPLES / "demo.cue", "--no-scan") / "MENU/WALL.TIM.png"
        set_indices(png, {(0, 0): int(indices(png)[0, 0]) ^ 1})
        self.pack()
        self.assertEqual(self.outputs(), ["demo.bin", "demo.cue"])

    def test_the_original_may_be_a_path_into_a_disc(self):
        self.start(SAMPLES / "demo.cue/MENU/WALL.TIM")
        png = self.work / "demo.cue/MENU/WALL.TIM.png"
        set_indices(png, {(0, 0): int(indices(png)[0, 0]) ^ 1})
        self.pack()
        self.assertEqual(self.outputs(), ["demo.bin", "demo.cue"])

    def test_a_container_with_no_writer_says_what_to_do(self):
        members = self.start(SAMPLES / "extra/platinum/post.wmb.crilayla", command="extract")
        (members / "post.wmb").write_bytes(b"new")
        self.assertRefused("(cri-layla) has no writer", "extract it")


class Patches(PackTest):
    def assertPatches(self, name, expected, most):
        patch = self.out / f"{name}.xdelta"
        self.assertEqual(self.outputs(), [patch.name])
        self.assertLess(patch.stat().st_size, most)
        made = subprocess.run(["xdelta3", "-d", "-c", "-s", self.folder / name, patch], check=True,
                              capture_output=True).stdout
        self.assertTrue(made == expected)

    def test_a_disc_patch_holds_little_but_the_edit(self):
        image = make_iso({"A.TIM": SMALL, "BIG.BIN": random.Random(1).randbytes(9 << 20)})
        png = self.start(self.write("game.iso", image), "--no-scan") / "A.TIM.png"
        set_indices(png, {(0, 0): 3})
        self.pack("--patch")
        self.assertPatches("game.iso", image.replace(SMALL, EDITED), 200)

    def test_data_that_only_moved_stays_out_of_the_patch(self):
        chance = random.Random(2)
        for size in (0, 5, 3000, 200_000, 5 << 20):
            old = chance.randbytes(size)
            new = old
            for _ in range(5):
                at = chance.randrange(len(new) + 1)
                added = chance.choice([chance.randbytes(100), bytes(5000)])
                new = new[:at] + added + new[at + chance.randrange(size // 50 + 1):]
            self.original = self.write("data", old)
            self.write("work/data", new)
            self.pack("--patch")
            self.assertPatches("data", new, 2000)


class Faults(PackTest):
    COMMAND = ("pack", "game.iso", "work", "-o", "out")

    def setUp(self):
        super().setUp()
        self.image = bytes(make_iso({"A.TIM": SMALL})) + bytes(24 << 20)
        png = self.start(self.write("game.iso", self.image), "--no-scan") / "A.TIM.png"
        set_indices(png, {(0, 0): 3})

    def test_a_full_disk_leaves_nothing(self):
        def limit_files():
            signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
            resource.setrlimit(resource.RLIMIT_FSIZE, (len(self.image) - 1,) * 2)

        result = self.trowel(*self.COMMAND, status=1, preexec_fn=limit_files)
        self.assertIn("cannot write out/game.iso", result.stderr)
        self.assertEqual(self.outputs(), [])

    def test_a_kill_leaves_nothing_partial_under_the_final_name(self):
        for number in (signal.SIGKILL, signal.SIGINT):
            shutil.rmtree(self.out, ignore_errors=True)
            with subprocess.Popen([TROWEL, *self.COMMAND], cwd=self.folder,
                                  stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
                while process.poll() is None and not (self.out.exists() and os.listdir(self.out)):
                    pass
                process.send_signal(number)
            packed = self.out / "game.iso"
            whole = self.image.replace(SMALL, EDITED)
            self.assertTrue(not packed.exists() or packed.read_bytes() == whole)
            if number == signal.SIGINT:
                self.assertIn(self.outputs(), ([], ["game.iso"]))
            self.trowel(*self.COMMAND)
