#include "format/zip/zip_write.h"

#include "base/buffer.h"
#include "base/pool.h"
#include "base/threads.h"
#include "codec/compress.h"
#include "format/zip/directory.h"
#include "format/zip/member.h"

enum {
    DEFLATE_LEVEL = 6,
    HAS_DESCRIPTOR = 8, // the checksum and sizes follow the data
    UTF8_NAME = 0x800,  // the one flag that does not describe the old data
    DEFLATE_VERSION = 20,
    ZIP64_VERSION = 45,
    LARGEST_ZIP64_FIELD = 28,

    // Both headers have the same fields, from the version that is needed on.
    LOCAL_FIELDS_AT = 4,
    CENTRAL_FIELDS_AT = 6,
    FLAGS_AT = 2,
    METHOD_AT = 4,
    DATE_AT = 8,
    CRC_AT = 10,
    PACKED_SIZE_AT = 14,
    SIZE_AT = 18,
    NAME_SIZE_AT = 22,
    EXTRA_SIZE_AT = 24,

    CENTRAL_DISK_AT = 34,
    CENTRAL_OFFSET_AT = 42,
};

// ---- Headers ----

static uint32_t or_zip64(uint64_t value)
{
    return (uint32_t)TRW_MIN(value, UINT32_MAX);
}

static void put_other_extra_fields(trw_buffer *out, trw_bytes extra)
{
    for (size_t at = 0, size; at < extra.size; at += size) {
        size = extra.size - at;
        size = size < 4 ? size : TRW_MIN(size, 4 + (size_t)trw_le16(extra.data + at + 2));
        if (size < 4 || trw_le16(extra.data + at) != TRW_ZIP64_TAG)
            trw_put(out, extra.data + at, size);
    }
}

// A copy of a local or central header, with the member's numbers, in zip64 where they need it.
static void put_header(trw_buffer *out, trw_bytes old, const trw_zip_member *member,
                       bool is_central)
{
    size_t fields_at = is_central ? CENTRAL_FIELDS_AT : LOCAL_FIELDS_AT;
    size_t extra_at = (is_central ? TRW_ZIP_RECORD_SIZE : TRW_ZIP_LOCAL_HEADER_SIZE) +
                      (size_t)trw_le16(old.data + fields_at + NAME_SIZE_AT);
    trw_bytes extra = {old.data + extra_at, trw_le16(old.data + fields_at + EXTRA_SIZE_AT)};
    bool has_large_size = TRW_MAX(member->size, member->packed_size) >= UINT32_MAX;
    bool has_large_offset = is_central && member->header >= UINT32_MAX;
    size_t start = out->size;
    trw_put(out, old.data, extra_at);
    if (has_large_size || has_large_offset) {
        trw_put_u16(out, TRW_ZIP64_TAG);
        trw_put_u16(out, (uint16_t)(16 * has_large_size + 8 * has_large_offset));
    }
    if (has_large_size) {
        trw_put_u64(out, member->size);
        trw_put_u64(out, member->packed_size);
    }
    if (has_large_offset)
        trw_put_u64(out, member->header);
    put_other_extra_fields(out, extra);
    size_t extra_size = out->size - start - extra_at;
    trw_put(out, extra.data + extra.size, old.size - extra_at - extra.size);
    if (trw_ok(out->task) && extra_size > UINT16_MAX)
        trw_set_failure(out->task, TROWEL_REFUSED, "a header has no room for sizes of 64 bits");
    if (!trw_ok(out->task))
        return;

    uint8_t *fields = out->data + start + fields_at;
    if (has_large_size || has_large_offset)
        fields[0] = TRW_MAX(fields[0], ZIP64_VERSION);
    trw_set_le16(fields + FLAGS_AT, member->flags);
    trw_set_le16(fields + METHOD_AT, member->method);
    trw_set_le32(fields + CRC_AT, member->crc);
    trw_set_le32(fields + PACKED_SIZE_AT,
                 has_large_size ? UINT32_MAX : or_zip64(member->packed_size));
    trw_set_le32(fields + SIZE_AT, has_large_size ? UINT32_MAX : or_zip64(member->size));
    trw_set_le16(fields + EXTRA_SIZE_AT, (uint16_t)extra_size);
    if (is_central) {
        trw_set_le16(out->data + start + CENTRAL_DISK_AT, 0);
        trw_set_le32(out->data + start + CENTRAL_OFFSET_AT, or_zip64(member->header));
    }
}

