#include "codec/lz/lzss.h"

enum {
    SHORTEST_RUN = 4,
    SHORTEST_LONG_RUN = 19, // which takes a third byte
    LONGEST_RUN = SHORTEST_LONG_RUN + 255,
    MOST_DOUBT = 12, // in bits, at which a trial that keeps reading the preset is given up
};

static const trw_lzss_layout *layout_of(const trw_lz_codec *codec)
{
    return &((const trw_lzss *)codec)->layout;
}

static uint32_t reversed(uint32_t bits)
{
    bits = (bits & 0x55555555) << 1 | (bits >> 1 & 0x55555555);
    bits = (bits & 0x33333333) << 2 | (bits >> 2 & 0x33333333);
    return __builtin_bswap32((bits & 0x0F0F0F0F) << 4 | (bits >> 4 & 0x0F0F0F0F));
}

static unsigned flag_shift(const trw_lzss_layout *layout, unsigned byte)
{
    return 8 * (layout->is_big_endian ? layout->flag_size - 1 - byte : byte);
}

uint32_t trw_lzss_flags(const trw_lzss_layout *layout, const uint8_t *at)
{
    uint32_t flags = 0;
    for (unsigned i = 0; i < layout->flag_size; i++)
        flags |= (uint32_t)at[i] << flag_shift(layout, i);
    uint64_t values = (uint64_t)1 << 8 * layout->flag_size;
    flags = layout->starts_at_top_flag ? (uint32_t)(reversed(flags) * values >> 32) : flags;
    return layout->literal_flag ? flags : flags ^ (uint32_t)(values - 1);
}

// ---- Unpacking ----

static uint8_t preset_at(trw_lzss_preset preset, size_t place)
{
    if (preset != TRW_PRESET_PATTERNS)
        return preset == TRW_PRESET_SPACES ? ' ' : 0;
    if (place < 8 * 256)
        return place % 2 ? 0 : (uint8_t)(place / 8);
    place -= 8 * 256;
    return place >= 7 * 256 ? 0 : place % 7 % 2 ? 0xFF : (uint8_t)(place / 7);
}

static uint8_t byte_before(const trw_lzss *lzss, const trw_lz_decoder *decoder, size_t distance)
{
    size_t at = decoder->size - distance;
    if (distance > decoder->size)
        return preset_at(lzss->layout.preset, (at + lzss->layout.origin) % lzss->codec.window);
    return at < decoder->room ? decoder->out[at] : 0;
}

static void match_preset(const trw_lzss *lzss, trw_lz_decoder *decoder, size_t length,
                         size_t distance)
{
    decoder->preset_read_at += decoder->preset_read_at ? 0 : decoder->size + 1;
    size_t kept = decoder->size < decoder->room ? length : 0;
    for (size_t i = 0; i < kept; i++)
        trw_lz_run(decoder, byte_before(lzss, decoder, distance), 1);
    trw_lz_run(decoder, 0, length - kept);
    if (length < lzss->codec.longest_match && decoder->size < decoder->room)
        decoder->next_in_match = byte_before(lzss, decoder, distance) + 1U;
    if (--decoder->evidence < -MOST_DOUBT && decoder->enough)
        trw_lz_stop(decoder, TRW_LZ_DAMAGED);
}

static void unpack_run(trw_lz_decoder *decoder, unsigned source)
{
    if (source >> 8)
        trw_lz_run(decoder, (uint8_t)source, (source >> 8) + SHORTEST_RUN - 1);
    else
        trw_lz_run(decoder, (uint8_t)trw_lz_byte(decoder), source + SHORTEST_LONG_RUN);
}

static unsigned match_at(const trw_lzss_layout *layout, const uint8_t *at)
{
    return layout->is_big_endian ? trw_be16(at) : trw_le16(at);
}

static size_t length_of(const trw_lzss_layout *layout, unsigned match)
{
    return (match >> layout->length_shift & ((1U << layout->length_bits) - 1)) + layout->shortest;
}

static void unpack_match(const trw_lzss *lzss, trw_lz_decoder *decoder)
{
    const trw_lzss_layout *layout = &lzss->layout;
    const uint8_t *at = trw_lz_take(decoder, 2);
    if (!at)
        return;
    unsigned match = match_at(layout, at);
    unsigned source = trw_lzss_source(match, layout->length_shift, layout->length_bits);
    size_t length = length_of(layout, match);
    size_t window = lzss->codec.window + (!layout->is_ring && !layout->origin);
    size_t distance = layout->is_ring
                          ? ((decoder->size + layout->origin - source - 1) & (window - 1)) + 1
                          : source + layout->origin;
    if (length > lzss->codec.longest_match) {
        unpack_run(decoder, source);
    } else if (distance > decoder->size && distance - decoder->size <= layout->preset_size) {
        match_preset(lzss, decoder, length, distance);
    } else {
        trw_lz_weigh(decoder, source, window);
        trw_lz_match(decoder, length, distance, lzss->codec.longest_match);
    }
}

// Once the window is full no match can be wrong. So where nothing is kept or judged, whole groups
// of items are only counted, for as long as neither the input nor the output can end within one.
static void count_groups(const trw_lzss *lzss, trw_lz_decoder *decoder)
{
    const trw_lzss_layout *layout = &lzss->layout;
    size_t used = decoder->used, size = decoder->size;
    if (size <= TRW_MAX(decoder->room, lzss->codec.window + layout->origin) || decoder->enough ||
        layout->has_runs || (!layout->is_ring && !layout->origin))
        return;
    size_t items = (size_t)8 * layout->flag_size;
    while (decoder->in.size - used > layout->flag_size + 2 * items &&
           decoder->limit - size > items * lzss->codec.longest_match) {
        const uint8_t *at = decoder->in.data + used + layout->flag_size;
        uint64_t matches = trw_lzss_flags(layout, at - layout->flag_size) ^ ((1ULL << items) - 1);
        size_t count = 0;
        for (; matches; matches &= matches - 1, count++)
            size += length_of(layout, match_at(layout, at + __builtin_ctzll(matches) + count));
        size += items - count;
        used += layout->flag_size + items + count;
    }
    decoder->used = used;
    decoder->size = size;
}

