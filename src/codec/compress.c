#include "codec/compress.h"

#include <libdeflate.h>
#include <limits.h>
#include <lz4.h>
#include <lzma.h>
#include <zstd.h>
#include <zstd_errors.h>

// libdeflate has a function of each kind for each of the three headers.
static const struct {
    enum libdeflate_result (*decompress)(struct libdeflate_decompressor *, const void *, size_t,
                                         void *, size_t, size_t *);
    size_t (*compress)(struct libdeflate_compressor *, const void *, size_t, void *, size_t);
} deflate_functions[] = {
    [TRW_DEFLATE] = {libdeflate_deflate_decompress, libdeflate_deflate_compress},
    [TRW_ZLIB] = {libdeflate_zlib_decompress, libdeflate_zlib_compress},
    [TRW_GZIP] = {libdeflate_gzip_decompress, libdeflate_gzip_compress},
};

static size_t out_of_memory(trw_task *task)
{
    trw_set_failure(task, TROWEL_NO_MEMORY, "out of memory");
    return 0;
}

static size_t from_deflate(trw_task *task, trw_compression method, trw_bytes in, uint8_t *out,
                           size_t room)
{
    struct libdeflate_decompressor *inflater = libdeflate_alloc_decompressor();
    if (!inflater)
        return out_of_memory(task);
    size_t size;
    enum libdeflate_result result =
        deflate_functions[method].decompress(inflater, in.data, in.size, out, room, &size);
    libdeflate_free_decompressor(inflater);
    return result == LIBDEFLATE_SUCCESS ? size : 0;
}

static size_t from_zstd(trw_task *task, trw_bytes in, uint8_t *out, size_t room)
{
    size_t size = ZSTD_decompress(out, room, in.data, in.size);
    if (ZSTD_getErrorCode(size) == ZSTD_error_memory_allocation)
        return out_of_memory(task);
    return ZSTD_isError(size) ? 0 : size;
}

static size_t from_lz4(trw_bytes in, uint8_t *out, size_t room)
{
    int most = (int)TRW_MIN(room, INT_MAX);
    int size = LZ4_decompress_safe_partial((const char *)in.data, (char *)out,
                                           (int)TRW_MIN(in.size, INT_MAX), most, most);
    return (size_t)TRW_MAX(size, 0);
}

static size_t from_lzma(trw_task *task, trw_bytes in, uint8_t *out, size_t room)
{
    lzma_options_lzma options = {
        .dict_size = (uint32_t)TRW_MIN(TRW_MAX(room, LZMA_DICT_SIZE_MIN), TRW_GIB),
        .lc = LZMA_LC_DEFAULT,
        .lp = LZMA_LP_DEFAULT,
        .pb = LZMA_PB_DEFAULT,
    };
    const lzma_filter filters[] = {{LZMA_FILTER_LZMA1, &options}, {LZMA_VLI_UNKNOWN, NULL}};
    lzma_stream stream = LZMA_STREAM_INIT;
    if (lzma_raw_decoder(&stream, filters) != LZMA_OK)
        return out_of_memory(task);
    stream.next_in = in.data;
    stream.avail_in = in.size;
    stream.next_out = out;
    stream.avail_out = room;
    lzma_ret result = lzma_code(&stream, LZMA_RUN);
    size_t size = room - stream.avail_out;
    lzma_end(&stream);
    // With no end mark, the decoder may go on into the last bytes and find them wrong.
    return size == room || result == LZMA_STREAM_END ? size : 0;
}

size_t trw_decompress_up_to(trw_task *task, trw_compression method, trw_bytes in, uint8_t *out,
                            size_t room)
{
    if (!trw_ok(task))
        return 0;
    switch (method) {
    case TRW_ZSTD:
        return from_zstd(task, in, out, room);
    case TRW_LZ4:
        return from_lz4(in, out, room);
    case TRW_LZMA:
        return from_lzma(task, in, out, room);
    default:
        return from_deflate(task, method, in, out, room);
    }
}

size_t trw_compressed_size(trw_task *task, trw_compression method, trw_bytes in, size_t size)
{
    if (method == TRW_ZSTD) {
        size_t used = ZSTD_findFrameCompressedSize(in.data, in.size);
        return ZSTD_isError(used) ? 0 : used;
    }
    uint8_t *out = trw_allocate_raw(task, size);
    struct libdeflate_decompressor *inflater = out ? libdeflate_alloc_decompressor() : NULL;
    if (!inflater)
        return out_of_memory(task);
    size_t used;
    enum libdeflate_result result =
        libdeflate_deflate_decompress_ex(inflater, in.data, in.size, out, size, &used, NULL);
    libdeflate_free_decompressor(inflater);
    return result == LIBDEFLATE_SUCCESS ? used : 0;
}

bool trw_decompress(trw_task *task, trw_compression method, trw_bytes in, uint8_t *out, size_t size)
{
    if (trw_decompress_up_to(task, method, in, out, size) != size)
        trw_set_failure(task, TROWEL_BROKEN, "it cannot be unpacked; the file is damaged");
    return trw_ok(task);
}

trw_bytes trw_compress(trw_task *task, trw_compression method, int level, trw_bytes in)
{
    struct libdeflate_compressor *deflater = libdeflate_alloc_compressor(level);
    if (!deflater)
        return (trw_bytes){NULL, out_of_memory(task)};
    size_t room = libdeflate_gzip_compress_bound(deflater, in.size); // the longest header
    uint8_t *out = trw_allocate_raw(task, room);
    size_t size =
        out ? deflate_functions[method].compress(deflater, in.data, in.size, out, room) : 0;
    libdeflate_free_compressor(deflater);
    return (trw_bytes){out, size};
}
