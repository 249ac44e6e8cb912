"""Runs inside Blender, as blender_edit.py does, with the edits of a Crash Twinsanity modder."""

import sys
from pathlib import Path

import bpy

sys.dont_write_bytecode = True
sys.path.append(str(Path(__file__).parent))
import blender_edit  # noqa: E402
from blender_edit import armature, meshes  # noqa: E402


def at_25_frames():
    """Comes first. The importer has placed the keys by the scene's rate, so it runs again."""
    for kind in "objects meshes armatures materials images actions".split():
        bpy.data.batch_remove(list(getattr(bpy.data, kind)))
    bpy.context.scene.render.fps = 25
    bpy.ops.import_scene.gltf(filepath=bpy.context.scene["source"])


# ---- Materials ----

def picture(name, colour, size=(64, 32)):
    image = bpy.data.images.new(name, *size)
    image.pixels = [*colour, 1] * (size[0] * size[1])
    image.pack()
    return image


def image_node(material):
    return next(node for node in material.node_tree.nodes if node.type == "TEX_IMAGE")


def material_from_scratch(name, colour=None, image=None):
    material = bpy.data.materials.new(name)
    material.use_nodes = True
    tree = material.node_tree
    socket = tree.nodes["Principled BSDF"].inputs["Base Color"]
    if image:
        tree.links.new(tree.nodes.new("ShaderNodeTexImage").outputs["Color"], socket)
        image_node(material).image = image
    else:
        socket.default_value = (*colour, 1)
    return material


def cube(name, material, location):
    bpy.ops.mesh.primitive_cube_add(size=0.3, location=location)
    bpy.context.object.name = name
    bpy.context.object.data.materials.append(material)
    return bpy.context.object


def skin_to(thing, bone):
    thing.parent = armature()
    thing.modifiers.new("skin", "ARMATURE").object = armature()
    thing.vertex_groups.new(name=bone).add(range(8), 1, "REPLACE")


def hang_on(thing, bone):
    """As Ctrl+P, Bone."""
    armature().data.pose_position = "REST"
    bpy.context.view_layer.update()
    world = thing.matrix_world.copy()
    thing.parent, thing.parent_type, thing.parent_bone = armature(), "BONE", bone
    thing.matrix_world = world
    armature().data.pose_position = "POSE"


def add_backpack():
    canvas = material_from_scratch("canvas", image=picture("canvas", (0.2, 0.4, 1)))
    skin_to(cube("backpack", canvas, (0, 0.6, 1)), "joint_1")


def hang_lamp_on_head():
    hang_on(cube("lamp", material_from_scratch("glass", (1, 0.5, 0)), (0, 0, 2)), "joint_2")


def hang_gear_on_leg():
    hang_on(cube("spur", bpy.data.materials["gear"], (0.3, 0, 0.2)), "joint_6")


def add_rock():
    cube("rock", material_from_scratch("granite", image=picture("granite", (1, 0, 1))), (0, 0, 6))


def copy_wood_for_the_sign():
    sign = next(each for each in meshes() if "sign" in each.data.materials)
    slot = sign.material_slots["wood"]
    slot.material = slot.material.copy()
    image_node(slot.material).image = picture("paint", (1, 1, 0))


def tint_gear():
    """The importer multiplies the vertex colours in, so the tint is a second Mix node."""
    tree = bpy.data.materials["gear"].node_tree
    socket = tree.nodes["Principled BSDF"].inputs["Base Color"]
    source = socket.links[0].from_socket
    mix = tree.nodes.new("ShaderNodeMix")
    mix.data_type, mix.blend_type = "RGBA", "MULTIPLY"
    first, second = (each for each in mix.inputs if each.type == "RGBA")
    mix.inputs[0].default_value, second.default_value = 1, (1, 0.25, 0.25, 1)
    tree.links.new(source, first)
    tree.links.new(next(each for each in mix.outputs if each.type == "RGBA"), socket)


def scroll_ground():
    bpy.data.materials["ground"]["passes"][0]["scroll"] = [0.5, -0.25]


# ---- Scenery ----

def paint_by_vertex(mesh):
    """Blender 3.4 exports no other kind of colours as they are."""
    name = mesh.color_attributes[0].name
    mesh.color_attributes.remove(mesh.color_attributes[0])
    colours = mesh.color_attributes.active_color = mesh.color_attributes.new(
        name, "FLOAT_COLOR", "POINT")
    mesh.color_attributes.render_color_index = 0
    for vertex, each in zip(mesh.vertices, colours.data):
        each.color = (1, 0.5 if vertex.co.z > 1 else 0, 0, 1)


def palms():
    return [each for each in meshes() if each.data.users == 5]


def paint_palms():
    paint_by_vertex(palms()[0].data)


def single_out_a_palm():
    palm = palms()[1]
    palm.data = palm.data.copy()
    palm.location.x += 1
    for vertex in palm.data.vertices:
        vertex.co.z *= 1.5


def raise_the_boat():
    for curve in bpy.data.objects["piece_0"].animation_data.action.fcurves:
        if curve.data_path == "location" and curve.array_index == 2:
            for key in curve.keyframe_points:
                key.co.y += 2


# ---- Bones and animations ----

def edit_bones(change):
    bpy.context.view_layer.objects.active = armature()
    bpy.ops.object.mode_set(mode="EDIT")
    change(armature().data.edit_bones)
    bpy.ops.object.mode_set(mode="OBJECT")


def lengthen_neck():
    def change(bones):
        bones["joint_2"].head.z += 0.3
        bones["joint_2"].tail.z += 0.3

    edit_bones(change)


def add_ear():
    """The head comes before the limbs, so these get other numbers."""
    def change(bones):
        bone = bones.new("ear")
        bone.head, bone.tail, bone.parent = (0.3, 0, 1.5), (0.5, 0, 1.6), bones["joint_2"]

    edit_bones(change)
    skin_to(cube("flap", bpy.data.materials["fur"], (0.5, 0, 1.6)), "ear")
    armature().animation_data.action = actions("animation_0010")[0]
    for frame, turn in (0, (1, 0, 0, 0)), (30, (0.8, 0.6, 0, 0)):
        armature().pose.bones["ear"].rotation_quaternion = turn
        armature().pose.bones["ear"].keyframe_insert("rotation_quaternion", frame=frame)
    armature().pose.bones["ear"].rotation_quaternion = (1, 0, 0, 0)


def actions(name):
    """The armature's first, and then that of the shape keys."""
    return sorted((each for each in bpy.data.actions if each.name.startswith(name)),
                  key=lambda each: "key_blocks" in each.fcurves[0].data_path)


def slow_all(name=""):
    for action in actions(name):
        for curve in action.fcurves:
            for key in curve.keyframe_points:
                key.co.x *= 1.5


def slow_the_wave():
    slow_all("animation_0010")


def keep_eyes_shut():
    for key in actions("animation_0011")[-1].fcurves[0].keyframe_points:
        key.co.y = 1


blender_edit.main({**vars(blender_edit), **globals()})
