#include "scan/mesh/binding/columns.h"

#include "base/endian.h"
#include "base/sort.h"
#include "codec/dma.h"

enum {
    WORD = 4,
    REACH_BEFORE = 256 << 10, // from a table to the first chain
    REACH_AFTER = 64 << 10,
    MAX_BYTES = 1 << 20, // of all stretches
    MAX_ROWS = 1 << 15,
    SEEDS = 3,      // chains from whose pointers a base is guessed
    WITNESSES = 12, // chains on which it is tried
    FEW_CHAINS = 5, // whose pointers must lie at equal steps, or they could be chance
    POINTER_REACH = 64,
    MAX_BASES = 2,
    MAX_MARKERS = 3,
    LONGEST_LEAD = 16 << 10, // from a marker to its chain
    SHORTEST_HEADER = 32,
};

trw_stretches trw_load_stretches(trw_task *task, const trw_source *source, trw_chain_span chains,
                                 uint64_t start, uint64_t end)
{
    trw_stretches stretches = {0};
    uint64_t first = chains.items[0].offset;
    uint64_t left = MAX_BYTES;
    start = TRW_MAX(start, first - TRW_MIN(first, REACH_BEFORE));
    end = TRW_MIN(end, chains.items[chains.count - 1].end + REACH_AFTER);
    for (size_t i = 0; i <= chains.count && trw_ok(task); i++) {
        uint64_t stop = i < chains.count ? chains.items[i].offset : end;
        start += (first - start) % WORD;
        size_t size = start < stop ? (size_t)TRW_MIN(stop - start, left) : 0;
        const uint8_t *bytes = size >= WORD ? trw_source_load(task, source, start, size) : NULL;
        if (bytes)
            trw_append(task, &stretches, (trw_stretch){start, {bytes, size}});
        left -= size;
        start = i < chains.count ? chains.items[i].end : start;
    }
    return stretches;
}

// ---- Where a chain starts depends on how its first commands were taken ----

typedef enum landmark {
    CHAIN_START,
    ALIGNED_START,
    FIRST_BATCH,
    CHAIN_END,
    LANDMARK_COUNT
} landmark;

static uint64_t place_of(const trw_mapped_chain *chain, landmark which)
{
    switch (which) {
    case CHAIN_START:
        return chain->offset;
    case ALIGNED_START:
        return chain->offset / TRW_QUADWORD * TRW_QUADWORD;
    case FIRST_BATCH:
        return chain->batches.items[0];
    default:
        return trw_align_up(chain->end, TRW_QUADWORD);
    }
}

// Whether it is only an earlier landmark again, at some fixed distance, or the next chain's start.
static bool is_repeat(trw_chain_span chains, landmark which)
{
    if (which == CHAIN_END) {
        size_t touching = 0;
        for (size_t i = 1; i < chains.count; i++)
            touching += chains.items[i].offset < chains.items[i - 1].end + 2 * TRW_QUADWORD;
        return 2 * touching >= chains.count;
    }
    for (landmark other = CHAIN_START; other < which; other++) {
        uint64_t distance = place_of(chains.items, which) - place_of(chains.items, other);
        size_t same = 1;
        while (same < chains.count &&
               place_of(&chains.items[same], which) - place_of(&chains.items[same], other) ==
                   distance)
            same++;
        if (same == chains.count)
            return true;
    }
    return false;
}

typedef struct row_search {
    trw_task *task;
    const trw_source *source;
    trw_chain_span chains;
    TRW_LIST(uint32_t) values; // of the words that could be pointers, each once
    trw_map first_places;      // by value, from `origin`
    trw_map last_places;
    uint64_t origin;
    trw_row_sets sets;
} row_search;

