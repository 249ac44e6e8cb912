"""trowel.html in Chromium, against the program."""

import json
import subprocess
from pathlib import Path

from bench_tim import make_tim_set
from disc import make_disc
from harness import ROOT, SAMPLES, measure_into, report


def in_page(what: str, *paths: Path) -> dict[str, float]:
    return dict(json.loads(subprocess.check_output(["node", ROOT / "bench/page.js", what, *paths])))


def run(scratch: Path) -> None:
    report("size of the page", (ROOT / "dist/trowel.html").stat().st_size / 1e6, "MB", at_most=4)
    make_tim_set(scratch / "tims")
    for name, paths in (("the demo disc", [SAMPLES / "demo.cue", SAMPLES / "demo.bin"]),
                        ("the TIM set", [scratch / "tims"])):
        native = measure_into(scratch / "out", "convert", paths[0], runs=5).seconds
        page = in_page("zip", *paths)["seconds"]
        report(f"Download all of {name}", 1000 * page, "ms")
        report(f"Download all of {name}: time, to that of `convert`", page / native, "times",
               at_most=3)

    listing = in_page("listing", make_disc(scratch / "whole.iso"))
    report("first listing of the mixed disc of 1 GiB", listing["seconds"], "s", at_most=1)
    report("peak memory of the page by then", listing["peak_mib"], "MiB", at_most=512)
