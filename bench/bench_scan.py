"""Scanning 1 GiB without meshes, against cat and binwalk; and a file made of near misses."""

import os
import shutil
import subprocess
from pathlib import Path

from harness import CORPUS, MIB, TROWEL, measure, report, skip

SIZE = 1024 * MIB
SLICE = 16 * MIB


def real_data() -> bytes:
    """Animations and compressed files of games, or else this machine's programs."""
    root = CORPUS / "ps2" / "no-vif"
    files = sorted(root.rglob("*")) if root.is_dir() else sorted(Path("/usr/bin").iterdir())[:200]
    files = [path for path in files if path.suffix.lower() != ".dff"]  # those hold plain arrays
    return b"".join(path.read_bytes() for path in files if path.is_file())


def fill(path: Path, size: int, real: bytes) -> Path:
    with path.open("wb") as file:
        for start in range(0, size // 2, MIB):
            file.write(os.urandom(MIB))
            file.write((real[start % len(real):] + real[:MIB])[:MIB])
    return path


def scan(path: Path, *options: str) -> list[str]:
    """Finding nothing is status 1."""
    return ["sh", "-c", '"$@"; test $? = 1', "sh", str(TROWEL), "scan", str(path), *options]


def run(scratch: Path) -> None:
    real = real_data()
    big = fill(scratch / "big.bin", SIZE, real)
    subprocess.run(["sync", big], check=True)
    peer = measure(["cat", big], runs=5)
    own = measure(scan(big), runs=5)
    report("1 GiB without meshes, as long as cat", own.seconds / peer.seconds, "times", at_most=5)
    alone = measure(scan(big, "--threads", "1"))
    report("the same on one core", alone.seconds / peer.seconds, "times")
    report("its memory", own.peak_mib, "MiB", at_most=256)
    big.unlink()

    small = fill(scratch / "slice.bin", SLICE, real)
    if shutil.which("binwalk"):
        report("16 MiB of it, as fast as binwalk",
               measure(["binwalk", small], runs=1).seconds / measure(scan(small)).seconds, "times")
    else:
        skip("16 MiB of it, as fast as binwalk", "binwalk is not installed")

    # Whole packets, but of noise
    seconds = []
    for count in (20_000, 80_000):
        small.write_bytes(b"".join(bytes.fromhex("01010001 00800c69") + os.urandom(72) +
                                   bytes.fromhex("00000014 ffffffff") for _ in range(count)))
        seconds.append(measure(scan(small)).seconds)
    report("four times as many near misses, as long", seconds[1] / seconds[0], "times", at_most=5)
