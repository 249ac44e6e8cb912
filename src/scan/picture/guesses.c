#include "scan/picture/guesses.h"

#include "base/endian.h"
#include "codec/dma.h"
#include "scan/picture/evidence.h"
#include "scan/picture/weights.h"
#include "scan/raw_picture.h"

enum {
    WORD = 4,
    MAX_ANCHORS = 5,
    LONGEST_PADDING = 2048,
    MOST_PIXELS = TRW_LONGEST_SIDE * TRW_LONGEST_SIDE,
    TELLING_PIXELS = 128 * 128,
    OFFSET_REACH = 32,    // from a header's size to its offsets
    BASE_REACH = 4 << 10, // from what offsets count from, to the header
    NEAREST_TABLES = 3,
};

// A block, with its first palette loaded.
typedef struct palette_in_hand {
    trw_palette_block block;
    trw_color colors[TRW_MAX_COLORS];
} palette_in_hand;

static void take_palette(const trw_region *region, trw_palette_block block, palette_in_hand *out)
{
    out->block = block;
    trw_unshuffle_palette(out->colors, region->bytes.data + block.start, block.color_count);
}

static size_t bytes_for(const trw_palette_block *block, size_t pixel_count)
{
    return block->color_count == 16 ? pixel_count / 2 : pixel_count;
}

static size_t size_of(const trw_palette_block *block, const trw_size_field *field)
{
    return bytes_for(block, (size_t)field->width * field->height);
}

// ---- Anchors: where pixels may start after a palette, or end before it ----

typedef struct anchors {
    size_t items[MAX_ANCHORS];
    size_t count;
} anchors;

// The word so many steps away from a place, or NULL.
static const uint8_t *word_beyond(const trw_region *region, size_t at, bool is_before, size_t steps)
{
    size_t reach = WORD * (steps + 1);
    if ((is_before ? at : region->bytes.size - at) < reach)
        return NULL;
    return region->bytes.data + (is_before ? at - reach : at + reach - WORD);
}

// Right at the palette, and wherever a header or padding gives way to other bytes.
static anchors anchors_of(const trw_region *region, const trw_palette_block *block, bool is_before)
{
    size_t edge = is_before ? block->start : block->end;
    anchors found = {{edge}, 1};
    size_t sparse = 0, dense = 0, filled = 0;
    const uint8_t *word;
    for (size_t i = 0;
         found.count + 2 <= MAX_ANCHORS && i < LONGEST_PADDING / WORD + 4 &&
         filled < TRW_HEADER_REACH / WORD && (word = word_beyond(region, edge, is_before, i));
         i++) {
        filled += trw_le32(word) != 0;
        sparse += trw_is_sparse_word(word);
        dense = trw_is_sparse_word(word) ? 0 : dense + 1;
        size_t gap = WORD * (i + 1 - dense);
        if (dense != 4 || gap == 0 || 2 * WORD * sparse < gap)
            continue;
        // The first pixels may be zeros too.
        size_t gaps[] = {gap, gap / TRW_QUADWORD * TRW_QUADWORD};
        for (size_t g = 0; g < (gaps[1] > 0 && gaps[1] < gap ? 2U : 1U); g++)
            found.items[found.count++] = is_before ? edge - gaps[g] : edge + gaps[g];
    }
    return found;
}

// ---- One picture ----

static void add_guess(trw_region *region, trw_guess guess, float more)
{
    guess.evidence += trw_weigh_start(region, &guess) + trw_weigh_end(region, &guess) +
                      trw_weigh_header(region, &guess) + more;
    if (guess.evidence + USUAL_ARRANGEMENT >= MIN_EVIDENCE || guess.is_flat)
        trw_append(region->task, &region->guesses, guess);
}

