"""Compressed streams among unknown bytes: found, entered and packed back."""

import gzip
import random
import struct
import zlib

import lzo
import lzss
import numpy

from support import engines, indices
from support.packing import PackTest, set_indices
from support.ps2 import CSM1, CT32, RAMP, T8, cone, picture, tim2
from support.streams import Lzss, byte_code, refpack

NOISE = random.Random(1).randbytes(1501)
PIXELS = (cone(96, 80) // 3 + numpy.random.default_rng(2).integers(0, 2, (80, 96))).astype("u1")
TIM2 = tim2(picture(96, 80, T8, PIXELS.tobytes(), RAMP[CSM1].tobytes(), CT32))


def deflate(data, level=9):
    return zlib.compress(data, level, -15)


def both_sizes(compress):
    def make(data):
        stream = compress(data)
        return struct.pack("<II", len(data), len(stream)), stream
    return make


def one_size(compress):
    return lambda data: (struct.pack("<I", len(data)), compress(data))


def no_size(compress):
    return lambda data: (b"", compress(data))


# Each with an outside decoder, where there is one.
KINDS = {
    "zlib": (no_size(zlib.compress), zlib.decompress),
    "gzip": (no_size(gzip.compress), gzip.decompress),
    "raw deflate": (both_sizes(deflate), lambda stream: zlib.decompress(stream, -15)),
    "LZO1X": (both_sizes(lambda data: lzo.compress(data, 1, False)),
              lambda stream: lzo.decompress(stream, False, len(TIM2))),
    "LZSS": (both_sizes(lzss.compress), lzss.decompress),
    "RefPack": (no_size(refpack), None),
    "byte code": (one_size(byte_code), None),
    "distance plus 0x1": (one_size(Lzss(top_flag_first=True, literal_flag=0, order="big",
                                        length_shift=12, ring=False, origin=1)), None),
}


class Streams(PackTest):
    def hide(self, make, data=TIM2):
        header, stream = make(data)
        self.offset, self.size = len(NOISE + header), len(stream)
        return self.write("game.dat", NOISE + header + stream + NOISE)

    def streams(self, path, status=0):
        lines = self.json_lines("scan", path, status=status)
        return [line for line in lines if line.get("kind") == "file"]

    def unpacked(self, path):
        folder = self.start(path, command="extract")
        return [(folder / name).read_bytes() for name in self.outputs(folder)]


class Finding(Streams):
    def test_each_kind_is_a_member_that_commands_enter(self):
        for name, (make, _) in KINDS.items():
            with self.subTest(name):
                path = self.hide(make)
                (find,) = self.streams(path)
                self.assertEqual((find["offset"], find["size"]), (self.offset, self.size))
                self.assertIn(name, find["reading"])
                self.assertEqual(self.unpacked(path), [TIM2])
                member = f"{self.offset:08x}.bin"
                self.assertIn("tim2", self.trowel("info", f"game.dat/{member}").stdout)
                self.assertEqual(self.outputs(self.start(path)), [f"{member}.png"])
                self.assertSame(indices(self.work / "game.dat" / f"{member}.png"), PIXELS)

    def test_the_layout_of_lzss_is_inferred(self):
        rng = random.Random(3)
        found = 0
        for _ in range(20):
            flag_size = rng.choice([1, 1, 1, 2, 4])
            bits = rng.choice([3, 4, 4, 5, 6]) if flag_size == 1 else 4
            shortest, ring = rng.choice([2, 3]), rng.random() < 0.5
            usual = (1 << 16 - bits) - (shortest + (1 << bits) - 1)
            layout = Lzss(flag_size, rng.random() < 0.5, rng.randrange(2),
                          rng.choice(["little", "big"]), bits, rng.choice([0, 8, 16 - bits]),
                          shortest, ring, usual if ring else rng.randrange(2))
            path = self.hide(both_sizes(layout))
            if ".bin" in self.trowel("ls", path).stdout:
                self.assertEqual(self.unpacked(path), [TIM2], layout)
                found += 1
        self.assertGreaterEqual(found, 17)  # a stream that is full of zeros passes for a table

    def test_sizes_in_any_order_and_place(self):
        stream = Lzss()(TIM2)
        packed, unpacked = len(stream), len(TIM2)
        for words in [packed, unpacked], [unpacked, packed + 16, 0], [unpacked], [packed]:
            with self.subTest(words):
                header = struct.pack(f"<{len(words)}I", *words)
                self.assertEqual(self.unpacked(self.hide(lambda _: (header, stream))), [TIM2])

    def test_a_ring_that_starts_as_spaces(self):
        data = TIM2[:64] + b" " * 9 + TIM2[64:]
        self.assertEqual(self.unpacked(self.hide(both_sizes(lzss.compress), data)), [data])

    def test_blocks_are_joined_and_files_are_not(self):
        for make in both_sizes(zlib.compress), both_sizes(Lzss()):
            blocks = [b"".join(make(TIM2[at:at + 4096])) for at in range(0, len(TIM2), 4096)]
            whole = b"".join(make(TIM2))
            path = self.write("game.dat", NOISE + b"".join(blocks) + whole + whole + NOISE)
            self.assertEqual(self.unpacked(path), [TIM2] * 3)

    def test_a_mesh_in_a_stream_beside_a_plain_picture(self):
        mesh = engines.Engine(7000).data
        plain = self.json_lines("scan", self.write("plain.dat", mesh))
        path = self.write("game.dat", NOISE + TIM2 + zlib.compress(mesh))
        (model,) = [line for line in self.json_lines("scan", path) if line.get("kind") == "model"]
        self.assertEqual(model["reading"], plain[0]["reading"])
        self.assertEqual([name[-3:] for name in self.outputs(self.start(path))], ["png", "glb"])

    def test_a_stream_with_nothing_in_it_is_no_asset(self):
        path = self.hide(no_size(zlib.compress), str(list(range(2000))).encode())
        self.assertEqual(len(self.streams(path, status=1)), 1)
        self.assertIn("no picture or model", self.convert(path, status=1).stderr)

    def test_a_damaged_stream_is_none(self):
        for name in "zlib", "gzip", "LZO1X", "RefPack":
            header, stream = KINDS[name][0](TIM2)
            path = self.write("game.dat", NOISE + header + stream[:len(stream) // 2] + NOISE)
            self.assertNotIn(".bin", self.trowel("ls", path).stdout, name)

    def test_tables_and_noise_hold_none(self):
        rng = numpy.random.default_rng(4)
        tables = [rng.integers(0, top, 1 << 15).astype(kind).tobytes()
                  for top in (3, 40, 700, 30000) for kind in ("u1", "<u2", "<u4")]
        sizes = b"".join(struct.pack("<II", size * 2, size) + rng.bytes(size)
                         for size in rng.integers(300, 3000, 1000))
        self.assertEqual(self.streams(self.write("a.dat", b"".join(tables) + sizes), status=1), [])

    def test_a_loose_size_does_not_prove_a_small_stream(self):
        data = TIM2[:2000]
        stream = Lzss()(data)
        for more, confidence in (12, 1), (31, 0.9):
            path = self.hide(lambda _: (struct.pack("<II", len(data), len(stream) + more), stream))
            (find,) = self.streams(path, status=1)
            self.assertAlmostEqual(find["confidence"], confidence, 3)

    def test_a_bomb_names_the_option(self):
        path = self.write("game.dat", NOISE + TIM2 + zlib.compress(bytes(40 << 20)))
        result = self.convert(path, "--max-unpacked", "1M", status=1)
        self.assertIn("--max-unpacked", result.stderr)
        self.assertEqual(len(self.outputs()), 1)


class Packing(Streams):
    def paint(self, path, colours):
        (name,) = self.outputs(self.start(path))
        set_indices(self.work / "game.dat" / name,
                    {(x, y): int(each) for (y, x), each in numpy.ndenumerate(colours)})
        wanted = PIXELS.copy()
        wanted[:len(colours), :len(colours[0])] = colours
        return TIM2.replace(PIXELS.tobytes(), wanted.tobytes())

    def test_an_edit_fills_its_place_exactly(self):
        for name, (make, outside_decoder) in KINDS.items():
            with self.subTest(name):
                path = self.hide(make)
                wanted = self.paint(path, numpy.full((20, 30), 200))
                old, new = path.read_bytes(), self.pack().read_bytes()
                end = self.offset + self.size
                self.assertEqual((new[:self.offset], new[end:]), (old[:self.offset], old[end:]))
                if outside_decoder:
                    self.assertEqual(outside_decoder(new[self.offset:end]), wanted)
                self.assertEqual(self.streams(self.out / "game.dat")[0]["size"], self.size)
                self.assertEqual(self.unpacked(self.out / "game.dat"), [wanted])

    def test_only_the_changed_block_is_compressed_again(self):
        blocks = [zlib.compress(TIM2[at:at + 4096]) for at in range(0, len(TIM2), 4096)]
        path = self.write("game.dat", NOISE + b"".join(blocks))
        wanted = self.paint(path, numpy.full((9, 40), 200))
        self.assertTrue(self.pack().read_bytes().endswith(b"".join(blocks[1:])))
        self.assertEqual(self.unpacked(self.out / "game.dat"), [wanted])

    def test_an_edit_that_does_not_fit_is_refused(self):
        for name in "zlib", "LZSS":
            self.paint(self.hide(KINDS[name][0]),
                       numpy.random.default_rng(5).integers(0, 256, (60, 60)))
            self.assertRefused("compressed again", f"its place has {self.size}")

    def test_a_member_must_keep_its_size(self):
        folder = self.start(self.hide(KINDS["zlib"][0]), command="extract")
        (folder / f"{self.offset:08x}.bin").write_bytes(TIM2 + bytes(16))
        self.assertRefused(f"must keep its {len(TIM2)}")
