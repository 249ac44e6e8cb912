#include "format/disc/iso9660.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/map.h"

enum {
    SECTOR = TRW_CD_DATA_SIZE,
    PRIMARY = 1,
    LAST_DESCRIPTOR = 255,
    MOST_DESCRIPTORS = 64,

    IS_DIRECTORY = 0x02,
    CONTINUES = 0x80,

    XA_FIELD_SIZE = 14,
    XA_FORM_2_OR_MIXED = 0x3000,
    XA_AUDIO_TRACK = 0x4000,
    LONGEST_INTERLEAVE = 32,
};

typedef struct record {
    uint64_t offset; // in the track's data
    uint64_t sector;
    uint32_t size;
    uint8_t flags;
    bool has_xa_field;
    uint16_t xa_attributes;
    const char *name; // NULL for "this" and "parent"
} record;

typedef struct listing {
    trw_task *task; // the file's; its memory holds the members
    trw_file *file;
    trw_disc *disc;
    uint64_t base;
    trw_sector_runs owned;
    trw_map directory_sectors;
    TRW_LIST(trw_range) extents; // of a file that continues in the next record
} listing;

static uint64_t sectors_for(uint64_t size)
{
    return trw_align_up(size, SECTOR) / SECTOR;
}

static void own(listing *list, uint64_t first, uint64_t size)
{
    if (size > 0)
        trw_append(list->task, &list->owned, (trw_sector_run){first, sectors_for(size)});
}

// ISO 9660 stores each number twice, the second time big-endian.
static uint32_t read_both(trw_reader *reader, const char *name)
{
    uint32_t value = trw_read_u32(reader, name);
    trw_read_array(reader, 1, sizeof value, "big-endian copy");
    return value;
}

// "NOEXT.;1" is "NOEXT".
static const char *plain_name(trw_task *task, const char *name)
{
    const char *version = strrchr(name, ';');
    bool has_version = version && !version[1 + strspn(version + 1, "0123456789")];
    size_t length = has_version ? (size_t)(version - name) : strlen(name);
    if (length > 1 && name[length - 1] == '.' && name[length - 2] != '.')
        length--;
    return trw_format_text(task, "%.*s", (int)length, name);
}

static bool read_record(trw_reader *sector, uint64_t base, record *out)
{
    *out = (record){.offset = trw_reader_offset(sector)};
    uint8_t length = trw_read_u8(sector, "record length");
    if (length == 0)
        return false;
    trw_reader fields = trw_read_part(sector, length - 1U, "record");
    uint8_t attribute_sectors = trw_read_u8(&fields, "attribute sectors");
    out->sector = base + read_both(&fields, "sector") + attribute_sectors;
    out->size = read_both(&fields, "size");
    trw_read_array(&fields, 7, 1, "date");
    out->flags = trw_read_u8(&fields, "flags");
    trw_read_array(&fields, 6, 1, "interleave and volume");
    uint8_t name_length = trw_read_u8(&fields, "name length");
    const char *name = trw_read_text(&fields, name_length, "name");
    if (name_length != 1 || (uint8_t)name[0] > 1)
        out->name = plain_name(sector->task, name);

    size_t padding = name_length % 2 == 0;
    size_t left = trw_reader_left(&fields);
    const uint8_t *extra = trw_read_array(&fields, left, 1, "system use");
    if (extra && left >= padding + XA_FIELD_SIZE && memcmp(extra + padding + 6, "XA", 2) == 0) {
        out->has_xa_field = true;
        out->xa_attributes = trw_be16(extra + padding + 4);
    }
    return trw_reader_ok(sector);
}

// The attributes are only a hint: a file whose sectors are all Form 1 is plain data.
static bool is_xa_stream(trw_task *task, const trw_track *track, const record *file)
{
    if (file->has_xa_field && !(file->xa_attributes & XA_FORM_2_OR_MIXED))
        return false;
    uint64_t count = TRW_MIN(sectors_for(file->size), file->has_xa_field ? LONGEST_INTERLEAVE : 1);
    for (uint64_t i = 0; i < count; i++) {
        if (trw_track_is_form_2(task, track, file->sector + i))
            return true;
    }
    return false;
}