// All but the comment and its size, which stay.
static void put_end(trw_buffer *out, const trw_zip *zip, uint64_t count, uint64_t directory)
{
    uint64_t size = out->size;
    if (zip->is_zip64 || count >= UINT16_MAX || directory + size >= UINT32_MAX) {
        trw_put_text(out, "PK\6\6");
        trw_put_u64(out, TRW_ZIP64_END_SIZE - 12);
        trw_put_u16(out, ZIP64_VERSION);
        trw_put_u16(out, ZIP64_VERSION);
        trw_put_u64(out, 0); // two numbers of disks
        trw_put_u64(out, count);
        trw_put_u64(out, count);
        trw_put_u64(out, size);
        trw_put_u64(out, directory);
        trw_put_text(out, "PK\6\7");
        trw_put_u32(out, 0);
        trw_put_u64(out, directory + size);
        trw_put_u32(out, 1);
    }
    trw_put_text(out, "PK\5\6");
    trw_put_u32(out, 0);
    trw_put_u16(out, (uint16_t)TRW_MIN(count, UINT16_MAX));
    trw_put_u16(out, (uint16_t)TRW_MIN(count, UINT16_MAX));
    trw_put_u32(out, or_zip64(size));
    trw_put_u32(out, or_zip64(directory));
}

// The members' headers, and `directory`, count from the start of the new file.
static bool replace_directory(trw_task *task, trw_edit *edit, const trw_zip_member *members,
                              size_t count, uint64_t directory)
{
    const trw_zip *zip = edit->file->state;
    trw_buffer out = {.task = task};
    for (size_t i = 0; i < count; i++) {
        trw_zip_member member = members[i];
        member.header -= zip->origin;
        put_header(&out, member.record, &member, true);
    }
    put_end(&out, zip, count, directory - zip->origin);
    return trw_splice(task, edit, edit->file->node, zip->directory,
                      zip->end_record + TRW_ZIP_END_SIZE - 2 - zip->directory,
                      trw_memory_source(task, trw_buffer_bytes(&out)));
}

// ---- Members ----

typedef struct replacement {
    uint64_t old_size;      // from the local header to the end of the data or its descriptor
    const trw_source *kept; // the new header, and the data if it is packed; NULL for no change
    bool lacks_data;
} replacement;

typedef struct zip_writer {
    trw_task *task;
    trw_lock lock; // guards that task while members are packed
    const trw_file *file;
    const trw_edits *edits;
    trw_zip_member *members; // a copy
    replacement *replacements;
} zip_writer;

// A descriptor has an optional signature and sizes of either width, so the next header ends it.
static uint64_t descriptor_size(trw_task *task, const trw_source *source, uint64_t start)
{
    for (uint64_t size = 12; size <= 24; size += 4) {
        char magic[4];
        if (trw_fits(start + size, sizeof magic, source->size) &&
            trw_source_read(task, source, start + size, magic, sizeof magic) &&
            (memcmp(magic, "PK\3\4", 4) == 0 || memcmp(magic, "PK\1\2", 4) == 0))
            return size;
    }
    return 0;
}

// Empty if the bytes are too large to load, or if deflate does not make them smaller.
static trw_bytes deflated(trw_task *task, const trw_source *bytes)
{
    const uint8_t *plain = bytes->size && bytes->size <= TRW_ZIP_LARGEST_LOADED
                               ? trw_source_load(task, bytes, 0, bytes->size)
                               : NULL;
    trw_bytes packed = plain ? trw_compress(task, TRW_DEFLATE, DEFLATE_LEVEL,
                                            (trw_bytes){plain, (size_t)bytes->size})
                             : (trw_bytes){0};
    return packed.data && packed.size < bytes->size ? packed : (trw_bytes){0};
}

static trw_zip_member *member_of(const zip_writer *writer, const trw_edit *edit)
{
    const trw_zip *zip = writer->file->state;
    return &writer->members[(const trw_zip_member *)edit->entry->data - zip->members.items];
}

