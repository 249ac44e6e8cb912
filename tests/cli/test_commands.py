"""What all commands share: usage, paths, options, messages and exit status."""

import json
import os
import pty
import subprocess

from support import SAMPLES, TROWEL, TrowelTest, command_names, rgba
from support.iso import make_iso
from support.ps1 import SMALL, TWO_PALETTES


class Usage(TrowelTest):
    def test_every_command_has_help_with_an_example(self):
        self.assertIn("convert", command_names())
        for name in command_names():
            text = self.trowel(name, "--help").stdout
            self.assertEqual(text, self.trowel("help", name).stdout)
            for words in (f"Example:\n  trowel {name}", "--json", "--quiet", "--threads"):
                self.assertIn(words, text)

    def test_wrong_usage_is_status_2(self):
        self.write("a.tim", SMALL)
        for arguments, words in (("", "Usage"), ("dig", 'no command "dig"'),
                                 ("convert", "it takes INPUT"), ("convert a.tim", "-o or"),
                                 ("convert a.tim -o", "needs a value"),
                                 ("convert a.tim -o a.tim", "is a file"),
                                 ("ls a.tim --json=1", "takes no value"),
                                 ("ls a.tim -Z", "no option -Z"), ("ls --no", "no option --no"),
                                 ("ls a.tim --rec", "no option --rec"),
                                 ("ls a.tim --qui", "did you mean --quiet"),
                                 ("ls a.tim --threads -1", "a whole number"),
                                 ("ls a.tim --threads 9K", "at most 1024"),
                                 ("ls a.tim --as zip2", 'no format is called "zip2"'),
                                 ("formats x", "one argument too many")):
            with self.subTest(arguments=arguments):
                self.assertIn(words, self.trowel(*arguments.split(), status=2).stderr)

    def test_formats_gives_the_evidence(self):
        formats = {line["name"]: line for line in self.json_lines("formats")}
        self.assertEqual(formats["fft-wldtex"]["evidence"], "game files")
        self.assertEqual({each["evidence"] for each in formats.values()}
                         - {"game files", "other tools' files", "notes only"}, set())
        self.assertIn("fft-wldtex", self.trowel("formats").stdout)

    def test_the_version(self):
        self.assertRegex(self.trowel("--version").stdout, r"^trowel \d+\.\d+\.\d+\n$")


class Paths(TrowelTest):
    def setUp(self):
        super().setUp()
        inner = make_iso({"B.TIM": SMALL})
        self.write("game.iso", make_iso({"MENU/A.TIM": SMALL, "MENU/CHAIN.BIN": SMALL * 2,
                                         "INNER.ISO": inner, "README.TXT": b"words"}))

    def listed(self, *arguments):
        return [line["path"] for line in self.json_lines("ls", *arguments)
                if "unowned" not in line["path"]]

    def test_output_mirrors_the_path(self):
        result = self.convert("game.iso")
        self.assertEqual(self.outputs(), [
            "game.iso/INNER.ISO/B.TIM.png", "game.iso/MENU/A.TIM.png",
            "game.iso/MENU/CHAIN.BIN/000.png", "game.iso/MENU/CHAIN.BIN/001.png"])
        self.assertEqual(result.stdout, f"Wrote 4 pictures to {self.out}; 3 files gave nothing\n")

    def test_a_path_runs_through_containers_in_any_case_with_either_slash(self):
        self.convert("GAME.ISO\\menu/chain.bin;1\\001", "./game.iso//inner.iso/b.tim")
        self.assertEqual(self.outputs(),
                         ["game.iso/INNER.ISO/B.TIM.png", "game.iso/MENU/CHAIN.BIN/001.png"])

    def test_a_missing_input_does_not_stop_the_others(self):
        result = self.convert("game.iso/MENU/NO.TIM", "game.iso/MENU/A.TIM", status=1)
        self.assertIn("there is no NO.TIM in MENU", result.stderr)
        self.assertEqual(self.outputs(), ["game.iso/MENU/A.TIM.png"])

    def test_inputs_of_one_name_are_told_apart(self):
        self.convert(self.write("one/a.tim", SMALL), self.write("two/A.TIM", SMALL))
        self.assertEqual(self.outputs(), ["A~2.TIM.png", "a.tim.png"])

    def test_a_folder_named_as_an_output_gives_way(self):
        self.write("in/a.tim", SMALL)
        self.write("in/a.tim.png/b.tim", SMALL)
        self.convert("in")
        self.assertEqual(self.outputs(), ["in/a.tim.png", "in/a.tim.png~/b.tim.png"])

    def test_ls_goes_down_only_when_asked(self):
        self.assertEqual(self.listed("game.iso"),
                         ["game.iso/INNER.ISO", "game.iso/MENU", "game.iso/README.TXT"])
        self.assertIn("game.iso/INNER.ISO/B.TIM", self.listed("-R", "game.iso"))
        self.assertRegex(self.trowel("ls", "game.iso/MENU").stdout,
                         r"ps1-tim +66  game.iso/MENU/A.TIM\n")

    def test_extract_opens_inner_containers_only_when_asked(self):
        self.trowel("extract", "game.iso", "-o", "flat", "--only", "*.ISO/INNER*")
        self.assertEqual(self.outputs(self.folder / "flat"), ["game.iso/INNER.ISO"])
        self.trowel("extract", "-R", "game.iso", "-o", self.out, "--only", "b.tim")
        self.assertEqual(self.outputs(), ["game.iso/INNER.ISO/B.TIM"])
        self.assertEqual((self.out / "game.iso/INNER.ISO/B.TIM").read_bytes(), SMALL)

    def test_only_takes_globs_folders_and_output_names(self):
        for glob, count in (("menu", 3), ("*.tim", 2), ("MENU\\A.TIM", 1), ("001.png", 1)):
            lines = self.json_lines("convert", "game.iso", "--only", glob, "-o", self.out)
            self.assertEqual(sum(line["type"] == "output" for line in lines), count, glob)
        self.assertIn("ls -R", self.convert("game.iso", "--only", "zzz", status=1).stderr)

    def test_fields_have_offsets_within_the_member(self):
        lines = self.json_lines("info", "--fields", "game.iso/MENU/A.TIM")
        fields = [(line["offset"], line["size"]) for line in lines if line["type"] == "field"]
        self.assertEqual(sum(size for _, size in fields), len(SMALL))
        self.assertIn((20, 32), fields)  # the palette

    def test_a_link_that_loops_costs_only_itself(self):
        self.write("in/a.tim", SMALL)
        (self.folder / "in/again").symlink_to(".")
        os.mkfifo(self.folder / "in/pipe")
        self.assertIn("a loop", self.convert("in", status=1).stderr)
        self.assertEqual(self.outputs(), ["in/a.tim.png"])


