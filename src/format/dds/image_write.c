// Edits go back into a texture. Only blocks with a changed pixel are encoded again, in every level.

#include "format/dds/image.h"
#include "tree/edit.h"

// One level of the edited picture, and which of its pixels the edit reaches.
typedef struct level {
    trw_picture picture;
    bool *is_touched;
} level;

static trw_color nearest_with_holes(trw_color color)
{
    return color.alpha < 128 ? (trw_color){0} : trw_nearest_opaque(color);
}

static bool has_holes(const trw_image *image)
{
    return image->is_compressed && image->compression == TRW_BC1;
}

// ---- Smaller levels ----

// Unlike in trw_redraw_mip, alpha weighs nothing, for here it is mostly specular strength. But a
// hole has no colour to give.
static void average(const level *from, bool skips_holes, const size_t *pixels, trw_color *out)
{
    unsigned sums[TRW_CHANNELS] = {0};
    unsigned count = 0;
    for (size_t i = 0; i < 4; i++) {
        trw_color color = from->picture.colors[pixels[i]];
        unsigned weight = !skips_holes || color.alpha;
        sums[0] += weight * color.red;
        sums[1] += weight * color.green;
        sums[2] += weight * color.blue;
        sums[3] += color.alpha;
        count += weight;
    }
    count = TRW_MAX(count, 1);
    *out = (trw_color){(uint8_t)((sums[0] + count / 2) / count),
                       (uint8_t)((sums[1] + count / 2) / count),
                       (uint8_t)((sums[2] + count / 2) / count), (uint8_t)((sums[3] + 2) / 4)};
}

static bool halve(trw_task *task, const trw_image *image, level *current)
{
    size_t width = current->picture.width;
    size_t height = current->picture.height;
    level half;
    if (!trw_picture_make_direct(task, &half.picture, TRW_MAX(width / 2, 1),
                                 TRW_MAX(height / 2, 1)))
        return false;
    half.is_touched = trw_new(task, bool, trw_pixel_count(&half.picture));
    for (size_t i = 0; half.is_touched && i < trw_pixel_count(&half.picture); i++) {
        size_t corner = i / half.picture.width * 2 * width + i % half.picture.width * 2;
        size_t right = width > 1;
        size_t down = height > 1 ? width : 0;
        const size_t pixels[] = {corner, corner + right, corner + down, corner + down + right};
        average(current, has_holes(image), pixels, &half.picture.colors[i]);
        for (size_t k = 0; k < TRW_COUNT(pixels); k++)
            half.is_touched[i] |= current->is_touched[pixels[k]];
    }
    *current = half;
    return half.is_touched != NULL;
}

// ---- Units ----

static void encode_pixel(const trw_image *image, trw_color color, uint8_t *unit)
{
    const uint8_t channels[] = {color.red, color.green, color.blue, color.alpha};
    uint8_t bytes[4] = {0};
    memcpy(bytes, unit, image->unit_size);
    uint32_t word = trw_le32(bytes);
    for (size_t i = 0; i < TRW_CHANNELS; i++) {
        uint32_t mask = image->masks[i];
        uint64_t lowest_bit = mask & -mask;
        if (mask)
            word =
                (word & ~mask) |
                ((uint32_t)((channels[i] * (mask / lowest_bit) + 127) / 255 * lowest_bit) & mask);
    }
    trw_set_le32(bytes, word);
    memcpy(unit, bytes, image->unit_size);
}

