// One small disc in each form that wraps or compresses a plain image.

#include <libdeflate.h>
#include <string.h>

#include "codec/cd_sector.h"
#include "codec/compress.h"
#include "disc/iso.h"
#include "ps1/tim.h"

enum { RAW = TRW_CD_RAW_SIZE, AUDIO_SECTORS = 3, PREGAP = 1 };

static trw_bytes joined(trw_task *task, trw_bytes first, trw_bytes second)
{
    trw_buffer out = {.task = task};
    trw_put(&out, first.data, first.size);
    trw_put(&out, second.data, second.size);
    return trw_buffer_bytes(&out);
}

// The first byte has the type and five bits of the count.
static void put_ecm_head(trw_buffer *out, uint32_t type, uint32_t count)
{
    uint64_t rest = (uint64_t)(count - 1) << 2 | type;
    for (; rest > 127; rest >>= 7)
        trw_put_u8(out, (uint8_t)(rest | 128));
    trw_put_u8(out, (uint8_t)rest);
}

static trw_bytes make_ecm(trw_task *task, trw_bytes image)
{
    trw_buffer out = {.task = task};
    trw_put(&out, "ECM", 4);
    for (const uint8_t *sector = image.data; sector < image.data + image.size; sector += RAW) {
        put_ecm_head(&out, 0, TRW_CD_HEADER_SIZE);
        trw_put(&out, sector, TRW_CD_HEADER_SIZE);
        put_ecm_head(&out, 2, 1);
        trw_put(&out, sector + TRW_CD_HEADER_SIZE + 4, 4 + TRW_CD_DATA_SIZE);
    }
    put_ecm_head(&out, 0, 0);
    trw_put_u32(&out, trw_cd_checksum(0, image.data, image.size));
    return trw_buffer_bytes(&out);
}

// In these three, an audio track ends the image.
static trw_bytes make_nrg(trw_task *task, trw_bytes image)
{
    size_t audio = image.size - AUDIO_SECTORS * RAW;
    trw_buffer out = {.task = task, .big_endian = true};
    trw_put(&out, image.data, image.size);
    trw_put_text(&out, "DAOX");
    trw_put_u32(&out, 22 + 2 * 42);
    trw_put_fill(&out, 0, 22);
    for (size_t track = 0; track < 2; track++) {
        trw_put_fill(&out, 0, 12);
        trw_put_u16(&out, RAW);
        trw_put_u32(&out, track ? 0x07000001 : 0x06000001);
        trw_put_u64(&out, track * audio);
        trw_put_u64(&out, track * (audio + PREGAP * RAW));
        trw_put_u64(&out, track ? image.size : audio);
    }
    trw_put(&out, "END!\0\0\0\0NER5", 12);
    trw_put_u64(&out, image.size);
    return trw_buffer_bytes(&out);
}

static trw_bytes make_mds(trw_task *task, uint32_t data_sectors)
{
    enum { SESSION_AT = 88, BLOCKS_AT = SESSION_AT + 24, LENGTHS_AT = BLOCKS_AT + 2 * 80 };
    trw_buffer out = {.task = task};
    trw_put_text(&out, "MEDIA DESCRIPTOR\1\3");
    trw_put_fill(&out, 0, LENGTHS_AT - out.size);
    trw_patch_u32(&out, 80, SESSION_AT);
    trw_patch_u16(&out, SESSION_AT + 10, 2);
    trw_patch_u32(&out, SESSION_AT + 20, BLOCKS_AT);
    for (uint32_t track = 0; track < 2; track++) {
        size_t block = BLOCKS_AT + 80 * track;
        uint32_t first = track * (data_sectors + PREGAP);
        trw_patch_u16(&out, block, track ? 0xA9 : 0xAB);
        trw_patch_u32(&out, block + 4, track + 1);
        trw_patch_u32(&out, block + 12, (uint32_t)out.size);
        trw_patch_u16(&out, block + 16, RAW);
        trw_patch_u32(&out, block + 36, first);
        trw_patch_u32(&out, block + 40, first * RAW);
        trw_put_u32(&out, track ? PREGAP : 150);
        trw_put_u32(&out, track ? AUDIO_SECTORS - PREGAP : data_sectors);
    }
    return trw_buffer_bytes(&out);
}

