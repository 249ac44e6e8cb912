// One mesh of trw_remodel: what has changed in it, and its new primitives.

#ifndef TRW_ASSET_REMODEL_FOLLOW_H
#define TRW_ASSET_REMODEL_FOLLOW_H

#include "asset/remodel.h"
#include "asset/remodel/soup.h"

// `edited` is in the old mesh's space, with the old model's materials and joints, and is used up.
// `fitted` is set only if something has changed. It lives in `task`, and needs nothing of
// `scratch`.
TRW_MUST_USE bool trw_follow_mesh(trw_task *task, trw_task *scratch, const trw_mesh *old,
                                  trw_soup *edited, trw_mesh *fitted, trw_mesh_change *change);

#endif
