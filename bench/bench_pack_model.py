"""A GLB of 200,000 triangles takes the place of a character's body, and of a prop."""

import json
import shutil
import struct
from pathlib import Path
from typing import Any

import numpy

from harness import TROWEL, emptied, measure_into, report, run_once

SAMPLES = Path(TROWEL).parent / "sample-files"
COLUMNS, ROWS = 400, 250


def put_tube(path: Path, height: float = 1.5) -> None:
    """Replaces the first mesh's triangles."""
    data = path.read_bytes()
    size = struct.unpack_from("<I", data, 12)[0]
    glb, binary = json.loads(data[20:20 + size]), bytearray(data[28 + size:])

    def add(rows: Any, kind: str) -> int:
        rows = rows.astype(kind)
        glb["bufferViews"].append(
            {"buffer": 0, "byteOffset": len(binary), "byteLength": rows.nbytes})
        binary.extend(rows.tobytes())
        glb["accessors"].append({
            "bufferView": len(glb["bufferViews"]) - 1, "count": len(rows),
            "componentType": {"<f4": 5126, "<u4": 5125, "u1": 5121}[kind],
            "type": f"VEC{rows.shape[1]}" if rows.ndim > 1 else "SCALAR"})
        return len(glb["accessors"]) - 1

    v, u = (each.ravel() for each in numpy.indices((ROWS + 1, COLUMNS + 1)))
    v, u = v / ROWS, u / COLUMNS
    normals = numpy.stack([numpy.cos(6 * u), 0 * u, numpy.sin(6 * u)], axis=1)
    first = numpy.flatnonzero((u < 1) & (v < 1))[:, None]
    corners = first + [0, COLUMNS + 1, 1, 1, COLUMNS + 1, COLUMNS + 2]
    attributes = {"POSITION": add(normals / 3 + numpy.outer(v, [0, height, 0]), "<f4"),
                  "NORMAL": add(normals, "<f4"),
                  "TEXCOORD_0": add(numpy.stack([u, v], axis=1), "<f4")}
    if "skins" in glb:
        attributes["JOINTS_0"] = add(numpy.outer(u * 0 + 1, [0, 1, 0, 0]), "u1")
        attributes["WEIGHTS_0"] = add(numpy.stack([v, 1 - v, 0 * v, 0 * v], axis=1), "<f4")
    glb["meshes"][0]["primitives"] = [
        {"attributes": attributes, "indices": add(corners.ravel(), "<u4"),
         "material": glb["meshes"][0]["primitives"][0]["material"]}]
    glb["buffers"][0]["byteLength"] = len(binary)
    text = json.dumps(glb).encode()
    text += b" " * (-len(text) % 4)
    path.write_bytes(
        struct.pack("<4sIII4s", b"glTF", 2, 28 + len(text) + len(binary), len(text), b"JSON")
        + text + struct.pack("<I4s", len(binary), b"BIN") + binary)


def run(scratch: Path) -> None:
    out, work = scratch / "out", scratch / "work"
    for game, original, name in (("Rising", "demo/PL/digger.dat", "*.wmb.glb"),
                                 ("Twinsanity", "demo/CRASH6/CRASH.BD", "CRATE.glb")):
        run_once([TROWEL, "convert", SAMPLES / original, "--quiet", "-o", emptied(work)])
        put_tube(next(work.rglob(name)))
        cost = measure_into(out, "pack", SAMPLES / original, work, runs=1)
        report(f"200,000 triangles, {game}: peak memory", cost.peak_mib, "MiB", at_most=100)
        mod = shutil.copytree(out, scratch / game) / Path(original).name
        run_once([TROWEL, "convert", mod, "--quiet", "-o", emptied(work)])
        put_tube(next(work.rglob(name)), height=1.6)
        cost = measure_into(out, "pack", mod, work, runs=1)
        report("the same, over as many: peak memory", cost.peak_mib, "MiB", at_most=100)
