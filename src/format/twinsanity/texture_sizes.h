// Crash Twinsanity: the sizes that an 8-bit texture can be given.

#ifndef TRW_FORMAT_TWINSANITY_TEXTURE_SIZES_H
#define TRW_FORMAT_TWINSANITY_TEXTURE_SIZES_H

#include "base/buffer.h"
#include "format/twinsanity/texture.h"

// Puts the header of an 8-bit texture that has yet to be given a size.
void trw_twin_put_texture_header(trw_buffer *item);
// `item` holds the old header. It becomes a whole item of the new size, with nothing drawn yet.
TRW_MUST_USE bool trw_twin_resize_texture(trw_buffer *item, const trw_twin_texture *old,
                                          uint32_t width, uint32_t height);

#endif
