#include "format/fft/uploads.h"

enum { MIN_BLIT_SIZE = 12 };

static bool read_blit(trw_reader *sector, trw_blit *out)
{
    out->area = trw_read_vram_area(sector);
    uint64_t count = trw_cell_count(out->area);
    trw_require(sector, count > 0, "the rectangle is empty");
    trw_require(sector, trw_vram_holds(out->area), "the rectangle leaves VRAM");
    trw_require(sector, count % 2 == 0, "the rectangle has an odd number of cells");
    out->offset = trw_reader_offset(sector);
    out->cells = trw_read_array(sector, count, TRW_CELL_SIZE, "cells");
    return trw_reader_ok(sector);
}

static bool continues(const trw_vram_upload *upload, trw_vram_area next)
{
    size_t width = upload->area.width;
    size_t column = upload->cell_count % width;
    if (next.x != upload->area.x + column || next.y != upload->area.y + upload->cell_count / width)
        return false;
    return next.height == 1 ? column + next.width <= width : column == 0 && next.width == width;
}

static bool add_blit(trw_task *task, trw_upload_stream *stream, trw_blit blit)
{
    size_t count = stream->uploads.count;
    if ((count == 0 || !continues(&stream->uploads.items[count - 1], blit.area)) &&
        !trw_append(task, &stream->uploads,
                    (trw_vram_upload){blit.area, .first_blit = stream->blits.count}))
        return false;
    trw_vram_upload *upload = &stream->uploads.items[stream->uploads.count - 1];
    upload->blit_count++;
    upload->cell_count += (size_t)trw_cell_count(blit.area);
    upload->area.height = (uint16_t)(blit.area.y + blit.area.height - upload->area.y);
    return trw_append(task, &stream->blits, blit);
}

bool trw_read_uploads(trw_reader *file, trw_upload_stream *stream)
{
    size_t number = 0;
    do {
        trw_reader_label(file, "sector", number++);
        trw_reader sector = trw_read_part(file, TRW_UPLOAD_SECTOR_SIZE, "data");
        uint32_t count = trw_read_count(&sector, MIN_BLIT_SIZE, "blit count");
        trw_require(&sector, count > 0, "it is zero");
        trw_blit blit;
        while (count > 0 && read_blit(&sector, &blit) && add_blit(file->task, stream, blit))
            count--;
        // What the packer's buffer still held from the sector before.
        size_t slack_size = trw_reader_left(&sector);
        const uint8_t *slack = trw_read_array(&sector, slack_size, 1, "slack");
        if (slack && slack_size > 0) // padding is all one byte
            stream->has_leftovers |= memcmp(slack, slack + 1, slack_size - 1) != 0;
    } while (trw_reader_ok(file) && trw_reader_left(file) > 0);
    return trw_reader_ok(file);
}

const uint8_t *trw_replay_into_vram(trw_task *task, const trw_upload_stream *stream)
{
    uint8_t *vram = trw_allocate(task, TRW_VRAM_SIZE, 1);
    for (size_t i = 0; vram && i < stream->blits.count; i++) {
        const trw_blit *blit = &stream->blits.items[i];
        size_t row_size = (size_t)blit->area.width * TRW_CELL_SIZE;
        for (unsigned row = 0; row < blit->area.height; row++)
            memcpy(vram + trw_vram_offset(blit->area.x, blit->area.y + row),
                   blit->cells + row * row_size, row_size);
    }
    return vram;
}

uint8_t *trw_upload_cells(trw_task *task, const trw_upload_stream *stream,
                          const trw_vram_upload *upload)
{
    uint8_t *cells = trw_allocate(task, trw_cell_count(upload->area), TRW_CELL_SIZE);
    for (size_t i = 0, at = 0; cells && i < upload->blit_count; i++) {
        const trw_blit *blit = &stream->blits.items[upload->first_blit + i];
        size_t size = (size_t)trw_cell_count(blit->area) * TRW_CELL_SIZE;
        memcpy(cells + at, blit->cells, size);
        at += size;
    }
    return cells;
}
