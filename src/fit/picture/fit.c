#include "fit/picture/fit.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/patch.h"
#include "fit/picture/reindex.h"

static trw_color as_it_is(trw_color color)
{
    return color;
}

trw_color trw_nearest_opaque(trw_color color)
{
    color.alpha = 255;
    return color;
}

trw_color trw_nearest_555(trw_color color)
{
    return color.alpha < 128 ? (trw_color){0} : trw_color_from_555(trw_color_to_555(color));
}

static bool is_same_color(trw_color a, trw_color b)
{
    return memcmp(&a, &b, sizeof a) == 0;
}

// Holes have one colour, and so have the pixels that an editor wiped.
static bool has_hidden_detail(const trw_picture *picture)
{
    const trw_color *first = NULL;
    for (size_t i = 0; i < trw_pixel_count(picture); i++) {
        if (picture->colors[i].alpha)
            continue;
        first = first ? first : &picture->colors[i];
        if (!is_same_color(*first, picture->colors[i]))
            return true;
    }
    return false;
}

bool trw_keeps_hidden_colors(const trw_picture *old, const trw_picture *edited)
{
    if (old->indices || edited->indices || !trw_same_size(old, edited) || !has_hidden_detail(old) ||
        !has_hidden_detail(edited))
        return false;
    struct {
        size_t all, changed;
    } hidden = {0}, seen = {0}, *kind;
    for (size_t i = 0; i < trw_pixel_count(old); i++) {
        kind = old->colors[i].alpha ? &seen : &hidden;
        kind->all++;
        kind->changed += !is_same_color(old->colors[i], edited->colors[i]);
    }
    // An optimiser fills them with whatever compresses best, and leaves the others alone.
    return 2 * hidden.changed <= hidden.all || 2 * seen.changed >= seen.all;
}

static bool changes_pixel(const trw_picture *old, const trw_edited_png *repaint, size_t pixel)
{
    if (!trw_same_size(old, &repaint->picture))
        return true;
    trw_color now = trw_color_at(&repaint->picture, 0, pixel);
    trw_color was = trw_shown_color(old, repaint, pixel);
    return repaint->shows_hidden ? !is_same_color(now, was) : !trw_looks_same(now, was);
}

bool trw_is_png_edited(const trw_picture *old, const trw_edited_png *repaint)
{
    for (size_t i = 0; i < trw_pixel_count(&repaint->picture); i++) {
        if (changes_pixel(old, repaint, i))
            return true;
    }
    return old->indices && repaint->picture.indices && trw_swaps_twin_indices(old, repaint);
}

static unsigned error_between(trw_color a, trw_color b)
{
    int worst = abs(a.alpha - b.alpha);
    if (a.alpha && b.alpha) {
        worst = TRW_MAX(worst, abs(a.red - b.red));
        worst = TRW_MAX(worst, abs(a.green - b.green));
        worst = TRW_MAX(worst, abs(a.blue - b.blue));
    }
    return (unsigned)worst;
}

trw_fit_error trw_measure_fit(const trw_picture *old, const trw_edited_png *repaint,
                              const trw_picture *stored)
{
    trw_fit_error error = {0};
    uint64_t sum = 0;
    bool has_old_indices =
        old->indices && stored->indices && trw_same_size(old, stored) && repaint->picture.indices;
    for (size_t i = 0; i < trw_pixel_count(stored); i++) {
        if (!changes_pixel(old, repaint, i)) {
            error.changed += has_old_indices && stored->indices[i] != old->indices[i] &&
                             stored->indices[i] == repaint->picture.indices[i];
            continue;
        }
        unsigned off = error_between(trw_color_at(&repaint->picture, 0, i),
                                     trw_color_at(stored, repaint->palette, i));
        error.changed++;
        error.largest = TRW_MAX(error.largest, off);
        sum += off;
    }
    error.mean = error.changed ? (double)sum / (double)error.changed : 0;
    return error;
}

static bool fit_one(trw_task *task, const trw_picture *old, const trw_edited_png *repaint,
                    const trw_picture_rules *rules, trw_picture *fitted)
{
    const trw_picture *png = &repaint->picture;
    if (old->indices) {
        if (!trw_picture_make_indexed(task, fitted, png->width, png->height, old->palette_size,
                                      old->palette_count))
            return false;
        memcpy(fitted->palettes, old->palettes,
               (size_t)old->palette_size * old->palette_count * sizeof(trw_color));
        return trw_reindex(task, old, repaint, rules, fitted);
    }
    if (!trw_picture_make_direct(task, fitted, png->width, png->height))
        return false;
    for (size_t i = 0; i < trw_pixel_count(png); i++)
        fitted->colors[i] = changes_pixel(old, repaint, i) ? rules->nearest(trw_color_at(png, 0, i))
                                                           : old->colors[i];
    return true;
}

// ---- Merging ----

