#include "fit/model/diff_mesh.h"

#include <float.h>

#include "fit/model/match_faces.h"
#include "fit/model/points.h"
#include "fit/model/vertex.h"

// Blender cannot keep the normals of slivers and folds, so a few new ones are no edit.
enum { CORNERS_PER_STRAY_NORMAL = 10 };

typedef struct follower {
    trw_task *task;
    trw_task *scratch;
    const trw_mesh *mesh;
    trw_flat_mesh old;
    trw_flat_mesh *edited;
    trw_face_pairing pairs;
    trw_leeway leeway;
    unsigned changes;
    bool *is_disturbed; // for each edited vertex: a face at it is new, has moved or has new UVs
} follower;

static size_t corner_count(const trw_flat_mesh *soup)
{
    return 3 * soup->faces.count;
}

// ---- What has changed ----

static bool is_all_opaque(const trw_flat_mesh *soup)
{
    for (size_t i = 0; i < soup->vertices.count; i++) {
        if (soup->vertices.items[i].has_color && soup->vertices.items[i].color.w < 1)
            return false;
    }
    return true;
}

// NULL for the corner of a new face.
static const trw_soup_vertex *source_of(const follower *job, size_t corner)
{
    uint32_t old = job->pairs.old_corners[corner];
    return old == TRW_NONE ? NULL : &job->old.vertices.items[trw_soup_corner(&job->old, old)];
}

static unsigned changes_at(const follower *job, size_t corner)
{
    const trw_soup_vertex *old = source_of(job, corner);
    trw_soup_vertex vertex = job->edited->vertices.items[trw_soup_corner(job->edited, corner)];
    return old ? trw_settle_vertex(&vertex, old, &job->leeway) : TRW_NEW_FACES;
}

static void find_changes(follower *job)
{
    size_t stray_normals = 0;
    size_t resting = 0;
    for (size_t first = 0; first < corner_count(job->edited); first += 3) {
        unsigned of_face = 0;
        size_t new_normals = 0;
        for (size_t k = 0; k < 3; k++) {
            unsigned changes = changes_at(job, first + k);
            of_face |= changes;
            new_normals += (changes & TRW_NEW_NORMALS) != 0;
        }
        bool has_moved = of_face & (TRW_NEW_POSITIONS | TRW_NEW_FACES);
        for (size_t k = 0; k < 3 && (has_moved || of_face & TRW_NEW_UVS); k++)
            job->is_disturbed[trw_soup_corner(job->edited, first + k)] = true;
        stray_normals += has_moved ? 0 : new_normals;
        resting += has_moved ? 0 : 3;
        job->changes |= of_face & ~(unsigned)TRW_NEW_NORMALS;
    }
    job->changes |= stray_normals * CORNERS_PER_STRAY_NORMAL > resting ? TRW_NEW_NORMALS : 0;
    job->changes |= job->pairs.is_complete ? 0 : TRW_NEW_FACES;
}

static trw_soup_vertex settled_at(const follower *job, size_t corner)
{
    uint32_t number = trw_soup_corner(job->edited, corner);
    trw_soup_vertex vertex = job->edited->vertices.items[number];
    const trw_soup_vertex *old = source_of(job, corner);
    if (!old)
        return vertex;
    bool has_new_normal = trw_settle_vertex(&vertex, old, &job->leeway) & TRW_NEW_NORMALS;
    if (!job->is_disturbed[number] && !(has_new_normal && job->changes & TRW_NEW_NORMALS)) {
        vertex.normal = old->normal;
        vertex.tangent = old->tangent;
        vertex.has_normal = vertex.has_tangent = true;
    }
    return vertex;
}

// ---- In the old order ----

// The editor's copies of each old vertex become one again. Gives the reason if they cannot.
static const char *gather_copies(const follower *job, trw_soup_vertex *vertices, bool *is_set)
{
    size_t sharp = 0;
    for (size_t corner = 0; corner < corner_count(job->edited); corner++) {
        size_t at = (size_t)(source_of(job, corner) - job->old.vertices.items);
        trw_soup_vertex vertex = settled_at(job, corner);
        if (!is_set[at])
            vertices[at] = vertex;
        is_set[at] = true;
        if (!job->old.vertices.items[at].has_normal)
            vertex.has_normal = false;
        unsigned changes = trw_settle_vertex(&vertex, &vertices[at], &job->leeway);
        if (changes & TRW_NEW_POSITIONS)
            return "faces that shared a vertex have been pulled apart or joined differently";
        if (changes & job->changes & ~(unsigned)TRW_NEW_NORMALS)
            return "faces that shared a vertex now differ in its UVs, colour, weights or morphs";
        sharp += changes & TRW_NEW_NORMALS && trw_gap(vertex.normal, vertices[at].normal) > 0.2F;
    }
    return sharp * CORNERS_PER_STRAY_NORMAL > corner_count(job->edited)
               ? "edges that were smooth are now sharp"
               : NULL;
}

