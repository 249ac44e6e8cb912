#include "format/twinsanity/texture.h"

#include <inttypes.h>

#include "codec/bcn.h"
#include "format/twinsanity/fields.h"

enum {
    MARK = 0xBBCC,
    LARGEST_POWER = 12,
    DMA_RETURN = 0x60, // in the top byte of the word that the Xbox uses for its format
    XBOX_BGRA = 0,
    XBOX_DXT5 = 2,
    PAGE_WIDTH = 64,
};

bool trw_twin_is_texture(const trw_reader *reader, size_t ahead)
{
    uint32_t powers = trw_twin_peek(reader, ahead + 8);
    return trw_twin_peek(reader, ahead + 4) >> 16 == MARK && (powers & 0xFFFF) <= LARGEST_POWER &&
           powers >> 16 <= LARGEST_POWER;
}

const char *trw_twin_storage_name(trw_twin_storage storage)
{
    static const char *const names[] = {"8-bit indexed", "32-bit", "DXT5 (Xbox)", "32-bit (Xbox)"};
    return names[storage];
}

static uint32_t read_side(trw_reader *reader, const char *name)
{
    unsigned power = trw_read_u16(reader, name);
    return trw_require(reader, power <= LARGEST_POWER, "%u is too large", power) ? 1U << power : 0;
}

static void read_levels(trw_reader *reader, trw_twin_texture *texture)
{
    for (unsigned i = 0; i < TRW_TWIN_MAX_LEVELS; i++)
        texture->levels[i] = (trw_gs_area){TRW_GS_T8, trw_read_u32(reader, "level address"),
                                           .width = TRW_MAX(texture->width >> i, 1),
                                           .height = TRW_MAX(texture->height >> i, 1)};
    for (unsigned i = 0; i < TRW_TWIN_MAX_LEVELS; i++)
        texture->levels[i].buffer_width = trw_read_u32(reader, "level buffer width");
    uint32_t palette = trw_read_u32(reader, "palette address");
    texture->palette = trw_gs_palette_area(TRW_GS_CT32, palette, TRW_MAX_COLORS);
}

static void read_upload(trw_reader *reader, trw_twin_texture *texture)
{
    trw_read_array(reader, 11, sizeof(uint32_t), "transfer tags");
    uint32_t width = trw_read_u32(reader, "upload width");
    uint32_t height = trw_read_u32(reader, "upload height");
    if (texture->storage == TRW_TWIN_INDEXED) {
        texture->pixels_size = trw_saturating_product((uint64_t)width * height, sizeof(trw_color));
        trw_require(reader, texture->pixels_size > 0 && texture->pixels_size <= TRW_GS_MEMORY_SIZE,
                    "%" PRIu32 "x%" PRIu32 " is no size for an upload", width, height);
    }
    uint32_t pages = (uint32_t)(trw_align_up(width, PAGE_WIDTH) / PAGE_WIDTH);
    texture->upload = (trw_gs_area){TRW_GS_CT32, 0, pages, 0, 0, width, height};
    trw_read_array(reader, 10, sizeof(uint32_t), "transfer tags");
}

static uint64_t dxt5_size(const trw_twin_texture *texture)
{
    return trw_bcn_block_size(TRW_BC3) * trw_bcn_blocks(texture->width) *
           trw_bcn_blocks(texture->height);
}

bool trw_twin_read_texture_header(trw_reader *reader, trw_twin_texture *texture)
{
    uint64_t start = trw_reader_offset(reader);
    *texture = (trw_twin_texture){.stored_size = sizeof(uint32_t)};
    texture->stored_size += trw_read_u32(reader, "size");
    trw_read_u32(reader, "mark");
    texture->width = read_side(reader, "log2 width");
    texture->height = read_side(reader, "log2 height");
    uint8_t level_count = trw_read_u8(reader, "level count");
    texture->level_count = TRW_MIN(TRW_MAX(level_count, 1U), TRW_TWIN_MAX_LEVELS);
    uint64_t format_at = trw_reader_offset(reader);
    uint8_t format = trw_read_u8(reader, "pixel format");
    trw_read_array(reader, 6, 1, "upload format, alpha and function");
    read_levels(reader, texture);
    trw_read_array(reader, 13, sizeof(uint32_t), "sizes in video memory");

    uint32_t tag = trw_read_u32(reader, "DMA tag or Xbox format");
    texture->pixels_size = (uint64_t)texture->width * texture->height * sizeof(trw_color);
    if (tag == XBOX_DXT5) {
        texture->storage = TRW_TWIN_XBOX_DXT5;
        texture->pixels_size = dxt5_size(texture);
        texture->stored_size = 0; // it is stale
    } else if (tag == XBOX_BGRA) {
        texture->storage = TRW_TWIN_XBOX_BGRA;
    } else if (!trw_require(reader, tag >> 24 == DMA_RETURN, "0x%" PRIx32 " is neither", tag)) {
        return false;
    } else if (format == TRW_GS_T8 || format == TRW_GS_CT32) {
        texture->storage = format == TRW_GS_T8 ? TRW_TWIN_INDEXED : TRW_TWIN_RGBA;
        read_upload(reader, texture);
    } else {
        return trw_fail(reader->task, TROWEL_UNSUPPORTED,
                        "pixel format at 0x%" PRIx64 ": 0x%x is not known in this game", format_at,
                        format);
    }
    texture->pixels_at = trw_reader_offset(reader);
    texture->stored_size =
        TRW_MAX(texture->stored_size, texture->pixels_at - start + texture->pixels_size);
    return trw_reader_ok(reader);
}

