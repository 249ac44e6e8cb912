"""Finding meshes in unknown bytes, and moving their vertices."""

import random
import struct
import zlib

import numpy

from support import SAMPLES, Glb, TrowelTest, engine_shapes, engines
from support.engines import Engine, command, overlap, triangles_in, unpack
from support.packing import EditableGlb, PackTest, differences, triangles

LIGHTHOUSE = SAMPLES / "demo/PS2/LIGHTHSE.BIN"
# Two bent quads in one strip. Its vertices 3 and 4 share nothing.
CORNERS = [[0, 0, 0], [0, 100, 0], [100, 0, 10], [100, 100, 10],
           [900, 0, 0], [900, 100, 0], [1000, 0, 20], [1000, 100, 20]]


def packet(*arrays):
    return command(engines.STCYCL, 0x101) + b"".join(
        b"".join(unpack(rows, 50 * number)) for number, rows in enumerate(arrays)
    ) + command(engines.MSCAL)


def two_quads():
    positions = numpy.array([corner + [-0x8000 * (i % 4 < 2)] for i, corner in enumerate(CORNERS)],
                            "<i2")
    normals = numpy.array([[0, 0, 127]] * 8, "i1")
    uvs = numpy.array([[0, 0], [0, 4096], [2048, 0], [2048, 4096]] * 2, "<i2")
    colours = numpy.array([[0x80, 0x40, 0, 0x80]] * 8, "u1")
    return packet(positions, normals, uvs, colours)


class ScanTest(TrowelTest):
    def finds(self, data, *options):
        lines = self.json_lines("scan", self.write("in", data), *options)
        return [line for line in lines if line["type"] == "find"]

    def assertNothingIn(self, data):
        self.assertIn("RAM dump", self.trowel("scan", self.write("in", data), status=1).stderr)


