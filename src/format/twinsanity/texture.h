// Crash Twinsanity: a texture item, on either console. Rows are stored bottom first.

#ifndef TRW_FORMAT_TWINSANITY_TEXTURE_H
#define TRW_FORMAT_TWINSANITY_TEXTURE_H

#include "base/reader.h"
#include "codec/gs.h"

enum { TRW_TWIN_TEXTURE_HEADER_SIZE = 0xE4, TRW_TWIN_MAX_LEVELS = 7 };

typedef enum trw_twin_storage {
    TRW_TWIN_INDEXED, // a picture of video memory, which holds every level and the palette
    TRW_TWIN_RGBA,
    TRW_TWIN_XBOX_DXT5,
    TRW_TWIN_XBOX_BGRA,
} trw_twin_storage;

typedef struct trw_twin_texture {
    trw_twin_storage storage;
    uint32_t width, height;
    uint32_t level_count;
    trw_gs_area levels[TRW_TWIN_MAX_LEVELS], palette, upload; // if it is indexed
    uint64_t pixels_at;                                       // in the file
    uint64_t pixels_size;
    uint64_t stored_size; // of the whole item, where no table gives it
} trw_twin_texture;

// Whether a texture starts `ahead` bytes past the position.
bool trw_twin_is_texture(const trw_reader *reader, size_t ahead);

// Stops where the pixels start.
TRW_MUST_USE bool trw_twin_read_texture_header(trw_reader *reader, trw_twin_texture *texture);
// Reads the header and the pixels, and gives the largest level, upright and at full brightness.
TRW_MUST_USE bool trw_twin_decode_texture(trw_reader *reader, trw_picture *picture);

const char *trw_twin_storage_name(trw_twin_storage storage);

// Video memory, as an indexed texture's upload leaves it.
TRW_MUST_USE bool trw_twin_upload(trw_task *task, const trw_twin_texture *texture,
                                  const uint8_t *pixels, trw_gs_memory *memory);
// Turns a picture upside down, in place.
void trw_twin_flip(trw_picture *picture);

#endif
