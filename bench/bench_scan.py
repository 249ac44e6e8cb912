"""Scanning data that holds nothing, against cat; files of meshes; and near misses."""

import os
import random
import shutil
import struct
import subprocess
from pathlib import Path
from typing import Callable

from harness import CORPUS, MIB, SAMPLES, TROWEL, emptied, measure, report, skip

SIZE = 512 * MIB
SMALL_MODELS = 200


def joined(paths: list[Path]) -> bytes:
    return b"".join(path.read_bytes() for path in paths if path.is_file())


def program_code() -> bytes:
    """Of the biggest of this machine's programs."""
    paths = [path for path in Path("/usr/bin").iterdir() if not path.is_symlink()]
    paths = sorted(paths, key=lambda path: path.stat().st_size)[-40:]
    return joined([path for path in paths if path.stat().st_size < 16 * MIB])


def fill(path: Path, size: int, *kinds: bytes) -> Path:
    """With a MiB of each kind in turn."""
    rounds = [kind * (2 + MIB // len(kind)) for kind in kinds]
    with path.open("wb") as file:
        for start in range(0, size // len(kinds), MIB):
            for kind, data in zip(kinds, rounds):
                file.write(data[start % len(kind):][:MIB])
    subprocess.run(["sync", path], check=True)
    return path


def scan(path: Path, *options: str) -> list[str]:
    """Finding nothing is status 1."""
    return ["sh", "-c", '"$@"; test $? -le 1', "sh", str(TROWEL), "scan", str(path), "--as", "scan",
            *options]


def empty_data(scratch: Path) -> None:
    noise = os.urandom(16 * MIB)
    animations = joined(sorted(CORPUS.glob("ps2/no-vif/*-animation/*")))
    path = fill(scratch / "big.bin", SIZE, noise)
    peer = measure(["cat", path], runs=5).seconds
    own = measure(scan(path))
    report("Noise, as sound and video are: time, to that of `cat`", own.seconds / peer, "times",
           at_most=12)
    report("Noise: speed on two cores, to that on one",
           measure(scan(path, "--threads", "1")).seconds / own.seconds, "times", at_least=1.7)
    report("Noise: peak memory", own.peak_mib, "MiB", at_most=256)
    for what, kinds, most in (("Half noise, half real animations", [noise, animations], 12),
                              ("Program code", [program_code()], 20)):
        if all(kinds):
            report(f"{what}: time, to that of `cat`",
                   measure(scan(fill(path, SIZE // 4, *kinds))).seconds * 4 / peer, "times",
                   at_most=most)
    if shutil.which("binwalk"):
        fill(path, 16 * MIB, noise)
        report("Noise: speed, to that of binwalk",
               measure(["binwalk", path], runs=1).seconds / measure(scan(path)).seconds, "times")
    else:
        skip("Noise: speed, to that of binwalk", "binwalk is not installed")


def meshes(scratch: Path) -> None:
    folder = emptied(scratch / "small")
    for number in range(SMALL_MODELS):
        shutil.copy(SAMPLES / "demo/PS2/LIGHTHSE.BIN", folder / f"{number}.bin")
    report("A model of 544 triangles, on one core",
           1000 * measure(scan(folder, "--threads", "1")).seconds / SMALL_MODELS, "ms", at_most=3)
    real = CORPUS / "ps2" / "vif"
    if real.is_dir():
        size = sum(path.stat().st_size for path in real.rglob("*") if path.is_file())
        report("Real files of meshes and their pictures", size / measure(scan(real)).seconds / 1e6,
               "MB/s", at_least=150)


def near_misses(scratch: Path) -> None:
    rng = random.Random(1)
    makers: dict[str, Callable[[], bytes]] = {
        "packets of noise": lambda: (bytes.fromhex("01010001 00800c69") + rng.randbytes(72) +
                                     bytes.fromhex("00000014 ffffffff")),
        "false streams": lambda: (struct.pack("<II", 4_000_000, 3_000_000) +
                                  bytes([255, *rng.randbytes(8)]) * 20),
        "palettes beside noise": lambda: (b"".join(rng.randbytes(3) + b"\x80" for _ in range(16)) +
                                          struct.pack("<HH", 32, 32) + rng.randbytes(124)),
    }
    path = scratch / "misses.bin"
    for what, make in makers.items():
        seconds = []
        for count in (20_000, 80_000):
            path.write_bytes(b"".join(make() for _ in range(count)))
            seconds.append(measure(scan(path)).seconds)
        report(f"Four times as many {what}: time", seconds[1] / seconds[0], "times", at_most=5)


def run(scratch: Path) -> None:
    empty_data(scratch)
    meshes(scratch)
    near_misses(scratch)
