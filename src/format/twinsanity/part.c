#include "format/twinsanity/part.h"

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
