#include "format/tmd/fit.h"

#include <stdlib.h>

#include "base/sort.h"
#include "format/tmd/corners.h"

enum { NORMAL_TOLERANCE = TRW_TMD_UNIT / 50 };

// What the corners that name one vertex or normal want of it.
typedef struct claim {
    bool is_made, is_disputed;
    trw_tmd_vector value;
} claim;

// An object's vertices, or its normals.
typedef struct table {
    trw_task *task;
    const trw_tmd_vectors *old;
    trw_tmd_vectors *fitted;
    int tolerance;
    claim *claims; // for each old one
    trw_map by_value;
} table;

typedef struct fitter {
    trw_task *task;
    const trw_model_edit *edit;
    const trw_tmd_part *part;
    TRW_LIST(trw_tmd_wanted) packets;
    table vertices, normals;
    bool has_edited_normals;
} fitter;

// ---- Tables ----

static bool are_alike(trw_tmd_vector a, trw_tmd_vector b, int tolerance)
{
    return abs(a.x - b.x) <= tolerance && abs(a.y - b.y) <= tolerance &&
           abs(a.z - b.z) <= tolerance;
}

static uint64_t key_of(trw_tmd_vector value)
{
    return (uint64_t)(uint16_t)value.x << 32 | (uint64_t)(uint16_t)value.y << 16 |
           (uint16_t)value.z;
}

static table begin_table(trw_task *task, const trw_tmd_vectors *old, trw_tmd_vectors *fitted,
                         int tolerance)
{
    for (size_t i = 0; i < old->count; i++)
        trw_append(task, fitted, old->items[i]);
    return (table){task, old, fitted, tolerance, .claims = trw_new(task, claim, old->count)};
}

static void make_claim(const table *all, uint32_t number, trw_tmd_vector value)
{
    if (number >= all->old->count)
        return;
    claim *own = &all->claims[number];
    own->is_disputed |= own->is_made && !are_alike(own->value, value, all->tolerance);
    own->value = own->is_made ? own->value : value;
    own->is_made = true;
}

// Each changes where it lies, if all its corners agree.
static void settle_claims(table *all)
{
    for (size_t i = 0; i < all->old->count && trw_ok(all->task); i++) {
        trw_tmd_vector *own = &all->fitted->items[i];
        const claim *wanted = &all->claims[i];
        if (wanted->is_made && !wanted->is_disputed)
            *own =
                (trw_tmd_vector){wanted->value.x, wanted->value.y, wanted->value.z, own->padding};
        trw_map_add(all->task, &all->by_value, key_of(*own), i);
    }
}

// `number` itself if that has the value, and otherwise one that has, which may be new.
static uint32_t number_for(table *all, uint32_t number, trw_tmd_vector value)
{
    if (number < all->old->count && are_alike(all->fitted->items[number], value, all->tolerance))
        return number;
    size_t at = trw_map_add(all->task, &all->by_value, key_of(value), all->fitted->count);
    if (at == all->fitted->count)
        trw_append(all->task, all->fitted, value);
    return (uint32_t)at;
}

static uint32_t *number_in(trw_tmd_corner *corner, bool is_normal)
{
    return is_normal ? &corner->normal : &corner->vertex;
}

static void drop_unused(const fitter *job, trw_tmd_vectors *vectors, bool are_normals)
{
    uint32_t *numbers = trw_new(job->task, uint32_t, vectors->count); // plus one
    trw_tmd_vectors kept = {0};
    for (size_t i = 0; i < job->packets.count && trw_ok(job->task); i++) {
        trw_tmd_packet *packet = &job->packets.items[i].packet;
        for (size_t k = 0; k < (are_normals ? trw_tmd_normal_count(packet) : packet->corner_count);
             k++) {
            uint32_t *number = number_in(&packet->corners[k], are_normals);
            if (!numbers[*number] && trw_append(job->task, &kept, vectors->items[*number]))
                numbers[*number] = (uint32_t)kept.count;
            *number = numbers[*number] - 1;
        }
    }
    *vectors = kept;
}

// ---- Packets ----

static trw_tmd_binding binding_of(const fitter *job, const trw_primitive *primitive)
{
    return ((const trw_tmd_origin *)job->edit->old.origin)
        ->materials.items[primitive->material]
        .binding;
}

static void keep_packet(fitter *job, size_t number)
{
    const trw_tmd_shown *shown = &job->part->shown[number];
    trw_tmd_wanted wanted = {.packet = job->part->contents.packets.items[number]};
    if (shown->mesh != TRW_NONE) {
        const trw_primitive *old =
            &job->edit->old.meshes.items[shown->mesh].primitives.items[shown->primitive];
        trw_tmd_corners from = {
            &job->edit->fitted.meshes.items[shown->mesh].primitives.items[shown->primitive], old,
            shown->vertices, binding_of(job, old), job->has_edited_normals};
        if (!trw_tmd_take_corners(job->task, &from, &wanted))
            return;
    }
    const trw_tmd_vectors *normals = job->normals.old;
    for (size_t i = 0; i < wanted.packet.corner_count; i++) {
        const trw_tmd_corner *corner = &wanted.packet.corners[i];
        make_claim(&job->vertices, corner->vertex, wanted.positions[i]);
        if (wanted.packet.is_lit && corner->normal < normals->count)
            make_claim(&job->normals, corner->normal,
                       wanted.has_new_normals ? wanted.normals[i] : normals->items[corner->normal]);
    }
    trw_append(job->task, &job->packets, wanted);
}

