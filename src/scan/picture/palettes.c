#include "scan/picture/palettes.h"

#include <stdlib.h>

#include "base/endian.h"
#include "base/sort.h"
#include "base/vector.h"
#include "codec/dma.h"
#include "scan/finder.h"
#include "scan/picture/weights.h"
#include "scan/raw_picture.h"

enum {
    COLOR = 4, // bytes
    ALPHA_AT = 3,
    GLANCE_STEP = 32, // so that a palette of 16 colours gets two
    GLANCED_COLORS = GLANCE_STEP / COLOR,
    FEWEST_COLORS = 6,
    STRETCH = 256,
    REACH = TRW_MAX_COLORS * COLOR, // of a palette, from some of its colours
};

static const float USUAL_VARIETY = 0.7F; // the share of a palette's colours that are distinct

static bool is_opaque(uint8_t alpha)
{
    return alpha == TRW_GS_OPAQUE || alpha == TRW_GS_OPAQUE - 1;
}

// Indices that vary little, and quiet sound, have such values in more bytes than the fourth.
static bool is_like_its_alpha(const uint8_t *color)
{
    uint8_t alpha = color[ALPHA_AT];
    return alpha == UINT8_MAX ? color[2] == UINT8_MAX || color[1] == UINT8_MAX || color[1] == 0
                              : abs(color[0] - alpha) < 8 && abs(color[1] - alpha) < 8 &&
                                    abs(color[2] - alpha) < 8;
}

// ---- The sweep's glance ----

// Tables of offsets and of negative numbers have a steady top byte too, but then their third byte
// hardly changes either.
static bool are_colors(const uint8_t *at)
{
    uint8_t alpha = at[ALPHA_AT];
    if (!is_opaque(alpha) && (alpha == UINT8_MAX ? at[2] == at[COLOR + 2] : at[2] != UINT8_MAX))
        return false;
    unsigned solid = 0, clear = 0, white = 0, odd = 0, repeats = 0, new_blues = 0, new_greens = 0;
    for (const uint8_t *color = at; color < at + GLANCE_STEP; color += COLOR) {
        const uint8_t *before = color > at ? color - COLOR : color;
        solid += is_opaque(alpha) ? is_opaque(color[ALPHA_AT]) : color[ALPHA_AT] == alpha;
        clear += color[ALPHA_AT] == 0;
        white += (trw_le32(color) & 0xFFFFFF) == 0xFFFFFF && color[ALPHA_AT] <= TRW_GS_OPAQUE;
        odd += is_like_its_alpha(color);
        for (const uint8_t *other = at; other < color; other += COLOR)
            repeats += trw_le32(other) == trw_le32(color);
        new_greens += color[1] != before[1];
        new_blues += color[2] != before[2];
    }
    if (alpha == UINT8_MAX)
        return solid == GLANCED_COLORS && repeats == 0 && odd < 2 && new_blues >= 5 &&
               new_greens >= 5;
    return repeats < 2 &&
           (white == GLANCED_COLORS || (is_opaque(alpha) && solid >= 4 && solid + clear >= 6 &&
                                        odd < 4 && new_blues >= 3 && new_greens >= 3));
}

// Whether 0x7F or 0x80, or else 0xFF, comes back in three words, of which the first two differ.
static inline trw_u64x2 may_hold_colors(const uint8_t *at)
{
    trw_u8x16 first = trw_load_16(at), second = trw_load_16(at + COLOR),
              third = trw_load_16(at + 3 * COLOR);
    uint8_t least = TRW_GS_OPAQUE - 1;
    trw_u8x16 opaque =
        (trw_u8x16)((((first - least) | (second - least) | (third - least)) & 0xFE) == 0);
    trw_u8x16 full = (trw_u8x16)((first & second & third) == UINT8_MAX);
    return (trw_u64x2)((trw_u32x4)(opaque | full) &
                       (trw_u32x4)((trw_u32x4)first != (trw_u32x4)second));
}

