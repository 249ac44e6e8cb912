"""Edited meshes go back into WMB4 models and scenery."""

import shutil

import numpy

from support import Glb, TrowelTest
from support.packing import differences
from support.platinum import EXTRA, Wmb, dat_members, skinned_wmb
from support.surface import assert_same_surface, corners_of, edit_mesh

POSTS = [f"post_{kind}.wmb" for kind in ("00107", "10307", "00137", "00337", "10337", "console")]


def scatter(chance, vertex_count, triangle_count, bone_count):
    """A change that puts random triangles in place of the mesh's."""
    def change(arrays):
        for name in arrays.keys() - {"indices", "material"}:
            arrays[name] = chance.uniform(0.05, 1, (vertex_count, arrays[name].shape[1]))
        arrays["NORMAL"] -= 0.5
        arrays["NORMAL"] /= numpy.linalg.norm(arrays["NORMAL"], axis=1, keepdims=True)
        del arrays["TANGENT"]
        if "JOINTS_0" in arrays:
            arrays["JOINTS_0"] = chance.integers(bone_count, size=(vertex_count, 4))
            arrays["WEIGHTS_0"] /= arrays["WEIGHTS_0"].sum(axis=1, keepdims=True)
        first = numpy.arange(triangle_count)[:, None] * vertex_count // triangle_count
        arrays["indices"] = (first + [0, 1, 2]) % vertex_count
    return change


def drop_a_triangle(arrays):
    arrays["indices"] = numpy.delete(arrays["indices"], 14, axis=0)


def raise_a_vertex(arrays):
    arrays["POSITION"][8, 1] = 7


def chain_of(count):
    return skinned_wmb([(id, id - 1, (0, id, 0)) for id in range(count)])


