#include "scan/mesh/reading/gif_tags.h"

enum {
    FOUR_WORDS = 0x6C,
    GIF_PRE = 1 << 14, // in a tag's second word
    GIF_PRIM_AT = 15,
    GIF_TRIANGLES = 3,
    GIF_STRIP = 4,
    GIF_FAN = 5,
};

static bool is_tag(const trw_vif_array *array, unsigned row)
{
    if (array->code != FOUR_WORDS || row >= array->row_count)
        return false;
    const uint32_t *tag = array->values + (size_t)row * TRW_LANES;
    unsigned registers = tag[1] >> 28;
    return tag[0] <= UINT16_MAX && (tag[1] & 0x7FFF) == GIF_PRE && registers - 1 < 8;
}

trw_drawing trw_drawing_of_tag(const trw_vif_array *array, unsigned row)
{
    unsigned primitive =
        is_tag(array, row) ? array->values[row * TRW_LANES + 1] >> GIF_PRIM_AT & 7 : 0;
    return primitive == GIF_STRIP       ? TRW_STRIPS
           : primitive == GIF_TRIANGLES ? TRW_TRIANGLES
           : primitive == GIF_FAN       ? TRW_FANS
                                        : TRW_NOTHING;
}

trw_drawing trw_drawing_of_batch(const trw_batch *batch)
{
    for (size_t i = 0; i < batch->array_count; i++) {
        for (unsigned row = 0; row < TRW_TAG_ROWS; row++) {
            if (is_tag(&batch->arrays[i], row))
                return trw_drawing_of_tag(&batch->arrays[i], row);
        }
    }
    return TRW_NOTHING;
}
