"""An IMG of 2,000 RenderWare models and their dictionaries, to GLB and PNG."""

import re
import struct
from collections import Counter
from pathlib import Path

from harness import CORPUS, SAMPLES, emptied, measure_into, report, skip, traced

COUNT = 2000
SECTOR = 2048
CLUMP_HEADER_SIZE = 12
REAL = CORPUS.parent / "sets/more-games/renderware"


def find_pairs() -> list[tuple[bytes, bytes]]:
    """Each model that has one dictionary beside it."""
    root = REAL if REAL.is_dir() else SAMPLES / "extra/renderware"
    return [(model.read_bytes(), beside[0].read_bytes()) for model in sorted(root.rglob("*.dff"))
            if len(beside := list(model.parent.glob("*.txd"))) == 1]


def write_archive(path: Path) -> int:
    """Gives the number of bytes."""
    pairs = find_pairs()
    members = [(f"m{number}.{extension}", content + bytes(-len(content) % SECTOR))
               for number in range(COUNT)
               for extension, content in zip(("dff", "txd"), pairs[number % len(pairs)])]
    sector = -(-(8 + 32 * len(members)) // SECTOR)
    with path.open("wb") as out:
        out.write(b"VER2" + struct.pack("<I", len(members)))
        for name, content in members:
            out.write(struct.pack("<II24s", sector, len(content) // SECTOR, name.encode()))
            sector += len(content) // SECTOR
        out.write(bytes(-out.tell() % SECTOR))
        out.writelines(content for _, content in members)
        return out.tell()


def run(scratch: Path) -> None:
    archive, out = scratch / "models.img", scratch / "out"
    size = write_archive(archive)
    cost = measure_into(out, "convert", archive)
    report(f"{size / 1e6:.0f} MB of models and dictionaries", size / 1e6 / cost.seconds, "MB/s",
           at_least=100)
    report("peak memory", cost.peak_mib, "MiB", at_most=256)
    calls = traced(["-s", "0", "-e", "trace=pread64", "-P", archive], "convert", archive,
                   "--threads", "1", "-o", emptied(out))
    # Headers and palettes are smaller, and a whole member starts on a sector.
    pixels = Counter(at for size, at in re.findall(r", (\d+), (\d+)\) += ", calls)
                     if int(size) > SECTOR and int(at) % SECTOR > CLUMP_HEADER_SIZE)
    what = "times that a texture's pixels are read, at most"
    if pixels:
        report(what, max(pixels.values()), "times", at_most=1)
    else:
        skip(what, "strace cannot trace here")
