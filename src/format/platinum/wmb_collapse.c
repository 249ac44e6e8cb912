// Cutting data holds ranges of vertices and indices, so in a model that has it neither count may
// change. A deleted face can still go: its three indices become one, and it draws nothing.

#include "fit/model/deformation.h"
#include "format/platinum/wmb_writer.h"

enum { FACE_SIZE = 3 * sizeof(uint16_t) };

typedef struct stored_faces {
    uint8_t *bytes;
    size_t count;
    bool big_endian;
} stored_faces;

static stored_faces faces_of(const trw_wmb_writer *work, const trw_wmb_draw *draw)
{
    const trw_wmb *wmb = &work->wmb;
    const trw_wmb_batch *batch = &wmb->batches.items[draw->batch];
    const uint8_t *first = wmb->groups.items[batch->group].indices + 2 * (size_t)batch->first_index;
    return (stored_faces){work->file.data + (first - wmb->file.data), batch->index_count / 3,
                          wmb->file.big_endian};
}

// Counter-clockwise, as a primitive has them. False if it draws nothing, or leads nowhere.
static bool read_face(stored_faces faces, size_t face, size_t vertex_count, uint32_t *corners)
{
    for (size_t k = 0; k < 3; k++) {
        corners[k] = (uint32_t)trw_number_at(faces.bytes + FACE_SIZE * face + 2 * ((3 - k) % 3), 2,
                                             faces.big_endian);
        if (corners[k] >= vertex_count)
            return false;
    }
    return corners[0] != corners[1] && corners[1] != corners[2] && corners[0] != corners[2];
}

static void collapse(stored_faces faces, size_t face)
{
    uint8_t *at = faces.bytes + FACE_SIZE * face;
    memcpy(at + 2, at, 2);
    memcpy(at + 4, at, 2);
}

// The same for each turn of a face.
static uint64_t key_of(const trw_primitive *primitive, const uint32_t *corners)
{
    uint64_t key = primitive->material;
    for (size_t k = 0; k < 3; k++) {
        uint64_t from = trw_hash(&primitive->positions[corners[k]], sizeof(trw_vec3));
        if (primitive->uvs[0])
            from += trw_hash(&primitive->uvs[0][corners[k]], sizeof(trw_vec2));
        key += trw_hash_pair(
            from, trw_hash(&primitive->positions[corners[(k + 1) % 3]], sizeof(trw_vec3)));
    }
    return key;
}

static trw_map count_faces(trw_task *task, const trw_mesh *mesh)
{
    trw_map counts = {0};
    for (size_t p = 0; p < mesh->primitives.count; p++) {
        const trw_primitive *each = &mesh->primitives.items[p];
        for (size_t i = 0; i < each->index_count; i += 3) {
            uint64_t key = key_of(each, each->indices + i);
            trw_map_set(task, &counts, key, trw_map_add(task, &counts, key, 0) + 1);
        }
    }
    return counts;
}

// A face in the distance or in the shadow goes if the nearest visible vertex to each corner has.
static void collapse_followers(trw_wmb_writer *work, trw_task *scratch,
                               const trw_edited_part *edited, const trw_mesh *marked)
{
    trw_deformation marks = {0};
    trw_add_to_deformation(scratch, &marks, edited->old, marked);
    trw_prepare_deformation(&marks);
    for (size_t list = 1; marks.has_moved && list < TRW_WMB_LISTS; list++) {
        for (size_t i = 0; i < work->wmb.lists[list].count; i++) {
            const trw_wmb_draw *draw = &work->wmb.lists[list].items[i];
            trw_primitive own;
            if (draw->mesh != edited->part->mesh || work->visible_uses[draw->batch] ||
                work->is_edited[list][draw->mesh] ||
                !trw_wmb_decode_draw(scratch, &work->wmb, draw, false, &own))
                continue;
            stored_faces faces = faces_of(work, draw);
            for (size_t f = 0; f < faces.count; f++) {
                uint32_t corners[3];
                bool is_gone = read_face(faces, f, own.vertex_count, corners);
                for (size_t k = 0; is_gone && k < 3; k++) {
                    trw_vec3 at = own.positions[corners[k]];
                    is_gone = trw_deform(&marks, at).x - at.x > 0.5F;
                }
                if (is_gone)
                    collapse(faces, f);
            }
        }
    }
}

// Gives how many faces stay. In `marked`, each vertex that none of them has is moved by 1 along X.
static size_t collapse_deleted(trw_task *scratch, stored_faces faces, trw_map *wanted,
                               trw_primitive *marked)
{
    const trw_primitive old = *marked;
    size_t kept = 0;
    marked->positions = trw_new(scratch, trw_vec3, old.vertex_count);
    for (size_t i = 0; marked->positions && i < old.vertex_count; i++)
        marked->positions[i] = trw_add(old.positions[i], (trw_vec3){1, 0, 0});
    for (size_t f = 0; marked->positions && f < faces.count; f++) {
        uint32_t corners[3];
        if (!read_face(faces, f, old.vertex_count, corners))
            continue;
        uint64_t key = key_of(&old, corners);
        size_t left = trw_map_get(wanted, key);
        if (left == 0 || left == TRW_ABSENT) {
            collapse(faces, f);
            continue;
        }
        trw_map_set(scratch, wanted, key, left - 1);
        kept++;
        for (size_t k = 0; k < 3; k++)
            marked->positions[corners[k]] = old.positions[corners[k]];
    }
    return kept;
}

bool trw_collapse_deleted_faces(trw_wmb_writer *work, const trw_edited_part *edited)
{
    bool is_visible = edited->part->list == 0;
    bool is_possible = !work->wmb.has_strips && edited->change->details == TRW_NEW_FACES;
    trw_task scratch = trw_task_begin(work->task);
    trw_map wanted = count_faces(&scratch, edited->mesh);
    trw_mesh marked = {0};
    size_t kept = 0;
    for (size_t p = 0; is_possible && p < edited->old->primitives.count; p++) {
        const trw_wmb_draw *draw = trw_old_draw(work, edited, p);
        trw_primitive primitive = edited->old->primitives.items[p];
        is_possible = work->visible_uses[draw->batch] == is_visible;
        kept += collapse_deleted(&scratch, faces_of(work, draw), &wanted, &primitive);
        trw_append(&scratch, &marked.primitives, primitive);
    }
    is_possible &= kept == trw_triangle_count(edited->mesh);
    if (is_possible && is_visible && trw_ok(&scratch))
        collapse_followers(work, &scratch, edited, &marked);
    return trw_task_join(work->task, &scratch) && is_possible;
}
