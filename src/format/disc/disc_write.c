// Members go back into a disc. Nothing moves, unless --grow sends a file to the end.
//
// Changes are gathered on the track's views, where those that share a sector merge. Then each run
// of changed sectors becomes one patch of the image.

#include <inttypes.h>

#include "format/disc/iso_record.h"
#include "format/disc/joliet.h"
#include "format/disc/new_sectors.h"
#include "tree/edit.h"

enum {
    SECTOR = TRW_CD_DATA_SIZE,
    RECORD_SECTOR_AT = 2,
    RECORD_SIZE_AT = 10,
    VOLUME_SIZE_AT = 80,
    MAX_CD_SECTORS = 100 * 60 * 75 - 150, // an address has two digits for its minutes
    VIEW_COUNT = 3,
};

typedef struct rebuilder {
    trw_task *task;
    const trw_file *file;
    const trw_disc *disc;
    const trw_source *views[VIEW_COUNT];
    trw_patches changes[VIEW_COUNT]; // of each view
    trw_patches *of_image;
    const trw_edit *edit; // the one in hand
    uint64_t end;         // the first sector past the image, as it has grown so far
    bool has_others;
    trw_other_directories others;
} rebuilder;

static const trw_source *zeros(trw_task *task, size_t size)
{
    static const uint8_t nothing[2 * SECTOR];
    return trw_memory_source(task, (trw_bytes){nothing, size});
}

static const trw_source *padded(trw_task *task, const trw_source *bytes, uint64_t size)
{
    const trw_source *padding = zeros(task, (size_t)(size - bytes->size));
    return padding
               ? trw_join(task, (trw_range[]){{bytes, 0, bytes->size}, {padding, 0, padding->size}},
                          2)
               : NULL;
}

// `place` lies in one of the views.
static bool put(rebuilder *job, trw_range place, const trw_source *content)
{
    size_t view = 0;
    while (view + 1 < VIEW_COUNT && job->views[view] != place.source)
        view++;
    if (place.size == 0)
        return trw_ok(job->task);
    if (!trw_fits(place.offset, place.size, place.source->size))
        return trw_fail(job->task, TROWEL_BROKEN,
                        "%s lies past the end; the image may be cut short", job->edit->entry->name);
    return content &&
           trw_append(job->task, &job->changes[view],
                      (trw_patch){job->edit->origin, place.offset, place.size, .content = content});
}

// ---- Directories ----

static void put_both(rebuilder *job, uint64_t offset, uint64_t value)
{
    uint8_t *field = trw_allocate(job->task, 8, 1);
    for (size_t i = 0; field && i < 4; i++)
        field[i] = field[7 - i] = (uint8_t)(value >> 8 * i);
    put(job, (trw_range){job->disc->track.data, offset, 8},
        trw_memory_source(job->task, (trw_bytes){field, 8}));
}

static const trw_volume *volume_of(const trw_disc *disc, uint64_t record)
{
    const trw_volume *last = &disc->layers[disc->layer_count - 1];
    return record / SECTOR >= last->descriptor ? last : disc->layers;
}

// A `sector` of 0 leaves the file where it is.
static void update_records(rebuilder *job, uint64_t sector)
{
    const trw_entry *entry = job->edit->entry;
    if (!job->has_others && !trw_find_other_directories(job->task, job->disc, &job->others))
        return;
    job->has_others = true;
    const uint64_t records[] = {
        entry->id,
        trw_map_get(&job->others.records, trw_extent_key(entry->offset / SECTOR, entry->size))};
    for (size_t i = 0; i < TRW_COUNT(records) && records[i] != TRW_ABSENT; i++) {
        put_both(job, records[i] + RECORD_SIZE_AT, job->edit->member.bytes->size);
        if (!sector)
            continue;
        put_both(job, records[i] + RECORD_SECTOR_AT,
                 sector - volume_of(job->disc, entry->id)->base);
        // The attribute sectors, which would come first, stay behind.
        put(job, (trw_range){job->disc->track.data, records[i] + 1, 1}, zeros(job->task, 1));
    }
    if (job->others.has_udf && !sector)
        trw_warn(job->task, "%s has a new size, which the disc's UDF directory will not follow",
                 entry->name);
}

