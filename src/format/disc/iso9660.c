#include "format/disc/iso9660.h"

#include <inttypes.h>

#include "base/map.h"
#include "base/text.h"
#include "format/disc/iso_record.h"
#include "format/disc/read_ahead.h"

enum {
    SECTOR = TRW_CD_DATA_SIZE,
    PRIMARY = 1,
    LAST_DESCRIPTOR = 255,
    MAX_DESCRIPTORS = 64,

    XA_FORM_2_OR_MIXED = 0x3000,
    XA_AUDIO_TRACK = 0x4000,
    XA_MARK_AT = 1024,
    SUBMODE_REAL_TIME = 0x46, // with video or audio
};

typedef struct listing {
    trw_task *task; // the file's; its memory holds the members
    trw_file *file;
    trw_disc *disc;
    const trw_data_track *track;
    const trw_source *directories; // the track's data
    uint64_t base;
    trw_sector_runs owned;
    trw_sector_runs units;        // of interleaved files
    trw_sector_runs former_units; // the same, as if they had no gaps
    trw_map directory_sectors;
    trw_disc_member member; // gathered from one record or several
    uint64_t sectors_left;  // to look at, so that records which overlap cannot multiply the work
    const char *fork;       // the path of the file before, if that was a resource fork
    size_t cut_count;       // of files that run past the end
} listing;

static bool open_stream(trw_task *task, trw_file *file)
{
    (void)file;
    return trw_ok(task);
}

const trw_format trw_format_cd_stream = {
    .name = "disc-stream",
    .title = "CD audio, or XA sound and video, which is only extracted",
    .game = "any",
    .extensions = "",
    .evidence = TRW_EVIDENCE_OTHER_TOOLS,
    .open = open_stream,
};

// ---- Files ----

static void own(listing *list, uint64_t first, uint64_t size)
{
    if (size > 0)
        trw_add_run(list->task, &list->owned, (trw_sector_run){first, trw_sectors_for(size)});
}

static bool is_interleaved(const trw_iso_record *file)
{
    return file->unit_size && file->gap_size;
}

// How far the file's nth sector lies from its first.
static uint64_t distance_to(const trw_iso_record *file, uint64_t nth)
{
    return is_interleaved(file) ? nth + nth / file->unit_size * file->gap_size : nth;
}

// One Form 2 sector makes a stream. A listing must not read every file, so it looks through those
// that their attributes, their name or their first sector mark as sound or video.
static bool is_xa_stream(listing *list, const trw_data_track *track, uint64_t first,
                         const trw_iso_record *file)
{
    if (!track->mode_2)
        return false;
    bool is_marked =
        file->xa_attributes & XA_FORM_2_OR_MIXED || trw_has_extension(file->name, "str xa mov iki");
    if (file->has_xa_field && !is_marked)
        return false;
    uint64_t count = trw_sectors_for(file->size);
    for (uint64_t i = 0; i < count && (i == 0 || (is_marked && list->sectors_left)); i++) {
        uint64_t sector = first + distance_to(file, i);
        if (sector >= track->mode_2->size / TRW_CD_MODE_2_SIZE)
            break;
        uint8_t submode = trw_track_submode(list->task, track, sector);
        if (submode & TRW_CD_SUBMODE_FORM_2)
            return true;
        is_marked |= (submode & SUBMODE_REAL_TIME) != 0;
        list->sectors_left -= i > 0;
    }
    return false;
}

// Adds to the member's extents, and gives whether it is a stream, whose record counts 2048 bytes a
// sector though it has more.
static bool gather_extents(listing *list, const trw_iso_record *file)
{
    trw_task *task = list->task;
    const trw_track_table *tracks = list->disc->tracks;
    uint64_t count = trw_sectors_for(file->size);
    if (count)
        trw_add_run(task, is_interleaved(file) ? &list->former_units : &list->owned,
                    (trw_sector_run){file->sector, count});
    if (file->xa_attributes & XA_AUDIO_TRACK) {
        list->member.is_audio = true;
        list->disc->lists_audio |= count > 0;
        return trw_append(task, &list->member.extents, trw_audio_at(tracks, file->sector, count));
    }
    uint64_t first = file->sector;
    const trw_data_track *track = trw_track_holding(tracks, &first);
    bool is_stream = is_xa_stream(list, track, first, file);
    const trw_source *view = is_stream ? track->mode_2 : track->data;
    size_t part = is_stream ? TRW_CD_MODE_2_SIZE : SECTOR;
    uint64_t size = is_stream ? count * part : file->size;
    uint64_t unit = is_interleaved(file) ? file->unit_size : count;
    uint64_t i = 0;
    do {
        trw_range extent = {view, (first + distance_to(file, i)) * part,
                            TRW_MIN(unit * part, size - i * part)};
        trw_append(task, &list->member.extents, extent);
        if (is_interleaved(file) && count)
            trw_append(
                task, &list->units,
                (trw_sector_run){file->sector + distance_to(file, i), TRW_MIN(unit, count - i)});
        if (extent.size && !trw_fits(extent.offset, extent.size, view->size)) {
            list->cut_count++;
            break;
        }
        if (i > 0 && list->sectors_left == 0)
            trw_set_failure(task, TROWEL_BROKEN, "the interleaved files overlap");
        list->sectors_left -= i > 0 && list->sectors_left > 0;
        i += unit;
    } while (i < count && trw_ok(task));
    return is_stream;
}