// Gives what takes the place of the old header and data, or nothing if the member is the same.
static trw_buffer pack_member(trw_task *task, const zip_writer *writer, const trw_edit *edit,
                              replacement *made)
{
    const trw_source *source = writer->file->source;
    const trw_source *bytes = edit->member.bytes;
    trw_zip_member *member = member_of(writer, edit);
    trw_buffer out = {.task = task};
    uint32_t crc = trw_zip_crc(task, bytes);
    // The new bytes may be mostly the old, whose damage a new checksum would hide.
    if ((crc == member->crc && bytes->size == member->size) ||
        !trw_zip_test_if_large(task, writer->file, edit->entry))
        return out;
    uint64_t header_size = trw_zip_find_data(task, source, member) - member->header;
    trw_bytes header = {trw_source_load(task, source, member->header, header_size),
                        (size_t)header_size};
    if (!header.data)
        return out;
    made->old_size = header_size + member->packed_size;
    if (member->flags & HAS_DESCRIPTOR)
        made->old_size += descriptor_size(task, source, member->header + made->old_size);

    trw_bytes packed = member->method == TRW_ZIP_STORED ? (trw_bytes){0} : deflated(task, bytes);
    made->lacks_data = packed.size == 0;
    member->flags &= UTF8_NAME;
    member->method = packed.size ? TRW_ZIP_DEFLATE : TRW_ZIP_STORED;
    member->crc = crc;
    member->size = bytes->size;
    member->packed_size = packed.size ? packed.size : bytes->size;
    put_header(&out, header, member, false);
    trw_put(&out, packed.data, packed.size);
    return out;
}

static void pack_one(void *context, size_t index)
{
    zip_writer *writer = context;
    const trw_edit *edit = writer->edits->items[index];
    replacement *made = &writer->replacements[index];
    trw_lock_acquire(&writer->lock);
    trw_task task = trw_task_begin(writer->task);
    trw_lock_release(&writer->lock);
    trw_buffer bytes = pack_member(&task, writer, edit, made);
    const trw_source *content = trw_memory_source(&task, trw_buffer_bytes(&bytes));
    trw_lock_acquire(&writer->lock);
    if (content && bytes.size && trw_ok(writer->task))
        made->kept = trw_keep_bytes(writer->task, edit, content);
    trw_task_join(writer->task, &task);
    trw_lock_release(&writer->lock);
}

static bool splice_members(const zip_writer *writer)
{
    bool any_changed = false;
    for (size_t i = 0; i < writer->edits->count && trw_ok(writer->task); i++) {
        trw_edit *edit = writer->edits->items[i];
        const replacement *made = &writer->replacements[i];
        const trw_source *content = made->kept;
        if (!content)
            continue;
        const trw_range parts[] = {{content, 0, content->size},
                                   {edit->member.bytes, 0, edit->member.bytes->size}};
        trw_splice(writer->task, edit, writer->file->node, member_of(writer, edit)->header,
                   made->old_size, made->lacks_data ? trw_join(writer->task, parts, 2) : content);
        any_changed = true;
    }
    return any_changed;
}

bool trw_zip_rebuild(trw_task *task, const trw_file *file, const trw_edits *edits)
{
    const trw_zip *zip = file->state;
    zip_writer writer = {
        task,
        TRW_LOCK_INIT,
        file,
        edits,
        trw_copy(task, zip->members.items, zip->members.count * sizeof(trw_zip_member)),
        trw_new(task, replacement, edits->count)};
    if (!writer.members || !writer.replacements)
        return false;
    trw_parallel_for(task->pool, edits->count, pack_one, &writer);
    const trw_shifts *shifts =
        splice_members(&writer) ? trw_find_shifts(task, edits, file->node) : NULL;
    if (!shifts)
        return trw_ok(task);

    for (size_t i = 0; i < zip->members.count; i++)
        writer.members[i].header = trw_shifted(shifts, writer.members[i].header);
    return replace_directory(task, edits->items[0], writer.members, zip->members.count,
                             trw_shifted(shifts, zip->directory));
}

// ---- More and fewer members ----

