#include "format/twinsanity/part.h"

#include "format/twinsanity/fields.h"

trw_twin_vertex *trw_twin_add_vertices(trw_task *task, trw_twin_part *part, size_t count,
                                       uint32_t shape_count)
{
    size_t total = part->vertices.count + count;
    if (!trw_within_limit(task, TRW_LIMIT_VERTICES, total) ||
        !trw_reserve(task, &part->vertices, total) ||
        !trw_reserve(task, &part->corners, 3 * total) ||
        !trw_reserve(task, &part->offsets, trw_saturating_product(total, shape_count)))
        return NULL;
    trw_twin_vertex *added = part->vertices.items + part->vertices.count;
    memset(added, 0, count * sizeof *added);
    memset(part->offsets.items + part->offsets.count, 0, count * shape_count * sizeof(trw_vec3));
    part->vertices.count = total;
    part->offsets.count = total * shape_count;
    return added;
}

bool trw_twin_is_packet_part(const trw_reader *reader, trw_twin_kind kind)
{
    size_t words_before = kind == TRW_TWIN_MODEL ? 2 : kind == TRW_TWIN_SKIN ? 3 : 4;
    return trw_twin_peek(reader, words_before * sizeof(uint32_t)) >> 16 == TRW_TWIN_PACKET_KIND;
}