// Mip levels lie between a picture and a palette that follows it. Gives whether anything was
// smooth.
static bool guess_at_anchor(trw_region *region, const palette_in_hand *palette, size_t anchor,
                            size_t size, const trw_size_field *field)
{
    const trw_palette_block *block = &palette->block;
    bool is_before = anchor <= block->start;
    float gap = anchor == block->start || anchor == block->end ? 0 : GAP_TO_PALETTE;
    trw_guess guess;
    bool is_any_smooth = false;
    for (uint32_t levels = 1; levels <= (is_before ? TRW_RAW_MAX_LEVELS : 1); levels++) {
        size_t all = trw_size_with_levels(size, levels);
        if (is_before && (anchor < all || size >> 2 * (levels - 1) < 8))
            break;
        size_t start = is_before ? anchor - all : anchor;
        size_t header = field && start > field->at ? start - field->at : 0;
        if (field && is_before && anchor - field->at > TRW_HEADER_REACH &&
            (header < WORD || header > TRW_HEADER_REACH))
            continue;
        const uint8_t *before = word_beyond(region, start, true, 0);
        size_t next = trw_first_block_from(&region->sure_palettes, start);
        bool follows_something = !before || trw_is_sparse_word(before) ||
                                 (next > 0 && region->sure_palettes.items[next - 1].end == start);
        if ((levels > 1 && !field && !follows_something) ||
            !trw_look_at(region, block, palette->colors, (int64_t)start, size, field, &guess))
            continue;
        is_any_smooth = true;
        if ((levels == 1 || guess.level_count > 1) && (field || !guess.is_flat))
            add_guess(region, guess, gap);
    }
    return is_any_smooth;
}

static void guess_by_fields(trw_region *region, const palette_in_hand *palette, size_t anchor)
{
    const trw_palette_block *block = &palette->block;
    const trw_size_fields *fields = &region->fields;
    bool is_before = anchor <= block->start;
    size_t reach = TRW_HEADER_REACH + (is_before ? bytes_for(block, MOST_PIXELS) * 4 / 3 : 0);
    size_t first = trw_first_field_from(fields, block->start - TRW_MIN(block->start, reach));
    size_t end = trw_first_field_from(fields, is_before ? block->start : anchor);
    region->budget -= (int64_t)(end - first) / 1024;
    for (size_t i = first; i < end && region->budget > 0; i++) {
        const trw_size_field *field = &fields->items[i];
        size_t size = size_of(block, field);
        size_t distance = block->start - TRW_MIN(field->at, block->start);
        bool is_in_palette = field->at >= block->start && field->at < block->end;
        if (!is_in_palette && (distance <= TRW_HEADER_REACH ||
                               (distance >= size && distance < size * 4 / 3 + 2 * LONGEST_PADDING)))
            guess_at_anchor(region, palette, anchor, size, field);
    }
}

// A part of a picture is smooth too, once it is long enough to hold a few rows. Mip levels before a
// palette put that off.
static void guess_any_size(trw_region *region, const palette_in_hand *palette, size_t anchor)
{
    bool may_have_levels = anchor <= palette->block.start;
    for (size_t count = TRW_FEWEST_PIXELS; count <= MOST_PIXELS; count *= 2) {
        bool is_smooth =
            guess_at_anchor(region, palette, anchor, bytes_for(&palette->block, count), NULL);
        if (!is_smooth && count >= (may_have_levels ? 4 : 1) * TELLING_PIXELS)
            break;
    }
}

static anchors anchors_to_try(const trw_region *region, const trw_palette_block *block,
                              bool is_before, const trw_arrangement *usual)
{
    anchors own = anchors_of(region, block, is_before);
    if (!usual)
        return own;
    size_t room = is_before ? block->start : region->bytes.size - block->end;
    size_t anchor = is_before ? block->start - usual->gap : block->end + usual->gap;
    bool is_new = usual->has_pixels_first == is_before && usual->gap < room;
    for (size_t i = 0; !block->is_doubtful && i < own.count; i++)
        is_new &= own.items[i] != anchor;
    return (anchors){{anchor}, is_new};
}

