"""Metal Gear Rising's files, put together and taken apart with no help from Trowel."""

import struct

from support import SAMPLES

EXTRA = SAMPLES / "extra/platinum"
RED, GREEN, BLUE, WHITE = 0xF800, 0x07E0, 0x001F, 0xFFFF


def padded(data, alignment):
    return data + bytes(-len(data) % alignment)


def words(*values, order="<"):
    return struct.pack(f"{order}{len(values)}I", *values)


def patched(data, offset, new):
    return data[:offset] + new + data[offset + len(new):]


def dat(members, order="<", alignment=16):
    """`members` are pairs of a name and bytes. There is no hash table."""
    count = len(members)
    names_at = 32 + 8 * count
    sizes_at = names_at + 4 + 32 * count
    body = bytes(sizes_at + 4 * count)
    offsets = []
    for _, content in members:
        body = padded(body, alignment)
        offsets.append(len(body) if content else 0)
        body += content
    head = (b"DAT\0" + words(count, 32, 32 + 4 * count, names_at, sizes_at, 0, 0, *offsets,
                             order=order)
            + b"".join(padded(name[-3:].encode(), 4) for name, _ in members)
            + words(32, order=order) + b"".join(padded(name.encode(), 32) for name, _ in members)
            + words(*(len(content) for _, content in members), order=order))
    return padded(patched(body, 0, head), alignment)


def dat_members(data, order="<"):
    """The offset and the bytes of each."""
    count, offsets_at, _, _, sizes_at = struct.unpack_from(f"{order}5I", data, 4)
    return [(offset, data[offset:offset + size])
            for offset, size in zip(struct.unpack_from(f"{order}{count}I", data, offsets_at),
                                    struct.unpack_from(f"{order}{count}I", data, sizes_at))]


def dds(width, height, pixels, fourcc=b"DXT1", levels=1, cube=False, flags=4, masks=(0,) * 5):
    """`masks` begin with the bits of a pixel."""
    return (b"DDS " + words(124, 0x1007, height, width, 0, 0, levels, *[0] * 11, 32, flags) + fourcc
            + words(*masks, 0x1000, 0xFE00 * cube, 0, 0, 0) + pixels)


def flat_dds(colour):
    return dds(4, 4, struct.pack("<HHI", colour, 0, 0))


def texture_set(images, is_split=False, version=1, order="<", records=b""):
    """A WTB, or a WTA and its WTP. `images` are by id."""
    count = len(images)
    body, offsets = bytes(0 if is_split else 4096), []
    for image in images.values():
        body = padded(body, 4096)
        offsets.append(len(body))
        body += image
    columns = [32 + 4 * count * column for column in range(5)]
    head = words(0x425457, version, count, *columns[:4], columns[4] if records else 0, *offsets,
                 *map(len, images.values()), *[0x20000020] * count, *images, order=order) + records
    return (head, body) if is_split else patched(body, 0, head)


def mot(frame_count, tracks, order="<"):
    """A track is (bone id, channel, 0, value), or (bone id, channel, kind, count, data)."""
    table, data = b"", b""
    for number, (bone, channel, kind, *rest) in enumerate(tracks):
        table += struct.pack(f"{order}hBBHH", bone, channel, kind, rest[0] if kind else 0, 0)
        if kind:
            table += words(12 * (len(tracks) - number) + len(data), order=order)
            data += padded(rest[1], 4)
        else:
            table += struct.pack(f"{order}f", rest[0])
    return (b"mot\0" + struct.pack(f"{order}IHHII", 0x20120405, 0, frame_count, 44, len(tracks))
            + bytes(24) + table + data)


def mot_tracks(data, order="<"):
    """The kind, count and bytes of each track, by its bone id and channel."""
    at, count = struct.unpack_from(f"{order}II", data, 12)
    tracks = {}
    for record in range(at, at + 12 * count, 12):
        bone, channel, kind, items, _, offset = struct.unpack_from(f"{order}hBBHHI", data, record)
        size = (4, 0, 8, 4, 0, 24, 12, 12, 12)[kind] + (0, 4, 2, 1, 16, 8, 4, 4, 5)[kind] * items
        tracks[bone, channel] = kind, items, data[record + (offset if kind else 8):][:size]
    return tracks