// A vertex that no face shows, as in the joints of a strip, moves with one that lay where it does.
static void carry_unseen(const follower *job, trw_soup_vertex *vertices, const bool *is_set)
{
    trw_map seen_at = {0};
    for (size_t i = 0; i < job->old.vertices.count; i++) {
        if (is_set[i])
            trw_map_add(job->scratch, &seen_at, job->pairs.old_places[i], i);
    }
    for (size_t i = 0; i < job->old.vertices.count; i++) {
        size_t other = trw_map_get(&seen_at, job->pairs.old_places[i]);
        if (is_set[i])
            continue;
        vertices[i] = job->old.vertices.items[i];
        if (other != TRW_ABSENT &&
            !trw_same_point(vertices[other].position, job->old.vertices.items[other].position))
            vertices[i].position = vertices[other].position;
    }
}

static const char *keep_topology(const follower *job, trw_mesh *fitted)
{
    trw_flat_mesh moved = job->old;
    moved.vertices.items = trw_new(job->scratch, trw_soup_vertex, moved.vertices.count);
    bool *is_set = trw_new(job->scratch, bool, moved.vertices.count);
    const char *obstacle = is_set ? gather_copies(job, moved.vertices.items, is_set) : NULL;
    if (!is_set || obstacle)
        return obstacle;
    carry_unseen(job, moved.vertices.items, is_set);
    trw_soup_complete(job->scratch, &moved);
    const trw_soup_vertex *next = moved.vertices.items;
    for (size_t i = 0; i < job->mesh->primitives.count; i++) {
        trw_primitive primitive = job->mesh->primitives.items[i];
        if (!trw_primitive_is_empty(&primitive)) {
            trw_flat_mesh_to_primitive(job->task, next, primitive.vertex_count, moved.morph_count,
                                       &primitive);
            next += primitive.vertex_count;
        }
        trw_append(job->task, &fitted->primitives, primitive);
    }
    return NULL;
}

// ---- With new faces ----

static trw_vec4 mean_color(const trw_flat_mesh *soup)
{
    double sums[4] = {0};
    double count = 0;
    for (size_t i = 0; i < soup->vertices.count; i++) {
        trw_vec4 color = soup->vertices.items[i].color;
        count += soup->vertices.items[i].has_color;
        sums[0] += color.x;
        sums[1] += color.y;
        sums[2] += color.z;
        sums[3] += color.w;
    }
    count = fmax(count, 1);
    return (trw_vec4){(float)(sums[0] / count), (float)(sums[1] / count), (float)(sums[2] / count),
                      (float)(sums[3] / count)};
}

static void color_from_neighbours(trw_flat_mesh *soup)
{
    for (size_t corner = 0; corner < corner_count(soup); corner++) {
        trw_soup_vertex *vertex = &soup->vertices.items[trw_soup_corner(soup, corner)];
        for (size_t k = 0; k < 3 && !vertex->has_color; k++) {
            const trw_soup_vertex *other =
                &soup->vertices.items[soup->faces.items[corner / 3].corners[k]];
            vertex->color = other->color;
            vertex->has_color = other->has_color;
        }
    }
}

// New vertices with no colour take a neighbour's, or else the mesh's usual one.
static void settle_all(const follower *job)
{
    trw_soup_vertex *vertices = job->edited->vertices.items;
    bool *is_settled = trw_new(job->scratch, bool, job->edited->vertices.count);
    for (size_t corner = 0; is_settled && corner < corner_count(job->edited); corner++) {
        uint32_t number = trw_soup_corner(job->edited, corner);
        if (!is_settled[number] && source_of(job, corner)) {
            vertices[number] = settled_at(job, corner);
            is_settled[number] = true;
        }
    }
    color_from_neighbours(job->edited);
    trw_vec4 usual = mean_color(&job->old);
    for (size_t i = 0; is_settled && i < job->edited->vertices.count; i++) {
        if (!vertices[i].has_color)
            vertices[i].color = usual;
        else if (!is_settled[i] && job->leeway.keeps_alpha)
            vertices[i].color.w = usual.w;
    }
}

static bool runs_backwards(const trw_soup_face *a, const trw_soup_face *b)
{
    for (size_t k = 0; k < 3; k++) {
        if (a->corners[0] == b->corners[k] && a->corners[1] == b->corners[(k + 1) % 3])
            return false;
    }
    return true;
}

