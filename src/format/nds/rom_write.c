#include "format/nds/rom_write.h"

#include <inttypes.h>

#include "base/map.h"
#include "base/sort.h"
#include "format/nds/rom_layout.h"
#include "tree/fill.h"
#include "tree/slots.h"

enum {
    FILE_ALIGNMENT = 0x200,
    MIN_CAPACITY = 128 * 1024,
    PADDING = 0xFF,
    SIGNATURE_SIZE = 0x88, // for Download Play; it follows the bytes in use
    PIECE_SIZE = 64 << 10,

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
static uint64_t *measure_room(trw_task *task, const trw_file *file, uint64_t *end)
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
    trw_sort(all, count, sizeof *all, by_start);
    uint64_t reached = 0;
    for (size_t i = 0; i < count; i++) {
        uint64_t next = i + 1 < count ? all[i + 1].start : TRW_MAX(used, all[i].end);
        if (all[i].file != TRW_ABSENT && reached <= all[i].start && all[i].end <= next)
            room[all[i].file] = next - all[i].start;
        reached = TRW_MAX(reached, all[i].end);
    }
    *end = TRW_MIN(TRW_MAX(used, reached), file->source->size);
    return room;
}

// Where the padding at the end of the ROM begins, at `start` or later.
static uint64_t find_padding(trw_task *task, const trw_source *rom, uint64_t start)
{
    uint8_t *piece = trw_allocate_raw(task, PIECE_SIZE);
    uint8_t fill = 0;
    uint64_t end = rom->size;
    for (size_t left = 0; piece && left == 0 && end > start;) {
        left = (size_t)TRW_MIN(end - start, PIECE_SIZE);
        if (!trw_source_read(task, rom, end - left, piece, left))
            break;
        fill = end == rom->size && piece[left - 1] == PADDING ? PADDING : fill;
        for (; left > 0 && piece[left - 1] == fill; left--)
            end--;
    }
    return end;
}

// What goes after the bytes in use.
typedef struct tail {
    uint64_t start;
    uint64_t end;
    trw_range signature;
    const trw_source *padding;
    TRW_LIST(trw_range) parts;
} tail;

static void begin_tail(trw_task *task, const trw_file *file, tail *added)
{
    const trw_rom *rom = file->state;
    char magic[2];
    bool is_signed = trw_fits(rom->used_size, SIGNATURE_SIZE, file->source->size) &&
                     trw_source_read(task, file->source, rom->used_size, magic, sizeof magic) &&
                     memcmp(magic, "ac", sizeof magic) == 0;
    added->signature = (trw_range){file->source, rom->used_size, is_signed ? SIGNATURE_SIZE : 0};
    uint64_t known = TRW_MAX(added->start, is_signed ? rom->used_size + added->signature.size : 0);
    uint64_t padding = find_padding(task, file->source, known);
    added->end = added->start = padding > known ? padding : added->start;
    added->padding = trw_filled_source(task, PADDING, FILE_ALIGNMENT);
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

static bool mend_header(trw_task *task, trw_edit *edit, uint64_t used_size, uint64_t size)
{
    const trw_rom *rom = edit->file->state;
    uint8_t header[TRW_ROM_HEADER_SIZE];
    memcpy(header, rom->header, sizeof header);
    trw_set_le32(header + TRW_ROM_USED_SIZE_AT, (uint32_t)used_size);
    while (header[TRW_ROM_CAPACITY_AT] < 32 &&
           (uint64_t)MIN_CAPACITY << header[TRW_ROM_CAPACITY_AT] < size)
        header[TRW_ROM_CAPACITY_AT]++;
    trw_set_le16(header + TRW_ROM_CRC_AT, trw_rom_header_crc(header));
    return trw_overwrite(task, edit, edit->file->node, 0, (trw_bytes){header, sizeof header}, 8);
}

// ---- Files ----

static void move_to_tail(trw_task *task, trw_edit *edit, tail *added)
{
    if (!added->padding)
        begin_tail(task, edit->file, added);
    uint64_t start = trw_align_up(added->end, FILE_ALIGNMENT);
    trw_append(task, &added->parts, (trw_range){added->padding, 0, start - added->end});
    trw_append(task, &added->parts, (trw_range){edit->member.bytes, 0, edit->member.bytes->size});
    set_range(task, edit, start);
    added->end = start + edit->member.bytes->size;
}

static bool store_tail(trw_task *task, trw_edit *edit, tail *added)
{
    const trw_source *content = trw_append(task, &added->parts, added->signature)
                                    ? trw_join(task, added->parts.items, added->parts.count)
                                    : NULL;
    return content &&
           trw_splice(task, edit, edit->file->node, added->start,
                      TRW_MIN(content->size, edit->file->source->size - added->start), content) &&
           mend_header(task, edit, added->end, added->start + content->size);
}

bool trw_rebuild_rom(trw_task *task, const trw_file *file, const trw_edits *edits)
{
    const trw_rom *rom = file->state;
    tail added = {0};
    const uint64_t *room = measure_room(task, file, &added.start);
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
            move_to_tail(task, edit, &added);
        }
    }
    for (size_t i = 0; changed && i < TRW_COUNT(rom->overlay_tables); i++)
        mend_overlays(task, file, rom->overlay_tables[i], changed);
    if (rom->is_for_dsi)
        trw_warn(task, "the hashes of a DSi ROM are not renewed, so a console may refuse it");
    return added.parts.count ? store_tail(task, edits->items[0], &added) : trw_ok(task);
}
