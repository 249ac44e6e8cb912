// Edits go back into a texture. Only blocks with a changed pixel are encoded again, in every level.

#include "fit/picture/mips.h"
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

static uint8_t times_alpha(uint8_t value, uint8_t alpha)
{
    return (uint8_t)((value * alpha + 127) / 255);
}

static trw_color as_stored(const trw_image *image, trw_color color)
{
    if (image->is_premultiplied)
        return (trw_color){times_alpha(color.red, color.alpha),
                           times_alpha(color.green, color.alpha),
                           times_alpha(color.blue, color.alpha), color.alpha};
    if (!image->is_compressed && image->masks[0] && image->masks[0] == image->masks[1])
        color.red = color.green = color.blue =
            (uint8_t)((299 * color.red + 587 * color.green + 114 * color.blue + 500) / 1000);
    return color;
}

static void encode_pixel(const trw_image *image, trw_color color, uint8_t *unit)
{
    color = as_stored(image, color);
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
        colors[i] = from->is_touched[pixels[i]] ? as_stored(image, picture->colors[pixels[i]])
                                                : old[inside];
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

// ---- Pictures ----

static level compare(trw_task *task, const trw_picture *old, const trw_picture *picture)
{
    level top = {*picture, trw_new(task, bool, trw_pixel_count(picture))};
    for (size_t i = 0; top.is_touched && i < trw_pixel_count(picture); i++)
        top.is_touched[i] = !old || !trw_same_color(picture->colors[i], old->colors[i]);
    return top;
}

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
    return true;
}

static void encode_indices(const trw_image *image, const trw_picture *old,
                           const trw_picture *picture, uint8_t *bytes, size_t size)
{
    memcpy(bytes, picture->indices, trw_pixel_count(picture));
    for (uint32_t i = 1; i < image->level_count && trw_level_offset(image, i + 1) <= size; i++) {
        trw_picture mip = {trw_level_side(image->width, i), trw_level_side(image->height, i),
                           .indices = bytes + trw_level_offset(image, i)};
        trw_redraw_mip(&mip, i, old, picture);
    }
}

bool trw_image_encode(trw_task *task, const trw_image *image, const trw_picture *old,
                      const trw_picture *picture, uint8_t *bytes)
{
    size_t size = (size_t)trw_level_offset(image, image->level_count);
    if (picture->indices) {
        encode_indices(image, old, picture, bytes, size);
        return true;
    }
    level top = compare(task, old, picture);
    return top.is_touched && encode_levels(task, image, top, bytes, size);
}

static bool write_palette(trw_task *task, trw_edit *edit, const trw_image *image,
                          const trw_picture *picture, const trw_node *node, uint64_t offset)
{
    trw_color colors[TRW_MAX_COLORS];
    for (size_t i = 0; i < TRW_MAX_COLORS; i++) {
        colors[i] = picture->palettes[i];
        colors[i].alpha = image->masks[3] ? colors[i].alpha : 0;
    }
    return trw_overwrite(task, edit, node, offset + image->palette_at,
                         (trw_bytes){(const uint8_t *)colors, sizeof colors}, 8 * sizeof *colors);
}

trw_picture_rules trw_image_rules(const trw_image *image)
{
    if (image->palette_at)
        return (trw_picture_rules){image->masks[3] ? NULL : trw_nearest_opaque,
                                   .has_fixed_palette = trw_image_picture_count(image) > 1};
    bool is_exact =
        !image->is_compressed && !image->is_premultiplied && image->unit_size == TRW_CHANNELS;
    for (size_t i = 0; i < TRW_CHANNELS; i++) {
        uint32_t mask = image->masks[i];
        is_exact = is_exact && mask && mask / (mask & -mask) == 255;
    }
    return (trw_picture_rules){has_holes(image) ? nearest_with_holes : NULL, .is_lossy = !is_exact};
}

static bool can_redraw_levels(const trw_edit *edit, const trw_image *image)
{
    if (image->kind == TRW_IMAGE_XBOX)
        return image->source->size <= image->face_count * image->face_size;
    return image->depth <= 1 || image->level_count == 1 ||
           (!image->palette_at && edit->file->format->writer->refresh);
}

