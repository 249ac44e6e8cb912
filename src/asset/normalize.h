// Brings a model's numbers into the ranges that glTF allows, in place. Sound ones do not change.

#ifndef TRW_ASSET_NORMALIZE_H
#define TRW_ASSET_NORMALIZE_H

#include "asset/model.h"

// The primitive's indices must have been checked.
void trw_normalize_vertices(trw_primitive *primitive, uint32_t morph_count);
void trw_clamp_to_unit(void *floats, size_t count); // into 0 to 1
void trw_normalize_transform(trw_transform *transform);
void trw_normalize_matrix(trw_matrix *matrix);
void trw_normalize_channel(trw_channel *channel, size_t width);

#endif
