// A source that keeps the last few stretches of another in memory, for one thread that takes many
// small looks at nearby bytes.

#ifndef TRW_SCAN_WINDOW_H
#define TRW_SCAN_WINDOW_H

#include "base/source.h"

enum { TRW_LONGEST_LOOK = 8 << 10, TRW_PANES = 3 };

typedef struct trw_pane {
    uint8_t *data;
    uint64_t offset;
    size_t size;
} trw_pane;

typedef struct trw_window {
    trw_source source; // the same bytes at the same offsets, up to `end`
    trw_task *task;    // holds the panes, and gets the failure of a look
    const trw_source *whole;
    trw_pane panes[TRW_PANES]; // the most recent first
} trw_window;

trw_window trw_window_on(trw_task *task, const trw_source *whole, uint64_t end);

const uint8_t *trw_look_slowly(trw_window *window, uint64_t offset, size_t size);

// At most TRW_LONGEST_LOOK bytes, valid until the next look. NULL if they are not all there.
static inline const uint8_t *trw_look(trw_window *window, uint64_t offset, size_t size)
{
    const trw_pane *pane = window->panes;
    return offset >= pane->offset && trw_fits(offset - pane->offset, size, pane->size) && pane->data
               ? pane->data + (offset - pane->offset)
               : trw_look_slowly(window, offset, size);
}

#endif
