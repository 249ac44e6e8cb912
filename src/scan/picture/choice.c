#include "scan/picture/choice.h"

#include <math.h>

#include "base/map.h"
#include "base/sort.h"
#include "codec/dma.h"
#include "scan/picture/beside.h"
#include "scan/picture/lists.h"
#include "scan/picture/offsets.h"
#include "scan/picture/weights.h"

enum {
    WORD = 4,
    FREE_LOOKS = 500,
    BYTES_FOR_A_LOOK = 64 << 10,
    LOOKS_FOR_A_PICTURE = 700, // that has been found, so that many small ones are found too
    SMALL_REGION = 128 << 10,
};

// ---- Guesses that overlap compete ----

typedef enum word_use { UNUSED, COLORS, PIXELS } word_use;

static float rank_of(const trw_guess *guess)
{
    return guess->evidence + DOUBLE_SIZE * log2f((float)guess->explained);
}

static int by_falling_rank(const void *left, const void *right)
{
    return (rank_of(left) < rank_of(right)) - (rank_of(left) > rank_of(right));
}

static bool are_all(const uint8_t *uses, size_t start, size_t end, word_use use)
{
    // Most guesses that lose are caught at an end, or in the middle.
    size_t first = start / WORD, count = end / WORD - first;
    return uses[first] == use && uses[first + count - 1] == use && uses[first + count / 2] == use &&
           memcmp(uses + first, uses + first + 1, count - 1) == 0;
}

static void mark(uint8_t *uses, size_t start, size_t end, word_use use)
{
    memset(uses + start / WORD, (int)use, end / WORD - start / WORD);
}

static trw_guesses choose(trw_region *region)
{
    trw_guesses *all = &region->guesses;
    trw_guesses chosen = {0};
    uint8_t *uses = all->count ? trw_new(region->task, uint8_t, region->bytes.size / WORD) : NULL;
    trw_sort(all->items, all->count, sizeof *all->items, by_falling_rank);
    for (size_t i = 0; uses && i < all->count; i++) {
        const trw_guess *own = &all->items[i];
        const trw_palette_block *palette = &own->palette;
        if (own->evidence < MIN_EVIDENCE || own->is_flat ||
            !are_all(uses, own->start, own->end, UNUSED) ||
            !(are_all(uses, palette->start, palette->end, UNUSED) ||
              (own->is_pointed_to && own->evidence >= SURE_EVIDENCE &&
               are_all(uses, palette->start, palette->end, COLORS))))
            continue;
        mark(uses, own->start, own->end, PIXELS);
        mark(uses, palette->start, palette->end, COLORS);
        trw_append(region->task, &chosen, *own);
    }
    return chosen;
}

// ---- A file's pictures are mostly arranged alike ----

static trw_arrangement arrangement_of(const trw_guess *guess)
{
    bool has_pixels_first = guess->start < guess->palette.start;
    return (trw_arrangement){has_pixels_first, has_pixels_first
                                                   ? guess->palette.start - guess->end
                                                   : guess->start - guess->palette.end};
}

static uint64_t key_of(trw_arrangement arrangement)
{
    return (uint64_t)arrangement.gap * 2 + arrangement.has_pixels_first;
}

// The one that gives pixels to the most palettes, if at least two. Where pixels and palettes take
// turns, the wrong side leaves one palette over.
static bool find_usual_arrangement(trw_region *region, trw_arrangement *usual)
{
    trw_map voters = {0}, votes = {0};
    size_t most = 1;
    for (size_t i = 0; i < region->guesses.count; i++) {
        const trw_guess *guess = &region->guesses.items[i];
        trw_arrangement own = arrangement_of(guess);
        uint64_t key = key_of(own);
        if (guess->evidence < MIN_EVIDENCE || guess->is_flat ||
            trw_map_add(region->task, &voters, trw_hash_pair(key, guess->palette.start), i) != i)
            continue;
        size_t count = trw_map_add(region->task, &votes, key, 0) + 1;
        trw_map_set(region->task, &votes, key, count);
        if (count > most) {
            most = count;
            *usual = own;
        }
    }
    return most > 1;
}

// A picture of one colour has nothing else to speak for it. It counts when pictures are numbered.
static void favour(trw_region *region, trw_arrangement usual)
{
    for (size_t i = 0; i < region->guesses.count; i++) {
        trw_guess *guess = &region->guesses.items[i];
        if (key_of(arrangement_of(guess)) != key_of(usual))
            continue;
        guess->evidence += USUAL_ARRANGEMENT;
        if (guess->is_flat && guess->evidence >= MIN_EVIDENCE - MEETS_SOMETHING)
            guess->evidence = MIN_EVIDENCE;
        guess->is_flat = false;
    }
}

// ---- The search ----

static void list_palettes(trw_region *region, unsigned phase, bool lists_doubtful)
{
    region->palettes = trw_list_palettes(region->task, region->bytes, phase,
                                         region->offset % TRW_QUADWORD, lists_doubtful);
    region->sure_palettes.count = 0;
    for (size_t i = 0; i < region->palettes.count; i++) {
        if (region->palettes.items[i].is_sure)
            trw_append(region->task, &region->sure_palettes, region->palettes.items[i]);
    }
}

