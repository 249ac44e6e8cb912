#include "format/disc/plain_image.h"

#include <inttypes.h>

#include "base/buffer.h"
#include "base/text.h"
#include "format/disc/disc_write.h"

enum { SECTORS_AT_ONCE = 512 };

// ---- The image ----

typedef struct plain_track {
    trw_source source;
    const trw_source *stored;
    trw_stored_track track;
} plain_track;

static void swap_bytes(uint8_t *samples, size_t size)
{
    for (size_t i = 0; i + 1 < size; i += 2)
        trw_set_le16(samples + i, trw_be16(samples + i));
}

static bool read_track(trw_task *task, const trw_source *source, uint64_t offset, uint8_t *out,
                       size_t size)
{
    const plain_track *self = (const plain_track *)source;
    const trw_stored_track *track = &self->track;
    size_t skip = (size_t)(offset % track->sector_size);
    uint64_t sector = offset / track->sector_size;
    size_t left = (skip + size + track->sector_size - 1) / track->sector_size;
    trw_task scratch = trw_task_begin(task);
    uint8_t *sectors = trw_allocate_raw(&scratch, TRW_MIN(left, SECTORS_AT_ONCE) * track->step);
    for (size_t count; sectors && left > 0; sector += count, left -= count) {
        count = TRW_MIN(left, SECTORS_AT_ONCE);
        if (!trw_source_read(&scratch, self->stored, track->offset + sector * track->step, sectors,
                             count * track->step))
            break;
        for (uint8_t *each = sectors; each < sectors + count * track->step; each += track->step) {
            if (track->has_big_endian_samples)
                swap_bytes(each, track->sector_size);
            size_t part = TRW_MIN(size, track->sector_size - skip);
            memcpy(out, each + skip, part);
            out += part;
            size -= part;
            skip = 0;
        }
    }
    return trw_task_join(task, &scratch);
}

static trw_range plain_range(trw_task *task, const trw_source *stored, trw_stored_track track)
{
    uint64_t size = track.sector_count * track.sector_size;
    if (track.step == track.sector_size && !track.has_big_endian_samples)
        return (trw_range){stored, track.offset, size};
    plain_track plain = {{size, .read = read_track}, stored, track};
    return (trw_range){trw_copy(task, &plain, sizeof plain), 0, size};
}

// ---- The sheet, as chdman writes it ----

static void put_time(trw_buffer *sheet, const char *keyword, uint64_t sectors)
{
    trw_put_format(sheet, "    %s %s\n", keyword, trw_cue_time(sheet->task, sectors));
}

static void put_track(trw_buffer *sheet, size_t number, const trw_stored_track *track,
                      uint64_t first_sector)
{
    if (track->mode)
        trw_put_format(sheet, "  TRACK %02zu MODE%u/%" PRIu32 "\n", number, track->mode,
                       track->sector_size);
    else
        trw_put_format(sheet, "  TRACK %02zu AUDIO\n", number);
    if (track->pregap)
        put_time(sheet, "PREGAP", track->pregap);
    if (track->stored_pregap)
        put_time(sheet, "INDEX 00", first_sector);
    put_time(sheet, "INDEX 01", first_sector + track->stored_pregap);
    if (track->postgap)
        put_time(sheet, "POSTGAP", track->postgap);
}

// "Game.bin.ecm" stands for "Game.bin", and so does "Game.chd".
static const char *plain_name(trw_task *task, const trw_file *file, const char *extension)
{
    const char *stem = *trw_extension(file->name) ? trw_stem(task, file->name) : file->name;
    if (trw_has_extension(stem, "bin iso img"))
        stem = trw_stem(task, stem);
    return trw_format_text(task, "%s.%s", stem, extension);
}

// ---- Opening ----

