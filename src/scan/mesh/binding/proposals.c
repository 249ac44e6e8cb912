#include "scan/mesh/binding/proposals.h"

#include <stdlib.h>

#include "scan/mesh/binding/weights.h"

enum {
    COMMANDS_SIZE = 48, // and a header, after which come the vertices
    FEW_ROWS = 8,       // in which runs could be chance
};

typedef struct contest {
    trw_task *task;
    const trw_chain_group *group;
    size_t mapped_count; // of the chains that have UVs
    trw_proposals proposals;
    trw_map by_outcome;
    // The one in hand
    trw_proposal own;
    size_t *counts; // for each slot; all zeros between tallies
} contest;

typedef struct tally {
    size_t used; // pictures
    size_t most; // rows that show one of them
    size_t chains, bare, out_of_range;
    size_t repeats;        // of the row before
    size_t inner, changes; // rows within chains, and those of them that differ from the one before
    size_t equal_pairs;    // among all rows
    int32_t highest;
    bool rises; // each picture that is new has a higher number than those before
} tally;

static tally tally_of(const trw_proposal *own, size_t *counts)
{
    tally sum = {.highest = -1, .rises = true};
    const trw_chain_row *rows = own->rows->list.items;
    for (size_t i = 0; i < own->rows->list.count; i++) {
        int32_t slot = own->slots[i];
        bool is_repeat = i > 0 && slot == own->slots[i - 1];
        sum.out_of_range += slot == TRW_OUT_OF_RANGE;
        sum.bare += slot == TRW_NO_PICTURE;
        sum.inner += rows[i].batch > 0;
        sum.changes += rows[i].batch > 0 && !is_repeat;
        if (slot < 0)
            continue;
        sum.chains += rows[i].batch == 0;
        sum.repeats += is_repeat;
        sum.equal_pairs += counts[slot];
        sum.most = TRW_MAX(sum.most, counts[slot] + 1);
        if (counts[slot]++ > 0)
            continue;
        sum.used++;
        sum.rises &= slot > sum.highest;
        sum.highest = TRW_MAX(sum.highest, slot);
    }
    for (size_t i = 0; i < own->rows->list.count; i++)
        counts[TRW_MAX(own->slots[i], 0)] = 0;
    return sum;
}

static float share(size_t part, size_t whole)
{
    return whole ? (float)part / (float)whole : 0;
}

static float weigh_numbers(const contest *work, float bare_evidence)
{
    const trw_rows *rows = work->own.rows;
    size_t count = rows->list.count;
    tally sum = tally_of(&work->own, work->counts);
    if (sum.used < 2)
        return -INFINITY;
    float variety = log2f((float)sum.used);
    float evidence =
        USES_ALL_PICTURES * share(sum.used, work->own.bank->count) / (sum.used == 2 ? 2.0F : 1) +
        DOUBLE_VARIETY * variety +
        HAS_NUMBER_OUT_OF_RANGE * TRW_MIN(10 * share(sum.out_of_range, count), 1) +
        LEAVES_CHAINS_BARE * (1 - share(sum.chains, work->mapped_count));
    if (sum.rises)
        evidence += RISES_BY_FIRST_USE * (variety - 1) +
                    ((size_t)sum.highest < sum.used ? LEAVES_NONE_OUT : 0);
    if (count >= 4 && sum.most + 1 >= count - sum.out_of_range - sum.bare)
        evidence += ALL_BUT_ONE_ALIKE;
    if (sum.bare > 0)
        evidence += HAS_NO_PICTURE + bare_evidence;
    if (rows->kind == TRW_AT_BATCHES)
        return evidence + CHANGES_WITHIN_CHAIN * share(sum.changes, sum.inner);
    float chance = share(2 * sum.equal_pairs, count * (count - 1));
    float beyond = (share(sum.repeats, count - 1) - chance) / (1 - chance);
    return evidence + (count > FEW_ROWS && beyond > 0 ? COMES_IN_RUNS * beyond : 0);
}

