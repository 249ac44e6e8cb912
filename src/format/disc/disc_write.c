#include "format/disc/disc_write.h"

#include <inttypes.h>

#include "format/disc/iso_record.h"
#include "format/disc/shared_extents.h"
#include "tree/fill.h"

enum { SECTOR = TRW_CD_DATA_SIZE };

typedef struct member_writer {
    trw_task *task;
    trw_disc_writer disc;
    const trw_sharing *sharing; // of each entry
    uint64_t *new_sectors;      // likewise, once its edit is stored
} member_writer;

static size_t number_of(const member_writer *writer, const trw_entry *entry)
{
    return (size_t)(entry - writer->disc.file->entries.items);
}

static void shift_later_tracks(member_writer *writer)
{
    uint64_t growth = writer->disc.end - writer->disc.old_end;
    for (size_t i = 0; i < writer->disc.file->entries.count && trw_ok(writer->task); i++) {
        const trw_entry *entry = &writer->disc.file->entries.items[i];
        const trw_disc_member *member = entry->data;
        // Those before the data track have wrapped.
        if (member->size && member->sector >= writer->disc.old_end &&
            member->sector <= UINT32_MAX && !writer->new_sectors[i])
            trw_place_member(&writer->disc.directories, entry, member->sector + growth,
                             member->size, TRW_RECORDS_OF_EXTENT);
    }
}

// The sectors that a file has, as far as the image goes.
static trw_range sectors_of(const trw_entry *entry)
{
    uint64_t left = entry->source->size - TRW_MIN(entry->offset, entry->source->size);
    return (trw_range){entry->source, entry->offset,
                       TRW_MIN(trw_align_up(entry->size, SECTOR), left)};
}

static void place(member_writer *writer, const trw_edit *edit, uint64_t sector,
                  trw_records_to_place which)
{
    writer->new_sectors[number_of(writer, edit->entry)] = sector;
    trw_place_member(&writer->disc.directories, edit->entry, sector,
                     (uint32_t)edit->member.bytes->size, which);
}

// `why` says why it cannot stay. Sectors that no file has any more are cleared, or the old file
// would still be found in them.
static void move_to_end(member_writer *writer, const trw_edit *edit, const char *why)
{
    trw_task *task = writer->task;
    const trw_entry *entry = edit->entry;
    const trw_disc_member *member = entry->data;
    const trw_sharing *sharing = &writer->sharing[number_of(writer, entry)];
    const char *obstacle = entry->format ? "sound or video cannot move"
                                         : trw_obstacle_to_growth(&writer->disc, edit->flags,
                                                                  edit->member.bytes->size);
    if (obstacle || !(edit->flags & TROWEL_GROW)) {
        trw_set_failure(task, TROWEL_REFUSED, "%s %s; %s", edit->origin, why,
                        obstacle ? obstacle : "--grow moves it to the end");
        return;
    }
    bool leaves_twin = sharing->twin && !sharing->twins_agree;
    trw_range old = sectors_of(entry);
    if (!leaves_twin && !sharing->overlapped)
        trw_change_sectors(&writer->disc.sectors, old, trw_filled_source(task, 0, old.size));
    place(writer, edit, writer->disc.end, leaves_twin ? TRW_OWN_RECORDS : TRW_RECORDS_OF_EXTENT);
    if (entry->size)
        trw_warn(task,
                 "%s moves from sector %" PRIu64 " to %" PRIu64
                 "; a game that reads it from a fixed sector will not follow",
                 entry->name, writer->disc.track->address + member->sector,
                 writer->disc.track->address + writer->disc.end);
    trw_add_sectors(&writer->disc, edit->member.bytes);
}

