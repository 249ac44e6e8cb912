#include "exchange/png_chunks.h"

#include <libdeflate.h>

#include "base/reader.h"
#include "codec/compress.h"

enum { SIGNATURE_SIZE = 8, TYPE_SIZE = 4, CHUNK_HEADER_SIZE = 8, CHUNK_OVERHEAD = 12 };
enum { PROFILE_HEADER_SIZE = 128, TAG_SIZE = 12, MAX_PROFILE_SIZE = 1 << 16 };

trw_bytes trw_png_find_chunk(trw_bytes file, const char *type)
{
    for (size_t at = SIGNATURE_SIZE; trw_fits(at, CHUNK_OVERHEAD, file.size);) {
        const uint8_t *chunk = file.data + at;
        size_t size = trw_be32(chunk);
        if (!trw_fits(at + CHUNK_OVERHEAD, size, file.size) ||
            !memcmp(chunk + 4, "IDAT", TYPE_SIZE))
            break;
        if (memcmp(chunk + 4, type, TYPE_SIZE) == 0)
            return (trw_bytes){chunk + CHUNK_HEADER_SIZE, size};
        at += CHUNK_OVERHEAD + size;
    }
    return (trw_bytes){0};
}

bool trw_png_chunk_is_sound(trw_bytes content)
{
    return libdeflate_crc32(0, content.data - TYPE_SIZE, content.size + TYPE_SIZE) ==
           trw_be32(content.data + content.size);
}

// The exponent of an ICC curve that is a plain power; 0 for any other.
static double read_exponent(trw_reader curve)
{
    bool is_table = strcmp(trw_read_text(&curve, TYPE_SIZE, "type"), "curv") == 0;
    trw_read_unknown(&curve, 4);
    uint32_t kind = trw_read_u32(&curve, "entry count, or kind of function");
    if (is_table)
        return kind == 0 ? 1 : kind == 1 ? trw_read_u16(&curve, "exponent") / 256.0 : 0;
    return kind == 0 ? trw_read_u32(&curve, "exponent") / 65536.0 : 0;
}

static double read_profile_exponent(trw_task *scratch, trw_bytes chunk)
{
    trw_reader packed = trw_reader_of(scratch, chunk);
    trw_read_c_string(&packed, "name");
    trw_read_u8(&packed, "method");
    uint8_t *bytes = trw_allocate_raw(scratch, MAX_PROFILE_SIZE);
    if (!bytes)
        return 0;
    trw_bytes stream = {packed.data + packed.position, trw_reader_left(&packed)};
    size_t size = trw_decompress_up_to(scratch, TRW_ZLIB, stream, bytes, MAX_PROFILE_SIZE);
    trw_reader profile = trw_reader_of(scratch, (trw_bytes){bytes, size});
    profile.big_endian = true;
    trw_read_unknown(&profile, PROFILE_HEADER_SIZE);
    for (uint32_t left = trw_read_count(&profile, TAG_SIZE, "tag count"); left > 0; left--) {
        const char *name = trw_read_text(&profile, TYPE_SIZE, "tag");
        uint32_t offset = trw_read_u32(&profile, "offset");
        trw_read_u32(&profile, "size");
        if (strcmp(name, "gTRC") == 0 || strcmp(name, "kTRC") == 0)
            return read_exponent(trw_reader_from(&profile, offset, "curve"));
    }
    return 0;
}

double trw_png_gamma(trw_task *task, trw_bytes file)
{
    trw_bytes profile = trw_png_find_chunk(file, "iCCP");
    trw_bytes gamma = trw_png_find_chunk(file, "gAMA");
    if (profile.data) {
        trw_task scratch = trw_task_begin(task);
        double exponent = read_profile_exponent(&scratch, profile);
        if (trw_task_abandon(task, &scratch))
            return exponent > 0 ? 1 / exponent : 0;
    }
    bool is_stated = gamma.size == 4 && trw_png_chunk_is_sound(gamma);
    return is_stated && !trw_png_find_chunk(file, "sRGB").data ? trw_be32(gamma.data) / 1e5 : 0;
}