static trw_bytes new_header(trw_task *task, const char *name, bool is_central)
{
    enum { FIRST_OF_JANUARY_1980 = 0x21 }; // so that a mod has the same bytes every time
    trw_buffer out = {.task = task};
    size_t fields_at = is_central ? CENTRAL_FIELDS_AT : LOCAL_FIELDS_AT;
    trw_put_text(&out, is_central ? "PK\1\2" : "PK\3\4");
    trw_put_fill(&out, 0,
                 (is_central ? TRW_ZIP_RECORD_SIZE : TRW_ZIP_LOCAL_HEADER_SIZE) - out.size);
    trw_patch_u16(&out, LOCAL_FIELDS_AT, DEFLATE_VERSION); // in the directory, the maker's
    trw_patch_u16(&out, fields_at, DEFLATE_VERSION);
    trw_patch_u16(&out, fields_at + DATE_AT, FIRST_OF_JANUARY_1980);
    trw_patch_u16(&out, fields_at + NAME_SIZE_AT, (uint16_t)strlen(name));
    trw_put_text(&out, name);
    return trw_buffer_bytes(&out);
}

// Inserts it before the directory, which then lies at *end.
static trw_zip_member insert_member(trw_task *task, trw_edit *edit, const trw_new_member *added,
                                    uint64_t *end)
{
    const trw_zip *zip = edit->file->state;
    trw_zip_member member = {.record = new_header(task, added->path, true),
                             UTF8_NAME,
                             .crc = trw_zip_crc(task, added->bytes),
                             .size = added->bytes->size,
                             *end};
    trw_task scratch = trw_task_begin(task);
    trw_bytes packed = deflated(&scratch, added->bytes);
    const trw_source *data = packed.size
                                 ? trw_keep_bytes(task, edit, trw_memory_source(&scratch, packed))
                                 : added->bytes;
    trw_bytes local = new_header(task, added->path, false);
    if (!trw_task_join(task, &scratch) || !data)
        return member;
    member.method = packed.size ? TRW_ZIP_DEFLATE : TRW_ZIP_STORED;
    member.packed_size = data->size;
    trw_buffer header = {.task = task};
    put_header(&header, local, &member, false);
    trw_splice(task, edit, edit->file->node, zip->directory, 0,
               trw_memory_source(task, trw_buffer_bytes(&header)));
    trw_splice(task, edit, edit->file->node, zip->directory, 0, data);
    *end += header.size + data->size;
    return member;
}

static void cut_member(trw_task *task, trw_edit *edit, const trw_zip_member *member)
{
    const trw_source *source = edit->file->source;
    uint64_t end = trw_zip_find_data(task, source, member) + member->packed_size;
    if (member->flags & HAS_DESCRIPTOR)
        end += descriptor_size(task, source, end);
    trw_splice(task, edit, edit->file->node, member->header, end - member->header,
               trw_memory_source(task, (trw_bytes){0}));
}

bool trw_zip_relist(trw_task *task, const trw_file *file, trw_edit *edit,
                    const trw_relisting *change)
{
    const trw_zip *zip = file->state;
    bool *is_cut = trw_new(task, bool, zip->members.count);
    for (size_t i = 0; is_cut && i < file->entries.count; i++) {
        const trw_zip_member *member = file->entries.items[i].data;
        is_cut[member - zip->members.items] = change->is_removed[i];
        if (change->is_removed[i])
            cut_member(task, edit, member);
    }
    const trw_shifts *shifts = trw_find_shifts(task, &(trw_edits){&edit, 1}, file->node);
    if (!is_cut || !shifts)
        return false;
    TRW_LIST(trw_zip_member) members = {0};
    for (size_t i = 0; i < zip->members.count; i++) {
        trw_zip_member member = zip->members.items[i];
        member.header = trw_shifted(shifts, member.header);
        if (!is_cut[i])
            trw_append(task, &members, member);
    }
    uint64_t end = trw_shifted(shifts, zip->directory);
    for (size_t i = 0; i < change->added.count; i++) {
        trw_zip_member member = insert_member(task, edit, &change->added.items[i], &end);
        trw_append(task, &members, member);
    }
    return trw_ok(task) && replace_directory(task, edit, members.items, members.count, end);
}
