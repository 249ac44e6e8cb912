"""Crash Twinsanity's levels and characters, with expected values worked out from the layouts."""

import math
import struct

import numpy

from support import Glb, TrowelTest
from support.twinsanity import (ANIMATIONS, BLEND_SKINS, EXTRA, LODS, MATERIALS, MESHES, MODELS,
                                OBJECTS, OGIS, SKINS, TEXTURES, TRIANGLE, batch, block, floats,
                                game_object, instance, items_of, joint, links, material, matrix,
                                mesh, model, node, ogi, rm2, section, shader, shorts, skin, sm2,
                                texture, words)

HALF = math.sqrt(0.5)


def near(actual, expected):
    numpy.testing.assert_allclose(actual, expected, atol=1e-5)


def node_named(glb, name):
    return glb.json["nodes"][glb.names("nodes").index(name)]


def children(glb, name):
    return [glb.json["nodes"][each] for each in node_named(glb, name).get("children", [])]


def attribute(glb, place, name="POSITION"):
    return glb.accessor(glb.json["meshes"][place["mesh"]]["primitives"][0]["attributes"][name])


def keys(glb, name, path):
    """The times and the values with which the first animation moves a node."""
    animation = glb.json["animations"][0]
    target = {"node": glb.names("nodes").index(name), "path": path}
    (sampler,) = [animation["samplers"][each["sampler"]] for each in animation["channels"]
                  if each["target"] == target]
    return glb.accessor(sampler["input"]).ravel(), glb.accessor(sampler["output"])


