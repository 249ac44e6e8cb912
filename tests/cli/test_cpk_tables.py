"""CPK archives with tables that are built here, and read back here."""

import random
import struct

from support.packing import PackTest

NOISE = random.Random(2).randbytes(70_000)
TYPES = {2: "H", 4: "I", 6: "Q", 10: "I", 11: "II"}


def table(columns, rows):
    """An @UTF table. `columns` maps names to types."""
    strings, blobs, body = bytearray(b"<NULL>\0"), bytearray(), bytearray()

    def add(area, content):
        area += content
        return len(area) - len(content)

    for name, kind in columns.items():
        body += struct.pack(">BI", 0x50 | kind, add(strings, name.encode() + b"\0"))
    rows_at = 24 + len(body)
    form = ">" + "".join(TYPES[kind] for kind in columns.values())
    for row in rows:
        values = []
        for kind, value in zip(columns.values(), row):
            values += ([add(blobs, value), len(value)] if kind == 11
                       else [add(strings, value + b"\0")] if kind == 10 else [value])
        body += struct.pack(form, *values)
    end = 24 + len(body) + len(strings)
    return struct.pack(">4sIHHIIIHHI", b"@UTF", end + len(blobs), 0, rows_at, 24 + len(body), end,
                       0, len(columns), struct.calcsize(form), len(rows)) + body + strings + blobs


def rows_of(data):
    at, strings, blobs, _, count, size, row_count = struct.unpack_from(">HIIIHHI", data, 10)
    columns = [struct.unpack_from(">BI", data, 32 + 5 * i) for i in range(count)]
    rows = [{} for _ in range(row_count)]
    for number, row in enumerate(rows):
        place = 8 + at + number * size
        for flags, name in columns:
            form = ">" + TYPES[flags & 15]
            value, *length = struct.unpack_from(form, data, place)
            place += struct.calcsize(form)
            row[data[8 + strings + name:].split(b"\0")[0].decode()] = (
                data[8 + blobs + value:][:length[0]] if length else value)
    return rows


def chunk(tag, content):
    return tag + struct.pack("<IQ", 0xFF, len(content)) + content


def padded(content, alignment):
    return content + bytes(-len(content) % alignment)


def named_cpk(name, content, alignment):
    start = max(alignment, 0x800)
    header = table({"ContentOffset": 6, "TocOffset": 6, "Align": 2},
                   [(2 * start, start, alignment)])
    files = table({"FileName": 10, "FileSize": 4, "ExtractSize": 4, "FileOffset": 6},
                  [(name, len(content), len(content), 2 * start - 0x800)])
    return padded(chunk(b"CPK ", header), start) + padded(chunk(b"TOC ", files), start) + content


def nameless_cpk(contents, alignment):
    small, large = (table({"ID": 2, "FileSize": kind, "ExtractSize": kind},
                          [(i, len(each), len(each)) for i, each in enumerate(contents)
                           if (len(each) > 0xFFFF) == (kind == 4)]) for kind in (2, 4))
    count = len(rows_of(large))
    ids = padded(chunk(b"ITOC", table({"FilesL": 4, "FilesH": 4, "DataL": 11, "DataH": 11},
                                      [(len(contents) - count, count, small, large)])), alignment)
    header = table({"ContentOffset": 6, "ItocOffset": 6, "Align": 2},
                   [(0x800 + len(ids), 0x800, alignment)])
    return (padded(chunk(b"CPK ", header), 0x800) + ids
            + b"".join(padded(each, alignment) for each in contents))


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
