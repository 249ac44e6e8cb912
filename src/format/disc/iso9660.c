#include "format/disc/iso9660.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/map.h"
#include "format/disc/iso_record.h"

enum {
    SECTOR = TRW_CD_DATA_SIZE,
    PRIMARY = 1,
    LAST_DESCRIPTOR = 255,
    MAX_DESCRIPTORS = 64,

    XA_FORM_2_OR_MIXED = 0x3000,
    XA_AUDIO_TRACK = 0x4000,
    LONGEST_INTERLEAVE = 32,
};

typedef struct listing {
    trw_task *task; // the file's; its memory holds the members
    trw_file *file;
    trw_disc *disc;
    uint64_t base;
    trw_sector_runs owned;
    trw_map directory_sectors;
    trw_extents extents; // of a file that continues in the next record
} listing;

static void own(listing *list, uint64_t first, uint64_t size)
{
    if (size > 0)
        trw_append(list->task, &list->owned, (trw_sector_run){first, trw_sectors_for(size)});
}

// The attributes are only a hint: a file whose sectors are all Form 1 is plain data.
static bool is_xa_stream(trw_task *task, const trw_track *track, const trw_iso_record *file)
{
    if (file->has_xa_field && !(file->xa_attributes & XA_FORM_2_OR_MIXED))
        return false;
    uint64_t count =
        TRW_MIN(trw_sectors_for(file->size), file->has_xa_field ? LONGEST_INTERLEAVE : 1);
    for (uint64_t i = 0; i < count; i++) {
        if (trw_track_is_form_2(task, track, file->sector + i))
            return true;
    }
    return false;
}

// Where the file's bytes lie. A stream's record counts 2048 bytes a sector, though it has more.
static trw_range place_of(trw_task *task, const trw_track *track, const trw_iso_record *file,
                          bool *is_stream)
{
    uint64_t count = trw_sectors_for(file->size);
    *is_stream = true;
    if (file->xa_attributes & XA_AUDIO_TRACK) {
        trw_range sound = {track->raw, file->sector * TRW_CD_RAW_SIZE, count * TRW_CD_RAW_SIZE};
        bool is_here = track->raw && trw_fits(sound.offset, sound.size, track->raw->size);
        return is_here ? sound : (trw_range){.source = track->data};
    }
    if (is_xa_stream(task, track, file))
        return (trw_range){track->mode_2, file->sector * TRW_CD_MODE_2_SIZE,
                           count * TRW_CD_MODE_2_SIZE};
    *is_stream = false;
    return (trw_range){track->data, file->sector * SECTOR, file->size};
}

static trw_entry *add_member(listing *list, const char *path, trw_range place)
{
    trw_entry *member = trw_add_member(list->task, list->file, path, place.offset, place.size);
    if (member)
        member->source = place.source;
    return member;
}

// Makes one member of the extents that have been gathered.
static trw_entry *add_joined(listing *list, const char *path)
{
    const trw_source *whole = trw_join(list->task, list->extents.items, list->extents.count);
    trw_entry *member = whole ? add_member(list, path, (trw_range){whole, 0, whole->size}) : NULL;
    if (member)
        member->data = trw_copy(list->task, &list->extents, sizeof list->extents);
    list->extents = (trw_extents){0};
    return member;
}

static void add_file(listing *list, const char *path, const trw_iso_record *file)
{
    trw_task *task = list->task;
    bool is_stream;
    trw_range place = place_of(task, &list->disc->track, file, &is_stream);
    own(list, file->sector, file->size);
    if (file->flags & TRW_ISO_CONTINUES || list->extents.count > 0)
        trw_append(task, &list->extents, place);
    if (file->flags & TRW_ISO_CONTINUES)
        return;
    trw_entry *member =
        list->extents.count ? add_joined(list, path) : add_member(list, path, place);
    if (member) {
        member->id = file->offset;
        member->format = is_stream ? &trw_format_cd_stream : NULL;
    } else if (task->status == TROWEL_BROKEN) {
        trw_prefix_failure(task, "%s", path);
        trw_report_and_continue(task);
    }
}

