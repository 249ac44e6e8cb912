"""The file system of a Nintendo DS ROM."""

import random
import struct

from support.nds import EXTRA, PackTest, words

ROM = (EXTRA / "tiny.nds").read_bytes()


def patched(offset, content):
    return ROM[:offset] + content + ROM[offset + len(content):]


class Rom(PackTest):
    def members(self, original):
        folder = self.fresh(original, command="extract")
        return {name: (folder / name).read_bytes() for name in self.outputs(folder)}

    def replaced(self, rom, name, content, **options):
        original = self.write("a.nds", rom)
        self.members(original)
        (self.out / "a.nds" / name).write_bytes(content)
        return self.pack(original, **options)

    def test_members(self):
        members = self.members(self.write("noname", ROM))
        self.assertEqual(members, {"art/brick.c": ROM[0x800:], "note.txt": b"Dig.\n",
                                   "unnamed/0000.bin": b"code"})
        self.assertIn("TROWEL", self.trowel("info", "noname").stdout)

    def test_a_bad_folder_costs_only_its_names(self):
        for rom, message in [(ROM.replace(b"art\1", b"art\0"), "loop"),
                             (ROM.replace(b"brick.c", b"../ck.c"), "leads out of its folder"),
                             (patched(0x20C, b"\x09"), "file 9 is past the 3")]:
            result = self.trowel("ls", self.write("a.nds", rom), status=1)
            self.assertIn(message, result.stderr)
            self.assertIn("note.txt", result.stdout)

    def test_a_wrong_crc_is_told(self):
        self.write("a.nds", patched(0, b"X"))
        self.assertIn("header CRC", self.trowel("check", "a.nds").stdout)

    def test_a_file_that_fits_stays_in_its_place(self):
        expected = bytearray(patched(0x600, b"x" * 0x200))
        expected[0x30C:0x310] = words(0x800)
        self.assertEqual(self.replaced(ROM, "note.txt", b"x" * 0x200).read_bytes(), expected)

    def test_a_larger_one_goes_to_the_end(self):
        mod = self.replaced(ROM, "note.txt", b"x" * 200_000)
        new = mod.read_bytes()
        start = len(ROM) + -len(ROM) % 0x200
        self.assertEqual(struct.unpack_from("<2I", new, 0x308), (start, start + 200_000))
        self.assertEqual((new[0x14], new[0x80:0x84]), (1, words(len(new))))
        self.assertEqual(new[0x400:len(ROM)], ROM[0x400:])
        self.assertIn("0 warnings", self.trowel("check", mod).stdout)

    def test_a_larger_one_goes_into_the_padding_before_the_signature(self):
        signature = b"ac\1\0" + bytes(range(0x84))
        start = len(ROM) + -len(ROM) % 0x200
        for fill, size in (b"\xff", 128 << 10), (b"\0", 128 << 10), (b"\xff", 0):
            rom = (ROM + signature).ljust(size, fill)
            new = self.replaced(rom, "note.txt", b"x" * 3000).read_bytes()
            self.assertEqual((new[0x14], new[0x80:0x84]), (0, words(start + 3000)))
            self.assertEqual(new[start:], (b"x" * 3000 + signature).ljust(size - start, fill))

    def test_what_follows_the_bytes_in_use_is_kept(self):
        rom = (ROM + b"\xff" * 999 + b"save").ljust(128 << 10, b"\xff")
        new = self.replaced(rom, "note.txt", b"x" * 3000).read_bytes()
        self.assertEqual((len(new), new.index(b"save")), (len(rom), len(ROM) + 999))

    def test_the_table_of_overlays_follows(self):
        packed = bytes(92) + words(8 << 24 | 60, 900)
        for field in 0x50, 0x58:
            for stored, content, right in ((0, b"x" * 3000, (3000, 0)),
                                           (1 << 24 | 4, packed, (1000, 1 << 24 | 100)),
                                           (1 << 24 | 4, b"x" * 3000, (3000, 3000))):
                rom = bytearray(patched(field, words(0x380, 32)))
                rom[0x380:0x3A0] = words(0, 0x2100000, 4, 0, 0, 0, 0, stored)
                new = self.replaced(bytes(rom), "unnamed/0000.bin", content).read_bytes()
                self.assertEqual(struct.unpack_from("<I16xI", new, 0x388), right)

    def test_a_cut_rom_is_told(self):
        self.assertIn("cut short", self.trowel("ls", self.write("a.nds", ROM[:-1])).stderr)

    def test_files_that_share_their_bytes_are_parted(self):
        shared = patched(0x300, ROM[0x308:0x310])
        members = self.members(self.replaced(shared, "note.txt", b"Bash\n"))
        self.assertEqual((members["note.txt"], members["unnamed/0000.bin"]), (b"Bash\n", b"Dig.\n"))

    def test_nothing_moves_in_a_dsi_rom(self):
        self.replaced(patched(0x12, b"\2"), "note.txt", b"x" * 0x201, status=1)
        self.assertIn("513 bytes where there is room for 512", self.messages)

    def test_random_members_come_back(self):
        chance = random.Random(7)
        original = self.write("a.nds", ROM)
        for _ in range(8):
            wanted = self.members(original)
            for name in chance.sample(sorted(wanted), 2):
                wanted[name] = chance.randbytes(chance.choice([0, 7, 512, 513, 5000]))
                (self.out / "a.nds" / name).write_bytes(wanted[name])
            mod = self.pack(original, "--ignore", "unreadable")
            if mod.exists():
                original.write_bytes(mod.read_bytes())
            self.assertEqual(self.members(original), wanted)
