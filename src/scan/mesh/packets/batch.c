#include "scan/mesh/packets/batch.h"

#include <stdlib.h>

bool trw_has_parallel_array(const trw_batch *batch, unsigned index)
{
    const trw_vif_array *array = &batch->arrays[index];
    for (const trw_vif_array *other = batch->arrays; other < batch->arrays + batch->array_count;
         other++) {
        int distance = abs(other->address - array->address);
        if (other->row_count == array->row_count &&
            distance >= (array->stride > 1 ? 1 : array->row_count))
            return true;
    }
    return false;
}

void trw_layout_key(const trw_batch *batch, char key[TRW_LAYOUT_KEY_SIZE])
{
    static const char digits[] = "0123456789ABCDEF";
    for (size_t i = 0; i < batch->array_count; i++) {
        if (i > 0)
            *key++ = ' ';
        *key++ = digits[batch->arrays[i].code >> 4];
        *key++ = digits[batch->arrays[i].code & 15];
        if (batch->arrays[i].is_unsigned)
            *key++ = 'u';
    }
    *key = '\0';
}
