#include "format/lemmings/texture.h"

#include <inttypes.h>

#include "tree/palette.h"

enum { NAME_SIZE = 16 };

bool trw_read_record_pixels(trw_reader *reader, trw_texture_record *record)
{
    trw_texels *texels = &record->texels;
    uint64_t size = trw_texels_size(texels);
    record->header_size = (uint32_t)(trw_reader_offset(reader) - record->offset);
    if (!trw_require(reader, trw_fits(record->header_size, size, record->size),
                     "%" PRIu32 "x%" PRIu32 " pixels do not fit in a record of %" PRIu32 " bytes",
                     texels->width, texels->height, record->size))
        return false;
    const uint8_t *pixels = trw_read_array(reader, size, 1, "pixels");
    if (trw_read_array(reader, record->size - record->header_size - size, 1, "padding"))
        texels->data = pixels;
    return trw_reader_ok(reader);
}

static uint32_t read_side(trw_reader *reader, const char *name)
{
    int32_t side = trw_read_s32(reader, name);
    trw_require(reader, side > 0, "%" PRId32 " is less than 1", side);
    return (uint32_t)side;
}

bool trw_read_texture(trw_reader *reader, trw_file *file, trw_lemmings_textures *set, size_t index,
                      bool is_in_archive)
{
    trw_texture_record *record = &set->records[index];
    trw_texels *texels = &record->texels;
    record->offset = trw_reader_offset(reader);
    record->size = trw_read_u32(reader, "record size");
    texels->has_nibbles = index < set->count_16;
    texels->width = read_side(reader, "width");
    texels->height = read_side(reader, "height");
    if (is_in_archive) {
        trw_read_u32(reader, "flags"); // meant to give the depth, but the archiver leaves it 0
        trw_read_text(reader, NAME_SIZE, "name");
    }
    if (!trw_read_record_pixels(reader, record))
        return false;
    const char *name =
        trw_format_text(reader->task, "texture%d_%03zu", texels->has_nibbles ? 16 : 256,
                        texels->has_nibbles ? index : index - set->count_16);
    trw_entry *entry = trw_add_picture(reader->task, file, name, texels->width, texels->height);
    if (entry)
        entry->data = record;
    return entry != NULL;
}

bool trw_unpack_texels(trw_task *task, const trw_texels *texels, trw_picture *picture)
{
    if (!trw_picture_make_indexed(task, picture, texels->width, texels->height,
                                  texels->has_nibbles ? 16 : TRW_MAX_COLORS, 1))
        return false;
    if (texels->has_nibbles)
        trw_unpack_nibbles(picture->indices, texels->data, trw_pixel_count(picture));
    else
        memcpy(picture->indices, texels->data, trw_pixel_count(picture));
    return true;
}

void trw_set_ds_palette(trw_picture *picture, const uint8_t *words, size_t count)
{
    for (size_t i = 0; i < TRW_MIN(count, picture->palette_size); i++)
        picture->palettes[i] = trw_color_from_555(trw_le16(words + 2 * i));
    trw_make_zero_transparent(picture);
}

bool trw_decode_texture(trw_task *task, const trw_lemmings_textures *set, const trw_entry *entry,
                        trw_picture *picture)
{
    const trw_texture_record *record = entry->data;
    if (!trw_unpack_texels(task, &record->texels, picture))
        return false;
    trw_set_ds_palette(picture, set->palette, TRW_MAX_COLORS);
    return true;
}
