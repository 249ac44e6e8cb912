#include "format/disc/track_table.h"

#include "base/text.h"
#include "format/disc/iso_record.h"
#include "tree/fill.h"

enum {
    SECTOR = TRW_CD_DATA_SIZE,
    MAX_OTHER_TRACKS = 98,
    MAX_GAP = 60 * 75,
    MAX_ROOT_SECTOR = 1024,
    MAX_WAVE_CHUNKS = 16,
};

// ---- The first data track ----

// A directory's first record gives the directory's own address.
static bool is_directory_at(trw_task *task, const trw_source *data, uint64_t sector,
                            uint32_t address)
{
    uint8_t record[34];
    return sector < data->size / SECTOR &&
           trw_source_read(task, data, sector * SECTOR, record, sizeof record) &&
           record[0] >= sizeof record && trw_le32(record + 2) == address && record[32] == 1 &&
           record[33] == 0;
}

// After audio or in a later session, directories count from the disc's start. A sheet does not
// always tell where that is, and a track may come without one, so the root directory is sought.
static uint64_t find_listed_address(trw_task *task, const trw_data_track *track)
{
    uint8_t field[4];
    uint64_t at = TRW_FIRST_DESCRIPTOR * SECTOR + TRW_ISO_ROOT_RECORD_AT + 2;
    if (!trw_fits(at, sizeof field, track->data->size) ||
        !trw_source_read(task, track->data, at, field, sizeof field))
        return 0;
    uint32_t root = trw_le32(field);
    if (is_directory_at(task, track->data, root, root))
        return 0;
    if (is_directory_at(task, track->data, root - track->address, root))
        return track->address;
    for (uint32_t sector = TRW_FIRST_DESCRIPTOR; sector < TRW_MIN(root, MAX_ROOT_SECTOR);
         sector++) {
        if (is_directory_at(task, track->data, sector, root))
            return root - sector;
    }
    return 0;
}

// The track begins `gap` sectors after byte `offset`.
static bool try_start(trw_task *task, const trw_source *image, uint64_t offset, uint64_t gap,
                      trw_data_track *track)
{
    const trw_source *rest =
        offset < image->size ? trw_slice(task, image, offset, image->size - offset) : NULL;
    const trw_sector_layout *layout = rest ? trw_find_layout(task, rest, gap) : NULL;
    if (layout)
        *track = trw_track_at(task, image, layout, offset + gap * layout->step);
    return layout != NULL;
}

static bool fail_without_descriptor(trw_task *task)
{
    return trw_fail(task, TROWEL_BROKEN,
                    "sector 16 holds no ISO 9660 descriptor in any layout; the image may be cut "
                    "short or damaged");
}

// Sheets may be wrong about the size of sectors, or count a gap that the image does not hold.
// `place` has the track's offset and address at `time`, and gets those of its sector 0.
static bool open_first(trw_task *task, trw_track_table *tracks, trw_placed_track *place,
                       uint64_t *time)
{
    const trw_source *image = tracks->images[place->image].bytes;
    uint64_t start = TRW_MAX(tracks->sheet->data_track->start, *time);
    trw_data_track *track = &tracks->first;
    if (try_start(task, image, place->offset, start - *time, track) ||
        try_start(task, image, 0, start, track)) {
        place->address += start - *time;
        *time = start;
    } else if (try_start(task, image, 0, 0, track)) {
        *time = 0;
    } else {
        return fail_without_descriptor(task);
    }
    place->offset = track->start;
    place->step = track->layout->step;
    tracks->first_image = place->image;
    return trw_ok(task);
}

// ---- The other tracks ----

static bool find_wave_samples(trw_task *task, const trw_source *wave, uint64_t *start,
                              uint64_t *end)
{
    uint8_t chunk[8];
    *start = 12;
    for (int i = 0; i < MAX_WAVE_CHUNKS && trw_fits(*start, sizeof chunk, wave->size) &&
                    trw_source_read(task, wave, *start, chunk, sizeof chunk);
         i++) {
        *start += sizeof chunk;
        *end = TRW_MIN(*start + trw_le32(chunk + 4), wave->size);
        if (memcmp(chunk, "data", 4) == 0)
            return true;
        *start = trw_align_up(*end, 2);
    }
    return false;
}

