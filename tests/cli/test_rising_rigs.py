"""Edited motions and moved bones go back into MOT files and WMB4 models."""

import math
import struct

import numpy
from numpy.testing import assert_allclose

from support import Glb
from support.models import ROBOT, ModelTest
from support.packing import paint
from support.platinum import dat, dat_members, mot, mot_tracks, skinned_wmb

MOVE_X, MOVE_Y, TURN_X, TURN_Y, OTHER = 0, 1, 3, 4, 6
FRAMES = numpy.arange(121)


def row(bone, channel, values, order="<"):
    return bone, channel, 1, len(values), numpy.asarray(values, order + "f4").tobytes()


def quaternions(x, y, z):
    """X acts first."""
    cx, cy, cz, sx, sy, sz = (f(a / 2) for f in (numpy.cos, numpy.sin) for a in (x, y, z))
    return numpy.stack([sx * cy * cz - cx * sy * sz, cx * sy * cz + sx * cy * sz,
                        cx * cy * sz - sx * sy * cz, cx * cy * cz + sx * sy * sz], axis=1)


def sampler_of(glb, bone, path):
    animation = glb.json["animations"][0]
    target = {"node": glb.names("nodes").index(bone), "path": path}
    channel = next(each for each in animation["channels"] if each["target"] == target)
    return animation["samplers"][channel["sampler"]]


def values_of(glb, bone, path, frames=FRAMES):
    sampler = sampler_of(glb, bone, path)
    times, values = glb.accessor(sampler["input"])[:, 0], glb.accessor(sampler["output"])
    return numpy.stack([numpy.interp(frames / 60, times, each) for each in values.T], axis=1)


class RigTest(ModelTest):
    def play(self, order="<"):
        self.order = order
        self.motion = mot(121, [
            row(0, TURN_Y, FRAMES / 100, order), row(7, MOVE_X, numpy.sin(FRAMES / 9), order),
            row(7, MOVE_Y, FRAMES / 60, order), row(7, OTHER, [1, 2], order),
            (0xFFE, MOVE_X, 0, 9)], order)
        self.open(self.write("a.dat", dat([("a.wmb", skinned_wmb()), ("a_0.mot", self.motion)])))

    def set_keys(self, bone, path, frames, values, **more):
        times = (numpy.asarray(frames)[:, None] / 60).astype("<f4")
        sampler_of(self.glb, bone, path).update(
            input=self.glb.add(times), output=self.glb.add(numpy.asarray(values, "<f4")), **more)

    def stored(self, number=1):
        return dat_members((self.out / "a.dat").read_bytes())[number][-1]

    def changed_tracks(self):
        old, new = mot_tracks(self.motion, self.order), mot_tracks(self.stored(), self.order)
        self.assertEqual(list(new), sorted(new))
        return {key: new[key][0] for key in old.keys() | new.keys() if old.get(key) != new[key]}


