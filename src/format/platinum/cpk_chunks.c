#include "format/platinum/cpk_chunks.h"

#include "format/platinum/utf_write.h"
#include "tree/fill.h"

static const struct {
    const char *tag, *offset, *size;
} kinds[TRW_CPK_CHUNK_COUNT] = {
    [TRW_CPK_NAMES] = {"TOC ", "TocOffset", "TocSize"},
    [TRW_CPK_IDS] = {"ITOC", "ItocOffset", "ItocSize"},
    [TRW_CPK_DATES] = {"ETOC", "EtocOffset", "EtocSize"},
};

uint64_t trw_cpk_setting(const trw_cpk_relister *job, const char *name)
{
    return trw_utf_number(&job->header, trw_utf_find(&job->header, name), 0);
}

uint64_t trw_cpk_shifted(const trw_cpk_relister *job, uint64_t offset)
{
    uint64_t shifted = offset;
    for (size_t i = 0; i < job->shifts.count; i++)
        shifted += offset >= job->shifts.items[i].from ? job->shifts.items[i].growth : 0;
    return shifted;
}

// The zeros after a table, up to the next multiple of the alignment.
static uint64_t padding_after(const trw_cpk_relister *job, const trw_utf_table *table,
                              uint64_t alignment)
{
    const trw_source *source = job->file->source;
    uint64_t end = table->bytes.base + table->bytes.size;
    trw_reader padding =
        trw_reader_load(job->task, source, end,
                        TRW_MIN(trw_align_up(end, alignment), source->size) - end, "padding");
    size_t count = 0;
    while (count < padding.size && padding.data[count] == 0)
        count++;
    return count;
}

bool trw_cpk_read_chunks(trw_cpk_relister *job)
{
    for (size_t i = 0; i < TRW_CPK_CHUNK_COUNT; i++) {
        trw_cpk_chunk *chunk = &job->chunks[i];
        trw_utf_table table;
        chunk->offset = trw_cpk_setting(job, kinds[i].offset);
        if (chunk->offset &&
            trw_cpk_read_chunk(job->task, job->file->source, chunk->offset, kinds[i].tag, &table) &&
            trw_utf_take_rows(job->task, &table, &chunk->table))
            chunk->room = TRW_CPK_CHUNK_HEADER_SIZE + table.bytes.size +
                          padding_after(job, &table, job->cpk->alignment);
    }
    return trw_ok(job->task);
}

bool trw_cpk_make_room_for_chunks(trw_cpk_relister *job)
{
    for (trw_cpk_chunk *chunk = job->chunks; chunk < job->chunks + TRW_CPK_CHUNK_COUNT; chunk++) {
        trw_utf_table table;
        if (!chunk->offset || !trw_utf_make_table(&chunk->table, &table))
            continue;
        uint64_t size = TRW_CPK_CHUNK_HEADER_SIZE + table.bytes.size;
        uint64_t growth = trw_align_up(size - TRW_MIN(size, chunk->room), job->cpk->alignment);
        chunk->new_room = chunk->room + growth;
        trw_append(job->task, &job->shifts, (trw_cpk_shift){chunk->offset + chunk->room, growth});
    }
    return trw_ok(job->task);
}

// Of the chunk at `offset`, which has `room` bytes and gets `new_room`.
static bool store(trw_cpk_relister *job, const trw_utf_table *table, uint64_t offset, uint64_t room,
                  uint64_t new_room)
{
    trw_task *task = job->task;
    const trw_node *node = job->file->node;
    trw_bytes bytes = trw_utf_stored(table);
    if (TRW_CPK_CHUNK_HEADER_SIZE + bytes.size > new_room)
        return trw_fail(task, TROWEL_REFUSED, "its header has no room to grow");
    const trw_source *content = trw_memory_source(task, bytes);
    return content &&
           trw_overwrite_number(task, job->edit, node, offset + 8, 8, false, bytes.size) &&
           trw_splice(task, job->edit, node, offset + TRW_CPK_CHUNK_HEADER_SIZE,
                      room - TRW_CPK_CHUNK_HEADER_SIZE,
                      trw_padded_source(task, content, new_room - TRW_CPK_CHUNK_HEADER_SIZE));
}

bool trw_cpk_store_chunks(trw_cpk_relister *job)
{
    for (size_t i = 0; i < TRW_CPK_CHUNK_COUNT; i++) {
        const trw_cpk_chunk *chunk = &job->chunks[i];
        trw_utf_table table;
        if (!chunk->offset || !trw_utf_make_table(&chunk->table, &table) ||
            !store(job, &table, chunk->offset, chunk->room, chunk->new_room))
            continue;
        trw_utf_set(&job->header, 0, kinds[i].offset, trw_cpk_shifted(job, chunk->offset));
        if (trw_cpk_setting(job, kinds[i].size))
            trw_utf_set(&job->header, 0, kinds[i].size,
                        TRW_CPK_CHUNK_HEADER_SIZE + table.bytes.size);
    }
    const trw_utf_table *old = &job->cpk->header;
    uint64_t room =
        TRW_CPK_CHUNK_HEADER_SIZE + old->bytes.size + padding_after(job, old, TRW_CPK_HEADER_SIZE);
    return trw_ok(job->task) && store(job, &job->header, 0, room, room);
}
