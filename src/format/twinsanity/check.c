#include "format/twinsanity/check.h"

#include <inttypes.h>

#include "format/twinsanity/animation.h"
#include "format/twinsanity/geometry.h"
#include "format/twinsanity/items.h"
#include "format/twinsanity/material.h"
#include "format/twinsanity/scenery.h"

// False for the kinds that are read only in part, or not at all.
static bool read_whole(trw_reader *bytes, const trw_twin_item *item)
{
    switch (item->kind) {
    case TRW_TWIN_MODEL:
    case TRW_TWIN_SKIN:
    case TRW_TWIN_BLEND_SKIN:
        return trw_twin_read_geometry(
            bytes, &(trw_twin_geometry){item->kind, .is_xbox = item->chunk->is_xbox});
    case TRW_TWIN_MATERIAL:
        return trw_twin_read_material(bytes, &(trw_twin_material){0});
    case TRW_TWIN_MESH:
    case TRW_TWIN_RIGID_MODEL:
        trw_twin_read_mesh(bytes, &(trw_twin_ids){0});
        return true;
    case TRW_TWIN_LOD:
        return trw_twin_read_lod(bytes).stored != NULL;
    case TRW_TWIN_SKY:
        return trw_twin_read_sky(bytes).stored != NULL;
    case TRW_TWIN_OGI:
        return trw_twin_read_ogi(bytes, &(trw_twin_ogi){0});
    case TRW_TWIN_ANIMATION:
        return trw_twin_read_animation(bytes, &(trw_twin_animation){0});
    case TRW_TWIN_SCENERY:
        return trw_twin_read_scenery(bytes, &(trw_twin_scenery){0});
    case TRW_TWIN_MOVING_SCENERY:
        return trw_twin_read_moving_scenery(bytes, &(trw_twin_pieces){0});
    case TRW_TWIN_LINKS:
        return trw_twin_read_links(bytes, &(trw_twin_links){0});
    default:
        return false;
    }
}

void trw_twin_check_chunk(trw_task *task, const trw_file *file)
{
    const trw_twin_chunk *chunk = file->state;
    for (size_t i = 0; i < chunk->items.count && trw_ok(task); i++) {
        const trw_twin_item *item = &chunk->items.items[i];
        if (item->kind <= TRW_TWIN_TEXTURE || item->size == 0)
            continue;
        trw_task scratch = trw_task_begin(task);
        trw_reader bytes = trw_twin_load(&scratch, item);
        if (read_whole(&bytes, item) && trw_ok(&scratch) && trw_reader_left(&bytes) > 0)
            trw_warn(&scratch, "%s: %zu bytes are left over at 0x%" PRIx64, item->path,
                     trw_reader_left(&bytes), trw_reader_offset(&bytes));
        if (!trw_prefix_failure(&scratch, "%s", item->path))
            trw_report_and_continue(&scratch);
        trw_task_join(task, &scratch);
    }
}
