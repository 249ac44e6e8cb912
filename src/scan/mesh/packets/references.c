#include "scan/mesh/packets/references.h"

#include <stdlib.h>

enum {
    JUDGED_REFERENCES = 24,
    JUDGED_ELEMENTS = 32,
    MAX_RECORD_ROWS = 4,
    MATRIX_ROWS = 4,
    NOISE = 256,          // the roughness of noise
    AGREEMENT = 256,      // for each reference that is judged
    GUESSES_PER_UNIT = 5, // the first two assume an origin, and the next two derive one
    AFTER_CHAIN = 2,      // of those
    MAX_PADDING_ROWS = 16,
    MIN_SEARCHED_REFERENCES = 4,
    MAX_FAILED_SEARCHES = 3,
    QUICK_REFERENCES = 12,   // that every load address is tried with
    POOR_COST = NOISE / 4,   // for each reference; then the load address is searched for
    FARTHEST_DATA = 4 << 20, // that counts as a part of the chain
};

static int64_t target_of(trw_chain_addressing how, const trw_vif_upload *upload)
{
    int64_t place = trw_dma_resolve(how.addressing, upload->tag_address);
    return how.is_from_tag ? place + (int64_t)upload->tag_offset : place;
}

static bool is_possible(const trw_window *window, const trw_chain *chain, int64_t place,
                        uint32_t size)
{
    return place >= 0 && trw_fits((uint64_t)place, size, window->source.size) &&
           ((uint64_t)place >= chain->end || (uint64_t)place + size <= chain->first_tag);
}

static unsigned bit_length(uint32_t value)
{
    return value ? 32 - (unsigned)__builtin_clz(value) : 0;
}

static size_t element_size(const trw_vif_command *unpack)
{
    return unpack->bits == 5 ? 2 : (size_t)unpack->lane_count * unpack->bits / 8;
}

// The share of their bits, out of NOISE, in which elements differ from those `distance` before
// them. The right bytes change gently when read with the right stride.
static int roughness_of(const uint8_t *data, const trw_vif_command *unpack, size_t count,
                        size_t distance)
{
    size_t size = unpack->bits == 5 ? 2 : unpack->bits / 8U;
    size_t first = distance * element_size(unpack);
    size_t end = count * element_size(unpack);
    unsigned shift = 32 - 8 * (unsigned)size;
    size_t bits = 0;
    for (size_t at = first; at < end; at += size) {
        uint32_t value = (uint32_t)trw_number_at(data + at, size, false);
        uint32_t before = (uint32_t)trw_number_at(data + at - first, size, false);
        uint32_t change = (value - before) << shift;
        bits += bit_length(TRW_MIN(change, 0 - change) >> shift);
    }
    return (int)(NOISE * bits / (8 * (end - first)));
}

// How much more the values jump at an array's two ends than just within them. Other arrays' bytes
// are smooth too, but only the right place has both jumps.
static int edge_contrast(trw_window *window, int64_t place, const trw_vif_command *unpack,
                         size_t record_rows)
{
    size_t record = record_rows * element_size(unpack);
    size_t size = unpack->data_count * element_size(unpack);
    const uint8_t *before = size < 3 * record || place < (int64_t)record
                                ? NULL
                                : trw_peek(window, (uint64_t)place - record, size + 2 * record);
    if (!before)
        return 0;
    size_t count = 2 * record_rows;
    return roughness_of(before, unpack, count, record_rows) +
           roughness_of(before + size, unpack, count, record_rows) -
           roughness_of(before + record, unpack, count, record_rows) -
           roughness_of(before + size - record, unpack, count, record_rows);
}

static int cost_at(trw_window *window, int64_t place, const trw_vif_command *unpack)
{
    const uint8_t *data = trw_peek(window, (uint64_t)place, unpack->size);
    size_t count = TRW_MIN(unpack->data_count, JUDGED_ELEMENTS);
    size_t size = count * element_size(unpack);
    // Zeros change gently too, and prove nothing.
    if (!data || count < 2 || (data[0] == 0 && memcmp(data, data + 1, size - 1) == 0))
        return NOISE;
    int least = NOISE;
    size_t record_rows = 1;
    for (size_t rows = 1; rows <= MAX_RECORD_ROWS && rows < count; rows++) {
        int roughness = roughness_of(data, unpack, count, rows);
        record_rows = roughness < least - least / 4 ? rows : record_rows;
        least = TRW_MIN(least, roughness);
    }
    return least - edge_contrast(window, place, unpack, record_rows);
}

static int64_t cost_of(trw_window *window, const trw_chain *chain, trw_chain_addressing how)
{
    int64_t cost = 0;
    unsigned judged = 0;
    int64_t last = -1;
    uint32_t last_size = 0;
    for (size_t i = 0; i < chain->uploads.count; i++) {
        const trw_vif_upload *upload = &chain->uploads.items[i];
        if (!upload->is_reference)
            continue;
        int64_t place = target_of(how, upload);
        bool overlaps = place > last && place < last + last_size / 2;
        if (overlaps || !is_possible(window, chain, place, upload->command.size))
            cost += 4 * NOISE;
        else if (judged < JUDGED_REFERENCES)
            cost += cost_at(window, place, &upload->command);
        judged++;
        last = place;
        last_size = upload->command.size;
    }
    return cost;
}