unsigned trw_color_phases(const uint8_t *at)
{
    trw_u64x2 any = {0};
    for (size_t i = 0; i < TRW_PROBE_STEP; i += GLANCE_STEP)
        any |= may_hold_colors(at + i);
    unsigned phases = 0;
    for (size_t i = 0; (any[0] | any[1]) && i < TRW_PROBE_STEP; i += GLANCE_STEP) {
        trw_u64x2 own = may_hold_colors(at + i);
        for (unsigned phase = 0; (own[0] | own[1]) && phase < COLOR; phase++)
            phases |= (unsigned)are_colors(at + i + phase) << phase;
    }
    return phases;
}

// ---- From runs of colours to palettes ----

typedef enum run_kind {
    OPAQUE_RUN,
    CUT_OUT_RUN,    // opaque or clear
    FULL_RANGE_RUN, // the same, with 0xFF for opaque
    TRANSLUCENT_RUN,
} run_kind;

typedef struct palette_search {
    trw_task *task;
    trw_bytes bytes;
    unsigned misalignment;
    bool lists_doubtful;
    trw_palette_blocks blocks;
    // The run in hand
    run_kind kind;
    size_t start;
    size_t end;
} palette_search;

typedef struct tally {
    unsigned opaque, distinct, like_alpha, too_opaque;
} tally;

static tally tally_of(const uint8_t *colors, uint32_t count, uint8_t opaque)
{
    tally sum = {0};
    uint8_t seen[512] = {0};
    for (const uint8_t *color = colors; color < colors + COLOR * count; color += COLOR) {
        uint32_t hash = trw_le32(color) * 0x9E3779B1U >> 20;
        sum.distinct += !(seen[hash / 8] >> hash % 8 & 1);
        seen[hash / 8] |= (uint8_t)(1 << hash % 8);
        sum.opaque += color[ALPHA_AT] >= opaque - 1;
        sum.too_opaque += color[ALPHA_AT] > opaque;
        sum.like_alpha += color[ALPHA_AT] > 0 && is_like_its_alpha(color);
    }
    return sum;
}

// Fills in the block's place, and the evidence of its colours. Gives the share that are distinct,
// or 0 if they are no palettes.
static float weigh_colors(trw_bytes bytes, int64_t start, size_t count, uint8_t opaque,
                          trw_palette_block *block)
{
    size_t size = trw_palette_bytes(block);
    if (start < 0 || !trw_fits((uint64_t)start, count * size, bytes.size))
        return 0;
    block->start = (size_t)start;
    block->end = block->start + count * size;
    tally sum = {0};
    for (size_t at = block->start; at < block->end; at += size) {
        tally own = tally_of(bytes.data + at, block->color_count, opaque);
        if (own.too_opaque > 0 || (own.distinct > 1 && 3 * own.like_alpha > 2 * block->color_count))
            return 0;
        sum.opaque += own.opaque;
        sum.distinct += own.distinct;
    }
    float all = (float)(count * block->color_count);
    block->evidence =
        OPAQUE_PALETTE * (float)sum.opaque / all + VARIED_PALETTE * (float)sum.distinct / all;
    return (float)sum.distinct / all;
}

bool trw_palettes_at(trw_bytes bytes, int64_t start, uint32_t color_count, size_t count,
                     trw_palette_block *block)
{
    *block = (trw_palette_block){.color_count = color_count, .is_doubtful = true};
    return weigh_colors(bytes, start, count, TRW_GS_OPAQUE, block) > 0 ||
           (weigh_colors(bytes, start, count, UINT8_MAX, block) > 0 &&
            block->evidence > VARIED_PALETTE + OPAQUE_PALETTE / 4);
}

static bool has_colors(trw_bytes bytes, int64_t start, size_t size)
{
    bool is_there = start >= 0 && trw_fits((uint64_t)start, size, bytes.size);
    for (size_t at = 0; is_there && at + GLANCE_STEP <= size; at += TRW_QUADWORD) {
        if (are_colors(bytes.data + start + at))
            return true;
    }
    return false;
}

