#include "disc/iso.h"

#include <stdlib.h>
#include <string.h>

#include "codec/cd_sector.h"

enum {
    SECTOR = TRW_CD_DATA_SIZE,
    FIRST_DESCRIPTOR = 16,
    FIRST_PATH_TABLE = 18, // one sector for each byte order
    FIRST_FREE = 20,
    RECORD_SIZE = 33,
    XA_FIELD_SIZE = 14,
};

// The root comes first, and the children of each directory lie together, sorted by name.
typedef struct item {
    const char *path; // a directory's ends with a slash; the root's is empty
    const char *name; // as stored
    bool is_directory;
    size_t parent;
    size_t first_child;
    size_t child_count;
    trw_bytes bytes;
    uint32_t sector;
    uint32_t size;
} item;

typedef TRW_LIST(item) item_list;

static int compare_names(const void *a, const void *b)
{
    return strcmp(((const item *)a)->name, ((const item *)b)->name);
}

static bool is_listed(const item_list *items, const char *path)
{
    for (size_t i = 0; i < items->count; i++) {
        if (strcmp(items->items[i].path, path) == 0)
            return true;
    }
    return false;
}

static void add_children(trw_task *task, item_list *items, size_t parent, const sample_list *files)
{
    size_t first = items->count;
    const char *prefix = items->items[parent].path;
    for (const sample *file = files->items; file < files->items + files->count; file++) {
        if (strncmp(file->path, prefix, strlen(prefix)) != 0)
            continue;
        const char *name = file->path + strlen(prefix);
        int length = (int)strcspn(name, "/");
        item child = {file->path, trw_format_text(task, "%s;1", name), .parent = parent,
                      .bytes = file->bytes, .size = (uint32_t)file->bytes.size};
        if (name[length])
            child = (item){trw_format_text(task, "%s%.*s/", prefix, length, name),
                           trw_format_text(task, "%.*s", length, name), true, .parent = parent};
        if (!is_listed(items, child.path))
            trw_append(task, items, child);
    }
    qsort(items->items + first, items->count - first, sizeof(item), compare_names);
    items->items[parent].first_child = first;
    items->items[parent].child_count = items->count - first;
}

static void put_both(trw_buffer *out, uint32_t value, size_t size)
{
    for (size_t i = 0; i < 2 * size; i++)
        trw_put_u8(out, (uint8_t)(value >> 8 * (i < size ? i : 2 * size - 1 - i)));
}

static void put_record(trw_buffer *out, const item *target, const char *name, bool has_xa_field)
{
    size_t length = TRW_MAX(strlen(name), 1);
    size_t size = trw_align_up(RECORD_SIZE + length, 2) + (has_xa_field ? XA_FIELD_SIZE : 0);
    if (out->size % SECTOR + size > SECTOR)
        trw_put_padding(out, SECTOR);
    trw_put_u16(out, (uint16_t)size);
    put_both(out, target->sector, 4);
    put_both(out, target->size, 4);
    trw_put(out, (uint8_t[7]){100, 1, 1}, 7); // the first day of 2000
    trw_put(out, (uint8_t[3]){target->is_directory ? 2 : 0}, 3);
    put_both(out, 1, 2);
    trw_put_u8(out, (uint8_t)length);
    trw_put(out, name, length);
    trw_put_padding(out, 2);
    if (has_xa_field)
        trw_put(out,
                (uint8_t[XA_FIELD_SIZE]){[4] = target->is_directory ? 0x8D : 0x0D, 0x55, 'X', 'A'},
                XA_FIELD_SIZE);
}

static void put_content(trw_buffer *out, const item_list *items, const item *each)
{
    trw_put(out, each->bytes.data, each->bytes.size);
    if (each->is_directory) {
        put_record(out, each, "", true);
        put_record(out, &items->items[each->parent], "\1", true);
    }
    for (size_t i = each->first_child; i < each->first_child + each->child_count; i++)
        put_record(out, &items->items[i], items->items[i].name, true);
    trw_put_padding(out, SECTOR);
}

// Gives the number of sectors in all.
static uint32_t place_items(trw_task *task, item_list *items)
{
    uint32_t next = FIRST_FREE;
    for (item *each = items->items; each < items->items + items->count; each++) {
        if (each->is_directory) {
            trw_buffer trial = {.task = task};
            put_content(&trial, items, each);
            each->size = (uint32_t)trial.size;
        }
        each->sector = next;
        next += (each->size + SECTOR - 1) / SECTOR;
    }
    return next;
}

