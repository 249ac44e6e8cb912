"""RenderWare's models: frames, materials, skins, and the search for their textures."""

import io
import struct

import numpy

from support import Glb, TrowelTest, rgba
from support.packing import triangles
from support.renderware import (FOLDER, IDENTITY, NAME, SQUARE, archive, chunk, clump, dictionary,
                                floats, geometry, inline_chain, material, native_geometry,
                                pc_raster, plain_raster, words)

TWO_TRIANGLES = [[[0, 0, 0], [1, 0, 0], [0, 2, 0]], [[0, 2, 0], [1, 0, 0], [1, 2, 0]]]


class ModelTest(TrowelTest):
    def glb(self, content, *options, **more):
        self.result = self.convert(self.write("a.dff", content), *options, **more)
        self.path = self.out / "a.dff.glb"
        return Glb(self.path) if self.path.exists() else None

    def attribute(self, glb, name, number=0):
        return glb.accessor(glb.primitives()[number]["attributes"][name])


class Samples(ModelTest):
    def test_native_and_plain_are_the_same_shapes(self):
        self.convert(FOLDER)
        for name in ("van", "tower", "worm"):
            native, plain = (triangles(self.out / f"renderware/{folder}/{name}.dff.glb")
                             for folder in ("ps2", "pc"))
            numpy.testing.assert_allclose(native, plain, atol=0.004)

    def test_a_car_has_its_door_in_place_and_four_wheels(self):
        glb = self.glb((FOLDER / "ps2/van.dff").read_bytes())
        nodes = {node["name"]: node for node in glb.json["nodes"]}
        roots = [glb.json["nodes"][index]["name"] for index in glb.json["scenes"][0]["nodes"]]
        self.assertEqual(roots, ["van", "wheel_copies"])
        self.assertEqual(nodes["door_lf_dummy"]["translation"], [-1, 0.5, -1.875])
        self.assertIn("mesh", nodes["door_lf_ok"])
        self.assertNotIn("mesh", nodes["door_lf_dam"])
        copies = [glb.json["nodes"][index] for index in nodes["wheel_copies"]["children"]]
        self.assertEqual([(each["name"], each["translation"], each.get("rotation"), each["mesh"])
                          for each in copies],
                         [("wheel_lf", [-1, 0, -1.25], [0, 1, 0, 0], nodes["wheel"]["mesh"]),
                          ("wheel_rb", [1, 0, 1.25], None, nodes["wheel"]["mesh"]),
                          ("wheel_lb", [-1, 0, 1.25], [0, 1, 0, 0], nodes["wheel"]["mesh"])])
        self.assertEqual(len(self.glb((FOLDER / "ps2/van.dff").read_bytes(), "--all-lods")
                             .json["meshes"]), len(glb.json["meshes"]) + 1)

    def test_paint_is_white_and_glass_blends(self):
        self.convert(FOLDER / "pc/van.dff")
        glb = Glb(self.out / "van.dff.glb")
        self.assertEqual(glb.names("materials"), ["panel", "paint_1", "colour_283c5a", "Tyre"])
        _, paint, glass, _ = glb.json["materials"]
        self.assertEqual(paint["pbrMetallicRoughness"]["baseColorFactor"], [1, 1, 1, 1])
        self.assertEqual(glass["alphaMode"], "BLEND")
        self.assertEqual(glb.names("images"), ["panel", "Tyre"])

    def test_skins(self):
        for folder in ("ps2", "pc"):
            glb = self.glb((FOLDER / folder / "worm.dff").read_bytes())
            skin = glb.json["skins"][0]
            self.assertEqual([glb.names("nodes")[each] for each in skin["joints"]],
                             ["tail", "middle", "head"])
            self.assertEqual(glb.accessor(skin["inverseBindMatrices"])[2, 12:].tolist(),
                             [0, -2, 0, 1])
            heights = (self.attribute(glb, "JOINTS_0") * self.attribute(glb, "WEIGHTS_0")).sum(1)
            self.assertSame(heights, self.attribute(glb, "POSITION")[:, 1])


