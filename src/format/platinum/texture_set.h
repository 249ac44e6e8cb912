// The format of texture sets, and the way to their pictures.

#ifndef TRW_FORMAT_PLATINUM_TEXTURE_SET_H
#define TRW_FORMAT_PLATINUM_TEXTURE_SET_H

#include "format/platinum/texture_set_layout.h"

// The picture with this id, or NULL. A set that cannot be opened has none.
const trw_node *trw_picture_in_set(trw_task *task, const trw_node *set, uint32_t id);

#endif
