"""Edited models go back into RenderWare's files, and members into GTA's archives."""

import io
import shutil
import struct
from pathlib import Path

import numpy
from PIL import Image

from support import rgba
from support.models import ModelTest
from support.packing import PackTest, differences
from support.renderware import (FOLDER, GEOMETRY, NIGHT, SQUARE, archive, check_sizes, clump,
                                entries, find, geometry, material, native_pieces)

WHITE = (255, 255, 255, 255)
MODELS = [FOLDER / platform / f"{name}.dff" for platform in ("ps2", "pc")
          for name in ("van", "tower", "worm")]


class Models(ModelTest):
    def packed(self):
        data = (self.out / self.original.name).read_bytes()
        check_sizes(data)
        return data

    def grid(self, side):
        """Puts a hilly grid in the first primitive's place, with values that all forms hold."""
        random = numpy.random.default_rng(side)
        x, z = numpy.mgrid[:side, :side].reshape(2, -1)
        for name in list(self.first["attributes"]):
            old = self.glb.get(self.first, name)
            self.glb.set(self.first, name, old[random.integers(len(old), size=side * side)])
        self.glb.set(self.first, "POSITION",
                     (numpy.c_[x, random.integers(4, size=len(x)), z] / 16).astype("<f4"))
        starts = numpy.flatnonzero((x < side - 1) & (z < side - 1))[:, None]
        faces = numpy.r_[starts + [0, 1, side], starts + [side, 1, side + 1]]
        self.glb.set_faces(self.first, random.permutation(faces)[3:])

    def test_a_model_that_was_only_saved_again_is_no_edit(self):
        for original in MODELS:
            self.open(original).shuffle(numpy.random.default_rng(1))
            self.assertNoEdit()

    def test_moved_vertices_are_changed_where_they_lie(self):
        for original in MODELS:
            with self.subTest(original=original):
                self.open(original)
                self.lift(self.first)
                self.assertComesBack()
                changed = differences(original.read_bytes(), self.packed())
                self.assertLess(len(changed), original.stat().st_size / 5)

    def test_uvs_and_colours_go_back_and_the_night_stays(self):
        for platform in ("ps2", "pc"):
            self.open(FOLDER / platform / "tower.dff")
            self.glb.set(self.first, "TEXCOORD_0", self.glb.get(self.first, "TEXCOORD_0") + 2)
            colours = numpy.zeros_like(self.glb.get(self.first, "COLOR_0")) + [0, 1, 0, 1]
            self.glb.set(self.first, "COLOR_0", colours.astype("<f4"))
            back = self.come_back()
            drawn = self.glb.faces(self.first)
            for name in ("COLOR_0", "TEXCOORD_0"):
                self.assertSame(back.get(back.primitives()[0], name)[drawn],
                                self.glb.get(self.first, name)[drawn])
            self.assertEqual(find(self.packed(), *GEOMETRY, 3, NIGHT),
                             find(self.original.read_bytes(), *GEOMETRY, 3, NIGHT))

    def test_new_triangles(self):
        for original in MODELS:
            with self.subTest(original=original):
                self.open(original)
                self.grid(12)
                self.assertComesBack()
                body = find(self.packed(), *GEOMETRY)[0]
                flags, _, count, _, *sphere = struct.unpack_from("<4I4f", find(body, 1)[0])
                for night in find(body, 3, NIGHT):
                    self.assertEqual(len(night), 4 + 4 * count)
                if not flags >> 24:
                    continue
                most = {"van": 66, "tower": 78, "worm": 42}[original.stem]
                piece = next(native_pieces(body))
                self.assertEqual({count for count, _ in piece[:-1]}, {most})
                self.assertLess(sum(count for count, _ in piece), 3.3 * 239)
                steps = {"van": 1024, "tower": 128, "worm": 1}[original.stem]
                places = numpy.concatenate([arrays[0][:, :3] for _, arrays in piece]) / steps
                self.assertLess(numpy.linalg.norm(places - sphere[:3], axis=1).max(),
                                sphere[3] + 1e-4)

    def test_new_faces_keep_the_colours_by_night(self):
        self.open(FOLDER / "ps2/tower.dff")
        self.glb.set_faces(self.first, self.glb.faces(self.first)[1:])
        self.pack()
        old, new = ({(*place[:3], *night) for _, arrays in next(native_pieces(body))
                     for place, night in zip(arrays[0].tolist(), (arrays[2] >> 8).tolist())}
                    for data in (self.original.read_bytes(), self.packed())
                    for body in find(data, *GEOMETRY))
        self.assertEqual(new, old)

    def test_new_weights_bring_the_list_of_bones_up_to_date(self):
        for platform, start in (("ps2", 16), ("pc", 0)):
            self.open(FOLDER / platform / "worm.dff")
            count = len(self.glb.get(self.first, "POSITION"))
            self.glb.set(self.first, "JOINTS_0", numpy.array([[2, 0, 0, 0]] * count, "<u2"))
            self.glb.set(self.first, "WEIGHTS_0", numpy.array([[1, 0, 0, 0]] * count, "<f4"))
            back = self.come_back()
            drawn = back.faces(back.primitives()[0])
            self.assertEqual(set(back.get(back.primitives()[0], "JOINTS_0")[drawn, 0].flat), {2})
            self.glb.set_faces(self.first, self.glb.faces(self.first)[1:])
            self.assertComesBack()
            (skin,) = find(self.packed(), *GEOMETRY, 3, 0x116)
            self.assertEqual(list(skin[start:start + 5]), [3, 1, 1, 0, 2])

    def test_faces_may_take_another_meshes_material(self):
        for platform in ("ps2", "pc"):
            self.open(FOLDER / platform / "van.dff")
            self.first["material"] = self.glb.names("materials").index("Tyre")
            back = self.assertComesBack()
            self.assertEqual(back.names("materials")[back.primitives()[0]["material"]], "Tyre")

    def test_a_dummy_moves_and_a_bone_does_not(self):
        self.open(FOLDER / "ps2/van.dff")
        self.json["nodes"][self.glb.names("nodes").index("wheel_lb_dummy")]["translation"][2] = 2
        back = self.come_back()
        self.assertEqual(back.json["nodes"][back.names("nodes").index("wheel_lb")]["translation"],
                         [-1, 0, 2])
        self.assertEqual(len(differences(self.original.read_bytes(), self.packed())), 2)
        self.open(FOLDER / "pc/worm.dff")
        self.json["nodes"][self.glb.names("nodes").index("head")]["translation"] = [0, 2, 0]
        skin = self.json["skins"][0]
        binds = self.glb.accessor(skin["inverseBindMatrices"]).copy()
        binds[2, 13] = -3
        skin["inverseBindMatrices"] = self.glb.add(binds)
        self.assertRefused('the bone "head" has moved', "--ignore bones")

    def test_a_mesh_may_be_deleted(self):
        for platform in ("ps2", "pc"):
            self.open(FOLDER / platform / "van.dff")
            del self.node["mesh"]
            self.assertEqual(self.come_back().names("meshes"), ["door_lf_ok", "wheel"])

    def test_a_vertex_that_two_materials_share_may_be_split(self):
        shape = geometry(triangles=[(0, 1, 2, 0), (2, 1, 3, 1)],
                         materials=[material(), material(colour=(9, 9, 9, 255))])
        self.open(self.write("a.dff", clump(shape)))
        self.lift(self.first)
        self.assertComesBack()

    def test_morph_targets_follow(self):
        original = self.write("a.dff", clump(geometry([SQUARE, numpy.add(SQUARE, (0, 0, 3))])))
        for faces in (2, 1):
            self.open(original)
            self.lift(self.first)
            self.glb.set_faces(self.first, self.glb.faces(self.first)[:faces])
            back = self.assertComesBack()
            offsets = back.accessor(back.primitives()[0]["targets"][0]["POSITION"])
            self.assertSame(offsets, [[0, 0, 3]] * (2 + faces))

    def test_one_clump_of_many_changes_size(self):
        one = clump(geometry())
        self.open(self.write("a.dff", one * 5), "002.glb")
        self.grid(4)
        self.assertComesBack()
        self.assertTrue(self.packed().startswith(one * 2) and self.packed().endswith(one * 2))

    def test_what_the_form_cannot_hold_is_refused(self):
        self.open(FOLDER / "ps2/van.dff")
        self.glb.set(self.first, "POSITION", self.glb.get(self.first, "POSITION") * 20)
        self.assertRefused('the mesh "chassis"', "holds only -32 to 32")
        self.open(FOLDER / "ps2/tower.dff")
        self.glb.set(self.first, "TEXCOORD_0", self.glb.get(self.first, "TEXCOORD_0") + 8)
        self.assertRefused("a UV is", "holds only -8 to 8")
        self.open(FOLDER / "pc/tower.dff")
        self.grid(257)
        self.assertRefused("at most 65536")


