"""Edits the meshes of a GLB, and compares them whatever the order of their vertices."""

import json
import struct

import numpy

from support import Glb


def arrays_of(glb, primitive):
    """Each attribute by its name, with `indices` and `material`."""
    arrays = {name: glb.accessor(at).copy() for name, at in primitive["attributes"].items()}
    return {**arrays, "indices": glb.accessor(primitive["indices"]).reshape(-1, 3).copy(),
            "material": primitive["material"]}


def edit_mesh(path, number, change):
    """`change` takes the arrays of the mesh's first primitive, and changes them."""
    glb = Glb(path)
    primitive = glb.json["meshes"][number]["primitives"][0]
    arrays = arrays_of(glb, primitive)
    change(arrays)
    primitive.update(material=arrays.pop("material"), attributes={})
    for name, values in arrays.items():
        kind = {"indices": 5125, "JOINTS_0": 5123}.get(name, 5126)
        values = numpy.asarray(values, Glb.TYPES[kind])
        values = values.reshape(-1, 1) if name == "indices" else values
        target = primitive if name == "indices" else primitive["attributes"]
        target[name] = len(glb.json["accessors"])
        glb.json["accessors"].append({
            "bufferView": len(glb.json["bufferViews"]), "componentType": kind, "count": len(values),
            "type": "SCALAR" if name == "indices" else f"VEC{values.shape[1]}"})
        glb.json["bufferViews"].append({"buffer": 0, "byteOffset": len(glb.binary),
                                        "byteLength": values.nbytes})
        glb.binary += values.tobytes()
    glb.json["buffers"][0]["byteLength"] = len(glb.binary)
    text = json.dumps(glb.json).encode()
    text += b" " * (-len(text) % 4)
    path.write_bytes(struct.pack("<4sIII4s", b"glTF", 2, 28 + len(text) + len(glb.binary),
                                 len(text), b"JSON") + text
                     + struct.pack("<I4s", len(glb.binary), b"BIN\0") + glb.binary)


def corners_of(path, attributes=("POSITION", "TEXCOORD_0", "NORMAL")):
    """For each mesh's node and material, a row for each corner of each triangle: the places of
    the other two, the attributes, and its weight on each bone, by name."""
    glb = Glb(path)
    found = {}
    for node in (each for each in glb.json["nodes"] if "mesh" in each):
        for primitive in glb.json["meshes"][node["mesh"]]["primitives"]:
            arrays = arrays_of(glb, primitive)
            columns = [arrays[name] for name in attributes]
            if "skin" in node:
                names = [glb.json["nodes"][joint]["name"]
                         for joint in glb.json["skins"][node["skin"]]["joints"]]
                ranks = numpy.argsort(numpy.argsort(names))[arrays["JOINTS_0"]]
                columns.append(numpy.zeros((len(ranks), len(names)), "f4"))
                numpy.add.at(columns[-1], (numpy.arange(len(ranks))[:, None], ranks),
                             arrays["WEIGHTS_0"])
            indices, positions = arrays["indices"], arrays["POSITION"]
            rows = numpy.hstack([positions[numpy.roll(indices, turn, axis=1).ravel()]
                                 for turn in (1, 2)] + [numpy.hstack(columns)[indices.ravel()]])
            key = node["name"], glb.names("materials")[arrays["material"]]
            found[key] = numpy.vstack([found.get(key, rows[:0]), rows])
    return found


def assert_same_surface(actual, expected, tolerance=0.005):
    """Both are from corners_of. Positions pair the rows, so they must be equal to 4 places."""
    assert actual.keys() == expected.keys(), (list(actual), list(expected))
    for key in expected:
        first, second = (rows[numpy.lexsort(rows[:, :9].round(4).T)]
                         for rows in (actual[key], expected[key]))
        numpy.testing.assert_allclose(first, second, atol=tolerance, err_msg=str(key))


def world_corners(path):
    """Where each corner of each triangle is, in a level whose groups stand at the origin."""
    glb = Glb(path)
    found = []
    for node in (each for each in glb.json["nodes"] if "mesh" in each):
        *axis, w = node.get("rotation", [0, 0, 0, 1])
        for primitive in glb.json["meshes"][node["mesh"]]["primitives"]:
            arrays = arrays_of(glb, primitive)
            points = arrays["POSITION"][arrays["indices"].ravel()] * node.get("scale", 1)
            points = points + 2 * numpy.cross(axis, numpy.cross(axis, points) + w * points)
            found.append(points + node.get("translation", 0))
    return numpy.vstack(found)
