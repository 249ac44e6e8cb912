// Changed members go back into a zip file. The others keep their packed bytes, and only move.

#include <libdeflate.h>

#include "format/zip/zip.h"
#include "tree/edit.h"

enum {
    PIECE_SIZE = 1 << 20,
    DEFLATE_LEVEL = 6,
    HAS_DESCRIPTOR = 8, // the checksum and sizes follow the data
    UTF8_NAME = 0x800,  // the one flag that does not describe the old data
    LOCAL_FLAGS_AT = 6,
    CENTRAL_FLAGS_AT = 8,
    // In both headers, from the flags on
    METHOD_AT = 2,
    CRC_AT = 8,
    PACKED_SIZE_AT = 12,
    SIZE_AT = 16,
};

uint32_t trw_zip_crc(trw_task *task, const trw_source *bytes)
{
    trw_task scratch = trw_task_begin(task);
    uint8_t *piece = trw_allocate_raw(&scratch, TRW_MIN(bytes->size, PIECE_SIZE));
    uint32_t crc = 0;
    for (uint64_t at = 0; piece && at < bytes->size && trw_ok(&scratch); at += PIECE_SIZE) {
        size_t size = (size_t)TRW_MIN(bytes->size - at, PIECE_SIZE);
        if (trw_source_read(&scratch, bytes, at, piece, size))
            crc = libdeflate_crc32(crc, piece, size);
    }
    trw_task_join(task, &scratch);
    return crc;
}

// The bytes themselves if they are too large to load, or if deflate does not make them smaller.
static const trw_source *deflated(trw_task *task, const trw_source *bytes)
{
    if (bytes->size == 0 || bytes->size > TRW_ZIP_LARGEST_LOADED)
        return bytes;
    size_t size = (size_t)bytes->size;
    uint8_t *packed = trw_allocate_raw(task, size);
    trw_task scratch = trw_task_begin(task);
    const uint8_t *plain = trw_source_load(&scratch, bytes, 0, size);
    struct libdeflate_compressor *deflater = libdeflate_alloc_compressor(DEFLATE_LEVEL);
    if (!deflater)
        trw_set_failure(task, TROWEL_NO_MEMORY, "out of memory");
    else if (plain && packed)
        size = libdeflate_deflate_compress(deflater, plain, size, packed, size - 1);
    libdeflate_free_compressor(deflater);
    if (!trw_task_join(task, &scratch))
        return NULL;
    return size ? trw_memory_source(task, (trw_bytes){packed, size}) : bytes;
}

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

static bool put(trw_task *task, trw_edit *edit, uint64_t offset, size_t size, uint64_t value)
{
    return trw_overwrite_number(task, edit, edit->file->node, offset, size, false, value);
}

static bool replace_member(trw_task *task, const trw_file *file, trw_edit *edit)
{
    const trw_zip_member *member = edit->entry->data;
    uint32_t crc = trw_zip_crc(task, edit->member.bytes);
    if (crc == member->crc && edit->member.bytes->size == member->size.value)
        return trw_ok(task);
    const trw_source *packed =
        member->method == TRW_ZIP_STORED ? edit->member.bytes : deflated(task, edit->member.bytes);
    uint64_t start = trw_zip_find_data(task, file->source, member);
    if (!packed || !trw_ok(task))
        return false;

    uint64_t local = member->header.value + LOCAL_FLAGS_AT;
    const uint64_t headers[] = {local, member->record + CENTRAL_FLAGS_AT};
    for (size_t i = 0; i < TRW_COUNT(headers); i++) {
        put(task, edit, headers[i], 2, member->flags & UTF8_NAME);
        put(task, edit, headers[i] + METHOD_AT, 2,
            packed == edit->member.bytes ? TRW_ZIP_STORED : TRW_ZIP_DEFLATE);
        put(task, edit, headers[i] + CRC_AT, 4, crc);
    }
    put(task, edit, local + PACKED_SIZE_AT, 4, packed->size);
    put(task, edit, local + SIZE_AT, 4, edit->member.bytes->size);
    put(task, edit, member->packed_size.offset, member->packed_size.size, packed->size);
    put(task, edit, member->size.offset, member->size.size, edit->member.bytes->size);

    uint64_t size = member->packed_size.value;
    if (member->flags & HAS_DESCRIPTOR)
        size += descriptor_size(task, file->source, start + size);
    return trw_splice(task, edit, file->node, start, size, packed);
}

static bool move(trw_task *task, trw_edit *edit, const trw_shifts *shifts, trw_zip_number number)
{
    uint64_t moved = trw_shifted(shifts, number.value);
    return moved == number.value || put(task, edit, number.offset, number.size, moved);
}

bool trw_zip_rebuild(trw_task *task, const trw_file *file, const trw_edits *edits)
{
    const trw_zip *zip = file->state;
    for (size_t i = 0; i < edits->count; i++) {
        if (!replace_member(task, file, edits->items[i]))
            return false;
    }
    const trw_shifts *shifts = trw_find_shifts(task, edits, file->node);
    for (size_t i = 0; shifts && i < zip->members.count; i++)
        move(task, edits->items[0], shifts, zip->members.items[i].header);
    for (size_t i = 0; shifts && i < zip->offsets.count; i++)
        move(task, edits->items[0], shifts, zip->offsets.items[i]);
    return trw_ok(task);
}
