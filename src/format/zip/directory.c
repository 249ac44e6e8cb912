#include "format/zip/zip.h"

enum {
    END_SIZE = 22,
    LOCATOR_SIZE = 20,
    WIDE_END_SIZE = 56,
    RECORD_SIZE = 46,
    LOCAL_HEADER_SIZE = 30,
    WIDE_FIELDS = 1, // the tag of the extra field with 64-bit numbers
};

typedef struct directory {
    uint32_t disk;
    uint64_t count;
    uint64_t size;
    uint64_t offset;
} directory;

static trw_zip_number read_number(trw_reader *reader, size_t size, const char *name)
{
    uint64_t offset = trw_reader_offset(reader);
    return (trw_zip_number){trw_read_number(reader, size, TRW_UNSIGNED, name), offset, size};
}

// Notes it, as it has to follow what it points at.
static uint64_t read_offset(trw_reader *reader, size_t size, const char *name, trw_zip *zip)
{
    trw_zip_number number = read_number(reader, size, name);
    if (number.value != UINT32_MAX)
        trw_append(reader->task, &zip->offsets, number);
    return number.value;
}

static void read_wide_end(trw_reader *locator, directory *found, trw_zip *zip)
{
    trw_read_magic(locator, "PK\6\7", 4);
    trw_read_u32(locator, "disk");
    uint64_t offset = read_offset(locator, 8, "zip64 end offset", zip);
    trw_read_u32(locator, "disk count");
    trw_reader end =
        trw_reader_load(locator->task, locator->source, offset, WIDE_END_SIZE, "zip64 end");
    trw_read_magic(&end, "PK\6\6", 4);
    trw_read_u64(&end, "record size");
    trw_read_array(&end, 2, 2, "versions");
    found->disk = trw_read_u32(&end, "disk");
    trw_read_u32(&end, "directory's disk");
    trw_read_u64(&end, "members on this disk");
    found->count = trw_read_u64(&end, "member count");
    found->size = trw_read_u64(&end, "directory size");
    found->offset = read_offset(&end, 8, "directory offset", zip);
}

// A comment of any bytes may follow the end record, so it is sought from the back.
static bool read_end(trw_task *task, const trw_source *source, directory *found, trw_zip *zip)
{
    uint64_t size = TRW_MIN(source->size, LOCATOR_SIZE + END_SIZE + UINT16_MAX);
    trw_reader end = trw_reader_load(task, source, source->size - size, size, "end");
    size_t after = end.size;
    while (after >= END_SIZE && (memcmp(end.data + after - END_SIZE, "PK\5\6", 4) != 0 ||
                                 trw_le16(end.data + after - 2) > end.size - after))
        after--;
    if (after < END_SIZE)
        return trw_fail(task, TROWEL_BROKEN, "its directory is missing; the file may be cut short");
    size_t start = after - END_SIZE;
    trw_seek(&end, start, "end");
    trw_read_magic(&end, "PK\5\6", 4);
    found->disk = trw_read_u16(&end, "disk");
    trw_read_u16(&end, "directory's disk");
    trw_read_u16(&end, "members on this disk");
    found->count = trw_read_u16(&end, "member count");
    found->size = trw_read_u32(&end, "directory size");
    found->offset = read_offset(&end, 4, "directory offset", zip);
    trw_read_text(&end, trw_read_u16(&end, "comment size"), "comment");
    if (start >= LOCATOR_SIZE && memcmp(end.data + start - LOCATOR_SIZE, "PK\6\7", 4) == 0 &&
        trw_seek(&end, start - LOCATOR_SIZE, "zip64 locator"))
        read_wide_end(&end, found, zip);
    if (found->disk != 0)
        return trw_fail(task, TROWEL_UNSUPPORTED, "it is split into several files; unzip it first");
    return trw_ok(task);
}

static void read_extra_fields(trw_reader *extra, trw_zip_member *member)
{
    while (trw_reader_left(extra) >= 4 && trw_reader_ok(extra)) {
        uint16_t tag = trw_read_u16(extra, "extra tag");
        size_t size = trw_read_u16(extra, "extra size");
        if (tag != WIDE_FIELDS) {
            trw_read_array(extra, TRW_MIN(size, trw_reader_left(extra)), 1, "extra data");
            continue;
        }
        trw_reader wide = trw_read_part(extra, size, "zip64 fields");
        if (member->size.value == UINT32_MAX)
            member->size = read_number(&wide, 8, "size");
        if (member->packed_size.value == UINT32_MAX)
            member->packed_size = read_number(&wide, 8, "packed size");
        if (member->header.value == UINT32_MAX)
            member->header = read_number(&wide, 8, "header offset");
    }
}

static bool read_record(trw_reader *record, trw_zip_member *member)
{
    member->record = trw_reader_offset(record);
    trw_read_magic(record, "PK\1\2", 4);
    trw_read_array(record, 2, 2, "versions");
    member->flags = trw_read_u16(record, "flags");
    member->method = trw_read_u16(record, "method");
    trw_read_u32(record, "time and date");
    member->crc = trw_read_u32(record, "CRC-32");
    member->packed_size = read_number(record, 4, "packed size");
    member->size = read_number(record, 4, "size");
    uint16_t name_size = trw_read_u16(record, "name size");
    uint16_t extra_size = trw_read_u16(record, "extra fields' size");
    uint16_t comment_size = trw_read_u16(record, "comment size");
    trw_read_u16(record, "disk");
    trw_read_array(record, 6, 1, "attributes");
    member->header = read_number(record, 4, "header offset");
    member->name = trw_read_text(record, name_size, "name");
    trw_reader extra = trw_read_part(record, extra_size, "extra fields");
    read_extra_fields(&extra, member);
    trw_read_array(record, comment_size, 1, "comment");
    return trw_reader_ok(record);
}

bool trw_zip_read(trw_task *task, const trw_source *source, trw_zip *zip)
{
    directory found = {0};
    if (!read_end(task, source, &found, zip) ||
        !trw_within_limit(task, TRW_LIMIT_MEMBERS, found.count))
        return false;
    trw_reader records = trw_reader_load(task, source, found.offset, found.size, "directory");
    // The count may have wrapped at 65,536, so the size decides.
    for (size_t i = 0; i < found.count || trw_reader_left(&records) >= RECORD_SIZE; i++) {
        trw_zip_member member;
        trw_reader_label(&records, "member", i);
        if (!read_record(&records, &member) || !trw_append(task, &zip->members, member))
            return false;
    }
    return trw_ok(task);
}

uint64_t trw_zip_find_data(trw_task *task, const trw_source *source, const trw_zip_member *member)
{
    trw_reader header =
        trw_reader_load(task, source, member->header.value, LOCAL_HEADER_SIZE, "local header");
    trw_read_magic(&header, "PK\3\4", 4);
    trw_read_array(&header, 22, 1, "copy of the directory's fields");
    uint64_t name_size = trw_read_u16(&header, "name size");
    uint64_t extra_size = trw_read_u16(&header, "extra fields' size");
    return member->header.value + LOCAL_HEADER_SIZE + name_size + extra_size;
}