void trw_twin_flip(trw_picture *picture)
{
    uint8_t *rows = picture->indices ? picture->indices : (uint8_t *)picture->colors;
    size_t stride = picture->width * (picture->indices ? 1 : sizeof(trw_color));
    for (size_t y = 0; y < picture->height / 2; y++) {
        uint8_t *restrict upper = rows + y * stride;
        uint8_t *restrict lower = rows + (picture->height - 1 - y) * stride;
        for (size_t i = 0; i < stride; i++) {
            uint8_t kept = upper[i];
            upper[i] = lower[i];
            lower[i] = kept;
        }
    }
}

bool trw_twin_upload(trw_task *task, const trw_twin_texture *texture, const uint8_t *pixels,
                     trw_gs_memory *memory)
{
    return trw_gs_make_memory(task, trw_gs_reach(texture->upload), memory) &&
           trw_gs_upload(task, *memory, texture->upload, pixels);
}

static trw_color bright_color_at(const uint8_t *at)
{
    return (trw_color){trw_twin_brighten(at[0]), trw_twin_brighten(at[1]), trw_twin_brighten(at[2]),
                       trw_twin_brighten(at[3])};
}

static bool decode_indexed(trw_task *task, const trw_twin_texture *texture, const uint8_t *pixels,
                           trw_picture *picture)
{
    trw_gs_memory memory;
    uint8_t slots[TRW_MAX_COLORS * sizeof(trw_color)];
    if (!trw_twin_upload(task, texture, pixels, &memory) ||
        !trw_picture_make_indexed(task, picture, texture->width, texture->height, TRW_MAX_COLORS,
                                  1))
        return false;
    if (!trw_gs_download(task, memory, texture->levels[0], picture->indices) ||
        !trw_gs_download(task, memory, texture->palette, slots))
        return trw_prefix_failure(task, "level and palette addresses at 0x%" PRIx64,
                                  texture->pixels_at - TRW_TWIN_TEXTURE_HEADER_SIZE + 0x14);
    for (size_t i = 0; i < TRW_MAX_COLORS; i++)
        picture->palettes[i] = bright_color_at(slots + trw_gs_palette_slot(i) * sizeof(trw_color));
    return true;
}

static bool decode_direct(trw_task *task, const trw_twin_texture *texture, const uint8_t *pixels,
                          trw_picture *picture)
{
    if (!trw_picture_make_direct(task, picture, texture->width, texture->height))
        return false;
    if (texture->storage == TRW_TWIN_XBOX_DXT5) {
        trw_bcn_decode(TRW_BC3, pixels, picture);
        return true;
    }
    for (size_t i = 0, count = trw_pixel_count(picture); i < count; i++) {
        const uint8_t *at = pixels + i * sizeof(trw_color);
        picture->colors[i] = texture->storage == TRW_TWIN_RGBA
                                 ? bright_color_at(at)
                                 : (trw_color){at[2], at[1], at[0], at[3]};
    }
    return true;
}

bool trw_twin_decode_texture(trw_reader *reader, trw_picture *picture)
{
    trw_twin_texture texture;
    if (!trw_twin_read_texture_header(reader, &texture))
        return false;
    const uint8_t *pixels = trw_read_array(reader, texture.pixels_size, 1, "pixels");
    if (!pixels || !(texture.storage == TRW_TWIN_INDEXED ? decode_indexed : decode_direct)(
                       reader->task, &texture, pixels, picture))
        return false;
    trw_twin_flip(picture);
    return true;
}
