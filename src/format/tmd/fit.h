// What an edit makes of one object of a TMD.
//
// While its faces stay, so do its packets, and its vertices keep their number and order: games
// morph by them. Otherwise its polygons are made anew, as triangles.

#ifndef TRW_FORMAT_TMD_FIT_H
#define TRW_FORMAT_TMD_FIT_H

#include "fit/model/changes.h"
#include "format/tmd/model.h"

TRW_MUST_USE bool trw_tmd_fit_object(trw_task *task, const trw_model_edit *edit,
                                     const trw_tmd_part *part, trw_tmd_contents *fitted);

#endif
