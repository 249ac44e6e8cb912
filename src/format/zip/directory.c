#include "format/zip/directory.h"

#include <libdeflate.h>

enum { LOCATOR_SIZE = 20, UNICODE_PATH_TAG = 0x7075 };

// ---- The end records ----

typedef struct directory {
    uint32_t disk;
    uint64_t count;
    uint64_t size;
    uint64_t offset;
    uint64_t end; // where the first of the end records lies
} directory;

static bool has_magic(trw_task *task, const trw_source *source, uint64_t offset, const char *magic)
{
    char found[4];
    return trw_fits(offset, sizeof found, source->size) &&
           trw_source_read(task, source, offset, found, sizeof found) &&
           memcmp(found, magic, sizeof found) == 0;
}

// A comment of any bytes may follow the end record, so it is sought from the back.
bool trw_zip_find_end(trw_task *task, const trw_source *source, uint64_t *offset)
{
    trw_task scratch = trw_task_begin(task);
    size_t size = (size_t)TRW_MIN(source->size, TRW_ZIP_END_SIZE + UINT16_MAX);
    const uint8_t *tail = trw_source_load(&scratch, source, source->size - size, size);
    size_t after = tail ? size : 0;
    while (after >= TRW_ZIP_END_SIZE &&
           (memcmp(tail + after - TRW_ZIP_END_SIZE, "PK\5\6", 4) != 0 ||
            trw_le16(tail + after - 2) > size - after))
        after--;
    *offset = source->size - size + after - TRW_ZIP_END_SIZE;
    return trw_task_join(task, &scratch) && after >= TRW_ZIP_END_SIZE;
}

bool trw_zip_refuse_split(trw_task *task)
{
    return trw_fail(task, TROWEL_UNSUPPORTED,
                    "it is one part of a split zip; unzip that with 7-Zip, or join the parts with "
                    "`zip -s 0 NAME.zip --out whole.zip`");
}

static void read_zip64_end(trw_task *task, const trw_source *source, directory *found)
{
    uint64_t locator_at = found->end - LOCATOR_SIZE;
    trw_reader locator = trw_reader_load(task, source, locator_at, LOCATOR_SIZE, "zip64 locator");
    trw_read_magic(&locator, "PK\6\7", 4);
    trw_read_u32(&locator, "disk");
    found->end = trw_read_u64(&locator, "zip64 end offset");
    if (trw_read_u32(&locator, "disk count") > 1)
        trw_zip_refuse_split(task);
    if (!has_magic(task, source, found->end, "PK\6\6"))
        found->end = locator_at - TRW_ZIP64_END_SIZE;
    trw_reader end = trw_reader_load(task, source, found->end, TRW_ZIP64_END_SIZE, "zip64 end");
    trw_read_magic(&end, "PK\6\6", 4);
    trw_read_u64(&end, "record size");
    trw_read_array(&end, 2, 2, "versions");
    found->disk = trw_read_u32(&end, "disk");
    trw_read_u32(&end, "directory's disk");
    trw_read_u64(&end, "members on this disk");
    found->count = trw_read_u64(&end, "member count");
    found->size = trw_read_u64(&end, "directory size");
    found->offset = trw_read_u64(&end, "directory offset");
}

static bool read_end(trw_task *task, const trw_source *source, directory *found, trw_zip *zip)
{
    if (!trw_zip_find_end(task, source, &zip->end_record))
        return has_magic(task, source, 0, "PK\7\10")
                   ? trw_zip_refuse_split(task)
                   : trw_fail(task, TROWEL_BROKEN,
                              "its directory is missing; the file may be cut short");
    found->end = zip->end_record;
    trw_reader end = trw_reader_load(task, source, found->end, source->size - found->end, "end");
    trw_read_magic(&end, "PK\5\6", 4);
    found->disk = trw_read_u16(&end, "disk");
    trw_read_u16(&end, "directory's disk");
    trw_read_u16(&end, "members on this disk");
    found->count = trw_read_u16(&end, "member count");
    found->size = trw_read_u32(&end, "directory size");
    found->offset = trw_read_u32(&end, "directory offset");
    trw_read_text(&end, trw_read_u16(&end, "comment size"), "comment");
    zip->is_zip64 = has_magic(task, source, found->end - LOCATOR_SIZE, "PK\6\7");
    if (zip->is_zip64)
        read_zip64_end(task, source, found);
    if (found->disk != 0)
        return trw_zip_refuse_split(task);
    // A self-extractor's offsets may or may not count the program.
    if (trw_fits(found->offset, found->size, found->end) &&
        has_magic(task, source, found->end - found->size, "PK\1\2"))
        zip->origin = found->end - found->size - found->offset;
    zip->directory = zip->origin + found->offset;
    return trw_ok(task);
}

