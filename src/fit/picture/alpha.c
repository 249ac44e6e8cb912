#include "fit/picture/alpha.h"

#include <math.h>

#include "fit/picture/vote.h"

enum {
    BLEND_TOLERANCE = 3,
    // A background explains this many times as many pixels as kept their colours, or it is paint.
    MIN_FLATTENED_RATIO = 8,
};

typedef struct restorer {
    const trw_picture *old;
    const trw_edited_png *png;
    bool is_flattened;
    trw_color background;
    bool keeps_holes; // even those that were painted
} restorer;

// ---- Backgrounds ----

// Editors blend either the stored values or the light that they stand for, which is roughly their
// square. The result lies between those two.
static bool is_blend(int result, int front, int back, int alpha)
{
    int plain = (front * alpha + back * (255 - alpha) + 127) / 255;
    double light = (front * front * alpha + back * back * (255 - alpha)) / 255.0;
    int bright = (int)sqrt(light);
    return result >= plain - BLEND_TOLERANCE &&
           result <= bright + (bright - plain) / 3 + BLEND_TOLERANCE;
}

static bool is_laid_on(trw_color now, trw_color was, trw_color background)
{
    if (was.alpha == 0)
        return trw_same_rgb(now, background);
    return was.alpha < 255 && is_blend(now.red, was.red, background.red, was.alpha) &&
           is_blend(now.green, was.green, background.green, was.alpha) &&
           is_blend(now.blue, was.blue, background.blue, was.alpha);
}

// How many changed pixels it explains; 0 if too many stayed as they were for it to be one.
static size_t count_flattened(const restorer *job, trw_color background, size_t *translucent)
{
    size_t flattened = 0;
    size_t kept = 0;
    *translucent = 0;
    for (size_t i = 0; i < trw_pixel_count(job->old); i++) {
        trw_color was = trw_color_at(job->old, job->png->palette, i);
        trw_color now = trw_color_at(&job->png->picture, 0, i);
        if (was.alpha == 255)
            continue;
        ++*translucent;
        if (is_laid_on(now, was, background))
            flattened += !trw_same_rgb(now, was);
        else
            kept += trw_same_rgb(now, was);
    }
    return flattened > MIN_FLATTENED_RATIO * kept ? flattened : 0;
}

// White is the usual one, and is believed even where most of the holes were then painted.
static void find_background(restorer *job)
{
    trw_vote holes = {0};
    for (size_t i = 0; i < trw_pixel_count(job->old); i++) {
        if (trw_color_at(job->old, job->png->palette, i).alpha == 0)
            trw_add_vote(&holes, trw_color_bits(trw_color_at(&job->png->picture, 0, i)));
    }
    const struct {
        trw_color color;
        size_t one_in; // of the translucent pixels, at the least
    } candidates[] = {
        {{255, 255, 255, 255}, 8}, {trw_color_from_bits(holes.leader), 2}, {{0, 0, 0, 255}, 2}};
    for (size_t i = 0; i < TRW_COUNT(candidates) && !job->is_flattened; i++) {
        size_t translucent;
        size_t count = count_flattened(job, candidates[i].color, &translucent);
        job->is_flattened = count > 0 && count * candidates[i].one_in >= translucent;
        job->background = candidates[i].color;
    }
}

// A filter over the whole picture reaches the colours of its holes too.
static bool is_filtered(const restorer *job)
{
    size_t all[2] = {0};
    size_t changed[2] = {0};
    for (size_t i = 0; i < trw_pixel_count(job->old); i++) {
        trw_color was = trw_color_at(job->old, job->png->palette, i);
        all[was.alpha > 0]++;
        changed[was.alpha > 0] += !trw_same_rgb(was, trw_color_at(&job->png->picture, 0, i));
    }
    return 2 * changed[0] > all[0] && 2 * changed[1] > all[1];
}

// ---- Pixels ----

static trw_color restored_at(const restorer *job, size_t pixel)
{
    trw_color was = trw_color_at(job->old, job->png->palette, pixel);
    trw_color now = trw_color_at(&job->png->picture, 0, pixel);
    if (now.alpha < 255)
        return now;
    if (trw_same_rgb(now, was) || (job->is_flattened && is_laid_on(now, was, job->background)))
        return was;
    now.alpha = was.alpha || job->keeps_holes ? was.alpha : 255;
    return now;
}