def vertex(x, y, z, u=0, v=0, normal=511 << 22, tangent=0xFF8080FF, rest=b"", order="<"):
    """By default the normal is +Z and the tangent +X."""
    return struct.pack(f"{order}3f2e2I", x, y, z, u, v, normal, tangent) + rest


def triangle(rest=b"", order="<"):
    """Clockwise, as seen from +Z."""
    return [vertex(x, y, 0, x, y, rest=rest, order=order) for x, y in ((0, 0), (0, 1), (1, 0))]


def wmb(vertices=None, indices=(0, 1, 2), flags=0x107, extra=b"", bones=(), bone_set=b"",
        shader="ois00_xxxeX", slots=None, has_strips=False, order="<"):
    """One mesh, `part`, with one draw. A bone is (id, parent, position); `slots` give ids."""
    vertices, slots = vertices or triangle(order=order), slots or {}
    data = bytearray(0x80)

    def put(layout, *values):
        data.extend(bytes(-len(data) % 16))
        start = len(data)
        data.extend(struct.pack(order + layout, *values))
        return start

    def put_bytes(content):
        return put(f"{len(content)}s", content) if content else 0

    group = put("7I", put_bytes(b"".join(vertices)), put_bytes(extra), 0, 0, len(vertices),
                put(f"{len(indices)}H", *indices), len(indices))
    draws = put("IIHH4B", 0, 0, 0, 0 if bone_set else 0xFFFF, 0, 1, 0, 0)
    bindings = [word for pair in zip(slots, range(len(slots))) for word in pair]
    material = put("4I4H", put("16s", shader.encode()), put(f"{len(bindings)}I", *bindings), 0,
                   put("2f", 0.5, -1), 8, len(slots), 0, 2)
    bone_table = b"".join(struct.pack(f"{order}HHhH12x3f", id, 0, parent, 0, *position)
                          for id, parent, position in bones)
    zero = put("H", 0)
    tables = [group, 1, put("5I", 0, 0, 0, len(vertices), len(indices)), 1,
              put("8I", draws, 1, *[0] * 6), put_bytes(bone_table), len(bones), 0, 0,
              put("IB3x", put_bytes(bone_set), len(bone_set)), len(bone_set) > 0, material, 1,
              put_bytes(b"".join(words(0, id, order=order) for id in slots.values())), len(slots),
              put("I24x10I", put("5s", b"part"), zero, 1, *[0] * 6, zero, 1), 1]
    struct.pack_into(f"{order}4siIHh24x17I", data, 0, b"WMB4", -(order == ">"), flags, has_strips,
                     -1, *tables)
    return bytes(data)


def skinned_wmb(bones=((0, -1, (0, 1, 0)), (7, 0, (0, 3, 0))), **options):
    """The triangle follows the second bone alone."""
    return wmb(triangle(b"\0\0\0\0\xFF\0\0\0"), flags=0x137, bones=bones, bone_set=b"\1", **options)


class Wmb:
    """The tables that the game follows."""

    def __init__(self, data):
        self.data = data
        self.order = "<" if data[8] else ">"
        self.box = self.read("6f", 0x10)
        self.groups = self.table("7I", 0x28)
        self.batches = self.table("5I", 0x30)
        self.lists = [self.table("IIHH4s", self.read("I", 0x38)[0] + 8 * i) for i in range(4)]
        self.bones = self.table("32s", 0x3C)
        self.bone_sets = [data[at:at + count] for at, count in self.table("IB3x", 0x4C)]
        self.materials = self.table("24s", 0x54)
        start, count = self.read("2I", 0x64)
        # For each mesh, its positions in each draw list, and then its materials.
        self.meshes = [[[each for each, in self.table("H", start + 68 * mesh + 28 + 8 * i)]
                        for i in range(5)] for mesh in range(count)]

    def read(self, layout, offset):
        return struct.unpack_from(self.order + layout, self.data, offset)

    def table(self, layout, pointer):
        start, count = self.read("2I", pointer)
        size = struct.calcsize(self.order + layout)
        return [self.read(layout, start + size * i) for i in range(count if start else 0)]


def scr_entries(data):
    """The name, the nine numbers of the place, and the bytes from the model on, of each."""
    count, table_at = struct.unpack_from("<HI", data, 6)
    entries = [struct.unpack_from("<I64s9f", data, at)
               for at in struct.unpack_from(f"<{count}I", data, table_at)]
    return [(name.rstrip(b"\0"), tuple(place), data[at:]) for at, name, *place in entries]
