// The textures of the PlayStation 3 and Xbox 360 versions.

#include <inttypes.h>

#include "format/dds/image.h"

// ---- PlayStation 3 ----

enum {
    GTF_HEADER_SIZE = 0x24,
    GTF_DATA_FIELD = 0x10,
    GTF_FORMAT_FIELD = 0x18,
    GTF_ALIGNMENT = 0x80,
    GTF_FORMAT_BITS = 0x9F, // the others say how it is sampled
    GTF_DXT1 = 0x86,
};

bool trw_looks_like_gtf(trw_bytes head)
{
    return head.size >= GTF_HEADER_SIZE && trw_be32(head.data + GTF_DATA_FIELD) == GTF_ALIGNMENT &&
           head.data[GTF_FORMAT_FIELD] >= 0x80;
}

bool trw_read_gtf(trw_task *task, const trw_source *source, trw_image *image)
{
    *image = (trw_image){TRW_IMAGE_GTF, source, .face_count = 1};
    trw_reader header = trw_reader_load(task, source, 0, GTF_HEADER_SIZE, "GTF header");
    header.big_endian = true;
    trw_read_unknown(&header, GTF_DATA_FIELD);
    image->data_at = trw_read_u32(&header, "offset of the pixels");
    trw_read_u32(&header, "size of the pixels");
    unsigned format = trw_read_u8(&header, "format") & GTF_FORMAT_BITS;
    uint8_t level_count = trw_read_u8(&header, "level count");
    trw_read_u8(&header, "dimensions");
    if (trw_read_u8(&header, "is a cube map") == 1)
        trw_image_set_cube(image);
    trw_read_u32(&header, "channel order");
    uint16_t width = trw_read_u16(&header, "width");
    uint16_t height = trw_read_u16(&header, "height");
    if (!trw_image_set_size(&header, image, width, height, level_count))
        return false;
    if (format < GTF_DXT1 || format > GTF_DXT1 + TRW_BC3)
        return trw_fail(task, TROWEL_UNSUPPORTED,
                        "its pixels are in PlayStation 3 format 0x%x; only DXT1, DXT3 and DXT5 can "
                        "be read",
                        format);
    trw_image_set_compression(image, (trw_bcn)(format - GTF_DXT1));
    image->face_size = trw_align_up(trw_level_offset(image, image->level_count), GTF_ALIGNMENT);
    return true;
}

// ---- Xbox 360: the record ends with the six words by which the GPU fetches the texture ----

enum {
    FETCH_WORDS = 6,
    TILE_SIDE = 32,
    PAGE_SIZE = 4096,
    XBOX_BYTE = 2,
    XBOX_FOUR_BYTES = 6,
    XBOX_DXT1 = 18,
    XBOX_CUBE = 3,
    SOURCE_FULL = 5, // of a channel; 0 to 3 are bytes of the pixel, and 4 is zero
};

static uint32_t bits_of(uint32_t word, unsigned first, unsigned count)
{
    return word >> first & ((1U << count) - 1);
}

static bool set_xbox_format(trw_task *task, trw_image *image, uint32_t format, uint32_t sources)
{
    if (format >= XBOX_DXT1 && format <= XBOX_DXT1 + TRW_BC3) {
        trw_image_set_compression(image, (trw_bcn)(format - XBOX_DXT1));
        return true;
    }
    if (format != XBOX_BYTE && format != XBOX_FOUR_BYTES)
        return trw_fail(task, TROWEL_UNSUPPORTED,
                        "its pixels are in Xbox 360 format %" PRIu32
                        "; only DXT1, DXT3, DXT5 and pixels of one or four bytes can be read",
                        format);
    image->unit_size = format == XBOX_BYTE ? 1 : 4;
    for (unsigned channel = 0; channel < TRW_CHANNELS; channel++) {
        uint32_t source = bits_of(sources, 1 + 3 * channel, 3);
        image->masks[channel] =
            source < TRW_CHANNELS ? 0xFFU << 8 * (source % image->unit_size) : 0;
        image->constants[channel] = source == SOURCE_FULL ? 255 : 0;
    }
    return true;
}

