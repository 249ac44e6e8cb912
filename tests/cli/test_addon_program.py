"""The half of the Blender add-on that runs the program, and needs no Blender."""

import importlib.util
import subprocess
from pathlib import PureWindowsPath
from unittest import mock

from support import ROOT, SAMPLES, TROWEL, TrowelTest

specification = importlib.util.spec_from_file_location("program",
                                                       ROOT / "blender/trowel/program.py")
program = importlib.util.module_from_spec(specification)
specification.loader.exec_module(program)


class Program(TrowelTest):
    def test_a_listed_model_converts_and_packs_under_an_awkward_name(self):
        game = self.write("-ゲーム & 1/a b.wmb",
                          (SAMPLES / "extra/platinum/post_00107.wmb").read_bytes())
        self.assertEqual(program.list_entries(str(TROWEL), game, "", False), [("model", True)])
        glb, _ = program.convert(str(TROWEL), program.Model(game, "model", []), self.out)
        self.assertTrue(str(glb).endswith("a b.wmb.glb"))
        self.write("out/a b.wmb.glb", b"not a model")
        with self.assertRaisesRegex(program.Failure, "not a GLB"):
            program.pack(str(TROWEL), game, self.out, self.folder / "mod", [])

    def test_a_path_goes_on_from_a_drive_or_a_share(self):
        answer = subprocess.CompletedProcess([], 0, stdout=b"")
        for game in (r"C:\My Games\demo.cue", r"\\host\games\demo.cue"):
            with mock.patch("subprocess.run", return_value=answer) as run:
                program.list_entries("trowel.exe", PureWindowsPath(game), "PL/digger.dat", False)
            self.assertEqual(run.call_args.args[0],
                             ["trowel.exe", "ls", game + r"\PL\digger.dat", "--json"])
