"""Greedy compressors, written from the layouts, for the streams that no packaged tool makes."""

import struct
from dataclasses import dataclass


def matches(data, window, shortest, longest):
    """(position, length, distance) of each item in turn; a literal has distance 0."""
    at = 0
    while at < len(data):
        length, source = 0, 0
        while length < longest and at + length < len(data):
            found = data.rfind(data[at:at + length + 1], max(0, at - window), at + length)
            if found < 0:
                break
            length, source = length + 1, found
        yield (at, length, at - source) if length >= shortest else (at, 1, 0)
        at += length if length >= shortest else 1


@dataclass
class Lzss:
    flag_size: int = 1
    top_flag_first: bool = False
    literal_flag: int = 1
    order: str = "little"
    length_bits: int = 4
    length_shift: int = 8
    shortest: int = 3
    ring: bool = True
    origin: int = 0xFEE

    def __call__(self, data):
        size = 1 << 16 - self.length_bits
        items = []
        for at, length, distance in matches(data, size - 1, self.shortest,
                                            self.shortest + (1 << self.length_bits) - 1):
            source = (at - distance + self.origin) % size if self.ring else distance - self.origin
            high, low = divmod(source, 1 << self.length_shift)
            word = (high << self.length_bits | length - self.shortest) << self.length_shift | low
            items.append(word.to_bytes(2, self.order) if distance else data[at:at + 1])
        out, width = bytearray(), 8 * self.flag_size
        for start in range(0, len(items), width):
            group = items[start:start + width]
            flags = sum(((len(item) == 1) == self.literal_flag)
                        << (width - 1 - i if self.top_flag_first else i)
                        for i, item in enumerate(group))
            out += flags.to_bytes(self.flag_size, self.order) + b"".join(group)
        return bytes(out)


def refpack(data):
    out, literals = bytearray(b"\x10\xfb" + len(data).to_bytes(3, "big")), b""
    for at, length, distance in [*matches(data, 16384, 4, 67), (len(data), 0, 1)]:
        if not distance:
            literals += data[at:at + 1]
            continue
        while count := min(len(literals) // 4, 28):
            out += bytes([0xDF + count]) + literals[:4 * count]
            literals = literals[4 * count:]
        out += (struct.pack(">BH", 0x7C + length, len(literals) << 14 | distance - 1) if length
                else bytes([0xFC + len(literals)])) + literals
        literals = b""
    return bytes(out)


def byte_code(data):
    def command(kind, count):
        return bytes([kind << 5 | count]) if count < 32 else struct.pack("<BH", kind << 5, count)

    out, literals = bytearray(), b""
    for at, length, distance in [*matches(data, 65535, 4, 999), (len(data), 0, 1)]:
        if not distance:
            literals += data[at:at + 1]
            continue
        out += command(0, len(literals)) + literals if literals else b""
        literals = b""
        if length:
            far = distance > 255
            out += command(3 + far, length) + distance.to_bytes(1 + far, "little")
    return bytes(out) + b"\xff"
