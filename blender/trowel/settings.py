"""What the add-on remembers: where the program is, and where each scene's model came from."""
# mypy: allow-subclassing-any

import os
from pathlib import Path
from typing import Callable, TypeVar

import bpy
from bpy.props import BoolProperty, StringProperty

from . import program

Class = TypeVar("Class")


def with_properties(**properties: object) -> Callable[[Class], Class]:
    """Blender looks for a class's properties among its annotations, where no type checker would."""
    def annotate(target: Class) -> Class:
        target.__annotations__ = properties
        return target
    return annotate


def absolute(path: str) -> Path:
    return Path(os.path.abspath(bpy.path.abspath(path)))


@with_properties(program_path=StringProperty(
    name="Program", subtype="FILE_PATH",
    description="Trowel itself. On Windows the add-on has its own, so this may stay empty"))
class Preferences(bpy.types.AddonPreferences):
    bl_idname = __package__

    def draw(self, _context: bpy.types.Context) -> None:
        self.layout.prop(self, "program_path")


def find_program(context: bpy.types.Context) -> str:
    chosen = context.preferences.addons[__package__].preferences.program_path
    return program.find(str(absolute(chosen)) if chosen else "")


@with_properties(
    game=StringProperty(name="Game", description="The original that the mod is made of"),
    path=StringProperty(),
    with_path=StringProperty(),
    all_lods=BoolProperty(),
    file=StringProperty(),  # the GLB, below a work folder
    has_points=BoolProperty(),
    has_lines=BoolProperty(),
    mod_folder=StringProperty())
class Origin(bpy.types.PropertyGroup):
    """Of a scene's model."""


def model_of(origin: Origin) -> program.Model:
    game = absolute(origin.game)
    options = ["--all-lods"] if origin.all_lods else []
    # A model's textures may lie anywhere on its disc. A folder would bring every motion in it.
    options += ["--with", str(game)] if game.is_file() else []
    options += ["--with", origin.with_path] if origin.with_path else []
    return program.Model(game, origin.path, options)
