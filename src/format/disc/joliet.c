#include "format/disc/joliet.h"

#include <string.h>

#include "format/disc/iso_record.h"

enum { SECTOR = TRW_CD_DATA_SIZE, SUPPLEMENTARY = 2, MAX_DESCRIPTORS = 32, ROOT_RECORD_AT = 156 };

typedef struct search {
    trw_task *task;
    const trw_source *data;
    uint64_t base;
    trw_other_directories *others;
    TRW_LIST(trw_iso_record) directories;
    trw_map seen_sectors;
} search;

static void list_sector(search *state, uint64_t number)
{
    trw_reader sector =
        trw_reader_load(state->task, state->data, number * SECTOR, SECTOR, "directory");
    for (trw_iso_record each;
         trw_reader_left(&sector) > 0 && trw_iso_read_record(&sector, state->base, &each);) {
        if (each.name && each.flags & TRW_ISO_IS_DIRECTORY)
            trw_append(state->task, &state->directories, each);
        else if (each.name && each.size > 0)
            trw_map_add(state->task, &state->others->records,
                        trw_extent_key(each.sector, each.size), each.offset);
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
            list_sector(state, directory.sector + i);
        }
        if (state->task->status == TROWEL_BROKEN)
            trw_clear_failure(state->task);
    }
}

bool trw_find_other_directories(trw_task *task, const trw_disc *disc, trw_other_directories *others)
{
    const trw_volume *volume = &disc->layers[disc->layer_count - 1];
    search state = {task, disc->track.data, volume->base, .others = others};
    *others = (trw_other_directories){0};
    uint64_t end = TRW_MIN(volume->descriptor + MAX_DESCRIPTORS, state.data->size / SECTOR);
    for (uint64_t at = volume->descriptor + 1; at < end && trw_ok(task); at++) {
        trw_reader descriptor =
            trw_reader_load(task, state.data, at * SECTOR, SECTOR, "descriptor");
        uint8_t type = trw_read_u8(&descriptor, "descriptor type");
        const char *magic = trw_read_text(&descriptor, 5, "magic");
        others->has_udf |= strcmp(magic, "BEA01") == 0;
        if (strcmp(magic, "CD001") != 0)
            break;
        trw_iso_record root;
        if (type == SUPPLEMENTARY && trw_seek(&descriptor, ROOT_RECORD_AT, "root") &&
            trw_iso_read_record(&descriptor, volume->base, &root)) {
            trw_append(task, &others->descriptors, at);
            trw_append(task, &state.directories, root);
        }
        if (task->status == TROWEL_BROKEN)
            trw_clear_failure(task);
    }
    list_directories(&state);
    return trw_ok(task);
}
