// Edits go back into WLDTEX.TM2. Only cells change: headers, slack and hidden cells stay.

#include <string.h>

#include "base/map.h"
#include "format/fft/views.h"
#include "format/ps1/blending.h"
#include "tree/edit.h"

typedef struct cell_writer {
    trw_task *task;
    trw_edit *edit;
    const trw_wldtex *state;
    unsigned unit_bits;
} cell_writer;

static size_t size_of(const trw_blit *blit)
{
    return (size_t)trw_cell_count(blit->area) * TRW_CELL_SIZE;
}

static void put_blit(const cell_writer *job, const trw_blit *blit, const uint8_t *cells)
{
    trw_overwrite(job->task, job->edit, job->edit->file->node, blit->offset,
                  (trw_bytes){cells, size_of(blit)}, job->unit_bits);
}

static void put_upload(const cell_writer *job, const trw_vram_upload *upload, const uint8_t *cells)
{
    for (size_t i = 0; i < upload->blit_count; i++) {
        const trw_blit *blit = &job->state->stream.blits.items[upload->first_blit + i];
        put_blit(job, blit, cells);
        cells += size_of(blit);
    }
}

// ---- Through VRAM ----

// The blit's cells with the changes that lie on it, which are then undone in `vram`.
static uint8_t *take_changes(const cell_writer *job, const trw_blit *blit, uint8_t *vram)
{
    uint8_t *cells = trw_copy(job->task, blit->cells, size_of(blit));
    size_t row_size = (size_t)blit->area.width * TRW_CELL_SIZE;
    for (size_t i = 0; cells && i < size_of(blit); i++) {
        size_t at =
            trw_vram_offset(blit->area.x, blit->area.y + (unsigned)(i / row_size)) + i % row_size;
        if (vram[at] != job->state->vram[at])
            cells[i] = vram[at];
        vram[at] = job->state->vram[at];
    }
    return cells;
}

// A cell belongs to the last blit that covers it. An earlier copy of that blit changes too, as the
// map's palette has three: the game ignores them, but other tools do not.
static bool put_vram(const cell_writer *job, uint8_t *vram)
{
    const trw_upload_stream *stream = &job->state->stream;
    const uint8_t **changed = trw_new(job->task, const uint8_t *, stream->blits.count);
    trw_map last_at = {0};
    for (size_t i = stream->blits.count; changed && i-- > 0 && trw_ok(job->task);) {
        const trw_blit *blit = &stream->blits.items[i];
        size_t last = trw_map_add(job->task, &last_at, trw_hash(&blit->area, sizeof blit->area), i);
        changed[i] = last == i ? take_changes(job, blit, vram) : NULL;
        if (last == TRW_ABSENT || !changed[last])
            break;
        const uint8_t *shown = stream->blits.items[last].cells;
        if (memcmp(shown, changed[last], size_of(blit)) != 0 &&
            (trw_is_map_palette(blit->area) || memcmp(shown, blit->cells, size_of(blit)) == 0))
            put_blit(job, blit, changed[last]);
    }
    for (size_t at = 0; at < TRW_VRAM_SIZE && trw_ok(job->task); at++) {
        if (vram[at] != job->state->vram[at])
            return trw_fail(job->task, TROWEL_REFUSED,
                            "it changes the cell at %zu,%zu of VRAM, which the file does not fill",
                            at % TRW_VRAM_STRIDE / TRW_CELL_SIZE, at / TRW_VRAM_STRIDE);
    }
    return trw_ok(job->task);
}

// ---- Pictures ----

// A copy of what a view shows: its upload's cells, or all of VRAM.
static uint8_t *copy_cells(const cell_writer *job, const trw_vram_upload *upload)
{
    return upload ? trw_upload_cells(job->task, &job->state->stream, upload)
                  : trw_copy(job->task, job->state->vram, TRW_VRAM_SIZE);
}

static bool put_cells(const cell_writer *job, const trw_vram_upload *upload, uint8_t *cells)
{
    if (upload)
        put_upload(job, upload, cells);
    return upload ? trw_ok(job->task) : put_vram(job, cells);
}

static bool write_pixels(const cell_writer *job, const trw_wldtex_view *view,
                         const trw_picture *picture)
{
    const trw_vram_upload *upload = view->pixel_upload;
    uint8_t *cells = copy_cells(job, upload);
    for (size_t p = 0; cells && p < view->piece_count; p++) {
        const trw_view_piece *piece = &view->pieces[p];
        trw_vram_area area = piece->area;
        for (unsigned y = 0; y < area.height; y++) {
            size_t at = upload ? (size_t)y * area.width * TRW_CELL_SIZE
                               : trw_vram_offset(area.x, area.y + y);
            trw_ps1_encode_pixels(view->depth, cells + at, picture,
                                  (size_t)(piece->y + y) * picture->width + piece->x,
                                  trw_ps1_pixels_in(view->depth, area.width));
        }
    }
    return cells && put_cells(job, upload, cells);
}

static bool write_indexed(const cell_writer *job, const trw_wldtex_view *view)
{
    const trw_vram_upload *upload = view->palette_upload;
    const trw_picture *old = &job->edit->picture.old;
    uint8_t *cells = copy_cells(job, upload);
    if (!cells)
        return false;
    uint8_t *colors = cells + (upload ? 0 : trw_vram_offset(view->palettes.x, view->palettes.y));
    size_t count = TRW_MIN(view->palettes.width, (size_t)old->palette_size * old->palette_count);
    trw_picture_rules rules = {trw_nearest_555, .color_count = view->palettes.width,
                               .blends = trw_ps1_read_blending(job->task, old, colors, count)};
    const trw_picture *picture = rules.blends ? trw_fit_edit(job->task, job->edit, rules) : NULL;
    if (!picture || !write_pixels(job, view, picture))
        return false;
    trw_ps1_encode_palettes(colors, picture->palettes, rules.blends, count);
    return put_cells(&(cell_writer){job->task, job->edit, job->state, 8 * TRW_CELL_SIZE}, upload,
                     cells);
}

bool trw_wldtex_write(trw_task *task, const trw_file *file, trw_edit *edit)
{
    const trw_wldtex *state = file->state;
    const trw_wldtex_view *view = &state->views.items[edit->entry->id];
    cell_writer job = {task, edit, state, trw_ps1_bits(view->depth)};
    if (edit->picture.old.indices)
        return write_indexed(&job, view);
    const trw_picture *picture =
        trw_fit_edit(task, edit, (trw_picture_rules){.nearest = trw_nearest_555});
    return picture && write_pixels(&job, view, picture);
}
