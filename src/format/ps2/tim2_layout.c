#include "format/ps2/tim2_layout.h"

#include <inttypes.h>

#include "tree/palette.h"

enum {
    FILE_HEADER_SIZE = 16,
    WIDE_ALIGNMENT = 128,
    PICTURE_HEADER_SIZE = 48,
    MIP_REGISTERS_SIZE = 16,
    EXTENSION_SIZE = 16,

    COLOR_TYPE_BITS = 0x3F,
    PALETTES_IN_PAIRS = 0x40,
    PALETTES_IN_PLAIN_ORDER = 0x80,
};

enum { NO_TYPE, TYPE_CT16, TYPE_CT24, TYPE_CT32, TYPE_T4, TYPE_T8 };
static const trw_gs_format formats_by_type[] = {
    [TYPE_CT16] = TRW_GS_CT16, [TYPE_CT24] = TRW_GS_CT24, [TYPE_CT32] = TRW_GS_CT32,
    [TYPE_T4] = TRW_GS_T4,     [TYPE_T8] = TRW_GS_T8,
};

bool trw_tim2_read_header(trw_task *task, const trw_source *source, uint64_t offset,
                          trw_tim2_header *header)
{
    trw_reader fields = trw_reader_load(task, source, offset, FILE_HEADER_SIZE, "header");
    bool has_only_palettes = fields.size > 0 && fields.data[0] == 'C';
    trw_read_magic(&fields, has_only_palettes ? "CLT2" : "TIM2", 4);
    header->version = trw_read_u8(&fields, "version");
    uint8_t alignment = trw_read_u8(&fields, "alignment");
    trw_require(&fields, alignment <= 1, "%u is neither 0 nor 1", alignment);
    header->first_picture = offset + (alignment ? WIDE_ALIGNMENT : FILE_HEADER_SIZE);
    header->picture_count = trw_read_u16(&fields, "picture count");
    trw_require(&fields, header->picture_count > 0, "it is 0");
    trw_read_array(&fields, 8, 1, "padding");
    return trw_ok(task);
}

static void read_types(trw_reader *fields, trw_tim2_picture *picture)
{
    trw_ps2_texture *texture = &picture->texture;
    unsigned flags = trw_read_u8(fields, "palette type");
    unsigned color_type = flags & COLOR_TYPE_BITS;
    trw_require(fields, color_type <= TYPE_CT32, "there is no type %u", color_type);
    unsigned type = trw_read_u8(fields, "pixel type");
    if (!trw_require(fields, type <= TYPE_T8 && (type != NO_TYPE || picture->level_count == 0),
                     "there is no type %u", type))
        return;
    if (type == NO_TYPE)
        type = texture->palettes.count < TRW_MAX_COLORS ? TYPE_T4 : TYPE_T8;
    texture->format = formats_by_type[type];
    texture->palettes.format = formats_by_type[color_type];
    texture->palettes.is_shuffled =
        !(flags & PALETTES_IN_PLAIN_ORDER) && (type == TYPE_T8 || flags & PALETTES_IN_PAIRS);
    if (color_type == NO_TYPE || type < TYPE_T4)
        texture->palettes.count = 0;
}

// Only the game needs these, and many files leave them 0.
static void read_registers(trw_reader *fields, trw_tim2_picture *picture)
{
    picture->tex0 = trw_read_u64(fields, "TEX0");
    trw_read_u64(fields, "TEX1");
    trw_read_u32(fields, "TEXA, PABE and FBA");
    trw_read_u32(fields, "TEXCLUT");
}

static void read_mip_header(trw_task *task, const trw_source *source, trw_tim2_picture *picture)
{
    uint64_t size = trw_align_up(MIP_REGISTERS_SIZE + 4 * picture->level_count, 16);
    trw_reader fields = trw_reader_load(task, source, picture->user_space, size, "mip header");
    picture->user_space += size;
    trw_read_u64(&fields, "MIPTBP1");
    trw_read_u64(&fields, "MIPTBP2");
    for (uint32_t level = 0; level < picture->level_count; level++) {
        uint32_t level_size = trw_read_u32(&fields, "level size");
        if (level + 1 < picture->level_count)
            picture->levels[level + 1] = picture->levels[level] + level_size;
    }
}

bool trw_tim2_read_picture(trw_task *task, const trw_source *source, uint64_t offset,
                           trw_tim2_picture *picture)
{
    *picture = (trw_tim2_picture){.start = offset, .user_space = offset + PICTURE_HEADER_SIZE};
    trw_ps2_texture *texture = &picture->texture;
    trw_reader fields = trw_reader_load(task, source, offset, PICTURE_HEADER_SIZE, "header");
    uint64_t total_size = trw_read_u32(&fields, "total size");
    uint64_t colors_size = trw_read_u32(&fields, "palette size");
    uint64_t pixels_size = trw_read_u32(&fields, "image size");
    uint32_t header_size = trw_read_u16(&fields, "header size");
    trw_require(&fields, header_size >= PICTURE_HEADER_SIZE, "%" PRIu32 " is too small",
                header_size);
    texture->palettes.count = trw_read_u16(&fields, "colour count");
    trw_read_u8(&fields, "picture format");
    uint32_t level_count = trw_read_u8(&fields, "mip levels");
    trw_require(&fields, level_count <= TRW_PS2_MAX_LEVELS, "%" PRIu32 " is more than 7",
                level_count);
    picture->level_count = pixels_size ? TRW_MAX(level_count, 1) : 0;
    read_types(&fields, picture);
    texture->width = trw_read_u16(&fields, "width");
    texture->height = trw_read_u16(&fields, "height");
    trw_require(&fields, trw_tim2_width(picture) > 0 && trw_tim2_height(picture) > 0,
                "it has neither pixels nor palettes");
    trw_require(&fields, pixels_size == 0 || trw_ps2_pixels_size(texture) <= pixels_size,
                "%" PRIu32 "x%" PRIu32 " pixels need more than the image size of %" PRIu64,
                texture->width, texture->height, pixels_size);

    // The total and the palette size can be junk, so the colours are found without them.
    picture->levels[0] = offset + header_size;
    picture->colors = picture->levels[0] + pixels_size;
    uint64_t end = trw_tim2_content_end(picture);
    trw_require(&fields, end <= source->size,
                "the picture ends at 0x%" PRIx64 ", past the end; the file may be cut short", end);
    picture->is_flawless =
        total_size == header_size + pixels_size + colors_size && offset + total_size >= end;
    bool is_total_sound = offset + total_size >= end && trw_fits(offset, total_size, source->size);
    picture->end = is_total_sound ? offset + total_size : end;
    read_registers(&fields, picture);
    if (trw_ok(task) && picture->level_count > 1)
        read_mip_header(task, source, picture);
    return trw_ok(task);
}

