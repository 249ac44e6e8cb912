// The layout of a TIM, and of the PXL and CLT that are its two halves.

#ifndef TRW_FORMAT_PS1_TIM_LAYOUT_H
#define TRW_FORMAT_PS1_TIM_LAYOUT_H

#include "codec/vram.h"
#include "tree/format.h"

enum { TRW_TIM_MAGIC = 0x10, TRW_CLT_MAGIC = 0x11, TRW_PXL_MAGIC = 0x12 };

typedef struct trw_tim_block {
    trw_vram_area area;
    uint64_t offset; // of its cells, in the source
} trw_tim_block;

typedef struct trw_tim {
    trw_ps1_depth depth;
    trw_tim_block palettes; // either may be empty
    trw_tim_block pixels;
    uint64_t end;

    // Real files fail each of these, so they only help to tell a TIM from other bytes.
    bool has_clean_flags;
    unsigned true_lengths; // blocks whose length field agrees with their size
    unsigned odd_blocks;   // those whose length does not, or whose place is outside VRAM
} trw_tim;

// The state of an open TIM file. That of a PXL or a CLT is one trw_tim.
typedef TRW_LIST(trw_tim) trw_tim_chain;

// Reads the headers alone. On failure `tim` holds what was read up to there.
TRW_MUST_USE bool trw_tim_read(trw_task *task, const trw_source *source, uint64_t offset,
                               uint32_t magic, trw_tim *tim);

// The test for a TIM among unknown bytes, where its magic alone means nothing.
bool trw_tim_is_flawless(const trw_tim *tim);

// A TIM with no pixels shows its palettes, a colour to a pixel.
uint32_t trw_tim_width(const trw_tim *tim);
uint32_t trw_tim_height(const trw_tim *tim);

// The palettes may lie in another source than the file's, as a CLT's do.
TRW_MUST_USE bool trw_tim_decode(trw_task *task, const trw_file *file, const trw_tim *tim,
                                 const trw_source *palette_source, const char *lack,
                                 trw_picture *picture);

void trw_tim_describe(trw_task *task, const trw_tim *tim, trw_facts *facts);

#endif
