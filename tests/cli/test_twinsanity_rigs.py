"""Bones and animations go back into Crash Twinsanity, with values worked out from the layouts."""

import math
import struct

import numpy

from support.packing import EditableGlb, PackTest
from support.posing import assert_shows_same, length_of
from support.twinsanity import (ANIMATIONS, EXTRA, MODELS, OBJECTS, OGIS, RIGID_MODELS, SKINS,
                                TRIANGLE, block, floats, game_object, items_of, joint, ogi, rm2,
                                shorts, skin, sm2, words)

HALF = math.sqrt(0.5)
ANIMATION, OGI, SKIN = (10, ANIMATIONS, 5), (10, OGIS, 1), (11, SKINS, 1)
ONE = [4096] * 3
# Joint 0 slides along X at twice its size. Joint 1 turns about Z, and keeps its own size.
TRACKS = block([(0, 0x1FE, 0, 0), (0x3000, 0x1DF, 8, 1), (0, 0x1FF, 16, 0)],
               [0] * 5 + [8192] * 3 + [0] * 5 + ONE + [0, 4096, 0, 0, 0, 0] + ONE,
               [[4096, 0], [-2048, 1024], [0, 4095]])


def values_of(item, at=4, kind="h"):
    """Of the block at `at`: by track, channel and frame. All its counts must be exact."""
    counts, frame_count = struct.unpack_from("<IH", item, at)
    tracks = list(struct.iter_unpack("<4H", item[at + 6:at + 6 + 8 * (counts & 127)]))
    constant_count, width = counts >> 11 & 2047, counts >> 22
    numbers = numpy.frombuffer(item, "<" + kind, constant_count + width * frame_count,
                               at + 6 + 8 * len(tracks))
    frames = numbers[constant_count:].reshape(frame_count, width)
    found = []
    for flags, mask, constant, moving in tracks:
        constants, columns = iter(numbers[constant:constant_count]), iter(frames.T[moving:])
        found.append([[next(constants)] * frame_count if mask >> k & 1 else list(next(columns))
                      for k in range(flags >> 8 & 15 or (9 if kind == "h" else 7))])
    return found


class RigTest(PackTest):
    def open(self, name, content, asset):
        self.asset = asset
        self.glb = EditableGlb(self.start(self.write(name, content)) / asset)
        self.json = self.glb.json

    def number(self, name):
        return self.glb.names("nodes").index(name)

    def set_keys(self, name, path, times, values):
        animation, target = self.json["animations"][0], {"node": self.number(name), "path": path}
        animation["channels"] = [each for each in animation["channels"] if each["target"] != target]
        animation["channels"].append({"target": target, "sampler": len(animation["samplers"])})
        values = numpy.array(values, "f4")
        animation["samplers"].append({
            "input": self.glb.add(numpy.array(times, "f4")[:, None]),
            "output": self.glb.add(values.reshape(-1, 1) if path == "weights" else values)})

    def changes(self, *options):
        self.glb.save()
        old, new = items_of(self.original.read_bytes()), items_of(self.pack(*options).read_bytes())
        return {path: item for path, item in new.items() if item != old.get(path)}

    def assertPlaysAlike(self, name, *times, tolerance=0.002):
        again = self.read_back() / self.asset
        for time in times:
            assert_shows_same(self.glb.path, again, name, time, tolerance)

    def assertEditRefused(self, *phrases):
        self.glb.save()
        self.assertRefused(*phrases)


