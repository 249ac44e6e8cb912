"""PlayStation TMD models: their packets, their textures, and finding them in other files."""

import io
import struct

import numpy

from support import Glb, TrowelTest, rgba
from support.packing import triangles
from support.tmd import FOLDER, packet, placed_tim, textured, tmd

RED, GREEN, BLUE = 0x001F, 0x03E0, 0x7C00
FRONT = [[0, -20, 0], [10, 0, 0], [0, 0, 0]]
SECOND = [[0, -20, 0], [10, -20, 0], [10, 0, 0]]
FLAT = packet(0, 0x20, colours=[(255, 0, 0)], indices=(0, 0, 1, 2))


class TmdTest(TrowelTest):
    def glb(self, content, *options, **more):
        self.result = self.convert(self.write("in/model.tmd", content), *options, **more)
        self.path = self.out / "model.tmd.glb"
        return Glb(self.path) if self.path.exists() else None

    def attribute(self, glb, name, number=0):
        return glb.accessor(glb.primitives()[number]["attributes"][name])


class Packets(TmdTest):
    def test_every_kind_of_polygon(self):
        """Mode, ilen and flag, as Sony's library has them."""
        kinds = [(0x20, 3, 0), (0x28, 4, 0), (0x20, 5, 4), (0x28, 7, 4), (0x30, 4, 0), (0x38, 5, 0),
                 (0x30, 6, 4), (0x38, 8, 4), (0x24, 5, 0), (0x2C, 7, 0), (0x34, 6, 0), (0x3C, 8, 0),
                 (0x21, 3, 1), (0x29, 3, 1), (0x31, 5, 1), (0x39, 6, 1), (0x25, 6, 1), (0x2D, 7, 1),
                 (0x35, 8, 1), (0x3D, 10, 1), (0x21, 3, 0), (0x28, 3, 0)]
        for mode, ilen, flag in kinds:
            corners = list(range(4 if mode & 8 else 3))
            is_lit = not (flag | mode) & 1 and (mode, ilen) != (0x28, 3)
            indices = (corners if not is_lit else [0] + corners if not mode & 0x10
                       else [each for corner in corners for each in (0, corner)])
            tail = packet(0, 0, indices=indices)[4:]
            with self.subTest(mode=hex(mode), ilen=ilen):
                glb = self.glb(tmd(bytes([0, ilen, flag, mode]) + tail.rjust(4 * ilen, b"\0")))
                self.assertEqual(triangles(self.path), [FRONT, SECOND][::-1][4 - len(corners):])
                self.assertEqual("NORMAL" in glb.primitives()[0]["attributes"], is_lit)
                self.assertEqual("extensions" in glb.json["materials"][0], not is_lit)

    def test_colours_normals_and_settings(self):
        glb = self.glb(tmd(
            packet(6, 0x22, colours=[(255, 0, 0), (0, 255, 0), (0, 0, 255)], indices=(0, 0, 1, 2)),
            packet(1, 0x25, uvs=[(0, 0)] * 3, colours=[(128, 0, 200)], indices=(0, 1, 2))))
        self.assertSame(self.attribute(glb, "COLOR_0")[:, :3], numpy.eye(3))
        self.assertSame(self.attribute(glb, "NORMAL"), [[0, 0, 1]] * 3)
        self.assertSame(self.attribute(glb, "COLOR_0", 1), [[1, 0, 1, 1]] * 3)
        blended = glb.json["materials"][0]
        self.assertEqual((blended["doubleSided"], blended["alphaMode"]), (True, "BLEND"))

    def test_a_face_with_no_normals_gets_its_own(self):
        for normals in ([(0, 0, 0)], []):
            glb = self.glb(tmd(FLAT, normals=normals))
            self.assertSame(self.attribute(glb, "NORMAL"), [[0, 0, 1]] * 3)

    def test_lines_and_sprites(self):
        sprite = bytes([0, 3, 1, 0x64]) + struct.pack("<HHBBHHH", 1, 0, 64, 0, 0, 128, 4)
        glb = self.glb(tmd(packet(1, 0x50, colours=[(255, 0, 0), (0, 0, 255)], indices=(3, 0)),
                           sprite))
        self.assertEqual(glb.primitives()[0]["mode"], 1)
        self.assertSame(self.attribute(glb, "POSITION"), [[10, -20, 0], [0, 0, 0]])
        self.assertSame(self.attribute(glb, "COLOR_0"), [[1, 0, 0, 1], [0, 0, 1, 1]])
        self.assertSame(self.attribute(glb, "POSITION", 1)[[0, 3]], [[10, 0, 0], [138, -4, 0]])
        self.assertSame(self.attribute(glb, "TEXCOORD_0", 1)[[0, 3]], [[0.25, 0], [0.75, 1 / 64]])

    def test_a_packet_of_no_known_kind_is_stepped_over(self):
        self.glb(tmd(bytes([0, 1, 0, 0xE0]) + bytes(4), FLAT))
        self.assertEqual(triangles(self.path), [FRONT])
        self.assertIn("1 of its 2 packets are of no known kind", self.result.stderr)

    def test_a_model_that_a_game_has_loaded(self):
        self.glb(tmd(FLAT, address=0x8009500C))
        self.assertEqual(triangles(self.path), [FRONT])

    def test_damage_is_named_by_field_and_offset(self):
        self.glb(tmd(packet(0, 0x20, colours=[(0, 0, 0)], indices=(0, 0, 4, 2))), status=1)
        self.assertIn("object 0: packet 0: vertex at 0x34: 4 is past the object's 4",
                      self.result.stderr)
        self.glb(tmd(FLAT)[:-1], status=1)
        self.assertIn("object 0: normal count at 0x18", self.result.stderr)


