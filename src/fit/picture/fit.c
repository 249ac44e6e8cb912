#include "fit/picture/fit.h"

#include <inttypes.h>

#include "base/patch.h"
#include "fit/picture/by_color.h"
#include "fit/picture/by_index.h"
#include "fit/picture/loss.h"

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

bool trw_is_png_edited(const trw_picture *old, const trw_edited_png *png)
{
    for (size_t i = 0; i < trw_pixel_count(&png->picture); i++) {
        if (trw_changes_pixel(old, png, i))
            return true;
    }
    trw_palette_survey survey = trw_survey_palette(old, png);
    return survey.unused_changed_count || trw_swaps_twin_indices(old, png, &survey);
}

// ---- One PNG ----

static bool can_store_entry(const trw_picture *old, const trw_edited_png *png,
                            const trw_picture_rules *rules, size_t entry)
{
    bool is_clear = rules->nearest(png->picture.palettes[entry]).alpha == 0;
    return !rules->has_fixed_palette && entry < trw_stored_entries(old, png->palette, rules) &&
           (!rules->has_clear_zero || (entry == 0) == is_clear);
}

// A changed entry that the file cannot hold, or -1. One that no pixel uses comes first.
static int find_unstorable(const trw_picture *old, const trw_edited_png *png,
                           const trw_picture_rules *rules, const trw_palette_survey *survey)
{
    int found = -1;
    for (int i = 0; i < TRW_MAX_COLORS; i++) {
        if (survey->is_changed[i] && !can_store_entry(old, png, rules, (size_t)i) &&
            (found < 0 || !survey->is_used[i]))
            found = i;
    }
    return found;
}

static bool refuse_palette(trw_task *task, const trw_edited_png *png)
{
    return trw_fail(task, TROWEL_REFUSED,
                    "%s changes the palette, which this picture shares with others or does not "
                    "hold, so 0 palette entries are free; keep the palette as it was, store only "
                    "the indices with --ignore palettes, or take its nearest colours with "
                    "--approximate",
                    png->origin);
}

static bool fit_indexed(trw_task *task, const trw_picture *old, const trw_edited_png *png,
                        const trw_picture_rules *rules, trw_picture *fitted, bool *is_exact)
{
    trw_palette_survey survey = trw_survey_palette(old, png);
    int unstorable = find_unstorable(old, png, rules, &survey);
    // At another size, nothing tells an edited palette from one that an editor made anew.
    bool is_doubtful =
        survey.changed_count > survey.unused_changed_count && !trw_same_size(old, fitted);
    if (survey.has_old_indices && unstorable < 0 && !is_doubtful) {
        trw_fit_by_index(old, png, &survey, rules, fitted);
        return true;
    }
    if (rules->may_approximate)
        return trw_fit_by_color(task, old, png, rules, fitted, is_exact);
    if (rules->has_fixed_palette && (unstorable >= 0 || trw_is_recolored(old, png, rules)))
        return refuse_palette(task, png);
    if (unstorable >= 0 && !survey.is_used[unstorable])
        return trw_fail(task, TROWEL_REFUSED,
                        "%s changes palette entry %d, and the file cannot hold that colour there; "
                        "keep the entry as it was, or leave it out with --ignore palettes",
                        png->origin, unstorable);
    return trw_fit_by_color(task, old, png, rules, fitted, is_exact);
}

static bool fit_one(trw_task *task, const trw_picture *old, const trw_edited_png *png,
                    const trw_picture_rules *rules, trw_picture *fitted, bool *is_exact)
{
    const trw_picture *now = &png->picture;
    if (old->indices) {
        if (!trw_picture_make_indexed(task, fitted, now->width, now->height, old->palette_size,
                                      old->palette_count))
            return false;
        memcpy(fitted->palettes, old->palettes,
               (size_t)old->palette_size * old->palette_count * sizeof(trw_color));
        return fit_indexed(task, old, png, rules, fitted, is_exact);
    }
    if (!trw_picture_make_direct(task, fitted, now->width, now->height))
        return false;
    for (size_t i = 0; i < trw_pixel_count(now); i++)
        fitted->colors[i] = trw_changes_pixel(old, png, i) ? rules->nearest(trw_color_at(now, 0, i))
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
    while (earlier->palette != later->palette || !trw_changes_pixel(old, earlier, pixel))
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
        bool in_first = trw_changes_pixel(old, merged, i);
        bool in_next = trw_changes_pixel(old, next, i);
        both.colors[i] = in_next    ? trw_color_at(&next->picture, 0, i)
                         : in_first ? trw_color_at(&merged->picture, 0, i)
                                    : trw_color_at(old, merged->palette, i);
        if (in_first && !trw_looks_same(both.colors[i], trw_color_at(&merged->picture, 0, i)))
            return refuse_colors(task, old, all, next, i);
        first_adds |= in_first && !in_next;
        next_adds |= in_next && !in_first;
    }
    trw_palette_survey first_survey = trw_survey_palette(old, merged);
    trw_palette_survey next_survey = trw_survey_palette(old, next);
    first_adds |= first_survey.unused_changed_count > next_survey.unused_changed_count;
    next_adds |= next_survey.unused_changed_count > first_survey.unused_changed_count;
    if (first_adds && next_adds &&
        (first_survey.unused_changed_count || next_survey.unused_changed_count))
        return trw_refuse_conflict(task, merged->origin, next->origin, "the palette");
    if (first_adds && next_adds) {
        merged->picture = both;
        merged->shows_hidden |= next->shows_hidden;
    } else if (next_adds || (!first_adds && !merged->picture.indices)) {
        *merged = *next;
    }
    return true;
}