class Characters(RigTest):
    def worm(self, tracks=TRACKS, others=None, slots=()):
        """Joints 1 and 2 are children of joint 0. The skin follows 2, and so does a rigid part."""
        joints = [joint(0xFF), joint(0, pre_rotation=(HALF, 0, 0, HALF)), joint(0)]
        code = {OBJECTS: {7: game_object("WORM", (1, 5), *slots)},
                ANIMATIONS: {5: words(1 | 3 << 2 | 10 << 18) + tracks + block([])},
                OGIS: {1: ogi(joints, [(2, 1)], 1), **(others or {})}}
        self.open("a.rm2", rm2(code, {SKINS: {1: skin(TRIANGLE, bonds=((1, 0.25), (2, 0.75)))}}),
                  "objects/WORM.glb")
        self.old = values_of(tracks, 0)

    def set_binds(self, binds):
        self.json["skins"][0]["inverseBindMatrices"] = self.glb.add(numpy.array(binds, "f4"))

    def binds(self):
        return self.glb.accessor(self.json["skins"][0]["inverseBindMatrices"]).copy()

    def add_bone(self, parent, name="tail", at=(0, 0, 1)):
        self.json["nodes"][self.number(parent)].setdefault("children", []).append(
            len(self.json["nodes"]))
        self.json["skins"][0]["joints"].append(len(self.json["nodes"]))
        self.json["nodes"].append({"name": name, "translation": list(at)})
        self.set_binds([*self.binds(), [*numpy.eye(4).ravel()[:12], *-numpy.array(at), 1]])

    def raise_joint_2(self):
        self.json["nodes"][self.number("joint_2")]["translation"] = [0, 0.5, 0]
        binds = self.binds()
        binds[2, 13] = -0.5
        self.set_binds(binds)

    def test_one_channel_changes_and_the_others_keep_their_values(self):
        self.worm()
        self.set_keys("joint_2", "translation", [0, 0.2], [[0, 1, 0], [1, 1, 0]])
        ((path, item),) = self.changes().items()
        self.old[2][0] = [0, -2048, -4096]
        self.assertEqual((path, item[:4], values_of(item)),
                         (ANIMATION, words(1 | 3 << 2 | 10 << 18), self.old))
        self.assertEqual(item[-6:], block([]))

    def test_a_turn_comes_after_the_pre_rotation_and_never_jumps(self):
        self.worm()
        turns = [[HALF * math.cos(a), HALF * math.sin(a), -HALF * math.sin(a), HALF * math.cos(a)]
                 for a in numpy.radians([0, 45, 90, 135, 180])]
        self.set_keys("joint_1", "rotation", [0, 0.1, 0.2, 0.3, 0.4], turns)
        item = self.changes()[ANIMATION]
        self.assertEqual(values_of(item)[1][3:6], [[0] * 5, [0] * 5, [0, 1024, 2048, 3072, 4096]])
        self.assertEqual(values_of(item)[0][0], [4096, -2048, 0, 0, 0])
        self.assertEqual(item[:4], words(1 | 5 << 2 | 10 << 18))

    def test_a_joint_with_a_scale_of_its_own_grows_with_its_parent_as_it_was_shown(self):
        self.worm()
        self.set_keys("joint_0", "scale", [0], [[3, 3, 3]])
        tracks = values_of(self.changes()[ANIMATION])
        self.assertEqual([track[6][0] for track in tracks], [12288, 6144, 4096])

    def test_random_keys(self):
        for seed in range(4):
            random = numpy.random.default_rng(seed)
            self.worm(block([(0, 0x1FF, 0, 0)], [0] * 6 + ONE, [[]]) if seed else TRACKS)
            times = numpy.arange(random.integers(4, 30)) / 10
            for name in "joint_0", "joint_2":
                turns = random.normal(size=(len(times), 4))
                turns /= numpy.linalg.norm(turns, axis=1, keepdims=True)
                self.set_keys(name, "rotation", times, turns)
                self.set_keys(name, "translation", times, random.uniform(-7, 7, (len(times), 3)))
            self.assertEqual(list(self.changes()), [ANIMATION])
            self.assertPlaysAlike("animation", *times[::3], tolerance=0.03)

    def test_what_16_bits_cannot_hold_is_refused(self):
        self.worm()
        self.set_keys("joint_2", "translation", [0], [[0, 8.5, 0]])
        self.assertEditRefused("animation_0005", '"joint_2" gets 8 units')

    def test_a_new_animation_is_refused(self):
        self.worm()
        self.json["animations"][0]["name"] = "dance"
        self.assertEditRefused('"dance" is new', "--ignore animations")

    def test_a_moved_joint_takes_its_tracks_and_its_rigid_part_along(self):
        self.worm()
        self.raise_joint_2()
        del self.json["animations"]
        changed = self.changes()
        self.assertEqual(set(changed), {OGI, ANIMATION})
        self.old[2][1] = [6144] * 3
        self.assertEqual(values_of(changed[ANIMATION]), self.old)
        self.assertEqual(changed[OGI][268:300], floats(0, 0.5, 0, 1, 0, 0.5, 0, 0))
        self.assertEqual(changed[OGI][-24:-8], floats(0, -0.5, 0, 7))
        self.assertPlaysAlike(None, 0)

    def test_a_new_joint_is_numbered_depth_first(self):
        self.worm()
        self.add_bone("joint_1")
        changed = self.changes()
        self.assertEqual(set(changed), {OGI, ANIMATION, SKIN})
        item = changed[OGI]
        self.assertEqual([tuple(item[48 + 100 * k + 8:][:8:4]) for k in range(item[0])],
                         [(0xFF, 0), (0, 1), (1, 0), (0, 0)])
        self.assertEqual((item[248:253:4], item[448]), (b"\xff\2", 3))
        rest = [[value] * 3 for value in [0, 0, 4096, 0, 0, 0, *ONE]]
        self.assertEqual(values_of(changed[ANIMATION]), [*self.old[:2], rest, self.old[2]])
        self.assertPlaysAlike("animation", 0, 0.1, 0.2)

    def test_a_last_joint_changes_nothing_but_the_skeleton_until_it_has_keys(self):
        self.worm()
        self.add_bone("joint_2")
        self.assertEqual(list(self.changes()), [OGI])
        self.set_keys("tail", "translation", [0], [[0, 0, 2]])
        self.assertEqual(values_of(self.changes()[ANIMATION])[3][2], [8192] * 3)

    def test_a_joint_has_at_most_12_children(self):
        self.worm()
        for number in range(13):
            self.add_bone("joint_2", f"hair{number}")
        self.assertEditRefused('"joint_2" has more than the 12 children')

    def test_what_another_character_shares_is_not_broken(self):
        self.worm(others={2: ogi([joint(0xFF)] + [joint(0)] * 2, (), 1)}, slots=[(2, 5)])
        self.set_keys("joint_2", "translation", [0], [[0, 2, 0]])
        self.changes()
        self.assertIn("WORM_0002 plays the same animation", self.result.stdout)
        self.raise_joint_2()
        self.assertEditRefused("WORM_0002 plays it too")
        self.add_bone("joint_1")
        self.assertEditRefused("0002.ogi has the same skin", "below joint_2")

    def test_a_rigid_part_goes_to_another_joint(self):
        self.worm()
        self.json["nodes"][self.number("joint_1")]["children"] = (
            self.json["nodes"][self.number("joint_2")].pop("children"))
        self.json["nodes"][self.number("rigid_00000001")]["translation"] = [0, 0, 1]
        changed = self.changes()
        self.assertEqual(sorted(path[:2] for path in changed),
                         [(10, OGIS), (11, MODELS), (11, MODELS), (11, RIGID_MODELS)])
        self.assertEqual(changed[OGI][348:350], b"\2\1")
        self.assertPlaysAlike("animation", 0, 0.1)