// Many fields give the same pictures, as does a number read in 8, 16 or 32 bits.
static uint64_t outcome_of(const trw_proposal *own)
{
    uint64_t hash = 0;
    const trw_mapped_chain *last_chain = NULL;
    int32_t last = 0;
    for (size_t i = 0; i < own->rows->list.count; i++) {
        const trw_chain_row *row = &own->rows->list.items[i];
        int32_t slot = own->slots[i];
        if (slot >= 0 && (row->chain != last_chain || slot != last))
            hash += trw_hash_pair(row->chain->batches.items[row->batch],
                                  (uintptr_t)own->bank->slots[slot].picture);
        last_chain = row->chain;
        last = slot;
    }
    return hash;
}

static void propose(contest *work, float evidence, float bare_evidence)
{
    trw_proposal own = work->own;
    own.evidence = evidence + weigh_numbers(work, bare_evidence);
    if (own.evidence < 0)
        return;
    size_t count = work->proposals.count;
    size_t index = trw_map_add(work->task, &work->by_outcome, outcome_of(&own), count);
    if (index < count && work->proposals.items[index].evidence >= own.evidence)
        return;
    own.slots = trw_copy(work->task, own.slots, own.rows->list.count * sizeof *own.slots);
    if (index < count && own.slots)
        work->proposals.items[index] = own;
    else
        trw_append(work->task, &work->proposals, own);
}

static bool read_column(contest *work, const trw_numbering *numbering, int place, unsigned size)
{
    const trw_rows *rows = work->own.rows;
    size_t spare = (size_t)(MOST_OUT_OF_RANGE * (float)rows->list.count);
    for (size_t i = 0; i < rows->list.count; i++) {
        work->own.slots[i] = trw_slot_for(numbering, trw_field_of(rows, i, place, size), size);
        if (work->own.slots[i] == TRW_OUT_OF_RANGE && spare-- == 0)
            return false;
    }
    return true;
}

// Numbers with gaps, as of materials of which some have no texture, and as many as there are
// pictures.
static bool rank_column(contest *work, int place, unsigned size)
{
    enum { MOST = 256 };
    const trw_rows *rows = work->own.rows;
    int32_t ranks[MOST + 1] = {0};
    size_t count = work->own.bank->count;
    for (size_t i = 0; i < rows->list.count; i++) {
        uint32_t value = trw_field_of(rows, i, place, size);
        if (value >= TRW_MIN(2 * count, MOST))
            return false;
        ranks[value + 1] = 1;
    }
    for (size_t value = 1; value <= MOST; value++)
        ranks[value] += ranks[value - 1];
    for (size_t i = 0; i < rows->list.count; i++)
        work->own.slots[i] = ranks[trw_field_of(rows, i, place, size)];
    return (size_t)ranks[MOST] == count;
}

static size_t count_byte_values(const trw_rows *rows, int place)
{
    bool is_seen[UINT8_MAX + 1] = {0};
    size_t count = 0;
    for (size_t i = 0; i < rows->list.count; i++) {
        count += !is_seen[trw_field_of(rows, i, place, 1)];
        is_seen[trw_field_of(rows, i, place, 1)] = true;
    }
    return count;
}

static bool is_top_of_offset(const trw_rows *rows, int place)
{
    int word = place - (place % 4 + 4) % 4;
    size_t rising = 1;
    while (rising < rows->list.count &&
           trw_field_of(rows, rising, word, 4) > trw_field_of(rows, rising - 1, word, 4))
        rising++;
    return word != place && rising == rows->list.count && count_byte_values(rows, word) > 1;
}

static bool is_like_indices(const trw_rows *rows, int place, unsigned size)
{
    bool are_small = abs(place) < TRW_ROW_REACH - 4;
    for (size_t i = 0; are_small && i < rows->list.count; i++)
        are_small = trw_field_of(rows, i, place, size) <= UINT8_MAX;
    return are_small && count_byte_values(rows, place) > 2;
}

