"""Builds Crash Twinsanity's files from numbers as stored, and takes them apart without Trowel."""

import struct

import numpy

from support import SAMPLES

EXTRA = SAMPLES / "extra/twinsanity"
DEMO = SAMPLES / "demo/CRASH6/CRASH.BD"
TEXTURES, MATERIALS, MODELS, RIGID_MODELS, SKINS, BLEND_SKINS, MESHES, LODS, SKIES = range(9)
OBJECTS, ANIMATIONS, OGIS = 0, 2, 3
SILENT = 0x8000
TRIANGLE = [(1, 0, 0), (0, 2, 0), (0, 0, 3)]


def words(*values):
    return struct.pack(f"<{len(values)}I", *(value & 0xFFFFFFFF for value in values))


def shorts(*values):
    return struct.pack(f"<{len(values)}H", *(value & 0xFFFF for value in values))


def floats(*values):
    return struct.pack(f"<{len(values)}f", *values)


def bits(value):
    return struct.unpack("<I", floats(value))[0]


def text(value):
    return words(len(value)) + value.encode("latin-1")


def matrix(x=(1, 0, 0), y=(0, 1, 0), z=(0, 0, 1), at=(0, 0, 0)):
    return floats(*x, 7, *y, 7, *z, 7, *at, 7)  # the fourth numbers must not be looked at


# ---- Containers ----

def section(entries):
    """From a dictionary by id, of bytes and further dictionaries."""
    items = [section(each) if isinstance(each, dict) else each for each in entries.values()]
    offset, table = 12 + 12 * len(items), b""
    for number, item in zip(entries, items):
        table += words(offset, len(item), number)
        offset += len(item)
    return words(0x10001, len(items), sum(map(len, items))) + table + b"".join(items)


def items_of(data, path=()):
    """Every item by the ids that lead to it. The tables must be exact."""
    _, count, total = struct.unpack_from("<3I", data)
    found, position = {}, 12 + 12 * count
    for offset, size, number in struct.iter_unpack("<3I", data[12:position]):
        assert offset == position, (path, number)
        item = data[offset:offset + size]
        position += size
        if item[:4] in (words(0x10001), words(0x10003)) and len(path) < 2:
            found.update(items_of(item, (*path, number)))
        else:
            found[(*path, number)] = item
    assert total == position - 12 - 12 * count and position <= len(data), path
    return {**found, (*path, "trailer"): data[position:]}


def index(*records):
    return words(0x501) + b"".join(text(name) + words(*place) for name, *place in records)


def members_of(path):
    table, data = path.with_suffix(".BH").read_bytes()[4:], path.with_suffix(".BD").read_bytes()
    found = {}
    while table:
        (length,) = struct.unpack_from("<I", table)
        name, offset, size = struct.unpack_from(f"<{length}s2I", table, 4)
        found[name.decode("latin-1")] = data[offset:offset + size]
        table = table[12 + length:]
    return found


# ---- Textures and materials ----

def texture(rows, pixel_format=0):
    """32-bit, from rows as stored."""
    pixels = numpy.array(rows, "u1")
    powers = [side.bit_length() - 1 for side in pixels.shape[1::-1]]
    head = words(0xE0 + pixels.size, 0xBBCC0000) + shorts(*powers) + bytes([1, pixel_format])
    return head.ljust(0x84, b"\0") + words(0x60000005).ljust(0x60, b"\0") + pixels.tobytes()