class Meshes(ScanTest):
    def test_values(self):
        self.convert(self.write("in", b"\xff" * 35 + two_quads()))
        glb = Glb(self.out / "in/00000023.glb")
        (primitive,) = glb.primitives()
        values = {name: glb.accessor(index) for name, index in primitive["attributes"].items()}
        faces = values["POSITION"][glb.accessor(primitive["indices"]).reshape(-1, 3)]
        self.assertEqual(engines.keys(faces), engines.keys(
            [CORNERS[start:start + 3] for start in (0, 1, 4, 5)]))
        self.assertTrue((numpy.cross(faces[:, 1] - faces[:, 0],
                                     faces[:, 2] - faces[:, 0])[:, 2] > 0).all())
        self.assertSame(values["NORMAL"], [[0, 0, 1]] * 8)
        self.assertEqual(set(map(tuple, values["TEXCOORD_0"].tolist())),
                         {(0, 0), (0, 1), (0.5, 0), (0.5, 1)})
        colour = values["COLOR_0"][0]
        numpy.testing.assert_allclose(colour / colour[3], [1, 0.216, 0, 1], atol=0.003)
        self.assertEqual(glb.json["nodes"][0]["scale"], [1 / 256] * 3)

    def test_a_node_for_each_chain(self):
        self.assertEqual(self.convert(LIGHTHOUSE).stderr.count("warning"), 0)
        glb = Glb(self.out / "LIGHTHSE.BIN/00000040.glb")
        self.assertEqual((len(glb.names("nodes")), glb.names("nodes")[0]), (3, "00000040"))
        self.assertEqual(glb.triangle_count(), 17 * 32)

    def test_the_listing(self):
        (find,) = self.finds(bytes(5) + two_quads())
        self.assertEqual((find["path"], find["kind"], find["offset"], find["size"]),
                         ("in/00000005", "model", 5, len(two_quads())))
        self.assertEqual(find["reading"], "4 triangles: strips, skip if a.w & 0x8000; "
                                          "position a.xyz, normal b.xyz, UV c.xy, colour d.xyzw")
        text = self.trowel("scan", "in", "--readings").stdout
        self.assertRegex(text, r"0x00000005 +176 +\d+% +model +in/00000005")
        self.assertIn("chosen   [6D 6A 65 6Eu] strips", text)

    def test_points_where_there_is_no_order(self):
        directions = numpy.random.default_rng(1).normal(size=(2, 60, 3))
        directions[1] /= numpy.linalg.norm(directions[1], axis=1)[:, None]
        self.convert(self.write("in", packet(*directions.astype("<f4").view("<i4"))))
        glb = Glb(self.out / "in/00000000.glb")
        (primitive,) = glb.primitives()
        self.assertEqual(primitive["mode"], 0)
        self.assertSame(glb.accessor(primitive["attributes"]["POSITION"]),
                        directions[0].astype("<f4"))

    def test_axes_stretched_over_16_bits_get_their_proportions_back(self):
        def squashed(rng):
            ring = engine_shapes.ring(rng)
            low, high = ring.positions.min(0), ring.positions.max(0)
            self.sizes = high - low
            ring.positions = (ring.positions - low) / self.sizes * 2 - 1
            return ring
        engine = Engine(3, squashed, topology="skip", storage="planar", kind="<i2", extent=32767,
                        flag_in="own", has_all=True)
        self.convert(self.write("in", engine.data))
        scale = Glb(next(self.out.rglob("*.glb"))).json["nodes"][-1]["scale"]
        numpy.testing.assert_allclose(numpy.array(scale) * 256, self.sizes / self.sizes.max(),
                                      atol=0.05)

    def test_no_find_is_lost_at_a_seam(self):
        data = bytearray(b"\xff" * (33 << 20))
        offsets = [(256 << 10) - 6, (1 << 20) - 5, (2 << 20) - 90, (16 << 20) - 20, 31 << 20,
                   len(data) - len(two_quads())]
        for offset in offsets:
            data[offset:offset + len(two_quads())] = two_quads()
        for threads in 1, 3:
            self.assertEqual([find["offset"] for find in self.finds(data, "--threads", threads)],
                             offsets)

    def test_files_are_listed_in_order_on_any_number_of_threads(self):
        names = [f"game/{folder}/{number:02}.bin" for folder in "ab" for number in range(40)]
        for number, name in enumerate(names):
            self.write(name, b"\xff" * 4 * number + two_quads())
        for threads in 1, 4:
            lines = self.json_lines("scan", "game", "--threads", threads)
            self.assertEqual([line["path"] for line in lines],
                             [f"{name}/{4 * number:08x}" for number, name in enumerate(names)])

    def test_ram_has_no_duplicates(self):
        data = (bytes(1 << 20) + two_quads()) * 3
        self.assertEqual(len(self.finds(data)), 3)
        self.assertEqual(len(self.finds(data, "--as", "ps2-ram")), 1)

    def test_the_limit_on_vertices(self):
        self.assertIn("vertices", self.convert(LIGHTHOUSE, "--max-vertices", 100, status=1).stderr)


