#include "format/disc/udf.h"

#include "format/disc/iso_record.h"

enum {
    SECTOR = TRW_CD_DATA_SIZE,
    ANCHOR_SECTOR = 256,
    MAX_DESCRIPTORS = 64,
    MAX_EXTENT_SIZE = (1 << 30) - SECTOR,
    EXTENT_SIZE_BITS = (1 << 30) - 1,

    // Every descriptor starts with a tag.
    TAG_SIZE = 16,
    TAG_CHECKSUM_AT = 4,
    TAG_CRC_AT = 8,
    TAG_CRC_SIZE_AT = 10,
    TAG_SECTOR_AT = 12,

    ANCHOR = 2,
    PARTITION = 5,
    LOGICAL_VOLUME = 6,
    TERMINATOR = 8,
    INTEGRITY = 9,
    FILE_SET = 256,
    FILE_NAME = 257,
    FILE_ENTRY = 261,
    EXTENDED_FILE_ENTRY = 266,

    PARTITION_START_AT = 188,
    PARTITION_SIZE_AT = 192,
    FILE_SET_BLOCK_AT = 252,
    MAP_COUNT_AT = 268,
    INTEGRITY_SECTOR_AT = 436,
    MAP_TYPE_AT = 440,
    PARTITION_COUNT_AT = 72,
    ONLY_PARTITION_SIZE_AT = 84,
    ROOT_BLOCK_AT = 404,

    // In a file entry
    FLAGS_AT = 34,
    SIZE_AT = 56,
    EXTENT_KIND_BITS = 7,
    LONG_EXTENTS = 1,
    DATA_IN_ENTRY = 3,

    IS_DIRECTORY = 2,
    IS_DELETED_OR_PARENT = 12,
};

// ---- Descriptors ----

// Gives its type, which is 0 if it cannot be read.
static uint16_t load(trw_task *task, const trw_udf *udf, uint64_t sector, uint8_t bytes[SECTOR])
{
    bool is_read = sector < udf->data->size / SECTOR &&
                   trw_source_read(task, udf->data, sector * SECTOR, bytes, SECTOR);
    return is_read ? trw_le16(bytes) : 0;
}

static void set_checksums(uint8_t *descriptor)
{
    size_t size = TRW_MIN(trw_le16(descriptor + TAG_CRC_SIZE_AT), SECTOR - TAG_SIZE);
    unsigned crc = 0;
    for (size_t i = 0; i < size; i++) {
        crc ^= (unsigned)descriptor[TAG_SIZE + i] << 8;
        for (int bit = 0; bit < 8; bit++)
            crc = crc << 1 ^ (crc & 0x8000 ? 0x11021 : 0);
    }
    trw_set_le16(descriptor + TAG_CRC_AT, (uint16_t)crc);
    unsigned sum = 0;
    for (size_t i = 0; i < TAG_SIZE; i++)
        sum += i == TAG_CHECKSUM_AT ? 0 : descriptor[i];
    descriptor[TAG_CHECKSUM_AT] = (uint8_t)sum;
}

static void store(trw_sector_changes *changes, uint64_t sector, uint8_t bytes[SECTOR])
{
    set_checksums(bytes);
    trw_change_data(changes, sector * SECTOR, bytes, SECTOR);
}

typedef struct file_entry {
    uint8_t bytes[SECTOR];
    bool is_extended;
    unsigned extent_kind;
    size_t extents_size_at;
    size_t extents_at;
    size_t extents_end;
    size_t extent_step;
} file_entry;

static bool load_entry(trw_task *task, const trw_udf *udf, uint64_t sector, file_entry *entry)
{
    uint16_t type = load(task, udf, sector, entry->bytes);
    if (type != FILE_ENTRY && type != EXTENDED_FILE_ENTRY)
        return false;
    entry->is_extended = type == EXTENDED_FILE_ENTRY;
    entry->extent_kind = entry->bytes[FLAGS_AT] & EXTENT_KIND_BITS;
    entry->extent_step = entry->extent_kind == LONG_EXTENTS ? 16 : 8;
    size_t at = entry->extents_size_at = entry->is_extended ? 212 : 172;
    uint64_t start = (uint64_t)at + 4 + trw_le32(entry->bytes + at - 4); // after the attributes
    uint64_t end = start + trw_le32(entry->bytes + at);
    entry->extents_at = (size_t)start;
    entry->extents_end = (size_t)end;
    return end <= SECTOR;
}

static uint64_t first_sector_of(const trw_udf *udf, const file_entry *entry)
{
    return entry->extent_kind <= LONG_EXTENTS &&
                   entry->extents_at + entry->extent_step <= entry->extents_end
               ? udf->partition_start + trw_le32(entry->bytes + entry->extents_at + 4)
               : 0;
}

