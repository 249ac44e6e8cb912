"""Finding meshes in plain arrays of vertices and indices."""

import numpy

from support import Glb, TrowelTest, engine_shapes
from support.engines import overlap, triangles_in
from support.packing import EditableGlb, PackTest, differences, triangles
from support.plain_engines import INDICES, PlainEngine


class PlainArrays(TrowelTest):
    def assertRead(self, engine):
        self.out = self.folder / f"out{len(list(self.folder.iterdir()))}"
        self.convert(self.write("in", engine.data))
        self.assertGreaterEqual(min(overlap(triangles_in(self.out), engine.triangles)), 0.98,
                                engine.choices)

    def test_each_kind_of_indices(self):
        for seed, indices in enumerate(INDICES):
            for order, width in ("<", 2), (">", 2), ("<", 4):
                with self.subTest(indices=indices, order=order, width=width):
                    self.assertRead(PlainEngine(seed, engine_shapes.ring, indices=indices,
                                                order=order, width=width))

    def test_grids_that_fit_more_than_one_array(self):
        for what, seed in {"the array of the grid before": 198, "the same, nearly": 127,
                           "its UVs": 188, "from its second number on": 135,
                           "the indices before it": 237, "only fairly smooth": 134,
                           "a second strip from 0": 144}.items():
            with self.subTest(what):
                self.assertRead(PlainEngine(seed))

    def test_normals_and_uvs(self):
        for is_planar in False, True:
            surfaces = []

            def ring(rng):
                surfaces.append(engine_shapes.ring(rng))
                return surfaces[-1]
            self.assertRead(PlainEngine(1, ring, indices="list", is_planar=is_planar, extent=40))
            glb = Glb(next(self.out.rglob("*.glb")))
            attributes = glb.primitives()[0]["attributes"]
            first_uses = list(dict.fromkeys(sum(surfaces[0].triangles, ())))
            for name, values in ("NORMAL", surfaces[0].normals), ("TEXCOORD_0", surfaces[0].uvs):
                numpy.testing.assert_allclose(glb.accessor(attributes[name]), values[first_uses],
                                              atol=1e-5)

    def test_indices_beside_floats_of_something_else(self):
        indices = numpy.array(engine_shapes.ring(PlainEngine(1).rng).triangles, "<u2").tobytes()
        rng = numpy.random.default_rng(1)
        for floats in rng.normal(size=9000), rng.normal(size=(3000, 3)).cumsum(0):
            data = floats.astype("<f4").tobytes() + indices
            self.trowel("scan", self.write("in", data), status=1)


class Moving(PackTest):
    def test_a_vertex_changes_only_its_own_bytes(self):
        for order in "<>":
            data = PlainEngine(2, engine_shapes.ring, indices="list", order=order, extent=40).data
            self.start(self.write("in", data))
            glb = EditableGlb(next(self.work.rglob("*.glb")))
            primitive = next(iter(glb.primitives()))
            places = glb.get(primitive, "POSITION")
            places[5, 1] += 0.5
            glb.set(primitive, "POSITION", places)
            glb.save()
            changed = differences(data, self.pack().read_bytes())
            self.assertLess(changed[-1] - changed[0], 4)
            self.assertEqual(triangles(self.read_back() / glb.path.name), triangles(glb.path))

    def test_normals_and_uvs_along_with_a_move(self):
        for seed, order in enumerate("<>"):
            data = PlainEngine(2, engine_shapes.ring, indices="list", order=order, extent=40,
                               is_planar=bool(seed)).data
            self.start(self.write("in", data))
            glb = EditableGlb(next(self.work.rglob("*.glb")))
            primitive = next(iter(glb.primitives()))
            edits = {"POSITION": [7.5, 1.25, -3], "NORMAL": [0, -1, 0], "TEXCOORD_0": [0.25, 0.75]}
            for name, value in edits.items():
                rows = glb.get(primitive, name)
                rows[5] = value
                glb.set(primitive, name, rows)
            glb.save()
            packed = self.pack().read_bytes()
            self.assertLessEqual(len(differences(data, packed)), 4 * 8)
            for value in edits.values():
                self.assertIn(numpy.array(value, order + "f4").tobytes(), packed)
