#include "format/twinsanity/collision_follow.h"

#include "base/sort.h"
#include "fit/model/points.h"
#include "format/twinsanity/collision.h"
#include "format/twinsanity/scenery_write.h"
#include "format/twinsanity/sections_write.h"

#define NEARNESS 0.1F // in the game's units, of which Crash is about 2 tall
#define MIN_COSINE 0.9F
#define KEPT_NOTE "the level's collision keeps its old shape"

typedef struct triangle {
    trw_vec3 corners[3];
    trw_vec3 middle, normal;
    float radius; // around the middle
    size_t face;  // of the collision, if it is one
} triangle;

typedef TRW_LIST(triangle) triangle_list;

static triangle triangle_of(const trw_vec3 corners[3])
{
    triangle out = {0};
    for (size_t k = 0; k < 3; k++) {
        out.corners[k] = corners[k];
        out.middle = trw_add(out.middle, trw_scale(out.corners[k], 1.0F / 3));
    }
    for (size_t k = 0; k < 3; k++)
        out.radius = fmaxf(out.radius, trw_length(trw_subtract(out.corners[k], out.middle)));
    out.normal = trw_normalize(trw_cross(trw_subtract(out.corners[1], out.corners[0]),
                                         trw_subtract(out.corners[2], out.corners[0])),
                               (trw_vec3){0});
    return out;
}

static triangle triangle_at(const trw_primitive *primitive, size_t face, const trw_matrix *placing)
{
    trw_vec3 corners[3];
    for (size_t k = 0; k < 3; k++)
        corners[k] =
            trw_matrix_apply(placing, primitive->positions[primitive->indices[3 * face + k]]);
    return triangle_of(corners);
}

// `margin` is how far it may lie beyond the edges.
static bool holds(const triangle *face, trw_vec3 point, float margin)
{
    if (!(trw_length(trw_subtract(point, face->middle)) <= face->radius + NEARNESS) ||
        trw_dot(face->normal, face->normal) == 0)
        return false;
    for (size_t k = 0; k < 3; k++) {
        trw_vec3 edge = trw_subtract(face->corners[(k + 1) % 3], face->corners[k]);
        if (trw_dot(trw_cross(edge, trw_subtract(point, face->corners[k])), face->normal) <
            -1e-4F * trw_dot(edge, edge) - margin * trw_length(edge))
            return false;
    }
    return fabsf(trw_dot(trw_subtract(point, face->middle), face->normal)) <= NEARNESS;
}

static bool lie_together(const triangle *a, const triangle *b)
{
    return fabsf(trw_dot(a->normal, b->normal)) >= MIN_COSINE &&
           (holds(a, b->middle, 0) || holds(b, a->middle, 0));
}

// ---- The collision, sorted along X ----

static int by_x(const void *a, const void *b)
{
    float first = ((const triangle *)a)->middle.x;
    float second = ((const triangle *)b)->middle.x;
    return (first > second) - (first < second);
}

typedef struct collision {
    const trw_twin_item *item;
    trw_twin_faces faces;
    triangle_list triangles;
    float largest_radius;
} collision;

