"""File > Import > Game (Trowel): a game is chosen, and then one of its models."""
# mypy: allow-subclassing-any

import tempfile
from pathlib import Path

import bpy
from bpy.props import BoolProperty, EnumProperty, StringProperty

from . import program, scene, settings

Item = tuple[str, str, str, str, int]
MODEL, LEVEL, EVERY_MODEL = "model", "level", "all"

# Blender keeps no copy of a changing menu's texts.
shown_items: list[Item] = []

OPTIONS = {
    "with_path": StringProperty(
        name="Also look in",
        description="A folder or an archive with more textures, props or motions (--with)"),
    "all_lods": BoolProperty(name="Shadows and distant meshes",
                             description="Import those too (--all-lods)"),
}


def import_model(context: bpy.types.Context, game: Path, path: str,
                 options: bpy.types.Operator) -> list[str]:
    """Each model gets a scene, all of which is exported. Gives the warnings."""
    home = bpy.data.scenes.new("Trowel")
    origin = home.trowel
    origin.game, origin.path, origin.all_lods = str(game), path, options.all_lods
    origin.with_path = str(settings.absolute(options.with_path)) if options.with_path else ""
    with tempfile.TemporaryDirectory(prefix="trowel-") as folder:
        try:
            glb, warnings = program.convert(settings.find_program(context),
                                            settings.model_of(origin), Path(folder))
        except program.Failure:
            bpy.data.scenes.remove(home)
            raise
        origin.file = glb.relative_to(folder).as_posix()
        home.name, home.world = glb.stem, context.scene.world
        context.window.scene = home
        scene.import_glb(context, glb)
    return warnings


def list_items(trowel: str, game: Path, path: str, is_deep: bool) -> list[Item]:
    rows = [] if is_deep else [(EVERY_MODEL, path, "All models below here", "VIEWZOOM")]
    if path or is_deep:
        rows.append((LEVEL, path if is_deep else path.rpartition("/")[0], "..", "FILE_PARENT"))
    for below, is_model in program.list_entries(trowel, game, path, is_deep):
        name = below[len(path):].lstrip("/") or game.name
        rows.append((MODEL, below, name, "MESH_DATA") if is_model
                    else (LEVEL, below, name, "FILE_FOLDER"))
    return [(f"{verb}:{below}", name, "", icon, number)
            for number, (verb, below, name, icon) in enumerate(rows)]


def take_step(operator: bpy.types.Operator, context: bpy.types.Context, game: Path,
              step: str) -> set[str]:
    """Imports the model that was chosen, or offers the next choice."""
    verb, _, path = step.partition(":")
    context.window.cursor_set("WAIT")
    try:
        if verb == MODEL:
            for warning in import_model(context, game, path, operator):
                operator.report({"WARNING"}, warning)
            return {"FINISHED"}
        shown_items[:] = list_items(settings.find_program(context), game, path, verb == EVERY_MODEL)
    except program.Failure as failure:
        operator.report({"ERROR"}, str(failure))
        return {"CANCELLED"}
    finally:
        context.window.cursor_set("DEFAULT")
    window, options = context.window, {name: getattr(operator, name) for name in OPTIONS}

    def offer() -> None:
        with bpy.context.temp_override(window=window):
            bpy.ops.import_scene.trowel_browse("INVOKE_DEFAULT", game=str(game), **options)

    bpy.app.timers.register(offer, first_interval=0.05)  # once the window that asked has closed
    return {"FINISHED"}


@settings.with_properties(
    **OPTIONS,
    filepath=StringProperty(subtype="FILE_PATH"),
    model=StringProperty(options={"HIDDEN", "SKIP_SAVE"},
                         description="Its path within the game. Without it, the user is asked"))
class ImportGame(bpy.types.Operator):
    """Import a model from a disc image, an archive or a game's folder"""

    bl_idname = "import_scene.trowel"
    bl_label = "Open Game"
    bl_options = {"UNDO"}

    def invoke(self, context: bpy.types.Context, _event: bpy.types.Event) -> set[str]:
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def execute(self, context: bpy.types.Context) -> set[str]:
        return take_step(self, context, settings.absolute(self.filepath),
                         f"{MODEL if self.model else LEVEL}:{self.model}")


def current_items(_operator: bpy.types.Operator, _context: bpy.types.Context) -> list[Item]:
    return shown_items


@settings.with_properties(**OPTIONS, game=StringProperty(),
                          choice=EnumProperty(items=current_items))
class BrowseGame(bpy.types.Operator):
    """Choose a model"""

    bl_idname = "import_scene.trowel_browse"
    bl_label = "Choose a Model"
    bl_options = {"INTERNAL", "UNDO"}
    bl_property = "choice"

    def invoke(self, context: bpy.types.Context, _event: bpy.types.Event) -> set[str]:
        context.window_manager.invoke_search_popup(self)
        return {"INTERFACE"}

    def execute(self, context: bpy.types.Context) -> set[str]:
        return take_step(self, context, Path(self.game), self.choice)
