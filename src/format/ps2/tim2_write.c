#include "format/ps2/tim2_write.h"

enum { IMAGE_SIZE_AT = 8, WIDTH_AT = 20, HEIGHT_AT = 22, TEX0_AT = 24 };
enum { TBW_BIT = 14, TW_BIT = 26, TH_BIT = 30, CBP_BIT = 37, ADDRESS_BITS = 14 }; // of TEX0
enum { BLOCKS_IN_PAGE = 32, BLOCKS_IN_VRAM = 1 << ADDRESS_BITS, LONGEST_SIDE = 1024 };

// Levels that the header places outside the image are no levels.
static void list_levels(const trw_source *source, const trw_tim2_picture *picture,
                        trw_range *ranges, trw_ps2_storage *storage)
{
    trw_ps2_texture level = storage->texture;
    for (uint32_t i = 0; i < picture->level_count; i++, level = trw_ps2_next_level(level)) {
        uint64_t size = trw_ps2_pixels_size(&level);
        bool overlaps = i > 0 && picture->levels[i] < ranges[i - 1].offset + ranges[i - 1].size;
        if (overlaps || !trw_fits(picture->levels[i], size, picture->colors))
            break;
        ranges[i] = (trw_range){source, picture->levels[i], size};
        storage->levels[storage->level_count++] = (trw_ps2_ranges){&ranges[i], .count = 1};
    }
}

// ---- Another size ----

static uint64_t bits_of(uint64_t tex0, unsigned first, unsigned count)
{
    return tex0 >> first & ((1U << count) - 1);
}

static uint64_t log2_up(uint32_t side)
{
    uint64_t power = 0;
    while (1U << power < side)
        power++;
    return power;
}

// The first block after a texture, which fills whole pages.
static uint64_t end_in_vram(uint64_t tex0, trw_gs_format format, uint32_t width, uint32_t height)
{
    unsigned bits = trw_gs_bits(format);
    uint64_t page_width = bits <= 8 ? 128 : 64;
    uint64_t page_height = bits == 4 ? 128 : bits <= 16 ? 64 : 32;
    return bits_of(tex0, 0, ADDRESS_BITS) + trw_align_up(width, page_width) / page_width *
                                                (trw_align_up(height, page_height) / page_height) *
                                                BLOCKS_IN_PAGE;
}

static bool check_vram(trw_task *task, const trw_tim2_picture *picture, const trw_picture *new)
{
    const trw_ps2_texture *old = &picture->texture;
    if (TRW_MAX(new->width, new->height) > LONGEST_SIDE)
        return trw_fail(task, TROWEL_REFUSED, "the console takes no side above %d", LONGEST_SIDE);
    uint64_t end = end_in_vram(picture->tex0, old->format, new->width, new->height);
    uint64_t old_end = end_in_vram(picture->tex0, old->format, old->width, old->height);
    uint64_t palette = bits_of(picture->tex0, CBP_BIT, ADDRESS_BITS);
    if (end > TRW_MAX(old_end, BLOCKS_IN_VRAM))
        return trw_fail(task, TROWEL_REFUSED,
                        "at that size it runs past the end of VRAM; make it smaller");
    return !old->palettes.count || palette < old_end || palette >= end ||
           trw_fail(task, TROWEL_REFUSED,
                    "at that size it would cover its own palette in VRAM; make it smaller");
}

// A file that leaves TEX0, or its buffer width, 0 leaves it to the game.
static uint64_t resize_tex0(const trw_tim2_picture *picture, const trw_picture *new)
{
    uint64_t tex0 = picture->tex0;
    if (tex0 == 0)
        return 0;
    uint64_t buffer_width = trw_align_up(new->width, new->indices ? 128 : 64) / 64;
    if (bits_of(tex0, TBW_BIT, 6))
        tex0 = (tex0 & ~(0x3FULL << TBW_BIT)) | buffer_width << TBW_BIT;
    return (tex0 & ~(0xFFULL << TW_BIT)) | log2_up(new->width) << TW_BIT |
           log2_up(new->height) << TH_BIT;
}

static bool resize(trw_task *task, trw_edit *edit, const trw_tim2_picture *picture,
                   uint64_t alignment, trw_bytes pixels)
{
    const trw_picture *new = edit->picture.fitted;
    const trw_node *node = edit->file->node;
    uint64_t old_size = picture->colors - picture->levels[0];
    size_t size = (size_t)trw_align_up(pixels.size, alignment);
    uint8_t *padded = check_vram(task, picture, new) ? trw_new(task, uint8_t, size) : NULL;
    if (!padded)
        return false;
    memcpy(padded, pixels.data, pixels.size);
    const struct {
        unsigned at, size;
        uint64_t value;
    } fields[] = {
        {0, 4, picture->end - picture->start - old_size + size},
        {IMAGE_SIZE_AT, 4, size},
        {WIDTH_AT, 2, new->width},
        {HEIGHT_AT, 2, new->height},
        {TEX0_AT, 8, resize_tex0(picture, new)},
    };
    for (size_t i = 0; i < TRW_COUNT(fields); i++)
        trw_overwrite_number(task, edit, node, picture->start + fields[i].at, fields[i].size, false,
                             fields[i].value);
    edit->note = "the game may still draw it at the old size, or keep something else in that VRAM";
    return trw_splice(task, edit, node, picture->levels[0], old_size,
                      trw_memory_source(task, (trw_bytes){padded, size}));
}

// ---- Pictures ----

bool trw_tim2_write(trw_task *task, trw_edit *edit, const trw_tim2_picture *picture,
                    const trw_tim2_header *header)
{
    const trw_source *source = edit->file->source;
    trw_range levels[TRW_PS2_MAX_LEVELS];
    trw_range colors = {source, picture->colors, trw_ps2_colors_size(picture->texture.palettes)};
    trw_ps2_storage storage = {.colors = {&colors, .count = colors.size > 0}};
    trw_ps2_data data;
    if (!trw_tim2_load(task, source, picture, &storage.texture, &data))
        return false;
    list_levels(source, picture, levels, &storage);
    trw_bytes resized = {0};
    if (header && picture->level_count == 1)
        storage.resized = &resized;
    // The first picture starts at the file's alignment.
    return trw_ps2_write(task, edit, &storage) &&
           (!header || !resized.data ||
            resize(task, edit, picture, header->first_picture, resized));
}

// The bits of TEX0 that are addresses: TBP0 for the pixels, and CBP and CSA for the palette.
void trw_tim2_keep_places(trw_task *task, const trw_edit *edit, const trw_tim2_picture *old,
                          const trw_tim2_picture *new, trw_patches *patches)
{
    const uint64_t places = 0x3FFFULL | 0x3FFFULL << 37 | 0x1FULL << 56;
    uint8_t *field = trw_new(task, uint8_t, sizeof new->tex0);
    if (!field || !((old->tex0 ^ new->tex0) & places))
        return;
    uint64_t tex0 = (new->tex0 & ~places) | (old->tex0 & places);
    trw_set_le32(field, (uint32_t)tex0);
    trw_set_le32(field + 4, (uint32_t)(tex0 >> 32));
    trw_append(
        task, patches,
        (trw_patch){edit->origin, new->start + TEX0_AT, sizeof new->tex0,
                    .content = trw_memory_source(task, (trw_bytes){field, sizeof new->tex0})});
}
