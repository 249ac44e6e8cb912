"""Imaginary engines that keep their meshes as plain arrays of vertices and indices.

    PYTHONPATH=tests python3 -m support.plain_engines FIRST LAST
"""

import random
import sys

import numpy

from support import engines
from support.engine_shapes import any_surface, cut
from support.engines import keys, padded

INDICES = ["list", "padded list", "repeats", "all ones", "flags"]


class PlainEngine:
    def __init__(self, seed, make_surface=any_surface, **fixed):
        self.rng = rng = random.Random(seed)
        options = dict(indices=INDICES, order="<<>", width=[2, 2, 4], is_planar=[False, True],
                       has_indices_first=[False, True], is_pooled=[False, False, True],
                       extent=[1, 40, 3000], spare_words=[0, 0, 1, 3])
        self.choices = {name: fixed.get(name, rng.choice(each)) for name, each in options.items()}
        self.__dict__.update(self.choices)
        self.triangles = set()
        meshes = [self.mesh(make_surface(rng)) for _ in range(rng.randint(2, 3))]
        meshes = [mesh[::-1] if self.has_indices_first else mesh for mesh in meshes]
        blocks = ([b"".join(each) for each in zip(*meshes)] if self.is_pooled
                  else [each for mesh in meshes for each in mesh])
        self.data = rng.randbytes(rng.randrange(900)) + b"".join(
            padded(block, 4) + rng.randbytes(4 * rng.randrange(2, 12)) for block in blocks)

    def numbers(self, triangles):
        if self.indices == "list":
            return sum(triangles, ())
        if self.indices == "padded list":
            return sum((triangle + (1,) for triangle in triangles), ())
        strips = cut(triangles, 30)
        if self.indices == "repeats":
            return sum(([each[0]] + each + [each[-1]] for each in strips), [])[1:-1]
        if self.indices == "all ones":
            return sum((each + [-1] for each in strips), [])
        return [index | (place < 2) << 15 for each in strips for place, index in enumerate(each)]

    def mesh(self, surface):
        positions = surface.positions * self.extent
        self.triangles |= keys(positions[numpy.array(surface.triangles)])
        arrays = [positions, surface.normals, surface.uvs]
        if not self.is_planar:
            arrays = [numpy.hstack(arrays + [numpy.zeros((len(positions), self.spare_words))])]
        indices = numpy.array(self.numbers(surface.triangles)).astype(f"{self.order}u{self.width}")
        return (b"".join(each.astype(self.order + "f4").tobytes() for each in arrays),
                indices.tobytes())


if __name__ == "__main__":
    engines.score(range(int(sys.argv[1]), int(sys.argv[2]) + 1), make_engine=PlainEngine)
