// Our own chunks over libdeflate. On game textures row filters cost time and mostly add size, so
// they are tried only when the user asks for small files.

#include "exchange/png_out.h"

#include <libdeflate.h>
#include <stdlib.h>

#include "base/buffer.h"
#include "base/endian.h"
#include "codec/compress.h"

enum { FAST_LEVEL = 1, SMALL_LEVEL = 10 };
enum { TYPE_RGB = 2, TYPE_INDEXED = 3, TYPE_RGBA = 6 };
enum { TICKS_PER_SECOND = 60 };
enum { FILTER_NONE = 0, FILTER_PAETH = 4 };

// The pixels as PNG stores them: each row starts with its filter.
typedef struct scanlines {
    uint8_t type;
    uint8_t bits;
    size_t pixel_size;
    size_t row_size;
    size_t size;
    uint8_t *data;
} scanlines;

static void pack_nibbles(uint8_t *restrict out, const uint8_t *restrict indices, size_t count)
{
    for (size_t i = 0; i < count / 2; i++)
        out[i] = (uint8_t)(indices[2 * i] << 4 | indices[2 * i + 1]);
    if (count % 2)
        out[count / 2] = (uint8_t)(indices[count - 1] << 4);
}

// Each pixel is copied whole, and the next one overwrites its alpha.
static void drop_alpha(uint8_t *restrict out, const trw_color *restrict colors, size_t count)
{
    for (size_t i = 0; i + 1 < count; i++)
        memcpy(out + 3 * i, &colors[i], 4);
    memcpy(out + 3 * (count - 1), &colors[count - 1], 3);
}

static scanlines make_scanlines(trw_task *task, const trw_picture *picture)
{
    scanlines lines = {TYPE_INDEXED, picture->palette_size <= 16 ? 4 : 8, .pixel_size = 1};
    if (picture->colors && trw_are_opaque(picture->colors, trw_pixel_count(picture)))
        lines = (scanlines){TYPE_RGB, 8, .pixel_size = 3};
    else if (picture->colors)
        lines = (scanlines){TYPE_RGBA, 8, .pixel_size = 4};
    lines.row_size = 1 + (picture->width * lines.pixel_size * lines.bits + 7) / 8;
    lines.size = lines.row_size * picture->height;
    lines.data = trw_allocate_raw(task, lines.size);

    for (size_t y = 0; lines.data && y < picture->height; y++) {
        uint8_t *row = lines.data + y * lines.row_size;
        size_t first = y * picture->width;
        *row++ = FILTER_NONE;
        if (lines.type == TYPE_RGB)
            drop_alpha(row, picture->colors + first, picture->width);
        else if (lines.type == TYPE_RGBA)
            memcpy(row, picture->colors + first, lines.row_size - 1);
        else if (lines.bits == 4)
            pack_nibbles(row, picture->indices + first, picture->width);
        else
            memcpy(row, picture->indices + first, picture->width);
    }
    return lines;
}

static int paeth(int left, int above, int corner)
{
    int from_left = abs(above - corner);
    int from_above = abs(left - corner);
    int from_corner = abs(left + above - 2 * corner);
    if (from_left <= from_above && from_left <= from_corner)
        return left;
    return from_above <= from_corner ? above : corner;
}

// From the end backwards, so that each byte still sees its unfiltered neighbours.
static void filter_with_paeth(scanlines *lines)
{
    for (size_t start = lines->size; start > 0;) {
        start -= lines->row_size;
        uint8_t *row = lines->data + start;
        const uint8_t *above = start ? row - lines->row_size : NULL;
        for (size_t x = lines->row_size - 1; x > 0; x--) {
            bool has_left = x > lines->pixel_size;
            int guess = paeth(has_left ? row[x - lines->pixel_size] : 0, above ? above[x] : 0,
                              above && has_left ? above[x - lines->pixel_size] : 0);
            row[x] = (uint8_t)(row[x] - guess);
        }
        row[0] = FILTER_PAETH;
    }
}

static size_t begin_chunk(trw_buffer *png, const char *type)
{
    trw_put_u32(png, 0);
    trw_put(png, type, 4);
    return png->size;
}

static void end_chunk(trw_buffer *png, size_t start)
{
    if (!trw_ok(png->task))
        return;
    size_t size = png->size - start;
    trw_patch_u32(png, start - 8, (uint32_t)size);
    trw_put_u32(png, libdeflate_crc32(0, png->data + start - 4, size + 4));
}