class Levels(TrowelTest):
    def level(self, scenery, *options, objects=rm2(), status=0):
        self.write("Levels/a.RM2", objects)
        self.said = self.convert(self.write("Levels/a.sm2", scenery), "--force", *options,
                                 status=status).stderr
        return Glb(self.out / "a.sm2/level.glb")

    def test_placements_share_a_mesh_and_are_not_relative_to_their_branch(self):
        turned = matrix(x=(0, 0, -2), y=(0, 2, 0), z=(2, 0, 0), at=(4, 5, 6))
        leaf = node([(1, turned)])
        glb = self.level(sm2(node([(1, matrix(at=(1, 0, 0)))],
                                  children=[(0x1600, node(children=[(0x1605, leaf)]))])))
        first, second = children(glb, "scenery")
        self.assertEqual((first["mesh"], first["translation"]), (second["mesh"], [-1, 0, 0]))
        self.assertEqual((second["translation"], second["scale"]), ([-4, 5, 6], [2, 2, 2]))
        near(second["rotation"], [0, -HALF, 0, HALF])

    def test_a_sheared_placement_is_baked(self):
        glb = self.level(sm2(node([(1, matrix(y=(1, 1, 0), at=(0, 9, 0)))], children=[])))
        (placed,) = children(glb, "scenery")
        self.assertEqual((len(glb.json["meshes"]), placed["translation"]), (1, [0, 9, 0]))
        self.assertSame(attribute(glb, placed), [[-1, 0, 0], [-2, 2, 0], [0, 0, 3]])

    def test_only_the_most_detailed_lod_is_placed_unless_all_are_asked_for(self):
        graphics = {MESHES: {1: mesh(1, 1), 2: mesh(1, 1)},
                    LODS: {5: words(0x1002) + b"\2" + bytes(20) + words(2, 1),
                           6: words(0x1001, 1) + bytes(24) + words(1)}}
        scenery = sm2(node(lods=[(5, matrix()), (6, matrix())], children=[]), graphics)
        self.assertEqual(self.level(scenery).names("nodes"),
                         ["scenery", "mesh_00000002", "mesh_00000001"])
        self.assertEqual(self.level(scenery, "--all-lods").names("nodes")[3:5],
                         ["lod1", "mesh_00000001"])

    def test_a_lod_is_read_once_however_often_it_is_placed(self):
        lod = words(0x1001, 2) + bytes(24) + words(1, 1) + bytes(1 << 20)
        glb = self.level(sm2(node(lods=[(5, matrix())] * 100, children=[]), {LODS: {5: lod}}),
                         "--all-lods", "--max-memory", "16M")
        self.assertEqual(len(children(glb, "lod1")), 100)

    def test_materials_keep_their_names_and_blend_modes(self):
        kinds = [shader(1, 9, [0, 0, 1, 5, 32]), shader(23, 0, [1, 1], 12), shader(2)]
        materials = {1: material("leaf", shader(22, 8), kinds[0]), 2: material("sea", kinds[1]),
                     3: material("sea", kinds[2])}
        glb = self.level(sm2(graphics={
            TEXTURES: {9: texture([[(1, 2, 3, 4)]])}, MATERIALS: materials,
            MODELS: {1: model(*[batch(TRIANGLE)] * 4)}, MESHES: {1: mesh(1, 1, 2, 3)}}))
        self.assertEqual([each["material"] for each in glb.primitives()], [0, 1, 2, 2])
        self.assertEqual(glb.names("materials"), ["leaf", "sea", "sea_00000003"])
        leaf, sea, lit = glb.json["materials"]
        self.assertEqual((leaf["alphaMode"], leaf["alphaCutoff"]), ("MASK", 0.25))
        self.assertEqual(glb.names("images"), ["00000009"])
        self.assertEqual((sea["alphaMode"], sea["extras"]["passes"][0]["blend"]), ("BLEND", "add"))
        self.assertEqual(["extensions" in each for each in (leaf, sea, lit)], [True, True, False])

    def test_moving_scenery_has_its_keys_and_hides(self):
        track = block([(0, 0b0101010, 0, 0)], [2, 0, 0], [[1, 3, 0, 1], [4, 3, math.pi / 2, 0]],
                      floats)
        piece = words(0, 0, 2) + track + b"\0" + words(1) + bytes(32)
        glb = self.level(sm2(more={4: words(0x10009) + shorts(1) + piece}))
        self.assertEqual(node_named(glb, "piece_0")["translation"], [-1, 2, 3])
        times, places = keys(glb, "piece_0", "translation")
        near(times, [0, 0.04])
        self.assertSame(places, [[-1, 2, 3], [-4, 2, 3]])
        near(keys(glb, "piece_0", "rotation")[1], [[0, 0, 0, 1], [0, -HALF, 0, HALF]])
        self.assertSame(keys(glb, "piece_0", "scale")[1], [[1, 1, 1], [0, 0, 0]])

    def test_objects_come_from_the_sibling_and_then_from_default(self):
        layouts = {0: {6: {0: instance(7, (1, 2, 3), (0, 16384, 0))}}, 7: {6: {0: instance(8)}}}
        self.assertEqual(len(children(self.level(sm2(), objects=rm2(more=layouts)), "objects")), 1)
        self.assertIn("object 0008 was not found; it may be in Default.rm2", self.said)
        self.write("Startup/default.rm2", rm2({
            OBJECTS: {7: game_object("WRONG", (1, 0xFFFF)),
                      8: game_object("CRATE", (0xFFFF, 0), (1, 0))},
            OGIS: {1: ogi([joint(0xFF, (0, 10, 0))], [(0, 1)])}}))
        glb = self.level(sm2(), objects=rm2(more=layouts))
        box, crate = children(glb, "objects")
        self.assertEqual((box["name"], crate["name"], box["translation"]),
                         ("BOX_0_0", "CRATE_7_0", [-1, 2, 3]))
        near(box["rotation"], [0, -HALF, 0, HALF])
        self.assertSame(attribute(glb, crate)[:, 1], [10, 12, 10])

    def test_a_placed_skin_stands_at_rest(self):
        code = {OGIS: {1: ogi([joint(0xFF, (0, 10, 0))], (), 1, matrix(x=(4, 0, 0)))}}
        glb = self.level(sm2(), objects=rm2(code, {SKINS: {1: skin(TRIANGLE)}},
                                            {0: {6: {0: instance(7)}}}))
        self.assertSame(attribute(glb, children(glb, "objects")[0]),
                        [[-2, 10, 0], [0, 11, 0], [0, 10, 1.5]])

    def test_a_broken_item_is_reported_once_and_the_rest_is_written(self):
        broken = bytearray(model(batch(TRIANGLE)))
        broken[14] = 1
        graphics = {MODELS: {1: model(batch(TRIANGLE)), 2: broken},
                    MESHES: {1: mesh(1, 1), 2: mesh(2, 1)}}
        scenery = sm2(node([(each, matrix()) for each in (2, 2, 3, 3, 1)], children=[]), graphics)
        self.assertEqual(len(children(self.level(scenery, status=1), "scenery")), 1)
        place = scenery.index(broken) + 14
        self.assertEqual(self.said.count(f"models/0002.model: part 0: DMA tag at {place:#x}"), 1)
        self.assertEqual(self.said.count("mesh 0003 was not found"), 1)

    def test_a_broken_item_of_the_other_half_has_a_path_that_leads_to_it(self):
        self.level(sm2(), objects=rm2(more={0: {6: {0: b"cut"}}}), status=1)
        self.assertIn("a.RM2/layout0/instances/0000.instance: position at", self.said)

    def test_a_tree_without_end_keeps_what_came_before(self):
        branch = node([(1, matrix())], children=[(0x1600, b"")])
        self.assertEqual(len(children(self.level(sm2(branch * 5000), status=1), "scenery")), 33)
        self.assertIn("more than 32 levels deep", self.said)

    def test_collision_has_a_mesh_for_each_surface(self):
        faces = [(0, 1, 2, 5), (1, 2, 3, 1023), (0, 1, 4, 5)]
        item = (words(0xBB9, 0, 0, 3, 4)
                + b"".join(struct.pack("<Q", a | b << 18 | c << 36 | kind << 54)
                           for a, b, c, kind in faces)
                + b"".join(floats(*each, 1) for each in [*TRIANGLE, (9, 9, 9)]))
        result = self.convert(self.write("a.rm2", rm2(more={9: item})), status=1)
        self.assertIn("triangle 2: corners and surface", result.stderr)
        glb = Glb(self.out / "a.rm2/collision.glb")
        self.assertEqual(glb.names("nodes"), ["collision", "surface_5", "surface_1023"])
        self.assertSame(attribute(glb, node_named(glb, "surface_1023")),
                        [[0, 2, 0], [0, 0, 3], [-9, 9, 9]])