static float weigh_place(const trw_rows *rows, int place, unsigned size)
{
    int64_t lead = (int64_t)(rows->list.items->anchor % 16);
    bool is_beside = rows->kind == TRW_AT_POINTERS && lead + place >= 0 && lead + place < 16;
    bool is_top_of_size = size == 1 && place % 2 != 0 &&
                          count_byte_values(rows, place - 1) > count_byte_values(rows, place);
    bool is_among_indices = is_like_indices(rows, place - (int)size, size) &&
                            is_like_indices(rows, place + (int)size, size);
    return (is_among_indices ? AMONG_INDICES : 0) + (is_top_of_size ? TOP_OF_SIZE : 0) +
           (is_beside ? BESIDE_POINTER : 0) + QUADWORD_AWAY * fabsf((float)place) / 16 +
           (size == 1   ? ONE_BYTE
            : size == 4 ? WHOLE_WORD
                        : 0) +
           (is_top_of_offset(rows, place) ? TOP_OF_OFFSET : 0) +
           (rows->kind == TRW_AT_BATCHES || (rows->kind == TRW_AT_CHAINS && place >= 0)
                ? AMONG_COMMANDS
                : 0);
}

static void propose_columns(contest *work, const trw_numberings *numberings, float evidence)
{
    const trw_rows *rows = work->own.rows;
    int reach = (int)TRW_MIN(rows->reach, TRW_ROW_REACH - 4);
    int most = TRW_MIN(
        reach, rows->kind == TRW_AT_CHAINS || rows->kind == TRW_AT_BATCHES ? COMMANDS_SIZE : reach);
    for (unsigned size = 4; size > 0; size /= 2) {
        for (int place = -reach / (int)size * (int)size; place <= most; place += (int)size) {
            for (size_t i = 0; i < numberings->count; i++) {
                const trw_numbering *numbering = &numberings->items[i];
                if ((size == 4 || !numbering->is_for_words) &&
                    read_column(work, numbering, place, size))
                    propose(work, evidence + weigh_place(rows, place, size) + numbering->evidence,
                            numbering->bare_evidence);
            }
            if (size > 1 && rank_column(work, place, size))
                propose(work, evidence + weigh_place(rows, place, size) + BY_RANK, 0);
        }
    }
}

trw_rows *trw_row_for_each_chain(trw_task *task, trw_chain_span chains)
{
    trw_rows *rows = trw_new(task, trw_rows, 1);
    for (size_t i = 0; rows && i < chains.count; i++) {
        if (chains.items[i].has_uvs)
            trw_append(task, &rows->list, (trw_chain_row){.chain = &chains.items[i]});
    }
    return rows;
}

static void take_rows(contest *work, const trw_rows *rows)
{
    work->own.rows = rows;
    work->own.slots = trw_new(work->task, int32_t, rows->list.count);
}

static void gather_proposals(contest *work)
{
    trw_task *task = work->task;
    const trw_chain_group *group = work->group;
    trw_stretches stretches =
        trw_load_stretches(task, group->source, group->chains, group->start, group->end);
    trw_row_sets sets = trw_find_rows(task, group->source, group->chains, &stretches);
    const trw_rows *in_order = trw_row_for_each_chain(task, group->chains);
    work->mapped_count = in_order ? in_order->list.count : 0;
    for (size_t i = 0; i < group->bank_count && work->mapped_count > 0; i++) {
        const trw_offered_bank *offer = &group->banks[i];
        if (offer->bank.count < 2)
            continue;
        work->own.bank = &offer->bank;
        work->counts = trw_new(task, size_t, offer->bank.count);
        trw_numberings numberings = trw_list_numberings(task, &offer->bank, &stretches);
        for (size_t set = 0; set < sets.count && trw_ok(task); set++) {
            take_rows(work, &sets.items[set]);
            if (trw_ok(task))
                propose_columns(work, &numberings, offer->evidence);
        }
        take_rows(work, in_order);
        if (offer->bank.count != work->mapped_count || !trw_ok(task))
            continue;
        for (size_t row = 0; row < work->mapped_count; row++)
            work->own.slots[row] = (int32_t)row;
        propose(work, offer->evidence + ONLY_IN_ORDER, 0);
    }
}

trw_proposals trw_list_proposals(trw_task *task, const trw_chain_group *group)
{
    contest work = {task, .group = group};
    gather_proposals(&work);
    return work.proposals;
}
