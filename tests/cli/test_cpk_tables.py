"""CPK archives with tables that are built here, and read back here."""

import random

from support.cpk import named_cpk, nameless_cpk, padded, rows_of
from support.packing import PackTest

NOISE = random.Random(2).randbytes(70_000)


class Tables(PackTest):
    def test_offsets_count_from_0x800_at_any_alignment(self):
        for alignment in 32, 0x800, 0x1000, 0x8000:
            members = self.start(self.write("a.cpk", named_cpk(b"a", b"first", alignment)),
                                 command="extract")
            self.assertEqual((members / "a").read_bytes(), b"first")
            (members / "a").write_bytes(NOISE)
            new = self.pack().read_bytes()
            (row,) = rows_of(new[max(alignment, 0x800) + 16:])
            self.assertEqual(new[row["FileOffset"] + 0x800:], NOISE)

    def test_a_shift_jis_name_makes_no_folder(self):
        self.write("a.cpk", named_cpk("表紙.bin".encode("shift_jis"), b"x", 32))
        self.assertIn("%95%5C%8E%86.bin", self.trowel("ls", "a.cpk").stdout)

    def test_a_cut_archive_is_told(self):
        self.write("a.cpk", named_cpk(b"a", b"first", 32)[:-1])
        self.assertIn("cut short", self.trowel("ls", "a.cpk").stderr)

    def test_a_member_that_reaches_64_kib_changes_table(self):
        for alignment, last in (0x800, NOISE), (4, b"small"), (1, NOISE):
            contents = [b"a" * 99] * 8 + [last]
            members = self.start(self.write("a.cpk", nameless_cpk(contents, alignment)),
                                 command="extract")
            for number in 0, 2, 3, 5:
                contents[number] = NOISE[number:][:0x10000]
                (members / f"{number:05}").write_bytes(contents[number])
            new = self.pack().read_bytes()
            (ids,) = rows_of(new[0x810:])
            for counter, blob, is_large in ("FilesL", "DataL", False), ("FilesH", "DataH", True):
                right = [{"ID": i, "FileSize": len(each), "ExtractSize": len(each)}
                         for i, each in enumerate(contents) if (len(each) > 0xFFFF) == is_large]
                self.assertEqual((rows_of(ids[blob]), ids[counter]), (right, len(right)))
            self.assertEqual(new[rows_of(new[16:])[0]["ContentOffset"]:],
                             b"".join(padded(each, alignment) for each in contents))
