#include "platinum/texture.h"

#include <stdlib.h>
#include <string.h>

enum { PAGE = 4096, TILE_SIDE = 32, BLOCK_PIXELS = 16 };

static const uint32_t unit_sizes[] = {8, 16, 16, 4, 2, 1};

// ---- Pixels ----

static uint16_t to_565(trw_color color)
{
    return (uint16_t)(color.red >> 3 << 11 | color.green >> 2 << 5 | color.blue >> 3);
}

static int brightness(trw_color color)
{
    return 2 * color.red + 4 * color.green + color.blue;
}

// Between the block's brightest and darkest pixel, which is good enough for smooth art.
static void put_color_block(trw_buffer *out, const trw_color *pixels)
{
    trw_color bright = pixels[0];
    trw_color dark = pixels[0];
    for (size_t i = 0; i < BLOCK_PIXELS; i++) {
        bright = brightness(pixels[i]) > brightness(bright) ? pixels[i] : bright;
        dark = brightness(pixels[i]) < brightness(dark) ? pixels[i] : dark;
    }
    trw_color first = to_565(bright) > to_565(dark) ? bright : dark;
    trw_color second = to_565(bright) > to_565(dark) ? dark : bright;
    int range = to_565(first) == to_565(second) ? 0 : brightness(bright) - brightness(dark);
    uint32_t choices = 0;
    for (size_t i = 0; range && i < BLOCK_PIXELS; i++) {
        int thirds = (3 * abs(brightness(pixels[i]) - brightness(first)) + range / 2) / range;
        choices |= (uint32_t) "\0\2\3\1"[thirds] << 2 * i;
    }
    trw_put_u16(out, to_565(first));
    trw_put_u16(out, to_565(second));
    trw_put_u32(out, choices);
}

static void put_block(trw_buffer *out, pixel_kind kind, const trw_color *pixels)
{
    uint64_t alphas = kind == DXT5 ? 255 : 0; // DXT5 runs from 255 to 0
    for (size_t i = 0; i < BLOCK_PIXELS; i++) {
        uint64_t choice = (uint64_t) "\1\7\6\5\4\3\2\0"[pixels[i].alpha >> 5];
        alphas |= kind == DXT5 ? choice << (16 + 3 * i) : (uint64_t)(pixels[i].alpha >> 4) << 4 * i;
    }
    if (kind != DXT1)
        trw_put_u64(out, alphas);
    put_color_block(out, pixels);
}

static void put_level(trw_buffer *out, const texture_design *design, uint32_t side)
{
    uint32_t step = design->kind <= DXT5 ? 4 : 1;
    for (uint32_t y = 0; y < side; y += step) {
        for (uint32_t x = 0; x < side; x += step) {
            trw_color pixels[BLOCK_PIXELS] = {0};
            for (uint32_t i = 0; i < step * step; i++) {
                uint32_t column = TRW_MIN(x + i % step, side - 1);
                uint32_t row = TRW_MIN(y + i / step, side - 1);
                pixels[i] = design->paint(((float)column + 0.5F) / (float)side,
                                          ((float)row + 0.5F) / (float)side);
            }
            if (design->kind == ARGB)
                trw_put(out, (uint8_t[]){pixels->blue, pixels->green, pixels->red, pixels->alpha},
                        4);
            else if (design->kind == RGB565)
                trw_put_u16(out, to_565(*pixels));
            else if (design->kind == ALPHA8)
                trw_put_u8(out, pixels->alpha);
            else
                put_block(out, design->kind, pixels);
        }
    }
}

static void put_faces(trw_buffer *out, const texture_design *design, size_t alignment)
{
    for (size_t face = 0; face < (design->is_cube ? 6 : 1); face++) {
        trw_put_padding(out, alignment);
        for (uint32_t level = 0; level < design->level_count; level++)
            put_level(out, design, TRW_MAX(design->side >> level, 1));
    }
}

// ---- Images ----

static void put_words(trw_buffer *out, const uint32_t *words, size_t count)
{
    for (size_t i = 0; i < count; i++)
        trw_put_u32(out, words[i]);
}

static trw_bytes make_dds(trw_task *task, const texture_design *design, bool is_dx10)
{
    enum { DXT = 0x545844, DX10 = 0x30315844 };
    // Flags, FourCC, bits, and the masks of red, green, blue and alpha.
    static const uint32_t formats[][7] = {
        {4, DXT | '1' << 24},
        {4, DXT | '3' << 24},
        {4, DXT | '5' << 24},
        {0x41, 0, 32, 0xFF0000, 0xFF00, 0xFF, 0xFF000000},
        {0x40, 0, 16, 0xF800, 0x7E0, 0x1F},
        {0x2, 0, 8, 0, 0, 0, 0xFF},
    };
    static const uint32_t dx10_format[7] = {4, DX10};
    static const uint32_t dxgi_formats[] = {71, 74, 77, 87, 85, 65};
    bool has_levels = design->level_count > 1;
    uint32_t side = design->side;
    uint32_t blocks = design->kind <= DXT5 ? (side + 3) / 4 : 0;
    uint32_t flags = 0x1007U | (has_levels ? 0x20000U : 0) | (blocks ? 0x80000U : 0);
    trw_buffer out = {.task = task};
    trw_put_text(&out, "DDS ");
    put_words(&out,
              (uint32_t[]){124, flags, side, side, blocks * blocks * unit_sizes[design->kind], 0,
                           design->level_count},
              7);
    trw_put_fill(&out, 0, 44);
    trw_put_u32(&out, 32);
    put_words(&out, is_dx10 ? dx10_format : formats[design->kind], 7);
    put_words(&out,
              (uint32_t[]){has_levels ? 0x401008 : 0x1000, design->is_cube ? 0xFE00 : 0, 0, 0, 0},
              5);
    if (is_dx10)
        put_words(&out, (uint32_t[]){dxgi_formats[design->kind], 3, design->is_cube ? 4 : 0, 1, 0},
                  5);
    put_faces(&out, design, 1);
    return trw_buffer_bytes(&out);
}

