#include "format/ps1/blending.h"

#include "fit/picture/edited_png.h"

enum { BLENDS = 0x8000 };

bool *trw_ps1_read_blending(trw_task *task, const trw_picture *old, const uint8_t *cells,
                            size_t count)
{
    bool *blends = trw_new(task, bool, (uint64_t)old->palette_size * old->palette_count);
    for (size_t i = 0; blends && i < count; i++)
        blends[i] = trw_le16(cells + i * TRW_CELL_SIZE) > BLENDS;
    return blends;
}

void trw_ps1_encode_palettes(uint8_t *cells, const trw_color *colors, const bool *blends,
                             size_t count)
{
    trw_ps1_encode_colors(cells, colors, count);
    for (size_t i = 0; i < count; i++) {
        if (trw_can_blend(colors[i]))
            trw_set_le16(cells + i * TRW_CELL_SIZE,
                         (uint16_t)(trw_color_to_555(colors[i]) | (blends[i] ? BLENDS : 0)));
    }
}