class Remodel(TrowelTest):
    def glb_of(self, original, *options):
        shutil.rmtree(self.out, ignore_errors=True)
        self.convert(original, *options)
        return next(self.out.rglob("*.glb"))

    def pack(self, original, **options):
        shutil.rmtree(self.folder / "mod", ignore_errors=True)
        self.messages = self.trowel("pack", original, self.out, "-o", "mod", **options).stderr
        return self.folder / "mod" / original.name

    def round_trip(self, original, change, mesh=0, options=(), **wanted):
        """Checks that the edit comes back from a fresh conversion, and gives the new bytes."""
        path = self.glb_of(original, *options)
        edit_mesh(path, mesh, change)
        expected = corners_of(path, **wanted)
        new = self.pack(original)
        assert_same_surface(corners_of(self.glb_of(new, *options), **wanted), expected, 0.01)
        return new.read_bytes()

    def test_a_moved_vertex_changes_its_own_bytes_and_the_boxes(self):
        for name in POSTS:
            old = (EXTRA / name).read_bytes()
            new = self.round_trip(EXTRA / name, raise_a_vertex)
            self.assertEqual(len(new), len(old))
            self.assertLess(sum(a != b for a, b in zip(old, new)), 4 + 2 * 24)
            self.assertEqual(Wmb(new).box[1::3], (3.5625, 3.5625))  # with the shadow's vertex

    def test_every_attribute_changes_in_place(self):
        def change(arrays):
            arrays["NORMAL"][8] = (0, -0.6, 0.8)
            arrays["TANGENT"][8] = (-1, 0, 0, -1)
            arrays["TEXCOORD_0"][8] = arrays["TEXCOORD_1"][8] = (-4.5, 0.001)
            arrays["COLOR_0"][8] = (0.5, 0, 1, 0.2)
            if "JOINTS_0" in arrays:
                arrays["JOINTS_0"][8], arrays["WEIGHTS_0"][8] = (1, 0, 0, 0), (0.6, 0.4, 0, 0)

        for name in ("post_10337.wmb", "post_console.wmb"):
            new = self.round_trip(EXTRA / name, change, attributes=(
                "POSITION", "NORMAL", "TANGENT", "TEXCOORD_0", "TEXCOORD_1", "COLOR_0"))
            self.assertEqual(len(new), (EXTRA / name).stat().st_size)

    def test_random_triangles_come_back_in_every_vertex_format(self):
        chance = numpy.random.default_rng(1)
        for name in POSTS:
            old = Wmb((EXTRA / name).read_bytes())
            new = Wmb(self.round_trip(EXTRA / name, scatter(chance, 30, 25, 2)))
            self.assertEqual((new.bones, new.materials, new.lists[0][1]),
                             (old.bones, old.materials, old.lists[0][1]))
        for name in ("xbox.dat", "game.cpk"):  # strips; and scenery, three containers deep
            original = EXTRA / name
            self.glb_of(original)
            path = next(each for each in self.out.rglob("*.glb")
                        if each.name in ("post.wmb.glb", "r100.scr.glb"))
            edit_mesh(path, 0, scatter(chance, 90, 80, 2))
            expected = corners_of(path)
            self.glb_of(self.pack(original))
            assert_same_surface(corners_of(path), expected, 0.01)

    def test_the_shadow_follows_new_faces(self):
        original = EXTRA / "post_10337.wmb"
        new = Wmb(self.round_trip(original, drop_a_triangle))
        self.assertEqual(new.lists[3], new.lists[0][:1])
        self.assertEqual(new.meshes, [[[0], [], [], [0], [0]], [[1], [], [], [], [1]]])
        edit_mesh(self.glb_of(original, "--all-lods"), 0, drop_a_triangle)
        new = Wmb(self.pack(original).read_bytes())
        self.assertEqual(new.lists[3], new.lists[0][:1])

    def test_vertices_that_were_left_alone_keep_their_bytes_in_a_new_batch(self):
        def vertices(model, group):
            start, _, _, _, count, _, _ = model.groups[group]
            return {model.data[at:at + 32] for at in range(start, start + 32 * count, 32)}

        new = Wmb(self.round_trip(EXTRA / "post_10307.wmb", drop_a_triangle))
        self.assertLess(vertices(new, 1), vertices(new, 0))

    def test_a_mesh_takes_another_material(self):
        new = self.round_trip(EXTRA / "post_00137.wmb", lambda arrays: arrays.update(material=0), 1)
        self.assertEqual((Wmb(new).lists[0][1][2], Wmb(new).meshes[1][4]), (0, [0]))

    def test_materials_keep_their_names_when_one_falls_out_of_use(self):
        self.round_trip(EXTRA / "post_00137.wmb", lambda arrays: arrays.update(material=1))
        self.assertEqual(Glb(self.out / "post_00137.wmb.glb").names("materials"),
                         ["material1_ois01_sbxeX"])

    def test_a_bone_outside_the_old_set_gets_a_new_one(self):
        new = Wmb(self.round_trip(self.write("a.wmb", chain_of(3)),
                                  lambda arrays: arrays["JOINTS_0"][0].put(0, 2)))
        self.assertEqual(sorted(new.bone_sets[new.lists[0][0][3]]), [1, 2])

    def test_bone_sets_are_split_at_48(self):
        change = scatter(numpy.random.default_rng(2), 900, 800, 200)
        new = Wmb(self.round_trip(self.write("a.wmb", chain_of(200)), change))
        self.assertEqual(max(map(len, new.bone_sets)), 48)
        self.assertEqual(new.meshes[0][0], list(range(len(new.lists[0]))))
        start, _, _, _, count, _, _ = new.groups[1]
        self.assertEqual({sum(new.data[start + 32 * i + 28:][:4]) for i in range(count)}, {255})

    def test_batches_are_split_at_65535_vertices(self):
        change = scatter(numpy.random.default_rng(3), 66000, 22000, 0)
        new = Wmb(self.round_trip(EXTRA / "post_00107.wmb", change))
        self.assertEqual([batch[3] for batch in new.batches[3:]], [65535, 465])

    def test_cutting_data_stays_and_new_faces_are_refused(self):
        original = EXTRA / "post_cuttable.wmb"
        old, new = original.read_bytes(), self.round_trip(original, raise_a_vertex)
        self.assertEqual(new[0x6C:0x70] + new[-72:], old[0x6C:0x70] + old[-72:])
        edit_mesh(self.glb_of(original), 0,
                  lambda arrays: arrays.update(indices=arrays["indices"][:, ::-1].copy()))
        self.assertFalse(self.pack(original, status=1).exists())
        self.assertIn("cutting data", self.messages)

    def test_with_cutting_data_a_deleted_face_is_collapsed_where_it_lies(self):
        original = EXTRA / "post_cuttable.wmb"
        old, new = original.read_bytes(), self.round_trip(original, drop_a_triangle)
        first = Wmb(old).groups[0][5]
        (at,) = {first + (offset - first) // 6 * 6 for offset in differences(old, new)}
        self.assertEqual(new[at:at + 6], old[at:at + 2] * 3)

    def test_weights_that_the_format_cannot_hold_are_refused(self):
        original = self.write("a.wmb", chain_of(300))
        for joint, message in ((256, "bone256 is number 257, and only a model's first 256 bones"),
                               (300, "no weight on any bone")):
            edit_mesh(self.glb_of(original), 0, lambda arrays: arrays["JOINTS_0"][0].put(0, joint))
            self.assertFalse(self.pack(original, status=1).exists())
            self.assertRegex(self.messages, f"a.wmb.*mesh part: .*{message}")

    def test_an_edit_to_one_model_of_a_room_leaves_the_other_as_it_was(self):
        self.trowel("extract", EXTRA / "game.cpk", "-o", "parts")
        old = dat_members(next(self.folder.rglob("r100.dat")).read_bytes())[0][1]
        new = self.round_trip(self.write("a.scr", old), drop_a_triangle)
        self.assertEqual(new[new.rindex(b"WMB4"):], old[old.rindex(b"WMB4"):])
        self.assertEqual(len(Glb(self.out / "a.scr.glb").json["meshes"]), 4)
