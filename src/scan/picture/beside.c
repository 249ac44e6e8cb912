#include "scan/picture/beside.h"

#include "scan/picture/anchors.h"
#include "scan/picture/evidence.h"
#include "scan/picture/weights.h"
#include "scan/raw_picture.h"

enum { WORD = 4, TELLING_PIXELS = 128 * 128 };

// Mip levels lie between a picture and a palette that follows it. Gives whether anything was
// smooth.
static bool guess_at_anchor(trw_region *region, const trw_loaded_palette *palette, size_t anchor,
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
        if ((levels > 1 && !field && !trw_follows_something(region, start)) ||
            !trw_look_at(region, palette, (int64_t)start, size, field, &guess))
            continue;
        if (!field && guess.evidence < block->evidence + HOPELESS_PIXELS)
            continue;
        is_any_smooth = true;
        if ((levels == 1 || guess.level_count > 1) && (field || !guess.is_flat))
            trw_add_guess(region, guess, gap);
    }
    return is_any_smooth;
}

static void guess_by_fields(trw_region *region, const trw_loaded_palette *palette, size_t anchor)
{
    const trw_palette_block *block = &palette->block;
    const trw_size_fields *fields = &region->fields;
    bool is_before = anchor <= block->start;
    size_t reach =
        TRW_HEADER_REACH + (is_before ? trw_bytes_for(block, TRW_MOST_PIXELS) * 4 / 3 : 0);
    size_t first = trw_first_from(fields, at, block->start - TRW_MIN(block->start, reach));
    size_t end = trw_first_from(fields, at, is_before ? block->start : anchor);
    region->budget -= (int64_t)(end - first) / 1024;
    for (size_t i = first; i < end && region->budget > 0; i++) {
        const trw_size_field *field = &fields->items[i];
        size_t size = trw_size_for(block, field);
        size_t distance = block->start - TRW_MIN(field->at, block->start);
        bool is_in_palette = field->at >= block->start && field->at < block->end;
        if (!is_in_palette &&
            (distance <= TRW_HEADER_REACH ||
             (distance >= size && distance < size * 4 / 3 + 2 * TRW_LONGEST_PADDING)))
            guess_at_anchor(region, palette, anchor, size, field);
    }
}

// A part of a picture is smooth too, once it is long enough to hold a few rows. Mip levels before a
// palette put that off.
static void guess_any_size(trw_region *region, const trw_loaded_palette *palette, size_t anchor)
{
    bool may_have_levels = anchor <= palette->block.start;
    for (size_t count = TRW_FEWEST_PIXELS; count <= TRW_MOST_PIXELS; count *= 2) {
        bool is_smooth =
            guess_at_anchor(region, palette, anchor, trw_bytes_for(&palette->block, count), NULL);
        if (!is_smooth && count >= (may_have_levels ? 4 : 1) * TELLING_PIXELS)
            break;
    }
}

static trw_anchors anchors_to_try(const trw_region *region, const trw_palette_block *block,
                                  bool is_before, const trw_arrangement *usual)
{
    trw_anchors own = trw_anchors_of(region, block, is_before);
    if (!usual)
        return own;
    size_t room = is_before ? block->start : region->bytes.size - block->end;
    size_t anchor = is_before ? block->start - usual->gap : block->end + usual->gap;
    bool is_new = usual->has_pixels_first == is_before && usual->gap < room;
    for (size_t i = 0; !block->is_doubtful && i < own.count; i++)
        is_new &= own.items[i] != anchor;
    return (trw_anchors){{anchor}, is_new};
}

void trw_guess_beside(trw_region *region, const trw_palette_block *block,
                      const trw_arrangement *usual)
{
    trw_loaded_palette palette;
    trw_load_first_palette(region, *block, &palette);
    size_t first = region->guesses.count;
    trw_anchors sides[] = {anchors_to_try(region, block, false, usual),
                           anchors_to_try(region, block, true, usual)};
    for (const trw_anchors *side = sides; side < sides + TRW_COUNT(sides); side++) {
        for (size_t i = 0; i < side->count; i++)
            guess_by_fields(region, &palette, side->items[i]);
    }
    if ((block->is_doubtful && !usual) || trw_best_evidence_from(region, first) >= SURE_EVIDENCE)
        return;
    for (const trw_anchors *side = sides; side < sides + TRW_COUNT(sides); side++) {
        for (size_t i = 0; i < side->count; i++) {
            guess_any_size(region, &palette, side->items[i]);
        }
    }
}