static void add_block(palette_search *search, int64_t start, uint32_t color_count, size_t count)
{
    size_t size = count * color_count * COLOR;
    bool is_translucent = search->kind == TRANSLUCENT_RUN;
    bool is_like_numbers = !is_translucent && !has_colors(search->bytes, start, size);
    bool leaves_colors = search->end - search->start >= size + 8 * COLOR;
    trw_palette_block block = {.color_count = color_count,
                               .is_doubtful = is_like_numbers || is_translucent ||
                                              (leaves_colors && color_count == 16)};
    if (block.is_doubtful && !search->lists_doubtful)
        return;
    float variety =
        weigh_colors(search->bytes, start, count,
                     search->kind == FULL_RANGE_RUN ? UINT8_MAX : TRW_GS_OPAQUE, &block);
    if (variety <= (is_translucent ? USUAL_VARIETY : 0))
        return;
    bool is_exact = block.start == search->start && block.end == search->end;
    bool is_aligned = (block.start + search->misalignment) % TRW_QUADWORD == 0;
    bool may_be_part =
        color_count == 16 && (leaves_colors || size >= (TRW_MAX_COLORS - 16) * COLOR);
    block.evidence += (is_exact ? EXACT_PALETTE : 0) + (is_aligned ? ALIGNED_PALETTE : 0) +
                      (leaves_colors && !is_translucent ? PART_OF_LONGER_RUN : 0) +
                      (is_like_numbers ? LIKE_NUMBERS : 0) + (may_be_part ? MAY_BE_PART : 0);
    block.is_sure =
        search->kind == OPAQUE_RUN && is_exact && variety > USUAL_VARIETY && !is_like_numbers;
    trw_append(search->task, &search->blocks, block);
}

// The first colour may be clear, the last ones unused, and a neighbour may pass for a colour.
static void add_blocks(palette_search *search, uint32_t color_count)
{
    int64_t start = (int64_t)search->start, end = (int64_t)search->end;
    int64_t size = color_count * COLOR;
    int64_t start_past = (start + search->misalignment) % TRW_QUADWORD;
    int64_t end_past = (end + search->misalignment) % TRW_QUADWORD;
    bool can_align = start_past % COLOR == 0;
    size_t count = (size_t)((end - start + size - TRW_QUADWORD - 1) / size);
    size_t counts[] = {1, count};
    bool is_list = count > 1 && count <= TRW_RAW_MAX_PALETTES &&
                   (search->kind != TRANSLUCENT_RUN || color_count == TRW_MAX_COLORS);
    for (size_t i = 0; i < 1U + is_list; i++) {
        int64_t length = size * (int64_t)counts[i];
        add_block(search, start, color_count, counts[i]);
        if (end - start == length)
            continue;
        add_block(search, end - length, color_count, counts[i]);
        if (end - start < length)
            add_block(search, start - COLOR, color_count, counts[i]);
        if (can_align && start_past > 0)
            add_block(search, start - start_past + (end - start > length ? TRW_QUADWORD : 0),
                      color_count, counts[i]);
        if (can_align && end_past > 0)
            add_block(search, end - end_past + (end - start < length ? TRW_QUADWORD : 0) - length,
                      color_count, counts[i]);
    }
}

static void end_run(palette_search *search)
{
    size_t count = (search->end - search->start) / COLOR;
    bool is_translucent = search->kind == TRANSLUCENT_RUN;
    if (count >= (is_translucent ? 15 : FEWEST_COLORS))
        add_blocks(search, 16);
    if (count > (is_translucent ? 240 : 16))
        add_blocks(search, TRW_MAX_COLORS);
    search->start = search->end = 0;
}

// Whether a word may open or close a run, lie within one, or neither.
typedef enum word_role { BOUNDS, FILLS, BREAKS } word_role;

static inline word_role role_of(run_kind kind, const uint8_t *word)
{
    uint8_t alpha = word[ALPHA_AT];
    if (kind != TRANSLUCENT_RUN) {
        if (kind == FULL_RANGE_RUN ? alpha == UINT8_MAX : is_opaque(alpha))
            return BOUNDS;
        return alpha == 0 && kind != OPAQUE_RUN ? FILLS : BREAKS;
    }
    bool is_small_number = trw_le32(word) <= UINT16_MAX;
    return alpha > TRW_GS_OPAQUE ? BREAKS : is_small_number ? FILLS : BOUNDS;
}

