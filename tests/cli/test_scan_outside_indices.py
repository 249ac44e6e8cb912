"""Packets that hold only vertices, with the triangles in a list beside them."""

import random

import numpy

from support import engine_shapes
from support.engines import MSCAL, STCYCL, command, keys, padded, triangles_in, unpack
from support.packing import EditableGlb, PackTest


def packets(*arrays):
    return b"".join(command(STCYCL, 0x101) + b"".join(
        b"".join(unpack(rows[at:at + 50], 60 * number)) for number, rows in enumerate(arrays)
    ) + command(MSCAL) for at in range(0, len(arrays[0]), 50))


def game_file(kind, comes_first):
    rng = random.Random(1)
    data, wanted = rng.randbytes(64), set()
    for make in engine_shapes.hills, engine_shapes.ring, engine_shapes.hills:
        surface = make(rng)
        # Vertices are numbered roughly as the faces use them.
        used = list(dict.fromkeys(numpy.ravel(surface.triangles)))
        order = numpy.array(sorted(used, key=lambda each: used.index(each) + rng.uniform(0, 12)))
        faces = numpy.argsort(order)[numpy.array(surface.triangles)]
        positions = (40 * surface.positions[order]).astype("<f4")
        both = [padded(faces.astype(kind).tobytes(), 16) + b"\xff" * 16,
                padded(packets(positions, surface.normals[order].astype("<f4")), 16) + b"\xff" * 16]
        data += b"".join(both if comes_first else both[::-1])
        wanted |= keys(positions[faces])
    return data, wanted


class OutsideIndices(PackTest):
    def test_lists_of_each_width_before_or_after(self):
        for kind, comes_first in ("<u2", True), ("<u2", False), ("u1", True), ("<u4", False):
            with self.subTest(kind=kind, comes_first=comes_first):
                data, wanted = game_file(kind, comes_first)
                self.assertEqual(triangles_in(self.start(self.write("in", data))), wanted)
        self.assertIn("indices outside the packets", self.trowel("scan", "in").stdout)

    def test_moved_vertices_go_back(self):
        folder = self.start(self.write("in", game_file("<u2", True)[0]))
        glb = EditableGlb(next(folder.glob("*.glb")))
        first = glb.primitives()[0]
        glb.set(first, "POSITION", glb.get(first, "POSITION") * numpy.float32([1, 1.25, 1]))
        glb.save()
        self.pack()
        self.assertEqual(triangles_in(self.read_back()), triangles_in(folder))