class Worlds(TrowelTest):
    def test_links_compose_and_each_chunk_is_visited_once(self):
        turned = matrix(x=(0, 0, -1), z=(1, 0, 0), at=(10, 0, 0))
        for name, neighbours in {"a": [("levels\\b", turned), ("..\\gone", matrix())],
                                 "b": [("levels\\a", matrix()), ("c", matrix(at=(0, 0, 5)))],
                                 "c": [("levels\\c", matrix())]}.items():
            self.write(f"Levels/{name}.sm2", sm2(more={5: links(*neighbours)}))
            self.write(f"Levels/{name}.rm2", rm2())
        said = self.convert("Levels", "--join-chunks").stderr
        self.assertIn("..\\gone, which was not found", said)
        self.assertEqual([each for each in self.outputs() if "world" in each],
                         ["Levels/a.sm2/world.glb"])
        glb = Glb(self.out / "Levels/a.sm2/world.glb")
        self.assertEqual(len(glb.json["scenes"][0]["nodes"]), 3)
        near(node_named(glb, "c")["translation"], [-15, 0, 0])

    def test_a_ring_of_one_way_links_gives_one_world(self):
        for number in range(200):
            self.write(f"ring/{number:03}.sm2",
                       sm2(more={5: links((f"{(number + 1) % 200:03}", matrix()))}))
        self.convert("ring", "--join-chunks", "--only", "*world*")
        self.assertEqual(self.outputs(), ["ring/000.sm2/world.glb"])

    def test_a_named_chunk_is_the_origin_of_its_own_world(self):
        self.convert(EXTRA / "linked/CRASH.BD/Levels/west.sm2", "--join-chunks")
        glb = Glb(self.out / "CRASH.BD/Levels/west.sm2/world.glb")
        self.assertEqual(node_named(glb, "east")["translation"], [30, 0, 0])
        self.assertEqual(len(glb.json["animations"]), 1)


