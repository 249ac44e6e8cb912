"""index.html, as `convert` writes it. tests/browser has the page itself."""

import json
import re

from support import SAMPLES, Glb
from support.packing import PackTest
from support.ps1 import SMALL


class Gallery(PackTest):
    def rows(self):
        data = re.search(r'id="data">\n([^<]*)</script>', (self.work / "index.html").read_text())[1]
        return {row[0]: row[1:] for row in map(json.loads, data.splitlines())}

    def test_it_has_each_output_of_every_run_and_what_gave_nothing(self):
        self.write("game/a.tim", SMALL)
        self.write("game/sound.bin", b"ping")
        self.start(self.folder / "game")
        self.trowel("convert", SAMPLES / "demo/PL/digger.dat", "-o", self.work, "--opaque")
        self.trowel("extract", SAMPLES / "demo/CRASH6/CRASH.BD", "-o", self.work)
        self.trowel("convert", self.write("b.tim", SMALL), "-o", self.work)
        rows = self.rows()
        self.assertEqual(rows.pop("game/sound.bin"),
                         ["it is of no known format, and a scan found nothing"])
        self.assertEqual(sorted(rows), [name for name in self.outputs(self.work)
                                        if name.endswith((".png", ".glb"))])
        size = (self.work / "b.tim.png").stat().st_size
        self.assertEqual(rows["game/a.tim.png"], ["/000", rows["b.tim.png"][1], size, 4, 1])
        glb = Glb(self.work / "digger.dat/digger.wmb.glb")
        triangles, _, animations, texture = rows["digger.dat/digger.wmb.glb"][3:]
        self.assertEqual((triangles, animations),
                         (glb.triangle_count(), len(glb.names("animations"))))
        self.assertIn(texture, rows)

    def test_it_is_no_edit(self):
        self.start(self.write("a.tim", SMALL))
        self.assertNoEdit()
        self.pack("--add", "*.html", status=0)
        self.assertEqual(self.outputs(), [])

    def test_a_page_of_the_users_is_left_alone(self):
        mine = self.write("out/index.html", "mine")
        self.assertIn("no gallery", self.convert(self.write("a.tim", SMALL)).stderr)
        self.assertEqual(mine.read_text(), "mine")
        self.convert("a.tim", mine, "--force", status=2)
        self.assertEqual(mine.read_text(), "mine")
