#include "fit/picture/reindex.h"

#include <inttypes.h>
#include <string.h>

#include "base/map.h"
#include "fit/picture/quantize.h"

typedef struct fitting {
    trw_task *task;
    const trw_picture *old;
    const trw_edited_png *repaint;
    const trw_picture_rules *rules;
    trw_picture *fitted;
    bool has_old_size;
    trw_palette_plan plan; // on the fitted picture's palette
} fitting;

// How an indexed PNG compares with the picture that it came from.
typedef struct survey {
    bool is_used[TRW_MAX_COLORS];
    unsigned used;         // entries of the PNG's palette
    unsigned same_entries; // among those, with the colour that this entry had
    unsigned known_colors; // or that any entry had
    unsigned highest;
    size_t same_indices; // pixels
    size_t same_colors;
} survey;

static trw_color shown_entry(const trw_picture *old, const trw_edited_png *repaint, unsigned index)
{
    trw_color color = trw_palette_of(old, repaint->palette)[index];
    color.alpha = repaint->is_opaque ? 255 : color.alpha;
    return color;
}

static survey take_survey(const trw_picture *old, const trw_edited_png *repaint)
{
    const trw_picture *png = &repaint->picture;
    bool has_old_size = trw_same_size(old, png);
    survey found = {0};
    for (size_t i = 0; i < trw_pixel_count(png); i++) {
        found.is_used[png->indices[i]] = true;
        found.same_indices += has_old_size && png->indices[i] == old->indices[i];
        found.same_colors += has_old_size && trw_looks_same(png->palettes[png->indices[i]],
                                                            trw_shown_color(old, repaint, i));
    }
    for (unsigned i = 0; i < png->palette_size; i++) {
        if (!found.is_used[i])
            continue;
        found.used++;
        found.highest = i;
        bool is_known = false;
        for (unsigned k = 0; k < old->palette_size; k++) {
            bool is_same = trw_looks_same(png->palettes[i], shown_entry(old, repaint, k));
            is_known |= is_same;
            found.same_entries += is_same && k == i;
        }
        found.known_colors += is_known;
    }
    return found;
}

// An editor that only drops twin entries leaves none of their pixels behind.
bool trw_swaps_twin_indices(const trw_picture *old, const trw_edited_png *repaint)
{
    survey found = take_survey(old, repaint);
    for (size_t i = 0; found.same_entries == found.used && i < trw_pixel_count(old); i++) {
        if (repaint->picture.indices[i] != old->indices[i] && found.is_used[old->indices[i]])
            return true;
    }
    return false;
}

// ---- By index ----

static bool is_grey_ramp(const trw_palette_plan *plan)
{
    trw_color greys[TRW_MAX_COLORS];
    trw_fill_with_greys(greys, plan->size);
    return plan->size > 1 && !memcmp(plan->colors + 1, greys + 1, (plan->size - 1) * sizeof *greys);
}

static bool can_store_palette(const fitting *job, const survey *found)
{
    for (unsigned i = 0; i <= found->highest; i++) {
        trw_color color = job->repaint->picture.palettes[i];
        if (!found->is_used[i] || trw_looks_same(color, shown_entry(job->old, job->repaint, i)))
            continue;
        if (i >= job->plan.size ||
            (job->rules->has_clear_zero && (i == 0) != (job->rules->nearest(color).alpha == 0)))
            return false;
    }
    return true;
}

// A sorted palette moves the indices and keeps the colours; an edited one does the opposite.
static bool still_has_indices(const fitting *job, const survey *found)
{
    if (found->highest >= job->old->palette_size)
        return false;
    if (found->same_entries == found->used)
        return true;
    bool keeps_most = 2 * found->same_indices > trw_pixel_count(job->fitted);
    if (found->same_colors > found->same_indices ||
        (!keeps_most && found->known_colors == found->used))
        return false;
    if (job->rules->has_fixed_palette)
        return keeps_most || 2 * found->same_entries >= found->used || is_grey_ramp(&job->plan);
    return can_store_palette(job, found);
}

static void take_indices(fitting *job, const survey *found)
{
    const trw_picture *png = &job->repaint->picture;
    for (size_t i = 0; i < trw_pixel_count(png); i++) {
        bool lost_its_twin = job->has_old_size && !found->is_used[job->old->indices[i]] &&
                             trw_looks_same(png->palettes[png->indices[i]],
                                            trw_shown_color(job->old, job->repaint, i));
        job->fitted->indices[i] = lost_its_twin ? job->old->indices[i] : png->indices[i];
    }
    for (unsigned i = 0; i <= found->highest; i++) {
        if (!found->is_used[i] ||
            trw_looks_same(png->palettes[i], shown_entry(job->old, job->repaint, i)))
            continue;
        if (job->rules->has_fixed_palette)
            trw_warn(job->task,
                     "%s has another palette, which cannot be stored; its indices are used",
                     job->repaint->origin);
        else
            job->plan.colors[i] = job->rules->nearest(png->palettes[i]);
    }
}

// ---- By colour ----

static uint64_t key_of(trw_color color)
{
    uint32_t bits;
    memcpy(&bits, &color, sizeof bits);
    return color.alpha ? bits : 0;
}