// Empty if it cannot be read.
static collision read_collision(trw_task *task, const trw_twin_build *level)
{
    trw_task scratch = trw_task_begin(task);
    trw_model model = {0};
    trw_twin_build build = *level;
    build.task = task;
    const trw_twin_chunk *sibling = trw_twin_sibling(&build);
    build = (trw_twin_build){&scratch, &model, .chunk = sibling};
    collision found = {.item = trw_twin_item_in(sibling, TRW_TWIN_COLLISION, 0)};
    if (found.item && trw_twin_is_collision_mesh(&scratch, found.item))
        trw_twin_add_collision(&build, found.item);
    if (trw_ok(&scratch) && trw_twin_finish(&build))
        found.faces = trw_twin_collision_faces(task, &model);
    trw_task_abandon(task, &scratch);
    for (size_t i = 0; i < found.faces.count; i++) {
        triangle each = triangle_of(found.faces.items[i].corners);
        each.face = i;
        found.largest_radius = fmaxf(found.largest_radius, each.radius);
        if (isfinite(each.middle.x))
            trw_append(task, &found.triangles, each);
    }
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

// ---- Reshaped scenery ----

static bool is_reshaped(const trw_model_edit *edit, const trw_object *object)
{
    return object->mesh != TRW_NONE && !object->is_lower_detail &&
           trw_has_new_shape(edit, object->mesh);
}

// A face counts as staying if the new mesh has vertices at all its corners, as when it was split.
static bool leaves_collision(trw_task *task, const trw_model_edit *edit, const trw_object *object,
                             const trw_mesh *now, const collision *all)
{
    const trw_mesh *old = &edit->old.meshes.items[object->mesh];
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

// NULL if the object shows the shape that it did.
static const trw_mesh *new_shape_of(const trw_twin_draft *draft, uint32_t number)
{
    const trw_model_edit *edit = &draft->edit->model;
    const trw_object *object = &edit->old.objects.items[number];
    const trw_model_change *change = trw_twin_first_change(draft, TRW_PLACEMENT_CHANGE, number);
    if (change && change->placement->own_mesh)
        return change->placement->own_mesh;
    return is_reshaped(edit, object) ? &edit->fitted.meshes.items[object->mesh] : NULL;
}

// Gives a note, or NULL.
static const char *refuse_leaving_collision(const trw_twin_draft *draft, const collision *all)
{
    trw_task *task = draft->task;
    const trw_edit *edit = draft->edit;
    for (uint32_t i = 0; i < edit->model.old.objects.count && trw_ok(task); i++) {
        const trw_object *object = &edit->model.old.objects.items[i];
        const trw_mesh *now = new_shape_of(draft, i);
        if (!now || !leaves_collision(task, &edit->model, object, now, all))
            continue;
        if (edit->flags & TROWEL_KEEP_COLLISION)
            return KEPT_NOTE;
        trw_set_failure(
            task, TROWEL_REFUSED,
            "collision lies on faces of \"%s\" that have moved or are gone, and would stay "
            "where it is; leave those faces alone, or accept that with --keep-collision",
            object->name);
    }
    return NULL;
}

// ---- Scenery that is moved, copied or deleted ----

// An object of the scenery, as it stood.
typedef struct piece {
    triangle_list triangles;
    trw_box box;
    bool stays;
} piece;

typedef struct follower {
    trw_task *task;
    const trw_model_edit *edit;
    const collision *all;
    piece *pieces;        // for each old object
    bool *is_taken;       // for each old face: it is moved or deleted
    trw_twin_faces faces; // those that are moved or copied
} follower;

static piece piece_of(trw_task *task, const trw_model *model, uint32_t number)
{
    piece out = {.box = TRW_EMPTY_BOX, .stays = true};
    const trw_object *object = &model->objects.items[number];
    const trw_twin_place *place = trw_twin_place_of(model, number);
    if (!place || place->item->kind != TRW_TWIN_SCENERY || object->is_lower_detail)
        return out;
    const trw_mesh *mesh = &model->meshes.items[object->mesh];
    trw_matrix placing = trw_matrix_from(object->transform);
    for (size_t p = 0; p < mesh->primitives.count; p++) {
        for (size_t f = 0; f < mesh->primitives.items[p].index_count / 3; f++) {
            triangle each = triangle_at(&mesh->primitives.items[p], f, &placing);
            for (size_t k = 0; k < 3; k++)
                trw_extend_box(&out.box, each.corners[k]);
            trw_append(task, &out.triangles, each);
        }
    }
    return out;
}

static bool is_near(const piece *scenery, trw_vec3 point, float reach)
{
    return scenery->triangles.count > 0 && trw_box_gap(scenery->box, point) <= reach + NEARNESS;
}

static bool has_point(const piece *scenery, trw_vec3 point)
{
    size_t count = is_near(scenery, point, 0) ? scenery->triangles.count : 0;
    for (size_t i = 0; i < count; i++) {
        if (holds(&scenery->triangles.items[i], point, NEARNESS))
            return true;
    }
    return false;
}

static bool covers(const piece *scenery, const triangle *face)
{
    return has_point(scenery, face->middle) && has_point(scenery, face->corners[0]) &&
           has_point(scenery, face->corners[1]) && has_point(scenery, face->corners[2]);
}

static bool touches(const piece *scenery, const triangle *face)
{
    size_t count = is_near(scenery, face->middle, face->radius) ? scenery->triangles.count : 0;
    for (size_t i = 0; i < count; i++) {
        if (lie_together(&scenery->triangles.items[i], face))
            return true;
    }
    return false;
}

// As the ground does, under a rock that stands on it.
static bool serves_another(const follower *work, const piece *own, const triangle *face,
                           bool is_covered)
{
    for (size_t i = 0; i < work->edit->old.objects.count; i++) {
        const piece *other = &work->pieces[i];
        if (other != own &&
            (is_covered ? other->stays && covers(other, face) : touches(other, face)))
            return true;
    }
    return false;
}

static void carry(follower *work, const trw_model_change *change, size_t number)
{
    bool is_new = change->index == TRW_NONE;
    if (!is_new && work->is_taken[number])
        return;
    work->is_taken[number] |= !is_new;
    trw_matrix was =
        trw_matrix_from(work->edit->old.objects.items[change->placement->source].transform);
    trw_matrix back;
    if (change->edited_index == TRW_NONE || !trw_matrix_invert(&was, &back))
        return;
    trw_matrix movement = trw_matrix_multiply(&change->placement->world, &back);
    bool mirrors = trw_matrix_determinant(&movement) < 0;
    const trw_twin_face *old = &work->all->faces.items[number];
    trw_twin_face moved = *old;
    for (size_t k = 0; k < 3; k++)
        moved.corners[mirrors ? 2 - k : k] = trw_matrix_apply(&movement, old->corners[k]);
    trw_append(work->task, &work->faces, moved);
}

// Gives false if collision that belongs to this piece alone cannot go with it: a triangle lies only
// partly on it, or hangs on those that do.
static bool follow(follower *work, const trw_model_change *change)
{
    const piece *own = &work->pieces[change->placement->source];
    trw_task scratch = trw_task_begin(work->task);
    trw_point_set corners = {&scratch, .tolerance = 1e-4F};
    TRW_LIST(const triangle *) others = {0};
    for (size_t i = 0; i < work->all->triangles.count; i++) {
        const triangle *face = &work->all->triangles.items[i];
        if (!is_near(own, face->middle, face->radius))
            continue;
        if (!covers(own, face)) {
            trw_append(&scratch, &others, face);
        } else if (!serves_another(work, own, face, true)) {
            carry(work, change, face->face);
            for (size_t k = 0; k < 3; k++)
                trw_point_set_add(&corners, face->corners[k]);
        }
    }
    bool is_whole = true;
    for (size_t i = 0; i < others.count && is_whole; i++) {
        const triangle *face = others.items[i];
        bool is_tied = touches(own, face);
        for (size_t k = 0; k < 3; k++)
            is_tied |= trw_point_set_find(&corners, face->corners[k], 1) != TRW_NONE;
        is_whole = !is_tied || serves_another(work, own, face, false);
    }
    trw_task_join(work->task, &scratch);
    return is_whole;
}

// A new object of another shape has no use for its source's collision.
static bool takes_collision(const trw_twin_draft *draft, const trw_model_change *change,
                            const collision *all)
{
    const trw_model_edit *edit = &draft->edit->model;
    const trw_placement *placement = change->placement;
    if (!placement || !trw_twin_has_moved(edit, change))
        return false;
    if (!placement->own_mesh ||
        !leaves_collision(draft->task, edit, &edit->old.objects.items[placement->source],
                          placement->own_mesh, all))
        return true;
    trw_twin_add_note(draft, "new shapes have no collision until you add it to collision.glb");
    return false;
}

static void follow_all(const trw_twin_draft *draft, const collision *all)
{
    trw_task *task = draft->task;
    trw_edit *edit = draft->edit;
    bool has_looked = false;
    const trw_model_edit *model = &edit->model;
    follower work = {task, model, all, trw_new(task, piece, model->old.objects.count),
                     .is_taken = trw_new(task, bool, all->faces.count)};
    if (!work.pieces || !work.is_taken)
        return;
    for (uint32_t i = 0; i < model->old.objects.count; i++)
        work.pieces[i] = piece_of(task, &model->old, i);
    for (size_t i = 0; i < model->changes.count; i++) {
        const trw_model_change *change = &model->changes.items[i];
        if (change->placement && change->index != TRW_NONE && trw_twin_has_moved(model, change))
            work.pieces[change->index].stays = false;
    }
    for (size_t i = 0; i < model->changes.count && trw_ok(task); i++) {
        const trw_model_change *change = &model->changes.items[i];
        if (!takes_collision(draft, change, all))
            continue;
        has_looked = true;
        if (!follow(&work, change))
            trw_set_failure(
                task, TROWEL_REFUSED,
                "collision lies on \"%s\" but does not have its shape, so it cannot "
                "follow; leave all collision where it is with --keep-collision, and edit "
                "collision.glb to suit",
                model->old.objects.items[change->placement->source].name);
    }
    size_t placed = work.faces.count;
    for (size_t i = 0; i < all->faces.count; i++) {
        if (!work.is_taken[i])
            trw_append(task, &work.faces, all->faces.items[i]);
    }
    size_t taken = all->faces.count + placed - work.faces.count;
    if (placed + taken == 0 && has_looked)
        trw_twin_add_note(draft, "no collision lies on that scenery alone, so none follows");
    if (placed + taken == 0 || !trw_ok(task))
        return;
    trw_twin_add_note(
        draft, trw_format_text(task, "the collision follows: %zu triangles taken away, %zu put in",
                               taken, placed));
    trw_twin_replace_item(task, edit, all->item,
                          trw_twin_encode_collision(task, all->item, &work.faces));
}

bool trw_twin_follow_scenery(trw_twin_draft *draft)
{
    trw_task *task = draft->task;
    trw_edit *edit = draft->edit;
    const trw_model_edit *model = &edit->model;
    bool has_moved = false;
    for (size_t i = 0; i < model->changes.count; i++) {
        const trw_model_change *change = &model->changes.items[i];
        has_moved |= trw_twin_is_scenery_change(model, change) && trw_twin_has_moved(model, change);
    }
    bool has_changed = has_moved;
    for (uint32_t i = 0; i < model->old.objects.count && !has_changed; i++)
        has_changed = new_shape_of(draft, i) != NULL;
    if (!has_changed)
        return trw_ok(task);
    collision all = read_collision(task, model->old.origin);
    const char *note = KEPT_NOTE;
    if (all.triangles.count == 0)
        note = "the level's collision could not be read, and keeps its old shape";
    else if (!has_moved || !(edit->flags & TROWEL_KEEP_COLLISION))
        note = refuse_leaving_collision(draft, &all);
    if (note)
        trw_twin_add_note(draft, note);
    else if (has_moved && trw_ok(task))
        follow_all(draft, &all);
    return trw_ok(task);
}
