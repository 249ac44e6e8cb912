"""Runs inside Blender: installs the add-on, and makes mods with it as a modder would.

The arguments are the add-on's zip, the program, and a folder that has the games. What each step
showed goes into seen.json there.
"""

import json
import sys
from pathlib import Path

import bpy

ZIP, PROGRAM, FOLDER = map(Path, sys.argv[sys.argv.index("--") + 1:])
DISC, ROOM = FOLDER / "ゲーム 1/demo.cue", FOLDER / "game.cpk"
ROBOT, ISLAND = "PL/digger.dat/digger.wmb", "CRASH6/CRASH.BD/Levels/Island/cove"
seen = {}


def attempt(name, operator, **options):
    try:
        seen[name] = operator(**options).pop()
    except RuntimeError as error:
        seen[name] = str(error)


def start(game, model, **options):
    bpy.ops.import_scene.trowel(filepath=str(game), model=model, **options)
    return bpy.context.scene


def export(name, mod=None, **options):
    attempt(name, bpy.ops.export_scene.trowel, filepath=f"{FOLDER / (mod or name)}/", **options)


def named(scene, start):
    return next(each for each in scene.objects if each.name.startswith(start))


def browse():
    from trowel.importer import list_items

    def names(path, is_deep=False):
        return [item[:2] for item in list_items(str(PROGRAM), DISC, path, is_deep)]

    seen["levels"] = [names(""), names("PL"), names(ROBOT), names("PL", True)]


def add_hat(scene):
    """A new material with a new image, on a box that is parented to the head's bone."""
    material = bpy.data.materials.new("felt")
    material.use_nodes = True
    nodes = material.node_tree.nodes
    texture = nodes.new("ShaderNodeTexImage")
    texture.image = bpy.data.images.new("felt", 16, 16)
    texture.image.pixels = [1, 0, 0, 1] * 256
    material.node_tree.links.new(texture.outputs["Color"],
                                 nodes["Principled BSDF"].inputs["Base Color"])
    rig = next(each for each in scene.objects if each.type == "ARMATURE")
    rig.data.pose_position = "REST"
    bpy.ops.mesh.primitive_cube_add(size=0.2, location=(0, 0, 2))
    hat = bpy.context.object
    hat.data.materials.append(material)
    rig.select_set(True)
    bpy.context.view_layer.objects.active = rig
    rig.data.bones.active = rig.data.bones["bone3"]
    bpy.ops.object.parent_set(type="BONE")
    rig.data.pose_position = "POSE"


def change_motions():
    """The walk takes twice as long, and a copy of the wave that is on no track jumps."""
    walk, wave = (next(each for each in bpy.data.actions if each.name.startswith(name))
                  for name in ("digger_walk", "digger_wave"))
    for curve in walk.fcurves:
        for key in curve.keyframe_points:
            key.co.x *= 2
    jump = wave.copy()
    jump.name = "digger_jump"
    for curve in jump.fcurves:
        if curve.data_path == 'pose.bones["root"].location':
            for key in curve.keyframe_points:
                key.co.y += 1


def mod_the_disc():
    robot = start(DISC, ROBOT)
    seen["robot"] = [robot.render.fps, robot.view_settings.view_transform,
                     sorted({each.alpha_mode for each in bpy.data.images if each.packed_file})]
    mole = start(DISC, f"{ISLAND}.rm2/objects/MOLE")
    seen["mole"] = mole.render.fps
    export("unedited mole", "unedited")
    start(DISC, f"{ISLAND}.sm2/level", all_lods=True)
    export("unedited level", "unedited")
    bpy.context.window.scene = robot
    export("unedited robot", "unedited")
    add_hat(robot)
    change_motions()
    export("too large", "disc")
    export("disc", grow=True)

    bpy.context.window.scene = mole
    for mesh in {each.data for each in mole.objects if each.type == "MESH"}:
        for colour in mesh.color_attributes[0].data if mesh.color_attributes else []:
            colour.color = (0.5, 0, 0, 1)
    export("second model", "disc", grow=True)


def mod_the_room():
    scene = start(ROOM, "r1/r100.dat/r100.scr")
    crate = min((each for each in scene.objects if not each.parent), key=lambda each: each.name)
    crate.location.x += 2
    seen["crate"] = crate.name
    crate["weight"] = 3
    export("refused")
    export("room", ignore={"properties"})


bpy.ops.preferences.addon_install(filepath=str(ZIP))
bpy.ops.preferences.addon_enable(module="trowel")
export("no model")
preferences = bpy.context.preferences.addons["trowel"].preferences
preferences.program_path = str(FOLDER / "nothing")
attempt("no program", bpy.ops.import_scene.trowel, filepath=str(DISC), model=ROBOT)
preferences.program_path = str(PROGRAM)
attempt("no such model", bpy.ops.import_scene.trowel, filepath=str(DISC), model="PL/nobody.dat")
seen["scenes"] = len(bpy.data.scenes)
browse()
mod_the_disc()
mod_the_room()
bpy.ops.preferences.addon_disable(module="trowel")
(FOLDER / "seen.json").write_text(json.dumps(seen))
