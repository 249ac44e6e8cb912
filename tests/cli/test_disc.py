"""Disc images, most of them made by genisoimage."""

import random
import struct
import subprocess

from support import SAMPLES, TROWEL, TrowelTest, quoted
from support.iso import SECTOR, Record, compressed, make_iso, raw_sectors
from support.ps1 import SMALL

NOISE = random.Random(1).randbytes(300_001)
FILES = {"A.TIM": SMALL, "EMPTY.DAT": b"", "NOEXT": b"plain", "SUB/DEEP/NOISE.BIN": NOISE}


class DiscTest(TrowelTest):
    def members(self, image, name="game.iso", status=0):
        self.result = self.trowel("extract", self.write(name, image), "-o", self.out,
                                  status=status)
        found = {path: (self.out / name / path).read_bytes()
                 for path in self.outputs(self.out / name)}
        self.unowned = found.pop("unowned-sectors.bin", b"")
        return found


class Layouts(DiscTest):
    def test_every_sector_layout_gives_the_same_files(self):
        image = make_iso(FILES)
        self.assertEqual(self.members(image), FILES)
        for step, mode in ((2352, 2), (2352, 1), (2336, 2), (2448, 2), (2448, 1)):
            with self.subTest(step=step, mode=mode):
                raw = raw_sectors(image, step, mode)
                self.assertEqual(self.members(raw, f"{step}-{mode}.iso"), FILES)

    def test_every_kind_of_cso_gives_the_same_files(self):
        image = make_iso(FILES)
        for kind in ((2048, 1, 0), (16384, 1, 0), (2048, 0, 4), (4096, 2, 2), (1 << 19, 1, 0)):
            with self.subTest(kind=kind):
                name = "{}-{}-{}.dat".format(*kind)
                self.assertEqual(self.members(compressed(image, *kind), name), FILES)

    def test_zso_gives_what_the_plain_image_does(self):
        zso, plain = (SAMPLES / "extra/disc" / name for name in ("packed.zso", "layers.iso"))
        expected = subprocess.run(["isoinfo", "-i", plain, "-x", "/MAPS/ISLAND.TIM;1"],
                                  check=True, capture_output=True).stdout
        self.assertEqual(len(expected), 2848)
        self.assertEqual(self.members(zso.read_bytes())["MAPS/ISLAND.TIM"], expected)

    def test_a_directory_of_several_sectors(self):
        files = {f"F{i:04}.BIN": b"%d" % i for i in range(300)}
        self.assertEqual(self.members(make_iso(files, "-J", "-R")), files)

    def test_a_file_in_two_extents_is_joined(self):
        image = make_iso({"A.BIN": NOISE[:4096], "B.BIN": b"between", "C.BIN": b"tail"})
        first, second, third = (Record(image, name + b".BIN;1") for name in (b"A", b"B", b"C"))
        first.set(25, b"\x80")
        second.rename(b"A.BIN;1")
        second.place(third.sector, third.size)
        self.assertEqual(self.members(image), {"A.BIN": NOISE[:4096] + b"tail", "C.BIN": b"tail"})

    def test_the_second_layer_has_a_folder(self):
        image = make_iso({"ONE.BIN": b"one"}) + make_iso({"TWO.BIN": b"two"})[16 * SECTOR:]
        self.assertEqual(self.members(image), {"ONE.BIN": b"one", "layer2/TWO.BIN": b"two"})

    def test_sectors_that_no_file_owns_are_a_member(self):
        self.members(make_iso(FILES) + NOISE[:2 * SECTOR])
        self.assertEqual(self.unowned[-2 * SECTOR:], NOISE[:2 * SECTOR])
        self.assertEqual(self.unowned.count(NOISE[:100]), 1)

    def test_xa_sound_keeps_its_whole_sectors(self):
        image = make_iso({"SONG.XA": NOISE[:2 * SECTOR]})
        start = Record(image, b"SONG.XA;1").sector
        raw = raw_sectors(image, form_2=(start, start + 1))
        expected = b"".join(raw[n * 2352 + 16:(n + 1) * 2352] for n in (start, start + 1))
        self.assertEqual(self.members(raw)["SONG.XA"], expected)

    def test_an_audio_track_past_the_end_is_no_failure(self):
        image = make_iso({"A.TIM": SMALL, "SONG.DA": b"x"}, "-XA")
        song = Record(image, b"SONG.DA;1")
        song.place(200_000, 50_000_000)
        song.set(46, b"\x45\x55")
        self.assertEqual(self.members(raw_sectors(image)), {"A.TIM": SMALL, "SONG.DA": b""})

    def test_an_empty_file_may_lie_anywhere(self):
        image = make_iso(FILES)
        Record(image, b"EMPTY.DAT;1").place(0xFFFFFFEF, 0)
        self.assertEqual(self.members(image), FILES)

    def test_info_names_the_console_and_the_serial(self):
        image = make_iso({"SYSTEM.CNF": b"BOOT2 = cdrom0:\\SLUS_123.45;1\r\n"}, "-V", "GAME")
        lines = self.json_lines("info", self.write("a.iso", image))
        facts = {line["name"]: line["value"] for line in lines if line["type"] == "fact"}
        self.assertEqual([facts[name] for name in ("console", "boots", "volume")],
                         ["PlayStation 2", "SLUS_123.45", "GAME"])

    def test_listing_reads_no_bodies(self):
        image = self.write("a.iso", make_iso({f"F{i}.BIN": NOISE * 8 for i in range(10)}))
        # A shell's count of bytes read includes the children that it has waited for.
        script = '"$0" ls -R "$1" >/dev/null && grep rchar /proc/$$/io'
        read = subprocess.run(["sh", "-c", script, TROWEL, image], check=True,
                              capture_output=True).stdout
        self.assertLess(int(read.split()[1]), len(NOISE) * 8)


