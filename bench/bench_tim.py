"""500 TIM files to PNG, against ImageMagick."""

import shutil
import subprocess
from pathlib import Path

from harness import CORPUS, SAMPLES, emptied, measure, measure_floor, measure_into, report

COUNT = 500


def suits_imagemagick(path: Path) -> bool:
    """It refuses many of the quirks that real files have."""
    return subprocess.run(["convert", path, "null:"], capture_output=True).returncode == 0


def make_tim_set(folder: Path) -> list[Path]:
    root = CORPUS / "ps1" if CORPUS.is_dir() else SAMPLES / "demo"
    sources = [path for path in sorted(root.rglob("*.[Tt][Ii][Mm]"))
               if suits_imagemagick(path)]
    emptied(folder)
    return [Path(shutil.copy(sources[number % len(sources)], folder / f"{number:03}.tim"))
            for number in range(COUNT)]


def run(scratch: Path) -> None:
    files = make_tim_set(scratch / "in")
    out = scratch / "out"
    peer = measure(["mogrify", "-path", out, "-format", "png", *files], before=lambda: emptied(out))
    alone = measure_into(out, "convert", scratch / "in", "--threads", "1", runs=7)
    own = measure_into(out, "convert", scratch / "in", runs=7)
    report("500 real TIM files: speed, to that of ImageMagick's `mogrify`",
           peer.seconds / own.seconds, "times", at_least=45)
    report("The same speed, on one core", peer.seconds / alone.seconds, "times", at_least=10)
    report("The floor's speed, to that of `mogrify`",
           peer.seconds / measure_floor(scratch / "in", out, runs=7).seconds, "times")
