"""Edited models go back into TMD files."""

import io

import numpy
from PIL import Image

from support import indices
from support.models import ModelTest
from support.packing import EditableGlb, differences
from support.tmd import FOLDER, objects, packet, placed_tim, textured, tmd

RED = packet(0, 0x20, colours=[(255, 0, 0)], indices=(0, 0, 1, 2))
LAMP = packet(1, 0x21, colours=[(9, 9, 9)], indices=(1, 3, 2))


class Packing(ModelTest):
    def packed(self):
        return (self.out / self.original.name).read_bytes()

    def test_the_samples_come_out_of_the_writer_unchanged(self):
        (tally,) = (line for line in self.json_lines("check", FOLDER)
                    if line["type"] == "tally" and line["format"] == "ps1-tmd")
        self.assertEqual(tally["rewritten"], 1)

    def test_moved_vertices_change_nothing_else(self):
        for original, start in ((FOLDER / "WELL.TMD", 0), (FOLDER / "STAGE.BIN", 16)):
            self.open(original)
            for primitive in self.json["meshes"][0]["primitives"]:
                self.glb.set(primitive, "POSITION", self.glb.get(primitive, "POSITION") * 2)
            self.pack()
            old, new = (objects(data[start:]) for data in (original.read_bytes(), self.packed()))
            self.assertSame(new[0][0], 2 * numpy.array(old[0][0]))
            self.assertEqual((new[0][1:], new[1]), (old[0][1:], old[1]))
            self.assertLessEqual(len(differences(original.read_bytes(), self.packed())), 6 * 24)

    def test_a_vertex_that_two_materials_share_may_be_split(self):
        self.open(self.write("a.tmd", tmd(RED, LAMP)))
        self.glb.set(self.first, "POSITION", self.glb.get(self.first, "POSITION") + 5)
        self.assertComesBack()
        self.assertEqual(objects(self.packed())[0][0], [
            (5, -5, -5), (10, 0, 0), (0, 20, 0), (10, 20, 0), (15, -5, -5), (5, 15, -5)])
        self.assertEqual(self.packed()[36:40], b"\3\0\0\0")

    def test_objects_that_shared_their_vertices_part(self):
        self.open(self.write("a.tmd", tmd(RED, copies=2, address=0x80010000)))
        self.glb.set(self.first, "POSITION", self.glb.get(self.first, "POSITION") * 2)
        self.assertComesBack()
        self.assertEqual(self.packed()[4], 0)

    def test_one_colour_stays_in_place_and_several_change_the_kind(self):
        self.open(self.write("a.tmd", tmd(RED, LAMP)))
        self.glb.set(self.first, "COLOR_0", numpy.array([[0, 1, 0]] * 3, "<f4"))
        self.pack()
        self.assertEqual(differences(self.original.read_bytes(), self.packed()), [44, 45])
        for primitive in self.glb.primitives():
            self.glb.set(primitive, "COLOR_0", numpy.eye(3, dtype="<f4"))
        self.pack()
        self.assertEqual([each[:16].hex(" ", 4) for each in objects(self.packed())[0][2]],
                         ["06050420 ff000020 00ff0000 0000ff00",
                          "06050131 ff000031 00ff0000 0000ff00"])

    def test_paint_on_a_lit_textured_face_is_refused(self):
        self.open(self.write("a.tmd", tmd(textured(5, 0), RED)))
        self.glb.set(self.first, "COLOR_0", numpy.eye(3, dtype="<f4"))
        self.assertRefused("faces whose material has no room")

    def test_new_normals_make_a_flat_face_smooth(self):
        self.open(self.write("a.tmd", tmd(RED)))
        self.glb.set(self.first, "NORMAL", numpy.eye(3, dtype="<f4"))
        back = self.come_back()
        self.assertSame(back.get(back.primitives()[0], "NORMAL"), numpy.eye(3))
        self.assertEqual(objects(self.packed())[0][2][0][:4], bytes([6, 4, 0, 0x30]))

    def wide(self):
        """A picture of two pages, 512x4, with two palettes."""
        self.write("game/a.tim", placed_tim(0, (320, 0, 128, 4, [0] * 512),
                                            (0, 480, 16, 2, list(range(1, 33)))))
        self.write("game/a.tmd", tmd(textured(5, 0x7840)))
        self.open(self.folder / "game")

    def set_uvs(self, *uvs):
        self.glb.set(self.first, "TEXCOORD_0", numpy.array(uvs, "<f4"))

    def test_uvs_go_back_and_may_change_page(self):
        self.wide()
        self.set_uvs((0, 0), (0.25, 0), (0, 1))
        self.assertEqual((self.pack() / "a.tmd").read_bytes(),
                         tmd(textured(5, 0x7840, [(0, 0), (128, 0), (0, 3)])))
        self.set_uvs((0.75, 0), (1, 0), (0.75, 1))
        self.assertEqual((self.pack() / "a.tmd").read_bytes(),
                         tmd(textured(6, 0x7840, [(128, 0), (255, 0), (128, 3)])))
        self.set_uvs((0.25, 0), (1, 0), (0.75, 1))
        self.assertRefused("no one page")
        self.set_uvs((0, 0), (2, 0), (0, 1))
        self.assertRefused("cannot repeat")

    def repaint(self, colour):
        image = self.json["images"][0]
        picture = Image.open(io.BytesIO(self.glb.view(image["bufferView"]))).convert("RGBA")
        picture.putpixel((1, 0), colour)
        saved = io.BytesIO()
        picture.save(saved, "PNG")
        image["bufferView"] = self.glb.add_view(saved.getvalue())

    def test_paint_within_the_model_goes_into_the_tim_by_its_palette(self):
        self.wide()
        self.repaint((20 << 3 | 20 >> 2, 0, 0, 255))
        self.pack()
        self.assertEqual(self.outputs(), ["game/a.tim"])
        self.assertEqual(indices(self.read_back() / "a.tim.png")[0, :3].tolist(), [0, 3, 0])

    def test_paint_on_a_picture_with_another_files_palette_is_refused(self):
        self.write("game/a.tim", placed_tim(0, (320, 0, 2, 2, [0] * 4), (0, 0, 16, 1, [1] * 16)))
        self.write("game/b.tim", placed_tim(0, (640, 0, 2, 2, [0] * 4), (0, 480, 16, 1, [2] * 16)))
        self.write("game/a.tmd", tmd(textured(5, 0x7800)))
        self.open(self.folder / "game")
        self.glb.shuffle(numpy.random.default_rng(1))
        self.assertNoEdit()
        self.repaint((255, 255, 255, 255))
        self.assertRefused("put together from several")

    def test_new_faces_of_every_material_keep_their_looks(self):
        self.open(FOLDER / "WELL.TMD")
        polygons = self.json["meshes"][0]["primitives"]
        for primitive in polygons:
            self.glb.set_faces(primitive, self.glb.faces(primitive)[1:])
        self.pack()
        back = EditableGlb(self.read_back("--with", FOLDER).with_suffix(".TMD.glb"))

        def corners(glb, primitives):
            return sorted(numpy.concatenate(
                [glb.get(each, name)[face].round(2).ravel() for name in sorted(each["attributes"])
                 if name != "NORMAL"]).tolist() for each in primitives for face in glb.faces(each))

        self.assertEqual(corners(back, back.json["meshes"][0]["primitives"]),
                         corners(self.glb, polygons))
        old, new = objects(self.original.read_bytes()), objects(self.packed())
        self.assertEqual((new[0][0], new[1]), (old[0][0], old[1]))
        modes = [each[3] for each in new[0][2]]
        self.assertEqual(modes, sorted(modes))

    def test_a_model_within_another_file_cannot_grow(self):
        self.open(self.write("a.bin", bytes(8) + tmd(RED, LAMP) + b"rest"))
        self.glb.set(self.first, "POSITION", self.glb.get(self.first, "POSITION") + 5)
        self.assertRefused("needs 128 bytes, and within this file it has 112")
        self.open(self.original)
        self.json["meshes"][0]["primitives"].pop()
        self.assertComesBack()
        self.assertEqual(self.packed()[8 + 96:], bytes(16) + b"rest")

    def test_lines_and_sprites_move_and_lines_may_be_left_out(self):
        self.open(FOLDER / "WELL.TMD")
        marks = self.json["meshes"][1]["primitives"]
        old = list(marks)
        del marks[0]
        self.assertNoEdit()
        marks[:] = old
        for primitive in marks:
            self.glb.set(primitive, "POSITION", self.glb.get(primitive, "POSITION") + 1)
        self.pack()
        self.assertEqual(objects(self.packed())[1][0],
                         [(-99, -241, -1), (1, -241, -1), (1, -161, -1)])
        self.glb.set(marks[1], "POSITION", self.glb.get(marks[1], "POSITION") * 2)
        self.assertRefused("a sprite can only be moved")

    def test_what_is_too_large_is_refused(self):
        self.open(self.write("a.tmd", tmd(RED)))
        self.glb.set(self.first, "POSITION", self.glb.get(self.first, "POSITION") * 2000)
        self.assertRefused('the mesh "object0"', "40000 units out")
