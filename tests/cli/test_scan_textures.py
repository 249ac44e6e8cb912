"""Which picture each part of a scanned model shows."""

import json
import random

import numpy
from PIL import Image

from support import Glb
from support.engine_shapes import hills
from support.engines import Engine, padded
from support.packing import EditableGlb, PackTest
from support.picture_engines import PictureEngine, direct, key_of, registers
from support.textured_engines import PLAIN, SIGNS, TexturedEngine, score, texture_of


class TextureTest(PackTest):
    def shown(self, engine, *options):
        engine.write(self.folder / "game")
        return engine.shown_in(self.start(self.folder / "game", *options))

    def glbs(self):
        return sorted(self.work.rglob("*.glb"))


class Inference(TextureTest):
    def test_each_sign(self):
        for sign in SIGNS:
            with self.subTest(sign):
                engine = TexturedEngine(2, sign=sign, where="after")
                self.assertEqual(self.shown(engine), engine.numbers)

    def test_engines_of_any_conventions(self):
        right, wrong = score(range(1000, 1012))
        self.assertGreater(right, 0.85)
        self.assertLess(wrong, 0.03)

    def test_pictures_in_a_file_of_the_same_stem_or_given_by_with(self):
        engine = TexturedEngine(3, sign="table", where="apart")
        self.assertEqual(self.shown(engine), engine.numbers)
        other = self.write("elsewhere/skins.dat", engine.files["model.tex"])
        alone = self.write("alone/model.bin", engine.files["model.bin"])
        self.assertEqual(set(engine.shown_in(self.start(alone))), {None})
        self.assertEqual(engine.shown_in(self.start(alone, "--with", other)), engine.numbers)
        self.assertNoEdit()

    def test_with_no_sign_there_is_no_texture(self):
        engine = TexturedEngine(4, sign="header", where="after")
        data = bytearray(engine.files["model.bin"])
        for offset in engine.offsets:
            data[offset - engine.row_size:offset] = b"\xff" * engine.row_size
        engine.files["model.bin"] = bytes(data)
        self.assertEqual(set(self.shown(engine)), {None})

    def test_each_model_takes_the_one_picture_after_it(self):
        banks = [PictureEngine(seed, count=1, arrangement="image tags") for seed in (1, 2)]
        chains = [padded(Engine(5, **PLAIN).chain(hills(random.Random(i))), 16) for i in (1, 2)]
        self.start(self.write("level.bin", b"".join(
            chain + b"\xff" * 32 + bank.data[slice(*bank.span)] + b"\xff" * 32
            for chain, bank in zip(chains, banks))))
        self.assertEqual([key_of(texture_of(glb, each)) for glb in map(Glb, self.glbs())
                          for each in glb.primitives()],
                         [key_of(bank.pictures[0].shown()) for bank in banks])

    def test_uvs_that_count_texels(self):
        engine = TexturedEngine(6, sign="table", uv_kind="<i2", counts_texels=True)
        self.assertEqual(self.shown(engine), engine.numbers)
        for glb in map(Glb, self.glbs()):
            for each in glb.primitives():
                self.assertSame(glb.accessor(each["attributes"]["TEXCOORD_0"]).max(0), [1, 1])


class Recipes(TextureTest):
    def setUp(self):
        super().setUp()
        self.engine = TexturedEngine(3, sign="table", where="apart")
        self.engine.write(self.folder / "game")
        self.trowel("scan", "game/model.bin", "--save-recipe", "recipe.json")
        self.recipe = json.loads((self.folder / "recipe.json").read_text())
        self.parts = self.recipe["textures"][0]["parts"]

    def given(self):
        return "--recipe", self.write("recipe.json", json.dumps(self.recipe))

    def test_a_saved_one_has_what_scan_tells(self):
        told = [part for line in self.json_lines("scan", "game/model.bin", "--readings")
                for part in line.get("parts", [])]
        self.assertEqual([(hex(each["at"]), each["picture"], each["in"]) for each in told],
                         [(each["at"], each["picture"], "model.tex") for each in self.parts])
        self.assertEqual(len(told), len(self.engine.chains))
        self.assertEqual(self.shown(self.engine, *self.given()), self.engine.numbers)

    def test_it_changes_one_part_and_clears_another(self):
        numbers = self.engine.numbers
        other = next(i for i, number in enumerate(numbers) if number != numbers[0])
        self.parts[:] = [{**self.parts[0], "picture": self.parts[other]["picture"]},
                         {"at": self.parts[1]["at"], "picture": None}]
        self.assertEqual(self.shown(self.engine, *self.given()),
                         [numbers[other], None] + numbers[2:])

    def test_mistakes(self):
        self.parts[0]["picture"] = "nothing"
        self.assertIn("the picture nothing in model.tex, which was not found",
                      self.convert("game", *self.given()).stderr)
        self.parts[0]["uv_scale"] = [1, 2, 3]
        self.assertIn("textures[0].parts[0].uv_scale: it must be one number or two",
                      self.convert("game", *self.given(), status=1).stderr)


class Packing(TextureTest):
    def test_a_chain_that_changes_its_picture_takes_new_uvs(self):
        bank = PictureEngine(1, count=2, arrangement="uploads")
        engine = Engine(7, **{**PLAIN, "dma": None, "uv_kind": "<i2"})
        chain = b"".join(direct(registers((each.tex0, 6))) +
                         padded(engine.chain(hills(random.Random(i))), 16)
                         for i, each in enumerate(bank.pictures))
        self.start(self.write("one.bin", bank.data[slice(*bank.span)] + b"\xff" * 1024 + chain))
        glb = EditableGlb(self.glbs()[0])
        self.assertEqual(len(glb.json["meshes"]), 1)
        self.assertEqual([key_of(texture_of(glb, each)) for each in glb.primitives()],
                         [key_of(each.shown()) for each in bank.pictures])
        wanted = [glb.get(each, "TEXCOORD_0") + shift
                  for each, shift in zip(glb.primitives(), (0, 0.25))]
        glb.set(glb.primitives()[1], "TEXCOORD_0", wanted[1].astype("<f4"))
        glb.save()
        self.pack()
        again = Glb(next(self.read_back().glob("*.glb")))
        for each, uvs in zip(again.primitives(), wanted):
            self.assertSame(again.accessor(each["attributes"]["TEXCOORD_0"]), uvs)

    def test_uvs_go_back_in_texels(self):
        engine = TexturedEngine(6, sign="table", where="after", uv_kind="<i2", counts_texels=True)
        self.start(self.write("model.bin", engine.files["model.bin"]))
        glb = EditableGlb(self.glbs()[0])
        wanted = 1 - glb.get(glb.primitives()[0], "TEXCOORD_0")
        glb.set(glb.primitives()[0], "TEXCOORD_0", wanted)
        glb.save()
        self.pack()
        again = Glb(min(self.read_back().glob("*.glb")))
        self.assertSame(again.accessor(again.primitives()[0]["attributes"]["TEXCOORD_0"]), wanted)

    def test_a_repainted_picture_shows_on_the_model(self):
        engine = TexturedEngine(2, sign="table", where="after")
        self.start(self.write("model.bin", engine.files["model.bin"]))
        path = min(self.work.rglob("*.png"))
        with Image.open(path) as image:
            edited = image.transpose(Image.FLIP_LEFT_RIGHT)
        edited.save(path)
        self.pack()
        engine.pictures[0].indices = numpy.fliplr(engine.pictures[0].indices)
        self.assertEqual(engine.shown_in(self.read_back()), engine.numbers)
