"""The Mark of Kri: WADs put together by hand, and the samples' meshes."""

import struct

import numpy

from support import SAMPLES, Glb, rgba
from support.ps1 import COLOURS, SMALL
from support.ps2 import PackTest

POINTS = [[1, 2, 3], [4, 5, 6], [7, 8, 9], [-1, 0.5, 0]]
FILES = {"a.txt": b"first", "Sub\\b.snd": bytes(range(256)) * 9, "empty": b"", "c.txt": b"last"}


def bls(points):
    return b"BLS0" + bytes(8) + b"".join(struct.pack("<8f", *each, 0, 0, 0.6, 0.8, 9)
                                         for each in points)


def hash_of(name):
    value = 0
    for letter in name.upper().encode():
        value = (value * 131 + letter) % (1 << 32)
    return value


def wad(files, padding=2048, directory=b"\0\0\0\0DIR0size"):
    if directory:
        names = [name.encode() + b"\0" for name in files]
        offsets = numpy.cumsum([0] + [len(name) for name in names[:-1]]).astype("<u4")
        files = {"?": directory + offsets.tobytes() + b"".join(names), **files}
    table = struct.pack("<I", len(files)) + b"".join(
        struct.pack("<4I", hash_of(name), len(data), 0, 0xABCD) for name, data in files.items())
    return table + bytes(-len(table) % 2048) + b"".join(
        data + bytes(-len(data) % padding) for data in files.values())


class Archive(PackTest):
    def members(self, content, **options):
        self.result = self.trowel("extract", self.write("a.wad", content), "-o", self.out,
                                  "--force", **options)
        folder = self.out / "a.wad"
        found = {name: (folder / name).read_bytes() for name in self.outputs(folder)}
        for name in found:
            (folder / name).unlink()
        found.pop("DIR0", None)
        return found

    NAMED = {name.replace("\\", "/"): data for name, data in FILES.items()}

    def test_both_paddings_and_each_directory(self):
        for padding in 2048, 1:
            for directory in b"\0\0\0\0DIR0size", b"DIR0\0\0\0\0size", b"DIR0size":
                self.assertEqual(self.members(wad(FILES, padding, directory)), self.NAMED)

    def test_without_a_directory_the_hashes_are_the_names(self):
        self.assertEqual(self.members(wad({"a": b"1", "ab": b"2"}, directory=None)),
                         {"00000041": b"1", "00002185": b"2"})

    def test_a_table_that_just_outgrows_its_sector(self):
        files = {f"{i}": b"%d" % i for i in range(127)}
        self.assertEqual(self.members(wad(files)), files)

    def test_names_vouch_for_a_file_of_the_wrong_length(self):
        for padding in 2048, 1:
            whole = wad(FILES, padding)
            self.assertEqual(self.members(whole + b"x" * 3000),
                             {**self.NAMED, "unlisted": b"x" * 3000})
            found = self.members(whole[:whole.rindex(b"last")], status=1)
            self.assertEqual(found["Sub/b.snd"], FILES["Sub\\b.snd"])
            self.assertIn("c.txt", self.result.stderr)

    def test_check_tests_the_names(self):
        self.write("a.wad", wad(FILES).replace(b"c.txt", b"d.txt"))
        self.assertIn("only 3 of its 4 names", self.trowel("check", "a.wad").stdout)

    def test_another_games_wad_is_left_to_the_scanner(self):
        self.write("doom.wad", b"IWAD" + bytes(4) + b"MODEL" + SMALL)
        self.assertNotIn("kri", self.trowel("info", "doom.wad").stdout)

    def test_random_members_go_back(self):
        random = numpy.random.default_rng(4)
        for padding in [2048, 1] * 4:
            self.write("a.wad", wad(FILES, padding))
            edited = {name: random.bytes(random.choice([0, 1, 2048, 2304, 5000])) for name in FILES}
            for name, data in edited.items():
                self.write("out/a.wad/" + name.replace("\\", "/"), data)
            self.assertEqual(self.pack("a.wad"), wad(edited, padding))

    def test_a_picture_goes_back(self):
        self.convert(self.write("a.wad", wad({"a.tex": b"head" + SMALL})))
        (name,) = self.outputs()
        self.assertSame(rgba(self.out / name), [COLOURS])
        self.repaint(name, numpy.array([COLOURS[::-1]]))
        self.assertEqual(self.pack("a.wad"), wad({"a.tex": b"head" + SMALL[:-2] + b"\x23\x01"}))


