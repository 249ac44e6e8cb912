"""CPK archives, built and read from the format's layout."""

import struct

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
