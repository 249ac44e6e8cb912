#include "scan/streams/measure.h"

#include <zlib.h>

#include "codec/lz/refpack.h"
#include "scan/streams/look.h"

enum {
    FIRST_LOAD = 8 << 10,
    JUDGED_SIZE = 64 << 10,    // of output, by which layouts are told apart
    SMALL_STREAM = 2048,       // whose sizes fit by chance now and then, so it must be cleaner
    LONGEST_HEADER = 32,       // that a packed size may count in, or padding
    LEAST_BARE_DEFLATE = 1024, // with no size: shorter ones happen by chance
    STOPPED_AT_BLOCK = 128,    // in z_stream.data_type
};

trw_stream_place trw_stream_place_at(trw_task *task, trw_window *window, uint64_t offset,
                                     uint64_t most_unpacked)
{
    trw_stream_place place = {task, window, offset, .most_unpacked = most_unpacked,
                              .most_lzss = UINT64_MAX};
    uint8_t before[TRW_SIZES_BEFORE];
    trw_peek_padded(window, (int64_t)offset - TRW_SIZES_BEFORE, before, sizeof before);
    for (size_t i = 0; i < TRW_SIZE_WORDS; i++)
        place.words[i] = trw_word_before(before + sizeof before, i);
    return place;
}

// Whether a word before the stream, other than `except`, is `size` or up to `slack` more.
static bool is_stated(const trw_stream_place *place, uint64_t size, unsigned slack, size_t except)
{
    for (size_t i = 0; i < TRW_SIZE_WORDS; i++) {
        if (i != except && place->words[i] - size <= slack)
            return true;
    }
    return false;
}

// ---- Deflate ----

static int inflate_more(trw_stream_place *place, z_stream *inflater, trw_stream *stream,
                        uint8_t *out)
{
    uint64_t at = stream->offset + stream->size;
    uInt size = (uInt)TRW_MIN(place->window->source.size - at, TRW_MAX_PEEK);
    inflater->next_in = (Bytef *)trw_peek(place->window, at, size);
    inflater->avail_in = inflater->next_in ? size : 0;
    inflater->next_out = out;
    inflater->avail_out = JUDGED_SIZE;
    // zlib and gzip stop first at the end of their header.
    bool wants_header = stream->header_size == SIZE_MAX;
    int result = inflate(inflater, wants_header ? Z_BLOCK : Z_NO_FLUSH);
    stream->size += inflater->next_in ? size - inflater->avail_in : 0;
    stream->unpacked_size += JUDGED_SIZE - inflater->avail_out;
    if (wants_header && inflater->data_type & STOPPED_AT_BLOCK)
        stream->header_size = (size_t)stream->size;
    return result;
}

static trw_measured_stream measure_deflate(trw_stream_place *place, trw_stream_method method)
{
    bool is_bare = method == TRW_STREAM_DEFLATE;
    trw_stream stream = {place->offset, .header_size = is_bare ? 0 : SIZE_MAX};
    uint8_t *out = trw_allocate_raw(place->task, JUDGED_SIZE);
    z_stream inflater = {0};
    int result = out ? inflateInit2(&inflater, is_bare ? -MAX_WBITS : MAX_WBITS + 32) : Z_MEM_ERROR;
    while (result == Z_OK && stream.unpacked_size <= place->most_unpacked)
        result = inflate_more(place, &inflater, &stream, out);
    inflateEnd(&inflater);
    if (result == Z_MEM_ERROR)
        trw_set_failure(place->task, TROWEL_NO_MEMORY, "out of memory");
    place->work += stream.size + stream.unpacked_size;

    bool is_sure = !is_bare || is_stated(place, stream.unpacked_size, 0, TRW_SIZE_WORDS) ||
                   is_stated(place, stream.size, 0, TRW_SIZE_WORDS) ||
                   (stream.size >= LEAST_BARE_DEFLATE && stream.unpacked_size > stream.size);
    bool is_stream = (result == Z_OK || result == Z_STREAM_END) && is_sure;
    return (trw_measured_stream){stream, .proof = is_stream ? TRW_BOTH_SIZES_FIT : TRW_NO_STREAM};
}

// ---- The LZ codecs ----

// Starts over with more of the file for as long as the input runs out.
static trw_lz_decoder decode(trw_stream_place *place, const trw_lz_codec *codec, size_t skip,
                             uint64_t most_input, trw_lz_decoder start)
{
    most_input = TRW_MIN(most_input, place->window->source.size - place->offset);
    most_input = codec->has_end_mark ? most_input : TRW_MIN(most_input, place->most_lzss);
    for (uint64_t size = TRW_MAX(place->loaded.size, FIRST_LOAD);; size *= 4) {
        size = TRW_MIN(size, most_input);
        if (size > place->loaded.size) {
            place->loaded = (trw_bytes){
                trw_source_load(place->task, &place->window->source, place->offset, size),
                (size_t)size};
        }
        if (!place->loaded.data || size < skip)
            return (trw_lz_decoder){.state = TRW_LZ_DAMAGED};
        trw_lz_decoder decoder = start;
        decoder.in = (trw_bytes){place->loaded.data + skip, (size_t)size - skip};
        codec->unpack(codec, &decoder);
        place->work += decoder.used;
        if (decoder.state != TRW_LZ_STARVED || size == most_input)
            return decoder;
        // Once its window is full, any bytes are valid LZSS.
        if (!codec->has_end_mark && !trw_is_mostly_like_a_stream(decoder.in)) {
            place->most_lzss = TRW_MAX(size / 4, FIRST_LOAD);
            return (trw_lz_decoder){.state = TRW_LZ_DAMAGED};
        }
    }
}

