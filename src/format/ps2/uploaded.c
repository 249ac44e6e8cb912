#include "format/ps2/uploaded.h"

#include "fit/picture/mips.h"
#include "tree/palette.h"

static trw_ps2_ranges in_source(trw_task *task, trw_ps2_ranges ranges, const trw_source *source)
{
    trw_range *items = trw_new(task, trw_range, ranges.count);
    for (size_t i = 0; items && i < ranges.count; i++)
        items[i] = (trw_range){source, ranges.items[i].offset, ranges.items[i].size};
    return (trw_ps2_ranges){items, items ? ranges.count : 0, ranges.route};
}

static trw_ps2_storage storage_of(trw_task *task, const trw_find *find)
{
    trw_ps2_storage storage = ((const trw_uploaded_texture *)find->data)->storage;
    storage.colors = in_source(task, storage.colors, find->source);
    for (size_t i = 0; i < storage.level_count; i++)
        storage.levels[i] = in_source(task, storage.levels[i], find->source);
    return storage;
}

trw_ps2_data trw_load_uploaded(trw_task *task, const trw_ps2_storage *storage,
                               const trw_source *source)
{
    return (trw_ps2_data){trw_ps2_load(task, in_source(task, storage->levels[0], source)),
                          trw_ps2_load(task, in_source(task, storage->colors, source))};
}

bool trw_decode_uploaded(trw_task *task, const trw_file *file, const trw_find *find,
                         trw_asset *asset)
{
    const trw_ps2_storage *storage = &((const trw_uploaded_texture *)find->data)->storage;
    trw_ps2_data data = trw_load_uploaded(task, storage, find->source);
    return trw_ok(task) && trw_ps2_decode(task, &storage->texture, data, &asset->picture) &&
           (!asset->picture.indices || data.colors ||
            trw_supply_palettes(task, file, &asset->picture, "no palette is uploaded with it"));
}

bool trw_write_uploaded(trw_task *task, const trw_find *find, trw_edit *edit)
{
    trw_ps2_storage storage = storage_of(task, find);
    if (((const trw_uploaded_texture *)find->data)->has_other_levels &&
        !trw_accept_old_mips(task, &edit->picture, edit->flags))
        return false;
    return trw_ok(task) && trw_ps2_write(task, edit, &storage);
}
