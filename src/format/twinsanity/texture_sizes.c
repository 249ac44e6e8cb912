// The game has only ever been given the layouts of its own tools, so no others are written.

#include "format/twinsanity/texture_sizes.h"

#include <inttypes.h>

enum {
    POWERS_AT = 0x08,
    LEVEL_COUNT_AT = 0x0C,
    ADDRESSES_AT = 0x14,
    BUFFER_WIDTHS_AT = 0x30,
    PALETTE_AT = 0x4C,
    SIZE_AGAIN_AT = 0x54,
    BLOCKS_AT = 0x60,
    DMA_TAG_AT = 0x84,
    VIF_DIRECT_AT = 0x90,
    UPLOAD_AT = 0xB4,
    GIF_TAG_AT = 0xD4,

    WORD = 4,
    QUADWORD = 16,
    TAG_QUADWORDS = 5,
    UPLOAD_WIDTH = 64, // so a row is one block
    UNUSED = 0xFF,
};

// Addresses count in blocks of video memory.
typedef struct layout {
    uint16_t width, height;
    uint8_t level_count;
    uint8_t addresses[5];
    uint8_t palette;
    uint8_t blocks;
} layout;

// clang-format off
static const layout layouts[] = {
    { 16,  16, 2, {0, 2},                8,  32},
    { 16,  32, 2, {0, 8},                4,  32},
    { 32,   8, 1, {0},                   8,  32},
    { 32,  16, 2, {0, 2},                8,  32},
    { 32,  32, 1, {0},                   8,  32},
    { 32,  32, 3, {0, 8, 10},            4,  32},
    { 32,  64, 1, {0},                   4,  32},
    { 32,  64, 3, {0, 4, 12},           16,  32},
    { 64,  16, 2, {0, 2},                8,  32},
    { 64,  32, 3, {0, 8, 10},           12,  32},
    { 64,  64, 1, {0},                  16,  32},
    { 64,  64, 4, {0, 16, 24, 26},      20,  32},
    {128,  16, 2, {0, 2},                8,  32},
    {128,  32, 3, {0, 8, 10},           24,  32},
    {128,  64, 4, {0, 32, 40, 42},      44,  64},
    {128, 128, 1, {0},                  64,  96},
    {128, 128, 5, {0, 64, 80, 88, 90},  84,  96},
    {128, 256, 1, {0},                 128, 160},
};
// clang-format on

// Where there is a choice, a texture has mip levels if it had them.
static const layout *find_layout(trw_task *task, uint32_t width, uint32_t height, bool has_mips)
{
    const layout *found = NULL;
    trw_buffer sizes = {.task = task};
    for (const layout *each = layouts; each < layouts + TRW_COUNT(layouts); each++) {
        if (each->width == width && each->height == height && (!found || has_mips))
            found = each;
        if (each == layouts || each->width != each[-1].width || each->height != each[-1].height)
            trw_put_format(&sizes, "%s%dx%d", sizes.size ? ", " : "", each->width, each->height);
    }
    if (!found)
        trw_set_failure(task, TROWEL_REFUSED,
                        "it is %" PRIu32 "x%" PRIu32 " pixels, and the game's sizes are %s", width,
                        height, trw_buffer_text(&sizes));
    return found;
}

void trw_twin_put_texture_header(trw_buffer *item)
{
    // clang-format off
    static const uint32_t words[TRW_TWIN_TEXTURE_HEADER_SIZE / WORD] = {
        [1] = 0xBBCC0000,
        [LEVEL_COUNT_AT / WORD] = 1 << 24, // alpha is used
        [PALETTE_AT / WORD + 1] = 1,
        [BLOCKS_AT / WORD] = 1, 0x1F,
        [DMA_TAG_AT / WORD] =
        0x60000000, 0,          0,    0x50000000, // the DMA tag, and DIRECT
        3,          0x10000000, 0x0E, 0,          // a GIF tag for three registers:
        0,          0,          0x51, 0,          // TRXPOS
        0,          0,          0x52, 0,          // TRXREG
        0,          0,          0x53, 0,          // TRXDIR
        0,          0x08000000, 0,    0,          // a GIF tag for the picture
    };
    // clang-format on
    for (size_t i = 0; i < TRW_COUNT(words); i++)
        trw_put_u32(item, words[i]);
}

static uint16_t power_of(uint32_t side)
{
    uint16_t power = 0;
    while (side >> power > 1)
        power++;
    return power;
}

bool trw_twin_resize_texture(trw_buffer *item, const trw_twin_texture *old, uint32_t width,
                             uint32_t height)
{
    const layout *new = find_layout(item->task, width, height, old->level_count > 1);
    if (!new || !trw_ok(item->task))
        return false;
    if (trw_le16(item->data + BLOCKS_AT) == 0)
        return trw_fail(item->task, TROWEL_REFUSED,
                        "it must stay %" PRIu32 "x%" PRIu32
                        " pixels, since it reserves no video memory of its own",
                        old->width, old->height);
    uint32_t size = (uint32_t) new->blocks *TRW_GS_BLOCK_SIZE;
    trw_put_fill(item, UNUSED, size);
    trw_patch_u32(item, 0, (uint32_t)item->size - WORD);
    trw_patch_u32(item, SIZE_AGAIN_AT, (uint32_t)item->size - WORD);
    trw_patch_u16(item, POWERS_AT, power_of(width));
    trw_patch_u16(item, POWERS_AT + sizeof(uint16_t), power_of(height));
    trw_patch_u16(item, LEVEL_COUNT_AT, (uint16_t)(new->level_count | TRW_GS_T8 << 8));
    for (size_t i = 0; i < TRW_TWIN_MAX_LEVELS; i++) {
        bool is_used = i < new->level_count;
        trw_patch_u32(item, ADDRESSES_AT + i * WORD, is_used ? new->addresses[i] : 0);
        trw_patch_u32(item, BUFFER_WIDTHS_AT + i * WORD,
                      is_used ? TRW_MAX((width >> i) / 64, 1) : 0);
    }
    trw_patch_u32(item, PALETTE_AT, new->palette);
    trw_patch_u16(item, BLOCKS_AT, new->blocks);
    trw_patch_u16(item, DMA_TAG_AT, (uint16_t)(size / QUADWORD + TAG_QUADWORDS));
    trw_patch_u16(item, VIF_DIRECT_AT, (uint16_t)(size / QUADWORD + TAG_QUADWORDS));
    trw_patch_u32(item, UPLOAD_AT, UPLOAD_WIDTH);
    trw_patch_u32(item, UPLOAD_AT + WORD, new->blocks);
    trw_patch_u16(item, GIF_TAG_AT, (uint16_t)(0x8000 + size / QUADWORD));
    return trw_ok(item->task);
}
