// trowel_convert: every picture as PNG and every model as GLB.

#include "job/convert.h"

#include "base/text.h"
#include "job/encode.h"
#include "job/gallery.h"
#include "job/names.h"
#include "job/rerun.h"
#include "job/tmx.h"
#include "job/walk.h"
#include "job/work_folder.h"
#include "tree/open.h"

typedef struct conversion {
    trw_work_folder work;
    trw_rerun rerun;
    atomic_bool has_met_a_part;
} conversion;

// Every output goes through here. NULL passes on a failure.
static void write_output(trw_task *task, conversion *job, const trw_named_node *asset,
                         const char *name, const trw_source *content, trw_figures figures)
{
    enum { PNG_SIZE_AT = 16 };
    uint8_t size[8];
    if (content && trw_has_extension(name, "png") &&
        trw_source_read(task, content, PNG_SIZE_AT, size, sizeof size))
        figures = (trw_figures){trw_be32(size), .height = trw_be32(size + 4)};
    trw_count_output(&job->rerun, asset->node,
                     trw_work_write(task, &job->work, asset, name, content, &figures));
}

static void write_every_palette(trw_task *task, conversion *job, const trw_named_node *picture)
{
    trw_asset asset;
    if (!trw_node_decode(task, picture->node, &asset))
        return;
    for (uint32_t i = 0; i < TRW_MAX(asset.picture.palette_count, 1) && trw_ok(task); i++) {
        trw_task scratch = trw_task_begin(task);
        write_output(&scratch, job, picture, trw_output_name(&scratch, picture, i),
                     trw_encode_palette(&scratch, picture->node, &asset, i), (trw_figures){0});
        trw_task_join(task, &scratch);
    }
}

static void write_asset(trw_task *task, conversion *job, const trw_named_node *asset)
{
    if (asset->node->kind == TROWEL_PICTURE && task->options->all_palettes) {
        write_every_palette(task, job, asset);
    } else {
        trw_figures figures = {0};
        const trw_source *content =
            trw_encode_with_figures(task, job->work.folder.call->session, asset->node, &figures);
        write_output(task, job, asset, trw_output_name(task, asset, 0), content, figures);
    }
    if (trw_has_tmx(task, asset->node))
        write_output(task, job, asset, trw_tmx_name(task, asset), trw_encode_tmx(task, asset->node),
                     (trw_figures){0});
}

// NULL for a file that has members or assets, or that goes into another's.
static const char *why_it_gives_nothing(trw_task *task, const trw_visit *visit,
                                        const trw_file *file)
{
    const trw_node *node = visit->named.node;
    if (node->kind != TROWEL_FILE || (node->owner && visit->depth > 0) ||
        (file && file->entries.count))
        return NULL;
    if (!file)
        return node->size ? "it is of no known format, and --no-scan was given" : "it is empty";
    if (file->opening->notes)
        return file->opening->notes->text;
    if (file->format->role == TRW_PART)
        return NULL;
    return node->format
               ? trw_format_text(task, "it holds no picture or model (%s)", file->format->name)
               : "it is of no known format, and a scan found nothing";
}

static unsigned visit_node(trw_task *task, const trw_walk *walk, const trw_visit *visit)
{
    conversion *job = walk->context;
    if (trw_pass_over(task, &job->rerun, visit))
        return 0;
    const trw_file *file = NULL;
    unsigned wanted = trw_seek_assets(task, visit, &file);
    trw_take_in_hand(task, &job->rerun, visit, file);
    if (file && file->format->role == TRW_PART)
        job->has_met_a_part = true;
    if (!visit->is_selected)
        return wanted;
    if (trw_is_asset(visit->named.node))
        write_asset(task, job, &visit->named);
    const char *reason = trw_ok(task) ? why_it_gives_nothing(task, visit, file) : task->message;
    if (reason)
        trw_work_skip(task, &job->work, visit->named.path, reason);
    trw_count_remarks(&job->rerun, task, visit);
    return wanted;
}

static void leave_node(const trw_walk *walk, const trw_node *node)
{
    trw_leave_node(&((conversion *)walk->context)->rerun, node);
}

static bool makes_folder(trw_task *task, const trw_node *input)
{
    bool is_single =
        input->kind == TROWEL_FILE && trw_node_children(task, input).count && trw_only_asset(input);
    trw_clear_failure(task);
    return !is_single;
}

static void say_nothing_was_found(trw_task *task)
{
    const char *advice =
        "; if the game has a compression of its own, try a RAM dump or a PCSX2 save state";
    if (task->options->only.count)
        advice = " that --only selects; `trowel ls -R` lists the paths";
    else if (task->options->no_scan)
        advice = " in files of a known format";
    trw_set_failure(task, TROWEL_NOT_FOUND, "no picture or model was found%s", advice);
}

trowel_status trowel_convert(trowel *session, const char *folder, const trowel_listener *listener)
{
    trw_call call = trw_call_begin(session, listener);
    trw_task task = trw_call_task(&call);
    conversion job = {0};
    if (trw_work_open(&task, &job.work, &call, folder, makes_folder) &&
        trw_rerun_begin(&task, &job.rerun, &job.work)) {
        trw_walk walk = {&call,
                         visit_node,
                         &job,
                         .obeys_only = true,
                         .left_out = job.work.folder.identity,
                         .leave = leave_node};
        trw_walk_from(&walk, job.work.inputs);
        trw_rerun_end(&task, &job.rerun);
        trw_work_close(&job.work);
        trw_write_gallery(&task, &job.work);
        if (job.work.folder.count == 0 && call.status == TROWEL_OK && !job.has_met_a_part)
            say_nothing_was_found(&task);
    }
    return trw_call_end_task(&call, &task, "");
}

trowel_status trw_convert_to_listener(trowel *session, const char *path, trw_shard shard,
                                      const trowel_listener *listener)
{
    trw_call call = trw_call_begin(session, listener);
    trw_task task = trw_call_task(&call);
    conversion job = {0};
    if (trw_work_open_for_listener(&task, &job.work, &call, path)) {
        trw_walk_from(&(trw_walk){&call, visit_node, &job, .obeys_only = true, .shard = shard},
                      job.work.inputs);
        trw_write_gallery(&task, &job.work);
        trw_work_close(&job.work);
    }
    return trw_call_end_task(&call, &task, path);
}
