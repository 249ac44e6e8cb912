#include "format/ps1/blending.h"

#include "fit/picture/edited_png.h"
#include "fit/picture/vote.h"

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

void trw_ps1_fill_like(uint8_t *cells, size_t count, const uint8_t *old, size_t old_count)
{
    trw_vote vote = {0};
    for (size_t i = 0; i < old_count; i++) {
        uint16_t cell = trw_le16(old + i * TRW_CELL_SIZE);
        if (trw_can_blend(trw_ps1_color(cell)))
            trw_add_vote(&vote, cell & BLENDS);
    }
    for (size_t i = 0; i < count; i++)
        trw_set_le16(cells + i * TRW_CELL_SIZE, (uint16_t)vote.leader);
}