// ---- Reading ----

typedef struct directory {
    uint64_t sector; // of its entry
    const char *path;
} directory;

typedef struct search {
    trw_task *task;
    trw_udf *udf;
    TRW_LIST(directory) directories; // still to list
    trw_map seen;
    uint64_t bytes_left; // so that directories which overlap cannot multiply the work
} search;

static const trw_source *contents_of(trw_task *task, const trw_udf *udf, const file_entry *entry)
{
    if (entry->extent_kind == DATA_IN_ENTRY)
        return trw_memory_source(task, (trw_bytes){entry->bytes + entry->extents_at,
                                                   entry->extents_end - entry->extents_at});
    TRW_LIST(trw_range) extents = {0};
    for (size_t at = entry->extents_at; at + entry->extent_step <= entry->extents_end;
         at += entry->extent_step) {
        uint64_t sector = udf->partition_start + trw_le32(entry->bytes + at + 4);
        trw_append(task, &extents,
                   (trw_range){udf->data, sector * SECTOR,
                               trw_le32(entry->bytes + at) & EXTENT_SIZE_BITS});
    }
    return extents.count ? trw_join(task, extents.items, extents.count) : NULL;
}

static void read_name(search *state, trw_reader *names, const char *folder)
{
    trw_task *task = state->task;
    trw_udf *udf = state->udf;
    trw_require(names, trw_read_u16(names, "tag") == FILE_NAME, "it is no file's name");
    trw_read_unknown(names, TAG_SIZE);
    uint8_t flags = trw_read_u8(names, "flags");
    size_t name_size = trw_read_u8(names, "name size");
    trw_read_u32(names, "entry size");
    uint64_t sector = udf->partition_start + trw_read_u32(names, "entry block");
    trw_read_unknown(names, 8);
    trw_read_unknown(names, trw_read_u16(names, "size of the tool's own data"));
    const uint8_t *name = trw_read_array(names, name_size, 1, "name");
    names->position = TRW_MIN((size_t)trw_align_up(names->position, 4), names->size);
    if (!name || name_size == 0 || flags & IS_DELETED_OR_PARENT)
        return;
    const char *path =
        trw_iso_spelling(task, folder, (trw_bytes){name + 1, name_size - 1}, *name == 16 ? 2 : 1);
    file_entry entry;
    if (flags & IS_DIRECTORY)
        trw_append(task, &state->directories, (directory){sector, path});
    else if (load_entry(task, udf, sector, &entry))
        trw_index_record(
            task, &udf->files,
            trw_extent_key(first_sector_of(udf, &entry), trw_le64(entry.bytes + SIZE_AT)), path,
            sector * SECTOR);
}

// A directory that is damaged is left out.
static void list_directories(search *state)
{
    trw_task *task = state->task;
    while (state->directories.count > 0 && trw_ok(task)) {
        directory each = state->directories.items[--state->directories.count];
        size_t count = state->seen.count;
        file_entry entry;
        if (trw_map_add(task, &state->seen, each.sector, count) != count ||
            !load_entry(task, state->udf, each.sector, &entry))
            continue;
        const trw_source *contents = contents_of(task, state->udf, &entry);
        if (contents && contents->size <= state->bytes_left) {
            state->bytes_left -= contents->size;
            trw_reader names = trw_reader_load_all(task, contents);
            while (trw_reader_left(&names) > 0 && trw_ok(task))
                read_name(state, &names, each.path);
        }
        if (task->status == TROWEL_BROKEN)
            trw_clear_failure(task);
    }
}

// Gives the block of the file set, or TRW_ABSENT.
static size_t read_descriptors(trw_task *task, trw_udf *udf, uint64_t first)
{
    size_t file_set = TRW_ABSENT;
    uint8_t bytes[SECTOR];
    for (uint64_t at = first; at < first + MAX_DESCRIPTORS; at++) {
        uint16_t type = load(task, udf, at, bytes);
        if (type == 0 || type == TERMINATOR)
            break;
        if (type == PARTITION) {
            udf->partition_start = udf->base + trw_le32(bytes + PARTITION_START_AT);
            trw_append(task, &udf->partition_descriptors, at);
        } else if (type == LOGICAL_VOLUME) {
            if (trw_le32(bytes + MAP_COUNT_AT) != 1 || bytes[MAP_TYPE_AT] != 1)
                trw_set_failure(task, TROWEL_REFUSED,
                                "the disc's UDF is that of a Blu-ray or a rewritable disc, so each "
                                "file must keep its size");
            file_set = trw_le32(bytes + FILE_SET_BLOCK_AT);
            udf->integrity_descriptor = udf->base + trw_le32(bytes + INTEGRITY_SECTOR_AT);
        }
    }
    return file_set;
}

