"""The writers of Lemmings DS files, array exports and DS ROMs, on other people's files."""

import re
import unittest

import numpy

from support import ROOT, indices, rgba, scribbling
from support.nds import save_indexed
from support.tiled import Map, change, render, save_again

CORPUS = ROOT.parent / "shared/corpus/lemmings"
GAME = CORPUS / "game/LemmingsDS"


@unittest.skipUnless(CORPUS.is_dir(), "there is no corpus")
class Corpus(scribbling.RoundTrip):
    def is_to_edit(self, path):
        return path.stem not in ("Multilayer", "RotBackgrounds")  # the maps show their tiles

    def test_unedited_pictures_and_members_give_the_same_bytes(self):
        report = self.trowel("check", CORPUS).stdout
        rows = {name: [int(number) for number in numbers.split()] for name, numbers
                in re.findall(r"^(\S+)((?: +\d+){6}) ", report, re.MULTILINE)}
        for name in ("lemmings-archive", "lemmings-object", "lemmings-database", "grit-export"):
            _, pictures, _, failures, rewritten, _ = rows[name]
            self.assertEqual((failures, rewritten), (0, pictures), name)
        levels, pictures, _, _, rewritten, _ = rows["lemmings-level"]
        self.assertEqual(rewritten, pictures - levels)
        self.assertEqual(rows["nds-rom"][4], rows["nds-rom"][0])
        self.assertNotIn("thumbnail", report)
        self.assertNotIn("Tiled", report)

    def test_random_edits_of_every_export_come_back(self):
        random = numpy.random.default_rng(8)
        for original in sorted(CORPUS.glob("arrays/*/*.[cs]")):
            with self.subTest(original.name):
                self.check_edits_come_back(random, original)

    def test_levels_agree_with_an_edited_archive(self):
        self.fresh(GAME, "--only", "*Brick.LTA*")
        for path in self.out.rglob("texture16_00*.png"):
            save_indexed(path, indices(path)[::-1, :-1])
        mod = self.pack(GAME)
        self.assertGreater(len(list(mod.rglob("*.lds"))), 0)
        result = self.trowel("check", mod, "--with", GAME)
        self.assertIn("0 errors, 0 warnings", result.stdout)

    def test_every_map_is_the_level_that_it_came_from(self):
        self.fresh(CORPUS, "--only", "level")
        maps = sorted(self.out.rglob("*.tmx"))
        self.assertEqual(len(maps), len(list(self.out.rglob("level.png"))))
        for number, path in enumerate(maps):
            if number % 12 == 0 or "standin" in path.parts:
                save_again(path)
            else:
                path.write_bytes(path.read_bytes() + b"\n")
        self.assertFalse(self.pack(CORPUS).exists())

    def test_tiled_shows_the_terrain_and_a_moved_piece_is_moved(self):
        self.fresh(GAME, "--only", "*Just_dig*")
        path = next(self.out.rglob("*.tmx"))
        with Map(path) as edited:
            for layer in "objects", "water":
                change(edited.layer(layer), visible=0)
            change(edited.layer("terrain")[-1], x=100, y=20)
        save_again(path)
        level = next(self.pack(GAME).rglob("*.lds"))
        result = self.trowel("convert", level, "--with", GAME, "-o", "again")
        self.assertEqual(result.stderr, "")
        colours = rgba(self.folder / "again" / level.name / "terrain.png")
        self.assertSame(render(path), colours[..., :3] * (colours[..., 3:] > 0))
