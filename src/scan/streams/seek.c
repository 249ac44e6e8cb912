#include "scan/streams/seek.h"

#include "base/vector.h"
#include "codec/lz/refpack.h"
#include "scan/signature.h"
#include "scan/streams/sizes.h"
#include "scan/streams/trial.h"

enum {
    BLOCK = 128,
    JUDGED = 256,
    RECORD_SIZES = 48, // a multiple of the usual ones
    SECTOR = 2048,
};

static bool is_wanted(void *context, const trw_stream_kind *kind)
{
    (void)context;
    (void)kind;
    return true;
}

// Sums the counts of every fourth byte.
static uint32_t fold(trw_u8x16 counts)
{
    trw_u32x4 words = (trw_u32x4)counts;
    return words[0] + words[1] + words[2] + words[3];
}

// Tables, code and arrays have records, so their bytes repeat at a distance and their zeros keep to
// some places in a word. They are full of what passes for sizes. A stream has no such beat.
static bool has_records(const uint8_t *at)
{
    trw_u8x16 repeats = {0};
    trw_u8x16 zeros = {0};
    for (size_t i = 0; i < JUDGED; i += sizeof(trw_u8x16)) {
        trw_u8x16 own;
        trw_u8x16 later;
        memcpy(&own, at + i, sizeof own);
        memcpy(&later, at + i + RECORD_SIZES, sizeof later);
        repeats -= (trw_u8x16)(own == later);
        zeros -= (trw_u8x16)(own == 0);
    }
    uint32_t repeats_by_place = fold(repeats);
    uint32_t zeros_by_place = fold(zeros);
    unsigned repeat_count = 0;
    unsigned fewest = JUDGED;
    unsigned most = 0;
    for (unsigned shift = 0; shift < 32; shift += 8) {
        repeat_count += repeats_by_place >> shift & 0xFF;
        fewest = TRW_MIN(fewest, zeros_by_place >> shift & 0xFF);
        most = TRW_MAX(most, zeros_by_place >> shift & 0xFF);
    }
    return repeat_count > JUDGED / 4 || most > 2 * fewest + 10;
}

// Chance gives so many lone sizes that the larger ones count only where they are aligned.
static bool follows_a_size(const uint8_t *data, size_t at)
{
    uint32_t last = trw_word_before(data + at, 0);
    uint32_t most = at % 4 ? 1 << 20 : 4 << 20;
    return (last >= TRW_LEAST_STATED && last < most) || trw_follows_two_sizes(data + at);
}

// Sets a bit for each of 64 places that a possible size lies just before.
static uint64_t find_sizes(const uint8_t *at)
{
    const uint64_t low_bits = 0x7F7F7F7F7F7F7F7F;
    uint64_t found = 0;
    for (unsigned i = 0; i < 64; i += 8) {
        uint64_t tops = trw_le64(at + i - 1);
        for (uint64_t zeros = ~(((tops & low_bits) + low_bits) | tops | low_bits); zeros;
             zeros &= zeros - 1) {
            unsigned place = i + (unsigned)__builtin_ctzll(zeros) / 8;
            found |= (uint64_t)trw_may_be_a_size(trw_word_before(at + place, 0)) << place;
        }
    }
    return found;
}

static size_t seek_after_sizes(const uint8_t *data, size_t start, uint32_t *places)
{
    size_t count = 0;
    uint64_t before = find_sizes(data + start - 64);
    for (size_t half = start; half < start + BLOCK; half += 64) {
        uint64_t sizes = find_sizes(data + half);
        uint64_t near = sizes;
        for (unsigned shift = 4; shift < TRW_SIZES_BEFORE; shift += 4)
            near |= sizes << shift | before >> (64 - shift);
        before = sizes;
        for (near |= half % SECTOR == 0; near; near &= near - 1) {
            size_t at = half + (size_t)__builtin_ctzll(near);
            bool opens_sector = at % SECTOR <= TRW_SIZES_BEFORE && at % 4 == 0;
            if ((opens_sector || follows_a_size(data, at)) &&
                (trw_try_signed_kinds(data + at, is_wanted, NULL) ||
                 trw_try_bare_kinds(data + at, is_wanted, NULL)))
                places[count++] = (uint32_t)at;
        }
    }
    return count;
}

size_t trw_seek_streams(const uint8_t *data, size_t size, uint32_t *places)
{
    trw_signatures set = {0};
    trw_signatures_add(&set, (trw_signature){0x0078, 0x20FF});
    trw_signatures_add(&set, (trw_signature){0x088B1F, 0xE0FFFFFF});
    trw_signatures_add(&set, (trw_signature){TRW_REFPACK_MAGIC, TRW_REFPACK_MAGIC_MASK});
    size_t hits = trw_seekers()[0](&set, data, (size_t)trw_align_up(size, TRW_SEEK_STEP), places);
    size_t count = 0;
    for (size_t i = 0; i < hits; i++) {
        if (trw_try_signed_kinds(data + places[i], is_wanted, NULL))
            places[count++] = places[i];
    }
    for (size_t start = 0; start < size; start += BLOCK) {
        bool may_hold_sizes = start % SECTOR == 0 ||
                              memchr(data + start - TRW_SIZES_BEFORE, 0, BLOCK + TRW_SIZES_BEFORE);
        if (may_hold_sizes && !has_records(data + start + BLOCK))
            count += seek_after_sizes(data, start, places + count);
    }
    return count;
}
