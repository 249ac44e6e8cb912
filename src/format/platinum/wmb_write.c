#include "format/platinum/wmb_write.h"

#include "fit/model/deformation.h"
#include "format/platinum/wmb_writer.h"

enum { SKIN_SIZE = 2 * TRW_INFLUENCES };

// ---- With the same triangles, vertices change where they lie ----

static bool has_new_weights(const trw_primitive *now, const trw_primitive *old, size_t vertex)
{
    return now->influences && old->influences &&
           memcmp((const uint8_t *)&now->influences[vertex],
                  (const uint8_t *)&old->influences[vertex], sizeof(trw_influences)) != 0;
}

static bool encode_in_set(const trw_wmb_writer *work, const trw_wmb_draw *draw,
                          const trw_influences *influences, uint8_t *out)
{
    trw_wmb_weights weights = trw_wmb_round_weights(&work->wmb, influences);
    return draw->bone_set != TRW_WMB_NO_SET && weights.shares[0] &&
           trw_wmb_encode_weights(&weights, work->wmb.bone_sets.items[draw->bone_set], out);
}

static bool fits_in_place(const trw_wmb_writer *work, const trw_edited_part *edited)
{
    if (edited->mesh->primitives.count != edited->old->primitives.count)
        return false;
    for (size_t p = 0; p < edited->old->primitives.count; p++) {
        const trw_primitive *now = &edited->mesh->primitives.items[p];
        const trw_primitive *old = &edited->old->primitives.items[p];
        const trw_wmb_draw *draw = trw_old_draw(work, edited, p);
        bool is_shared = work->visible_uses[draw->batch] > (edited->part->list == 0);
        if (now->material != old->material || now->vertex_count != old->vertex_count ||
            now->index_count != old->index_count ||
            (is_shared && now->positions != old->positions) ||
            (now->index_count &&
             memcmp(now->indices, old->indices, now->index_count * sizeof *now->indices) != 0))
            return false;
        for (size_t i = 0; i < now->vertex_count; i++) {
            uint8_t trial[SKIN_SIZE];
            if (has_new_weights(now, old, i) &&
                !encode_in_set(work, draw, &now->influences[i], trial))
                return false;
        }
    }
    return true;
}

static void change_in_place(trw_wmb_writer *work, const trw_edited_part *edited)
{
    for (size_t p = 0; p < edited->old->primitives.count; p++) {
        const trw_primitive *now = &edited->mesh->primitives.items[p];
        const trw_primitive *old = &edited->old->primitives.items[p];
        const trw_wmb_draw *draw = trw_old_draw(work, edited, p);
        const trw_wmb_vertex_format *format = trw_old_format(work, draw);
        for (size_t i = 0; i < now->vertex_count; i++) {
            uint8_t *const streams[] = {trw_old_vertex(work, draw->batch, i, TRW_WMB_MAIN),
                                        trw_old_vertex(work, draw->batch, i, TRW_WMB_EXTRA)};
            trw_wmb_encode_vertex(format, (trw_vertex){now, i}, (trw_vertex){old, i}, streams);
            if (has_new_weights(now, old, i))
                encode_in_set(work, draw, &now->influences[i],
                              streams[TRW_WMB_MAIN] + format->skin.offset);
            work->has_moved[draw->mesh] |= !trw_same_point(now->positions[i], old->positions[i]);
        }
    }
}

// ---- Shadows and distant meshes follow the visible ones, unless the user has edited them ----

static void deform_draw(trw_wmb_writer *work, const trw_wmb_draw *draw,
                        const trw_deformation *deformation)
{
    trw_task scratch = trw_task_begin(work->task);
    trw_primitive old;
    bool is_read = trw_wmb_decode_draw(&scratch, &work->wmb, draw, false, &old);
    trw_primitive moved = old;
    moved.positions = is_read ? trw_new(&scratch, trw_vec3, old.vertex_count) : NULL;
    for (size_t i = 0; moved.positions && i < old.vertex_count; i++) {
        uint8_t *const streams[] = {trw_old_vertex(work, draw->batch, i, TRW_WMB_MAIN),
                                    trw_old_vertex(work, draw->batch, i, TRW_WMB_EXTRA)};
        moved.positions[i] = trw_deform(deformation, old.positions[i]);
        trw_wmb_encode_vertex(trw_old_format(work, draw), (trw_vertex){&moved, i},
                              (trw_vertex){&old, i}, streams);
    }
    work->has_moved[draw->mesh] = true;
    trw_task_join(work->task, &scratch);
}

// Each follows its own mesh, or the whole model if that mesh is not visible.
static void deform_lower_lists(trw_wmb_writer *work, const trw_edited_part *parts, size_t count)
{
    trw_task scratch = trw_task_begin(work->task);
    size_t whole = work->wmb.mesh_names.count;
    trw_deformation *deformations = trw_new(&scratch, trw_deformation, whole + 1);
    for (size_t i = 0; deformations && i < count; i++) {
        const trw_edited_part *each = &parts[i];
        const trw_mesh *moved = each->change && each->change->new_topology ? each->old : each->mesh;
        if (each->part->list == 0) {
            trw_add_to_deformation(&scratch, &deformations[each->part->mesh], each->old, moved);
            trw_add_to_deformation(&scratch, &deformations[whole], each->old, moved);
        }
    }
    for (size_t mesh = 0; deformations && mesh <= whole; mesh++)
        trw_prepare_deformation(&deformations[mesh]);
    for (size_t list = 1; deformations && list < TRW_WMB_LISTS; list++) {
        for (size_t i = 0; i < work->wmb.lists[list].count && trw_ok(work->task); i++) {
            const trw_wmb_draw *draw = &work->wmb.lists[list].items[i];
            const trw_deformation *own =
                &deformations[deformations[draw->mesh].points.count ? draw->mesh : whole];
            if (own->has_moved && !work->visible_uses[draw->batch] &&
                !work->is_edited[list][draw->mesh])
                deform_draw(work, draw, own);
        }
    }
    trw_task_join(work->task, &scratch);
}

