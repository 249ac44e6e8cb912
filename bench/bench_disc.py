"""A 1 GiB disc of mixed formats."""

import os
import re
from pathlib import Path

from disc import make_disc
from harness import (TROWEL, Command, emptied, measure, measure_floor, measure_into, report, skip,
                     traced)

FILE_CALLS = "%file,%desc,getpid"


def count_calls(command: str, disc: Path, out: Path) -> None:
    """Reads of the disc are left out: they go with its size."""
    what = f"{command}: system calls for each file written"
    table = traced(["-c", "-e", f"trace={FILE_CALLS}"], command, disc, "-o", emptied(out))
    counts = re.findall(r"(?m)^ *[\d.]+ +[\d.]+ +\d+ +(\d+) +(?:\d+ +)?(\w+)$", table)
    if not counts:
        skip(what, "strace cannot trace here")
        return
    calls = sum(int(count) for count, name in counts if name not in ("pread64", "total"))
    report(what, calls / sum(path.is_file() for path in out.rglob("*")), "calls")


def run(scratch: Path) -> None:
    out = scratch / "out"
    whole = make_disc(scratch / "whole.iso")
    tenth = make_disc(scratch / "tenth.iso", 1024 // 10)
    growth = whole.stat().st_size / tenth.stat().st_size
    small = measure_into(out, "convert", tenth)
    large = measure_into(out, "convert", whole)
    again = measure([TROWEL, "convert", whole, "--quiet", "-o", out])
    convert_floor = measure_floor(whole, out).seconds
    bsdtar: Command = ["bsdtar", "-xf", whole, "-C", out]
    peer = measure(bsdtar, before=lambda: emptied(out))
    busy = large.processor_seconds / large.seconds / len(os.sched_getaffinity(0))
    report("convert: each core is busy", 100 * busy, "%", at_least=90)
    report("convert: peak memory", large.peak_mib, "MiB", at_most=512)
    report("convert: time for ten times the disc", large.seconds / small.seconds * 10 / growth,
           "times", at_most=11)
    report("convert: memory for ten times the disc", large.peak_mib / small.peak_mib, "times",
           at_most=1.3)
    report("convert: throughput", whole.stat().st_size / large.seconds / 1e6, "MB/s")
    report("convert: time, to that of bsdtar", large.seconds / peer.seconds, "times")
    report("convert: its floor, to the time of bsdtar", convert_floor / peer.seconds, "times")
    report("convert: a second run's time, to that of the first", again.seconds / large.seconds,
           "times", at_most=0.1)
    count_calls("convert", tenth, out)

    own = measure_into(out, "extract", whole, runs=1)
    for _ in range(4):  # they take turns, as the system's cost of a write drifts
        peer = min(peer, measure(bsdtar, 1, lambda: emptied(out)), key=lambda cost: cost.seconds)
        own = min(own, measure_into(out, "extract", whole, runs=1), key=lambda cost: cost.seconds)
    report("extract: speed, to that of bsdtar", peer.seconds / own.seconds, "times", at_least=2.5)
    report("extract: the speed of its floor, to that of bsdtar",
           peer.seconds / measure_floor(Path(os.devnull), out).seconds, "times")
    count_calls("extract", tenth, out)
    listing = measure([TROWEL, "ls", "-R", whole])
    report("ls -R: time, to that of extract", listing.seconds / own.seconds, "times")