// The pixels that the edit does not reach are kept as the block has them, and not as they would
// come down from the largest level: games sharpen or paint their smaller levels.
static void encode_block(const trw_image *image, const level *from, size_t x, size_t y,
                         uint8_t *block)
{
    const trw_picture *picture = &from->picture;
    size_t pixels[TRW_BCN_PIXELS];
    size_t columns = TRW_MIN(picture->width - x, TRW_BCN_SIDE);
    size_t rows = TRW_MIN(picture->height - y, TRW_BCN_SIDE);
    bool is_touched = false;
    for (size_t i = 0; i < TRW_BCN_PIXELS; i++) {
        pixels[i] = (y + i / TRW_BCN_SIDE % rows) * picture->width + x + i % TRW_BCN_SIDE % columns;
        is_touched |= from->is_touched[pixels[i]];
    }
    if (!is_touched)
        return;
    trw_color old[TRW_BCN_PIXELS];
    trw_color colors[TRW_BCN_PIXELS];
    trw_bcn_decode(image->compression, block,
                   &(trw_picture){TRW_BCN_SIDE, TRW_BCN_SIDE, .colors = old});
    for (size_t i = 0; i < TRW_BCN_PIXELS; i++) {
        size_t inside = i / TRW_BCN_SIDE % rows * TRW_BCN_SIDE + i % TRW_BCN_SIDE % columns;
        colors[i] = from->is_touched[pixels[i]] ? picture->colors[pixels[i]] : old[inside];
    }
    trw_bcn_update(image->compression, colors, block);
}

static void encode_level(const trw_image *image, const level *from, uint8_t *units)
{
    size_t step = image->is_compressed ? TRW_BCN_SIDE : 1;
    size_t width = from->picture.width;
    for (size_t y = 0; y < from->picture.height; y += step) {
        for (size_t x = 0; x < width; x += step, units += image->unit_size) {
            if (image->is_compressed)
                encode_block(image, from, x, y, units);
            else if (from->is_touched[y * width + x])
                encode_pixel(image, from->picture.colors[y * width + x], units);
        }
    }
}

// ---- Faces ----

// Some tools count levels that they leave out.
static bool encode_levels(trw_task *task, const trw_image *image, level top, uint8_t *bytes,
                          size_t size)
{
    trw_task scratch = trw_task_begin(task);
    for (uint32_t i = 0; i < image->level_count && trw_level_offset(image, i + 1) <= size; i++) {
        if (i > 0 && !halve(&scratch, image, &top))
            break;
        encode_level(image, &top, bytes + trw_level_offset(image, i));
    }
    return trw_task_join(task, &scratch);
}

static bool encode_tiles(trw_task *task, const trw_image *image, uint32_t face, level top,
                         uint8_t *bytes)
{
    uint8_t *units = trw_untile_xbox_image(task, image, face);
    if (!units)
        return false;
    encode_level(image, &top, units);
    trw_tile_xbox_image(image, units, bytes);
    if (image->source->size > image->face_count * image->face_size)
        trw_warn(task, "the smaller levels of an Xbox 360 image cannot be rebuilt, so the old "
                       "picture shows from afar");
    return trw_ok(task);
}

bool trw_image_write(trw_task *task, trw_edit *edit, const trw_image *image, uint32_t face,
                     const trw_node *node, uint64_t offset)
{
    bool is_exact = !image->is_compressed && image->unit_size == TRW_CHANNELS;
    for (size_t i = 0; i < TRW_CHANNELS; i++) {
        uint32_t mask = image->masks[i];
        is_exact = is_exact && mask && mask / (mask & -mask) == 255;
    }
    trw_picture_rules rules = {.nearest = has_holes(image) ? nearest_with_holes : NULL,
                               .is_lossy = !is_exact};
    const trw_picture *picture = trw_fit_edit(task, edit, rules);
    if (!picture)
        return false;
    level top = {*picture, trw_new(task, bool, trw_pixel_count(picture))};
    for (size_t i = 0; top.is_touched && i < trw_pixel_count(picture); i++)
        top.is_touched[i] =
            memcmp(&picture->colors[i], &edit->picture.old.colors[i], sizeof(trw_color)) != 0;

    uint64_t start = image->data_at + face * image->face_size;
    size_t size = (size_t)TRW_MIN(image->face_size, image->source->size - start);
    uint8_t *bytes = trw_allocate_raw(task, size);
    return top.is_touched && bytes && trw_source_read(task, image->source, start, bytes, size) &&
           (image->kind == TRW_IMAGE_XBOX ? encode_tiles(task, image, face, top, bytes)
                                          : encode_levels(task, image, top, bytes, size)) &&
           trw_overwrite(task, edit, node, offset + start, (trw_bytes){bytes, size},
                         8 * (unsigned)image->unit_size);
}
