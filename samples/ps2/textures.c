#include "ps2/textures.h"

#include <string.h>

#include "codec/gs.h"

enum { TYPE_CT16 = 1, TYPE_CT24, TYPE_CT32, TYPE_T4, TYPE_T8 };

static void put_color(trw_buffer *out, trw_color color, unsigned type)
{
    if (type == TYPE_CT16) {
        trw_put_u16(out, (uint16_t)(trw_color_to_555(color) | (color.alpha ? 0x8000 : 0)));
        return;
    }
    color.alpha = (uint8_t)((color.alpha + 1) / 2);
    trw_put(out, &color, type == TYPE_CT24 ? 3 : 4);
}

static void put_palette(trw_buffer *out, const trw_picture *picture, unsigned type)
{
    for (size_t i = 0; i < picture->palette_size; i++)
        put_color(out, picture->palettes[picture->palette_size > 16 ? trw_gs_palette_slot(i) : i],
                  type);
}

static unsigned type_of(const trw_picture *picture)
{
    return picture->palette_size > 16 ? TYPE_T8 : TYPE_T4;
}

static trw_bytes pixels_of(trw_task *task, const trw_picture *picture, unsigned level,
                           unsigned type)
{
    trw_buffer out = {.task = task};
    size_t step = (size_t)1 << level;
    for (size_t y = 0; y < picture->height; y += step) {
        for (size_t x = 0; x < picture->width; x += type == TYPE_T4 ? 2 * step : step) {
            const uint8_t *index = picture->indices + y * picture->width + x;
            if (type < TYPE_T4)
                put_color(&out, picture->palettes[*index], type);
            else
                trw_put_u8(&out, type == TYPE_T4 ? (uint8_t)(index[0] | index[step] << 4) : *index);
        }
    }
    trw_put_padding(&out, 16);
    return trw_buffer_bytes(&out);
}

// ---- TIM2 ----

typedef struct tim2_style {
    unsigned type;
    unsigned color_type;
    unsigned level_count; // 0 leaves the pixels out
    const char *comment;
} tim2_style;

static void put_file_header(trw_buffer *out, const char *magic, uint16_t count, bool is_wide)
{
    trw_put_text(out, magic);
    trw_put_u8(out, 4);
    trw_put_u8(out, is_wide);
    trw_put_u16(out, count);
    trw_put_fill(out, 0, is_wide ? 120 : 8);
}

static void put_comment(trw_buffer *out, const char *comment)
{
    trw_put(out, "eXt", 4);
    trw_put_u32(out, (uint32_t)(16 + strlen(comment) + 1));
    trw_put_u64(out, 0);
    trw_put(out, comment, strlen(comment) + 1);
    trw_put_padding(out, 16);
}

static void put_picture(trw_buffer *out, const trw_picture *picture, tim2_style style)
{
    trw_buffer more = {.task = out->task};
    trw_buffer pixels = {.task = out->task};
    trw_buffer colors = {.task = out->task};
    trw_put_fill(&more, 0, style.level_count > 1 ? 16 : 0);
    for (unsigned level = 0; level < style.level_count; level++) {
        trw_bytes bytes = pixels_of(out->task, picture, level, style.type);
        trw_put(&pixels, bytes.data, bytes.size);
        if (style.level_count > 1)
            trw_put_u32(&more, (uint32_t)bytes.size);
    }
    trw_put_padding(&more, 16);
    if (style.comment)
        put_comment(&more, style.comment);
    if (style.color_type)
        put_palette(&colors, picture, style.color_type);

    trw_put_u32(out, (uint32_t)(48 + more.size + pixels.size + colors.size));
    trw_put_u32(out, (uint32_t)colors.size);
    trw_put_u32(out, (uint32_t)pixels.size);
    trw_put_u16(out, (uint16_t)(48 + more.size));
    trw_put_u16(out, (uint16_t)(style.color_type ? picture->palette_size : 0));
    trw_put(
        out,
        (uint8_t[]){0, (uint8_t)style.level_count, (uint8_t)style.color_type, (uint8_t)style.type},
        4);
    trw_put_u16(out, (uint16_t)picture->width);
    trw_put_u16(out, (uint16_t)picture->height);
    trw_put_fill(out, 0, 24);
    trw_put(out, more.data, more.size);
    trw_put(out, pixels.data, pixels.size);
    trw_put(out, colors.data, colors.size);
}

void put_tim2(trw_buffer *out, const trw_picture *picture, unsigned level_count)
{
    put_file_header(out, "TIM2", 1, false);
    put_picture(out, picture, (tim2_style){type_of(picture), TYPE_CT32, level_count, NULL});
}

// ---- Uploads ----

