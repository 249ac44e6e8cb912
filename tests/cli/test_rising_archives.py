"""DAT and CPK archives, and CRILAYLA."""

import struct

from support import TrowelTest
from support.platinum import EXTRA, dat, patched, words

START = bytes(range(256))


def crilayla(size, bits):
    """`bits` are in the order in which they are read."""
    bits = bits.replace(" ", "")
    stream = int(bits + "0" * (-len(bits) % 8), 2).to_bytes((len(bits) + 7) // 8, "little")
    return b"CRILAYLA" + words(size, len(stream)) + stream + START


CBA = "0 01100011  0 01100010  0 01100001"


class Archives(TrowelTest):
    def extract(self, path, **options):
        self.messages = self.trowel("extract", path, "-o", self.out, "--force", **options).stderr
        return {name.split("/", 1)[1]: (self.out / name).read_bytes() for name in self.outputs()}

    def test_a_dat_in_both_byte_orders_with_empty_and_repeated_names(self):
        for order in "<>":
            self.write("a.dat", dat([("a.exp", b"one"), ("b.bin", b""), ("a.exp", b"two")], order))
            self.assertEqual(self.extract("a.dat"),
                             {"a.exp": b"one", "b.bin": b"", "a~2.exp": b"two"})

    def test_a_member_past_the_end_costs_only_itself(self):
        self.write("a.dat", dat([("a.bin", b"one"), ("b.bin", bytes(64))])[:-8])
        self.assertEqual(self.extract("a.dat", status=1), {"a.bin": b"one"})
        self.assertIn("b.bin", self.messages)

    def test_four_billion_members_are_refused(self):
        self.write("a.dat", patched(dat([("a.bin", b"one")]), 4, words(4_000_000_000)))
        self.assertEqual(self.extract("a.dat", status=1), {})
        self.assertIn("4000000000 members cannot fit", self.messages)

    def test_a_damaged_dtt_leaves_the_dats_members(self):
        self.write("a.dat", dat([("a.bin", b"one")]))
        self.write("a.dtt", dat([("b.bin", b"two")])[:40])
        self.assertEqual(self.extract("a.dat", status=1), {"a.bin": b"one"})
        self.assertIn("a.dtt", self.messages)

    def test_check_notices_a_stale_hash_table(self):
        content = (EXTRA / "pc.dat").read_bytes()
        self.assertNotIn("hash table", self.trowel("check", self.write("a.dat", content)).stdout)
        self.write("a.dat", content.replace(b"post.exp", b"past.exp"))
        self.assertIn("does not lead to member 2", self.trowel("check", "a.dat").stdout)

    def test_a_cpk_with_names_or_without(self):
        cube = (EXTRA / "cube.dds").read_bytes()
        named = self.extract(EXTRA / "named.cpk")
        self.assertEqual(sorted(named), ["art/cube.dds", "post.wmb"])
        self.assertEqual(named["art/cube.dds"], cube)
        nameless = self.extract(EXTRA / "nameless.cpk")
        self.assertEqual((nameless["00000"], nameless["00001"]), (cube, named["post.wmb"]))

    def test_the_games_own_kind_is_masked_and_has_no_magic(self):
        content = (EXTRA / "game.cpk").read_bytes()
        self.assertNotIn(b"@UTF", content)
        self.assertNotIn(b"CRILAYLA", content)
        members = self.extract(EXTRA / "game.cpk")
        self.assertEqual({name: data[:4] for name, data in members.items()},
                         dict.fromkeys(["ba/ba001f.dat", "r1/r100.dat", "r1/r100.dtt"], b"DAT\0"))

    def test_a_member_is_unpacked_only_when_it_is_needed(self):
        content = (EXTRA / "game.cpk").read_bytes()
        (stream_size,) = struct.unpack_from("<I", content, 0x80C)
        self.write("a.cpk", patched(content, 0x810 + stream_size - 2, b"\xFF\xFF"))
        self.assertIn("ba001f.wmb", self.trowel("ls", "a.cpk/ba/ba001f.dat").stdout)
        self.assertEqual(sorted(self.extract("a.cpk", status=1)), ["r1/r100.dat", "r1/r100.dtt"])

    def test_crilayla_by_hand(self):
        # Three letters, then a copy from 3 above of 3 + 3 + 7 + 2 bytes.
        self.write("a.crilayla", crilayla(18, CBA + "1 0000000000000 11 111 00010"))
        self.assertEqual(self.extract("a.crilayla"), {"a": START + b"abc" * 6})

    def test_bad_streams_are_refused(self):
        for content, message in ((crilayla(4_000_000_000, CBA), "cannot unpack to the 4000000000"),
                                 (crilayla(6, CBA + "1 0000000000001 00"), "outside its output"),
                                 (crilayla(9, CBA), "ends before its output is complete"),
                                 (crilayla(3, CBA)[:-1], "cut short")):
            self.assertEqual(self.extract(self.write("a.crilayla", content), status=1), {})
            self.assertIn(message, self.messages)

    def test_info_gives_each_formats_facts(self):
        for name, fact in (("game.cpk", "masked, with names"), ("xbox.dat", "big-endian"),
                           ("xbox.dat/post.wmb", "triangle strips"), ("sway.mot", "21, at 60"),
                           ("console_room.scr", "big-endian"),
                           ("console_props.ly2", "1 of ba001f")):
            self.assertIn(fact, self.trowel("info", EXTRA / name).stdout)
