#include "format/palette.h"

#include "format/companions.h"

bool trw_supply_palette(trw_task *task, const trw_file *file, trw_picture *picture,
                        const char *lack)
{
    const trw_node *given = trw_palette_file(file->node);
    if (!given || given == file->node) {
        trw_fill_with_greys(picture->palettes, picture->palette_size);
        trw_warn(task, "%s, so it is drawn in greys; --palette FILE gives it colours", lack);
        return trw_ok(task);
    }
    trw_asset asset;
    if (!trw_node_decode(task, given, &asset))
        return trw_blame(task, "--palette %s", trw_node_name(given));
    const trw_picture *colors = &asset.picture;
    size_t count = colors->indices ? colors->palette_size : trw_pixel_count(colors);
    if (count == 0)
        return trw_fail(task, TROWEL_BAD_REQUEST, "--palette %s holds no colours",
                        trw_node_name(given));
    memcpy(picture->palettes, colors->indices ? colors->palettes : colors->colors,
           TRW_MIN(count, picture->palette_size) * sizeof(trw_color));
    return true;
}