// The part of an image that holds sectors. False if it is missing, or is compressed sound.
static bool find_sectors(trw_task *task, trw_disc_image image, uint64_t *start, uint64_t *end)
{
    *start = 0;
    *end = image.bytes ? image.bytes->size : 0;
    if (!image.bytes ||
        trw_has_extension(trw_node_name(image.node), "mp3 ogg flac ape opus aif aiff m4a wv"))
        return false;
    return !trw_has_extension(trw_node_name(image.node), "wav") ||
           find_wave_samples(task, image.bytes, start, end);
}

typedef struct placer {
    trw_task *task;
    trw_track_table *tracks;
    trw_placed_track next; // where the track in hand begins
    uint64_t time;         // the same, as the sheet counts
    uint64_t end;          // of its image
    bool is_known;         // the size of that image
} placer;

static void count_sectors(placer *state, const trw_cue_track *next_in_image)
{
    trw_placed_track *place = &state->next;
    uint64_t stored = (state->end - TRW_MIN(place->offset, state->end)) / place->step;
    place->sector_count = stored;
    if (!next_in_image || next_in_image->first <= state->time)
        return;
    place->sector_count = TRW_MIN(next_in_image->first - state->time, stored);
    if (state->is_known && stored && next_in_image->first - state->time >= stored)
        trw_warn(state->task, "%s is cut short: it ends before track %zu",
                 trw_node_name(state->tracks->images[place->image].node),
                 (size_t)(next_in_image - state->tracks->sheet->tracks.items) + 1);
}

// False once later addresses cannot be known.
static bool place_track(placer *state, size_t number)
{
    trw_track_table *tracks = state->tracks;
    const trw_cue_sheet *sheet = tracks->sheet;
    const trw_cue_track *track = &sheet->tracks.items[number];
    trw_placed_track *place = &state->next;
    if (number == 0 || track[-1].file != track->file) {
        *place = (trw_placed_track){track->file, .address = place->address};
        state->time = 0;
        state->is_known =
            find_sectors(state->task, tracks->images[track->file], &place->offset, &state->end);
    }
    // Subchannel data follows all of an image's sectors or none, whatever the sheet says.
    place->step = place->step > TRW_CD_RAW_SIZE ? place->step : track->sector_size;
    place->mode = track->mode;
    place->address += TRW_MIN(track->pregap, MAX_GAP);
    if (track == sheet->data_track) {
        if (!open_first(state->task, tracks, place, &state->time))
            return false;
    } else if (number == 0) {
        state->time = track->start;
        place->offset += track->start * place->step;
    }
    place->address = number == 0 ? 0 : place->address;

    bool shares_image = number + 1 < sheet->tracks.count && track[1].file == track->file;
    count_sectors(state, shares_image ? track + 1 : NULL);
    if (track == sheet->data_track) {
        tracks->first.sector_count = place->sector_count;
        tracks->first.address = tracks->first_address_in_whole = place->address;
        tracks->shares_image = shares_image;
    } else if (!state->is_known) {
        tracks->others.count = track < sheet->data_track ? 0 : tracks->others.count;
        return track < sheet->data_track;
    } else if (place->step >= TRW_CD_RAW_SIZE && place->sector_count &&
               tracks->others.count < MAX_OTHER_TRACKS) {
        trw_append(state->task, &tracks->others, *place);
    }
    state->time += place->sector_count;
    place->offset += place->sector_count * place->step;
    place->address += place->sector_count + TRW_MIN(track->postgap, MAX_GAP);
    return trw_ok(state->task);
}

