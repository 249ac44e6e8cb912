#include "format/fft/views.h"

enum { FIRST_SPRITE_PALETTE_ROW = 482 };

// clang-format off
static const trw_wldtex_view game_views[] = {
    {"world_map", TRW_PS1_8_BIT, 496, 368, {0, 480, 256, 1}, 4, .pieces = {
        {{768, 0, 120, 240}, 0, 0},     {{896, 0, 128, 240}, 240, 0},
        {{256, 256, 120, 128}, 0, 240}, {{256, 384, 128, 128}, 240, 240}}},
    {"names", TRW_PS1_4_BIT, 256, 256, {0, 486, 16, 1}, 1, .pieces = {{{384, 256, 64, 256}, 0, 0}}},
    {"ramza", TRW_PS1_4_BIT, 256, 16, {0, 483, 64, 1}, 1, .pieces = {{{896, 240, 64, 16}, 0, 0}}},
    {"widgets", TRW_PS1_4_BIT, 256, 32, {0, 488, 80, 1}, 1, .pieces = {{{448, 480, 64, 32}, 0, 0}}},
    // The widgets cover the last 32 rows of this upload.
    {"vignette_subtract", TRW_PS1_8_BIT, 128, 224, {0, 482, 256, 1}, 1,
        .pieces = {{{448, 256, 64, 224}, 0, 0}}},
    {"vignette_add", TRW_PS1_8_BIT, 128, 224, {0, 485, 256, 1}, 1,
        .pieces = {{{448, 256, 64, 224}, 0, 0}}},
};

static const trw_wldtex_view whole_vram = {
    "vram", TRW_PS1_16_BIT, TRW_VRAM_WIDTH, TRW_VRAM_HEIGHT, {0}, 1,
    .pieces = {{{0, 0, TRW_VRAM_WIDTH, TRW_VRAM_HEIGHT}, 0, 0}},
};
// clang-format on

bool trw_is_map_palette(trw_vram_area area)
{
    return memcmp(&area, &game_views[0].palettes, sizeof area) == 0;
}

// Rectangles decide, and not the file's hash, so that edited copies still work.
static bool fills(const trw_vram_upload *upload, trw_vram_area piece)
{
    return upload->area.x == piece.x && upload->area.y == piece.y &&
           upload->area.width == piece.width && upload->area.height >= piece.height;
}

static bool covers(trw_vram_area area, unsigned x, unsigned y)
{
    return x - area.x < area.width && y - area.y < area.height;
}

static bool is_uploaded(const trw_upload_stream *stream, const trw_wldtex_view *view)
{
    unsigned pieces = 0; // a bit for each
    bool has_palettes = false;
    for (size_t i = 0; i < stream->uploads.count; i++) {
        const trw_vram_upload *upload = &stream->uploads.items[i];
        has_palettes |= covers(upload->area, view->palettes.x, view->palettes.y);
        for (size_t p = 0; p < view->piece_count; p++)
            pieces |= (unsigned)fills(upload, view->pieces[p].area) << p;
    }
    return has_palettes && pieces + 1 == 1U << view->piece_count;
}

static bool starts_sprites(const trw_vram_upload *upload)
{
    return upload->area.x == 0 && upload->area.y == FIRST_SPRITE_PALETTE_ROW;
}

// The game's file has the world map first, and the other pictures after it. Another tool may
// write the map alone.
const char *trw_find_missing_view(const trw_upload_stream *stream)
{
    const trw_vram_upload *uploads = stream->uploads.items;
    size_t count = stream->uploads.count;
    const trw_wldtex_view *map = &game_views[0];
    if (count < 2 || !trw_is_map_palette(uploads[0].area) ||
        uploads[1].area.x != map->pieces[0].area.x || uploads[1].area.y != map->pieces[0].area.y)
        return NULL;
    if (!is_uploaded(stream, map))
        return map->name;
    size_t map_uploads = 2 * map->piece_count; // each piece comes with the palette
    bool goes_on =
        count > map_uploads ? starts_sprites(&uploads[map_uploads]) : stream->has_leftovers;
    for (size_t i = 1; goes_on && i < TRW_COUNT(game_views); i++) {
        if (!is_uploaded(stream, &game_views[i]))
            return game_views[i].name;
    }
    return NULL;
}

static bool is_shown(const trw_vram_upload *upload, const trw_wldtex_view *views, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        for (size_t p = 0; p < views[i].piece_count; p++) {
            if (fills(upload, views[i].pieces[p].area))
                return true;
        }
    }
    return false;
}

// An upload of one row is taken for the palette of the one after it.
static trw_wldtex_view guess_view(trw_task *task, const trw_upload_stream *stream, size_t number)
{
    const trw_vram_upload *pixels = &stream->uploads.items[number];
    trw_wldtex_view view = {trw_format_text(task, "upload%02zu", number),
                            TRW_PS1_16_BIT,
                            .height = pixels->area.height,
                            .piece_count = 1,
                            .pieces = {{.area = pixels->area}},
                            .pixel_upload = pixels};
    if (number > 0 && pixels[-1].area.height == 1) {
        view.palette_upload = pixels - 1;
        view.palettes = view.palette_upload->area;
        view.depth = view.palettes.width == TRW_MAX_COLORS ? TRW_PS1_8_BIT : TRW_PS1_4_BIT;
    }
    view.width = trw_ps1_pixels_in(view.depth, pixels->area.width);
    return view;
}

bool trw_choose_views(trw_task *task, trw_wldtex *file)
{
    const trw_upload_stream *stream = &file->stream;
    for (size_t i = 0; i < TRW_COUNT(game_views); i++) {
        if (is_uploaded(stream, &game_views[i]))
            trw_append(task, &file->views, game_views[i]);
    }
    size_t known = file->views.count;
    for (size_t i = 0; i < stream->uploads.count; i++) {
        const trw_vram_upload *upload = &stream->uploads.items[i];
        if (upload->area.height > 1 && !is_shown(upload, file->views.items, known))
            trw_append(task, &file->views, guess_view(task, stream, i));
    }
    return trw_append(task, &file->views, whole_vram);
}
