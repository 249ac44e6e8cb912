"""--only with a whole path, as the viewer's Copy command writes it."""

from support import SAMPLES, TrowelTest


class WholePaths(TrowelTest):
    def test_a_piece_of_a_level_is_taken_by_its_path_alone(self):
        piece = "demo.cue/CRASH6/CRASH.BD/Levels/Island/cove.sm2/graphics/models/7d020002.model"
        self.convert(SAMPLES / "demo.cue", "--only", piece)
        self.assertEqual(self.outputs(), [f"{piece}.glb"])
        self.convert(SAMPLES / "demo.cue", "--only", "cove.sm2/*")
        self.assertEqual([name for name in self.outputs() if "graphics" in name], [f"{piece}.glb"])

    def test_a_find_is_reached_however_its_path_begins(self):
        picture = (SAMPLES / "demo/MENU/WALL.TIM").read_bytes()
        for name in ("game/a/data.bin", "game/b/data.bin"):
            self.write(name, bytes(range(64)) + picture)
        for glob, folders in [("game/a/data.bin/00000040", "a"), ("B\\DATA.BIN\\00000040.png", "b"),
                              ("data.bin/00000040", "ab"), ("game/*/00000040", "ab")]:
            with self.subTest(glob):
                self.out = self.folder / f"out{len(list(self.folder.iterdir()))}"
                self.convert("game", "--only", glob)
                self.assertEqual(self.outputs(),
                                 [f"game/{each}/data.bin/00000040.png" for each in folders])
