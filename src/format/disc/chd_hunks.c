#include "format/disc/chd_hunks.h"

#include <inttypes.h>

#include "codec/block_source.h"
#include "codec/compress.h"
#include "codec/flac.h"
#include "format/disc/chd_huffman.h"

enum { KEPT_SIZE = 40 << 20 }; // a little more than the scanner goes back over

// Damage gives false, and is no failure.
typedef struct codec {
    const char *tag;
    bool (*decode)(trw_task *task, const struct codec *self, trw_bytes in, uint8_t *out,
                   size_t size);
    trw_compression method;
    trw_compression subchannel_method;
} codec;

static trw_bytes after(trw_bytes bytes, size_t count)
{
    return (trw_bytes){bytes.data + count, bytes.size - count};
}

static bool decode_general(trw_task *task, const codec *self, trw_bytes in, uint8_t *out,
                           size_t size)
{
    return trw_decompress_up_to(task, self->method, in, out, size) == size;
}

static bool decode_huffman(trw_task *task, const codec *self, trw_bytes in, uint8_t *out,
                           size_t size)
{
    (void)self;
    return trw_chd_huffman_decode(task, in, out, size);
}

// A letter gives the byte order of the samples.
static bool decode_flac(trw_task *task, const codec *self, trw_bytes in, uint8_t *out, size_t size)
{
    (void)self;
    return in.size > 0 && trw_flac_decode(task, after(in, 1), in.data[0] == 'B', out, size) > 0;
}

// The codecs for CDs pack all the sectors of a hunk, and then all their subchannel data. `out`
// starts with the sectors, and ends up with whole frames.
static bool add_subchannels(trw_task *task, const codec *self, trw_bytes in, uint8_t *out,
                            size_t frames)
{
    size_t size = frames * TRW_CD_SUBCHANNEL_SIZE;
    uint8_t *subchannels = trw_allocate_raw(task, size);
    if (trw_decompress_up_to(task, self->subchannel_method, in, subchannels, size) != size)
        return false;
    for (size_t i = frames; i-- > 0;) {
        uint8_t *frame = out + i * TRW_CHD_FRAME_SIZE;
        memmove(frame, out + i * TRW_CD_RAW_SIZE, TRW_CD_RAW_SIZE);
        memcpy(frame + TRW_CD_RAW_SIZE, subchannels + i * TRW_CD_SUBCHANNEL_SIZE,
               TRW_CD_SUBCHANNEL_SIZE);
    }
    return true;
}

// It starts with a bit for each sector whose sync and parity were left out, and the size of the
// packed sectors.
static bool split_cd_hunk(trw_bytes in, size_t size, trw_bytes *sectors, trw_bytes *subchannels)
{
    size_t flags_size = (size / TRW_CHD_FRAME_SIZE + 7) / 8;
    size_t header_size = flags_size + (size <= UINT16_MAX ? 2 : 3);
    if (in.size < header_size)
        return false;
    *sectors = (trw_bytes){in.data + header_size, 0};
    for (size_t i = flags_size; i < header_size; i++)
        sectors->size = sectors->size << 8 | in.data[i];
    if (sectors->size > in.size - header_size)
        return false;
    *subchannels = after(in, header_size + sectors->size);
    return true;
}

static bool decode_cd(trw_task *task, const codec *self, trw_bytes in, uint8_t *out, size_t size)
{
    size_t frames = size / TRW_CHD_FRAME_SIZE;
    trw_bytes sectors;
    trw_bytes subchannels;
    if (!split_cd_hunk(in, size, &sectors, &subchannels) ||
        !decode_general(task, self, sectors, out, frames * TRW_CD_RAW_SIZE))
        return false;
    for (size_t i = 0; i < frames; i++) {
        if (in.data[i / 8] >> i % 8 & 1) {
            trw_cd_set_sync(out + i * TRW_CD_RAW_SIZE);
            trw_cd_set_parity(out + i * TRW_CD_RAW_SIZE);
        }
    }
    return add_subchannels(task, self, subchannels, out, frames);
}

