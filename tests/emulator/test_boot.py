"""Packed discs boot in the PCSXR emulator, where a program of our own shows their pictures."""

import contextlib
import os
import signal
import struct
import subprocess
import tempfile
import time
from pathlib import Path

import numpy
from PIL import Image

from support import rgba
from support.iso import SECTOR, Record, make_iso, raw_sectors
from support.packing import PackTest
from support.ps1 import block, cells, tim

LOAD_ADDRESS, STACK = 0x80010000, 0x801FFF00
MARGIN, ZOOM = 32, 2  # the program's, and from its 320x240 to the emulator's window
PATIENCE = 120  # seconds; an idle machine needs a few

SETTINGS = """Bios = HLE
Gpu = libpeopsxgl.so
Spu = libDFSound.so
Cdr = libDFCdrom.so
Sio1 = libBladeSio1.so
Pad1 = libDFInput.so
Pad2 = libDFInput.so
Net = Disabled
Cpu = 1
PsxAuto = 1
PluginsDir = {}/
"""


def build_program():
    with tempfile.TemporaryDirectory() as folder:
        elf, flat = Path(folder, "elf"), Path(folder, "flat")
        subprocess.run(
            ["mipsel-linux-gnu-gcc", "-std=c17", "-O1", "-Wall", "-Wextra", "-Werror",
             "-march=mips1", "-mfp32", "-msoft-float", "-mno-abicalls", "-fno-pic", "-G0",
             "-ffreestanding", "-nostdlib", "-static",
             f"-Wl,-Ttext={LOAD_ADDRESS:#x},-estart",
             "-Wl,--defsym=cdrom=0x1F801800,--defsym=gpu=0x1F801810",
             Path(__file__).with_name("show_tim.c"), "-o", elf], check=True)
        subprocess.run(["mipsel-linux-gnu-objcopy", "-Obinary", "-j.text", "-j.rodata", elf, flat],
                       check=True)
        entry, code = elf.read_bytes()[24:28], flat.read_bytes()
    code += bytes(-len(code) % SECTOR)
    header = struct.pack("<16s4s4xII16xI", b"PS-X EXE", entry, LOAD_ADDRESS, len(code), STACK)
    return header.ljust(SECTOR, b"\0") + code


def pattern(seed, width, height):
    """Random indices. Each pixel counts, so any that is out of place shows."""
    return numpy.random.default_rng(seed).integers(0, 64, (height, width), "u1")


def palette(seed):
    """Of 5-bit channels. None is black, which the console does not draw."""
    return numpy.random.default_rng(seed).integers(1, 32, (256, 3))


def as_8_bits(channels):
    return (channels << 3 | channels >> 2).astype("u1")


@contextlib.contextmanager
def running(*command, stop, **options):
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, **options) as process:
        try:
            yield process
        finally:
            process.send_signal(stop)


def read_screen(path):
    """From the file in which Xvfb keeps it, in the format of xwd."""
    data = path.read_bytes()
    start, _, _, _, width, height, *more = struct.unpack_from(">20I", data)
    pixels = numpy.frombuffer(data, "u1", 4 * width * height, start + 12 * more[-1])
    return pixels.reshape(height, width, 4)[..., 2::-1].astype(int)


def count_wrong(screen, picture):
    """The pixels that do not show the picture on black. 5 bits can become 8 in several ways."""
    shown = screen[::ZOOM, ::ZOOM]
    wanted = numpy.zeros_like(shown)
    wanted[MARGIN:, MARGIN:][:picture.shape[0], :picture.shape[1]] = picture
    return numpy.count_nonzero(numpy.abs(shown - wanted).max(axis=2) > 7)


class PackedDiscs(PackTest):
    @classmethod
    def setUpClass(cls):
        red, green, blue = palette(0).T
        cls.image = make_iso({
            "SYSTEM.CNF": b"BOOT = cdrom:\\SHOW.EXE;1\r\n", "SHOW.EXE": build_program(),
            "PICTURE.TIM": tim(9, block(256, 1, cells(*red | green << 5 | blue << 10), y=500),
                               block(32, 48, pattern(0, 64, 48).tobytes(), x=640))})

    def setUp(self):
        super().setUp()
        self.write("game.bin", raw_sectors(self.image))
        cue = self.write("game.cue", b'FILE "game.bin" BINARY\n  TRACK 01 MODE2/2352\n'
                                     b"    INDEX 01 00:00:00\n")
        self.png = self.start(cue) / "PICTURE.TIM.png"

    def assertShows(self, disc, picture):
        plugins = next(Path("/usr/lib").glob("*/psemu"))
        self.write("home/.pcsxr/pcsxr.cfg", SETTINGS.format(plugins).encode())
        with (open(self.folder / "log", "w+") as log,
              running("Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-screen", "0", "640x480x24",
                      "-nocursor", "-noreset", "-fbdir", self.folder, stop=signal.SIGTERM,
                      stdout=subprocess.PIPE, stderr=log) as x):
            variables = {"PATH": os.environ["PATH"], "HOME": self.folder / "home",
                         "DISPLAY": f":{int(x.stdout.readline())}", "SDL_AUDIODRIVER": "dummy",
                         "NO_AT_BRIDGE": "1"}
            with running("/usr/games/pcsxr", "-nogui", "-cdfile", disc.with_suffix(".bin"),
                         stop=signal.SIGKILL,  # it outlives a SIGTERM
                         env=variables, stdout=log, stderr=log) as emulator:
                deadline = time.monotonic() + PATIENCE
                while ((wrong := count_wrong(read_screen(self.folder / "Xvfb_screen0"), picture))
                       and emulator.poll() is None and time.monotonic() < deadline):
                    time.sleep(0.25)
            log.seek(0)
            self.assertEqual(wrong, 0, f"pixels are wrong. The emulator said:\n{log.read()}")

    def repaint(self, width, height):
        picture = as_8_bits(palette(1))[pattern(1, width, height)]
        Image.fromarray(picture).save(self.png)
        return picture

    def sector_in(self, disc):
        raw = numpy.frombuffer(disc.with_suffix(".bin").read_bytes(), "u1").reshape(-1, 2352)
        return Record(raw[:, 24:24 + SECTOR].tobytes(), b"PICTURE.TIM;1").sector

    def test_the_original_shows_what_convert_gives(self):
        self.assertSame(rgba(self.png)[..., :3], as_8_bits(palette(0))[pattern(0, 64, 48)])
        self.assertShows(self.original, rgba(self.png)[..., :3])

    def test_a_repainted_picture(self):
        picture = self.repaint(64, 48)
        self.assertEqual(self.sector_in(self.pack()), self.sector_in(self.original))
        self.assertShows(self.out / "game.cue", picture)

    def test_a_picture_that_grew_and_moved(self):
        picture = self.repaint(160, 120)
        self.assertRefused("--grow")
        self.assertNotEqual(self.sector_in(self.pack("--grow")), self.sector_in(self.original))
        self.assertShows(self.out / "game.cue", picture)