class Damage(DiscTest):
    def test_a_directory_loop_costs_only_itself(self):
        image = make_iso(FILES)
        Record(image, b"DEEP").place(Record(image, b"SUB").sector, SECTOR)
        self.assertEqual(self.members(image, status=1)["A.TIM"], SMALL)
        self.assertRegex(self.result.stderr, "directory /SUB/DEEP/: .* a loop")

    def test_a_file_of_four_billion_bytes_costs_only_itself(self):
        image = make_iso(FILES)
        Record(image, b"NOEXT.;1").place(30, 4_000_000_000)
        self.assertEqual(set(self.members(image, status=1)), set(FILES) - {"NOEXT"})
        self.assertRegex(self.result.stderr, "game.iso/NOEXT: 4000000000 bytes .* past the end")

    def test_a_cut_image_gives_the_files_that_are_whole(self):
        found = self.members(make_iso(FILES)[:-100_000], status=1)
        self.assertEqual(set(found), set(FILES) - {"SUB/DEEP/NOISE.BIN"})
        self.assertIn("cut short", self.result.stderr)

    def test_an_image_cut_before_its_descriptor(self):
        self.members(make_iso(FILES)[:20_000], status=1)
        self.assertIn("cut short", self.result.stderr)

    def test_a_name_cannot_climb_out(self):
        image = make_iso({"ABCDE": b"x", "Z.TIM": SMALL})
        Record(image, b"ABCDE.;1").rename(b"../../xy")
        self.assertEqual(self.members(image, status=1), {"__/__/xy": b"x", "Z.TIM": SMALL})
        self.assertIn("climbs out", self.result.stderr)
        self.assertEqual(sorted(path.name for path in self.folder.iterdir()), ["game.iso", "out"])

    def test_names_are_made_safe_and_told_apart(self):
        image = make_iso({f"{letter}.BIN": letter.encode() for letter in "ABCDE"})
        for old, new in ((b"B", b"a.bin;1"), (b"C", b"CON.TXT"), (b"D", b"\x1b[2J\xff:?"),
                         (b"E", b"dot. ;1")):
            Record(image, old + b".BIN;1").rename(new)
        self.assertEqual(self.members(image), {"A.BIN": b"A", "a~2.bin": b"B", "_CON.TXT": b"C",
                                               "%1B[2J%FF__": b"D", "dot__": b"E"})

    def test_a_damaged_cso_block_costs_only_its_file(self):
        image = make_iso({"A.TXT": b"a" * 3000, "B.TXT": b"b" * 3000})
        packed = compressed(image)
        (at,) = struct.unpack_from("<I", packed, 24 + 4 * (Record(image, b"A.TXT;1").sector + 1))
        packed[at] = 0xFF
        self.assertEqual(self.members(packed, status=1), {"B.TXT": b"b" * 3000})
        self.assertRegex(self.result.stderr, r"A.TXT: block \d+: .* cannot be unpacked")

    def test_a_cso_that_claims_too_much(self):
        self.members(struct.pack("<4sIQII", b"CISO", 24, 1 << 60, 2048, 1) + NOISE, status=1)
        self.assertIn("no room for the index", self.result.stderr)

    def test_chd_gets_a_command_that_is_safe_to_copy(self):
        name = "it's $(x).chd"
        self.members(b"MComprHD".ljust(124, b"\0"), name, status=1)
        self.assertIn(f"chdman copy -i {quoted(name)} -o new.chd", self.result.stderr)
