"""The Windows program under Wine, against the native one. Wine's start is left out."""

import subprocess
from pathlib import Path

from bench_tim import make_tim_set
from harness import ROOT, SAMPLES, TROWEL, Command, emptied, measure, measure_into, report, skip

EXE = ROOT / "dist" / "trowel.exe"


def run(scratch: Path) -> None:
    if not EXE.exists():
        skip("the Windows program", "`make windows` builds it")
        return
    listing = subprocess.check_output([ROOT / "tests/windows/under-wine", EXE, "env"], text=True)
    settings = [line for line in listing.splitlines() if line.startswith(("WINE", "TMPDIR="))]
    wine: Command = ["env", *settings, "wine", EXE]
    start = measure([*wine, "--version"], 7).seconds
    make_tim_set(scratch / "tims")
    out = scratch / "out"
    for label, game in (("the demo disc", SAMPLES / "demo.cue"), ("500 TIMs", scratch / "tims")):
        native = measure_into(out, "convert", game, runs=7).seconds
        own = measure([*wine, "convert", game, "--quiet", "-o", out], 7, lambda: emptied(out))
        report(f"converting {label}", (own.seconds - start) / native, "times", at_most=1.5)
        native = measure([TROWEL, "check", game, "--quiet"], 7).seconds
        own = measure([*wine, "check", game, "--quiet"], 7)
        report(f"checking {label}, which writes no file", (own.seconds - start) / native, "times")