static void add_triangles(fitter *job, const trw_primitive *primitive)
{
    const trw_tmd_origin *origin = job->edit->old.origin;
    const trw_tmd_packet *pattern = primitive->material < origin->materials.count
                                        ? &origin->materials.items[primitive->material].pattern
                                        : NULL;
    if (primitive->is_points || !pattern || pattern->shape != TRW_TMD_POLYGON) {
        trw_set_failure(job->task, TROWEL_REFUSED,
                        "it can hold only faces, each with a material of the model's polygons");
        return;
    }
    uint8_t unlit = pattern->is_lit ? 0 : TRW_TMD_UNLIT;
    trw_tmd_packet blank = {
        .shape = TRW_TMD_POLYGON,
        .flag = (pattern->flag & TRW_TMD_TWO_SIDED) | unlit,
        .mode =
            (pattern->mode & (uint8_t) ~(TRW_TMD_QUAD | TRW_TMD_SMOOTH | TRW_TMD_NO_LIGHT)) | unlit,
        .is_lit = pattern->is_lit,
        .corner_count = 3,
        .page = pattern->page,
        .clut = pattern->clut};
    for (size_t i = 0; i < primitive->index_count; i += 3) {
        const uint32_t *at = primitive->indices + i;
        trw_tmd_wanted wanted = {.packet = blank};
        trw_tmd_corners from = {primitive, NULL, (uint32_t[]){at[0], at[2], at[1]},
                                .binding = binding_of(job, primitive)};
        if (!trw_tmd_take_corners(job->task, &from, &wanted) ||
            !trw_append(job->task, &job->packets, wanted))
            return;
    }
}

// A normal that only follows moved vertices is not worth a larger file, so a shared one stays.
static void give_numbers(fitter *job, trw_tmd_wanted *wanted)
{
    bool is_new = !wanted->packet.stored.data;
    for (size_t i = 0; i < wanted->packet.corner_count && trw_ok(job->task); i++) {
        trw_tmd_corner *corner = &wanted->packet.corners[i];
        corner->vertex =
            number_for(&job->vertices, is_new ? TRW_NONE : corner->vertex, wanted->positions[i]);
        if (wanted->has_new_normals && (is_new || job->has_edited_normals))
            corner->normal =
                number_for(&job->normals, is_new ? TRW_NONE : corner->normal, wanted->normals[i]);
    }
}

// Sony's library draws packets of one kind in runs.
static int by_kind(const void *left, const void *right)
{
    const trw_tmd_packet *a = left;
    const trw_tmd_packet *b = right;
    return (a->mode << 8 | a->flag) - (b->mode << 8 | b->flag);
}

static bool gather_packets(fitter *job, bool has_new_faces)
{
    const trw_tmd_part *part = job->part;
    for (size_t i = 0; i < part->contents.packets.count && trw_ok(job->task); i++) {
        if (has_new_faces && part->shown[i].mesh == TRW_NONE)
            return trw_fail(job->task, TROWEL_REFUSED,
                            "it has packets of no known kind, so its faces must stay as they are");
        if (!has_new_faces || part->shown[i].mesh != part->polygons)
            keep_packet(job, i);
    }
    const trw_mesh *mesh = &job->edit->fitted.meshes.items[part->polygons];
    for (size_t p = 0; has_new_faces && p < mesh->primitives.count; p++)
        add_triangles(job, &mesh->primitives.items[p]);
    return trw_ok(job->task);
}

bool trw_tmd_fit_object(trw_task *task, const trw_model_edit *edit, const trw_tmd_part *part,
                        trw_tmd_contents *fitted)
{
    const trw_model_change *change = trw_change_of_mesh(edit, part->polygons);
    const trw_model_change *others =
        part->others == TRW_NONE ? NULL : trw_change_of_mesh(edit, part->others);
    bool has_new_faces = change && change->new_topology;
    *fitted = change || others ? (trw_tmd_contents){0} : part->contents;
    if (!change && !others)
        return true;
    if (others && others->new_topology)
        return trw_fail(task, TROWEL_REFUSED,
                        "its lines and sprites can be moved, but not added or deleted; export with "
                        "Loose Edges on");
    fitter job = {task, edit, part,
                  .has_edited_normals = change && change->details & TRW_NEW_NORMALS};
    job.vertices = begin_table(task, &part->contents.vertices, &fitted->vertices, 0);
    job.normals = begin_table(task, &part->contents.normals, &fitted->normals, NORMAL_TOLERANCE);
    if (!trw_ok(task) || !gather_packets(&job, has_new_faces))
        return false;
    settle_claims(&job.vertices);
    settle_claims(&job.normals);
    for (size_t i = 0; i < job.packets.count; i++)
        give_numbers(&job, &job.packets.items[i]);
    if (has_new_faces && fitted->vertices.count > part->contents.vertices.count)
        drop_unused(&job, &fitted->vertices, false);
    if (has_new_faces)
        drop_unused(&job, &fitted->normals, true);
    for (size_t i = 0; i < job.packets.count; i++)
        trw_append(task, &fitted->packets, job.packets.items[i].packet);
    if (has_new_faces)
        trw_sort(fitted->packets.items, fitted->packets.count, sizeof(trw_tmd_packet), by_kind);
    size_t most = TRW_MAX(fitted->vertices.count, fitted->normals.count);
    if (most > TRW_TMD_MOST_VECTORS)
        return trw_fail(task, TROWEL_REFUSED,
                        "it has %zu vertices or normals, and an object holds at most %d", most,
                        TRW_TMD_MOST_VECTORS);
    return trw_ok(task);
}
