"""Parts that lie in their bones' own spaces, and the tables of bones that put them together."""

import random
import struct

import numpy

from support import Glb
from support.engine_shapes import sheet
from support.engines import Engine, padded, triangles_in
from support.packing import EditableGlb, PackTest

PARENTS = [-1, 0, 1, 2, 3, 4]
PLAIN = dict(topology="skip", storage="planar", flag_in="own", has_all=True, has_matrices=False,
             dma="ret", row=None)


def matrix_of(quaternion, translation):
    x, y, z, w = quaternion
    return numpy.array([
        [1 - 2 * (y * y + z * z), 2 * (x * y - z * w), 2 * (x * z + y * w), translation[0]],
        [2 * (x * y + z * w), 1 - 2 * (x * x + z * z), 2 * (y * z - x * w), translation[1]],
        [2 * (x * z - y * w), 2 * (y * z + x * w), 1 - 2 * (x * x + y * y), translation[2]],
        [0, 0, 0, 1]])


def tail(along, around):
    """A bent tube that tapers. Bone n starts where `along` is n."""
    radius, angle = 0.3 - 0.03 * along, 2 * numpy.pi * around
    return numpy.stack([0.7 * along, numpy.sin(along / 2) + radius * numpy.cos(angle),
                        1.3 * radius * numpy.sin(angle)], 1)


class Creature:
    def __init__(self, seed, kind="f4", extent=40, unit=1):
        rng = random.Random(seed)
        self.scale = extent / unit
        self.local, self.world = [], []
        engine = Engine(seed, kind=kind, extent=extent, **PLAIN)
        self.chains = []
        for bone, parent in enumerate(PARENTS):
            turn = numpy.array([rng.gauss(0, 1) for _ in range(4)])
            turn /= numpy.linalg.norm(turn)
            above = self.world[parent] if parent >= 0 else numpy.eye(4)
            joint = [0.7 * bone * self.scale, numpy.sin(bone / 2) * self.scale, 0, 1]
            self.local.append((*turn, *(numpy.linalg.inv(above) @ joint)[:3]))
            self.world.append(above @ matrix_of(turn, self.local[-1][4:]))
            undo = numpy.linalg.inv(self.world[-1])
            self.chains.append(padded(engine.chain(sheet(
                rng, 4, 9, lambda u, v: tail(bone + u, v) @ undo[:3, :3].T
                + undo[:3, 3] / self.scale)), 16) + b"\xff" * 16)

    def columns(self, matrices):
        return [each.T.astype("<f4").tobytes() for each in matrices]

    def file(self, records, order=range(len(PARENTS))):
        return (b"\xff" * 48 + padded(b"".join(records), 16) + b"\xff" * 64 +
                b"".join(self.chains[i] for i in order))


def placed_points(glb):
    """Of all meshes, where their nodes put them."""
    def below(index, above):
        node = glb.json["nodes"][index]
        matrix = above @ matrix_of(node.get("rotation", [0, 0, 0, 1]),
                                   node.get("translation", [0, 0, 0]))
        for each in glb.json["meshes"][node["mesh"]]["primitives"] if "mesh" in node else []:
            points = glb.accessor(each["attributes"]["POSITION"]) * node.get("scale", 1)
            yield points @ matrix[:3, :3].T + matrix[:3, 3]
        for child in node.get("children", []):
            yield from below(child, matrix)
    return numpy.concatenate([points for root in glb.json["scenes"][0]["nodes"]
                              for points in below(root, numpy.eye(4))])


class Bones(PackTest):
    def model(self, data):
        return Glb(next(self.start(self.write("in", data)).glob("*.glb")))

    def assertWhole(self, data, scale=40):
        glb = self.model(data)
        along, around = (each.ravel() for each in numpy.meshgrid(numpy.linspace(0, 6, 25),
                                                                 numpy.linspace(0, 1, 10)))
        gaps = placed_points(glb)[:, None] / scale - tail(along, around)
        self.assertLess(numpy.linalg.norm(gaps, axis=2).min(1).max(), 0.01)
        nodes = glb.json["nodes"]
        parents = {nodes[child]["name"]: node["name"]
                   for node in nodes for child in node.get("children", [])}
        self.assertEqual([parents[f"bone_{i}"] for i in range(6)],
                         ["skeleton"] + [f"bone_{i}" for i in range(5)])

    def test_matrices_in_the_models_space_whatever_the_order_of_the_parts(self):
        creature = Creature(1)
        self.assertWhole(creature.file(creature.columns(creature.world), [3, 0, 5, 1, 4, 2]))

    def test_matrices_that_undo_the_pose(self):
        creature = Creature(2)
        records = creature.columns(map(numpy.linalg.inv, creature.world))
        self.assertWhole(creature.file([b"name of a bone\0\0" + each for each in records]))

    def test_quaternions_with_the_numbers_or_addresses_of_their_parents(self):
        creature = Creature(3)
        for link in lambda parent: parent, lambda parent: 0x30 + 40 * parent if parent >= 0 else 0:
            self.assertWhole(creature.file([struct.pack("<7f3i", *bone, 77, link(parent), 5)
                                            for bone, parent in zip(creature.local, PARENTS)]))

    def test_a_matrix_before_each_part(self):
        creature = Creature(4)
        self.assertWhole(b"".join(b"\xff" * 16 + matrix + b"\xff" * 16 + chain for matrix, chain
                                  in zip(creature.columns(creature.world), creature.chains)))

    def test_integer_positions_of_an_unknown_unit(self):
        creature = Creature(5, "<i2", 6000, unit=4096)
        self.assertWhole(creature.file(creature.columns(creature.world)), 6000 / 256)

    def test_the_bones_of_another_model_are_not_taken(self):
        creature, other = Creature(6), Creature(7)
        glb = self.model(creature.file(other.columns(other.world)))
        self.assertNotIn("skeleton", glb.names("nodes"))

    def test_a_placed_part_goes_back_in_its_own_space(self):
        creature = Creature(1)
        glb = EditableGlb(next(self.start(self.write(
            "in", creature.file(creature.columns(creature.world)))).glob("*.glb")))
        glb.save()
        self.assertNoEdit()
        last = glb.primitives()[-1]
        glb.set(last, "POSITION", glb.get(last, "POSITION") + numpy.float32([0, 2, 0]))
        glb.save()
        self.pack()
        self.assertEqual(triangles_in(self.read_back()), triangles_in(glb.path.parent))
