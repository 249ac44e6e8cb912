#include "exchange/bmp_in.h"

#include <stdlib.h>

#include "base/reader.h"

enum { FILE_HEADER_SIZE = 14, OS2_HEADER_SIZE = 12, WINDOWS_HEADER_SIZE = 40 };

typedef struct bmp_header {
    uint32_t pixel_offset;
    uint32_t size;
    int64_t width;
    int64_t height; // positive if the bottom row comes first
    unsigned bits;
    uint32_t compression;
    uint32_t color_count;
} bmp_header;

bool trw_is_bmp(trw_bytes file)
{
    return file.size >= 2 && memcmp(file.data, "BM", 2) == 0;
}

static bool read_header(trw_reader *bmp, bmp_header *header)
{
    trw_read_magic(bmp, "BM", 2);
    trw_read_unknown(bmp, 8);
    *header = (bmp_header){.pixel_offset = trw_read_u32(bmp, "pixel offset")};
    header->size = trw_read_u32(bmp, "header size");
    bool is_os2 = header->size == OS2_HEADER_SIZE;
    trw_require(bmp, is_os2 || header->size >= WINDOWS_HEADER_SIZE, "no BMP has such a header");
    header->width = is_os2 ? trw_read_s16(bmp, "width") : trw_read_s32(bmp, "width");
    header->height = is_os2 ? trw_read_s16(bmp, "height") : trw_read_s32(bmp, "height");
    trw_read_u16(bmp, "planes");
    header->bits = trw_read_u16(bmp, "bits per pixel");
    if (header->bits > 8)
        return trw_fail(bmp->task, TROWEL_UNSUPPORTED,
                        "a %u-bit BMP has no palette; save it with 16 or 256 indexed colours",
                        header->bits);
    trw_require(bmp, header->bits > 0 && 8 % header->bits == 0, "it must be 1, 2, 4 or 8");
    if (!is_os2) {
        header->compression = trw_read_u32(bmp, "compression");
        trw_read_unknown(bmp, 12);
        header->color_count = trw_read_u32(bmp, "palette entries");
    }
    if (header->color_count == 0 || header->color_count > TRW_MAX_COLORS)
        header->color_count = 1U << header->bits;
    return trw_seek(bmp, (uint64_t)FILE_HEADER_SIZE + header->size, "palette");
}

// The picture's palette may be the longer one. The colours that the file leaves out are black.
static bool read_palette(trw_reader *bmp, const bmp_header *header, trw_picture *picture)
{
    size_t entry_size = header->size == OS2_HEADER_SIZE ? 3 : 4;
    const uint8_t *entry = trw_read_array(bmp, header->color_count, entry_size, "palette");
    if (!entry)
        return false;
    for (uint32_t i = 0; i < picture->palette_size; i++)
        picture->palettes[i].alpha = 255;
    for (uint32_t i = 0; i < header->color_count; i++, entry += entry_size)
        picture->palettes[i] = (trw_color){entry[2], entry[1], entry[0], 255};
    return true;
}

bool trw_bmp_read_palette(trw_task *task, trw_bytes bmp, trw_picture *picture)
{
    trw_reader reader = trw_reader_of(task, bmp);
    bmp_header header;
    return read_header(&reader, &header) &&
           trw_picture_make_indexed(task, picture, 1, 1, header.color_count, 1) &&
           read_palette(&reader, &header, picture);
}

// The first pixel is in a byte's highest bits.
static void unpack_row(uint8_t *out, const uint8_t *row, size_t width, unsigned bits)
{
    for (size_t x = 0; x < width; x++) {
        size_t bit = x * bits;
        out[x] = (uint8_t)(row[bit / 8] >> (8 - bits - bit % 8) & ((1 << bits) - 1));
    }
}

bool trw_bmp_read(trw_task *task, trw_bytes bmp, trw_picture *picture)
{
    trw_reader reader = trw_reader_of(task, bmp);
    bmp_header header;
    if (!read_header(&reader, &header))
        return false;
    if (header.compression != 0)
        return trw_fail(task, TROWEL_UNSUPPORTED,
                        "this BMP is compressed; save it without run-length encoding, or as PNG");
    uint64_t width = (uint64_t)TRW_MAX(header.width, 0);
    uint64_t height = (uint64_t)llabs(header.height);
    size_t row_size = (size_t)(trw_align_up(width * header.bits, 32) / 8);
    trw_reader rows = trw_reader_table(&reader, header.pixel_offset, height, row_size, "pixels");
    uint32_t color_count = TRW_MAX(header.color_count, 1U << header.bits);
    if (!trw_ok(task) || !trw_picture_make_indexed(task, picture, width, height, color_count, 1))
        return false;
    for (size_t y = 0; y < height; y++)
        unpack_row(picture->indices + (header.height > 0 ? height - 1 - y : y) * width,
                   rows.data + y * row_size, picture->width, header.bits);
    return read_palette(&reader, &header, picture);
}
