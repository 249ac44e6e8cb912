// Final Fantasy Tactics, BATTLE/*.SEQ: the sequences of frames that units act out.

#ifndef TRW_FORMAT_FFT_SEQ_H
#define TRW_FORMAT_FFT_SEQ_H

#include "tree/format.h"

typedef struct trw_fft_step {
    uint8_t frame;
    uint8_t duration; // in sixtieths of a second; 0 holds the frame, and is the last
} trw_fft_step;

// Without its commands, which move and flip the unit and start sounds and weapons.
typedef struct trw_fft_sequence {
    uint32_t offset; // several may share one
    TRW_LIST(trw_fft_step) steps;
    bool loops;
} trw_fft_sequence;

// The state of an open file.
typedef TRW_LIST(trw_fft_sequence) trw_fft_sequences;

extern const trw_format trw_format_fft_seq;

#endif
