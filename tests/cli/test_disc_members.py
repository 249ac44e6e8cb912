"""Files that are added to a disc or removed from it, as outside tools read the result."""

import random
import re
import struct

from support import SAMPLES
from support.disc_forms import run
from support.iso import SECTOR, Record, make_iso, seven_zip_files
from support.packing import EDITED, PackTest, paint
from support.ps1 import SMALL

NOISE = random.Random(4).randbytes(9000)
FILES = {"A.TIM": SMALL, "DATA/B.BIN": NOISE[:3000], "DATA/DEEP/C.BIN": NOISE[3000:],
         "DATA/EMPTY": b"", "Z.BIN": b"z"}
FOLDER_LINE = r"(?m)^d.* (\d+) \w+ +\d+ \d+ \[ *(\d+) \w+\]  (.*) $"


def isoinfo(image, *options):
    return run("isoinfo", *options, "-i", image).decode()


class DiscTest(PackTest):
    def change(self, image, added, removed=(), *options):
        members = self.start(self.write("game.iso", image), command="extract")
        for name, content in added.items():
            self.write(members / name, content)
        words = [word for name in removed for word in ("--remove", f"game.iso/{name}")]
        return self.pack(*(["--grow", "--add", "*"] if added else []), *words, *options)

    def assertDirectoriesAgree(self, image, *tree):
        """Each folder's place in its parent, in itself, in its children and in the path table."""
        places, parents = {}, {}
        for path, lines in re.findall(r"listing of (.*)\n((?:.+\n)+)", isoinfo(image, "-l", *tree)):
            for size, sector, name in re.findall(FOLDER_LINE, lines):
                target = {".": path, "..": re.sub("[^/]+/$", "", path)}.get(name, f"{path}{name}/")
                self.assertEqual(places.setdefault(target, (sector, size)), (sector, size), target)
        rows = re.findall(r"(?m)^ *(\d+): +(\d+) (\w+) (.*)$", isoinfo(image, "-p", *tree))
        for number, parent, _, name in rows:
            parents[number] = parents.get(parent, "") + name + "/"
        self.assertEqual({parents[number]: int(sector, 16) for number, _, sector, _ in rows},
                         {path: int(sector) for path, (sector, _) in places.items()})
        self.assertEqual([int(row[1]) for row in rows], sorted(int(row[1]) for row in rows))

    def assertHolds(self, image, files):
        for kind in "iso", "udf":
            self.assertEqual(seven_zip_files(image, kind), files, kind)
        members = self.read_back(command="extract")
        self.assertEqual({name: (members / name).read_bytes() for name in self.outputs(members)
                          if name != "unowned-sectors.bin"},
                         {name.upper(): content for name, content in files.items()})
        self.assertDirectoriesAgree(image)
        self.assertDirectoriesAgree(image, "-J")


