#include "scan/window.h"

#include <string.h>

enum { PANE_SIZE = 32 << 10, LOOK_BACK = 8 << 10 };

static bool shows(const trw_pane *pane, uint64_t offset, size_t size)
{
    return pane->data && offset >= pane->offset &&
           trw_fits(offset - pane->offset, size, pane->size);
}

static void fill(trw_window *window, trw_pane *pane, uint64_t offset)
{
    if (!pane->data)
        pane->data = trw_allocate_raw(window->task, TRW_MIN(window->source.size, PANE_SIZE));
    pane->offset = offset - TRW_MIN(offset, LOOK_BACK);
    pane->size = (size_t)TRW_MIN(window->source.size - pane->offset, PANE_SIZE);
    if (!pane->data ||
        !trw_source_read(window->task, window->whole, pane->offset, pane->data, pane->size))
        pane->size = 0;
}

const uint8_t *trw_look_slowly(trw_window *window, uint64_t offset, size_t size)
{
    if (!trw_fits(offset, size, window->source.size))
        return NULL;
    size_t index = 0;
    while (index + 1 < TRW_PANES && !shows(&window->panes[index], offset, size))
        index++;
    trw_pane pane = window->panes[index];
    if (!shows(&pane, offset, size))
        fill(window, &pane, offset);
    memmove(window->panes + 1, window->panes, index * sizeof pane);
    window->panes[0] = pane;
    return shows(&pane, offset, size) ? pane.data + (offset - pane.offset) : NULL;
}

static bool read_through(trw_task *task, const trw_source *source, uint64_t offset, uint8_t *out,
                         size_t size)
{
    trw_window *window = (trw_window *)source;
    const uint8_t *bytes = size <= TRW_LONGEST_LOOK ? trw_look(window, offset, size) : NULL;
    if (!bytes)
        return trw_source_read(task, window->whole, offset, out, size);
    memcpy(out, bytes, size);
    return true;
}

trw_window trw_window_on(trw_task *task, const trw_source *whole, uint64_t end)
{
    return (trw_window){
        .source = {.size = end, .read = read_through}, .task = task, .whole = whole};
}