class Mole(RigTest):
    def setUp(self):
        super().setUp()
        self.open("a.rm2", (EXTRA / "pal/cove.rm2").read_bytes(), "objects/MOLE.glb")

    def test_shape_keys_leave_the_joints_block_alone(self):
        old = items_of(self.original.read_bytes())[10, ANIMATIONS, 0x10]
        self.set_keys("blendskin_7d050001", "weights", [0, 0.08], [[1, 0], [0, 0.5]])
        (item,) = self.changes().values()
        face = len(old) - 6 - 8 - 3 * 2 * 2
        self.assertEqual(item[:face], old[:face])
        self.assertEqual(values_of(item, face), [[[4096, 2048, 0], [0, 1024, 2048]]])

    def test_an_exit_point_is_moved_and_turned(self):
        self.json["nodes"][self.number("exit_0")].update(translation=[1, 2, 3],
                                                         rotation=[0, HALF, 0, HALF])
        (item,) = self.changes().values()
        numpy.testing.assert_allclose(
            struct.unpack_from("<16f", item, 48 + 700 + 8),
            [0, 0, 1, 0, 0, 1, 0, 0, -1, 0, 0, 0, -1, 2, 3, 1], atol=1e-6)


class MovingScenery(RigTest):
    def setUp(self):
        super().setUp()
        self.pieces = [
            words(0, 0, count) + block([(0, 0x7E, 0, 0)], [0] * 5 + [1],
                                       [[x] for x in range(count)], floats) + b"\0" + words(1)
            + bytes(32) for count in (3, 10)]
        self.open("a.sm2", sm2(more={4: words(0x10009) + shorts(2) + b"".join(self.pieces)}),
                  "level.glb")

    def test_each_piece_keeps_a_length_of_its_own(self):
        self.set_keys("piece_0", "translation", [0, 0.16], [[0, 5, 0], [-8, 5, 0]])
        self.json["nodes"][self.number("piece_0")]["translation"] = [0, 5, 0]
        ((path, item),) = self.changes().items()
        self.assertEqual((path, item[14:18]), ((4,), words(5)))
        numpy.testing.assert_allclose(values_of(item, 18, "f")[0][:2], [[0, 2, 4, 6, 8], [5] * 5],
                                      atol=1e-5)
        self.assertTrue(item.endswith(self.pieces[1]))

    def test_a_piece_turns_hides_and_outlasts_the_others(self):
        self.set_keys("piece_0", "rotation", [0, 0.8], [[0, 0, 0, 1], [0, HALF, 0, HALF]])
        self.set_keys("piece_0", "scale", [0, 0.04, 0.08], [[1] * 3, [0] * 3, [1] * 3])
        item = self.changes()[4,]
        (track,) = values_of(item, 18, "f")
        numpy.testing.assert_allclose(track[4], numpy.linspace(0, -math.pi / 2, 21), atol=1e-5)
        self.assertEqual(track[6], [1, 0] + [1] * 19)
        self.assertTrue(item.endswith(self.pieces[1]))
        self.assertAlmostEqual(length_of(self.read_back() / self.asset, "moving"), 0.8)

    def test_a_piece_cannot_grow(self):
        self.set_keys("piece_0", "scale", [0], [[2] * 3])
        self.assertEditRefused('"piece_0" has keys that the game cannot play')
