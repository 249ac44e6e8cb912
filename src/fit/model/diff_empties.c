#include "fit/model/diff_empties.h"

#include "base/sort.h"
#include "fit/model/names.h"
#include "fit/model/points.h"

#define PLACE_TOLERANCE 5e-4F // of its distance from the origin
#define AXES_TOLERANCE 5e-3F

typedef struct empty {
    uint32_t name;
    double key; // near for those in one place, and seldom for others
    uint32_t object;
    size_t next_free; // it is taken unless this is its own index
} empty;

typedef TRW_LIST(empty) empties;

// The weights are unrelated, so that no row or grid has one key. They add up to less than 1.
static double key_of(const trw_matrix *world)
{
    return 0.4142 * (double)world->m[12] + 0.2360 * (double)world->m[13] +
           0.3166 * (double)world->m[14];
}

static int compare_empties(const void *first, const void *second)
{
    const empty *a = first;
    const empty *b = second;
    if (a->name != b->name)
        return a->name < b->name ? -1 : 1;
    return (a->key > b->key) - (a->key < b->key);
}

static size_t first_from(const empties *all, empty least)
{
    size_t low = 0;
    for (size_t high = all->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (compare_empties(&all->items[middle], &least) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static size_t free_from(const empties *all, size_t start)
{
    size_t at = start;
    while (at < all->count && all->items[at].next_free != at)
        at = all->items[at].next_free;
    if (at != start)
        all->items[start].next_free = at;
    return at;
}

static bool take_in_place(const empties *all, const trw_matrix *worlds, uint32_t name,
                          const trw_matrix *was)
{
    trw_vec3 origin = trw_origin_of(was);
    float reach = PLACE_TOLERANCE * (1 + trw_largest_part(origin));
    empty least = {name, .key = key_of(was) - (double)reach};
    empty most = {name, .key = key_of(was) + (double)reach};
    for (size_t at = free_from(all, first_from(all, least));
         at < all->count && compare_empties(&all->items[at], &most) <= 0;
         at = free_from(all, at + 1)) {
        const trw_matrix *now = &worlds[all->items[at].object];
        if (trw_gap(origin, trw_origin_of(now)) <= reach &&
            trw_axes_gap(was, now) <= AXES_TOLERANCE) {
            all->items[at].next_free = at + 1;
            return true;
        }
    }
    return false;
}

// A group moves with its meshes, and what hangs on a skeleton has no one place.
static bool *find_others(trw_task *task, const trw_model *model, const trw_rest_pose *rest)
{
    bool *is_other = trw_new(task, bool, model->objects.count);
    for (size_t i = 0; is_other && i < model->objects.count; i++) {
        const trw_object *object = &model->objects.items[i];
        uint32_t parent = object->parent;
        is_other[i] |= object->mesh != TRW_NONE || object->is_lower_detail ||
                       trw_is_bone(model, rest, (uint32_t)i) || trw_is_bone(model, rest, parent);
        if (parent != TRW_NONE)
            is_other[parent] = true;
    }
    return is_other;
}

static empties list_namesakes(trw_task *task, const trw_object_matches *matches,
                              const trw_name_index *names)
{
    empties all = {0};
    for (uint32_t i = 0; i < matches->edited->objects.count; i++) {
        uint32_t name = trw_look_up_name(names, matches->edited->objects.items[i].name);
        if (name != TRW_NONE && matches->edited->objects.items[i].mesh == TRW_NONE)
            trw_append(task, &all, (empty){name, key_of(&matches->new_rest.worlds[i]), i, 0});
    }
    trw_sort(all.items, all.count, sizeof *all.items, compare_empties);
    for (size_t i = 0; i < all.count; i++)
        all.items[i].next_free = i;
    return all;
}

static void note_empty(trw_task *task, trw_model_edit *edit, uint32_t old, uint32_t now)
{
    const char *name =
        old == TRW_NONE ? trw_object_name(&edit->edited, now) : trw_object_name(&edit->old, old);
    const char *verb = old == TRW_NONE ? "is a copy" : now == TRW_NONE ? "is deleted" : "has moved";
    trw_add_change(task, edit, TRW_PLACEMENT_CHANGE, old, now,
                   "\"%s\" %s, and is only an empty because its model was not found (`convert "
                   "--with` finds it)",
                   name, verb);
}

static void find_change(trw_task *task, trw_task *scratch, trw_model_edit *edit,
                        const trw_object_matches *matches)
{
    const trw_model *old = matches->old;
    const bool *was_other = find_others(scratch, old, &matches->old_rest);
    const bool *is_other = find_others(scratch, matches->edited, &matches->new_rest);
    if (!was_other || !is_other)
        return;
    trw_name_index names = {0};
    for (uint32_t i = 0; i < old->objects.count; i++) {
        if (!was_other[i] && *trw_object_name(old, i))
            trw_index_name(scratch, &names, old->objects.items[i].name, i);
    }
    empties all = list_namesakes(scratch, matches, &names);
    uint32_t lost = TRW_NONE;
    for (uint32_t i = 0; i < old->objects.count; i++) {
        uint32_t name =
            was_other[i] ? TRW_NONE : trw_look_up_name(&names, old->objects.items[i].name);
        if (name != TRW_NONE &&
            !take_in_place(&all, matches->new_rest.worlds, name, &matches->old_rest.worlds[i]))
            lost = TRW_MIN(lost, i);
    }
    uint32_t lost_name =
        lost == TRW_NONE ? TRW_NONE : trw_look_up_name(&names, old->objects.items[lost].name);
    uint32_t spare = TRW_NONE;
    for (size_t at = free_from(&all, 0); at < all.count; at = free_from(&all, at + 1)) {
        const empty *each = &all.items[at];
        if (lost == TRW_NONE ? !is_other[each->object] : each->name == lost_name)
            spare = each->object;
    }
    if (trw_ok(scratch) && (spare != TRW_NONE || (lost != TRW_NONE && !edit->is_optimized)))
        note_empty(task, edit, lost, spare);
}

void trw_diff_empties(trw_task *task, trw_model_edit *edit, const trw_object_matches *matches)
{
    if (edit->old.animations.count > 0) // the file shows them as some frame has them
        return;
    trw_task scratch = trw_task_begin(task);
    find_change(task, &scratch, edit, matches);
    trw_task_join(task, &scratch);
}
