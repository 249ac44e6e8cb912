// Makes a model of plain meshes, and puts moved vertices back.

#ifndef TRW_SCAN_PLAIN_MODEL_H
#define TRW_SCAN_PLAIN_MODEL_H

#include "scan/finder.h"
#include "scan/plain/mesh.h"

// The find's data is its trw_plain_meshes.
bool trw_decode_plain_meshes(trw_task *task, const trw_file *file, const trw_find *find,
                             trw_asset *asset);
bool trw_write_plain_meshes(trw_task *task, const trw_find *find, trw_edit *edit);

#endif