class Engines(ScanTest):
    def assertRead(self, engine, data=None):
        self.out = self.folder / f"out{len(list(self.folder.iterdir()))}"
        self.convert(self.write("in", data or engine.data))
        self.assertGreaterEqual(min(overlap(triangles_in(self.out), engine.triangles)), 0.98,
                                engine.choices)

    def test_each_topology(self):
        for seed, topology in enumerate(sorted(set(engines.TOPOLOGIES))):
            with self.subTest(topology):
                self.assertRead(Engine(seed, topology=topology))

    def test_each_storage(self):
        for seed, storage in enumerate(sorted(set(engines.STORAGES))):
            with self.subTest(storage):
                self.assertRead(Engine(seed, topology="repeats", storage=storage, has_all=True))
                attributes = Glb(next(self.out.rglob("*.glb"))).primitives()[0]["attributes"]
                self.assertEqual(set(attributes), {"POSITION", "NORMAL", "TEXCOORD_0", "COLOR_0"})

    def test_lists_and_strips_in_one_layout(self):
        same = dict(storage="planar", kind="f4", header="tag", dma="cnt", has_all=True,
                    is_shuffled=False, normal_kind="i1", uv_kind="f4")
        strips, lists = Engine(1, topology="repeats", **same), Engine(2, topology="list", **same)
        strips.triangles |= lists.triangles
        self.assertRead(strips, strips.data + lists.data)

    def test_runs_after_a_number_that_counts_them(self):
        self.assertRead(Engine(1, engine_shapes.town, topology="runs", has_preamble=True))

    def test_indices_in_a_run_of_their_own(self):
        self.assertRead(Engine(1, topology="index triples", is_in_two_runs=True))

    def test_references_from_a_header_to_padded_data(self):
        self.assertRead(Engine(1, topology="skip", dma="ref", origin=48, gap=80))

    def test_a_chance_unpack_within_the_first_array(self):
        lure = command(0x6A, 0, 4) + bytes(12) + command(0x6E, 9, 4) + bytes(16) + b"\xff" * 28
        first = command(engines.STCYCL, 0x101) + command(0x64, 0x8200, 8) + lure
        (find,) = self.finds(first + two_quads())
        self.assertEqual(find["offset"], 0)

    def test_matrices_make_no_layouts(self):
        engine = Engine(1, topology="repeats", storage="planar", header=None, has_matrices=True,
                        has_tangents=True, has_all=True, is_shuffled=False)
        (find,) = self.finds(engine.data)
        self.assertRegex(find["reading"], "position b.xyz, normal c.xyz")

    def test_a_small_layout_is_read_as_the_big_one(self):
        same = dict(topology="lead", storage="planar", kind="f4", extent=40, flag_in="position",
                    flag_bit=7,
                    is_low_bit=False, is_inverted=False, has_all=True, is_shuffled=False,
                    header=None,
                    has_tangents=False)
        big = Engine(1, engine_shapes.ring, uv_kind="f4", **same)
        small = Engine(2, lambda rng: engine_shapes.panel(rng, 0, [1, 0, 0], [0, 1, 0.5]),
                       uv_kind="<i2", **same)
        self.write("in", big.data + small.data)
        chosen = [line for line in self.trowel("scan", "in", "--readings").stdout.splitlines()
                  if "chosen" in line]
        self.assertEqual(["lead if a.w & 0x80;" in line for line in chosen], [True, True])

    def test_a_header_that_passes_for_a_reference(self):
        positions = numpy.array([corner + [0] for corner in CORNERS[:4]], "<f4").view("<i4")
        normals = numpy.array([[0, 0, 127]] * 4, "i1")
        (find,) = self.finds(struct.pack("<2I", 4, 0) + packet(positions, normals))
        self.assertIn("2 triangles", find["reading"])

    def test_a_chance_unpack_that_jumps_into_a_chain(self):
        for landing in range(0, 400, 28):
            lure = command(0x6E, 0x8000, 250) + b"\xff" * (1000 - landing)
            (find,) = self.finds(lure + two_quads() * 4)
            self.assertEqual((find["offset"], find["reading"][:12]), (len(lure), "16 triangles"))


