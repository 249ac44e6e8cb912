// Reads each edit back from the result, as `convert` or `extract` would, and says what changed.

#include <inttypes.h>

#include "base/buffer.h"
#include "base/pool.h"
#include "base/text.h"
#include "job/pack/pack.h"
#include "tree/open.h"
#include "tree/path.h"

typedef struct reading {
    trw_task *task;
    const trw_pending *pending;
    const trowel *result;
    bool is_merged; // with other edits, or refreshed
    TRW_LIST(trowel_change) changes;
} reading;

static void add_change(reading *back, const char *origin, trowel_kind kind, const char *text,
                       double error)
{
    trw_task *task = back->task;
    const trw_pending *pending = back->pending;
    const char *path = trw_pack_path(task, pending->session, pending->node);
    if (pending->edit.kind == TRW_EDIT_NEW_PICTURE)
        path = trw_format_text(task, "%s/%s", path, pending->edit.picture.new_name);
    trw_append(task, &back->changes,
               (trowel_change){trw_printable(task, origin), trw_printable(task, path), kind,
                               trw_format_text(task, "%s", text), error});
}

// ---- Pictures ----

// Other edits may have changed what this one left alone.
static bool holds_changes(const trw_picture *old, const trw_picture *fitted,
                          const trw_picture *stored)
{
    bool has_old_size = trw_same_size(old, fitted);
    if (fitted->indices && (!stored->indices || stored->palette_size != fitted->palette_size ||
                            stored->palette_count != fitted->palette_count))
        return false;
    for (size_t i = 0; i < (size_t)fitted->palette_size * fitted->palette_count; i++) {
        if (!trw_looks_same(fitted->palettes[i], old->palettes[i]) &&
            !trw_looks_same(fitted->palettes[i], stored->palettes[i]))
            return false;
    }
    for (size_t i = 0; i < trw_pixel_count(fitted); i++) {
        bool is_lost =
            fitted->indices
                ? stored->indices[i] != fitted->indices[i] &&
                      (!has_old_size || old->indices[i] != fitted->indices[i])
                : !trw_looks_same(trw_color_at(stored, 0, i), fitted->colors[i]) &&
                      (!has_old_size || !trw_looks_same(old->colors[i], fitted->colors[i]));
        if (is_lost)
            return false;
    }
    return true;
}

static const char *describe_picture(trw_task *task, const trw_edit *edit, const trw_picture *stored,
                                    trw_fit_error error)
{
    const char *text =
        trw_format_text(task, "%" PRIu64 " pixel%s", error.changed, error.changed == 1 ? "" : "s");
    if (!trw_same_size(&edit->picture.old, stored))
        text =
            trw_format_text(task, "%s %" PRIu32 "x%" PRIu32,
                            edit->picture.new_name ? "new," : "now", stored->width, stored->height);
    return error.largest ? trw_format_text(task, "%s, off by %.1f of 255 on average and at most %u",
                                           text, error.mean, error.largest)
                         : text;
}

static void verify_picture(trw_task *task, reading *back, const trw_picture *stored)
{
    const trw_edit *edit = &back->pending->edit;
    const trw_edited_png *first = edit->picture.pngs.items;
    if (!trw_same_size(&first->picture, stored) ||
        (edit->picture.fitted && !edit->picture.is_lossy &&
         !holds_changes(&edit->picture.old, edit->picture.fitted, stored))) {
        trw_set_failure(task, TROWEL_REFUSED, "its pixels are not those of the edit");
        return;
    }
    for (const trw_edited_png *each = first; each < first + edit->picture.pngs.count; each++) {
        // A new picture is taken by its indices, and has no colours to compare.
        trw_fit_error error = edit->picture.new_name
                                  ? (trw_fit_error){0}
                                  : trw_measure_fit(&edit->picture.old, each, stored);
        add_change(back, each->origin, TROWEL_PICTURE, describe_picture(task, edit, stored, error),
                   error.mean);
    }
}

// ---- Models ----

static const char *describe_mesh(trw_task *task, const trw_mesh *old, const trw_mesh *stored,
                                 unsigned what)
{
    static const char *const kinds[] = {"positions", "normals", "UVs",
                                        "colours",   "weights", "morphs"};
    trw_buffer text = {.task = task};
    trw_put_format(&text, "mesh \"%s\"", old->name ? old->name : "");
    if (what & TRW_NEW_FACES)
        trw_put_format(&text, ", %zu triangles, from %zu", trw_triangle_count(stored),
                       trw_triangle_count(old));
    for (size_t i = 0; i < TRW_COUNT(kinds) && !(what & TRW_NEW_FACES); i++) {
        if (what >> i & 1)
            trw_put_format(&text, ", new %s", kinds[i]);
    }
    return trw_printable(task, trw_buffer_text(&text));
}