class Plain(ModelTest):
    def test_triangles_are_used_where_there_is_no_binmesh(self):
        self.glb(clump(geometry()))
        self.assertEqual(triangles(self.path), TWO_TRIANGLES)

    def test_the_binmesh_wins_and_its_strips_obey_their_flags(self):
        strip = chunk(0x50E, words(1, 1, 6, 6, 0, 0, 1, 2, 3, 3, 0))
        self.glb(clump(geometry(triangles=[], plugins=strip)))
        self.assertEqual(triangles(self.path), TWO_TRIANGLES)
        flags = chunk(0x134, chunk(0x134, words(6), bytes([1, 1, 0, 1, 0, 0, 0, 0])))
        self.glb(clump(geometry(triangles=[], plugins=strip + flags)))
        self.assertEqual(triangles(self.path), TWO_TRIANGLES[:1])

    def test_old_versions(self):
        for stamp in (0x302, 0x310, 0x0C02FFFF):
            self.glb(clump(geometry(stamp=stamp), stamp=stamp))
            self.assertEqual(triangles(self.path), TWO_TRIANGLES)

    def test_rockstars_files_have_z_up_unless_they_hold_many_clumps(self):
        named = clump(geometry(), frames=[(-1, (0, 0, 0), chunk(NAME, b"crate"))])
        self.assertEqual(self.attribute(self.glb(named), "POSITION")[2].tolist(), [0, 0, -2])
        self.convert(self.write("b.dff", (named * 5)[:2048]))
        self.assertEqual(self.outputs()[1:], [f"b.dff/00{n}_crate.glb" for n in range(4)])
        self.assertEqual(triangles(self.out / "b.dff/003_crate.glb"), TWO_TRIANGLES)

    def test_a_later_clump_that_is_cut_short_is_reported(self):
        result = self.convert(self.write("b.dff", (clump(geometry()) * 3)[:-99]), status=1)
        self.assertIn("clump 2: list of geometries at", result.stderr)
        self.assertEqual(len(self.outputs()), 2)

    def test_a_skewed_frame_is_warned_of(self):
        self.glb(clump(geometry()).replace(floats(IDENTITY), floats([1, 1, 0, 0, 1, 0, 0, 0, 1])))
        self.assertIn('the frame "a" is skewed', self.result.stderr)

    def test_uv_animations_may_come_first(self):
        self.glb(chunk(0x2B, chunk(1, words(0))) + clump(geometry()))
        self.assertEqual(triangles(self.path), TWO_TRIANGLES)

    def test_morph_targets_and_a_second_uv_set(self):
        glb = self.glb(clump(geometry([SQUARE, numpy.add(SQUARE, (0, 0, 3))], uv_sets=2)))
        self.assertSame(glb.accessor(glb.primitives()[0]["targets"][0]["POSITION"]),
                        [[0, 0, 3]] * 4)
        self.assertSame(self.attribute(glb, "TEXCOORD_1")[:, 0], [1, 2, 3, 4])

    def test_a_repeated_material_and_a_frame_with_two_atomics(self):
        shape = geometry(triangles=[(0, 1, 2, 2)],
                         materials=[material(colour=(255, 0, 0, 255)), material(), 0])
        glb = self.glb(clump(shape, atomics=[(0, 0), (0, 0)]))
        self.assertEqual(glb.names("materials"), ["colour_ff0000"])
        self.assertEqual([node["mesh"] for node in glb.json["nodes"]], [0, 0])

    def test_the_older_skin_and_bones_with_no_frames(self):
        matrix = floats([*IDENTITY[:3], 7, *IDENTITY[3:6], 7, *IDENTITY[6:], 7, 0, 0, -5, 7])
        skin = chunk(0x116, words(2), bytes([1, 9, 9, 9] * 4), floats([0.5, 0, 0, 0] * 4),
                     (words(0xDEADDEAD) + matrix) * 2)
        glb = self.glb(clump(geometry(plugins=skin)))
        self.assertSame(self.attribute(glb, "JOINTS_0"), [[1, 0, 0, 0]] * 4)
        self.assertSame(self.attribute(glb, "WEIGHTS_0"), [[1, 0, 0, 0]] * 4)
        self.assertEqual(glb.json["nodes"][glb.json["skins"][0]["joints"][1]]["translation"],
                         [0, 0, 5])

    def test_damage_is_named_by_field_and_offset(self):
        self.glb(clump(geometry(triangles=[(0, 1, 4, 0)])), status=1)
        self.assertIn("geometry 0: triangle 0: third corner at 0xee: 4 is past the geometry's 4",
                      self.result.stderr)
        self.glb(clump(geometry())[:200], status=1)
        self.assertIn("list of geometries at 0x90", self.result.stderr)


