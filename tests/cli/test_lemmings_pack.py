"""Edits go back into Lemmings DS archives, objects, levels and the object database."""

import shutil
import subprocess

import numpy
from PIL import Image

from support import indices, rgba
from support.nds import (DATABASE, DEMO, EXTRA, OWN, PackTest, archive, graphic, level, piece,
                         save_indexed, thumbnail)


def any_rows(random, colours, shape=None):
    return random.integers(0, colours, shape or random.integers(1, 12, 2))


class Records(PackTest):
    def test_one_pixel_changes_one_nibble(self):
        old = archive([[[1, 2, 3]]]).replace(b"\x21\x03\0\0", b"\x21\xE3\xAB\xCD")
        original = self.write("a.lta", old)
        save_indexed(self.fresh(original) / "texture16_000.png", [[1, 2, 9]])
        self.assertEqual(self.pack(original).read_bytes(), old.replace(b"\xE3\xAB", b"\xE9\xAB"))

    def test_colours_are_matched_when_the_indices_are_lost(self):
        original = self.write("a.lta", archive([[[1, 2, 0, 3]]]))
        path = self.fresh(original) / "texture16_000.png"
        Image.fromarray(rgba(path)[:, ::-1]).save(path)
        self.assertEqual(self.pack(original).read_bytes(), archive([[[3, 0, 2, 1]]]))

    def test_random_edits_give_the_archive_that_would_have_been_made(self):
        random = numpy.random.default_rng(1)
        for _ in range(12):
            groups = {size: [any_rows(random, size) for _ in range(3)] for size in (16, 256)}
            original = self.write("a.lta", archive(*groups.values()))
            folder = self.fresh(original)
            for size, number in zip(random.choice([16, 256], 3), random.integers(0, 3, 3)):
                shape = groups[size][number].shape if random.integers(2) else None
                groups[size][number] = any_rows(random, size, shape)
                save_indexed(folder / f"texture{size}_{number:03}.png", groups[size][number])
            self.assertEqual(self.pack(original).read_bytes(), archive(*groups.values()))

    def test_frames_change_their_size_together(self):
        original = self.write("a.lgo", graphic([[1, 2]], [[3, 4]]))
        folder = self.fresh(original)
        save_indexed(folder / "frame01.png", [[5, 4]])
        self.assertEqual(self.pack(original).read_bytes(), graphic([[1, 2]], [[5, 4]]))
        save_indexed(folder / "frame00.png", [[1, 2, 3]] * 3)
        self.assertIn("frames must have one size", self.refused(original))
        save_indexed(folder / "frame01.png", [[4, 5, 6]] * 3)
        self.assertEqual(self.pack(original).read_bytes(),
                         graphic([[1, 2, 3]] * 3, [[4, 5, 6]] * 3))


