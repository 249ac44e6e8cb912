// trowel_tile: one Lemmings DS texture object, made of any indexed picture.

#include "format/lemmings/sampler.h"
#include "job/encode.h"
#include "job/names.h"
#include "job/output.h"
#include "tree/palette.h"

// The whole canvas is one piece, on an empty ground.
static void draw(trw_picture *canvas, const trw_picture *texture, const trowel_tiling *tiling)
{
    uint8_t same[TRW_MAX_COLORS];
    for (size_t i = 0; i < TRW_MAX_COLORS; i++)
        same[i] = (uint8_t)i;
    trw_draw_piece(canvas,
                   &(trw_terrain_piece){
                       .flags = tiling->swaps_axes ? TRW_PIECE_SWAPS_AXES : 0,
                       .right = canvas->width - 1,
                       .bottom = canvas->height - 1,
                       .origin_x = tiling->origin_x,
                       .origin_y = tiling->origin_y,
                       .scale_x = tiling->scale_x,
                       .scale_y = tiling->scale_y,
                       .texture = {texture->indices, texture->width, .height = texture->height},
                       .map = tiling->map ? tiling->map : same,
                   });
}

// The map may lead past the texture's own colours, as it leads to another row of a level's palette.
static uint32_t count_colors(const trw_picture *texture, const uint8_t *map)
{
    uint32_t count = texture->palette_size;
    for (uint32_t i = 0; map && i < texture->palette_size; i++)
        count = TRW_MAX(count, map[i] + 1U);
    return count;
}

static bool color(trw_task *task, const trw_node *palette, const trw_picture *texture,
                  trw_picture *canvas)
{
    if (palette) {
        if (!trw_take_given_palette(task, palette, canvas))
            return false;
        trw_make_zero_transparent(canvas);
        return true;
    }
    size_t own = (size_t)texture->palette_size * texture->palette_count;
    for (size_t i = 0; i < canvas->palette_size; i++)
        canvas->palettes[i] = i < own ? texture->palettes[i] : (trw_color){.alpha = 255};
    canvas->palettes[0].alpha = 0;
    if (canvas->palette_size > own)
        trw_warn(task,
                 "the map leads past the picture's %zu colours, and those pixels are black; "
                 "--palette FILE gives more",
                 own);
    return trw_ok(task);
}

static bool make_png(trw_task *task, const trw_node *node, const trw_node *palette,
                     const trowel_tiling *tiling, trw_bytes *png)
{
    trw_picture texture;
    trw_picture canvas;
    if (!trw_load_indexed_picture(task, node, &texture) ||
        !trw_picture_make_indexed(task, &canvas, tiling->width ? tiling->width : texture.width,
                                  tiling->height ? tiling->height : texture.height,
                                  count_colors(&texture, tiling->map), 1))
        return false;
    draw(&canvas, &texture, tiling);
    return color(task, palette, &texture, &canvas) && trw_encode_picture(task, &canvas, 0, png);
}

trowel_status trowel_tile(trowel *session, const char *path, const trowel_tiling *tiling,
                          const char *file, const trowel_listener *listener)
{
    trw_call call = trw_call_begin(session, listener);
    trw_task task = trw_call_task(&call);
    const trw_named_node *named = trw_find_named_node(&task, session, path);
    trw_bytes png;
    const trw_node *palette = trw_find_palette(&task, session, tiling->palette);
    if (named && trw_ok(&task) && make_png(&task, named->node, palette, tiling, &png))
        trw_output_single(&task, &call, named, file, TROWEL_PICTURE, png);
    return trw_call_end_task(&call, &task, named ? named->path : path);
}
