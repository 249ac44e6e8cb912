"""Files that `convert` did not write: each is stored, refused, or plainly no edit."""

import json
import os
import shutil
import subprocess
import zipfile

from support import SAMPLES, TROWEL, TrowelTest
from support.iso import make_iso
from support.packing import EDITED, EditableGlb, FolderTest, PackTest, set_indices, triangles
from support.ps1 import SMALL


class Strays(FolderTest):
    def test_a_file_that_would_be_left_out_is_refused_with_its_cure(self):
        for name, cure in (("sub/a copy.png", "name of the file that it replaces"),
                           ("sub/a.tim.jpg", "save it as PNG"), ("hat.fbx", "glTF Binary"),
                           ("new/b.tim.png", "matches no asset"),
                           ("sub/a.tim.palette1.png", "no palette 1")):
            path = self.write(f"work/game/{name}", self.png.read_bytes())
            self.assertRefused(path.name, cure)
            self.pack("--ignore", path.name.upper())
            self.assertEqual(self.result.stderr, "")
            path.unlink()

    def test_ignoring_leaves_out_a_folder_or_an_edit(self):
        self.write("work/references/photo.jpg", b"")
        set_indices(self.work / "game/other.tim.png", {(0, 0): 3})
        self.pack("--ignore", "references", "--ignore", "game\\other*")
        self.assertEqual(self.outputs(), ["game/sub/a.tim"])

    def test_the_files_of_editors_and_systems_are_no_strays(self):
        for name in ("a.blend", "a.blend1", "a.tim.xcf", "a.PSD", "a.kra", "notes.txt", "ideas.md",
                     "NOTES", "a.tim.png~", "._a.tim.png", ".DS_Store", "Thumbs.db", "desktop.ini",
                     ".git/objects/00", "__MACOSX/a.png", "a.tim.png:Zone.Identifier"):
            self.write(f"work/game/sub/{name}", b"anything")
            self.write(f"work/{name}", b"anything")
        self.assertEqual((self.pack() / "sub/a.tim").read_bytes(), EDITED)
        self.assertEqual(self.result.stderr, "")

    def test_near_names(self):
        for name in ("a.png", "A.TIM.png.PNG"):
            self.png = self.png.rename(self.png.with_name(name))
            self.assertEqual((self.pack() / "sub/a.tim").read_bytes(), EDITED)

    def test_a_near_name_that_fits_two_files_is_refused(self):
        self.write("game/sub/a.tm", SMALL)
        self.png.rename(self.png.with_name("a.png"))
        self.assertRefused("a.png", "matches no asset")

    def test_a_link_that_leads_nowhere(self):
        self.png.unlink()
        self.png.symlink_to("../gone.png")
        self.assertRefused("a.tim.png", "link cannot be read")

    def test_a_folder_that_is_closed(self):
        self.folder.chmod(0o777)
        program = shutil.copy(TROWEL, self.folder)
        nobody = {"user": 65534} if os.getuid() == 0 else {}  # root may read anything
        self.addCleanup(self.png.parent.chmod, 0o755)
        for mode in (0o444, 0o111):
            self.png.parent.chmod(mode)
            result = subprocess.run([program, "pack", "game", "work", "--dry-run"], text=True,
                                    cwd=self.folder, capture_output=True, **nobody)
            self.assertEqual(result.returncode, 1)
            self.assertIn("Permission denied", result.stderr)


class Members(PackTest):
    def setUp(self):
        super().setUp()
        with zipfile.ZipFile(self.folder / "game.zip", "w") as archive:
            for name in ("notes.txt", "level.txt", "Thumbs.db", ".hidden"):
                archive.writestr(name, "old")
            archive.writestr("a.tim", SMALL)
            archive.writestr("inner.iso", bytes(make_iso({"B.TIM": SMALL})))
        self.members = self.start(self.folder / "game.zip", command="extract")

    def test_a_file_with_a_members_name_is_always_compared(self):
        for name in ("notes.txt", "Thumbs.db", ".hidden"):
            (self.members / name).write_text("new")
            self.assertEqual(zipfile.ZipFile(self.pack()).read(name), b"new")

    def test_a_new_file_is_refused_but_notes_are_not(self):
        (self.members / "my notes.txt").write_text("remember")
        self.assertNoEdit()
        for name in ("b.mot", "level2.bin"):
            (self.members / name).write_bytes(b"new")
            self.assertRefused(name)

    def test_a_member_that_can_no_longer_be_read(self):
        inner = (self.members / "inner.iso").read_bytes()
        for name, content in (("a.tim", b"\x89PNG\r\n\x1a\n" + bytes(60)), ("a.tim", SMALL[:-3]),
                              ("inner.iso", inner.replace(SMALL, bytes(len(SMALL))))):
            old = (self.members / name).read_bytes()
            (self.members / name).write_bytes(content)
            self.assertRefused(name, "--ignore unreadable")
            self.assertEqual(zipfile.ZipFile(self.pack("--ignore", "unreadable")).read(name),
                             content)
            (self.members / name).write_bytes(old)


