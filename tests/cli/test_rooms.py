"""The lint of the rooms, on a small tree of its own."""

import subprocess
import sys

from support import ROOT, TrowelTest


class Rooms(TrowelTest):
    def faults(self, **includes):
        """Each key is a file below src/, with __ for a slash, and each value what it includes."""
        for name, used in includes.items():
            self.write("src/" + name.replace("__", "/") + ".h", f'#include "{used}.h"\n')
            (self.folder / f"src/{used}.h").parent.mkdir(parents=True, exist_ok=True)
            (self.folder / f"src/{used}.h").touch()
        result = subprocess.run([sys.executable, ROOT / "tools/check_rooms.py"], cwd=self.folder,
                                capture_output=True, text=True)
        self.assertEqual(result.returncode, 1 if result.stdout else 0, result.stderr)
        return result.stdout

    def test_downwards_is_fine(self):
        self.assertEqual(self.faults(job__a="format/list", format__kri__b="format/ps2/c",
                                     format__ps2__c="tree/d"), "")

    def test_upwards_is_not(self):
        self.assertIn('src/scan/a.h includes "format/ps1/b.h", which lies in a higher room',
                      self.faults(scan__a="format/ps1/b"))

    def test_nor_is_another_game(self):
        self.assertIn("another game", self.faults(format__kri__a="format/fft/b"))

    def test_nor_a_circle(self):
        self.assertIn("a circle", self.faults(job__a="job/b", job__b="job/c", job__c="job/a"))
