"""Runs inside Blender: imports GLBs, edits them as a modder would, and exports them again.

The arguments are triples: the input, the output, and the edits with commas between them.
"""

import sys

import bmesh
import bpy
import numpy

setattr(numpy, "bool", bool)  # Blender 3.4's importer needs this name, which numpy has dropped


def meshes():
    return [each for each in bpy.data.objects if each.type == "MESH"]


def largest():
    return max(meshes(), key=lambda each: len(each.data.polygons))


def resave():
    pass


def stretch():
    """Half as tall again."""
    for mesh in {each.data for each in meshes()}:
        for points in [key.data for key in mesh.shape_keys.key_blocks] if mesh.shape_keys else []:
            for point in points:
                point.co.z *= 1.5
        for vertex in mesh.vertices:
            vertex.co.z *= 1.5


def spike():
    """Ten faces of the largest mesh become three each."""
    mesh = bmesh.new()
    mesh.from_mesh(largest().data)
    faces = sorted(mesh.faces, key=lambda face: -face.calc_area())[:10]
    bmesh.ops.poke(mesh, faces=faces, offset=faces[0].calc_perimeter() / 6)
    mesh.to_mesh(largest().data)


def paint():
    """The bottom left pixel of the first image turns magenta."""
    image = bpy.data.images[0]
    image.pixels[:4] = (1, 0, 1, 1)


def main():
    words = sys.argv[sys.argv.index("--") + 1:]
    for source, target, edits in zip(words[::3], words[1::3], words[2::3]):
        bpy.ops.wm.read_factory_settings(use_empty=True)
        bpy.ops.import_scene.gltf(filepath=source)
        for edit in edits.split(","):
            globals()[edit]()
        bpy.ops.export_scene.gltf(filepath=target, export_animations=False)


main()
