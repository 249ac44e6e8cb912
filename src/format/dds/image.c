#include "format/dds/image.h"

#include <inttypes.h>

enum { LONGEST_SIDE = 65536 };

void trw_image_set_compression(trw_image *image, trw_bcn compression)
{
    image->is_compressed = true;
    image->compression = compression;
    image->unit_size = trw_bcn_block_size(compression);
}

void trw_image_set_cube(trw_image *image)
{
    image->face_count = TRW_CUBE_FACES;
    image->cube_faces = (1U << TRW_CUBE_FACES) - 1;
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
    while (image->level_count < level_count &&
           TRW_MAX(TRW_MAX(width, height), image->depth) >> image->level_count)
        image->level_count++;
    return true;
}

uint64_t trw_slice_size(const trw_image *image, uint32_t level)
{
    return (uint64_t)image->unit_size *
           trw_image_units(image, trw_level_side(image->width, level)) *
           trw_image_units(image, trw_level_side(image->height, level));
}

uint64_t trw_level_offset(const trw_image *image, uint32_t level)
{
    uint64_t offset = 0;
    for (uint32_t i = 0; i < level; i++)
        offset += trw_slice_size(image, i) * trw_level_side(image->depth, i);
    return offset;
}

uint64_t trw_picture_offset(const trw_image *image, uint32_t number)
{
    return image->data_at +
           number * (image->depth > 1 ? trw_slice_size(image, 0) : image->face_size);
}

bool trw_add_image_pictures(trw_task *task, trw_file *file, const trw_image *image,
                            const char *name, uint64_t first_id)
{
    static const char *const all_faces[TRW_CUBE_FACES] = {"_px", "_nx", "_py", "_ny", "_pz", "_nz"};
    const char *faces[TRW_CUBE_FACES] = {""};
    uint32_t face_count = 0;
    for (unsigned i = 0; i < TRW_CUBE_FACES; i++) {
        if (image->cube_faces >> i & 1)
            faces[face_count++] = all_faces[i];
    }
    face_count = TRW_MAX(face_count, 1);
    uint32_t count = trw_image_picture_count(image);
    for (uint32_t i = 0; i < count && trw_ok(task); i++) {
        const char *layer =
            count > face_count ? trw_format_text(task, "_%03" PRIu32, i / face_count) : "";
        const char *full_name = trw_format_text(task, "%s%s%s", name, layer, faces[i % face_count]);
        trw_entry *entry = trw_add_picture(task, file, full_name, image->width, image->height);
        if (entry)
            entry->id = first_id + i;
        // The first that the file lacks says so when it is decoded.
        if (count > TRW_CUBE_FACES && trw_picture_offset(image, i) >= image->source->size)
            break;
    }
    return trw_ok(task);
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
                           image->cube_faces       ? ", cube map"
                           : image->depth > 1      ? ", volume"
                           : image->face_count > 1 ? ", array"
                                                   : "");
}
