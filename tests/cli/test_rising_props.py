"""Props that are moved, copied or deleted go back into an LY2."""

import math
import struct

from support.models import ModelTest
from support.packing import EditableGlb
from support.platinum import EXTRA, dat, dat_members

UNKNOWN = [bytes(range(start, start + 15)) for start in (1, 101)]


def instance(number, place, scale=1, turn=0):
    return (struct.pack("<6f", *place, *[scale] * 3) + UNKNOWN[number][:4] + bytes([turn])
            + UNKNOWN[number][4:])


FIRST, SECOND = instance(0, (0, 0, 3), turn=64), instance(1, (0, 0, 6), 0.5)


class Props(ModelTest):
    def setUp(self):
        super().setUp()
        layout = struct.pack("<4s4I8x2sHII", b"LY2", 0, 1, 0, 0, b"ba", 0x1F, 40, 2)
        layout += FIRST + SECOND
        post = (EXTRA / "post_00107.wmb").read_bytes()
        self.open(self.write("r100.dat", dat([("r100.ly2", layout), ("ba001f.wmb", post)])),
                  "r100.ly2.glb")
        self.tops = self.json["scenes"][0]["nodes"]
        self.props = [self.json["nodes"][each] for each in self.tops]

    def stored(self):
        layout = dat_members(self.pack().read_bytes())[0][1]
        at, count = struct.unpack_from("<2I", layout, 32)
        return [layout[at + 40 * i:][:40] for i in range(count)]

    def test_moved_scaled_and_turned_to_the_nearest_step(self):
        half = math.radians(-30) / 2
        self.props[1].update(translation=[4, 1, 7], scale=[2] * 3,
                             rotation=[0, math.sin(half), 0, math.cos(half)])
        self.assertEqual(self.stored(), [FIRST, instance(1, (4, 1, 7), 2, 256 - 21)])

    def test_deleted(self):
        del self.tops[0]
        self.assertEqual(self.stored(), [SECOND])

    def test_copied(self):
        nodes = self.json["nodes"]
        children = [dict(nodes[each]) for each in self.props[0]["children"]]
        nodes += children
        self.add_node({**self.props[0], "translation": [9, 0, 0],
                       "children": [*range(len(nodes) - len(children), len(nodes))]})
        self.assertEqual(self.stored(), [FIRST, SECOND, instance(0, (9, 0, 0), turn=64)])

    def test_a_prop_that_leans_or_comes_apart_is_refused(self):
        self.props[1]["rotation"] = [0.6, 0, 0, 0.8]
        self.assertRefused("only about the upright axis")
        del self.props[1]["rotation"]
        self.json["nodes"][self.props[1]["children"][0]]["translation"] = [0, 1, 0]
        self.assertRefused("the rest of the prop ba001f")

    def test_a_prop_that_was_not_found_cannot_move(self):
        layout = dat_members(self.original.read_bytes())[0][1]
        self.start(self.write("r101.dat", dat([("r101.ly2", layout)])))
        self.glb = EditableGlb(next(self.work.rglob("r101.ly2.glb")))
        self.glb.json["nodes"].reverse()
        self.assertNoEdit()
        self.glb.json["nodes"][0]["translation"] = [4, 1, 7]
        self.assertRefused("only an empty", "--ignore placements")
