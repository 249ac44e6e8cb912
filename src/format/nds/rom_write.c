#include "format/nds/rom_write.h"

#include <inttypes.h>

#include "base/map.h"
#include "base/sort.h"
#include "format/nds/rom_tail.h"
#include "tree/slots.h"

enum {
    OVERLAY_ROW_SIZE = 32,
    OVERLAY_SIZE_AT = 8,
    OVERLAY_FILE_AT = 24,
    OVERLAY_STORED_SIZE_AT = 28, // 24 bits, and then flags
    OVERLAY_IS_COMPRESSED = 1 << 24,
    LOW_24_BITS = OVERLAY_IS_COMPRESSED - 1,
};

// ---- Room ----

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
    occupant *all = trw_new(task, occupant, rom->file_count + TRW_ROM_OTHER_PARTS);
    uint64_t *room = trw_new(task, uint64_t, rom->file_count);
    if (!all || !room)
        return NULL;
    size_t count = 0;
    for (size_t i = 0; i < rom->file_count + TRW_ROM_OTHER_PARTS; i++) {
        bool is_file = i < rom->file_count;
        trw_rom_range range = trw_rom_part(rom, i);
        if (range.size > 0)
            all[count++] = (occupant){range.offset, (uint64_t)range.offset + range.size,
                                      is_file ? i : TRW_ABSENT};
    }
    trw_sort(all, count, sizeof *all, by_start);
    uint64_t reached = 0;
    for (size_t i = 0; i < count; i++) {
        uint64_t next = i + 1 < count ? all[i + 1].start : TRW_MAX(used, all[i].end);
        if (all[i].file != TRW_ABSENT && reached <= all[i].start && all[i].end <= next)
            room[all[i].file] = next - all[i].start;
        reached = TRW_MAX(reached, all[i].end);
    }
    return room;
}

// ---- Tables ----

static bool set_range(trw_task *task, trw_edit *edit, uint64_t start)
{
    const trw_rom *rom = edit->file->state;
    const trw_node *node = edit->file->node;
    uint64_t at = rom->allocations.offset + edit->entry->id * TRW_ROM_ALLOCATION_SIZE;
    return trw_overwrite_number(task, edit, node, at, 4, false, start) &&
           trw_overwrite_number(task, edit, node, at + 4, 4, false,
                                start + edit->member.bytes->size);
}

// What an overlay in the DS's backwards LZ gains when it is unpacked, or 0 if it is not packed.
static uint32_t growth_of_overlay(trw_task *task, const trw_source *overlay)
{
    uint8_t footer[8];
    if (overlay->size < sizeof footer ||
        !trw_source_read(task, overlay, overlay->size - sizeof footer, footer, sizeof footer))
        return 0;
    uint32_t packed_size = trw_le32(footer) & LOW_24_BITS;
    uint32_t growth = trw_le32(footer + 4);
    bool is_footer = footer[3] >= sizeof footer && footer[3] < sizeof footer + 4 &&
                     packed_size >= footer[3] && packed_size <= overlay->size;
    return is_footer && growth <= LOW_24_BITS ? growth : 0;
}

static void mend_overlay(trw_task *task, trw_edit *edit, const trw_reader *row)
{
    uint64_t size = edit->member.bytes->size;
    uint64_t stored = trw_le32(row->data + OVERLAY_STORED_SIZE_AT);
    uint32_t growth =
        stored & OVERLAY_IS_COMPRESSED ? growth_of_overlay(task, edit->member.bytes) : 0;
    if (size > LOW_24_BITS)
        trw_set_failure(task, TROWEL_REFUSED, "%s is an overlay, which must be smaller than 16 MiB",
                        edit->origin);
    if (stored & LOW_24_BITS)
        stored = (stored >> 24 << 24) | size;
    if (!growth)
        stored &= ~(uint64_t)OVERLAY_IS_COMPRESSED;
    const trw_node *node = edit->file->node;
    trw_overwrite_number(task, edit, node, row->base + OVERLAY_SIZE_AT, 4, false, size + growth);
    trw_overwrite_number(task, edit, node, row->base + OVERLAY_STORED_SIZE_AT, 4, false, stored);
}

// `changed` has the edit of each file, or NULL.
static void mend_overlays(trw_task *task, const trw_file *file, trw_rom_range table,
                          trw_edit *const *changed)
{
    const trw_rom *rom = file->state;
    if (table.size == 0)
        return;
    trw_reader rows = trw_reader_load(task, file->source, table.offset, table.size, "overlays");
    while (trw_reader_left(&rows) >= OVERLAY_ROW_SIZE && trw_ok(task)) {
        trw_reader row = trw_read_part(&rows, OVERLAY_ROW_SIZE, "overlay");
        uint32_t number = trw_le32(row.data + OVERLAY_FILE_AT);
        if (number < rom->file_count && changed[number])
            mend_overlay(task, changed[number], &row);
    }
}

// ---- Files ----

bool trw_rebuild_rom(trw_task *task, const trw_file *file, const trw_edits *edits)
{
    const trw_rom *rom = file->state;
    trw_rom_tail tail = {.file = file};
    const uint64_t *room = measure_room(task, file);
    trw_edit **changed = trw_new(task, trw_edit *, rom->file_count);
    for (size_t i = 0; room && changed && i < edits->count && trw_ok(task); i++) {
        trw_edit *edit = edits->items[i];
        uint64_t size = edit->member.bytes->size;
        if (trw_keeps_member(task, edit))
            continue;
        changed[edit->entry->id] = edit;
        if (size <= room[edit->entry->id]) {
            trw_splice(task, edit, file->node, edit->entry->offset, size, edit->member.bytes);
            set_range(task, edit, edit->entry->offset);
        } else if (rom->is_for_dsi) {
            return trw_fail(task, TROWEL_REFUSED,
                            "%s has %" PRIu64 " bytes where there is room for %" PRIu64
                            ", and in a DSi ROM no file can move",
                            edit->origin, size, room[edit->entry->id]);
        } else {
            set_range(task, edit, trw_add_to_rom_tail(task, &tail, edit->member.bytes).offset);
        }
    }
    for (size_t i = 0; changed && i < TRW_COUNT(rom->overlay_tables); i++)
        mend_overlays(task, file, rom->overlay_tables[i], changed);
    if (rom->is_for_dsi)
        trw_warn(task, "the hashes of a DSi ROM are not renewed, so a console may refuse it");
    return tail.parts.count
               ? trw_store_rom_tail(task, edits->items[0], &tail, rom->names, rom->allocations)
               : trw_ok(task);
}
