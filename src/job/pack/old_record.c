#include "job/pack/old_record.h"

#include "base/text.h"
#include "job/encode.h"
#include "job/names.h"
#include "job/pack/load.h"
#include "job/pack/trees.h"

static bool gives_recorded_png(trw_task *task, const trw_pack *job, const trw_recorded *recorded,
                               const trw_picture *picture, uint32_t palette)
{
    trowel_options options = *task->options;
    options.opaque = job->record.runs.items[recorded->run].options.opaque;
    options.small = job->record.runs.items[recorded->run].options.small;
    trw_task again = trw_task_begin(task);
    again.options = &options;
    trw_bytes png;
    bool is_same = trw_encode_picture(&again, picture, palette, &png) &&
                   trw_hash(png.data, png.size) == recorded->hash;
    trw_task_abandon(task, &again);
    return is_same;
}

static bool differs_mostly(const trw_picture *old, const trw_edited_png *png)
{
    size_t count = 0;
    for (size_t i = 0; i < trw_pixel_count(old); i++)
        count += trw_changes_pixel(old, png, i);
    return count > trw_pixel_count(old) / 2;
}

static trw_reconversion reconvert_in(trw_task *task, const trw_pack *job, const trowel *session,
                                     const trw_user_file *file, bool is_opaque)
{
    trw_output_match found = trw_asset_for_output(task, session, file->recorded->file);
    trw_asset old;
    if (!found.asset || !trw_decode_quietly(task, found.asset, &old) ||
        found.palette >= TRW_MAX(old.picture.palette_count, 1))
        return TRW_NOT_RECONVERTED;
    trw_pack_forget(task, found.asset);
    if (gives_recorded_png(task, job, file->recorded, &old.picture, found.palette))
        return TRW_SAME_PNG;
    trw_picture_edit edit = {.old = old.picture};
    trw_picture_file png = {file->origin, file->bytes, found.palette, .is_opaque = is_opaque};
    if (!trw_compare_picture(task, &edit, &png))
        return TRW_NOT_RECONVERTED;
    if (edit.pngs.count == 0)
        return TRW_ONLY_SAME_PIXELS;
    return differs_mostly(&edit.old, edit.pngs.items) ? TRW_MOST_PIXELS_DIFFER
                                                      : TRW_SOME_PIXELS_DIFFER;
}

// What cannot be read here is reported when it is compared, if it is an edit.
static void reconvert(trw_task *task, trw_pack *job, trw_user_file *file)
{
    const trw_recorded *recorded = file->recorded;
    if (!recorded || recorded->origin.path || !file->bytes ||
        !trw_has_extension(recorded->file, "png") ||
        !trw_disk_input_of(task, job->call->session, recorded->source))
        return;
    trowel_options options = trw_pack_options(job, recorded);
    const trowel *session = trw_pack_session_for(task, job, &options);
    if (!session)
        return;
    trw_task attempt = trw_task_begin(&session->task);
    file->reconversion = reconvert_in(&attempt, job, session, file, options.opaque);
    trw_task_abandon(task, &attempt);
}

bool trw_find_foreign_pictures(trw_pack *job)
{
    if (!trw_for_each_user_file(job, reconvert))
        return false;
    // Another version of the compressor gives other bytes for the same pixels. Then the hash says
    // nothing of an edited picture.
    bool is_seen[TRW_RECONVERSION_COUNT] = {0};
    for (size_t i = 0; i < job->user_files.count; i++) {
        const trw_user_file *file = &job->user_files.items[i];
        is_seen[file->reconversion] |= file->is_untouched || file->reconversion == TRW_SAME_PNG;
    }
    for (size_t i = 0; i < job->user_files.count; i++) {
        trw_user_file *file = &job->user_files.items[i];
        bool hash_tells = !is_seen[TRW_ONLY_SAME_PIXELS] &&
                          (is_seen[TRW_SAME_PNG] || file->reconversion == TRW_MOST_PIXELS_DIFFER);
        if (file->reconversion >= TRW_SOME_PIXELS_DIFFER)
            file->is_foreign = file->is_untouched || hash_tells;
    }
    return true;
}
