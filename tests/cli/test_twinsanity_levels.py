"""Placed objects, scenery and collision go back into Crash Twinsanity's levels."""

import copy
import struct

import numpy
from PIL import Image

from support import Glb, rgba
from support.packing import EditableGlb, PackTest, triangles
from support.surface import edit_mesh, world_corners
from support.twinsanity import (DEMO, MESHES, MODELS, TRIANGLE, batch, floats, instance,
                                items_of, matrix, members_of, mesh, model, node, rm2, shorts, sm2,
                                words)

INSTANCES, COLLISION, SCENERY = 6, (9,), (0,)
LEVEL, GROUND = "a.sm2/level.glb", "a.rm2/collision.glb"
HALF = 0.5 ** 0.5


def collision(*faces):
    """From pairs of corners and a surface, without a tree."""
    return (words(0xBB9, 0, 0, len(faces), 3 * len(faces))
            + b"".join(struct.pack("<Q", 3 * k | 3 * k + 1 << 18 | 3 * k + 2 << 36 | surface << 54)
                       for k, (_, surface) in enumerate(faces))
            + b"".join(floats(*point, 1) for corners, _ in faces for point in corners))


def faces_in_tree(item):
    """Sorted pairs of corners and a surface, as a walk from the root finds them."""
    counts = struct.unpack_from("<4I", item, 4)
    ends = numpy.cumsum([20, *numpy.multiply(counts, [32, 8, 8, 16])])
    nodes, groups, faces, vertices = (
        list(struct.iter_unpack(layout, item[start:end]))
        for layout, start, end in zip(("<3fi3fi", "<2I", "<Q", "<4f"), ends, ends[1:]))
    assert ends[-1] == len(item)

    def walk(number):
        low, first, high, second = (nodes[number][k] for k in (slice(3), 3, slice(4, 7), 7))
        if first < 0:
            count, start = groups[~first]
            assert first == second and 0 < count <= 30
            found = [([vertices[face >> k & 0x3FFFF][:3] for k in (0, 18, 36)], face >> 54)
                     for (face,) in faces[start:start + count]]
        else:
            found = walk(first) + walk(second)
        points = numpy.vstack([corners for corners, _ in found])
        assert (low, high) == (tuple(points.min(axis=0)), tuple(points.max(axis=0)))
        return found

    found = walk(0)
    assert len(found) == len(faces)
    return sorted(found)


def shifted(x, y=0):
    return [(a + x, b + y, c) for a, b, c in TRIANGLE]


class LevelTest(PackTest):
    def open(self, root=None, faces=(), graphics=None, asset=LEVEL, options=()):
        """The RM2 has two boxes in its first layout, and one in the next."""
        layouts = {0: {INSTANCES: {0: instance(7, (1, 2, 3), (5, 6, 7)), 1: instance(7, (4, 0, 0))},
                       7: {0: b"trigger"}},
                   1: {INSTANCES: {0: instance(7, (8, 0, 0))}}}
        self.write("game/a.sm2", sm2(root, graphics))
        self.write("game/a.rm2", rm2(more={**layouts, 9: collision(*faces)}))
        self.glb = EditableGlb(self.start(self.folder / "game", *options) / asset)

    def nodes(self, name):
        return [each for each in self.glb.json["nodes"] if each["name"].startswith(name)]

    def duplicate(self, source, **changes):
        """With a mesh of its own, as Blender's Shift+D makes it."""
        json = self.glb.json
        json["meshes"].append(copy.deepcopy(json["meshes"][source["mesh"]]))
        json["scenes"][0]["nodes"].append(len(json["nodes"]))
        json["nodes"].append({**source, "name": source["name"] + ".001",
                              "mesh": len(json["meshes"]) - 1, **changes})

    def changes(self, *options):
        """The items that differ, in the SM2 and in the RM2."""
        self.glb.save()
        mod = self.pack(*options)
        found = []
        for name in "a.sm2", "a.rm2":
            old = (self.original / name).read_bytes()
            if not (mod / name).exists():
                (mod / name).write_bytes(old)
            old, new = items_of(old), items_of((mod / name).read_bytes())
            self.assertLessEqual(set(old), set(new))
            found.append({path: item for path, item in new.items() if item != old.get(path)})
        return found

    def assertComesBack(self):
        first, second = (world_corners(each) for each in (self.glb.path, self.read_back() / LEVEL))
        self.assertEqual(first.shape, second.shape)
        gaps = numpy.abs(first[:, None] - second).max(axis=2)
        self.assertLess(max(gaps.min(axis=0).max(), gaps.min(axis=1).max()), 1e-3)

    def assertEditRefused(self, *phrases):
        self.glb.save()
        self.assertRefused(*phrases)


