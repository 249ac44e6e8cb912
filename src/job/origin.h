// Which game an output came from, told by content: two files of one name may be two releases, or
// an original and its mod.

#ifndef TRW_JOB_ORIGIN_H
#define TRW_JOB_ORIGIN_H

#include "job/record.h"
#include "job/session.h"

// The file that holds an asset. Any other node gives itself.
const trw_node *trw_game_file_of(const trw_node *node);

// Of its bytes, and those of a companion that holds its assets' data.
uint64_t trw_hash_game_file(trw_task *task, const trw_node *file);
// The same for a path in the session; 0 if it leads nowhere, or to damage.
uint64_t trw_hash_at_path(trw_task *task, const trowel *session, const char *path);

// A file's trw_disk_version, or 0: for a small file, which is quickly hashed, and for one so new
// that it could still change within the same tick. `now` is a time on the disk's own clock.
uint64_t trw_fingerprint_of(const trw_disk_item *file, int64_t now);
// The same of the file on disk that holds the node, with its companions.
uint64_t trw_fingerprint(trw_task *task, const trw_node *node, int64_t now);

// Whether the origin has a fingerprint, and the session's file has that one.
bool trw_has_fingerprint(trw_task *task, const trowel *session, const trw_origin *origin);
// Whether the session holds the very file that the output came from. A hasty answer goes by the
// fingerprint, where there is one. Damage on the way is a failure.
bool trw_holds_origin(trw_task *task, const trowel *session, const trw_recorded *output,
                      bool is_hasty);

// If a record above an input says that `pack` wrote it, adds that mod's edits to `game`.
void trw_find_earlier_edits(trw_task *task, const trowel *session, const trw_named_node *input,
                            trw_recorded_game *game);

#endif