static bool decode_cd_flac(trw_task *task, const codec *self, trw_bytes in, uint8_t *out,
                           size_t size)
{
    size_t frames = size / TRW_CHD_FRAME_SIZE;
    size_t used = trw_flac_decode(task, in, true, out, frames * TRW_CD_RAW_SIZE);
    return used > 0 && add_subchannels(task, self, after(in, used), out, frames);
}

static const codec codecs[] = {
    {"zlib", decode_general, .method = TRW_DEFLATE},
    {"lzma", decode_general, .method = TRW_LZMA},
    {"zstd", decode_general, .method = TRW_ZSTD},
    {"huff", .decode = decode_huffman},
    {"flac", .decode = decode_flac},
    {"cdzl", decode_cd, TRW_DEFLATE, TRW_DEFLATE},
    {"cdlz", decode_cd, TRW_LZMA, TRW_DEFLATE},
    {"cdzs", decode_cd, TRW_ZSTD, TRW_ZSTD},
    {"cdfl", decode_cd_flac, .subchannel_method = TRW_DEFLATE},
};

static bool decode(trw_task *task, const trw_chd *chd, const trw_chd_hunk *hunk, uint8_t *out)
{
    const char *tag = chd->codecs[hunk->kind];
    const codec *found = codecs;
    while (found < codecs + TRW_COUNT(codecs) && strcmp(found->tag, tag) != 0)
        found++;
    if (found == codecs + TRW_COUNT(codecs))
        return trw_fail(task, TROWEL_UNSUPPORTED,
                        "the codec \"%s\" is not known; unpack the file with chdman", tag);
    if (strncmp(tag, "cd", 2) == 0 && chd->hunk_size % TRW_CHD_FRAME_SIZE != 0)
        return trw_fail(task, TROWEL_BROKEN, "it is not a whole number of CD sectors");
    trw_bytes in = {trw_source_load(task, chd->stored, hunk->offset, hunk->size), hunk->size};
    return (in.data && found->decode(task, found, in, out, chd->hunk_size)) ||
           trw_fail(task, TROWEL_BROKEN, "it cannot be unpacked; the file is damaged");
}

static bool starts_with_address(const uint8_t *sector, size_t number)
{
    uint8_t expected[TRW_CD_RAW_SIZE];
    trw_cd_set_header(expected, (uint32_t)number, 0);
    return memcmp(sector, expected, TRW_CD_HEADER_SIZE - 1) == 0; // all but the mode
}

static bool unpack_hunk(trw_task *task, const trw_chd *chd, const trw_chd_hunk *hunk, uint8_t *out)
{
    if (hunk->kind == TRW_CHD_ZEROS) {
        memset(out, 0, chd->hunk_size);
        return true;
    }
    if (!trw_fits(hunk->offset, hunk->size, chd->stored->size))
        return trw_fail(task, TROWEL_BROKEN, "it lies past the end; the file is cut short");
    bool is_unpacked = hunk->kind == TRW_CHD_STORED
                           ? trw_source_read(task, chd->stored, hunk->offset, out, hunk->size)
                           : decode(task, chd, hunk, out);
    if (is_unpacked && chd->has_lost_map)
        return starts_with_address(out, (size_t)(hunk - chd->hunks) *
                                            (chd->hunk_size / TRW_CHD_FRAME_SIZE)) ||
               trw_fail(task, TROWEL_BROKEN,
                        "the file is cut short, and without the map at its end this hunk's place "
                        "is not known");
    if (is_unpacked && trw_chd_is_compressed(chd) &&
        trw_chd_crc(chd, TRW_CHD_CRC_START, out, chd->hunk_size) != hunk->crc)
        return trw_fail(task, TROWEL_BROKEN, "its checksum is wrong; the file is damaged");
    return is_unpacked;
}

