// The Tiled map that lies beside the PNG of a level.

#ifndef TRW_JOB_TMX_H
#define TRW_JOB_TMX_H

#include "job/session.h"

bool trw_has_tmx(trw_task *task, const trw_node *asset);
const char *trw_tmx_name(trw_task *task, const trw_named_node *asset); // below the output folder
TRW_MUST_USE const trw_source *trw_encode_tmx(trw_task *task, const trw_node *asset);

#endif
