"""Runs inside Blender: imports GLBs, edits them as a modder would, and exports them again.

The arguments are triples: the input, the output, and the edits with commas between them.
"""

import sys

import bmesh
import bpy
import numpy

setattr(numpy, "bool", bool)  # Blender 3.4's importer needs this name, which numpy has dropped


def meshes():
    """Blender 4 adds one as the shape of its bones."""
    return [each for each in bpy.data.objects
            if each.type == "MESH" and each.users_collection[0].name != "glTF_not_exported"]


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


def armature():
    return next(each for each in bpy.data.objects if each.type == "ARMATURE")


def scale_armature():
    armature().scale *= 1.2


def move_bone():
    bpy.context.view_layer.objects.active = armature()
    bpy.ops.object.mode_set(mode="EDIT")
    armature().data.edit_bones["bone3"].head.z += 0.1
    bpy.ops.object.mode_set(mode="OBJECT")


def add_bone():
    bpy.context.view_layer.objects.active = armature()
    bpy.ops.object.mode_set(mode="EDIT")
    bone = armature().data.edit_bones.new("tail")
    bone.head, bone.tail = (0, 0.2, 1), (0.1, 0.5, 0.8)
    bone.parent = armature().data.edit_bones["bone0"]
    bpy.ops.object.mode_set(mode="OBJECT")
    largest().vertex_groups.new(name="tail").add(range(8), 0.5, "REPLACE")


def raise_keys():
    curve = next(each for each in bpy.data.actions[0].fcurves if "location" in each.data_path)
    for key in curve.keyframe_points:
        key.co.y += 0.3


def hold_longer():
    for curve in bpy.data.actions[0].fcurves:
        last = curve.keyframe_points[-1].co.copy()
        curve.keyframe_points.insert(200, last.y).interpolation = "LINEAR"


def new_action():
    """Made from nothing, and left playing."""
    bone = armature().pose.bones["bone3"]
    armature().animation_data.action = bpy.data.actions.new("digger_nod")
    for frame, turn in ((0, (1, 0, 0, 0)), (12, (0.8, 0.6, 0, 0))):
        bone.rotation_quaternion = turn
        bone.keyframe_insert("rotation_quaternion", frame=frame)


def delete_shadows():
    for each in meshes():
        if "_shadow" in each.name or "_lod" in each.name:
            bpy.data.objects.remove(each)


def delete_images():
    for image in list(bpy.data.images):
        bpy.data.images.remove(image)


def delete_faces():
    mesh = bmesh.new()
    mesh.from_mesh(largest().data)
    bmesh.ops.delete(mesh, geom=[max(mesh.faces, key=lambda face: face.calc_area())],
                     context="FACES")
    mesh.to_mesh(largest().data)


def copy_scenery():
    model = next(each for each in bpy.data.objects if each.children)
    for each in bpy.data.objects:
        each.select_set(model in (each, each.parent))
    bpy.ops.object.duplicate()
    bpy.data.objects[model.name + ".001"].location.x += 3


def paint_vertices():
    for corner in largest().data.color_attributes[0].data:
        corner.color = (1, 0, 0, 1)


def change_shader():
    bpy.data.materials[0]["shader"] = "har00_sbxeX"


def add_hat():
    """A box on a bone, in a copy of a material with a picture of its own."""
    material = largest().data.materials[0].copy()
    material.name = "hat"
    image = bpy.data.images.new("felt", 16, 16)
    image.pixels = [1, 0, 0, 1] * 256
    image.pack()
    next(node for node in material.node_tree.nodes if node.label == "BASE COLOR").image = image
    bpy.ops.mesh.primitive_cube_add(size=0.3, location=(0, 0, 2))
    hat = bpy.context.object
    hat.data.materials.append(material)
    hat.parent = armature()
    hat.modifiers.new("skin", "ARMATURE").object = armature()
    hat.vertex_groups.new(name="bone3").add(range(8), 1, "REPLACE")


def move_prop():
    prop = next(each for each in bpy.data.objects if each.children)
    prop.location.x += 2
    prop.rotation_mode = "XYZ"
    prop.rotation_euler.z += 0.3


def stretch_one_copy():
    copy = max(meshes(), key=lambda each: each.data.users)
    copy.data = copy.data.copy()
    for vertex in copy.data.vertices:
        vertex.co.z *= 1.5


def duplicate(name, is_linked):
    """As Shift+D or Alt+D, and then two units up."""
    copy = bpy.data.objects[name].copy()
    copy.data = copy.data if is_linked else copy.data.copy()
    copy.location.z += 2
    bpy.context.collection.objects.link(copy)


def arrange_island():
    bpy.data.objects["MOLE_0_0"].location.x += 1
    duplicate("CRATE_0_3", False)
    piers = [each for each in meshes() if each.data.users == 3 and each.parent.name == "scenery"]
    duplicate(piers[0].name, True)
    piers[1].location.z += 1
    bpy.data.objects.remove(piers[2])


def reorder_shape_keys():
    face = bpy.context.view_layer.objects.active = next(
        each for each in meshes() if each.data.shape_keys)
    face.active_shape_key_index = 2
    bpy.ops.object.shape_key_move(type="UP")


def main(known):
    words = sys.argv[sys.argv.index("--") + 1:]
    for source, target, edits in zip(words[::3], words[1::3], words[2::3]):
        bpy.ops.wm.read_factory_settings(use_empty=True)
        bpy.context.scene["source"] = source
        bpy.ops.import_scene.gltf(filepath=source)
        for edit in edits.split(","):
            known[edit]()
        bpy.ops.export_scene.gltf(filepath=target, export_extras=True)


if __name__ == "__main__":
    main(globals())