uint32_t trw_tim2_width(const trw_tim2_picture *picture)
{
    const trw_ps2_texture *texture = &picture->texture;
    return picture->level_count ? texture->width : trw_gs_palette_size(texture->format);
}

uint32_t trw_tim2_height(const trw_tim2_picture *picture)
{
    uint32_t width = TRW_MAX(trw_tim2_width(picture), 1);
    const trw_ps2_texture *texture = &picture->texture;
    return picture->level_count ? texture->height : (texture->palettes.count + width - 1) / width;
}

static const uint8_t *load(trw_task *task, const trw_source *source, uint64_t offset, uint64_t size,
                           const char *name)
{
    if (size == 0)
        return NULL;
    trw_reader bytes = trw_reader_load(task, source, offset, size, name);
    return trw_read_array(&bytes, size, 1, name);
}

bool trw_tim2_load(trw_task *task, const trw_source *source, const trw_tim2_picture *picture,
                   trw_ps2_texture *texture, trw_ps2_data *data)
{
    *texture = picture->texture;
    if (picture->level_count == 0)
        texture->width = texture->height = 0;
    if (!trw_within_limit(task, TRW_LIMIT_PIXELS, (uint64_t)texture->width * texture->height))
        return false;
    data->pixels = load(task, source, picture->levels[0], trw_ps2_pixels_size(texture), "pixels");
    data->colors =
        load(task, source, picture->colors, trw_ps2_colors_size(texture->palettes), "colours");
    if (trw_ok(task))
        texture->swizzle = trw_ps2_guess_swizzle(task, *texture, *data);
    return trw_ok(task);
}

static bool show_palettes(trw_task *task, const trw_tim2_picture *picture, const uint8_t *colors,
                          trw_picture *out)
{
    if (!trw_picture_make_direct(task, out, trw_tim2_width(picture), trw_tim2_height(picture)))
        return false;
    trw_ps2_unpack_colors(out->colors, picture->texture.palettes, colors);
    trw_ps2_widen_alpha(out);
    return true;
}

bool trw_tim2_decode(trw_task *task, const trw_file *file, const trw_tim2_picture *picture,
                     trw_picture *out)
{
    trw_ps2_texture texture;
    trw_ps2_data data;
    if (!trw_tim2_load(task, file->source, picture, &texture, &data))
        return false;
    if (picture->level_count == 0)
        return show_palettes(task, picture, data.colors, out);
    if (task->trace && picture->level_count > 1 && picture->levels[1] < picture->colors)
        load(task, file->source, picture->levels[1], picture->colors - picture->levels[1],
             "smaller mip levels");
    if (texture.swizzle != TRW_GS_PLAIN)
        trw_warn(task,
                 "its pixels look swizzled, and are read as %s; if that is wrong, use `trowel raw "
                 "--offset 0x%" PRIx64 " --palette-offset 0x%" PRIx64 "`",
                 trw_ps2_summary(task, &texture), picture->levels[0], picture->colors);
    return trw_ps2_decode(task, &texture, data, out) &&
           (!out->indices || texture.palettes.count > 0 ||
            trw_supply_palettes(task, file, out, "it has no palette"));
}

const char *trw_tim2_summary(trw_task *task, const trw_tim2_picture *picture)
{
    const trw_ps2_palettes *palettes = &picture->texture.palettes;
    if (picture->level_count == 0)
        return trw_format_text(task, "%" PRIu32 " colours in %s", palettes->count,
                               trw_gs_format_name(palettes->format));
    const char *summary = trw_ps2_summary(task, &picture->texture);
    return picture->level_count == 1
               ? summary
               : trw_format_text(task, "%s, %" PRIu32 " mip levels", summary, picture->level_count);
}

const char *trw_tim2_comment(trw_task *task, const trw_source *source,
                             const trw_tim2_picture *picture)
{
    if (picture->user_space + EXTENSION_SIZE > picture->levels[0])
        return "";
    trw_reader space = trw_reader_load(task, source, picture->user_space,
                                       picture->levels[0] - picture->user_space, "user space");
    if (!trw_ok(task) || memcmp(space.data, "eXt", 4) != 0)
        return "";
    trw_read_magic(&space, "eXt", 4);
    uint64_t used = trw_read_u32(&space, "user space in use");
    uint64_t data_size = trw_read_u32(&space, "user data size");
    trw_read_u32(&space, "padding");
    if (used > space.size || EXTENSION_SIZE + data_size >= used)
        return "";
    trw_read_array(&space, data_size, 1, "user data");
    return trw_read_text(&space, used - space.position, "comment");
}
