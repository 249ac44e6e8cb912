#include "fit/picture/loss.h"

#include <inttypes.h>
#include <stdlib.h>

static unsigned error_between(trw_color a, trw_color b)
{
    int worst = abs(a.alpha - b.alpha);
    if (a.alpha && b.alpha) {
        worst = TRW_MAX(worst, abs(a.red - b.red));
        worst = TRW_MAX(worst, abs(a.green - b.green));
        worst = TRW_MAX(worst, abs(a.blue - b.blue));
    }
    return (unsigned)worst;
}

static void add_error(trw_errors *errors, unsigned error)
{
    errors->count++;
    errors->sum += error;
    errors->largest = TRW_MAX(errors->largest, error);
}

static bool is_painted_in_any(const trw_picture *old, const trw_edited_pngs *pngs, size_t pixel)
{
    for (size_t i = 0; i < pngs->count; i++) {
        if (trw_changes_pixel(old, &pngs->items[i], pixel))
            return true;
    }
    return false;
}

trw_loss trw_measure_loss(const trw_picture *old, const trw_edited_pngs *pngs,
                          const trw_edited_png *png, const trw_picture *fitted,
                          const trw_picture *stored)
{
    trw_loss loss = {0};
    bool has_indices = old->indices && stored->indices && png->picture.indices;
    // A format may drop a palette that is left black.
    uint32_t palette = png->palette < stored->palette_count ? png->palette : 0;
    for (size_t i = 0; i < trw_pixel_count(stored); i++) {
        trw_color wanted = trw_color_at(&png->picture, 0, i);
        unsigned error = error_between(wanted, trw_color_at(stored, palette, i));
        if (trw_changes_pixel(old, png, i)) {
            add_error(&loss.painted, error);
            add_error(&loss.all, error);
        } else if (error && !trw_looks_same(wanted, trw_color_at(fitted, palette, i)) &&
                   !is_painted_in_any(old, pngs, i)) {
            add_error(&loss.unpainted, error);
            add_error(&loss.all, error);
        } else if (has_indices && stored->indices[i] != old->indices[i] &&
                   stored->indices[i] == png->picture.indices[i]) {
            add_error(&loss.all, 0);
        }
    }
    return loss;
}

bool trw_accept_loss(trw_task *task, const trw_loss *loss, const char *reason)
{
    bool is_in_painted = trw_mean_error(loss->painted) > TRW_MAX_MEAN_ERROR;
    trw_errors errors = is_in_painted ? loss->painted : loss->unpainted;
    return trw_mean_error(errors) <= TRW_MAX_MEAN_ERROR ||
           trw_fail(task, TROWEL_REFUSED,
                    "%" PRIu64 " %s pixel%s would be off by %.1f of 255 on average: %s, or accept "
                    "that with --approximate",
                    errors.count, is_in_painted ? "painted" : "unpainted",
                    errors.count == 1 ? "" : "s", trw_mean_error(errors), reason);
}