// No sector is listed twice, which stops loops and keeps overlapping directories cheap.
static trw_reader load_directory_sector(trw_task *scratch, listing *list, uint64_t sector)
{
    if (trw_map_get(&list->directory_sectors, sector) != TRW_ABSENT)
        trw_set_failure(list->task, TROWEL_BROKEN,
                        "sector %" PRIu64 " belongs to another directory: a loop", sector);
    trw_map_set(list->task, &list->directory_sectors, sector, 0);
    own(list, sector, SECTOR);
    const trw_source *data = list->disc->track.data;
    return trw_reader_for(list->task,
                          trw_reader_load(scratch, data, sector * SECTOR, SECTOR, "directory"));
}

// `prefix` is empty or ends with a slash. A failure costs only the rest of this directory.
static void list_directory(listing *list, const trw_iso_record *directory, const char *prefix,
                           unsigned depth)
{
    trw_task *task = list->task;
    if (trw_within_limit(task, TRW_LIMIT_DEPTH, depth) &&
        !trw_fits(directory->sector * SECTOR, directory->size, list->disc->track.data->size))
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
                list_directory(list, &each, trw_format_text(task, "%s%s/", prefix, each.name),
                               depth + 1);
            else
                add_file(list, trw_format_text(task, "%s%s", prefix, each.name), &each);
        }
        trw_task_join(task, &scratch);
    }
    if (list->extents.count > 0)
        trw_set_failure(task, TROWEL_BROKEN,
                        "its last file continues in a record that is not there");
    list->extents.count = 0;
    if (task->status == TROWEL_BROKEN) {
        trw_prefix_failure(task, "directory /%.200s", prefix);
        trw_report_and_continue(task);
    }
}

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
    return trw_require(descriptor, has_root, "there is no root directory");
}

static bool has_descriptor(trw_task *task, const trw_source *data, uint64_t sector)
{
    char start[6];
    return trw_fits(sector * SECTOR, SECTOR, data->size) &&
           trw_source_read(task, data, sector * SECTOR, start, sizeof start) &&
           memcmp(start + 1, "CD001", 5) == 0;
}

static bool list_volume(listing *list, uint64_t base, const char *prefix)
{
    trw_task *task = list->task;
    const trw_source *data = list->disc->track.data;
    trw_volume volume = {.base = list->base = base};
    trw_iso_record root;
    uint64_t first = base + TRW_FIRST_DESCRIPTOR;
    own(list, base, TRW_FIRST_DESCRIPTOR * SECTOR);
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
    list->disc->layers[list->disc->layer_count++] = volume;
    list_directory(list, &root, prefix, 1);
    return trw_ok(task);
}

static int compare_runs(const void *a, const void *b)
{
    uint64_t first = ((const trw_sector_run *)a)->first;
    uint64_t second = ((const trw_sector_run *)b)->first;
    return (first > second) - (first < second);
}

// Some games keep most of their data outside the directories.
static bool add_unowned_sectors(listing *list)
{
    trw_task *task = list->task;
    trw_disc *disc = list->disc;
    own(list, disc->track.sector_count, SECTOR);
    if (!trw_ok(task))
        return false;
    qsort(list->owned.items, list->owned.count, sizeof *list->owned.items, compare_runs);
    uint64_t next = 0;
    for (const trw_sector_run *run = list->owned.items; next < disc->track.sector_count; run++) {
        if (run->first > next) {
            trw_sector_run gap = {next, run->first - next};
            trw_append(task, &disc->unowned, gap);
            trw_append(task, &list->extents,
                       (trw_range){disc->track.data, gap.first * SECTOR, gap.count * SECTOR});
        }
        next = TRW_MAX(next, run->first + run->count);
    }
    return disc->unowned.count ? add_joined(list, "unowned-sectors.bin") != NULL : trw_ok(task);
}

bool trw_disc_open(trw_task *task, trw_file *file, const trw_node *image, const trw_track *track)
{
    trw_disc *disc = trw_copy(task, &(trw_disc){*track, .image = image}, sizeof *disc);
    listing list = {task, file, .disc = disc};
    file->state = disc;
    if (!disc || !list_volume(&list, 0, ""))
        return false;
    // A PS2 DVD's second layer has a file system of its own, whose descriptor follows the first's
    // end.
    uint64_t end = disc->layers[0].sector_count;
    if (end > TRW_FIRST_DESCRIPTOR && has_descriptor(task, track->data, end) &&
        !list_volume(&list, end - TRW_FIRST_DESCRIPTOR, "layer2/")) {
        trw_prefix_failure(task, "the second layer");
        trw_report_and_continue(task);
    }
    return add_unowned_sectors(&list);
}
