#include "format/disc/udf.h"

#include "format/disc/iso_record.h"
#include "format/disc/udf_descriptor.h"

enum {
    SECTOR = TRW_CD_DATA_SIZE,
    ANCHOR_SECTOR = 256,
    MAX_DESCRIPTORS = 64,
    EXTENT_SIZE_BITS = (1 << 30) - 1,

    ANCHOR = 2,
    PARTITION = 5,
    LOGICAL_VOLUME = 6,
    TERMINATOR = 8,
    INTEGRITY = 9,
    FILE_SET = 256,

    PARTITION_START_AT = 188,
    PARTITION_SIZE_AT = 192,
    FILE_SET_BLOCK_AT = 252,
    MAP_COUNT_AT = 268,
    INTEGRITY_SECTOR_AT = 436,
    MAP_TYPE_AT = 440,
    ROOT_BLOCK_AT = 404,

    // In the integrity descriptor
    NEXT_ID_AT = 40,
    PARTITION_COUNT_AT = 72,
    ONLY_PARTITION_SIZE_AT = 84,
    FILE_COUNT_AT = 120,
    FOLDER_COUNT_AT = 124,

    DATA_IN_ENTRY = 3,
    IS_DELETED = 4,
};

uint64_t trw_udf_first_sector(const trw_udf *udf, const trw_udf_entry *entry)
{
    return entry->extent_kind <= TRW_UDF_LONG_EXTENTS &&
                   entry->extents_at + entry->extent_step <= entry->extents_end
               ? udf->partition_start + trw_le32(entry->bytes + entry->extents_at + 4)
               : 0;
}

// ---- Reading ----

typedef struct search {
    trw_task *task;
    trw_udf *udf;
    trw_map seen;
    uint64_t bytes_left; // so that directories which overlap cannot multiply the work
} search;

static const trw_source *contents_of(trw_task *task, const trw_udf *udf, const trw_udf_entry *entry)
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

static void read_name(search *state, trw_reader *names, size_t parent)
{
    trw_task *task = state->task;
    trw_udf *udf = state->udf;
    size_t start = names->position;
    trw_require(names, trw_read_u16(names, "tag") == TRW_UDF_FILE_NAME, "it is no file's name");
    trw_read_unknown(names, TRW_UDF_TAG_SIZE);
    uint8_t flags = trw_read_u8(names, "flags");
    size_t name_size = trw_read_u8(names, "name size");
    trw_read_u32(names, "entry size");
    uint64_t sector = udf->partition_start + trw_read_u32(names, "entry block");
    trw_read_unknown(names, 8);
    trw_read_unknown(names, trw_read_u16(names, "size of the tool's own data"));
    const uint8_t *name = trw_read_array(names, name_size, 1, "name");
    trw_bytes stored = {name ? trw_copy(task, names->data + start, names->position - start) : NULL,
                        names->position - start};
    names->position = TRW_MIN((size_t)trw_align_up(names->position, 4), names->size);
    trw_indexed_folder *folder = &udf->files.folders.items[parent];
    if (stored.data && flags & TRW_UDF_IS_PARENT)
        folder->parent_record = stored;
    if (!stored.data || name_size == 0 || flags & (IS_DELETED | TRW_UDF_IS_PARENT))
        return;
    trw_indexed_record record = {trw_iso_spelling(task, folder->path,
                                                  (trw_bytes){name + 1, name_size - 1},
                                                  *name == 16 ? 2 : 1),
                                 parent, stored, .offset = sector * SECTOR};
    trw_udf_entry entry;
    if (flags & TRW_UDF_IS_DIRECTORY) {
        trw_index_folder(task, &udf->files, record, sector, 0);
    } else if (trw_udf_load_entry(task, udf->data, sector, &entry)) {
        record.extent = trw_extent_key(trw_udf_first_sector(udf, &entry),
                                       trw_le64(entry.bytes + TRW_UDF_SIZE_AT));
        trw_index_file(task, &udf->files, record);
    } else {
        udf->files.is_damaged = true;
    }
}