def mip_level(item, level):
    """The indices of an 8-bit texture's level, bottom row first, by the hardware's manual."""
    blocks = numpy.array([[0, 1, 4, 5, 16, 17, 20, 21], [2, 3, 6, 7, 18, 19, 22, 23],
                          [8, 9, 12, 13, 24, 25, 28, 29], [10, 11, 14, 15, 26, 27, 30, 31]])

    def word(x, y):
        return 4 * (x // 2) + 2 * (y % 2) + x % 2

    payload = numpy.frombuffer(item, "<u4", offset=0xE4)
    y, x = numpy.divmod(numpy.arange(len(payload)), 64)
    memory = numpy.zeros_like(payload)
    memory[64 * (32 * (y // 32) + blocks[y // 8 % 4, x // 8]) + 16 * (y % 8 // 2)
           + word(x % 8, y)] = payload
    width, height = (1 << power >> level for power in struct.unpack_from("<2H", item, 8))
    (base,), (stride,) = (struct.unpack_from("<I", item, at + 4 * level) for at in (0x14, 0x30))
    y, x = numpy.mgrid[:height, :width]
    column, page = y % 16 // 4, y // 64 * max(stride // 2, 1) + x // 128
    return memory.view("u1")[256 * (base + 32 * page + blocks[y // 16 % 4, x // 16 % 8])
                             + 64 * column + 4 * word(x % 8 ^ 4 * ((y // 2 + column) % 2), y)
                             + 2 * (x // 8 % 2) + y // 2 % 2]


def shader(kind=1, texture_id=0, switches=(), parameters=0):
    fixed = bytes(switches).ljust(11, b"\0") + b"\1"
    return words(kind) + bytes(parameters) + fixed.ljust(82, b"\0") + words(texture_id, kind)


def material(name, *shaders):
    return bytes(8) + words(2) + text(name + "\0") + words(len(shaders)) + b"".join(shaders)


# ---- Geometry ----

def unpack(kind, address, rows):
    return words(kind << 24 | len(rows) << 16 | 0x8000 | address) + b"".join(rows)


def packet(commands):
    commands += bytes(-len(commands) % 16)
    return shorts(len(commands) // 16, 0x6000) + words(0, 0x070000FA, 0) + commands


def batch(points, silent=(0, 1), uv=(0, 0), color=(255, 255, 255, 127), light=None):
    packed = [words(bits(uv[0]) | color[0], bits(uv[1]) | color[1], bits(1) | color[2],
                    color[3] | SILENT * (k in silent)) for k in range(len(points))]
    return (unpack(0x6C, 0, [bytes(16)]) + unpack(0x68, 3, [floats(*each) for each in points])
            + unpack(0x6C, 4, packed)
            + (unpack(0x6E, 6, [bytes(light)] * len(points)) if light else b"") + words(0x14000000))


def model(*parts, extra=b""):
    return words(len(parts)) + b"".join(
        words(0, len(packet(part))) + packet(part) + words(len(extra)) + extra for part in parts)


def skin(points, silent=(0, 1), bonds=((0, 1),), row=(0, 0, 0)):
    """Points are in halves, from `row`."""
    influences = [bits(weight) | 4 * joint for joint, weight in bonds] + [0xFFFFFFFF] * 2
    commands = packet(
        unpack(0x6C, 0, [bytes(16)]) + unpack(0x64, 2, [floats(0.5, 0.25)])
        + words(0x05000001, 0x30000000, *row, 0)
        + unpack(0x6D, 3, [shorts(*each, 2) for each in points]) + words(0x30000000, 1, 0, 0, 0)
        + unpack(0x6D, 4, [shorts(1, 1, 0, 0)] * len(points)) + words(0x05000000)
        + unpack(0x6E, 6, [bytes([255, 0, 0, 127])] * len(points))
        + unpack(0x6C, 5, [words(*influences[:3], len(bonds) | SILENT * (k in silent))
                           for k in range(len(points))]) + words(0x14000000))
    return words(1, 1, len(commands), len(points)) + commands


def batches_of(item, is_skin=False):
    """For each part, how many vertices each batch has. Every count must be exact."""
    parts, at = [], 4
    for _ in range(struct.unpack_from("<I", item)[0]):
        total, size = struct.unpack_from("<2I", item, at + 4 * is_skin)[::-1 if is_skin else 1]
        at += 8 + 4 * is_skin
        end, position, counts = at + 16 + 16 * struct.unpack_from("<H", item, at)[0], at + 16, []
        while position < end:
            address, count, code = struct.unpack_from("<HBB", item, position)
            counts += [count] if code >= 0x60 and address & 0x3FF == 3 else []
            position += 4 + (count * (1 + (code >> 2 & 3)) * (4 >> (code & 3)) if code >= 0x60
                             else 16 * (code == 0x30))
        assert (position, sum(counts)) == (end, total) and end <= at + size
        at += size + (0 if is_skin else 4 + struct.unpack_from("<I", item, at + size)[0])
        parts.append(counts)
    assert at == len(item)
    return parts


def mesh(model_id, *materials):
    return words(0x104, len(materials), *materials, model_id)


# ---- Levels ----

def node(meshes=(), lods=(), children=None, box=(0, 0, 0, 9, 1, 2, 3, 1)):
    """Placements are pairs of an id and a matrix. A branch has a list of pairs of tag and node."""
    placed = [*meshes, *lods]
    out = (words(0x1613) + shorts(len(meshes), len(lods)) + floats(*box) * len(placed)
           + words(*(each for each, _ in placed)) + b"".join(each for _, each in placed)
           + floats(0, 0, 0, 1, *[-10] * 4, *[10] * 8) + bytes(16))
    if children is None:
        return out
    return (out + words(*[tag for tag, _ in children], *[3] * (8 - len(children)))
            + b"".join(each for _, each in children))


def scenery(root):
    return words(0) + text("levels\\test") + words(0, 0x160A) + b"\0" + words(1) + root


def block(tracks, constants=(), frames=(), pack=shorts):
    """Each track is its flags, constant mask, first constant and first value of a frame."""
    width = len(frames[0]) if frames else 0
    return (words(len(tracks) | len(constants) << 11 | width << 22) + shorts(len(frames))
            + b"".join(shorts(*each) for each in tracks) + pack(*constants)
            + b"".join(pack(*each) for each in frames))


def links(*neighbours):
    return words(len(neighbours)) + b"".join(
        words(0) + text(path) + words(1) + matrix() + place for path, place in neighbours)


def sm2(root=None, graphics=None, more=None):
    """By default, mesh 1 shows model 1 with material 1, and is placed once."""
    lists = {MATERIALS: {1: material("plain", shader())}, MODELS: {1: model(batch(TRIANGLE))},
             MESHES: {1: mesh(1, 1)}, **(graphics or {})}
    return section({6: lists, 0: scenery(root or node([(1, matrix())], children=[])),
                    **(more or {})})


# ---- Objects ----

def joint(parent, at=(0, 0, 0), pre_rotation=(0, 0, 0, 1)):
    return (words(0xFF, 0, 0xCDCDCD00 | parent, 0, 0)
            + floats(*at, 1, *[0] * 4, 0, 0, 0, 1, *[0] * 4, *pre_rotation))


def ogi(joints, rigid=(), skin_id=0, inverse_bind=matrix()):
    """`rigid` has pairs of a joint and a rigid model."""
    counts = bytes([len(joints), 0, 0, 0, 0, len(rigid), skin_id != 0]).ljust(16 + 32, b"\0")
    return (counts + b"".join(joints) + bytes(each for each, _ in rigid)
            + words(*(each for _, each in rigid)) + inverse_bind * len(joints) + words(skin_id, 0))


def game_object(name, *slots):
    return (words(0, len(slots), 0) + text(name) + words(0)
            + b"".join(words(len(slots)) + shorts(*(slot[k] for slot in slots)) for k in (0, 1))
            + words(0, 0, 0))


def instance(object_id, at=(0, 0, 0), angles=(0, 0, 0)):
    return floats(*at, 1) + words(*angles) + (words(1, 1, 10) + shorts(5)) * 3 + shorts(object_id)


def rm2(code=None, graphics=None, more=None):
    """By default, object 7 is the prop BOX: OGI 1, with rigid model 1."""
    lists = {MATERIALS: {1: material("lit", shader(2))}, MODELS: {1: model(batch(TRIANGLE))},
             RIGID_MODELS: {1: mesh(1, 1)}, **(graphics or {})}
    code = {OBJECTS: {7: game_object("|a|act_BOX", (1, 0xFFFF))},
            OGIS: {1: ogi([joint(0xFF)], [(0, 1)])}, **(code or {})}
    return section({11: lists, 10: code, **(more or {})})