static bool refuse_pixel(trw_task *task, const char *first, const char *second,
                         const trw_picture *picture, size_t pixel)
{
    return trw_refuse_conflict(
        task, first, second,
        trw_format_text(task, "pixel %zu,%zu", pixel % picture->width, pixel / picture->width));
}

static bool refuse_colors(trw_task *task, const trw_picture *old, const trw_edited_png *earlier,
                          const trw_edited_png *later, size_t pixel)
{
    while (earlier->palette != later->palette || !changes_pixel(old, earlier, pixel))
        earlier++;
    return refuse_pixel(task, earlier->origin, later->origin, &later->picture, pixel);
}

// PNGs of one palette are merged by colour, since each may have lost its indices in its own way.
static bool merge_colors(trw_task *task, const trw_picture *old, const trw_edited_png *all,
                         const trw_edited_png *next, trw_edited_png *merged)
{
    trw_picture both;
    bool first_adds = false;
    bool next_adds = false;
    if (!trw_picture_make_direct(task, &both, next->picture.width, next->picture.height))
        return false;
    for (size_t i = 0; i < trw_pixel_count(&both); i++) {
        bool in_first = changes_pixel(old, merged, i);
        bool in_next = changes_pixel(old, next, i);
        both.colors[i] = in_next    ? trw_color_at(&next->picture, 0, i)
                         : in_first ? trw_color_at(&merged->picture, 0, i)
                                    : trw_shown_color(old, merged, i);
        if (in_first && !trw_looks_same(both.colors[i], trw_color_at(&merged->picture, 0, i)))
            return refuse_colors(task, old, all, next, i);
        first_adds |= in_first && !in_next;
        next_adds |= in_next && !in_first;
    }
    if (first_adds && next_adds) {
        merged->picture = both;
        merged->shows_hidden |= next->shows_hidden;
    } else if (next_adds || (!first_adds && !merged->picture.indices)) {
        *merged = *next;
    }
    return true;
}

// `owners` has, for each pixel, the repaint that changed its index. Each changes its own palette.
static bool merge_indices(trw_task *task, const trw_picture *old, const trw_edited_png *next,
                          const trw_picture *own, const char **owners, trw_picture *merged)
{
    bool has_old_size = trw_same_size(old, own);
    for (size_t i = 0; i < trw_pixel_count(own); i++) {
        if (has_old_size && own->indices[i] == old->indices[i])
            continue;
        if (owners[i] && merged->indices[i] != own->indices[i])
            return refuse_pixel(task, owners[i], next->origin, own, i);
        merged->indices[i] = own->indices[i];
        owners[i] = next->origin;
    }
    memmove(trw_palette_of(merged, next->palette), trw_palette_of(own, next->palette),
            own->palette_size * sizeof(trw_color));
    return true;
}

static bool check_sizes(trw_task *task, const trw_picture *old, const trw_edited_pngs *repaints,
                        bool may_resize)
{
    const trw_edited_png *first = repaints->items;
    for (const trw_edited_png *each = first; each < first + repaints->count; each++) {
        if (!may_resize && !trw_same_size(old, &each->picture))
            return trw_fail(task, TROWEL_REFUSED,
                            "%s is %" PRIu32 "x%" PRIu32
                            " pixels, but the picture must stay %" PRIu32 "x%" PRIu32,
                            each->origin, each->picture.width, each->picture.height, old->width,
                            old->height);
        if (!trw_same_size(&first->picture, &each->picture))
            return trw_refuse_conflict(task, first->origin, each->origin, "the picture's size");
    }
    return true;
}

static bool merge_by_palette(trw_task *task, const trw_picture *old,
                             const trw_edited_pngs *repaints, trw_edited_pngs *merged)
{
    for (size_t i = 0; i < repaints->count && trw_ok(task); i++) {
        const trw_edited_png *next = &repaints->items[i];
        size_t at = 0;
        while (at < merged->count && merged->items[at].palette != next->palette)
            at++;
        if (at < merged->count)
            merge_colors(task, old, repaints->items, next, &merged->items[at]);
        else
            trw_append(task, merged, *next);
    }
    return trw_ok(task);
}

bool trw_fit_pngs(trw_task *task, const trw_picture *old, const trw_edited_pngs *repaints,
                  trw_picture_rules rules, trw_picture *fitted)
{
    rules.nearest = rules.nearest ? rules.nearest : as_it_is;
    trw_edited_pngs merged = {0};
    if (!check_sizes(task, old, repaints, rules.may_resize) ||
        !merge_by_palette(task, old, repaints, &merged) || merged.count == 0 ||
        !fit_one(task, old, merged.items, &rules, fitted))
        return false;
    const char **owners =
        merged.count > 1 ? trw_new(task, const char *, trw_pixel_count(fitted)) : NULL;
    for (size_t i = 0; owners && i < merged.count; i++) {
        trw_picture own = *fitted;
        if ((i > 0 && !fit_one(task, old, &merged.items[i], &rules, &own)) ||
            !merge_indices(task, old, &merged.items[i], &own, owners, fitted))
            return false;
    }
    return trw_ok(task);
}
