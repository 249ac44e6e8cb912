#include "art.h"
#include "codec/bcn.h"
#include "renderware/renderware.h"

enum { DICTIONARY = 0x16, RASTER = 0x15, FILTER_AND_WRAP = 0x1102 };
enum {
    FORMAT_565 = 0x200,
    FORMAT_8888 = 0x500,
    PALETTE_256 = 0x2000,
    PALETTE_16 = 0x4000,
    MIPS = 0x8000
};

typedef struct texture {
    const char *name;
    trw_picture picture;
    uint32_t level_count;
} texture;

enum { TEXTURE_COUNT = 3 };

static size_t begin_dictionary(trw_buffer *out, texture textures[TEXTURE_COUNT], uint32_t device)
{
    textures[0] = (texture){"panel", art_sunset(out->task, 32, 32, 256), 3};
    textures[1] = (texture){"tyre", art_island(out->task, 8, 8, 16, 3), 1};
    textures[2] = (texture){"bricks", art_bricks(out->task, 32, 32, 16), 2};
    size_t start = rw_begin(out, DICTIONARY);
    rw_put_words(out, RW_STRUCT, (uint32_t[]){TEXTURE_COUNT | device << 16}, 1);
    return start;
}

static void end_with_extension(trw_buffer *out, size_t start)
{
    rw_put_words(out, RW_EXTENSION, NULL, 0);
    rw_end(out, start);
}

static size_t pixel_at(const trw_picture *picture, uint32_t level, size_t x, size_t y)
{
    return (y << level) * picture->width + (x << level);
}

// ---- PlayStation 2 ----

static void put_upload_header(trw_buffer *out, uint32_t width, uint32_t height, size_t size)
{
    const uint64_t words[] = {0x1000000000000003,
                              0xE,
                              0,
                              0x51,
                              width | (uint64_t)height << 32,
                              0x52,
                              0,
                              0x53,
                              0x0800000000000000 | size / 16,
                              0};
    for (size_t i = 0; i < TRW_COUNT(words); i++)
        trw_put_u64(out, words[i]);
}

// The number of a pixel's byte, or of its nibble.
static size_t swizzled(size_t x, size_t y, size_t width)
{
    size_t column = (x & 7) ^ 4 * ((y >> 1 ^ y >> 2) & 1);
    return 4 * ((2 * (y >> 2) + (y & 1)) * width / 2 + 8 * (x >> 4) + column) + (y >> 1 & 1) +
           2 * (x >> 3 & 1);
}

static void put_ps2_level(trw_buffer *out, const trw_picture *picture, uint32_t level)
{
    bool has_nibbles = picture->palette_size == 16;
    uint32_t width = TRW_MAX(picture->width >> level, has_nibbles ? 32 : 16);
    uint32_t height = TRW_MAX(picture->height >> level, 4);
    size_t size = (size_t)width * height >> has_nibbles;
    put_upload_header(out, width / 2, height / 2, size);
    size_t start = out->size;
    trw_put_fill(out, 0, size);
    for (size_t y = 0; y < picture->height >> level && trw_ok(out->task); y++) {
        for (size_t x = 0; x < picture->width >> level; x++) {
            size_t at = swizzled(x, y, width);
            out->data[start + (at >> has_nibbles)] |=
                (uint8_t)(picture->indices[pixel_at(picture, level, x, y)]
                          << 4 * (at & has_nibbles));
        }
    }
}

static void put_ps2_palette(trw_buffer *out, const trw_picture *picture)
{
    bool is_short = picture->palette_size == 16;
    size_t count = is_short ? 24 : 256;
    put_upload_header(out, is_short ? 8 : 16, is_short ? 3 : 16, 4 * count);
    for (size_t i = 0; i < count; i++) {
        trw_color color =
            picture->palettes[is_short ? i % 16 : (i & 0xE7) | (i & 8) << 1 | (i & 16) >> 1];
        color.alpha = 0x80;
        trw_put(out, &color, sizeof color);
    }
}