class Objects(LevelTest):
    def test_a_move_changes_only_its_position(self):
        self.open()
        self.nodes("BOX_0_0")[0]["translation"] = [-4, 0, 0.5]
        self.assertEqual(self.changes(),
                         [{}, {(0, INSTANCES, 0): instance(7, (4, 0, 0.5), (5, 6, 7))}])
        self.assertIn('object "BOX_0_0", moved', self.result.stdout)
        self.pack("--ignore", "placements")
        self.assertEqual(self.outputs(), [])

    def test_two_that_swap_places_stay_themselves(self):
        self.open()
        self.nodes("BOX_0_1")[0]["translation"] = [-8, 0, 0]
        self.nodes("BOX_1_0")[0]["translation"] = [-4, 0, 0]
        self.assertEqual(self.changes()[1], {(0, INSTANCES, 1): instance(7, (8, 0, 0)),
                                             (1, INSTANCES, 0): instance(7, (4, 0, 0))})

    def test_a_turn_about_y_is_one_angle(self):
        self.open()
        for rotation, angle in ([0, HALF, 0, HALF], 49152), ([0, 1, 0, 0], 32768):
            self.nodes("BOX_0_1")[0]["rotation"] = rotation
            self.assertEqual(self.changes()[1],
                             {(0, INSTANCES, 1): instance(7, (4, 0, 0), (0, angle, 0))})

    def test_copies_come_last_and_may_face_any_way(self):
        self.open()
        random = numpy.random.default_rng(1)
        for turn in random.normal(size=(20, 4)):
            self.duplicate(self.nodes("BOX_0_0")[0], rotation=list(turn / numpy.linalg.norm(turn)),
                           translation=list(random.uniform(-9, 9, 3)))
        self.duplicate(self.nodes("BOX_1_0")[0], translation=[0, 5, 0])
        scenery, objects = self.changes()
        self.assertEqual([*scenery, *objects],
                         [(0, INSTANCES, k) for k in range(2, 22)] + [(1, INSTANCES, 1)])
        self.assertEqual(objects[1, INSTANCES, 1], instance(7, (0, 5, 0)))
        self.assertComesBack()

    def test_names_without_numbers_still_match(self):
        self.open()
        for each in self.nodes("BOX"):
            each["name"] = "BOX"
        self.glb.save()
        self.assertNoEdit()

    def test_deleting_and_scaling_are_refused(self):
        self.open()
        self.nodes("BOX_0_1")[0]["scale"] = [2, 2, 2]
        self.assertEditRefused('"BOX_0_1" is scaled')
        del self.nodes("BOX_0_1")[0]["mesh"]
        self.assertEditRefused('"BOX_0_1" is deleted', "by their order")


