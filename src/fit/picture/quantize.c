// The lacking colours are cut into boxes. Boxes and entries in use are then merged, cheapest pair
// first, until all fit; and the new entries settle at the mean of the colours that chose them.

#include "fit/picture/quantize.h"

#include <math.h>
#include <string.h>

enum {
    CHANNELS = 4,
    SETTLING_PASSES = 3,
    UNTOUCHED_WEIGHT = 16, // an error counts for more in a pixel that the user left alone
    NO_ENTRY = -1,
};

typedef struct cluster {
    double weight;
    double sums[CHANNELS];
    double squares[CHANNELS];
    trw_color color;
    int entry; // that it keeps, with its colour; or NO_ENTRY
    const trw_swatch **swatches;
    size_t count;
} cluster;

typedef struct clusters {
    cluster items[2 * TRW_MAX_COLORS + 1];
    size_t count;
} clusters;

static uint8_t channel_of(trw_color color, size_t channel)
{
    return (uint8_t[]){color.red, color.green, color.blue, color.alpha}[channel];
}

static void add_swatch(cluster *sum, const trw_swatch *swatch)
{
    sum->weight += swatch->weight;
    for (size_t c = 0; c < CHANNELS; c++) {
        double value = channel_of(swatch->color, c);
        sum->sums[c] += value * swatch->weight;
        sum->squares[c] += value * value * swatch->weight;
    }
}

static trw_color mean_of(const cluster *sum)
{
    uint8_t means[CHANNELS];
    for (size_t c = 0; c < CHANNELS; c++)
        means[c] = (uint8_t)lround(sum->sums[c] / sum->weight);
    return (trw_color){means[0], means[1], means[2], means[3]};
}

// ---- Cutting ----

static cluster box_of(const trw_swatch **swatches, size_t count)
{
    cluster box = {.entry = NO_ENTRY, .swatches = swatches, .count = count};
    for (size_t i = 0; i < count; i++)
        add_swatch(&box, swatches[i]);
    box.color = mean_of(&box);
    return box;
}

static void split(clusters *all, cluster *box, size_t channel, double limit)
{
    const trw_swatch **swatches = box->swatches;
    size_t low = 0;
    for (size_t i = 0; i < box->count; i++) {
        const trw_swatch *swatch = swatches[i];
        if (channel_of(swatch->color, channel) <= limit) {
            swatches[i] = swatches[low];
            swatches[low++] = swatch;
        }
    }
    all->items[all->count++] = box_of(swatches + low, box->count - low);
    *box = box_of(swatches, low);
}

static bool split_widest(clusters *all)
{
    cluster *widest = NULL;
    size_t channel = 0;
    double most = 0.25; // two colours that differ at all spread by twice this
    for (cluster *box = all->items; box < all->items + all->count; box++) {
        for (size_t c = 0; c < CHANNELS; c++) {
            double spread = box->squares[c] - box->sums[c] * box->sums[c] / box->weight;
            if (spread > most) {
                most = spread;
                widest = box;
                channel = c;
            }
        }
    }
    if (widest)
        split(all, widest, channel, widest->sums[channel] / widest->weight);
    return widest != NULL;
}

static bool cut_into_boxes(trw_task *task, clusters *all, const trw_swatches *lacking, size_t most)
{
    const trw_swatch **swatches = trw_new(task, const trw_swatch *, lacking->count);
    if (!swatches)
        return false;
    bool has_hole = false;
    for (size_t i = 0; i < lacking->count; i++) {
        swatches[i] = &lacking->items[i];
        has_hole |= swatches[i]->color.alpha == 0;
    }
    all->items[all->count++] = box_of(swatches, lacking->count);
    if (has_hole && lacking->count > 1)
        split(all, all->items, CHANNELS - 1, 0);
    while (all->count < most && split_widest(all))
        continue;
    return true;
}

// ---- Merging ----

// What it costs if `a` gives way to `b`.
static double cost_of(const trw_palette_plan *plan, const cluster *a, const cluster *b)
{
    if (!a->color.alpha != !b->color.alpha)
        return INFINITY;
    double error = a->weight * trw_color_distance(a->color, b->color);
    if (a->entry == NO_ENTRY)
        return b->entry == NO_ENTRY ? error * b->weight / (a->weight + b->weight) : error;
    bool may_go = plan->may_evict && a->entry >= (int)plan->first_free && b->entry != NO_ENTRY;
    return may_go ? error * UNTOUCHED_WEIGHT : INFINITY;
}

static bool merge_cheapest(const trw_palette_plan *plan, clusters *all)
{
    cluster *from = NULL;
    cluster *into = NULL;
    double least = INFINITY;
    for (cluster *a = all->items; a < all->items + all->count; a++) {
        for (cluster *b = all->items; b < all->items + all->count; b++) {
            double cost = a == b ? INFINITY : cost_of(plan, a, b);
            if (cost < least) {
                least = cost;
                from = a;
                into = b;
            }
        }
    }
    if (!from)
        return false;
    into->weight += from->weight;
    for (size_t c = 0; c < CHANNELS; c++)
        into->sums[c] += from->sums[c];
    if (into->entry == NO_ENTRY)
        into->color = mean_of(into);
    *from = all->items[--all->count];
    return true;
}

