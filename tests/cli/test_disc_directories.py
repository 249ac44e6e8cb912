"""The rarer kinds of ISO 9660 record, and the Joliet and UDF directories beside them."""

import binascii
import random
import struct

from support.iso import SECTOR, Record, make_iso, raw_sectors, seven_zip_files
from support.packing import PackTest

NOISE = random.Random(9).randbytes(70 * SECTOR)
OLD, NEW = NOISE[:3000], NOISE[3000:12000]


class DiscTest(PackTest):
    def extract(self, image):
        self.members = self.start(self.write("game.iso", image), command="extract")
        return {name: (self.members / name).read_bytes() for name in self.outputs(self.members)
                if name != "unowned-sectors.bin"}

    def edit(self, files):
        for name, content in files.items():
            (self.members / name).write_bytes(content)

    def assertHolds(self, mod, files):
        for kind in "iso", "udf":
            self.assertEqual(seven_zip_files(mod, kind), files, kind)


class Records(DiscTest):
    def assertTakesFormerName(self, former, name):
        self.write(self.members / former, b"edit")
        self.pack()
        self.assertEqual((self.read_back(command="extract") / name).read_bytes(), b"edit")

    def test_interleaved_files_have_their_own_sectors(self):
        image = make_iso({"A.BIN": NOISE[:10 * SECTOR], "B.BIN": b"b"})
        start = Record(image, b"A.BIN;1").sector
        for name, first, size, unit, gap in ((b"A.BIN;1", 0, 9000, 2, 1),
                                             (b"B.BIN;1", 2, 5000, 1, 2)):
            Record(image, name).place(start + first, size)
            Record(image, name).set(26, bytes([unit, gap]))

        def sectors(*numbers):
            return b"".join(NOISE[n * SECTOR:][:SECTOR] for n in numbers)

        self.assertEqual(self.extract(image), {"A.BIN": sectors(0, 1, 3, 4, 6)[:9000],
                                               "B.BIN": sectors(2, 5, 8)[:5000]})
        self.edit({"B.BIN": b"x" * 5000})
        self.assertEqual(self.pack().read_bytes()[(start + 4) * SECTOR:][:3 * SECTOR],
                         sectors(4) + b"x" * SECTOR + sectors(6))

    def test_a_resource_fork_leaves_the_name_to_the_data(self):
        image = make_iso({"A.BIN": b"fork", "B.BIN": b"data"})
        Record(image, b"A.BIN;1").set(25, b"\4")
        Record(image, b"B.BIN;1").rename(b"A.BIN;1")
        self.assertEqual(self.extract(image), {"A.BIN": b"data", "A.BIN.rsrc": b"fork"})
        self.assertTakesFormerName("A~2.BIN", "A.BIN")

    def test_one_late_form_2_sector_makes_a_stream(self):
        for name, options, attributes in (("FILM.BIN", ["-XA"], b"\x25\x55"),
                                          ("FILM.STR", ["-XA"], b"\x0d\x55"),
                                          ("FILM.STR", [], b"")):
            image = make_iso({name: NOISE}, *options)
            record = Record(image, f"{name};1".encode())
            record.set(48, attributes)
            for form_2, size in ([record.sector + 69], 2336), ([], SECTOR):
                members = self.extract(raw_sectors(image, form_2=form_2))
                self.assertEqual(len(members[name]), 70 * size)

    def test_a_shift_jis_name_makes_no_folder(self):
        image = make_iso({"ABCD.BIN": b"x"})
        Record(image, b"ABCD.BIN;1").rename("表紙.BIN;1".encode("shift_jis"))
        self.assertEqual(self.extract(image), {"%95%5C%8E%86.BIN": b"x"})
        self.assertTakesFormerName("%95/%8E%86.BIN", "%95%5C%8E%86.BIN")

    def test_a_listing_tells_of_a_cut_image(self):
        image = make_iso({"A.BIN": NOISE}, "-pad")
        for size, words in ((-SECTOR * 9, "cut short, unless"), (-SECTOR * 160, "past its end: 1")):
            self.assertIn(words, self.trowel("ls", self.write("a.iso", image[:size])).stderr)


class OtherDirectories(DiscTest):
    def test_udf_follows_a_file_that_moves_or_shrinks(self):
        files = {"A.BIN": OLD, "DIR/B.BIN": NOISE[20000:29000], "Z.BIN": b"z"}
        self.extract(make_iso(files, "-udf", "-J"))
        edits = {"A.BIN": NEW, "DIR/B.BIN": b"short"}
        self.edit(edits)
        mod = self.pack("--grow")
        self.assertHolds(mod, {**files, **edits})
        image = mod.read_bytes()
        self.assertNotIn(OLD[:100], image)
        self.assertNotIn(NOISE[28000:28100], image)
        last = len(image) // SECTOR - 1
        for number, kind in (last, 2), (34, 5), (50, 5), (64, 9):
            sector = image[number * SECTOR:][:SECTOR]
            tag, checksum, crc, size, place = struct.unpack_from("<H2xB3xHHI", sector)
            self.assertEqual((tag, place), (kind, number))
            self.assertEqual(checksum, (sum(sector[:16]) - checksum) % 256)
            self.assertEqual(crc, binascii.crc_hqx(sector[16:16 + size], 0))
            if kind == 5:
                self.assertEqual(sum(struct.unpack_from("<2I", sector, 188)), last)

    def test_the_right_empty_file_gets_content(self):
        files = {"a rather long name.text": b"", "b.bin": b"", "dir/b.bin": b"", "z": b"z"}
        for short, long in ("A_RATHER.TEX", "a rather long name.text"), ("DIR/B.BIN", "dir/b.bin"):
            self.extract(make_iso(files, "-udf", "-J"))
            self.edit({short: NEW})
            self.assertHolds(self.pack("--grow"), {**files, long: NEW})

    def test_long_names_that_cannot_be_told_apart_are_refused(self):
        self.extract(make_iso({"long name 1.bin": b"", "long name 2.bin": b""}, "-J"))
        self.edit({"LONG_NAM.BIN": NEW})
        self.assertRefused("several long names", options=["--grow"])


class SharedExtents(DiscTest):
    def setUp(self):
        super().setUp()
        self.image = make_iso({"A.BIN": OLD}, "-udf", "-J", links=[("B.BIN", "A.BIN")])
        self.extract(self.image)

    def test_an_edit_of_one_leaves_the_other(self):
        for content in NEW, OLD[::-1], b"short":
            self.edit({"B.BIN": content})
            self.assertRefused("shares its sectors with A.BIN", "--grow")
            mod = self.pack("--grow")
            self.assertEqual(seven_zip_files(mod, "iso"), {"A.BIN": OLD, "B.BIN": content})
            self.assertEqual((self.read_back(command="extract") / "A.BIN").read_bytes(), OLD)
            self.assertEqual(seven_zip_files(mod, "udf"), {"A.BIN": OLD, "B.BIN": content})

    def test_the_same_edit_of_both_is_stored_once(self):
        for content, options in (OLD[::-1], []), (b"short", []), (NEW, ["--grow"]):
            files = {"A.BIN": content, "B.BIN": content}
            self.edit(files)
            mod = self.pack(*options)
            self.assertHolds(mod, files)
            self.assertEqual(mod.read_bytes().count(content), 1)
