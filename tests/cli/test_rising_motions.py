"""MOT motions, with values worked out by hand."""

import math
import struct

import numpy
from numpy.testing import assert_allclose

from support import Glb, TrowelTest, quoted
from support.platinum import dat, mot, skinned_wmb

HALF, ONE, TWO, MINUS_ONE = 46 << 9, 47 << 9, 48 << 9, 0x8000 | 47 << 9  # as 16-bit floats
MOVE_X, MOVE_Y, TURN_X, TURN_Y, SCALE_Z = 0, 1, 3, 4, 9
STEP = mot(3, [(7, MOVE_X, 1, 3, struct.pack("<3f", 0, 1, 4))])


def channels(glb, animation=0):
    """The frames and values of each, by the node's name and the property."""
    each = glb.json["animations"][animation]
    return {(glb.names("nodes")[channel["target"]["node"]], channel["target"]["path"]):
            (glb.accessor(sampler["input"])[:, 0] * 60, glb.accessor(sampler["output"]))
            for channel in each["channels"] for sampler in [each["samplers"][channel["sampler"]]]}


class Motions(TrowelTest):
    def play(self, *motions, options=()):
        members = [(f"a_{number}.mot", motion) for number, motion in enumerate(motions)]
        self.write("a.dat", dat([("a.wmb", skinned_wmb()), *members]))
        self.messages = self.convert("a.dat", "--force", *options).stderr
        return Glb(self.out / "a.dat/a.wmb.glb")

    def test_all_nine_kinds_in_both_byte_orders(self):
        plain = [1, 3, 2, 2, 2]  # the last value holds
        # From 1 at frame 1, leaving at 2, to 3 at frame 3, arriving at -1: midway it is 2 + 3/8.
        curve = [1, 1, 2.375, 3, 3]
        ranges = (ONE, HALF, MINUS_ONE, ONE, 0, TWO)
        for order in "<>":
            for kind, count, layout, values, expected in (
                    (1, 3, "3f", (1, 3, 2), plain),
                    (2, 3, "2f3H", (1, 0.001, 0, 2000, 1000), plain),
                    (3, 3, "2H3B", (MINUS_ONE, HALF, 4, 8, 6), plain),
                    (4, 2, "H2x3f" * 2, (1, 1, 9, 2, 3, 3, -1, 9), curve),
                    (5, 2, "6f8H", (1, 0.5, -1, 1, 0, 2, 1, 0, 9, 1, 3, 4, 0, 9), curve),
                    (6, 2, "6H8B", (*ranges, 1, 0, 9, 1, 3, 4, 0, 9), curve),
                    (7, 2, "6H8B", (*ranges, 1, 0, 9, 1, 2, 4, 0, 9), curve),
                    (8, 2, "6H10B", (*ranges, 0, 1, 0, 9, 1, 0, 3, 4, 0, 9), curve)):
                tracks = [(7, MOVE_X, kind, count, struct.pack(order + layout, *values)),
                          (7, MOVE_Y, 0, 5)]
                frames, moves = channels(self.play(mot(5, tracks, order)))["bone7", "translation"]
                assert_allclose(numpy.interp(range(5), frames, moves[:, 0]), expected, atol=1e-5,
                                err_msg=f"kind {kind}")
                self.assertSame(moves[:, 1], 5)

    def test_x_turns_first_and_other_channels_keep_their_rest(self):
        found = channels(self.play(mot(1, [
            (-1, MOVE_X, 0, 6), (7, MOVE_X, 0, 1), (7, TURN_X, 0, math.pi / 2),
            (7, TURN_Y, 0, math.pi / 2), (7, SCALE_Z, 0, 2), (7, 6, 0, 9), (0xFFE, MOVE_X, 0, 9)])))
        expected = {("root", "translation"): [6, 0, 0], ("bone7", "translation"): [1, 2, 0],
                    ("bone7", "rotation"): [0.5, 0.5, -0.5, 0.5], ("bone7", "scale"): [1, 1, 2]}
        self.assertEqual(found.keys(), expected.keys())
        for key, value in expected.items():
            assert_allclose(found[key][1], [value], atol=1e-6)

    def test_a_turn_through_half_a_circle_takes_the_short_way(self):
        turn = mot(2, [(7, TURN_X, 1, 2, struct.pack("<2f", 3.1, -3.1))])
        _, (first, second) = channels(self.play(turn))["bone7", "rotation"]
        self.assertGreater(first @ second, 0.99)

    def test_keys_that_add_nothing_are_dropped_but_the_length_stays(self):
        line = struct.pack("<8f", 0, 1, 2, 3, 3, 3, 3, 3)
        found = channels(self.play(mot(31, [(0, TURN_X, 0, 0), (7, MOVE_X, 1, 8, line)])))
        self.assertEqual(list(found), [("bone7", "translation")])
        assert_allclose(found["bone7", "translation"][0], [0, 3, 30], atol=1e-5)

    def test_what_one_motion_moves_the_others_hold_at_rest(self):
        glb = self.play(STEP, mot(1, [(0, MOVE_X, 0, 1)]))
        self.assertSame(channels(glb, 1)["bone7", "translation"][1], [[0, 2, 0]])

    def test_with_adds_the_motions_that_fit_by_bone_id(self):
        self.write("b.dat", dat([("fits.mot", STEP), ("other.mot", mot(1, [(8, MOVE_X, 0, 1)]))]))
        self.assertEqual(self.play(STEP, options=("--with", "b.dat")).names("animations"),
                         ["a_0", "fits"])

    def test_in_a_folder_each_model_takes_the_motions_with_its_name(self):
        for name in "ab":
            self.write(f"loose/{name}.wmb", skinned_wmb())
            self.write(f"loose/{name.upper()}_0001.MOT", STEP)
        self.convert("loose")
        self.assertEqual(Glb(self.out / "loose/b.wmb.glb").names("animations"), ["B_0001"])

    def test_motions_with_no_model_are_no_error_and_say_what_to_do(self):
        self.write("my moves.dat", dat([("one.mot", STEP), ("two.mot", STEP)]))
        messages = self.convert("my moves.dat").stderr
        advice = "trowel convert MODEL.dat --with " + quoted("my moves.dat")
        self.assertEqual(messages.count(advice), 1)

    def test_a_damaged_motion_costs_only_itself(self):
        glb = self.play(STEP[:-4], mot(1, [(7, MOVE_X, 9, 1, b"1234")]), b"mot\0" + bytes(60), STEP)
        self.assertEqual(glb.names("animations"), ["a_3"])
        for words in ("a_0.mot is left out", "9 is no known kind", "Bayonetta"):
            self.assertIn(words, self.messages)