static trw_measured_stream measured(const trw_stream_place *place, const trw_lz_decoder *decoder,
                                    size_t header_size, trw_stream_proof proof)
{
    trw_stream stream = {place->offset, header_size + decoder->used, decoder->size, header_size};
    return (trw_measured_stream){stream, proof, .evidence = decoder->evidence};
}

static trw_measured_stream measure_refpack(trw_stream_place *place)
{
    uint8_t header[TRW_REFPACK_LONGEST_HEADER];
    trw_peek_padded(place->window, (int64_t)place->offset, header, sizeof header);
    size_t size;
    size_t skip = trw_refpack_header(header, &size);
    trw_lz_decoder end =
        decode(place, &trw_refpack, skip, UINT64_MAX, (trw_lz_decoder){.limit = size});
    bool is_stream = end.state == TRW_LZ_ENDED && end.size == size && size > 0;
    return measured(place, &end, skip, is_stream ? TRW_BOTH_SIZES_FIT : TRW_NO_STREAM);
}

// A word that has no partner must be the nearest, but for zeros or a flag.
static uint64_t most_input_for(const trw_stream_place *place, size_t index)
{
    uint64_t own = place->words[index];
    uint64_t most = 0;
    bool is_nearest = true;
    for (size_t i = 0; i < TRW_SIZE_WORDS; i++) {
        is_nearest &= i >= index || place->words[i] < TRW_LEAST_STATED;
        if (i != index && place->words[i] <= own + own / 8 + LONGEST_HEADER)
            most = TRW_MAX(most, place->words[i]);
    }
    return is_nearest ? TRW_MAX(most, own) : most;
}

// Takes each word for the unpacked size, and then the nearest for the packed one.
static trw_measured_stream measure_by_sizes(trw_stream_place *place, const trw_lz_codec *codec)
{
    trw_measured_stream best = {0};
    for (size_t i = 0; i < TRW_SIZE_WORDS && best.proof != TRW_BOTH_SIZES_FIT; i++) {
        if (place->words[i] - 1 >= TRW_MOST_STATED)
            continue;
        trw_lz_decoder end = decode(place, codec, 0, most_input_for(place, i),
                                    (trw_lz_decoder){.limit = place->words[i]});
        if (end.state != TRW_LZ_ENDED || end.size != end.limit)
            continue;
        unsigned slack = end.used < SMALL_STREAM ? LONGEST_HEADER / 2 : LONGEST_HEADER;
        if (codec->has_end_mark || is_stated(place, end.used, slack, i))
            best = measured(place, &end, 0, TRW_BOTH_SIZES_FIT);
        else if (!end.has_spare_flags && !best.proof)
            best = measured(place, &end, 0, TRW_ONE_SIZE_FITS);
    }
    if (best.proof || !trw_may_be_a_size(place->words[0]))
        return best;
    trw_lz_decoder end =
        decode(place, codec, 0, place->words[0], (trw_lz_decoder){.limit = TRW_MOST_STATED});
    bool has_ended = codec->has_end_mark ? end.state == TRW_LZ_ENDED
                                         : end.state == TRW_LZ_STARVED && !end.has_spare_flags;
    return measured(place, &end, 0,
                    has_ended && end.used == place->words[0] ? TRW_ONE_SIZE_FITS : TRW_NO_STREAM);
}

// Had the ring held zeros, the first three would have been taken from it.
static bool began_with_spaces(const trw_lz_decoder *decoder)
{
    for (size_t i = 0; i + 3 < TRW_MIN(decoder->preset_read_at, decoder->room); i++) {
        if (memcmp(decoder->out + i, "\0\0\0", 3) == 0)
            return true;
    }
    return false;
}

trw_measured_stream trw_measure_stream(trw_stream_place *place, trw_stream_kind *kind)
{
    const trw_lz_codec *codec = trw_lz_codec_of(kind);
    if (!codec)
        return measure_deflate(place, kind->method);
    if (kind->method == TRW_STREAM_REFPACK)
        return measure_refpack(place);
    trw_measured_stream found = measure_by_sizes(place, codec);
    uint8_t *out = found.proof ? trw_allocate_raw(place->task, JUDGED_SIZE) : NULL;
    if (!out)
        return (trw_measured_stream){0};
    trw_lz_decoder start = {
        .out = out, .room = JUDGED_SIZE, .limit = (size_t)found.stream.unpacked_size};
    trw_lz_decoder judged = decode(place, codec, 0, TRW_MIN(found.stream.size, JUDGED_SIZE), start);
    found.short_matches = judged.short_matches;
    bool has_wide_flags = kind->lzss.layout.flag_size > 1; // which makes far more layouts to try
    unsigned doubts = (found.proof == TRW_ONE_SIZE_FITS) +
                      (found.stream.size < SMALL_STREAM && !codec->has_end_mark ? 1U : 0U);
    bool is_clean = doubts == 0 || (doubts == 1 ? judged.short_matches <= judged.judged_matches / 32
                                                : judged.short_matches == 0 && !has_wide_flags);
    found.proof = trw_lz_looks_compressed(&judged) && is_clean ? found.proof : TRW_NO_STREAM;
    trw_lzss_layout *layout = &kind->lzss.layout;
    if (layout->preset == TRW_PRESET_ZEROS && began_with_spaces(&judged))
        layout->preset = TRW_PRESET_SPACES;
    return found;
}
