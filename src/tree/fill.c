#include "tree/fill.h"

#include <string.h>

typedef struct filled {
    trw_source source;
    uint8_t byte;
} filled;

static bool read_filled(trw_task *task, const trw_source *source, uint64_t offset, uint8_t *out,
                        size_t size)
{
    (void)task;
    (void)offset;
    memset(out, ((const filled *)source)->byte, size);
    return true;
}

const trw_source *trw_filled_source(trw_task *task, uint8_t byte, uint64_t size)
{
    return trw_copy(task, &(filled){{size, .read = read_filled}, byte}, sizeof(filled));
}

const trw_source *trw_padded_source(trw_task *task, const trw_source *bytes, uint64_t size)
{
    if (size == bytes->size)
        return bytes;
    const trw_source *zeros = trw_filled_source(task, 0, size - bytes->size);
    return zeros
               ? trw_join(task, (trw_range[]){{bytes, 0, bytes->size}, {zeros, 0, zeros->size}}, 2)
               : NULL;
}
