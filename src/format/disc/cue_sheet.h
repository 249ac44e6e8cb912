// The text of a cue sheet, as people type it.

#ifndef TRW_FORMAT_DISC_CUE_SHEET_H
#define TRW_FORMAT_DISC_CUE_SHEET_H

#include "base/patch.h"
#include "base/reader.h"

// A stretch of the sheet's text.
typedef struct trw_cue_span {
    size_t offset;
    size_t size;
} trw_cue_span;

typedef struct trw_cue_file {
    const char *name;  // as written
    trw_cue_span span; // of the name, with its quotes
} trw_cue_file;

// Times count in sectors, from the start of the track's file.
typedef struct trw_cue_track {
    size_t file;
    uint8_t mode; // 0 for audio
    uint32_t sector_size;
    uint64_t first; // its first INDEX
    uint64_t start; // INDEX 01; what lies between is a gap that the file holds
    bool has_index;
    uint64_t pregap; // gaps that it does not hold
    uint64_t postgap;
} trw_cue_track;

typedef struct trw_cue_index {
    size_t track;
    size_t file;
    uint64_t time;
    trw_cue_span span; // of the time
} trw_cue_index;

typedef struct trw_cue_sheet {
    trw_bytes text;
    TRW_LIST(trw_cue_file) files;
    TRW_LIST(trw_cue_track) tracks;
    TRW_LIST(trw_cue_index) indices;
    const trw_cue_track *data_track; // the first that is not audio, or NULL
} trw_cue_sheet;

// A failure names the line.
bool trw_cue_sheet_read(trw_reader *text, trw_cue_sheet *sheet);

TRW_MUST_USE bool trw_require_data_track(trw_task *task, const trw_cue_sheet *sheet);

// Puts `text`, which is not copied, in place of a stretch of the sheet.
trw_patch trw_cue_patch(trw_task *task, trw_cue_span span, const char *text);

// As in "00:02:00".
const char *trw_cue_time(trw_task *task, uint64_t sectors);

#endif
