// The makings of procedural pictures.

#ifndef SAMPLES_ART_H
#define SAMPLES_ART_H

#include "asset/picture.h"

// The next number of a sequence that depends only on the first `state`.
uint32_t random_next(uint64_t *state);
uint32_t random_below(uint64_t *state, uint32_t bound);
float random_between(uint64_t *state, float low, float high);
void random_fill(uint64_t *state, uint8_t *out, size_t size);

// Cloudy noise from 0 to 1, with features about one unit across. It repeats every `period` units.
float art_noise(float x, float y, unsigned period, uint32_t seed);

trw_color art_mix(trw_color from, trw_color to, float share);
// `size` colours that run evenly through the stops.
void art_gradient(trw_color *out, size_t size, const trw_color *stops, size_t stop_count);

// Indexed pictures with one palette of 16 or 256 colours. On failure the task fails.
trw_picture art_island(trw_task *task, uint32_t width, uint32_t height, uint32_t colors,
                       uint32_t seed); // a relief map
trw_picture art_sunset(trw_task *task, uint32_t width, uint32_t height, uint32_t colors);
trw_picture art_bricks(trw_task *task, uint32_t width, uint32_t height, uint32_t colors); // tiles

static inline trw_color art_color_at(const trw_picture *picture, size_t pixel)
{
    return picture->palettes[picture->indices[pixel]];
}

#endif
