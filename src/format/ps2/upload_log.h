// A file's uploads to stated places in video memory, and the values of TEX0 that draw from them.

#ifndef TRW_FORMAT_PS2_UPLOAD_LOG_H
#define TRW_FORMAT_PS2_UPLOAD_LOG_H

#include "format/ps2/uploaded.h"

typedef struct trw_upload {
    trw_gs_area area;
    uint64_t start; // of its packets
    uint64_t end;
    TRW_LIST(trw_range) parts;
    bool is_unplaced; // as a trw_transfer
    bool is_drawn;    // some TEX0 starts in it
} trw_upload;

typedef struct trw_tex0 {
    uint64_t offset;
    trw_gs_area texture;
    trw_gs_area palette;
    bool is_bare; // no register's address follows it
    // The uploads that it draws from, once they are matched. `colors` is NULL for direct colour.
    trw_upload *pixels;
    trw_upload *colors;
} trw_tex0;

typedef struct trw_upload_log {
    trw_window *window;  // whose task holds the lists
    uint64_t tried_size; // of the textures that have been drawn to judge them
    TRW_LIST(trw_upload) uploads;
    TRW_LIST(trw_tex0) draws;
} trw_upload_log;

// Adds the transfer whose TRXDIR is at `offset`, and those right after it.
void trw_log_uploads(trw_upload_log *log, uint64_t offset);
// Then lists each TEX0, from `start` on, whose pixels and palette are uploaded.
void trw_log_draws(trw_upload_log *log, uint64_t start);

// In `task`. The addresses of unplaced uploads are added to `origin`. False if the bytes are not in
// the file.
bool trw_storage_of_draw(trw_task *task, const trw_tex0 *draw, int64_t origin, uint64_t file_size,
                         trw_ps2_storage *storage);

#endif
