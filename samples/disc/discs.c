// One small disc in each kind of image.

#include <libdeflate.h>
#include <lz4.h>

#include "codec/cd_sector.h"
#include "disc/iso.h"
#include "ps1/tim.h"

enum { SECTOR = TRW_CD_DATA_SIZE, CSO_HEADER_SIZE = 24 };

static trw_bytes make_small_iso(trw_task *task, const char *volume)
{
    static const char boot[] = "BOOT = cdrom:\\DEMO_000.01;1\r\n";
    trw_picture island = art_island(task, 48, 48, 256, 5);
    trw_buffer tim = {.task = task};
    put_tim(&tim, &island, 8);
    sample_list files = {0};
    add_sample(task, &files, "SYSTEM.CNF", (trw_bytes){(const uint8_t *)boot, sizeof boot - 1});
    add_sample(task, &files, "MAPS/ISLAND.TIM", trw_buffer_bytes(&tim));
    return make_iso(task, volume, &files);
}

// The second layer's descriptor follows the first's last sector. A picture that no file owns ends
// it.
static trw_bytes make_two_layers(trw_task *task, trw_bytes first)
{
    trw_bytes second = make_small_iso(task, "SECOND");
    trw_buffer out = {.task = task};
    trw_put(&out, first.data, first.size);
    if (trw_ok(task))
        trw_put(&out, second.data + 16 * SECTOR, second.size - 16 * SECTOR);
    trw_picture bricks = art_bricks(task, 32, 32, 16);
    put_tim(&out, &bricks, 4);
    trw_put_padding(&out, SECTOR);
    return trw_buffer_bytes(&out);
}

// Without a deflater this is ZSO.
static trw_bytes compress(trw_task *task, trw_bytes iso, struct libdeflate_compressor *deflater)
{
    size_t count = iso.size / SECTOR;
    trw_buffer out = {.task = task};
    trw_put_text(&out, deflater ? "CISO" : "ZISO");
    trw_put_u32(&out, CSO_HEADER_SIZE);
    trw_put_u64(&out, iso.size);
    trw_put_u32(&out, SECTOR);
    trw_put_u32(&out, 1);
    trw_put_fill(&out, 0, 4 * (count + 1));
    for (size_t i = 0; i < count; i++) {
        const uint8_t *block = iso.data + i * SECTOR;
        char packed[SECTOR / 2]; // so that some blocks are stored
        size_t size =
            deflater
                ? libdeflate_deflate_compress(deflater, block, SECTOR, packed, sizeof packed)
                : (size_t)LZ4_compress_default((const char *)block, packed, SECTOR, sizeof packed);
        trw_patch_u32(&out, CSO_HEADER_SIZE + 4 * i, (uint32_t)out.size | (size ? 0 : 0x80000000U));
        trw_put(&out, size ? (const void *)packed : block, size ? size : SECTOR);
    }
    trw_patch_u32(&out, CSO_HEADER_SIZE + 4 * count, (uint32_t)out.size);
    return trw_buffer_bytes(&out);
}

void add_disc_samples(trw_task *task, sample_set *samples)
{
    sample_list *list = &samples->extra;
    trw_bytes iso = make_small_iso(task, "SMALL");
    add_sample(task, list, "disc/layers.iso", make_two_layers(task, iso));
    add_sample(task, list, "disc/mode1.img", make_raw_image(task, iso, 1, TRW_CD_RAW_SIZE + 96));
    add_sample(task, list, "disc/short.bin", make_raw_image(task, iso, 2, TRW_CD_MODE_2_SIZE));
    add_sample(task, list, "disc/game.bin", make_raw_image(task, iso, 2, TRW_CD_RAW_SIZE));
    add_sample(task, list, "disc/game.cue", make_cue_sheet(task, "game.bin"));
    add_sample(task, list, "disc/packed.zso", compress(task, iso, NULL));
    struct libdeflate_compressor *deflater = libdeflate_alloc_compressor(6);
    add_sample(task, list, "disc/packed.cso", compress(task, iso, deflater));
    libdeflate_free_compressor(deflater);
}
