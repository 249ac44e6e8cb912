"""What programs and stored files rely on. Lines may be added to released/, and none may change."""

import re
import shutil
import subprocess
from pathlib import Path

from PIL import Image

from support import BUILD, ROOT, SAMPLES, TrowelTest, command_names, indices
from support.ps1 import NIBBLES, block, cells, tim

RELEASED = Path(__file__).parent / "released"
TWO_PALETTES = tim(8, block(16, 2, cells(*range(32))), NIBBLES)


def released(name):
    return [line.split(": ") for line in (RELEASED / name).read_text().splitlines()]


def declarations():
    """The header's functions and types, each with its parameters or members as one line."""
    code = " ".join(re.sub(r"//.*", "", (ROOT / "include/trowel.h").read_text()).split())
    found = dict(re.findall(r"TROWEL_API ([\w *]+)\(([^;]*)\);", code))
    for body, name in re.findall(r"(?:struct|enum) (?:\w+ )?{ (.*?) } ?(\w*);", code):
        found[name or body.split()[0]] = re.sub(r" [^;]*reserved\[[^;]*;", "", body)
    return found


class Library(TrowelTest):
    def test_functions_stay_and_types_grow_only_at_their_end(self):
        today = declarations()
        for name, body in released("header.txt"):
            is_function = " " in name
            self.assertEqual(today[name] if is_function else today[name][:len(body)], body)

    def test_the_structures_that_callers_allocate_keep_their_size(self):
        sizes = {"limits": 48, "options": 256, "listener": 168, "raw_layout": 64, "tiling": 48,
                 "format": 48, "pixel_kind": 24}
        source = "".join(f"_Static_assert(sizeof(void *) != 8 || sizeof(trowel_{name}) == {size},"
                         f' "{name}");' for name, size in sizes.items())
        result = subprocess.run(["cc", "-fsyntax-only", "-include", ROOT / "include/trowel.h",
                                 "-xc", "-"], input=source, text=True, capture_output=True)
        self.assertEqual(result.stderr, "")

    def test_only_the_public_names_are_exported(self):
        public = {name.split()[-1].lstrip("*") for name in declarations() if " " in name}
        for library, table in ("libtrowel.so", "--dynamic"), ("libtrowel.a", "--extern-only"):
            symbols = subprocess.check_output(["nm", table, "--defined-only", "--just-symbols",
                                               BUILD / "packaging" / library], text=True)
            self.assertEqual(set(re.findall(r"^[a-z]\w*$", symbols, re.MULTILINE)), public)


class Program(TrowelTest):
    def test_commands_and_options_stay(self):
        options = dict(released("options.txt"))
        self.assertLessEqual(set(options), set(command_names()))
        for command, names in options.items():
            offered = re.findall(r"(?<= )--?[\w-]+", self.trowel(command, "--help").stdout)
            self.assertLessEqual(set(names.split()), set(offered), command)

    def test_json_keys_stay(self):
        picture = self.write("a.tim", TWO_PALETTES)
        cut = self.write("cut.tim", TWO_PALETTES[:-1])
        lines = self.json_lines("convert", picture, cut, "-o", self.out, status=1)
        with Image.open(self.out / "a.tim.png") as converted:
            converted.putpixel((0, 0), 3)
            converted.save(self.out / "a.tim.png")
        lines += self.json_lines("convert", picture, "-o", self.out)
        lines += self.json_lines("pack", picture, self.out, "-o", "mod")
        lines += self.json_lines("info", "--fields", picture)
        lines += self.json_lines("check", picture, cut, status=1)
        lines += self.json_lines("scan", "--readings", SAMPLES / "demo.cue")
        lines += self.json_lines("formats")
        for kind, keys in released("json.txt"):
            examples = [line for line in lines if line["type"] == kind]
            self.assertTrue(examples, kind)
            for example in examples:
                self.assertLessEqual(set(keys.split()), set(example), kind)


class StoredFiles(TrowelTest):
    def test_a_folder_of_edits_with_a_record_of_version_1(self):
        """It was converted with --all-palettes, and then the second palette's PNG was edited."""
        shutil.copytree(RELEASED / "edits-1", self.folder / "edits")
        picture = self.write("a.tim", TWO_PALETTES)
        changes = [line for line in self.json_lines("pack", picture, "edits", "-o", "mod")
                   if line["type"] not in ("output", "summary")]
        self.assertEqual([Path(line["file"]).name for line in changes], ["a.tim.palette1.png"])
        self.convert("mod/a.tim")
        self.assertSame(indices(self.out / "a.tim.png"), [[3, 1, 2, 3]])

    def test_edits_that_release_1_converted_give_the_mod_that_it_packed(self):
        """It converted game/ with --opaque and a recipe, and extracted the zip. A picture, a model,
        a scanned mesh and a member were then edited."""
        stored = RELEASED / "edits-1-mixed"
        result = self.trowel("pack", stored / "game", stored / "work", "-o", self.out)
        self.assertEqual(result.stderr, "")
        self.assertEqual(self.outputs(), self.outputs(stored / "mod"))
        for name in self.outputs():
            self.assertEqual((self.out / name).read_bytes(), (stored / "mod" / name).read_bytes())

    def test_convert_knows_its_own_files_by_a_record_of_version_1(self):
        shutil.copytree(RELEASED / "edits-1", self.out)
        lines = self.json_lines("convert", self.write("a.tim", TWO_PALETTES), "-o", self.out,
                                "--all-palettes", "--opaque")
        self.assertEqual({Path(line["file"]).name: line["outcome"] for line in lines
                          if line["type"] == "output"},
                         {"a.tim.png": "written", "a.tim.palette1.png": "kept"})