bool trw_read_xbox_image(trw_reader record, const trw_source *source, trw_image *image)
{
    static const unsigned byte_swaps[] = {0, 1, 3, 2};
    *image = (trw_image){.kind = TRW_IMAGE_XBOX, .source = source, .face_count = 1};
    trw_read_unknown(&record, TRW_XBOX_RECORD_SIZE - 4 * FETCH_WORDS);
    uint32_t layout = trw_read_u32(&record, "tiling and pitch");
    uint32_t format = trw_read_u32(&record, "format and byte swap");
    uint32_t size = trw_read_u32(&record, "size");
    trw_image_set_size(&record, image, bits_of(size, 0, 13) + 1, bits_of(size, 13, 13) + 1, 1);
    uint32_t sources = trw_read_u32(&record, "channel order");
    trw_read_u32(&record, "levels");
    if (bits_of(trw_read_u32(&record, "kind"), 9, 2) == XBOX_CUBE)
        trw_image_set_cube(image);
    if (!trw_reader_ok(&record) ||
        !set_xbox_format(record.task, image, bits_of(format, 0, 6), sources))
        return false;
    image->is_tiled = layout >> 31;
    image->byte_swap = byte_swaps[bits_of(format, 6, 2)];
    uint32_t pitch = TRW_MAX(bits_of(layout, 22, 9) * TILE_SIDE, image->width);
    image->row_units = (uint32_t)trw_align_up(trw_image_units(image, pitch), TILE_SIDE);
    uint64_t rows = trw_align_up(trw_image_units(image, image->height), TILE_SIDE);
    image->face_size = trw_align_up(rows * image->row_units * image->unit_size, PAGE_SIZE);
    return true;
}

static uint64_t unit_offset(const trw_image *image, uint64_t x, uint64_t y)
{
    uint64_t size = image->unit_size;
    if (!image->is_tiled)
        return (y * image->row_units + x) * size;
    uint64_t tile = (x / TILE_SIDE + y / TILE_SIDE * (image->row_units / TILE_SIDE)) * size * 128;
    uint64_t inner = ((x & 7) + 4 * (y & 6)) * size;
    uint64_t at = tile + 2 * (inner & ~15U) + (inner & 15) + (y & 8) * size * 8 + 16 * (y & 1);
    return 8 * (at & ~(uint64_t)511) + 4 * (at & 448) + (at & 63) + 128 * (y & 16) +
           64 * (((y & 8) / 4 + x / 8) & 3);
}

uint8_t *trw_untile_xbox_image(trw_task *task, const trw_image *image, uint32_t face)
{
    // A small image may stop before the end of its tile.
    uint64_t size = trw_level_offset(image, 1);
    uint64_t start = face * image->face_size;
    uint64_t room = image->source->size - TRW_MIN(start, image->source->size);
    trw_reader data = trw_reader_load(task, image->source, start,
                                      TRW_MAX(TRW_MIN(image->face_size, room), size), "pixels");
    const uint8_t *tiled = trw_read_array(&data, data.size, 1, "pixels");
    uint8_t *units = trw_allocate_raw(task, size);
    uint8_t *out = units;
    for (uint32_t y = 0; tiled && units && y < trw_image_units(image, image->height); y++) {
        for (uint32_t x = 0; x < trw_image_units(image, image->width); x++) {
            uint64_t at = unit_offset(image, x, y);
            if (!trw_require(&data, ((at + image->unit_size - 1) | image->byte_swap) < data.size,
                             "the tiles run past the image's %zu bytes", data.size))
                return NULL;
            for (size_t i = 0; i < image->unit_size; i++)
                *out++ = tiled[(at + i) ^ image->byte_swap];
        }
    }
    return trw_ok(task) ? units : NULL;
}

void trw_tile_xbox_image(const trw_image *image, const uint8_t *units, uint8_t *face)
{
    for (uint32_t y = 0; y < trw_image_units(image, image->height); y++) {
        for (uint32_t x = 0; x < trw_image_units(image, image->width); x++) {
            uint64_t at = unit_offset(image, x, y);
            for (size_t i = 0; i < image->unit_size; i++)
                face[(at + i) ^ image->byte_swap] = *units++;
        }
    }
}
