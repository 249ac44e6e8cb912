// From an asset to the bytes of its PNG or GLB, as the session's options ask.

#ifndef TRW_JOB_ENCODE_H
#define TRW_JOB_ENCODE_H

#include "job/record.h"
#include "job/session.h"

TRW_MUST_USE bool trw_encode_picture(trw_task *task, const trw_picture *picture, uint32_t palette,
                                     trw_bytes *png);
// Decodes the asset too, and stamps the result. A model gets its textures; one that fails costs
// only a warning. NULL on failure.
TRW_MUST_USE const trw_source *trw_encode_asset(trw_task *task, const trw_node *asset,
                                                uint32_t palette);
// The same for a picture that is decoded already.
TRW_MUST_USE const trw_source *trw_encode_palette(trw_task *task, const trw_node *node,
                                                  const trw_asset *decoded, uint32_t palette);
// The same for palette 0, and fills in a model's figures. The session names its texture.
TRW_MUST_USE const trw_source *trw_encode_with_figures(trw_task *task, const trowel *session,
                                                       const trw_node *asset, trw_figures *figures);

#endif
