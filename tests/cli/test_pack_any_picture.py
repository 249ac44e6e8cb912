"""Random edits to every sample's pictures: each is refused, or is in the mod, alone."""

import os
import re
import shutil
import subprocess

import numpy

from support import SAMPLES, TROWEL, rgba
from support.editors import RandomEdit
from support.packing import PackTest

SEED = int(os.environ.get("TROWEL_SEED", 12))
ROUNDS = int(os.environ.get("TROWEL_ROUNDS", 5))

# Each is packed alone. A folder holds files that need each other.
ORIGINALS = """demo/MENU demo/PS2/SKY.TM2 demo/PS2/TEXTURES.BIN demo/WORLD/WLDTEX.TM2 demo/LEMMINGS
    demo/SOURCE/ISLE.C demo/PL demo/KRI/DEMO.WAD extra/ps1 extra/fft/OTHER.TM2
    extra/ps2/COLOURS.TM2 extra/ps2/HIDDEN.TM2 extra/ps2/KINDS.TM2 extra/nds/depths.c
    extra/nds/maps.s extra/nds/palette.c extra/nds/lemmings_level_object_database.c
    extra/platinum/cube.dds extra/platinum/dx10.dds extra/platinum/cube_ps3.wtb
    extra/platinum/plain_xbox.wtb extra/twinsanity/bare/fur.texture extra/twinsanity/pal/icons.psm
    extra/twinsanity/pal/font.psf extra/twinsanity/pal/cove.sm2 extra/twinsanity/xbox/icons.psm
    extra/twinsanity/xbox/cove.smx""".split()

# These show the bytes of other pictures too, which therefore change with them.
VIEWS = re.compile(r"/(vram|level|terrain|vignette_\w+|screen)\.png$|\.CLT\.png$")
BRIGHTNESS_ONLY = "plain_xbox.wtb/00000002.png"
TILE_SET = "maps.s/sun.png"


def errors(a, b):
    """For each pixel, in its worst channel. Transparent pixels have no colour."""
    off = abs(a.astype(int) - b)
    return numpy.where((a[..., 3] > 0) & (b[..., 3] > 0), off.max(-1), off[..., 3])


def picture_of(name):
    return re.sub(r"\.palette\d+\.png$", ".png", name)


class AnyPicture(PackTest):
    def test_an_edit_is_refused_or_is_in_the_mod_alone(self):
        random = numpy.random.default_rng(SEED)
        stored = 0
        for original in ORIGINALS:
            self.start(SAMPLES / original, "--all-palettes")
            names = [name for name in self.outputs(self.work) if name.endswith(".png")]
            for kind in RandomEdit.KINDS * (ROUNDS // len(RandomEdit.KINDS)):
                name = random.choice([name for name in names if not VIEWS.search(name)])
                form = random.choice(RandomEdit.FORMS)
                saved = (self.work / name).read_bytes()
                with self.subTest(name=name, kind=kind, form=form):
                    stored += self.check(names, name,
                                         RandomEdit(random, self.work / name, kind, form))
                (self.work / name).write_bytes(saved)
        self.assertGreater(stored, len(ORIGINALS) * ROUNDS // 3)

    def check(self, names, name, edit):
        """Gives whether the edit was stored."""
        shutil.rmtree(self.out, ignore_errors=True)
        result = subprocess.run([TROWEL, "pack", self.original, self.work, "-o", self.out],
                                capture_output=True, text=True)
        painted = errors(edit.wanted, edit.old) > 0
        if result.returncode != 0:
            self.assertEqual((result.returncode, self.outputs()), (1, []), result.stderr)
            self.assertRegex(result.stderr, "--approximate|tiles")
            self.assertTrue(painted.any(), result.stderr)
            return False
        if not painted.any():
            self.assertNotRegex(result.stdout, "off by")
            return False
        again = self.convert_mod()
        off = errors(rgba(again / name), edit.wanted)
        told = re.search(r"at most (\d+)", result.stdout)
        self.assertLessEqual(off.max(), int(told[1]) if told else 0, result.stdout)
        if name != BRIGHTNESS_ONLY:
            self.assertLessEqual(off[painted].mean(), 32)
        self.assertGreaterEqual(int(re.search(r": (\d+) pixel", result.stdout)[1]),
                                (painted | (off > 0)).sum())
        for other in names:
            if other != name and not VIEWS.search(other) and name != TILE_SET:
                self.check_other(again, name, other, edit, painted)
        return True

    def check_other(self, again, name, other, edit, painted):
        if (again / other).read_bytes() == (self.work / other).read_bytes():
            return
        changed = errors(rgba(again / other), rgba(self.work / other)) > 0
        if picture_of(other) == picture_of(name) and not edit.is_recoloured:
            changed &= ~painted
        self.assertFalse(changed.any(), other)

    def convert_mod(self):
        whole, again = self.folder / "whole", self.folder / "again"
        for folder in (whole, again):
            shutil.rmtree(folder, ignore_errors=True)
        if self.original.is_dir():
            shutil.copytree(self.original, whole / self.original.name)
        else:
            whole.mkdir()
            shutil.copy(self.original, whole)
        if self.out.exists():
            shutil.copytree(self.out, whole, dirs_exist_ok=True)
        self.trowel("convert", whole / self.original.name, "-o", again, "--all-palettes")
        return again
