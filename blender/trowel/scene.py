"""Blender's glTF importer and exporter, with the settings that keep a game's model whole."""

from contextlib import contextmanager
from pathlib import Path
from typing import Iterator

import bpy
import numpy

from . import glb
from .program import Failure

OWNER = "trowel_model"  # a custom property of each imported action, which its copies inherit

if bpy.app.version < (3, 5):
    setattr(numpy, "bool", bool)  # that importer needs this name, which numpy has dropped


def meshes_of(scene: bpy.types.Scene) -> set[bpy.types.Mesh]:
    return {each.data for each in scene.objects if each.type == "MESH"}


def show_colour_under_alpha(scene: bpy.types.Scene) -> None:
    """An opaque material's alpha may be specular strength, by which Blender darkens the colour."""
    materials = {each for mesh in meshes_of(scene) for each in mesh.materials if each}
    for material in materials:
        for node in material.node_tree.nodes:
            if node.type == "TEX_IMAGE" and node.image:
                node.image.alpha_mode = "CHANNEL_PACKED"


def move_colours_to_vertices(mesh: bpy.types.Mesh) -> None:
    """Blender 3.4 scrambles the colours of face corners as it exports."""
    for name in [each.name for each in mesh.color_attributes if each.domain == "CORNER"]:
        of_corners = numpy.empty(4 * len(mesh.loops), numpy.float32)
        vertices = numpy.empty(len(mesh.loops), numpy.int32)
        mesh.color_attributes[name].data.foreach_get("color", of_corners)
        mesh.loops.foreach_get("vertex_index", vertices)
        of_vertices = numpy.ones((len(mesh.vertices), 4), numpy.float32)
        of_vertices[vertices] = of_corners.reshape(-1, 4)
        mesh.color_attributes.remove(mesh.color_attributes[name])
        moved = mesh.color_attributes.new(name, "FLOAT_COLOR", "POINT")
        moved.data.foreach_set("color", of_vertices.ravel())
        mesh.color_attributes.active_color = moved
        mesh.color_attributes.render_color_index = mesh.color_attributes.find(name)


def import_glb(context: bpy.types.Context, path: Path) -> None:
    """Into the current scene, which is empty and knows its origin."""
    scene, traits = context.scene, glb.read_traits(path)
    scene.trowel.has_points, scene.trowel.has_lines = traits.has_points, traits.has_lines
    if traits.frame_rate:
        scene.render.fps, scene.render.fps_base = traits.frame_rate, 1
    scene.frame_start = scene.frame_current = 0
    scene.view_settings.view_transform = "Standard"
    earlier = set(bpy.data.actions)
    bpy.ops.import_scene.gltf(filepath=str(path))
    for action in set(bpy.data.actions) - earlier:
        action[OWNER] = scene.trowel.file
    show_colour_under_alpha(scene)
    for area in context.window.screen.areas:
        if area.type == "VIEW_3D":
            area.spaces.active.shading.type = "MATERIAL"
    if bpy.app.version < (3, 5):
        for mesh in meshes_of(scene):
            move_colours_to_vertices(mesh)


def actions_on(scene: bpy.types.Scene) -> set[bpy.types.Action]:
    users = [each.animation_data for each in scene.objects if each.animation_data]
    return {each.action for each in users} | {
        strip.action for each in users for track in each.nla_tracks for strip in track.strips}


@contextmanager
def loose_actions_stashed(scene: bpy.types.Scene) -> Iterator[None]:
    """The exporter is given only the actions on tracks, since the file may hold other models."""
    placed = set().union(*map(actions_on, bpy.data.scenes))
    armatures = [each for each in scene.objects if each.type == "ARMATURE"]
    stashed = []
    for action in bpy.data.actions:
        bones = {curve.data_path.split('"')[1] for curve in action.fcurves
                 if curve.data_path.startswith('pose.bones["')}
        owner = next((each for each in armatures if bones <= set(each.data.bones.keys())), None)
        if (bones and owner and action not in placed
                and action.get(OWNER, scene.trowel.file) == scene.trowel.file):
            tracks = owner.animation_data_create().nla_tracks
            track = tracks.new()
            track.name, track.mute = action.name, True
            track.strips.new(action.name, int(action.frame_range[0]), action)
            stashed.append((tracks, track))
    try:
        yield
    finally:
        for tracks, track in stashed:
            tracks.remove(track)


def has_modifiers(scene: bpy.types.Scene) -> bool:
    """The exporter applies them only at the cost of shape keys."""
    modified = [each.name for each in scene.objects
                if any(one.type != "ARMATURE" and one.show_viewport for one in each.modifiers)]
    if modified and any(mesh.shape_keys for mesh in meshes_of(scene)):
        raise Failure(f'Apply the modifiers of "{modified[0]}" first: the model has shape keys')
    return bool(modified)


def export_glb(context: bpy.types.Context, path: Path) -> None:
    scene = context.scene
    settings = {
        "export_format": "GLB",
        "use_active_scene": True,
        "export_extras": True,
        "export_all_influences": True,  # so that Trowel, and not Blender, tells of too many
        "export_apply": has_modifiers(scene),
        "export_frame_range": False,
        "export_anim_single_armature": False,
        "use_mesh_vertices": scene.trowel.has_points,
        "use_mesh_edges": scene.trowel.has_lines,
    }
    with loose_actions_stashed(scene):
        if "FINISHED" not in bpy.ops.export_scene.gltf(filepath=str(path), **settings):
            raise Failure("Blender's glTF exporter has failed")
