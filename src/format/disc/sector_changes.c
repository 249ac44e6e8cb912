#include "format/disc/sector_changes.h"

#include <inttypes.h>

#include "format/disc/new_sectors.h"

static const trw_data_track *track_of(const trw_track_table *tracks, size_t view)
{
    return view < TRW_DISC_VIEW_COUNT / 2 ? &tracks->first : &tracks->whole;
}

static const trw_source *source_of(const trw_track_table *tracks, size_t view)
{
    const trw_data_track *track = track_of(tracks, view);
    const trw_source *const views[] = {track->data, track->mode_2, track->raw};
    return views[view % TRW_COUNT(views)];
}

bool trw_change_sectors(trw_sector_changes *changes, trw_range place, const trw_source *content)
{
    size_t view = 0;
    while (view + 1 < TRW_DISC_VIEW_COUNT && source_of(changes->tracks, view) != place.source)
        view++;
    if (place.size == 0)
        return trw_ok(changes->task);
    if (!trw_fits(place.offset, place.size, place.source->size))
        return trw_fail(changes->task, TROWEL_BROKEN,
                        "the place of %s lies past the end; the image may be cut short",
                        changes->origin);
    return content &&
           trw_append(changes->task, &changes->of_views[view],
                      (trw_patch){changes->origin, place.offset, place.size, .content = content});
}

bool trw_change_data(trw_sector_changes *changes, uint64_t offset, const void *bytes, size_t size)
{
    trw_bytes copy = {trw_copy(changes->task, bytes, size), size};
    return trw_change_sectors(changes, (trw_range){changes->tracks->first.data, offset, size},
                              trw_memory_source(changes->task, copy));
}

// `patch` counts in the raw sectors of the whole disc. What falls in a gap has nowhere to go.
static void share_out(const trw_sector_changes *changes, trw_patch patch, trw_patches *of_images)
{
    uint64_t first = patch.offset / TRW_CD_RAW_SIZE;
    for (size_t i = 0; i < changes->tracks->others.count; i++) {
        const trw_placed_track *track = &changes->tracks->others.items[i];
        uint64_t end =
            TRW_MIN(first + patch.size / TRW_CD_RAW_SIZE, track->address + track->sector_count);
        for (uint64_t at = TRW_MAX(first, track->address), count; at < end; at += count) {
            count = track->step == TRW_CD_RAW_SIZE ? end - at : 1;
            uint64_t size = count * TRW_CD_RAW_SIZE;
            const trw_source *content =
                trw_slice(changes->task, patch.content, (at - first) * TRW_CD_RAW_SIZE, size);
            uint64_t offset = track->offset + (at - track->address) * track->step;
            trw_append(changes->task, &of_images[track->image],
                       (trw_patch){patch.origin, offset, size, .content = content});
        }
    }
}

static void patch_view(trw_sector_changes *changes, size_t number, trw_patches *of_images)
{
    trw_task *task = changes->task;
    const trw_data_track *track = track_of(changes->tracks, number);
    const trw_source *view = source_of(changes->tracks, number);
    trw_patches *patches = &changes->of_views[number];
    const trw_source *changed = trw_apply_patches(task, view, patches);
    size_t part = trw_track_part_size(track, view);
    for (size_t i = 0; changed && i < patches->count && trw_ok(task);) {
        const trw_patch *start = &patches->items[i];
        uint64_t first = start->offset / part;
        uint64_t end = first + 1;
        for (; i < patches->count && patches->items[i].offset / part < end; i++)
            end = trw_align_up(patches->items[i].offset + patches->items[i].size, part) / part;
        // A plain image may end within its last sector.
        uint64_t size = TRW_MIN(end * part, view->size) - first * part;
        const trw_source *sectors = trw_changed_sectors(
            task, track, view, trw_slice(task, changed, first * part, size), first, end - first);
        if (!sectors)
            return;
        trw_patch patch = {start->origin, track->start + first * track->layout->step, sectors->size,
                           .content = sectors};
        if (!trw_fits(patch.offset, patch.size, track->image->size))
            trw_set_failure(task, TROWEL_BROKEN, "the image is cut short in sector %" PRIu64,
                            end - 1);
        else if (track == &changes->tracks->first)
            trw_append(task, &of_images[changes->tracks->first_image], patch);
        else
            share_out(changes, patch, of_images);
    }
}

bool trw_patch_images(trw_sector_changes *changes, trw_patches *of_images)
{
    for (size_t view = 0; view < TRW_DISC_VIEW_COUNT; view++) {
        if (changes->of_views[view].count)
            patch_view(changes, view, of_images);
    }
    return trw_ok(changes->task);
}
