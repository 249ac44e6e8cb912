#include "scan/mesh/reading/reading.h"

bool trw_reading_uses(const trw_reading *reading, trw_cell cell)
{
    const trw_field *fields[] = {
        &reading->position,  &reading->normal,         &reading->uv,
        &reading->color,     &reading->ordering.field, &reading->lengths.field,
        &reading->copies[0], &reading->copies[1]};
    for (size_t i = 0; i < TRW_COUNT(fields); i++) {
        if (trw_field_has(fields[i], cell))
            return true;
    }
    return false;
}
