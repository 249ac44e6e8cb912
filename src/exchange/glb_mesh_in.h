// Only for glb_in.c.

#ifndef TRW_EXCHANGE_GLB_MESH_IN_H
#define TRW_EXCHANGE_GLB_MESH_IN_H

#include "asset/model.h"
#include "exchange/glb_file.h"

// The primitives of one mesh. *vertex_total counts over the file, against the limit.
TRW_MUST_USE bool trw_glb_read_primitives(const trw_glb_file *file, const cJSON *json,
                                          const trw_glb_list *materials, uint64_t *vertex_total,
                                          trw_mesh *mesh);

#endif