static bool have_same_name(const trw_mesh *a, const trw_mesh *b)
{
    return !a->name || !b->name || strcmp(a->name, b->name) == 0;
}

// A format may no longer list a mesh that was deleted.
static void verify_model(trw_task *task, reading *back, const trw_model *stored)
{
    static const trw_mesh deleted = {0};
    const trw_edit *edit = &back->pending->edit;
    size_t gone = 0;
    for (size_t m = 0; m < edit->model.fitted.meshes.count && trw_ok(task); m++) {
        const trw_mesh *wanted = &edit->model.fitted.meshes.items[m];
        const trw_mesh *mesh =
            m - gone < stored->meshes.count ? &stored->meshes.items[m - gone] : &deleted;
        if (edit->model.changes[m].what && wanted->primitives.count == 0 &&
            stored->meshes.count + gone < edit->model.fitted.meshes.count &&
            (mesh == &deleted || !have_same_name(mesh, wanted) || trw_triangle_count(mesh))) {
            mesh = &deleted;
            gone++;
        }
        if (edit->model.changes[m].what && trw_require_same_surface(task, wanted, mesh))
            add_change(back, edit->origin, TROWEL_MODEL,
                       describe_mesh(task, &edit->model.old.meshes.items[m], mesh,
                                     edit->model.changes[m].what),
                       0);
    }
}

// ---- Members ----

// A container may pad a member, and other edits may have gone into it.
static void verify_member(trw_task *task, reading *back, const trw_node *node)
{
    const trw_pending *pending = back->pending;
    const trw_source *wanted = pending->edit.member.bytes;
    const trw_source *stored = trw_node_bytes(task, node);
    if (stored && stored->size > wanted->size)
        stored = trw_slice(task, stored, 0, wanted->size);
    if (!stored || (!back->is_merged && !trw_same_bytes(task, stored, wanted))) {
        trw_set_failure(task, TROWEL_REFUSED, "its bytes are not those of the edit");
        return;
    }
    const char *text = trw_format_text(task, "%" PRIu64 " bytes", wanted->size);
    if (wanted->size != pending->node->size)
        text = trw_format_text(task, "%s, from %" PRIu64, text, pending->node->size);
    add_change(back, pending->edit.origin, TROWEL_FILE, text, 0);
}

static void verify(void *context, size_t index)
{
    reading *back = (reading *)context + index;
    const trw_pending *pending = back->pending;
    const trw_edit *edit = &pending->edit;
    trw_task task = trw_task_begin(back->task);
    const trw_node *node = trw_pack_counterpart(&task, back->result, pending->node);
    if (node && edit->kind == TRW_EDIT_NEW_PICTURE)
        node = trw_follow_path(&task, node, edit->picture.new_name);
    trw_asset asset = {0};
    if (node && edit->kind == TRW_EDIT_MEMBER)
        verify_member(&task, back, node);
    else if (node && trw_node_decode(&task, node, &asset) && asset.kind == TROWEL_PICTURE)
        verify_picture(&task, back, &asset.picture);
    else if (trw_ok(&task) && edit->kind == TRW_EDIT_MODEL && asset.kind == TROWEL_MODEL)
        verify_model(&task, back, &asset.model);
    else
        trw_set_failure(&task, TROWEL_REFUSED, "it is no longer there");
    if (!trw_ok(&task))
        trw_set_failure(back->task, task.status,
                        "%s cannot be read back from the result, so nothing is written: %s",
                        edit->origin, task.message);
    trw_copy_system_notes(back->task, &task);
    trw_task_end(&task);
}

static const trowel *result_for(trw_pack *job, const reading *earlier, size_t count,
                                const trowel *session)
{
    for (size_t i = count; i > 0; i--) {
        if (earlier[i - 1].pending->session == session)
            return earlier[i - 1].result;
    }
    return trw_pack_result(job, session);
}

bool trw_pack_verify(trw_pack *job)
{
    size_t count = job->edits.count;
    reading *items = trw_new(job->task, reading, count);
    for (size_t i = 0; items && i < count && trw_ok(job->task); i++) {
        items[i].pending = job->edits.items[i];
        items[i].is_merged =
            trw_map_get(&job->change_counts, trw_node_key(job->task, items[i].pending->node)) > 1;
        items[i].result = result_for(job, items, i, items[i].pending->session);
        items[i].task = items[i].result ? trw_pack_task(job, items[i].result) : NULL;
    }
    if (!items || !trw_ok(job->task))
        return false;
    trw_parallel_for(job->task->pool, count, verify, items);
    for (size_t i = 0; i < count; i++)
        trw_pack_report(job, items[i].task, items[i].pending->node);
    for (size_t i = 0; i < count && trw_pack_is_well(job); i++) {
        for (size_t k = 0; k < items[i].changes.count; k++)
            trw_tell(job->call, change, &items[i].changes.items[k]);
    }
    return trw_pack_is_well(job);
}