class Characters(TrowelTest):
    def character(self, animation, bonds=((0, 0.25), (1, 0.75)), status=0):
        joints = [joint(0xFF, (1, 2, 3)), joint(0, pre_rotation=(HALF, 0, 0, HALF))]
        code = {OBJECTS: {7: game_object("|L1|x\\act_WORM", (1, 5), (1, 5))},
                ANIMATIONS: {5: words(10 << 18) + animation + block([])},
                OGIS: {1: ogi(joints, [(1, 1)], 1, matrix(at=(1, 0, 0)))}}
        path = self.write("a.rm2", rm2(code, {SKINS: {1: skin(TRIANGLE, bonds=bonds)}}))
        self.said = self.convert(path, status=status).stderr
        return Glb(self.out / "a.rm2/objects/WORM.glb")

    def test_the_skeleton_holds_the_skin_and_the_rigid_parts(self):
        glb = self.character(block([]))
        self.assertEqual(node_named(glb, "joint_0")["translation"], [-1, 2, 3])
        self.assertEqual([each["name"] for each in children(glb, "joint_1")], ["rigid_00000001"])
        self.assertSame(glb.accessor(glb.json["skins"][0]["inverseBindMatrices"])[0, 12:],
                        [-1, 0, 0, 1])
        body = node_named(glb, "skin_00000001")
        self.assertEqual(dict(zip(attribute(glb, body, "JOINTS_0")[0, :2],
                                  attribute(glb, body, "WEIGHTS_0")[0])), {0: 0.25, 1: 0.75})

    def test_tracks_replace_the_rest_pose(self):
        # Joint 0 slides along X at twice its size. Joint 1 turns about Z, and keeps its own size.
        tracks = [(0, 0x1FE, 0, 0), (0x3000, 0x1DF, 8, 1), (0, 0x1FF, 0, 0)]
        constants = [0] * 5 + [8192] * 3 + [0] * 5 + [4096] * 3
        glb = self.character(block(tracks, constants, [[4096, 0], [-2048, 1024], [0, 4095]]))
        self.assertEqual(glb.names("animations"), ["animation_0005"])
        times, places = keys(glb, "joint_0", "translation")
        near(times, [0, 0.1, 0.2])
        self.assertSame(places[:, 0], [-1, 0.5, 0])
        self.assertSame(keys(glb, "joint_1", "scale")[1], [[0.5, 0.5, 0.5]])
        turns = keys(glb, "joint_1", "rotation")[1]
        near(turns[:2], [[HALF, 0, 0, HALF], [0.5, 0.5, -0.5, 0.5]])
        self.assertGreater(turns[1] @ turns[2], 0)

    def test_a_broken_animation_is_left_out(self):
        glb = self.character(block([(0, 0, 0, 0)], [], [[1, 2]]), status=1)
        self.assertIn("0005.animation: track 0", self.said)
        self.assertEqual((glb.names("animations"), glb.triangle_count()), ([], 2))

    def test_a_weight_on_no_joint_is_dropped(self):
        glb = self.character(block([]), bonds=((1, 0.5), (9, 0.5)))
        self.assertIn("uses joint 9 of its 2", self.said)
        self.assertSame(attribute(glb, node_named(glb, "skin_00000001"), "WEIGHTS_0")[0],
                        [1, 0, 0, 0])

    def test_the_face_has_morph_targets_and_their_weights(self):
        self.convert(EXTRA / "pal/cove.rm2")
        glb = Glb(self.out / "cove.rm2/objects/MOLE.glb")
        face = node_named(glb, "blendskin_7d050001")
        blink, _ = glb.json["meshes"][face["mesh"]]["primitives"][0]["targets"]
        numpy.testing.assert_allclose(glb.accessor(blink["POSITION"])[:, 1],
                                      0.85 * (1.39 - attribute(glb, face)[:, 1]), atol=0.003)
        self.assertEqual(keys(glb, face["name"], "weights")[1].size, 3 * 2)

    def test_a_face_whose_frames_hold_nothing_has_one_key(self):
        items = items_of((EXTRA / "pal/cove.rm2").read_bytes())
        code = {OBJECTS: {7: game_object("FACE", (1, 5))}, OGIS: {1: items[10, OGIS, 0x40]},
                ANIMATIONS: {5: words(0) + block([])
                             + block([(0x200, 3, 0, 0)], [4096, 1024], [[]] * 65535)}}
        graphics = {BLEND_SKINS: {0x7D050001: items[11, BLEND_SKINS, 0x7D050001]}}
        self.convert(self.write("a.rm2", rm2(code, graphics)))
        glb = Glb(self.out / "a.rm2/objects/FACE.glb")
        self.assertSame(keys(glb, "blendskin_7d050001", "weights")[1].ravel(), [1, 0.25])

    def test_names_come_from_the_first_object_and_stay_in_their_folder(self):
        prop = ogi([joint(0xFF)], [(0, 1)])
        code = {OBJECTS: {1: game_object("../../act_A:B", (1, 0xFFFF), (2, 0xFFFF)),
                          2: game_object("LATER", (1, 0xFFFF)), 3: b"cut"},
                OGIS: {1: prop, 2: prop, 3: prop, 4: ogi([joint(0xFF)]), 5: ogi(
                    [joint(0xFF), joint(1)], [(0, 1)])}}
        said = self.convert(self.write("a.rm2", rm2(code)), status=1).stderr
        self.assertIn("0003.object", said)
        self.assertIn("0005.ogi: joint 1: parent", said)
        self.assertEqual([name.replace("%3A", "_") for name in self.outputs()],
                         [f"a.rm2/objects/{name}.glb" for name in ("A_B", "A_B_0002", "ogi_0003")])

    def test_an_empty_chunk_is_no_crash(self):
        self.assertIn("no picture or model",
                      self.convert(self.write("a.rm2", section({11: b""})), status=1).stderr)
