#include "scan/picture/lists.h"

#include <math.h>

#include "scan/picture/anchors.h"
#include "scan/picture/evidence.h"
#include "scan/picture/weights.h"
#include "scan/raw_picture.h"

enum {
    NEAREST_TABLES = 3,
    TABLE_REACH = 1024, // in tables
    MOST_UNSEEN = 8,    // palettes of a list, beyond a block
};

// Pictures are added one by one, away from the block.
typedef struct picture_list {
    const trw_palette_block *block;
    bool is_before;
    size_t edge; // of the pictures so far
    size_t count;
    float evidence;
    trw_guess items[TRW_RAW_MAX_PALETTES];
} picture_list;

static size_t next_number(const picture_list *list)
{
    return list->is_before ? trw_palettes_in(list->block) - 1 - list->count : list->count;
}

static float weigh_far_end(const trw_region *region, const picture_list *list,
                           const trw_guess *guess)
{
    return list->is_before ? trw_weigh_start(region, guess) : trw_weigh_end(region, guess);
}

static void take_next_palette(const trw_region *region, const picture_list *list,
                              trw_loaded_palette *palette)
{
    trw_palette_block own = *list->block;
    own.start += next_number(list) * trw_palette_bytes(&own);
    own.end = own.start + trw_palette_bytes(&own);
    trw_load_first_palette(region, own, palette);
}

static bool look_at_next(trw_region *region, const picture_list *list,
                         const trw_loaded_palette *palette, size_t size,
                         const trw_size_field *field, trw_guess *guess)
{
    int64_t start = (int64_t)list->edge - (list->is_before ? (int64_t)size : 0);
    if (!trw_look_at(region, palette, start, size, field, guess))
        return false;
    if (list->is_before && guess->level_count > 1) {
        guess->end = list->edge;
        guess->level_count = guess->proven_level_count = 1;
    }
    return true;
}

static void extend(picture_list *list, trw_guess guess)
{
    list->items[list->count++] = guess;
    list->edge = list->is_before ? guess.start : guess.end;
    list->evidence += guess.evidence;
}

static float weigh_near_end(const trw_region *region, const picture_list *list, bool touches)
{
    trw_guess first = list->items[0];
    first.palette = touches ? *list->block : first.palette;
    return list->is_before ? trw_weigh_end(region, &first) : trw_weigh_start(region, &first);
}

// Its pictures stand or fall together.
static void add_list(trw_region *region, picture_list *list, size_t anchor, float more)
{
    bool touches = anchor == list->block->start || anchor == list->block->end;
    float evidence = list->evidence / (float)list->count + more + (touches ? 0 : GAP_TO_PALETTE) +
                     weigh_near_end(region, list, touches) +
                     weigh_far_end(region, list, &list->items[list->count - 1]);
    for (size_t i = 0; i < list->count && evidence >= MIN_EVIDENCE; i++) {
        trw_guess guess = list->items[i];
        guess.evidence = evidence;
        guess.is_flat = false;
        guess.explained = list->is_before ? anchor - list->edge : list->edge - anchor;
        trw_append(region->task, &region->guesses, guess);
    }
}

static void guess_by_table(trw_region *region, picture_list *list, const trw_size_table *table)
{
    size_t anchor = list->edge;
    trw_loaded_palette palette;
    while (list->count < table->count) {
        const trw_size_field *field =
            trw_field_at(&region->fields, table->at + next_number(list) * table->stride);
        trw_guess guess;
        take_next_palette(region, list, &palette);
        if (!look_at_next(region, list, &palette, trw_size_for(list->block, field), field, &guess))
            return;
        extend(list, guess);
    }
    add_list(region, list, anchor, SIZES_IN_TABLE);
}