// Where the file's bytes lie. A stream's record counts 2048 bytes a sector, though it has more.
static trw_range place_of(trw_task *task, const trw_track *track, const record *file,
                          bool *is_stream)
{
    uint64_t count = sectors_for(file->size);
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

static void add_file(listing *list, const char *path, const record *file)
{
    trw_task *task = list->task;
    bool is_stream;
    trw_range place = place_of(task, &list->disc->track, file, &is_stream);
    own(list, file->sector, file->size);
    if (file->flags & CONTINUES || list->extents.count > 0)
        trw_append(task, &list->extents, place);
    if (file->flags & CONTINUES)
        return;
    if (list->extents.count > 0) {
        const trw_source *whole = trw_join(task, list->extents.items, list->extents.count);
        list->extents.count = 0;
        if (!whole) {
            trw_blame(task, "%s", path);
            trw_skip(task);
            return;
        }
        place = (trw_range){whole, 0, whole->size};
    }
    trw_entry *member = add_member(list, path, place);
    if (member) {
        member->id = file->offset;
        member->format = is_stream ? &trw_format_cd_stream : NULL;
    }
}

// No sector is listed twice, which stops loops and keeps overlapping directories cheap.
static trw_reader load_directory_sector(listing *list, uint64_t sector)
{
    if (trw_map_get(&list->directory_sectors, sector) != TRW_ABSENT)
        trw_set_failure(list->task, TROWEL_BROKEN,
                        "sector %" PRIu64 " belongs to another directory: a loop", sector);
    trw_map_set(list->task, &list->directory_sectors, sector, 0);
    own(list, sector, SECTOR);
    return trw_reader_load(list->task, list->disc->track.data, sector * SECTOR, SECTOR,
                           "directory");
}

// `prefix` is empty or ends with a slash. A failure costs only the rest of this directory.
static void list_directory(listing *list, const record *directory, const char *prefix,
                           unsigned depth)
{
    trw_task *task = list->task;
    if (trw_within_limit(task, TRW_LIMIT_DEPTH, depth) &&
        !trw_fits(directory->sector * SECTOR, directory->size, list->disc->track.data->size))
        trw_set_failure(task, TROWEL_BROKEN,
                        "its %" PRIu32 " bytes at sector %" PRIu64
                        " run past the end; the image may be cut short",
                        directory->size, directory->sector);
    for (uint64_t i = 0; i < sectors_for(directory->size) && trw_ok(task); i++) {
        trw_reader sector = load_directory_sector(list, directory->sector + i);
        for (record each;
             trw_reader_left(&sector) > 0 && read_record(&sector, list->base, &each);) {
            if (!each.name)
                continue;
            if (each.flags & IS_DIRECTORY)
                list_directory(list, &each, trw_format_text(task, "%s%s/", prefix, each.name),
                               depth + 1);
            else
                add_file(list, trw_format_text(task, "%s%s", prefix, each.name), &each);
        }
    }
    if (list->extents.count > 0)
        trw_set_failure(task, TROWEL_BROKEN,
                        "its last file continues in a record that is not there");
    list->extents.count = 0;
    if (task->status == TROWEL_BROKEN) {
        trw_blame(task, "directory /%.200s", prefix);
        trw_skip(task);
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

static bool read_primary(listing *list, trw_reader *descriptor, trw_volume *volume, record *root)
{
    trw_read_array(descriptor, 2, 1, "version");
    volume->system = read_padded_text(descriptor, "system");
    volume->name = read_padded_text(descriptor, "volume name");
    trw_seek(descriptor, 80, "volume size");
    volume->sector_count = read_both(descriptor, "volume size");
    trw_seek(descriptor, 132, "path table size");
    uint32_t table_size = read_both(descriptor, "path table size");
    for (int i = 0; i < 4; i++) {
        descriptor->big_endian = i >= 2;
        uint32_t sector = trw_read_u32(descriptor, "path table sector");
        own(list, list->base + sector, sector ? table_size : 0);
    }
    descriptor->big_endian = false;
    bool has_root = read_record(descriptor, list->base, root);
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
    record root;
    uint64_t first = base + TRW_FIRST_DESCRIPTOR;
    own(list, base, TRW_FIRST_DESCRIPTOR * SECTOR);
    for (uint64_t at = first; at < first + MOST_DESCRIPTORS && has_descriptor(task, data, at);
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
    if (disc->unowned.count == 0)
        return trw_ok(task);
    const trw_source *all = trw_join(task, list->extents.items, list->extents.count);
    return all && add_member(list, "unowned-sectors.bin", (trw_range){all, 0, all->size});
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
        trw_blame(task, "the second layer");
        trw_skip(task);
    }
    return add_unowned_sectors(&list);
}
