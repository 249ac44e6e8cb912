"""A patch holds the edit, and nothing else of the game."""

import random
import subprocess

from support import SAMPLES
from support.cpk import named_cpk
from support.iso import make_iso, raw_sectors
from support.packing import PackTest

NOISE = random.Random(6).randbytes(60_000)
FILES = {"A.BIN": NOISE[:50_000], "B.BIN": NOISE[50_000:50_300], "C.BIN": NOISE[51_000:]}
ADDED = random.Random(7).randbytes(2500)


def pieces(data, size=12):
    return {data[at:at + size] for at in range(len(data) - size)}


class Patches(PackTest):
    def assertHoldsNoGameData(self, original, edits):
        members = self.work / original.name
        self.original = original
        for name, content in edits.items():
            self.write(members / name, content)
        mod = self.pack("--grow").read_bytes()
        self.pack("--grow", "--patch")
        patch = self.out / f"{original.name}.xdelta"
        self.assertEqual(len(pieces(patch.read_bytes()) & pieces(NOISE)), 0)
        applied = subprocess.run(["xdelta3", "-dc", "-s", original, patch], check=True,
                                 capture_output=True).stdout
        self.assertTrue(applied == mod)

    def test_files_that_move_and_shift(self):
        old = FILES["A.BIN"]
        edits = {"A.BIN": ADDED[:77] + old[:9000] + ADDED + old[9000:9100] + b"x" + old[9140:],
                 "B.BIN": FILES["B.BIN"] + ADDED}
        plain = make_iso(FILES)
        for image in plain, raw_sectors(plain), raw_sectors(plain, mode=1):
            self.assertHoldsNoGameData(self.write("game.img", image), edits)
        # So large that only some of its blocks are indexed.
        with self.write("game.img", raw_sectors(plain)).open("r+b") as image:
            image.seek(2352 * 120_000)
            image.write(raw_sectors(bytes(2048)))
        self.assertHoldsNoGameData(self.folder / "game.img", edits)

    def test_a_tiny_file_that_moves_in_a_large_cpk(self):
        tiny = NOISE[:160]
        with self.write("game.cpk", named_cpk(b"a", bytes(8) + tiny, 32)).open("r+b") as archive:
            archive.truncate(300 << 20)
        self.write("work/game.cpk/a", ADDED[:9] + tiny + ADDED)
        self.original = self.folder / "game.cpk"
        self.pack("--patch")
        self.assertEqual(pieces((self.out / "game.cpk.xdelta").read_bytes()) & pieces(NOISE), set())

    def test_a_compressed_member_of_a_cpk_is_refused(self):
        members = self.start(SAMPLES / "extra/platinum/game.cpk", command="extract")
        member = members / "r1/r100.dtt"
        member.write_bytes(member.read_bytes()[:-1] + b"x")
        self.assertRefused("would hold all of r1/r100.dtt", "without --patch", options=["--patch"])
