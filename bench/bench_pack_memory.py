"""Many edits at once: `pack` holds one for each thread, and few descriptors."""

import struct
import zipfile
from pathlib import Path

import numpy
from PIL import Image

from harness import TROWEL, emptied, report, run_once

TEXTURES, SIDE, MEMBERS = 100, 1024, 30_000


def pack(what: str, original: Path, work: Path, out: Path) -> None:
    cost = run_once(["prlimit", "--nofile=256", TROWEL, "pack", original, work, "--quiet",
                     "-o", emptied(out)])
    report(f"{what}: peak memory", cost.peak_mib, "MiB", at_most=128)
    report(f"{what}: processor time", cost.processor_seconds, "s")


def tim2(pixels: bytes) -> bytes:
    """Of 32-bit colours."""
    header = struct.pack("<3I2H4B2H", 48 + len(pixels), 0, len(pixels), 48, 0, 0, 1, 0, 3,
                         SIDE, SIDE)
    return b"TIM2\4\0\1\0" + bytes(8) + header.ljust(48, b"\0") + pixels


def textures(scratch: Path) -> None:
    game, work = emptied(scratch / "game"), emptied(scratch / "work")
    y, x = numpy.mgrid[:SIDE, :SIDE]
    pixels = numpy.dstack([x, y, x ^ y, 0 * x + 128]).astype("u1")
    for i in range(TEXTURES):
        (game / f"{i}.tm2").write_bytes(tim2(pixels.tobytes()))
    run_once([TROWEL, "convert", game, "--quiet", "-o", work])
    Image.fromarray(pixels[..., :3] ^ 85).save(scratch / "painted.png")
    for path in (work / "game").iterdir():
        path.write_bytes((scratch / "painted.png").read_bytes())
    pack(f"{TEXTURES} textures of {SIDE} x {SIDE}, wholly repainted", game, work, scratch / "out")


def members(scratch: Path) -> None:
    game, work = scratch / "game.zip", emptied(scratch / "work")
    with zipfile.ZipFile(game, "w", zipfile.ZIP_DEFLATED) as archive:
        for i in range(MEMBERS):
            archive.writestr(f"{i // 100}/{i}.txt", f"line {i}\n" * 100)
    run_once([TROWEL, "extract", game, "--quiet", "-o", work])
    for path in work.glob("game.zip/*/*"):
        path.write_text(f"{path.stem} has been translated\n" * 100)
    pack(f"{MEMBERS:,} zip members", game, work, scratch / "out")


def run(scratch: Path) -> None:
    textures(scratch)
    members(scratch)
