#include "fit/model/diff_mesh.h"

#include <float.h>
#include <string.h>

#include "fit/model/colors.h"
#include "fit/model/match_faces.h"
#include "fit/model/points.h"
#include "fit/model/rough_normals.h"
#include "fit/model/vertex.h"

// Where more than one in so many normals are new, it was the user, wherever they are.
enum { CORNERS_PER_STRAY_NORMAL = 10 };

typedef struct differ {
    trw_task *task;
    trw_task *scratch;
    const trw_mesh *mesh;
    trw_flat_mesh old;
    trw_flat_mesh *edited;
    trw_face_matches pairs;
    trw_tolerance tolerance;
    unsigned changes;
    bool *is_disturbed; // for each edited vertex: a face at it is new, has moved or has new UVs
    bool *is_unsure;    // for each place: the editor may have made up the normals there
    bool takes_all_normals;
} differ;

static size_t corner_count(const trw_flat_mesh *flat)
{
    return 3 * flat->faces.count;
}

// ---- What has changed ----

static bool is_all_opaque(const trw_flat_mesh *flat)
{
    for (size_t i = 0; i < flat->vertices.count; i++) {
        if (flat->vertices.items[i].has_color && flat->vertices.items[i].color.w < 1)
            return false;
    }
    return true;
}

static bool has_uvs(const trw_flat_mesh *flat)
{
    for (size_t i = 0; i < flat->vertices.count; i++) {
        if (flat->vertices.items[i].has_uvs[0])
            return true;
    }
    return false;
}

// NULL for the corner of a new face.
static const trw_flat_vertex *source_of(const differ *job, size_t corner)
{
    uint32_t old = job->pairs.old_corners[corner];
    return old == TRW_NONE ? NULL : &job->old.vertices.items[trw_corner_vertex(&job->old, old)];
}

static unsigned changes_at(const differ *job, size_t corner)
{
    const trw_flat_vertex *old = source_of(job, corner);
    trw_flat_vertex vertex = job->edited->vertices.items[trw_corner_vertex(job->edited, corner)];
    return old ? trw_diff_vertex(&vertex, old, &job->tolerance) : TRW_NEW_FACES;
}

static uint32_t place_at(const differ *job, size_t corner)
{
    return job->pairs.new_places[trw_corner_vertex(job->edited, corner)];
}

static void find_changes(differ *job)
{
    // Where a face is pinched or gone, the normals of all the faces around it change.
    bool *is_spoilt = trw_find_pinches(job->scratch, &job->old, &job->pairs);
    bool *has_new_normal = trw_new(job->scratch, bool, job->pairs.place_count);
    if (!is_spoilt || !has_new_normal)
        return;
    for (size_t corner = 0; corner < corner_count(&job->old); corner++)
        is_spoilt[job->pairs.old_places[trw_corner_vertex(&job->old, corner)]] |=
            job->pairs.new_faces[corner / 3] == TRW_NONE;
    size_t stray_normals = 0;
    size_t resting = 0;
    for (size_t first = 0; first < corner_count(job->edited); first += 3) {
        unsigned of_face = 0;
        size_t new_normals = 0;
        bool is_made_up = false;
        for (size_t k = 0; k < 3; k++) {
            unsigned changes = changes_at(job, first + k);
            of_face |= changes;
            new_normals += (changes & TRW_NEW_NORMALS) != 0;
            has_new_normal[place_at(job, first + k)] |= changes & TRW_NEW_NORMALS;
            is_made_up |= is_spoilt[place_at(job, first + k)];
        }
        bool has_moved = of_face & (TRW_NEW_POSITIONS | TRW_NEW_FACES);
        for (size_t k = 0; k < 3; k++) {
            job->is_disturbed[trw_corner_vertex(job->edited, first + k)] |=
                has_moved || of_face & TRW_NEW_UVS;
            job->is_unsure[place_at(job, first + k)] |= has_moved || is_made_up;
        }
        stray_normals += has_moved || is_made_up ? 0 : new_normals;
        resting += has_moved || is_made_up ? 0 : 3;
        job->changes |= of_face & ~(unsigned)TRW_NEW_NORMALS;
    }
    job->takes_all_normals = stray_normals * CORNERS_PER_STRAY_NORMAL > resting;
    if (stray_normals && job->edited->has_rough_normals)
        trw_mark_slivers_and_folds(&job->old, &job->pairs, job->is_unsure);
    for (size_t place = 0; place < job->pairs.place_count; place++) {
        if (job->takes_all_normals || (has_new_normal[place] && !job->is_unsure[place]))
            job->changes |= TRW_NEW_NORMALS;
    }
    job->changes |= job->pairs.is_complete ? 0 : TRW_NEW_FACES;
}

