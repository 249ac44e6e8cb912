// Unless it is told to keep them, gltfpack merges objects, and materials that look alike.

#ifndef TRW_FIT_MODEL_MERGED_MESHES_H
#define TRW_FIT_MODEL_MERGED_MESHES_H

#include "fit/model/match_objects.h"

// Gives whether it has. Fails if the meshes, taken together, differ from the old ones in any other
// way: there is no telling which was edited.
bool trw_is_only_merged(trw_task *task, const trw_object_matches *matches, bool with_lower_detail);

#endif