// Makes one member of the extents that have been gathered.
static trw_entry *add_member(listing *list, const char *path, bool may_be_resized)
{
    trw_task *task = list->task;
    trw_disc_member member = list->member;
    list->member = (trw_disc_member){0};
    if (!trw_ok(task))
        return NULL;
    trw_range place = member.extents.items[0];
    if (member.extents.count == 1 && may_be_resized) {
        list->member.extents = member.extents;
        list->member.extents.count = 0;
        member = (trw_disc_member){member.sector, member.size, .is_audio = member.is_audio};
    } else {
        const trw_source *whole = trw_join(task, member.extents.items, member.extents.count);
        place = (trw_range){whole, 0, whole ? whole->size : 0};
    }
    trw_entry *entry = trw_add_member(task, list->file, path, place.offset, place.size);
    if (entry) {
        entry->source = place.source;
        entry->data = trw_copy(task, &member, sizeof member);
    }
    return entry;
}

// Earlier releases read every file as one run, at its address in the first image.
static trw_range former_bytes(const trw_data_track *track, const trw_iso_record *file)
{
    if (!(file->xa_attributes & XA_AUDIO_TRACK))
        return (trw_range){track->data, file->sector * SECTOR, file->size};
    trw_range sound = {track->raw, file->sector * TRW_CD_RAW_SIZE,
                       trw_sectors_for(file->size) * TRW_CD_RAW_SIZE};
    return track->raw && trw_fits(sound.offset, sound.size, track->raw->size)
               ? sound
               : (trw_range){.source = track->data};
}

static const char *as_second_namesake(trw_task *task, const char *path)
{
    const char *stem = trw_stem(task, path);
    return trw_format_text(task, "%s~2%s", stem, path + strlen(stem));
}

// Formatting these would take a tenth of the time that a disc needs to open.
static const char *path_in(trw_task *task, const char *prefix, const char *name, const char *end)
{
    size_t sizes[] = {strlen(prefix), strlen(name), strlen(end) + 1};
    char *path = trw_allocate_raw(task, sizes[0] + sizes[1] + sizes[2]);
    if (!path)
        return "";
    memcpy(path, prefix, sizes[0]);
    memcpy(path + sizes[0], name, sizes[1]);
    memcpy(path + sizes[0] + sizes[1], end, sizes[2]);
    return path;
}

static void add_file(listing *list, const char *prefix, const trw_iso_record *file)
{
    trw_task *task = list->task;
    bool is_stream = gather_extents(list, file);
    if (file->flags & TRW_ISO_CONTINUES)
        return;
    const char *path = path_in(task, prefix, file->name, "");
    bool follows_fork = list->fork && strcmp(list->fork, path) == 0;
    list->fork = file->flags & TRW_ISO_IS_ASSOCIATED ? path : NULL;
    path = list->fork ? trw_format_text(task, "%s.rsrc", path) : path;
    bool is_joined = list->member.extents.count > 1 && !is_interleaved(file);
    list->member.sector = file->sector;
    list->member.size = file->size;
    trw_entry *member = add_member(list, path, !is_interleaved(file));
    if (member) {
        if (follows_fork && list->file->entries.count > 1) {
            member->former_name = as_second_namesake(task, path);
            member->former_bytes =
                (trw_range){member[-1].source, member[-1].offset, member[-1].size};
        } else if (member->source != list->track->data && !is_joined) {
            member->former_bytes = former_bytes(list->track, file);
        }
        member->id = file->offset;
        member->format = is_stream ? &trw_format_cd_stream : NULL;
    } else if (task->status == TROWEL_BROKEN) {
        trw_prefix_failure(task, "%s", path);
        trw_report_and_continue(task);
    }
}

