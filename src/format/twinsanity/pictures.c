#include "format/twinsanity/pictures.h"

#include "format/twinsanity/texture.h"

enum { TILE_PIXELS = TRW_TWIN_TILE_WIDTH * TRW_TWIN_TILE_HEIGHT };

trw_entry *trw_twin_list_texture(trw_task *task, trw_file *file, const char *name,
                                 trw_reader header, uint64_t size)
{
    uint64_t offset = trw_reader_offset(&header);
    trw_twin_texture texture = {0};
    if (trw_ok(task) && !trw_twin_read_texture_header(&header, &texture))
        trw_clear_failure(task); // decoding will say why
    trw_entry *entry = trw_add_picture(task, file, name, texture.width, texture.height);
    if (entry) {
        entry->offset = offset;
        entry->size = size;
    }
    return entry;
}

static bool stitch(trw_task *task, const trw_file *file, trw_picture *screen)
{
    size_t width = (size_t)TRW_TWIN_TILES_ACROSS * TRW_TWIN_TILE_WIDTH;
    if (!trw_picture_make_direct(task, screen, width, width))
        return false;
    for (size_t i = 0; i < TRW_TWIN_TILE_COUNT; i++) {
        trw_asset tile = {0};
        if (!trw_twin_decode_picture(task, file, &file->entries.items[i], &tile))
            return trw_prefix_failure(task, "tile %zu", i);
        const trw_picture *from = &tile.picture;
        trw_color *corner = screen->colors + trw_twin_tile_corner(i);
        for (size_t at = 0; at < TRW_MIN(trw_pixel_count(from), TILE_PIXELS); at++)
            corner[at / TRW_TWIN_TILE_WIDTH * width + at % TRW_TWIN_TILE_WIDTH] =
                from->indices ? from->palettes[from->indices[at]] : from->colors[at];
    }
    return true;
}

bool trw_twin_decode_picture(trw_task *task, const trw_file *file, const trw_entry *entry,
                             trw_asset *asset)
{
    if (trw_twin_is_screen(entry))
        return stitch(task, file, &asset->picture);
    trw_reader bytes = trw_reader_load(task, file->source, entry->offset, entry->size, "texture");
    return trw_twin_decode_texture(&bytes, &asset->picture);
}