class Options(TrowelTest):
    def test_further_palettes_add_a_suffix(self):
        self.convert(self.write("a.tim", TWO_PALETTES), "--all-palettes")
        self.assertEqual(self.outputs(), ["a.tim.palette1.png", "a.tim.png"])
        self.assertSame(rgba(self.out / "a.tim.palette1.png")[0, 0], [255, 0, 0, 255])

    def test_opaque(self):
        self.convert(self.write("a.tim", TWO_PALETTES), "--opaque")
        self.assertSame(rgba(self.out / "a.tim.png")[0, 0], [0, 0, 0, 255])

    def test_small_gives_the_same_pixels_in_fewer_bytes(self):
        source = SAMPLES / "demo/MENU/TITLE.TIM"
        self.convert(source)
        self.trowel("convert", source, "--small", "-o", "small")
        fast, small = self.out / "TITLE.TIM.png", self.folder / "small/TITLE.TIM.png"
        self.assertSame(rgba(small), rgba(fast))
        self.assertLess(small.stat().st_size, fast.stat().st_size)

    def test_quiet_says_only_what_failed(self):
        self.write("in/a.tim", SMALL)
        self.write("in/b.tim", SMALL[:30])
        result = self.convert("in", "--quiet", status=1)
        self.assertEqual(result.stdout, "")
        self.assertRegex(result.stderr, r"^trowel: in/b.tim: [^\n]* at 0x[^\n]*\n$")

    def test_json_holds_messages_and_a_summary(self):
        self.write('in/"a".tim', SMALL[:30])
        self.write("in/b.tim", SMALL)
        lines = self.json_lines("convert", "in", "-o", "out", "--threads", 1, status=1)
        self.assertEqual([line["type"] for line in lines],
                         ["skipped", "error", "output", "summary"])
        self.assertEqual([lines[3][key] for key in ("written", "skipped", "errors")], [1, 1, 1])

    def test_nothing_found_is_a_failure_but_an_unknown_member_is_none(self):
        self.write("in/notes.txt", "words")
        self.assertIn("no picture or model", self.convert("in", status=1).stderr)
        self.write("in/a.tim", SMALL)
        self.assertEqual(self.convert("in").stderr, "")

    def test_a_terminal_is_left_with_no_bar(self):
        reader, terminal = pty.openpty()
        subprocess.run([TROWEL, "convert", SAMPLES / "demo.cue", "-o", self.out], check=True,
                       stdout=terminal, stderr=terminal)
        os.close(terminal)
        shown = os.read(reader, 1 << 16).decode()
        os.close(reader)
        self.assertRegex(shown.split(" " * 47 + "\r")[-1], r"^Wrote \d+ pictures[^%]*\r\n$")


class Demo(TrowelTest):
    def test_the_output_is_the_same_with_any_number_of_threads(self):
        for threads in (1, 7):
            result = self.trowel("convert", SAMPLES / "demo.cue", SAMPLES / "extra", "-o", threads,
                                 "--threads", threads, "--json")
            self.assertNotRegex(result.stderr, "warning: demo.cue")
        one, seven = self.folder / "1", self.folder / "7"
        self.assertEqual(self.outputs(one), self.outputs(seven))
        for name in self.outputs(one) + ["trowel.json", "index.html"]:
            self.assertEqual((one / name).read_bytes(), (seven / name).read_bytes(), name)
        recorded = json.loads((one / "trowel.json").read_text())["runs"][0]["outputs"]
        self.assertEqual(sorted(each["file"] for each in recorded), self.outputs(one))
        subprocess.run(["pngcheck", "-q", *one.rglob("*.png")], check=True)
