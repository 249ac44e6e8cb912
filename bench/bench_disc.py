"""A 1 GiB disc of mixed formats."""

import os
from pathlib import Path

from disc import make_disc
from harness import TROWEL, emptied, measure, measure_into, report


def run(scratch: Path) -> None:
    out = scratch / "out"
    whole = make_disc(scratch / "whole.iso")
    tenth = make_disc(scratch / "tenth.iso", 1024 // 10)
    growth = whole.stat().st_size / tenth.stat().st_size
    large = measure_into(out, "convert", whole)
    small = measure_into(out, "convert", tenth)
    busy = large.processor_seconds / large.seconds / len(os.sched_getaffinity(0))
    report("convert: each core is busy", 100 * busy, "%", at_least=90)
    report("convert: peak memory", large.peak_mib, "MiB", at_most=512)
    report("convert: time for ten times the disc", large.seconds / small.seconds * 10 / growth,
           "times", at_most=11)
    report("convert: memory for ten times the disc", large.peak_mib / small.peak_mib, "times",
           at_most=1)
    report("convert: throughput", whole.stat().st_size / large.seconds / 1e6, "MB/s")

    peer = measure(["bsdtar", "-xf", whole, "-C", out], before=lambda: emptied(out))
    own = measure_into(out, "extract", whole)
    report("extract: as fast as bsdtar", peer.seconds / own.seconds, "times", at_least=1)
    listing = measure([TROWEL, "ls", "-R", whole])
    report("ls -R: time, to that of extract", listing.seconds / own.seconds, "times")
