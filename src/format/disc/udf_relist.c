#include "format/disc/udf_relist.h"

#include "base/buffer.h"
#include "format/disc/iso_record.h"

enum {
    SECTOR = TRW_CD_DATA_SIZE,
    FIRST_FREE_ID = 16,

    // In a file entry
    KIND_AT = 27,
    LINK_COUNT_AT = 48,
    FOLDER_KIND = 4,
    FILE_KIND = 5,
    LONG_EXTENT_SIZE = 16,

    PLAIN_LETTERS = 8, // the bits of each, which is a name's first byte
};

typedef struct udf_writer {
    trw_task *task;
    trw_disc_writer *disc;
    trw_udf *udf;
    trw_udf_entry blank; // the root's, less all that is its own
} udf_writer;

static size_t id_at(const trw_udf_entry *entry)
{
    return entry->extents_size_at - 12;
}

static bool make_blank_entry(udf_writer *writer)
{
    trw_udf_entry *entry = &writer->blank;
    if (!trw_udf_load_entry(writer->task, writer->udf->data,
                            writer->udf->files.folders.items->sector, entry))
        return false;
    // Where its attributes and streams lie comes before the name of the tool that made it.
    size_t links_size = entry->is_extended ? 2 * LONG_EXTENT_SIZE : LONG_EXTENT_SIZE;
    memset(entry->bytes + id_at(entry) - 32 - links_size, 0, links_size);
    memset(entry->bytes + id_at(entry), 0, SECTOR - id_at(entry));
    entry->extents_at = entry->extents_end = entry->extents_size_at + 4;
    trw_set_le16(entry->bytes + LINK_COUNT_AT, 1);
    return true;
}

static uint32_t block_of(const udf_writer *writer, uint64_t sector)
{
    return (uint32_t)(sector - writer->udf->partition_start);
}

static trw_udf_entry new_entry(const udf_writer *writer, uint64_t sector, uint8_t kind, uint32_t id)
{
    trw_udf_entry entry = writer->blank;
    trw_set_le32(entry.bytes + TRW_UDF_TAG_SECTOR_AT, block_of(writer, sector));
    entry.bytes[KIND_AT] = kind;
    trw_set_le32(entry.bytes + id_at(&entry), id);
    return entry;
}

// A file identifier. The parent's has no name.
static trw_bytes make_name(const udf_writer *writer, const char *name, uint8_t flags,
                           uint64_t entry, uint32_t id)
{
    trw_buffer out = {.task = writer->task};
    trw_put(&out, writer->blank.bytes, TRW_UDF_TAG_SIZE);
    trw_patch_u16(&out, 0, TRW_UDF_FILE_NAME);
    trw_put_u16(&out, 1); // the file's version
    trw_put_u8(&out, flags);
    trw_put_u8(&out, (uint8_t)(name ? strlen(name) + 1 : 0));
    trw_put_u32(&out, SECTOR);
    trw_put_u32(&out, block_of(writer, entry));
    trw_put_u32(&out, 0); // the partition, and flags
    trw_put_u32(&out, id);
    trw_put_u16(&out, 0);
    if (name)
        trw_put_format(&out, "%c%s", PLAIN_LETTERS, name);
    return trw_buffer_bytes(&out);
}

// ---- New entries ----

typedef struct new_folder {
    uint8_t *sector; // for its entry
    uint32_t id;
} new_folder;

static void add_entry(udf_writer *writer, trw_indexed_record *record, new_folder *folders)
{
    trw_udf *udf = writer->udf;
    uint64_t sector = writer->disc->end;
    uint8_t *bytes = trw_add_blank_sectors(writer->disc, SECTOR);
    uint32_t id = TRW_MAX(udf->next_id, FIRST_FREE_ID);
    udf->next_id = id + 1;
    record->stored =
        make_name(writer, record->new_name, record->folder ? TRW_UDF_IS_DIRECTORY : 0, sector, id);
    if (record->folder) {
        trw_indexed_folder *folder = &udf->files.folders.items[record->folder];
        folder->sector = sector;
        folder->parent_record =
            make_name(writer, NULL, TRW_UDF_IS_DIRECTORY | TRW_UDF_IS_PARENT,
                      udf->files.folders.items[folder->parent].sector, folders[folder->parent].id);
        folders[record->folder] = (new_folder){bytes, id};
        udf->added_folders++;
    } else if (bytes) {
        trw_udf_entry entry = new_entry(writer, sector, FILE_KIND, id);
        trw_udf_set_extents(&writer->disc->sectors, udf->partition_start, &entry,
                            record->new_place->offset / SECTOR, (uint32_t)record->new_place->size);
        trw_udf_set_checksums(entry.bytes);
        memcpy(bytes, entry.bytes, SECTOR);
        udf->added_files++;
    }
}