// A chain of levels that went down to one pixel still does.
static const trw_source *resize(trw_task *task, const trw_image *image, const trw_picture *picture)
{
    enum { FLAGS_AT = 8, HEIGHT_AT = 12, WIDTH_AT = 16, PITCH_AT = 20, LEVEL_COUNT_AT = 28 };
    enum { HAS_ROW_PITCH = 0x8, LONGEST_SIDE = 16384 };
    if (TRW_MAX(picture->width, picture->height) > LONGEST_SIDE ||
        (image->is_compressed && (picture->width | picture->height) % TRW_BCN_SIDE)) {
        trw_set_failure(task, TROWEL_REFUSED, "Direct3D takes only sides %sup to %d",
                        image->is_compressed ? "that are multiples of 4, " : "", LONGEST_SIDE);
        return NULL;
    }
    trw_image new = *image;
    bool is_whole_chain =
        image->level_count > 1 && TRW_MAX(image->width, image->height) >> image->level_count == 0;
    trw_image_set_size(&(trw_reader){.task = task}, &new, picture->width, picture->height,
                       is_whole_chain ? UINT32_MAX : image->level_count);
    uint64_t size = trw_level_offset(&new, new.level_count);
    uint8_t *file = trw_new(task, uint8_t, new.data_at + size);
    if (!file || !trw_source_read(task, image->source, 0, file, (size_t) new.data_at))
        return NULL;
    trw_set_le32(file + HEIGHT_AT, new.height);
    trw_set_le32(file + WIDTH_AT, new.width);
    uint64_t pitch = trw_le32(file + FLAGS_AT) & HAS_ROW_PITCH
                         ? (uint64_t)trw_image_units(&new, new.width) * new.unit_size
                         : trw_slice_size(&new, 0);
    if (trw_le32(file + PITCH_AT))
        trw_set_le32(file + PITCH_AT, (uint32_t)pitch);
    if (image->level_count > 1)
        trw_set_le32(file + LEVEL_COUNT_AT, new.level_count);
    return trw_image_encode(task, &new, NULL, picture, file + new.data_at)
               ? trw_memory_source(task, (trw_bytes){file, (size_t)(new.data_at + size)})
               : NULL;
}

// It is the header of 2x2 pixels and two levels, resized.
const trw_source *trw_make_dds(trw_task *task, const trw_picture *picture)
{
    enum { FOURCC_AT = 84, HEADER_SIZE = 128 };
    static const uint32_t header[] = {
        0x20534444, 124, 0xA1007, 2, 2, 1, 0, 2, [19] = 32, 4, [27] = 0x401008};
    uint8_t blank[HEADER_SIZE] = {0};
    for (size_t i = 0; i < TRW_COUNT(header); i++)
        trw_set_le32(blank + 4 * i, header[i]);
    bool has_alpha = false;
    for (size_t i = 0; i < trw_pixel_count(picture); i++)
        has_alpha |= picture->colors[i].alpha < UINT8_MAX;
    trw_set_le32(blank + FOURCC_AT, trw_le32((const uint8_t *)(has_alpha ? "DXT5" : "DXT1")));
    trw_image image = {TRW_IMAGE_DDS,
                       trw_memory_source(task, (trw_bytes){blank, sizeof blank}),
                       .width = 2,
                       .height = 2,
                       .level_count = 2,
                       .face_count = 1,
                       .data_at = sizeof blank};
    trw_image_set_compression(&image, has_alpha ? TRW_BC3 : TRW_BC1);
    return image.source ? resize(task, &image, picture) : NULL;
}

