#include "scan/streams/trial.h"

#include "codec/lz/refpack.h"
#include "scan/streams/sizes.h"

enum {
    ENOUGH_EVIDENCE = 48,
    LEAST_EVIDENCE = 8, // of a codec in which one command can pass over all the trial's bytes
    KEPT_SIZE = 4096,
    FIRST_MATCHES = 6, // by which a shape of LZSS is ruled out with no trial
    CLASSIC_ORIGIN = 0xFEE,
};

typedef struct trial {
    const uint8_t *at;
    trw_kind_listener *listener;
    void *context;
    bool tries_rare_layouts;
} trial;

static bool tell(const trial *own, trw_stream_method method)
{
    return own->listener(own->context, &(trw_stream_kind){.method = method});
}

// Most fail on their distances, which takes no output.
static bool passes(const trw_lz_codec *codec, const uint8_t *at, int least_evidence)
{
    uint8_t out[KEPT_SIZE];
    for (size_t room = 0; room <= KEPT_SIZE; room += KEPT_SIZE) {
        trw_lz_decoder decoder = {
            {at, TRW_TRIAL_SIZE}, out, room, TRW_MOST_STATED, .enough = ENOUGH_EVIDENCE};
        codec->unpack(codec, &decoder);
        bool is_whole = decoder.state == TRW_LZ_ENDED && decoder.used >= TRW_LEAST_STATED;
        if (decoder.state == TRW_LZ_DAMAGED || (decoder.evidence < least_evidence && !is_whole))
            return false;
    }
    return true;
}

// ---- Deflate ----

// A block with codes of its own opens with a complete code for their lengths.
static bool starts_dynamic_block(const uint8_t *at)
{
    uint32_t head = trw_le32(at);
    if ((head & 6) != 4 || (head >> 3 & 31) > 29 || (head >> 8 & 31) > 29)
        return false;
    uint64_t lengths = trw_le64(at + 2) >> 1;
    unsigned filled = 0;
    for (unsigned count = (head >> 13 & 15) + 4; count > 0; count--, lengths >>= 3)
        filled += 128U >> (lengths & 7) & 127;
    return filled == 128;
}

static bool starts_block(const uint8_t *at)
{
    unsigned type = *at >> 1 & 3;
    bool is_stored = *at < 2 && trw_le16(at + 1) + trw_le16(at + 3) == UINT16_MAX;
    return is_stored || type == 1 || starts_dynamic_block(at);
}

// Those that trw_repack_stream fills a place with.
static bool starts_empty_block(const uint8_t *at)
{
    at += at[0] != 2 ? 0 : at[1] == 8 ? 2 : 1;
    return memcmp(at, "\0\0\0\xFF\xFF", 5) == 0;
}

bool trw_try_signed_kinds(const uint8_t *at, trw_kind_listener *listener, void *context)
{
    trial own = {at, listener, .context = context};
    if ((at[0] & 0x8F) == 8 && !(at[1] & 0x20) && trw_be16(at) % 31 == 0)
        return starts_block(at + 2) && memcmp(at - 4, "IDAT", 4) != 0 && // not a PNG's
               tell(&own, TRW_STREAM_ZLIB);
    if ((trw_le16(at) & TRW_REFPACK_MAGIC_MASK) == TRW_REFPACK_MAGIC) {
        size_t size;
        uint8_t out[KEPT_SIZE];
        trw_bytes in = {at + trw_refpack_header(at, &size),
                        TRW_TRIAL_SIZE - TRW_REFPACK_LONGEST_HEADER};
        trw_lz_decoder decoder = {in, out, KEPT_SIZE, size, .enough = ENOUGH_EVIDENCE};
        trw_refpack.unpack(&trw_refpack, &decoder);
        return decoder.state != TRW_LZ_DAMAGED && tell(&own, TRW_STREAM_REFPACK);
    }
    return memcmp(at, "\x1F\x8B\x08", 3) == 0 && tell(&own, TRW_STREAM_GZIP);
}

// ---- LZSS ----

static bool try_lzss(const trial *own, trw_lzss_layout layout)
{
    trw_stream_kind kind = {TRW_STREAM_LZSS, trw_lzss_codec(layout)};
    return passes(&kind.lzss.codec, own->at, 0) && own->listener(own->context, &kind);
}

// What the flags alone tell of the first matches.
typedef struct first_matches {
    size_t count;
    uint16_t words[FIRST_MATCHES];    // little-endian
    unsigned literals[FIRST_MATCHES]; // before each, in all
} first_matches;

static first_matches find_first_matches(const trw_lzss_layout *layout, const uint8_t *at)
{
    first_matches found = {0};
    unsigned literals = 0;
    unsigned width = 8U * layout->flag_size;
    while (found.count < FIRST_MATCHES && literals < TRW_TRIAL_SIZE / 2) {
        uint64_t flags = trw_lzss_flags(layout, at);
        at += layout->flag_size;
        for (unsigned left = width; left > 0 && found.count < FIRST_MATCHES;) {
            unsigned count = (unsigned)__builtin_ctzll(~flags);
            literals += count;
            at += count;
            if ((left -= count) == 0)
                break;
            found.words[found.count] = trw_le16(at);
            found.literals[found.count++] = literals;
            at += 2;
            flags >>= count + 1;
            left--;
        }
    }
    return found;
}

enum { MAY_BE_DISTANCES = 1, MAY_BE_PLACES = 2 };

