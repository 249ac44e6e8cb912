"""Packing again and again, with no --force: earlier mods, other games, and lost records."""

import json
import os
import resource
import shutil
import signal
import subprocess
import zipfile
from pathlib import Path

from PIL import Image

from support import SAMPLES, TROWEL, indices, rgba
from support.engines import Engine
from support.iso import make_iso
from support.packing import EDITED, EditableGlb, FolderTest, PackTest, paint, set_indices
from support.ps1 import (BLACK, BLUE, CLEAR, GREEN, NIBBLES, RED, SMALL, TWO_PALETTES, block,
                         cells, tim)

OTHER_RELEASE = tim(8, block(16, 1, cells(BLUE, RED, GREEN, BLACK, *[CLEAR] * 12)), NIBBLES)


def save_again(path):
    """As an editor does, which drops the stamp."""
    with Image.open(path) as picture:
        picture.save(path)


class OwnOutput(FolderTest):
    def again(self, *options, status=0, folder="out"):
        return self.trowel("pack", "game", "work", "-o", folder, *options, status=status)

    def test_an_earlier_result_is_replaced(self):
        packed = self.pack() / "sub/a.tim"
        self.assertIn("Already there", self.again().stdout)
        set_indices(self.png, {(0, 0): 2})
        self.again()
        self.assertEqual(packed.read_bytes()[-2], 0x12)

    def test_a_patch_and_an_image_take_each_others_place(self):
        self.pack("--patch")
        self.assertIn("Removed out/game/sub/a.tim.xdelta", self.again().stdout)
        self.assertEqual(self.outputs(), ["game/sub/a.tim"])

    def test_an_undone_edit_leaves_the_mod(self):
        set_indices(self.work / "game/other.tim.png", {(0, 0): 3})
        self.pack()
        set_indices(self.png, {(0, 0): 0})
        self.assertIn("Would remove", self.again("--dry-run").stdout)
        self.assertEqual(len(self.outputs()), 2)
        self.again()
        self.assertEqual(self.outputs(), ["game/other.tim"])
        set_indices(self.work / "game/other.tim.png", {(0, 0): 0})
        self.again()
        self.assertEqual(os.listdir(self.out), [])

    def test_a_refusal_leaves_the_earlier_mod_whole(self):
        packed = self.pack() / "sub/a.tim"
        self.png.write_bytes(b"not a picture")
        self.again(status=1)
        self.assertEqual(packed.read_bytes(), EDITED)

    def test_what_somebody_else_put_there_stays(self):
        packed = self.pack() / "sub/a.tim"
        packed.write_bytes(b"changed by hand")
        self.assertIn("left alone", self.again(status=1).stderr)
        set_indices(self.png, {(0, 0): 0})
        self.again(status=1)
        self.assertEqual(packed.read_bytes(), b"changed by hand")

    def test_the_mods_of_two_games_share_a_folder(self):
        self.pack()
        self.trowel("convert", self.write("b.tim", SMALL), "-o", "work")
        set_indices(self.work / "b.tim.png", {(0, 0): 3})
        result = self.trowel("pack", "b.tim", "work", "-o", "out")
        self.assertIn("an edit to game, which needs a `pack` of its own", result.stderr)
        self.assertEqual(self.outputs(), ["b.tim", "game/sub/a.tim"])

    def test_a_result_among_the_edits_is_no_edit(self):
        self.again(folder="work")
        self.again(folder="work/mod")
        self.assertEqual((self.work / "game/sub/a.tim").read_bytes(), EDITED)
        set_indices(self.png, {(0, 0): 0})
        self.assertIn("nothing to pack", self.again(folder="work").stderr)
        self.assertFalse((self.work / "game/sub/a.tim").exists())

    def test_a_member_among_the_edits_is_never_overwritten(self):
        member = self.write("work/game/sub/a.tim", SMALL[:-1] + b"\x33")
        self.assertIn("among your edits", self.again("--force", folder="work", status=2).stderr)
        self.assertEqual(member.read_bytes(), SMALL[:-1] + b"\x33")

    def test_a_record_cannot_have_a_file_outside_removed(self):
        self.pack()
        record = self.out / "trowel.json"
        record.write_text(record.read_text().replace('[\n    {"file":"game/sub/a.tim"',
                                                     '[{"file":"../mine.tim"', 1))
        self.assertIn("../mine.tim", record.read_text())
        mine = self.write("mine.tim", EDITED)
        self.again("--force")
        self.assertTrue(mine.exists())