// With the game's palette in place, an index says what is meant, even where it was painted.
static bool restore_by_index(const trw_picture *old, trw_edited_png *png)
{
    const trw_color *was = trw_palette_of(old, png->palette);
    trw_color *now = png->picture.palettes;
    bool is_used[TRW_MAX_COLORS] = {0};
    trw_mark_used_entries(&png->picture, is_used);
    for (size_t i = 0; i < png->picture.palette_size; i++) {
        if (is_used[i] && (i >= old->palette_size || !trw_same_rgb(now[i], was[i])))
            return false;
    }
    for (size_t i = 0; i < png->picture.palette_size; i++) {
        if (is_used[i] && now[i].alpha == 255)
            now[i] = was[i];
    }
    return true;
}

// False if some entry would need two colours.
static bool restore_in_palette(const restorer *job, trw_picture *picture)
{
    trw_color colors[TRW_MAX_COLORS];
    bool is_set[TRW_MAX_COLORS] = {0};
    memcpy(colors, picture->palettes, picture->palette_size * sizeof *colors);
    for (size_t i = 0; i < trw_pixel_count(picture); i++) {
        uint8_t entry = picture->indices[i];
        trw_color color = restored_at(job, i);
        if (is_set[entry] && !trw_looks_same(color, colors[entry]))
            return false;
        colors[entry] = color;
        is_set[entry] = true;
    }
    memcpy(picture->palettes, colors, picture->palette_size * sizeof *colors);
    return true;
}

// An editor that makes a palette of its own gives holes and black pixels one entry, in any place.
static bool merges_holes(const trw_picture *old, const trw_edited_png *png)
{
    bool is_used[TRW_MAX_COLORS] = {0};
    trw_mark_used_entries(&png->picture, is_used);
    for (size_t i = 0; trw_same_size(old, &png->picture) && i < trw_pixel_count(old); i++) {
        if (!is_used[old->indices[i]] &&
            trw_same_rgb(trw_color_at(old, png->palette, i), trw_color_at(&png->picture, 0, i)))
            return true;
    }
    return false;
}

// A picture of another size is taken for the old one, scaled.
static bool scale(trw_task *task, const trw_picture *old, const trw_edited_png *png,
                  trw_picture *scaled)
{
    if (!trw_picture_make_direct(task, scaled, png->picture.width, png->picture.height))
        return false;
    for (uint64_t y = 0; y < scaled->height; y++) {
        size_t row = (size_t)((2 * y + 1) * old->height / scaled->height / 2) * old->width;
        for (uint64_t x = 0; x < scaled->width; x++)
            scaled->colors[y * scaled->width + x] = trw_color_at(
                old, png->palette, row + (size_t)((2 * x + 1) * old->width / scaled->width / 2));
    }
    return true;
}

bool trw_restore_alpha(trw_task *task, const trw_picture *old, trw_edited_png *png,
                       trw_alpha_history history)
{
    bool was_opaque = old->indices
                          ? trw_are_opaque(trw_palette_of(old, png->palette), old->palette_size)
                          : trw_are_opaque(old->colors, trw_pixel_count(old));
    if (was_opaque && !png->picture.indices)
        return true;
    bool are_indexed = old->indices && png->picture.indices;
    if (are_indexed && !merges_holes(old, png) && restore_by_index(old, png))
        return true;
    trw_picture scaled;
    if (!trw_same_size(old, &png->picture)) {
        if (!scale(task, old, png, &scaled))
            return false;
        old = &scaled;
    }
    restorer job = {old, .png = png};
    if (history.may_be_flattened)
        find_background(&job);
    if (trw_has_hidden_detail(old, png->palette)) {
        png->shows_hidden = !old->indices;
        job.keeps_holes =
            (history.was_not_shown && !old->indices) || (!job.is_flattened && is_filtered(&job));
    }
    if (are_indexed && restore_in_palette(&job, &png->picture))
        return true;
    trw_picture restored = png->picture;
    if (restored.indices && !trw_picture_make_direct(task, &restored, old->width, old->height))
        return false;
    for (size_t i = 0; i < trw_pixel_count(old); i++)
        restored.colors[i] = restored_at(&job, i);
    png->picture = restored;
    return true;
}
