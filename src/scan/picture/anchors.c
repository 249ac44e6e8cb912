#include "scan/picture/anchors.h"

#include "base/endian.h"
#include "codec/dma.h"

enum { WORD = 4, DENSE_WORDS = 4, SHORT_HEADER = 64 };

// Whether it is like a header's field, or like padding.
static bool is_sparse(const uint8_t *word)
{
    return !word[0] + !word[1] + !word[2] + !word[3] >= 2;
}

// The word so many steps away from a place, or NULL.
static const uint8_t *word_beyond(const trw_region *region, size_t at, bool is_before, size_t steps)
{
    size_t reach = WORD * (steps + 1);
    if ((is_before ? at : region->bytes.size - at) < reach)
        return NULL;
    return region->bytes.data + (is_before ? at - reach : at + reach - WORD);
}

static void add_once(trw_anchors *anchors, size_t at)
{
    size_t i = 0;
    while (i < anchors->count && anchors->items[i] != at)
        i++;
    if (i == anchors->count && i < TRW_MAX_ANCHORS)
        anchors->items[anchors->count++] = at;
}

// The first pixels may be zeros too, so padding may end at any round offset within the zeros.
static void add_ends_of_padding(const trw_region *region, size_t edge, trw_anchors *anchors)
{
    static const size_t steps[] = {64, 128, TRW_LONGEST_PADDING};
    size_t zeros = 0;
    const uint8_t *word;
    while (zeros < TRW_LONGEST_PADDING && (word = word_beyond(region, edge, false, zeros / WORD)) &&
           trw_le32(word) == 0)
        zeros += WORD;
    for (size_t i = 0; i < TRW_COUNT(steps); i++) {
        size_t gap =
            (size_t)(trw_align_up(region->offset + edge, steps[i]) - region->offset) - edge;
        if (gap <= zeros)
            add_once(anchors, edge + gap);
    }
}

trw_anchors trw_anchors_of(const trw_region *region, const trw_palette_block *block, bool is_before)
{
    size_t edge = is_before ? block->start : block->end;
    trw_anchors found = {{edge}, 1};
    if (!is_before)
        add_ends_of_padding(region, edge, &found);
    size_t sparse = 0, dense = 0, filled = 0;
    const uint8_t *word;
    for (size_t i = 0;
         i < TRW_LONGEST_PADDING / WORD + DENSE_WORDS && filled < TRW_HEADER_REACH / WORD &&
         (word = word_beyond(region, edge, is_before, i));
         i++) {
        filled += trw_le32(word) != 0;
        sparse += is_sparse(word);
        dense = is_sparse(word) ? 0 : dense + 1;
        size_t passed = WORD * (i + 1);
        if (sparse == i + 1 && passed % TRW_QUADWORD == 0 && passed <= SHORT_HEADER && filled > 0 &&
            filled <= sparse / 2)
            add_once(&found, is_before ? edge - passed : edge + passed);
        size_t gap = passed - WORD * dense;
        if (dense != DENSE_WORDS || 2 * WORD * sparse < gap)
            continue;
        size_t gaps[] = {gap, gap / TRW_QUADWORD * TRW_QUADWORD};
        for (size_t own = 0; own < TRW_COUNT(gaps); own++)
            add_once(&found, is_before ? edge - gaps[own] : edge + gaps[own]);
    }
    return found;
}

bool trw_follows_something(const trw_region *region, size_t at)
{
    const uint8_t *before = word_beyond(region, at, true, 0);
    size_t next = trw_first_from(&region->sure_palettes, start, at);
    return !before || is_sparse(before) ||
           (next > 0 && region->sure_palettes.items[next - 1].end == at);
}
