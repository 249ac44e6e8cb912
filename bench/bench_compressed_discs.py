"""Discs in CHD, gzip, zip and 7z."""

import gzip
import random
import shutil
import subprocess
import zipfile
from pathlib import Path
from typing import Union

from disc import make_disc
from harness import MIB, TROWEL, emptied, measure, measure_into, report, skip


def tool(*command: Union[str, Path]) -> None:
    subprocess.run(command, check=True, capture_output=True)


def chd_against_chdman(scratch: Path) -> None:
    out = scratch / "out"
    chd = scratch / "game.chd"
    tool("chdman", "createcd", "-i", make_disc(scratch / "game.iso", 96), "-o", chd)
    peer = measure(["chdman", "extractcd", "-i", chd, "-o", out / "game.cue"],
                   before=lambda: emptied(out))
    own = measure_into(out, "extract", chd)
    report("CHD: speed of `extract`, to `chdman extractcd`", peer.seconds / own.seconds, "times",
           at_least=1.5)
    report("CHD: time of `ls`, to that of `extract`",
           measure([TROWEL, "ls", chd]).seconds / own.seconds, "times")


def disc_of_small_files(scratch: Path, is_shuffled: bool) -> Path:
    """96 MB in 40 folders. The sort file gives each of its 2000 files a place on the disc."""
    chance = random.Random(1)
    paths = [scratch / "files" / f"D{number // 50:02}" / f"F{number:04}.DAT"
             for number in range(2000)]
    for path in paths:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(chance.randbytes(24000).hex().encode())
    if is_shuffled:
        chance.shuffle(paths)
    order = scratch / "order.txt"
    order.write_text("".join(f"{path} {-place}\n" for place, path in enumerate(paths)))
    image = scratch / "small.iso"
    tool("genisoimage", "-sort", order, "-o", image, scratch / "files")
    shutil.rmtree(scratch / "files")
    return image


def zipped(image: Path) -> Path:
    with zipfile.ZipFile(image.with_suffix(".zip"), "w", zipfile.ZIP_DEFLATED,
                         compresslevel=1) as archive:
        archive.write(image, image.name)
    return image.with_suffix(".zip")


def gzipped(image: Path) -> Path:
    with image.open("rb") as plain, gzip.open(image.with_suffix(".iso.gz"), "wb", 1) as packed:
        shutil.copyfileobj(plain, packed)
    return image.with_suffix(".iso.gz")


def in_7z(image: Path) -> Path:
    image.with_suffix(".7z").unlink(missing_ok=True)
    tool("7z", "a", "-mx1", image.with_suffix(".7z"), image)
    return image.with_suffix(".7z")


def in_chd(image: Path) -> Path:
    tool("chdman", "createraw", "-hs", "4096", "-us", "2048", "-c", "zlib", "-i", image,
         "-o", image.with_suffix(".chd"))
    return image.with_suffix(".chd")


def order_of_files(scratch: Path) -> None:
    seconds = {}
    for is_shuffled in (False, True):
        image = disc_of_small_files(scratch, is_shuffled)
        for packed in (zipped(image), gzipped(image), in_7z(image)):
            seconds[packed.suffix, is_shuffled] = measure_into(scratch / "out", "extract", "-R",
                                                               packed).processor_seconds
    for suffix in (".zip", ".gz", ".7z"):
        report(f"{suffix}: processor time for a shuffled disc, to one in order",
               seconds[suffix, True] / seconds[suffix, False], "times", at_most=1.25)


def memory(scratch: Path) -> None:
    """A 4 GiB disc that is mostly empty, so that packing it does not take all day."""
    folder = emptied(scratch / "files")
    for number in range(16):
        with (folder / f"F{number}.DAT").open("wb") as file:
            file.write(random.Random(number).randbytes(MIB))
            file.truncate(257 * MIB)
    image = scratch / "large.iso"
    tool("genisoimage", "-o", image, folder)
    forms = [pack(image) for pack in (in_chd, gzipped, zipped, in_7z)]
    image.unlink()
    for packed in forms:
        cost = measure_into(scratch / "out", "extract", "-R", "--max-unpacked", "16G", packed,
                            runs=1)
        report(f"{packed.suffix}: peak memory for a 4 GiB disc", cost.peak_mib, "MiB", at_most=256)
    emptied(scratch / "out")


def run(scratch: Path) -> None:
    if not shutil.which("chdman") or not shutil.which("7z"):
        skip("compressed discs", "chdman or 7z is not installed")
        return
    chd_against_chdman(scratch)
    order_of_files(scratch)
    memory(scratch)
