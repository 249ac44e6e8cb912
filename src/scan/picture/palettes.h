// Runs of bytes that may be palettes of 32-bit colours. Their alpha gives them away: it is at most
// 0x80 on the console, and mostly just that. Where a palette starts is left to its pixels to tell.

#ifndef TRW_SCAN_PICTURE_PALETTES_H
#define TRW_SCAN_PICTURE_PALETTES_H

#include "codec/gs.h"

// Palettes of one size, end to end.
typedef struct trw_palette_block {
    size_t start;
    size_t end;
    uint32_t color_count; // of each: 16 or 256
    float evidence;
    bool is_doubtful; // mostly translucent, like a table of numbers, or a part of more colours
    bool is_sure;     // no picture's pixels take it in
} trw_palette_block;

typedef TRW_LIST(trw_palette_block) trw_palette_blocks;

static inline size_t trw_palette_bytes(const trw_palette_block *block)
{
    return block->color_count * sizeof(trw_color);
}

static inline size_t trw_palettes_in(const trw_palette_block *block)
{
    return (block->end - block->start) / trw_palette_bytes(block);
}

// A bit for each offset, modulo 4, at which colours seem to start in the next TRW_PROBE_STEP bytes.
unsigned trw_color_phases(const uint8_t *at);

// In the order of their starts. Colours start at `phase`, modulo 4, and `bytes` are aligned to 16
// in their file but for `misalignment`. Doubtful palettes, which are mostly translucent or like a
// table of numbers, are listed only on request.
trw_palette_blocks trw_list_palettes(trw_task *task, trw_bytes bytes, unsigned phase,
                                     unsigned misalignment, bool lists_doubtful);

// Those that a header implies. False if their alpha rules that out.
bool trw_palettes_at(trw_bytes bytes, int64_t start, uint32_t color_count, size_t count,
                     trw_palette_block *block);

#endif
