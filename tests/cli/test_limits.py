"""The limits, and files made to exhaust the machine, under a cap on memory and processor time."""

import io
import os
import resource
import struct
import subprocess
import zipfile

from support import IS_SANITIZED, IS_WINDOWS, SAMPLES, TROWEL, TrowelTest
from support.iso import SECTOR, Record, make_iso
from support.ps1 import SMALL, block, tim

KIB, MIB = 1 << 10, 1 << 20


def cap():
    # A sanitizer reserves terabytes of address space, and is several times as slow. Wine
    # reserves gigabytes.
    if not IS_SANITIZED and not IS_WINDOWS:
        resource.setrlimit(resource.RLIMIT_AS, (768 * MIB,) * 2)
    resource.setrlimit(resource.RLIMIT_CPU, (60 if IS_SANITIZED else 10,) * 2)


def zipped(files):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as writer:
        for name, content in files.items():
            writer.writestr(name, content)
    return archive.getvalue()


def dat_header(members):
    """1 KiB, for members that are given as (offset, size)."""
    count = len(members)
    header = b"DAT\0" + struct.pack("<7I", count, 32, 32 + 4 * count, 32 + 8 * count,
                                    36 + 16 * count, 0, 0)
    offsets, sizes = (struct.pack(f"<{count}I", *column) for column in zip(*members))
    names = struct.pack("<I", 8) + b"".join(b"%02d.dat\0\0" % i for i in range(count))
    return (header + offsets + b"dat\0" * count + names + sizes).ljust(KIB, b"\0")


def dat_that_holds_its_tails(count):
    """Each header's members are the archives that the later ones begin: 2 ** count in all."""
    return b"".join(dat_header([(step * KIB, (left - step) * KIB) for step in range(1, count + 1)
                                if step < left] + [(16, 1 << 30)] * (count + 1 - left))
                    for left in range(count, 0, -1))


def iso_that_holds_its_heads(count):
    image = make_iso({f"S{i:02}.ISO": b"-" for i in range(count)})
    for i in range(count):
        Record(image, b"S%02d.ISO;1" % i).place(0, len(image) - i * SECTOR)
    return image


class Capped(TrowelTest):
    def refusal(self, path, *options, command="convert"):
        output = ["-o", self.out] if command == "convert" else []
        result = self.trowel(command, path, *options, *output, "--threads", 2, status=1,
                             preexec_fn=cap)
        return result.stdout + result.stderr


class EachLimit(Capped):
    def assertLimit(self, path, option, too_low, enough):
        self.assertIn(option, self.refusal(path, option, too_low))
        self.convert(path, option, enough)

    def test_depth(self):
        content = make_iso({"A.TIM": SMALL})
        for _ in range(3):
            content = make_iso({"INNER.ISO": content})
        self.assertLimit(self.write("deep.iso", content), "--max-depth", 3, 5)

    def test_members(self):
        disc = self.write("many.iso", make_iso({f"{i}.TIM": SMALL for i in range(50)}))
        self.assertLimit(disc, "--max-members", 40, 200)

    def test_pixels(self):
        picture = self.write("a.tim", tim(2, block(32, 32, bytes(32 * 32 * 2))))
        self.assertLimit(picture, "--max-pixels", 1023, "1K")

    def test_vertices(self):
        self.assertLimit(SAMPLES / "demo/PL", "--max-vertices", 100, "1M")

    def test_memory(self):
        picture = self.write("a.tim", tim(2, block(512, 512, bytes(512 * 512 * 2))))
        self.assertLimit(picture, "--max-memory", "512K", "8M")

    def test_unpacked(self):
        archive = self.write("a.zip", zipped({"a.tim": SMALL, "zeros": bytes(4 * MIB)}))
        self.assertLimit(archive, "--max-unpacked", "1M", "5M")


class DefaultLimits(Capped):
    def test_an_archive_that_holds_itself(self):
        for path in (self.write("a.iso", iso_that_holds_its_heads(32)),
                     self.write("a.dat", dat_header([(0, KIB)] * 32))):
            self.assertEqual(self.refusal(path).count("the very archive that holds it"), 32)

    def test_an_archive_that_holds_its_own_parts_many_times(self):
        path = self.write("a.dat", dat_that_holds_its_tails(32))
        for command, *options in ["convert"], ["check"], ["ls", "-R"]:
            with self.subTest(command):
                self.assertTrue("--max-unpacked" in self.refusal(path, *options, command=command))

    def test_a_zip_bomb_of_many_levels(self):
        bomb = zipped({"zeros": bytes(16 * MIB)})
        for _ in range(6):
            bomb = zipped({f"{i}.zip": bomb for i in range(16)})
        self.assertRegex(self.refusal(self.write("bomb.zip", bomb)), "--max-(unpacked|members)")

    def test_a_zip_bomb_whose_members_share_their_bytes(self):
        one = zipped({"0000": bytes(64 * MIB)})
        directory = one.index(b"PK\1\2")
        entry = one[directory:one.index(b"PK\5\6")]
        entries = b"".join(entry[:-4] + b"%04d" % i for i in range(5000))
        end = struct.pack("<4s4H2IH", b"PK\5\6", 0, 0, 5000, 5000, len(entries), directory, 0)
        bomb = self.write("bomb.zip", one[:directory] + entries + end)
        self.assertIn("--max-unpacked", self.refusal(bomb))


class ChangingInput(TrowelTest):
    def test_an_input_that_shrinks_in_mid_run(self):
        """The run cannot outpace this test, because its output fills the pipe."""
        names = [f"{'A' * 24}{i:04}.TIM" for i in range(1200)]
        disc = self.write("a.iso", make_iso(dict.fromkeys(names, SMALL), "-l"))
        with subprocess.Popen([TROWEL, "convert", disc, "-o", self.out, "--json"], text=True,
                              stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as run:
            run.stdout.readline()
            os.truncate(disc, 20 * SECTOR)
            rest = run.stdout.read()
        self.assertEqual(run.returncode, 1)
        self.assertIn("the file has shrunk", rest)
        self.assertTrue(all(name.endswith(".TIM.png") for name in self.outputs()))
