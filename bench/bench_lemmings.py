"""Lemmings DS levels to PNG, against ImageMagick merely encoding those PNGs again."""

import shutil
from pathlib import Path

from harness import CORPUS, SAMPLES, emptied, measure, measure_into, report, skip, traced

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
        report(f"as fast as mogrify on the {len(pictures)} PNGs, on {label}",
               peer.seconds / own.seconds, "times", at_least=10)
    count_archive_reads(levels, out)
