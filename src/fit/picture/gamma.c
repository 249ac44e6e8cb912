#include "fit/picture/gamma.h"

// Eight bits of light have few steps for the dark. Whether the file had none between these two.
static bool is_next_level(const trw_png *png, int now, int was)
{
    for (int level = TRW_MIN(now, was) + 1; level < TRW_MAX(now, was); level++) {
        if (png->has_level[level])
            return false;
    }
    return now == was || !png->has_level[was];
}

static bool is_rounded(const trw_png *png, trw_color now, trw_color was)
{
    return is_next_level(png, now.red, was.red) && is_next_level(png, now.green, was.green) &&
           is_next_level(png, now.blue, was.blue);
}

static size_t count_unchanged(trw_task *task, trw_bytes file, trw_png_curve curve,
                              const trw_picture *old, uint32_t palette)
{
    trw_task scratch = trw_task_begin(task);
    trw_png png;
    size_t count = 0;
    bool is_read = trw_png_read_as(&scratch, file, curve, &png) && trw_same_size(old, &png.picture);
    for (size_t i = 0; is_read && i < trw_pixel_count(old); i++)
        count += is_rounded(&png, trw_color_at(&png.picture, 0, i), trw_color_at(old, palette, i));
    trw_task_join(task, &scratch);
    return count;
}

bool trw_read_png_like(trw_task *task, trw_bytes file, const trw_picture *old, uint32_t palette,
                       trw_png *png)
{
    static const trw_png_curve curves[] = {TRW_PNG_SRGB, TRW_PNG_POWER, TRW_PNG_AS_STORED};
    if (!trw_png_has_odd_gamma(task, file))
        return trw_png_read_as(task, file, TRW_PNG_AS_STORED, png);
    trw_png_curve best = curves[0];
    size_t most = 0;
    for (size_t i = 0; i < TRW_COUNT(curves); i++) {
        size_t count = count_unchanged(task, file, curves[i], old, palette);
        best = count > most ? curves[i] : best;
        most = TRW_MAX(most, count);
    }
    if (!trw_png_read_as(task, file, best, png))
        return false;
    trw_picture *picture = &png->picture;
    trw_picture exact = *picture;
    if (best == TRW_PNG_AS_STORED || !trw_same_size(old, picture))
        return true;
    if (picture->indices && !trw_picture_make_direct(task, &exact, old->width, old->height))
        return false;
    for (size_t i = 0; i < trw_pixel_count(old); i++) {
        trw_color now = trw_color_at(picture, 0, i);
        trw_color was = trw_color_at(old, palette, i);
        was.alpha = now.alpha;
        exact.colors[i] = is_rounded(png, now, was) ? was : now;
    }
    *picture = exact;
    return true;
}
