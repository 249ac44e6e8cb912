"""Lemmings DS levels to PNG, against ImageMagick merely encoding those PNGs again."""

import shutil
import struct
import subprocess
import time
from pathlib import Path

from harness import CORPUS, SAMPLES, TROWEL, emptied, measure, measure_into, report, skip, traced

COUNT = 128


def find_levels(scratch: Path) -> Path:
    if CORPUS.is_dir():
        return CORPUS / "lemmings/game/LemmingsDS/levels"
    game = shutil.copytree(SAMPLES / "demo/LEMMINGS", scratch / "game")
    levels = emptied(game / "levels")
    for number in range(COUNT):
        shutil.copy(game / "GAP.LDS", levels / f"{number:03}.lds")
    return levels


def count_archive_reads(levels: Path, out: Path) -> None:
    what = "most times that one archive is opened"
    calls = traced(["-s", "999", "-e", "trace=open,openat"], "convert", levels, "-o", emptied(out))
    opened = [word for word in calls.split('"') if word.lower().endswith(".lta")]
    if opened:
        report(what, max(map(opened.count, opened)), "times", at_most=1)
    else:
        skip(what, "it needs a working strace")


def covered_level(path: Path, count: int) -> Path:
    """The demo's level, with that many more pieces that each fill it with a shrunken texture."""
    level = bytearray((SAMPLES / "demo/LEMMINGS/GAP.LDS").read_bytes())
    level += (struct.pack("<10iI", 0, 0, 0, 0, 1599, 167, 0, 0, 300, 300, 1 << 31)
              + bytes(range(16))) * count
    struct.pack_into("<I", level, 0, len(level))
    struct.pack_into("<I", level, 0x3FA0, struct.unpack_from("<I", level, 0x3FA0)[0] + count)
    path.write_bytes(level)
    return path


def cover_the_level(scratch: Path) -> None:
    game = shutil.copytree(SAMPLES / "demo/LEMMINGS", scratch / "covered")
    out = scratch / "out"
    most = measure_into(out, "convert", covered_level(game / "most.lds", 990), runs=2)
    report("a level of 990 full-screen pieces, which is just within the limit", most.seconds, "s",
           at_most=4)
    start = time.perf_counter()
    refusal = subprocess.run([TROWEL, "convert", covered_level(game / "many.lds", 50_000),
                              "-o", emptied(out)], capture_output=True, text=True)
    assert "past the limit" in refusal.stderr, refusal.stderr
    report("one of 50,000 is refused in", time.perf_counter() - start, "s", at_most=1)


def run(scratch: Path) -> None:
    levels = find_levels(scratch)
    out = scratch / "out"
    costs = {label: measure_into(out, "convert", levels, "--threads", threads, runs=7)
             for threads, label in (("0", "all cores"), ("1", "one core"))}
    flat = emptied(scratch / "png")
    pictures = [shutil.copy(path, flat / f"{number}.png")
                for number, path in enumerate(sorted(out.rglob("*.png")))]
    peer = measure(["mogrify", "-path", out, *pictures], runs=2, before=lambda: emptied(out))
    for label, own in costs.items():
        report(f"Real levels: speed, to `mogrify` encoding the PNGs again, on {label}",
               peer.seconds / own.seconds, "times", at_least=10)
    count_archive_reads(levels, out)
    cover_the_level(scratch)
