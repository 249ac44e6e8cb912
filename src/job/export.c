// trowel_export and trowel_read: the bytes of one asset or file, for the caller to keep.

#include "job/call.h"
#include "job/encode.h"
#include "job/names.h"
#include "tree/open.h"

enum { PIECE_SIZE = 256 << 10 };

trowel_status trowel_export(trowel *session, const char *path, unsigned palette,
                            const trowel_listener *listener)
{
    trw_call call = trw_call_begin(session, listener);
    trw_task task = trw_call_task(&call);
    const trw_named_node *named = trw_find_named_node(&task, session, path);
    const trw_node *asset = named ? trw_node_asset(&task, named->node) : NULL;
    const trw_source *encoded = asset ? trw_encode_asset(&task, asset, palette) : NULL;
    const uint8_t *bytes = encoded ? trw_source_load(&task, encoded, 0, encoded->size) : NULL;
    if (bytes)
        trw_tell(&call, bytes, bytes, (size_t)encoded->size);
    return trw_call_end_task(&call, &task, named ? named->path : path);
}

trowel_status trowel_read(trowel *session, const char *path, uint64_t offset, uint64_t size,
                          const trowel_listener *listener)
{
    trw_call call = trw_call_begin(session, listener);
    trw_task task = trw_call_task(&call);
    const trw_named_node *named = trw_find_named_node(&task, session, path);
    const trw_source *source = named ? trw_node_bytes(&task, named->node) : NULL;
    uint64_t left = source && offset < source->size ? TRW_MIN(size, source->size - offset) : 0;
    uint8_t *piece = trw_allocate_raw(&task, TRW_MIN(left, PIECE_SIZE));
    while (piece && left > 0) {
        size_t count = (size_t)TRW_MIN(left, PIECE_SIZE);
        if (!trw_source_read(&task, source, offset, piece, count))
            break;
        trw_tell(&call, bytes, piece, count);
        offset += count;
        left -= count;
    }
    return trw_call_end_task(&call, &task, named ? named->path : path);
}