class Scenery(LevelTest):
    LEFT, RIGHT = (1, matrix(at=(-5, 0, 0))), (1, matrix(at=(5, 0, 0)))

    def open_pair(self, faces=()):
        self.open(node([self.LEFT], children=[(0x1605, node([self.RIGHT]))]), faces)
        return self.nodes("mesh")

    def assertTree(self, root, leaf):
        tree = node(root, children=[(0x1605, node(leaf))])
        self.assertEqual(self.changes(), [{SCENERY: items_of(sm2(tree))[SCENERY]}, {}])
        self.assertComesBack()

    def test_a_moved_copy_leaves_its_cell_only_if_it_must(self):
        _, right = self.open_pair()
        right["translation"] = [-6, 1, 0]
        self.assertTree([self.LEFT], [(1, matrix(at=(6, 1, 0)))])
        right["translation"] = [-60, 0, 0]
        self.assertTree([self.LEFT, (1, matrix(at=(60, 0, 0)))], [])
        self.assertIn("1 placements now reach far out", self.result.stderr)

    def test_added_and_deleted_copies(self):
        left, right = self.open_pair()
        self.duplicate(right, translation=[0, 7, 0])
        self.assertTree([self.LEFT, (1, matrix(at=(0, 7, 0)))], [self.RIGHT])
        left, right = self.open_pair()
        del left["mesh"]
        self.assertTree([], [self.RIGHT])

    def test_a_box_in_the_chunks_space_moves_along(self):
        self.open(node([self.RIGHT], children=[], box=(5, 0, 0, 9, 6, 2, 3, 1)))
        self.nodes("mesh")[0]["translation"] = [-7, 1, 0]
        scenery = self.changes()[0]
        self.assertEqual(list(scenery), [SCENERY])
        self.assertIn(shorts(1, 0) + floats(7, 1, 0, 9, 8, 3, 3, 1), scenery[SCENERY])

    def test_a_sheared_copy_moves_and_goes_alone(self):
        self.open(node([self.LEFT, (1, matrix(y=(1, 1, 0)))], children=[]))
        self.nodes("mesh")[1].update(translation=[0, 4, 0], rotation=[0, HALF, 0, HALF])
        self.assertEqual(list(self.changes()[0]), [SCENERY])
        self.assertComesBack()
        del self.nodes("mesh")[1]["mesh"]
        self.assertEqual(list(self.changes()[0]), [SCENERY])
        self.assertComesBack()

    def test_a_mesh_is_reshaped_while_another_is_deleted(self):
        self.open(node([self.LEFT, (2, matrix())], children=[]),
                  graphics={MODELS: {k: model(batch(TRIANGLE)) for k in (1, 2)},
                            MESHES: {k: mesh(k, 1) for k in (1, 2)}})
        del self.nodes("mesh")[0]["mesh"]
        second = self.glb.primitives()[1]
        self.glb.set(second, "POSITION", self.glb.get(second, "POSITION") * 2)
        self.assertIn(shorts(1, 0) + floats(0, 0, 0), self.changes()[0][SCENERY])
        self.assertIn(floats(2, 4, 6, 1) + words(2), self.changes()[0][SCENERY])
        self.assertComesBack()

    def test_collision_is_moved_copied_and_deleted_with_its_scenery(self):
        faces = [(shifted(-5), 1), (shifted(5), 2), (shifted(50), 3)]
        left, right = self.open_pair(faces)
        right["translation"] = [-5, 4, 0]
        self.assertEqual(faces_in_tree(self.changes()[1][COLLISION]),
                         [faces[0], (shifted(5, 4), 2), faces[2]])
        self.assertEqual(self.changes("--keep-collision")[1], {})
        left, right = self.open_pair(faces)
        self.duplicate(left, translation=[0, 0, 0], scale=[-1, 1, 1])
        self.duplicate(self.nodes("BOX")[0], translation=[0, 0, 0])
        self.assertEqual(faces_in_tree(self.changes()[1][COLLISION]),
                         [faces[0], ([(0, 0, 3), (0, 2, 0), (-1, 0, 0)], 1), *faces[1:]])
        left, right = self.open_pair(faces)
        del left["mesh"]
        self.assertEqual(faces_in_tree(self.changes()[1][COLLISION]), faces[1:])

    def test_collision_that_other_scenery_needs_stays(self):
        self.open(node([self.LEFT, self.LEFT], children=[]), [(shifted(-5), 1)])
        self.nodes("mesh")[1]["translation"] = [0, 0, 0]
        self.assertEqual(self.changes()[1], {})
        self.assertIn("none follows", self.result.stdout)

    def test_collision_is_not_torn(self):
        wider = [(8, -4, 0), (5, 2, 0), (5, 0, 3)]
        for faces in [(wider, 1)], [(shifted(5), 1), ([(6, 0, 0), (9, 0, 0), (9, 9, 9)], 1)]:
            self.open_pair(faces)[1]["translation"] = [0, 9, 0]
            self.assertEditRefused("does not have its shape", "--keep-collision")


