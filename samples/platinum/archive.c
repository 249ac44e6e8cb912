#include "platinum/archive.h"

#include <libdeflate.h>
#include <string.h>

#include "base/text.h"

enum { PAGE = 4096, HASH_SHIFT = 30, BUCKETS = 2 };

static uint32_t hash_of(const char *name)
{
    uint32_t hash = 0;
    for (; *name; name++)
        hash = libdeflate_crc32(hash, &(char){trw_lower(*name)}, 1);
    return hash & 0x7FFFFFFF;
}

static void put_hash_table(trw_buffer *out, const sample *members, size_t count)
{
    trw_buffer hashes = {out->task, .big_endian = out->big_endian};
    trw_buffer owners = hashes;
    trw_put_u32(out, HASH_SHIFT);
    trw_put_u32(out, 16);
    trw_put_u32(out, 16 + 2 * BUCKETS);
    trw_put_u32(out, 16 + 2 * BUCKETS + 4 * (uint32_t)count);
    for (uint32_t bucket = 0; bucket < BUCKETS; bucket++) {
        size_t first = owners.size / 2;
        for (size_t i = 0; i < count; i++) {
            if (hash_of(members[i].path) >> HASH_SHIFT != bucket)
                continue;
            trw_put_u32(&hashes, hash_of(members[i].path));
            trw_put_u16(&owners, (uint16_t)i);
        }
        trw_put_u16(out, owners.size / 2 > first ? (uint16_t)first : 0xFFFF);
    }
    trw_put(out, hashes.data, hashes.size);
    trw_put(out, owners.data, owners.size);
}

static void put_padded(trw_buffer *out, const char *text, size_t width)
{
    trw_put_text(out, text);
    trw_put_fill(out, 0, width - strlen(text));
}

trw_bytes make_dat(trw_task *task, const sample *members, size_t count, bool big_endian)
{
    trw_buffer out = {task, .big_endian = big_endian};
    size_t width = 1;
    for (size_t i = 0; i < count; i++)
        width = TRW_MAX(width, strlen(members[i].path) + 1);
    trw_put(&out, "DAT", 4);
    trw_put_u32(&out, (uint32_t)count);
    trw_put_u32(&out, 32);
    trw_put_fill(&out, 0, 20 + 4 * count);
    trw_patch_u32(&out, 12, (uint32_t)out.size);
    for (size_t i = 0; i < count; i++)
        put_padded(&out, trw_extension(members[i].path), 4);
    trw_patch_u32(&out, 16, (uint32_t)out.size);
    trw_put_u32(&out, (uint32_t)width);
    for (size_t i = 0; i < count; i++)
        put_padded(&out, members[i].path, width);
    trw_put_padding(&out, 4);
    trw_patch_u32(&out, 20, (uint32_t)out.size);
    for (size_t i = 0; i < count; i++)
        trw_put_u32(&out, (uint32_t)members[i].bytes.size);
    trw_patch_u32(&out, 24, (uint32_t)out.size);
    put_hash_table(&out, members, count);

    bool follows_paged = false;
    for (size_t i = 0; i < count; i++) {
        if (members[i].bytes.size == 0)
            continue;
        bool is_paged = trw_has_extension(members[i].path, "wmb eff wtp wtb scr");
        trw_put_padding(&out, is_paged || follows_paged ? PAGE : 16);
        follows_paged = is_paged;
        trw_patch_u32(&out, 32 + 4 * i, (uint32_t)out.size);
        trw_put(&out, members[i].bytes.data, members[i].bytes.size);
    }
    trw_put_padding(&out, PAGE);
    return trw_buffer_bytes(&out);
}
