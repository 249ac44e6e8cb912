"""Runs `run(scratch)` of each bench_NAME.py, or of those named on the command line."""

import importlib
import sys
import tempfile
from pathlib import Path

from harness import BUILD


def main(names: list[str]) -> None:
    scripts = sorted(Path(__file__).parent.glob("bench_*.py"))
    for name in names or [script.stem.removeprefix("bench_") for script in scripts]:
        module = importlib.import_module(f"bench_{name}")
        print(f"{name}: {module.__doc__}", flush=True)
        with tempfile.TemporaryDirectory(prefix="bench-", dir=BUILD) as scratch:
            module.run(Path(scratch))


if __name__ == "__main__":
    main(sys.argv[1:])
