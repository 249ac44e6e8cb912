#include "format/disc/disc_relist.h"

#include "base/path.h"
#include "format/disc/iso_record.h"
#include "format/disc/iso_relist.h"
#include "format/disc/shared_extents.h"
#include "format/disc/tree_changes.h"
#include "format/disc/udf_relist.h"
#include "tree/fill.h"

enum { SECTOR = TRW_CD_DATA_SIZE };

// The directories of one layer.
typedef struct volume_trees {
    trw_iso_trees iso;
    trw_iso_layout **layouts; // for each of those; two descriptors may have one tree
    trw_directory_trees all;
} volume_trees;

typedef struct relister {
    trw_task *task;
    trw_disc_writer disc;
    const trw_relisting *change;
    volume_trees layers[2];
    trw_range *places; // of the new files
} relister;

// The first of the descriptors that have this one's tree.
static size_t owner_of(const trw_iso_trees *trees, size_t number)
{
    size_t first = 0;
    while (trees->items[first].files.folders.items->sector !=
           trees->items[number].files.folders.items->sector)
        first++;
    return first;
}

static bool read_trees(relister *job, size_t layer)
{
    volume_trees *trees = &job->layers[layer];
    if (!trw_read_iso_trees(job->task, job->disc.track->data, &job->disc.disc->layers[layer], true,
                            &trees->iso))
        return false;
    if (trees->iso.count == 0)
        return trw_fail(job->task, TROWEL_BROKEN, "its volume descriptor is cut short");
    for (size_t i = 0; i < trees->iso.count; i++) {
        if (owner_of(&trees->iso, i) == i)
            trw_append(job->task, &trees->all, &trees->iso.items[i].files);
    }
    trw_udf *udf = &job->disc.directories.udf[layer];
    if (udf->data)
        trw_append(job->task, &trees->all, &udf->files);
    trees->layouts = trw_new(job->task, trw_iso_layout *, trees->iso.count);
    return trw_prepare_trees(job->task, &trees->all);
}

// ---- Members ----

// Or the old file would still be found in the sectors that no file owns.
static void clear_sectors(relister *job, const trw_entry *entry)
{
    const trw_disc_member *member = entry->data;
    trw_range whole = {entry->source, entry->offset, entry->size};
    for (size_t i = 0; i < TRW_MAX(member->extents.count, 1); i++) {
        trw_range extent = member->extents.count ? member->extents.items[i] : whole;
        trw_change_sectors(&job->disc.sectors, extent,
                           trw_filled_source(job->task, 0, extent.size));
    }
}

static bool remove_members(relister *job)
{
    const trw_file *file = job->disc.file;
    const trw_sharing *sharing = trw_find_sharing(job->task, file, &(trw_edits){0});
    for (size_t i = 0; sharing && i < file->entries.count && trw_ok(job->task); i++) {
        const trw_entry *entry = &file->entries.items[i];
        if (!job->change->is_removed[i])
            continue;
        const trw_directory_trees *trees = &job->layers[trw_layer_of(job->disc.disc, entry)].all;
        if (trw_remove_from_trees(job->task, trees, entry->id) && !sharing[i].twin &&
            !sharing[i].overlapped && !((const trw_disc_member *)entry->data)->is_audio)
            clear_sectors(job, entry);
        trw_prefix_failure(job->task, "%s", entry->name);
    }
    return trw_ok(job->task);
}

static bool list_new_members(relister *job)
{
    job->places = trw_new(job->task, trw_range, job->change->added.count);
    for (size_t i = 0; i < job->change->added.count && trw_ok(job->task); i++) {
        const trw_new_member *member = &job->change->added.items[i];
        size_t layer = job->disc.disc->layer_count > 1 && strchr(member->path, '/') &&
                       trw_path_lies_in(member->path, TRW_SECOND_LAYER_NAME);
        trw_add_to_trees(job->task, &job->layers[layer].all,
                         member->path + (layer ? sizeof TRW_SECOND_LAYER_NAME : 0),
                         &job->places[i]);
        trw_prefix_failure(job->task, "%s", member->origin);
    }
    return trw_ok(job->task);
}

static bool require_room(relister *job, const trw_edit *edit, const char *origin, uint64_t size)
{
    const char *obstacle = trw_obstacle_to_growth(&job->disc, edit->flags, size);
    return (!obstacle && edit->flags & TROWEL_GROW) ||
           trw_fail(job->task, TROWEL_REFUSED, "%s needs new sectors; %s", origin,
                    obstacle ? obstacle : "--grow adds them at the end of the disc");
}

static void place_new_members(relister *job, const trw_edit *edit)
{
    for (size_t i = 0; i < job->change->added.count; i++) {
        const trw_new_member *member = &job->change->added.items[i];
        uint64_t size = member->bytes->size;
        // An empty file's sector only has to be on the disc.
        job->places[i] =
            (trw_range){NULL, (size ? job->disc.end : job->disc.old_end - 1) * SECTOR, size};
        if (size > 0 && require_room(job, edit, member->origin, size))
            trw_add_sectors(&job->disc, member->bytes);
    }
}

// ---- Directories ----

static void lay_out(relister *job, size_t layer)
{
    volume_trees *trees = &job->layers[layer];
    for (size_t i = 0; i < trees->iso.count && trw_ok(job->task); i++) {
        size_t owner = owner_of(&trees->iso, i);
        trees->layouts[i] = owner < i
                                ? trees->layouts[owner]
                                : trw_lay_out_iso_tree(&job->disc, &job->disc.disc->layers[layer],
                                                       &trees->iso.items[i]);
    }
}

static void write_directories(relister *job, size_t layer)
{
    const volume_trees *trees = &job->layers[layer];
    for (size_t i = 0; i < trees->iso.count && trw_ok(job->task); i++) {
        if (owner_of(&trees->iso, i) == i)
            trw_write_iso_tree(trees->layouts[i]);
        trw_mend_iso_descriptor(trees->layouts[i], trees->iso.items[i].descriptor);
    }
    const trw_udf *udf = &job->disc.directories.udf[layer];
    if (udf->data && job->disc.end == job->disc.old_end) // growing has done it otherwise
        trw_udf_mend_totals(&job->disc.sectors, udf, 0);
}

// New directories come before the new files, for tools that read a disc from front to back.
bool trw_disc_relist(trw_task *task, const trw_file *file, const trw_edit *edit,
                     const trw_relisting *change, trw_disc_changes *changes)
{
    relister job = {task, .change = change};
    if (!trw_begin_disc_writer(task, file, changes, &job.disc) ||
        !trw_read_directories(&job.disc.directories))
        return false;
    job.disc.sectors.origin = edit->origin;
    size_t layer_count = job.disc.disc->layer_count;
    for (size_t i = 0; i < layer_count && read_trees(&job, i); i++)
        continue;
    if (!trw_ok(task) || !remove_members(&job) || !list_new_members(&job) ||
        (change->added.count > 0 && !require_room(&job, edit, change->added.items->origin, 0)))
        return false;
    for (size_t i = 0; i < layer_count; i++)
        lay_out(&job, i);
    place_new_members(&job, edit);
    for (size_t i = 0; i < layer_count && trw_ok(task); i++) {
        if (job.disc.directories.udf[i].data)
            trw_write_udf_tree(&job.disc, &job.disc.directories.udf[i]);
    }
    trw_finish_growing(&job.disc);
    for (size_t i = 0; i < layer_count; i++)
        write_directories(&job, i);
    return trw_ok(task) && trw_patch_images(&job.disc.sectors, changes->of_images);
}