class Materials(ModelTest):
    def van(self, platform="pc"):
        shutil.copytree(FOLDER / platform, self.folder / platform, dirs_exist_ok=True)
        self.open(self.folder / platform, "van.dff.glb")
        return {each["name"]: each for each in self.json["materials"]}

    def stored(self):
        """The colour and the texture's name of each material of each geometry."""
        data = (self.out / self.original.name / "van.dff").read_bytes()
        check_sizes(data)
        return [[(tuple(find(each, 1)[0][4:8]), b"".join(find(each, 6, 2)).rstrip(b"\0").decode())
                 for each in find(body, 8, 7)] for body in find(data, *GEOMETRY)]

    def add_material(self, primitive, name):
        saved = io.BytesIO()
        Image.new("RGB", (3, 2), (9, 8, 7)).save(saved, "PNG")
        self.json["images"].append({"name": name, "mimeType": "image/png",
                                    "bufferView": self.glb.add_view(saved.getvalue())})
        self.json["textures"].append({"source": len(self.json["images"]) - 1})
        primitive["material"] = len(self.json["materials"])
        self.json["materials"].append({"name": "Material", "pbrMetallicRoughness": {
            "baseColorTexture": {"index": len(self.json["textures"]) - 1}}})

    def test_a_tint_reaches_the_parts_that_are_not_shown_and_paint_stays_paint(self):
        for platform in ("ps2", "pc"):
            materials = self.van(platform)
            materials["colour_283c5a"]["pbrMetallicRoughness"]["baseColorFactor"] = [1, 0, 0, 0.2]
            materials["paint_1"]["pbrMetallicRoughness"]["baseColorFactor"][3] = 0.4
            materials["paint_1"]["alphaMode"] = "BLEND"
            self.pack()
            self.assertEqual(self.stored()[:3], [[(WHITE, "panel"), ((60, 255, 0, 102), "")],
                                                 [((255, 0, 0, 51), "")], [((255, 0, 0, 51), "")]])

    def test_a_tint_sets_the_flag_that_makes_it_count(self):
        shape = geometry(triangles=[(0, 1, 2, 0), (2, 1, 3, 1)],
                         materials=[material(), material(colour=(9, 9, 9, 255))])
        self.open(self.write("a.dff", clump(shape[:24] + b"\x26" + shape[25:])))
        self.json["materials"][0]["pbrMetallicRoughness"]["baseColorFactor"] = [0, 1, 0, 1]
        self.assertEqual([each["pbrMetallicRoughness"]["baseColorFactor"]
                          for each in self.come_back().json["materials"]], [[0, 1, 0, 1], [1] * 4])

    def test_a_texture_is_changed_by_its_image_or_by_its_name(self):
        materials = self.van("ps2")
        materials["paint_1"]["pbrMetallicRoughness"]["baseColorTexture"] = \
            materials["Tyre"]["pbrMetallicRoughness"]["baseColorTexture"]
        materials["panel"]["extras"]["texture"] = "bricks"
        self.pack()
        self.assertEqual(self.stored()[0], [(WHITE, "bricks"), ((60, 255, 0, 255), "Tyre")])
        materials["panel"]["extras"]["shine"] = 1
        self.assertRefused("only custom property")

    def test_a_new_material_brings_its_image_into_the_dictionary(self):
        self.van()
        self.add_material(self.glb.primitives()[1], "Bricks.png")
        Image.new("RGB", (16, 16)).save(self.work / "pc/van.txd/tyre.png")
        Image.new("P", (1, 1)).save(self.work / "pc/van.txd/spare.png")
        self.pack()
        self.assertEqual(self.stored()[0][2], (WHITE, "Bricks_2"))
        data = (self.out / "pc/van.txd").read_bytes()
        check_sizes(data)
        self.assertEqual((data[24], len(find(data, 0x16, 0x15))), (5, 5))
        self.assertSame(rgba(self.read_back() / "van.txd/Bricks_2.png"), [[[9, 8, 7, 255]] * 3] * 2)

    def test_the_dictionary_changes_along_beside_a_lone_model_and_within_an_archive(self):
        members = {name: (FOLDER / "pc" / name).read_bytes() for name in ("van.dff", "van.txd")}
        for original, outputs in ((FOLDER / "pc/van.dff", ["van.dff", "van.txd"]),
                                  (self.write("x.img", archive(members)), ["x.img"])):
            self.open(original, "van.dff.glb")
            self.add_material(self.first, "logo")
            self.assertIn("logo", self.come_back().names("images"))
            self.assertEqual(self.outputs(), outputs)

    def test_the_playstation_2_takes_a_new_material_but_no_new_image(self):
        self.van("ps2")
        self.add_material(self.first, "logo")
        self.assertRefused('"logo" is new', "no dictionary for PC")
        self.json["materials"][-1]["pbrMetallicRoughness"] = {"baseColorFactor": [0, 0, 1, 1]}
        self.pack()
        self.assertEqual(self.stored()[0][2], ((0, 0, 255, 255), ""))