static inline void find_runs(palette_search *search, size_t start, size_t end, run_kind kind)
{
    size_t longest_filling = COLOR * (kind == TRANSLUCENT_RUN ? 1 : TRW_MAX_COLORS);
    search->kind = kind;
    for (size_t at = start; at + COLOR <= end; at += COLOR) {
        word_role role = role_of(kind, search->bytes.data + at);
        if (role == BOUNDS) {
            search->start = search->end ? search->start : at;
            search->end = at + COLOR;
        } else if (search->end && (role == BREAKS || at - search->end >= longest_filling)) {
            end_run(search);
        }
    }
    end_run(search);
}

static void find_all_runs(palette_search *search, size_t start, size_t end)
{
    find_runs(search, start, end, OPAQUE_RUN);
    find_runs(search, start, end, CUT_OUT_RUN);
    find_runs(search, start, end, FULL_RANGE_RUN);
    if (search->lists_doubtful)
        find_runs(search, start, end, TRANSLUCENT_RUN);
}

// Whether two opaque words lie side by side anywhere in a stretch. Minus one is no such word.
static bool has_solid_colors(const uint8_t *at)
{
    trw_u32x4 any = {0};
    for (size_t i = 0; i < STRETCH; i += sizeof any) {
        trw_u32x4 own = (trw_u32x4)trw_load_16(at + i);
        trw_u32x4 next = (trw_u32x4)trw_load_16(at + i + COLOR);
        trw_u32x4 opaque =
            ((own >> 24) - (TRW_GS_OPAQUE - 1)) | ((next >> 24) - (TRW_GS_OPAQUE - 1));
        any |= (trw_u32x4)((opaque >> 1 == 0) |
                           (((own & next) >> 24 == UINT8_MAX) & ((own ^ next) >> 16 != 0)));
    }
    return trw_nonzero_lanes((trw_u8x16)any);
}

// Most bytes around a palette are far from any, and are quick to pass over.
static void find_runs_near_solid_colors(palette_search *search, unsigned phase)
{
    size_t size = search->bytes.size;
    size_t start = phase, end = phase;
    for (size_t at = phase; at < size; at += STRETCH) {
        if (at + STRETCH + COLOR <= size && !has_solid_colors(search->bytes.data + at))
            continue;
        if (at > end + REACH) {
            find_all_runs(search, start, end);
            start = at - REACH;
        }
        end = TRW_MIN(at + STRETCH + REACH, size);
    }
    find_all_runs(search, start, end);
}

static int by_place(const void *left, const void *right)
{
    const trw_palette_block *a = left, *b = right;
    if (a->start != b->start)
        return a->start < b->start ? -1 : 1;
    if (a->end != b->end)
        return a->end < b->end ? -1 : 1;
    return (int)a->color_count - (int)b->color_count;
}

trw_palette_blocks trw_list_palettes(trw_task *task, trw_bytes bytes, unsigned phase,
                                     unsigned misalignment, bool lists_doubtful)
{
    palette_search search = {task, bytes, misalignment, .lists_doubtful = lists_doubtful};
    if (lists_doubtful)
        find_all_runs(&search, phase, bytes.size);
    else
        find_runs_near_solid_colors(&search, phase);
    trw_palette_blocks blocks = search.blocks;
    trw_sort(blocks.items, blocks.count, sizeof *blocks.items, by_place);
    size_t kept = 0;
    for (size_t i = 0; i < blocks.count; i++) {
        trw_palette_block *last = kept ? &blocks.items[kept - 1] : NULL;
        if (last && by_place(last, &blocks.items[i]) == 0)
            last->evidence = TRW_MAX(last->evidence, blocks.items[i].evidence);
        else
            blocks.items[kept++] = blocks.items[i];
    }
    blocks.count = kept;
    return blocks;
}
