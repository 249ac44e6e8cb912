#include "format/disc/disc_write.h"

#include <inttypes.h>

#include "format/disc/directory_write.h"
#include "format/disc/iso_record.h"
#include "format/disc/new_sectors.h"
#include "format/disc/shared_extents.h"
#include "tree/fill.h"

enum {
    SECTOR = TRW_CD_DATA_SIZE,
    MAX_CD_SECTORS = 100 * 60 * 75 - 2 * TRW_CD_GAP, // an address has two digits for its minutes
};

typedef struct disc_writer {
    trw_task *task;
    const trw_file *file;
    const trw_disc *disc;
    const trw_data_track *track;
    trw_sector_changes sectors;
    trw_directory_writer directories;
    const trw_sharing *sharing; // of each entry
    uint64_t *new_sectors;      // likewise, once its edit is stored
    trw_disc_changes *out;

    // Of the data track
    uint64_t old_end;
    uint64_t end;
} disc_writer;

static size_t number_of(const disc_writer *writer, const trw_entry *entry)
{
    return (size_t)(entry - writer->file->entries.items);
}

// ---- Growing ----

static bool is_followed(const disc_writer *writer)
{
    return writer->disc->tracks->has_later_track || writer->disc->lists_audio;
}

// Without a sheet, nothing says where the data track ends. Audio sectors have no sync.
static bool holds_unlisted_audio(const disc_writer *writer)
{
    const trw_data_track *track = writer->track;
    for (size_t i = 0; i < writer->file->entries.count && writer->disc->lists_audio; i++) {
        const trw_entry *entry = &writer->file->entries.items[i];
        if (entry->source == track->raw && ((const trw_disc_member *)entry->data)->is_audio)
            return true;
    }
    uint8_t sector[TRW_CD_RAW_SIZE];
    return track->raw && !writer->disc->tracks->sheet &&
           trw_source_read(writer->task, track->raw, (track->sector_count - 1) * sizeof sector,
                           sector, sizeof sector) &&
           !trw_cd_has_sync(sector);
}

// Why the file cannot go to the end, or NULL.
static const char *obstacle_to_growth(const disc_writer *writer, const trw_edit *edit)
{
    const trw_writer *hooks = writer->file->format->writer;
    uint64_t size = edit->member.bytes->size;
    if (hooks->rebuild && hooks->plain_files && !(edit->flags & TROWEL_PATCH))
        return "a compressed image cannot grow";
    if (writer->disc->tracks->has_later_data)
        return "another data track follows, so the disc cannot grow";
    if (writer->end == writer->old_end && holds_unlisted_audio(writer))
        return "audio follows in the same image, which can grow only if you pack a cue sheet that "
               "lists its tracks";
    if (writer->track->address + writer->end + trw_sectors_for(size) >
        (writer->track->layout->mode ? MAX_CD_SECTORS : UINT32_MAX - 2 * TRW_CD_GAP))
        return "the disc has no addresses left to grow into";
    return size > UINT32_MAX ? "a file on a disc must be smaller than 4 GiB" : NULL;
}

static void insert(disc_writer *writer, uint64_t offset, const trw_source *content)
{
    if (content && content->size)
        trw_append(writer->task, &writer->out->of_images[writer->disc->tracks->first_image],
                   (trw_patch){writer->sectors.origin, offset, .content = content});
}

static void add_sectors(disc_writer *writer, const trw_source *data)
{
    const trw_data_track *track = writer->track;
    uint64_t wanted = track->start + writer->old_end * track->layout->step;
    uint64_t offset = TRW_MIN(wanted, track->image->size);
    if (writer->end == writer->old_end) // the image may end within its last sector
        insert(writer, offset, trw_filled_source(writer->task, 0, wanted - offset));
    insert(writer, offset, trw_added_sectors(writer->task, track, data, writer->end));
    writer->end += data ? trw_sectors_for(data->size) : 0;
}

static void shift_later_tracks(disc_writer *writer)
{
    uint64_t growth = writer->end - writer->old_end;
    for (size_t i = 0; i < writer->file->entries.count && trw_ok(writer->task); i++) {
        const trw_entry *entry = &writer->file->entries.items[i];
        const trw_disc_member *member = entry->data;
        // Those before the data track have wrapped.
        if (member->size && member->sector >= writer->old_end && member->sector <= UINT32_MAX &&
            !writer->new_sectors[i])
            trw_place_member(&writer->directories, entry, member->sector + growth, member->size,
                             TRW_RECORDS_OF_EXTENT);
    }
    const trw_cue_sheet *sheet = writer->disc->tracks->sheet;
    for (size_t i = 0; sheet && i < sheet->indices.count; i++) {
        const trw_cue_index *index = &sheet->indices.items[i];
        if (index->file == sheet->data_track->file &&
            &sheet->tracks.items[index->track] > sheet->data_track)
            trw_append(writer->task, &writer->out->of_sheet,
                       trw_cue_patch(writer->task, index->span,
                                     trw_cue_time(writer->task, index->time + growth)));
    }
}