static size_t list_guesses(const trw_scan_request *request, const trw_chain *chain,
                           trw_chain_addressing *guesses)
{
    size_t count = 0;
    for (uint32_t unit = 1; unit <= TRW_QUADWORD; unit *= TRW_QUADWORD) {
        int64_t lowest = INT64_MAX;
        int64_t highest = 0;
        for (size_t i = 0; i < chain->uploads.count; i++) {
            const trw_vif_upload *upload = &chain->uploads.items[i];
            int64_t start = (int64_t)unit * upload->tag_address;
            int64_t end = start + (int64_t)trw_align_up(upload->command.size, TRW_QUADWORD);
            lowest = upload->is_reference ? TRW_MIN(lowest, start) : lowest;
            highest = upload->is_reference ? TRW_MAX(highest, end) : highest;
        }
        // Whatever the origin is, the data often lies right after the chain, or right before it.
        const int64_t origins[] = {(int64_t)chain->first_tag, (int64_t)request->offset,
                                   (int64_t)chain->end - lowest,
                                   (int64_t)chain->first_tag - highest};
        for (size_t i = 0; i < TRW_COUNT(origins); i++)
            guesses[count++] = (trw_chain_addressing){{origins[i], unit, UINT32_MAX}, false};
        guesses[count++] = (trw_chain_addressing){{0, unit, UINT32_MAX}, true};
    }
    guesses[count++] = (trw_chain_addressing){TRW_DMA_IN_RAM, false};
    return count;
}

static trw_chain_addressing best_guess(trw_window *window, const trw_scan_request *request,
                                       const trw_chain *chain, size_t reference_count,
                                       bool *is_sure)
{
    trw_chain_addressing guesses[2 * GUESSES_PER_UNIT + 1];
    size_t count = list_guesses(request, chain, guesses);
    int64_t agreement = AGREEMENT * (int64_t)TRW_MIN(reference_count, JUDGED_REFERENCES);
    size_t best = 0;
    bool is_confirmed = false;
    int64_t least = INT64_MAX;
    for (size_t i = 0; i < count; i++) {
        int64_t own_cost = cost_of(window, chain, guesses[i]);
        int64_t cost = own_cost;
        // Two ways of guessing that give the same answer confirm each other.
        for (size_t other = i + 1; other + 1 < count; other++) {
            if (other % GUESSES_PER_UNIT > 1 && !guesses[i].is_from_tag &&
                !guesses[other].is_from_tag &&
                guesses[i].addressing.origin == guesses[other].addressing.origin &&
                guesses[i].addressing.unit == guesses[other].addressing.unit)
                cost -= agreement;
        }
        cost -= request->is_ram && i + 1 == count ? agreement : 0;
        // An origin that was worked out from the addresses always fits the file. An assumed one
        // fits only if it is right, or by luck.
        cost -= i % GUESSES_PER_UNIT < AFTER_CHAIN && i + 1 < count ? agreement / 12 : 0;
        if (cost < least) {
            least = cost;
            best = i;
            is_confirmed = own_cost - cost >= agreement;
        }
    }
    // Or padding lies between the chain and its data.
    trw_chain_addressing found = guesses[best];
    for (size_t i = AFTER_CHAIN; !is_confirmed && i < 2 * GUESSES_PER_UNIT; i += GUESSES_PER_UNIT) {
        trw_chain_addressing moved = guesses[i];
        for (size_t rows = 0; rows < MAX_PADDING_ROWS; rows++) {
            moved.addressing.origin += TRW_QUADWORD;
            int64_t cost = cost_of(window, chain, moved) + NOISE + agreement / 8;
            found = cost < least ? moved : found;
            least = TRW_MIN(least, cost);
        }
    }
    *is_sure = is_confirmed;
    return found;
}

static bool is_matrix(const trw_vif_upload *upload)
{
    return upload->command.size == MATRIX_ROWS * TRW_QUADWORD &&
           upload->command.row_count == MATRIX_ROWS;
}

static size_t count_references(const trw_chain *chain)
{
    size_t count = 0;
    for (size_t i = 0; i < chain->uploads.count; i++)
        count += chain->uploads.items[i].is_reference && !is_matrix(&chain->uploads.items[i]);
    return count;
}

// Nearly all wrong origins are given up after two arrays.
static int contrast_from(trw_window *window, const trw_chain *chain, trw_chain_addressing how,
                         const trw_vif_upload *const *judged, size_t count)
{
    int sum = 0;
    for (size_t i = 0; i < count && sum >= ((int)i - 1) * NOISE / 8; i++) {
        int64_t target = target_of(how, judged[i]);
        if (!is_possible(window, chain, target, judged[i]->command.size))
            return 0;
        sum += edge_contrast(window, target, &judged[i]->command, 1);
    }
    return sum;
}

