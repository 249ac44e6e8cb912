#include "format/disc/joliet.h"

#include <string.h>

#include "format/disc/iso_record.h"

enum { SECTOR = TRW_CD_DATA_SIZE, SUPPLEMENTARY = 2, MAX_DESCRIPTORS = 32, ESCAPES_AT = 88 };

typedef struct search {
    trw_task *task;
    const trw_source *data;
    uint64_t base;
    size_t letter_size;
    trw_record_index *files;
    TRW_LIST(trw_iso_record) directories; // still to list, with their paths as names
    trw_map seen_sectors;
} search;

static void list_sector(search *state, uint64_t number, const char *folder)
{
    trw_task *task = state->task;
    trw_reader sector = trw_reader_load(task, state->data, number * SECTOR, SECTOR, "directory");
    for (trw_iso_record each;
         trw_reader_left(&sector) > 0 && trw_iso_read_record(&sector, state->base, &each);) {
        if (!each.name)
            continue;
        each.name = trw_iso_spelling(task, folder, each.stored_name, state->letter_size);
        if (each.flags & TRW_ISO_IS_DIRECTORY)
            trw_append(task, &state->directories, each);
        else
            trw_index_record(task, state->files, trw_extent_key(each.sector, each.size), each.name,
                             each.offset);
    }
}

static void list_directories(search *state)
{
    while (state->directories.count > 0 && trw_ok(state->task)) {
        trw_iso_record directory = state->directories.items[--state->directories.count];
        for (uint64_t i = 0; i < trw_sectors_for(directory.size); i++) {
            size_t count = state->seen_sectors.count;
            if (trw_map_add(state->task, &state->seen_sectors, directory.sector + i, count) !=
                count)
                break;
            list_sector(state, directory.sector + i, directory.name);
        }
        if (state->task->status == TROWEL_BROKEN)
            trw_clear_failure(state->task);
    }
}

bool trw_read_joliet(trw_task *task, const trw_source *data, const trw_volume *volume,
                     trw_joliets *trees)
{
    search state = {task, data, .base = volume->base};
    uint64_t end = TRW_MIN(volume->descriptor + MAX_DESCRIPTORS, data->size / SECTOR);
    for (uint64_t at = volume->descriptor + 1; at < end && trw_ok(task); at++) {
        trw_reader descriptor = trw_reader_load(task, data, at * SECTOR, SECTOR, "descriptor");
        uint8_t type = trw_read_u8(&descriptor, "descriptor type");
        if (strcmp(trw_read_text(&descriptor, 5, "magic"), "CD001") != 0)
            break;
        trw_seek(&descriptor, ESCAPES_AT, "character set");
        state.letter_size = strcmp(trw_read_text(&descriptor, 2, "character set"), "%/") ? 1 : 2;
        trw_seek(&descriptor, TRW_ISO_ROOT_RECORD_AT, "root");
        trw_iso_record root;
        if (type == SUPPLEMENTARY && trw_iso_read_record(&descriptor, volume->base, &root) &&
            trw_append(task, trees, (trw_joliet){.descriptor = at})) {
            root.name = "";
            state.files = &trees->items[trees->count - 1].files;
            trw_append(task, &state.directories, root);
            list_directories(&state);
        }
        if (task->status == TROWEL_BROKEN)
            trw_clear_failure(task);
    }
    return trw_ok(task);
}
