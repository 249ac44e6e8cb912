"""RenderWare files made by hand, and a reader that judges what Trowel wrote."""

import struct

import numpy

from support import SAMPLES

FOLDER = SAMPLES / "extra/renderware"
SAN_ANDREAS = 0x1803FFFF
PARENTS = {0x03, 0x06, 0x07, 0x08, 0x0E, 0x0F, 0x10, 0x14, 0x15, 0x16, 0x1A}
GEOMETRY = (0x10, 0x1A, 0x0F)
NAME, NIGHT = 0x0253F2FE, 0x0253F2F9
IDENTITY = (1, 0, 0, 0, 1, 0, 0, 0, 1)
SQUARE = [(0, 0, 0), (1, 0, 0), (0, 2, 0), (1, 2, 0)]


# ---- Making ----

def chunk(kind, *parts, stamp=SAN_ANDREAS):
    body = b"".join(parts)
    return struct.pack("<3I", kind, len(body), stamp) + body


def words(*values):
    return struct.pack(f"<{len(values)}I", *(value & 0xFFFFFFFF for value in values))


def floats(values):
    return numpy.array(values, "<f4").tobytes()


def string(text):
    return chunk(2, text.encode() + bytes(4 - len(text) % 4))


def material(texture=None, colour=(255, 255, 255, 255), modes=0x1102, plugins=b""):
    named = chunk(6, chunk(1, words(modes)), string(texture), string("")) if texture else b""
    fields = words(0) + bytes(colour) + words(0, bool(texture)) + floats([1, 0, 1])
    return chunk(7, chunk(1, fields), named, chunk(3, plugins))


def material_list(materials):
    """A number in the list repeats that earlier material."""
    table = [each if isinstance(each, int) else -1 for each in materials]
    return chunk(8, chunk(1, words(len(table), *table)),
                 *(each for each in materials if isinstance(each, bytes)))


def geometry(targets=(SQUARE,), triangles=((0, 1, 2, 0), (2, 1, 3, 0)), materials=None,
             plugins=b"", uv_sets=1, stamp=SAN_ANDREAS):
    """A plain one. Each triangle is three corners and a material."""
    count = len(targets[0])
    fields = words(0x66 | uv_sets << 16, len(triangles), count, len(targets))
    fields += floats([1, 1, 1]) if stamp < 0x10000000 else b""
    fields += floats([(n + i, 0) for n in range(uv_sets) for i in range(count)])
    fields += b"".join(struct.pack("<4H", b, a, m, c) for a, b, c, m in triangles)
    for places in targets:
        fields += floats([0, 0, 0, 9]) + words(1, 0) + floats(places)
    return chunk(0x0F, chunk(1, fields, stamp=stamp), material_list(materials or [material()]),
                 chunk(3, plugins), stamp=stamp)


def native_geometry(chain, index_count, radius=1, flags=0x01010007, strips=1, platform=4):
    return chunk(
        0x0F, chunk(1, words(flags, 0, 0, 1), floats([0, 0, 0, radius]), words(0, 0)),
        material_list([material()]),
        chunk(3, chunk(0x50E, words(strips, 1, index_count, index_count, 0)),
              chunk(0x510, words(1, 9999, SAN_ANDREAS, platform, len(chain), 1), chain)))


