"""Cue sheets, as people type them."""

from support import TrowelTest
from support.iso import make_iso, raw_sectors
from support.ps1 import SMALL

CLEAN = 'FILE "My Game.bin" BINARY\n  TRACK 01 MODE2/2352\n    INDEX 01 00:00:00\n'
AUDIO = 'FILE "song.bin" BINARY\n  TRACK 02 AUDIO\n    INDEX 01 00:00:00\n'
IMAGE = raw_sectors(make_iso({"A.TIM": SMALL}))


class Cue(TrowelTest):
    def setUp(self):
        super().setUp()
        self.image = self.write("disc/My Game.bin", IMAGE)

    def run_sheet(self, text, **options):
        return self.convert(self.write("disc/game.cue", text), **options)

    def assertConverts(self, text, warning=""):
        result = self.run_sheet(text)
        self.assertEqual(self.outputs(), ["game.cue/A.TIM.png"])
        self.assertRegex(result.stderr, warning or "^$")
        (self.out / "game.cue/A.TIM.png").unlink()

    def test_ways_of_typing(self):
        for text in (CLEAN, CLEAN.replace("\n", "\r\n"), CLEAN.replace("\n", "\r"),
                     "\ufeff" + CLEAN, CLEAN.replace("  ", "\t").strip(), CLEAN.lower(),
                     CLEAN.upper(), CLEAN.replace('"', ""), CLEAN.replace('"', "'"),
                     CLEAN.replace(" 01", " 1"), f'"{CLEAN.strip()}"', CLEAN + AUDIO,
                     CLEAN.replace("My", "C:\\rips\\My"), CLEAN.replace("My", "../disc/My"),
                     CLEAN.replace("MODE2/2352", "MODE1/2048"),
                     'REM FILE "no.bin"\n\nCATALOG 000\n' + CLEAN + "FLAGS DCP\n"):
            with self.subTest(text=text):
                self.assertConverts(text)

    def test_renamed_files_are_found_and_named(self):
        self.image.rename(self.image.with_name("GAME.IMG"))
        self.assertConverts(CLEAN, "My Game.bin is not there, so GAME.IMG is used")

    def test_the_data_track_may_follow_audio(self):
        self.image.write_bytes(bytes(2352 * 77) + IMAGE)
        self.assertConverts('FILE "My Game.bin" BINARY\nTRACK 01 AUDIO\nINDEX 01 00:00:00\n'
                            "TRACK 02 MODE2/2352\nINDEX 00 00:00:10\nINDEX 01 00:01:02\n")

    def test_audio_after_the_data_is_not_searched(self):
        self.image.write_bytes(IMAGE + bytes(2352 * 75))
        sectors = len(IMAGE) // 2352
        sheet = self.write("disc/game.cue", CLEAN + f"TRACK 02 AUDIO\nINDEX 01 0:0:{sectors}\n")
        self.assertIn(f"{sectors} of 2352 bytes", self.trowel("info", sheet).stdout)

    def test_a_folder_with_both_is_one_disc(self):
        sheet = self.write("disc/game.cue", CLEAN)
        self.convert("disc")
        self.convert(self.image, sheet)
        self.assertEqual(self.outputs(), ["disc/game.cue/A.TIM.png", "game.cue/A.TIM.png"])

    def test_mistakes_are_named(self):
        for text, words in ((CLEAN.replace("My", "No"), "No Game.bin, is not there"),
                            (CLEAN.replace("00:00:00", "0.0"), 'line 3: "0.0" is not a time'),
                            ("TRACK 01 MODE2/2352", "line 1: TRACK comes before any FILE"),
                            (AUDIO, "every track is audio"), ("", "no FILE line"),
                            (CLEAN.encode("utf-16"), "ASCII or UTF-8")):
            with self.subTest(words=words):
                self.assertIn(words, self.run_sheet(text, status=1).stderr)