// Early on there is little output to copy from. So a distance is small, and a place is near where
// the ring is entered: at 0, or one longest match before its end.
static unsigned judge_sources(const first_matches *first, const trw_lzss_layout *layout)
{
    unsigned mask = (1U << layout->length_bits) - 1;
    unsigned last_place = UINT16_MAX >> layout->length_bits;
    unsigned may_be = MAY_BE_DISTANCES | MAY_BE_PLACES;
    unsigned matched = 0;
    for (size_t i = 0; i < first->count && may_be; i++) {
        unsigned word =
            layout->is_big_endian ? __builtin_bswap16(first->words[i]) : first->words[i];
        unsigned source = trw_lzss_source(word, layout->length_shift, layout->length_bits);
        unsigned size = first->literals[i] + matched;
        may_be &= (source <= size ? MAY_BE_DISTANCES : 0) |
                  (((source + 2 * mask + 8) & last_place) <= size + mask + 8 ? MAY_BE_PLACES : 0);
        matched += (word >> layout->length_shift & mask) + 3;
    }
    return may_be;
}

static bool try_sources(const trial *own, trw_lzss_layout layout, unsigned may_be)
{
    for (layout.shortest = 3; layout.shortest >= 2; layout.shortest--) {
        unsigned longest = layout.shortest + (1U << layout.length_bits) - 1;
        unsigned usual = (1U << (16 - layout.length_bits)) - longest;
        const struct {
            unsigned needs;
            bool is_ring;
            unsigned origin;
        } ways[] = {
            {MAY_BE_PLACES, true, usual},     {MAY_BE_DISTANCES, false, 1},
            {MAY_BE_DISTANCES, false, 0},     {MAY_BE_PLACES, true, usual + 1},
            {MAY_BE_PLACES, true, usual + 2}, {MAY_BE_PLACES, true, usual - 1},
            {MAY_BE_DISTANCES, true, 0},      {MAY_BE_DISTANCES, true, 1},
        };
        // Small numbers would pass too easily for places in a small ring.
        for (size_t i = 0; i < TRW_COUNT(ways) - (layout.length_bits > 4 ? 2 : 0); i++) {
            layout.is_ring = ways[i].is_ring;
            layout.origin = (uint16_t)ways[i].origin;
            layout.preset_size = ways[i].needs == MAY_BE_PLACES ? (uint16_t)longest : 0;
            if (may_be & ways[i].needs && try_lzss(own, layout))
                return true;
        }
    }
    return false;
}

static bool try_shapes(const trial *own, trw_lzss_layout layout, const first_matches *first)
{
    // The length lies at the bottom of the top byte, at the top, or at the bottom.
    static const uint8_t shapes[][2] = {{4, 8}, {4, 12}, {4, 0}, {5, 8}, {5, 11}, {5, 0},
                                        {6, 8}, {6, 10}, {6, 0}, {3, 8}, {3, 13}, {3, 0}};
#pragma GCC unroll 12
    for (size_t i = 0; i < TRW_COUNT(shapes); i++) {
        if (shapes[i][0] != 4 && (!own->tries_rare_layouts || layout.flag_size > 1))
            break;
        layout.length_bits = shapes[i][0];
        layout.length_shift = shapes[i][1];
        unsigned may_be = judge_sources(first, &layout);
        if (may_be && try_sources(own, layout, may_be))
            return true;
    }
    return false;
}

static bool try_flags(const trial *own, unsigned flag_size)
{
    for (unsigned way = 0; way < (flag_size == 1 ? 4U : 8U); way++) {
        trw_lzss_layout layout = {.is_big_endian = way & 4,
                                  .flag_size = (uint8_t)flag_size,
                                  .starts_at_top_flag = way & 2,
                                  .literal_flag = !(way & 1)};
        // Only the classic flags are known to start with a match, which reads the ring's preset.
        if ((way > 0 || flag_size > 1) && !(trw_lzss_flags(&layout, own->at) & 1))
            continue;
        first_matches first = find_first_matches(&layout, own->at);
        if (first.count > 0 && try_shapes(own, layout, &first))
            return true;
        layout.is_big_endian = true;
        if (first.count > 0 && flag_size == 1 && try_shapes(own, layout, &first))
            return true;
    }
    return false;
}

// The classic layout, where matches may read all of the ring's preset.
static bool try_full_rings(const trial *own)
{
    trw_lzss_layout zeros = {.flag_size = 1,
                             .literal_flag = 1,
                             .length_shift = 8,
                             .length_bits = 4,
                             .shortest = 3,
                             .is_ring = true,
                             .origin = CLASSIC_ORIGIN,
                             .preset_size = 4096};
    trw_lzss_layout patterns = zeros;
    patterns.preset = TRW_PRESET_PATTERNS;
    trw_lzss_layout runs = patterns;
    runs.has_runs = true;
    runs.origin++;
    return try_lzss(own, patterns) || try_lzss(own, zeros) || try_lzss(own, runs);
}

static bool try_method(const trial *own, trw_stream_method method)
{
    return passes(trw_lz_codec_of(&(trw_stream_kind){.method = method}), own->at, LEAST_EVIDENCE) &&
           tell(own, method);
}

bool trw_try_bare_kinds(const uint8_t *at, trw_kind_listener *listener, void *context)
{
    trial own = {at, listener, .context = context};
    bool may_be_deflate = starts_dynamic_block(at) || starts_empty_block(at);
    return (may_be_deflate && tell(&own, TRW_STREAM_DEFLATE)) ||
           (trw_least_size_before(at) &&
            (try_method(&own, TRW_STREAM_LZO) || try_method(&own, TRW_STREAM_BYTE_CODE)));
}

bool trw_try_lzss(const uint8_t *at, bool tries_rare_layouts, trw_kind_listener *listener,
                  void *context)
{
    trial own = {at, listener, context, tries_rare_layouts};
    return try_flags(&own, 1) || (trw_are_two_sizes(at, 0) && try_full_rings(&own)) ||
           (tries_rare_layouts && (try_flags(&own, 2) || try_flags(&own, 4)));
}
