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
    FARTHEST_DATA = 4 << 20, // that counts as a part of the chain
};

typedef struct guess {
    trw_dma_addressing addressing;
    bool is_from_tag; // each address counts from its own tag
} guess;

static int64_t target_of(guess how, const trw_vif_upload *upload)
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
    unsigned length = 0;
    for (; value; value >>= 1)
        length++;
    return length;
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

static int64_t cost_of(trw_window *window, const trw_chain *chain, guess how)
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

static size_t list_guesses(const trw_scan_request *request, const trw_chain *chain, guess *guesses)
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
            guesses[count++] = (guess){{origins[i], unit, UINT32_MAX}, false};
        guesses[count++] = (guess){{0, unit, UINT32_MAX}, true};
    }
    guesses[count++] = (guess){TRW_DMA_IN_RAM, false};
    return count;
}

static guess best_guess(trw_window *window, const trw_scan_request *request, const trw_chain *chain,
                        size_t reference_count)
{
    guess guesses[2 * GUESSES_PER_UNIT + 1];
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
    guess found = guesses[best];
    for (size_t i = AFTER_CHAIN; !is_confirmed && i < 2 * GUESSES_PER_UNIT; i += GUESSES_PER_UNIT) {
        guess moved = guesses[i];
        for (size_t rows = 0; rows < MAX_PADDING_ROWS; rows++) {
            moved.addressing.origin += TRW_QUADWORD;
            int64_t cost = cost_of(window, chain, moved) + NOISE + agreement / 8;
            found = cost < least ? moved : found;
            least = TRW_MIN(least, cost);
        }
    }
    return found;
}

static bool is_matrix(const trw_vif_upload *upload)
{
    return upload->command.size == MATRIX_ROWS * TRW_QUADWORD &&
           upload->command.row_count == MATRIX_ROWS;
}

void trw_resolve_references(trw_window *window, const trw_scan_request *request, trw_chain *chain)
{
    size_t reference_count = 0;
    for (size_t i = 0; i < chain->uploads.count; i++)
        reference_count +=
            chain->uploads.items[i].is_reference && !is_matrix(&chain->uploads.items[i]);
    // Where nothing else is referred to, matrices are yet to be worked out by the game.
    for (size_t i = 0; i < chain->uploads.count && reference_count == 0; i++)
        chain->uploads.items[i].is_unresolved = chain->uploads.items[i].is_reference;
    if (reference_count == 0)
        return;
    guess how = best_guess(window, request, chain, reference_count);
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
