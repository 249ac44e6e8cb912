#include "scan/picture/offsets.h"

#include "base/endian.h"
#include "codec/dma.h"
#include "scan/picture/evidence.h"
#include "scan/picture/weights.h"

enum {
    WORD = 4,
    OFFSET_REACH = 32,    // from a header's size to its offsets
    PAIR_REACH = 16,      // from one of those to the other
    BASE_REACH = 4 << 10, // from what offsets count from, to the header
    MAX_BASES = 3,
};

typedef struct offset_search {
    trw_region *region;
    int64_t bases[MAX_BASES]; // that are known: the file's start, and those of clear guesses
    size_t base_count;
    // The header in hand
    const trw_size_field *field;
    size_t start; // of the words that may be offsets
    size_t end;
} offset_search;

// Or 0.
static uint32_t offset_at(const offset_search *search, size_t at)
{
    uint32_t offset = trw_le32(search->region->bytes.data + at);
    bool is_the_size = at + WORD > search->field->at && at < search->field->at + WORD;
    return !is_the_size && offset >= TRW_QUADWORD && offset % WORD == 0 ? offset : 0;
}

static void learn_base(offset_search *search, int64_t base)
{
    for (size_t i = 0; i < search->base_count; i++) {
        if (search->bases[i] == base)
            return;
    }
    if (search->base_count < MAX_BASES)
        search->bases[search->base_count++] = base;
}

// The word at `palette_field` leads to the block, so another may lead to its pixels.
static void guess_pixels(offset_search *search, size_t palette_field,
                         const trw_palette_block *block, bool knows_base)
{
    trw_region *region = search->region;
    const trw_size_field *field = search->field;
    int64_t base = (int64_t)block->start - offset_at(search, palette_field);
    trw_loaded_palette palette;
    trw_load_first_palette(region, *block, &palette);
    for (size_t at = search->start; at < search->end; at += WORD) {
        trw_guess guess;
        if (at + PAIR_REACH < palette_field || at > palette_field + PAIR_REACH ||
            !offset_at(search, at) ||
            !trw_look_at(region, &palette, base + offset_at(search, at), trw_size_for(block, field),
                         field, &guess) ||
            (field->at >= guess.start && field->at < guess.end))
            continue;
        // An unknown base fits any one offset, so then the pixels must start where something ends.
        if (!knows_base && trw_weigh_start(region, &guess) < MEETS_OTHER_BYTES)
            continue;
        size_t first = region->guesses.count;
        guess.is_pointed_to = true;
        trw_add_guess(region, guess,
                      SIZE_IN_HEADER - trw_weigh_header(region, &guess) +
                          (knows_base ? OFFSETS_IN_HEADER : 0));
        if (trw_best_evidence_from(region, first) >= CLEAR_EVIDENCE - MEETS_SOMETHING)
            learn_base(search, base);
    }
}

// Offsets count from a place not far before the header, if not from the start of the file.
static void seek_base(offset_search *search, size_t at)
{
    const trw_palette_blocks *blocks = &search->region->palettes;
    uint64_t last = (uint64_t)offset_at(search, at) + search->field->at;
    uint64_t first = last - TRW_MIN(search->field->at, BASE_REACH);
    for (size_t i = trw_first_from(blocks, start, first);
         i < blocks->count && blocks->items[i].start <= last; i++) {
        if (trw_palettes_in(&blocks->items[i]) == 1 && !blocks->items[i].is_doubtful)
            guess_pixels(search, at, &blocks->items[i], false);
    }
}

static void follow_bases(offset_search *search, size_t at)
{
    for (size_t i = 0; i < 2 * search->base_count; i++) {
        trw_palette_block block;
        if (trw_palettes_at(search->region->bytes, search->bases[i / 2] + offset_at(search, at),
                            i % 2 ? 16 : TRW_MAX_COLORS, 1, &block) &&
            block.evidence > VARIED_PALETTE / 2)
            guess_pixels(search, at, &block, true);
    }
}

static bool is_power_of_two(uint32_t number)
{
    return (number & (number - 1)) == 0;
}

static void visit_offsets(offset_search *search, void (*visit)(offset_search *search, size_t at))
{
    trw_region *region = search->region;
    size_t phase = region->palettes.items->start % WORD;
    for (size_t i = 0; i < region->fields.count && region->budget > 0; i++) {
        const trw_size_field *field = search->field = &region->fields.items[i];
        if (!is_power_of_two(field->width) || !is_power_of_two(field->height) ||
            field->width * field->height < TRW_FEWEST_PIXELS)
            continue;
        size_t word = field->at - TRW_MIN(field->at, (field->at + WORD - phase) % WORD);
        search->start = word - TRW_MIN(word / WORD * WORD, OFFSET_REACH);
        search->end = TRW_MIN(word + 2 * WORD + OFFSET_REACH, region->bytes.size - WORD + 1);
        region->budget--;
        for (size_t at = search->start; at < search->end; at += WORD) {
            if (offset_at(search, at))
                visit(search, at);
        }
    }
}

void trw_guess_by_offsets(trw_region *region)
{
    offset_search search = {region, {-(int64_t)region->offset}, .base_count = 1};
    if (region->palettes.count == 0)
        return;
    visit_offsets(&search, seek_base);
    visit_offsets(&search, follow_bases);
}
