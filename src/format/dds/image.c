#include "format/dds/image.h"

#include <inttypes.h>

enum { LONGEST_SIDE = 65536 };

void trw_image_set_compression(trw_image *image, trw_bcn compression)
{
    image->is_compressed = true;
    image->compression = compression;
    image->unit_size = trw_bcn_block_size(compression);
}

bool trw_image_set_size(const trw_reader *header, trw_image *image, uint32_t width, uint32_t height,
                        uint32_t level_count)
{
    if (!trw_require(header, width && height && TRW_MAX(width, height) <= LONGEST_SIDE,
                     "a texture cannot be %" PRIu32 "x%" PRIu32 " pixels", width, height))
        return false;
    image->width = width;
    image->height = height;
    image->level_count = 1;
    while (image->level_count < level_count && TRW_MAX(width, height) >> image->level_count)
        image->level_count++;
    return true;
}

uint64_t trw_level_offset(const trw_image *image, uint32_t level)
{
    uint64_t offset = 0;
    for (uint32_t i = 0; i < level; i++) {
        offset += (uint64_t)image->unit_size *
                  trw_image_units(image, trw_level_side(image->width, i)) *
                  trw_image_units(image, trw_level_side(image->height, i));
    }
    return offset;
}

bool trw_add_image_pictures(trw_task *task, trw_file *file, const trw_image *image,
                            const char *name, uint64_t first_id)
{
    static const char *const faces[TRW_CUBE_FACES] = {"px", "nx", "py", "ny", "pz", "nz"};
    for (uint32_t face = 0; face < TRW_MAX(image->face_count, 1); face++) {
        const char *full_name =
            image->face_count > 1 ? trw_format_text(task, "%s_%s", name, faces[face]) : name;
        trw_entry *entry = trw_add_picture(task, file, full_name, image->width, image->height);
        if (entry)
            entry->id = first_id + face;
    }
    return trw_ok(task);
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
        *out =
            (uint8_t)((uint64_t)((trw_le32(word) & mask) / lowest_bit) * 255 / (mask / lowest_bit));
    }
}

static const uint8_t *load_face(trw_task *task, const trw_image *image, uint32_t face)
{
    if (image->kind == TRW_IMAGE_XBOX)
        return trw_untile_xbox_image(task, image, face);
    uint64_t start = image->data_at + face * image->face_size;
    uint64_t size = trw_level_offset(image, 1);
    // Only a listing of fields needs the smaller levels, which some tools leave out.
    bool wants_all = task->trace && trw_fits(start, image->face_size, image->source->size);
    trw_reader data =
        trw_reader_load(task, image->source, start, wants_all ? image->face_size : size, "pixels");
    const uint8_t *units = trw_read_array(&data, size, 1, "pixels");
    trw_read_array(&data, trw_reader_left(&data), 1, "smaller levels");
    return units;
}

bool trw_image_decode(trw_task *task, const trw_image *image, uint32_t face, trw_picture *picture)
{
    if (!trw_within_limit(task, TRW_LIMIT_PIXELS, (uint64_t)image->width * image->height))
        return false;
    const uint8_t *units = load_face(task, image, face);
    if (!units || !trw_picture_make_direct(task, picture, image->width, image->height))
        return false;
    if (image->is_compressed)
        trw_bcn_decode(image->compression, units, picture);
    for (size_t channel = 0; !image->is_compressed && channel < TRW_CHANNELS; channel++)
        decode_channel(image, channel, units, picture);
    return true;
}

const char *trw_image_summary(trw_task *task, const trw_image *image)
{
    static const char *const kinds[] = {"DDS", "PlayStation 3", "Xbox 360"};
    static const char *const compressions[] = {"DXT1", "DXT3", "DXT5"};
    const char *pixels = image->is_compressed
                             ? compressions[image->compression]
                             : trw_format_text(task, "%zu bits a pixel", 8 * image->unit_size);
    return trw_format_text(task, "%s, %s, %" PRIu32 " level%s%s", kinds[image->kind], pixels,
                           image->level_count, image->level_count == 1 ? "" : "s",
                           image->face_count > 1 ? ", cube map" : "");
}