void trw_guess_beside(trw_region *region, const trw_palette_block *block,
                      const trw_arrangement *usual)
{
    palette_in_hand palette;
    take_palette(region, *block, &palette);
    size_t first = region->guesses.count;
    anchors sides[] = {anchors_to_try(region, block, false, usual),
                       anchors_to_try(region, block, true, usual)};
    for (const anchors *side = sides; side < sides + TRW_COUNT(sides); side++) {
        for (size_t i = 0; i < side->count; i++)
            guess_by_fields(region, &palette, side->items[i]);
    }
    if ((block->is_doubtful && !usual) || trw_best_evidence_from(region, first) >= SURE_EVIDENCE)
        return;
    for (const anchors *side = sides; side < sides + TRW_COUNT(sides); side++) {
        for (size_t i = 0; i < side->count; i++) {
            guess_any_size(region, &palette, side->items[i]);
        }
    }
}

// ---- Offsets in headers ----

typedef struct header {
    const trw_size_field *field;
    size_t start; // of the words that may be offsets
    size_t end;
} header;

// The word at `palette_field` leads to the block, so another may lead to its pixels.
static void guess_from_base(trw_region *region, const header *own, size_t palette_field,
                            const trw_palette_block *block)
{
    const uint8_t *data = region->bytes.data;
    int64_t base = (int64_t)block->start - trw_le32(data + palette_field);
    bool is_file_start = base == -(int64_t)region->offset;
    palette_in_hand palette;
    take_palette(region, *block, &palette);
    for (size_t at = own->start; at < own->end; at += WORD) {
        uint32_t offset = trw_le32(data + at);
        bool is_near = at + 4 * WORD >= palette_field && at <= palette_field + 4 * WORD;
        trw_guess guess;
        if (!is_near || offset < TRW_QUADWORD || offset % WORD != 0 ||
            !trw_look_at(region, block, palette.colors, base + offset, size_of(block, own->field),
                         own->field, &guess) ||
            (own->field->at >= guess.start && own->field->at < guess.end))
            continue;
        // An unknown base fits any one offset, so then the pixels must start where something ends.
        if (!is_file_start && trw_weigh_start(region, &guess) < MEETS_ZEROS)
            continue;
        guess.is_pointed_to = true;
        add_guess(region, guess,
                  SIZE_IN_HEADER - trw_weigh_header(region, &guess) +
                      (is_file_start ? OFFSETS_IN_HEADER : GAP_TO_PALETTE));
    }
}

static void guess_from_header(trw_region *region, const header *own)
{
    const trw_palette_blocks *blocks = &region->palettes;
    size_t at_field = own->field->at;
    for (size_t at = own->start; at < own->end && region->budget > 0; at += WORD) {
        uint64_t offset = trw_le32(region->bytes.data + at);
        bool is_the_size = at + WORD > at_field && at < at_field + WORD;
        if (is_the_size || offset < TRW_QUADWORD || offset % WORD != 0 ||
            offset > region->offset + region->bytes.size)
            continue;
        // Offsets count from the start of the file, or from a place not far before the header.
        uint64_t ranges[2][2] = {
            {offset - region->offset, offset - region->offset},
            {offset + at_field - TRW_MIN(at_field, BASE_REACH), offset + at_field}};
        for (size_t r = offset < region->offset; r < 2; r++) {
            for (size_t i = trw_first_block_from(blocks, (size_t)ranges[r][0]);
                 i < blocks->count && blocks->items[i].start <= ranges[r][1]; i++) {
                const trw_palette_block *block = &blocks->items[i];
                if (trw_palettes_in(block) == 1 && (r == 0 || block->is_sure))
                    guess_from_base(region, own, at, block);
            }
        }
    }
}

static bool is_power_of_two(uint32_t number)
{
    return (number & (number - 1)) == 0;
}

void trw_guess_by_offsets(trw_region *region)
{
    size_t phase = region->palettes.count ? region->palettes.items->start % WORD : 0;
    for (size_t i = 0; i < region->fields.count && region->budget > 0; i++) {
        const trw_size_field *field = &region->fields.items[i];
        size_t word = field->at - TRW_MIN(field->at, (field->at + WORD - phase) % WORD);
        header own = {field, word - TRW_MIN(word / WORD * WORD, OFFSET_REACH),
                      TRW_MIN(word + 2 * WORD + OFFSET_REACH, region->bytes.size - WORD + 1)};
        if (is_power_of_two(field->width) && is_power_of_two(field->height) &&
            field->width * field->height >= TRW_FEWEST_PIXELS / 4)
            guess_from_header(region, &own);
    }
}

