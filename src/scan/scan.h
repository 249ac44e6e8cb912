// Finds meshes and pictures in bytes of no known layout.
//
// A format that knows a little about its files scans them in `open`, and then lists the finds as
// they are or gathers them into models of its own:
//
//     trw_scan *scan = trw_scan_file(task, file, (trw_scan_request){0});
//     for (size_t i = 0; scan && i < scan->finds.count; i++)
//         trw_list_find(task, file, &scan->finds.items[i], NULL);
//
// with `.decode = trw_decode_listed_find`. `trowel scan` and recipes then work on it too.

#ifndef TRW_SCAN_SCAN_H
#define TRW_SCAN_SCAN_H

#include "scan/finder.h"

// Scans once for each file, and sets file->scan. NULL on failure.
TRW_MUST_USE trw_scan *trw_scan_file(trw_task *task, trw_file *file, trw_scan_request request);

// Lists a find as an asset, under `name` or, if that is NULL, under its offset. A format that
// gathers several finds in one asset adds that itself, and sets each one's `entry`.
bool trw_list_find(trw_task *task, trw_file *file, trw_find *find, const char *name);
bool trw_decode_listed_find(trw_task *task, const trw_file *file, const trw_entry *entry,
                            trw_asset *asset);
bool trw_write_listed_find(trw_task *task, const trw_file *file, trw_edit *edit);
// `unpack` and `rebuild`, for a format that opens streams.
const trw_source *trw_unpack_listed_find(trw_task *task, const trw_file *file,
                                         const trw_entry *member);
bool trw_repack_listed_finds(trw_task *task, const trw_file *file, const trw_edits *edits);

// The find that an asset shows, if its finder `judges_pixels`; or NULL.
const trw_find *trw_find_judged_by_pixels(const trw_file *file, const trw_node *asset);
// Decodes it from another file, which is this one with edits.
TRW_MUST_USE bool trw_decode_find_in(trw_task *task, const trw_file *file, const trw_find *find,
                                     const trw_node *edited, trw_asset *asset);

// For trw_format.describe: how many finds of each kind there are.
void trw_describe_scan(trw_task *task, const trw_file *file, trw_facts *facts);

#endif
