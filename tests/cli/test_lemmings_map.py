"""A Lemmings DS level as a Tiled map, and back."""

import shutil
from xml.etree import ElementTree

import numpy
from PIL import Image

from support import indices, rgba
from support.nds import (DEMO, OWN, PALETTE, PackTest, archive, graphic, halves, level, piece,
                         save_indexed, solid, thumbnail, words)
from support.tiled import Map, change, properties, render, save_again

ROCK = [[1, 2, 3], [4, 5, 0]]
SLAB = [[6] * 8] * 4
ERASE, PAINT_ON, BEHIND, SWAP = 1, 2, 6, 8
FLIPS = 1 << 30  # the lower of the two bits
PIECES = [piece((10, 20, 12, 21)),
          piece((8, 19, 15, 22), 1, BEHIND),
          piece((11, 20, 13, 21), 0, ERASE, origin=(0, 256), scale=(256, -256)),
          piece((9, 18, 16, 21), 1, BEHIND, colours=[0] + [7] * 15),
          solid((14, 0, 14, 167), 9, PAINT_ON),
          piece((40, 40, 59, 49), OWN, SWAP, origin=(-1, 3), scale=(85, 128))]
# An exit, and two traps that share slot 3. Each count is followed by links.
OBJECTS = {0x2188: words(1, 4) + halves(PALETTE[:16]), 0x21B0: words(100), 0x21F0: words(50),
           0x2230: words(2, 0, 0, 0, 7), 0x2274: words(3, 3), 0x2374: words(200, 210),
           0x2474: words(60, 61), 0x2574: words(0, 1), 0x2674 + 3 * 32: halves(PALETTE[16:32]),
           0x1E10: b"A <&> \xE9", 0x1E70: words(10, 5, 50, 3)}


def field(data, offset, count=1):
    return numpy.frombuffer(data, "<i4", count, offset).tolist()


class MapTest(PackTest):
    def start(self, pieces=PIECES, fields=OBJECTS):
        self.write("game/rock.lta", archive([ROCK, SLAB], [[[200, 201]]]))
        for name in "exit_4", "trap_7", "trap_8", "water_0", "entrance_0":
            self.write(f"game/{name}.lgo", graphic([[1, 2], [3, 0]], anchor=(1, 2)))
        self.old = level(*pieces, embedded=[[[8, 9]]], fields=fields)
        self.game = self.write("game/a.lds", self.old).parent
        self.work = self.fresh(self.game) / "a.lds"
        self.map = self.work / "level.tmx"
        return Map(self.map)

    def packed(self, *flags):
        return (self.pack(self.game, *flags) / "a.lds").read_bytes()

    def assertPieces(self, pieces):
        """All but the thumbnail is that of a level with these."""
        expected = level(*pieces, embedded=[[[8, 9]]], fields=OBJECTS)
        packed = self.packed()
        self.assertEqual((packed[:16], packed[0x1E10:]), (expected[:16], expected[0x1E10:]))

    def converted_mod(self):
        self.trowel("convert", "mod/game/a.lds", "--with", "game", "-o", "again", "--force")
        return self.folder / "again/a.lds"