static void add_rows(row_search *search, trw_rows rows)
{
    size_t count = rows.list.count;
    if (count < 2 || count > MAX_ROWS ||
        !(rows.bytes = trw_new(search->task, uint8_t, count * 2 * TRW_ROW_REACH)))
        return;
    trw_task scratch = trw_task_begin(search->task);
    trw_window window = trw_window_on(&scratch, search->source, search->source->size);
    for (size_t i = 0; i < count; i++)
        trw_peek_padded(&window, (int64_t)rows.list.items[i].anchor - TRW_ROW_REACH,
                        rows.bytes + i * 2 * TRW_ROW_REACH, 2 * TRW_ROW_REACH);
    trw_task_join(search->task, &scratch);
    trw_append(search->task, &search->sets, rows);
}

static void add_rows_at_chains(row_search *search, landmark which)
{
    trw_rows rows = {.kind = TRW_AT_CHAINS, .reach = TRW_ROW_REACH};
    for (size_t i = 0; i < search->chains.count; i++) {
        trw_mapped_chain *chain = &search->chains.items[i];
        if (chain->has_uvs)
            trw_append(search->task, &rows.list, (trw_chain_row){chain, 0, place_of(chain, which)});
    }
    add_rows(search, rows);
}

// A number in the header of each batch, as where one chain draws a whole model.
static void add_rows_at_batches(row_search *search)
{
    trw_rows rows = {.kind = TRW_AT_BATCHES, .reach = POINTER_REACH};
    for (size_t i = 0; i < search->chains.count && rows.list.count <= MAX_ROWS; i++) {
        trw_mapped_chain *chain = &search->chains.items[i];
        for (size_t batch = 0; chain->has_uvs && batch < chain->batches.count; batch++)
            trw_append(search->task, &rows.list,
                       (trw_chain_row){chain, batch, chain->batches.items[batch]});
    }
    add_rows(search, rows);
}

// ---- Markers, for headers that have other data between them and their chains ----

static size_t lead_start(const trw_stretch *stretch)
{
    return stretch->bytes.size > LONGEST_LEAD ? (stretch->bytes.size - LONGEST_LEAD) / WORD * WORD
                                              : 0;
}

// A chain with no room for a header before it shares that of the one before.
static void add_rows_at_markers(row_search *search, const trw_stretches *stretches, uint32_t marker,
                                uint32_t mask)
{
    trw_rows rows = {.kind = TRW_AT_MARKERS, .reach = POINTER_REACH};
    const trw_stretch *next = stretches->items, *end = next + stretches->count;
    uint64_t anchor = UINT64_MAX;
    bool is_ever_apart = false;
    for (size_t i = 0; i < search->chains.count; i++) {
        trw_mapped_chain *chain = &search->chains.items[i];
        for (; next < end && next->offset < chain->offset; next++) {
            anchor = next->bytes.size < SHORTEST_HEADER ? anchor : UINT64_MAX;
            for (size_t at = lead_start(next); at + WORD <= next->bytes.size; at += WORD)
                anchor =
                    (trw_le32(next->bytes.data + at) & mask) == marker ? next->offset + at : anchor;
        }
        if (anchor == UINT64_MAX || !chain->has_uvs)
            continue;
        const trw_chain_row *first = rows.list.items;
        is_ever_apart |= first && chain->offset - anchor != first->chain->offset - first->anchor;
        trw_append(search->task, &rows.list, (trw_chain_row){chain, 0, anchor});
    }
    if (is_ever_apart)
        add_rows(search, rows);
}

typedef struct marker_votes {
    uint32_t value;
    size_t votes;     // stretches that have it just once
    size_t last;      // the last that has it at all, plus 1
    bool was_counted; // there
} marker_votes;

static int by_falling_votes(const void *left, const void *right)
{
    const marker_votes *a = left, *b = right;
    return (a->votes < b->votes) - (a->votes > b->votes);
}

