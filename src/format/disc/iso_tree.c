#include "format/disc/iso_tree.h"

#include <string.h>

#include "format/disc/iso_record.h"

enum { SECTOR = TRW_CD_DATA_SIZE, SUPPLEMENTARY = 2, MAX_DESCRIPTORS = 32, ESCAPES_AT = 88 };

typedef struct search {
    trw_task *task;
    const trw_source *data;
    uint64_t base;
    trw_iso_tree *tree;
    trw_map seen_sectors;
} search;

static void list_sector(search *state, uint64_t number, size_t parent)
{
    trw_task *task = state->task;
    trw_record_index *files = &state->tree->files;
    trw_reader sector = trw_reader_load(task, state->data, number * SECTOR, SECTOR, "directory");
    for (trw_iso_record each;
         trw_reader_left(&sector) > 0 && trw_iso_read_record(&sector, state->base, &each);) {
        trw_indexed_folder *folder = &files->folders.items[parent];
        const uint8_t *start = sector.data + each.offset % SECTOR;
        trw_bytes stored = {start, *start};
        if (!each.name) {
            *(each.stored_name.data[0] ? &folder->parent_record : &folder->own_record) = stored;
            continue;
        }
        trw_indexed_record record = {
            trw_iso_spelling(task, folder->path, each.stored_name, state->tree->letter_size),
            parent, stored, trw_extent_key(each.sector, each.size), .offset = each.offset};
        if (each.flags & TRW_ISO_IS_DIRECTORY)
            trw_index_folder(task, files, record, each.sector, each.size);
        else
            trw_index_file(task, files, record);
    }
}

static void list_directories(search *state)
{
    trw_record_index *files = &state->tree->files;
    for (size_t number = 0; number < files->folders.count && trw_ok(state->task); number++) {
        trw_indexed_folder folder = files->folders.items[number];
        for (uint64_t i = 0; i < trw_sectors_for(folder.size) && trw_ok(state->task); i++) {
            size_t count = state->seen_sectors.count;
            if (trw_map_add(state->task, &state->seen_sectors, folder.sector + i, count) != count) {
                files->is_damaged = true;
                break;
            }
            list_sector(state, folder.sector + i, number);
        }
        files->is_damaged |= !trw_ok(state->task) ||
                             !files->folders.items[number].own_record.size ||
                             !files->folders.items[number].parent_record.size;
        if (state->task->status == TROWEL_BROKEN)
            trw_clear_failure(state->task);
    }
}

bool trw_read_iso_trees(trw_task *task, const trw_source *data, const trw_volume *volume,
                        bool with_primary, trw_iso_trees *trees)
{
    search state = {task, data, .base = volume->base};
    uint64_t end = TRW_MIN(volume->descriptor + MAX_DESCRIPTORS, data->size / SECTOR);
    for (uint64_t at = volume->descriptor + !with_primary; at < end && trw_ok(task); at++) {
        trw_reader descriptor = trw_reader_load(task, data, at * SECTOR, SECTOR, "descriptor");
        uint8_t type = trw_read_u8(&descriptor, "descriptor type");
        if (strcmp(trw_read_text(&descriptor, 5, "magic"), "CD001") != 0)
            break;
        trw_seek(&descriptor, ESCAPES_AT, "character set");
        bool is_joliet = strcmp(trw_read_text(&descriptor, 2, "character set"), "%/") == 0;
        trw_seek(&descriptor, TRW_ISO_ROOT_RECORD_AT, "root");
        trw_iso_record root;
        if ((type == SUPPLEMENTARY || at == volume->descriptor) &&
            trw_iso_read_record(&descriptor, volume->base, &root) &&
            trw_append(task, trees, (trw_iso_tree){at, .letter_size = is_joliet ? 2 : 1})) {
            state.tree = &trees->items[trees->count - 1];
            trw_append(task, &state.tree->files.folders,
                       (trw_indexed_folder){"", 0, root.sector, .size = root.size});
            list_directories(&state);
        }
        if (task->status == TROWEL_BROKEN)
            trw_clear_failure(task);
    }
    return trw_ok(task);
}
