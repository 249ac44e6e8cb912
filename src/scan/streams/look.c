#include "scan/streams/look.h"

#include "base/vector.h"

enum {
    MOST_ZERO_PAIRS = 4,
    SAMPLED_LOOKS = 16,
};

// Sums the counts of every fourth byte.
static uint32_t fold(trw_u8x16 counts)
{
    trw_u32x4 words = (trw_u32x4)counts;
    return words[0] + words[1] + words[2] + words[3];
}

static unsigned sum(trw_u8x16 counts)
{
    uint32_t by_place = fold(counts);
    by_place = (by_place & 0x00FF00FF) + (by_place >> 8 & 0x00FF00FF);
    return (by_place + (by_place >> 16)) & 0xFFFF;
}

// Tables, code and arrays are full of what passes for sizes. But their zeros come in pairs or keep
// to some places in a word, and their bytes repeat from record to record. A stream's do not.
trw_look trw_glance_at(const uint8_t *at, size_t size)
{
    trw_u8x16 zeros = {0};
    trw_u8x16 pairs = {0};
    trw_u8x16 repeats = {0};
    for (size_t i = 0; i < size; i += sizeof(trw_u8x16)) {
        trw_u8x16 own = trw_load_16(at + i);
        zeros -= (trw_u8x16)(own == 0);
        pairs -= (trw_u8x16)((own | trw_load_16(at + i + 1)) == 0);
        repeats -= (trw_u8x16)(own == trw_load_16(at + i + TRW_LOOK_AHEAD));
    }
    if (sum(pairs) > 2 * MOST_ZERO_PAIRS || sum(repeats) > size / 4)
        return TRW_LIKE_RECORDS;
    unsigned fewest = TRW_LOOK_SIZE;
    unsigned most = 0;
    for (unsigned shift = 0; shift < 32; shift += 8) {
        fewest = TRW_MIN(fewest, fold(zeros) >> shift & 0xFF);
        most = TRW_MAX(most, fold(zeros) >> shift & 0xFF);
    }
    return most > 2 * fewest + 6 + size / 64 ? TRW_LIKE_RECORDS
           : sum(pairs) > MOST_ZERO_PAIRS    ? TRW_DOUBTFUL
                                             : TRW_LIKE_A_STREAM;
}

bool trw_is_mostly_like_a_stream(trw_bytes bytes)
{
    size_t room = bytes.size - TRW_LOOK_SIZE - TRW_LOOK_AHEAD;
    unsigned misses = 0;
    for (size_t i = 0; i < SAMPLED_LOOKS; i++)
        misses +=
            trw_glance_at(bytes.data + room / SAMPLED_LOOKS * i, TRW_LOOK_SIZE) == TRW_LIKE_RECORDS;
    return misses <= SAMPLED_LOOKS / 3;
}