class NoMesh(ScanTest):
    def test_noise_sound_text_and_arrays(self):
        rng = numpy.random.default_rng(2)
        walk = rng.normal(size=1 << 19).cumsum()
        text = " ".join(map(str, range(200000))).encode()
        self.assertNothingIn(b"".join([
            rng.bytes(8 << 20), (30000 * numpy.sin(walk / 20)).astype("<i2").tobytes(), text,
            zlib.compress(text), walk.astype("<f4").tobytes(),
            rng.integers(0, 128, 1 << 19, "<u4").tobytes()]))

    def test_tables_of_rising_numbers(self):
        rng = numpy.random.default_rng(4)
        rising = [0x6000 + rng.integers(1, step, 0x2000 // step * 2).cumsum()
                  for step in range(3, 43)]
        self.assertNothingIn(b"".join(
            numpy.stack([each, each * 0 + number, rng.integers(0, 0x18, len(each)),
                         each * 0][:lanes], 1).astype("<u2").tobytes()
            for each in rising for number in (0, 1, 0x39) for lanes in (2, 4)))

    def test_a_table_between_words_that_start_programs(self):
        table = numpy.array([[row, row * row, row % 2 * 50, 3 * row] for row in range(47)], "<i2")
        self.assertNothingIn((command(0x7D, 0x333, 47) + table.tobytes() + command(0x15, 0x252) +
                              b"\xff" * 4) * 9)

    def test_the_symbols_of_a_windows_program(self):
        """Each .idata in them passes for an UNPACK."""
        rng = random.Random(0)

        def symbol(name, value, section, kind, more):
            return struct.pack("<8sIhHBB", name, value, section, 0, kind, 1) + more.ljust(18, b"\0")

        def imported(number):
            sections = [(b".text", 275248 + 16 * number, 1, 6, 1), (b".data", 1728, 2, 0, 0),
                        (b".bss", 1344, 8, 0, 0), (b".text$1", 282320 + 16 * number, 1, 12, 2),
                        (b".idata$4", 1352 + 8 * number, 10, 8, 1),
                        (b".idata$5", 2856 + 8 * number, 10, 8, 1),
                        (b".idata$6", 5908 + 24 * number, 10, rng.randint(14, 26), 0),
                        (b".idata$7", 7096 + 4 * number, 10, 4, 1)]
            return (symbol(b".file", 3928 + 20 * number, -2, 103, b"fake") +
                    symbol(struct.pack("<4xI", 52157 + 17 * number), sections[0][1], 1, 2, b"") +
                    b"".join(symbol(name, value, section, 3, struct.pack("<IH", size, count))
                             for name, value, section, size, count in sections))

        self.assertNothingIn(b"".join(map(imported, range(200))))

    def test_a_lone_table_that_lies_between_words(self):
        rows = numpy.arange(64)
        table = numpy.stack([rows // 2 * 88, rows % 2 * 300, rows * 3, rows * 0], 1).astype("<i2")
        data = (command(0x6D, 0x3F, 64) + table.tobytes() +
                command(0x69, 0x13F, 64) + table[::-1, :3].tobytes() + command(engines.MSCAL))
        self.assertEqual(len(self.finds(b"\xff" * 4 + data)), 1)
        self.assertNothingIn(b"\xff" * 2 + data)

    def test_pixels_of_nearly_one_colour(self):
        noise = numpy.random.default_rng(5).integers(0, 2, (1 << 16, 4)) * [1, 0, 0, 1]
        self.assertNothingIn((noise + [0x8E, 0, 0x34, 0x68]).astype("u1").tobytes())

    def test_packets_of_noise(self):
        rng = random.Random(3)
        self.assertNothingIn(b"".join(
            command(engines.STCYCL, 0x101) + command(0x69, 0x8000, 12) + rng.randbytes(72) +
            command(engines.MSCAL) + b"\xff" * 4 for _ in range(3000)))
        self.assertIn("unread layout: [69] in in, as at 0x",
                      self.trowel("scan", "in", "--readings", status=1).stdout)

    def test_matrices(self):
        self.assertNothingIn(packet(numpy.eye(4, dtype="<f4").view("<i4")) * 50)

    def test_a_packet_cut_short(self):
        self.assertNothingIn(two_quads()[:60])


class Editing(PackTest):
    def edit(self, data, change):
        self.start(self.write("in", data))
        self.glb = EditableGlb(next(self.work.rglob("*.glb")))
        for primitive in self.glb.primitives():
            change(primitive)
        self.glb.save()

    def move(self, by, chosen=lambda places: slice(None)):
        def change(primitive):
            places = self.glb.get(primitive, "POSITION")
            places[chosen(places)] += numpy.array(by, "f4")
            self.glb.set(primitive, "POSITION", places)
        return change

    def test_one_vertex_changes_two_bytes(self):
        self.edit(two_quads(), self.move([0, 0, -30], lambda places: (places == CORNERS[7]).all(1)))
        packed = self.pack().read_bytes()
        self.assertEqual(differences(two_quads(), packed), [68, 69])
        self.assertEqual(struct.unpack_from("<h", packed, 68), (-10,))

    def test_every_copy_moves(self):
        for seed, fixed in enumerate([dict(topology="repeats", kind="<i2", row="offset", dma="ref"),
                                      dict(topology="index flags", kind="f4"),
                                      dict(topology="runs", kind="f4")]):
            with self.subTest(fixed):
                data = Engine(seed, extent=3000, **fixed).data
                self.edit(data, self.move([0, 16, 0], lambda places: places[:, 0] > 0))
                self.pack()
                self.assertEqual(triangles(self.read_back() / self.glb.path.name),
                                 triangles(self.glb.path))

    def test_a_flag_in_a_float_stays(self):
        engine = Engine(1, topology="skip", storage="planar", kind="f4", extent=40,
                        flag_in="position", is_low_bit=True)
        self.edit(engine.data, self.move([0.3, 0, 0]))
        self.pack()
        self.assertEqual(Glb(self.read_back() / self.glb.path.name).triangle_count(),
                         len(engine.triangles))

    def test_out_of_range(self):
        self.edit(two_quads(), self.move([32000, 0, 0]))
        self.assertRefused("32900", "16 bits hold -32768 to 32767")

    def test_steps(self):
        engine = Engine(1, topology="repeats", storage="planar", kind="<i2", extent=900,
                        row="steps")
        self.edit(engine.data, self.move([5, 0, 0]))
        self.assertRefused("steps from one to the next")

    def test_new_faces(self):
        self.edit(two_quads(), lambda each: self.glb.set_faces(each, self.glb.faces(each)[1:]))
        self.assertRefused("mesh 00000000", "takes only new positions", "3 faces")

    def change(self, name, how):
        return lambda each: self.glb.set(each, name, how(self.glb.get(each, name)).astype("f4"))

    def test_uvs(self):
        self.edit(two_quads(), self.change("TEXCOORD_0", lambda uvs: uvs / 2))
        self.assertEqual(self.pack().read_bytes(), two_quads().replace(
            struct.pack("<8h", 0, 0, 0, 4096, 2048, 0, 2048, 4096),
            struct.pack("<8h", 0, 0, 0, 2048, 1024, 0, 1024, 2048)))
        self.edit(two_quads(), self.change("TEXCOORD_0", lambda uvs: uvs + 8))
        self.assertRefused("one of its UVs is out of range")

    def test_colours(self):
        # 0.2158 is the sRGB byte 128, and that is half of the console's 0x80.
        self.edit(two_quads(),
                  self.change("COLOR_0", lambda old: old * [0, 1, 1, 1] + [0, 0, .2158, 0]))
        self.assertEqual(self.pack().read_bytes(),
                         two_quads().replace(b"\x80\x40\0\x80", b"\0\x40\x40\x80"))

    def test_normals_alone_and_along_with_a_move(self):
        tilt = self.change("NORMAL", lambda normals: normals * 0 + [0, 0.6, 0.8])
        tilted = two_quads().replace(b"\0\0\x7f" * 8, bytes([0, 76, 102]) * 8)
        self.edit(two_quads(), tilt)
        self.assertEqual(self.pack().read_bytes(), tilted)
        self.edit(two_quads(), lambda each: (tilt(each), self.move([0, 1, 0])(each)))
        self.assertEqual(differences(tilted, self.pack().read_bytes()), list(range(10, 74, 8)))

    def test_any_engine_gives_back_all_that_was_changed(self):
        def corners(glb):
            names = "POSITION", "NORMAL", "TEXCOORD_0", "COLOR_0"
            return numpy.vstack([numpy.hstack([glb.get(each, name) for name in names])
                                 [glb.faces(each).ravel()] for each in glb.primitives()])

        def change(primitive):
            self.change("NORMAL", lambda normals: normals[:, [1, 2, 0]])(primitive)
            self.change("TEXCOORD_0", lambda uvs: uvs[:, ::-1] * 0.75)(primitive)
            self.change("COLOR_0", lambda colours: colours[:, [2, 0, 1, 3]])(primitive)

        for seed, topology in enumerate(["skip", "repeats", "index flags", "tags", "slots"]):
            with self.subTest(topology):
                data = Engine(seed, topology=topology, has_all=True, row=None, extent=3000).data
                self.trowel("scan", self.write("in", data), "--save-recipe", "r.json", "--force")
                self.start(self.folder / "in", "--recipe", "r.json")
                self.glb = EditableGlb(next(self.work.rglob("*.glb")))
                for primitive in self.glb.primitives():
                    change(primitive)
                self.glb.save()
                self.pack()
                again = EditableGlb(self.read_back("--recipe", "r.json") / self.glb.path.name)
                wanted, stored = (numpy.sort(corners(each), 0) for each in (self.glb, again))
                numpy.testing.assert_allclose(stored, wanted, atol=0.02)

    def test_copies_moved_apart(self):
        self.edit(LIGHTHOUSE.read_bytes(), self.move([0, 9, 0], lambda places: slice(0, 1)))
        self.assertRefused("moved apart")

    def test_the_mark_of_kri(self):
        self.start(next((SAMPLES / "demo/KRI").iterdir()))
        for path in self.work.rglob("*.glb"):
            self.glb = EditableGlb(path)
            for primitive in self.glb.primitives():
                self.move([0, 0.5, 0])(primitive)
            self.glb.save()
        self.pack()
        self.read_back()
        for path in self.work.rglob("*.glb"):
            again = self.folder / "again" / path.parent.relative_to(self.work)
            self.assertEqual(triangles_in(path.parent), triangles_in(again))
