// Writing PlayStation 2 textures: as TIM2, and as uploads to the GS.

#ifndef SAMPLES_PS2_TEXTURES_H
#define SAMPLES_PS2_TEXTURES_H

#include "art.h"
#include "samples.h"

// An indexed picture as a whole TIM2 file, with so many mip levels.
void put_tim2(trw_buffer *out, const trw_picture *picture, unsigned level_count);

// An indexed picture as swizzled pixels and then a palette, in the manner of RenderWare.
void put_uploads(trw_buffer *out, const trw_picture *picture, unsigned level_count);

#endif
