#include "format/disc/iso_relist.h"

#include "base/buffer.h"
#include "format/disc/iso_record.h"
#include "format/disc/iso_record_write.h"

enum {
    SECTOR = TRW_CD_DATA_SIZE,
    PATH_TABLE_SIZE_AT = 132, // in a descriptor; the tables' sectors follow
    PATH_TABLE_COUNT =
        4, // two little-endian and two big-endian, of which each second may be missing
};

// Where a directory or a path table comes to lie.
typedef struct place {
    uint64_t sector;
    uint64_t size;
    uint8_t *added; // its bytes, if it is at the end of the track
} place;

struct trw_iso_layout {
    trw_disc_writer *writer;
    uint64_t base;
    const trw_record_index *files;
    place *folders;
    bool has_new_tables;
    place tables[PATH_TABLE_COUNT];
};

// ---- Directories ----

// No record crosses the end of a sector. Gives the record's bytes, or NULL.
static uint8_t *put_record(trw_buffer *out, trw_bytes record)
{
    if (out->size % SECTOR + record.size > SECTOR)
        trw_put_padding(out, SECTOR);
    trw_put(out, record.data, record.size);
    return trw_ok(out->task) ? out->data + out->size - record.size : NULL;
}

static void point_to(const trw_iso_layout *layout, uint8_t *record, uint64_t sector, uint64_t size)
{
    if (!record)
        return;
    record[TRW_ISO_RECORD_ATTRIBUTES_AT] = 0;
    trw_iso_set_both(record + TRW_ISO_RECORD_SECTOR_AT, sector - layout->base);
    trw_iso_set_both(record + TRW_ISO_RECORD_SIZE_AT, size);
}

static void point_to_folder(const trw_iso_layout *layout, uint8_t *record, size_t number)
{
    const trw_indexed_folder *old = &layout->files->folders.items[number];
    const place *now = &layout->folders[number];
    bool is_blank = record && trw_le32(record + TRW_ISO_RECORD_SIZE_AT) == 0;
    if (is_blank || now->sector != old->sector || now->size != old->size)
        point_to(layout, record, now->sector, now->size);
}

// An audio track starts later by as much as the data track has grown.
static void follow_growth(const trw_iso_layout *layout, uint8_t *record)
{
    const trw_disc_writer *writer = layout->writer;
    uint64_t sector = layout->base + trw_le32(record + TRW_ISO_RECORD_SECTOR_AT);
    uint32_t size = trw_le32(record + TRW_ISO_RECORD_SIZE_AT);
    // Those before the data track have wrapped.
    if (trw_has_later_tracks(writer) && size && sector >= writer->old_end && sector <= UINT32_MAX)
        point_to(layout, record, sector + writer->end - writer->old_end, size);
}

static trw_buffer make_directory(trw_task *task, const trw_iso_layout *layout, size_t number)
{
    const trw_indexed_folder *folder = &layout->files->folders.items[number];
    trw_buffer out = {.task = task};
    point_to_folder(layout, put_record(&out, folder->own_record), number);
    point_to_folder(layout, put_record(&out, folder->parent_record), folder->parent);
    for (size_t i = 0; i < folder->records.count; i++) {
        const trw_indexed_record *each = &layout->files->records.items[folder->records.items[i]];
        uint8_t *record = each->is_removed ? NULL : put_record(&out, each->stored);
        if (each->folder)
            point_to_folder(layout, record, each->folder);
        else if (each->new_place)
            point_to(layout, record, each->new_place->offset / SECTOR, each->new_place->size);
        else if (record)
            follow_growth(layout, record);
    }
    return out;
}

// Where it was, if `size` bytes fit there, and otherwise at the end.
static place find_room(trw_disc_writer *writer, place old, uint64_t size)
{
    if (trw_sectors_for(size) <= trw_sectors_for(old.size))
        return (place){old.sector, .size = size};
    place added = {writer->end, .size = size};
    added.added = trw_add_blank_sectors(writer, trw_align_up(size, SECTOR));
    return added;
}

static void place_directory(trw_iso_layout *layout, size_t number)
{
    const trw_indexed_folder *folder = &layout->files->folders.items[number];
    trw_task *task = layout->writer->task;
    uint64_t size = make_directory(task, layout, number).size;
    // Most discs count a directory in whole sectors, and those of the PlayStation 2 in bytes.
    if (folder->size % SECTOR == 0)
        size = TRW_MAX(trw_align_up(size, SECTOR), folder->size);
    place *now = &layout->folders[number];
    *now = find_room(layout->writer, *now, size);
    layout->has_new_tables |= now->added != NULL;
    if (now->added && !folder->is_new && layout->writer->disc->is_cd && folder->size <= SECTOR)
        trw_warn(
            task,
            "the folder /%s outgrows one sector, past which a PlayStation finds no file by name",
            folder->path);
}

// ---- Path tables: all folders, level by level ----

