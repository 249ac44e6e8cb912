"""A large chunk, against Python's zlib at level 1, and an archive as large as the game's."""

import re
import struct
import subprocess
import time
import zlib
from pathlib import Path

from harness import BUILD, CORPUS, SAMPLES, TROWEL, emptied, measure_into, report, skip, traced

BIG = CORPUS / "twinsanity/made/big.sm2"
ARCHIVE_SIZE = 887_000_000
CHUNK_COUNT = 134
SHARED_SIZE = 5_000_000
COPIES = 20


def section(entries: dict[int, bytes]) -> bytes:
    offset, table = 12 + 12 * len(entries), []
    for number, item in entries.items():
        table.append(struct.pack("<3I", offset, len(item), number))
        offset += len(item)
    body = b"".join(entries.values())
    return struct.pack("<3I", 0x10001, len(entries), len(body)) + b"".join(table) + body


def entries_of(data: bytes) -> dict[int, bytes]:
    (count,) = struct.unpack_from("<I", data, 4)
    return {number: data[offset:offset + size]
            for offset, size, number in struct.iter_unpack("<3I", data[12:12 + 12 * count])}


def enlarged(rm2: bytes, size: int) -> bytes:
    """With 100 more textures, 1,000 scripts, and sound for the rest."""
    root = entries_of(rm2)
    graphics, code = entries_of(root[11]), entries_of(root[10])
    textures = entries_of(graphics[0])
    graphics[0] = section({**textures, **dict.fromkeys(range(1, 101), min(textures.values()))})
    code[1] = section(dict.fromkeys(range(1000), bytes(200)))
    root.update({11: section(graphics), 10: section(code)})
    code[6] += bytes(size - len(section(root)))
    return section({**root, 10: section(code)})


def make_archive(folder: Path, demo: Path, sm2: bytes) -> Path:
    rm2 = enlarged((demo / "Levels/Island/cove.rm2").read_bytes(),
                   ARCHIVE_SIZE // CHUNK_COUNT - len(sm2))
    members = {"Startup\\Default.rm2":
               enlarged((demo / "Startup/Default.rm2").read_bytes(), SHARED_SIZE)}
    for number in range(CHUNK_COUNT):
        members.update({f"Levels\\{number}.sm2": sm2, f"Levels\\{number}.rm2": rm2})
    with open(folder / "CRASH.BH", "wb") as index, open(folder / "CRASH.BD", "wb") as data:
        index.write(struct.pack("<I", 0x501))
        for name, member in members.items():
            index.write(struct.pack(f"<I{len(name)}s2I", len(name), name.encode(), data.tell(),
                                    len(member)))
            data.write(member)
    return folder / "CRASH.BD"


def zlib_seconds(data: bytes) -> float:
    start = time.thread_time()
    zlib.compress(data, 1)
    return time.thread_time() - start


def count_shared_reads(archive: Path, out: Path) -> None:
    """Default.rm2 is the first member. Its last byte is past the head that probes look at."""
    what = "times that Default.rm2 is read for them"
    calls = traced(["-s", "0", "-e", "trace=pread64", "-P", archive], "convert", archive,
                   "--only", "*level.glb", "--only", "Startup", "--threads", "1",
                   "-o", emptied(out))
    reads = [(int(at), int(length)) for length, at in re.findall(r", (\d+), (\d+)\) += ", calls)]
    if reads:
        count = sum(at < SHARED_SIZE <= at + length for at, length in reads)
        report(what, count, "times", at_most=1)
    else:
        skip(what, "it needs a working strace")


def run(scratch: Path) -> None:
    subprocess.run([TROWEL, "extract", SAMPLES / "demo/CRASH6/CRASH.BD", "--quiet", "-o", scratch],
                   check=True)
    demo, out = scratch / "CRASH.BD", scratch / "out"
    path = BIG if BIG.exists() else demo / "Levels/Island/cove.sm2"
    sm2 = path.read_bytes()
    decoding = float(subprocess.run([BUILD / "bench-twinsanity", path], check=True,
                                    capture_output=True).stdout)
    whole = measure_into(out, "convert", path, "--threads", "1", runs=15).seconds
    report(f"{path.name} decoded, on one core", len(sm2) / decoding / 1e6, "MB/s", at_least=400)
    report(f"{path.name} converted, on one core", len(sm2) / whole / 1e6, "MB/s", at_least=100)
    (scratch / "copies").mkdir()
    for number in range(COPIES):
        (scratch / f"copies/{number}.sm2").write_bytes(sm2)
    each = measure_into(out, "convert", scratch / "copies", "--threads", "1").processor_seconds
    report(f"{COPIES} copies converted in one run, by processor time",
           COPIES * len(sm2) / each / 1e6, "MB/s", at_least=100)
    report("converting: speed, to that of zlib compressing it",
           min(zlib_seconds(sm2) for _ in range(3)) / whole, "times")

    (scratch / "game").mkdir()
    archive = make_archive(scratch / "game", demo, sm2)
    cost = measure_into(out, "convert", archive, runs=1)
    report("an archive of 887 MB in 134 chunks, on all cores", cost.seconds, "s")
    report("its peak memory", cost.peak_mib, "MiB", at_most=512)
    count_shared_reads(archive, out)