// ---- Directories ----

// No sector is listed twice, which stops loops and keeps overlapping directories cheap.
static trw_reader load_directory_sector(trw_task *scratch, listing *list, uint64_t sector)
{
    size_t count = list->directory_sectors.count;
    if (trw_map_add(list->task, &list->directory_sectors, sector, count) != count)
        trw_set_failure(list->task, TROWEL_BROKEN,
                        "sector %" PRIu64 " belongs to another directory: a loop", sector);
    own(list, sector, SECTOR);
    return trw_reader_for(list->task, trw_reader_load(scratch, list->directories, sector * SECTOR,
                                                      SECTOR, "directory"));
}

// `prefix` is empty or ends with a slash. A failure costs only the rest of this directory.
static void list_directory(listing *list, const trw_iso_record *directory, const char *prefix,
                           unsigned depth)
{
    trw_task *task = list->task;
    if (trw_within_limit(task, TRW_LIMIT_DEPTH, depth) &&
        !trw_fits(directory->sector * SECTOR, directory->size, list->track->data->size))
        trw_set_failure(task, TROWEL_BROKEN,
                        "its %" PRIu32 " bytes at sector %" PRIu64
                        " run past the end; the image may be cut short",
                        directory->size, directory->sector);
    for (uint64_t i = 0; i < trw_sectors_for(directory->size) && trw_ok(task); i++) {
        trw_task scratch = trw_task_begin(task);
        trw_reader sector = load_directory_sector(&scratch, list, directory->sector + i);
        for (trw_iso_record each;
             trw_reader_left(&sector) > 0 && trw_iso_read_record(&sector, list->base, &each);) {
            if (!each.name)
                continue;
            if (each.flags & TRW_ISO_IS_DIRECTORY)
                list_directory(list, &each, path_in(task, prefix, each.name, "/"), depth + 1);
            else
                add_file(list, prefix, &each);
        }
        trw_task_join(task, &scratch);
    }
    if (list->member.extents.count > 0)
        trw_set_failure(task, TROWEL_BROKEN,
                        "its last file continues in a record that is not there");
    list->member.extents.count = 0;
    if (task->status == TROWEL_BROKEN) {
        trw_prefix_failure(task, "directory /%.200s", prefix);
        trw_report_and_continue(task);
    }
}

// ---- Volumes ----

static const char *read_padded_text(trw_reader *reader, const char *name)
{
    const char *text = trw_read_text(reader, 32, name);
    size_t length = strlen(text);
    while (length > 0 && text[length - 1] == ' ')
        length--;
    return trw_format_text(reader->task, "%.*s", (int)length, text);
}

static bool read_primary(listing *list, trw_reader *descriptor, trw_volume *volume,
                         trw_iso_record *root)
{
    trw_read_array(descriptor, 2, 1, "version");
    volume->system = read_padded_text(descriptor, "system");
    volume->name = read_padded_text(descriptor, "volume name");
    trw_seek(descriptor, 80, "volume size");
    volume->sector_count = trw_iso_read_both(descriptor, "volume size");
    trw_seek(descriptor, 132, "path table size");
    uint32_t table_size = trw_iso_read_both(descriptor, "path table size");
    for (int i = 0; i < 4; i++) {
        descriptor->big_endian = i >= 2;
        uint32_t sector = trw_read_u32(descriptor, "path table sector");
        own(list, list->base + sector, sector ? table_size : 0);
    }
    descriptor->big_endian = false;
    bool has_root = trw_iso_read_record(descriptor, list->base, root);
    if (trw_seek(descriptor, XA_MARK_AT, "XA mark"))
        list->disc->is_cd |= strcmp(trw_read_text(descriptor, 8, "XA mark"), "CD-XA001") == 0;
    return trw_require(descriptor, has_root, "there is no root directory");
}

static bool has_descriptor(trw_task *task, const trw_source *data, uint64_t sector)
{
    char start[6];
    return trw_fits(sector * SECTOR, SECTOR, data->size) &&
           trw_source_read(task, data, sector * SECTOR, start, sizeof start) &&
           memcmp(start + 1, "CD001", 5) == 0;
}

