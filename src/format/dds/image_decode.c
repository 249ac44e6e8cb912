// The pixels of a texture's largest level.

#include "format/dds/image.h"

static uint8_t widen(const trw_image *image, uint32_t value, uint32_t most)
{
    if (!image->repeats_bits || most < 15 || most > 127)
        return (uint8_t)((uint64_t)value * 255 / most);
    uint32_t high = value * 256 / (most + 1);
    return (uint8_t)(high | high / (most + 1));
}

static void decode_channel(const trw_image *image, size_t channel, const uint8_t *pixels,
                           trw_picture *picture)
{
    uint32_t mask = image->masks[channel];
    uint32_t lowest_bit = mask & -mask;
    uint8_t *out = (uint8_t *)picture->colors + channel;
    size_t size = image->unit_size;
    size_t whole_byte = 0;
    while (whole_byte < size && mask != 0xFFU << 8 * whole_byte)
        whole_byte++;
    for (size_t i = 0; i < trw_pixel_count(picture); i++, pixels += size, out += TRW_CHANNELS) {
        if (whole_byte < size || !mask) {
            *out = mask ? pixels[whole_byte] : image->constants[channel];
            continue;
        }
        uint8_t word[4] = {0};
        memcpy(word, pixels, size);
        *out = widen(image, (trw_le32(word) & mask) / lowest_bit, mask / lowest_bit);
    }
}

static const uint8_t *load_units(trw_task *task, const trw_image *image, uint32_t number)
{
    if (image->kind == TRW_IMAGE_XBOX)
        return trw_untile_xbox_image(task, image, number);
    uint64_t start = trw_picture_offset(image, number);
    uint64_t size = trw_slice_size(image, 0);
    // Only a listing of fields needs the smaller levels, which some tools leave out.
    bool wants_all =
        task->trace && image->depth <= 1 && trw_fits(start, image->face_size, image->source->size);
    trw_reader data =
        trw_reader_load(task, image->source, start, wants_all ? image->face_size : size, "pixels");
    const uint8_t *units = trw_read_array(&data, size, 1, "pixels");
    trw_read_array(&data, trw_reader_left(&data), 1, "smaller levels");
    return units;
}

// The fourth byte of an entry is alpha, unless the tool that wrote it left them all 0.
static bool decode_indexed(trw_task *task, const trw_image *image, const uint8_t *units,
                           trw_picture *picture)
{
    size_t size = TRW_MAX_COLORS * sizeof(trw_color);
    trw_reader palette = trw_reader_load(task, image->source, image->palette_at, size, "palette");
    const uint8_t *colors = trw_read_array(&palette, size, 1, "palette");
    if (!colors ||
        !trw_picture_make_indexed(task, picture, image->width, image->height, TRW_MAX_COLORS, 1))
        return false;
    memcpy(picture->palettes, colors, size);
    memcpy(picture->indices, units, trw_pixel_count(picture));
    for (size_t i = 0; !image->masks[3] && i < TRW_MAX_COLORS; i++)
        picture->palettes[i].alpha = 255;
    return true;
}

static uint8_t divide_by_alpha(uint8_t value, uint8_t alpha)
{
    return alpha ? (uint8_t)TRW_MIN((value * 255 + alpha / 2) / alpha, 255) : value;
}

static void unpremultiply(trw_picture *picture)
{
    for (trw_color *at = picture->colors; at < picture->colors + trw_pixel_count(picture); at++)
        *at =
            (trw_color){divide_by_alpha(at->red, at->alpha), divide_by_alpha(at->green, at->alpha),
                        divide_by_alpha(at->blue, at->alpha), at->alpha};
}

bool trw_image_decode(trw_task *task, const trw_image *image, uint32_t number, trw_picture *picture)
{
    if (!trw_within_limit(task, TRW_LIMIT_PIXELS, (uint64_t)image->width * image->height))
        return false;
    const uint8_t *units = load_units(task, image, number);
    if (units && image->palette_at)
        return decode_indexed(task, image, units, picture);
    if (!units || !trw_picture_make_direct(task, picture, image->width, image->height))
        return false;
    if (image->is_compressed)
        trw_bcn_decode(image->compression, units, picture);
    for (size_t channel = 0; !image->is_compressed && channel < TRW_CHANNELS; channel++)
        decode_channel(image, channel, units, picture);
    if (image->is_premultiplied)
        unpremultiply(picture);
    return true;
}