class Collision(LevelTest):
    def test_new_faces_get_a_tree(self):
        points = numpy.random.default_rng(2).integers(-99, 99, (1500, 3)) / 4
        self.open(faces=[(TRIANGLE, 5), (shifted(2), 1023)], asset=GROUND)
        edit_mesh(self.glb.path, 0,
                  lambda arrays: arrays.update(POSITION=points, indices=numpy.arange(1500)))
        self.glb = EditableGlb(self.glb.path)
        scenery, objects = self.changes()
        self.assertEqual([*scenery, *objects], [COLLISION])
        wanted = [([*map(tuple, face)], 5) for face in (points * [-1, 1, 1]).reshape(-1, 3, 3)]
        self.assertEqual(faces_in_tree(objects[COLLISION]), sorted(wanted + [(shifted(2), 1023)]))
        self.assertEqual(triangles(self.read_back() / GROUND), triangles(self.glb.path))

    def test_a_material_is_a_type_of_surface(self):
        self.open(faces=[(TRIANGLE, 5), (shifted(2), 9)], asset=GROUND)
        self.glb.primitives()[0]["material"] = 1
        self.assertEqual(faces_in_tree(self.changes()[1][COLLISION]),
                         [(TRIANGLE, 9), (shifted(2), 9)])


class OneFileFromManyEdits(PackTest):
    def enlarge(self, *paths):
        for path in paths:
            with Image.open(path) as picture:
                picture.resize((128, 128)).save(path)

    def assertEnlarged(self, *paths):
        for path in paths:
            self.assertSame(rgba(self.folder / "again" / path.relative_to(self.work)), rgba(path))

    def test_textures_that_were_converted_with_different_options(self):
        original = self.write("cove.sm2", members_of(DEMO)["Levels\\Island\\cove.sm2"])
        first, second, *_ = sorted(self.start(original).glob("textures/*"))
        second.unlink()
        self.trowel("convert", original, "--only", f"*{second.stem}*", "--plain-skins", "--force",
                    "-o", self.work)
        self.enlarge(first, second)
        items_of(self.pack().read_bytes())
        self.read_back()
        self.assertEnlarged(first, second)

    def test_a_new_object_a_larger_texture_and_new_collision(self):
        folder = self.start(DEMO) / "Levels/Island"
        level = EditableGlb(folder / "cove.sm2/level.glb")
        level.json["scenes"][0]["nodes"].append(len(level.json["nodes"]))
        level.json["nodes"].append({**level.json["nodes"][level.names("nodes").index("CRATE_0_3")],
                                    "name": "CRATE_0_3.001", "translation": [0, 9, 0]})
        level.save()
        ground, fur = folder / "cove.rm2/collision.glb", folder / "cove.rm2/textures/7d000001.png"
        edit_mesh(ground, 0, lambda arrays: arrays.update(indices=arrays["indices"][:-1]))
        self.enlarge(fur)
        items_of(members_of(self.pack())["Levels\\Island\\cove.rm2"])
        again = self.read_back() / "Levels/Island"
        self.assertIn("CRATE_0_4", Glb(again / "cove.sm2/level.glb").names("nodes"))
        self.assertEqual(triangles(again / "cove.rm2/collision.glb"), triangles(ground))
        self.assertEnlarged(fur)