static bool list_volume(listing *list, uint64_t start, uint64_t base, const char *prefix)
{
    trw_task *task = list->task;
    const trw_source *data = list->track->data;
    trw_volume volume = {.base = list->base = base};
    trw_iso_record root;
    uint64_t first = start + TRW_FIRST_DESCRIPTOR;
    own(list, start, TRW_FIRST_DESCRIPTOR * SECTOR);
    for (uint64_t at = first; at < first + MAX_DESCRIPTORS && has_descriptor(task, data, at);
         at++) {
        trw_reader descriptor = trw_reader_load(task, data, at * SECTOR, SECTOR, "descriptor");
        uint8_t type = trw_read_u8(&descriptor, "descriptor type");
        trw_read_magic(&descriptor, "CD001", 5);
        own(list, at, SECTOR);
        if (type == PRIMARY && !volume.descriptor &&
            read_primary(list, &descriptor, &volume, &root))
            volume.descriptor = at;
        if (type == LAST_DESCRIPTOR)
            break;
    }
    if (!volume.descriptor)
        return trw_fail(task, TROWEL_BROKEN,
                        "there is no primary volume descriptor from sector %" PRIu64
                        " on; the image may be cut short",
                        first);
    // Where addresses count from the disc's start, some tools count the size from there too.
    volume.end = (volume.sector_count > start - base ? base : start) + volume.sector_count;
    list->disc->layers[list->disc->layer_count++] = volume;
    list_directory(list, &root, prefix, 1);
    return trw_ok(task);
}

static trw_sector_runs unowned_with(const listing *list, const trw_sector_runs *units)
{
    trw_sector_runs taken = {0};
    for (size_t i = 0; i < list->owned.count + units->count; i++)
        trw_append(list->task, &taken,
                   i < units->count ? units->items[i] : list->owned.items[i - units->count]);
    return trw_other_sectors(list->task, list->track, &taken);
}

static bool add_unowned_sectors(listing *list)
{
    trw_task *task = list->task;
    trw_sector_runs runs = list->disc->unowned = unowned_with(list, &list->units);
    if (runs.count == 0)
        return trw_ok(task);
    list->member.extents.items = trw_data_of_runs(task, list->track, &runs);
    list->member.extents.count = runs.count;
    trw_entry *member = add_member(list, TRW_UNOWNED_SECTORS_NAME, false);
    if (!member || list->units.count == 0)
        return trw_ok(task);
    runs = unowned_with(list, &list->former_units);
    const trw_range *ranges = trw_data_of_runs(task, list->track, &runs);
    const trw_source *former = ranges && runs.count ? trw_join(task, ranges, runs.count) : NULL;
    member->former_bytes = (trw_range){former, 0, former ? former->size : 0};
    return trw_ok(task);
}

// A volume's size may count the tracks that follow it.
static void warn_if_cut_short(const listing *list)
{
    const trw_disc *disc = list->disc;
    uint64_t end = disc->layers[disc->layer_count - 1].end;
    if (list->cut_count)
        trw_warn(list->task, "the image may be cut short: files that run past its end: %zu",
                 list->cut_count);
    else if (end > list->track->sector_count + 1 && !disc->lists_audio &&
             !disc->tracks->has_later_track)
        trw_warn(list->task,
                 "the image has %" PRIu64 " of the disc's %" PRIu64
                 " sectors; it is cut short, unless the rest were audio tracks",
                 list->track->sector_count, end);
}

bool trw_disc_open(trw_task *task, trw_file *file, const trw_track_table *tracks)
{
    trw_disc *disc = tracks ? trw_new(task, trw_disc, 1) : NULL;
    if (!disc)
        return false;
    const trw_data_track *track = &tracks->first;
    *disc = (trw_disc){tracks, .is_cd = tracks->sheet || track->layout->mode};
    listing list = {task,
                    file,
                    disc,
                    track,
                    trw_read_ahead(task, track->data),
                    .sectors_left = 2 * tracks->stored_sector_count};
    file->state = disc;
    if (!list.directories || !list_volume(&list, 0, 0 - tracks->first_listed_address, ""))
        return false;
    // A PS2 DVD's second layer has a file system of its own, whose descriptor follows the first's
    // end.
    uint64_t second = disc->layers[0].end - TRW_FIRST_DESCRIPTOR;
    if (disc->layers[0].end > TRW_FIRST_DESCRIPTOR &&
        has_descriptor(task, track->data, disc->layers[0].end) &&
        !list_volume(&list, second, second, TRW_SECOND_LAYER_NAME "/")) {
        trw_prefix_failure(task, "the second layer");
        trw_report_and_continue(task);
    }
    warn_if_cut_short(&list);
    return add_unowned_sectors(&list);
}