static void resize(member_writer *writer, const trw_edit *edit)
{
    const trw_entry *entry = edit->entry;
    const trw_disc_member *member = entry->data;
    const trw_source *bytes = edit->member.bytes;
    const trw_sharing *sharing = &writer->sharing[number_of(writer, entry)];
    trw_range room = sectors_of(entry);
    if (sharing->twin && sharing->first != edit) {
        uint64_t sector = writer->new_sectors[number_of(writer, sharing->first->entry)];
        if (sector)
            place(writer, edit, sector, TRW_ONLY_ISO_RECORD);
    } else if (bytes->size > room.size) {
        move_to_end(writer, edit,
                    trw_format_text(writer->task,
                                    "makes %s %" PRIu64
                                    " bytes, and its place on the disc holds %" PRIu64,
                                    entry->name, bytes->size, room.size));
    } else if (sharing->overlapped) {
        move_to_end(writer, edit,
                    trw_format_text(writer->task, "changes the size of %s, which overlaps %s",
                                    entry->name, sharing->overlapped->name));
    } else {
        trw_change_sectors(&writer->disc.sectors, room,
                           trw_padded_source(writer->task, bytes, room.size));
        place(writer, edit, member->sector, TRW_RECORDS_OF_EXTENT);
    }
}

static void overwrite(member_writer *writer, const trw_edit *edit)
{
    const trw_entry *entry = edit->entry;
    const trw_disc_member *member = entry->data;
    const trw_entry *overlapped = writer->sharing[number_of(writer, entry)].overlapped;
    if (overlapped && !trw_keeps_member(writer->task, edit))
        trw_warn(writer->task, "%s overlaps %s on the disc, which may change with it", entry->name,
                 overlapped->name);
    if (member->extents.count == 0)
        trw_change_sectors(&writer->disc.sectors,
                           (trw_range){entry->source, entry->offset, entry->size},
                           edit->member.bytes);
    for (uint64_t i = 0, done = 0; i < member->extents.count && trw_ok(writer->task); i++) {
        trw_range extent = member->extents.items[i];
        trw_change_sectors(&writer->disc.sectors, extent,
                           trw_slice(writer->task, edit->member.bytes, done, extent.size));
        done += extent.size;
    }
}

static void put_member(member_writer *writer, trw_edit *edit)
{
    const trw_entry *entry = edit->entry;
    const trw_disc_member *member = entry->data;
    const trw_sharing *sharing = &writer->sharing[number_of(writer, entry)];
    uint64_t size = edit->member.bytes->size;
    writer->disc.sectors.origin = edit->origin;
    edit->member.is_altered = entry->format && !member->is_audio; // it gets new checksums
    if (size != entry->size && (member->extents.count || entry->format)) {
        trw_set_failure(
            writer->task, TROWEL_REFUSED,
            "%s makes %s %" PRIu64 " bytes, and it must keep its %" PRIu64 ", because %s",
            edit->origin, entry->name, size, entry->size,
            entry->format ? "it is sound or video in whole sectors" : "it lies in pieces");
    } else if (sharing->twin && !sharing->twins_agree) {
        if (!trw_keeps_member(writer->task, edit))
            move_to_end(writer, edit,
                        trw_format_text(writer->task,
                                        "changes %s, which shares its sectors with %s. Make the "
                                        "same edit to both, or part them",
                                        entry->name, sharing->twin->name));
    } else if (size != entry->size) {
        resize(writer, edit);
    } else {
        overwrite(writer, edit);
    }
}

bool trw_disc_write(trw_task *task, const trw_file *file, const trw_edits *edits,
                    trw_disc_changes *changes)
{
    member_writer writer = {task, .sharing = trw_find_sharing(task, file, edits),
                            trw_new(task, uint64_t, file->entries.count)};
    if (!trw_begin_disc_writer(task, file, changes, &writer.disc))
        return false;
    for (size_t i = 0; i < edits->count && trw_ok(task); i++) {
        put_member(&writer, edits->items[i]);
        if (task->status == TROWEL_REFUSED && i + 1 < edits->count)
            trw_report_and_continue(task); // so that one run names every file that does not fit
    }
    trw_finish_growing(&writer.disc);
    if (writer.disc.end > writer.disc.old_end && trw_has_later_tracks(&writer.disc))
        shift_later_tracks(&writer);
    return trw_ok(task) && trw_patch_images(&writer.disc.sectors, changes->of_images);
}