static void seek_markers(row_search *search, const trw_stretches *stretches, uint32_t mask)
{
    TRW_LIST(marker_votes) all = {0};
    trw_map by_value = {0};
    size_t header_count = 0;
    for (size_t i = 0; i < stretches->count && search->chains.count >= FEW_CHAINS; i++) {
        const trw_stretch *own = &stretches->items[i];
        header_count += own->bytes.size >= SHORTEST_HEADER;
        for (size_t at = lead_start(own); at + WORD <= own->bytes.size; at += WORD) {
            uint32_t value = trw_le32(own->bytes.data + at) & mask;
            size_t index = trw_map_add(search->task, &by_value, value, all.count);
            if (index >= all.count &&
                !trw_append(search->task, &all, (marker_votes){.value = value}))
                return;
            marker_votes *known = &all.items[index];
            bool is_first = known->last != i + 1;
            known->votes = known->votes + is_first - (!is_first && known->was_counted);
            known->was_counted = is_first;
            known->last = i + 1;
        }
    }
    size_t kept = 0;
    for (size_t i = 0; i < all.count; i++) {
        if (all.items[i].votes >= FEW_CHAINS - 1 && 2 * all.items[i].votes >= header_count)
            all.items[kept++] = all.items[i];
    }
    trw_sort(all.items, kept, sizeof *all.items, by_falling_votes);
    for (size_t i = 0; i < TRW_MIN(kept, MAX_MARKERS); i++)
        add_rows_at_markers(search, stretches, all.items[i].value, mask);
}

// ---- Pointers, which count bytes or quadwords from an unknown base ----

typedef struct pointing {
    int64_t base;
    uint32_t unit;
    landmark to;
} pointing;

static void list_words(row_search *search, const trw_stretches *stretches)
{
    search->origin = stretches->count ? stretches->items->offset : 0;
    for (size_t i = 0; i < stretches->count; i++) {
        const trw_stretch *own = &stretches->items[i];
        for (size_t at = 0; at + WORD <= own->bytes.size; at += WORD) {
            uint32_t value = trw_le32(own->bytes.data + at);
            size_t place = (size_t)(own->offset - search->origin) + at;
            if (value == 0 || value >> 28 != 0)
                continue;
            if (trw_map_add(search->task, &search->first_places, value, place) == place)
                trw_append(search->task, &search->values, value);
            trw_map_set(search->task, &search->last_places, value, place);
        }
    }
}

static size_t pointer_to(const trw_map *places, pointing way, uint64_t target)
{
    int64_t distance = (int64_t)target - way.base;
    return distance >= 0 && distance % way.unit == 0
               ? trw_map_get(places, (uint64_t)distance / way.unit)
               : TRW_ABSENT;
}

static size_t count_witnesses(const row_search *search, pointing way)
{
    size_t count = TRW_MIN(search->chains.count, WITNESSES);
    size_t misses = 0;
    for (size_t i = 0; i < count && 3 * misses < count; i++) {
        const trw_mapped_chain *chain = &search->chains.items[i * search->chains.count / count];
        misses += pointer_to(&search->first_places, way, place_of(chain, way.to)) == TRW_ABSENT;
    }
    return 3 * misses < count ? count - misses : 0;
}

// The step between most rows that follow each other, or 0.
static uint64_t stride_of(const trw_rows *rows)
{
    const trw_chain_row *items = rows->list.items;
    uint64_t stride = 0;
    size_t lead = 0, votes = 0;
    for (size_t i = 1; i < rows->list.count; i++) {
        uint64_t step = items[i].anchor - items[i - 1].anchor;
        stride = lead == 0 ? step : stride;
        lead = step == stride ? lead + 1 : lead - 1;
    }
    for (size_t i = 1; i < rows->list.count; i++)
        votes += items[i].anchor - items[i - 1].anchor == stride;
    return 2 * votes >= rows->list.count && stride <= TRW_ROW_REACH ? stride : 0;
}

// Meshes that lie end to end are one chain, so a table may point into the middle of it.
static void add_inner_rows(row_search *search, const trw_map *places, pointing way, uint64_t stride,
                           trw_rows *rows)
{
    trw_rows all = *rows;
    memset(&all.list, 0, sizeof all.list);
    for (size_t i = 0; i < rows->list.count; i++) {
        trw_chain_row row = rows->list.items[i];
        const trw_mapped_chain *chain = row.chain;
        trw_append(search->task, &all.list, row);
        for (size_t batch = 1; batch < chain->batches.count; batch++) {
            for (uint64_t lead = 0; lead <= 2 * TRW_QUADWORD; lead += WORD) {
                size_t place = pointer_to(places, way, chain->batches.items[batch] - lead);
                if (place == TRW_ABSENT || search->origin + place != row.anchor + stride)
                    continue;
                row = (trw_chain_row){row.chain, batch, row.anchor + stride};
                trw_append(search->task, &all.list, row);
                break;
            }
        }
    }
    *rows = all;
}

