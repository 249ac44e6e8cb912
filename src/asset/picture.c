#include "asset/picture.h"

#include <inttypes.h>

static bool set_size(trw_task *task, trw_picture *picture, uint64_t width, uint64_t height)
{
    if (width == 0 || height == 0 || width > INT32_MAX || height > INT32_MAX)
        return trw_fail(task, TROWEL_BROKEN, "a picture cannot be %" PRIu64 "x%" PRIu64 " pixels",
                        width, height);
    *picture = (trw_picture){.width = (uint32_t)width, .height = (uint32_t)height};
    return trw_within_limit(task, TRW_LIMIT_PIXELS, width * height);
}

bool trw_picture_make_direct(trw_task *task, trw_picture *picture, uint64_t width, uint64_t height)
{
    if (!set_size(task, picture, width, height))
        return false;
    picture->colors = trw_new(task, trw_color, width * height);
    return picture->colors != NULL;
}

bool trw_picture_make_indexed(trw_task *task, trw_picture *picture, uint64_t width, uint64_t height,
                              uint32_t palette_size, uint32_t palette_count)
{
    if (!set_size(task, picture, width, height))
        return false;
    picture->palette_size = palette_size;
    picture->palette_count = palette_count;
    picture->palettes = trw_new(task, trw_color, (uint64_t)palette_size * palette_count);
    picture->indices = trw_new(task, uint8_t, width * height);
    return picture->palettes && picture->indices;
}

int trw_find_color(const trw_color *colors, size_t count, trw_color color)
{
    for (size_t i = 0; i < count; i++) {
        if (trw_looks_same(colors[i], color))
            return (int)i;
    }
    return -1;
}

bool trw_are_opaque(const trw_color *colors, size_t count)
{
    enum { RUN = 1024 }; // with no early exit, so that it becomes vector code
    uint8_t common = 255;
    for (size_t start = 0; start < count && common == 255; start += RUN) {
        for (size_t i = start; i < TRW_MIN(start + RUN, count); i++)
            common &= colors[i].alpha;
    }
    return common == 255;
}

void trw_mark_used_entries(const trw_picture *picture, bool is_used[TRW_MAX_COLORS])
{
    for (size_t i = 0; i < trw_pixel_count(picture); i++)
        is_used[picture->indices[i]] = true;
}

void trw_fill_with_greys(trw_color *palette, uint32_t size)
{
    for (uint32_t i = 0; i < size; i++) {
        uint8_t grey = (uint8_t)(size > 1 ? i * 255 / (size - 1) : 0);
        palette[i] = (trw_color){grey, grey, grey, 255};
    }
}

void trw_unpack_nibbles(uint8_t *out, const uint8_t *packed, size_t count)
{
    for (size_t i = 0; i < count / 2; i++) {
        out[2 * i] = packed[i] & 15;
        out[2 * i + 1] = packed[i] >> 4;
    }
    if (count % 2)
        out[count - 1] = packed[count / 2] & 15;
}

void trw_pack_nibbles(uint8_t *packed, const uint8_t *values, size_t count)
{
    for (size_t i = 0; i < count / 2; i++)
        packed[i] = (uint8_t)(values[2 * i] | values[2 * i + 1] << 4);
    if (count % 2)
        packed[count / 2] = (uint8_t)((packed[count / 2] & 0xF0) | values[count - 1]);
}
