"""Imaginary engines whose models show pictures. A seed picks how a chain says which.

    PYTHONPATH=tests python3 -m support.textured_engines FIRST LAST

scans the files of those seeds, and counts the chains with the right picture and with a wrong one
"""

import io
import random
import struct
import subprocess
import sys
import tempfile
from pathlib import Path

from support import TROWEL, Glb, rgba
from support.engine_shapes import hills
from support.engines import Engine, padded
from support.picture_engines import PictureEngine, direct, key_of, registers

PLAIN = dict(topology="skip", storage="planar", flag_in="own", has_all=True, has_matrices=False,
             has_tangents=False, dma="ret", row=None, is_shuffled=False)
SIGNS = ["header", "chunk", "table", "materials", "identifier", "tex0"]


class TexturedEngine:
    def __init__(self, seed, **fixed):
        self.rng = rng = random.Random(seed)
        self.choices = {}

        def choose(name, options):
            self.choices[name] = fixed.get(name, rng.choice(options))
            return self.choices[name]

        self.sign = choose("sign", SIGNS)
        self.field = choose("field", ["<I", "<I", "<H2x", "<2xH"])
        self.first = choose("first", [0, 0, 0, 1] if self.sign != "materials" else [0])
        self.row_size = choose("row_size", [16, 32, 48])
        where = choose("where", ["before", "after"] + ["apart"] * (self.sign != "tex0"))
        arrangement = ("uploads" if self.sign == "tex0"
                       else rng.choice(["palette first", "pixels first", "image tags"]))
        if self.sign == "identifier":  # image tags have no header beside them
            arrangement = "palette first"
        bank = PictureEngine(seed, count=choose("pictures", [3, 4, 5, 6]), alignment=16, between=0,
                             arrangement=arrangement, sizes="<HH", opaque=0x80)
        self.pictures = bank.pictures
        self.numbers = list(range(len(self.pictures)))
        self.numbers += rng.choices(self.numbers, k=rng.randint(2, 6))
        choose("order", [list.sort, rng.shuffle])(self.numbers)
        self.choices["order"] = self.choices["order"].__name__
        engine = Engine(seed, uv_kind=choose("uv_kind", ["f4", "<i2"]), **PLAIN)
        self.chains = []
        for number in self.numbers:
            surface = hills(rng)
            if fixed.get("counts_texels"):
                picture = self.pictures[number]
                surface.uvs[:] *= [16 * picture.width / 4096, 16 * picture.height / 4096]
            self.chains.append(padded(engine.chain(surface), 16))
        pictures = padded(bank.data[slice(*bank.span)], 16) + bytes(32)
        self.start = 64 + len(pictures) * (where == "before")
        self.offsets = []
        model = getattr(self, "with_" + self.sign)() + bytes(32)
        parts = {"before": pictures + model, "after": model + pictures, "apart": model}
        self.files = {"model.bin": b"\xff" * 64 + parts[where]}
        if where == "apart":
            self.files["model.tex"] = bytes(64) + pictures

    def row(self, number, chain):
        """Beside the number lie a size, flags and floats."""
        fields = struct.pack(self.field, number + self.first) + struct.pack(
            "<If", len(chain) // 16, self.rng.uniform(1, 9))
        flags = struct.pack("<I", self.rng.choice([0x100, 0x200, 0x8101]))
        return (fields + flags * 9)[:self.row_size - 4]

    def lay_out(self, headers, start=b""):
        data = start
        for header, chain in zip(headers, self.chains):
            data += padded(header, 16)
            self.offsets.append(self.start + len(data))
            data += chain
        return data

    def with_header(self):
        return self.lay_out(b"\xff" * 4 + self.row(*each)
                            for each in zip(self.numbers, self.chains))

    def with_chunk(self):
        """Other data, of any length, lies between a header and its chain."""
        return self.lay_out(b"MESH" + self.row(*each) + b"\xfe" * 16 * self.rng.randint(1, 20)
                            for each in zip(self.numbers, self.chains))

    def with_table(self, numbers=None):
        size = 16 + self.row_size * len(self.chains) + 16
        body = self.lay_out([b"\xff" * 16] * len(self.chains), bytes(size))
        numbers = numbers or self.numbers
        rows = [struct.pack("<I", offset - self.start) + self.row(number, chain)
                for offset, number, chain in zip(self.offsets, numbers, self.chains)]
        return (b"\xff" * 16 + b"".join(rows)).ljust(size, b"\xff") + body[size:]

    def with_materials(self):
        """A material for each chain, of a length that its flags give."""
        records = [struct.pack("<3I", i, 0x40000 | (more := self.rng.randrange(3)) << 20, number) +
                   struct.pack("<f", 0.5) * more for i, number in enumerate(self.numbers)]
        return (self.with_table(range(len(self.chains))) + b"\xff" * 16 +
                padded(struct.pack("<I", len(records)) + b"".join(records), 16))

    def with_identifier(self):
        return self.lay_out(b"\xff" * 8 + struct.pack("<I", self.pictures[number].identifier) +
                            b"\xff" * 4 for number in self.numbers)

    def with_tex0(self):
        """It is set only where it changes."""
        return self.lay_out(
            b"\xff" * 16 + (b"" if number == before else
                            direct(registers((self.pictures[number].tex0, 6))))
            for number, before in zip(self.numbers, [None] + self.numbers))

    def write(self, folder):
        folder.mkdir(parents=True, exist_ok=True)
        for name, data in self.files.items():
            (folder / name).write_bytes(data)

    def shown_in(self, folder):
        """The number of each chain's picture: None for none, and -1 for another."""
        numbers = {key_of(each.shown()): i for i, each in enumerate(self.pictures)}
        shown = [None] * len(self.chains)
        for glb in map(Glb, Path(folder).rglob("*.glb")):
            for mesh in glb.json["meshes"]:
                chain = min(range(len(shown)),
                            key=lambda i: abs(self.offsets[i] - int(mesh["name"], 16)))
                picture = texture_of(glb, mesh["primitives"][0])
                shown[chain] = None if picture is None else numbers.get(key_of(picture), -1)
        return shown


def texture_of(glb, primitive):
    material = glb.json["materials"][primitive["material"]]
    texture = material.get("pbrMetallicRoughness", {}).get("baseColorTexture")
    if not texture:
        return None
    image = glb.json["images"][glb.json["textures"][texture["index"]]["source"]]
    return rgba(io.BytesIO(glb.view(image["bufferView"])))


def score(seeds):
    """The shares of the chains that show the right picture, and a wrong one."""
    engines = {seed: TexturedEngine(seed) for seed in seeds}
    right = wrong = total = 0
    with tempfile.TemporaryDirectory() as folder:
        for seed, engine in engines.items():
            engine.write(Path(folder, f"in/{seed}"))
        subprocess.run([TROWEL, "convert", "in", "-o", "out"], cwd=folder, capture_output=True)
        for seed, engine in engines.items():
            shown = engine.shown_in(Path(folder, f"out/in/{seed}"))
            right += sum(a == b for a, b in zip(shown, engine.numbers))
            wrong += sum(a not in (b, None) for a, b in zip(shown, engine.numbers))
            total += len(shown)
            if shown != engine.numbers and __name__ == "__main__":
                print(seed, *engine.choices.values(), shown, engine.numbers)
    return right / total, wrong / total


if __name__ == "__main__":
    print("%.3f right, %.3f wrong" % score(range(int(sys.argv[1]), int(sys.argv[2]) + 1)))
