#include "codec/lz/lz.h"

// Makes way for `count` bytes, and gives how many of them are kept.
static size_t grow(trw_lz_decoder *decoder, size_t count)
{
    if (count > decoder->limit - decoder->size)
        trw_lz_stop(decoder, TRW_LZ_DAMAGED);
    if (decoder->state != TRW_LZ_GOING)
        return 0;
    size_t start = decoder->size;
    decoder->size += count;
    return start < decoder->room ? TRW_MIN(count, decoder->room - start) : 0;
}

static void judge_last_match(trw_lz_decoder *decoder, uint8_t next)
{
    decoder->judged_matches += decoder->next_in_match != 0;
    decoder->short_matches += decoder->next_in_match == next + 1U;
    decoder->next_in_match = 0;
}

void trw_lz_literals(trw_lz_decoder *decoder, size_t count)
{
    size_t start = decoder->size;
    const uint8_t *bytes = trw_lz_take(decoder, count);
    size_t kept = grow(decoder, count);
    if (!bytes || kept == 0)
        return;
    judge_last_match(decoder, *bytes);
    if (kept == 1)
        decoder->out[start] = *bytes;
    else
        memcpy(decoder->out + start, bytes, kept);
}

void trw_lz_run(trw_lz_decoder *decoder, uint8_t byte, size_t count)
{
    size_t start = decoder->size;
    size_t kept = grow(decoder, count);
    if (kept == 0)
        return;
    judge_last_match(decoder, byte);
    memset(decoder->out + start, byte, kept);
}

bool trw_lz_looks_compressed(const trw_lz_decoder *decoder)
{
    return decoder->short_matches <= 2 + decoder->judged_matches / 4;
}

void trw_lz_match(trw_lz_decoder *decoder, size_t length, size_t distance, size_t longest)
{
    size_t start = decoder->size;
    if (distance - 1 >= start)
        trw_lz_stop(decoder, TRW_LZ_DAMAGED);
    size_t kept = grow(decoder, length);
    if (decoder->state != TRW_LZ_GOING)
        return;
    if (kept > 0) {
        uint8_t *out = decoder->out + start;
        const uint8_t *from = out - distance;
        judge_last_match(decoder, *from);
        for (size_t i = 0; i < kept; i++)
            out[i] = from[i];
        decoder->next_in_match = kept == length && length < longest ? from[length] + 1U : 0;
    }
    if (decoder->enough && !trw_lz_looks_compressed(decoder))
        decoder->state = TRW_LZ_DAMAGED;
    else if (decoder->enough && decoder->evidence >= decoder->enough)
        decoder->state = TRW_LZ_CONVINCED;
}