static trw_bytes make_ccd(trw_task *task, uint32_t data_sectors)
{
    trw_buffer out = {.task = task};
    trw_put_format(&out,
                   "[CloneCD]\r\n[Entry 3]\r\nPoint=0x01\r\nControl=0x04\r\nPLBA=0\r\n"
                   "[TRACK 2]\r\nMODE=0\r\nINDEX 0=%u\r\nINDEX 1=%u\r\n",
                   data_sectors, data_sectors + PREGAP);
    return trw_buffer_bytes(&out);
}

// Version 4, with one stored member.
static trw_bytes make_rar(trw_task *task, const char *name, trw_bytes bytes)
{
    trw_buffer out = {.task = task};
    trw_put(&out, "Rar!\x1A\7\0\xCF\x90\x73\0\0\x0D\0\0\0\0\0\0\0", 20);
    size_t header = out.size;
    trw_put(&out, "\0\0\x74\0\x80", 5);
    trw_put_u16(&out, (uint16_t)(32 + strlen(name)));
    trw_put_u32(&out, (uint32_t)bytes.size);
    trw_put_u32(&out, (uint32_t)bytes.size);
    trw_put_u8(&out, 2); // Windows
    trw_put_u32(&out, libdeflate_crc32(0, bytes.data, bytes.size));
    trw_put(&out, "\0\0\x21\0\x14\x30", 6); // date, version and method
    trw_put_u16(&out, (uint16_t)strlen(name));
    trw_put_u32(&out, 0x20);
    trw_put_text(&out, name);
    if (trw_ok(task))
        trw_patch_u16(&out, header,
                      (uint16_t)libdeflate_crc32(0, out.data + header + 2, out.size - header - 2));
    trw_put(&out, bytes.data, bytes.size);
    return trw_buffer_bytes(&out);
}

void add_disc_form_samples(trw_task *task, sample_set *samples)
{
    static const uint8_t silence[AUDIO_SECTORS * RAW];
    sample_list *list = &samples->extra;
    trw_picture bricks = art_bricks(task, 32, 32, 16);
    trw_buffer tim = {.task = task};
    put_tim(&tim, &bricks, 4);
    sample_list files = {0};
    add_sample(task, &files, "BRICKS.TIM", trw_buffer_bytes(&tim));
    trw_bytes iso = make_iso(task, "FORMS", &files);
    trw_bytes data = make_raw_image(task, iso, 2, RAW);
    trw_bytes image = joined(task, data, (trw_bytes){silence, sizeof silence});
    if (!trw_ok(task))
        return;

    add_sample(task, list, "disc/small.bin.ecm", make_ecm(task, data));
    add_sample(task, list, "disc/nero.nrg", make_nrg(task, image));
    add_sample(task, list, "disc/alcohol.mdf", image);
    add_sample(task, list, "disc/alcohol.mds", make_mds(task, (uint32_t)(data.size / RAW)));
    add_sample(task, list, "disc/clone.img", image);
    add_sample(task, list, "disc/clone.ccd", make_ccd(task, (uint32_t)(data.size / RAW)));
    add_sample(task, list, "disc/headed.iso", joined(task, (trw_bytes){silence, 600}, iso));
    add_sample(task, list, "disc/small.iso.gz", trw_compress(task, TRW_GZIP, 6, iso));
    add_sample(task, list, "disc/stored.rar", make_rar(task, "BRICKS.TIM", trw_buffer_bytes(&tim)));

#define MADE(name, ...)                                                                            \
    {                                                                                              \
        static const uint8_t bytes[] = {__VA_ARGS__};                                              \
        add_sample(task, list, "disc/" name, (trw_bytes){bytes, sizeof bytes});                    \
    }
#include "made_files.inc"
}
