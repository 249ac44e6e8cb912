"""Timing and reporting for the benchmarks. Every figure is a ratio to a peer in the same run."""

import os
import shutil
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Callable, Optional, Sequence, Union

from figures import Figure

ROOT = Path(__file__).resolve().parents[1]
BUILD = Path(os.environ.get("TROWEL_BUILD", ROOT / "build"))
TROWEL = BUILD / "trowel"
SAMPLES = BUILD / "sample-files"
CORPUS = ROOT.parent / "shared" / "corpus"
MIB = 1 << 20

REPORTED: list[Figure] = []

Command = Sequence[Union[str, Path]]


@dataclass
class Cost:
    seconds: float
    processor_seconds: float
    peak_mib: float


def run_once(command: Command) -> Cost:
    start = time.perf_counter()
    # GNU time starts small; a child forked from Python would inherit its peak memory.
    result = subprocess.run(["/usr/bin/time", "-f", "%U %S %M", *command],
                            stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
    seconds = time.perf_counter() - start
    if result.returncode != 0:
        raise SystemExit(f"{command[0]} failed: {result.stderr.decode(errors='replace')}")
    user, system, peak = map(float, result.stderr.splitlines()[-1].split())
    return Cost(seconds, user + system, peak / 1024)


def measure(command: Command, runs: int = 3,
            before: Optional[Callable[[], object]] = None) -> Cost:
    """The fastest of several runs, since other work on the machine only ever adds time."""
    costs = []
    for _ in range(runs):
        if before:
            before()
        costs.append(run_once(command))
    return min(costs, key=lambda cost: cost.seconds)


def emptied(folder: Path) -> Path:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    return folder


def measure_into(out: Path, *arguments: Union[str, Path], runs: int = 3) -> Cost:
    """Times `trowel ARGUMENTS -o OUT`, from an empty OUT each time."""
    return measure([TROWEL, *arguments, "--quiet", "-o", out], runs, lambda: emptied(out))


def measure_floor(game: Path, out: Path, runs: int = 3) -> Cost:
    """Times reading GAME, and writing the files in OUT once more, with a process for each core."""
    copy = out.with_name("copy")
    script = f'''find "$1" -type f -exec cat {{}} + >/dev/null &
        cd "$2" && find . -type f -print0 | xargs -0 -n 256 -P {len(os.sched_getaffinity(0))} \\
            cp --parents --reflink=never -t "$3"
        wait'''
    cost = measure(["sh", "-c", script, "sh", game, out, copy], runs, lambda: emptied(copy))
    shutil.rmtree(copy)
    return cost


def traced(choices: Command, *arguments: Union[str, Path]) -> str:
    """The calls of `trowel ARGUMENTS` that strace's `choices` pick. Empty if it cannot trace."""
    if not shutil.which("strace"):
        return ""
    result = subprocess.run(["strace", "-f", *choices, TROWEL, *arguments, "--quiet"],
                            capture_output=True, text=True, errors="replace")
    return result.stderr if result.returncode == 0 else ""


def report(what: str, value: float, unit: str, at_least: Optional[float] = None,
           at_most: Optional[float] = None) -> None:
    """A ratio of which more is better says "speed"."""
    REPORTED.append(Figure(what, value, unit, more_is_better="speed" in what))
    target = ""
    if at_least is not None:
        target = f"at least {at_least:g}: {'met' if value >= at_least else 'MISSED'}"
    if at_most is not None:
        target = f"at most {at_most:g}: {'met' if value <= at_most else 'MISSED'}"
    print(f"  {what:<66} {value:8.2f} {unit:<6} {target}", flush=True)


def skip(what: str, reason: str) -> None:
    print(f"  {what:<66} skipped: {reason}", flush=True)
