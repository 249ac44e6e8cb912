"""Scenery that is moved, copied or deleted goes back into an SCR as placements."""

import math
import struct

from numpy.testing import assert_allclose

from support.models import ModelTest
from support.packing import triangles
from support.platinum import EXTRA, padded, scr_entries, wmb

POST = (EXTRA / "post_00107.wmb").read_bytes()  # of two meshes
STILL = (0, 0, 0, 1, 1, 1)


def scr(*models):
    """A model is its name, its nine numbers and its bytes. Its unknown bytes repeat its letter."""
    data = bytearray(padded(struct.pack("<4sHHI4x", b"SCR", 6, len(models), 16)
                            + bytes(4 * len(models)), 16))
    for number, (name, place, content) in enumerate(models):
        struct.pack_into("<I", data, 16 + 4 * number, len(data))
        entry = struct.pack("<I64s9f", (len(data) + 140 + 127) // 128 * 128, name, *place)
        data = bytearray(padded(padded(data + entry + name[:1] * 36, 128) + content, 32))
    return bytes(data)


class Placements(ModelTest):
    def setUp(self):
        super().setUp()
        self.models = [(b"crate", (1, 2, 3, *STILL), wmb()), (b"post", (0, 0, 9, *STILL), POST),
                       (b"mirror", (7, 0, 0, 0, 0.5, 0, 1, -2, 1), wmb())]
        self.open(self.write("r100.scr", scr(*self.models)), "r100.scr.glb")
        self.tops = self.json["scenes"][0]["nodes"]
        self.crate, self.post, self.mirror = (self.json["nodes"][each] for each in self.tops)

    def test_moved_changes_only_those_numbers(self):
        self.crate["translation"] = [4, 2, 3]
        self.mirror["translation"] = [7, 1, 0]
        self.models[0] = b"crate", (4, 2, 3, *STILL), wmb()
        self.models[2] = b"mirror", (7, 1, 0, 0, 0.5, 0, 1, -2, 1), wmb()
        self.assertEqual(self.pack().read_bytes(), scr(*self.models))
        self.assertIn("collision", self.result.stdout)

    def test_turned_and_scaled(self):
        self.post.update(rotation=[math.sin(0.2), 0, 0, math.cos(0.2)], scale=[1, 2, 3])
        self.mirror["scale"] = [2, -4, 2]
        entries = scr_entries(self.pack().read_bytes())
        assert_allclose(entries[1][1], [0, 0, 9, 0.4, 0, 0, 1, 2, 3], atol=1e-6)
        assert_allclose(entries[2][1], [7, 0, 0, 0, 0.5, 0, 2, -4, 2], atol=1e-6)

    def test_deleted_and_copied(self):
        del self.tops[0]
        nodes = self.json["nodes"]
        nodes += [dict(nodes[each]) for each in self.post["children"]]
        self.add_node({"name": "post.001", "translation": [5, 0, 0],
                       "children": [len(nodes) - 2, len(nodes) - 1]})
        self.assertEqual(self.pack().read_bytes(),
                         scr(*self.models[1:], (b"post_2", (5, 0, 0, *STILL), POST)))

    def test_a_copy_of_a_model_whose_shadow_was_not_converted(self):
        crate = bytearray(wmb())
        (lists,) = struct.unpack_from("<I", crate, 0x38)
        crate[lists + 24:lists + 32] = crate[lists:lists + 8]
        self.open(self.write("r101.scr", scr((b"crate", (1, 2, 3, *STILL), crate))), "*.scr.glb")
        self.add_node({**self.node, "name": "crate.001", "translation": [5, 0, 0]})
        self.assertEqual(self.pack().read_bytes(), scr((b"crate", (1, 2, 3, *STILL), crate),
                                                       (b"crate_2", (5, 0, 0, *STILL), crate)))

    def test_a_copy_shows_the_edit_of_its_mesh(self):
        self.lift(self.first, 0)
        self.add_node({**self.crate, "translation": [5, 0, 0]})
        entries = scr_entries(self.pack().read_bytes())
        self.assertNotEqual(entries[0][2][:len(wmb())], wmb())
        self.assertEqual(entries[3][2][:len(wmb())], entries[0][2][:len(wmb())])

    def test_what_is_no_placement_becomes_vertices(self):
        self.json["nodes"][self.post["children"][0]]["translation"] = [0, 1, 0]
        self.crate["scale"] = [-1, 1, 1]
        self.assertNotEqual(triangles(self.come_back().path), triangles(self.glb.path))
        entries = scr_entries((self.out / "r100.scr").read_bytes())
        self.assertEqual([each[1] for each in entries], [each[1] for each in self.models])
        self.assertEqual(self.result.stdout.count("new positions"), 2)