class Motions(RigTest):
    def test_only_the_edited_track_changes_even_after_resampling(self):
        for order in "<>":
            self.play(order)
            frames = numpy.arange(0, 121, 2.5)
            values = values_of(self.glb, "bone7", "translation", frames) + [0, 0.5, 0]
            self.set_keys("bone7", "translation", frames, values)
            back = self.come_back()
            self.assertIn('animation "a_0", new keys', self.result.stdout + self.result.stderr)
            assert_allclose(values_of(back, "bone7", "translation")[:, 1], FRAMES / 60 + 0.5,
                            atol=3e-4)
            self.assertEqual(self.changed_tracks().keys(), {(7, MOVE_Y)})
            self.assertEqual(self.stored(0), skinned_wmb())

    def test_each_row_gets_the_smallest_kind_that_holds_it(self):
        noise = numpy.random.default_rng(1).uniform(-1, 1, 121)
        for kind, values in ((0, FRAMES * 0 + 3), (1, noise * 500), (2, noise), (3, noise / 50),
                             (5, numpy.sin(FRAMES / 20)), (7, FRAMES / 5000)):
            with self.subTest(kind=kind):
                self.play()
                wanted = values_of(self.glb, "bone7", "translation")
                wanted[:, 2] = values
                self.set_keys("bone7", "translation", FRAMES, wanted)
                assert_allclose(values_of(self.come_back(), "bone7", "translation"), wanted,
                                atol=3e-4 if kind != 1 else 0.01)
                self.assertEqual(self.changed_tracks(), {(7, 2): kind})

    def test_random_turns_also_through_gimbal_lock(self):
        random = numpy.random.default_rng(2)
        for case in range(6):
            self.play()
            x, y, z = random.uniform(-3, 3, (3, 1)) + random.uniform(-0.1, 0.1, (3, 1)) * FRAMES
            wanted = quaternions(x, y if case else FRAMES * 0 + math.pi / 2, z)
            self.set_keys("bone0", "rotation", FRAMES, wanted)
            back = values_of(self.come_back(), "bone0", "rotation")
            back *= numpy.sign((back * wanted).sum(axis=1, keepdims=True))
            assert_allclose(back, wanted, atol=5e-4)

    def test_a_turn_about_another_axis_leaves_the_first_track_alone(self):
        self.play()
        self.set_keys("bone0", "rotation", FRAMES,
                      quaternions(FRAMES * 0 + 0.25, FRAMES / 100, FRAMES * 0))
        self.pack()
        self.assertEqual(self.changed_tracks(), {(0, TURN_X): 0})
        self.assertAlmostEqual(struct.unpack("<f", mot_tracks(self.stored())[0, TURN_X][2])[0],
                               0.25, 5)

    def test_retimed(self):
        for factor, frame_count in ((2, 241), (0.5, 61), (0.975, 118)):
            self.play()
            before = values_of(self.glb, "bone7", "translation")
            for sampler in self.json["animations"][0]["samplers"]:
                sampler["input"] = self.glb.add(self.glb.accessor(sampler["input"]) * factor)
            assert_allclose(values_of(self.come_back(), "bone7", "translation", FRAMES * factor),
                            before, atol=0.01)
            self.assertEqual(struct.unpack_from("<H", self.stored(), 10), (frame_count,))

    def test_keys_that_are_deleted_between_the_first_and_the_last(self):
        self.play()
        ends = values_of(self.glb, "bone7", "translation")[[0, -1]]
        self.set_keys("bone7", "translation", [0, 120], ends)
        assert_allclose(values_of(self.come_back(), "bone7", "translation")[60], ends.mean(axis=0),
                        atol=3e-4)
        self.assertEqual(self.changed_tracks().keys(), {(7, MOVE_X)})

    def test_steps_and_splines(self):
        none, one = [0, 0, 0], [1, 0, 0]
        for interpolation, values, at_a_quarter in (
                ("STEP", [none, one], 0), ("CUBICSPLINE", [none] * 4 + [one, none], 5 / 32)):
            self.play()
            self.set_keys("bone7", "translation", [0, 120], values, interpolation=interpolation)
            assert_allclose(values_of(self.come_back(), "bone7", "translation")[[30, 120], 0],
                            [at_a_quarter, 1], atol=3e-4)

    def test_an_edited_copy_never_overwrites_its_original(self):
        for name in ("a_0.001", "a_0_fast"):
            self.play()
            first = self.json["animations"][0]
            self.json["animations"].append({**first, "samplers": [*map(dict, first["samplers"])]})
            first["name"] = name
            self.set_keys("bone7", "translation", [0], [[1, 2, 3]])
            self.pack()
            self.assertEqual(self.stored(), self.motion)
            old, copy = mot_tracks(self.motion), mot_tracks(self.stored(2))
            self.assertEqual(copy[7, MOVE_Y], (0, 0, struct.pack("<f", 2)))
            for kept in ((0, TURN_Y), (7, OTHER), (0xFFE, MOVE_X)):
                self.assertEqual(copy[kept], old[kept])

    def test_keys_on_a_mesh_and_too_many_frames_are_refused(self):
        self.play()
        self.set_keys("bone7", "translation", [0, 70000], [[0, 0, 0], [1, 1, 1]])
        self.assertRefused("70001 frames")
        self.play()
        self.json["animations"][0]["channels"][0]["target"]["node"] = self.json["nodes"].index(
            self.node)
        self.assertRefused("--ignore animations")

    def test_a_motion_in_another_archive(self):
        self.play()
        moves = self.write("moves.dat", dat([("b_0.mot", self.motion)]))
        self.open(self.write("a.dat", dat([("a.wmb", skinned_wmb())])), options=("--with", moves))
        self.set_keys("bone7", "translation", [0, 120], [[1, 2, 3]] * 2)
        self.pack()
        stored = dat_members((self.out / "moves.dat").read_bytes())[0][-1]
        self.assertEqual(mot_tracks(stored)[7, MOVE_Y], (0, 0, struct.pack("<f", 2)))


