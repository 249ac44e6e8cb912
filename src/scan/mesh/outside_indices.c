#include "scan/mesh/outside_indices.h"

#include "scan/plain/pairing.h"

enum { FEWEST_VERTICES = 12, WIDEST_GAP = 256 << 10, PADDING = 64 };

static const float CONVINCING_ORDER = 0.75F; // the confidence of a reading

typedef struct candidate {
    trw_faces faces;
    float score;
} candidate;

static bool may_be_unordered(const trw_chain_reader *reader)
{
    const trw_rule *rule = reader->rule;
    return reader->rules->arranges && rule->reading.order == TRW_AS_STORED &&
           (rule->reading.drawing == TRW_POINTS || rule->confidence < CONVINCING_ORDER);
}

static trw_floats unordered_positions(trw_task *task, trw_chain_reader *reader)
{
    TRW_LIST(trw_vec3) positions = {0};
    for (reader->next = 0; trw_next_batch(reader);) {
        const trw_batch_view *view = &reader->view;
        if (!may_be_unordered(reader) ||
            positions.count + view->entry_count >= TRW_MAX_PLAIN_VERTICES)
            return (trw_floats){0};
        for (unsigned i = 0; i < view->entry_count; i++) {
            trw_vec3 position;
            bool is_valid =
                view->vertices[i] != TRW_NO_VERTEX &&
                trw_vector_of(view, &view->reading->position, view->vertices[i], &position);
            trw_append(task, &positions,
                       is_valid ? trw_add(position, (trw_vec3){0}) : (trw_vec3){0});
        }
    }
    return (trw_floats){(float *)positions.items, .count = 3 * positions.count};
}

static candidate judge_lists(trw_task *task, const trw_floats *positions, trw_bytes bytes)
{
    trw_index_pieces pieces = {0};
    trw_find_index_pieces(task, bytes, 0, false, (uint32_t)(positions->count / 3), &pieces);
    candidate all = {0};
    for (size_t i = 0; i < pieces.count; i++) {
        trw_faces faces = {0};
        trw_append_faces(task, &pieces.items[i], bytes.data + pieces.items[i].offset, &faces);
        trw_hinges hinges;
        if (!trw_find_hinges(task, &faces, &hinges))
            continue;
        float smoothness = trw_smoothness_of(positions, &hinges, (trw_column){0, 3, 3});
        if (smoothness < trw_least_smoothness(&hinges))
            continue;
        all.score += smoothness * (float)faces.count;
        for (size_t face = 0; face < faces.count; face++)
            trw_append(task, &all.faces, faces.items[face]);
    }
    return all;
}

// Indices of 16 and 32 bits are read as they are, and those of 8 are widened first.
static void try_gap(trw_task *task, const trw_floats *positions, trw_range gap, candidate *best)
{
    size_t size = (size_t)gap.size;
    uint8_t *bytes = size >= FEWEST_VERTICES ? trw_allocate_raw(task, 2 * size + PADDING) : NULL;
    if (!bytes || !trw_source_read(task, gap.source, gap.offset, bytes, size))
        return;
    for (size_t width = 1; width <= (positions->count / 3 <= UINT8_MAX + 1 ? 2 : 1); width++) {
        for (size_t i = size; width == 2 && i-- > 0;)
            trw_set_le16(bytes + 2 * i, bytes[i]);
        memset(bytes + width * size, 0xFE, PADDING);
        candidate own = judge_lists(task, positions, (trw_bytes){bytes, width * size + PADDING});
        *best = own.score > best->score ? own : *best;
    }
}

trw_faces trw_find_outside_faces(trw_task *task, trw_chain_reader *reader, trw_range before,
                                 trw_range after)
{
    trw_task scratch = trw_task_begin(task);
    trw_floats positions = unordered_positions(&scratch, reader);
    candidate best = {0};
    if (positions.count >= 3 * FEWEST_VERTICES) {
        uint64_t size = TRW_MIN(before.size, WIDEST_GAP) / 4 * 4; // in step with the chain's words
        try_gap(&scratch, &positions,
                (trw_range){before.source, before.offset + before.size - size, size}, &best);
        after.size = TRW_MIN(after.size, WIDEST_GAP);
        try_gap(&scratch, &positions, after, &best);
    }
    // A surface has about twice as many faces as vertices.
    trw_faces kept = {0};
    if (2 * best.faces.count >= positions.count / 3 && best.faces.count > 0) {
        kept.items = trw_copy(task, best.faces.items, best.faces.count * sizeof(trw_face));
        kept.count = kept.items ? best.faces.count : 0;
    }
    trw_task_join(task, &scratch);
    reader->next = 0;
    return kept;
}