static void add_rows_at_pointers(row_search *search, pointing way)
{
    const trw_map *choices[] = {&search->first_places, &search->last_places};
    uint64_t sums[2] = {0, 0};
    for (size_t turn = 0; turn < TRW_COUNT(choices); turn++) {
        trw_rows rows = {.kind = TRW_AT_POINTERS};
        for (size_t i = 0; i < search->chains.count; i++) {
            trw_mapped_chain *chain = &search->chains.items[i];
            size_t place = pointer_to(choices[turn], way, place_of(chain, way.to));
            if (place == TRW_ABSENT || !chain->has_uvs)
                continue;
            trw_append(search->task, &rows.list, (trw_chain_row){chain, 0, search->origin + place});
            sums[turn] += place;
        }
        uint64_t stride = stride_of(&rows);
        if (sums[turn] == sums[1 - turn] || (stride == 0 && rows.list.count < FEW_CHAINS))
            continue;
        rows.reach = stride ? (size_t)stride - 1 : POINTER_REACH;
        if (stride && way.to != CHAIN_END)
            add_inner_rows(search, choices[turn], way, stride, &rows);
        add_rows(search, rows);
    }
}

static bool is_known(const pointing *ways, size_t count, pointing way)
{
    for (size_t i = 0; i < count; i++) {
        if (ways[i].base == way.base && ways[i].unit == way.unit)
            return true;
    }
    return false;
}

static void seek_pointers(row_search *search, landmark to)
{
    enum { MAX_WAYS = 16 };
    pointing best[MAX_WAYS];
    size_t count = 0, most = 2;
    size_t seeds = TRW_MIN(search->chains.count, SEEDS);
    for (size_t seed = 0; seed < seeds; seed++) {
        uint64_t target = place_of(&search->chains.items[seed * search->chains.count / seeds], to);
        for (size_t i = 0; i < 2 * search->values.count; i++) {
            uint32_t unit = i % 2 ? TRW_QUADWORD : 1, value = search->values.items[i / 2];
            pointing way = {(int64_t)target - (int64_t)value * unit, unit, to};
            size_t witnesses = (unit > 1 || value % WORD == 0) ? count_witnesses(search, way) : 0;
            count = witnesses > most ? 0 : count;
            most = TRW_MAX(most, witnesses);
            if (witnesses == most && count < MAX_WAYS && !is_known(best, count, way))
                best[count++] = way;
        }
    }
    for (size_t i = 0, first = search->sets.count;
         i < count && search->sets.count < first + 2 * MAX_BASES; i++)
        add_rows_at_pointers(search, best[i]);
}

trw_row_sets trw_find_rows(trw_task *task, const trw_source *source, trw_chain_span chains,
                           const trw_stretches *stretches)
{
    row_search search = {task, source, .chains = chains};
    if (chains.count > 1)
        list_words(&search, stretches);
    for (landmark which = CHAIN_START; chains.count > 1 && which < LANDMARK_COUNT; which++) {
        if (is_repeat(chains, which))
            continue;
        if (which != CHAIN_END)
            add_rows_at_chains(&search, which);
        seek_pointers(&search, which);
    }
    add_rows_at_batches(&search);
    seek_markers(&search, stretches, UINT32_MAX);
    seek_markers(&search, stretches, (uint32_t)UINT16_MAX << 16); // flags, beside a size or a count
    return search.sets;
}

uint32_t trw_field_of(const trw_rows *rows, size_t row, int place, unsigned size)
{
    const uint8_t *at = rows->bytes + (2 * row + 1) * TRW_ROW_REACH + place;
    return size == 1 ? *at : size == 2 ? trw_le16(at) : trw_le32(at);
}
