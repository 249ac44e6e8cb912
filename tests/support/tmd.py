"""TMD files made by hand, and a reader that judges what Trowel wrote."""

import struct

from support import SAMPLES

FOLDER = SAMPLES / "extra/tmd"
SQUARE = [(0, 0, 0), (10, 0, 0), (0, 20, 0), (10, 20, 0)]
TOWARDS = [(0, 0, -4096)]


def packet(flag, mode, *, uvs=(), page=0, clut=0, colours=(), indices=()):
    body = b"".join(struct.pack("<BBH", *uv, word) for uv, word in zip(uvs, (clut, page, 0, 0)))
    body += b"".join(bytes([*colour, 0]) for colour in colours)
    body += struct.pack(f"<{len(indices)}H", *indices) + bytes(len(indices) % 2 * 2)
    return bytes([4, len(body) // 4, flag, mode]) + body


def textured(page, clut, uvs=((0, 0), (3, 0), (0, 1))):
    return packet(0, 0x24, uvs=uvs, page=page, clut=clut, indices=(0, 0, 1, 2))


def tmd(*packets, vertices=SQUARE, normals=TOWARDS, address=0, copies=1):
    """One object, or several that share their arrays."""
    start = address + 28 * copies
    data = b"".join(packets)
    entry = struct.pack("<6Ii", start + len(data), len(vertices),
                        start + len(data) + 8 * len(vertices), len(normals), start, len(packets), 3)
    vectors = b"".join(struct.pack("<4h", *each, 0) for each in [*vertices, *normals])
    return struct.pack("<3I", 0x41, address != 0, copies) + entry * copies + data + vectors


def placed_tim(depth, pixels, palettes=None):
    """Each block is its x, y, width and height in cells, and then the cells."""
    blocks = [struct.pack(f"<I4H{len(cells)}H", 12 + 2 * len(cells), *area, *cells)
              for *area, cells in filter(None, (palettes, pixels))]
    return struct.pack("<II", 0x10, depth | (8 if palettes else 0)) + b"".join(blocks)


def objects(data):
    """Each as its vertices, its normals, and the bytes of each packet."""
    found = []
    for entry in struct.iter_unpack("<7I", data[12:12 + 28 * struct.unpack_from("<I", data, 8)[0]]):
        vertices, normals = ([each[:3] for each in struct.iter_unpack(
            "<4h", data[12 + at:12 + at + 8 * count])] for at, count in (entry[:2], entry[2:4]))
        at, packets = 12 + entry[4], []
        for _ in range(entry[5]):
            packets.append(data[at:at + 4 + 4 * data[at + 1]])
            at += len(packets[-1])
        found.append((vertices, normals, packets))
    return found