// ---- Lists ----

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
                              palette_in_hand *palette)
{
    trw_palette_block own = *list->block;
    own.start += next_number(list) * trw_palette_bytes(&own);
    own.end = own.start + trw_palette_bytes(&own);
    take_palette(region, own, palette);
}

static bool look_at_next(trw_region *region, const picture_list *list,
                         const palette_in_hand *palette, size_t size, const trw_size_field *field,
                         trw_guess *guess)
{
    int64_t start = (int64_t)list->edge - (list->is_before ? (int64_t)size : 0);
    if (!trw_look_at(region, &palette->block, palette->colors, start, size, field, guess))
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

// Its pictures stand or fall together.
static void add_list(trw_region *region, picture_list *list, size_t anchor, float more)
{
    bool touches = anchor == list->block->start || anchor == list->block->end;
    float evidence = list->evidence / (float)list->count + more +
                     (touches ? MEETS_SOMETHING : MEETS_ZEROS + GAP_TO_PALETTE) +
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
    palette_in_hand palette;
    while (list->count < table->count) {
        const trw_size_field *field =
            trw_field_at(&region->fields, table->at + next_number(list) * table->stride);
        trw_guess guess;
        take_next_palette(region, list, &palette);
        if (!look_at_next(region, list, &palette, size_of(list->block, field), field, &guess))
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
    palette_in_hand palette;
    while (list->count < trw_palettes_in(list->block)) {
        take_next_palette(region, list, &palette);
        trw_guess best = {.evidence = 0};
        size_t least = list->count ? TRW_MAX(last_count / 16, TRW_FEWEST_PIXELS) : first_count;
        size_t most = list->count ? TRW_MIN(last_count * 16, MOST_PIXELS) : first_count;
        for (size_t count = least; count <= most; count *= 2) {
            trw_guess guess;
            if (!look_at_next(region, list, &palette, bytes_for(list->block, count), NULL,
                              &guess) ||
                guess.is_flat)
                continue;
            guess.evidence += weigh_far_end(region, list, &guess) +
                              (count == last_count ? SAME_SIZE_IN_LIST : 0) +
                              (guess.view.width == guess.view.height ? SAME_SIZE_IN_LIST : 0);
            best = guess.evidence > best.evidence ? guess : best;
        }
        if (best.evidence <= 0)
            return;
        extend(list, best);
        last_count = (size_t)best.view.width * best.view.height;
    }
    add_list(region, list, anchor, 0);
}

static size_t first_table_from(const trw_size_tables *tables, size_t at)
{
    size_t low = 0;
    for (size_t high = tables->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (tables->items[middle].at < at)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static picture_list *restart(picture_list *list, size_t anchor)
{
    list->edge = anchor;
    list->count = 0;
    list->evidence = 0;
    return list;
}

void trw_guess_lists(trw_region *region, const trw_palette_block *block,
                     const trw_size_tables *tables)
{
    trw_task scratch = trw_task_begin(region->task);
    picture_list *list = trw_allocate_raw(&scratch, sizeof *list);
    size_t first = region->guesses.count;
    size_t last = first_table_from(tables, block->end + TRW_HEADER_REACH);
    for (int is_before = 0; list && is_before < 2; is_before++) {
        list->block = block;
        list->is_before = is_before;
        anchors own = anchors_of(region, block, is_before);
        for (const size_t *anchor = own.items; anchor < own.items + own.count; anchor++) {
            region->budget -= (int64_t)last / 1024;
            for (size_t i = last, tried = 0; i-- > 0 && tried < NEAREST_TABLES;) {
                if (tables->items[i].count != trw_palettes_in(block))
                    continue;
                guess_by_table(region, restart(list, *anchor), &tables->items[i]);
                tried++;
            }
            for (size_t count = TRW_FEWEST_PIXELS;
                 count <= MOST_PIXELS && !block->is_doubtful &&
                 trw_best_evidence_from(region, first) < SURE_EVIDENCE;
                 count *= 2)
                guess_by_seams(region, restart(list, *anchor), count);
        }
    }
    trw_task_join(region->task, &scratch);
}
