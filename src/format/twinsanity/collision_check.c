#include "format/twinsanity/collision_check.h"

#include "base/sort.h"
#include "fit/model/points.h"
#include "format/twinsanity/models.h"

#define NEARNESS 0.1F // in the game's units, of which Crash is about 2 tall
#define MIN_COSINE 0.9F

typedef struct triangle {
    trw_vec3 corners[3];
    trw_vec3 middle, normal;
    float radius; // around the middle
} triangle;

typedef TRW_LIST(triangle) triangle_list;

static triangle triangle_at(const trw_primitive *primitive, size_t face, const trw_matrix *placing)
{
    triangle out = {0};
    for (size_t k = 0; k < 3; k++) {
        trw_vec3 corner = primitive->positions[primitive->indices[3 * face + k]];
        out.corners[k] = placing ? trw_matrix_apply(placing, corner) : corner;
        out.middle = trw_add(out.middle, trw_scale(out.corners[k], 1.0F / 3));
    }
    for (size_t k = 0; k < 3; k++)
        out.radius = fmaxf(out.radius, trw_length(trw_subtract(out.corners[k], out.middle)));
    out.normal = trw_normalize(trw_cross(trw_subtract(out.corners[1], out.corners[0]),
                                         trw_subtract(out.corners[2], out.corners[0])),
                               (trw_vec3){0});
    return out;
}

static bool holds(const triangle *face, trw_vec3 point)
{
    for (size_t k = 0; k < 3; k++) {
        trw_vec3 edge = trw_subtract(face->corners[(k + 1) % 3], face->corners[k]);
        if (trw_dot(trw_cross(edge, trw_subtract(point, face->corners[k])), face->normal) <
            -1e-4F * trw_dot(edge, edge))
            return false;
    }
    return fabsf(trw_dot(trw_subtract(point, face->middle), face->normal)) <= NEARNESS;
}

static bool lie_together(const triangle *a, const triangle *b)
{
    return fabsf(trw_dot(a->normal, b->normal)) >= MIN_COSINE &&
           (holds(a, b->middle) || holds(b, a->middle));
}

// ---- The collision, sorted along X ----

static int by_x(const void *a, const void *b)
{
    float first = ((const triangle *)a)->middle.x;
    float second = ((const triangle *)b)->middle.x;
    return (first > second) - (first < second);
}

typedef struct collision {
    triangle_list triangles;
    float largest_radius;
} collision;

// Empty if it cannot be read.
static collision read_collision(trw_task *task, const trw_twin_chunk *scenery)
{
    trw_task scratch = trw_task_begin(task);
    trw_model model = {0};
    trw_twin_build build = {&scratch, &model, .chunk = scenery};
    const trw_twin_item *item = trw_twin_item_in(trw_twin_sibling(&build), TRW_TWIN_COLLISION, 0);
    if (item && trw_twin_is_collision_mesh(&scratch, item))
        trw_twin_add_collision(&build, item);
    collision found = {0};
    for (size_t m = 0; m < model.meshes.count && trw_ok(&scratch); m++) {
        const trw_primitive *primitive = model.meshes.items[m].primitives.items;
        for (size_t f = 0; f < primitive->index_count / 3; f++) {
            triangle each = triangle_at(primitive, f, NULL);
            found.largest_radius = fmaxf(found.largest_radius, each.radius);
            if (isfinite(each.middle.x))
                trw_append(task, &found.triangles, each);
        }
    }
    trw_task_abandon(task, &scratch);
    trw_sort(found.triangles.items, found.triangles.count, sizeof(triangle), by_x);
    return found;
}

static bool has_collision(const collision *all, const triangle *face)
{
    const triangle *triangles = all->triangles.items;
    float reach = fmaxf(all->largest_radius, face->radius) + NEARNESS;
    size_t first = 0;
    for (size_t end = all->triangles.count; first < end;) {
        size_t middle = first + (end - first) / 2;
        if (triangles[middle].middle.x < face->middle.x - reach)
            first = middle + 1;
        else
            end = middle;
    }
    for (size_t i = first;
         i < all->triangles.count && triangles[i].middle.x <= face->middle.x + reach; i++) {
        if (lie_together(&triangles[i], face))
            return true;
    }
    return false;
}

// ---- The scenery ----

// A face counts as staying if the new mesh has vertices at all its corners, as when it was split.
static bool leaves_collision(trw_task *task, const trw_model_edit *edit, const trw_object *object,
                             const collision *all)
{
    const trw_mesh *old = &edit->old.meshes.items[object->mesh];
    const trw_mesh *now = &edit->fitted.meshes.items[object->mesh];
    trw_matrix placing = trw_matrix_from(object->transform); // its group stands at the origin
    trw_task scratch = trw_task_begin(task);
    trw_point_set places = {&scratch, .tolerance = 1e-4F};
    for (size_t p = 0; p < now->primitives.count; p++) {
        for (size_t i = 0; i < now->primitives.items[p].vertex_count; i++)
            trw_point_set_add(&places, now->primitives.items[p].positions[i]);
    }
    bool leaves = false;
    for (size_t p = 0; p < old->primitives.count; p++) {
        const trw_primitive *primitive = &old->primitives.items[p];
        for (size_t i = 0; i < primitive->index_count && !leaves; i++) {
            if (trw_point_set_find(&places, primitive->positions[primitive->indices[i]], 1) !=
                TRW_NONE)
                continue;
            triangle face = triangle_at(primitive, i / 3, &placing);
            leaves = has_collision(all, &face);
        }
    }
    trw_task_join(task, &scratch);
    return leaves;
}

bool trw_twin_check_collision(trw_task *task, trw_edit *edit)
{
    const trw_model *old = &edit->model.old;
    collision all = {0};
    bool is_read = false;
    for (size_t i = 0; i < old->objects.count && !edit->note && trw_ok(task); i++) {
        const trw_object *object = &old->objects.items[i];
        if (object->mesh == TRW_NONE || object->is_lower_detail ||
            !trw_has_new_shape(&edit->model, object->mesh))
            continue;
        if (!is_read)
            all = read_collision(task, edit->file->state);
        is_read = true;
        if (all.triangles.count == 0)
            edit->note = "the level's collision could not be read, and keeps its old shape";
        else if (!leaves_collision(task, &edit->model, object, &all))
            continue;
        else if (edit->flags & TROWEL_KEEP_COLLISION)
            edit->note = "the level's collision keeps its old shape";
        else
            trw_set_failure(
                task, TROWEL_REFUSED,
                "collision lies on faces of \"%s\" that have moved or are gone, and would stay "
                "where it is; leave those faces alone, or accept that with --keep-collision",
                object->name);
    }
    return trw_ok(task);
}