class NewMotions(RigTest):
    def add_motion(self, name, node="bone7", frames=(0, 30), values=((0, 2, 0), (3, 2, 0))):
        times = (numpy.array(frames)[:, None] / 60).astype("<f4")
        self.json.setdefault("animations", []).insert(0, {
            "name": name,
            "channels": [{"sampler": 0, "target": {"node": self.glb.names("nodes").index(node),
                                                   "path": "translation"}}],
            "samplers": [{"input": self.glb.add(times),
                          "output": self.glb.add(numpy.array(values, "<f4"))}]})

    def assertPlays(self, back, name, node="bone7"):
        back.json["animations"] = [back.json["animations"][back.names("animations").index(name)]]
        assert_allclose(values_of(back, node, "translation", numpy.array([0, 10, 30]))[:, 0],
                        [0, 1, 3], atol=3e-4)

    def test_from_nothing_it_has_only_the_tracks_that_move(self):
        self.play()
        self.add_motion("a_0f00")
        self.assertPlays(self.come_back(), "a_0f00")
        self.assertEqual([self.stored(0), self.stored(1)], [skinned_wmb(), self.motion])
        self.assertEqual(self.stored(2)[:44], struct.pack(
            "<4sIHHII4B20s", b"mot", 0x20120405, 0, 31, 44, 1, 0, 60, 0, 0, b"a_0f00"))
        self.assertEqual(mot_tracks(self.stored(2)).keys(), {(7, MOVE_X)})

    def test_it_joins_the_archive_of_the_motions_that_are_named_like_it(self):
        self.play()
        moves = self.write("moves.dat", dat([("b_0.mot", self.motion)]))
        self.open(self.write("a.dat", dat([("a.wmb", skinned_wmb())])), options=("--with", moves))
        self.add_motion("b_1", "root", values=[[0, 0, 0], [3, 0, 0]])
        self.pack()
        self.assertEqual(self.outputs(), ["moves.dat"])
        self.convert(self.original, "--with", self.out / "moves.dat")
        self.assertPlays(Glb(next(self.out.rglob("*.glb"))), "b_1", "root")

    def test_a_bad_name_and_a_model_with_no_archive_are_refused(self):
        self.play()
        self.add_motion("../kick")
        self.assertRefused("English letters")
        self.open(self.write("loose/b.wmb", skinned_wmb()))
        self.add_motion("kick")
        self.assertRefused("goes into a DAT", "--ignore animations")

    def test_one_is_removed_while_others_are_edited_and_added(self):
        self.open(ROBOT)
        self.json["animations"].reverse()
        self.set_keys("root", "translation", [0, 30], [[0, 0, 0], [3, 0, 0]])
        self.add_motion("digger_jump", "root", values=[[0, 0, 0], [3, 0, 0]])
        back = self.come_back("--remove", "digger.dat/digger_walk.mot")
        self.assertEqual(back.names("animations"), ["digger_wave", "digger_jump"])
        self.assertPlays(back, "digger_wave", "root")
        self.assertNotIn("warning", self.trowel("check", self.out).stderr)

    def test_those_of_an_earlier_mod_come_along(self):
        self.open(ROBOT)
        self.set_keys("root", "translation", [0, 30], [[0, 0, 0], [3, 0, 0]])
        self.add_motion("digger_jump", "root", values=[[0, 0, 0], [3, 0, 0]])
        self.pack()
        self.trowel("convert", self.out / ROBOT.name, "-o", "later")
        paint(next((self.folder / "later").rglob("*.png")), {(0, 0): (255, 0, 255, 255)})
        self.trowel("pack", ROBOT, "later", "-o", "second")
        self.trowel("convert", f"second/{ROBOT.name}", "-o", "last")
        for name in ("digger_walk", "digger_jump"):
            self.assertPlays(Glb(next((self.folder / "last").rglob("*.glb"))), name, "root")

    def test_keys_on_a_new_bone(self):
        self.play()
        skin, nodes = self.json["skins"][0], self.json["nodes"]
        binds = self.glb.accessor(skin["inverseBindMatrices"])
        nodes[self.glb.names("nodes").index("bone7")]["children"] = [len(nodes)]
        skin["joints"].append(len(nodes))
        nodes.append({"name": "tail"})
        skin["inverseBindMatrices"] = self.glb.add(binds[[0, 1, 2, 1]])
        self.add_motion("a_1", "tail", values=[[0, 0, 0], [3, 0, 0]])
        self.assertPlays(self.come_back(), "a_1", "bone3584")