static void finish_growing(disc_writer *writer)
{
    // A drive overshoots when it seeks, and a console gives up if that is past the disc's end.
    if (writer->disc->is_cd && !is_followed(writer))
        add_sectors(writer, trw_filled_source(writer->task, 0, (uint64_t)TRW_CD_GAP * SECTOR));
    uint64_t files_end = writer->end;
    const trw_udf *udf = trw_last_udf(&writer->directories);
    if (udf)
        add_sectors(writer, trw_udf_anchor(writer->task, udf, writer->end));
    trw_grow_volume(&writer->directories, writer->old_end, files_end, writer->end);
    if (is_followed(writer))
        shift_later_tracks(writer);
    if (writer->disc->tracks->has_later_track && !writer->disc->lists_audio)
        trw_warn(writer->task,
                 "the audio tracks start %" PRIu64 " sectors later; a game that plays "
                 "them from fixed sectors will not follow",
                 writer->end - writer->old_end);
}

// ---- Members ----

// The sectors that a file has, as far as the image goes.
static trw_range sectors_of(const trw_entry *entry)
{
    uint64_t left = entry->source->size - TRW_MIN(entry->offset, entry->source->size);
    return (trw_range){entry->source, entry->offset,
                       TRW_MIN(trw_align_up(entry->size, SECTOR), left)};
}

static void place(disc_writer *writer, const trw_edit *edit, uint64_t sector,
                  trw_records_to_place which)
{
    writer->new_sectors[number_of(writer, edit->entry)] = sector;
    trw_place_member(&writer->directories, edit->entry, sector, (uint32_t)edit->member.bytes->size,
                     which);
}

// `why` says why it cannot stay. Sectors that no file has any more are cleared, or the old file
// would still be found in them.
static void move_to_end(disc_writer *writer, const trw_edit *edit, const char *why)
{
    trw_task *task = writer->task;
    const trw_entry *entry = edit->entry;
    const trw_disc_member *member = entry->data;
    const trw_sharing *sharing = &writer->sharing[number_of(writer, entry)];
    const char *obstacle =
        entry->format ? "sound or video cannot move" : obstacle_to_growth(writer, edit);
    if (obstacle || !(edit->flags & TROWEL_GROW)) {
        trw_set_failure(task, TROWEL_REFUSED, "%s %s; %s", edit->origin, why,
                        obstacle ? obstacle : "--grow moves it to the end");
        return;
    }
    bool leaves_twin = sharing->twin && !sharing->twins_agree;
    trw_range old = sectors_of(entry);
    if (!leaves_twin && !sharing->overlapped)
        trw_change_sectors(&writer->sectors, old, trw_filled_source(task, 0, old.size));
    place(writer, edit, writer->end, leaves_twin ? TRW_OWN_RECORDS : TRW_RECORDS_OF_EXTENT);
    if (entry->size)
        trw_warn(task,
                 "%s moves from sector %" PRIu64 " to %" PRIu64
                 "; a game that reads it from a fixed sector will not follow",
                 entry->name, writer->track->address + member->sector,
                 writer->track->address + writer->end);
    add_sectors(writer, edit->member.bytes);
}

static void resize(disc_writer *writer, const trw_edit *edit)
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
        trw_change_sectors(&writer->sectors, room,
                           trw_padded_source(writer->task, bytes, room.size));
        place(writer, edit, member->sector, TRW_RECORDS_OF_EXTENT);
    }
}

static void overwrite(disc_writer *writer, const trw_edit *edit)
{
    const trw_entry *entry = edit->entry;
    const trw_disc_member *member = entry->data;
    const trw_entry *overlapped = writer->sharing[number_of(writer, entry)].overlapped;
    if (overlapped && !trw_keeps_member(writer->task, edit))
        trw_warn(writer->task, "%s overlaps %s on the disc, which may change with it", entry->name,
                 overlapped->name);
    if (member->extents.count == 0)
        trw_change_sectors(&writer->sectors, (trw_range){entry->source, entry->offset, entry->size},
                           edit->member.bytes);
    for (uint64_t i = 0, done = 0; i < member->extents.count && trw_ok(writer->task); i++) {
        trw_range extent = member->extents.items[i];
        trw_change_sectors(&writer->sectors, extent,
                           trw_slice(writer->task, edit->member.bytes, done, extent.size));
        done += extent.size;
    }
}

static void put_member(disc_writer *writer, trw_edit *edit)
{
    const trw_entry *entry = edit->entry;
    const trw_disc_member *member = entry->data;
    const trw_sharing *sharing = &writer->sharing[number_of(writer, entry)];
    uint64_t size = edit->member.bytes->size;
    writer->sectors.origin = edit->origin;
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
    const trw_disc *disc = file->state;
    const trw_data_track *track = &disc->tracks->first;
    *changes =
        (trw_disc_changes){.of_images = trw_new(task, trw_patches, disc->tracks->image_count)};
    size_t step = track->layout->step;
    uint64_t end = disc->tracks->shares_image
                       ? track->sector_count
                       : trw_align_up(track->image->size - track->start, step) / step;
    disc_writer writer = {task,
                          file,
                          disc,
                          track,
                          {task, .tracks = disc->tracks},
                          {&writer.sectors, .disc = disc},
                          trw_find_sharing(task, file, edits),
                          trw_new(task, uint64_t, file->entries.count),
                          changes,
                          end,
                          end};
    for (size_t i = 0; i < edits->count && trw_ok(task); i++) {
        put_member(&writer, edits->items[i]);
        if (task->status == TROWEL_REFUSED && i + 1 < edits->count)
            trw_report_and_continue(task); // so that one run names every file that does not fit
    }
    if (trw_ok(task) && writer.end > writer.old_end)
        finish_growing(&writer);
    return trw_ok(task) && trw_patch_images(&writer.sectors, changes->of_images);
}
