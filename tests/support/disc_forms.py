"""A disc in each form that people keep: from the usual tool where Debian has it, and otherwise
written from the format's layout."""

import struct
import subprocess
import zlib
from collections import namedtuple

import numpy

RAW = 2352
SYNC = b"\0" + b"\xff" * 10 + b"\0"

# `sectors` are raw, and begin with `gap` sectors of pregap. Mode 0 is audio.
Track = namedtuple("Track", "mode sectors gap", defaults=[0])


def run(*command, **options):
    words = list(map(str, command))
    return subprocess.run(words, check=True, capture_output=True, **options).stdout


def music(sectors, seed=1):
    """Stereo whose character keeps changing, so that FLAC uses all its kinds of frame."""
    random = numpy.random.default_rng(seed)
    time = numpy.arange(4 * RAW // 4)
    parts = []
    for part in range(-(-sectors // 4)):
        tone = sum(random.uniform(500, 6000) * numpy.sin(time * random.uniform(0.01, 0.6))
                   for _ in range(1 + part % 5))
        noise = random.normal(0, 4 ** (part % 6), len(time))
        spike = numpy.where(time == 700, 30000, noise / 1000)
        pairs = [(tone + noise, tone - noise), (tone, tone + noise), (tone + noise, tone),
                 (tone // 16 * 16, 0 * time + 5), (noise, time * 3), (tone, tone), (spike, tone)]
        parts.append(numpy.stack(pairs[part % len(pairs)], 1).clip(-32768, 32767).astype("<i2"))
    return numpy.concatenate(parts).tobytes()[:sectors * RAW]


def starts(tracks):
    """The first sector of each track, and then the end."""
    return [int(each) for each in numpy.cumsum([0] + [len(t.sectors) // RAW for t in tracks])]


def bin_of(tracks):
    return b"".join(track.sectors for track in tracks)


def cue_of(tracks, name):
    def time(sector):
        return f"{sector // 4500:02}:{sector // 75 % 60:02}:{sector % 75:02}"

    text = f'FILE "{name}" BINARY\n'
    for number, (track, start) in enumerate(zip(tracks, starts(tracks)), 1):
        text += f"  TRACK {number:02} {f'MODE{track.mode}/2352' if track.mode else 'AUDIO'}\n"
        text += f"    INDEX 00 {time(start)}\n" if track.gap else ""
        text += f"    INDEX 01 {time(start + track.gap)}\n"
    return text


def with_subchannel(sectors):
    return b"".join(sectors[at:at + RAW] + b"\x40" * 96 for at in range(0, len(sectors), RAW))


def nrg(tracks, is_old=False, has_subchannel=False):
    """Disc at once, which stores the 150 sectors before address 0."""
    offset = ">I" if is_old else ">Q"
    step = RAW + 96 * has_subchannel
    body = listing = b""
    for track in [Track(tracks[0].mode, bytes(150 * RAW) + tracks[0].sectors, 150)] + tracks[1:]:
        start = len(body)
        body += with_subchannel(track.sectors) if has_subchannel else track.sectors
        kind = ((0x10, 0x0F, 0x11) if has_subchannel else (7, 5, 6))[track.mode]
        listing += struct.pack(">12xHBxH", step, kind, 1)
        listing += b"".join(struct.pack(offset, each)
                            for each in (start, start + track.gap * step, len(body)))
    listing = struct.pack(">I14xHBB", 22 + len(listing), 0, 1, len(tracks)) + listing
    chunks = [(b"CUES" if is_old else b"CUEX", bytes(16 + 16 * len(tracks))),
              (b"DAOI" if is_old else b"DAOX", listing), (b"END!", b"")]
    return (body + b"".join(tag + struct.pack(">I", len(data)) + data for tag, data in chunks)
            + (b"NERO" if is_old else b"NER5") + struct.pack(offset, len(body)))


def nrg_track_at_once(iso):
    return iso + struct.pack(">4sIQQIIQ4sI4sQ", b"ETN2", 32, 0, len(iso), 0, 0, 0, b"END!", 0,
                             b"NER5", len(iso))


def mds(tracks, has_subchannel=False, stores_gaps=True):
    step = RAW + 96 * has_subchannel
    blocks_at = 88 + 24
    lengths_at = blocks_at + 80 * (3 + len(tracks))
    blocks = b"".join(struct.pack("<4xB75x", point) for point in (0xA0, 0xA1, 0xA2))
    lengths = b""
    stored = 0
    for number, (track, start) in enumerate(zip(tracks, starts(tracks)), 1):
        count = len(track.sectors) // RAW - track.gap
        stored += track.gap * stores_gaps
        blocks += struct.pack("<BBBBB7xIH18xIQI28x", 0xA9 + track.mode, 8 * has_subchannel, 0x14, 0,
                              number, lengths_at + len(lengths), step, start + track.gap,
                              stored * step, 1)
        lengths += struct.pack("<II", 150 if number == 1 else track.gap, count)
        stored += count
    return (struct.pack("<16sBBHH58xI4x", b"MEDIA DESCRIPTOR", 1, 3, 0, 1, 88)
            + struct.pack("<iiHBBHH4xI", -150, starts(tracks)[-1], 1, 3 + len(tracks), 3, 1,
                          len(tracks), blocks_at) + blocks + lengths)


def ccd(tracks):
    lines = ["[CloneCD]", "Version=3", "[Disc]", f"TocEntries={len(tracks) + 1}", "[Session 1]",
             "[Entry 0]", "Point=0xa2", "Control=0x00", f"PLBA={starts(tracks)[-1]}"]
    numbered = list(enumerate(zip(tracks, starts(tracks)), 1))
    for number, (track, start) in numbered:
        lines += [f"[Entry {number}]", "Session=1", f"Point=0x{number:02x}",
                  f"Control=0x0{4 if track.mode else 0}", "ALBA=-150", f"PLBA={start + track.gap}"]
    for number, (track, start) in numbered:
        lines += [f"[TRACK {number}]", f"MODE={track.mode}"]
        lines += [f"INDEX 0={start}"] * (track.gap > 0) + [f"INDEX 1={start + track.gap}"]
    return "\r\n".join(lines) + "\r\n"


def edc(data):
    table = list(range(256))
    for _ in range(8):
        table = [each >> 1 ^ (each & 1) * 0xD8018001 for each in table]
    total = 0
    for byte in data:
        total = total >> 8 ^ table[(total ^ byte) & 255]
    return total


def ecm(image, step=RAW):
    """Every data sector must have the right checksum and parity, since they are left out."""
    def head(kind, count):
        number = (count - 1) & 0xFFFFFFFF
        digits = [kind | (number & 31) << 2] + [number >> shift & 127 for shift in range(5, 32, 7)
                                                if number >> shift]
        return bytes(digit | 128 for digit in digits[:-1]) + bytes(digits[-1:])

    records = []

    def add(kind, count, data):
        if not records or records[-1][0] != kind:
            records.append([kind, 0, bytearray()])
        records[-1][1] += count
        records[-1][2] += data

    for at in range(0, len(image), step):
        sector = image[at:at + step]
        body = sector[-2336:]
        if step == RAW and not sector.startswith(SYNC):
            add(0, len(sector), sector)
        elif step == RAW and sector[15] == 1:
            add(1, 1, sector[12:15] + body[:2048])
        else:
            if step == RAW:
                add(0, 16, sector[:16])
            add(*((3, 1, body[4:2332]) if body[2] & 0x20 else (2, 1, body[4:2056])))
    return (b"ECM\0" + b"".join(head(kind, count) + data for kind, count, data in records)
            + head(0, 0) + struct.pack("<I", edc(image)))


def rar4(files, flags=0):
    """Members are stored. A flag of 4 says that they are encrypted, and 2 that they go on."""
    def block(kind, block_flags, fields):
        header = struct.pack("<BHH", kind, block_flags, 7 + len(fields)) + fields
        return struct.pack("<H", zlib.crc32(header) & 0xFFFF) + header

    archive = b"Rar!\x1a\7\0" + block(0x73, 0, bytes(6))
    for name, data in files.items():
        archive += block(0x74, 0x8000 | flags, struct.pack(
            "<IIBIIBBHI", len(data), len(data), 2, zlib.crc32(data), 0x21, 20, 0x30, len(name),
            0x20) + name.encode()) + data
    return archive + block(0x7B, 0x4000, b"")


def rar5(files, extra=b""):
    """Members are stored, and each has the same extra records."""
    def numbers(*values):
        out = bytearray()
        for value in values:
            while value > 127:
                out.append(value & 127 | 128)
                value >>= 7
            out.append(value)
        return bytes(out)

    def block(fields):
        header = numbers(len(fields)) + fields
        return struct.pack("<I", zlib.crc32(header)) + header

    archive = b"Rar!\x1a\7\1\0" + block(numbers(1, 0, 0))
    for name, data in files.items():
        archive += block(numbers(2, *([3, len(extra)] if extra else [2]), len(data))
                         + numbers(4, len(data), 0x20) + struct.pack("<I", zlib.crc32(data))
                         + numbers(0, 0, len(name.encode())) + name.encode() + extra) + data
    return archive + block(numbers(5, 0, 0))