// With no table, a picture ends where its rows break off.
static void guess_by_seams(trw_region *region, picture_list *list, size_t first_count)
{
    size_t anchor = list->edge;
    size_t last_count = first_count;
    trw_loaded_palette palette;
    while (list->count < trw_palettes_in(list->block)) {
        take_next_palette(region, list, &palette);
        trw_guess best = {.evidence = 0};
        size_t least = list->count ? TRW_MAX(last_count / 16, TRW_FEWEST_PIXELS) : first_count;
        size_t most = list->count ? TRW_MIN(last_count * 16, TRW_MOST_PIXELS) : first_count;
        for (size_t count = least; count <= most; count *= 2) {
            trw_guess guess;
            if (!look_at_next(region, list, &palette, trw_bytes_for(list->block, count), NULL,
                              &guess) ||
                guess.is_flat)
                continue;
            guess.evidence += weigh_far_end(region, list, &guess) +
                              (count == last_count ? SAME_SIZE_IN_LIST : 0) +
                              (guess.view.width == guess.view.height ? SAME_SIZE_IN_LIST : 0);
            best = guess.evidence > best.evidence ? guess : best;
        }
        if (best.evidence <= 0 ||
            list->evidence + best.evidence < LEAST_MEAN_IN_LIST * (float)(list->count + 1))
            return;
        extend(list, best);
        last_count = (size_t)best.view.width * best.view.height;
    }
    add_list(region, list, anchor, LONGER_LIST * log2f((float)list->count));
}

static picture_list *restart(picture_list *list, size_t anchor)
{
    list->edge = anchor;
    list->count = 0;
    list->evidence = 0;
    return list;
}

static void guess_at_anchors(trw_region *region, picture_list *list, const trw_size_table *table)
{
    size_t first = region->guesses.count;
    for (int is_before = 0; is_before < 2; is_before++) {
        list->is_before = is_before;
        trw_anchors own = trw_anchors_of(region, list->block, is_before);
        for (size_t i = 0; i < own.count; i++) {
            if (table)
                guess_by_table(region, restart(list, own.items[i]), table);
            for (size_t count = TRW_FEWEST_PIXELS;
                 !table && count <= TRW_MOST_PIXELS &&
                 trw_best_evidence_from(region, first) < SURE_EVIDENCE;
                 count *= 2)
                guess_by_seams(region, restart(list, own.items[i]), count);
        }
    }
}

// Palettes that are translucent, or of few colours, may lie on either side of the block.
static void guess_around(trw_region *region, picture_list *list, const trw_palette_block *block,
                         const trw_size_table *table)
{
    size_t more = table->count - trw_palettes_in(block);
    for (size_t before = 0; before <= more && region->budget > 0; before++) {
        trw_palette_block all = *block;
        int64_t start = (int64_t)block->start - (int64_t)(before * trw_palette_bytes(block));
        list->block = &all;
        region->budget -= more > 0;
        if (more == 0 ||
            trw_palettes_at(region->bytes, start, block->color_count, table->count, &all))
            guess_at_anchors(region, list, table);
    }
}

void trw_guess_lists(trw_region *region, const trw_palette_block *block,
                     const trw_size_tables *tables)
{
    trw_task scratch = trw_task_begin(region->task);
    picture_list *list = trw_allocate_raw(&scratch, sizeof *list);
    size_t first = region->guesses.count;
    size_t count = trw_palettes_in(block);
    size_t last = trw_first_from(tables, at, block->end + TRW_HEADER_REACH);
    for (size_t more = 0; list && more <= (block->is_doubtful ? 0 : MOST_UNSEEN);
         more += MOST_UNSEEN) {
        for (size_t i = last, tried = 0; i-- > last - TRW_MIN(last, TABLE_REACH) &&
                                         tried < NEAREST_TABLES &&
                                         trw_best_evidence_from(region, first) < SURE_EVIDENCE;) {
            const trw_size_table *table = &tables->items[i];
            if (table->count < count + (more > 0) ||
                table->count > TRW_MIN(count + more, TRW_RAW_MAX_PALETTES))
                continue;
            guess_around(region, list, block, table);
            tried++;
        }
    }
    if (list && count > 1 && !block->is_doubtful &&
        trw_best_evidence_from(region, first) < SURE_EVIDENCE) {
        list->block = block;
        guess_at_anchors(region, list, NULL);
    }
    trw_task_join(region->task, &scratch);
}
