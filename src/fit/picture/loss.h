// How far a stored picture is from what was painted.

#ifndef TRW_FIT_PICTURE_LOSS_H
#define TRW_FIT_PICTURE_LOSS_H

#include "fit/picture/edited_png.h"

// Errors are those of each pixel's worst channel, from 0 to 255.
enum {
    TRW_MAX_ROUNDING = 8,    // to five bits a channel, or to four
    TRW_MAX_MEAN_ERROR = 32, // without --approximate
};

typedef struct trw_errors {
    uint64_t count; // of pixels
    uint64_t sum;
    unsigned largest;
} trw_errors;

typedef struct trw_loss {
    trw_errors painted;
    trw_errors unpainted; // that changed all the same, as when a palette had to make room
    trw_errors all;       // both, and those that only moved to a twin entry
} trw_loss;

static inline double trw_mean_error(trw_errors errors)
{
    return errors.count ? (double)errors.sum / (double)errors.count : 0;
}

// For one of `pngs`. An unpainted pixel counts where both `stored` and `fitted` change it, since
// edits to other pictures may show in `stored` too.
trw_loss trw_measure_loss(const trw_picture *old, const trw_edited_pngs *pngs,
                          const trw_edited_png *png, const trw_picture *fitted,
                          const trw_picture *stored);

// Refuses a mean error past the limit. `reason` says why there is no better, and what to do.
TRW_MUST_USE bool trw_accept_loss(trw_task *task, const trw_loss *loss, const char *reason);

#endif
