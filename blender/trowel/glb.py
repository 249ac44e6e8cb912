"""What Blender must know of one of Trowel's GLB files before it imports it."""

import json
import math
import struct
from array import array
from dataclasses import dataclass
from pathlib import Path

RATES = (25, 30, 50, 60)
MOST_CHECKED = 2000  # lists of times
POINTS, LINES = 0, 1


@dataclass
class Traits:
    frame_rate: int  # 0 if nothing moves
    has_points: bool
    has_lines: bool


def read_traits(path: Path) -> Traits:
    with path.open("rb") as file:
        (size,) = struct.unpack("<12xI4x", file.read(20))
        gltf = json.loads(file.read(size))
        times = array("f")
        inputs = {sampler["input"] for animation in gltf.get("animations", [])
                  for sampler in animation["samplers"]}
        for index in sorted(inputs)[:MOST_CHECKED]:
            accessor = gltf["accessors"][index]
            file.seek(28 + size + gltf["bufferViews"][accessor["bufferView"]]["byteOffset"]
                      + accessor.get("byteOffset", 0))
            times.fromfile(file, accessor["count"])
    modes = {each.get("mode") for mesh in gltf.get("meshes", []) for each in mesh["primitives"]}
    return Traits(frame_rate(set(times) - {0}), POINTS in modes, LINES in modes)


def frame_rate(times: set[float]) -> int:
    """The lowest usual one at which every key lies on a frame."""
    fitting = (rate for rate in RATES
               if all(abs(math.remainder(time * rate, 1)) < 0.01 for time in times))
    return next(fitting, RATES[-1]) if times else 0