static trw_bytes make_gtf(trw_task *task, const texture_design *design)
{
    enum { HEADER_SIZE = 0x80 };
    trw_buffer out = {task, .big_endian = true};
    put_words(&out, (uint32_t[]){0x01050000, 0, 1, 0, HEADER_SIZE, 0}, 6);
    trw_put(&out,
            (uint8_t[]){(uint8_t)(0x86 + design->kind), (uint8_t)design->level_count, 2,
                        design->is_cube},
            4);
    trw_put_u32(&out, 0xAAE4);
    trw_put_u32(&out, design->side * 0x10001);
    out.big_endian = false;
    put_faces(&out, design, HEADER_SIZE);
    out.big_endian = true;
    trw_patch_u32(&out, 4, (uint32_t)out.size - HEADER_SIZE);
    trw_patch_u32(&out, 0x14, (uint32_t)out.size - HEADER_SIZE);
    return trw_buffer_bytes(&out);
}

// The largest level alone, with the bytes of each pair exchanged.
static trw_bytes make_xbox_tile(trw_task *task, const texture_design *design)
{
    trw_buffer plain = {.task = task};
    put_level(&plain, design, design->side);
    size_t unit = unit_sizes[design->kind];
    size_t size = TRW_MAX(unit * TILE_SIDE * TILE_SIDE, PAGE);
    size_t row_units = design->kind <= DXT5 ? (design->side + 3) / 4 : design->side;
    uint8_t *tile = trw_new(task, uint8_t, size);
    for (size_t i = 0; tile && i < plain.size; i++) {
        size_t x = i / unit % row_units;
        size_t y = i / unit / row_units;
        size_t b = (x % 8 + 4 * (y & 6)) * unit;
        size_t c = b / 16 * 32 + b % 16 + (y & 8) * unit * 8 + y % 2 * 16;
        size_t at = c / 512 * 4096 + 4 * (c & 448) + c % 64 + 128 * (y & 16) +
                    ((y & 8) / 4 + x / 8) % 4 * 64;
        tile[(at + i % unit) ^ 1] = plain.data[i];
    }
    return (trw_bytes){tile, tile ? size : 0};
}

static void put_xbox_record(trw_buffer *out, const texture_design *design)
{
    static const uint32_t formats[] = {18, 19, 20, 6, 4, 2};
    // Where red, green, blue and alpha come from, in octal from the right.
    uint32_t sources = design->kind == ARGB ? 03012 : design->kind == ALPHA8 ? 0444 : 03210;
    uint32_t last = design->side - 1;
    trw_put_fill(out, 0, 28);
    put_words(out,
              (uint32_t[]){1U << 31 | 1U << 22, formats[design->kind] | 1 << 6, last | last << 13,
                           sources << 1, 0, 1 << 9},
              6);
}

trw_bytes make_image(trw_task *task, const texture_design *design, platform system)
{
    if (system == XBOX)
        return make_xbox_tile(task, design);
    return system == PS3 ? make_gtf(task, design) : make_dds(task, design, system == PC_DX10);
}

trw_bytes make_texture_set(trw_task *task, const texture_design *designs, size_t count,
                           platform system, trw_bytes *wtp)
{
    enum { OFFSETS, SIZES, FLAGS, IDS, RECORDS };
    trw_buffer out = {task, .big_endian = system >= PS3};
    trw_buffer apart = {.task = task};
    trw_buffer *images = wtp ? &apart : &out;
    uint32_t column = (uint32_t)trw_align_up(4 * count, 32);
    put_words(&out, (uint32_t[]){0x425457, 1, (uint32_t)count}, 3);
    for (uint32_t i = OFFSETS; i <= RECORDS; i++)
        trw_put_u32(&out, i < RECORDS || system == XBOX ? 32 + i * column : 0);
    trw_put_fill(&out, 0, (size_t)RECORDS * column);
    for (size_t i = 0; system == XBOX && i < count; i++)
        put_xbox_record(&out, &designs[i]);
    for (size_t i = 0; i < count; i++) {
        trw_bytes image = make_image(task, &designs[i], system);
        trw_put_padding(images, PAGE);
        const uint32_t row[] = {(uint32_t)images->size, (uint32_t)image.size,
                                designs[i].is_cube ? 0xA0000020 : 0x20000020, designs[i].id};
        for (size_t k = OFFSETS; k <= IDS; k++)
            trw_patch_u32(&out, 32 + k * column + 4 * i, row[k]);
        trw_put(images, image.data, image.size);
    }
    if (wtp)
        *wtp = trw_buffer_bytes(&apart);
    return trw_buffer_bytes(&out);
}
