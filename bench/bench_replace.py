"""A texture of 1024 x 1024 is wholly replaced in the page, in Chromium."""

import struct
import subprocess
from pathlib import Path

import numpy
from PIL import Image

from bench_view import viewing
from harness import ROOT, SAMPLES, measure_into, report

SIDE, RUNS = 1024, 5


def dxt5() -> bytes:
    """With every smaller level, which the edit must make anew."""
    levels = SIDE.bit_length()
    size = sum(16 * max(SIDE >> level + 2, 1) ** 2 for level in range(levels))
    return (struct.pack("<4s7I44x2I4s20xI16x", b"DDS ", 124, 0x21007, SIDE, SIDE, 0, 0, levels,
                        32, 4, b"DXT5", 0x401008) + (b"\xff" + bytes(15)) * (size // 16))


def indexed_tim2() -> bytes:
    """Of 256 colours, so that the edit must be quantised."""
    pixels = bytes(range(256)) * (SIDE * SIDE // 256)
    colours = b"".join(bytes([grey, grey, grey, 128]) for grey in range(256))
    header = struct.pack("<3I2H4B2H", 48 + len(pixels) + len(colours), len(colours), len(pixels),
                         48, 256, 0, 1, 3, 5, SIDE, SIDE)
    return b"TIM2\4\0\1\0" + bytes(8) + header.ljust(48, b"\0") + pixels + colours


def paintings(scratch: Path) -> list[Path]:
    """The demo's title, enlarged and with a grain as a photograph has."""
    measure_into(scratch / "title", "convert", SAMPLES / "demo/MENU/TITLE.TIM", runs=1)
    title = Image.open(scratch / "title/TITLE.TIM.png").convert("RGB").resize((SIDE, SIDE))
    paths = [scratch / f"painting{run}.png" for run in range(RUNS)]
    for run, path in enumerate(paths):
        grain = numpy.random.default_rng(run).integers(-4, 5, (SIDE, SIDE, 3))
        Image.fromarray((numpy.array(title) + grain).clip(0, 255).astype("u1")).save(path)
    return paths


def run(scratch: Path) -> None:
    pictures = paintings(scratch)
    for what, game, content in (("DXT5", scratch / "a.dds", dxt5()),
                                ("256 colours", scratch / "a.tm2", indexed_tim2())):
        game.write_bytes(content)
        with viewing(game) as served:
            for viewer, address in (("the program", served.address),
                                    ("trowel.html", (ROOT / "dist/trowel.html").as_uri())):
                seconds = subprocess.check_output(
                    ["node", ROOT / "bench/replace.js", address, game, *pictures])
                report(f"{what}, in {viewer}: until it shows", float(seconds), "s", at_most=0.5)
