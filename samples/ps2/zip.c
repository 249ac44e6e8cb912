// A zip file with a member in each method, and its directory in the 64-bit form.

#include <libdeflate.h>
#include <string.h>
#include <zstd.h>

#include "ps2/textures.h"

enum { STORED = 0, DEFLATE = 8, ZSTD = 93 };

static trw_bytes pack(trw_task *task, trw_bytes plain, unsigned method)
{
    size_t room = ZSTD_compressBound(plain.size);
    uint8_t *packed = trw_new(task, uint8_t, room);
    if (!packed || method == STORED)
        return plain;
    if (method == ZSTD)
        return (trw_bytes){packed, ZSTD_compress(packed, room, plain.data, plain.size, 3)};
    struct libdeflate_compressor *deflater = libdeflate_alloc_compressor(6);
    size_t size =
        deflater ? libdeflate_deflate_compress(deflater, plain.data, plain.size, packed, room) : 0;
    libdeflate_free_compressor(deflater);
    return (trw_bytes){packed, size};
}

static void put_member(trw_buffer *out, trw_buffer *directory, const char *name, trw_bytes plain,
                       unsigned method)
{
    trw_bytes packed = pack(out->task, plain, method);
    trw_buffer fields = {.task = out->task}; // what both headers have
    trw_put_u16(&fields, 45);
    trw_put_u16(&fields, 0);
    trw_put_u16(&fields, (uint16_t)method);
    trw_put_u32(&fields, 0x00210000); // 1 January 1980
    trw_put_u32(&fields, libdeflate_crc32(0, plain.data, plain.size));
    trw_put_u32(&fields, (uint32_t)packed.size);
    trw_put_u32(&fields, (uint32_t)plain.size);
    trw_put_u16(&fields, (uint16_t)strlen(name));

    trw_put(directory, "PK\1\2\55\0", 6);
    trw_put(directory, fields.data, fields.size);
    trw_put_u16(directory, 12);
    trw_put_fill(directory, 0, 10);
    trw_put_u32(directory, UINT32_MAX);
    trw_put_text(directory, name);
    trw_put(directory, "\1\0\10\0", 4);
    trw_put_u64(directory, out->size);

    trw_put(out, "PK\3\4", 4);
    trw_put(out, fields.data, fields.size);
    trw_put_u16(out, 0);
    trw_put_text(out, name);
    trw_put(out, packed.data, packed.size);
}

static void put_end(trw_buffer *out, const trw_buffer *directory, uint64_t count)
{
    uint64_t start = out->size;
    trw_put(out, directory->data, directory->size);
    trw_put(out, "PK\6\6", 4);
    trw_put_u64(out, 44);
    trw_put(out, "\55\0\55\0", 4);
    const uint64_t numbers[] = {0, count, count, directory->size, start};
    for (size_t i = 0; i < TRW_COUNT(numbers); i++)
        trw_put_u64(out, numbers[i]);
    trw_put(out, "PK\6\7\0\0\0\0", 8);
    trw_put_u64(out, start + directory->size);
    trw_put_u32(out, 1);
    trw_put(out, "PK\5\6\0\0\0\0", 8);
    trw_put_fill(out, 0xFF, 12);
    trw_put_u16(out, 0);
}

void add_zip_samples(trw_task *task, sample_set *samples)
{
    trw_picture bricks = art_bricks(task, 16, 8, 16);
    trw_buffer picture = {.task = task};
    put_tim2(&picture, &bricks, 1);
    trw_buffer ram = {.task = task}; // far smaller than a real one
    trw_put_fill(&ram, 0, 256);
    put_tim2(&ram, &bricks, 1);
    put_tim2(&ram, &bricks, 1);

    trw_buffer out = {.task = task};
    trw_buffer directory = {.task = task};
    put_member(&out, &directory, "stored.tm2", trw_buffer_bytes(&picture), STORED);
    put_member(&out, &directory, "packed/deflate.tm2", trw_buffer_bytes(&picture), DEFLATE);
    put_member(&out, &directory, "packed/zstd.tm2", trw_buffer_bytes(&picture), ZSTD);
    put_end(&out, &directory, 3);
    add_sample(task, &samples->extra, "ps2/methods.zip", trw_buffer_bytes(&out));

    out = directory = (trw_buffer){.task = task};
    put_member(&out, &directory, "PCSX2 Savestate Version.id", (trw_bytes){ram.data, 4}, STORED);
    put_member(&out, &directory, "eeMemory.bin", trw_buffer_bytes(&ram), ZSTD);
    put_end(&out, &directory, 2);
    add_sample(task, &samples->extra, "ps2/state.p2s", trw_buffer_bytes(&out));
}
