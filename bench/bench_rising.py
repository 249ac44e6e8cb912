"""DXT decoding against Pillow, a character against Blender's import, and a growing game folder."""

import random
import struct
import subprocess
import time
from pathlib import Path

from harness import BUILD, CORPUS, SAMPLES, emptied, measure_into, report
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
        report(f"BC{kind} decoding, as fast as Pillow", rate / pillow_rate(kind), "times")


def against_blender(scratch: Path) -> None:
    real = CORPUS / "platinum/mgr/pl/pl0800.dat"
    character = real if real.exists() else DEMO / "digger.dat"
    own = measure_into(scratch / "out", "convert", character, runs=7)
    words = subprocess.run(["blender", "--background", "--factory-startup", "--python-expr", IMPORT,
                            "--", next((scratch / "out").rglob("*.glb"))],
                           check=True, capture_output=True).stdout.split()
    report(f"{character.name} and its motions, as fast as Blender imports them",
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
    report("a folder of 1,000 characters takes as long as one of 100",
           large.seconds / small.seconds, "times", at_most=11)


def run(scratch: Path) -> None:
    decoding()
    against_blender(scratch)
    scaling(scratch)
