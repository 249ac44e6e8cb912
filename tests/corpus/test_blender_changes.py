"""What Blender does to a model is no edit, and what the user does in it is never dropped."""

import shutil
import subprocess

from support import ROOT, SAMPLES, TROWEL, TrowelTest
from support.models import ISLAND, POST, ROBOT

SITUATIONS = [
    (ROBOT, "*.glb", "resave", "nothing to pack"),
    (POST, "*.glb", "resave", "nothing to pack"),
    (SAMPLES / "extra/platinum/console_props.ly2", "*.glb", "resave", "nothing to pack"),
    (ISLAND, "level.glb", "resave", "nothing to pack"),
    (ISLAND, "MOLE.glb", "reorder_shape_keys", "nothing to pack"),
    (ROBOT, "*.glb", "scale_armature", 'bone "bone0" and \\d+ more, moved'),
    (ROBOT, "*.glb", "move_bone", 'bone "bone3", moved'),
    (ROBOT, "*.glb", "add_bone", r'bone "tail", moved or new\n'),
    (ROBOT, "*.glb", "raise_keys", 'animation "digger_\\w+", new keys'),
    (ROBOT, "*.glb", "hold_longer", r'"digger_\w+", new keys\n'),
    (ROBOT, "*.glb", "new_action", r'"digger_nod\w*", new\n'),
    (ROBOT, "*.glb", "delete_shadows", '"body_shadow", 0 triangles'),
    (ROBOT, "*.glb", "delete_images", "has lost its colour texture"),
    (SAMPLES / "extra/platinum/post_cuttable.wmb", "*.glb", "delete_faces", "triangles, from"),
    (SAMPLES / "extra/platinum/game.cpk", "r100.scr.glb", "copy_scenery", '", copied'),
    (ROBOT, "*.glb", "change_shader", 'the custom property "shader"\n'),
    (ROBOT, "*.glb", "add_hat", r'"hat" is new.*\n.*\.dds: new'),
    (SAMPLES / "extra/platinum/game.cpk", "r100.ly2.glb", "move_prop", 'object "cap", moved'),
    (ISLAND, "level.glb", "stretch_one_copy", "with a mesh of its own"),
    (ISLAND, "MOLE.glb", "paint_vertices", "painted vertex colours|new colours"),
]


class Situations(TrowelTest):
    def test_each(self):
        jobs = []
        for number, (original, name, edit, _) in enumerate(SITUATIONS):
            self.trowel("convert", original, "-o", number,
                        *(["--all-lods"] if edit == "delete_shadows" else []))
            jobs += [next((self.folder / str(number)).rglob(name))] * 2 + [edit]
        subprocess.run(["blender", "--background", "--factory-startup", "--python-exit-code", "1",
                        "--python", ROOT / "tests/corpus/blender_edit.py", "--", *jobs],
                       check=True, capture_output=True)
        for number, (original, name, edit, words) in enumerate(SITUATIONS):
            with self.subTest(original=original.name, name=name, edit=edit):
                shutil.rmtree(self.out, ignore_errors=True)
                result = subprocess.run(
                    [TROWEL, "pack", original, self.folder / str(number), "-o", self.out],
                    capture_output=True, encoding="utf-8")
                self.assertRegex(result.stdout + result.stderr, words)
                self.assertLessEqual(result.stderr.count("warning:"), 1)
