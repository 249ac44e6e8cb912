#include "format/platinum/placed_models.h"

#include "fit/model/match_objects.h"
#include "fit/model/points.h"

typedef struct lister {
    const trw_model_edit *edit;
    trw_placed_models models;
    size_t *model_of;    // for each old object
    uint32_t *leads;     // for each model, its first mesh that is seen
    size_t *part_counts; // likewise, of those
    trw_map counts;      // of the changes to meshes that are seen, by key_of
} lister;

bool trw_is_always_placed(const trw_model *model, uint32_t object)
{
    (void)model, (void)object;
    return true;
}

trw_vec3 trw_unrounded(trw_vec3 old, trw_vec3 now)
{
    float rounding = 1e-6F * (1 + trw_largest_part(old));
    return (trw_vec3){fabsf(now.x - old.x) <= rounding ? old.x : now.x,
                      fabsf(now.y - old.y) <= rounding ? old.y : now.y,
                      fabsf(now.z - old.z) <= rounding ? old.z : now.z};
}

static bool is_same_change(const trw_model_change *a, const trw_model_change *b)
{
    trw_vec3 origin = trw_origin_of(&a->placement->world);
    return (a->index == TRW_NONE) == (b->index == TRW_NONE) &&
           (a->edited_index == TRW_NONE) == (b->edited_index == TRW_NONE) &&
           trw_gap(origin, trw_origin_of(&b->placement->world)) <
               1e-4F * (1 + trw_largest_part(origin)) &&
           trw_axes_gap(&a->placement->world, &b->placement->world) < 1e-3F;
}

// Instances of one model have the same meshes, and a copy may be traced to any of them.
static uint32_t kind_of(const lister *work, const trw_model_change *change)
{
    size_t model = work->model_of[change->placement->source];
    return work->edit->old.objects.items[work->leads[model]].mesh;
}

static uint64_t key_of(const lister *work, const trw_model_change *change)
{
    const uint32_t what[] = {kind_of(work, change), change->index == TRW_NONE,
                             change->edited_index == TRW_NONE};
    return trw_hash_pair(trw_hash(what, sizeof what),
                         trw_hash(&change->placement->world, sizeof(trw_matrix)));
}

static bool is_seen(const trw_model_edit *edit, const trw_model_change *change)
{
    return change->placement && !edit->old.objects.items[change->placement->source].is_lower_detail;
}

// Meshes that went with their parent agree to the bit, so few changes need the search.
static void require_whole(trw_task *task, const lister *work, const trw_model_change *change)
{
    const trw_model_edit *edit = work->edit;
    size_t model = work->model_of[change->placement->source];
    size_t part_count = work->part_counts[model];
    size_t same = trw_map_get(&work->counts, key_of(work, change));
    if (part_count && same != TRW_ABSENT && same % part_count == 0)
        return;
    size_t alike = 0;
    for (size_t i = 0; part_count && i < edit->changes.count; i++) {
        const trw_model_change *other = &edit->changes.items[i];
        alike += is_seen(edit, other) && kind_of(work, other) == kind_of(work, change) &&
                 is_same_change(change, other);
    }
    if (alike == 0 || alike % part_count)
        trw_set_failure(task, TROWEL_REFUSED,
                        "%s, but the rest of the prop %s is not changed alike; select its parent "
                        "and all its meshes",
                        change->text,
                        trw_object_name(&edit->old, work->models.items[model].object));
}

trw_placed_models trw_list_placed_models(trw_task *task, const trw_model_edit *edit)
{
    size_t count = edit->old.objects.count;
    lister work = {edit, .model_of = trw_new(task, size_t, count), trw_new(task, uint32_t, count),
                   .part_counts = trw_new(task, size_t, count)};
    if (!work.model_of || !work.leads || !work.part_counts)
        return work.models;
    for (uint32_t i = 0; i < count; i++) {
        const trw_object *object = &edit->old.objects.items[i];
        if ((i == 0 || object->parent == TRW_NONE) &&
            !trw_append(task, &work.models, (trw_placed_model){.object = i}))
            return work.models;
        size_t model = work.model_of[i] = work.models.count - 1;
        if (trw_shows_mesh(&edit->old, i) && !object->is_lower_detail &&
            work.part_counts[model]++ == 0)
            work.leads[model] = i;
    }
    for (size_t i = 0; i < edit->changes.count; i++) {
        if (!is_seen(edit, &edit->changes.items[i]))
            continue;
        uint64_t key = key_of(&work, &edit->changes.items[i]);
        trw_map_set(task, &work.counts, key, trw_map_add(task, &work.counts, key, 0) + 1);
    }
    for (size_t i = 0; work.models.items && i < edit->changes.count && trw_ok(task); i++) {
        const trw_model_change *change = &edit->changes.items[i];
        if (!change->placement)
            continue;
        size_t model = work.model_of[change->placement->source];
        bool is_lead = work.part_counts[model] && change->placement->source == work.leads[model];
        require_whole(task, &work, change);
        if (is_lead && change->index == TRW_NONE)
            trw_append(task, &work.models.items[model].copies, change);
        else if (is_lead)
            work.models.items[model].change = change;
    }
    return work.models;
}