class Directories(DiscTest):
    def test_a_file_of_a_known_format_needs_only_grow(self):
        members = self.start(self.write("game.iso", make_iso(FILES, "-J", "-udf")),
                             command="extract")
        self.write(members / "DATA/New.tim", EDITED)
        self.assertRefused("needs new sectors", "--grow")
        mod = self.pack("--grow")
        self.assertHolds(mod, {**FILES, "DATA/New.tim": EDITED})
        self.assertEqual(re.findall("/DATA/(.*)", isoinfo(mod, "-f"))[:4],
                         ["B.BIN;1", "DEEP", "EMPTY.;1", "NEW.TIM;1"])
        self.assertEqual(run("bsdtar", "-xOf", mod, "DATA/New.tim"), EDITED)

    def test_removing_needs_no_growth_and_clears_the_sectors(self):
        image = make_iso(FILES, "-J", "-udf")
        mod = self.change(image, {}, ["DATA/B.BIN", "DATA/EMPTY"])
        self.assertHolds(mod, {name: FILES[name] for name in ("A.TIM", "DATA/DEEP/C.BIN", "Z.BIN")})
        self.assertEqual(len(mod.read_bytes()), len(image))
        self.assertNotIn(NOISE[:16], mod.read_bytes())

    def test_a_hard_link_keeps_its_sectors(self):
        mod = self.change(make_iso(FILES, "-J", "-udf", links=[("Y.TIM", "A.TIM")]), {}, ["Y.TIM"])
        self.assertHolds(mod, FILES)

    def test_directories_and_path_tables_that_outgrow_their_sectors(self):
        added = {f"{folder}F{i:03}.BIN": b"%d" % i for folder in ("", "DATA/") for i in range(99)}
        added.update({f"DATA/FOLDER_NUMBER_{i:03}/IN/X": b"x" for i in range(180)})
        self.assertHolds(self.change(make_iso(FILES, "-J", "-udf"), added), {**FILES, **added})

    def test_random_changes_one_after_another(self):
        chance = random.Random(1)
        files = dict(FILES)
        image = make_iso(files, "-J", "-udf")
        for _ in range(5):
            removed = chance.sample(sorted(files), 2)
            added = {chance.choice(["", "DATA/", "DATA/DEEP/", "NEW/", "B/NEW/"])
                     + f"{chance.getrandbits(30):X}.BIN": NOISE[:chance.choice([0, 1, 2048, 5000])]
                     for _ in range(chance.randrange(1, 40))}
            mod = self.change(image, added, removed)
            files = {name: each for name, each in {**files, **added}.items() if name not in removed}
            self.assertHolds(mod, files)
            image = mod.read_bytes()

    def test_long_names_are_found_by_what_they_hold(self):
        files = {"a long folder/a long name.bin": b"1", "a long folder/other.bin": b"2", "z": b"z"}
        mod = self.change(make_iso(files, "-J", "-udf"), {"A_LONG_F/new.bin": b"3"},
                          ["A_LONG_F/A_LONG_N.BIN"])
        for kind in "iso", "udf":
            self.assertEqual(seven_zip_files(mod, kind), {
                "a long folder/new.bin": b"3", "a long folder/other.bin": b"2", "z": b"z"})

    def test_rock_ridge_xa_and_a_second_descriptor_of_one_tree(self):
        for options in ["-R"], ["-XA"], ["-iso-level", "4"]:
            mod = self.change(make_iso(FILES, "-pad", *options), {"New/new.bin": NOISE})
            name = "New/new.bin" if options == ["-R"] else "NEW/NEW.BIN"
            self.assertEqual(run("bsdtar", "-xOf", mod, name), NOISE)
            self.assertDirectoriesAgree(mod)
            if options == ["-XA"]:
                image = mod.read_bytes()
                self.assertEqual(image[Record(image, b"NEW.BIN;1").offset + 46:][:4], b"\x0d\x55XA")

    def test_a_directory_that_is_counted_in_bytes_stays_so(self):
        image = make_iso({"A.BIN": b"a"})
        (root,) = struct.unpack_from("<I", image, 16 * SECTOR + 158)
        for at in 16 * SECTOR + 156, root * SECTOR, root * SECTOR + 34:
            image[at + 10:at + 18] = struct.pack("<I", 108) + struct.pack(">I", 108)
        new = self.change(image, {"B.BIN": b"b"}).read_bytes()
        for at in 16 * SECTOR + 156, root * SECTOR, root * SECTOR + 34:
            self.assertEqual(new[at + 10:at + 18], struct.pack("<I", 148) + struct.pack(">I", 148))

    def test_what_is_refused(self):
        members = self.start(self.write("game.iso", make_iso(FILES)), command="extract")
        self.assertRefused("no directory lists it",
                           options=["--remove", "game.iso/unowned-sectors.bin"])
        self.write(members / "my picture.tim", SMALL)
        self.assertRefused("cannot be a name on a disc", options=["--grow"])


class Forms(DiscTest):
    def test_raw_sectors_in_each_form_with_and_without_an_edit(self):
        run("chdman", "createcd", "-c", "cdzl", "-i", SAMPLES / "demo.cue", "-o",
            self.folder / "demo.chd")
        far = (SAMPLES / "demo.cue").read_text().replace("demo.bin", "../far/demo.bin")
        self.write("far/demo.bin", (SAMPLES / "demo.bin").read_bytes())
        for has_edit in False, True:
            mods = set()
            for original in (SAMPLES / "demo.cue", self.folder / "demo.chd",
                             self.write("near/demo.cue", far)):
                menu = self.start(original, "--only", "WALL.TIM") / "MENU"
                (menu / "NEW.TIM").write_bytes(EDITED)
                if has_edit:
                    paint(menu / "WALL.TIM.png", {(0, 0): [0, 0, 0, 0]})
                self.pack("--grow", "--remove", f"{original.name}/MENU/TITLE.TIM")
                self.assertEqual(self.outputs(), ["demo.bin", "demo.cue"])
                self.assertIn('"demo.bin"', (self.out / "demo.cue").read_text())
                mods.add((self.out / "demo.bin").read_bytes())
            self.assertEqual(len(mods), 1)
        self.assertEqual([line["name"] for line in self.json_lines("ls", "out/demo.cue/MENU")],
                         ["NEW.TIM", "WALL.TIM"])
        self.assertNotIn("checksum", self.trowel("check", "out/demo.cue").stdout)

    def test_a_patch_and_next_weeks_mod(self):
        image = make_iso(FILES, "-J")
        mod = self.change(image, {"NEW/B.TIM": EDITED}, ["Z.BIN"]).read_bytes()
        self.out.rename(self.folder / "week1")
        self.change(image, {"NEW/B.TIM": EDITED}, ["Z.BIN"], "--patch")
        self.assertEqual(run("xdelta3", "-dc", "-s", self.original, self.out / "game.iso.xdelta"),
                         mod)
        for command in "extract", "convert":
            self.start(self.folder / "week1/game.iso", command=command)
            self.original = self.folder / "game.iso"
            self.assertEqual(self.pack("--grow").read_bytes(), mod)