static void join_others(trw_task *task, trw_track_table *tracks)
{
    const trw_source *zeros = trw_filled_source(task, 0, UINT64_MAX);
    TRW_LIST(trw_range) ranges = {0};
    uint64_t reached = 0;
    uint8_t mode = 2;
    for (size_t i = 0; i < tracks->others.count; i++) {
        const trw_placed_track *track = &tracks->others.items[i];
        const trw_source *sectors = trw_sector_parts(task, tracks->images[track->image].bytes,
                                                     track->offset, track->step, TRW_CD_RAW_SIZE);
        trw_append(task, &ranges,
                   (trw_range){zeros, 0, (track->address - reached) * TRW_CD_RAW_SIZE});
        trw_append(task, &ranges, (trw_range){sectors, 0, track->sector_count * TRW_CD_RAW_SIZE});
        reached = track->address + track->sector_count;
        mode = track->mode ? track->mode : mode;
        tracks->stored_sector_count += track->sector_count;
    }
    const trw_source *whole =
        ranges.count && trw_ok(task) ? trw_join(task, ranges.items, ranges.count) : NULL;
    if (whole)
        tracks->whole = trw_track_at(task, whole, trw_raw_layout(mode), 0);
}

static void follow_sheet(trw_task *task, trw_track_table *tracks)
{
    const trw_cue_sheet *sheet = tracks->sheet;
    placer state = {task, .tracks = tracks};
    for (size_t i = 0; i < sheet->tracks.count && place_track(&state, i);)
        i++;
    const trw_cue_track *end = sheet->tracks.items + sheet->tracks.count;
    for (const trw_cue_track *later = sheet->data_track + 1; later < end; later++) {
        tracks->has_later_track = true;
        tracks->has_later_data |= later->mode != 0;
    }
    join_others(task, tracks);
}

const trw_track_table *trw_find_tracks(trw_task *task, const trw_cue_sheet *sheet,
                                       const trw_disc_image *images)
{
    trw_track_table *tracks = trw_new(task, trw_track_table, 1);
    if (!tracks || (sheet && !trw_require_data_track(task, sheet)))
        return NULL;
    tracks->sheet = sheet;
    tracks->image_count = sheet ? sheet->files.count : 1;
    tracks->images = trw_copy(task, images, tracks->image_count * sizeof *images);
    if (sheet && tracks->images)
        follow_sheet(task, tracks);
    else if (!try_start(task, images->bytes, 0, 0, &tracks->first))
        fail_without_descriptor(task);
    if (!trw_ok(task))
        return NULL;
    tracks->stored_sector_count += tracks->first.data->size / SECTOR;
    tracks->first_listed_address = find_listed_address(task, &tracks->first);
    if (tracks->first_listed_address)
        tracks->first.address = tracks->first_listed_address;
    return trw_ok(task) ? tracks : NULL;
}

// ---- From addresses to bytes ----

trw_range trw_audio_at(const trw_track_table *tracks, uint64_t sector, uint64_t count)
{
    const trw_source *raw = tracks->first.raw;
    trw_range sound = {raw, sector * TRW_CD_RAW_SIZE, count * TRW_CD_RAW_SIZE};
    if (sector < tracks->first.sector_count && raw && trw_fits(sound.offset, sound.size, raw->size))
        return sound;
    uint64_t address = tracks->first_address_in_whole + sector;
    if (sector < tracks->first.sector_count || address >= tracks->whole.sector_count)
        return (trw_range){.source = tracks->first.data};
    // The last track's record may count a gap after it. More than that is a cut image.
    uint64_t stored = tracks->whole.sector_count - address;
    count = count > stored && count <= stored + TRW_CD_GAP ? stored : count;
    return (trw_range){tracks->whole.raw, address * TRW_CD_RAW_SIZE, count * TRW_CD_RAW_SIZE};
}

const trw_data_track *trw_track_holding(const trw_track_table *tracks, uint64_t *sector)
{
    uint64_t address = tracks->first_address_in_whole + *sector;
    for (size_t i = 0; i < tracks->others.count; i++) {
        const trw_placed_track *track = &tracks->others.items[i];
        if (track->mode && address - track->address < track->sector_count) {
            *sector = address;
            return &tracks->whole;
        }
    }
    return &tracks->first;
}