bool trw_open_plain_image(trw_task *task, trw_file *file, const trw_source *image,
                          const char *tracks)
{
    const trw_sector_layout *layout = tracks ? NULL : trw_find_layout(task, image, 0);
    if (layout && layout->mode) {
        trw_buffer lines = {.task = task};
        put_track(&lines, 1, &(trw_stored_track){layout->mode, .sector_size = layout->step}, 0);
        tracks = trw_buffer_text(&lines);
    }
    trw_cue_sheet *sheet = tracks ? trw_new(task, trw_cue_sheet, 1) : NULL;
    if (sheet) {
        const char *text =
            trw_format_text(task, "FILE \"%s\" BINARY\n%s", plain_name(task, file, "bin"), tracks);
        trw_reader reader = trw_reader_of(task, (trw_bytes){(const uint8_t *)text, strlen(text)});
        if (trw_cue_sheet_read(&reader, sheet) && sheet->files.count > 1)
            return trw_fail(task, TROWEL_BROKEN, "its cue sheet names several files");
    }
    trw_disc_image only = {file->node, image};
    return trw_ok(task) && trw_disc_open(task, file, trw_find_tracks(task, sheet, &only));
}

static void keep_within(trw_task *task, const trw_source *stored, size_t number,
                        trw_stored_track *track)
{
    track->offset = TRW_MIN(track->offset, stored->size);
    uint64_t present = (stored->size - track->offset) / track->step;
    if (track->sector_count <= present || !trw_ok(task))
        return;
    trw_set_failure(task, TROWEL_BROKEN,
                    "the image is cut short: track %zu has %" PRIu64 " of its %" PRIu64 " sectors",
                    number, present, track->sector_count);
    trw_report_and_continue(task);
    track->sector_count = present;
}

bool trw_open_stored_tracks(trw_task *task, trw_file *file, const trw_source *stored,
                            const trw_stored_tracks *tracks)
{
    if (tracks->count == 0 || tracks->count > TRW_MAX_TRACKS)
        return trw_fail(task, TROWEL_BROKEN, "it has %zu tracks, and a disc has from 1 to %d",
                        tracks->count, TRW_MAX_TRACKS);
    trw_range ranges[TRW_MAX_TRACKS];
    trw_buffer sheet = {.task = task};
    uint64_t sector = 0;
    for (size_t i = 0; i < tracks->count; i++) {
        trw_stored_track track = tracks->items[i];
        keep_within(task, stored, i + 1, &track);
        ranges[i] = plain_range(task, stored, track);
        put_track(&sheet, i + 1, &track, sector);
        sector += track.sector_count;
    }
    bool is_iso = tracks->count == 1 && tracks->items->sector_size == TRW_CD_DATA_SIZE &&
                  !tracks->items->stored_pregap;
    const trw_source *image = trw_ok(task) ? trw_join(task, ranges, tracks->count) : NULL;
    return image &&
           trw_open_plain_image(task, file, image, is_iso ? NULL : trw_buffer_text(&sheet));
}

bool trw_open_stored_sectors(trw_task *task, trw_file *file, const trw_source *stored,
                             uint64_t offset)
{
    const trw_source *sectors = trw_slice(task, stored, offset, stored->size - offset);
    if (!sectors)
        return false;
    const trw_sector_layout *layout = trw_find_layout(task, sectors, 0);
    if (!layout)
        return trw_open_plain_image(task, file, sectors, NULL); // which says what is wrong
    trw_stored_track track = {TRW_MAX(layout->mode, 1), TRW_MIN(layout->step, TRW_CD_RAW_SIZE),
                              layout->step, .sector_count = sectors->size / layout->step};
    return trw_open_stored_tracks(task, file, sectors, &(trw_stored_tracks){&track, 1, 1});
}

// ---- Writing ----

bool trw_disc_plain_files(trw_task *task, const trw_file *file, const trw_edits *edits,
                          trw_plain_files *files)
{
    const trw_track_table *tracks = ((const trw_disc *)file->state)->tracks;
    trw_disc_changes changes;
    if (!trw_disc_write(task, file, edits, &changes))
        return false;
    if (tracks->sheet) {
        const trw_source *old = trw_memory_source(task, tracks->sheet->text);
        const trw_source *changed =
            old && changes.of_sheet.count ? trw_apply_patches(task, old, &changes.of_sheet) : NULL;
        trw_append(task, files, (trw_plain_file){plain_name(task, file, "cue"), old, changed});
    }
    const trw_source *image = tracks->first.image;
    return trw_append(task, files,
                      (trw_plain_file){plain_name(task, file, tracks->sheet ? "bin" : "iso"), image,
                                       trw_apply_patches(task, image, changes.of_images)});
}

const trw_writer trw_plain_image_writer = {.plain_files = trw_disc_plain_files};
