#include "scan/mesh/packets/references.h"

#include "scan/mesh/packets/array_fit.h"
#include "scan/mesh/packets/load_address.h"

enum {
    JUDGED_REFERENCES = 24,
    MATRIX_ROWS = 4,
    AGREEMENT = 256,      // for each reference that is judged
    GUESSES_PER_UNIT = 5, // the first two assume an origin, and the next two derive one
    AFTER_CHAIN = 2,      // of those
    MAX_PADDING_ROWS = 16,
    MAX_FAILED_SEARCHES = 3,
    CLEAR_GAIN = TRW_NOISE_COST / 8, // for each reference, of a load address over a guess
};

static int64_t target_of(trw_chain_addressing how, const trw_vif_upload *upload)
{
    int64_t place = trw_dma_resolve(how.addressing, upload->tag_address);
    return how.is_from_tag ? place + (int64_t)upload->tag_offset : place;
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
        if (overlaps || !trw_may_lie_at(window, chain, place, upload->command.size))
            cost += TRW_IMPOSSIBLE_COST;
        else if (judged < JUDGED_REFERENCES)
            cost += trw_cost_at(window, place, &upload->command);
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
            int64_t cost = cost_of(window, chain, moved) + TRW_NOISE_COST + agreement / 8;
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
    int64_t clear = least - CLEAR_GAIN * (int64_t)TRW_MIN(reference_count, JUDGED_REFERENCES);
    for (size_t i = 0; i < known->count; i++) {
        trw_chain_addressing own = {known->items[i], false};
        int64_t cost = cost_of(window, chain, own);
        best = cost < least ? own : best;
        least = TRW_MIN(least, cost);
    }
    if (least < TRW_MAX(clear, 0) || chain->evidence < TRW_STRONG_CHAIN ||
        reference_count < TRW_FEWEST_SOUGHT_ARRAYS || known->count == TRW_MAX_LOAD_ADDRESSES ||
        known->failed_searches == MAX_FAILED_SEARCHES)
        return best;
    trw_chain_addressing found = {.is_from_tag = false};
    if (!trw_seek_load_address(window, chain, &found.addressing) ||
        cost_of(window, chain, found) >= clear) {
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
        upload->is_unresolved = !trw_may_lie_at(window, chain, place, upload->command.size);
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
        data_end - chain->end <= TRW_MIN(data_size + data_size / 8, TRW_FARTHEST_DATA))
        chain->data_end = TRW_MIN(data_end, window->source.size);
}
