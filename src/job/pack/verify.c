// Reads each edit back from the result, as `convert` or `extract` would, and says what changed.

#include <inttypes.h>

#include "base/buffer.h"
#include "base/pool.h"
#include "base/text.h"
#include "job/pack/model.h"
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
    trw_change_lines lines = {0};
    bool is_there = true;
    if (node && edit->kind == TRW_EDIT_MEMBER)
        verify_member(&task, back, node);
    else if (node && trw_node_decode(&task, node, &asset) && asset.kind == TROWEL_PICTURE)
        is_there = trw_verify_picture(&task, edit, &asset.picture, &lines);
    else if (trw_ok(&task) && edit->kind == TRW_EDIT_MODEL && asset.kind == TROWEL_MODEL)
        is_there = trw_verify_model(&task, edit, &asset.model, &lines);
    else
        trw_set_failure(&task, TROWEL_REFUSED, "it is no longer there");
    for (size_t i = 0; is_there && i < lines.count; i++)
        add_change(back, lines.items[i].file, asset.kind,
                   edit->note ? trw_format_text(&task, "%s; %s", lines.items[i].text, edit->note)
                              : lines.items[i].text,
                   lines.items[i].error);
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
