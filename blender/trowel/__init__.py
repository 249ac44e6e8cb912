"""Trowel's add-on for Blender. It calls the program, and knows no game's formats."""

import bpy

from . import exporter, importer, settings

bl_info = {
    "name": "Trowel",
    "description": "Import models from console games, and export mods of them",
    "version": (0, 0, 0),  # make-zip fills this in
    "blender": (3, 4, 0),
    "location": "File > Import > Game (Trowel), and File > Export > Game mod (Trowel)",
    "category": "Import-Export",
}

CLASSES = (settings.Preferences, settings.Origin, importer.ImportGame, importer.BrowseGame,
           exporter.ExportMod)


def add_import_item(menu: bpy.types.Menu, _context: bpy.types.Context) -> None:
    menu.layout.operator(importer.ImportGame.bl_idname, text="Game (Trowel)")


def add_export_item(menu: bpy.types.Menu, _context: bpy.types.Context) -> None:
    menu.layout.operator(exporter.ExportMod.bl_idname, text="Game mod (Trowel)")


def register() -> None:
    for each in CLASSES:
        bpy.utils.register_class(each)
    bpy.types.Scene.trowel = bpy.props.PointerProperty(type=settings.Origin)
    bpy.types.TOPBAR_MT_file_import.append(add_import_item)
    bpy.types.TOPBAR_MT_file_export.append(add_export_item)


def unregister() -> None:
    bpy.types.TOPBAR_MT_file_export.remove(add_export_item)
    bpy.types.TOPBAR_MT_file_import.remove(add_import_item)
    del bpy.types.Scene.trowel
    for each in reversed(CLASSES):
        bpy.utils.unregister_class(each)
