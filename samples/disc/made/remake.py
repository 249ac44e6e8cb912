"""Makes the CHD and 7z files beside this script, from a small disc of our own.

    PYTHONPATH=tests python3 samples/disc/made/remake.py CHDMAN...

It needs a build, and a chdman that has zstd and createdvd. These came from 0.276, and 7-Zip 26.02.
Each disc has SUMS.TXT, with the SHA-1 of its other files.
"""

import hashlib
import random
import subprocess
import sys
import tempfile
from pathlib import Path

from support import SAMPLES
from support.disc_forms import Track, bin_of, cue_of, music
from support.iso import make_iso, raw_sectors

HERE = Path(__file__).resolve().parent


def make_disc() -> bytes:
    """Each codec is the best for one of its files."""
    files = {
        "DEEP.TIM": (SAMPLES / "extra/ps1/DEEP.TIM").read_bytes(),
        "MUSIC.RAW": music(4)[:8192],
        "SKEWED.DAT": bytes(random.Random(1).choices(b"aeiouxyz", k=8192)),
        "TEXT.TXT": "".join(f"line {n * n}\n" for n in range(700)).encode(),
    }
    sums = "".join(f"{hashlib.sha1(data).hexdigest()} {name}\n" for name, data in files.items())
    return bytes(make_iso({**files, "SUMS.TXT": sums.encode()}))


def main(chdman: list[str]) -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        iso = make_disc()
        tracks = [Track(2, raw_sectors(iso)), Track(0, music(12), 2)]
        (folder / "game.iso").write_bytes(iso)
        (folder / "game.bin").write_bytes(bin_of(tracks))
        (folder / "game.cue").write_text(cue_of(tracks, "game.bin"))
        for output, codecs in (("cd", "cdlz,cdzl,cdfl"), ("cd-zstd", "cdzs,cdfl"),
                               ("dvd", "lzma,zlib,huff,flac"), ("dvd-zstd", "zstd")):
            kind, source = ("cd", "game.cue") if output.startswith("cd") else ("dvd", "game.iso")
            subprocess.run([*chdman, f"create{kind}", "-c", codecs, "-i", folder / source,
                            "-o", folder / f"{output}.chd"], check=True)
        subprocess.run(["7z", "a", "solid.7z", "game.cue", "game.bin"], cwd=folder, check=True)
        for made in [*folder.glob("*.chd"), folder / "solid.7z"]:
            (HERE / made.name).write_bytes(made.read_bytes())


if __name__ == "__main__":
    main(sys.argv[1:])
