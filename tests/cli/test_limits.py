"""The limits, and files made to exhaust the machine, under a cap on memory and processor time."""

import io
import os
import resource
import struct
import subprocess
import zipfile

from iso import SECTOR, Record, make_iso
from support import IS_SANITIZED, SAMPLES, TROWEL, TrowelTest
from test_tim import SMALL, block, tim

MIB = 1 << 20


def cap():
    # A sanitizer reserves terabytes of address space, and is several times as slow.
    if not IS_SANITIZED:
        resource.setrlimit(resource.RLIMIT_AS, (768 * MIB,) * 2)
    resource.setrlimit(resource.RLIMIT_CPU, (60 if IS_SANITIZED else 10,) * 2)


def zipped(files):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as writer:
        for name, content in files.items():
            writer.writestr(name, content)
    return archive.getvalue()


def dat_that_holds_itself(count, size):
    """Each member starts at 0x100, where the header stands again with offsets of 0."""
    def header(offset):
        tables = (struct.pack(f"<{count}I", *[offset] * count) + b"dat\0" * count
                  + struct.pack("<I", 8) + b"".join(b"%d.dat\0\0\0" % i for i in range(count))
                  + struct.pack(f"<{count}I", *[size] * count))
        return b"DAT\0" + struct.pack("<7I", count, 32, 32 + 4 * count, 32 + 8 * count,
                                      36 + 16 * count, 0, 0) + tables
    return header(0x100).ljust(0x100, b"\0") + header(0).ljust(size, b"\0")


def iso_that_holds_itself(count):
    image = make_iso({f"SELF{i}.ISO": b"-" for i in range(count)})
    for i in range(count):
        Record(image, b"SELF%d.ISO;1" % i).place(0, len(image))
    return image


class Capped(TrowelTest):
    def refusal(self, path, *options, command="convert"):
        output = ["-o", self.out] if command in ("convert", "extract") else []
        return self.trowel(command, path, *options, *output, "--threads", 2, status=1,
                           preexec_fn=cap).stderr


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
    def test_a_disc_that_holds_itself(self):
        self.assertIn("--max-depth", self.refusal(self.write("a.iso", iso_that_holds_itself(1))))

    def test_a_disc_that_holds_itself_many_times(self):
        disc = self.write("a.iso", iso_that_holds_itself(8))
        for command, *options in ["convert"], ["check"], ["ls", "-R"]:
            with self.subTest(command):
                result = self.trowel(command, disc, *options, "--threads", 2, status=1,
                                     *["-o", self.out] * (command == "convert"), preexec_fn=cap)
                self.assertRegex(result.stderr + result.stdout, "--max-(depth|unpacked|members)")

    def test_an_archive_that_holds_itself_many_times(self):
        archive = self.write("a.dat", dat_that_holds_itself(8, 0x100))
        self.assertRegex(self.refusal(archive), "--max-|a.dat/0.dat")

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
