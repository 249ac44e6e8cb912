"""Headerless pictures in recipes: `raw --save-recipe`, `convert` and `pack`."""

import json
import random
import struct

from PIL import Image

from support import TrowelTest, indices, rgba
from support.ps1 import NIBBLES, block, cells, tim
from support.ps2 import CSM1, RAMP, cone, swizzled

RED, GREEN, BLUE = 0x001F, 0x03E0, 0x7C00
PALETTE = struct.pack("<16H", 0, RED, GREEN, *[0] * 13)
# Two pictures of 4x2, at 4 and at 8, and their palette.
GAME = b"head" + b"\x11\x22\x21\x01" + b"\x22\x22\x22\x11" + PALETTE + b"tail"
FIRST = "--size 4x2 --pixels ps1-4 --offset 4 --palette-offset 12"
SECOND = "--size 4x2 --pixels ps1-4 --offset 8 --palette-offset 12"


class RawRecipes(TrowelTest):
    def save(self, arguments, file="a.bin", **options):
        return self.trowel("raw", file, *arguments.split(), "--save-recipe", "r.json", **options)

    def recipe(self):
        return json.loads((self.folder / "r.json").read_text())

    def convert(self, file="a.bin", *more, **options):
        return self.trowel("convert", file, "--recipe", "r.json", "-o", "work", *more, **options)

    def paint(self, name, place, colour):
        path = self.folder / "work" / name
        with Image.open(path) as opened:
            image = opened.convert("RGBA")
        image.putpixel(place, colour)
        image.save(path)

    def pack(self, file="a.bin"):
        self.trowel("pack", file, "work", "-o", "mod")
        return (self.folder / "mod" / file).read_bytes()

    def test_a_picture_goes_out_and_back_and_takes_a_free_colour(self):
        self.write("a.bin", GAME)
        self.save(FIRST + " -o a.png")
        self.assertEqual(self.recipe(), {"version": 2, "pictures": [{
            "file": "a.bin", "file_size": 48, "offset": "0x4", "width": 4, "height": 2,
            "pixels": "ps1-4", "palette": {"offset": "0xc", "pixels": "ps1-16"}}]})
        self.convert()
        self.assertSame(rgba(self.folder / "work/a.bin/00000004.png"), rgba(self.folder / "a.png"))
        self.paint("a.bin/00000004.png", (0, 0), (0, 0, 255, 255))
        packed = self.pack()
        entry = packed[4] & 15
        self.assertGreater(entry, 2)
        expected = bytearray(GAME)
        expected[4] = 0x10 | entry
        struct.pack_into("<H", expected, 12 + 2 * entry, BLUE)
        self.assertEqual(packed, expected)

    def test_a_palette_that_two_pictures_share_stays(self):
        self.write("a.bin", GAME)
        self.save(FIRST)
        self.save(SECOND)
        self.convert("a.bin", "--no-scan")
        self.paint("a.bin/00000008.png", (0, 0), (250, 0, 0, 255))
        self.assertEqual(self.pack(), GAME[:8] + b"\x21" + GAME[9:])

    def test_saving_adds_to_a_recipe_and_corrects_a_picture_at_the_same_place(self):
        self.write("a.bin", GAME)
        layouts = [{"layout": "68", "note": "mine", "readings": [{"position": "a.xyz"}]}]
        self.write("r.json", json.dumps({"version": 1, "note": "hi", "layouts": layouts}).encode())
        for arguments in FIRST, SECOND, FIRST.replace("4x2", "2x4"):
            self.save(arguments)
        recipe = self.recipe()
        self.assertEqual((recipe["note"], recipe["layouts"]), ("hi", layouts))
        self.assertEqual([(each["offset"], each["width"]) for each in recipe["pictures"]],
                         [("0x8", 4), ("0x4", 2)])
        self.write("r.json", b"my letter")
        self.assertIn("no recipe to add to", self.save(FIRST, status=1).stderr)
        self.assertEqual((self.folder / "r.json").read_bytes(), b"my letter")

    def test_every_kind_changes_only_the_painted_pixel(self):
        chance = random.Random(16)
        for kind, size, stored in [
                ("ps1-16", 2, b"\x1f\x00"), ("ps1-24", 3, b"\xff\0\0"),
                ("ps2-ct16", 2, b"\x1f\x80"), ("ps2-ct24", 3, b"\xff\0\0"),
                ("ps2-ct32", 4, b"\xff\0\0\x80")]:
            old = bytes(chance.randrange(1, 128) for _ in range(5 + 15 * size))
            self.write(kind, old)
            self.save(f"--size 5x3 --pixels {kind} --offset 5", kind)
            self.convert(kind)
            self.paint(f"{kind}/00000005.png", (2, 1), (255, 0, 0, 255))
            at = 5 + 7 * size
            self.assertEqual(self.pack(kind), old[:at] + stored + old[at + size:], kind)

    def test_a_swizzled_picture_with_its_palette_in_another_file(self):
        values = cone(32, 16)
        self.write("game/art/a.bin", swizzled(values))
        self.write("game/colours/a.pal", RAMP[CSM1].tobytes())
        self.save("--size 32x16 --pixels ps2-t8-as-ct32 --palette game/colours/a.pal",
                  "game/art/a.bin")
        self.assertEqual(self.recipe()["pictures"][0]["palette"]["file"], "colours/a.pal")
        self.convert("game")
        path = self.folder / "work/game/art/a.bin/00000000.png"
        self.assertSame(indices(path), values)
        self.paint("game/art/a.bin/00000000.png", (3, 2), (*RAMP[77, :3], 255))
        self.trowel("pack", "game", "work", "-o", "mod")
        values[2, 3] = 77
        self.assertEqual((self.folder / "mod/game/art/a.bin").read_bytes(), swizzled(values))
        self.assertFalse((self.folder / "mod/game/colours").exists())

    def test_globs_names_palettes_and_files_of_a_known_format(self):
        self.write("game/UI/a.bin", GAME + PALETTE)
        self.write("game/other/a.bin", GAME)
        self.write("game/UI/b.bin", tim(8, block(16, 1, cells(*range(16))), NIBBLES) + bytes(64))
        self.write("r.json", json.dumps({"version": 2, "pictures": [{
            "file": "ui\\*.BIN", "name": "icon", "offset": 4, "width": 4, "height": 2,
            "pixels": "ps1-4", "palette": {"offset": 12, "count": 2}}]}).encode())
        self.convert("game", "--all-palettes", "--no-scan")
        self.assertEqual(sorted(path.relative_to(self.folder / "work/game").as_posix()
                                for path in self.folder.glob("work/**/*.png")),
                         [f"UI/{name}.bin/icon{more}.png" for name in "ab"
                          for more in (".palette1", "")])

    def test_a_scan_saves_them_again(self):
        self.write("a.bin", GAME)
        self.write("r.json", json.dumps({"version": 2, "pictures": [
            {"file": "a.bin", "offset": "0x4", "width": 2, "height": 2, "pixels": "ps2-ct16",
             "levels": 2}]}).encode())
        self.trowel("scan", "a.bin", "--as=scan", "--recipe", "r.json", "--save-recipe", "s.json")
        self.assertEqual(json.loads((self.folder / "s.json").read_text())["pictures"],
                         self.recipe()["pictures"])

    def test_mistakes_and_other_sizes_are_named(self):
        self.write("a.bin", GAME)
        good = {"file": "a.bin", "width": 4, "height": 2, "pixels": "ps1-16"}
        for change, status, words in [
                ({"pixels": "t8"}, 2, "pictures[0].pixels takes one of"),
                ({"file": None}, 1, 'pictures[0]: "file" is missing'),
                ({"palette": {"offset": 0}}, 1, "hold their own colours"),
                ({"offset": 40}, 1, "takes 16 bytes from 0x28, but the file ends at 0x30"),
                ({"pixels": "ps1-4", "palette": {"file": "x.pal"}}, 1, "x.pal, was not found")]:
            self.write("r.json", json.dumps({"version": 2, "pictures": [good | change]}).encode())
            self.assertIn(words, self.convert(status=status).stderr)
        self.write("r.json", json.dumps({"version": 2, "pictures": [good]}).encode())
        self.convert()
        Image.new("RGB", (8, 8)).save(self.folder / "work/a.bin/00000000.png")
        self.assertIn("4x2", self.trowel("pack", "a.bin", "work", "-o", "mod", status=1).stderr)
