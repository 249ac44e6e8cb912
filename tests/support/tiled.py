"""Debian's Tiled, without a display, and a level's map as a text editor's user meets it."""

import os
import subprocess
import tempfile
from pathlib import Path
from xml.etree import ElementTree

from support import rgba


def run(*arguments):
    with tempfile.TemporaryDirectory() as home:
        own = {name: home for name in ("HOME", "XDG_RUNTIME_DIR", "XDG_CONFIG_HOME")}
        subprocess.run(arguments, check=True, capture_output=True, timeout=300,
                       env={**os.environ, **own, "QT_QPA_PLATFORM": "offscreen"})


def save_again(path):
    """Tiled opens the map, and writes it in its own way."""
    run("tiled", "--export-map", "tmx", path, path)


def render(path):
    """The red, green and blue that Tiled shows, without the outlines of areas."""
    with tempfile.TemporaryDirectory() as folder:
        picture = Path(folder) / "map.png"
        run("tmxrasterizer", "--no-smoothing", "--hide-layer", "steel", "--hide-layer", "one-way",
            path, picture)
        return rgba(picture)[..., :3]


class Map:
    """As a context, it saves the map at the end."""

    def __init__(self, path):
        self.path = path
        self.root = ElementTree.parse(path).getroot()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        ElementTree.ElementTree(self.root).write(self.path, "utf-8")

    def layer(self, name):
        return self.root.find(f"objectgroup[@name='{name}']")

    def objects(self, kind):
        return self.root.findall(f"objectgroup/object[@type='{kind}']")

    def piece(self, number):
        return self.root.find(f"objectgroup/object[@id='{number + 1}']")

    def gid(self, picture):
        """Of the first tile that shows this texture or graphic."""
        return next(int(tile.get("id")) + 1 for tile in self.root.iter("tile")
                    if picture in properties(tile).values())

    def add(self, layer, values=None, **attributes):
        number = int(self.root.get("nextobjectid"))
        self.root.set("nextobjectid", str(number + 1))
        added = ElementTree.SubElement(self.layer(layer), "object", id=str(number))
        return change(added, values, **attributes)


def properties(element):
    return {each.get("name"): each.get("value") for each in element.findall("properties/property")}


def change(element, values=None, **attributes):
    """Sets attributes, and the properties in `values`."""
    element.attrib.update({name: str(value) for name, value in attributes.items()})
    for name, value in (values or {}).items():
        if element.find("properties") is None:
            ElementTree.SubElement(element, "properties")
        found = element.find(f"properties/property[@name='{name}']")
        if found is None:
            found = ElementTree.SubElement(element.find("properties"), "property", name=name)
        found.set("value", str(value))
    return element
