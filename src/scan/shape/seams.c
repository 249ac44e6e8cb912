#include "scan/shape/seams.h"

#include <string.h>

#include "base/map.h"
#include "base/sort.h"

enum {
    MOST_RIM_POINTS = 256, // of a part
    SEAM_POINTS = 4,
    FEWEST_SEAMS = 2,
    MOST_IN_CELL = 12,
    MOST_SEAMS = 4096,
    FIRST_SEAMS = 12,      // from each of which a placing is grown
    MOST_POINTS = 3 << 20, // that are tried for one model, which bounds the time
};

static const float CELLS_ACROSS = 512; // the biggest part
static const float LEAST_CELL = 8;     // in steps of integer positions

typedef TRW_LIST(trw_vec3) points;

typedef struct parts {
    size_t count;
    points rims[TRW_MOST_PLACED_PARTS]; // the ends of each one's open edges, at the model's scale
    size_t point_count;
    float size;
    float step; // between integer positions, or 0 for floats
} parts;

// ---- Rims ----

static uint64_t key_of(trw_vec3 point)
{
    point = trw_add(point, (trw_vec3){0}); // without negative zeros
    return trw_hash(&point, sizeof point);
}

// Counts each edge's faces, and then adds the ends of those that have only one.
static void find_rim(trw_task *task, const trw_mesh *mesh, trw_vec3 scale, points *rim)
{
    trw_task scratch = trw_task_begin(task);
    trw_map faces = {0};
    trw_map added = {0};
    for (size_t turn = 0; turn < 2 * mesh->primitives.count; turn++) {
        const trw_primitive *own = &mesh->primitives.items[turn % mesh->primitives.count];
        for (size_t i = 0; i < own->index_count && trw_ok(&scratch); i++) {
            trw_vec3 from = own->positions[own->indices[i]];
            uint64_t edge =
                key_of(from) + key_of(own->positions[own->indices[i - i % 3 + (i + 1) % 3]]);
            size_t count = trw_map_add(&scratch, &faces, edge, 0);
            if (turn < mesh->primitives.count)
                trw_map_set(&scratch, &faces, edge, count + 1);
            else if (count == 1 && rim->count < MOST_RIM_POINTS &&
                     trw_map_add(&scratch, &added, key_of(from), rim->count) == rim->count)
                trw_append(task, rim,
                           (trw_vec3){from.x * scale.x, from.y * scale.y, from.z * scale.z});
        }
    }
    trw_task_join(task, &scratch);
}

static void find_rims(trw_task *task, const trw_model *model, parts *all)
{
    all->count = model->objects.count;
    for (size_t i = 0; i < all->count; i++) {
        const trw_object *object = &model->objects.items[i];
        find_rim(task, &model->meshes.items[object->mesh], object->transform.scale, &all->rims[i]);
        all->point_count += all->rims[i].count;
        all->step = object->transform.scale.x == 1 ? all->step : object->transform.scale.x;
        for (size_t p = 0; p < all->rims[i].count; p++)
            all->size = TRW_MAX(all->size, trw_length(all->rims[i].items[p]));
    }
}

// ---- Seams ----

// A part at a bone is part * TRW_MOST_BONES + bone.
typedef struct seam {
    uint32_t ends[2];
    unsigned weight;
} seam;

typedef TRW_LIST(seam) seams;

typedef struct cell_item {
    uint32_t owner;
    size_t next;
} cell_item;

typedef struct seam_search {
    trw_task *task;
    trw_map cells; // the last item in each
    TRW_LIST(cell_item) items;
    trw_map by_ends;
    seams found;
} seam_search;

static void add_point(seam_search *search, trw_vec3 in_cells, uint32_t owner)
{
    // Round numbers must not lie on the cells' borders.
    uint64_t key = key_of((trw_vec3){floorf(in_cells.x + 0.43F), floorf(in_cells.y + 0.43F),
                                     floorf(in_cells.z + 0.43F)});
    size_t last = trw_map_get(&search->cells, key);
    size_t at = last;
    for (unsigned i = 0; i < MOST_IN_CELL && at < search->items.count; i++) {
        cell_item other = search->items.items[at];
        at = other.next;
        if (other.owner == owner)
            return;
        if (other.owner / TRW_MOST_BONES == owner / TRW_MOST_BONES)
            continue;
        size_t index = trw_map_add(search->task, &search->by_ends,
                                   (uint64_t)other.owner << 32 | owner, search->found.count);
        if (index == search->found.count)
            trw_append(search->task, &search->found, (seam){.ends = {other.owner, owner}});
        if (index < search->found.count)
            search->found.items[index].weight++;
    }
    trw_map_set(search->task, &search->cells, key, search->items.count);
    trw_append(search->task, &search->items, (cell_item){owner, last});
}

static int by_falling_weight(const void *a, const void *b)
{
    return (int)((const seam *)b)->weight - (int)((const seam *)a)->weight;
}