static int by_falling_evidence(const void *left, const void *right)
{
    const trw_palette_block *a = left, *b = right;
    return (a->evidence < b->evidence) - (a->evidence > b->evidence);
}

// What is known while the palettes of one phase are gone through.
typedef struct progress {
    trw_region *region;
    trw_size_tables tables;
    trw_map done;  // the blocks that have been tried
    uint8_t *uses; // of each word, by the guesses that are clear
    size_t marked; // guesses
} progress;

static void mark_if_clear(progress *known, const trw_guess *guess)
{
    if (guess->evidence < CLEAR_EVIDENCE || guess->is_flat)
        return;
    mark(known->uses, guess->start, guess->end, PIXELS);
    // Its palette may yet turn out to start a little earlier or later.
    if (guess->evidence >= SURE_EVIDENCE || guess->palette.is_sure)
        mark(known->uses, guess->palette.start, guess->palette.end, COLORS);
}

static bool is_worth_trying(progress *known, const trw_palette_block *block)
{
    const trw_guesses *guesses = &known->region->guesses;
    for (; known->marked < guesses->count; known->marked++)
        mark_if_clear(known, &guesses->items[known->marked]);
    return (block->is_sure && trw_palettes_in(block) == 1) ||
           are_all(known->uses, block->start, block->end, UNUSED);
}

static bool is_near_a_picture(const progress *known, const trw_palette_block *block)
{
    size_t reach = 2 * TRW_HEADER_REACH;
    return !are_all(known->uses, block->start - TRW_MIN(block->start, reach),
                    TRW_MIN(block->end + reach, known->region->bytes.size), UNUSED);
}

static void forget_losers(progress *known)
{
    trw_guesses chosen = choose(known->region);
    memset(known->uses, UNUSED, known->region->bytes.size / WORD);
    for (size_t i = 0; i < chosen.count; i++)
        mark_if_clear(known, &chosen.items[i]);
    known->marked = known->region->guesses.count;
}

// The likeliest palettes go first, in case the budget runs out.
static void guess_for_palettes(progress *known)
{
    trw_region *region = known->region;
    size_t count = region->palettes.count;
    trw_palette_block *blocks =
        trw_copy(region->task, region->palettes.items, count * sizeof *blocks);
    trw_sort(blocks, blocks ? count : 0, sizeof *blocks, by_falling_evidence);
    for (size_t i = 0; blocks && i < count && region->budget > 0; i++) {
        const trw_palette_block *block = &blocks[i];
        uint64_t key = trw_hash_pair(block->start, block->end + block->color_count);
        size_t done = known->done.count;
        if (!is_worth_trying(known, block) ||
            trw_map_add(region->task, &known->done, key, done) != done)
            continue;
        size_t first = region->guesses.count;
        bool is_list = trw_palettes_in(block) > 1;
        if (!is_list)
            trw_guess_beside(region, block, NULL);
        if (trw_best_evidence_from(region, first) < SURE_EVIDENCE)
            trw_guess_lists(region, block, &known->tables);
        if (is_list && trw_best_evidence_from(region, first) < SURE_EVIDENCE)
            trw_guess_beside(region, block, NULL);
        if (trw_best_evidence_from(region, first) >= MIN_EVIDENCE + USUAL_ARRANGEMENT)
            region->budget += LOOKS_FOR_A_PICTURE;
    }
}

static void guess_in_phase(trw_region *region, unsigned phase)
{
    bool is_small = region->bytes.size <= SMALL_REGION && region->has_true_start;
    list_palettes(region, phase, false);
    if (region->palettes.count == 0 && !is_small)
        return;
    region->fields = trw_list_size_fields(region->task, region->bytes, phase);
    progress known = {region, trw_list_size_tables(region->task, &region->fields),
                      .uses = trw_new(region->task, uint8_t, region->bytes.size / WORD)};
    if (!known.uses)
        return;
    guess_for_palettes(&known);
    trw_guess_by_offsets(region);
    if (!is_small && trw_best_evidence_from(region, 0) < CLEAR_EVIDENCE)
        return;
    forget_losers(&known);
    list_palettes(region, phase, true);
    guess_for_palettes(&known);

    trw_arrangement usual;
    if (!find_usual_arrangement(region, &usual))
        return;
    for (size_t i = 0; i < region->palettes.count && region->budget > 0; i++) {
        const trw_palette_block *block = &region->palettes.items[i];
        if (is_worth_trying(&known, block) &&
            (!block->is_doubtful || is_near_a_picture(&known, block)))
            trw_guess_beside(region, block, &usual);
    }
    favour(region, usual);
}

trw_guesses trw_choose_pictures(trw_region *region, unsigned phases)
{
    size_t size = region->bytes.size;
    region->budget = (int64_t)(TRW_MIN(size / 32 + 32, FREE_LOOKS) + size / BYTES_FOR_A_LOOK);
    for (unsigned phase = 0; phase < WORD; phase++) {
        if (phases >> phase & 1)
            guess_in_phase(region, phase);
    }
    return trw_best_evidence_from(region, 0) >= CLEAR_EVIDENCE ? choose(region) : (trw_guesses){0};
}
