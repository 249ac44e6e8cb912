"""The report that owners of discs send in."""

from support import SAMPLES, TrowelTest
from support.iso import make_iso, raw_sectors
from support.ps1 import SMALL


class Check(TrowelTest):
    def report(self, *arguments, **options):
        lines = self.json_lines("check", *arguments, **options)
        return ({line["format"]: line for line in lines if line["type"] == "tally"},
                [line for line in lines if line["type"] == "problem"])

    def test_the_demo_disc_is_sound_and_nothing_is_written(self):
        tallies, problems = self.report(SAMPLES / "demo.cue")
        self.assertEqual(problems, [])
        self.assertEqual(tallies["fft-wldtex"]["pictures"], 2)
        self.assertEqual(list(self.folder.iterdir()), [])

    def test_a_writer_that_stores_no_meshes_is_given_none(self):
        tallies, _ = self.report(SAMPLES / "demo.cue", SAMPLES / "extra")
        self.assertEqual([tallies["platinum-ly2"][key] for key in ("models", "failures")], [2, 0])

    def test_bytes_in_no_field_are_counted(self):
        self.write("in/a.tim", SMALL + b"\7" * 34)
        self.write("in/notes.txt", "words")
        tallies, _ = self.report("in")
        self.assertEqual([tallies["ps1-tim"][key] for key in ("files", "measured", "unexplained")],
                         [1, 100, 34])
        self.assertEqual((tallies[None]["files"], tallies[None]["bytes"]), (1, 5))
        self.assertRegex(self.trowel("check", "in").stdout, r"ps1-tim +1 +1 +0 .* 100 +34.0%\n")

    def test_each_kind_of_failure_is_told_once(self):
        for length in range(21, 50):
            self.write(f"in/{length}.tim", SMALL[:length])
        self.write("in/whole.tim", SMALL)
        self.write("in/disc.chd", b"MComprHD")
        tallies, problems = self.report("in", status=1)
        self.assertEqual((tallies["ps1-tim"]["failures"], tallies["ps1-tim"]["pictures"]), (29, 1))
        self.assertEqual([(each["count"], each["path"]) for each in problems],
                         [(29, "in/21.tim"), (1, "in/disc.chd")])
        result = self.trowel("check", "in", status=1)
        self.assertRegex(result.stdout, r"29 errors in ps1-tim, as in in/21.tim\n  .* at 0x")
        self.assertIn("Checked 31 files and 1 asset: 30 errors, 0 warnings", result.stdout)
        self.assertEqual(result.stderr, "")

    def test_wrong_sector_checksums_are_a_warning(self):
        image = bytearray((SAMPLES / "extra/disc/game.bin").read_bytes())
        image[3 * 2352 + 100] ^= 1
        _, problems = self.report(self.write("a.bin", image))
        self.assertEqual([(each["severity"], each["text"]) for each in problems],
                         [("warning", "sectors with a wrong checksum: 1, from sector 3 on")])

    def test_the_report_is_the_same_with_any_number_of_threads(self):
        files = {f"F{length}.TIM": SMALL[:length] for length in range(10, 67)}
        image = self.write("a.iso", raw_sectors(make_iso(files)))
        reports = {self.trowel("check", image, "--threads", count, status=1).stdout
                   for count in (1, 3, 8)}
        self.assertEqual(len(reports), 1)

    def test_nothing_known_is_a_failure(self):
        result = self.trowel("check", self.write("a.txt", "words"), status=1)
        self.assertIn("nothing of a known format", result.stderr)