// ---- The whole ----

static bool has_lower_lists(const trw_model *model)
{
    for (size_t i = 0; i < model->meshes.count; i++) {
        if (((const trw_wmb_part *)model->meshes.items[i].origin)->list > 0)
            return true;
    }
    return false;
}

// Scenery leaves out a model that is damaged, and then the numbers of the meshes do not agree.
static bool note_draws(trw_wmb_writer *work, const trw_edited_part *edited)
{
    bool agrees = edited->old->primitives.count == edited->part->draws.count;
    for (size_t p = 0; agrees && p < edited->part->draws.count; p++) {
        const trw_wmb_draw *draw = trw_old_draw(work, edited, p);
        const trw_primitive *old = &edited->old->primitives.items[p];
        agrees = old->vertex_count == work->wmb.batches.items[draw->batch].vertex_count;
        work->visible_uses[draw->batch] += edited->part->list == 0;
        trw_map_add(work->task, &work->stored_materials, old->material, draw->material);
        if (draw->material < work->wmb.materials.count)
            work->shown_materials[draw->material] = old->material + 1;
    }
    return agrees;
}

static void put_part(trw_wmb_writer *work, const trw_edited_part *edited)
{
    if (fits_in_place(work, edited))
        change_in_place(work, edited);
    else if (!work->wmb.cutting_at)
        trw_rebatch_part(work, edited);
    else if (!trw_collapse_deleted_faces(work, edited))
        trw_set_failure(
            work->task, TROWEL_REFUSED,
            "its cutting data describes the old faces, so cutting this model in the "
            "game would go wrong; move its vertices or else delete faces, but add none, "
            "and keep its seams and materials, and the bones that each part follows");
}

static const trw_source *finish(trw_wmb_writer *work)
{
    bool any_has_moved = memchr(work->has_moved, true, work->wmb.mesh_names.count);
    bool has_appended = false;
    for (size_t list = 0; list < TRW_WMB_LISTS; list++)
        has_appended |= work->appended.draws[list] != NULL;
    if (work->appended.draws[0])
        trw_reuse_visible_draws(work);
    if (!trw_ok(work->task) ||
        (has_appended && !trw_wmb_append(&work->wmb, &work->appended, &work->file)) ||
        (any_has_moved && !trw_wmb_renew_boxes(&work->file, work->has_moved)))
        return NULL;
    return trw_memory_source(work->task, trw_buffer_bytes(&work->file));
}

const trw_source *trw_wmb_rewrite(trw_task *task, const trw_edit *edit, const trw_source *source,
                                  size_t *next_mesh)
{
    trw_wmb_writer work = {task, .edit = edit};
    if (!trw_wmb_read(task, source, &work.wmb))
        return NULL;
    trw_wmb_parts parts =
        trw_wmb_list_parts(task, &work.wmb, has_lower_lists(&edit->model.old), NULL);
    trw_edited_part *edited = trw_new(task, trw_edited_part, parts.count);
    work.visible_uses = trw_new(task, size_t, work.wmb.batches.count);
    work.shown_materials = trw_new(task, uint32_t, work.wmb.materials.count);
    work.has_moved = trw_new(task, bool, work.wmb.mesh_names.count);
    for (size_t list = 0; list < TRW_WMB_LISTS; list++)
        work.is_edited[list] = trw_new(task, bool, work.wmb.mesh_names.count);
    if (!edited || !trw_ok(task))
        return NULL;
    bool has_changes = false;
    for (size_t i = 0; i < parts.count; i++, ++*next_mesh) {
        if (*next_mesh < edit->model.old.meshes.count)
            edited[i] =
                (trw_edited_part){&parts.items[i], &edit->model.old.meshes.items[*next_mesh],
                                  &edit->model.fitted.meshes.items[*next_mesh],
                                  trw_change_of_mesh(&edit->model, *next_mesh)};
        if (!edited[i].part || !note_draws(&work, &edited[i])) {
            trw_set_failure(task, TROWEL_REFUSED,
                            "a damaged model was left out, so the others cannot go back");
            return NULL;
        }
        has_changes |= edited[i].change != NULL;
        work.is_edited[parts.items[i].list][parts.items[i].mesh] =
            trw_has_new_shape(&edit->model, *next_mesh);
    }

    work.file = (trw_buffer){task, .big_endian = work.wmb.file.big_endian};
    work.appended.indices = work.appended.streams[TRW_WMB_MAIN] =
        work.appended.streams[TRW_WMB_EXTRA] = work.file;
    trw_put(&work.file, work.wmb.file.data, work.wmb.file.size);
    if (!trw_wmb_put_materials(&work, edited, parts.count) && !has_changes)
        return trw_ok(task) ? source : NULL;
    if (trw_ok(task))
        deform_lower_lists(&work, edited, parts.count);
    for (size_t i = 0; i < parts.count && trw_ok(task); i++) {
        if (edited[i].change)
            put_part(&work, &edited[i]);
        trw_prefix_failure(task, "mesh %s", edited[i].old->name);
    }
    return trw_ok(task) ? finish(&work) : NULL;
}
