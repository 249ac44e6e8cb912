#include "scan/shape/arrange.h"

#include "base/map.h"
#include "scan/shape/skeleton.h"

enum { SEAM_VERTICES = 3, MIN_HEAP_PARTS = 3 };

// What speaks for an axis being up
static const float LIGHT_WEIGHT = 1;      // times how brightness rises along it: a correlation
static const float SQUARE_WEIGHT = 0.5F;  // times the share of faces that are floors or walls by it
static const float ROOF_WEIGHT = 3;       // times the share of the area that faces up and not down
static const float ON_THE_GROUND = 0.4F;  // the model starts at 0 along it
static const float MIN_LEAD_OF_Z = 0.12F; // over Y

static const float ORIGIN_SLACK = 0.15F; // of a part's size, by which the origin may lie outside it
static const float SPACING = 1.15F;

typedef struct box {
    trw_vec3 least;
    trw_vec3 most;
} box;

static const box NO_BOX = {{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};

static void widen(box *bounds, trw_vec3 point)
{
    trw_vec3 least = bounds->least;
    trw_vec3 most = bounds->most;
    bounds->least =
        (trw_vec3){TRW_MIN(least.x, point.x), TRW_MIN(least.y, point.y), TRW_MIN(least.z, point.z)};
    bounds->most =
        (trw_vec3){TRW_MAX(most.x, point.x), TRW_MAX(most.y, point.y), TRW_MAX(most.z, point.z)};
}

// ---- The up axis ----

typedef struct axis_sums {
    double square;
    double roof;
    double height; // and the next two: over the faces that have colours
    double squared_height;
    double lit_height;
    float least;
    float most;
} axis_sums;

typedef struct face_sums {
    axis_sums axes[2]; // Y and Z
    double weight;
    double area;
    double lit_count;
    double light;
    double squared_light;
} face_sums;

static void add_face(face_sums *sums, const trw_primitive *primitive, const uint32_t *corners,
                     float scale)
{
    trw_vec3 at = trw_scale(primitive->positions[corners[0]], scale);
    trw_vec3 facing =
        trw_cross(trw_subtract(trw_scale(primitive->positions[corners[1]], scale), at),
                  trw_subtract(trw_scale(primitive->positions[corners[2]], scale), at));
    float area = trw_length(facing);
    if (!(area > 0) || !isfinite(area))
        return;
    const trw_vec4 *color = primitive->colors ? &primitive->colors[corners[0]] : NULL;
    double light = color ? (double)(color->x + color->y + color->z) : 0;
    sums->weight += (double)sqrtf(area);
    sums->area += (double)area;
    sums->lit_count += color != NULL;
    sums->light += light;
    sums->squared_light += light * light;
    for (size_t i = 0; i < 2; i++) {
        axis_sums *axis = &sums->axes[i];
        float height = i ? at.z : at.y;
        float upward = i ? facing.z : facing.y;
        bool is_square = fabsf(upward) < 0.02F * area || fabsf(upward) > 0.999F * area;
        axis->square += is_square ? (double)sqrtf(area) : 0;
        axis->roof += primitive->normals ? (double)upward : 0; // or the winding is not known
        axis->least = TRW_MIN(axis->least, height);
        axis->most = TRW_MAX(axis->most, height);
        axis->height += color ? (double)height : 0;
        axis->squared_height += color ? (double)(height * height) : 0;
        axis->lit_height += light * (double)height;
    }
}

static float evidence_of(const face_sums *sums, const axis_sums *axis)
{
    double count = sums->lit_count;
    double light_spread = count * sums->squared_light - sums->light * sums->light;
    double spread = light_spread * (count * axis->squared_height - axis->height * axis->height);
    double correlation =
        light_spread > 1e-4 * count * count && spread > 0
            ? (count * axis->lit_height - sums->light * axis->height) / sqrt(spread)
            : 0;
    bool is_on_the_ground = fabsf(axis->least) < (axis->most - axis->least) / 14;
    return LIGHT_WEIGHT * (float)correlation +
           SQUARE_WEIGHT * (float)(axis->square / sums->weight) +
           ROOF_WEIGHT * (float)TRW_MAX(axis->roof / sums->area, 0) +
           (is_on_the_ground ? ON_THE_GROUND : 0);
}

static void stand_upright(trw_model *model)
{
    const axis_sums none = {.least = INFINITY, .most = -INFINITY};
    face_sums sums = {.axes = {none, none}};
    for (size_t i = 0; i < model->objects.count; i++) {
        const trw_object *object = &model->objects.items[i];
        const trw_mesh *mesh = &model->meshes.items[object->mesh];
        for (size_t p = 0; p < mesh->primitives.count; p++) {
            const trw_primitive *primitive = &mesh->primitives.items[p];
            for (size_t first = 0; first < primitive->index_count; first += 3)
                add_face(&sums, primitive, primitive->indices + first, object->transform.scale.x);
        }
    }
    bool is_z_up = sums.area > 0 && evidence_of(&sums, &sums.axes[1]) >
                                        evidence_of(&sums, &sums.axes[0]) + MIN_LEAD_OF_Z;
    for (size_t i = 0; is_z_up && i < model->objects.count; i++)
        model->objects.items[i].transform.rotation = TRW_Z_UP;
}

// ---- Heaps ----

typedef struct part {
    size_t leader; // an earlier object of the same part, or this one; the leader has the sums
    box bounds;
    size_t triangle_count;
    trw_vec3 shift;
} part;

static size_t leader_of(part *parts, size_t index)
{
    while (parts[index].leader != index)
        index = parts[index].leader = parts[parts[index].leader].leader;
    return index;
}

static void join(part *parts, size_t a, size_t b)
{
    a = leader_of(parts, a);
    b = leader_of(parts, b);
    part *kept = &parts[TRW_MIN(a, b)];
    part *other = &parts[TRW_MAX(a, b)];
    if (a == b)
        return;
    other->leader = kept->leader;
    kept->triangle_count += other->triangle_count;
    if (other->bounds.least.x <= other->bounds.most.x) {
        widen(&kept->bounds, other->bounds.least);
        widen(&kept->bounds, other->bounds.most);
    }
}

// Measures an object, and joins it to the earlier ones with which it has a seam.
static void add_object(trw_task *task, const trw_model *model, size_t index, part *parts,
                       trw_map *owners, trw_map *seams)
{
    const trw_object *object = &model->objects.items[index];
    const trw_mesh *mesh = &model->meshes.items[object->mesh];
    trw_matrix matrix = trw_matrix_from(object->transform);
    parts[index] = (part){index, NO_BOX, .triangle_count = 0};
    TRW_LIST(size_t) neighbours = {0};
    for (size_t p = 0; p < mesh->primitives.count; p++) {
        const trw_primitive *primitive = &mesh->primitives.items[p];
        parts[index].triangle_count += primitive->index_count / 3;
        for (size_t i = 0; i < primitive->vertex_count && trw_ok(task); i++) {
            trw_vec3 point = trw_matrix_apply(&matrix, primitive->positions[i]);
            widen(&parts[index].bounds, point);
            uint64_t key = trw_hash(&point, sizeof point);
            size_t owner = trw_map_add(task, owners, key, index);
            if (owner == index || owner == TRW_ABSENT)
                continue;
            trw_map_set(task, owners, key, index);
            uint64_t pair = (uint64_t)owner << 32 | index;
            size_t shared = trw_map_add(task, seams, pair, 0) + 1;
            trw_map_set(task, seams, pair, shared);
            if (shared == SEAM_VERTICES)
                trw_append(task, &neighbours, owner);
        }
    }
    for (size_t i = 0; i < neighbours.count; i++)
        join(parts, neighbours.items[i], index);
}

static bool holds_origin(box bounds)
{
    float slack = ORIGIN_SLACK * trw_length(trw_subtract(bounds.most, bounds.least));
    return TRW_MAX(TRW_MAX(bounds.least.x, bounds.least.y), bounds.least.z) <= slack &&
           TRW_MIN(TRW_MIN(bounds.most.x, bounds.most.y), bounds.most.z) >= -slack;
}

// The pieces of a whole model lie apart, but for a few big ones.
static bool is_heap(const part *parts, size_t count)
{
    size_t part_count = 0;
    size_t at_origin = 0;
    size_t triangles = 0;
    size_t biggest = 0;
    for (size_t i = 0; i < count; i++) {
        if (parts[i].leader != i)
            continue;
        part_count++;
        at_origin += holds_origin(parts[i].bounds);
        triangles += parts[i].triangle_count;
        biggest = TRW_MAX(biggest, parts[i].triangle_count);
    }
    return at_origin >= MIN_HEAP_PARTS && 2 * at_origin > part_count && 5 * biggest < 4 * triangles;
}

// In rows from the top, in file order, facing the front.
static void lay_out(part *parts, size_t count)
{
    float area = 0;
    for (size_t i = 0; i < count; i++) {
        trw_vec3 size = trw_subtract(parts[i].bounds.most, parts[i].bounds.least);
        area += parts[i].leader == i ? size.x * TRW_MAX(size.x, size.y) : 0;
    }
    float width = 1.5F * sqrtf(area);
    trw_vec2 corner = {0, 0};
    float row_height = 0;
    for (size_t i = 0; i < count; i++) {
        box bounds = parts[i].bounds;
        if (parts[i].leader != i || bounds.least.x > bounds.most.x)
            continue;
        if (corner.x > width) {
            corner = (trw_vec2){0, corner.y - row_height};
            row_height = 0;
        }
        parts[i].shift = (trw_vec3){corner.x - bounds.least.x, corner.y - bounds.most.y, 0};
        corner.x += SPACING * (bounds.most.x - bounds.least.x);
        row_height = TRW_MAX(row_height, SPACING * (bounds.most.y - bounds.least.y));
    }
}

bool trw_arrange(trw_task *task, const trw_find *find, trw_model *model, bool guesses_up)
{
    size_t count = model->objects.count < MIN_HEAP_PARTS ? 0 : model->objects.count;
    trw_task scratch = trw_task_begin(task);
    part *parts = trw_new(&scratch, part, count);
    trw_map owners = {0};
    trw_map seams = {0};
    size_t at_origin = 0;
    for (size_t i = 0; i < count && trw_ok(&scratch); i++) {
        add_object(&scratch, model, i, parts, &owners, &seams);
        at_origin += holds_origin(parts[i].bounds);
    }
    if (2 * at_origin > count &&
        trw_add_skeleton(task, (trw_range){find->source, find->offset, find->size}, model))
        return trw_task_join(task, &scratch);
    if (trw_ok(&scratch) && is_heap(parts, count)) {
        // What lies away from the origin was placed within the part before it, as an eye in a head.
        for (size_t i = 1; i < count; i++) {
            if (parts[i].leader == i && !holds_origin(parts[i].bounds))
                join(parts, i - 1, i);
        }
        lay_out(parts, count);
        for (size_t i = 0; i < count; i++)
            model->objects.items[i].transform.translation = parts[leader_of(parts, i)].shift;
    } else if (guesses_up) {
        stand_upright(model);
    }
    return trw_task_join(task, &scratch);
}