static bool has_anchor_at(trw_task *task, trw_udf *udf, uint64_t sector, uint8_t bytes[SECTOR])
{
    udf->anchor = sector;
    return load(task, udf, sector, bytes) == ANCHOR &&
           udf->base + trw_le32(bytes + TAG_SECTOR_AT) == sector;
}

bool trw_read_udf(trw_task *task, const trw_source *data, const trw_volume *volume, trw_udf *udf)
{
    *udf = (trw_udf){data, .base = volume->base};
    uint8_t bytes[SECTOR];
    if (!has_anchor_at(task, udf, volume->descriptor - TRW_FIRST_DESCRIPTOR + ANCHOR_SECTOR,
                       bytes)) {
        udf->data = NULL;
        return trw_ok(task);
    }
    size_t reserve = read_descriptors(task, udf, udf->base + trw_le32(bytes + 28));
    size_t file_set = read_descriptors(task, udf, udf->base + trw_le32(bytes + 20));
    file_set = file_set == TRW_ABSENT ? reserve : file_set;
    search state = {task, udf, .bytes_left = data->size};
    if (load(task, udf, udf->partition_start + file_set, bytes) == FILE_SET)
        trw_append(task, &state.directories,
                   (directory){udf->partition_start + trw_le32(bytes + ROOT_BLOCK_AT), ""});
    list_directories(&state);
    return trw_ok(task);
}

// ---- Writing ----

void trw_udf_place_file(trw_sector_changes *changes, const trw_udf *udf, uint64_t entry,
                        uint64_t sector, uint32_t size)
{
    file_entry file;
    if (!load_entry(changes->task, udf, entry / SECTOR, &file))
        return;
    uint8_t *bytes = file.bytes;
    if (file.extent_kind > LONG_EXTENTS)
        bytes[FLAGS_AT] &= (uint8_t)~EXTENT_KIND_BITS;
    memset(bytes + file.extents_at, 0, SECTOR - file.extents_at);
    size_t at = file.extents_at;
    for (uint64_t done = 0; done < size; done += MAX_EXTENT_SIZE, at += file.extent_step) {
        if (at + file.extent_step > SECTOR) {
            trw_set_failure(changes->task, TROWEL_REFUSED,
                            "the UDF entry of %s has no room for its new place", changes->origin);
            return;
        }
        trw_set_le32(bytes + at, (uint32_t)TRW_MIN(size - done, MAX_EXTENT_SIZE));
        trw_set_le32(bytes + at + 4, (uint32_t)(sector + done / SECTOR - udf->partition_start));
    }
    trw_set_le32(bytes + file.extents_size_at, (uint32_t)(at - file.extents_at));
    trw_set_le16(bytes + TAG_CRC_SIZE_AT, (uint16_t)(at - TAG_SIZE));
    // An extended entry has the size twice. The count of sectors follows.
    uint8_t *field = bytes + SIZE_AT;
    for (int i = 0; i <= file.is_extended; i++, field += 8)
        trw_set_le32(field, size);
    trw_set_le32(field, (uint32_t)trw_sectors_for(size));
    store(changes, entry / SECTOR, bytes);
}

void trw_udf_grow(trw_sector_changes *changes, const trw_udf *udf, uint64_t end)
{
    uint8_t bytes[SECTOR];
    uint32_t size = (uint32_t)(end - udf->partition_start);
    for (size_t i = 0; i < udf->partition_descriptors.count; i++) {
        uint64_t sector = udf->partition_descriptors.items[i];
        if (load(changes->task, udf, sector, bytes)) {
            trw_set_le32(bytes + PARTITION_SIZE_AT, size);
            store(changes, sector, bytes);
        }
    }
    if (load(changes->task, udf, udf->integrity_descriptor, bytes) == INTEGRITY &&
        trw_le32(bytes + PARTITION_COUNT_AT) == 1) {
        trw_set_le32(bytes + ONLY_PARTITION_SIZE_AT, size);
        store(changes, udf->integrity_descriptor, bytes);
    }
}

const trw_source *trw_udf_anchor(trw_task *task, const trw_udf *udf, uint64_t sector)
{
    uint8_t *bytes = trw_allocate_raw(task, SECTOR);
    if (!bytes || !load(task, udf, udf->anchor, bytes))
        return NULL;
    trw_set_le32(bytes + TAG_SECTOR_AT, (uint32_t)(sector - udf->base));
    set_checksums(bytes);
    return trw_memory_source(task, (trw_bytes){bytes, SECTOR});
}