class Textures(TmdTest):
    """Page 5 starts at cell 320, and CLUT 0x7801 at 16,480."""

    def tim(self, name, colour, x=320, clut=(16, 480)):
        palettes = clut and (*clut, 16, 1, [0, colour] + [0] * 14)
        return self.write(name, placed_tim(0, (x, 0, 2, 2, [0x1111] * 4), palettes))

    def colours(self, *packets, options=()):
        """The first pixel of each primitive's texture."""
        glb = self.found = self.glb(tmd(*packets), *options)
        uses = [glb.json["materials"][each["material"]]["pbrMetallicRoughness"]
                .get("baseColorTexture") for each in glb.primitives()]
        images = [use and glb.json["images"][glb.json["textures"][use["index"]]["source"]]
                  for use in uses]
        return [image and rgba(io.BytesIO(glb.view(image["bufferView"])))[0, 0, :3].tolist()
                for image in images]

    def test_depth_place_and_palette_choose_among_overlapping_pictures(self):
        self.tim("in/a.tim", RED, clut=(0, 480))
        self.tim("in/b.tim", GREEN)
        self.tim("in/c.tim", BLUE, x=322)
        self.write("in/d.tim", placed_tim(2, (320, 0, 4, 2, [0x7FFF] * 8)))
        self.assertEqual(
            self.colours(textured(5, 0x7801), textured(5, 0x7801, [(8, 0), (15, 0), (8, 1)]),
                         textured(0x105, 0), textured(6, 0x7801)),
            [[0, 255, 0], [0, 0, 255], [255, 255, 255], None])
        self.assertSame(self.attribute(self.found, "TEXCOORD_0", 1),
                        [[1 / 16, 0.25], [15 / 16, 0.25], [1 / 16, 0.75]])
        self.assertEqual(self.result.stderr.count("warning:"), 1)
        self.assertIn("4-bit pixels in the page at 384,0 with a palette at 16,480",
                      self.result.stderr)

    def test_a_name_like_the_models_breaks_a_tie(self):
        self.tim("in/a.tim", RED)
        self.tim("in/MODEL1.TIM", GREEN)
        self.assertEqual(self.colours(textured(5, 0x7801)), [[0, 255, 0]])
        self.assertIn("MODEL1.TIM and a.tim suit the same polygons", self.result.stderr)

    def test_a_later_palette_and_another_files_palette(self):
        palettes = [0, RED] + [0] * 15 + [GREEN] + [0] * 14
        self.write("in/a.tim", placed_tim(0, (320, 0, 2, 2, [0x1111] * 4),
                                          (16, 480, 16, 2, palettes)))
        self.tim("in/b.tim", BLUE, x=640, clut=(32, 480))
        self.assertEqual(self.colours(*(textured(5, clut) for clut in (0x7801, 0x7841, 0x7802))),
                         [[255, 0, 0], [0, 255, 0], [0, 0, 255]])

    def test_a_picture_that_follows_a_damaged_one_is_used(self):
        damaged = struct.pack("<3I4H", 0x10, 2, 0, 0, 0, 1000, 500)
        self.write("in/a.tim", damaged + self.tim("b", GREEN).read_bytes())
        self.assertEqual(self.colours(textured(5, 0x7801)), [[0, 255, 0]])

    def test_with_takes_folders_unknown_archives_and_dumps(self):
        tim = self.tim("far/deep/a.tim", RED)
        self.assertEqual(self.colours(textured(5, 0x7801), options=["--with", "far"]),
                         [[255, 0, 0]])
        self.write("all.bin", bytes(100) + self.tim("b", GREEN).read_bytes() + tim.read_bytes()[:9])
        self.assertEqual(self.colours(textured(5, 0x7801), options=["--with", "all.bin"]),
                         [[0, 255, 0]])
        vram = numpy.zeros((512, 1024), "<u2")
        vram[256, 960], vram[480, 18] = 2, BLUE
        self.write("dump", vram.tobytes())
        self.assertEqual(self.colours(textured(0x1F, 0x7801), options=["--with", "dump"]),
                         [[0, 0, 255]])


class Scanning(TmdTest):
    def test_a_model_within_a_file_is_found_with_that_files_pictures(self):
        self.convert(self.write("a/STAGE.BIN", (FOLDER / "STAGE.BIN").read_bytes()),
                     FOLDER / "WELL.TMD")
        found, loose = Glb(self.out / "STAGE.BIN/00000010.glb"), Glb(self.out / "WELL.TMD.glb")
        self.assertEqual(found.triangle_count(), 34)
        self.assertEqual(len(found.json["images"]), 1)
        self.assertEqual(found.binary, loose.binary)

    def test_an_archive_may_begin_with_one_and_as_scan_scans(self):
        self.convert(self.write("a.dat", tmd(FLAT).ljust(4096, b"\0") + tmd(FLAT, FLAT)))
        self.convert(self.write("b.tmd", tmd(FLAT)), "--as", "scan")
        self.assertEqual(self.outputs(),
                         ["a.dat/00000000.glb", "a.dat/00001000.glb", "b.tmd/00000000.glb"])

    def test_tables_of_small_numbers_are_no_models(self):
        numbers = numpy.random.default_rng(1).choice([0, 0, 0, 1, 2, 4, 28, 32, 56, 0x41], 1 << 18)
        near_miss = tmd(packet(0, 0x20, colours=[(0, 0, 0)], indices=(1, 0, 1, 2)))
        lines = self.trowel("scan", self.write("a.bin", numbers.astype("<u4").tobytes() + near_miss
                                               + tmd(FLAT))).stdout
        self.assertEqual(lines.count("TMD"), 1)