static trw_flat_vertex restored_at(const differ *job, size_t corner)
{
    uint32_t number = trw_corner_vertex(job->edited, corner);
    trw_flat_vertex vertex = job->edited->vertices.items[number];
    const trw_flat_vertex *old = source_of(job, corner);
    if (!old)
        return vertex;
    bool has_new_normal = trw_diff_vertex(&vertex, old, &job->tolerance) & TRW_NEW_NORMALS;
    bool is_users = job->takes_all_normals || !job->is_unsure[place_at(job, corner)];
    if (!job->is_disturbed[number] && !(has_new_normal && is_users)) {
        vertex.normal = old->normal;
        vertex.tangent = old->tangent;
        vertex.has_normal = vertex.has_tangent = true;
    }
    return vertex;
}

// ---- In the old order ----

// The editor's copies of each old vertex become one again. Gives the reason if they cannot.
static const char *gather_copies(const differ *job, trw_flat_vertex *vertices, bool *is_set)
{
    size_t sharp = 0;
    for (size_t corner = 0; corner < corner_count(job->edited); corner++) {
        size_t at = (size_t)(source_of(job, corner) - job->old.vertices.items);
        trw_flat_vertex vertex = restored_at(job, corner);
        if (!is_set[at])
            vertices[at] = vertex;
        is_set[at] = true;
        if (!job->old.vertices.items[at].has_normal)
            vertex.has_normal = false;
        unsigned changes = trw_diff_vertex(&vertex, &vertices[at], &job->tolerance);
        if (changes & TRW_NEW_POSITIONS)
            return "faces that shared a vertex have been pulled apart or joined differently";
        if (changes & job->changes & ~(unsigned)TRW_NEW_NORMALS)
            return "faces that shared a vertex now differ in its UVs, colour, weights or morphs";
        if (changes & job->changes & TRW_NEW_NORMALS && !job->is_unsure[place_at(job, corner)])
            return "edges that were smooth are now sharp";
        sharp += changes & TRW_NEW_NORMALS && trw_gap(vertex.normal, vertices[at].normal) > 0.2F;
    }
    return sharp * CORNERS_PER_STRAY_NORMAL > corner_count(job->edited)
               ? "edges that were smooth are now sharp"
               : NULL;
}

// A vertex that no face shows, as in the joints of a strip, moves with one that lay where it does.
static void move_unseen(const differ *job, trw_flat_vertex *vertices, const bool *is_set)
{
    uint32_t *seen_at =
        trw_new(job->scratch, uint32_t, job->pairs.place_count); // a vertex, plus one
    for (size_t i = job->old.vertices.count; seen_at && i-- > 0;) {
        if (is_set[i])
            seen_at[job->pairs.old_places[i]] = (uint32_t)i + 1;
    }
    for (size_t i = 0; seen_at && i < job->old.vertices.count; i++) {
        uint32_t seen = seen_at[job->pairs.old_places[i]];
        if (is_set[i])
            continue;
        vertices[i] = job->old.vertices.items[i];
        if (seen && !trw_same_point(vertices[seen - 1].position,
                                    job->old.vertices.items[seen - 1].position))
            vertices[i].position = vertices[seen - 1].position;
    }
}

static const char *keep_topology(const differ *job, trw_mesh *fitted)
{
    trw_flat_mesh moved = job->old;
    moved.vertices.items = trw_new(job->scratch, trw_flat_vertex, moved.vertices.count);
    bool *is_set = trw_new(job->scratch, bool, moved.vertices.count);
    const char *obstacle = is_set ? gather_copies(job, moved.vertices.items, is_set) : NULL;
    if (!is_set || obstacle)
        return obstacle;
    move_unseen(job, moved.vertices.items, is_set);
    trw_complete_normals(job->scratch, &moved, job->mesh);
    const trw_flat_vertex *next = moved.vertices.items;
    for (size_t i = 0; i < job->mesh->primitives.count; i++) {
        trw_primitive primitive = job->mesh->primitives.items[i];
        if (!trw_primitive_is_empty(&primitive)) {
            trw_flat_mesh_to_primitive(job->task, next, NULL, primitive.vertex_count,
                                       moved.morph_count, &primitive);
            next += primitive.vertex_count;
        }
        trw_append(job->task, &fitted->primitives, primitive);
    }
    return NULL;
}

