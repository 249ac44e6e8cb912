"""Zip files as Python's zipfile writes them, PCSX2 save states and RAM dumps."""

import io
import struct
import subprocess
import zipfile
import zlib

import numpy

from support import SAMPLES, TrowelTest, rgba
from support.iso import make_iso
from support.ps1 import COLOURS, SMALL

MIB = 1 << 20


class Pipe(io.BytesIO):
    """Makes zipfile put the sizes after the data."""

    def seek(self, *_):
        raise OSError


def zipped(files, method=zipfile.ZIP_DEFLATED, comment=b"", out=io.BytesIO):
    archive = out()
    with zipfile.ZipFile(archive, "w", method, compresslevel=1) as writer:
        writer.comment = comment
        for name, content in files.items():
            writer.writestr(name, content)
    return archive.getvalue()


def patched(archive, offset, form, value):
    """With another value in the first record of the directory."""
    changed = bytearray(archive)
    struct.pack_into(form, changed, archive.index(b"PK\1\2") + offset, value)
    return bytes(changed)


class Zip(TrowelTest):
    def test_members_come_out_as_they_went_in(self):
        files = {"a/": b"", "a/é.tim": SMALL, "empty": b"", "b.txt": b"text " * 999}
        for i, options in enumerate([{}, {"method": zipfile.ZIP_STORED}, {"out": Pipe},
                                     {"comment": b"PK\5\6" + b"x" * 30}]):
            self.trowel("extract", self.write(f"{i}.dat", zipped(files, **options)), "-o", self.out)
            folder = self.out / f"{i}.dat"
            self.assertEqual({name: (folder / name).read_bytes() for name in self.outputs(folder)},
                             {name: data for name, data in files.items() if name != "a/"})

    def test_zstd_and_zip64(self):
        path = SAMPLES / "extra/ps2/methods.zip"
        self.trowel("extract", path, "-o", self.out)
        with zipfile.ZipFile(path) as judge:
            for name in judge.namelist():
                self.assertEqual((self.out / "methods.zip" / name).read_bytes(),
                                 judge.read("packed/deflate.tm2"))
        self.assertIn("zip64 end offset", self.trowel("info", path, "--fields").stdout)

    def test_a_path_runs_through_a_zip_in_a_zip(self):
        self.write("a.zip", zipped({"b.zip": zipped({"c/d.tim": SMALL})}))
        self.convert("a.zip/B.ZIP/c/d.tim")
        self.assertSame(rgba(self.out / "a.zip/b.zip/c/d.tim.png"), [COLOURS])

    def test_a_large_member_is_read_in_pieces_and_in_any_order(self):
        noise = numpy.random.default_rng(3).bytes(4099)
        files = {f"{i}.BIN": bytes([i]) + noise * 2700 for i in range(4)}
        disc = make_iso({**files, "Z.TIM": SMALL})
        archive = zipped({"a.iso": disc})
        self.write("a.zip", archive)
        self.trowel("extract", "a.zip", "-R", "-o", self.out, "--max-memory", "16M")
        for name, data in files.items():
            self.assertTrue((self.out / "a.zip/a.iso" / name).read_bytes() == data)
        self.write("b.zip", patched(archive, 16, "<I", 5))
        self.assertIn("checksum", self.trowel("check", "b.zip", "--no-scan", status=1).stdout)
        self.write("c.zip", patched(archive, 20, "<I", len(archive) // 2))
        self.assertIn("damaged", self.trowel("extract", "c.zip", "-o", self.out, status=1).stderr)

    def test_one_bad_member_costs_only_itself(self):
        archive = zipped({"a.tim": SMALL, "b.tim": SMALL})
        for offset, form, value, words in [(8, "<H", 1, "encrypted"), (10, "<H", 14, "LZMA"),
                                           (10, "<H", 77, "method 77"), (16, "<I", 5, "checksum"),
                                           (24, "<I", 60, "cannot be unpacked"),
                                           (24, "<I", 9 * MIB, "cannot unpack to"),
                                           (42, "<I", 1, "magic")]:
            self.write("a.zip", patched(archive, offset, form, value))
            self.assertIn(words, self.convert("a.zip", status=1).stderr)
            self.assertEqual(self.outputs(), ["a.zip/b.tim.png"])

    def test_a_cut_file_says_so(self):
        self.write("a.zip", zipped({"a.tim": SMALL})[:-1])
        self.assertIn("cut short", self.convert("a.zip", status=1).stderr)

    def test_members_count_against_the_limits(self):
        self.write("a.zip", zipped({f"{i}": bytes(MIB) for i in range(9)}))
        for option, value in ("--max-members", "8"), ("--max-unpacked", "4M"):
            self.assertIn(option, self.trowel("ls", "a.zip", option, value, status=1).stderr)

    def test_members_go_back_at_any_size(self):
        files = {"a/": b"", "a/b": b"old " * 99, "c": b"", "d/": b"", "e": b"kept " * 99, "f": b"f"}
        edits = {"a/b": b"new", "c": b"grown " * 999, "f": b""}
        for options in {}, {"method": zipfile.ZIP_STORED}, {"out": Pipe}:
            self.write("a.zip", zipped(files, **options))
            for name, content in edits.items():
                self.write(f"edits/a.zip/{name}", content)
            self.trowel("pack", "a.zip", "edits", "-o", "mod", "--force")
            with zipfile.ZipFile(self.folder / "mod/a.zip") as judge:
                self.assertEqual({name: judge.read(name) for name in judge.namelist()},
                                 {**files, **edits})

    def test_a_member_goes_back_into_zip64(self):
        self.write("edits/methods.zip/stored.tm2", b"short")
        self.write("edits/methods.zip/packed/zstd.tm2", b"long " * 99)
        self.trowel("pack", SAMPLES / "extra/ps2/methods.zip", "edits", "-o", "mod",
                    "--ignore", "unreadable")
        with zipfile.ZipFile(self.folder / "mod/methods.zip") as judge:
            self.assertIsNone(judge.testzip())
            self.assertEqual(judge.read("packed/zstd.tm2"), b"long " * 99)

    def repacked(self, archive, edits, status=0):
        self.write("a.zip", archive)
        for name, content in edits.items():
            self.write(f"edits/a.zip/{name}", content)
        self.result = self.trowel("pack", "a.zip", "edits", "-o", "mod", "--force", status=status)
        return self.folder / "mod/a.zip"

    def run_zip(self, *arguments):
        subprocess.run(["zip", "-q", *arguments], cwd=self.folder, check=True)

    def test_local_zip64_fields_follow(self):
        self.write("a", b"old " * 99)
        self.write("b", b"kept")
        self.run_zip("-fz", "made.zip", "a", "b")
        mod = self.repacked((self.folder / "made.zip").read_bytes(), {"a": b"grown " * 999})
        log = subprocess.run(["7z", "t", mod], capture_output=True, text=True, check=True).stdout
        self.assertNotRegex(log, "Error|WARNING")

    def test_a_unicode_path_counts_while_the_name_is_the_same(self):
        for crc, right in (zlib.crc32(b"Pok_mon"), "Pokémon"), (5, "Pok_mon"):
            member = zipfile.ZipInfo("Pok_mon")
            member.extra = struct.pack("<HHBI", 0x7075, 13, 1, crc) + "Pokémon".encode()
            self.write("a.zip", zipped({member: b"x"}))
            self.assertIn(right, self.trowel("ls", "a.zip").stdout)

    def test_a_self_extractor_is_read_and_written(self):
        program = b"MZ" + bytes(999)
        self.write("a.tim", SMALL)
        self.write("b", b"kept")
        for number, options in enumerate(([], ["-fz"], ["-A"])):
            made = self.folder / f"{number}.zip"
            self.run_zip(*{*options} - {"-A"}, made, "a.tim", "b")
            made.write_bytes(program + made.read_bytes())
            if options == ["-A"]:
                self.run_zip("-A", made)
            self.convert(self.write(f"{number}.exe", made.read_bytes()))
            self.assertIn(f"{number}.exe/a.tim.png", self.outputs())
            mod = self.repacked(made.read_bytes(), {"a.tim": SMALL + bytes(999)})
            self.assertTrue(mod.read_bytes().startswith(program))
            with zipfile.ZipFile(mod) as judge:
                self.assertEqual([judge.read("a.tim"), judge.read("b")],
                                 [SMALL + bytes(999), b"kept"])

    def test_a_split_zip_is_named_unless_it_is_whole(self):
        self.write("a.tim", SMALL)
        self.write("noise", numpy.random.default_rng(4).bytes(150_000))
        self.run_zip("-s", "64k", "parts.zip", "a.tim", "noise")
        for name in "parts.z01", "parts.z02", "parts.zip":
            self.assertIn("split zip", self.convert(name, status=1).stderr)
        self.run_zip("-s", "64k", "whole.zip", "a.tim")
        self.convert("whole.zip")
        self.assertEqual(self.outputs(), ["whole.zip/a.tim.png"])

    def test_damage_in_a_large_member_is_never_missed(self):
        disc = make_iso({"A.TIM": SMALL, "B.BIN": b"before" + bytes(33 * MIB)})
        stored = zipped({"a.iso": disc}, zipfile.ZIP_STORED).replace(b"before", b"behind")
        for archive in stored, patched(zipped({"a.iso": disc}), 16, "<I", 5):
            self.repacked(archive, {"a.iso/B.BIN": b"short"}, status=1)
            self.assertIn("checksum", self.result.stderr)
            for command in "extract", "convert":
                result = self.trowel(command, "a.zip", "-o", command, "--force", status=1)
                self.assertIn("checksum", result.stderr)
            self.assertEqual(self.outputs(self.folder / "extract"), [])


class Ram(TrowelTest):
    RAM = (bytes(999) + SMALL + bytes(MIB) + SMALL + SMALL[:-1] + b"\x23").ljust(32 * MIB, b"\0")

    def test_a_dump_loses_its_duplicates(self):
        self.convert(self.write("ram.bin", self.RAM))
        self.assertEqual(self.outputs(), ["ram.bin/000003e7.png", "ram.bin/0010046b.png"])

    def test_a_state_with_deflate(self):
        state = zipped({"PCSX2 Savestate Version.id": bytes(4), "eeMemory.bin": self.RAM})
        self.convert(self.write("a.bak", state))
        self.assertEqual(self.outputs(self.out / "a.bak/eeMemory.bin"),
                         ["000003e7.png", "0010046b.png"])
        self.assertIn("ps2-pcsx2-state", self.trowel("info", "a.bak").stdout)

    def test_a_state_with_zstd(self):
        self.convert(SAMPLES / "extra/ps2/state.p2s")
        self.assertEqual(self.outputs(), ["state.p2s/eeMemory.bin/00000100.png"])
