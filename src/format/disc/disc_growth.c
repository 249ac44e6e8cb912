#include "format/disc/disc_growth.h"

#include <inttypes.h>

#include "format/disc/iso_record.h"
#include "format/disc/new_sectors.h"
#include "tree/fill.h"

enum {
    SECTOR = TRW_CD_DATA_SIZE,
    MAX_CD_SECTORS = 100 * 60 * 75 - 2 * TRW_CD_GAP, // an address has two digits for its minutes
};

bool trw_begin_disc_writer(trw_task *task, const trw_file *file, trw_disc_changes *changes,
                           trw_disc_writer *writer)
{
    const trw_disc *disc = file->state;
    const trw_data_track *track = &disc->tracks->first;
    *changes =
        (trw_disc_changes){.of_images = trw_new(task, trw_patches, disc->tracks->image_count)};
    size_t step = track->layout->step;
    uint64_t end = disc->tracks->shares_image
                       ? track->sector_count
                       : trw_align_up(track->image->size - track->start, step) / step;
    *writer = (trw_disc_writer){task,
                                file,
                                disc,
                                track,
                                {task, .tracks = disc->tracks},
                                {&writer->sectors, .disc = disc},
                                changes,
                                end,
                                end};
    return trw_ok(task);
}

bool trw_has_later_tracks(const trw_disc_writer *writer)
{
    return writer->disc->tracks->has_later_track || writer->disc->lists_audio;
}

// Without a sheet, nothing says where the data track ends. Audio sectors have no sync.
static bool holds_unlisted_audio(const trw_disc_writer *writer)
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

const char *trw_obstacle_to_growth(const trw_disc_writer *writer, unsigned flags, uint64_t size)
{
    const trw_writer *hooks = writer->file->format->writer;
    if (hooks->rebuild && hooks->plain_files && !(flags & TROWEL_PATCH))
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

static void insert(trw_disc_writer *writer, uint64_t offset, const trw_source *content)
{
    if (content && content->size)
        trw_append(writer->task, &writer->out->of_images[writer->disc->tracks->first_image],
                   (trw_patch){writer->sectors.origin, offset, .content = content});
}

void trw_add_sectors(trw_disc_writer *writer, const trw_source *data)
{
    const trw_data_track *track = writer->track;
    uint64_t wanted = track->start + writer->old_end * track->layout->step;
    uint64_t offset = TRW_MIN(wanted, track->image->size);
    if (writer->end == writer->old_end) // the image may end within its last sector
        insert(writer, offset, trw_filled_source(writer->task, 0, wanted - offset));
    insert(writer, offset, trw_added_sectors(writer->task, track, data, writer->end));
    writer->end += data ? trw_sectors_for(data->size) : 0;
}

uint8_t *trw_add_blank_sectors(trw_disc_writer *writer, uint64_t size)
{
    uint8_t *bytes = trw_allocate(writer->task, size, 1);
    if (bytes)
        trw_add_sectors(writer, trw_memory_source(writer->task, (trw_bytes){bytes, (size_t)size}));
    return trw_ok(writer->task) ? bytes : NULL;
}

static void shift_sheet(trw_disc_writer *writer)
{
    uint64_t growth = writer->end - writer->old_end;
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

void trw_finish_growing(trw_disc_writer *writer)
{
    if (!trw_ok(writer->task) || writer->end == writer->old_end)
        return;
    // A drive overshoots when it seeks, and a console gives up if that is past the disc's end.
    if (writer->disc->is_cd && !trw_has_later_tracks(writer))
        trw_add_sectors(writer, trw_filled_source(writer->task, 0, (uint64_t)TRW_CD_GAP * SECTOR));
    uint64_t files_end = writer->end;
    const trw_udf *udf = trw_last_udf(&writer->directories);
    if (udf)
        trw_add_sectors(writer, trw_udf_anchor(writer->task, udf, writer->end));
    trw_grow_volume(&writer->directories, writer->old_end, files_end, writer->end);
    if (trw_has_later_tracks(writer))
        shift_sheet(writer);
    if (writer->disc->tracks->has_later_track && !writer->disc->lists_audio)
        trw_warn(writer->task,
                 "the audio tracks start %" PRIu64 " sectors later; a game that plays "
                 "them from fixed sectors will not follow",
                 writer->end - writer->old_end);
}
