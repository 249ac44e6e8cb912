"""Imports a GLB into Blender, frames all of it, and renders a PNG."""

import argparse
import math
import os
import sys

import bpy
import numpy
from mathutils import Vector

setattr(numpy, "bool", bool)  # Blender 3.4's importer needs this name, which numpy has dropped


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="render", description=__doc__)
    parser.add_argument("glb")
    parser.add_argument("png")
    parser.add_argument("--size", type=int, default=480)
    parser.add_argument("--turn", type=float, default=30, help="degrees from the front")
    parser.add_argument("--tilt", type=float, default=20, help="degrees above the horizon")
    parser.add_argument("--zoom", type=float, default=1)
    parser.add_argument("--seconds", type=float, default=0, help="the moment of the animation")
    parser.add_argument("--animation", help="a part of its name; by default, the first")
    parser.add_argument("--hide", action="append", default=[], help="a part of an object's name")
    return parser.parse_args(sys.argv[sys.argv.index("--") + 1:])


def pose(options: argparse.Namespace) -> None:
    for thing in bpy.data.objects:
        tracks = thing.animation_data.nla_tracks if thing.animation_data else []
        for track in tracks:
            if options.animation and options.animation in track.name:
                thing.animation_data.action = track.strips[0].action
        if any(name in thing.name for name in options.hide):
            for each in [thing, *thing.children_recursive]:
                each.hide_render = True
    bpy.context.scene.frame_set(round(options.seconds * bpy.context.scene.render.fps))


def frame(options: argparse.Namespace) -> None:
    graph = bpy.context.evaluated_depsgraph_get()
    corners = numpy.array([thing.matrix_world @ Vector(corner) for thing in graph.objects
                           if thing.type == "MESH" and not thing.original.hide_render
                           for corner in thing.bound_box])
    low, high = Vector(corners.min(axis=0)), Vector(corners.max(axis=0))
    distance = 1.3 * (high - low).length / options.zoom
    turn, tilt = math.radians(options.turn), math.radians(options.tilt)
    away = Vector((math.sin(turn) * math.cos(tilt), -math.cos(turn) * math.cos(tilt),
                   math.sin(tilt)))
    aim = away.to_track_quat("Z", "Y").to_euler()
    bpy.ops.object.light_add(type="SUN", rotation=aim)
    bpy.context.object.data.energy = 2
    bpy.ops.object.camera_add(location=(low + high) / 2 + away * distance, rotation=aim)
    camera = bpy.context.scene.camera = bpy.context.object
    camera.data.clip_start, camera.data.clip_end = distance / 1000, distance * 100


def main() -> None:
    options = parse()
    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.ops.import_scene.gltf(filepath=options.glb)
    for image in bpy.data.images:  # or alpha darkens an opaque material, which glTF forbids
        image.alpha_mode = "CHANNEL_PACKED"
    pose(options)
    frame(options)
    scene = bpy.context.scene
    scene.world = bpy.data.worlds.new("world")
    scene.world.color = (0.35, 0.37, 0.4)
    scene.view_settings.view_transform = "Standard"
    scene.render.engine = "CYCLES"
    scene.cycles.samples = 8
    scene.cycles.max_bounces = 1
    scene.cycles.use_denoising = False
    scene.render.resolution_x = scene.render.resolution_y = options.size
    scene.render.filepath = os.path.abspath(options.png)
    bpy.ops.render.render(write_still=True)


main()
