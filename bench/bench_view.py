"""The viewer's server, on a 1 GiB disc."""

import contextlib
import json
import re
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, Iterator
from urllib.parse import urlencode
from urllib.request import ProxyHandler, build_opener

from disc import make_disc
from harness import SAMPLES, TROWEL, report

BROWSER_CONNECTIONS = 6
RUNS = 15


class Viewer:
    def __init__(self, disc: Path) -> None:
        self.process = subprocess.Popen([TROWEL, "view", disc, "--no-open", "--quiet"],
                                        stdout=subprocess.PIPE, text=True)
        assert self.process.stdout
        self.address = self.process.stdout.readline().strip()

    def get(self, route: str, **query: object) -> bytes:
        with OPENER.open(f"{self.address}api/{route}?{urlencode(query)}") as response:
            return bytes(response.read())

    def lines(self, route: str, **query: object) -> list[Any]:
        return [json.loads(line) for line in self.get(route, **query).splitlines()]

    def peak_mib(self) -> float:
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(re.findall(r"VmHWM:\s*(\d+)", status)[0]) / 1024


OPENER = build_opener(ProxyHandler({}))


@contextlib.contextmanager
def viewing(disc: Path) -> Iterator[Viewer]:
    viewer = Viewer(disc)
    with viewer.process:
        try:
            yield viewer
        finally:
            viewer.process.kill()


def first_listing(disc: Path) -> float:
    """From the start of the program until the page has what it needs to show the top folder."""
    start = time.perf_counter()
    with viewing(disc) as viewer:
        viewer.get("about")
        viewer.get("list")
        return time.perf_counter() - start


def compare_listings(disc: Path, what: str) -> None:
    pairs = [(first_listing(disc), first_listing(SAMPLES / "demo.cue")) for _ in range(RUNS)]
    large, small = min(pair[0] for pair in pairs), min(pair[1] for pair in pairs)
    report(f"first listing of {what}", 1000 * large, "ms")
    report(f"first listing of {what}, to the demo's", large / small, "times", at_most=2)


def run(scratch: Path) -> None:
    compare_listings(make_disc(scratch / "whole.iso", copies=20), "1 GiB in 20 parts")
    disc = make_disc(scratch / "whole.iso")
    compare_listings(disc, "the mixed disc")

    with viewing(disc) as viewer, ThreadPoolExecutor(BROWSER_CONNECTIONS) as pool:
        lines = viewer.lines("list", recursive=1) + viewer.lines("scan")
        assets = dict.fromkeys(line["path"] for line in lines
                               if line.get("kind") in ("picture", "model"))
        list(pool.map(lambda path: len(viewer.get("export", path=path)), assets))
        report(f"peak memory, having visited all {len(assets):,} assets", viewer.peak_mib(), "MiB",
               at_most=512)
