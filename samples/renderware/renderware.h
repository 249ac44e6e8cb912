// Writing RenderWare's models and texture dictionaries.

#ifndef SAMPLES_RENDERWARE_RENDERWARE_H
#define SAMPLES_RENDERWARE_RENDERWARE_H

#include "samples.h"

enum { RW_STRUCT = 1, RW_STRING = 2, RW_EXTENSION = 3, RW_SAN_ANDREAS = 0x1803FFFF };

// Gives where the body starts, for rw_end.
static inline size_t rw_begin(trw_buffer *out, uint32_t kind)
{
    trw_put_u32(out, kind);
    trw_put_u32(out, 0);
    trw_put_u32(out, RW_SAN_ANDREAS);
    return out->size;
}

static inline void rw_end(trw_buffer *out, size_t start)
{
    trw_patch_u32(out, start - 8, (uint32_t)(out->size - start));
}

static inline void rw_put_words(trw_buffer *out, uint32_t kind, const uint32_t *words, size_t count)
{
    size_t start = rw_begin(out, kind);
    for (size_t i = 0; i < count; i++)
        trw_put_u32(out, words[i]);
    rw_end(out, start);
}

static inline void rw_put_string(trw_buffer *out, const char *text)
{
    size_t start = rw_begin(out, RW_STRING);
    trw_put_text(out, text);
    trw_put_fill(out, 0, 4 - (out->size - start) % 4);
    rw_end(out, start);
}

// Each has the textures "panel", "tyre" and "bricks".
trw_bytes rw_make_ps2_dictionary(trw_task *task);
trw_bytes rw_make_pc_dictionary(trw_task *task, uint32_t direct3d_version);

// Native ones are for the PlayStation 2.
trw_bytes rw_make_van(trw_task *task, bool is_native);
trw_bytes rw_make_tower(trw_task *task, bool is_native); // with colours by day and by night
trw_bytes rw_make_worm(trw_task *task, bool is_native);  // skinned

#endif
