// A file stays in its place if it fits before whatever comes next, and otherwise goes to the end.

#include <inttypes.h>
#include <stdlib.h>

#include "base/buffer.h"
#include "base/map.h"
#include "format/nds/nitrofs.h"
#include "tree/edit.h"

enum { FILE_ALIGNMENT = 0x200, MIN_CAPACITY = 128 * 1024, PADDING = 0xFF };

typedef struct occupant {
    uint64_t start, end;
    size_t file; // or TRW_ABSENT
} occupant;

static int by_start(const void *a, const void *b)
{
    const occupant *first = a;
    const occupant *second = b;
    return (first->start > second->start) - (first->start < second->start);
}

// The most that each file can hold where it is. It is 0 for one that shares its bytes.
static uint64_t *measure_room(trw_task *task, const trw_file *file)
{
    const trw_rom *rom = file->state;
    uint64_t used = TRW_MIN(rom->used_size, file->source->size);
    const trw_rom_range others[] = {
        {0, TRW_ROM_HEADER_SIZE}, rom->programs[0], rom->programs[1], rom->overlay_tables[0],
        rom->overlay_tables[1],   rom->names,       rom->allocations, {rom->icon_offset, 1}};
    occupant *all = trw_new(task, occupant, rom->file_count + TRW_COUNT(others));
    uint64_t *room = trw_new(task, uint64_t, rom->file_count);
    if (!all || !room)
        return NULL;
    size_t count = 0;
    for (size_t i = 0; i < rom->file_count + TRW_COUNT(others); i++) {
        bool is_file = i < rom->file_count;
        trw_rom_range range = is_file ? rom->files[i] : others[i - rom->file_count];
        if (range.size > 0)
            all[count++] = (occupant){range.offset, (uint64_t)range.offset + range.size,
                                      is_file ? i : TRW_ABSENT};
    }
    qsort(all, count, sizeof *all, by_start);
    uint64_t reached = 0;
    for (size_t i = 0; i < count; i++) {
        uint64_t next = i + 1 < count ? all[i + 1].start : TRW_MAX(used, all[i].end);
        if (all[i].file != TRW_ABSENT && reached <= all[i].start && all[i].end <= next)
            room[all[i].file] = next - all[i].start;
        reached = TRW_MAX(reached, all[i].end);
    }
    return room;
}

static bool set_range(trw_task *task, trw_edit *edit, uint64_t start)
{
    const trw_rom *rom = edit->file->state;
    const trw_node *node = edit->file->node;
    uint64_t at = rom->allocations.offset + edit->entry->id * TRW_ROM_ALLOCATION_SIZE;
    return trw_overwrite_number(task, edit, node, at, 4, false, start) &&
           trw_overwrite_number(task, edit, node, at + 4, 4, false,
                                start + edit->member.bytes->size);
}

static bool is_unchanged(trw_task *task, const trw_edit *edit)
{
    const trw_entry *entry = edit->entry;
    if (edit->member.bytes->size != entry->size)
        return false;
    const trw_source *old = trw_slice(task, entry->source, entry->offset, entry->size);
    return old && trw_same_bytes(task, old, edit->member.bytes);
}

static bool mend_header(trw_task *task, trw_edit *edit, uint64_t size)
{
    const trw_rom *rom = edit->file->state;
    uint8_t header[TRW_ROM_HEADER_SIZE];
    memcpy(header, rom->header, sizeof header);
    trw_set_le32(header + TRW_ROM_USED_SIZE_AT, (uint32_t)size);
    while (header[TRW_ROM_CAPACITY_AT] < 32 &&
           (uint64_t)MIN_CAPACITY << header[TRW_ROM_CAPACITY_AT] < size)
        header[TRW_ROM_CAPACITY_AT]++;
    trw_set_le16(header + TRW_ROM_CRC_AT, trw_rom_header_crc(header));
    return trw_overwrite(task, edit, edit->file->node, 0, (trw_bytes){header, sizeof header}, 8);
}

bool trw_rebuild_rom(trw_task *task, const trw_file *file, const trw_edits *edits)
{
    const trw_rom *rom = file->state;
    const uint64_t *room = measure_room(task, file);
    trw_buffer fill = {.task = task};
    trw_put_fill(&fill, PADDING, FILE_ALIGNMENT);
    const trw_source *padding = trw_memory_source(task, trw_buffer_bytes(&fill));
    TRW_LIST(trw_range) tail = {0};
    uint64_t end = file->source->size;
    for (size_t i = 0; room && i < edits->count && trw_ok(task); i++) {
        trw_edit *edit = edits->items[i];
        uint64_t size = edit->member.bytes->size;
        if (size <= room[edit->entry->id]) {
            trw_splice(task, edit, file->node, edit->entry->offset, size, edit->member.bytes);
            set_range(task, edit, edit->entry->offset);
        } else if (!is_unchanged(task, edit)) {
            if (rom->is_for_dsi)
                return trw_fail(task, TROWEL_REFUSED,
                                "%s has %" PRIu64 " bytes where there is room for %" PRIu64
                                ", and in a DSi ROM no file can move",
                                edit->origin, size, room[edit->entry->id]);
            uint64_t start = trw_align_up(end, FILE_ALIGNMENT);
            trw_append(task, &tail, (trw_range){padding, 0, start - end});
            trw_append(task, &tail, (trw_range){edit->member.bytes, 0, size});
            set_range(task, edit, start);
            end = start + size;
        }
    }
    if (rom->is_for_dsi)
        trw_warn(task, "the hashes of a DSi ROM are not renewed, so a console may refuse it");
    return tail.count == 0 ? trw_ok(task)
                           : trw_splice(task, edits->items[0], file->node, file->source->size, 0,
                                        trw_join(task, tail.items, tail.count)) &&
                                 mend_header(task, edits->items[0], end);
}
