"""Situations in which an edit could go missing while `pack` ends with status 0."""

import shutil
import unittest

from support import IS_WINDOWS, SAMPLES, rgba
from support.packing import EDITED, FolderTest, PackTest, paint, set_indices
from support.ps1 import SMALL


class Places(FolderTest):
    def test_a_games_file_that_is_named_like_a_hidden_one(self):
        names = [".a.tim", "#1.tim", ".data/b.tim", "~$c.tim"]
        for name in names:
            self.write(f"game/{name}", SMALL)
        folder = self.start(self.original)
        for name in names:
            set_indices(folder / f"{name}.png", {(0, 0): 3})
        for _ in range(2):
            self.pack()
            self.assertEqual(self.outputs(), sorted(f"game/{name}" for name in names))
            (self.work / "trowel.json").unlink(missing_ok=True)

    def test_a_mod_that_is_written_into_the_edited_folder(self):
        self.trowel("pack", "game", "work", "-o", "work/game/sub")
        self.assertEqual((self.work / "game/sub/game/sub/a.tim").read_bytes(), EDITED)

    @unittest.skipIf(IS_WINDOWS, "Wine does not show links")
    def test_one_folder_of_edits_under_two_names(self):
        self.write("game/twin/a.tim", SMALL)
        (self.work / "game/twin").symlink_to("sub")
        (self.work / "game/sub/loop").symlink_to("..")
        self.pack()
        self.assertEqual(self.outputs(), ["game/sub/a.tim", "game/twin/a.tim"])

    def test_a_file_to_add_that_is_not_among_the_edits(self):
        self.assertRefused("--add new.bin matches no file", options=["--add", "new.bin"])


class EarlierMods(PackTest):
    def assertComesAlong(self, picture, colour, *commands):
        paint(self.start(SAMPLES / "demo.cue", "--only", picture) / picture, {(8, 8): colour})
        self.trowel("pack", self.original, self.work, "-o", "week1")
        for command, *options in commands:
            shutil.rmtree(self.work)
            self.trowel(command, "week1/demo.cue", "-o", self.work, *options)
            self.pack()
            self.assertTrue((self.out / "demo.bin").read_bytes()
                            == (self.folder / "week1/demo.bin").read_bytes(), command)

    def test_a_texture_whose_pixels_lie_in_another_file(self):
        picture = "PL/digger.dat/digger.wta/1d160001.png"
        self.assertComesAlong(picture, [255, 0, 0, 255], ["convert"], ["extract", "-R"])

    def test_a_texture_that_is_a_member_too(self):
        picture = "CRASH6/CRASH.BD/Levels/Island/cove.rm2/textures/7d000001.png"
        colour = rgba(self.start(SAMPLES / "demo.cue", "--only", picture) / picture)[0, 0]
        self.assertComesAlong(picture, colour // [2, 2, 2, 1], ["extract", "-R"])

    def test_a_hole_that_the_work_does_not_show(self):
        self.assertComesAlong("MENU/WALL.TIM.png", [0, 0, 0, 0], ["convert", "--opaque"])
