"""Imaginary engines that each add one awkward habit to the conventions of support.engines.

    PYTHONPATH=tests python3 -m support.odd_engines FIRST LAST
"""

import sys

import numpy

from support import engines
from support.engine_shapes import any_surface, cut
from support.engines import CNT, REF, RET, Engine, gif_tag, padded, stored, tag

UV_HABITS = ["two uv sets", "uv and bone", "uv and normal", "uv and light"]
FLAG_HABITS = ["flag and weight", "flag and bone", "flag and winding", "flag in a float",
               "flag as a float", "flag as a sign", "flag in alpha", "flag in any lane",
               "flag as a bit mask"]
PRIMITIVE_HABITS = ["mixed runs", "mixed tags", "mixed groups"]
HABITS = UV_HABITS + FLAG_HABITS + PRIMITIVE_HABITS + ["load address"]
GIF_TRIANGLES, GIF_STRIP, GIF_FAN = 3, 4, 5


class Piece(list):
    """The vertices that one GIF tag draws."""

    def __init__(self, vertices, primitive):
        super().__init__(vertices)
        self.primitive = primitive

    def triangles(self):
        if self.primitive == GIF_TRIANGLES:
            return [self[i:i + 3] for i in range(0, len(self), 3)]
        return [[self[0 if self.primitive == GIF_FAN else i], *self[i + 1:i + 3]]
                for i in range(len(self) - 2)]