// ---- Directories ----

// Each identifier's tag holds the block that it starts in.
static void put_name(const udf_writer *writer, trw_buffer *out, trw_bytes name, uint64_t sector)
{
    size_t start = out->size;
    trw_put(out, name.data, name.size);
    trw_put_padding(out, 4);
    trw_patch_u16(out, start + TRW_UDF_TAG_CRC_SIZE_AT,
                  (uint16_t)(out->size - start - TRW_UDF_TAG_SIZE));
    trw_patch_u32(out, start + TRW_UDF_TAG_SECTOR_AT, block_of(writer, sector + start / SECTOR));
    if (trw_ok(out->task))
        trw_udf_set_checksums(out->data + start);
}

static trw_buffer lay_out(const udf_writer *writer, const trw_indexed_folder *folder,
                          uint64_t sector)
{
    trw_buffer out = {.task = writer->task};
    put_name(writer, &out, folder->parent_record, sector);
    for (size_t i = 0; i < folder->records.count; i++) {
        const trw_indexed_record *record =
            &writer->udf->files.records.items[folder->records.items[i]];
        if (!record->is_removed)
            put_name(writer, &out, record->stored, sector);
    }
    return out;
}

// Each folder within it links back to it.
static void count_new_links(const udf_writer *writer, const trw_indexed_folder *folder,
                            uint8_t *entry)
{
    for (size_t i = 0; i < folder->records.count; i++) {
        const trw_indexed_record *record =
            &writer->udf->files.records.items[folder->records.items[i]];
        if (record->folder && record->new_name)
            trw_set_le16(entry + LINK_COUNT_AT, (uint16_t)(trw_le16(entry + LINK_COUNT_AT) + 1));
    }
}

static void write_folder(udf_writer *writer, const trw_indexed_folder *folder, new_folder made)
{
    trw_sector_changes *changes = &writer->disc->sectors;
    trw_udf_entry entry = new_entry(writer, folder->sector, FOLDER_KIND, made.id);
    if (!folder->is_new &&
        !trw_udf_load_entry(writer->task, writer->udf->data, folder->sector, &entry))
        return;
    uint64_t sector = trw_udf_first_sector(writer->udf, &entry);
    uint64_t room = sector ? trw_align_up(trw_le32(entry.bytes + entry.extents_at), SECTOR) : 0;
    trw_buffer names = lay_out(writer, folder, sector);
    size_t size = names.size;
    if (size <= room) {
        trw_put_fill(&names, 0, room - size);
        trw_change_data(changes, sector * SECTOR, names.data, names.size);
    } else {
        sector = writer->disc->end;
        names = lay_out(writer, folder, sector);
        trw_add_sectors(writer->disc, trw_memory_source(writer->task, trw_buffer_bytes(&names)));
    }
    count_new_links(writer, folder, entry.bytes);
    trw_udf_set_extents(changes, writer->udf->partition_start, &entry, sector, (uint32_t)size);
    trw_udf_set_checksums(entry.bytes);
    if (made.sector)
        memcpy(made.sector, entry.bytes, SECTOR);
    else
        trw_udf_store(changes, folder->sector, entry.bytes);
}

bool trw_write_udf_tree(trw_disc_writer *disc, trw_udf *udf)
{
    udf_writer writer = {disc->task, disc, .udf = udf};
    trw_record_index *files = &udf->files;
    new_folder *folders = trw_new(writer.task, new_folder, files->folders.count);
    if (!folders || !make_blank_entry(&writer))
        return trw_ok(writer.task);
    for (size_t i = 0; i < files->folders.count; i++) {
        trw_udf_entry entry;
        const trw_indexed_folder *folder = &files->folders.items[i];
        if (folder->is_changed && !folder->is_new &&
            trw_udf_load_entry(writer.task, udf->data, folder->sector, &entry))
            folders[i].id = trw_le32(entry.bytes + id_at(&entry));
    }
    for (size_t i = 0; i < files->records.count && trw_ok(writer.task); i++) {
        udf->added_files -= files->records.items[i].is_removed;
        if (files->records.items[i].new_name)
            add_entry(&writer, &files->records.items[i], folders);
    }
    for (size_t i = 0; i < files->folders.count && trw_ok(writer.task); i++) {
        if (files->folders.items[i].is_changed)
            write_folder(&writer, &files->folders.items[i], folders[i]);
    }
    return trw_ok(writer.task);
}