class InTiled(MapTest):
    def test_a_piece_has_the_numbers_of_the_file(self):
        found = self.start().piece(5)
        self.assertEqual([found.get(name) for name in ("type", "x", "y", "width", "height")],
                         ["piece", "40", "40", "20", "10"])
        self.assertEqual(properties(found), {
            "texture": "level/texture16_000", "TOX": "-1", "TOY": "3", "TSX": "85", "TSY": "128",
            "colour map": "0-15", "swap axes": "true"})

    def test_it_looks_like_the_level_and_saving_it_is_no_edit(self):
        self.start()
        colours = rgba(self.work / "level.png")
        self.assertSame(render(self.map), colours[..., :3] * (colours[..., 3:] > 0))
        before = self.map.read_bytes()
        save_again(self.map)
        self.assertNotEqual(self.map.read_bytes(), before)
        self.assertFalse(self.pack(self.game).exists())
        self.assertRegex(self.messages, r"^trowel: nothing in .* to pack\s*$")

    def test_flips_and_turns_come_out_as_tiled_shows_them(self):
        with self.start(PIECES[:1], {}) as edited:
            for i in range(16):
                edited.add("terrain", gid=edited.gid("archive/texture16_000") + (i & 3) * FLIPS,
                           x=20 + 10 * i, y=100, rotation=90 * (i // 4) - 90)
        save_again(self.map)
        packed = self.packed()
        terrain = self.converted_mod() / "terrain.png"
        colours = rgba(terrain)
        self.assertSame(render(self.map), colours[..., :3] * (colours[..., 3:] > 0))
        self.assertEqual(packed[0x10:0x1E10], thumbnail(indices(terrain)))

    def test_the_demo(self):
        game = shutil.copytree(DEMO, self.folder / "game")
        path = self.fresh(game) / "GAP.LDS/level.tmx"
        with Map(path) as edited:
            door = edited.objects("exit")[0]
            change(door, x=int(door.get("x")) - 40.3)
        save_again(path)
        old, new = ((each / "GAP.LDS").read_bytes() for each in (game, self.pack(game)))
        self.assertEqual(new, old[:0x21B0] + words(field(old, 0x21B0)[0] - 40) + old[0x21B4:])


class Pieces(MapTest):
    def test_moved_added_and_deleted(self):
        with self.start() as edited:
            change(edited.piece(0), {"TSX": 128, "colour map": "0, 17 2-3"}, x=-5, width=9)
            edited.layer("terrain behind").remove(edited.piece(1))
            edited.add("terrain", gid=edited.gid("archive/texture256_000"), x=1.4, y=2.6)
            edited.add("terrain", {"texture": "solid", "colour": 3, "erase": "true"}, type="piece",
                       x=1, y=2, width=3, height=4)
        self.assertPieces([
            piece((-5, 20, 3, 21), scale=(128, 256), colours=[0, 17, *range(2, 16)]), *PIECES[2:],
            piece((1, 3, 2, 3), colours=range(256)), solid((1, 2, 3, 5), 3, ERASE)])
        self.assertEqual(self.packed()[0x10:0x1E10],
                         thumbnail(indices(self.converted_mod() / "terrain.png")))

    def test_a_raised_or_lowered_piece_disturbs_no_other(self):
        pieces = [piece((i, 0, i + 2, 1), flags=BEHIND * (i % 2)) for i in range(10)]
        for number, place, order in [(0, 5, [1, 2, 3, 4, 5, 6, 7, 8, 9, 0]),
                                     (8, 0, [8, 0, 1, 2, 3, 4, 5, 6, 7, 9])]:
            with self.start(pieces) as edited:
                moved = edited.piece(number)
                edited.layer("terrain").remove(moved)
                edited.layer("terrain").insert(place, moved)
            self.assertPieces([pieces[i] for i in order])

    def test_either_the_tile_or_the_property_names_the_texture(self):
        for edit in (lambda map: change(map.piece(0), gid=map.gid("archive/texture16_001")),
                     lambda map: change(map.piece(0), {"texture": "archive/texture16_001"})):
            with self.start() as edited:
                edit(edited)
            self.assertPieces([piece((10, 20, 12, 21), 1), *PIECES[1:]])

    def test_a_moved_layer_and_a_file_from_notepad(self):
        with self.start(PIECES[:1]) as edited:
            change(edited.layer("terrain"), offsetx=3, offsety=-2, visible=0)
        text = self.map.read_text().replace('"', "'").replace("<tileset", "<!-- < -->\r\n<tileset")
        self.map.write_bytes(b"\xEF\xBB\xBF" + text.encode())
        self.write("out/game/a.lds/level.tiled-session", "{}")
        self.assertPieces([piece((13, 18, 15, 19))])

    def test_random_levels_come_back_byte_for_byte(self):
        random = numpy.random.default_rng(16)

        def any_piece():
            box = random.integers(-20, 180, 4).tolist()
            flags = int(random.integers(32))
            if random.integers(4) == 0:
                return solid(box, int(random.integers(300)), flags)
            numbers = random.integers(-999, 999, 4).tolist()
            return piece(box, 0, flags, numbers[:2], numbers[2:],
                         random.integers(0, 256, random.choice([16, 256])).tolist())

        for _ in range(4):
            pieces = [any_piece() for _ in range(40)]
            self.start(pieces)
            save_again(self.map)
            with Map(self.map) as edited:
                edited.add("terrain", gid=1, x=0, y=0)
            self.assertPieces([*pieces, piece((0, 0, 2, 1))])

    def test_an_earlier_mods_map_comes_along(self):
        with self.start() as edited:
            change(edited.piece(0), x=0)
        first = self.packed()
        shutil.copytree(self.game, self.folder / "mod/game", dirs_exist_ok=True,
                        ignore=shutil.ignore_patterns("a.lds"))
        shutil.move(self.folder / "mod", self.folder / "first")
        self.fresh(self.folder / "first/game", "--only", "terrain")
        self.assertEqual(self.packed(), first)


class Objects(MapTest):
    def test_objects_areas_and_settings(self):
        with self.start() as edited:
            self.assertEqual(properties(edited.root)["name"], "A <&> %E9")
            change(edited.root, {"description": 'Say "hi"', "diggers": 99})
            change(edited.objects("exit")[0], x=0, y=0)
            edited.layer("objects").remove(edited.objects("trap")[0])
            edited.add("objects", {"graphic": "trap_8", "in front": "true"}, x=30, y=40,
                       gid=edited.gid("trap_7"))
            edited.add("objects", {"graphic": "entrance_0", "facing": "left"}, type="entrance",
                       x=7, y=8)
            edited.add("water", {"graphic": "water_0"}, x=5, y=160, width=100)
            edited.add("steel", x=1, y=2, width=3, height=4)
            edited.add("one-way", x=5, y=6, width=1, height=2)
        own_colours = halves(PALETTE[:16])
        self.assertEqual(self.packed(), level(*PIECES, embedded=[[[8, 9]]], fields={
            **OBJECTS, 0x1E30: b'Say "hi"', 0x1E9F: b"\x63", 0x21B0: words(1), 0x21F0: words(2),
            0x2230: words(2, 8, 0, 0, 7), 0x2274: words(3, 0), 0x2374: words(210, 31),
            0x2474: words(61, 42), 0x2574: words(1, 1), 0x2674: own_colours,
            0x20A0: words(1, 0) + own_colours + words(7), 0x2108: words(8),
            0x3544: words(1, 0) + own_colours + words(5), 0x35AC: words(104), 0x35EC: words(160),
            0x366C: words(1, 1), 0x3770: words(2), 0x3870: words(3), 0x3970: words(5),
            0x3A70: words(1, 5), 0x3B74: words(6), 0x3C74: words(5), 0x3D74: words(7),
            0x3E74: words(1)}))


class Refusals(MapTest):
    def test_what_the_game_cannot_store(self):
        def swap_pictures(map):
            first, second = list(map.root.iter("data"))[:2]
            first.text, second.text = second.text, first.text

        self.start()
        original = self.map.read_bytes()
        for edit, words_of_it in [
                (lambda map: change(map.piece(0), rotation=45), "only by 90 degrees"),
                (lambda map: change(map.piece(0), {"TSZ": 1}), 'no property "TSZ"'),
                (lambda map: change(map.piece(0), {"TOX": "1.5"}), "TOX must be a whole number"),
                (lambda map: change(map.piece(0), {"colour map": "0-16"}), "at most 16 numbers"),
                (lambda map: change(map.piece(0), {"texture": "texture16_9"}), "none of that name"),
                (lambda map: change(map.piece(0), {"texture": "texture16_1"}, name="x"),
                 "but its tile shows"),
                (lambda map: change(map.piece(0), gid=999), "no tile has the gid 999"),
                (lambda map: change(map.piece(0), x="1,5"), "x must be a number"),
                (lambda map: ElementTree.SubElement(map.piece(0), "ellipse"), "only rectangles"),
                (lambda map: ElementTree.SubElement(map.root, "imagelayer"), "<imagelayer>"),
                (lambda map: map.add("terrain", x=1, y=1), "needs a type"),
                (lambda map: change(map.objects("exit")[0], width=9), "flip, turn or resize"),
                (lambda map: change(map.objects("trap")[0], {"graphic": "trap_9"}), "trap_9.lgo"),
                (lambda map: map.add("objects", {"graphic": "exit_5"}, type="exit"),
                 "only 1 graphic"),
                (lambda map: [map.add("steel") for _ in range(65)], "room for only 64"),
                (lambda map: change(map.root, {"name": "Café"}), "without accents"),
                (lambda map: change(map.root, {"release rate": 100}), "from 1 to 99"),
                (lambda map: change(map.root, {"archive": "ice"}), "archive, ice, was not found"),
                (lambda map: change(map.root, width=100), "always 1600x168"),
                (swap_pictures, "pictures were changed")]:
            self.map.write_bytes(original)
            with Map(self.map) as edited:
                edit(edited)
            self.assertIn(words_of_it, self.refused(self.game))
        self.map.write_bytes(original.replace(b"</objectgroup>", b"", 1))
        self.assertRegex(self.refused(self.game), r"line \d+: the <objectgroup> of line \d+ is not")

    def test_without_the_archive_the_thumbnail_would_be_stale(self):
        self.start()
        (self.game / "rock.lta").unlink()
        self.fresh(self.game)
        with Map(self.map) as edited:
            change(edited.piece(0), x=11)
        self.assertIn("--ignore thumbnail", self.refused(self.game))
        self.assertEqual(self.packed("--ignore", "thumbnail"),
                         self.old.replace(PIECES[0], piece((11, 20, 13, 21))))

    def test_a_level_that_is_covered_too_often(self):
        full = solid((0, 0, 1599, 167), 1)
        errors = self.convert(self.write("a.lds", level(*[full] * 50000)), status=1).stderr
        self.assertIn("cover the level 50000 times over", errors)
        few = self.write("b.lds", level(*[full] * 8))
        errors = self.convert(few, "--max-pixels=512K", status=1).stderr
        self.assertIn("--max-pixels 537600", errors)
        self.convert(few, "--max-pixels=537600")


class NewTextures(MapTest):
    def test_an_archive_takes_them_at_the_end_of_each_depth(self):
        self.start()
        folder = self.out / "game/rock.lta"
        added = {"texture16_002": [[15, 0, 1]], "texture16_003": [[2]], "texture256_001": [[255]]}
        for name, rows in added.items():
            shutil.copy(folder / f"{name[:-3]}000.png", folder / f"{name}.png")
            save_indexed(folder / f"{name}.png", rows)
        save_indexed(folder / "texture16_001.png", [[6] * 9] * 5)
        with Map(self.map) as edited:
            change(edited.piece(0), {"texture": "archive/texture16_003"})
        self.assertPieces([piece((10, 20, 12, 21), 3), *PIECES[1:]])
        stored = (self.folder / "mod/game/rock.lta").read_bytes()
        for number in 2, 3, 1:
            stored = stored.replace(b"Conv   %d" % number, bytes(8))
        self.assertEqual(stored, archive([ROCK, [[6] * 9] * 5, [[15, 0, 1]], [[2]]],
                                         [[[200, 201]], [[255]]]))

    def test_a_level_takes_one_in_plain_colours_along_with_a_piece_of_it(self):
        with self.start() as edited:
            edited.add("terrain", {"texture": "level/texture16_001"}, type="piece",
                       width=4, height=1)
        colours = numpy.array([[[0, 0, 255, 255], [9, 9, 9, 0], [250, 0, 0, 255]]], "u1")
        Image.fromarray(colours).save(self.work / "hat.png")
        self.assertIn("call it texture16_001.png", self.refused(self.game))
        (self.work / "hat.png").rename(self.work / "texture16_001.png")
        expected = level(*PIECES, piece((0, 0, 3, 0), OWN + 1), fields=OBJECTS,
                         embedded=[[[8, 9]], [[3, 0, 1]]])
        packed = self.packed()
        self.assertEqual((packed[:16], packed[0x1E10:]), (expected[:16], expected[0x1E10:]))
