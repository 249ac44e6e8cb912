"""Meshes of several characters, for imaginary engines to pack, and the ways to cut them up."""

from dataclasses import dataclass

import numpy


@dataclass
class Surface:
    positions: numpy.ndarray  # within -1 to 1
    normals: numpy.ndarray
    uvs: numpy.ndarray
    triangles: list


def sheet(rng, columns, rows, place):
    """A grid whose diagonals fall at random, bent by place(u, v)."""
    u, v = (each.ravel() for each in numpy.meshgrid(numpy.linspace(0, 1, columns + 1),
                                                    numpy.linspace(0, 1, rows + 1)))
    points = place(u, v)
    normals = numpy.cross(place(u + 1e-4, v) - points, place(u, v + 1e-4) - points)
    triangles = []
    for a in (row * (columns + 1) + column for row in range(rows) for column in range(columns)):
        b, c, d = a + 1, a + columns + 1, a + columns + 2
        triangles += [(a, b, c), (c, b, d)] if rng.random() < 0.8 else [(a, b, d), (a, d, c)]
    return Surface(points, normals / numpy.linalg.norm(normals, axis=1)[:, None],
                   numpy.stack([u, v], 1), triangles)


def joined(parts):
    starts = numpy.cumsum([0] + [len(part.positions) for part in parts])
    return Surface(*(numpy.concatenate([getattr(part, name) for part in parts])
                     for name in ("positions", "normals", "uvs")),
                   [tuple(int(start + corner) for corner in triangle)
                    for start, part in zip(starts, parts) for triangle in part.triangles])


def hills(rng):
    a, b = rng.uniform(2, 9), rng.uniform(2, 9)
    return sheet(rng, rng.randint(6, 14), rng.randint(6, 14), lambda u, v: numpy.stack(
        [2 * u - 1, 0.25 * numpy.sin(a * u + 1) * numpy.cos(b * v), 2 * v - 1], 1))


def ring(rng):
    thickness = rng.uniform(0.1, 0.3)

    def place(u, v):
        u, v = 2 * numpy.pi * u, 2 * numpy.pi * v
        radius = 0.65 + thickness * numpy.cos(v)
        height = thickness * numpy.sin(v) + 0.1 * numpy.sin(2 * u)
        return numpy.stack([radius * numpy.cos(u), height, radius * numpy.sin(u)], 1)
    return sheet(rng, rng.randint(10, 20), rng.randint(5, 9), place)


def panel(rng, corner, across, up, cuts=1):
    return sheet(rng, cuts, 1, lambda u, v: corner + u[:, None] * across + v[:, None] * up)


def vector(rng, least, most):
    return numpy.array([rng.uniform(least, most) for _ in range(3)])


def town(rng):
    """Boxes with sharp edges, of very different sizes."""
    walls = []
    for _ in range(rng.randint(6, 12)):
        corner, edges = vector(rng, -1, 0.4), numpy.diag(vector(rng, 0.15, 0.75) ** 2)
        for axis in range(3):
            a, b, c = numpy.roll(edges, axis, 0)
            walls += [panel(rng, corner, b, a, rng.randint(1, 3)), panel(rng, corner + c, a, b)]
    return joined(walls)


def leaves(rng):
    """Quads that share nothing."""
    return joined([panel(rng, vector(rng, -0.8, 0.8), vector(rng, -0.1, 0.1),
                         vector(rng, -0.1, 0.1))
                   for _ in range(rng.randint(30, 60))])


def any_surface(rng):
    return rng.choice([hills, hills, ring, ring, town, town, leaves])(rng)


def cut(triangles, longest, is_fan=False):
    """Greedy strips or fans, as lists of vertices."""
    by_edge = {}
    for triangle in triangles:
        for turn in range(3):
            edge = frozenset(triangle[:turn] + triangle[turn + 1:])
            by_edge.setdefault(edge, []).append(triangle)
    left = set(triangles)

    def grow(strip, taken):
        while len(strip) < longest:
            edge = frozenset((strip[0 if is_fan else -2], strip[-1]))
            found = [each for each in by_edge[edge] if each in left and each not in taken]
            if not found:
                break
            taken.add(found[0])
            strip += set(found[0]) - edge
        return strip, taken

    strips = []
    for first in triangles:
        if first in left:
            grown = (grow(list(first[turn:] + first[:turn]), {first}) for turn in range(3))
            strip, taken = max(grown, key=lambda each: len(each[0]))
            left -= taken
            strips.append(strip)
    return strips