class Bones(RigTest):
    def test_an_object_that_is_parented_to_a_bone_follows_it(self):
        self.play()
        attributes = {key: value for key, value in self.first["attributes"].items()
                      if key not in ("JOINTS_0", "WEIGHTS_0")}
        self.json["meshes"].append({"primitives": [{**self.first, "attributes": attributes}]})
        nodes = self.json["nodes"]
        nodes[self.glb.names("nodes").index("bone0")]["children"].append(len(nodes))
        nodes.append({"name": "hat", "mesh": 1, "translation": [5, 0, 0]})
        back = self.come_back()
        (both,) = back.primitives()
        places, joints = back.get(both, "POSITION"), back.get(both, "JOINTS_0")[:, 0]
        self.assertEqual(sorted(places[joints == 0].tolist()), [[5, 1, 0], [5, 2, 0], [6, 1, 0]])

    def test_a_moved_bone_changes_only_its_two_positions(self):
        self.play()
        del self.json["animations"]
        skin = self.json["skins"][0]
        binds = self.glb.accessor(skin["inverseBindMatrices"]).copy()
        binds[1, 12] = -0.5
        skin["inverseBindMatrices"] = self.glb.add(binds)
        self.pack()
        old, new = (numpy.frombuffer(each, "u1") for each in (skinned_wmb(), self.stored(0)))
        at = struct.unpack_from("<I", old, 0x3C)[0] + 32 + 8
        self.assertEqual(struct.unpack_from("<6f", new, at), (0.5, 2, 0, 0.5, 3, 0))
        self.assertTrue(all(at <= each < at + 24 for each in numpy.flatnonzero(old != new)))
        self.assertEqual(self.stored(), self.motion)

    def test_a_scaled_armature_scales_joints_vertices_and_motions(self):
        self.open(ROBOT)
        self.json["scenes"][0]["nodes"].remove(0)
        self.add_node({"name": "Armature", "scale": [1.5] * 3, "children": [0]})
        back = self.come_back()
        for old, new in zip(self.json["nodes"], back.json["nodes"]):
            assert_allclose(new.get("translation", [0] * 3),
                            numpy.multiply(old.get("translation", [0] * 3), 1.5), atol=1e-5)
        assert_allclose(back.get(back.primitives()[0], "POSITION"),
                        self.glb.get(self.first, "POSITION") * 1.5, atol=1e-5)
        assert_allclose(values_of(back, "root", "translation"),
                        values_of(self.glb, "root", "translation") * 1.5, atol=5e-4)
        self.assertRefused("--ignore animations", options=("--ignore", "bones"))

    def test_new_bones_carry_weight_and_can_be_found_by_id(self):
        self.open(ROBOT)
        skin, nodes = self.json["skins"][0], self.json["nodes"]
        binds = [*self.glb.accessor(skin["inverseBindMatrices"])]
        parent = self.glb.names("nodes").index("bone3")
        for name in ("tail", "bone300"):
            nodes[parent].setdefault("children", []).append(len(nodes))
            binds.append(binds[skin["joints"].index(parent)] - numpy.eye(16, dtype="<f4")[14] / 4)
            skin["joints"].append(parent := len(nodes))
            nodes.append({"name": name, "translation": [0, 0, 0.25]})
        skin["inverseBindMatrices"] = self.glb.add(numpy.array(binds))
        joints = self.glb.get(self.first, "JOINTS_0")
        self.glb.set(self.first, "JOINTS_0", joints * 0 + len(binds) - 1)
        back = self.come_back()
        names = back.names("nodes")
        tail, tip = (back.json["nodes"][names.index(name)] for name in ("bone3584", "bone300"))
        self.assertEqual(tail["children"], [names.index("bone300")])
        self.assertIn(names.index("bone3584"), back.json["nodes"][names.index("bone3")]["children"])
        assert_allclose([tail["translation"], tip["translation"]], [[0, 0, 0.25]] * 2, atol=1e-6)
        followed = back.get(back.primitives()[0], "JOINTS_0")[:, 0]
        self.assertEqual({names[back.json["skins"][0]["joints"][each]] for each in followed},
                         {"bone300"})
        self.assertNotIn("warning", self.trowel("check", self.out).stderr)