class OtherGames(PackTest):
    FILES = {"A.TIM": SMALL, "B.TIM": TWO_PALETTES, "C.TIM": SMALL, "SOUND.BIN": b"ping"}

    def setUp(self):
        super().setUp()
        self.image = self.write("game.iso", make_iso(self.FILES))

    def mod(self, original, work, folder):
        self.trowel("pack", original, work, "-o", folder)
        return self.folder / folder / "game.iso"

    def members(self, image):
        shutil.rmtree(self.folder / "members", ignore_errors=True)
        self.trowel("extract", image, "-o", "members")
        return {name: (self.folder / "members/game.iso" / name).read_bytes() for name in self.FILES}

    def last_weeks_mod(self):
        set_indices(self.start(self.image) / "A.TIM.png", {(0, 0): 3})
        self.write("work/game.iso/SOUND.BIN", b"pong")
        return self.mod(self.image, self.work, "week1")

    def test_the_edits_of_an_earlier_mod_come_along(self):
        earlier = self.last_weeks_mod()
        wanted = {**self.FILES, "A.TIM": EDITED, "C.TIM": EDITED, "SOUND.BIN": b"pong"}
        for options in ((), ("--only", "C.TIM")):
            set_indices(self.start(earlier, *options) / "C.TIM.png", {(0, 0): 3})
            self.assertEqual(self.members(self.mod(self.image, self.work, "week2")), wanted)
        for _ in range(2):  # the second time, the earlier mod itself has been replaced
            self.assertEqual(self.members(self.mod(self.image, self.work, "week1")), wanted)

    def test_they_come_along_with_extracted_members_too(self):
        (self.start(self.last_weeks_mod(), command="extract") / "C.TIM").write_bytes(EDITED)
        shutil.rmtree(self.folder / "week1")
        self.assertEqual(self.members(self.mod(self.image, self.work, "week2")),
                         {**self.FILES, "A.TIM": EDITED, "C.TIM": EDITED, "SOUND.BIN": b"pong"})

    def test_they_come_along_from_a_mod_that_grew(self):
        (self.start(self.image, command="extract") / "SOUND.BIN").write_bytes(b"long" * 999)
        self.trowel("pack", self.image, self.work, "-o", "week1", "--grow")
        for command in "extract", "convert":
            folder = self.start(self.folder / "week1/game.iso", command=command)
            (folder / "C.TIM").write_bytes(EDITED)
            self.original = self.image
            self.assertEqual(self.members(self.pack("--grow")),
                             {**self.FILES, "C.TIM": EDITED, "SOUND.BIN": b"long" * 999})

    def test_the_record_of_release_1_tells_another_game(self):
        """Its folder has a.tim.png untouched, and an edit to a.tim.palette1.png."""
        shutil.copytree(Path(__file__).parent / "released/edits-1", self.work)
        right = tim(8, block(16, 2, cells(*range(32))), NIBBLES)
        self.original = self.write("a.tim", right[:-1] + b"\x33")
        self.assertRefused("made from another a.tim")
        (self.work / "a.tim.png").unlink()
        self.write("a.tim", right[:-2] + b"\x22\x11")
        self.assertRefused("made from another a.tim")
        self.write("a.tim", right)
        self.assertEqual(self.pack().read_bytes(), right[:-2] + b"\x13\x32")

    def test_an_earlier_edit_can_be_undone(self):
        set_indices(self.start(self.last_weeks_mod()) / "A.TIM.png", {(0, 0): 0})
        self.assertEqual(self.members(self.mod(self.image, self.work, "week2")),
                         {**self.FILES, "SOUND.BIN": b"pong"})

    def test_a_mod_of_a_mod_leads_back_to_the_first_original(self):
        first = self.last_weeks_mod()
        set_indices(self.start(first) / "A.TIM.png", {(1, 0): 3})
        second = self.mod(first, self.work, "week2")
        self.start(second, "--only", "C.TIM")
        for original in (self.image, first):
            self.assertEqual(self.mod(original, self.work, "week3").read_bytes(),
                             second.read_bytes())

    def test_an_earlier_edit_that_is_nowhere_is_named(self):
        self.start(self.last_weeks_mod())
        shutil.rmtree(self.folder / "week1")
        self.original = self.image
        self.assertRefused("SOUND.BIN", "--ignore origin")

    def test_a_mod_without_its_record_is_another_game(self):
        earlier = self.last_weeks_mod()
        (earlier.parent / "trowel.json").unlink()
        set_indices(self.start(earlier) / "C.TIM.png", {(0, 0): 3})
        self.original = self.image
        self.assertRefused("made from another game.iso/A.TIM")

    def test_another_release_is_refused(self):
        other = self.write("europe/game.iso", make_iso({**self.FILES, "A.TIM": OTHER_RELEASE}))
        for command, name in ("convert", "A.TIM.png"), ("convert", "C.TIM.png"), ("extract", ""):
            folder = self.start(self.image, command=command)
            if name:
                set_indices(folder / name, {(0, 0): 3})
            self.original = other
            self.assertRefused("made from another game.iso/A.TIM")

    def test_it_may_be_told_to_take_the_edited_files(self):
        set_indices(self.start(self.image) / "C.TIM.png", {(0, 0): 3})
        files = {**self.FILES, "A.TIM": OTHER_RELEASE}
        self.original = self.write("europe/game.iso", make_iso(files))
        self.assertEqual(self.members(self.pack("--ignore", "origin")), {**files, "C.TIM": EDITED})

    def test_a_copy_of_the_original_is_the_original(self):
        set_indices(self.start(self.image) / "C.TIM.png", {(0, 0): 3})
        self.original = self.write("backup/game.iso", self.image.read_bytes())
        self.assertEqual(self.members(self.pack())["C.TIM"], EDITED)

    def test_a_large_original_is_known_by_content_when_its_time_has_changed(self):
        with open(self.image, "ab") as image:
            image.truncate(65 << 20)
        self.start(self.image, "--no-scan")
        os.utime(self.image, (1, 1))
        self.assertNoEdit()
        with open(self.image, "r+b") as image:
            image.seek(image.read(1 << 20).index(SMALL))
            image.write(OTHER_RELEASE)
        self.assertRefused("made from another")

    def test_a_second_input_of_one_name_leaves_the_first_ones_output(self):
        first = self.write("one/TITLE.TIM", SMALL)
        self.convert(first)
        before = (self.out / "TITLE.TIM.png").read_bytes()
        self.convert(self.write("copy/TITLE.TIM", SMALL))
        result = self.convert(self.write("two/title.tim", OTHER_RELEASE), status=1)
        self.assertIn("another file of this name", result.stderr)
        self.assertEqual(self.outputs(), ["TITLE.TIM.png"])
        self.assertEqual((self.out / "TITLE.TIM.png").read_bytes(), before)

    def test_an_input_that_changed_replaces_its_own_output(self):
        self.convert(self.write("TITLE.TIM", SMALL))
        self.convert(self.write("TITLE.TIM", EDITED))
        self.assertSame(indices(self.out / "TITLE.TIM.png"), [[3, 1, 2, 3]])


