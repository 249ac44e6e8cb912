#include "fit/picture/by_color.h"

#include "base/map.h"
#include "fit/picture/quantize.h"
#include "fit/picture/vote.h"

enum {
    // While colours are fitted, this alpha stands for the blending bit. It keeps the two kinds of
    // colour far apart.
    BLENDING_ALPHA = 128,
    // With more new colours than this, they lose low bits until few enough are left.
    MAX_NEW_COLORS = 1 << 16,
};

typedef struct fitting {
    const trw_picture *old;
    const trw_edited_png *png;
    const trw_picture_rules *rules;
    bool has_old_size;
    bool *blends;          // of this palette, or NULL
    bool usually_blends;   // the picture does
    bool may_switch_blend; // a pixel takes its exact colour, whichever way that entry blends
    unsigned dropped_bits;
    trw_palette_plan plan;
    trw_map entries;    // from each of the plan's colours to its first entry
    trw_map new_colors; // to their places in `lacking`
    trw_swatches lacking;
    uint32_t *choices; // for each pixel: its entry, or TRW_MAX_COLORS and its place in `lacking`
} fitting;

uint32_t trw_stored_entries(const trw_picture *old, uint32_t palette,
                            const trw_picture_rules *rules)
{
    uint32_t before = palette * old->palette_size;
    return rules->color_count > before ? TRW_MIN(old->palette_size, rules->color_count - before)
                                       : old->palette_size;
}

static uint32_t key_of(trw_color color)
{
    return color.alpha ? trw_color_bits(color) : 0;
}

// ---- Entries that take another colour ----

typedef struct recoloring {
    bool takes_color[TRW_MAX_COLORS]; // most of its pixels do, and none keeps the old one
    bool is_new[TRW_MAX_COLORS];
    trw_color colors[TRW_MAX_COLORS];
    unsigned count, new_count;
    size_t pixels, changed_pixels;
} recoloring;

static recoloring find_recoloring(const trw_picture *old, const trw_edited_png *png,
                                  const trw_picture_rules *rules)
{
    recoloring found = {0};
    trw_vote votes[TRW_MAX_COLORS] = {0};
    size_t agreeing[TRW_MAX_COLORS] = {0};
    bool is_kept[TRW_MAX_COLORS] = {0};
    if (!trw_same_size(old, &png->picture))
        return found;
    for (size_t i = 0; i < trw_pixel_count(old); i++) {
        bool is_changed = trw_changes_pixel(old, png, i);
        found.changed_pixels += is_changed;
        is_kept[old->indices[i]] |= !is_changed;
        trw_add_vote(&votes[old->indices[i]], key_of(trw_color_at(&png->picture, 0, i)));
    }
    for (size_t i = 0; i < trw_pixel_count(old); i++)
        agreeing[old->indices[i]] +=
            votes[old->indices[i]].leader == key_of(trw_color_at(&png->picture, 0, i));
    for (size_t i = rules->has_clear_zero; i < old->palette_size; i++) {
        trw_color color = rules->nearest(trw_color_from_bits(votes[i].leader));
        if (is_kept[i] || 2 * agreeing[i] <= votes[i].total ||
            (rules->has_clear_zero && !color.alpha))
            continue;
        found.takes_color[i] = true;
        found.colors[i] = color;
        found.is_new[i] =
            trw_find_color(trw_palette_of(old, png->palette), old->palette_size, color) < 0;
        found.count++;
        found.new_count += found.is_new[i];
        found.pixels += agreeing[i];
    }
    return found;
}

bool trw_is_recolored(const trw_picture *old, const trw_edited_png *png,
                      const trw_picture_rules *rules)
{
    recoloring found = find_recoloring(old, png, rules);
    return found.new_count > 0 && 2 * found.pixels > found.changed_pixels;
}

// The indices then stay, and with them the picture as every other palette shows it. One entry that
// takes a colour which the palette has was painted over instead.
static void recolor_entries(fitting *job)
{
    recoloring found = find_recoloring(job->old, job->png, job->rules);
    bool is_palette_edit = 2 * found.pixels > found.changed_pixels &&
                           (found.new_count || (found.count > 1 && job->old->palette_count > 1));
    for (size_t i = 0; i < job->plan.size; i++) {
        if (found.takes_color[i] && (found.is_new[i] || is_palette_edit))
            job->plan.colors[i] = found.colors[i];
    }
}

// ---- The blending bit ----

static trw_color with_blending(trw_color color, bool blends)
{
    if (color.alpha)
        color.alpha = blends && trw_can_blend(color) ? BLENDING_ALPHA : 255;
    return color;
}

static trw_color nearest_with_blending(trw_color color)
{
    return color.alpha ? with_blending(trw_color_from_555(trw_color_to_555(color)),
                                       color.alpha < (BLENDING_ALPHA + 255) / 2)
                       : (trw_color){0};
}

static void mark_blending(fitting *job)
{
    trw_vote vote = {0};
    for (size_t i = 0; i < trw_pixel_count(job->old); i++) {
        if (trw_can_blend(trw_color_at(job->old, job->png->palette, i)))
            trw_add_vote(&vote, job->blends[job->old->indices[i]]);
    }
    job->usually_blends = vote.leader;
    job->plan.nearest = nearest_with_blending;
    const trw_color *was = trw_palette_of(job->old, job->png->palette);
    for (size_t i = 0; i < job->plan.size; i++) {
        bool blends = trw_can_blend(was[i]) ? job->blends[i] : job->usually_blends;
        job->plan.colors[i] = with_blending(job->plan.colors[i], blends);
    }
}

static void unmark_blending(fitting *job)
{
    for (size_t i = 0; i < job->plan.size; i++) {
        job->blends[i] = job->plan.colors[i].alpha == BLENDING_ALPHA;
        job->plan.colors[i] = with_blending(job->plan.colors[i], false);
    }
}