static bool unpack_hunks(trw_task *task, const void *context, uint64_t first, size_t count,
                         uint8_t *out)
{
    const trw_chd *chd = context;
    for (size_t i = 0; i < count; i++) {
        if (!unpack_hunk(task, chd, &chd->hunks[first + i], out + i * chd->hunk_size))
            return trw_prefix_failure(task, "CHD hunk %" PRIu64, first + i);
    }
    return true;
}

const trw_source *trw_chd_unpacked(trw_task *task, const trw_chd *chd)
{
    return trw_block_source(
        task, (trw_blocks){chd->size, chd->hunk_size, KEPT_SIZE, unpack_hunks, .context = chd});
}

// ---- Without the map ----

// LZMA starts with a zero, as of deflate only a stored block does, whose size follows twice.
static const char *codec_of(trw_bytes sectors)
{
    if (sectors.size < 5)
        return "";
    if (memcmp(sectors.data, "\x28\xB5\x2F\xFD", 4) == 0)
        return "cdzs";
    bool is_stored_block = (trw_le16(sectors.data + 1) ^ trw_le16(sectors.data + 3)) == 0xFFFF;
    return sectors.data[0] == 0 && !is_stored_block ? "cdlz" : "cdzl";
}

// The kind and size of the hunk that `in` starts with. The size is 0 if it is not whole.
static trw_chd_hunk measure_hunk(trw_task *task, const trw_chd *chd, trw_bytes in)
{
    if (in.size == chd->hunk_size && trw_cd_has_sync(in.data))
        return (trw_chd_hunk){.size = chd->hunk_size, .kind = TRW_CHD_STORED};
    size_t frames = chd->hunk_size / TRW_CHD_FRAME_SIZE;
    const char *tag = "cdfl";
    trw_bytes sectors;
    trw_bytes rest;
    if (split_cd_hunk(in, chd->hunk_size, &sectors, &rest)) {
        tag = codec_of(sectors);
    } else { // read as a size, the mark of a FLAC frame is too large
        uint8_t *samples = trw_allocate_raw(task, chd->hunk_size);
        size_t used =
            samples ? trw_flac_decode(task, in, true, samples, frames * TRW_CD_RAW_SIZE) : 0;
        rest = after(in, used ? used : in.size);
    }
    uint8_t kind = 0;
    while (kind < TRW_CHD_CODEC_COUNT && strcmp(chd->codecs[kind], tag) != 0)
        kind++;
    size_t last = trw_compressed_size(task, strcmp(tag, "cdzs") == 0 ? TRW_ZSTD : TRW_DEFLATE, rest,
                                      frames * TRW_CD_SUBCHANNEL_SIZE);
    bool is_whole = last > 0 && *tag && kind < TRW_CHD_CODEC_COUNT;
    return (trw_chd_hunk){.size = is_whole ? (uint32_t)(in.size - rest.size + last) : 0,
                          .kind = kind};
}

bool trw_chd_find_hunks(trw_task *task, trw_chd *chd, uint64_t offset, uint64_t most)
{
    TRW_LIST(trw_chd_hunk) found = {0};
    while (found.count < most && offset < chd->stored->size) {
        trw_task scratch = trw_task_begin(task);
        size_t size = (size_t)TRW_MIN(chd->hunk_size, chd->stored->size - offset);
        trw_bytes in = {trw_source_load(&scratch, chd->stored, offset, size), size};
        trw_chd_hunk hunk = in.data ? measure_hunk(&scratch, chd, in) : (trw_chd_hunk){0};
        hunk.offset = offset;
        offset += hunk.size;
        if (!trw_task_join(task, &scratch) || hunk.size == 0 || !trw_append(task, &found, hunk))
            break;
    }
    chd->hunks = found.items;
    chd->hunk_count = found.count;
    chd->size = (uint64_t)found.count * chd->hunk_size;
    return trw_ok(task);
}