class Geometry(PackTest):
    def test_bare_vertices_are_points(self):
        self.convert(self.write("a.wad", wad({"face": bls(POINTS) + b"junk" + bls(POINTS)[12:]})))
        glb = Glb(self.out / "a.wad/face.glb")
        self.assertEqual([each["mode"] for each in glb.primitives()], [0, 0])
        attributes = glb.primitives()[1]["attributes"]
        self.assertSame(glb.accessor(attributes["POSITION"]), POINTS)
        numpy.testing.assert_allclose(glb.accessor(attributes["NORMAL"]), [[0, 0.6, 0.8]] * 4, 1e-6)

    def test_the_demo(self):
        self.assertNotIn("warning", self.convert(SAMPLES / "demo/KRI/DEMO.WAD").stderr)
        self.assertEqual(self.outputs(self.out / "DEMO.WAD"),
                         ["BALL.BLS.glb", "ISLAND.PST.glb", "URN.MOD.glb", "WALL.TEX.png"])
        island = Glb(self.out / "DEMO.WAD/ISLAND.PST.glb")
        self.assertEqual(island.triangle_count(), 30 * 30 * 2)
        self.assertEqual(sum(name.startswith("PSR_") for name in island.names("nodes")), 2)
        urn = Glb(self.out / "DEMO.WAD/URN.MOD.glb")
        self.assertEqual(urn.triangle_count(), 24 * 24 * 2)
        self.assertEqual(set(urn.primitives()[0]["attributes"]),
                         {"POSITION", "NORMAL", "COLOR_0", "TEXCOORD_0"})

    def test_without_a_table_the_tags_give_the_names(self):
        result = self.convert(SAMPLES / "extra/kri/NO_TABLE.WAD")
        self.assertIn("its table cannot be read", result.stderr)
        names = self.outputs(self.out / "NO_TABLE.WAD")
        self.assertEqual([name[:4] for name in names], ["BLS_", "MOD_", "PSR_"])
        content = (SAMPLES / "extra/kri/NO_TABLE.WAD").read_bytes()
        self.assertEqual(names[1], f"MOD_{content.index(b'MOD0'):08x}.glb")

    def test_63_is_uv_pairs_in_a_mod(self):
        self.convert(SAMPLES / "extra/kri/GAPLESS.WAD")
        urn = Glb(self.out / f"GAPLESS.WAD/{hash_of('URN.MOD'):08x}.glb")
        uvs = urn.accessor(urn.primitives()[0]["attributes"]["TEXCOORD_0"])
        self.assertSame(numpy.unique(numpy.round(uvs * 6, 3)), range(7))

    def test_an_extracted_member_is_known_by_its_tag(self):
        self.trowel("extract", SAMPLES / "extra/kri/GAPLESS.WAD", "-o", "files")
        self.convert("files/GAPLESS.WAD")
        self.assertEqual([name[-4:] for name in self.outputs()], [".glb"] * 3)


def move(path, mesh, place):
    """Gives each position of a mesh to `place`, and stores what that returns where it was."""
    glb = Glb(path)
    attributes = glb.json["meshes"][mesh]["primitives"][0]["attributes"]
    old = glb.accessor(attributes["POSITION"])
    new = numpy.array([place(each) for each in old], "<f4")
    path.write_bytes(path.read_bytes().replace(old.tobytes(), new.tobytes()))
    return new


class Moving(PackTest):
    def test_points_move_in_place(self):
        def made(points):
            return wad({"face": bls(POINTS[::-1]) + b"junk" + bls(points)[12:]})
        self.convert(self.write("a.wad", made(POINTS)))
        moved = move(self.out / "a.wad/face.glb", 1, lambda each: each + [0, 0.25 * each[0], 0])
        self.assertEqual(self.pack("a.wad"), made(moved))

    def test_moved_points_take_new_normals_too(self):
        self.convert(self.write("a.wad", wad({"face": bls(POINTS)})))
        path = self.out / "a.wad/face.glb"
        moved = move(path, 0, lambda each: each + [0, 0.25, 0])
        old, new = struct.pack("<3f", 0, 0.6, 0.8), struct.pack("<3f", 1, 0, 0)
        path.write_bytes(path.read_bytes().replace(old, new))
        self.assertEqual(self.pack("a.wad"), wad({"face": bls(moved).replace(old, new)}))

    def test_fewer_points_are_refused(self):
        self.convert(self.write("a.wad", wad({"face": bls(POINTS + [[0, 0, 1]])})))
        self.trowel("convert", self.write("b.wad", wad({"face": bls(POINTS)})), "-o", "other")
        (self.folder / "other/b.wad/face.glb").replace(self.out / "a.wad/face.glb")
        self.assertIn("can only be moved", self.trowel("pack", "a.wad", self.out, "-o", "mod",
                                                       "--ignore", "origin", status=1).stderr)

    def test_terrain_and_models_move_in_place(self):
        random = numpy.random.default_rng(6)
        original = (SAMPLES / "demo/KRI/DEMO.WAD").read_bytes()
        self.convert(self.write("a.wad", original))
        wanted = {}
        for name, mesh in ("ISLAND.PST.glb", 1), ("URN.MOD.glb", 0):
            lean = random.uniform(0.05, 0.1, 3)
            wanted[name, mesh] = move(self.out / "a.wad" / name, mesh,
                                      lambda each: each + lean * each[1])
        self.assertEqual(len(self.pack("a.wad")), len(original))
        folder = self.again("a.wad") / "a.wad"
        for (name, mesh), positions in wanted.items():
            glb = Glb(folder / name)
            back = glb.accessor(glb.primitives()[mesh]["attributes"]["POSITION"])
            numpy.testing.assert_allclose(back, positions, atol=1e-3)