// Blender drops the second side of a face that has two on the same vertices.
static void restore_backs(const follower *job)
{
    const trw_soup_face *faces = job->old.faces.items;
    for (size_t f = 0; f < job->old.faces.count; f++) {
        uint32_t twin = job->pairs.twins[f];
        if (twin == TRW_NONE || job->pairs.new_faces[f] != TRW_NONE ||
            job->pairs.new_faces[twin] == TRW_NONE || !runs_backwards(&faces[f], &faces[twin]))
            continue;
        trw_soup_face front = job->edited->faces.items[job->pairs.new_faces[twin]];
        trw_append(job->scratch, &job->edited->faces,
                   (trw_soup_face){{front.corners[0], front.corners[2], front.corners[1]},
                                   .material = front.material});
    }
}

// The faces of one material.
typedef struct group {
    trw_primitive primitive;
    TRW_LIST(trw_soup_vertex) vertices;
    TRW_LIST(uint32_t) indices;
    trw_map numbers;
} group;

static trw_primitive pattern_for(const trw_mesh *mesh, const trw_soup_face *face)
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

static void add_to_group(const follower *job, group *into, const trw_soup_face *face)
{
    for (size_t k = 0; k < 3; k++) {
        size_t at =
            trw_map_add(job->scratch, &into->numbers, face->corners[k], into->vertices.count);
        if (at == into->vertices.count)
            trw_append(job->scratch, &into->vertices,
                       job->edited->vertices.items[face->corners[k]]);
        if (!face->is_point)
            trw_append(job->task, &into->indices, (uint32_t)at);
    }
}

static void take_topology(const follower *job, trw_mesh *fitted)
{
    settle_all(job);
    trw_soup_complete(job->scratch, job->edited);
    restore_backs(job);
    TRW_LIST(group) groups = {0};
    trw_map by_material = {0};
    for (size_t f = 0; f < job->edited->faces.count; f++) {
        const trw_soup_face *face = &job->edited->faces.items[f];
        size_t at = trw_map_add(job->scratch, &by_material,
                                2 * (uint64_t)face->material + face->is_point, groups.count);
        if (at >= groups.count)
            trw_append(job->scratch, &groups, (group){.primitive = pattern_for(job->mesh, face)});
        if (!trw_ok(job->scratch))
            return;
        add_to_group(job, &groups.items[at], face);
    }
    for (size_t i = 0; i < groups.count && trw_ok(job->scratch); i++) {
        group *each = &groups.items[i];
        each->primitive.indices = each->indices.items;
        each->primitive.index_count = each->indices.count;
        trw_flat_mesh_to_primitive(job->task, each->vertices.items, each->vertices.count,
                                   job->old.morph_count, &each->primitive);
        trw_append(job->task, &fitted->primitives, each->primitive);
    }
}

static const char *describe_faces(const follower *job)
{
    size_t count = job->edited->faces.count;
    if (count == 0)
        return "it has been deleted";
    if (count == job->old.faces.count)
        return "its faces are joined differently, or have other materials";
    return trw_format_text(job->task, "it has %zu faces where it had %zu", count,
                           job->old.faces.count);
}

bool trw_follow_mesh(trw_task *task, trw_task *scratch, const trw_mesh *old, trw_flat_mesh *edited,
                     trw_mesh *fitted, trw_mesh_change *change)
{
    float reach;
    float extent = trw_mesh_extent(old, &reach);
    follower job = {task, scratch, old, trw_soup_of(scratch, old), .edited = edited};
    job.leeway = (trw_leeway){fmaxf(fminf(1e-5F * reach, 1e-4F * extent), FLT_MIN),
                              old->morph_count, is_all_opaque(edited)};
    job.is_disturbed = trw_new(scratch, bool, edited->vertices.count);
    trw_face_pairing pairs;
    if (!job.is_disturbed ||
        !trw_pair_faces(scratch, &job.old, edited, job.leeway.position, &pairs))
        return false;
    job.pairs = pairs;
    if (job.old.has_points && !edited->has_points)
        trw_warn(task, "its loose points are missing, and stay as they were; Blender exports them "
                       "only with Loose Points on");
    find_changes(&job);
    *change = (trw_mesh_change){.what = job.changes};
    if (!job.changes)
        return true;
    *fitted = (trw_mesh){old->name, .morph_count = old->morph_count};
    change->new_topology =
        job.pairs.is_complete ? keep_topology(&job, fitted) : describe_faces(&job);
    if (change->new_topology) {
        change->what |= TRW_NEW_FACES;
        take_topology(&job, fitted);
    }
    return trw_ok(task) && trw_ok(scratch);
}
