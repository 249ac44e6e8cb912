"""File > Export > Game mod (Trowel): the scene goes into a copy of its game."""
# mypy: allow-subclassing-any

import textwrap
from pathlib import Path

import bpy
from bpy.props import BoolProperty, EnumProperty, StringProperty

from . import program, scene, settings

KINDS = ("meshes", "placements", "bones", "animations", "materials", "properties", "names")
FLAGS = ("patch", "grow", "approximate", "keep_collision")
LINE_LENGTH = 110  # Blender does not wrap a message


def export_mod(context: bpy.types.Context, mod: Path, options: list[str]) -> program.Answer:
    """The work folder keeps every model that went into this mod, so that each export adds to it."""
    origin = context.scene.trowel
    trowel, model = settings.find_program(context), settings.model_of(origin)
    work = Path(f"{mod}-work")
    glb = work / origin.file
    earlier = Path(f"{glb}~")  # `pack` takes that for a backup
    had_earlier = glb.exists()
    if had_earlier:
        glb.replace(earlier)
    try:
        scene.export_glb(context, program.convert(trowel, model, work)[0])
        answer = program.pack(trowel, model.game, work, mod, options)
    except BaseException:  # a refused model must not stand in the way of the others
        glb.unlink(missing_ok=True)
        if had_earlier:
            earlier.replace(glb)
        raise
    earlier.unlink(missing_ok=True)
    return answer


def wrapped(text: str) -> str:
    wrapper = textwrap.TextWrapper(LINE_LENGTH, break_on_hyphens=False, break_long_words=False)
    return "\n".join(map(wrapper.fill, text.split("\n")))


@settings.with_properties(
    filepath=StringProperty(subtype="FILE_PATH"),  # of a folder, which need not exist yet
    filter_folder=BoolProperty(default=True, options={"HIDDEN"}),
    patch=BoolProperty(name="Write patches (--patch)",
                       description="Files that hold only your changes, to share"),
    grow=BoolProperty(name="Let files move (--grow)",
                      description="A file that no longer fits goes to the end of its disc"),
    approximate=BoolProperty(name="Approximate (--approximate)",
                             description="Accept colours and weights that fit only roughly"),
    keep_collision=BoolProperty(name="Keep collision (--keep-collision)",
                                description="Accept that faces move and their collision does not"),
    ignore=EnumProperty(name="Leave out (--ignore)", options={"ENUM_FLAG"},
                        items=[(kind, kind, f"Pack without changes to {kind}") for kind in KINDS]))
class ExportMod(bpy.types.Operator):
    """Put this scene's model into a copy of its game"""

    bl_idname = "export_scene.trowel"
    bl_label = "Export Mod"

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        cls.poll_message_set("This scene was not made by File > Import > Game (Trowel)")
        return bool(context.scene.trowel.game)

    def invoke(self, context: bpy.types.Context, _event: bpy.types.Event) -> set[str]:
        origin = context.scene.trowel
        self.filepath = origin.mod_folder or str(settings.absolute(origin.game).parent / "mod")
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def draw(self, context: bpy.types.Context) -> None:
        self.layout.prop(context.scene.trowel, "game")
        for name in FLAGS:
            self.layout.prop(self, name)
        self.layout.label(text="Leave out (--ignore):")
        self.layout.column().prop(self, "ignore")

    def execute(self, context: bpy.types.Context) -> set[str]:
        options = ["--" + name.replace("_", "-") for name in FLAGS if getattr(self, name)]
        options += [word for kind in sorted(self.ignore) for word in ("--ignore", kind)]
        mod = settings.absolute(self.filepath)
        try:
            answer = export_mod(context, mod, options)
        except (program.Failure, OSError) as failure:
            self.report({"ERROR"}, wrapped(f"No mod was written.\n{failure}"))
            return {"CANCELLED"}
        context.scene.trowel.mod_folder = str(mod)
        changes = [f"{each['path']}: {each['text']}" for each in answer.of_type("change")]
        for text in changes:
            self.report({"INFO"}, text)
        self.report({"INFO"}, f"Changes in {mod}: {len(changes)}" if changes
                    else "Nothing differs from the game, so there is no mod")
        for text in answer.texts("warning"):
            self.report({"WARNING"}, text)
        return {"FINISHED"}
