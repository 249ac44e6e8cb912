#include "scan/streams/seek.h"

#include <string.h>

#include "base/vector.h"
#include "codec/lz/refpack.h"
#include "scan/signature.h"
#include "scan/streams/look.h"
#include "scan/streams/sizes.h"
#include "scan/streams/trial.h"

enum {
    BLOCK = 128,
    FURTHER_ON = 2048, // where a second look is taken, as long runs of literals keep their records
    MOST_TRIALS = 20,
    CROWD_GAP = 256,
    LEAST_LONE_SIZE = 1024,
};

static bool is_wanted(void *context, const trw_stream_kind *kind)
{
    (void)context;
    (void)kind;
    return true;
}

// Chance gives so many lone sizes that the larger ones count only where they are aligned.
static bool follows_one_size(const uint8_t *data, size_t at)
{
    uint32_t last = trw_word_before(data + at, 0);
    return last >= LEAST_LONE_SIZE && last < (at % 4 ? 1U << 20 : 4U << 20);
}

// Whether what follows looks like a stream for as far as its sizes say that it must go.
static bool stays_like_a_stream(const uint8_t *start)
{
    uint32_t least =
        trw_least_size_before(start) / (trw_are_two_sizes(start, 0) ? 1 : TRW_HIGHEST_RATIO);
    unsigned misses = trw_glance_at(start + 32, 96) == TRW_LIKE_RECORDS ? 2 : 0;
    for (size_t at = 2 * TRW_LOOK_SIZE;
         at + 2 * TRW_LOOK_SIZE <= TRW_MIN(least, TRW_TRIAL_SIZE) && misses < 2;
         at += 2 * TRW_LOOK_SIZE)
        misses += trw_glance_at(start + at, TRW_LOOK_SIZE) == TRW_LIKE_RECORDS;
    return misses < 2;
}

_Static_assert(TRW_LEAST_STATED == 1 << 8 && TRW_MOST_STATED < 1 << 24, "as find_sizes takes them");

// Sets a bit for each of some places that a possible size lies just before.
static uint64_t find_sizes(const uint8_t *at, unsigned count)
{
    uint64_t found = 0;
    for (unsigned i = 0; i < count; i += sizeof(trw_u8x16)) {
        trw_u8x16 is_small = (trw_u8x16)(trw_load_16(at + i - 1) == 0);
        trw_u8x16 middle = trw_load_16(at + i - 2) | trw_load_16(at + i - 3);
        found |= (uint64_t)trw_nonzero_lanes(is_small & middle) << i;
    }
    return found;
}

// Where sizes are everywhere they say nothing, so a crowd of them gets only so many trials.
typedef struct crowd {
    size_t last;
    unsigned count;
} crowd;

typedef struct slice {
    const uint8_t *data;
    uint32_t *places;
    size_t count;
    crowd before_literals, two_sizes, others;
} slice;

static bool take_trial(crowd *own, size_t at)
{
    own->count = at - own->last < CROWD_GAP ? own->count + 1 : 1;
    own->last = at;
    return own->count <= MOST_TRIALS;
}

static bool opens_sector(size_t at)
{
    return trw_may_open_sector(at) && at % 4 == 0;
}

static bool may_start_at(slice *own, size_t at, trw_look block)
{
    const uint8_t *start = own->data + at;
    if (at % TRW_STREAM_SECTOR == 0 && trw_try_bare_kinds(start, is_wanted, NULL))
        return true;
    bool is_first = opens_sector(at);
    bool has_two_sizes = trw_are_two_sizes(start, 0);
    if (block == TRW_LIKE_RECORDS)
        return (is_first || (has_two_sizes && take_trial(&own->before_literals, at))) &&
               trw_try_bare_kinds(start, is_wanted, NULL);
    bool is_possible = block == TRW_LIKE_A_STREAM &&
                       (follows_one_size(own->data, at) || trw_follows_two_sizes(start));
    if (!is_first && !has_two_sizes && !is_possible)
        return false;
    bool may_be_lzss = stays_like_a_stream(start);
    if (!is_first && !take_trial(!may_be_lzss    ? &own->before_literals
                                 : has_two_sizes ? &own->two_sizes
                                                 : &own->others,
                                 at))
        return false;
    return trw_try_signed_kinds(start, is_wanted, NULL) ||
           trw_try_bare_kinds(start, is_wanted, NULL) ||
           (may_be_lzss &&
            trw_try_lzss(start, is_first || trw_follows_two_sizes(start), is_wanted, NULL));
}

