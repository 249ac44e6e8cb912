#include "format/renderware/txd_write.h"

#include "base/text.h"
#include "format/renderware/raster_d3d.h"
#include "format/renderware/raster_d3d_write.h"
#include "format/renderware/txd_layout.h"

enum { NAME_SIZE = 32, ROOM_FOR_A_NUMBER = 5, LINEAR_AND_REPEATING = 0x1102, LONGEST_SIDE = 16384 };
enum { DEVICE_D3D8 = 1, DEVICE_D3D9 = 2, TEXTURE_RASTER = 4 };

static bool is_plain_letter(char letter)
{
    return letter >= ' ' && letter <= '~' && !trw_is_slash(letter);
}

const char *trw_rw_free_texture_name(trw_task *task, const trw_file *dictionary, const char *image,
                                     trw_map *taken)
{
    char stem[NAME_SIZE - ROOM_FOR_A_NUMBER] = "image";
    image = trw_has_extension(image, "png jpg jpeg") ? trw_stem(task, image) : image;
    for (size_t i = 0; image[i] && i + 1 < sizeof stem; i++) {
        stem[i] = (char)(is_plain_letter(image[i]) ? image[i] : '_');
        stem[i + 1] = '\0';
    }
    const char *name = trw_format_text(task, "%s", stem);
    for (unsigned number = 2;
         trw_ok(task) && (trw_rw_texture_named(dictionary, name) ||
                          trw_map_get(taken, trw_hash_ignoring_case(name)) != TRW_ABSENT);
         number++)
        name = trw_format_text(task, "%s_%u", stem, number);
    trw_map_set(task, taken, trw_hash_ignoring_case(name), 0);
    return name;
}

static uint32_t platform_of(const trw_rw_dictionary *all)
{
    if (all->rasters.count > 0)
        return all->rasters.items->platform;
    return all->device == DEVICE_D3D9 ? TRW_RW_D3D9 : all->device == DEVICE_D3D8 ? TRW_RW_D3D8 : 0;
}

static void put_header(trw_buffer *out, bool is_9, const char *name, const trw_picture *picture)
{
    bool has_alpha = !trw_are_opaque(picture->colors, trw_pixel_count(picture));
    trw_put_u32(out, is_9 ? TRW_RW_D3D9 : TRW_RW_D3D8);
    trw_put_u32(out, LINEAR_AND_REPEATING);
    trw_put_text(out, name);
    trw_put_fill(out, 0, (size_t)2 * NAME_SIZE - strlen(name));
    trw_put_u32(out, has_alpha ? TRW_RW_8888 : TRW_RW_888);
    trw_put_u32(out, !is_9 ? has_alpha : has_alpha ? TRW_D3D_A8R8G8B8 : TRW_D3D_X8R8G8B8);
    trw_put_u16(out, (uint16_t)picture->width);
    trw_put_u16(out, (uint16_t)picture->height);
    trw_put(out, (uint8_t[]){32, 1, TEXTURE_RASTER, is_9 && has_alpha ? TRW_RW_D3D9_ALPHA : 0}, 4);
}

bool trw_rw_add_texture(trw_task *task, trw_edit *edit, const trw_file *dictionary,
                        const char *name, const trw_picture *picture)
{
    const trw_rw_dictionary *all = dictionary->state;
    uint32_t platform = platform_of(all);
    if (platform != TRW_RW_D3D8 && platform != TRW_RW_D3D9)
        return trw_fail(task, TROWEL_REFUSED,
                        "the texture \"%s\" is new, and %s is no dictionary for PC; paint over one "
                        "of its textures",
                        name, dictionary->name);
    if (TRW_MAX(picture->width, picture->height) > LONGEST_SIDE)
        return trw_fail(task, TROWEL_REFUSED, "Direct3D takes only sides up to %d", LONGEST_SIDE);
    trw_buffer out = {.task = task};
    size_t raster = trw_rw_begin_chunk(&out, TRW_RW_RASTER, all->stamp);
    size_t fields = trw_rw_begin_chunk(&out, TRW_RW_STRUCT, all->stamp);
    put_header(&out, platform == TRW_RW_D3D9, name, picture);
    trw_put_u32(&out, (uint32_t)(4 * trw_pixel_count(picture)));
    for (const trw_color *at = picture->colors; at < picture->colors + trw_pixel_count(picture);
         at++)
        trw_put(&out, (uint8_t[]){at->blue, at->green, at->red, at->alpha}, 4);
    trw_rw_end_chunk(&out, fields);
    trw_rw_end_chunk(&out, trw_rw_begin_chunk(&out, TRW_RW_EXTENSION, all->stamp));
    trw_rw_end_chunk(&out, raster);
    return trw_splice(task, edit, dictionary->node, all->rasters_end, 0,
                      trw_memory_source(task, trw_buffer_bytes(&out)));
}

bool trw_rw_add_new_picture(trw_task *task, const trw_file *file, trw_edit *edit)
{
    const char *name = edit->picture.new_name;
    bool is_plain = strlen(name) < NAME_SIZE;
    for (const char *at = name; *at; at++)
        is_plain &= is_plain_letter(*at);
    if (!is_plain)
        return trw_fail(task, TROWEL_REFUSED,
                        "a texture needs a name of at most %d plain English letters, and no folder",
                        NAME_SIZE - 1);
    trw_picture *picture = trw_copy(task, &edit->picture.pngs.items->picture, sizeof *picture);
    edit->picture.fitted = picture;
    return picture && trw_rw_drop_palette(task, picture) &&
           trw_rw_add_texture(task, edit, file, name, picture);
}

static bool set_number(trw_task *task, trw_patches *patches, uint64_t offset, size_t size,
                       uint64_t value)
{
    uint8_t *bytes = trw_new(task, uint8_t, 4);
    if (value >> 8 * size)
        trw_set_failure(task, TROWEL_REFUSED,
                        "a dictionary holds at most 65535 textures, and 4 GiB");
    if (bytes)
        trw_set_le32(bytes, (uint32_t)value);
    const trw_source *content = trw_memory_source(task, (trw_bytes){bytes, size});
    return content &&
           trw_append(task, patches,
                      (trw_patch){patches->items->origin, offset, size, .content = content});
}

// Models that share a dictionary may each bring the same new texture.
bool trw_rw_update_dictionary(trw_task *task, const trw_file *file, const trw_patches *given,
                              trw_patches *applied)
{
    const trw_rw_dictionary *all = file->state;
    size_t added = 0;
    for (const trw_patch *patch = given->items; patch < given->items + given->count && trw_ok(task);
         patch++) {
        bool is_repeat = false;
        for (size_t i = 1; patch->size == 0 && !is_repeat && i <= added; i++)
            is_repeat =
                trw_same_bytes(task, applied->items[applied->count - i].content, patch->content);
        added += patch->size == 0 && !is_repeat;
        if (!is_repeat)
            trw_append(task, applied, *patch);
    }
    return trw_ok(task) &&
           set_number(task, applied, 4, 4,
                      trw_rw_new_end(applied, all->end) - TRW_RW_HEADER_SIZE) &&
           set_number(task, applied, (uint64_t)2 * TRW_RW_HEADER_SIZE, 2, all->count + added) &&
           trw_rw_mend_padding(task, file, all->end, applied);
}