class Native(ModelTest):
    def shorts(self, rows):
        return numpy.array(rows, "<i4").astype("<i2").tobytes()

    def test_batches_overlap_and_flags_leave_triangles_out(self):
        rows = [(128 * x, 128 * y, 0, 0) for x, y, _ in SQUARE] + [(0, 512, 0, 0x8000)]
        uvs = [(4096, -2048, 0, 8192)] * 3
        chain = inline_chain(*((3, (0x6D, 0, self.shorts(rows[n:n + 3])),
                                (0x6D, 1, self.shorts(uvs)), (0x6E, 2, bytes(12)))
                               for n in range(3)))
        glb = self.glb(clump(native_geometry(chain, 5, radius=4, flags=0x01020083)))
        self.assertEqual(triangles(self.path), TWO_TRIANGLES)
        self.assertEqual(list(glb.primitives()[0]["attributes"]),
                         ["POSITION", "TEXCOORD_0", "TEXCOORD_1"])
        self.assertEqual([self.attribute(glb, f"TEXCOORD_{n}")[0].tolist() for n in (0, 1)],
                         [[1, -0.5], [0, 2]])

    def test_the_sphere_gives_the_scale_where_no_pipeline_does(self):
        chain = inline_chain((4, (0x6D, 0, self.shorts([(1024 * x, 1024 * y, 0, 0)
                                                        for x, y, _ in SQUARE]))))
        self.glb(clump(native_geometry(chain, 4, radius=2.3)))
        self.assertEqual(triangles(self.path), TWO_TRIANGLES)

    def test_lists_do_not_overlap(self):
        chain = inline_chain(*((3, (0x68, 0, floats(each))) for each in TWO_TRIANGLES))
        self.glb(clump(native_geometry(chain, 6, strips=0)))
        self.assertEqual(triangles(self.path), TWO_TRIANGLES)

    def test_a_form_that_is_not_known_is_reported_and_scanned(self):
        whole = (FOLDER / "ps2/tower.dff").read_bytes()
        at = whole.index(struct.pack("<I", 0x510)) + 24
        self.glb(whole[:at] + words(5) + whole[at + 4:], status=1)
        self.assertIn("5 is not the PlayStation 2", self.result.stderr)
        self.assertRegex(self.outputs()[0], r"^a.dff.*glb$")


class Textures(ModelTest):
    MODEL = clump(geometry(triangles=[(0, 1, 2, 0), (2, 1, 3, 1)],
                           materials=[material("Wall"), material("roof")]))

    def txd(self, mark, *names):
        return dictionary(*(plain_raster(name, (mark, 0, 0)) for name in names))

    def marks(self, path, *options):
        """Which dictionary each texture came from."""
        self.result = self.convert(path, *options)
        glb = Glb(next(self.out.rglob("*.glb")))
        return [rgba(io.BytesIO(glb.view(image["bufferView"])))[0, 0, 0]
                for image in glb.json.get("images", [])]

    def test_its_own_name_comes_first_then_with_then_the_others_beside_it(self):
        model = self.write("in/hut.dff", self.MODEL)
        self.assertEqual(self.marks(model), [])
        self.assertIn('no TXD nearby has the textures "Wall", "roof"', self.result.stderr)
        self.write("in/a.txd", self.txd(1, "wall"))
        self.write("in/b.txd", self.txd(2, "WALL", "roof"))
        self.assertEqual(self.marks(model), [2, 2])
        self.write("far/deep/c.img", archive({"c.txd": self.txd(3, "wall")}))
        self.assertEqual(self.marks(model, "--with", "far"), [3, 2])
        self.write("in/HUT.TXD", self.txd(4, "wall"))
        self.assertEqual(self.marks(model, "--with", "far"), [4, 2])

    def test_a_games_ide_files_name_the_dictionary_and_its_parent(self):
        self.write("game/MODELS/GTA3.IMG", archive({
            "hut.dff": self.MODEL, "a.txd": self.txd(1, "wall", "roof"),
            "farm.txd": self.txd(2, "wall")}))
        self.write("game/MODELS/GENERIC/VEHICLE.TXD", self.txd(3, "roof"))
        lines = "# hut\r\nobjs\r\n7,\tHUT, Farm, 1, 100, 0\r\nend\r\n2dfx\r\n1, hut, a\r\nend\r\n"
        self.write("game/DATA/MAPS/X/X.IDE", lines)
        model = "game/MODELS/GTA3.IMG/hut.dff"
        self.assertEqual(self.marks(model), [2, 3])
        self.write("game/MODELS/GTA_INT.IMG", archive({"land.txd": self.txd(4, "roof")}))
        self.write("game/DATA/TXDCUT.IDE", "txdp\nfarm, land\nend")
        self.assertEqual(self.marks(model), [2, 4])

    def test_wraps_filters_and_alpha(self):
        def raster(name, alphas):
            pixels = b"".join(bytes([0, 0, 0, alpha]) for alpha in alphas)
            return pc_raster(name, (2, 1), 0x500, [pixels], word=21, last=1)

        self.write("a.txd", dictionary(raster("solid", (255, 255)), raster("leaf", (0, 255)),
                                       raster("smoke", (0, 100))))
        materials = [material("solid", modes=0x0301), material("solid", modes=0x1202),
                     material("leaf"), material("smoke")]
        glb = self.glb(clump(geometry(triangles=[(0, 1, 2, n) for n in range(4)],
                                      materials=materials)))
        self.assertEqual([each.get("alphaMode") for each in glb.json["materials"]],
                         [None, None, "MASK", "BLEND"])
        self.assertEqual(len(glb.json["images"]), 3)
        self.assertEqual(glb.json["samplers"], [
            {"wrapS": 33071, "wrapT": 33071, "magFilter": 9728, "minFilter": 9728},
            {"wrapS": 33648, "wrapT": 10497}])
