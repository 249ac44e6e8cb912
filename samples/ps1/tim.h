// Writing PlayStation cells and TIMs.

#ifndef SAMPLES_PS1_TIM_H
#define SAMPLES_PS1_TIM_H

#include "art.h"
#include "samples.h"

// An indexed picture's pixels, at 4 bits if it has 16 colours, and its first palette.
void put_ps1_indices(trw_buffer *out, const trw_picture *picture);
void put_ps1_palette(trw_buffer *out, const trw_picture *picture);

// An indexed picture as a TIM: 4 or 8 bits keep its palette, 16 or 24 write its colours.
void put_tim(trw_buffer *out, const trw_picture *picture, unsigned bits);

#endif
