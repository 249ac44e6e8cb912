"""Final Fantasy Tactics: battle maps."""

import io
import shutil
import struct

from support import Glb, indices, rgba
from support.fft import FFT
from support.packing import PackTest, differences, set_indices


class Maps(PackTest):
    def setUp(self):
        super().setUp()
        self.game = shutil.copytree(FFT / "MAP", self.folder / "MAP")

    def test_each_state_has_a_model_and_a_texture(self):
        folder = self.start(self.game) / "MAP001.GNS"
        self.assertEqual(self.outputs(folder.parent), [
            f"MAP001.GNS/{name}" for name in
            ("map.glb", "map_night.glb", "texture.png", "texture_night.png")])
        self.assertSame(indices(folder / "texture.png"), indices(folder / "texture_night.png"))
        for state in "", "_night":
            glb = Glb(folder / f"map{state}.glb")
            self.assertEqual(glb.names("materials"), ["palette0", "palette1", "black", "terrain"])
            self.assertSame(rgba(io.BytesIO(glb.view(glb.json["images"][0]["bufferView"]))),
                            rgba(folder / f"texture{state}.png"))

    def test_the_ramp_and_its_tile(self):
        glb = Glb(self.start(self.game) / "MAP001.GNS/map.glb")
        _, ramp, _, terrain = glb.primitives()
        self.assertSame(glb.accessor(ramp["attributes"]["POSITION"])[:4],
                        [[28, 12, -28], [56, 36, -28], [28, 12, 0], [56, 36, 0]])
        self.assertSame(glb.accessor(ramp["attributes"]["TEXCOORD_0"])[:4] * [256, 1024],
                        [[0, 256], [32, 256], [0, 288], [32, 288]])
        self.assertSame(glb.accessor(ramp["indices"])[:6, 0], [0, 2, 1, 1, 2, 3])
        self.assertSame(glb.accessor(terrain["attributes"]["POSITION"])[8:16:2],
                        [[28, 12.5, 0], [56, 36.5, 0], [56, 36.5, -28], [28, 12.5, -28]])
        extras = {node["name"]: node.get("extras") for node in glb.json["nodes"]}
        self.assertEqual([tile["walkable"] for tile in extras["terrain"]["tiles"]],
                         [True] * 5 + [False])
        self.assertEqual(extras["MAP001"]["lights"][0],
                         {"color": [1, 1, 1], "direction": [0, 1, 0]})

    def test_a_texture_goes_back_into_its_own_file(self):
        folder = self.start(self.game / "MAP001.GNS")
        set_indices(folder / "texture_night.png", {(3, 1000): 5})
        self.pack()
        self.assertEqual(differences((self.game / "MAP001.8").read_bytes(),
                                     (self.out / "MAP001.8").read_bytes()), [1000 * 128 + 1])

    def test_files_that_are_spare_missing_or_damaged(self):
        self.write("MAP/MAP001.2", bytes(9000))
        self.assertEqual(len(self.outputs(self.start(self.game))), 4)
        mesh = (self.game / "MAP001.9").read_bytes()
        self.write("MAP/MAP001.9", mesh[:708] + b"\xFF\xFF" + mesh[710:])
        self.assertIn("MAP001.9: textured triangles at 0x2c4: 65535 is more than the game's 512",
                      self.convert(self.game, status=1).stderr)
        for name in "MAP001.2", "MAP001.9", "MAP001.11":
            (self.game / name).unlink()
        self.assertIn("lists 3 files, but only 1", self.convert(self.game, status=1).stderr)

    def test_a_scan_still_sees_the_numbered_files(self):
        self.write("MAP/MAP001.8", bytes(64) + struct.pack("<III4H", 0x10, 2, 524, 0, 0, 16, 16)
                   + b"\x1f\0" * 256)
        self.assertEqual(self.outputs(self.start(self.game, "--as", "scan")),
                         ["MAP001.8/00000040.png"])