static void put_entry(trw_buffer *out, uint64_t value, uint64_t address)
{
    trw_put_u64(out, value);
    trw_put_u64(out, address);
}

// `format` is that of BITBLTBUF, or negative to leave that register out.
static void put_transfer(trw_buffer *out, int format, uint32_t width, uint32_t height,
                         trw_bytes pixels)
{
    put_entry(out, (uint64_t)1 << 60 | (format < 0 ? 3 : 4), 0xE);
    if (format >= 0)
        put_entry(out, (uint64_t)format << 56, 0x50);
    put_entry(out, 0, 0x51);
    put_entry(out, (uint64_t)height << 32 | width, 0x52);
    put_entry(out, 0, 0x53);
    put_entry(out, (uint64_t)2 << 58 | pixels.size / 16, 0);
    trw_put(out, pixels.data, pixels.size);
}

static void put_palette_transfer(trw_buffer *out, int format, const trw_picture *picture)
{
    trw_buffer colors = {.task = out->task};
    put_palette(&colors, picture, TYPE_CT32);
    uint32_t width = picture->palette_size > 16 ? 16 : 8;
    put_transfer(out, format, width, picture->palette_size / width, trw_buffer_bytes(&colors));
}

void put_uploads(trw_buffer *out, const trw_picture *picture, unsigned level_count)
{
    trw_gs_swizzle swizzle = type_of(picture) == TYPE_T8 ? TRW_GS_T8_AS_CT32 : TRW_GS_T4_AS_CT16;
    for (unsigned level = 0; level < level_count; level++) {
        uint32_t width = picture->width >> level;
        uint32_t height = picture->height >> level;
        trw_bytes plain = pixels_of(out->task, picture, level, type_of(picture));
        uint8_t *stored = trw_new(out->task, uint8_t, plain.size);
        if (stored && trw_gs_reswizzle(out->task, swizzle, width, height, plain.data, stored))
            put_transfer(out, -1, width / 2, height / 2, (trw_bytes){stored, plain.size});
    }
    put_palette_transfer(out, -1, picture);
}

// ---- The samples ----

static void add_variants(trw_task *task, sample_list *list)
{
    trw_picture bricks = art_bricks(task, 16, 8, 16);
    trw_picture sunset = art_sunset(task, 16, 8, 256);
    trw_buffer out = {.task = task};
    put_file_header(&out, "TIM2", 5, true);
    put_picture(&out, &bricks, (tim2_style){TYPE_T4, TYPE_CT16, 2, "bricks"});
    put_picture(&out, &sunset, (tim2_style){TYPE_T8, TYPE_CT24, 1, NULL});
    for (unsigned type = TYPE_CT16; type <= TYPE_CT32; type++)
        put_picture(&out, &sunset, (tim2_style){type, 0, type, NULL});
    add_sample(task, list, "ps2/KINDS.TM2", trw_buffer_bytes(&out));

    out = (trw_buffer){.task = task};
    put_file_header(&out, "CLT2", 1, false);
    put_picture(&out, &bricks, (tim2_style){TYPE_T4, TYPE_CT32, 0, NULL});
    add_sample(task, list, "ps2/COLOURS.TM2", trw_buffer_bytes(&out));

    trw_picture island = art_island(task, 32, 32, 16, 5);
    out = (trw_buffer){.task = task};
    put_tim2(&out, &bricks, 1);
    trw_put_text(&out, "an archive after all");
    put_tim2(&out, &bricks, 2);
    put_uploads(&out, &island, 1);
    put_uploads(&out, &sunset, 1);
    put_palette_transfer(&out, TRW_GS_CT32, &bricks);
    put_transfer(&out, TRW_GS_T4, 16, 8, pixels_of(task, &bricks, 0, TYPE_T4));
    put_transfer(&out, TRW_GS_CT24, 16, 8, pixels_of(task, &sunset, 0, TYPE_CT24));
    add_sample(task, list, "ps2/HIDDEN.TM2", trw_buffer_bytes(&out));
}

void add_ps2_texture_samples(trw_task *task, sample_set *samples)
{
    trw_picture sunset = art_sunset(task, 256, 128, 256);
    trw_buffer out = {.task = task};
    put_tim2(&out, &sunset, 3);
    add_sample(task, &samples->demo, "PS2/SKY.TM2", trw_buffer_bytes(&out));

    trw_picture island = art_island(task, 128, 128, 256, 11);
    trw_picture bricks = art_bricks(task, 128, 64, 16);
    out = (trw_buffer){.task = task};
    put_uploads(&out, &island, 3);
    put_uploads(&out, &bricks, 1);
    add_sample(task, &samples->demo, "PS2/TEXTURES.BIN", trw_buffer_bytes(&out));
    add_variants(task, &samples->extra);
}