class Levels(PackTest):
    def test_an_embedded_texture_and_the_thumbnail(self):
        def tiled(rows):
            terrain = numpy.tile(rows, (168, 1600))[:168, :1600]
            return level(piece((0, 0, 1599, 167), OWN), embedded=[rows, [[7]]], terrain=terrain)

        original = self.write("a.lds", tiled([[1, 2]]))
        for rows in ([[3, 2]], [[1, 2, 3], [4, 5, 6], [7, 8, 9]]):
            save_indexed(self.fresh(original) / "texture16_000.png", rows)
            self.assertEqual(self.pack(original).read_bytes(), tiled(rows))

    def test_an_archive_renews_only_the_thumbnails_that_it_changes(self):
        game = shutil.copytree(DEMO, self.folder / "game")
        self.write("game/stale.lds", level(piece((0, 0, 99, 99), 0), name="meadow"))
        brick = self.fresh(game) / "MEADOW.LTA/texture16_001.png"
        save_indexed(brick, indices(brick) // 2)
        mod = self.pack(game)
        self.assertEqual(self.outputs(mod), ["GAP.LDS", "MEADOW.LTA"])
        terrain = indices(self.fresh(mod) / "GAP.LDS/terrain.png")
        old = (game / "GAP.LDS").read_bytes()
        self.assertEqual((mod / "GAP.LDS").read_bytes(),
                         old[:16] + thumbnail(terrain) + old[0x1E10:])

    def test_without_its_archive_the_thumbnail_stays(self):
        pieces = [piece((0, 0, 9, 9), OWN), piece((20, 0, 29, 9))]
        original = self.write("a.lds", level(*pieces, embedded=[[[1]]]))
        save_indexed(self.fresh(original) / "texture16_000.png", [[2]])
        self.assertEqual(self.pack(original).read_bytes(), level(*pieces, embedded=[[[2]]]))
        self.assertIn("cannot be drawn again without the archive rock", self.messages)

    def test_the_terrain_is_refused(self):
        original = self.write("a.lds", level())
        save_indexed(self.fresh(original) / "terrain.png", numpy.ones((168, 1600)))
        self.assertIn("drawn from pieces", self.refused(original))


class Database(PackTest):
    GREYS = [value for value in range(256) for _ in range(3)]

    def compiled(self, source):
        """What a C compiler finds in the tables."""
        self.write("main.c", f"""#include <stdio.h>
            #include "{source}"
            #define SHOW(t, bits) for (size_t i = 0; i < sizeof t / sizeof *t; i++, puts("")) {{ \\
                printf("%d", t[i].width); \\
                for (int n = 0; n < t[i].width * t[i].height; n++) \\
                    printf(" %d", t[i].data[n * bits / 8] >> n * bits % 8 & ((1 << bits) - 1)); }}
            int main(void) {{
                SHOW(lemmings_level_object_database_16s, 4)
                SHOW(lemmings_level_object_database_256s, 8)
            }}""")
        subprocess.run(["cc", "-Werror", "main.c", "-o", "main"], cwd=self.folder, check=True)
        lines = subprocess.check_output(self.folder / "main").splitlines()
        return [numpy.array(values, int).reshape(-1, int(width)).tolist()
                for width, *values in map(bytes.split, lines)]

    def test_only_the_number_changes(self):
        text = ("u8 a[] = { 0x0a, 33,\r\n 0xff };\r\n"
                "T lemmings_level_object_database_256s[] = {{3,1,a}};")
        original = self.write("a.c", text)
        save_indexed(self.fresh(original) / "a.png", [[171, 7, 255]])
        self.assertEqual(self.pack(original).read_bytes().decode(),
                         text.replace("0x0a, 33", "0xab, 7"))

    def test_a_compiler_finds_edited_resized_and_new_textures(self):
        random = numpy.random.default_rng(2)
        text = (EXTRA / DATABASE).read_text()
        for variant in (text, text.replace("\n", "\r\n").replace("pebble },", "pebble } // end")):
            original = self.write(DATABASE, variant)
            folder = self.fresh(original)
            wanted = {"brick": any_rows(random, 16, (17, 33)),
                      "pebble": any_rows(random, 16, (7, 7)),
                      "moss": any_rows(random, 16), "vine": any_rows(random, 16),
                      "sun": any_rows(random, 256, (3, 3)), "glass": any_rows(random, 256, (5, 5))}
            for name, rows in wanted.items():
                path = folder / f"{name}.png"
                save_indexed(path, rows, None if path.exists() else self.GREYS)
            mod = self.pack(original)
            self.assertIn("texture moss needs a ROM that was built with it", self.messages)
            self.assertEqual(self.compiled(mod), [rows.tolist() for rows in wanted.values()])
            self.assertIn("// brick, 33x17@4", mod.read_text())
            new = mod.read_bytes()
            self.assertEqual(new.count(b"\r"), new.count(b"\n") * ("\r" in variant))

    def test_new_textures_that_are_refused(self):
        original = self.write("a.c",
                              "u8 oldBitmap[] = {1};\nT lemmings_level_object_database_16s[] = {};")
        folder = self.out / "a.c"
        folder.mkdir(parents=True)
        for name, index, message in [("my wall", 1, "cannot name a C array"),
                                     ("old", 1, "line 1 has oldBitmap already"),
                                     ("deep", 16, "database_256s, which is missing")]:
            save_indexed(folder / f"{name}.png", [[index]], self.GREYS)
            self.assertIn(message, self.refused(original))
            (folder / f"{name}.png").unlink()
        Image.new("RGB", (2, 2)).save(folder / "photo.png")
        self.assertIn("save it with indexed colours", self.refused(original))