class LostRecords(PackTest):
    def start_and_lose(self, original, *options):
        path = self.start(original, *options)
        (self.work / "trowel.json").unlink()
        return path

    def scaling_recipe(self):
        data = self.write("data.bin", Engine(3).data)
        self.trowel("scan", data, "--save-recipe", "recipe.json")
        recipe = json.loads((self.folder / "recipe.json").read_text())
        for layout in recipe["layouts"]:
            layout["scale"] = 0.37
        return data, self.write("recipe.json", json.dumps(recipe))

    def test_untouched_files_are_no_edits(self):
        data, recipe = self.scaling_recipe()
        colours = self.write("colours.tim", OTHER_RELEASE)
        bare = self.write("bare.tim", tim(0, NIBBLES))
        for original, *options in ((SAMPLES / "demo.cue", "--opaque", "--all-lods"),
                                   (SAMPLES / "demo.cue", "--plain-skins", "--all-palettes"),
                                   (data, "--recipe", recipe), (bare, "--palette", colours),
                                   (colours, "--as", "scan")):
            self.start_and_lose(original, *options)
            self.assertNoEdit()

    def test_a_stamp_holds_values_and_hashes_but_no_path(self):
        colours = self.write("secret/colours.tim", OTHER_RELEASE)
        self.start(self.write("bare.tim", tim(0, NIBBLES)), "--opaque", "--palette", colours)
        with Image.open(self.work / "bare.tim.png") as picture:
            self.assertRegex(picture.text["Trowel"],
                             "^trowel-stamp opaque palette=[0-9a-f]{16} hash=[0-9a-f]{16}$")
        glb = self.start(SAMPLES / "demo/PL/digger.dat", "--all-lods") / "digger.wmb.glb"
        self.assertRegex(EditableGlb(glb).json["asset"]["extras"]["trowel"],
                         "^trowel-stamp all-lods hash=[0-9a-f]{16}$")

    def test_an_edit_that_keeps_its_stamp_is_read_by_it(self):
        self.start_and_lose(self.write("a.tim", TWO_PALETTES), "--opaque")
        png = self.work / "a.tim.png"
        subprocess.run(["mogrify", "-fill", "blue", "-draw", "point 1,0", png], check=True)
        self.pack()
        self.read_back()
        self.assertSame(rgba(self.folder / "again/a.tim.png")[0, :2],
                        [[0, 0, 0, 0], [0, 0, 255, 255]])

    def test_with_both_records_lost_it_asks_where_that_matters(self):
        self.start_and_lose(self.write("a.tim", TWO_PALETTES), "--opaque")
        paint(self.work / "a.tim.png", {})
        self.assertRefused("--opaque")
        self.pack("--opaque")
        self.assertEqual(self.outputs(), [])

        data, recipe = self.scaling_recipe()
        for path in self.start_and_lose(data, "--recipe", recipe).glob("*.glb"):
            glb = EditableGlb(path)
            glb.save()
            self.assertRefused("--recipe")
            del glb.json["asset"]["extras"]
            glb.save()
        self.assertRefused("recipe")
        self.pack("--recipe", recipe)
        self.assertEqual(self.outputs(), [])

    def test_converting_again_does_not_vouch_for_what_it_left_alone(self):
        original = self.write("a.tim", TWO_PALETTES)
        self.start_and_lose(original, "--opaque")
        paint(self.work / "a.tim.png", {})
        self.assertNotIn("--force", self.trowel("convert", original, "-o", self.work).stderr)
        self.assertRefused("--opaque")

    def test_untouched_files_of_another_game_are_not_stored(self):
        self.start_and_lose(self.write("europe/a.tim", OTHER_RELEASE))
        self.original = self.write("a.tim", SMALL)
        self.assertRefused("nobody has edited this")

    def test_one_output_may_be_copied_over_another(self):
        self.write("game/a.tim", SMALL)
        self.write("game/b.tim", EDITED)
        folder = self.start(self.folder / "game")
        shutil.copy(folder / "b.tim.png", folder / "a.tim.png")
        self.assertEqual((self.pack() / "a.tim").read_bytes(), EDITED)

    def test_the_advice_on_a_damaged_record_loses_no_edit(self):
        original = self.write("a.tim", SMALL)
        self.start(original)
        set_indices(self.work / "a.tim.png", {(0, 0): 3})
        record = self.work / "trowel.json"
        record.write_bytes(record.read_bytes()[:40])
        advice = self.trowel("convert", original, "-o", self.work, status=1).stderr
        self.assertIn("delete it", advice)
        self.assertNotIn("--force", advice)
        record.unlink()
        self.trowel("convert", original, "-o", self.work)
        self.assertEqual(self.pack().read_bytes(), EDITED)

    def many_pictures(self, name, count):
        for i in range(count):
            self.write(f"{name}/{i}.tim", TWO_PALETTES)
        return self.folder / name

    def recorded(self):
        runs = json.loads((self.work / "trowel.json").read_text())["runs"]
        return {each["file"]: run["options"]["opaque"] for run in runs for each in run["outputs"]}

    def test_the_record_survives_a_kill(self):
        self.original = self.many_pictures("game", 3000)
        command = [TROWEL, "convert", self.original, "-o", self.work, "--opaque", "--json"]
        with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
            files = [json.loads(process.stdout.readline())["source"] for _ in range(50)]
            process.kill()  # by now it waits for the pipe
        self.assertFalse((self.work / "trowel.json").exists())
        first = files[0].removesuffix("/000") + ".png"
        save_again(self.work / first)
        self.assertNoEdit()
        self.trowel("convert", self.write("b.tim", SMALL), "-o", self.work)
        self.assertTrue(self.recorded()[first])
        self.assertFalse((self.work / "trowel.json.log").exists())

    def test_two_runs_at_once_are_both_recorded(self):
        runs = [subprocess.Popen([TROWEL, "convert", self.many_pictures(name, 200), "-q", "-o",
                                  self.work]) for name in ("one", "two", "three")]
        self.assertEqual([run.wait() for run in runs], [0, 0, 0])
        self.assertEqual(len(self.recorded()), 600)


