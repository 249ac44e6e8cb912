"""What the tests of `pack` share: editing as an editor would, and looking at the result."""

import json
import shutil
import struct

import numpy
from PIL import Image

from support import Glb, TrowelTest, rgba
from support.ps1 import SMALL


class PackTest(TrowelTest):
    def setUp(self):
        super().setUp()
        self.work = self.folder / "work"

    def start(self, original, *options, command="convert"):
        """Converts or extracts the original into a fresh work folder."""
        self.original = original
        shutil.rmtree(self.work, ignore_errors=True)
        self.trowel(command, original, "-o", self.work, *options)
        return self.work / original.name

    def pack(self, *options, status=0):
        shutil.rmtree(self.out, ignore_errors=True)
        self.result = self.trowel("pack", self.original, self.work, "-o", self.out, *options,
                                  status=status)
        return self.out / self.original.name

    def read_back(self, *options, command="convert"):
        again = self.folder / "again"
        shutil.rmtree(again, ignore_errors=True)
        self.trowel(command, self.out / self.original.name, "-o", again, *options)
        return again / self.original.name

    def assertRefused(self, *phrases, options=()):
        self.pack(*options, status=1)
        for phrase in phrases:
            self.assertIn(phrase, self.result.stderr)
        self.assertEqual(self.outputs(), [])

    def assertNoEdit(self):
        self.pack()
        self.assertIn("nothing to pack", self.result.stderr)
        self.assertEqual(self.outputs(), [])


def differences(old, new):
    """The offsets at which two files of one size differ."""
    assert len(old) == len(new), (len(old), len(new))
    return list(numpy.flatnonzero(numpy.frombuffer(old, "u1") != numpy.frombuffer(new, "u1")))


def paint(path, pixels):
    """Sets colours by (x, y), and saves the picture as RGBA, as most editors do."""
    colours = rgba(path)
    for (x, y), colour in pixels.items():
        colours[y, x] = colour
    Image.fromarray(colours).save(path)


def set_indices(path, pixels):
    with Image.open(path) as picture:
        for place, index in pixels.items():
            picture.putpixel(place, index)
        picture.save(path)


def visible(path):
    """The colours, without those of transparent pixels."""
    colours = rgba(path)
    return colours * (colours[..., 3:] > 0)


class EditableGlb(Glb):
    def __init__(self, path):
        super().__init__(path)
        self.path = path

    def add_view(self, data):
        self.binary += bytes(-len(self.binary) % 4)
        self.json["bufferViews"].append(
            {"buffer": 0, "byteOffset": len(self.binary), "byteLength": len(data)})
        self.binary += data
        return len(self.json["bufferViews"]) - 1

    def add(self, rows, **more):
        """A new accessor, of the array's own type."""
        kind = next(key for key, name in self.TYPES.items() if numpy.dtype(name) == rows.dtype)
        shape = next(key for key, width in self.WIDTHS.items() if width == rows.shape[1])
        self.json["accessors"].append({"bufferView": self.add_view(rows.tobytes()), "type": shape,
                                       "componentType": kind, "count": len(rows), **more})
        return len(self.json["accessors"]) - 1

    def get(self, primitive, name):
        return self.accessor(primitive["attributes"][name]).copy()

    def set(self, primitive, name, rows, **more):
        primitive["attributes"][name] = self.add(rows, **more)

    def faces(self, primitive):
        return self.accessor(primitive["indices"]).reshape(-1, 3).astype("<u4")

    def set_faces(self, primitive, faces):
        primitive["indices"] = self.add(numpy.array(faces, "<u4").reshape(-1, 1))

    def shuffle(self, random):
        """Gives each corner its own vertex, and mixes the faces and their first corners."""
        for primitive in self.primitives():
            faces = [numpy.roll(face, random.integers(3))
                     for face in random.permutation(self.faces(primitive))]
            for name in list(primitive["attributes"]):
                self.set(primitive, name, self.get(primitive, name)[numpy.ravel(faces)])
            del primitive["indices"]

    def save(self):
        self.binary += bytes(-len(self.binary) % 4)
        if self.binary:
            self.json["buffers"][0]["byteLength"] = len(self.binary)
        text = json.dumps(self.json).encode()
        text += b" " * (-len(text) % 4)
        self.path.write_bytes(
            struct.pack("<4sIII4s", b"glTF", 2, 28 + len(text) + len(self.binary), len(text),
                        b"JSON") + text + struct.pack("<I4s", len(self.binary), b"BIN")
            + self.binary)


def triangles(path, digits=4):
    """Each triangle of a GLB as its corners' positions, from the least corner on; sorted."""
    glb = EditableGlb(path)
    found = []
    for primitive in glb.primitives():
        places = glb.get(primitive, "POSITION").astype(float).round(digits)
        faces = glb.faces(primitive) if "indices" in primitive else numpy.arange(len(places))
        for face in places[faces.reshape(-1, 3)].tolist():
            found.append(min(face[k:] + face[:k] for k in range(3)))
    return sorted(found)


EDITED = SMALL[:-2] + b"\x13\x32"


class FolderTest(PackTest):
    """A folder of two pictures, converted, with one pixel of one changed to give EDITED."""

    def setUp(self):
        super().setUp()
        self.write("game/other.tim", SMALL)
        self.write("game/sub/a.tim", SMALL)
        self.png = self.start(self.folder / "game") / "sub/a.tim.png"
        set_indices(self.png, {(0, 0): 3})