class OddEngine(Engine):
    def __init__(self, seed, make_surface=any_surface, habit=None, **fixed):
        self.habit = habit or HABITS[seed % len(HABITS)]
        self.references = []
        plain = dict(storage=["planar", "interleaved"][seed // len(HABITS) % 2], row=None)
        if self.habit in UV_HABITS:
            plain |= dict(topology=["skip", "repeats", "one strip"][seed % 3], flag_in="own",
                          has_all=True)
        elif self.habit in FLAG_HABITS:
            plain |= dict(topology="skip", has_all=True)
        elif self.habit in PRIMITIVE_HABITS:
            plain = dict(topology=self.habit.split()[1])
            plain |= dict(kind="f4") if self.habit == "mixed runs" else {}
        else:
            plain |= dict(topology=["skip", "repeats", "list"][seed % 3], dma="ref")
        super().__init__(seed, make_surface, **plain | fixed)
        self.choices = {"habit": self.habit, **self.choices}
        if self.references:
            self.relocate()

    # ---- UVs that have a third and a fourth number ----

    def attributes(self, surface, vertices):
        rows = super().attributes(surface, vertices)
        self.positions = positions = surface.positions[vertices]
        if self.habit not in UV_HABITS:
            return rows
        uvs, normals = surface.uvs[vertices], surface.normals[vertices]
        more = {"two uv sets": (positions[:, [0, 2]] + 1) / 2,
                "uv and bone": numpy.stack([(positions[:, 1] * 4 + 4).round() / 16,
                                            positions[:, 0] / 2 + 0.5], 1),
                "uv and normal": normals[:, :2],
                "uv and light": normals[:, 1:] / 2 + 0.5}[self.habit]
        rows["uv"] = stored(numpy.hstack([uvs, more]), self.uv_kind,
                            1 if self.uv_kind == "f4" else 4096, 4)
        if self.habit != "uv and bone":
            del rows["normal"]
        # Each bone's vertices lie in its own space.
        bones = (positions[:, 1] * 2).round()
        moved = numpy.where(bones[:, None] % 2, positions[:, [1, 2, 0]], positions)
        if self.habit == "uv and bone":
            rows["position"] = stored(moved, self.kind, self.extent, rows["position"].shape[1])
        return rows

    # ---- Flags that share their number ----

    def put_flags(self, rows, flags):
        flags = numpy.array(flags)
        position = rows["position"]
        smooth = (self.positions[:, 1] + 1) / 2
        if self.habit == "flag and weight":
            position[:, 3] = (smooth * 4096).astype(int) | flags << 15
        elif self.habit == "flag and bone":
            position[:, 3] = 4 * (smooth * 20).astype(int) | flags << self.flag_bit % 2
        elif self.habit == "flag and winding":
            rows["normal"][:, 3] = numpy.where(flags, 0, 1 + numpy.arange(len(flags)) % 2)
        elif self.habit in ("flag in a float", "flag as a float", "flag as a sign"):
            rows["normal"] = stored(rows["normal"][:, :3].view(
                "<f4" if self.normal_kind == "f4" else self.normal_kind)
                / {"f4": 1, "<i2": 4096, "i1": 127}[self.normal_kind], "f4", 1, 4)
            rows["normal"][:, 3] = {
                "flag in a float": smooth.astype("<f4").view("<i4") & ~0xC000 | flags * 0xC000,
                "flag as a float": numpy.where(flags, 2048, smooth).astype("<f4").view("<i4"),
                "flag as a sign": ((smooth + 0.1) * (1 - 2 * flags)).astype("<f4").view("<i4"),
            }[self.habit]
        elif self.habit == "flag in alpha":
            rows["color"][:, 3] = numpy.where(flags, 0xFF, 60 * smooth + 60)
        elif self.habit == "flag in any lane":
            name, bit = self.names[self.flag_bit % 4], int(self.is_low_bit)
            bit *= name != "position"
            rows[name][:, 1] = rows[name][:, 1] >> bit + 1 << bit + 1 | flags << bit
        elif self.habit == "flag as a bit mask":
            bits = numpy.packbits(numpy.pad(flags, (0, 128 - len(flags))), bitorder="little")
            rows["mask"] = bits.view("<i4").reshape(1, 4)
        else:
            super().put_flags(rows, flags)

    # ---- GIF tags that name another primitive for each piece ----

    def pieces(self, surface):
        if self.habit not in PRIMITIVE_HABITS:
            return super().pieces(surface)
        pieces = []
        for start in range(0, len(surface.triangles), 12):
            triangles = surface.triangles[start:start + 12]
            primitive = self.rng.choice([GIF_TRIANGLES, GIF_STRIP, GIF_STRIP, GIF_FAN])
            parts = ([sum(triangles[:6], ()), sum(triangles[6:], ())] if primitive == GIF_TRIANGLES
                     else cut(triangles, 12, primitive == GIF_FAN))
            pieces += [Piece(part, primitive) for part in parts if part]
        return pieces

    def drawn(self, piece):
        return piece.triangles() if isinstance(piece, Piece) else super().drawn(piece)

    def tag_of(self, piece):
        return gif_tag(len(piece), getattr(piece, "primitive", GIF_STRIP))

    def run_header(self, piece):
        return self.tag_of(piece) if self.habit == "mixed runs" else super().run_header(piece)

    # ---- References to a pool of data, by addresses in RAM ----

    def chain_of_references(self, steps):
        if self.habit != "load address":
            return super().chain_of_references(steps)
        tags = b""
        for step in steps:
            if isinstance(step, tuple):
                cycle, word, payload = step
                self.references.append((len(self.data) + len(tags), padded(payload, 16)))
                tags += tag(REF, padded(payload, 16), 0, cycle + word)
            else:
                tags += tag(CNT, padded(step, 16)) + padded(step, 16)
        return tags + tag(RET, b"")

    def relocate(self):
        data = bytearray(padded(self.data + self.rng.randbytes(self.rng.randrange(9000)), 16))
        load_address = 16 * self.rng.randrange(0x10000, 0x1F0000)
        for at, payload in self.references:
            data[at + 4:at + 8] = (load_address + len(data)).to_bytes(4, "little")
            data += payload
        self.data = bytes(data) + self.rng.randbytes(500)


if __name__ == "__main__":
    engines.score(range(int(sys.argv[1]), int(sys.argv[2]) + 1), make_engine=OddEngine)
