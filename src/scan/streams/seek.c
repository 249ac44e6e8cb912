#include "scan/streams/seek.h"

#include <string.h>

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

// Sets a bit for each of some places that a possible size lies just before.
static uint64_t find_sizes(const uint8_t *at, unsigned count)
{
    const uint64_t low_bits = 0x7F7F7F7F7F7F7F7F;
    uint64_t found = 0;
    for (unsigned i = 0; i < count; i += 8) {
        uint64_t tops = trw_le64(at + i - 1);
        for (uint64_t zeros = ~(((tops & low_bits) + low_bits) | tops | low_bits); zeros;
             zeros &= zeros - 1) {
            unsigned place = i + (unsigned)__builtin_ctzll(zeros) / 8;
            found |= (uint64_t)trw_may_be_a_size(trw_word_before(at + place, 0)) << place;
        }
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

static bool may_start_at(slice *own, size_t at, trw_look block)
{
    const uint8_t *start = own->data + at;
    if (at % TRW_STREAM_SECTOR == 0 && trw_try_bare_kinds(start, is_wanted, NULL))
        return true;
    bool opens_sector = (at - 1) % TRW_STREAM_SECTOR < TRW_SIZES_BEFORE && at % 4 == 0;
    bool has_two_sizes = trw_are_two_sizes(start, 0);
    if (block == TRW_LIKE_RECORDS)
        return (opens_sector || (has_two_sizes && take_trial(&own->before_literals, at))) &&
               trw_try_bare_kinds(start, is_wanted, NULL);
    bool is_possible = block == TRW_LIKE_A_STREAM &&
                       (follows_one_size(own->data, at) || trw_follows_two_sizes(start));
    if (!opens_sector && !has_two_sizes && !is_possible)
        return false;
    bool may_be_lzss = stays_like_a_stream(start);
    if (!opens_sector && !take_trial(!may_be_lzss    ? &own->before_literals
                                     : has_two_sizes ? &own->two_sizes
                                                     : &own->others,
                                     at))
        return false;
    return trw_try_signed_kinds(start, is_wanted, NULL) ||
           trw_try_bare_kinds(start, is_wanted, NULL) ||
           (may_be_lzss &&
            trw_try_lzss(start, opens_sector || trw_follows_two_sizes(start), is_wanted, NULL));
}

static void seek_after_sizes(slice *own, size_t start)
{
    const uint8_t *block = own->data + start;
    trw_look first = trw_glance_at(block + BLOCK, TRW_LOOK_SIZE);
    if (first == TRW_LIKE_RECORDS &&
        trw_glance_at(block + FURTHER_ON, TRW_LOOK_SIZE) != TRW_LIKE_A_STREAM)
        return;
    uint64_t before = find_sizes(block - TRW_SIZES_BEFORE, TRW_SIZES_BEFORE)
                      << (64 - TRW_SIZES_BEFORE);
    for (size_t half = start; half < start + BLOCK; half += 64) {
        uint64_t sizes = find_sizes(own->data + half, 64);
        uint64_t near = sizes;
        for (unsigned shift = 4; shift < TRW_SIZES_BEFORE; shift += 4)
            near |= sizes << shift | before >> (64 - shift);
        before = sizes;
        for (near |= half % TRW_STREAM_SECTOR == 0; near; near &= near - 1) {
            size_t at = half + (size_t)__builtin_ctzll(near);
            if (may_start_at(own, at, first))
                own->places[own->count++] = (uint32_t)at;
        }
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
    for (size_t start = 0; start < size; start += BLOCK) {
        if (start % TRW_STREAM_SECTOR == 0 ||
            memchr(data + start - TRW_SIZES_BEFORE, 0, BLOCK + TRW_SIZES_BEFORE))
            seek_after_sizes(&own, start);
    }
    return own.count;
}
