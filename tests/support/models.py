"""What the tests of edited models share."""

from support import SAMPLES
from support.packing import EditableGlb, PackTest, triangles

POST = SAMPLES / "extra/platinum/post_10337.wmb"
ROBOT = SAMPLES / "demo/PL/digger.dat"
ISLAND = SAMPLES / "demo/CRASH6/CRASH.BD"


class ModelTest(PackTest):
    def open(self, original=POST, name="*.glb", options=()):
        self.start(original, *options)
        self.glb = EditableGlb(next(self.work.rglob(name)))
        self.json = self.glb.json
        self.first = self.glb.primitives()[0]
        self.node = next(node for node in self.json["nodes"] if "mesh" in node)
        return self.glb

    def pack(self, *options, status=0):
        self.glb.save()
        return super().pack(*options, status=status)

    def come_back(self, *options):
        self.pack(*options)
        self.read_back()
        return EditableGlb(self.folder / "again" / self.glb.path.relative_to(self.work))

    def assertComesBack(self):
        back = self.come_back()
        self.assertEqual(triangles(back.path), triangles(self.glb.path))
        return back

    def lift(self, primitive, chosen=slice(None)):
        places = self.glb.get(primitive, "POSITION")
        places[chosen, 1] += 0.25
        self.glb.set(primitive, "POSITION", places)

    def add_node(self, node):
        self.json["scenes"][0]["nodes"].append(len(self.json["nodes"]))
        self.json["nodes"].append(node)
