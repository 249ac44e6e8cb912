// Final Fantasy Tactics, WORLD/WLDTEX.TM2: the world map and its sprites, as uploads to VRAM.

#include <inttypes.h>

#include "base/text.h"
#include "format/fft/views.h"
#include "tree/edit.h"
#include "tree/format.h"

enum { PROBED_SECTORS = 8, CONVINCING_CELLS = 256 };

static trw_confidence probe(trw_task *task, trw_candidate *file)
{
    trw_upload_stream stream = {0};
    bool starts_well = trw_read_uploads(&file->head, &stream);
    if (trw_has_extension(file->name, "tm2")) {
        // A cut or damaged copy is better told as such than scanned.
        trw_clear_failure(task);
        return starts_well                                    ? TRW_LIKELY
               : trw_find_ignoring_case(file->name, "wldtex") ? TRW_POSSIBLE
                                                              : TRW_NOT_MINE;
    }
    uint64_t size = file->source->size;
    if (!starts_well || size % TRW_UPLOAD_SECTOR_SIZE != 0)
        return TRW_NOT_MINE;
    if (size == TRW_UPLOAD_SECTOR_SIZE)
        return file->is_an_input || stream.uploads.items[0].cell_count >= CONVINCING_CELLS
                   ? TRW_LIKELY
                   : TRW_NOT_MINE;
    trw_reader start = trw_reader_load(
        task, file->source, 0, TRW_MIN(size, PROBED_SECTORS * TRW_UPLOAD_SECTOR_SIZE), "start");
    return trw_read_uploads(&start, &stream) ? TRW_LIKELY : TRW_NOT_MINE;
}

// Each sector stands alone, so a file that ends with one shows no damage but what it lacks.
static bool check_end(trw_task *task, const trw_upload_stream *stream)
{
    const trw_vram_upload *last = &stream->uploads.items[stream->uploads.count - 1];
    const char *missing = trw_find_missing_view(stream);
    if (missing)
        trw_set_failure(task, TROWEL_BROKEN, "the file is cut short: it lacks all or part of %s",
                        missing);
    else if (last->cell_count < trw_cell_count(last->area))
        trw_set_failure(task, TROWEL_BROKEN, "the file is cut short, within a row of pixels");
    return trw_report_and_continue(task);
}

static bool list_pictures(trw_task *task, trw_file *file)
{
    trw_wldtex *state = trw_new(task, trw_wldtex, 1);
    trw_reader reader = trw_reader_load_all(task, file->source);
    if (!state || !trw_read_uploads(&reader, &state->stream) || !check_end(task, &state->stream) ||
        !trw_choose_views(task, state))
        return false;
    state->vram = trw_replay_into_vram(task, &state->stream);
    for (size_t i = 0; i < state->views.count; i++) {
        const trw_wldtex_view *view = &state->views.items[i];
        trw_entry *entry = trw_add_picture(task, file, view->name, view->width, view->height);
        if (!entry)
            return false;
        entry->id = i;
    }
    file->state = state;
    return trw_ok(task);
}

static const uint8_t *cells_of(trw_task *task, const trw_wldtex *state,
                               const trw_vram_upload *upload, trw_vram_area area)
{
    return upload ? trw_upload_cells(task, &state->stream, upload)
                  : state->vram + trw_vram_offset(area.x, area.y);
}

static bool decode(trw_task *task, const trw_file *file, const trw_entry *entry, trw_asset *asset)
{
    const trw_wldtex *state = file->state;
    const trw_wldtex_view *view = &state->views.items[entry->id];
    trw_ps1_image image = {view->depth, view->width, view->height,
                           .colors = cells_of(task, state, view->palette_upload, view->palettes),
                           .color_count = view->palettes.width};
    if (!image.colors || !trw_ps1_make_picture(task, &image, &asset->picture))
        return false;
    for (const trw_view_piece *piece = view->pieces; piece < view->pieces + view->piece_count;
         piece++) {
        image.width = trw_ps1_pixels_in(view->depth, piece->area.width);
        image.height = piece->area.height;
        image.pixels = cells_of(task, state, view->pixel_upload, piece->area);
        image.stride =
            view->pixel_upload ? (size_t)piece->area.width * TRW_CELL_SIZE : TRW_VRAM_STRIDE;
        if (!image.pixels)
            return false;
        trw_ps1_draw(&image, &asset->picture, piece->x, piece->y);
    }
    return true;
}

static void describe(trw_task *task, const trw_file *file, trw_facts *facts)
{
    const trw_upload_stream *stream = &((const trw_wldtex *)file->state)->stream;
    trw_add_fact(task, facts, "sectors", "%" PRIu64, file->source->size / TRW_UPLOAD_SECTOR_SIZE);
    trw_add_fact(task, facts, "blits", "%zu", stream->blits.count);
    trw_add_fact(task, facts, "uploads", "%zu", stream->uploads.count);
    for (size_t i = 0; i < stream->uploads.count; i++) {
        const trw_vram_upload *upload = &stream->uploads.items[i];
        trw_add_fact(task, facts, "upload", "%ux%u cells at %u,%u, from sector %" PRIu64,
                     upload->area.width, upload->area.height, upload->area.x, upload->area.y,
                     stream->blits.items[upload->first_blit].offset / TRW_UPLOAD_SECTOR_SIZE);
    }
}

const trw_format trw_format_wldtex = {
    .name = "fft-wldtex",
    .title = "Final Fantasy Tactics world map graphics",
    .game = "Final Fantasy Tactics",
    .extensions = "tm2",
    .evidence = TRW_EVIDENCE_GAME_FILES,
    .caveat = "only the English PlayStation release",
    .is_always_folder = true,
    .probe = probe,
    .open = list_pictures,
    .decode = decode,
    .describe = describe,
    .writer = &(const trw_writer){.picture = trw_wldtex_write},
};