static void put_ps2_raster(trw_buffer *out, const texture *own)
{
    const trw_picture *picture = &own->picture;
    trw_buffer data = {.task = out->task};
    for (uint32_t level = 0; level < own->level_count; level++)
        put_ps2_level(&data, picture, level);
    uint32_t pixels_size = (uint32_t)data.size;
    put_ps2_palette(&data, picture);

    bool is_short = picture->palette_size == 16;
    uint32_t format =
        4 | FORMAT_8888 | (is_short ? PALETTE_16 : PALETTE_256) | (own->level_count > 1 ? MIPS : 0);
    size_t raster = rw_begin(out, RASTER);
    rw_put_words(out, RW_STRUCT, (uint32_t[]){0x325350, FILTER_AND_WRAP}, 2);
    rw_put_string(out, own->name);
    rw_put_string(out, "");
    size_t outer = rw_begin(out, RW_STRUCT);
    rw_put_words(out, RW_STRUCT,
                 (uint32_t[16]){picture->width, picture->height, is_short ? 4 : 8,
                                format | 2 << 16, [12] = pixels_size,
                                (uint32_t)data.size - pixels_size},
                 16);
    size_t inner = rw_begin(out, RW_STRUCT);
    trw_put(out, data.data, data.size);
    rw_end(out, inner);
    rw_end(out, outer);
    end_with_extension(out, raster);
}

trw_bytes rw_make_ps2_dictionary(trw_task *task)
{
    trw_buffer out = {.task = task};
    texture textures[TEXTURE_COUNT];
    size_t start = begin_dictionary(&out, textures, 6);
    for (size_t i = 0; i < TEXTURE_COUNT && trw_ok(task); i++)
        put_ps2_raster(&out, &textures[i]);
    end_with_extension(&out, start);
    return trw_buffer_bytes(&out);
}

// ---- Direct3D ----

typedef enum pc_kind { PC_INDEXED, PC_32_BIT, PC_DXT1 } pc_kind;

static void put_pc_level(trw_buffer *out, const trw_picture *picture, uint32_t level, pc_kind kind)
{
    size_t side = picture->width >> level;
    size_t step = kind == PC_DXT1 ? TRW_BCN_SIDE : 1;
    trw_put_u32(out, (uint32_t)(side * side *
                                (kind == PC_32_BIT    ? 8
                                 : kind == PC_INDEXED ? 2
                                                      : 1) /
                                2));
    for (size_t y = 0; y < side; y += step) {
        for (size_t x = 0; x < side; x += step) {
            trw_color colors[TRW_BCN_PIXELS];
            for (size_t i = 0; i < step * step; i++)
                colors[i] =
                    art_color_at(picture, pixel_at(picture, level, x + i % step, y + i / step));
            uint8_t unit[8] = {0};
            if (kind == PC_DXT1)
                trw_bcn_update(TRW_BC1, colors, unit);
            else if (kind == PC_32_BIT)
                memcpy(unit, (uint8_t[]){colors->blue, colors->green, colors->red, 255}, 4);
            else
                *unit = picture->indices[pixel_at(picture, level, x, y)];
            trw_put(out, unit, kind == PC_DXT1 ? 8 : kind == PC_32_BIT ? 4 : 1);
        }
    }
}

static void put_pc_raster(trw_buffer *out, const texture *own, uint32_t version, pc_kind kind)
{
    static const uint32_t formats[] = {FORMAT_8888 | PALETTE_256, FORMAT_8888, FORMAT_565};
    static const uint32_t direct3d_formats[] = {41, 21, 0x31545844};
    static const uint8_t depths[] = {8, 32, 16};
    size_t raster = rw_begin(out, RASTER);
    size_t fields = rw_begin(out, RW_STRUCT);
    trw_put_u32(out, version);
    trw_put_u32(out, FILTER_AND_WRAP);
    trw_put_text(out, own->name);
    trw_put_fill(out, 0, 64 - strlen(own->name));
    trw_put_u32(out, formats[kind] | (own->level_count > 1 ? MIPS : 0));
    trw_put_u32(out, version == 9 ? direct3d_formats[kind] : 0);
    trw_put_u16(out, (uint16_t)own->picture.width);
    trw_put_u16(out, (uint16_t)own->picture.height);
    trw_put(out,
            (uint8_t[]){depths[kind], (uint8_t)own->level_count, 4,
                        kind != PC_DXT1 ? 0
                        : version == 9  ? 8
                                        : 1},
            4);
    if (kind == PC_INDEXED)
        trw_put(out, own->picture.palettes, 256 * sizeof(trw_color));
    for (uint32_t level = 0; level < own->level_count; level++)
        put_pc_level(out, &own->picture, level, kind);
    rw_end(out, fields);
    end_with_extension(out, raster);
}

trw_bytes rw_make_pc_dictionary(trw_task *task, uint32_t direct3d_version)
{
    trw_buffer out = {.task = task};
    texture textures[TEXTURE_COUNT];
    size_t start = begin_dictionary(&out, textures, direct3d_version - 7);
    for (size_t i = 0; i < TEXTURE_COUNT && trw_ok(task); i++)
        put_pc_raster(&out, &textures[i], direct3d_version, (pc_kind)i);
    end_with_extension(&out, start);
    return trw_buffer_bytes(&out);
}
