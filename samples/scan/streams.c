// A picture in each kind of compressed stream, among noise.

#include "codec/compress.h"
#include "codec/lz/byte_code.h"
#include "codec/lz/lzo.h"
#include "codec/lz/lzss.h"
#include "codec/lz/pack.h"
#include "codec/lz/refpack.h"
#include "ps1/tim.h"

enum { NOISE_SIZE = 37, ROOM_FOR_EDITS = 48 };

static void put_stream(trw_buffer *out, size_t unpacked_size, trw_bytes stream)
{
    uint64_t random = out->size;
    uint8_t *noise = trw_put_space(out, NOISE_SIZE);
    if (noise)
        random_fill(&random, noise, NOISE_SIZE);
    trw_put_u32(out, (uint32_t)unpacked_size);
    trw_put_u32(out, (uint32_t)stream.size);
    trw_put(out, stream.data, stream.size);
}

static trw_bytes pack_loosely(trw_task *task, const trw_lz_codec *codec, trw_bytes plain)
{
    return trw_lz_pack(task, codec, plain,
                       trw_lz_pack(task, codec, plain, 0).size + ROOM_FOR_EDITS);
}

void add_stream_samples(trw_task *task, sample_set *samples)
{
    trw_buffer tim = {.task = task};
    trw_picture sunset = art_sunset(task, 64, 48, 16);
    if (!trw_ok(task))
        return;
    put_tim(&tim, &sunset, 4);
    trw_bytes plain = trw_buffer_bytes(&tim);

    trw_buffer refpack = {.task = task, .big_endian = true};
    trw_put(&refpack, "\x10\xFB\0", 3);
    trw_put_u16(&refpack, (uint16_t)plain.size);
    trw_bytes body = pack_loosely(task, &trw_refpack, plain);
    trw_put(&refpack, body.data, body.size);

    trw_lzss lzss = trw_lzss_codec((trw_lzss_layout){.flag_size = 1,
                                                     .literal_flag = 1,
                                                     .length_shift = 8,
                                                     .length_bits = 4,
                                                     .shortest = 3,
                                                     .is_ring = true,
                                                     .origin = 0xFEE});
    trw_buffer out = {.task = task};
    put_stream(&out, plain.size, trw_compress(task, TRW_ZLIB, 1, plain));
    put_stream(&out, plain.size, trw_buffer_bytes(&refpack));
    put_stream(&out, plain.size, pack_loosely(task, &lzss.codec, plain));
    put_stream(&out, plain.size, pack_loosely(task, &trw_lzo, plain));
    put_stream(&out, plain.size, pack_loosely(task, &trw_byte_code, plain));
    add_sample(task, &samples->extra, "streams.dat", trw_buffer_bytes(&out));
}