// `owners` has, for each pixel, the PNG that changed its index. Each changes its own palette.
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

static bool check_sizes(trw_task *task, const trw_picture *old, const trw_edited_pngs *pngs,
                        bool may_resize)
{
    const trw_edited_png *first = pngs->items;
    for (const trw_edited_png *each = first; each < first + pngs->count; each++) {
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

static bool merge_by_palette(trw_task *task, const trw_picture *old, const trw_edited_pngs *pngs,
                             trw_edited_pngs *merged)
{
    for (size_t i = 0; i < pngs->count && trw_ok(task); i++) {
        const trw_edited_png *next = &pngs->items[i];
        size_t at = 0;
        while (at < merged->count && merged->items[at].palette != next->palette)
            at++;
        if (at < merged->count)
            merge_colors(task, old, pngs->items, next, &merged->items[at]);
        else
            trw_append(task, merged, *next);
    }
    return trw_ok(task);
}

static void warn_of_quantising(trw_task *task, const trw_picture *old, const trw_edited_pngs *pngs,
                               const trw_picture *fitted)
{
    for (const trw_edited_png *each = pngs->items; each < pngs->items + pngs->count; each++) {
        trw_errors errors = trw_measure_loss(old, pngs, each, fitted, fitted).all;
        if (errors.largest > 0)
            trw_warn(task,
                     "%s has colours for which the palette has no room, so it is quantised: the "
                     "error is %.1f of 255 on average, and at most %u",
                     each->origin, trw_mean_error(errors), errors.largest);
    }
}

bool trw_fit_pngs(trw_task *task, const trw_picture *old, const trw_edited_pngs *pngs,
                  trw_picture_rules rules, trw_picture *fitted)
{
    rules.nearest = rules.nearest ? rules.nearest : as_it_is;
    trw_edited_pngs merged = {0};
    bool is_exact = true;
    if (!check_sizes(task, old, pngs, rules.may_resize) ||
        !merge_by_palette(task, old, pngs, &merged) || merged.count == 0 ||
        !fit_one(task, old, merged.items, &rules, fitted, &is_exact))
        return false;
    const char **owners =
        merged.count > 1 ? trw_new(task, const char *, trw_pixel_count(fitted)) : NULL;
    for (size_t i = 0; owners && i < merged.count; i++) {
        trw_picture own = *fitted;
        if ((i > 0 && !fit_one(task, old, &merged.items[i], &rules, &own, &is_exact)) ||
            !merge_indices(task, old, &merged.items[i], &own, owners, fitted))
            return false;
    }
    if (!is_exact)
        warn_of_quantising(task, old, pngs, fitted);
    return trw_ok(task);
}

// ---- Judging ----

static const char *describe_room(trw_task *task, const trw_picture *old, const trw_edited_png *png,
                                 const trw_picture_rules *rules)
{
    if (rules->has_fixed_palette)
        return "the palette cannot change, so 0 palette entries are free. Paint with its colours";
    bool is_used[TRW_MAX_COLORS] = {0};
    for (size_t i = 0; trw_same_size(old, &png->picture) && i < trw_pixel_count(old); i++)
        is_used[old->indices[i]] |= !trw_changes_pixel(old, png, i);
    uint32_t size = trw_stored_entries(old, png->palette, rules);
    unsigned count = 0;
    for (size_t i = rules->has_clear_zero; i < size; i++)
        count += !is_used[i];
    return trw_format_text(task,
                           "%u palette %s free, of %" PRIu32 ". Paint with the palette's colours",
                           count, count == 1 ? "entry is" : "entries are", size);
}

bool trw_accept_palette_fit(trw_task *task, const trw_picture_edit *edit,
                            const trw_picture_rules *rules)
{
    for (size_t i = 0; edit->old.indices && !rules->may_approximate && i < edit->pngs.count; i++) {
        const trw_edited_png *png = &edit->pngs.items[i];
        trw_loss loss = trw_measure_loss(&edit->old, &edit->pngs, png, edit->fitted, edit->fitted);
        if (!trw_accept_loss(task, &loss, describe_room(task, &edit->old, png, rules)))
            return false;
    }
    return true;
}
