"""What a GLB shows at a moment, by the glTF specification and whatever its parts are called."""

import io

import numpy
from PIL import Image

from support import Glb


def sample(glb, sampler, time):
    times = glb.accessor(sampler["input"]).ravel()
    keys = glb.accessor(sampler["output"]).astype(float).reshape(len(times), -1)
    after = min(numpy.searchsorted(times, time + 1e-5), len(times) - 1)
    before = max(after - 1, 0)
    if before == after or time >= times[after]:
        return keys[after]
    if sampler.get("interpolation") == "STEP":
        return keys[before]
    share = max(time - times[before], 0) / (times[after] - times[before])
    is_turned = keys.shape[1] == 4 and keys[before] @ keys[after] < 0
    return (1 - share) * keys[before] + share * keys[after] * (-1 if is_turned else 1)


def playing(glb, name):
    """An editor may split an animation, and add to its name."""
    return [each for each in glb.json.get("animations", [])
            if name and each["name"].startswith(name)]


def length_of(path, name):
    glb = Glb(path)
    return max(glb.accessor(sampler["input"]).max()
               for each in playing(glb, name) for sampler in each["samplers"])


def posed_nodes(glb, name, time):
    """The nodes, each with its `world`."""
    nodes = [dict(each) for each in glb.json["nodes"]]
    for animation in playing(glb, name):
        for channel in animation["channels"]:
            nodes[channel["target"]["node"]][channel["target"]["path"]] = sample(
                glb, animation["samplers"][channel["sampler"]], time)
    pending = [(each, numpy.eye(4)) for each in glb.json["scenes"][0]["nodes"]]
    for number, parent in pending:
        node, local = nodes[number], numpy.eye(4)
        turn = node.get("rotation", [0, 0, 0, 1])
        *axis, w = turn / numpy.linalg.norm(turn)
        cross = numpy.cross(numpy.eye(3), axis)
        local[:3, :3] = (numpy.eye(3) + 2 * w * cross + 2 * cross @ cross) * node.get("scale", 1)
        local[:3, 3] = node.get("translation", 0)
        node["world"] = parent @ local
        pending += [(each, node["world"]) for each in node.get("children", [])]
    return nodes


def attribute(glb, primitive, name, otherwise=None):
    if name not in primitive["attributes"]:
        return otherwise
    rows = glb.accessor(primitive["attributes"][name])
    return rows / numpy.iinfo(rows.dtype).max if rows.dtype.kind == "u" else rows.astype(float)


def offsets_of(glb, number):
    """Blender 4 writes only those that are not 0."""
    accessor = glb.json["accessors"][number]
    if "bufferView" in accessor:
        return glb.accessor(number)
    offsets, sparse = numpy.zeros((accessor["count"], 3)), accessor.get("sparse")
    if sparse:
        chosen = numpy.frombuffer(glb.view(sparse["indices"]["bufferView"]),
                                  Glb.TYPES[sparse["indices"]["componentType"]], sparse["count"])
        offsets[chosen] = numpy.frombuffer(glb.view(sparse["values"]["bufferView"]),
                                           "<f4").reshape(-1, 3)
    return offsets


def places_of(glb, nodes, node, primitive):
    places = attribute(glb, primitive, "POSITION")
    for weight, target in zip(node.get("weights", []), primitive.get("targets", [])):
        places += weight * offsets_of(glb, target["POSITION"])
    places = numpy.c_[places, numpy.ones(len(places))]
    if "skin" not in node:
        return (places @ node["world"].T)[:, :3]
    skin = glb.json["skins"][node["skin"]]
    binds = glb.accessor(skin["inverseBindMatrices"]).reshape(-1, 4, 4).transpose(0, 2, 1)
    matrices = numpy.array([nodes[each]["world"] for each in skin["joints"]]) @ binds
    return numpy.einsum("vk,vkij,vj->vi", attribute(glb, primitive, "WEIGHTS_0"),
                        matrices[glb.accessor(primitive["attributes"]["JOINTS_0"])], places)[:, :3]


def colours_of(glb, primitive, count, has_paint):
    """The texture's mean in sRGB; and times the tint and the vertex colours, if `has_paint`."""
    pbr = glb.json["materials"][primitive["material"]].get("pbrMetallicRoughness", {})
    colours = numpy.ones((count, 3))
    if has_paint:
        colours = (attribute(glb, primitive, "COLOR_0", colours)[:, :3]
                   * pbr.get("baseColorFactor", [1] * 4)[:3]) ** (1 / 2.2)
    if "baseColorTexture" in pbr:
        image = glb.json["images"][glb.json["textures"][pbr["baseColorTexture"]["index"]]["source"]]
        with Image.open(io.BytesIO(glb.view(image["bufferView"]))) as picture:
            colours *= numpy.mean(picture.convert("RGBA"), axis=(0, 1))[:3] / 255
    return colours


def faces_shown(path, animation=None, time=0, has_paint=False):
    """A row for each face that has an area: its middle in the world, and then its colour."""
    glb, rows = Glb(path), []
    nodes = posed_nodes(glb, animation, time)
    for node in (each for each in nodes if "mesh" in each and "world" in each):
        for primitive in glb.json["meshes"][node["mesh"]]["primitives"]:
            faces = glb.accessor(primitive["indices"]).reshape(-1, 3)
            corners = attribute(glb, primitive, "POSITION")[faces]
            sides = numpy.linalg.norm(corners - numpy.roll(corners, 1, axis=1), axis=2)
            places = places_of(glb, nodes, node, primitive)
            both = numpy.c_[places, colours_of(glb, primitive, len(places), has_paint)]
            rows.append(both[faces[sides.min(axis=1) > 1e-3]].mean(axis=1))
    return numpy.vstack(rows)


def strays(rows, among, tolerance):
    """The rows that have none of `among` that near, in each of their numbers."""
    cells = {each.tobytes() for each in (among // tolerance).astype(int)}
    doubtful = [row for row, cell in zip(rows, (rows // tolerance).astype(int))
                if cell.tobytes() not in cells]
    return [list(row) for row in doubtful if numpy.abs(among - row).max(axis=1).min() > tolerance]


def assert_shows_same(first, second, animation=None, time=0, tolerance=0.002, has_paint=False):
    a, b = (faces_shown(each, animation, time, has_paint) for each in (first, second))
    missing, surplus = strays(a, b, tolerance), strays(b, a, tolerance)
    assert not missing + surplus, (animation, time, len(missing), missing[:1], surplus[:1])