// ---- With new faces ----

static trw_vec4 mean_color(const trw_flat_mesh *flat)
{
    double sums[4] = {0};
    double count = 0;
    for (size_t i = 0; i < flat->vertices.count; i++) {
        trw_vec4 color = flat->vertices.items[i].color;
        count += flat->vertices.items[i].has_color;
        sums[0] += color.x;
        sums[1] += color.y;
        sums[2] += color.z;
        sums[3] += color.w;
    }
    count = fmax(count, 1);
    return (trw_vec4){(float)(sums[0] / count), (float)(sums[1] / count), (float)(sums[2] / count),
                      (float)(sums[3] / count)};
}

static void color_from_neighbours(trw_flat_mesh *flat)
{
    for (size_t corner = 0; corner < corner_count(flat); corner++) {
        trw_flat_vertex *vertex = &flat->vertices.items[trw_corner_vertex(flat, corner)];
        for (size_t k = 0; k < 3 && !vertex->has_color; k++) {
            const trw_flat_vertex *other =
                &flat->vertices.items[flat->faces.items[corner / 3].corners[k]];
            vertex->color = other->color;
            vertex->has_color = other->has_color;
        }
    }
}

// New vertices with no colour take a neighbour's, or else the mesh's usual one.
static void restore_all(const differ *job)
{
    trw_flat_vertex *vertices = job->edited->vertices.items;
    bool *is_restored = trw_new(job->scratch, bool, job->edited->vertices.count);
    for (size_t corner = 0; is_restored && corner < corner_count(job->edited); corner++) {
        uint32_t number = trw_corner_vertex(job->edited, corner);
        if (!is_restored[number] && source_of(job, corner)) {
            vertices[number] = restored_at(job, corner);
            is_restored[number] = true;
        }
    }
    color_from_neighbours(job->edited);
    trw_vec4 usual = mean_color(&job->old);
    for (size_t i = 0; is_restored && i < job->edited->vertices.count; i++) {
        if (!vertices[i].has_color)
            vertices[i].color = usual;
        else if (!is_restored[i] && job->tolerance.keeps_alpha)
            vertices[i].color.w = usual.w;
    }
}

static bool runs_backwards(const trw_flat_face *a, const trw_flat_face *b)
{
    for (size_t k = 0; k < 3; k++) {
        if (a->corners[0] == b->corners[k] && a->corners[1] == b->corners[(k + 1) % 3])
            return false;
    }
    return true;
}

// Blender drops the second side of a face that has two on the same vertices.
static void restore_backs(const differ *job)
{
    const trw_flat_face *faces = job->old.faces.items;
    for (size_t f = 0; f < job->old.faces.count; f++) {
        uint32_t duplicate = job->pairs.duplicates[f];
        if (duplicate == TRW_NONE || job->pairs.new_faces[f] != TRW_NONE ||
            job->pairs.new_faces[duplicate] == TRW_NONE ||
            !runs_backwards(&faces[f], &faces[duplicate]))
            continue;
        trw_flat_face front = job->edited->faces.items[job->pairs.new_faces[duplicate]];
        trw_append(job->scratch, &job->edited->faces,
                   (trw_flat_face){{front.corners[0], front.corners[2], front.corners[1]},
                                   .material = front.material});
    }
}

static trw_primitive pattern_for(const trw_mesh *mesh, const trw_flat_face *face)
{
    const trw_primitive *best = NULL;
    for (size_t i = mesh->primitives.count; i-- > 0;) {
        const trw_primitive *each = &mesh->primitives.items[i];
        if (!trw_primitive_is_empty(each) &&
            (!best || best->material != face->material || each->material == face->material))
            best = each;
    }
    trw_primitive pattern = best ? *best : (trw_primitive){0};
    pattern.material = face->material;
    pattern.is_points = face->is_point;
    return pattern;
}

typedef TRW_LIST(uint32_t) number_list;

