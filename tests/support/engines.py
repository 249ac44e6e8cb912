"""Imaginary PS2 engines. A seed picks one of each convention, and packs surfaces in that way.

    PYTHONPATH=tests python3 -m support.engines FIRST LAST

scans the engines of those seeds, and scores them
"""

import random
import struct
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy

from support import TROWEL, Glb
from support.engine_shapes import any_surface, cut

# How vertices make triangles
FLAGGED = ["skip", "start", "end", "lead"]
INDEXED = ["index triples", "index flags", "index marks", "addresses"]
TOPOLOGIES = FLAGGED + INDEXED + ["skip", "skip", "repeats", "one strip", "one fan", "list",
                                  "quads",
                                  "lengths", "tags", "runs", "groups", "slots", "copied slots",
                                  "whole strips"]
# Where they are
STORAGES = ["planar", "interleaved", "interleaved", "records", "split normal", "paired"]
MSCAL, MSCNT, STCYCL, ITOP, STMOD, STROW = 0x14, 0x17, 0x01, 0x04, 0x05, 0x30
CNT, REF, RET = 0x10, 0x30, 0x60


def command(code, immediate=0, number=0):
    return struct.pack("<HBB", immediate, number & 0xFF, code)


def padded(data, step):
    return data + bytes(-len(data) % step)


