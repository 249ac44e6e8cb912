"""Meshes whose packets have awkward habits, and how scanned models are arranged."""

import json
from pathlib import Path

import numpy

from support import Glb, TrowelTest, engine_shapes
from support.engines import Engine, overlap, triangles_in
from support.odd_engines import HABITS, OddEngine
from support.packing import EditableGlb, PackTest

PLAIN = dict(topology="skip", storage="planar", kind="f4", extent=40, flag_in="own", has_all=True)


def world_bounds(glb):
    """Of each node, which is not turned."""
    for node, primitive in zip(glb.json["nodes"], glb.primitives()):
        points = (glb.accessor(primitive["attributes"]["POSITION"]) * node.get("scale", 1) +
                  node.get("translation", 0))
        yield points.min(0), points.max(0)


def heap():
    return b"".join(Engine(seed, engine_shapes.ring, **PLAIN).data for seed in (1, 1 << 20))


class Habits(TrowelTest):
    def test_each_habit(self):
        for seed, habit in enumerate(HABITS):
            if habit == "flag as a bit mask":
                continue  # no reading can say that
            with self.subTest(habit):
                engine = OddEngine(seed, engine_shapes.hills, habit)
                self.out = self.folder / f"out{seed}"
                self.convert(self.write("in", engine.data))
                found = triangles_in(self.out)
                self.assertGreaterEqual(min(overlap(found, engine.triangles)), 0.98, engine.choices)

    def test_a_load_address_is_not_off_by_whole_batches(self):
        for seed in 30000, 30005, 30017, 30040:
            with self.subTest(seed):
                engine = OddEngine(seed, habit="load address")
                self.out = self.folder / f"out{seed}"
                self.convert(self.write("in", engine.data))
                self.assertEqual(triangles_in(self.out), engine.triangles)


class Neighbours(TrowelTest):
    def test_a_small_file_is_read_as_the_big_ones_beside_it(self):
        same = PLAIN | dict(topology="lead", flag_in="position", flag_bit=7, is_low_bit=False,
                            is_inverted=False, is_shuffled=False, header=None, has_tangents=False)
        small = Engine(2, lambda rng: engine_shapes.panel(rng, 0, [1, 0, 0], [0, 1, 0.5]), **same)
        self.write("small.mdl", small.data)
        self.assertNotIn("lead if", self.trowel("scan", "small.mdl").stdout)
        for seed in 1, 3:
            self.write(f"big{seed}.mdl", Engine(seed, engine_shapes.ring, **same).data)
        self.assertIn("lead if a.w & 0x80;", self.trowel("scan", "small.mdl").stdout)


class Arranging(TrowelTest):
    def model(self, data, *options):
        self.out = self.folder / f"out{len(list(self.folder.iterdir()))}"
        self.convert(self.write("in", data), *options)
        return Glb(next(self.out.rglob("*.glb")))

    def test_a_heap_is_laid_side_by_side(self):
        boxes = list(world_bounds(self.model(heap())))
        self.assertGreaterEqual(len(boxes), 4)
        for number, (low, high) in enumerate(boxes):
            for other_low, other_high in boxes[:number]:
                self.assertTrue(((high < other_low) | (other_high < low)).any())

    def test_a_recipe_without_arrange_moves_nothing(self):
        self.trowel("scan", self.write("in", heap()), "--save-recipe", "saved.json")
        recipe = json.loads((self.folder / "saved.json").read_text())
        for layout in recipe["layouts"]:
            del layout["arrange"]
        glb = self.model(heap(), "--recipe", self.write("recipe.json", json.dumps(recipe)))
        self.assertFalse(any("translation" in node for node in glb.json["nodes"]))

    def test_hills_face_the_sky(self):
        def z_up(rng):
            hills = engine_shapes.hills(rng)
            hills.normals *= numpy.sign(hills.normals[:, 1:2])
            hills.positions, hills.normals = (each[:, [0, 2, 1]] * [1, -1, 1]
                                              for each in (hills.positions, hills.normals))
            return hills
        turned, plain = (self.model(Engine(1, surface, **PLAIN).data).json["nodes"][0]
                         for surface in (z_up, engine_shapes.hills))
        numpy.testing.assert_allclose(turned["rotation"], [-0.7071, 0, 0, 0.7071], atol=1e-4)
        self.assertNotIn("rotation", plain)


class Packing(PackTest):
    def move_and_pack(self):
        glb = EditableGlb(next(self.work.rglob("*.glb")))
        for primitive in glb.primitives():
            places = glb.get(primitive, "POSITION")
            glb.set(primitive, "POSITION", places + numpy.float32([0, 2, 0]))
        glb.save()
        return glb.path, self.pack()

    def test_a_part_that_was_moved_aside_goes_back_in_its_own_space(self):
        self.start(self.write("in", heap()))
        path, _ = self.move_and_pack()
        self.assertEqual(triangles_in(self.read_back()), triangles_in(path.parent))

    def test_edits_pack_with_the_reading_that_made_them(self):
        """Release 0.1 took these strips, lists and fans all for strips."""
        stored = Path(__file__).parent / "released/edits-1-scanned"
        self.trowel("pack", stored / "mesh.bin", stored / "work", "-o", self.out)
        self.assertEqual((self.out / "mesh.bin").read_bytes(),
                         (stored / "mod/mesh.bin").read_bytes())
        self.assertIn("tagged", self.trowel("scan", stored / "mesh.bin").stdout)