// Tries each origin that puts the data near the chain, for the one at which every array starts and
// ends with a jump in its values. Gives its cost.
static int64_t search_load_address(trw_window *window, const trw_chain *chain,
                                   trw_chain_addressing *found)
{
    const trw_vif_upload *judged[QUICK_REFERENCES];
    size_t count = 0;
    trw_chain_addressing how = {{0, 1, UINT32_MAX}, false};
    for (size_t i = 0; i < chain->uploads.count && count < QUICK_REFERENCES; i++) {
        const trw_vif_upload *upload = &chain->uploads.items[i];
        if (upload->is_reference && upload->command.data_count > MATRIX_ROWS) {
            judged[count++] = upload;
            how.addressing.unit =
                upload->tag_address % TRW_QUADWORD ? TRW_QUADWORD : how.addressing.unit;
        }
    }
    int64_t least = INT64_MAX;
    int most = 0;
    uint64_t end = count < MIN_SEARCHED_REFERENCES
                       ? 0
                       : TRW_MIN(chain->end + FARTHEST_DATA, window->source.size);
    uint64_t first =
        chain->first_tag - TRW_MIN(chain->first_tag / TRW_QUADWORD * TRW_QUADWORD, FARTHEST_DATA);
    // The data is aligned as the chain is, or as the file is.
    for (uint64_t at = first; at < end; at += TRW_QUADWORD) {
        for (uint64_t back = 0; back <= (first % TRW_QUADWORD != 0); back++) {
            how.addressing.origin = (int64_t)(at - back * (first % TRW_QUADWORD)) -
                                    (int64_t)how.addressing.unit * judged[0]->tag_address;
            int contrast = contrast_from(window, chain, how, judged, count);
            if (4 * contrast <= 3 * most || contrast < (int)count * NOISE / 8)
                continue;
            most = TRW_MAX(most, contrast);
            int64_t cost = cost_of(window, chain, how);
            *found = cost < least ? how : *found;
            least = TRW_MIN(least, cost);
        }
    }
    return least;
}

trw_chain_addressing trw_guess_addressing(trw_window *window, const trw_scan_request *request,
                                          const trw_chain *chain, trw_load_addresses *known)
{
    size_t reference_count = count_references(chain);
    if (reference_count == 0)
        return (trw_chain_addressing){0};
    bool is_sure;
    trw_chain_addressing best = best_guess(window, request, chain, reference_count, &is_sure);
    if (is_sure || request->version < 2)
        return best;
    int64_t least = cost_of(window, chain, best);
    int64_t poor = POOR_COST * (int64_t)TRW_MIN(reference_count, JUDGED_REFERENCES);
    for (size_t i = 0; i < known->count; i++) {
        trw_chain_addressing own = {known->items[i], false};
        int64_t cost = cost_of(window, chain, own);
        best = cost < least ? own : best;
        least = TRW_MIN(least, cost);
    }
    if (least < poor || chain->evidence < TRW_STRONG_CHAIN ||
        reference_count < MIN_SEARCHED_REFERENCES || known->count == TRW_MAX_LOAD_ADDRESSES ||
        known->failed_searches == MAX_FAILED_SEARCHES)
        return best;
    trw_chain_addressing found = best;
    if (search_load_address(window, chain, &found) >= least - poor / 2) {
        known->failed_searches++;
        return best;
    }
    known->items[known->count++] = found.addressing;
    return found;
}

void trw_resolve_references(trw_window *window, trw_chain *chain, trw_chain_addressing how)
{
    // Where nothing else is referred to, matrices are yet to be worked out by the game.
    if (count_references(chain) == 0) {
        for (size_t i = 0; i < chain->uploads.count; i++)
            chain->uploads.items[i].is_unresolved = chain->uploads.items[i].is_reference;
        return;
    }
    uint64_t data_size = 0;
    uint64_t data_start = UINT64_MAX;
    uint64_t data_end = chain->end;
    for (size_t i = 0; i < chain->uploads.count; i++) {
        trw_vif_upload *upload = &chain->uploads.items[i];
        if (!upload->is_reference)
            continue;
        int64_t place = target_of(how, upload);
        upload->is_unresolved = !is_possible(window, chain, place, upload->command.size);
        upload->offset = (uint64_t)place;
        uint64_t size = trw_align_up(upload->command.size, TRW_QUADWORD);
        data_size += size;
        if (!upload->is_unresolved) {
            data_start = TRW_MIN(data_start, upload->offset);
            data_end = TRW_MAX(data_end, upload->offset + size);
        }
    }
    // Other chains may lie between this one and its data.
    if (data_start <= chain->end + TRW_QUADWORD &&
        data_end - chain->end <= TRW_MIN(data_size + data_size / 8, FARTHEST_DATA))
        chain->data_end = TRW_MIN(data_end, window->source.size);
}
