// What the byte-wise LZ codecs share. A stream is made of *literals*, which are copied from the
// input, *matches*, which are copied from `distance` bytes back in the output, and *runs* of one
// byte.

#ifndef TRW_CODEC_LZ_LZ_H
#define TRW_CODEC_LZ_LZ_H

#include <string.h>

#include "base/buffer.h"

// ---- Unpacking ----

typedef enum trw_lz_state {
    TRW_LZ_GOING,
    TRW_LZ_ENDED,   // at the end mark or, in a codec with none, at `limit`
    TRW_LZ_STARVED, // the input ran out
    TRW_LZ_DAMAGED,
    TRW_LZ_CONVINCED, // the evidence came to `enough`
} trw_lz_state;

typedef struct trw_lz_decoder {
    trw_bytes in;
    uint8_t *out; // takes the first `room` bytes; the rest are only counted
    size_t room;
    size_t limit; // more output than this is damage
    int enough;   // if not 0, this is a trial, which ends as soon as its outcome is clear

    trw_lz_state state;
    size_t used;
    size_t size;
    // In bits: how unlikely it is by chance that all matches lie within the output so far.
    int evidence;
    // Compressors make a match as long as they can. These ones could have gone on.
    unsigned short_matches;
    unsigned judged_matches;
    unsigned next_in_match; // the byte with which the last match would go on, plus 1; or 0
    size_t last_source;
    bool has_spare_flags;  // at its end, flags are set for items that never came
    size_t preset_read_at; // where a match first read from before the output's start, plus 1
} trw_lz_decoder;

// The next `count` bytes of input, or NULL if the decoder has stopped.
static inline const uint8_t *trw_lz_take(trw_lz_decoder *decoder, size_t count)
{
    if (decoder->state == TRW_LZ_GOING && count > decoder->in.size - decoder->used)
        decoder->state = TRW_LZ_STARVED;
    if (decoder->state != TRW_LZ_GOING)
        return NULL;
    decoder->used += count;
    return decoder->in.data + decoder->used - count;
}

// 0 if the decoder has stopped.
static inline unsigned trw_lz_byte(trw_lz_decoder *decoder)
{
    const uint8_t *byte = trw_lz_take(decoder, 1);
    return byte ? *byte : 0;
}

static inline void trw_lz_stop(trw_lz_decoder *decoder, trw_lz_state state)
{
    decoder->state = decoder->state == TRW_LZ_GOING ? state : decoder->state;
}

// Each does nothing once the decoder has stopped.
void trw_lz_literals(trw_lz_decoder *decoder, size_t count);
void trw_lz_run(trw_lz_decoder *decoder, uint8_t byte, size_t count);
// `longest` is the most that this kind of match could have stated.
void trw_lz_match(trw_lz_decoder *decoder, size_t length, size_t distance, size_t longest);

// Counts the evidence of the match that comes next. `source` is its distance or place as stored,
// and `reach` how many there could be. Small and repeated ones are what zeros and tables decode to.
static inline void trw_lz_weigh(trw_lz_decoder *decoder, size_t source, size_t reach)
{
    if (decoder->size - 1 < reach - 1 && source > 4 && source != decoder->last_source)
        decoder->evidence += __builtin_clzll(decoder->size) - __builtin_clzll(reach - 1);
    decoder->last_source = source;
}

bool trw_lz_looks_compressed(const trw_lz_decoder *decoder);

// ---- Packing ----

// Some literals, and then a match. A distance of 0 makes it a run, and the last step has neither.
typedef struct trw_lz_step {
    uint32_t literals;
    uint32_t length;
    uint32_t distance;
} trw_lz_step;

typedef TRW_LIST(trw_lz_step) trw_lz_steps;

// A codec with settings is a structure with this as its first member.
typedef struct trw_lz_codec {
    bool has_end_mark;
    uint32_t window;
    uint32_t longest_match;
    uint32_t longest_run; // 0 if it has none

    // Until the decoder stops.
    void (*unpack)(const struct trw_lz_codec *codec, trw_lz_decoder *decoder);
    // In bits, or 0 if it cannot state this match or run.
    unsigned (*price)(const struct trw_lz_codec *codec, size_t length, size_t distance);
    void (*pack)(const struct trw_lz_codec *codec, const uint8_t *plain, const trw_lz_steps *steps,
                 trw_buffer *out);
} trw_lz_codec;

#endif