// A directory that is damaged is left out.
static void list_directories(search *state)
{
    trw_task *task = state->task;
    trw_record_index *files = &state->udf->files;
    for (size_t number = 0; number < files->folders.count && trw_ok(task); number++) {
        uint64_t sector = files->folders.items[number].sector;
        trw_udf_entry entry;
        const trw_source *contents =
            trw_map_add(task, &state->seen, sector, number) == number &&
                    trw_udf_load_entry(task, state->udf->data, sector, &entry)
                ? contents_of(task, state->udf, &entry)
                : NULL;
        if (contents && contents->size <= state->bytes_left) {
            state->bytes_left -= contents->size;
            trw_reader names = trw_reader_load_all(task, contents);
            while (trw_reader_left(&names) > 0 && trw_ok(task))
                read_name(state, &names, number);
        }
        files->is_damaged |= !trw_ok(task) || !files->folders.items[number].parent_record.size;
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
        uint16_t type = trw_udf_load(task, udf->data, at, bytes);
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
    return trw_udf_load(task, udf->data, sector, bytes) == ANCHOR &&
           udf->base + trw_le32(bytes + TRW_UDF_TAG_SECTOR_AT) == sector;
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
    if (trw_udf_load(task, udf->data, udf->partition_start + file_set, bytes) == FILE_SET)
        trw_append(task, &udf->files.folders,
                   (trw_indexed_folder){"", .sector = udf->partition_start +
                                                      trw_le32(bytes + ROOT_BLOCK_AT)});
    list_directories(&state);
    if (trw_udf_load(task, data, udf->integrity_descriptor, bytes) == INTEGRITY)
        udf->next_id = trw_le32(bytes + NEXT_ID_AT);
    return trw_ok(task);
}

// ---- Writing ----

void trw_udf_place_file(trw_sector_changes *changes, const trw_udf *udf, uint64_t entry,
                        uint64_t sector, uint32_t size)
{
    trw_udf_entry file;
    if (!trw_udf_load_entry(changes->task, udf->data, entry / SECTOR, &file))
        return;
    trw_udf_set_extents(changes, udf->partition_start, &file, sector, size);
    trw_udf_store(changes, entry / SECTOR, file.bytes);
}

void trw_udf_mend_totals(trw_sector_changes *changes, const trw_udf *udf, uint64_t end)
{
    uint8_t bytes[SECTOR];
    uint32_t size = (uint32_t)(end - udf->partition_start);
    for (size_t i = 0; end && i < udf->partition_descriptors.count; i++) {
        uint64_t sector = udf->partition_descriptors.items[i];
        if (trw_udf_load(changes->task, udf->data, sector, bytes)) {
            trw_set_le32(bytes + PARTITION_SIZE_AT, size);
            trw_udf_store(changes, sector, bytes);
        }
    }
    if (trw_udf_load(changes->task, udf->data, udf->integrity_descriptor, bytes) != INTEGRITY ||
        trw_le32(bytes + PARTITION_COUNT_AT) != 1)
        return;
    if (end)
        trw_set_le32(bytes + ONLY_PARTITION_SIZE_AT, size);
    trw_set_le32(bytes + NEXT_ID_AT, udf->next_id);
    trw_set_le32(bytes + FILE_COUNT_AT, trw_le32(bytes + FILE_COUNT_AT) + udf->added_files);
    trw_set_le32(bytes + FOLDER_COUNT_AT, trw_le32(bytes + FOLDER_COUNT_AT) + udf->added_folders);
    trw_udf_store(changes, udf->integrity_descriptor, bytes);
}

const trw_source *trw_udf_anchor(trw_task *task, const trw_udf *udf, uint64_t sector)
{
    uint8_t *bytes = trw_allocate_raw(task, SECTOR);
    if (!bytes || !trw_udf_load(task, udf->data, udf->anchor, bytes))
        return NULL;
    trw_set_le32(bytes + TRW_UDF_TAG_SECTOR_AT, (uint32_t)(sector - udf->base));
    trw_udf_set_checksums(bytes);
    return trw_memory_source(task, (trw_bytes){bytes, SECTOR});
}
