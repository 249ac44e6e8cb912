// A reference's address means a place in RAM only once the game has loaded the file and mended it.
// In the file it counts bytes or quadwords from some origin, which the data itself has to tell.

#include <stdlib.h>

#include "scan/mesh/chain.h"

enum {
    JUDGED_REFERENCES = 12,
    JUDGED_ELEMENTS = 32,
    MOST_RECORD_ROWS = 4,
    MATRIX_ROWS = 4,
    CHANCE = 256,            // the roughness of noise
    AGREEMENT = 96,          // for each reference that is judged
    GUESSES_PER_UNIT = 5,    // the first two assume an origin, and the next two derive one
    FARTHEST_DATA = 4 << 20, // that counts as a part of the chain
};

typedef struct guess {
    trw_dma_addressing addressing;
    bool is_from_tag; // each address counts from its own tag
} guess;

static int64_t place_of(guess how, const trw_upload *upload)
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

// The share of its bits, out of CHANCE, in which each element differs from the one before. The
// right bytes change gently when read with the right stride; so do zeros, which prove nothing.
static unsigned roughness_of(const uint8_t *data, const trw_vif_command *unpack, size_t record_rows)
{
    size_t size = unpack->bits == 5 ? 2 : unpack->bits / 8U;
    size_t lanes = unpack->bits == 5 ? 1 : unpack->lane_count;
    size_t count = TRW_MIN(unpack->data_count, JUDGED_ELEMENTS) * lanes;
    lanes *= record_rows;
    unsigned shift = 32 - 8 * (unsigned)size;
    uint64_t bits = 0;
    uint32_t any = 0;
    for (size_t i = lanes; i < count; i++) {
        uint32_t value = (uint32_t)trw_number_at(data + i * size, size, false);
        uint32_t before = (uint32_t)trw_number_at(data + (i - lanes) * size, size, false);
        uint32_t change = (value - before) << shift;
        bits += bit_length(TRW_MIN(change, 0 - change) >> shift);
        any |= value;
    }
    return any ? (unsigned)(CHANCE * bits / ((count - lanes) * 8 * size)) : CHANCE;
}

static int64_t cost_of(trw_window *window, const trw_chain *chain, guess how)
{
    int64_t cost = 0;
    unsigned judged = 0;
    for (size_t i = 0; i < chain->uploads.count; i++) {
        const trw_upload *upload = &chain->uploads.items[i];
        if (!upload->is_reference)
            continue;
        int64_t place = place_of(how, upload);
        const uint8_t *data = NULL;
        if (!is_possible(window, chain, place, upload->command.size))
            cost += 4 * CHANCE;
        else if (judged < JUDGED_REFERENCES)
            data = trw_look(window, (uint64_t)place, upload->command.size);
        unsigned least = data ? CHANCE : 0;
        for (size_t rows = 1; data && rows <= MOST_RECORD_ROWS; rows++) {
            unsigned roughness = roughness_of(data, &upload->command, rows);
            least = TRW_MIN(least, roughness);
        }
        cost += least;
        judged++;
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
            const trw_upload *upload = &chain->uploads.items[i];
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
    int64_t least = INT64_MAX;
    for (size_t i = 0; i < count; i++) {
        int64_t cost = cost_of(window, chain, guesses[i]);
        // Two ways of guessing that give the same answer bear each other out.
        for (size_t other = i + 1; other + 1 < count; other++) {
            if (other % GUESSES_PER_UNIT > 1 && !guesses[i].is_from_tag &&
                !guesses[other].is_from_tag &&
                guesses[i].addressing.origin == guesses[other].addressing.origin &&
                guesses[i].addressing.unit == guesses[other].addressing.unit)
                cost -= agreement;
        }
        cost -= request->is_ram && i + 1 == count ? agreement : 0;
        if (cost < least) {
            least = cost;
            best = i;
        }
    }
    return guesses[best];
}

static bool is_matrix(const trw_upload *upload)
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
        chain->uploads.items[i].is_lost = chain->uploads.items[i].is_reference;
    if (reference_count == 0)
        return;
    guess how = best_guess(window, request, chain, reference_count);
    uint64_t data_size = 0;
    uint64_t data_end = chain->end;
    for (size_t i = 0; i < chain->uploads.count; i++) {
        trw_upload *upload = &chain->uploads.items[i];
        if (!upload->is_reference)
            continue;
        int64_t place = place_of(how, upload);
        upload->is_lost = !is_possible(window, chain, place, upload->command.size);
        upload->offset = (uint64_t)place;
        uint64_t size = trw_align_up(upload->command.size, TRW_QUADWORD);
        data_size += size;
        data_end = upload->is_lost ? data_end : TRW_MAX(data_end, upload->offset + size);
    }
    if (data_end - chain->end <= TRW_MIN(data_size + data_size / 8, FARTHEST_DATA))
        chain->data_end = TRW_MIN(data_end, window->source.size);
}
