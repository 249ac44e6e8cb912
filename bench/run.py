"""Runs `run(scratch)` of each bench_NAME.py, or of those named on the command line."""

import argparse
import importlib
import sys
import tempfile
from pathlib import Path

import figures
from harness import BUILD, REPORTED


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*")
    parser.add_argument("--check", action="store_true",
                        help="list the ratios that are a quarter worse than the manual's")
    parser.add_argument("--record", action="store_true", help="write the figures into the manual")
    options = parser.parse_args()
    scripts = sorted(Path(__file__).parent.glob("bench_*.py"))
    worse = []
    for name in options.names or [script.stem.removeprefix("bench_") for script in scripts]:
        module = importlib.import_module(f"bench_{name}")
        print(f"{name}: {module.__doc__}", flush=True)
        REPORTED.clear()
        with tempfile.TemporaryDirectory(prefix="bench-", dir=BUILD) as scratch:
            module.run(Path(scratch))
        if options.check:
            worse += figures.worse_ratios(name, REPORTED)
        if options.record:
            figures.record(name, REPORTED)
    if options.check:
        print("\n".join(worse) or "No ratio is more than a quarter worse than the manual says.")
    return 1 if worse else 0


if __name__ == "__main__":
    sys.exit(main())