bool trw_image_write(trw_task *task, trw_edit *edit, const trw_image *image, uint32_t number,
                     const trw_node *node, uint64_t offset, const trw_source **resized)
{
    const trw_picture *old = &edit->picture.old;
    trw_picture_rules rules = trw_image_rules(image);
    rules.may_resize = resized && image->kind == TRW_IMAGE_DDS && !image->palette_at &&
                       trw_image_picture_count(image) == 1 && !image->cube_faces;
    const trw_picture *picture = trw_fit_edit(task, edit, rules);
    if (picture && resized && !trw_same_size(old, picture)) {
        *resized = resize(task, image, picture);
        return *resized != NULL;
    }
    if (!picture || (!can_redraw_levels(edit, image) &&
                     !trw_accept_old_mips(task, &edit->picture, edit->flags)))
        return false;
    uint64_t start = trw_picture_offset(image, number);
    trw_image flat = *image; // the part that is this picture's alone
    if (image->depth > 1) {
        flat.depth = flat.level_count = 1;
        flat.face_size = trw_slice_size(image, 0);
    }
    size_t size = (size_t)TRW_MIN(flat.face_size, image->source->size - start);
    uint8_t *bytes = trw_allocate_raw(task, size);
    if (!bytes || !trw_source_read(task, image->source, start, bytes, size))
        return false;
    level top = picture->colors ? compare(task, old, picture) : (level){0};
    if (picture->indices) {
        encode_indices(&flat, old, picture, bytes, size);
        write_palette(task, edit, image, picture, node, offset);
    } else if (top.is_touched && image->kind == TRW_IMAGE_XBOX) {
        encode_tiles(task, image, number, top, bytes);
    } else if (top.is_touched) {
        encode_levels(task, &flat, top, bytes, size);
    }
    return trw_ok(task) && trw_overwrite(task, edit, node, offset + start, (trw_bytes){bytes, size},
                                         8 * (unsigned)image->unit_size);
}

// ---- Volumes ----

static void mix(level *into, const level *other)
{
    uint8_t *values = (uint8_t *)into->picture.colors;
    const uint8_t *others = (const uint8_t *)other->picture.colors;
    for (size_t i = 0; i < trw_pixel_count(&into->picture) * TRW_CHANNELS; i++) {
        values[i] = (uint8_t)((values[i] + others[i] + 1) / 2);
        into->is_touched[i / TRW_CHANNELS] |= other->is_touched[i / TRW_CHANNELS];
    }
}

static bool store_slice(trw_task *task, trw_edit *edit, const trw_image *image, uint32_t number,
                        uint32_t slice, const level *from)
{
    size_t size = (size_t)trw_slice_size(image, number);
    uint64_t start = image->data_at + trw_level_offset(image, number) + slice * (uint64_t)size;
    if (!trw_fits(start, size, image->source->size))
        return true;
    uint8_t *bytes = trw_allocate_raw(task, size);
    if (!bytes || !trw_source_read(task, image->source, start, bytes, size))
        return false;
    encode_level(image, from, bytes);
    return trw_overwrite(task, edit, edit->file->node, start, (trw_bytes){bytes, size},
                         8 * (unsigned)image->unit_size);
}

bool trw_refresh_volume(trw_task *task, trw_edit *edit, const trw_image *before,
                        const trw_image *after)
{
    if (after->depth <= 1 || after->level_count == 1 || after->palette_at ||
        after->depth != before->depth || after->width != before->width ||
        after->height != before->height || before->palette_at)
        return true;
    level *slices = trw_new(task, level, after->depth);
    for (uint32_t i = 0; slices && i < after->depth && trw_ok(task); i++) {
        trw_picture old;
        trw_picture new;
        if (trw_image_decode(task, before, i, &old) && trw_image_decode(task, after, i, &new))
            slices[i] = compare(task, &old, &new);
    }
    for (uint32_t number = 1; slices && number < after->level_count; number++) {
        for (uint32_t i = 0; i < trw_level_side(after->depth, number); i++) {
            if (!trw_ok(task))
                return false;
            slices[i] = slices[(size_t)2 * i];
            if (trw_level_side(after->depth, number - 1) > 1)
                mix(&slices[i], &slices[2 * i + 1]);
            if (halve(task, after, &slices[i]))
                store_slice(task, edit, after, number, i, &slices[i]);
        }
    }
    return trw_ok(task);
}
