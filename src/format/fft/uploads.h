// A stream of CD sectors, each of which holds rectangles to copy into the PlayStation's VRAM.

#ifndef TRW_FORMAT_FFT_UPLOADS_H
#define TRW_FORMAT_FFT_UPLOADS_H

#include "codec/vram.h"

enum { TRW_UPLOAD_SECTOR_SIZE = 2048 };

typedef struct trw_blit {
    trw_vram_area area;
    uint64_t offset; // of its cells, in the file
    const uint8_t *cells;
} trw_blit;

// A rectangle as it was before the game's packer cut it into blits that fit the sectors.
typedef struct trw_vram_upload {
    trw_vram_area area;
    size_t cell_count; // the last row may be short
    size_t first_blit;
    size_t blit_count;
} trw_vram_upload;

typedef struct trw_upload_stream {
    TRW_LIST(trw_blit) blits; // later ones win
    TRW_LIST(trw_vram_upload) uploads;
    bool has_leftovers; // after the last blit of a sector, as the game's own packer leaves them
} trw_upload_stream;

// Adds all the reader's sectors.
TRW_MUST_USE bool trw_read_uploads(trw_reader *file, trw_upload_stream *stream);

// Both give NULL on failure.
TRW_MUST_USE const uint8_t *trw_replay_into_vram(trw_task *task, const trw_upload_stream *stream);
TRW_MUST_USE uint8_t *trw_upload_cells(trw_task *task, const trw_upload_stream *stream,
                                       const trw_vram_upload *upload);

#endif
