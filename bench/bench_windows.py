"""The Windows program under Wine, against the native one. Wine's start is left out."""

import subprocess
from pathlib import Path

from bench_tim import make_tim_set
from harness import ROOT, SAMPLES, Command, emptied, measure, measure_into, report, skip

EXE = ROOT / "dist" / "trowel.exe"


def in_wine(path: Path) -> str:
    return "Z:" + str(path).replace("/", "\\")


def run(scratch: Path) -> None:
    if not EXE.exists():
        skip("the Windows program", "`make windows` builds it")
        return
    listing = subprocess.check_output([ROOT / "tests/windows/under-wine", EXE, "env"], text=True)
    settings = [line for line in listing.splitlines() if line.startswith(("WINE", "TMPDIR="))]
    wine: Command = ["setarch", "-R", "env", *settings, "wine", EXE]
    start = measure([*wine, "--version"], 7).seconds
    xcopy_start = measure([*wine[:-1], "xcopy", "/?"], 7).seconds
    make_tim_set(scratch / "tims")
    out = scratch / "out"
    for label, game in (("the demo disc", SAMPLES / "demo.cue"), ("500 TIMs", scratch / "tims")):
        native = measure_into(out, "convert", game, runs=7).seconds
        own = measure([*wine, "convert", game, "--quiet", "-o", out], 7, lambda: emptied(out))
        report(f"Converting {label}: time, to that on Linux", (own.seconds - start) / native,
               "times", at_most=1.5)
        copy = scratch / "copy"
        floor = measure([*wine[:-1], "xcopy", "/e", "/q", "/y", *map(in_wine, (out, copy))], 7,
                        lambda: emptied(copy))
        report(f"The floor for {label}: Wine's `xcopy` of the output alone",
               (floor.seconds - xcopy_start) / native, "times")