// ---- Pixels ----

// The high bits are repeated in the low ones, so that 0 and 255 stay.
static uint8_t coarsen(uint8_t value, unsigned dropped_bits)
{
    return (uint8_t)(value >> dropped_bits << dropped_bits | value >> (8 - dropped_bits));
}

// The entry that serves a pixel. If there is none, this gives TRW_ABSENT and the colour it lacks.
static size_t find_entry(const fitting *job, size_t pixel, trw_color *lacking)
{
    size_t old_entry = job->has_old_size ? job->old->indices[pixel] : 0;
    if (!trw_changes_pixel(job->old, job->png, pixel))
        return old_entry;
    trw_color painted = trw_color_at(&job->png->picture, 0, pixel);
    trw_color color = job->rules->nearest(painted);
    bool may_switch = false;
    if (job->blends) {
        bool has_bit = job->has_old_size &&
                       trw_can_blend(trw_palette_of(job->old, job->png->palette)[old_entry]);
        may_switch = !has_bit || (job->may_switch_blend && trw_same_color(color, painted));
        color = with_blending(color, has_bit ? job->blends[old_entry] : job->usually_blends);
    }
    if (trw_looks_same(color, job->plan.colors[old_entry]))
        return old_entry;
    size_t entry = trw_map_get(&job->entries, key_of(color));
    if (entry == TRW_ABSENT && may_switch)
        entry = trw_map_get(&job->entries, key_of(with_blending(color, color.alpha == 255)));
    unsigned bits = job->dropped_bits;
    *lacking =
        (trw_color){coarsen(color.red, bits), coarsen(color.green, bits), coarsen(color.blue, bits),
                    color.alpha ? TRW_MAX(coarsen(color.alpha, bits), 1) : 0};
    return entry;
}

// False if there are too many new colours, or on failure.
static bool count_colors(trw_task *scratch, fitting *job)
{
    memset(job->plan.uses, 0, sizeof job->plan.uses);
    job->new_colors = (trw_map){0};
    job->lacking = (trw_swatches){0};
    for (size_t i = 0; i < trw_pixel_count(&job->png->picture); i++) {
        trw_color color = {0};
        size_t entry = find_entry(job, i, &color);
        if (entry != TRW_ABSENT) {
            job->plan.uses[entry]++;
            job->choices[i] = (uint32_t)entry;
            continue;
        }
        size_t at = trw_map_add(scratch, &job->new_colors, key_of(color), job->lacking.count);
        if (at > MAX_NEW_COLORS ||
            (at == job->lacking.count &&
             !trw_append(scratch, &job->lacking, (trw_swatch){.color = color})))
            return false;
        job->lacking.items[at].weight++;
        job->choices[i] = (uint32_t)(TRW_MAX_COLORS + at);
    }
    return true;
}

static bool has_room(const fitting *job)
{
    size_t free_count = 0;
    for (size_t i = job->plan.first_free; i < job->plan.size; i++)
        free_count += job->plan.uses[i] == 0;
    return job->lacking.count <= free_count;
}

// Gives false if it must be tried again, more loosely.
static bool try_to_fit(trw_task *scratch, fitting *job, trw_picture *fitted)
{
    job->choices = trw_allocate_raw(scratch, (uint64_t)trw_pixel_count(fitted) * sizeof(uint32_t));
    if (!job->choices)
        return false;
    if (!count_colors(scratch, job)) {
        job->dropped_bits++;
        return false;
    }
    if (job->blends && !job->may_switch_blend && !has_room(job)) {
        job->may_switch_blend = true;
        return false;
    }
    trw_palette_plan answer = job->plan;
    trw_color colors[TRW_MAX_COLORS];
    answer.colors = memcpy(colors, job->plan.colors, answer.size * sizeof *colors);
    if (!trw_quantize(scratch, &answer, &job->lacking))
        return false;
    for (size_t i = 0; i < trw_pixel_count(fitted); i++) {
        uint32_t choice = job->choices[i];
        fitted->indices[i] = choice < TRW_MAX_COLORS
                                 ? answer.moves[choice]
                                 : job->lacking.items[choice - TRW_MAX_COLORS].index;
    }
    memcpy(job->plan.colors, colors, answer.size * sizeof *colors);
    job->plan.is_exact = answer.is_exact;
    return true;
}

bool trw_fit_by_color(trw_task *task, const trw_picture *old, const trw_edited_png *png,
                      const trw_picture_rules *rules, trw_picture *fitted, bool *is_exact)
{
    uint32_t size = trw_stored_entries(old, png->palette, rules);
    fitting job = {
        old,
        png,
        rules,
        trw_same_size(old, fitted),
        .blends = rules->blends ? rules->blends + (size_t)png->palette * old->palette_size : NULL,
        .plan = {
            .colors = trw_palette_of(fitted, png->palette),
            .size = size,
            .first_free = rules->has_fixed_palette ? size : rules->has_clear_zero,
            .may_evict = old->palette_count == 1, // others need the indices as they are
            .nearest = rules->nearest,
        }};
    if (!rules->has_fixed_palette)
        recolor_entries(&job);
    if (job.blends)
        mark_blending(&job);
    for (size_t i = 0; i < size; i++)
        trw_map_add(task, &job.entries, key_of(job.plan.colors[i]), i);
    for (bool is_done = false; !is_done && trw_ok(task);) {
        trw_task scratch = trw_task_begin(task);
        is_done = try_to_fit(&scratch, &job, fitted);
        trw_task_join(task, &scratch);
    }
    if (job.blends)
        unmark_blending(&job);
    *is_exact &= job.plan.is_exact;
    return trw_ok(task);
}