def inline_chain(*batches):
    """Each batch is its count of vertices, and (UNPACK's type, address, data) for each array."""
    out = b""
    for number, (count, *arrays) in enumerate(batches):
        data = b""
        for kind, address, values in arrays:
            data += words(0, 0, 0x01000104, kind << 24 | count << 16 | 0x8000 | address)
            data += values + bytes(-len(values) % 16)
        data += words(0x04000000 | count, 0x17000000 if number else 0x15000000, 0, 0)
        out += words((6 if number == len(batches) - 1 else 1) << 28 | len(data) // 16, 0, 0, 0)
        out += data
    return out


def clump(*geometries, frames=None, atomics=None, stamp=SAN_ANDREAS):
    """A frame is its parent, position and plug-ins; an atomic, its frame and geometry."""
    frames = frames or [(-1, (0, 0, 0), b"")]
    atomics = atomics or [(0, number) for number in range(len(geometries))]
    table = b"".join(floats([*IDENTITY, *place]) + words(parent, 0) for parent, place, _ in frames)
    parts = [chunk(1, words(len(atomics), 0, 0)),
             chunk(0x0E, chunk(1, words(len(frames)), table),
                   *(chunk(3, plugins) for _, _, plugins in frames))]
    if stamp < 0x304:
        parts += [chunk(0x14, chunk(1, words(frame, 5, 0)), geometries[number], chunk(3))
                  for frame, number in atomics]
    else:
        parts += [chunk(0x1A, chunk(1, words(len(geometries))), *geometries)]
        parts += [chunk(0x14, chunk(1, words(*each, 5, 0)), chunk(3)) for each in atomics]
    return chunk(0x10, *parts, chunk(3), stamp=stamp)


def pc_raster(name, size, form, levels, version=9, word=0, last=0, palette=b"", depth=32):
    """`word` and `last` are the two fields that Direct3D 8 and 9 use differently."""
    header = struct.pack("<II32s32sIIHH4B", version, 0x1102, name.encode(), b"", form, word, *size,
                         depth, len(levels) // (6 if version == 9 and last & 2 else 1), 4, last)
    return chunk(0x15, chunk(1, header, palette, *(words(len(each)) + each for each in levels)),
                 chunk(3))


def plain_raster(name, colour):
    """One opaque pixel."""
    return pc_raster(name, (1, 1), 0x600, [bytes(colour[::-1]) + b"\0"], word=22)


def upload(width, height, data):
    return bytes(32) + words(width, height) + bytes(24) + words(len(data) // 16, 0, 0, 0) + data


def ps2_raster(name, size, depth, form, style, pixels, palette=b""):
    header = words(*size, depth, form | style << 16) + bytes(32)
    header += words(len(pixels), len(palette), 0, 0)
    return chunk(0x15, chunk(1, b"PS2\0", words(0x1102)), string(name), string(""),
                 chunk(1, chunk(1, header), chunk(1, pixels, palette)), chunk(3))


def dictionary(*rasters):
    return chunk(0x16, chunk(1, words(len(rasters))), *rasters, chunk(3))


def archive(members):
    """An IMG of version 2."""
    sector = -(-(8 + 32 * len(members)) // 2048)
    head, data = [b"VER2" + words(len(members))], []
    for name, content in members.items():
        data.append(content + bytes(-len(content) % 2048))
        head.append(struct.pack("<II24s", sector, len(data[-1]) // 2048, name.encode()))
        sector += len(data[-1]) // 2048
    listing = b"".join(head)
    return b"".join([listing, bytes(-len(listing) % 2048), *data])


# ---- Reading ----

def children(data, is_whole=True):
    at = 0
    while at < len(data) and (is_whole or any(data[at:at + 4])):
        kind, size, _ = struct.unpack_from("<3I", data, at)
        assert at + 12 + size <= len(data), f"chunk {kind:#x} runs past its parent"
        yield kind, data[at + 12:at + 12 + size]
        at += 12 + size


def check_sizes(data, is_whole=False):
    """Every parent is filled exactly by its children."""
    for kind, body in children(data, is_whole):
        if kind in PARENTS:
            check_sizes(body, True)


def find(data, *path):
    """The bodies of the chunks at this path of kinds."""
    found = [body for kind, body in children(data, False) if kind == path[0]]
    return [inner for body in found for inner in find(body, *path[1:])] if path[1:] else found


def entries(listing):
    """The members of an IMG or a DIR by their names, each with its first sector and its count."""
    if listing.startswith(b"VER2"):
        listing = listing[8:8 + 32 * struct.unpack_from("<I", listing, 4)[0]]
    return {name.split(b"\0")[0].decode(): (start, size)
            for start, size, name in struct.iter_unpack("<II24s", listing)}


def batches(chain):
    """Runs a chain as the hardware would. Gives each batch's count, and its arrays by address."""
    stream, at, kind = b"", 0, 1
    while kind != 6:
        tag, address = struct.unpack_from("<II", chain, at)
        kind, size = tag >> 28, 16 * (tag & 0xFFFF)
        start = 16 * address if kind == 3 else at + 16
        stream += chain[at + 8:at + 16] + chain[start:start + size]
        at += 16 + (0 if kind == 3 else size)
    at, arrays = 0, {}
    while at < len(stream):
        immediate, number, code = struct.unpack_from("<HBB", stream, at)
        at += 4
        if code >= 0x60:
            lanes, kind = (code >> 2 & 3) + 1, numpy.dtype(["<f4", "<i2", "u1"][code & 3])
            arrays[immediate & 15] = numpy.frombuffer(stream, kind, number * lanes, at) \
                .reshape(-1, lanes)
            at += -(-number * lanes * kind.itemsize // 4) * 4
        elif code == 4:
            count = immediate
        elif code in (0x15, 0x17):
            yield count, {address: rows[:count] for address, rows in arrays.items()}
            arrays = {}
        else:
            assert code in (0, 1, 5, 0x11), f"VIF command {code:#x}"


def native_pieces(body):
    """The batches of each piece of a geometry. Their vertices must be as many as the BinMesh's."""
    (mesh,), (data,) = find(body, 3, 0x50E), find(body, 3, 0x510)
    at = 16
    for wanted, _ in struct.iter_unpack("<II", mesh[12:]):
        (size,) = struct.unpack_from("<I", data, at)
        piece = list(batches(data[at + 8:at + 8 + size]))
        assert sum(count - 2 for count, _ in piece) + 2 == wanted
        yield piece
        at += 8 + size
    assert at == len(data)
