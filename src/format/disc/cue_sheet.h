// The text of a cue sheet, as people type it.

#ifndef TRW_FORMAT_DISC_CUE_SHEET_H
#define TRW_FORMAT_DISC_CUE_SHEET_H

#include "base/reader.h"

typedef struct trw_cue_sheet {
    TRW_LIST(const char *) files; // as written
    size_t track_count;

    // The first track that is not audio
    const char *data_file; // NULL if there is none
    uint64_t first_sector;
    uint64_t end_sector; // where another track follows it in the same file; otherwise 0
} trw_cue_sheet;

// A failure names the line.
bool trw_cue_sheet_read(trw_reader *text, trw_cue_sheet *sheet);

#endif