// On a disc with two layers, the first one's size marks where the second begins.
static void update_volume_size(rebuilder *job)
{
    const trw_volume *volume = &job->disc->layers[job->disc->layer_count - 1];
    uint64_t count = TRW_MAX(job->end - volume->base, volume->sector_count);
    put_both(job, volume->descriptor * SECTOR + VOLUME_SIZE_AT, count);
    for (size_t i = 0; i < job->others.descriptors.count; i++)
        put_both(job, job->others.descriptors.items[i] * SECTOR + VOLUME_SIZE_AT, count);
}

// ---- Members ----

static uint64_t sectors_in_image(const trw_track *track)
{
    return trw_align_up(track->image->size - track->start, track->layout->step) /
           track->layout->step;
}

// Why no file can go to the end, or NULL.
static const char *obstacle_to_growth(const rebuilder *job, uint64_t count)
{
    const trw_track *track = &job->disc->track;
    const trw_writer *writer = job->file->format->writer;
    if (writer->rebuild && writer->plain_files && !(job->edit->flags & TROWEL_PATCH))
        return "a compressed image cannot grow";
    if (track->sector_count + 1 < sectors_in_image(track))
        return "other tracks follow in the same image, so it cannot grow";
    if (job->end + count > (track->layout->mode ? MAX_CD_SECTORS : UINT32_MAX))
        return "the disc has no addresses left to grow into";
    return job->edit->member.bytes->size > UINT32_MAX
               ? "a file on a disc must be smaller than 4 GiB"
               : NULL;
}

static bool append_to_image(rebuilder *job, const trw_source *content)
{
    return content && trw_append(job->task, job->of_image,
                                 (trw_patch){job->edit->origin, job->disc->track.image->size,
                                             .content = content});
}

static void move_to_end(rebuilder *job, uint64_t room)
{
    trw_task *task = job->task;
    const trw_track *track = &job->disc->track;
    const trw_edit *edit = job->edit;
    uint64_t count = trw_sectors_for(edit->member.bytes->size);
    const char *obstacle = obstacle_to_growth(job, count);
    if (obstacle || !(edit->flags & TROWEL_GROW)) {
        trw_set_failure(task, TROWEL_REFUSED,
                        "%s makes %s %" PRIu64 " bytes, and its place on the disc holds %" PRIu64
                        "; %s",
                        edit->origin, edit->entry->name, edit->member.bytes->size, room,
                        obstacle ? obstacle : "--grow moves it to the end");
        return;
    }
    if (job->end == sectors_in_image(track))
        append_to_image(job, zeros(task, (size_t)(track->start + job->end * track->layout->step -
                                                  track->image->size)));
    append_to_image(job, trw_track_reseal(task, track, track->data,
                                          padded(task, edit->member.bytes, count * SECTOR),
                                          job->end, count));
    update_records(job, job->end);
    trw_warn(task,
             "%s moves from sector %" PRIu64 " to %" PRIu64 "; a game that reads it from a fixed "
             "sector will not follow, and neither will a UDF directory",
             edit->entry->name, edit->entry->offset / SECTOR, job->end);
    job->end += count;
}

static void resize(rebuilder *job)
{
    const trw_entry *entry = job->edit->entry;
    const trw_source *bytes = job->edit->member.bytes;
    const trw_source *data = job->disc->track.data;
    uint64_t left = data->size - TRW_MIN(entry->offset, data->size);
    uint64_t room = TRW_MIN(trw_align_up(entry->size, SECTOR), left);
    if (bytes->size > room) {
        move_to_end(job, room);
        return;
    }
    uint64_t size = TRW_MIN(trw_align_up(bytes->size, SECTOR), room);
    put(job, (trw_range){data, entry->offset, size}, padded(job->task, bytes, size));
    update_records(job, 0);
}