// A bit for each of 64 places that is worth a glance: those after a size that may stand alone, or
// after two; and those that open a sector. `before` has the sizes of the 64 places before them.
static uint64_t find_starts(const uint8_t *data, size_t first, uint64_t sizes, uint64_t before)
{
    uint64_t after_pair = sizes & (sizes << 4 | before >> 60);
    uint64_t pairs_before = before & before << 4;
    uint64_t starts =
        after_pair | after_pair << 4 | after_pair << 8 | pairs_before >> 60 | pairs_before >> 56;
    for (uint64_t lone = sizes & ~starts; lone; lone &= lone - 1)
        starts |= follows_one_size(data, first + (size_t)__builtin_ctzll(lone)) ? lone & -lone : 0;
    if (first % TRW_STREAM_SECTOR != 0)
        return starts;
    uint64_t near = sizes;
    for (unsigned shift = 4; shift < TRW_SIZES_BEFORE; shift += 4)
        near |= sizes << shift | before >> (64 - shift);
    return starts | (near & 0x11110) | 1;
}

static void try_starts(slice *own, size_t first, uint64_t starts, trw_look look)
{
    for (; starts; starts &= starts - 1) {
        size_t at = first + (size_t)__builtin_ctzll(starts);
        if (may_start_at(own, at, look))
            own->places[own->count++] = (uint32_t)at;
    }
}

static void seek_after_sizes(slice *own, size_t size)
{
    uint64_t before = find_sizes(own->data - TRW_SIZES_BEFORE, TRW_SIZES_BEFORE)
                      << (64 - TRW_SIZES_BEFORE);
    for (size_t start = 0; start < size; start += BLOCK) {
        const uint8_t *block = own->data + start;
        uint64_t low = find_sizes(block, 64), high = find_sizes(block + 64, 64);
        uint64_t earlier = before;
        before = high;
        // Where sizes are few, they rule out more than a glance does, and sooner.
        uint64_t sizes = low | high, rest = sizes & (sizes - 1);
        if (!(rest & (rest - 1)) && !find_starts(own->data, start, low, earlier) &&
            !find_starts(own->data, start + 64, high, low))
            continue;
        trw_look look = trw_glance_at(block + BLOCK, TRW_LOOK_SIZE);
        if (look == TRW_LIKE_RECORDS &&
            trw_glance_at(block + FURTHER_ON, TRW_LOOK_SIZE) != TRW_LIKE_A_STREAM)
            continue;
        try_starts(own, start, find_starts(own->data, start, low, earlier), look);
        try_starts(own, start + 64, find_starts(own->data, start + 64, high, low), look);
    }
}

size_t trw_seek_streams(const uint8_t *data, size_t size, uint32_t *places)
{
    trw_signatures set = {0};
    trw_signatures_add(&set, (trw_signature){0x0078, 0x20FF});
    trw_signatures_add(&set, (trw_signature){0x088B1F, 0xE0FFFFFF});
    trw_signatures_add(&set, (trw_signature){TRW_REFPACK_MAGIC, TRW_REFPACK_MAGIC_MASK});
    size_t hits = trw_seekers()[0](&set, data, (size_t)trw_align_up(size, TRW_SEEK_STEP), places);
    slice own = {data, .places = places};
    for (size_t i = 0; i < hits; i++) {
        if (trw_try_signed_kinds(data + places[i], is_wanted, NULL))
            places[own.count++] = places[i];
    }
    seek_after_sizes(&own, size);
    return own.count;
}