static void put_header(trw_buffer *png, const trw_picture *picture, const scanlines *lines)
{
    trw_put(png, "\x89PNG\r\n\x1a\n", 8);
    size_t start = begin_chunk(png, "IHDR");
    trw_put_u32(png, picture->width);
    trw_put_u32(png, picture->height);
    trw_put(png, (uint8_t[]){lines->bits, lines->type, 0, 0, 0}, 5);
    end_chunk(png, start);
}

static void put_palette(trw_buffer *png, const trw_color *colors, size_t count)
{
    size_t start = begin_chunk(png, "PLTE");
    uint8_t *triples = trw_put_space(png, 3 * count);
    if (triples)
        drop_alpha(triples, colors, count);
    end_chunk(png, start);

    while (count > 0 && colors[count - 1].alpha == 255)
        count--;
    if (count == 0)
        return;
    start = begin_chunk(png, "tRNS");
    for (size_t i = 0; i < count; i++)
        trw_put_u8(png, colors[i].alpha);
    end_chunk(png, start);
}

// Each frame but the first goes in a chunk that has a number.
static void put_pixels(trw_buffer *png, scanlines *lines, uint32_t number)
{
    bool is_small = png->task->options->small;
    trw_task scratch = trw_task_begin(png->task);
    trw_bytes rows = {lines->data, lines->size};
    trw_bytes packed = trw_compress(&scratch, TRW_ZLIB, is_small ? SMALL_LEVEL : FAST_LEVEL, rows);
    if (is_small) {
        filter_with_paeth(lines);
        trw_bytes filtered = trw_compress(&scratch, TRW_ZLIB, SMALL_LEVEL, rows);
        packed = filtered.size <= packed.size ? filtered : packed;
    }
    size_t start = begin_chunk(png, number ? "fdAT" : "IDAT");
    if (number)
        trw_put_u32(png, number);
    trw_put(png, packed.data, packed.size);
    trw_task_join(png->task, &scratch);
    end_chunk(png, start);
}

static void put_frame_count(trw_buffer *png, size_t count)
{
    size_t start = begin_chunk(png, "acTL");
    trw_put_u32(png, (uint32_t)count);
    trw_put_u32(png, 0); // it loops without end
    end_chunk(png, start);
}

// The frame fills the picture, and replaces all of the one before.
static void put_frame_control(trw_buffer *png, const trw_picture *picture, uint32_t number,
                              uint16_t duration)
{
    size_t start = begin_chunk(png, "fcTL");
    const uint32_t fields[] = {number, picture->width, picture->height, 0, 0};
    for (size_t i = 0; i < TRW_COUNT(fields); i++)
        trw_put_u32(png, fields[i]);
    trw_put_u16(png, duration);
    trw_put_u16(png, TICKS_PER_SECOND);
    trw_put_u16(png, 0);
    end_chunk(png, start);
}

bool trw_png_write_frames(trw_task *task, const trw_picture *picture, uint32_t palette,
                          const trw_picture_frame *frames, size_t count, trw_bytes *png)
{
    scanlines lines = make_scanlines(task, picture);
    if (!lines.data)
        return false;
    trw_buffer out = {.task = task, .big_endian = true};
    put_header(&out, picture, &lines);
    if (picture->indices)
        put_palette(&out, trw_palette_of(picture, palette), picture->palette_size);
    if (count > 0) {
        put_frame_count(&out, count);
        put_frame_control(&out, picture, 0, frames->duration);
    }
    put_pixels(&out, &lines, 0);
    trw_picture next = *picture;
    for (uint32_t i = 1; i < count && trw_ok(task); i++) {
        next.indices = (uint8_t *)frames[i].indices;
        lines = make_scanlines(task, &next);
        put_frame_control(&out, picture, 2 * i - 1, frames[i].duration);
        if (lines.data)
            put_pixels(&out, &lines, 2 * i);
    }
    end_chunk(&out, begin_chunk(&out, "IEND"));
    *png = trw_buffer_bytes(&out);
    return trw_ok(task);
}

bool trw_png_write(trw_task *task, const trw_picture *picture, uint32_t palette, trw_bytes *png)
{
    return trw_png_write_frames(task, picture, palette, NULL, 0, png);
}