static trw_bytes make_path_table(trw_task *task, const item_list *items, bool big_endian)
{
    trw_buffer out = {.task = task, .big_endian = big_endian};
    uint16_t *numbers = trw_new(task, uint16_t, items->count);
    for (size_t i = 0, count = 0; numbers && i < items->count; i++) {
        const item *each = &items->items[i];
        if (!each->is_directory)
            continue;
        size_t length = TRW_MAX(strlen(each->name), 1);
        numbers[i] = (uint16_t)++count;
        trw_put(&out, (uint8_t[2]){(uint8_t)length}, 2);
        trw_put_u32(&out, each->sector);
        trw_put_u16(&out, numbers[each->parent]);
        trw_put(&out, each->name, length);
        trw_put_padding(&out, 2);
    }
    return trw_buffer_bytes(&out);
}

static void put_descriptors(trw_buffer *out, const char *volume, const item *root,
                            uint32_t sector_count, size_t table_size)
{
    trw_put(out, "\1CD001\1", 8);
    trw_put_format(out, "%-32s%-32s", "PLAYSTATION", volume);
    trw_put_u64(out, 0);
    put_both(out, sector_count, 4);
    trw_put_fill(out, 0, 32);
    put_both(out, 1, 2); // volumes in the set
    put_both(out, 1, 2); // and this one's number
    put_both(out, SECTOR, 2);
    put_both(out, (uint32_t)table_size, 4);
    trw_put_u64(out, FIRST_PATH_TABLE);
    trw_put(out, (uint8_t[8]){[3] = FIRST_PATH_TABLE + 1}, 8);
    put_record(out, root, "", false);
    trw_put_fill(out, ' ', 623); // further names
    trw_put_fill(out, 0, 68);    // dates
    trw_put_u8(out, 1);          // the structure's version
    trw_put_padding(out, SECTOR);
    trw_put_text(out, "\377CD001\1");
    trw_put_padding(out, SECTOR);
}

trw_bytes make_iso(trw_task *task, const char *volume, const sample_list *files)
{
    item_list items = {0};
    if (!trw_append(task, &items, (item){"", "", .is_directory = true}))
        return (trw_bytes){0};
    for (size_t i = 0; i < items.count; i++) {
        if (items.items[i].is_directory)
            add_children(task, &items, i, files);
    }
    uint32_t sector_count = place_items(task, &items);
    trw_bytes tables[] = {make_path_table(task, &items, false),
                          make_path_table(task, &items, true)};

    trw_buffer out = {.task = task};
    trw_put_fill(&out, 0, (size_t)FIRST_DESCRIPTOR * SECTOR);
    put_descriptors(&out, volume, items.items, sector_count, tables[0].size);
    for (size_t i = 0; i < TRW_COUNT(tables); i++) {
        trw_put(&out, tables[i].data, tables[i].size);
        trw_put_padding(&out, SECTOR);
    }
    for (size_t i = 0; i < items.count; i++)
        put_content(&out, &items, &items.items[i]);
    return trw_buffer_bytes(&out);
}

trw_bytes make_raw_image(trw_task *task, trw_bytes iso, uint8_t mode, size_t step)
{
    trw_buffer out = {.task = task};
    for (uint32_t number = 0; number < iso.size / SECTOR; number++) {
        uint8_t sector[TRW_CD_RAW_SIZE + 96] = {0};
        uint8_t *data = sector + TRW_CD_HEADER_SIZE;
        trw_cd_set_header(sector, number, mode);
        if (mode == 2) {
            data[TRW_CD_SUBMODE_AT] = data[TRW_CD_SUBMODE_AT + 4] = TRW_CD_SUBMODE_DATA;
            data += TRW_CD_SUBHEADER_SIZE;
        }
        memcpy(data, iso.data + (size_t)number * SECTOR, SECTOR);
        trw_cd_set_checksums(sector);
        trw_put(&out, sector + (step < TRW_CD_RAW_SIZE ? TRW_CD_HEADER_SIZE : 0), step);
    }
    return trw_buffer_bytes(&out);
}

trw_bytes make_cue_sheet(trw_task *task, const char *image_name)
{
    trw_buffer out = {.task = task};
    trw_put_format(&out, "FILE \"%s\" BINARY\n  TRACK 01 MODE2/2352\n    INDEX 01 00:00:00\n",
                   image_name);
    return trw_buffer_bytes(&out);
}
