"""The writers of Metal Gear Rising, on the corpus."""

import shutil
import unittest

from PIL import Image

from support import ROOT, TrowelTest, rgba

CORPUS = ROOT.parent / "shared/corpus/platinum"


@unittest.skipUnless(CORPUS.is_dir(), "there is no corpus")
class Writers(TrowelTest):
    def pack(self, original, target):
        shutil.rmtree(self.folder / target, ignore_errors=True)
        self.trowel("pack", original, self.out, "-o", target)
        return self.folder / target / original.name

    def members(self, original):
        shutil.rmtree(self.out, ignore_errors=True)
        self.trowel("extract", original, "-o", self.out)
        return [self.out / name for name in self.outputs()]

    def test_everything_is_rewritten_as_it_was(self):
        lines = self.json_lines("check", CORPUS, status=1)  # for NieR's models
        rewritten = {line["format"]: line["rewritten"] for line in lines if "rewritten" in line}
        for name in ("cri-cpk", "platinum-dat", "platinum-wmb4", "platinum-scr", "platinum-wtb"):
            self.assertGreater(rewritten[name], 0, name)
        self.assertNotIn("gives other bytes", str(lines))
        for line in lines:
            if line.get("format") == "platinum-wmb4" and "rewritten" in line:
                self.assertEqual(line["rewritten"], line["models"])

    def test_a_dat_whose_members_grow_and_shrink_again_is_as_it_was(self):
        for original in sorted(CORPUS.rglob("*.dat")):
            contents = {path: path.read_bytes() for path in self.members(original)}
            for number, (path, content) in enumerate(contents.items()):
                more = b"sixteen letters." * (1 + 77 * number % 400)
                path.write_bytes(content and content + more)
            larger = self.pack(original, "larger")
            for path in self.members(larger):
                path.write_bytes(contents[path])
            self.pack(larger, "again")
            for half in (self.folder / "again").glob(f"{original.stem}.*"):
                self.assertTrue(half.read_bytes() == original.with_name(half.name).read_bytes(),
                                original.with_name(half.name))

    def test_a_member_of_cris_own_archives_is_replaced(self):
        for original in sorted(CORPUS.glob("cpk/*.cpk")):
            paths = self.members(original)
            paths[0].write_bytes(b"new" * 50000)
            expected = [path.read_bytes() for path in paths]
            self.assertTrue([path.read_bytes() for path in self.members(self.pack(original, "mod"))]
                            == expected, original)

    def test_a_small_edit_to_a_real_texture_changes_few_bytes(self):
        original = CORPUS / "nier/wp0003.dat"
        self.convert(original, "--only", "*.wta/*")
        path = next(self.out.rglob("*.png"))
        picture = rgba(path)
        picture[8:12, 8:12] = (255, 0, 255, 255)
        Image.fromarray(picture).save(path)
        new = self.pack(original, "mod").with_suffix(".dtt").read_bytes()
        old = original.with_suffix(".dtt").read_bytes()
        self.assertEqual(len(new), len(old))
        self.assertLessEqual(sum(a != b for a, b in zip(old, new)), 16 * 12)
        self.convert(self.folder / "mod/wp0003.dat", "--only", "*.wta/*", "--force")
        self.assertSame(rgba(path), picture)