static void put_member(rebuilder *job)
{
    const trw_entry *entry = job->edit->entry;
    const trw_source *bytes = job->edit->member.bytes;
    const trw_extents *extents = entry->data;
    if (bytes->size != entry->size && (extents || entry->format)) {
        trw_set_failure(
            job->task, TROWEL_REFUSED,
            "%s makes %s %" PRIu64 " bytes, and it must keep its %" PRIu64 ", because %s",
            job->edit->origin, entry->name, bytes->size, entry->size,
            entry->format ? "it is sound or video in whole sectors" : "it lies in pieces");
    } else if (bytes->size != entry->size) {
        resize(job);
    } else if (!extents) {
        put(job, (trw_range){entry->source, entry->offset, entry->size}, bytes);
    }
    for (uint64_t i = 0, done = 0; extents && i < extents->count && trw_ok(job->task); i++) {
        put(job, extents->items[i], trw_slice(job->task, bytes, done, extents->items[i].size));
        done += extents->items[i].size;
    }
}

// ---- From the views to the image ----

static void patch_sectors(rebuilder *job, const trw_source *view, trw_patches *changes)
{
    trw_task *task = job->task;
    const trw_track *track = &job->disc->track;
    const trw_source *changed = trw_apply_patches(task, view, changes);
    size_t part = trw_track_part_size(track, view);
    for (size_t i = 0; changed && i < changes->count && trw_ok(task);) {
        const trw_patch *start = &changes->items[i];
        uint64_t first = start->offset / part;
        uint64_t end = first + 1;
        for (; i < changes->count && changes->items[i].offset / part < end; i++)
            end = trw_align_up(changes->items[i].offset + changes->items[i].size, part) / part;
        // A plain image may end within its last sector.
        uint64_t size = TRW_MIN(end * part, view->size) - first * part;
        const trw_source *sectors = trw_track_reseal(
            task, track, view, trw_slice(task, changed, first * part, size), first, end - first);
        uint64_t offset = track->start + first * track->layout->step;
        if (sectors && !trw_fits(offset, sectors->size, track->image->size))
            trw_set_failure(task, TROWEL_BROKEN, "the image is cut short in sector %" PRIu64,
                            end - 1);
        else if (sectors)
            trw_append(task, job->of_image,
                       (trw_patch){start->origin, offset, sectors->size, .content = sectors});
    }
}

bool trw_disc_patch_image(trw_task *task, const trw_file *file, const trw_edits *edits,
                          trw_patches *patches)
{
    const trw_disc *disc = file->state;
    const trw_track *track = &disc->track;
    rebuilder job = {task,
                     file,
                     disc,
                     {track->data, track->mode_2, track->raw},
                     .of_image = patches,
                     .end = sectors_in_image(track)};
    for (size_t i = 0; i < edits->count && trw_ok(task); i++) {
        job.edit = edits->items[i];
        edits->items[i]->member.is_altered = job.edit->entry->source == track->mode_2;
        put_member(&job);
        if (task->status == TROWEL_REFUSED && i + 1 < edits->count)
            trw_report_and_continue(task); // so that one run names every file that does not fit
    }
    if (job.end > sectors_in_image(track))
        update_volume_size(&job);
    for (size_t view = 0; view < VIEW_COUNT; view++) {
        if (job.changes[view].count)
            patch_sectors(&job, job.views[view], &job.changes[view]);
    }
    return trw_ok(task);
}

bool trw_disc_rebuild(trw_task *task, const trw_file *file, const trw_edits *edits)
{
    const trw_disc *disc = file->state;
    trw_patches patches = {0};
    bool is_patched = trw_disc_patch_image(task, file, edits, &patches);
    for (size_t i = 0; is_patched && i < patches.count; i++)
        trw_splice(task, edits->items[0], disc->image, patches.items[i].offset,
                   patches.items[i].size, patches.items[i].content);
    return trw_ok(task);
}
