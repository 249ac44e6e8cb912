#include "format/renderware/chunk.h"

#include <inttypes.h>

#include "base/sort.h"
#include "scan/trailing.h"
#include "tree/fill.h"

// ---- Reading ----

bool trw_rw_starts_with(trw_reader head, trw_rw_kind kind)
{
    const uint8_t *at = head.data + head.position;
    if (trw_reader_left(&head) < (size_t)2 * TRW_RW_HEADER_SIZE || trw_le32(at) != kind)
        return false;
    const uint8_t *child = at + TRW_RW_HEADER_SIZE;
    return trw_rw_version(trw_le32(at + 8)) >> 15 == 0x30000 >> 15 &&
           trw_le32(child) == TRW_RW_STRUCT &&
           trw_fits(TRW_RW_HEADER_SIZE, trw_le32(child + 4), trw_le32(at + 4));
}

static const char *name_of(uint32_t kind)
{
    static const struct {
        trw_rw_kind kind;
        const char *name;
    } names[] = {
        {TRW_RW_STRUCT, "struct"},
        {TRW_RW_STRING, "string"},
        {TRW_RW_EXTENSION, "extension"},
        {TRW_RW_TEXTURE, "texture"},
        {TRW_RW_MATERIAL, "material"},
        {TRW_RW_MATERIALS, "list of materials"},
        {TRW_RW_FRAMES, "list of frames"},
        {TRW_RW_GEOMETRY, "geometry"},
        {TRW_RW_GEOMETRIES, "list of geometries"},
        {TRW_RW_ATOMIC, "atomic"},
        {TRW_RW_SKIN, "skin"},
        {TRW_RW_BIN_MESH, "BinMesh"},
        {TRW_RW_NATIVE_DATA, "native data"},
    };
    for (size_t i = 0; i < TRW_COUNT(names); i++) {
        if (names[i].kind == kind)
            return names[i].name;
    }
    return "chunk";
}

bool trw_rw_next(trw_reader *parent, trw_rw_chunk *chunk)
{
    if (trw_reader_left(parent) < TRW_RW_HEADER_SIZE)
        return false;
    chunk->kind = trw_read_u32(parent, "chunk kind");
    uint32_t size = trw_read_u32(parent, "chunk size");
    chunk->stamp = trw_read_u32(parent, "version stamp");
    chunk->body = trw_read_part(parent, size, name_of(chunk->kind));
    return trw_reader_ok(parent);
}

trw_rw_chunk trw_rw_expect(trw_reader *parent, trw_rw_kind kind)
{
    uint64_t offset = trw_reader_offset(parent);
    for (trw_rw_chunk chunk; trw_rw_next(parent, &chunk);) {
        if (chunk.kind == kind)
            return chunk;
    }
    trw_set_failure(parent->task, TROWEL_BROKEN,
                    "chunk kind at 0x%" PRIx64 ": the %s that belongs here is missing", offset,
                    name_of(kind));
    return (trw_rw_chunk){.body = trw_reader_of(parent->task, (trw_bytes){0})};
}

const char *trw_rw_read_string(trw_reader *parent, const char *name)
{
    trw_reader text = trw_rw_expect(parent, TRW_RW_STRING).body;
    return trw_read_text(&text, text.size, name);
}

// ---- Writing ----

size_t trw_rw_begin_chunk(trw_buffer *out, uint32_t kind, uint32_t stamp)
{
    trw_put_u32(out, kind);
    trw_put_u32(out, 0);
    trw_put_u32(out, stamp);
    return out->size;
}

void trw_rw_end_chunk(trw_buffer *out, size_t start)
{
    if (out->size - start > UINT32_MAX)
        trw_set_failure(out->task, TROWEL_REFUSED, "a chunk must stay below 4 GiB");
    trw_patch_u32(out, start - 8, (uint32_t)(out->size - start));
}

void trw_rw_put_chunk(trw_buffer *out, const trw_rw_chunk *chunk)
{
    size_t start = trw_rw_begin_chunk(out, chunk->kind, chunk->stamp);
    trw_put(out, chunk->body.data, chunk->body.size);
    trw_rw_end_chunk(out, start);
}

static int by_offset(const void *left, const void *right)
{
    const trw_rw_replacement *a = left;
    const trw_rw_replacement *b = right;
    return (a->offset > b->offset) - (a->offset < b->offset);
}

// Uses up the replacements that lie in the chunk, which come first in `left`.
static void put_with(trw_buffer *out, const trw_rw_chunk *chunk, trw_rw_replacements *left)
{
    trw_reader body = trw_reader_for(out->task, chunk->body);
    body.position = 0;
    size_t start = trw_rw_begin_chunk(out, chunk->kind, chunk->stamp);
    if (left->count > 0 && left->items->offset == body.base) {
        trw_put(out, left->items->body.data, left->items->body.size);
        left->items++;
        left->count--;
    } else {
        for (trw_rw_chunk child; left->count > 0 && left->items->offset <= body.base + body.size &&
                                 trw_rw_next(&body, &child);)
            put_with(out, &child, left);
        trw_put(out, body.data + body.position, trw_reader_left(&body));
    }
    trw_rw_end_chunk(out, start);
}

bool trw_rw_replace(trw_task *task, trw_edit *edit, const trw_rw_chunk *outer,
                    trw_rw_replacements *replacements)
{
    if (replacements->count == 0)
        return trw_ok(task);
    trw_sort(replacements->items, replacements->count, sizeof *replacements->items, by_offset);
    trw_buffer out = {.task = task};
    put_with(&out, outer, replacements);
    return trw_splice(task, edit, edit->file->node, outer->body.base - TRW_RW_HEADER_SIZE,
                      TRW_RW_HEADER_SIZE + (uint64_t)outer->body.size,
                      trw_memory_source(task, trw_buffer_bytes(&out)));
}

uint64_t trw_rw_new_end(const trw_patches *patches, uint64_t end)
{
    uint64_t moved = end;
    for (size_t i = 0; i < patches->count; i++) {
        if (patches->items[i].offset <= end)
            moved += patches->items[i].content->size - patches->items[i].size;
    }
    return moved;
}

bool trw_rw_mend_padding(trw_task *task, const trw_file *file, uint64_t end, trw_patches *patches)
{
    uint64_t size = file->source->size;
    if (!trw_ok(task) || size % TRW_RW_SECTOR_SIZE != 0 || end >= size ||
        size - end >= TRW_RW_SECTOR_SIZE)
        return trw_ok(task);
    uint64_t new_end = trw_rw_new_end(patches, end);
    const trw_source *zeros =
        trw_filled_source(task, 0, trw_align_up(new_end, TRW_RW_SECTOR_SIZE) - new_end);
    return zeros &&
           trw_append(task, patches,
                      (trw_patch){patches->items->origin, end, size - end, .content = zeros});
}

bool trw_rw_scan_the_rest(trw_task *task, trw_file *file, uint64_t end)
{
    if (!trw_ok(task))
        return trw_scan_trailing_bytes(task, file, 1);
    return !trw_fits(end, TRW_RW_SECTOR_SIZE, file->source->size) ||
           trw_scan_trailing_bytes(task, file, end);
}
