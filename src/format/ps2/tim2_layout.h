// The layout of a TIM2, and of the CLT2 that holds only palettes.

#ifndef TRW_FORMAT_PS2_TIM2_LAYOUT_H
#define TRW_FORMAT_PS2_TIM2_LAYOUT_H

#include "format/ps2/texture.h"

typedef struct trw_tim2_picture {
    trw_ps2_texture texture; // level 0
    uint32_t level_count;    // 0 if it has only palettes
    uint64_t levels[TRW_PS2_MAX_LEVELS];
    uint64_t colors; // these, and the rest, are offsets in the source
    uint64_t start;
    uint64_t user_space; // up to levels[0]
    uint64_t end;
    uint64_t tex0;
    bool is_flawless; // its sizes agree; not so in every real file
} trw_tim2_picture;

typedef struct trw_tim2_header {
    uint8_t version;
    uint32_t picture_count;
    uint64_t first_picture;
} trw_tim2_header;

// Both read headers alone.
TRW_MUST_USE bool trw_tim2_read_header(trw_task *task, const trw_source *source, uint64_t offset,
                                       trw_tim2_header *header);
TRW_MUST_USE bool trw_tim2_read_picture(trw_task *task, const trw_source *source, uint64_t offset,
                                        trw_tim2_picture *picture);

// A picture with no pixels shows its palettes, one to a row.
uint32_t trw_tim2_width(const trw_tim2_picture *picture);
uint32_t trw_tim2_height(const trw_tim2_picture *picture);

// Where its last colour ends. The total size may claim more.
static inline uint64_t trw_tim2_content_end(const trw_tim2_picture *picture)
{
    return picture->colors + trw_ps2_colors_size(picture->texture.palettes);
}

TRW_MUST_USE bool trw_tim2_decode(trw_task *task, const trw_file *file,
                                  const trw_tim2_picture *picture, trw_picture *out);

// Loads level 0 and the palettes. `texture` gets the swizzle that the pixels turn out to have.
TRW_MUST_USE bool trw_tim2_load(trw_task *task, const trw_source *source,
                                const trw_tim2_picture *picture, trw_ps2_texture *texture,
                                trw_ps2_data *data);

const char *trw_tim2_summary(trw_task *task, const trw_tim2_picture *picture);
// What its maker wrote in the user space, or "".
const char *trw_tim2_comment(trw_task *task, const trw_source *source,
                             const trw_tim2_picture *picture);

#endif
