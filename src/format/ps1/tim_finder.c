// TIMs among unknown bytes. Their magic is everywhere, so every header field must be right.

#include <inttypes.h>

#include "format/ps1/tim_write.h"
#include "scan/finder.h"
#include "tree/edit.h"

enum {
    USUAL_FLAGS = 1 << 0 | 1 << 1 | 1 << 2 | 1 << 3 | 1 << 8 | 1 << 9 | 1 << 10,
    // With one block, only its length vouches for it, and a table of small numbers can do as much.
    MIN_LONE_SIDE = 2,
    MIN_LONE_CELLS = 16,
};

static bool is_promising(const uint8_t *at)
{
    uint32_t flags = trw_le32(at + 4);
    if (flags > 10 || !(USUAL_FLAGS >> flags & 1))
        return false;
    uint64_t cells = (uint64_t)trw_le16(at + 16) * trw_le16(at + 18);
    uint64_t spare = trw_le32(at + 8) - (12 + cells * TRW_CELL_SIZE);
    return cells > 0 && (spare == 0 || spare == 2);
}

static bool is_too_slight(const trw_tim *tim)
{
    trw_vram_area area = tim->pixels.area;
    return tim->true_lengths < 2 && (TRW_MIN(area.width, area.height) < MIN_LONE_SIDE ||
                                     trw_cell_count(area) < MIN_LONE_CELLS);
}

static void visit(trw_scanner *scanner, uint64_t offset)
{
    trw_task *task = scanner->task;
    const trw_source *source = &scanner->window->source;
    trw_tim tim;
    trw_task attempt = trw_task_begin(task);
    bool is_found = trw_tim_read(&attempt, source, offset, TRW_TIM_MAGIC, &tim) &&
                    trw_tim_is_flawless(&tim) && !is_too_slight(&tim);
    if (!trw_task_join(task, &attempt) || !is_found)
        return;
    trw_find find = {
        .kind = TROWEL_PICTURE,
        .offset = offset,
        .size = TRW_MIN(tim.end, source->size) - offset,
        .confidence = tim.true_lengths > 1 ? 1 : 0.9,
        .width = trw_tim_width(&tim),
        .height = trw_tim_height(&tim),
        .data = trw_copy(task, &tim, sizeof tim),
    };
    find.reading = trw_format_text(task, "TIM, %" PRIu32 "x%" PRIu32 ", %u bits", find.width,
                                   find.height, trw_ps1_bits(tim.depth));
    trw_append(task, &scanner->scan->finds, find);
}

static bool decode(trw_task *task, const trw_file *file, const trw_find *find, trw_asset *asset)
{
    return trw_tim_decode(task, file, find->data, file->source, "it has no palette",
                          &asset->picture);
}

static bool write_find(trw_task *task, const trw_find *find, trw_edit *edit)
{
    return trw_tim_write(task, edit, find->data, edit->file->node, false);
}

const trw_finder trw_finder_tim = {
    .signature = {TRW_TIM_MAGIC, UINT32_MAX},
    .is_promising = is_promising,
    .visit = visit,
    .decode = decode,
    .write = write_find,
};
