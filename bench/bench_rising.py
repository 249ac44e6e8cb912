"""DXT decoding against Pillow, a character against Blender's import, a growing game folder,
and a character with thousands of motions."""

import os
import random
import struct
import subprocess
import time
from pathlib import Path

from harness import BUILD, CORPUS, SAMPLES, TROWEL, emptied, measure_into, report, run_once
from PIL import Image

IMPORT = """
import bpy, numpy, sys, time
numpy.bool = bool
start = time.perf_counter()
bpy.ops.import_scene.gltf(filepath=sys.argv[-1])
print("seconds", time.perf_counter() - start)
"""
DEMO = SAMPLES / "demo/PL"
DEMO_TEXTURE_IDS = range(0x1D160001, 0x1D160006)


def pillow_rate(kind: int) -> float:
    blocks = random.Random(1).randbytes(1 << 20)
    best = float("inf")
    for _ in range(20):
        start = time.thread_time()
        Image.frombytes("RGBA", (1024, 1024), blocks, "bcn", kind)
        best = min(best, time.thread_time() - start)
    return (1 << 20) / best / 1e6


def decoding() -> None:
    rates = subprocess.run([BUILD / "bench-bcn"], check=True, capture_output=True).stdout.split()
    for kind, rate in zip((1, 3), map(float, rates)):
        report(f"BC{kind} decoding, on one core", rate, "Mpx/s", at_least=500)
        report(f"BC{kind} decoding: speed, to Pillow's", rate / pillow_rate(kind), "times")


def against_blender(scratch: Path) -> None:
    real = CORPUS / "platinum/mgr/pl/pl0800.dat"
    character = real if real.exists() else DEMO / "digger.dat"
    own = measure_into(scratch / "out", "convert", character, runs=7)
    words = subprocess.run(["blender", "--background", "--factory-startup", "--python-expr", IMPORT,
                            "--", next((scratch / "out").rglob("*.glb"))],
                           check=True, capture_output=True).stdout.split()
    report(f"{character.name} and its motions: speed, to Blender importing the result",
           float(words[words.index(b"seconds") + 1]) / own.seconds, "times", at_least=20)


def with_ids(data: bytes, number: int) -> bytes:
    for old in DEMO_TEXTURE_IDS:
        data = data.replace(struct.pack("<I", old), struct.pack("<I", old + (number << 4)))
    return data


def make_game(folder: Path, count: int) -> Path:
    """Each model has the ids of the next one's textures, so that it needs the index."""
    dat, dtt = (DEMO / "digger.dat").read_bytes(), (DEMO / "digger.dtt").read_bytes()
    model, rest = dat[:dat.index(b"WTB\0")], dat[dat.index(b"WTB\0"):]
    emptied(folder)
    for number in range(count):
        path = folder / f"pl{number:04x}.dat"
        path.write_bytes(with_ids(model, (number + 1) % count) + with_ids(rest, number))
        path.with_suffix(".dtt").write_bytes(dtt)
    return folder


def scaling(scratch: Path) -> None:
    small, large = (measure_into(scratch / "out", "convert", make_game(scratch / "game", count))
                    for count in (100, 1000))
    report("a folder of 1,000 characters: time, to one of 100",
           large.seconds / small.seconds, "times", at_most=11)


def make_acrobat(scratch: Path, count: int) -> Path:
    """A character whose own motions are there again and again, under other names."""
    real = CORPUS / "platinum/mgr/pl/pl0800.dat"
    character = real if real.exists() else DEMO / "digger.dat"
    run_once([TROWEL, "extract", character, "--quiet", "-o", emptied(scratch / "parts")])
    motions = sorted((scratch / "parts").rglob("*.mot"))
    for number in range(len(motions), count):
        motions[0].with_name(f"more_{number:04x}.mot").write_bytes(
            motions[number % len(motions)].read_bytes())
    measure_into(scratch / "game", "pack", character, scratch / "parts", runs=1)
    return scratch / "game" / character.name


def many_motions(scratch: Path) -> None:
    character, work = make_acrobat(scratch, 3000), scratch / "work"
    cost = measure_into(work, "convert", character, runs=1)
    report(f"{character.name} with 3,000 motions: peak memory to convert", cost.peak_mib, "MiB",
           at_most=256)
    with next(work.rglob("*.glb")).open("r+b") as glb:  # the last animation's last key
        glb.seek(-12, os.SEEK_END)
        glb.write(struct.pack("<3f", 0.5, 0.5, 0.5))
    cost = measure_into(scratch / "out", "pack", character, work, runs=1)
    assert (scratch / "out" / character.name).exists()
    report("the same, to pack an edited one", cost.peak_mib, "MiB", at_most=256)


def run(scratch: Path) -> None:
    decoding()
    against_blender(scratch)
    scaling(scratch)
    many_motions(scratch)
