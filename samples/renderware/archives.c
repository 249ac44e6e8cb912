#include <string.h>

#include "renderware/renderware.h"

enum { SECTOR = 2048, NAME_SIZE = 24 };

// `list` may be `data`, whose first sector it then has.
static void put_archive(trw_buffer *list, trw_buffer *data, const sample *members, size_t count)
{
    uint32_t sector = list == data;
    for (const sample *each = members; each < members + count; each++) {
        uint32_t sectors = (uint32_t)(trw_align_up(each->bytes.size, SECTOR) / SECTOR);
        trw_put_u32(list, sector);
        trw_put_u32(list, sectors);
        trw_put_text(list, each->path);
        trw_put_fill(list, 0, NAME_SIZE - strlen(each->path));
        sector += sectors;
    }
    for (const sample *each = members; each < members + count; each++) {
        trw_put_padding(data, SECTOR);
        trw_put(data, each->bytes.data, each->bytes.size);
    }
    trw_put_padding(data, SECTOR);
}

static void add_loose_files(trw_task *task, sample_list *list, const char *folder,
                            trw_bytes dictionary, bool is_native)
{
    add_sample(task, list, trw_format_text(task, "%s/van.dff", folder),
               rw_make_van(task, is_native));
    add_sample(task, list, trw_format_text(task, "%s/van.txd", folder), dictionary);
    add_sample(task, list, trw_format_text(task, "%s/tower.dff", folder),
               rw_make_tower(task, is_native));
    add_sample(task, list, trw_format_text(task, "%s/worm.dff", folder),
               rw_make_worm(task, is_native));
}

void add_renderware_samples(trw_task *task, sample_set *samples)
{
    sample_list *list = &samples->extra;
    add_loose_files(task, list, "renderware/ps2", rw_make_ps2_dictionary(task), true);
    add_loose_files(task, list, "renderware/pc", rw_make_pc_dictionary(task, 9), false);

    const sample town[] = {{"tower.dff", rw_make_tower(task, true)},
                           {"town.txd", rw_make_ps2_dictionary(task)}};
    trw_buffer whole = {.task = task};
    trw_put_text(&whole, "VER2");
    trw_put_u32(&whole, TRW_COUNT(town));
    put_archive(&whole, &whole, town, TRW_COUNT(town));
    add_sample(task, list, "renderware/TOWN.IMG", trw_buffer_bytes(&whole));

    const sample city[] = {{"WORM.DFF", rw_make_worm(task, false)},
                           {"WORM.TXD", rw_make_pc_dictionary(task, 8)}};
    trw_buffer directory = {.task = task};
    trw_buffer data = {.task = task};
    put_archive(&directory, &data, city, TRW_COUNT(city));
    add_sample(task, list, "renderware/CITY.DIR", trw_buffer_bytes(&directory));
    add_sample(task, list, "renderware/CITY.IMG", trw_buffer_bytes(&data));
}
