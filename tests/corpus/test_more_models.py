"""Real RenderWare and TMD files come back from `pack`, as they were and after Blender."""

import shutil
import subprocess
import unittest

import numpy

from support import ROOT, TrowelTest
from support.packing import EditableGlb
from support.renderware import GEOMETRY, check_sizes, find, native_pieces

SHARED = ROOT.parent / "shared"
FILES = SHARED / "sets/more-games/renderware"
TMD = SHARED / "sets/more-games/tmd"
NATIVE = SHARED / "corpus/ps2/vif/gta-sa"
MODELS = [NATIVE / "admiral.dff", NATIVE / "kendl.dff", NATIVE / "casroyale01_lvs.dff",
          FILES / "pc/infernus/infernus.dff", FILES / "pc/wuzimu/wuzimu.dff",
          TMD / "car/giulieta.tmd", TMD / "tunnel/enemy.tmd", TMD / "survival/ROBO.TMD"]


def area(path):
    """Faces in one place count once, since Blender keeps only one."""
    glb = EditableGlb(path)
    corners = numpy.concatenate([glb.get(each, "POSITION")[glb.faces(each)]
                                 for each in glb.primitives()])
    corners = corners[numpy.unique(numpy.sort(corners, 1), axis=0, return_index=True)[1]]
    sides = corners[:, 1:] - corners[:, :1]
    return numpy.linalg.norm(numpy.cross(sides[:, 0], sides[:, 1]), axis=1).sum()


@unittest.skipUnless(FILES.is_dir(), "there is no corpus")
class RealFiles(TrowelTest):
    def test_what_nobody_edited_comes_out_of_its_writer_as_it_went_in(self):
        lines = self.json_lines("check", FILES, TMD, NATIVE,
                                SHARED / "corpus/ps2/no-vif/manhunt1-ps2")
        tallies = [line for line in lines if line["type"] == "tally"]
        self.assertEqual(len(tallies), 5)
        for tally in tallies:
            self.assertEqual(tally["rewritten"],
                             tally["pictures"] + tally["models"] or tally["files"])

    def test_edits_in_blender(self):
        jobs = [(model, edit, self.folder / f"{model.stem}-{edit}") for model in MODELS
                for edit in ("resave", "stretch", "spike")]
        arguments = []
        for model, edit, work in jobs:
            self.trowel("convert", model, "-o", work)
            arguments += [work / f"{model.name}.glb"] * 2 + [edit]
        subprocess.run(["blender", "--background", "--factory-startup", "--python-exit-code", "1",
                        "--python", ROOT / "tests/corpus/blender_edit.py", "--", *arguments],
                       check=True, capture_output=True)
        for model, edit, work in jobs:
            with self.subTest(model=model.name, edit=edit):
                shutil.rmtree(self.out, ignore_errors=True)
                result = self.trowel("pack", model, work, "-o", self.out)
                if edit == "resave":
                    self.assertIn("nothing to pack", result.stderr)
                    continue
                packed = (self.out / model.name).read_bytes()
                if model.suffix == ".dff":
                    check_sizes(packed)
                if model.parent == NATIVE:
                    for body in find(packed, *GEOMETRY):
                        self.assertGreater(len(list(native_pieces(body))), 0)
                self.trowel("convert", self.out / model.name, "-o", self.out / "again")
                self.assertAlmostEqual(area(self.out / "again" / f"{model.name}.glb")
                                       / area(work / f"{model.name}.glb"), 1, delta=0.01)