class WholeMods(PackTest):
    def many_edits(self, count):
        for i in range(count):
            self.write(f"game/{i}.tim", SMALL + bytes(70_000))
        self.start(self.folder / "game", "--no-scan")
        set_indices(self.work / "game/0.tim.png", {(0, 0): 3})
        for i in range(1, count):
            shutil.copy(self.work / "game/0.tim.png", self.work / f"game/{i}.tim.png")

    def test_a_pipe_that_closes_leaves_a_whole_mod(self):
        self.many_edits(400)
        with subprocess.Popen([TROWEL, "pack", self.original, self.work, "-o", self.out],
                              stdout=subprocess.PIPE, stderr=subprocess.DEVNULL,
                              preexec_fn=lambda: signal.signal(signal.SIGPIPE, signal.SIG_DFL)
                              ) as process:
            process.stdout.readline()
            process.stdout.close()
        self.assertIn(self.outputs(), ([], sorted(f"game/{i}.tim" for i in range(400))))

    def test_more_files_than_descriptors(self):
        self.many_edits(300)
        self.trowel("pack", self.original, self.work, "-o", self.out,
                    preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (256, 256)))
        self.assertEqual(len(self.outputs()), 300)

    def test_more_members_than_descriptors(self):
        with zipfile.ZipFile(self.folder / "game.zip", "w", zipfile.ZIP_DEFLATED) as archive:
            for i in range(300):
                archive.writestr(f"{i}.bin", bytes(70_000))
        folder = self.start(self.folder / "game.zip", command="extract")
        for i in range(300):
            (folder / f"{i}.bin").write_bytes(b"%d" % i * 70_000)
        self.trowel("pack", self.original, self.work, "-o", self.out,
                    preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (256, 256)))
        with zipfile.ZipFile(self.out / "game.zip") as archive:
            self.assertEqual([archive.read(f"{i}.bin") for i in range(300)],
                             [b"%d" % i * 70_000 for i in range(300)])

    def test_a_name_of_255_bytes(self):
        self.start(self.write("a" * 251 + ".tim", SMALL))
        set_indices(self.work / self.outputs(self.work)[0], {(0, 0): 3})
        self.assertEqual(self.pack().read_bytes(), EDITED)