// Makes a primitive of these faces. `numbers` has room for each vertex, and is all zeros before
// and after.
static trw_primitive gather_faces(const differ *job, const number_list *faces, uint32_t *numbers)
{
    const trw_flat_face *all = job->edited->faces.items;
    trw_primitive primitive = pattern_for(job->mesh, &all[faces->items[0]]);
    primitive.index_count = primitive.is_points ? 0 : 3 * faces->count;
    primitive.indices = trw_new(job->task, uint32_t, primitive.index_count);
    number_list used = {0};
    for (size_t i = 0; primitive.indices && i < 3 * faces->count; i++) {
        uint32_t vertex = all[faces->items[i / 3]].corners[i % 3];
        if (!numbers[vertex] && trw_append(job->scratch, &used, vertex))
            numbers[vertex] = (uint32_t)used.count;
        if (!primitive.is_points)
            primitive.indices[i] = numbers[vertex] - 1;
    }
    for (size_t i = 0; i < used.count; i++)
        numbers[used.items[i]] = 0;
    trw_flat_mesh_to_primitive(job->task, job->edited->vertices.items, used.items, used.count,
                               job->old.morph_count, &primitive);
    return primitive;
}

static void take_topology(const differ *job, trw_mesh *fitted)
{
    restore_all(job);
    trw_complete_normals(job->scratch, job->edited, job->mesh);
    restore_backs(job);
    TRW_LIST(number_list) groups = {0};
    trw_map by_material = {0};
    for (uint32_t f = 0; f < job->edited->faces.count; f++) {
        const trw_flat_face *face = &job->edited->faces.items[f];
        size_t at = trw_map_add(job->scratch, &by_material,
                                2 * (uint64_t)face->material + face->is_point, groups.count);
        if (at >= groups.count)
            trw_append(job->scratch, &groups, (number_list){0});
        if (at >= groups.count || !trw_append(job->scratch, &groups.items[at], f))
            return;
    }
    uint32_t *numbers = trw_new(job->scratch, uint32_t, job->edited->vertices.count);
    for (size_t i = 0; numbers && i < groups.count; i++) {
        trw_primitive primitive = gather_faces(job, &groups.items[i], numbers);
        trw_append(job->task, &fitted->primitives, primitive);
    }
}

static const char *describe_faces(const differ *job)
{
    size_t count = job->edited->faces.count;
    if (count == 0)
        return "it has been deleted";
    if (count == job->old.faces.count)
        return "its faces are joined differently, or have other materials";
    return trw_format_text(job->task, "it has %zu faces where it had %zu", count,
                           job->old.faces.count);
}

trw_mesh_diff trw_diff_mesh(trw_task *task, trw_task *scratch, const trw_mesh *old,
                            trw_flat_mesh *edited)
{
    float reach;
    float extent = trw_mesh_extent(old, &reach);
    differ job = {task, scratch, old, trw_flatten_mesh(scratch, old), .edited = edited};
    if (!trw_check_colors(scratch, old->name, &job.old, edited))
        return (trw_mesh_diff){0};
    job.tolerance =
        (trw_tolerance){fmaxf(fminf(1e-5F * reach, 1e-4F * extent), FLT_MIN), old->morph_count,
                        edited->may_lack_alpha && is_all_opaque(edited), edited->steps};
    job.tolerance.position = fmaxf(job.tolerance.position, TRW_ROUNDING * edited->steps.position);
    job.is_disturbed = trw_new(scratch, bool, edited->vertices.count);
    trw_face_matches pairs;
    if (!job.is_disturbed ||
        !trw_match_faces(scratch, &job.old, edited, job.tolerance.position, &pairs))
        return (trw_mesh_diff){0};
    job.pairs = pairs;
    if (pairs.is_complete && has_uvs(edited) && !has_uvs(&job.old)) {
        trw_set_failure(scratch, TROWEL_REFUSED,
                        "the mesh \"%s\" has UVs, and the game's has none; remove the UV map",
                        old->name ? old->name : "");
        return (trw_mesh_diff){0};
    }
    job.is_unsure = trw_new(scratch, bool, pairs.place_count);
    if (job.is_unsure)
        find_changes(&job);
    if (!job.changes)
        return (trw_mesh_diff){0};
    trw_mesh_diff found = {job.changes, .fitted = *old};
    memset(&found.fitted.primitives, 0, sizeof found.fitted.primitives);
    found.new_topology =
        job.pairs.is_complete ? keep_topology(&job, &found.fitted) : describe_faces(&job);
    if (found.new_topology) {
        found.details |= TRW_NEW_FACES;
        take_topology(&job, &found.fitted);
    }
    return found;
}