static bool lie_alike(const trw_pose *pose, uint32_t a, uint32_t b)
{
    float gap = 0;
    for (size_t i = 0; i < 16; i++)
        gap += fabsf(pose->matrices[a % TRW_MOST_BONES].m[i] -
                     pose->matrices[b % TRW_MOST_BONES].m[i]);
    return gap < 1e-3F;
}

// Parts that meet as they are stored do so at any bone, which shows little. Such a seam weighs 1.
static seams find_seams(trw_task *task, const parts *all, const trw_pose *pose, float unit)
{
    seam_search search = {.task = task};
    float cell = TRW_MAX(all->size / CELLS_ACROSS, all->step * LEAST_CELL);
    for (uint32_t part = 0; part < all->count; part++) {
        for (uint32_t bone = 0; bone < pose->count && trw_ok(task); bone++) {
            trw_matrix matrix = trw_scale_translation(pose->matrices[bone], unit);
            for (size_t i = 0; i < all->rims[part].count; i++)
                add_point(&search,
                          trw_scale(trw_matrix_apply(&matrix, all->rims[part].items[i]), 1 / cell),
                          part * TRW_MOST_BONES + bone);
        }
    }
    seams kept = {search.found.items, .count = 0};
    for (size_t i = 0; i < search.found.count; i++) {
        seam own = search.found.items[i];
        if (own.weight < SEAM_POINTS)
            continue;
        own.weight = lie_alike(pose, own.ends[0], own.ends[1]) ? 1 : own.weight;
        kept.items[kept.count++] = own;
    }
    trw_sort(kept.items, kept.count, sizeof(seam), by_falling_weight);
    kept.count = TRW_MIN(kept.count, MOST_SEAMS);
    return kept;
}

// ---- Placing ----

// Takes the strongest seam that joins a new part to those that are placed, again and again.
static void grow(const seams *all, uint32_t first, trw_placing *placing)
{
    memset(placing->bones, 0xFF, sizeof placing->bones);
    memset(placing->joined_to, 0xFF, sizeof placing->joined_to);
    placing->bones[first / TRW_MOST_BONES] = first % TRW_MOST_BONES;
    for (size_t i = 0; i < 2 * all->count; i++) {
        const seam *own = &all->items[i / 2];
        uint32_t old = own->ends[i % 2];
        uint32_t new = own->ends[1 - i % 2];
        if (placing->bones[old / TRW_MOST_BONES] != old % TRW_MOST_BONES ||
            placing->bones[new / TRW_MOST_BONES] != TRW_NONE)
            continue;
        placing->bones[new / TRW_MOST_BONES] = new % TRW_MOST_BONES;
        placing->joined_to[new / TRW_MOST_BONES] = old / TRW_MOST_BONES;
        placing->score += own->weight > 1 ? own->weight : 0;
        placing->seam_count += own->weight > 1;
        i = SIZE_MAX;
    }
}

static size_t count_placed(const trw_placing *placing)
{
    size_t count = 0;
    for (size_t i = 0; i < TRW_MOST_PLACED_PARTS; i++)
        count += placing->bones[i] != TRW_NONE;
    return count;
}

static void try_pose(trw_task *task, const parts *all, const trw_pose *pose, float unit,
                     trw_placing *best)
{
    trw_task scratch = trw_task_begin(task);
    seams found = find_seams(&scratch, all, pose, unit);
    for (size_t i = 0; i < TRW_MIN(found.count, FIRST_SEAMS) && trw_ok(&scratch); i++) {
        trw_placing own = {pose, .unit = unit};
        grow(&found, found.items[i].ends[0], &own);
        if (own.score > best->score && own.seam_count >= TRW_MAX(FEWEST_SEAMS, all->count / 4) &&
            3 * count_placed(&own) >= 2 * all->count)
            *best = own;
    }
    trw_task_join(task, &scratch);
}

static float reach_of(const trw_pose *pose)
{
    trw_vec3 first = trw_matrix_apply(pose->matrices, (trw_vec3){0});
    float reach = 0;
    for (size_t i = 1; i < pose->count; i++)
        reach = TRW_MAX(reach, trw_length(trw_subtract(
                                   trw_matrix_apply(&pose->matrices[i], (trw_vec3){0}), first)));
    return reach;
}

bool trw_place_by_seams(trw_task *task, const trw_model *model, const trw_poses *poses,
                        trw_placing *placing)
{
    parts all = {0};
    *placing = (trw_placing){0};
    if (poses->count > 0)
        find_rims(task, model, &all);
    size_t tried = 0;
    for (size_t i = 0; i < poses->count && all.size > 0 && trw_ok(task); i++) {
        const trw_pose *pose = &poses->items[i];
        // Integers stand for some power of two, by which the bones span a few parts.
        for (int power = 0; power < (all.step > 0 ? 16 : 1) && tried < MOST_POINTS; power++) {
            float unit = all.step > 0 ? ldexpf(all.step, power) : 1;
            float span = reach_of(pose) * unit / all.size;
            if (!(span > 0.4F && span < 16))
                continue;
            tried += all.point_count * pose->count;
            try_pose(task, &all, pose, unit, placing);
        }
    }
    return placing->pose && trw_ok(task);
}
