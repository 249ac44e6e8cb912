#include "fit/picture/by_index.h"

#include "fit/picture/vote.h"

static bool is_in_place(const trw_picture *old, const trw_edited_png *png, size_t entry)
{
    return entry < old->palette_size &&
           trw_looks_same(png->picture.palettes[entry], trw_palette_of(old, png->palette)[entry]);
}

// Painting moves pixels to colours that are where they were. An editor that sorts the palette, or
// makes a new one, moves most of an entry's pixels to an entry of another colour than it had.
static bool is_renumbered(const trw_picture *old, const trw_edited_png *png)
{
    trw_vote votes[TRW_MAX_COLORS] = {0};
    for (size_t i = 0; i < trw_pixel_count(old); i++)
        trw_add_vote(&votes[old->indices[i]], png->picture.indices[i]);
    for (size_t i = 0; i < old->palette_size; i++) {
        if (votes[i].total && votes[i].leader != i && !is_in_place(old, png, votes[i].leader))
            return true;
    }
    return false;
}

// At another size only the palette can tell: it has the same colours, but elsewhere.
static bool is_sorted(const trw_picture *old, const trw_edited_png *png, const bool *is_used)
{
    const trw_color *colors = trw_palette_of(old, png->palette);
    for (size_t i = 0; i < png->picture.palette_size; i++) {
        if (is_used[i] && trw_find_color(colors, old->palette_size, png->picture.palettes[i]) < 0)
            return false;
    }
    return true;
}

// Editors blank the entries that no pixel uses, make them opaque, or shuffle them.
static void find_changed_unused(const trw_picture *old, const trw_edited_png *png,
                                trw_palette_survey *survey)
{
    const trw_color *was = trw_palette_of(old, png->palette);
    const trw_color *now = png->picture.palettes;
    size_t size = TRW_MIN(old->palette_size, png->picture.palette_size);
    bool was_used[TRW_MAX_COLORS] = {0};
    trw_mark_used_entries(old, was_used);
    bool is_changed[TRW_MAX_COLORS] = {0};
    unsigned count = 0;
    bool are_blank = true;
    for (size_t i = 0; i < size; i++) {
        if (survey->is_used[i])
            continue;
        are_blank &= !(now[i].red | now[i].green | now[i].blue);
        bool lost_alpha = now[i].alpha == 255 && trw_same_rgb(now[i], was[i]);
        bool is_shuffled = trw_find_color(was, size, now[i]) >= 0 &&
                           trw_find_color(now, size, was[i]) >= 0 &&
                           !is_in_place(old, png, (size_t)trw_find_color(now, size, was[i]));
        is_changed[i] = !is_in_place(old, png, i) && !lost_alpha && !is_shuffled && !was_used[i];
        count += is_changed[i];
    }
    if (are_blank && count > 1)
        return;
    for (size_t i = 0; i < size; i++)
        survey->is_changed[i] |= is_changed[i];
    survey->unused_changed_count = count;
    survey->changed_count += count;
}

trw_palette_survey trw_survey_palette(const trw_picture *old, const trw_edited_png *png)
{
    trw_palette_survey survey = {0};
    if (!old->indices || !png->picture.indices)
        return survey;
    trw_mark_used_entries(&png->picture, survey.is_used);
    for (size_t i = 0; i < png->picture.palette_size; i++) {
        if (survey.is_used[i] && i >= old->palette_size)
            return (trw_palette_survey){0};
        survey.is_changed[i] = survey.is_used[i] && !is_in_place(old, png, i);
        survey.changed_count += survey.is_changed[i];
    }
    if (survey.changed_count &&
        (trw_same_size(old, &png->picture) ? is_renumbered(old, png)
                                           : is_sorted(old, png, survey.is_used)))
        return (trw_palette_survey){0};
    survey.has_old_indices = true;
    find_changed_unused(old, png, &survey);
    return survey;
}

// An editor that only drops twin entries leaves none of their pixels behind.
bool trw_swaps_twin_indices(const trw_picture *old, const trw_edited_png *png,
                            const trw_palette_survey *survey)
{
    for (size_t i = 0; survey->has_old_indices && i < trw_pixel_count(old); i++) {
        if (png->picture.indices[i] != old->indices[i] && survey->is_used[old->indices[i]])
            return true;
    }
    return false;
}

// A changed entry blends if most of its pixels did.
static void carry_blending(const trw_picture *old, const trw_edited_png *png,
                           const trw_palette_survey *survey, bool *blends)
{
    trw_vote votes[TRW_MAX_COLORS] = {0};
    for (size_t i = 0; i < trw_pixel_count(old); i++) {
        if (trw_can_blend(trw_color_at(old, png->palette, i)))
            trw_add_vote(&votes[png->picture.indices[i]], blends[old->indices[i]]);
    }
    for (size_t i = 0; i < old->palette_size; i++) {
        if (survey->is_changed[i] && votes[i].total)
            blends[i] = votes[i].leader;
    }
}

void trw_fit_by_index(const trw_picture *old, const trw_edited_png *png,
                      const trw_palette_survey *survey, const trw_picture_rules *rules,
                      trw_picture *fitted)
{
    bool has_old_size = trw_same_size(old, fitted);
    for (size_t i = 0; i < trw_pixel_count(fitted); i++) {
        bool lost_its_twin =
            has_old_size && !survey->is_used[old->indices[i]] && !trw_changes_pixel(old, png, i);
        fitted->indices[i] = lost_its_twin ? old->indices[i] : png->picture.indices[i];
    }
    for (size_t i = 0; i < old->palette_size; i++) {
        if (survey->is_changed[i])
            trw_palette_of(fitted, png->palette)[i] = rules->nearest(png->picture.palettes[i]);
    }
    if (rules->blends && has_old_size && survey->changed_count)
        carry_blending(old, png, survey, rules->blends + (size_t)png->palette * old->palette_size);
}