static void unpack(const trw_lz_codec *codec, trw_lz_decoder *decoder)
{
    const trw_lzss_layout *layout = layout_of(codec);
    uint64_t flags = 0;
    unsigned left = 0;
    while (decoder->state == TRW_LZ_GOING && decoder->size < decoder->limit &&
           decoder->used < decoder->in.size) {
        if (left == 0) {
            count_groups((const trw_lzss *)codec, decoder);
            const uint8_t *at = trw_lz_take(decoder, layout->flag_size);
            if (!at)
                break;
            flags = trw_lzss_flags(layout, at);
            left = 8U * layout->flag_size;
        }
        size_t count = 1;
        if (flags & 1) {
            size_t most = TRW_MIN(decoder->limit - decoder->size, decoder->in.size - decoder->used);
            count = TRW_MIN((size_t)__builtin_ctzll(~flags), TRW_MAX(most, 1));
            trw_lz_literals(decoder, count);
        } else {
            unpack_match((const trw_lzss *)codec, decoder);
        }
        flags >>= count;
        left -= (unsigned)count;
    }
    // Spare flags are stored as zeros.
    uint64_t zeros = layout->literal_flag ? 0 : (1ULL << left) - 1;
    decoder->has_spare_flags = decoder->state != TRW_LZ_GOING || flags != zeros;
    trw_lz_stop(decoder, decoder->size == decoder->limit ? TRW_LZ_ENDED : TRW_LZ_STARVED);
}

// ---- Packing ----

static unsigned price(const trw_lz_codec *codec, size_t length, size_t distance)
{
    if (distance == 0)
        return length < SHORTEST_RUN ? 0 : length < SHORTEST_LONG_RUN ? 17 : 25;
    return length < layout_of(codec)->shortest ? 0 : 17;
}

typedef struct flag_writer {
    const trw_lzss_layout *layout;
    trw_buffer *out;
    size_t offset;
    unsigned count;
} flag_writer;

static void put_flag(flag_writer *flags, bool is_literal)
{
    const trw_lzss_layout *layout = flags->layout;
    unsigned width = 8U * layout->flag_size;
    unsigned item = flags->count++ % width;
    if (item == 0) {
        flags->offset = flags->out->size;
        trw_put_fill(flags->out, 0, layout->flag_size);
    }
    uint32_t bit = (uint32_t)(is_literal == layout->literal_flag)
                   << (layout->starts_at_top_flag ? width - 1 - item : item);
    for (unsigned i = 0; i < layout->flag_size && trw_ok(flags->out->task); i++)
        flags->out->data[flags->offset + i] |= (uint8_t)(bit >> flag_shift(layout, i));
}

static void put_match(flag_writer *flags, size_t length_code, size_t source)
{
    unsigned shift = flags->layout->length_shift;
    put_flag(flags, false);
    trw_put_u16(flags->out, (uint16_t)((source & ((1U << shift) - 1)) | length_code << shift |
                                       source >> shift << (shift + flags->layout->length_bits)));
}

static void pack(const trw_lz_codec *codec, const uint8_t *plain, const trw_lz_steps *steps,
                 trw_buffer *out)
{
    const trw_lzss_layout *layout = layout_of(codec);
    unsigned run_code = (1U << layout->length_bits) - 1;
    flag_writer flags = {layout, .out = out};
    out->big_endian = layout->is_big_endian;
    size_t at = 0;
    for (const trw_lz_step *step = steps->items; step < steps->items + steps->count; step++) {
        for (size_t end = at + step->literals; at < end; at++) {
            put_flag(&flags, true);
            trw_put_u8(out, plain[at]);
        }
        if (step->distance > 0) {
            put_match(&flags, step->length - layout->shortest,
                      layout->is_ring ? (at + layout->origin - step->distance) % codec->window
                                      : step->distance - layout->origin);
        } else if (step->length >= SHORTEST_LONG_RUN) {
            put_match(&flags, run_code, step->length - SHORTEST_LONG_RUN);
            trw_put_u8(out, plain[at]);
        } else if (step->length > 0) {
            put_match(&flags, run_code, (step->length - SHORTEST_RUN + 1) << 8 | plain[at]);
        }
        at += step->length;
    }
}

trw_lzss trw_lzss_codec(trw_lzss_layout layout)
{
    trw_lz_codec codec = {
        .window = (1U << (16 - layout.length_bits)) - (!layout.is_ring && !layout.origin),
        .longest_match = layout.shortest + (1U << layout.length_bits) - 1 - layout.has_runs,
        .longest_run = layout.has_runs ? LONGEST_RUN : 0,
        .unpack = unpack,
        .price = price,
        .pack = pack,
    };
    return (trw_lzss){codec, layout};
}

const char *trw_lzss_in_words(trw_task *task, const trw_lzss_layout *layout)
{
    return trw_format_text(
        task,
        "LZSS%s, %u flags from the %s bit, %d for a literal; %s-endian matches, length of %u bits "
        "from bit %u, plus %u; %s 0x%X",
        layout->has_runs ? " with runs" : "", 8U * layout->flag_size,
        layout->starts_at_top_flag ? "top" : "lowest", layout->literal_flag,
        layout->is_big_endian ? "big" : "little", layout->length_bits, layout->length_shift,
        layout->shortest, layout->is_ring ? "ring from" : "distance plus", layout->origin);
}
