"""Random edits of every kind to every sample model: `pack` refuses, or the mod shows just that."""

import shutil
import subprocess

import numpy

from support import SAMPLES, TROWEL
from support.models import ISLAND, ROBOT, ModelTest
from support.packing import EditableGlb

ORIGINALS = [ROBOT, ISLAND, SAMPLES / "demo/KRI/DEMO.WAD", SAMPLES / "demo/PS2/LIGHTHSE.BIN",
             *sorted(SAMPLES.glob("extra/platinum/post_*.wmb")),
             *sorted(SAMPLES.glob("extra/platinum/console_*")),
             *(SAMPLES / "extra/twinsanity/bare" / name
               for name in ("body.skin", "face.blendskin", "hat.model"))]


def pick(chance, items):
    return items[chance.integers(len(items))] if items else None


def shown(glb):
    return [node for node in glb.json["nodes"] if "mesh" in node]


# Each edit gives whether the model has anything of its kind.

def shrink_vertices(chance, glb):
    primitive = pick(chance, glb.primitives())
    places = glb.get(primitive, "POSITION")
    places[places[:, 0] >= numpy.median(places[:, 0])] *= chance.uniform(0.5, 0.8)
    glb.set(primitive, "POSITION", places)
    return True


def delete_a_face(chance, glb):
    primitive = pick(chance, [each for each in glb.primitives()
                              if "indices" in each and len(glb.faces(each)) > 1])
    if primitive:
        faces = glb.faces(primitive)
        glb.set_faces(primitive, numpy.delete(faces, chance.integers(len(faces)), axis=0))
    return primitive


def move_an_object(chance, glb):
    node = pick(chance, [each for each in shown(glb) if "skin" not in each])
    if node:
        node["translation"] = list(node.get("translation", [0] * 3) + chance.uniform(1, 2, 3))
    return node


def copy_an_object(chance, glb):
    node = pick(chance, [each for each in shown(glb) if "skin" not in each])
    if node:
        glb.json["scenes"][0]["nodes"].append(len(glb.json["nodes"]))
        glb.json["nodes"].append({"name": node["name"] + ".001", "mesh": node["mesh"],
                                  "translation": list(chance.uniform(3, 4, 3))})
    return node


def move_a_bone(chance, glb):
    for skin in glb.json.get("skins", []):
        binds = glb.accessor(skin["inverseBindMatrices"]).copy()
        joint = chance.integers(len(binds))
        binds[joint, 12:15] += 0.1
        node = glb.json["nodes"][skin["joints"][joint]]
        node["translation"] = [each - 0.1 for each in node.get("translation", [0] * 3)]
        skin["inverseBindMatrices"] = glb.add(binds)
    return "skins" in glb.json


def change_a_key(chance, glb):
    animation = pick(chance, glb.json.get("animations"))
    if animation:
        sampler = pick(chance, animation["samplers"])
        values = glb.accessor(sampler["output"]).copy()
        values[chance.integers(len(values)), 0] += 0.3
        sampler["output"] = glb.add(values)
    return animation


def tint(chance, glb):
    material = pick(chance, glb.json.get("materials"))
    if material:
        material["pbrMetallicRoughness"]["baseColorFactor"][:3] = chance.uniform(0, 0.05, 3)
    return material


def make_it_glow(chance, glb):
    material = pick(chance, glb.json.get("materials")) if "textures" in glb.json else None
    if material:
        material["emissiveTexture"], material["emissiveFactor"] = {"index": 0}, [1, 1, 1]
    return material


def add_a_property(chance, glb):
    pick(chance, shown(glb)).setdefault("extras", {})["speed"] = chance.random()
    return True


def rename(chance, glb):
    pick(chance, shown(glb))["name"] = "renamed"
    return True


GEOMETRY = [shrink_vertices, delete_a_face, move_an_object, copy_an_object]
RIG = [move_a_bone, change_a_key]
OTHERS = [tint, make_it_glow, add_a_property, rename]


def middles(glb, parent=numpy.eye(4), nodes=None):
    """The middle of each face that has an area, in the world."""
    found = [numpy.zeros((0, 3))]
    for number in glb.json["scenes"][0]["nodes"] if nodes is None else nodes:
        node, local = glb.json["nodes"][number], numpy.eye(4)
        *axis, w = node.get("rotation", [0, 0, 0, 1])
        cross = numpy.cross(numpy.eye(3), axis)
        local[:3, :3] = (numpy.eye(3) + 2 * w * cross + 2 * cross @ cross) * node.get("scale", 1)
        local[:3, 3] = node.get("translation", 0)
        world = parent @ local
        for each in glb.json["meshes"][node["mesh"]]["primitives"] if "mesh" in node else []:
            places = glb.get(each, "POSITION") @ world[:3, :3].T + world[:3, 3]
            if "indices" in each:
                corners = places[glb.faces(each)]
                sides = numpy.linalg.norm(corners - numpy.roll(corners, 1, axis=1), axis=2)
                places = corners[sides.min(axis=1) > 1e-4].mean(axis=1)
            found.append(places)
        found.append(middles(glb, world, node.get("children", [])))
    return numpy.vstack(found)


def all_but_meshes(glb):
    keys = [glb.accessor(sampler[part]).tobytes() for each in glb.json.get("animations", [])
            for sampler in each["samplers"] for part in ("input", "output")]
    return glb.json["nodes"], glb.json.get("materials"), keys


class RandomEdits(ModelTest):
    def try_edit(self, chance, path, edit):
        """Gives whether it was stored."""
        self.glb, before = EditableGlb(path), EditableGlb(path)
        if not edit(chance, self.glb):
            return False
        self.glb.save()
        shutil.rmtree(self.out, ignore_errors=True)
        command = [TROWEL, "pack", self.original, self.work, "-o", self.out, "--keep-collision"]
        result = subprocess.run(command, capture_output=True, encoding="utf-8")
        if result.returncode != 0:
            self.assertEqual(result.returncode, 1)
            self.assertIn(path.name, result.stderr)
            self.assertEqual(self.outputs(), [])
            return False
        self.assertIn(edit, [*GEOMETRY, *RIG, tint])
        if not self.outputs():  # as when the face had no area, or was one of two
            back = before
        else:
            self.read_back()
            back = EditableGlb(self.folder / "again" / path.relative_to(self.work))
        differs = [a != b for a, b in zip(all_but_meshes(back), all_but_meshes(before))]
        if edit is move_a_bone:  # its animations may follow
            self.assertEqual(differs[:2], [True, False])
        else:
            self.assertEqual(differs, [': object "' in result.stdout, False, edit is change_a_key])
        wanted, stored = middles(self.glb), middles(back)
        numpy.testing.assert_allclose(numpy.sort(stored, axis=0), numpy.sort(wanted, axis=0),
                                      atol=numpy.ptp(wanted) / 500)
        return True

    def test_every_kind_on_every_sample(self):
        chance = numpy.random.default_rng(12)
        stored, edits = set(), GEOMETRY + RIG + OTHERS
        for original in ORIGINALS:
            self.start(original)
            for path in sorted(self.work.rglob("*.glb")):
                old = path.read_bytes()
                for edit in edits if "meshes" in EditableGlb(path).json else []:
                    with self.subTest(model=path.name, edit=edit.__name__):
                        if self.try_edit(chance, path, edit):
                            stored.add(edit)
                    path.write_bytes(old)
        self.assertEqual(stored, {*GEOMETRY, *RIG, tint})