class Models(PackTest):
    def setUp(self):
        super().setUp()
        self.exact = self.start(SAMPLES / "demo/PL/digger.dat") / "digger.wmb.glb"

    def moved(self, name, distance):
        glb = EditableGlb(self.exact)
        primitive = glb.primitives()[0]
        places = glb.get(primitive, "POSITION")
        places[:, 1] += distance
        glb.set(primitive, "POSITION", places)
        glb.path = self.exact.with_name(name)
        return glb

    def test_an_export_under_a_near_name(self):
        for name in ("digger.glb", "digger.wmb.glb.glb"):
            glb = self.moved(name, 0.05)
            glb.save()
            self.pack()
            self.assertEqual(triangles(self.read_back() / "digger.wmb.glb"), triangles(glb.path))
            glb.path.unlink()

    def test_two_exports_of_one_model_that_differ(self):
        self.moved("digger.glb", 0.05).save()
        self.moved("digger.wmb.glb", 0.02).save()
        self.assertRefused("digger.glb and", "conflict")

    def test_an_image_that_a_model_holds_is_no_stray(self):
        glb = self.moved("digger.wmb.glb", 0.05)
        glb.json["images"][0]["name"] = "my skin"
        glb.save()
        self.write("work/textures/my skin.png", b"as an editor saved it")
        self.write("work/renamed.png", glb.view(glb.json["images"][0]["bufferView"]))
        self.assertTrue(self.pack().exists())


class Inputs(TrowelTest):
    def test_no_command_overwrites_an_input_or_its_companion(self):
        for name in ("demo.cue", "demo.bin"):
            shutil.copy(SAMPLES / name, self.folder)
        self.write("demo.cue", (SAMPLES / "demo.cue").read_text()
                   + 'FILE "music.bin" BINARY\nTRACK 02 AUDIO\nINDEX 01 00:00:00\n')
        self.write("music.bin", bytes(2352))
        self.write("game/data.bin", (SAMPLES / "demo/KRI/DEMO.WAD").read_bytes())
        self.write("game/deep/notes.txt", "mine")
        self.write("colours.tim", SMALL)
        os.symlink("game/deep", self.folder / "link")
        raw = "raw demo.cue/MENU/WALL.TIM --size 4x4 --pixels ps1-4 --palette colours.tim -o"
        for command, target in ((raw, "demo.bin"), (raw, "demo.cue"), (raw, "music.bin"),
                                (raw, "colours.tim"),
                                ("scan game --save-recipe", "game/data.bin"),
                                ("scan game --save-recipe", "link/notes.txt")):
            before = (self.folder / target).read_bytes()
            result = self.trowel(*command.split(), target, "--force", status=1)
            self.assertIn("is an input", result.stderr)
            self.assertEqual((self.folder / target).read_bytes(), before)

    def test_convert_tells_what_gave_nothing(self):
        self.write("game/a.tim", SMALL)
        self.write("game/cut.tim", SMALL[:30])
        self.write("game/empty", b"")
        self.write("game/sound.bin", bytes(range(256)))
        self.assertIn("3 files gave nothing", self.convert("game", status=1).stdout)
        told = {line["path"]: line["reason"]
                for line in self.json_lines("convert", "game", "-o", self.out, status=1)
                if line["type"] == "skipped"}
        self.assertEqual(told["game/empty"], "it is empty")
        self.assertIn("a scan found nothing", told["game/sound.bin"])
        self.assertIn("cut short", told["game/cut.tim"])

        def recorded():
            record = json.loads((self.out / "trowel.json").read_text())
            return {each["path"]: each["reason"] for each in record["skipped"]}

        self.assertEqual(recorded(), told)
        self.write("game/cut.tim", SMALL)
        self.convert("game")
        self.assertEqual(sorted(recorded()), ["game/empty", "game/sound.bin"])
