// Which files belong to a unit's sprite. The game's program knows that by number, so here it goes
// by their names.

#ifndef TRW_FORMAT_FFT_UNITS_H
#define TRW_FORMAT_FFT_UNITS_H

#include "tree/node.h"

// Each gives the file beside this one, or NULL.
const trw_node *trw_fft_owner_of_poses(trw_task *task, const trw_node *sp2);
const trw_node *trw_fft_poses_for(trw_task *task, const trw_node *spr, size_t sequence);
const trw_node *trw_fft_sequences_for(trw_task *task, const trw_node *spr);
// A miss costs a warning.
const trw_node *trw_fft_frames_for(trw_task *task, const trw_node *spr);

#endif