def tag(kind, payload, address=0, commands=bytes(8)):
    return struct.pack("<HBBI", len(payload) // 16, 0, kind, address) + commands


def unpack(rows, address):
    """The command for an array, and its data."""
    code = 0x60 + 4 * (rows.shape[1] - 1) + {4: 0, 2: 1, 1: 2}[rows.itemsize]
    flags = 0xC000 if rows.dtype.kind == "u" else 0x8000
    return command(code, flags | address, len(rows)), padded(rows.tobytes(), 4)


def gif_tag(count, primitive=4):
    return [0x8000 | count, 0x30004000 | primitive << 15, 0x412, 0]


def stored(values, kind, unit, lanes):
    """Floats are kept as their bits, so that flags can go in."""
    values = numpy.pad(values * unit, ((0, 0), (0, lanes - values.shape[1])))
    return values.astype("<f4").view("<i4") if kind == "f4" else values.round().astype(kind)


def keys(corners):
    """Triangles as sets of points, without a float's lowest bit."""
    bits = (numpy.array(corners, "<f4").view("<u4") & 0xFFFFFFFE).view("<f4") + 0
    sets = (frozenset(map(tuple, triangle)) for triangle in bits.tolist())
    return {each for each in sets if len(each) == 3}


class Engine:
    def __init__(self, seed, make_surface=any_surface, **fixed):
        self.rng = rng = random.Random(seed)
        self.choices = {}

        def choose(name, options):
            self.choices[name] = fixed.get(name, rng.choice(options))
            return self.choices[name]

        self.topology = choose("topology", TOPOLOGIES)
        self.storage = choose("storage", ["records"] if self.topology in ("runs", "whole strips")
                              else STORAGES)
        self.kind = choose("kind", ["f4", "<i2"])
        self.extent = choose("extent", [1, 40, 3000] if self.kind == "f4" else [900, 6000, 30000])
        self.names = ["position"] + [name
                                     for name in ("normal", "uv", "color") if rng.random() < 0.7]
        if self.storage in ("split normal", "paired") or len(self.names) == 1 or "has_all" in fixed:
            self.names = ["position", "normal", "uv", "color"]
        if choose("is_shuffled", [False, True]):
            rng.shuffle(self.names)
        self.normal_kind = choose("normal_kind", ["f4", "<i2", "i1"])
        self.uv_kind = choose("uv_kind", ["f4", "<i2"])
        self.flag_in = choose("flag_in", self.names + ["position", "own", "code"])
        self.flag_bit = choose("flag_bit", [0, 15, 15, rng.randrange(16)])
        self.is_low_bit = choose("is_low_bit", [False, False, True])
        self.is_inverted = choose("is_inverted", [False, False, True])
        self.factor = choose("factor", [1, 1, 3, 4])
        self.less = choose("less", [0, 0, 2])
        self.header = choose("header", [None, "tag", "count", "itop"])
        self.dma = choose("dma", [None, "cnt", "ret", "ref"])
        self.unit = choose("unit", [1, 16])
        self.row = choose("row", [None, None, "offset", "steps"])
        self.limit = choose("limit", range(24, 60))
        self.longest = choose("longest", [6, 12, self.limit - 2])
        self.kick = choose("kick", [MSCAL, MSCNT])
        self.has_preamble = choose("has_preamble", [False, True])
        self.has_matrices = choose("has_matrices", [False, False, True])
        self.has_tangents = choose("has_tangents", [False, False, True])
        self.is_in_two_runs = choose("is_in_two_runs", [False, False, True])
        self.origin = choose("origin", [0, 0, 48])
        self.gap = choose("gap", [0, 0, 80])
        self.triangles = set()
        self.data = b""
        for _ in range(rng.randint(2, 3)):
            self.data += rng.randbytes(rng.randrange(40, 900))
            self.data = padded(self.data, choose("alignment", [1, 4, 16]))
            self.data += self.chain(make_surface(rng))
        self.data += rng.randbytes(100)

    def pieces(self, surface):
        if self.topology in ("list", "index triples"):
            return [list(each) for strip in cut(surface.triangles, self.longest)
                    for each in zip(strip, strip[1:], strip[2:])]
        if self.topology == "quads":
            return [strip for strip in cut(surface.triangles, 4) if len(strip) == 4]
        return cut(surface.triangles, self.longest, self.topology == "one fan")

    def drawn(self, piece):
        return [[piece[0 if self.topology == "one fan" else i], piece[i + 1], piece[i + 2]]
                for i in range(len(piece) - 2)]

    def tag_of(self, piece):
        return gif_tag(len(piece))

    def run_header(self, piece):
        return [0, len(piece), 0, 1]

    def batches(self, surface):
        batch = []
        for piece in self.pieces(surface):
            size = sum(len(each) + 2 * (self.topology == "repeats") for each in batch)
            if batch and (size + len(piece) > self.limit or self.topology.startswith("one")):
                yield batch
                batch = []
            batch.append(piece)
        yield batch

    def attributes(self, surface, vertices):
        """The rows of each attribute. Those in one array have one type, and four lanes."""
        is_one = self.storage == "records"
        is_wide = self.storage not in ("planar", "interleaved")
        normal_kind = self.kind if is_wide else self.normal_kind
        uv_kind = self.kind if is_wide else self.uv_kind
        has_room = is_wide or self.topology in FLAGGED + ["slots"]
        light = 70 + 55 * surface.normals[vertices][:, 1:2] * [1, 0.9, 0.7]
        rows = {
            "position": stored(surface.positions[vertices], self.kind, self.extent, 3 + has_room),
            "normal": stored(surface.normals[vertices], normal_kind,
                             {"f4": 1, "<i2": 4096, "i1": 127}[normal_kind], 3 + has_room),
            "uv": stored(surface.uvs[vertices], uv_kind, 1 if uv_kind == "f4" else 4096, 4
                         if is_wide else 2),
            "color": stored(numpy.pad(light, ((0, 0), (0, 1)), constant_values=128),
                            self.kind if is_one else "u1", 1, 4)}
        return {name: rows[name] for name in self.names}

    def put_flags(self, rows, flags):
        flags = numpy.array(flags) != self.is_inverted
        name = self.flag_in if self.storage != "split normal" else "own"
        if name in ("own", "code"):
            others = 0x20 + 0x10 * (numpy.arange(len(flags)) % 2)
            rows["flags"] = (flags << self.flag_bit % 8 if name == "own" else
                             numpy.where(flags, 0x10, others)).astype("u1")[:, None]
        elif rows[name].shape[1] == 2 or (self.is_low_bit and rows[name].itemsize == 4):
            rows[name][:, 0] = rows[name][:, 0] & ~1 | flags
        else:
            bit = self.flag_bit % (8 * rows[name].itemsize)
            rows[name][:, 3] = (flags << bit).astype(rows[name].dtype)

    def order(self, batch):
        """The vertices to store, and the entries to draw."""
        entries = sum(batch, [])
        if self.topology == "repeats":
            entries = sum(([each[0]] + each + [each[-1]] for each in batch), [])[1:-1]
        if self.topology in INDEXED + ["copied slots"]:
            return sorted(set(entries)), entries
        return entries, entries

    def tables(self, batch, vertices, entries, address, stride):
        """The arrays that say how the vertices are drawn."""
        numbers = numpy.array([vertices.index(each) for each in entries])
        skips = numpy.array([place < 2 for piece in batch for place in range(len(piece))])
        lengths = [len(piece) for piece in batch]
        if self.topology == "index triples":
            return [(numbers.reshape(-1, 3) * self.factor).astype("u1")]
        if self.topology == "index flags":
            return [(numbers | skips << 7).astype("u1")[:, None]]
        if self.topology == "index marks":
            return [numpy.insert(numbers, numpy.cumsum(lengths)[:-1], 0xFFFF).astype("<u2")[:,
                                                                                            None]]
        if self.topology == "addresses":
            flat = address + stride * numbers | skips << 15
            return [numpy.pad(flat, (0, -len(flat) % 4)).astype("<u2").reshape(-1, 4)]
        if self.topology == "copied slots":
            slots = 3 * numpy.arange(len(entries)) + 1 | skips << 15
            firsts = [entries.index(each) for each in vertices]
            copies = [(slots[entries.index(each)] & 0x7FFF, slots[place])
                      for place, each in enumerate(entries) if place not in firsts]
            return [slots[firsts].astype("<u2")[:, None], numpy.array([(0, 0)] + copies, "<u2")]
        if self.topology == "lengths":
            return [((numpy.array(lengths) - self.less) * self.factor).astype("u1")[:, None]]
        if self.topology == "tags":
            return [numpy.array([self.tag_of(piece) for piece in batch], "<i4")]
        return []

    def arrays(self, rows):
        rows = dict(rows)
        if self.storage == "split normal":
            normal = rows.pop("normal")
            rows["position"][:, 3], rows["uv"][:, 2:] = normal[:, 0], normal[:, 1:3]
        together = {"records": self.names, "paired": ["uv", "normal"]}.get(self.storage, [])
        if together:
            rows[together[0] if self.storage == "paired" else "position"] = numpy.stack(
                [rows.pop(name) for name in together], 1).reshape(-1, 4)
        return rows

    def uploads(self, surface, batch, address=2):
        """Each array of a batch, with its address and its stride."""
        vertices, entries = self.order(batch)
        rows = self.attributes(surface, vertices)
        if self.has_tangents and self.storage == "planar" and "normal" in rows:
            tangents = numpy.cross(surface.normals[vertices], [0.3, 0.8, 0.5])
            rows = {"tangent": stored(tangents / numpy.linalg.norm(tangents, axis=1)[:, None], "i1",
                                      127, 3), **rows}
        if self.topology in FLAGGED:
            marks = {"skip": (0, 1), "start": (0,), "end": (-1,), "lead": (-1, -2)}[self.topology]
            self.put_flags(rows, [place in marks or place - len(piece) in marks
                                  for piece in batch for place in range(len(piece))])
        points = rows["position"][:, :3].copy()
        points = dict(zip(vertices, (points.view("<f4") if self.kind == "f4" else points).tolist()))
        self.triangles |= keys([[points[corner] for corner in triangle]
                                for piece in batch for triangle in self.drawn(piece)])
        if self.topology == "slots":
            slots = [number for number, piece in enumerate(batch) for _ in piece]
            rows["slots"] = (3 * numpy.arange(len(slots)) + slots + 1).astype("<u2")[:, None]
            shuffle = self.rng.sample(range(len(slots)), len(slots))
            rows = {name: each[shuffle] for name, each in rows.items()}
        arrays = self.arrays(rows)
        stride = len(arrays) if self.storage == "interleaved" else 1
        uploads = []
        for name, each in arrays.items():
            uploads.append((name, each, address, stride))
            address += 1 if stride > 1 else len(each)
        _, positions, first, _ = next(each for each in uploads if each[0] == "position")
        step = stride * len(positions) // len(vertices)
        tables = self.tables(batch, vertices, entries, first, step)
        return uploads + [("table", each, 800 + 70 * number, 1)
                          for number, each in enumerate(tables)]

    def batch(self, surface, batch):
        count = len(self.order(batch)[0])
        if self.topology == "groups":
            uploads = []
            for piece in batch:
                address = 5 * len(uploads) + sum(len(each[1]) for each in uploads)
                uploads += [("tag", numpy.array([self.tag_of(piece)], "<i4"), address, 1)]
                uploads += self.uploads(surface, [piece], address + 1)
        elif self.topology in ("runs", "whole strips"):
            parts = [numpy.insert(self.uploads(surface, [piece])[0][1], 0,
                                  self.run_header(piece), 0) for piece in batch]
            if self.topology == "runs":
                preamble = numpy.array([[0, len(batch), 0, 0]], parts[0].dtype)
                parts = [numpy.concatenate([preamble] * self.has_preamble + parts)]
            uploads = [("runs", each, sum(map(len, parts[:number])), 1)
                       for number, each in enumerate(parts)]
        else:
            uploads = self.uploads(surface, batch)
            if self.header in ("tag", "count"):
                primitive = {"list": 3, "index triples": 3, "one fan": 5}.get(self.topology, 4)
                header = gif_tag(count, primitive) if self.header == "tag" else [0, count, 7, 0]
                uploads.insert(0, ("header", numpy.array([header], "<i4"), 0, 1))
        if self.has_matrices:
            uploads.insert(0, ("matrices", numpy.tile(stored(numpy.eye(4), "f4", 1, 4),
                                                      (self.rng.randint(1, 5), 1)), 950, 1))
        steps = []
        for name, rows, address, stride in uploads:
            before = after = b""
            if self.is_in_two_runs and address == 800 and rows.shape[1] * rows.itemsize < 6:
                before = command(MSCAL, 2)
            is_narrow = rows.dtype == "<i2" and self.extent < 9000
            if name == "position" and self.row and is_narrow and self.storage != "records":
                base = rows[0] * ([1, 1, 1, 0][:rows.shape[1]])
                before = command(STROW) + padded(base.astype("<i4").tobytes(), 16)
                before += command(STMOD, 1 if self.row == "offset" or rows.shape[1] == 4 else 2)
                rows = rows - base if before[-4] == 1 else numpy.diff(rows, axis=0, prepend=[base])
                rows, after = rows.astype("<i2"), command(STMOD)
            steps += [before, (command(STCYCL, 0x100 | stride), *unpack(rows, address)), after]
        return steps + [command(ITOP, count) * (self.header == "itop") + command(self.kick)]

    def chain(self, surface):
        if self.topology in ("runs", "whole strips"):
            self.limit = min(self.limit, 45)
            self.longest = min(self.longest, 43)
        batches = [self.batch(surface, batch) for batch in self.batches(surface)]
        if self.dma == "ref":
            return self.chain_of_references([step for batch in batches for step in batch if step])
        packets = [padded(b"".join(b"".join(step) if isinstance(step, tuple) else step
                                   for step in batch), 16)
                   for batch in batches]
        if self.dma == "cnt":
            return b"".join(tag(CNT, packet) + packet for packet in packets) + tag(RET, b"")
        packet = b"".join(packets)
        return (tag(RET, packet) if self.dma == "ret" else b"") + packet

    def chain_of_references(self, steps):
        gap = b"\xff" * self.gap
        size = 16 + len(gap) + sum(
            16 if isinstance(step, tuple) else 16 + len(padded(step, 16)) for step in steps)
        tags = data = b""
        for step in steps:
            if isinstance(step, tuple):
                cycle, word, payload = step
                tags += tag(REF, padded(payload, 16), (self.origin + size + len(data)) // self.unit,
                            cycle + word)
                data += padded(payload, 16)
            else:
                tags += tag(CNT, padded(step, 16)) + padded(step, 16)
        return tags + tag(RET, b"") + gap + data


def triangles_in(folder):
    found = set()
    for glb in map(Glb, Path(folder).rglob("*.glb")):
        for each in glb.primitives():
            if "indices" in each:
                positions = glb.accessor(each["attributes"]["POSITION"])
                found |= keys(positions[glb.accessor(each["indices"]).reshape(-1, 3)])
    return found


def overlap(found, wanted):
    """Recall and precision."""
    common = len(found & wanted)
    return common / len(wanted), common / max(len(found), 1)


def score(seeds, make_surface=any_surface, make_engine=Engine):
    """Prints each engine that is misread, and gives how many are read."""
    passed, f1 = 0, 0
    for seed in seeds:
        engine = make_engine(seed, make_surface)
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "in").write_bytes(engine.data)
            subprocess.run([TROWEL, "convert", "in", "-o", "out"], cwd=folder, capture_output=True)
            recall, precision = overlap(triangles_in(folder), engine.triangles)
        passed += min(recall, precision) >= 0.98
        f1 += 2 * recall * precision / max(recall + precision, 1e-9)
        if min(recall, precision) < 0.98:
            print(f"{seed}: recall {recall:.2f}, precision {precision:.2f}:",
                  *engine.choices.values())
    print(f"{passed} of {len(seeds)} engines read; mean F1 {f1 / len(seeds):.3f}")
    return passed


if __name__ == "__main__":
    score(range(int(sys.argv[1]), int(sys.argv[2]) + 1))
