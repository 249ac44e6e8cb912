"""Crash Twinsanity, by what `make test` lacks: the Khronos validator from npm, and the corpus."""

import io
import random
import subprocess

from PIL import Image

from support import ROOT, TrowelTest
from support.packing import EditableGlb, PackTest
from support.twinsanity import DEMO, EXTRA, TEXTURES, floats, items_of, words

MADE = ROOT.parent / "shared/corpus/twinsanity"


class Validity(TrowelTest):
    def validate(self):
        result = subprocess.run([ROOT / "tools/validate-glb", self.out], capture_output=True,
                                encoding="utf-8")
        self.assertEqual(result.returncode, 0, result.stdout + result.stderr)

    def test_every_edition_and_its_worlds(self):
        self.convert(EXTRA, DEMO, "--join-chunks", "--all-lods")
        self.validate()

    def test_junk_among_the_numbers_never_costs_a_level(self):
        junk = [floats(float("nan")), floats(float("inf")), floats(3e38), bytes(16), words(1)]
        choose = random.Random(1)
        for name in "cove.sm2", "cove.rm2":
            whole = (EXTRA / "pal" / name).read_bytes()
            items = [each for each in items_of(whole).values() if len(each) > 80]
            for number in range(20):
                data = bytearray(whole)
                for item in choose.sample(items, 8):
                    at = whole.index(item) + choose.randrange(0, len(item) - 16, 4)
                    value = choose.choice(junk)
                    data[at:at + len(value)] = value
                self.write(f"damaged/{number}/{name}", data)
        self.convert("damaged", "--only", "*.glb", status=1)
        self.assertEqual(len(list(self.out.rglob("level.glb"))), 20)
        self.validate()


class Identity(TrowelTest):
    def test_every_picture_and_container_of_the_corpus_encodes_to_its_own_bytes(self):
        if not MADE.exists():
            self.skipTest("there is no corpus")
        lines = self.json_lines("check", MADE / "made", MADE / "variants", MADE / "game/128x32mip")
        tallies = [each for each in lines if "rewritten" in each]
        self.assertEqual(len(tallies), 6)
        for each in tallies:
            holds_members = each["format"] in ("twinsanity-bd", "twinsanity-chunk")
            self.assertGreaterEqual(each["rewritten"],
                                    each["pictures"] + each["files"] * holds_members, each)

    def test_every_animation_material_and_placement_is_written_back_as_it_was(self):
        sources = [DEMO, EXTRA / "pal", EXTRA / "ntsc"]
        if MADE.exists():
            sources += [MADE / "made", *(MADE / "variants").glob("*m2")]
        (tally,) = [each for each in self.json_lines("check", *sources)
                    if each.get("format") == "twinsanity-chunk" and "rewritten" in each]
        self.assertEqual(tally["rewritten"], tally["files"] + tally["pictures"] + tally["models"])


def without_junk(item):
    used = 4 * item[0xC]
    return (item[:4], item[6:0x12], item[0x14:0x14 + used], item[0x30:0x30 + used],
            item[0x4C:0x58], item[0x5C:0x64], item[0x84:0xE4])


class TextureSizes(PackTest):
    def test_a_new_texture_has_the_header_that_the_game_has(self):
        if not MADE.exists():
            self.skipTest("there is no corpus")
        glb = EditableGlb(self.start(EXTRA / "pal/cove.sm2") / "sky.glb")
        Image.new("RGB", (128, 64), "red").save(data := io.BytesIO(), "PNG")
        glb.json["images"][0].update(name="red", bufferView=glb.add_view(data.getvalue()))
        glb.json["materials"][0]["name"] = "new"
        glb.save()
        old, new = (items_of(each.read_bytes()) for each in (self.original, self.pack()))
        (item,) = [new[path] for path in set(new) - set(old) if path[:2] == (6, TEXTURES)]
        self.assertEqual(without_junk(item),
                         without_junk((MADE / "game/headers/128x64mip").read_bytes()))

    def test_a_resized_texture_has_the_header_that_the_game_has_for_that_size(self):
        if not MADE.exists():
            self.skipTest("there is no corpus")
        original = (MADE / "game/128x32mip").read_bytes()
        headers = [each.read_bytes() for each in (MADE / "game/headers").iterdir()]
        self.assertEqual(len(headers), 13)
        for header in headers:
            levels = bytes([3 if header[0xC] > 1 else 1])
            self.start(self.write("a.texture", original[:0xC] + levels + original[0xD:]))
            with Image.open(self.work / "a.texture.png") as picture:
                picture.resize((1 << header[8], 1 << header[10])).save(picture.filename)
            self.assertEqual(without_junk(self.pack().read_bytes()), without_junk(header))
