#include "scan/streams/stream.h"

#include <inttypes.h>

#include "codec/compress.h"
#include "codec/lz/byte_code.h"
#include "codec/lz/lzo.h"
#include "codec/lz/pack.h"
#include "codec/lz/refpack.h"

enum { BEST_LEVEL = 12, LOWEST_LEVEL = 6, EMPTY_BLOCK = 5 };

static const struct {
    const char *name;
    const trw_lz_codec *codec;
    trw_compression wrapper;
    size_t header_size; // as we write it
} METHODS[] = {
    [TRW_STREAM_DEFLATE] = {"raw deflate", .wrapper = TRW_DEFLATE},
    [TRW_STREAM_ZLIB] = {"zlib", .wrapper = TRW_ZLIB, .header_size = 2},
    [TRW_STREAM_GZIP] = {"gzip", .wrapper = TRW_GZIP, .header_size = 10},
    [TRW_STREAM_REFPACK] = {"RefPack", .codec = &trw_refpack},
    [TRW_STREAM_LZO] = {"LZO1X", .codec = &trw_lzo},
    [TRW_STREAM_BYTE_CODE] = {"a byte code of literals, runs and matches", .codec = &trw_byte_code},
};

const trw_lz_codec *trw_lz_codec_of(const trw_stream_kind *kind)
{
    return kind->method == TRW_STREAM_LZSS ? &kind->lzss.codec : METHODS[kind->method].codec;
}

const char *trw_stream_kind_in_words(trw_task *task, const trw_stream_kind *kind)
{
    return kind->method == TRW_STREAM_LZSS ? trw_lzss_in_words(task, &kind->lzss.layout)
                                           : METHODS[kind->method].name;
}

bool trw_unpack_stream(trw_task *task, const trw_source *file, const trw_stream_kind *kind,
                       const trw_stream *stream, uint8_t *out)
{
    trw_task scratch = trw_task_begin(task);
    const uint8_t *packed = trw_source_load(&scratch, file, stream->offset, stream->size);
    const trw_lz_codec *codec = trw_lz_codec_of(kind);
    size_t size = (size_t)stream->unpacked_size;
    bool is_whole = false;
    if (packed && codec) {
        trw_bytes in = {packed + stream->header_size, (size_t)stream->size - stream->header_size};
        trw_lz_decoder decoder = {in, out, .room = size, .limit = size};
        codec->unpack(codec, &decoder);
        is_whole = decoder.state == TRW_LZ_ENDED && decoder.size == size;
    } else if (packed) {
        is_whole =
            trw_decompress_up_to(&scratch, METHODS[kind->method].wrapper,
                                 (trw_bytes){packed, (size_t)stream->size}, out, size) == size;
    }
    if (trw_task_join(task, &scratch) && !is_whole)
        trw_set_failure(task, TROWEL_BROKEN, "the stream at 0x%" PRIx64 " cannot be unpacked",
                        stream->offset);
    return trw_ok(task);
}

// Empty deflate blocks take 5, 6 or 7 bytes: a stored one, after up to two with fixed codes.
static bool can_fill(size_t size)
{
    return size % EMPTY_BLOCK <= 2 * (size / EMPTY_BLOCK);
}

static void put_empty_blocks(trw_buffer *out, size_t size)
{
    static const char *const blocks[] = {"\0\0\0\xFF\xFF", "\x02\0\0\0\xFF\xFF",
                                         "\x02\x08\0\0\0\xFF\xFF"};
    for (size_t spare = size % EMPTY_BLOCK, count = size / EMPTY_BLOCK; count > 0; count--) {
        size_t more = TRW_MIN(spare, 2);
        trw_put(out, blocks[more], EMPTY_BLOCK + more);
        spare -= more;
    }
}

static void put_deflated(trw_buffer *out, trw_stream_method method, trw_bytes plain, size_t room)
{
    size_t header_size = METHODS[method].header_size;
    trw_bytes best = {0};
    for (int level = BEST_LEVEL; level >= LOWEST_LEVEL; level--) {
        trw_bytes own = trw_compress(out->task, METHODS[method].wrapper, level, plain);
        if (!own.data)
            return;
        own = (trw_bytes){own.data + header_size, own.size - header_size};
        best = !best.data || own.size < best.size ? own : best;
        if (own.size <= room && can_fill(room - own.size)) {
            put_empty_blocks(out, room - own.size);
            best = own;
            break;
        }
    }
    trw_put(out, best.data, best.size);
}

trw_bytes trw_repack_stream(trw_task *task, const trw_source *file, const trw_stream_kind *kind,
                            const trw_stream *stream, const uint8_t *plain)
{
    trw_buffer out = {.task = task};
    const uint8_t *header = trw_source_load(task, file, stream->offset, stream->header_size);
    if (!header)
        return (trw_bytes){0};
    // A zlib header may state a smaller window than ours.
    bool is_too_narrow = kind->method == TRW_STREAM_ZLIB && *header != 0x78;
    trw_put(&out, is_too_narrow ? (const uint8_t *)"\x78\xDA" : header, stream->header_size);

    trw_bytes all = {plain, (size_t)stream->unpacked_size};
    size_t room = (size_t)stream->size - stream->header_size;
    const trw_lz_codec *codec = trw_lz_codec_of(kind);
    if (codec) {
        trw_bytes packed = trw_lz_pack(task, codec, all, room);
        trw_put(&out, packed.data, packed.size);
    } else {
        put_deflated(&out, kind->method, all, room);
    }
    if (out.size > stream->size)
        trw_set_failure(task, TROWEL_REFUSED,
                        "compressed again, the stream at 0x%" PRIx64 " takes %zu bytes, and its "
                        "place has %" PRIu64 "; flat colour packs smaller than noise or dithering",
                        stream->offset, out.size, stream->size);
    trw_put_fill(&out, 0, trw_ok(task) ? stream->size - out.size : 0);
    return trw_ok(task) ? trw_buffer_bytes(&out) : (trw_bytes){0};
}
