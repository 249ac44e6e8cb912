#include "scan/mesh/binding/uv_scale.h"

// A picture is mostly used from edge to edge.
static const float NEARLY_FULL = 0.75F;
static const float JUST_OVER = 1.06F;
static const float HALF_EMPTY = 0.55F;

typedef struct usage {
    const trw_slot *slot;
    trw_vec2 most; // as stored
    float unit;
} usage;

typedef TRW_LIST(usage) usages;

// The stored number that stands for the far edge is `size`, times the picture's side if it counts
// texels. A size of 0 is the reading's own unit.
typedef struct uv_unit {
    float size;
    bool counts_texels;
} uv_unit;

static trw_vec2 far_edge(uv_unit unit, const trw_slot *slot, float own)
{
    if (unit.counts_texels && slot->width > 0)
        return (trw_vec2){unit.size * (float)slot->width, unit.size * (float)slot->height};
    return unit.size > 0 && !unit.counts_texels ? (trw_vec2){unit.size, unit.size}
                                                : (trw_vec2){own, own};
}

// A texture that repeats says nothing, unless it would repeat absurdly often.
static int weigh_reach(float reach)
{
    return reach < HALF_EMPTY || reach > 24             ? -1
           : reach >= NEARLY_FULL && reach <= JUST_OVER ? 1
                                                        : 0;
}

static int weigh_unit(const usages *all, uv_unit unit)
{
    int sum = 0;
    for (const usage *own = all->items; own < all->items + all->count; own++) {
        trw_vec2 edge = far_edge(unit, own->slot, own->unit);
        sum += weigh_reach(own->most.x / edge.x) + weigh_reach(own->most.y / edge.y);
    }
    return sum;
}

static bool has_guessed_unit(const trw_choice *choice)
{
    return choice->slot.picture && choice->chain->has_uvs && choice->chain->has_guessed_unit;
}

static usages list_usages(trw_task *task, const trw_choices *choices)
{
    usages all = {0};
    trw_map by_picture = {0};
    for (size_t i = 0; i < choices->count; i++) {
        const trw_choice *own = &choices->items[i];
        if (!has_guessed_unit(own))
            continue;
        size_t index = trw_map_add(task, &by_picture, (uintptr_t)own->slot.picture, all.count);
        if (index >= all.count &&
            !trw_append(task, &all, (usage){&own->slot, .unit = own->chain->unit}))
            break;
        trw_vec2 *most = &all.items[index].most;
        *most = (trw_vec2){TRW_MAX(most->x, own->chain->most_uv.x * own->chain->unit),
                           TRW_MAX(most->y, own->chain->most_uv.y * own->chain->unit)};
    }
    return all;
}

// Another unit must fill most of the pictures, where the reading's own leaves most of them
// unfilled.
static uv_unit choose_unit(const usages *all)
{
    static const uv_unit units[] = {{1, true},      {16, true},    {256, false},  {512, false},
                                    {1024, false},  {2048, false}, {4096, false}, {8192, false},
                                    {16384, false}, {32768, false}};
    uv_unit best = {0, false};
    int own = weigh_unit(all, best);
    int most = TRW_MAX(own + (int)all->count, (int)all->count);
    for (size_t i = 0; i < TRW_COUNT(units); i++) {
        int sum = weigh_unit(all, units[i]);
        if (sum > most || (sum == most && best.size == 0 && sum > own + 1)) {
            best = units[i];
            most = sum;
        }
    }
    return best;
}

trw_vec2 *trw_choose_uv_scales(trw_task *task, const trw_choices *choices)
{
    trw_vec2 *scales = trw_new(task, trw_vec2, choices->count);
    usages all = list_usages(task, choices);
    uv_unit unit = all.count > 0 ? choose_unit(&all) : (uv_unit){0, false};
    for (size_t i = 0; scales && i < choices->count; i++) {
        const trw_choice *own = &choices->items[i];
        scales[i] = (trw_vec2){1, 1};
        if (has_guessed_unit(own)) {
            trw_vec2 edge = far_edge(unit, &own->slot, own->chain->unit);
            scales[i] = (trw_vec2){own->chain->unit / edge.x, own->chain->unit / edge.y};
        }
    }
    return trw_ok(task) ? scales : NULL;
}
