"""Disc images from genisoimage, and ways to change them."""

import struct
import subprocess
import tempfile
import zlib
from pathlib import Path

SECTOR = 2048


def make_iso(files, *options, links=()):
    """`links` are pairs of a new name and one of the files."""
    with tempfile.TemporaryDirectory() as folder:
        for name, content in files.items():
            path = Path(folder, name)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
        for name, target in links:
            Path(folder, name).hardlink_to(Path(folder, target))
        return bytearray(subprocess.run(["genisoimage", "-quiet", "-no-pad", *options, folder],
                                        check=True, capture_output=True).stdout)


class Record:
    """The directory record that has this stored name."""

    def __init__(self, image, name):
        self.image = image
        self.offset = image.index(b"\1\0\0\1" + bytes([len(name)]) + name) - 28
        self.sector, self.size = struct.unpack_from("<I4xI", image, self.offset + 2)

    def place(self, sector, size):
        for at, value in ((2, sector), (10, size)):
            struct.pack_into("<I", self.image, self.offset + at, value)
            struct.pack_into(">I", self.image, self.offset + at + 4, value)

    def set(self, at, content):
        self.image[self.offset + at:self.offset + at + len(content)] = content

    def rename(self, name):
        assert len(name) == self.image[self.offset + 32]
        self.set(33, name)


def cue_time(sectors):
    return f"{sectors // 4500:02}:{sectors // 75 % 60:02}:{sectors % 75:02}"


def seven_zip_files(image, kind):
    """The files as 7-Zip reads them from the "udf" directory, or from Joliet's for "iso"."""
    with tempfile.TemporaryDirectory() as folder:
        log = subprocess.run(["7z", "x", f"-t{kind}", f"-o{folder}", image], check=True,
                             capture_output=True, text=True).stdout
        assert "WARNING" not in log and "ERROR" not in log, log
        return {str(path.relative_to(folder)): path.read_bytes()
                for path in Path(folder).rglob("*") if path.is_file()}


def raw_sectors(image, step=2352, mode=2, form_2=()):
    """The image in a raw layout, with filler for checksums, as some real discs have."""
    sectors = []
    for number in range(len(image) // SECTOR):
        subheader = bytes([0, 0, 0x64 if number in form_2 else 8, 0] * 2) if mode == 2 else b""
        sector = (b"\0" + b"\xff" * 10 + bytes([0, 0, 2, 0, mode]) + subheader
                  + image[number * SECTOR:(number + 1) * SECTOR]).ljust(2448, b"\1")
        sectors.append(sector[16:2352] if step == 2336 else sector[:step])
    return b"".join(sectors)


def compressed(image, block=SECTOR, version=1, shift=0):
    count = -(-len(image) // block)
    body = bytearray(24 + 4 * (count + 1))
    struct.pack_into("<4sIQIBB", body, 0, b"CISO", 0, len(image), block, version, shift)
    for i in range(count + 1):
        body += bytes(-len(body) % (1 << shift))
        plain = image[i * block:(i + 1) * block]
        packed = zlib.compress(plain)[2:-4]
        is_stored = len(packed) + (1 << shift) >= block
        flag = 1 << 31 if is_stored and version < 2 else 0
        struct.pack_into("<I", body, 24 + 4 * i, len(body) >> shift | flag)
        if plain:
            body += plain.ljust(block, b"\0") if is_stored else packed
    return body
