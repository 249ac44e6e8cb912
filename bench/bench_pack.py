"""One edited picture goes into a 1 GiB disc."""

import os
from pathlib import Path

from PIL import Image

from disc import make_disc
from harness import TROWEL, Command, Cost, emptied, measure, measure_into, report, run_once


def race(disc: Path, work: Path, out: Path) -> tuple[Cost, Cost]:
    """The best of `pack`, and of `cp` with `sync`. They take turns, as a write's cost drifts."""
    copy: Command = ["sh", "-c", 'cp --reflink=never "$1" "$2" && sync "$2"', "sh",
                     disc, out / disc.name]
    os.sync()  # so that neither waits for what `convert` wrote
    turns = [(measure_into(out, "pack", disc, work, runs=1),
              measure(copy, 1, lambda: emptied(out)))
             for _ in range(5)]
    return (min((own for own, _ in turns), key=lambda cost: cost.seconds),
            min((peer for _, peer in turns), key=lambda cost: cost.seconds))


def run(scratch: Path) -> None:
    out, work = scratch / "out", scratch / "work"
    disc = make_disc(scratch / "game.iso")

    for what, only in (("alone", "*PART0001/MENU/WALL*"), ("among all", "*")):
        run_once([TROWEL, "convert", disc, "--quiet", "-o", emptied(work), "--only", only])
        path = work / "game.iso/PART0001/MENU/WALL.TIM.png"
        picture = Image.open(path).convert("RGBA")
        picture.paste((255, 0, 0, 255), (0, 0, 8, 8))
        picture.save(path)
        cost, peer = race(disc, work, out)
        report(f"one picture, {what}: time, to that of cp and sync", cost.seconds / peer.seconds,
               "times", at_most=1.3)
        report(f"one picture, {what}: processor time, to theirs",
               cost.processor_seconds / peer.processor_seconds, "times")
        report(f"one picture, {what}: peak memory", cost.peak_mib, "MiB", at_most=256)
    patch = measure_into(out, "pack", disc, work, "--patch", runs=1)
    report("--patch: time, to that of cp and sync", patch.seconds / peer.seconds, "times")
    report("--patch: size", (out / "game.iso.xdelta").stat().st_size / 1024, "KiB")