// ---- The members ----

static void read_zip64_field(trw_reader *field, trw_zip_member *member)
{
    if (member->size == UINT32_MAX)
        member->size = trw_read_u64(field, "size");
    if (member->packed_size == UINT32_MAX)
        member->packed_size = trw_read_u64(field, "packed size");
    if (member->header == UINT32_MAX)
        member->header = trw_read_u64(field, "header offset");
}

// A tool that knows nothing of this field may have renamed the member since.
static void read_unicode_path(trw_reader *field, trw_zip_member *member)
{
    if (field->size > 5 && trw_read_u8(field, "version") == 1 &&
        trw_read_u32(field, "CRC-32 of the name") ==
            libdeflate_crc32(0, member->name, strlen(member->name)))
        member->unicode_name = trw_read_text(field, trw_reader_left(field), "Unicode name");
}

static void read_extra_fields(trw_reader *extra, trw_zip_member *member)
{
    while (trw_reader_left(extra) >= 4 && trw_reader_ok(extra)) {
        uint16_t tag = trw_read_u16(extra, "extra tag");
        size_t size = trw_read_u16(extra, "extra size");
        trw_reader field =
            trw_read_part(extra, TRW_MIN(size, trw_reader_left(extra)), "extra field");
        if (tag == TRW_ZIP64_TAG)
            read_zip64_field(&field, member);
        else if (tag == UNICODE_PATH_TAG)
            read_unicode_path(&field, member);
        trw_read_array(&field, trw_reader_left(&field), 1, "extra data");
    }
}

static bool read_record(trw_reader *record, trw_zip_member *member)
{
    size_t start = record->position;
    trw_read_magic(record, "PK\1\2", 4);
    trw_read_array(record, 2, 2, "versions");
    member->flags = trw_read_u16(record, "flags");
    member->method = trw_read_u16(record, "method");
    trw_read_u32(record, "time and date");
    member->crc = trw_read_u32(record, "CRC-32");
    member->packed_size = trw_read_u32(record, "packed size");
    member->size = trw_read_u32(record, "size");
    uint16_t name_size = trw_read_u16(record, "name size");
    uint16_t extra_size = trw_read_u16(record, "extra fields' size");
    uint16_t comment_size = trw_read_u16(record, "comment size");
    trw_read_u16(record, "disk");
    trw_read_array(record, 6, 1, "attributes");
    member->header = trw_read_u32(record, "header offset");
    member->name = trw_read_text(record, name_size, "name");
    trw_reader extra = trw_read_part(record, extra_size, "extra fields");
    read_extra_fields(&extra, member);
    if (trw_read_array(record, comment_size, 1, "comment"))
        member->record = (trw_bytes){record->data + start, record->position - start};
    return trw_reader_ok(record);
}

bool trw_zip_read(trw_task *task, const trw_source *source, trw_zip *zip)
{
    directory found = {0};
    if (!read_end(task, source, &found, zip) ||
        !trw_within_limit(task, TRW_LIMIT_MEMBERS, found.count))
        return false;
    trw_reader records = trw_reader_load(task, source, zip->directory, found.size, "directory");
    // The count may have wrapped at 65,536, so the size decides.
    for (size_t i = 0; i < found.count || trw_reader_left(&records) >= TRW_ZIP_RECORD_SIZE; i++) {
        trw_zip_member member = {0};
        trw_reader_label(&records, "member", i);
        if (!read_record(&records, &member))
            return false;
        member.header += zip->origin;
        trw_append(task, &zip->members, member);
    }
    return trw_ok(task);
}

uint64_t trw_zip_find_data(trw_task *task, const trw_source *source, const trw_zip_member *member)
{
    trw_reader header =
        trw_reader_load(task, source, member->header, TRW_ZIP_LOCAL_HEADER_SIZE, "local header");
    trw_read_magic(&header, "PK\3\4", 4);
    trw_read_array(&header, 22, 1, "copy of the directory's fields");
    uint64_t name_size = trw_read_u16(&header, "name size");
    uint64_t extra_size = trw_read_u16(&header, "extra fields' size");
    return member->header + TRW_ZIP_LOCAL_HEADER_SIZE + name_size + extra_size;
}
