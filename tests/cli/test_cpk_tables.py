"""CPK archives with tables that are built here, and read back here."""

import random

from support import SAMPLES
from support.cpk import chunk, named_cpk, nameless_cpk, padded, rows_of, table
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


class Members(PackTest):
    def change(self, original, added, removed=()):
        members = self.start(original, command="extract")
        files = {name: (members / name).read_bytes() for name in self.outputs(members)}
        for name, content in added.items():
            self.write(members / name, content)
        mod = self.pack("--add", "*", *(f"--remove={original.name}/{name}" for name in removed))
        again = self.read_back(command="extract")
        files = {name: each for name, each in {**files, **added}.items() if name not in removed}
        self.assertEqual({name: (again / name).read_bytes() for name in self.outputs(again)}, files)
        return mod.read_bytes()

    def test_all_the_tables_of_an_archive_with_names(self):
        def chunks(offsets):
            toc = table({"DirName": 10, "FileName": 10, "FileSize": 4, "ExtractSize": 4,
                         "FileOffset": 6, "ID": 4},
                        [(b"a", b"b", 3, 3, offsets[0], 1), (b"", b"m", 2, 2, offsets[1], 0),
                         (b"", b"_z", 1, 1, offsets[2], 2)])
            ids = table({"ID": 4, "TocIndex": 4}, [(0, 1), (1, 0), (2, 2)])
            return padded(chunk(b"TOC ", toc), 0x800) + padded(chunk(b"ITOC", ids), 0x800)

        dates = chunk(b"ETOC", table({"UpdateDateTime": 6}, [(11,), (22,), (33,), (0,)]))
        header = table({"ContentOffset": 6, "ContentSize": 6, "TocOffset": 6, "ItocOffset": 6,
                        "EtocOffset": 6, "EtocSize": 6, "Files": 4, "Align": 2},
                       [(0x1800, 0x1800, 0x800, 0x1000, 0x3000, len(dates), 3, 0x800)])
        archive = (padded(chunk(b"CPK ", header), 0x800) + chunks([0x1000, 0x1800, 0x2000])
                   + b"".join(padded(each, 0x800) for each in (b"bbb", b"mm", b"z")) + dates)
        added = {f"n/{i:03}": NOISE[i:2 * i + 1] for i in range(99)}
        new = self.change(self.write("a.cpk", archive), added, ["m"])

        (header,) = rows_of(new[16:])
        toc, ids, dates = (rows_of(new[header[f"{name}Offset"] + 16:])
                           for name in ("Toc", "Itoc", "Etoc"))
        self.assertEqual((header["Files"], header["TocOffset"], header["ContentSize"]),
                         (101, 0x800, 102 * 0x800))
        self.assertEqual(header["ContentOffset"] + header["ContentSize"], header["EtocOffset"])
        self.assertEqual(header["EtocSize"],
                         16 + int.from_bytes(new[header["EtocOffset"] + 8:][:8], "little"))
        self.assertEqual([new[row["FileOffset"] + 0x800:][:row["FileSize"]] for row in toc],
                         [b"bbb", *added.values(), b"z"])
        self.assertEqual({row["FileOffset"] % 0x800 for row in toc}, {0})
        self.assertEqual([toc[row["TocIndex"]]["ID"] for row in ids], [1, 2, *range(3, 102)])
        self.assertEqual([row["UpdateDateTime"] for row in dates], [11] * 100 + [33, 0])

    def test_compressed_members_stay_as_they_are(self):
        self.change(SAMPLES / "extra/platinum/game.cpk", {"r1/new.bin": NOISE, "ba/empty": b""},
                    ["ba/ba001f.dat"])

    def test_an_archive_without_names(self):
        for alignment in 1, 32, 0x800:
            original = self.write("a.cpk", nameless_cpk([b"a" * 99, b"b", b"c" * 9], alignment))
            added = {f"{i:05}": NOISE[:i] for i in range(3, 400)}
            new = self.change(original, {**added, "00500": NOISE}, ["00001"])
            (ids,) = rows_of(new[0x810:])
            self.assertEqual((ids["FilesL"], ids["FilesH"]), (399, 1))
            self.assertEqual(new[rows_of(new[16:])[0]["ContentOffset"]:], b"".join(
                padded(each, alignment) for each in (b"a" * 99, b"c" * 9, *added.values(), NOISE)))
        self.write("work/a.cpk/name.bin", b"x")
        self.assertRefused("five digits", options=["--add", "*"])
