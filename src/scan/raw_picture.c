#include "scan/raw_picture.h"

#include "base/buffer.h"
#include "base/text.h"

static const trw_pixel_kind kinds[] = {
    {{"ps1-4", "PlayStation, 16 colours", 4}, .depth = TRW_PS1_4_BIT},
    {{"ps1-8", "PlayStation, 256 colours", 8}, .depth = TRW_PS1_8_BIT},
    {{"ps1-16", "PlayStation, 15-bit colour", 16}, .depth = TRW_PS1_16_BIT},
    {{"ps1-24", "PlayStation, 24-bit colour", 24}, .depth = TRW_PS1_24_BIT},
    {{"ps2-t4", "PlayStation 2, 16 colours", 4}, true, .format = TRW_GS_T4},
    {{"ps2-t8", "PlayStation 2, 256 colours", 8}, true, .format = TRW_GS_T8},
    {{"ps2-ct16", "PlayStation 2, 15-bit colour and alpha", 16}, true, .format = TRW_GS_CT16},
    {{"ps2-ct24", "PlayStation 2, 24-bit colour", 24}, true, .format = TRW_GS_CT24},
    {{"ps2-ct32", "PlayStation 2, 24-bit colour and alpha", 32}, true, .format = TRW_GS_CT32},
    {{"ps2-t4-as-ct16", "PlayStation 2, 16 colours, swizzled as 16-bit", 4},
     true,
     .format = TRW_GS_T4,
     TRW_GS_T4_AS_CT16},
    {{"ps2-t4-as-ct32", "PlayStation 2, 16 colours, swizzled as 32-bit", 4},
     true,
     .format = TRW_GS_T4,
     TRW_GS_T4_AS_CT32},
    {{"ps2-t8-as-ct32", "PlayStation 2, 256 colours, swizzled as 32-bit", 8},
     true,
     .format = TRW_GS_T8,
     TRW_GS_T8_AS_CT32},
};

const trw_pixel_kind *trw_pixel_kind_at(size_t index)
{
    return index < TRW_COUNT(kinds) ? &kinds[index] : NULL;
}

const trw_pixel_kind *trw_pixel_kind_named(const char *name)
{
    for (size_t i = 0; name && i < TRW_COUNT(kinds); i++) {
        if (trw_same_ignoring_case(kinds[i].told.name, name))
            return &kinds[i];
    }
    return NULL;
}

const trw_pixel_kind *trw_require_pixel_kind(trw_task *task, const char *key, const char *name)
{
    const trw_pixel_kind *kind = trw_pixel_kind_named(name);
    if (kind)
        return kind;
    trw_buffer names = {.task = task};
    for (size_t i = 0; i < TRW_COUNT(kinds); i++)
        trw_put_format(&names, "%s%s", i ? ", " : "", kinds[i].told.name);
    trw_set_failure(task, TROWEL_BAD_REQUEST, "%s takes one of %s; not \"%.40s\"", key,
                    trw_buffer_text(&names), name ? name : "");
    return NULL;
}

const trw_pixel_kind *trw_require_color_kind(trw_task *task, const char *key, const char *name,
                                             const trw_pixel_kind *pixels)
{
    const char *usual = pixels->is_ps2 ? "ps2-ct32" : "ps1-16";
    const trw_pixel_kind *kind = trw_require_pixel_kind(task, key, name ? name : usual);
    if (!kind || !trw_is_indexed_kind(kind))
        return kind;
    trw_set_failure(task, TROWEL_BAD_REQUEST, "%s takes a kind of 16 bits or more, such as %s", key,
                    usual);
    return NULL;
}

bool trw_require_raw_size(trw_task *task, const trw_raw_picture *picture)
{
    const char *needs =
        picture->width && picture->height
            ? trw_gs_swizzle_needs(picture->pixels->swizzle, picture->width, picture->height)
            : "at least 1x1";
    if (needs)
        return trw_fail(task, TROWEL_BAD_REQUEST, "the size of %s pixels must be %s",
                        picture->pixels->told.name, needs);
    return trw_within_limit(task, TRW_LIMIT_PIXELS, (uint64_t)picture->width * picture->height);
}

uint64_t trw_raw_level_size(const trw_raw_picture *picture, unsigned level)
{
    uint64_t width = TRW_MAX(picture->width >> level, 1);
    uint64_t height = TRW_MAX(picture->height >> level, 1);
    const trw_pixel_kind *kind = picture->pixels;
    // The PlayStation starts each row on a whole byte.
    return kind->is_ps2 ? trw_gs_packed_size(kind->format, width * height)
                        : (width * kind->told.bits + 7) / 8 * height;
}

uint64_t trw_raw_picture_size(const trw_raw_picture *picture)
{
    uint64_t size = 0;
    for (unsigned level = 0; level < TRW_MAX(picture->level_count, 1); level++)
        size += trw_raw_level_size(picture, level);
    return size;
}

uint32_t trw_raw_color_count(const trw_raw_picture *picture)
{
    return picture->palette.colors && trw_is_indexed_kind(picture->pixels)
               ? TRW_MAX(picture->palette.count, 1) << picture->pixels->told.bits
               : 0;
}

uint64_t trw_raw_colors_size(const trw_raw_picture *picture)
{
    uint64_t count = trw_raw_color_count(picture);
    return count ? count * picture->palette.colors->told.bits / 8 : 0;
}
