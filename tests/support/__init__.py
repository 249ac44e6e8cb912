"""What every test of the program needs: a scratch folder, a way to run it, and outside readers."""

import json
import os
import re
import struct
import subprocess
import tempfile
import unittest
from pathlib import Path

import numpy
from PIL import Image

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("TROWEL_BUILD", ROOT / "build"))
TROWEL = Path(os.environ.get("TROWEL_PROGRAM", BUILD / "trowel"))
SAMPLES = BUILD / "sample-files"
IS_WINDOWS = "TROWEL_EXE" in os.environ  # the program is, under Wine
IS_SANITIZED = "TROWEL_SANITIZE:STRING=\n" not in (BUILD / "CMakeCache.txt").read_text()


class TrowelTest(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)
        self.out = self.folder / "out"

    def write(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def trowel(self, *arguments, status=0, **options):
        """Runs the program in the scratch folder, and checks its exit status."""
        result = subprocess.run([TROWEL, *map(str, arguments)], cwd=self.folder, timeout=120,
                                capture_output=True, encoding="utf-8", **options)
        self.assertEqual(result.returncode, status, result.stderr[-4000:])
        self.assertNotIn("Sanitizer", result.stderr)
        return result

    def convert(self, *arguments, **options):
        return self.trowel("convert", *arguments, "-o", self.out, **options)

    def json_lines(self, *arguments, **options):
        lines = self.trowel(*arguments, "--json", **options).stdout.splitlines()
        return [json.loads(line) for line in lines]

    def outputs(self, folder=None):
        """The files below a folder, by default the output's, without the record and the gallery."""
        folder = folder or self.out
        return sorted(str(path.relative_to(folder)) for path in folder.rglob("*")
                      if path.is_file() and path.name not in ("trowel.json", "index.html"))

    def assertSame(self, actual, expected):
        numpy.testing.assert_array_equal(actual, expected)


def quoted(name):
    """A name as it stands in a command to copy: for cmd under Wine, and otherwise for sh."""
    return f'"{name}"' if IS_WINDOWS else "'" + name.replace("'", r"'\''") + "'"


def rgba(path):
    """A picture's colours, as rows of [red, green, blue, alpha]."""
    with Image.open(path) as picture:
        return numpy.array(picture.convert("RGBA"))


def indices(path):
    with Image.open(path) as picture:
        assert picture.mode == "P", f"{path} is not indexed"
        return numpy.array(picture)


class Glb:
    TYPES = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
    WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}

    def __init__(self, path):
        data = Path(path).read_bytes()
        (size,) = struct.unpack_from("<I", data, 12)
        self.json = json.loads(data[20:20 + size])
        self.binary = data[28 + size:]

    def view(self, index):
        view = self.json["bufferViews"][index]
        start = view.get("byteOffset", 0)
        return self.binary[start:start + view["byteLength"]]

    def accessor(self, index):
        """One row for each element. Views must be tightly packed, as Trowel's and Blender's are."""
        accessor = self.json["accessors"][index]
        width = self.WIDTHS[accessor["type"]]
        return numpy.frombuffer(self.view(accessor["bufferView"]),
                                self.TYPES[accessor["componentType"]], accessor["count"] * width,
                                accessor.get("byteOffset", 0)).reshape(-1, width)

    def primitives(self):
        return [each for mesh in self.json.get("meshes", []) for each in mesh["primitives"]]

    def triangle_count(self):
        return sum(self.json["accessors"][each["indices"]]["count"] // 3
                   for each in self.primitives() if "indices" in each)

    def names(self, kind):
        return [each.get("name") for each in self.json.get(kind, [])]


def command_names():
    overview = subprocess.run([TROWEL, "--help"], capture_output=True, text=True).stdout
    return re.findall(r"^  (\w+) +[A-Z]", overview, re.MULTILINE)
