"""Makes a big disc of mixed formats.

Each of its folders, PART0000 and so on, holds the demo disc's files and STREAM.BIN: as many bytes
again of noise, which stands for the sound and video that fill real discs and must be scanned.
"""

import random
import subprocess
from pathlib import Path

from harness import MIB, SAMPLES


def make_disc(image: Path, mib: int = 1024, copies: int = 0) -> Path:
    """With a number of copies, the noise fills what they leave."""
    demo = SAMPLES / "demo"
    size = sum(path.stat().st_size for path in demo.rglob("*") if path.is_file())
    noise = image.with_suffix(".noise")
    noise.write_bytes(random.Random(1).randbytes(mib * MIB // copies - size if copies else size))
    parts = [f"PART{number:04}" for number in range(copies or round(mib * MIB / (2 * size)))]
    grafts = "".join(f"{part}/={demo}\n{part}/STREAM.BIN={noise}\n" for part in parts)
    subprocess.run(["genisoimage", "-quiet", "-iso-level", "4", "-no-cache-inodes",
                    "-graft-points", "-path-list", "-", "-o", image],
                   input=grafts, text=True, check=True)
    noise.unlink()
    return image