// Gives the entries that no cluster keeps to those that have none, and marks them.
static void hand_out_entries(trw_palette_plan *plan, const clusters *all, bool *is_new)
{
    bool is_kept[TRW_MAX_COLORS] = {false};
    for (size_t i = 0; i < all->count; i++) {
        if (all->items[i].entry != NO_ENTRY)
            is_kept[all->items[i].entry] = true;
    }
    size_t entry = plan->first_free;
    for (const cluster *each = all->items; each < all->items + all->count; each++) {
        while (entry < plan->size && is_kept[entry])
            entry++;
        if (each->entry == NO_ENTRY && entry < plan->size) {
            plan->colors[entry] = plan->nearest(each->color);
            is_new[entry++] = true;
        }
    }
}

// ---- Choosing ----

// A palette's entries in the order of their green, so that a search can begin near its colour.
typedef struct sorted_palette {
    const trw_color *colors;
    size_t size;
    uint8_t entries[TRW_MAX_COLORS];
    uint16_t first_with_green[UINT8_MAX + 1]; // or with more
} sorted_palette;

static sorted_palette sort_by_green(const trw_palette_plan *plan)
{
    sorted_palette sorted = {.colors = plan->colors};
    for (size_t green = 0; green <= UINT8_MAX; green++) {
        sorted.first_with_green[green] = (uint16_t)sorted.size;
        for (size_t i = 0; i < plan->size; i++) {
            if (plan->colors[i].green == green)
                sorted.entries[sorted.size++] = (uint8_t)i;
        }
    }
    return sorted;
}

// *best is a cost with its entry in the low byte, so that the first of equal entries wins. False
// once green alone puts an entry, and with it all beyond, further away than that.
static bool try_entry(const sorted_palette *palette, size_t place, trw_color color, uint32_t *best)
{
    enum { ACROSS_A_HOLE = CHANNELS * 256 * 256 };
    uint8_t entry = palette->entries[place];
    trw_color other = palette->colors[entry];
    uint32_t cost =
        trw_color_distance(color, other) + (!color.alpha != !other.alpha ? ACROSS_A_HOLE : 0);
    *best = TRW_MIN(*best, cost << 8 | entry);
    int green = color.green - other.green;
    return !color.alpha || (uint32_t)(green * green) <= *best >> 8;
}

static uint8_t nearest_entry(const sorted_palette *palette, trw_color color)
{
    uint32_t best = UINT32_MAX << 8;
    size_t start = palette->first_with_green[color.green];
    for (size_t i = start; i < palette->size && try_entry(palette, i, color, &best); i++)
        continue;
    for (size_t i = start; i > 0 && try_entry(palette, i - 1, color, &best); i--)
        continue;
    return (uint8_t)best;
}

static void settle(trw_palette_plan *plan, const trw_swatches *lacking, const bool *is_new,
                   cluster *sums)
{
    memset(sums, 0, plan->size * sizeof *sums);
    sorted_palette sorted = sort_by_green(plan);
    for (size_t i = 0; i < lacking->count; i++) {
        const trw_swatch *swatch = &lacking->items[i];
        if (swatch->color.alpha)
            add_swatch(&sums[nearest_entry(&sorted, swatch->color)], swatch);
    }
    for (size_t i = 0; i < plan->size; i++) {
        if (is_new[i] && sums[i].weight > 0)
            plan->colors[i] = plan->nearest(mean_of(&sums[i]));
    }
}

static bool make_room(trw_task *task, trw_palette_plan *plan, const trw_swatches *lacking)
{
    clusters *all = trw_new(task, clusters, 1);
    if (!all || !cut_into_boxes(task, all, lacking, plan->size))
        return false;
    for (uint32_t i = 0; i < plan->size; i++) {
        if (plan->uses[i] || i < plan->first_free)
            all->items[all->count++] =
                (cluster){plan->uses[i], .color = plan->colors[i], .entry = (int)i};
    }
    while (all->count > plan->size && merge_cheapest(plan, all))
        continue;

    trw_color before[TRW_MAX_COLORS];
    bool is_new[TRW_MAX_COLORS] = {false};
    memcpy(before, plan->colors, plan->size * sizeof *before);
    hand_out_entries(plan, all, is_new);
    for (int pass = 0; pass < SETTLING_PASSES; pass++)
        settle(plan, lacking, is_new, all->items);
    sorted_palette sorted = sort_by_green(plan);
    for (size_t i = 0; i < plan->size; i++) {
        if (is_new[i] && plan->uses[i]) {
            plan->moves[i] = nearest_entry(&sorted, before[i]);
            plan->is_exact &= trw_color_distance(before[i], plan->colors[plan->moves[i]]) == 0;
        }
    }
    return true;
}

bool trw_quantize(trw_task *task, trw_palette_plan *plan, trw_swatches *lacking)
{
    plan->is_exact = true;
    for (size_t i = 0; i < TRW_MAX_COLORS; i++)
        plan->moves[i] = (uint8_t)i;
    if (lacking->count && plan->first_free < plan->size && !make_room(task, plan, lacking))
        return false;
    if (lacking->count == 0)
        return true;
    sorted_palette sorted = sort_by_green(plan);
    for (size_t i = 0; i < lacking->count; i++) {
        trw_swatch *swatch = &lacking->items[i];
        swatch->index = nearest_entry(&sorted, swatch->color);
        trw_color given = plan->colors[swatch->index];
        plan->is_exact &= trw_color_distance(swatch->color, given) == 0;
        if (swatch->color.alpha && !given.alpha)
            return trw_fail(task, TROWEL_REFUSED, "the palette has no room for a visible colour");
    }
    return true;
}