class Archives(PackTest):
    def test_the_samples_come_out_of_their_writers_unchanged(self):
        tallies = {line["format"]: line for line in self.json_lines("check", FOLDER)
                   if line["type"] == "tally"}
        self.assertEqual([tallies[name]["rewritten"] for name in
                          ("gta-img", "renderware-dff", "renderware-txd")],
                         [tallies["gta-img"]["files"], 8, 12])

    def test_a_member_that_fits_keeps_its_place_and_a_larger_one_goes_to_the_end(self):
        members = {"a.col": b"a" * 4000, "b.col": b"b" * 10, "c.col": b"c" * 10}
        folder = self.start(self.write("x.img", archive(members)), command="extract")
        self.assertEqual((folder / "b.col").read_bytes(), b"b" * 10 + bytes(2038))
        (folder / "a.col").write_bytes(b"A")
        (folder / "b.col").write_bytes(b"B" * 2049)
        packed = self.pack().read_bytes()
        self.assertEqual(entries(packed), {"a.col": (1, 1), "b.col": (5, 2), "c.col": (4, 1)})
        self.assertEqual(packed[2048:6144], b"A" + bytes(4095))
        self.assertEqual(packed[10240:], b"B" * 2049 + bytes(2047))

    def test_members_come_and_go_and_a_longer_list_moves_the_first(self):
        members = {f"{number}.col": bytes([number + 1]) for number in range(63)}
        folder = self.start(self.write("x.img", archive(members)), command="extract")
        for name in ("new.col", "more.col"):
            (folder / name).write_bytes(name.encode())
        found = entries(self.pack("--remove", "x.img/5.col", "--add", "*.col").read_bytes())
        self.assertEqual((len(found), found["0.col"], found["1.col"]), (64, (64, 1), (2, 1)))
        again = self.read_back(command="extract")
        self.assertEqual((again / "0.col").read_bytes(), b"\1" + bytes(2047))
        self.assertEqual((again / "new.col").read_bytes()[:8], b"new.col\0")
        (folder / ("n" * 20 + ".col")).write_bytes(b"x")
        self.assertRefused("at most 23 letters", options=["--add", "*.col"])

    def test_a_pair_is_one_archive_and_both_halves_change(self):
        self.assertEqual(*([line["name"] for line in self.json_lines("ls", FOLDER / name)][-2:]
                           for name in ("CITY.DIR", "CITY.IMG")))
        png = self.start(FOLDER / "CITY.IMG") / "WORM.TXD/tyre.png"
        Image.new("RGB", (64, 64), (1, 2, 3)).save(png)
        self.pack()
        self.assertEqual(entries((self.out / "CITY.DIR").read_bytes())["WORM.TXD"], (4, 10))
        self.assertSame(rgba(self.read_back() / "WORM.TXD/tyre.png"), rgba(png))

    def test_a_texture_grows_into_its_members_padding(self):
        members = {"a.txd": (FOLDER / "pc/van.txd").read_bytes(), "b.col": b"b"}
        folder = self.start(self.write("x.img", archive(members)))
        Image.new("RGB", (8, 9)).save(folder / "a.txd/tyre.png")
        self.assertEqual(entries(self.pack().read_bytes()), entries(archive(members)))


class Scanning(PackTest):
    def test_as_scan_still_scans(self):
        self.convert(FOLDER / "ps2/tower.dff", FOLDER / "ps2/van.txd", "--as", "scan")
        self.assertRegex(" ".join(self.outputs()), r"^tower.dff/\w{8}.glb van.txd/\w{8}.png")

    def test_scan_says_why_it_passes_over_them(self):
        self.assertIn("--as scan", self.trowel("scan", FOLDER / "ps2/tower.dff", status=1).stderr)

    def test_work_in_which_release_0_1_scanned_them_still_packs(self):
        stored = Path(__file__).parent / "released/edits-1-renderware"
        shutil.copytree(stored / "work", self.work)
        self.original = stored / "game"
        self.pack()
        self.assertEqual(self.outputs(), self.outputs(stored / "mod"))
        for name in self.outputs():
            self.assertEqual((self.out / name).read_bytes(), (stored / "mod" / name).read_bytes())
            self.assertNotEqual((self.out / name).read_bytes(), (stored / name).read_bytes())
        self.assertEqual(len(self.outputs()), 3)