static trw_color wanted_at(const fitting *job, size_t pixel)
{
    return job->rules->nearest(trw_color_at(&job->repaint->picture, 0, pixel));
}

static bool is_untouched(const fitting *job, size_t pixel)
{
    return job->has_old_size && trw_looks_same(trw_color_at(&job->repaint->picture, 0, pixel),
                                               trw_shown_color(job->old, job->repaint, pixel));
}

// From each colour to its first entry.
static trw_map list_entries(trw_task *scratch, const trw_palette_plan *plan)
{
    trw_map entries = {0};
    for (size_t i = 0; i < plan->size; i++)
        trw_map_add(scratch, &entries, key_of(plan->colors[i]), i);
    return entries;
}

// If all the pixels of an entry took one new colour, the entry did, and the indices can stay.
static void recolor_whole_entries(trw_task *scratch, fitting *job)
{
    enum { UNUSED, EVEN, MIXED } states[TRW_MAX_COLORS] = {UNUSED};
    trw_color colors[TRW_MAX_COLORS];
    for (size_t i = 0; i < trw_pixel_count(job->old); i++) {
        uint8_t index = job->old->indices[i];
        trw_color color = wanted_at(job, i);
        if (is_untouched(job, i) ||
            (states[index] == EVEN && !trw_looks_same(color, colors[index])))
            states[index] = MIXED;
        else if (states[index] == UNUSED)
            states[index] = EVEN;
        colors[index] = color;
    }
    trw_map entries = list_entries(scratch, &job->plan);
    for (size_t i = job->plan.first_free; i < job->plan.size; i++) {
        if (states[i] == EVEN && trw_map_get(&entries, key_of(colors[i])) == TRW_ABSENT)
            job->plan.colors[i] = colors[i];
    }
}

// Gives each pixel an index, or else the number of a colour that is lacking, plus TRW_MAX_COLORS.
static void match_pixels(trw_task *scratch, fitting *job, uint32_t *choices, trw_swatches *lacking)
{
    trw_map known = list_entries(scratch, &job->plan);
    for (size_t i = 0; i < trw_pixel_count(job->fitted); i++) {
        trw_color color = wanted_at(job, i);
        size_t choice = job->has_old_size ? job->old->indices[i] : 0;
        if (!is_untouched(job, i) && !trw_looks_same(color, job->plan.colors[choice]))
            choice = trw_map_add(scratch, &known, key_of(color), TRW_MAX_COLORS + lacking->count);
        if (choice == TRW_ABSENT || (choice >= TRW_MAX_COLORS + lacking->count &&
                                     !trw_append(scratch, lacking, (trw_swatch){.color = color})))
            return;
        if (choice < TRW_MAX_COLORS)
            job->plan.uses[choice]++;
        else
            lacking->items[choice - TRW_MAX_COLORS].weight++;
        choices[i] = (uint32_t)choice;
    }
}

static void warn_of_error(const fitting *job)
{
    trw_fit_error error = trw_measure_fit(job->old, job->repaint, job->fitted);
    trw_warn(job->task,
             "%s has colours for which the palette of %" PRIu32 " has no room, so it is quantised: "
             "the error is %.1f of 255 on average, and at most %u",
             job->repaint->origin, job->plan.size, error.mean, error.largest);
}

static bool take_colors(fitting *job)
{
    trw_task scratch = trw_task_begin(job->task);
    uint32_t *choices = trw_new(&scratch, uint32_t, trw_pixel_count(job->fitted));
    trw_swatches lacking = {0};
    if (job->has_old_size && !job->rules->has_fixed_palette)
        recolor_whole_entries(&scratch, job);
    if (choices)
        match_pixels(&scratch, job, choices, &lacking);
    if (choices && trw_ok(&scratch) && trw_quantize(&scratch, &job->plan, &lacking)) {
        for (size_t i = 0; i < trw_pixel_count(job->fitted); i++)
            job->fitted->indices[i] = choices[i] < TRW_MAX_COLORS
                                          ? job->plan.moves[choices[i]]
                                          : lacking.items[choices[i] - TRW_MAX_COLORS].index;
        if (!job->plan.is_exact)
            warn_of_error(job);
    }
    return trw_task_join(job->task, &scratch);
}

bool trw_reindex(trw_task *task, const trw_picture *old, const trw_edited_png *repaint,
                 const trw_picture_rules *rules, trw_picture *fitted)
{
    uint32_t before = repaint->palette * old->palette_size;
    uint32_t size = old->palette_size;
    if (rules->color_count > before)
        size = TRW_MIN(size, rules->color_count - before);
    fitting job = {task,
                   old,
                   repaint,
                   rules,
                   fitted,
                   trw_same_size(old, fitted),
                   .plan = {
                       .colors = trw_palette_of(fitted, repaint->palette),
                       .size = size,
                       .first_free = rules->has_fixed_palette ? size : rules->has_clear_zero,
                       .may_evict = old->palette_count == 1, // others need the indices as they are
                       .nearest = rules->nearest,
                   }};
    if (repaint->picture.indices) {
        survey found = take_survey(old, repaint);
        if (still_has_indices(&job, &found)) {
            take_indices(&job, &found);
            return trw_ok(task);
        }
    }
    return take_colors(&job);
}
