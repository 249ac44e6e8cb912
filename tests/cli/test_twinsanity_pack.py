"""Pictures, models and members go back into Crash Twinsanity's files."""

import struct

import numpy
from PIL import Image

from support import Glb, indices, rgba
from support.packing import EditableGlb, PackTest, differences, paint, set_indices, triangles
from support.surface import assert_same_surface, corners_of, edit_mesh
from support.twinsanity import (DEMO, EXTRA, MATERIALS, MESHES, MODELS, OGIS, SKINS, TRIANGLE,
                                batch, batches_of, floats, index, items_of, joint, material, matrix,
                                members_of, mesh, mip_level, model, node, ogi, rm2, section, shader,
                                skin, sm2, texture, words)

MOLE = "objects/MOLE.glb"


def changed_items(old, new):
    old, new = items_of(old), items_of(new)
    assert list(old) == list(new)
    return {path: new[path] for path in old if old[path] != new[path]}


def grid(side, random=None):
    """Points and faces of a square, of which `random` leaves out and turns over some."""
    points = numpy.array([(x, 0, z) for z in range(side) for x in range(side)], "f4") / 8
    firsts = numpy.array([z * side + x for z in range(side - 1) for x in range(side - 1)])
    faces = numpy.vstack([firsts[:, None] + [0, side, 1], firsts[:, None] + [1, side, side + 1]])
    if random:
        points[:, 1] = random.integers(0, 64, len(points)) / 64
        faces = random.permutation(faces)[:random.integers(1, len(faces))]
        faces[:len(faces) // 9] = faces[:len(faces) // 9, ::-1]
    return points, faces


def replace_with(points, faces, random=None):
    def change(arrays):
        for name in set(arrays) - {"indices", "material"}:
            arrays[name] = arrays[name][[0] * len(points)]
        arrays.update(POSITION=points, indices=faces)
        if random:
            arrays["TEXCOORD_0"] = random.integers(-512, 512, (len(points), 2)) / 256
            arrays["COLOR_0"][:, :3] = random.integers(0, 2, (len(points), 3))
        if random and "JOINTS_0" in arrays:
            arrays["JOINTS_0"] = [random.permutation(7)[:4] for _ in points]
            arrays["WEIGHTS_0"] = [random.permutation([0.5, 0.375, 0.125, 0]) for _ in points]
    return change


def stretch(arrays):
    arrays["POSITION"] *= [1, 8, 1]


class Pictures(PackTest):
    def test_only_the_texels_above_the_edit_change_in_every_level(self):
        self.start(DEMO, "--only", "*7d000002.png")
        set_indices(next(self.work.rglob("*.png")),
                    {(x, y): 7 for x in range(8) for y in range(8)})
        old, new = (members_of(each) for each in (DEMO, self.pack()))
        name = "Levels\\Island\\cove.sm2"
        self.assertEqual({**new, name: b""}, {**old, name: b""})
        ((path, item),) = changed_items(old[name], new[name]).items()
        for level in range(4):
            expected = mip_level(items_of(old[name])[path], level)
            expected[-(8 >> level):, :8 >> level] = 7
            self.assertSame(mip_level(item, level), expected)

    def test_a_chunk_and_its_palette(self):
        original = EXTRA / "pal/cove.rm2"
        path = self.start(original) / "textures/7d000001.png"
        paint(path, {(3, 4): (255, 1, 101, 255)})
        expected = rgba(path)
        expected[4, 3] = 255, 0, 100, 255
        self.assertEqual(list(changed_items(original.read_bytes(), self.pack().read_bytes())),
                         [(11, 0, 0x7D000001)])
        self.assertSame(rgba(self.read_back() / "textures/7d000001.png"), expected)

    def test_every_size_comes_back_with_all_its_levels(self):
        original = EXTRA / "pal/cove.rm2"
        path = self.start(original) / "textures/7d000001.png"
        with Image.open(path) as picture:
            palette = picture.getpalette()
        for width, height in [(16, 16), (16, 32), (32, 8), (32, 16), (32, 32), (32, 64), (64, 16),
                              (64, 32), (128, 16), (128, 32), (128, 64), (128, 128), (128, 256)]:
            cells = numpy.random.default_rng(width).integers(0, 256, (4, 4), "u1")
            cells = cells[:height // 16 or 1, :width // 16]
            picture = Image.fromarray(cells, "P").resize((width, height))
            picture.putpalette(palette)
            picture.save(path)
            ((_, item),) = changed_items(original.read_bytes(), self.pack().read_bytes()).items()
            self.assertSame(rgba(self.read_back() / "textures/7d000001.png"), rgba(path))
            for level in range(1, item[0xC]):
                self.assertSame(mip_level(item, level),
                                mip_level(item, 0)[::1 << level, ::1 << level])
        picture.resize((256, 256)).save(path)
        self.assertRefused("256x256", "the game's sizes are 16x16, 16x32", "128x256")

    def test_texels_that_look_alike_keep_their_bytes(self):
        old = texture([[(128, 200, 3, 128), (127, 200, 3, 128)]])
        paint(self.start(self.write("a.texture", old)).with_suffix(".texture.png"),
              {(1, 0): (255, 255, 8, 255)})
        self.assertEqual(differences(old, self.pack().read_bytes()), [0xE4 + 6])

    def test_random_indices_come_back(self):
        for seed in range(4):
            random = numpy.random.default_rng(seed)
            path = self.start(EXTRA / "pal/icons.psm") / "island.png"
            set_indices(path, {(int(x), int(y)): int(random.integers(256))
                               for x, y in random.integers(0, 16, (40, 2))})
            self.pack()
            self.assertSame(indices(self.read_back() / "island.png"), indices(path))

    def test_an_edit_of_the_screen_goes_to_the_tiles_under_it(self):
        original = self.write("a.psm", members_of(DEMO)["Extras\\sunset.psm"])
        path = self.start(original) / "screen.png"
        paint(path, {(127, 300): (0, 200, 0, 255), (128, 300): (0, 0, 200, 255)})
        size = original.stat().st_size // 8
        changed = differences(original.read_bytes(), self.pack().read_bytes())
        self.assertEqual({at // size for at in changed}, {4, 5})
        self.assertSame(rgba(self.read_back() / "screen.png"), rgba(path))

    def test_the_xboxs_blocks_and_pixels(self):
        original = EXTRA / "xbox/icons.psm"
        folder = self.start(original)
        for name in "island.png", "bricks.png":
            paint(folder / name, {(x, y): (255, 0, 0, 255) for x in range(4) for y in range(4)})
        self.assertLessEqual(len(differences(original.read_bytes(), self.pack().read_bytes())),
                             16 * 3 + 8)
        for name in "island.png", "bricks.png":
            self.assertSame(rgba(self.read_back() / name), rgba(folder / name))


class Members(PackTest):
    def test_items_of_any_size_leave_exact_tables(self):
        original = EXTRA / "ntsc/cove.rm2"
        for seed in range(4):
            random = numpy.random.default_rng(seed)
            folder = self.start(original, command="extract")
            for name in random.choice([each for each in self.outputs(folder)
                                       if not each.startswith("code")], 6):
                (folder / name).write_bytes(b"x" * random.integers(0, 3) ** 7)
            items_of(self.pack("--ignore", "unreadable").read_bytes())
            again = self.read_back(command="extract")
            for name in self.outputs(folder):
                path = again / name
                self.assertEqual(path.read_bytes() if path.exists() else b"",
                                 (folder / name).read_bytes())

    def test_an_empty_entry_with_a_false_offset_keeps_it_until_it_is_filled(self):
        old = bytearray(section({11: b"", 8: b"", 9: b"", 7: {0: {1: b"abc"}}}))
        old[24:28] = old[36:40] = words(0)
        folder = self.start(self.write("a.rm2", old), command="extract")
        (folder / "particles.bin").write_bytes(b"new")
        new = self.pack().read_bytes()
        self.assertEqual(new[12:60], words(63, 0, 11, 60, 3, 8, 0, 0, 9, 63, 51, 7))
        self.assertEqual(new[60:], b"new" + old[60:])

    def test_a_damaged_chunk_takes_no_new_sizes(self):
        self.original = self.write("a.rm2", rm2(more={8: b"abc", 9: b"abc"})[:-1])
        self.write("work/a.rm2/particles.bin", b"longer")
        self.assertRefused("tables are damaged")

    def test_the_archive_closes_up_and_shared_bytes_are_left_to_their_other_owner(self):
        self.write("CRASH.BH", index(("c", 6, 2), ("a", 0, 3), ("b", 3, 3), ("d", 7, 1),
                                     ("e", 0, 0)))
        folder = self.start(self.write("CRASH.BD", b"aaabbbcd"), command="extract")
        for name, content in ("a", b"A"), ("d", b"DD"), ("e", b"E"):
            (folder / name).write_bytes(content)
        self.assertEqual(self.pack().read_bytes(), b"AbbbcdDDE")
        self.assertEqual((self.out / "CRASH.BH").read_bytes(),
                         index(("c", 4, 2), ("a", 0, 1), ("b", 1, 3), ("d", 6, 2), ("e", 8, 1)))


class Models(PackTest):
    def test_shuffled_vertices_are_no_edit(self):
        glb = EditableGlb(self.start(EXTRA / "pal/cove.sm2") / "level.glb")
        glb.shuffle(numpy.random.default_rng(1))
        glb.save()
        self.assertNoEdit()

    def test_one_moved_vertex_changes_only_its_own_bytes(self):
        def nudge(arrays):
            side = numpy.abs(arrays["TEXCOORD_0"] - [1 / 3, 0.5]).sum(axis=1).argmin()
            arrays["POSITION"][side, 0] += 1 / 64

        for edition in "pal", "ntsc":
            for number in range(3):  # a rigid part, another, and the skin
                original = EXTRA / edition / "cove.rm2"
                path = self.start(original) / MOLE
                edit_mesh(path, number, nudge)
                changed = differences(original.read_bytes(), self.pack().read_bytes())
                self.assertLessEqual(len(changed), 2 * 4 + 8)  # in two strips, and in the box
                assert_same_surface(corners_of(self.read_back() / MOLE), corners_of(path))

    def test_a_skin_that_outgrows_its_grid_gets_another_and_keeps_its_size(self):
        original = EXTRA / "pal/cove.rm2"
        path = self.start(original) / MOLE
        edit_mesh(path, 2, stretch)
        edit_mesh(path, 3, stretch)
        self.assertEqual(self.pack().stat().st_size, original.stat().st_size)
        again = Glb(self.read_back() / MOLE)
        for first, second in zip(again.primitives(), Glb(path).primitives(), strict=True):
            numpy.testing.assert_allclose(again.accessor(first["attributes"]["POSITION"]),
                                          Glb(path).accessor(second["attributes"]["POSITION"]),
                                          atol=2e-4)
        item = changed_items(original.read_bytes(), self.pack().read_bytes())[10, OGIS, 0x40]
        self.assertAlmostEqual(struct.unpack_from("<f", item, 36)[0], 8 * 1.46, places=2)

    def test_morph_targets_take_a_new_factor_where_they_need_one(self):
        glb = EditableGlb(self.start(EXTRA / "pal/cove.rm2") / MOLE)
        target = glb.primitives()[3]["targets"][1]
        offsets = glb.accessor(target["POSITION"]) + numpy.array([2, -0.01, 0], "f4")
        target["POSITION"] = glb.add(offsets)
        glb.save()
        self.pack()
        again = Glb(self.read_back() / MOLE)
        numpy.testing.assert_allclose(
            again.accessor(again.primitives()[3]["targets"][1]["POSITION"]), offsets, atol=1e-3)

    def test_a_skin_takes_no_material_that_would_hang_the_game(self):
        path = self.start(EXTRA / "pal/cove.rm2") / MOLE
        fur, gear = (Glb(path).names("materials").index(name) for name in ("fur", "gear"))
        edit_mesh(path, 0, lambda arrays: arrays.update(material=fur))
        self.pack()
        self.assertIn("is made for skins", self.result.stderr)
        edit_mesh(path, 2, lambda arrays: arrays.update(material=gear))
        self.assertRefused("skin_7d040001", "would hang the game")

    def test_random_surfaces_come_back_from_strips_and_batches(self):
        for seed in range(6):
            random = numpy.random.default_rng(seed)
            original = EXTRA / ("pal", "ntsc")[seed % 2] / "cove.rm2"
            path = self.start(original) / MOLE
            for number in 0, 2:
                edit_mesh(path, number, replace_with(*grid(3 + 3 * seed, random), random))
            changed = changed_items(original.read_bytes(), self.pack().read_bytes())
            self.assertLessEqual({each[:2] for each in changed}, {(11, 2), (11, 4), (10, OGIS)})
            for item, is_skin in (changed[11, 2, 0x7D020001], 0), (changed[11, 4, 0x7D040001], 1):
                self.assertLessEqual(max(batches_of(item, is_skin)[0]), 38)
            names = "POSITION", "TEXCOORD_0", "NORMAL", "COLOR_0"
            assert_same_surface(corners_of(self.read_back() / MOLE, names), corners_of(path, names))

    def level(self, root=None, **graphics):
        self.write("a.rm2", rm2())
        lists = {{"materials": MATERIALS, "models": MODELS, "meshes": MESHES}[name]: items
                 for name, items in graphics.items()}
        return self.start(self.write("a.sm2", sm2(root, lists))) / "level.glb"

    def changes(self):
        return changed_items(self.original.read_bytes(), self.pack().read_bytes())

    def test_a_surface_past_one_packet_becomes_two_parts_in_every_mesh_that_uses_it(self):
        path = self.level(meshes={1: mesh(1, 1), 2: mesh(1, 5), 3: mesh(9, 1)})
        edit_mesh(path, 0, replace_with(*grid(135)))
        changed = self.changes()
        parts = batches_of(changed[6, MODELS, 1])
        self.assertEqual((len(parts), changed[6, MESHES, 1], changed[6, MESHES, 2]),
                         (2, mesh(1, 1, 1), mesh(1, 5, 5)))
        self.assertNotIn((6, MESHES, 3), changed)
        self.assertLess(sum(map(sum, parts)), 1.2 * 2 * 134 ** 2)  # the strips are long

    def test_another_meshs_material_becomes_a_new_part_and_a_deleted_one_draws_nothing(self):
        path = self.level(node([(1, matrix()), (2, matrix())], children=[]),
                          materials={1: material("a", shader()), 2: material("b", shader(2))},
                          models={1: model(batch(TRIANGLE)), 2: model(batch(TRIANGLE))},
                          meshes={1: mesh(1, 1), 2: mesh(2, 2)})
        edit_mesh(path, 0, lambda arrays: arrays.update(material=1))
        changed = self.changes()
        self.assertEqual((changed[6, MESHES, 1], batches_of(changed[6, MODELS, 1])),
                         (mesh(1, 1, 2), [[3], [3]]))
        again = Glb(self.read_back() / "level.glb")
        self.assertEqual((again.triangle_count(), again.names("materials")), (2, ["a", "b"]))
        self.assertIn("NORMAL", again.primitives()[0]["attributes"])

    def test_parts_that_were_left_alone_keep_their_bytes(self):
        kept = model(batch(TRIANGLE, light=(1, 2, 3, 4)))[4:]
        path = self.level(materials={1: material("a", shader()), 2: material("b", shader())},
                          models={1: words(2) + model(batch(TRIANGLE), extra=b"xyz")[4:] + kept},
                          meshes={1: mesh(1, 1, 2)})
        edit_mesh(path, 0, replace_with(*grid(3)))
        self.assertTrue(self.changes()[6, MODELS, 1].endswith(b"xyz" + kept))

    def test_a_joint_between_strips_is_not_pulled_open(self):
        points = TRIANGLE + [(0, 0, 3), (5, 0, 0), (5, 0, 0), (5, 1, 0), (5, 0, 1)]
        path = self.level(models={1: model(batch(points))})
        edit_mesh(path, 0, stretch)
        self.pack()
        self.assertEqual(triangles(self.read_back() / "level.glb"), triangles(path))

    def test_a_culling_box_grows_in_the_space_that_it_is_in(self):
        place = [(1, matrix(at=(0, 4, 0)))]
        for low in 0, 4:
            path = self.level(node(place, children=[], box=(0, low, 0, 9, 1, low + 2, 3, 1)))
            edit_mesh(path, 0, stretch)
            self.assertIn(floats(0, low, 0, 9 + 14, 1, low + 16, 3, 1), self.changes()[0,])
        edit_mesh(path, 0, stretch)
        self.pack()
        self.assertIn("1 placements now reach far out of their cells", self.result.stderr)

    def test_a_sheared_copy_goes_back_through_its_matrix(self):
        path = self.level(node([(1, matrix(x=(-1, 0, 0), y=(1, 1, 0)))], children=[]))
        edit_mesh(path, 0, stretch)
        self.pack()
        self.assertEqual(triangles(self.read_back() / "level.glb"), triangles(path))

    def test_deleted_meshes_of_every_kind_stay_in_the_file_and_draw_nothing(self):
        glb = EditableGlb(self.start(EXTRA / "pal/cove.rm2") / MOLE)
        for each in glb.json["nodes"]:
            if each.get("mesh", 0) > 0:
                del each["mesh"]
                each.pop("skin", None)
        glb.save()
        self.assertEqual(batches_of(self.changes()[11, SKINS, 0x7D040001], True), [[3]])
        self.assertEqual(Glb(self.read_back() / MOLE).names("meshes"), glb.names("meshes")[:1])

    def test_a_fourth_influence_is_dropped_only_when_asked(self):
        def spread(arrays):
            arrays["JOINTS_0"][:], arrays["WEIGHTS_0"][:] = [1, 2, 3, 4], [0.2, 0.1, 0.3, 0.4]

        edit_mesh(self.start(EXTRA / "pal/cove.rm2") / MOLE, 2, spread)
        self.assertRefused("the game takes three", "Limit Total")
        self.pack("--approximate")
        again = EditableGlb(self.read_back() / MOLE)
        self.assertSame(again.get(again.primitives()[2], "JOINTS_0")[0], [4, 3, 1, 0])
        numpy.testing.assert_allclose(again.get(again.primitives()[2], "WEIGHTS_0")[0],
                                      [4 / 9, 3 / 9, 2 / 9, 0], atol=1e-4)

    def test_a_bare_model(self):
        path = self.start(EXTRA / "bare/hat.model").with_suffix(".model.glb")
        edit_mesh(path, 0, replace_with(*grid(4)))
        self.pack()
        self.assertEqual(triangles(self.read_back().with_suffix(".model.glb")), triangles(path))


class Refusals(PackTest):
    def test_what_cannot_go_back_says_why(self):
        def far_uvs(arrays):
            arrays["TEXCOORD_0"] += 17

        for name, asset, number, change, phrase in (
                ("pal/cove.sm2", "/level.glb", -1, stretch, "edit that object's own GLB"),
                ("xbox/cove.rmx", "/" + MOLE, 0, stretch, "the Xbox's models"),
                ("pal/cove.rm2", "/" + MOLE, 2, far_uvs, "within 15 of the origin"),
                ("bare/body.skin", ".glb", 0, replace_with(*grid(3)), "only with its skeleton")):
            with self.subTest(phrase):
                edit_mesh(self.work / (self.start(EXTRA / name).name + asset), number, change)
                self.assertRefused(phrase)

    def test_too_many_bones(self):
        code = {OGIS: {1: ogi([joint(0xFF)] + [joint(k) for k in range(70)], skin_id=1)}}
        path = self.start(self.write("a.rm2", rm2(code, {SKINS: {1: skin(TRIANGLE)}})))
        edit_mesh(path / "objects/BOX.glb", 0,
                  lambda arrays: arrays.update(JOINTS_0=[[63, 0, 0, 0]] * 3))
        self.assertRefused("joint_63", "only the first 63", "BOX.glb")

    def test_two_meshes_of_one_model_cannot_differ(self):
        root = node([(1, matrix()), (2, matrix())], children=[])
        path = self.start(self.write("a.sm2", sm2(root, {MESHES: {1: mesh(1, 1), 2: mesh(1, 1)}})))
        edit_mesh(path / "level.glb", 0, stretch)
        edit_mesh(path / "level.glb", 1, replace_with(*grid(2)))
        self.assertRefused("graphics/models/0001.model", "edit only one of them")