static trw_buffer make_path_table(trw_task *task, const trw_iso_layout *layout, bool big_endian)
{
    typedef struct row {
        size_t folder;
        size_t parent_row; // counting from 1
        trw_bytes name;
    } row;
    const trw_record_index *files = layout->files;
    TRW_LIST(row) rows = {0};
    trw_append(task, &rows, (row){0, 1, {(const uint8_t *)"", 1}});
    trw_buffer out = {task, .big_endian = big_endian};
    for (size_t i = 0; i < rows.count && trw_ok(task); i++) {
        row each = rows.items[i];
        if (each.parent_row > UINT16_MAX)
            trw_set_failure(task, TROWEL_REFUSED,
                            "a disc's path table cannot hold so many folders");
        trw_put(&out, (uint8_t[]){(uint8_t)each.name.size, 0}, 2);
        trw_put_u32(&out, (uint32_t)(layout->folders[each.folder].sector - layout->base));
        trw_put_u16(&out, (uint16_t)each.parent_row);
        trw_put(&out, each.name.data, each.name.size);
        trw_put_padding(&out, 2);
        const trw_indexed_folder *folder = &files->folders.items[each.folder];
        for (size_t k = 0; k < folder->records.count; k++) {
            const trw_indexed_record *record = &files->records.items[folder->records.items[k]];
            if (record->folder)
                trw_append(task, &rows,
                           (row){record->folder, i + 1, trw_iso_stored_name(record->stored)});
        }
    }
    return out;
}

static bool is_big_endian(size_t table)
{
    return table >= PATH_TABLE_COUNT / 2;
}

static void place_path_tables(trw_iso_layout *layout, uint64_t descriptor)
{
    trw_task *task = layout->writer->task;
    uint64_t size = make_path_table(task, layout, false).size;
    trw_reader fields =
        trw_reader_load(task, layout->writer->track->data, descriptor * SECTOR + PATH_TABLE_SIZE_AT,
                        8 + 4 * PATH_TABLE_COUNT, "descriptor");
    uint32_t old_size = trw_iso_read_both(&fields, "path table size");
    for (size_t i = 0; i < PATH_TABLE_COUNT; i++) {
        fields.big_endian = is_big_endian(i);
        uint32_t sector = trw_read_u32(&fields, "path table sector");
        if (sector)
            layout->tables[i] =
                find_room(layout->writer, (place){layout->base + sector, .size = old_size}, size);
    }
}

// ---- The whole tree ----

trw_iso_layout *trw_lay_out_iso_tree(trw_disc_writer *writer, const trw_volume *volume,
                                     trw_iso_tree *tree)
{
    trw_task *task = writer->task;
    const trw_record_index *files = &tree->files;
    trw_iso_layout layout = {writer, volume->base, files,
                             .folders = trw_new(task, place, files->folders.count)};
    if (!layout.folders || !trw_make_new_records(task, tree))
        return NULL;
    for (size_t i = 0; i < files->folders.count; i++) {
        const trw_indexed_folder *folder = &files->folders.items[i];
        layout.folders[i] = (place){folder->sector, .size = folder->size};
        if (folder->is_changed)
            place_directory(&layout, i);
    }
    if (layout.has_new_tables)
        place_path_tables(&layout, tree->descriptor);
    return trw_copy(task, &layout, sizeof layout);
}

// What was in its place is cleared up to `old_size`. Only sectors that differ are written.
static void store(const trw_iso_layout *layout, const place *now, trw_buffer bytes,
                  uint64_t old_size)
{
    trw_disc_writer *writer = layout->writer;
    if (!bytes.data || !trw_ok(bytes.task))
        return;
    if (now->added) {
        memcpy(now->added, bytes.data, bytes.size);
        return;
    }
    trw_put_fill(&bytes, 0, TRW_MAX(old_size, bytes.size) - bytes.size);
    const uint8_t *old =
        trw_source_load(bytes.task, writer->track->data, now->sector * SECTOR, bytes.size);
    if (old && memcmp(old, bytes.data, bytes.size) != 0)
        trw_change_data(&writer->sectors, now->sector * SECTOR, bytes.data, bytes.size);
}

bool trw_write_iso_tree(const trw_iso_layout *layout)
{
    trw_task *task = layout->writer->task;
    for (size_t i = 0; i < layout->files->folders.count && trw_ok(task); i++) {
        trw_task scratch = trw_task_begin(task);
        store(layout, &layout->folders[i], make_directory(&scratch, layout, i),
              layout->files->folders.items[i].size);
        trw_task_join(task, &scratch);
    }
    for (size_t i = 0; i < PATH_TABLE_COUNT; i++) {
        if (layout->tables[i].size)
            store(layout, &layout->tables[i], make_path_table(task, layout, is_big_endian(i)), 0);
    }
    return trw_ok(task);
}

bool trw_mend_iso_descriptor(const trw_iso_layout *layout, uint64_t descriptor)
{
    trw_disc_writer *writer = layout->writer;
    uint64_t start = descriptor * SECTOR + PATH_TABLE_SIZE_AT;
    uint8_t fields[TRW_ISO_ROOT_RECORD_AT + TRW_ISO_RECORD_NAME_AT - PATH_TABLE_SIZE_AT];
    if (!trw_source_read(writer->task, writer->track->data, start, fields, sizeof fields))
        return false;
    for (size_t i = 0; i < PATH_TABLE_COUNT; i++) {
        const place *table = &layout->tables[i];
        if (!table->size)
            continue;
        trw_iso_set_both(fields, table->size);
        (is_big_endian(i) ? trw_set_be32 : trw_set_le32)(fields + 8 + 4 * i,
                                                         (uint32_t)(table->sector - layout->base));
    }
    point_to_folder(layout, fields + (TRW_ISO_ROOT_RECORD_AT - PATH_TABLE_SIZE_AT), 0);
    return trw_change_data(&writer->sectors, start, fields, sizeof fields);
}
