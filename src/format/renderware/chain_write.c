#include "format/renderware/chain_write.h"

enum { SLACK = TRW_QUADWORD - 1 }; // the game's chains have this much more, to be aligned in memory

typedef struct writer {
    const trw_rw_chain *pattern;
    const trw_rw_vertex *vertices;
    float steps;
    trw_buffer tags;       // with the inline arrays
    trw_buffer arrays;     // those behind refs, which come after the last tag
    TRW_LIST(size_t) refs; // where their addresses are
} writer;

// What the vector unit has room for: as many as the pattern shows, or else as San Andreas has.
static size_t batch_size(const trw_rw_chain *pattern, float steps, bool is_strip)
{
    enum { PERSON = 42, RICH = 54, VEHICLE = 66, BUILDING = 78 };
    const trw_rw_array *arrays = pattern->arrays;
    size_t size = arrays->type != TRW_RW_4_SHORTS || arrays[TRW_RW_WEIGHTS].type ? PERSON
                  : steps == TRW_RW_BUILDING_STEPS ? (arrays[TRW_RW_NORMAL].type ? RICH : BUILDING)
                  : trw_rw_native_uv_sets(pattern) > 1 ? RICH
                                                       : VEHICLE;
    if (pattern->batches.count > 1 && pattern->batches.items->count >= 6)
        size = TRW_MIN(pattern->batches.items->count, TRW_VIF_MAX_ROWS - TRW_QUADWORD);
    return size - size % (is_strip ? 2 : 3);
}

static uint32_t command(trw_vif_code code, size_t immediate)
{
    return (uint32_t)code << 24 | (uint32_t)immediate;
}

static void put_quadword(trw_buffer *out, uint32_t a, uint32_t b, uint32_t c, uint32_t d)
{
    trw_put_u32(out, a);
    trw_put_u32(out, b);
    trw_put_u32(out, c);
    trw_put_u32(out, d);
}

static uint32_t tag_word(trw_dma_kind kind, size_t size)
{
    return (uint32_t)kind << 28 | (uint32_t)(size / TRW_QUADWORD);
}

static uint32_t unpack_word(trw_rw_array array, size_t count)
{
    return (uint32_t)array.type << 24 | (uint32_t)count << 16 | array.immediate;
}

static size_t array_size(trw_rw_array array, size_t count)
{
    return (size_t)trw_align_up((uint64_t)count * array.size, TRW_QUADWORD);
}

static void put_array(const writer *out, trw_buffer *to, trw_rw_attribute attribute,
                      const uint32_t *order, size_t count)
{
    trw_rw_array array = out->pattern->arrays[attribute];
    size_t start = to->size;
    trw_put_fill(to, 0, array_size(array, count));
    for (size_t i = 0; i < count && trw_ok(to->task); i++)
        trw_rw_store_native(to->task, attribute, array.type, out->steps, &out->vertices[order[i]],
                            to->data + start + i * array.size);
}

static void put_batch(writer *out, const uint32_t *order, size_t count, bool is_first, bool is_last)
{
    trw_buffer *tags = &out->tags;
    const trw_rw_array *arrays = out->pattern->arrays;
    uint32_t cycle = command(TRW_VIF_STCYCL, out->pattern->cycle);
    size_t inline_size = TRW_QUADWORD;
    for (trw_rw_attribute a = 0; a < TRW_RW_ATTRIBUTES; a++) {
        size_t size = array_size(arrays[a], count);
        if (arrays[a].type && !arrays[a].is_behind_ref)
            inline_size += TRW_QUADWORD + size;
        if (!arrays[a].type || !arrays[a].is_behind_ref)
            continue;
        trw_append(tags->task, &out->refs, tags->size + 4);
        put_quadword(tags, tag_word(TRW_DMA_REF, size), (uint32_t)(out->arrays.size / TRW_QUADWORD),
                     cycle,
                     unpack_word(arrays[a], size % arrays[a].size ? count : size / arrays[a].size));
        put_quadword(tags, tag_word(TRW_DMA_CNT, 0), 0, 0, 0);
        put_array(out, &out->arrays, a, order, count);
    }
    put_quadword(tags, tag_word(is_last ? TRW_DMA_RET : TRW_DMA_CNT, inline_size), 0, 0, 0);
    for (trw_rw_attribute a = 0; a < TRW_RW_ATTRIBUTES; a++) {
        if (!arrays[a].type || arrays[a].is_behind_ref)
            continue;
        put_quadword(tags, 0, command(TRW_VIF_STMOD, 0), cycle, unpack_word(arrays[a], count));
        put_array(out, tags, a, order, count);
    }
    uint32_t wait = command(is_last ? TRW_VIF_FLUSH : TRW_VIF_NOP, 0);
    put_quadword(tags, command(TRW_VIF_ITOP, count),
                 command(is_first ? TRW_VIF_MSCALF : TRW_VIF_MSCNT, 0), wait, wait);
}

void trw_rw_put_chain(trw_buffer *to, const trw_rw_geometry *owner, const trw_rw_piece *pattern,
                      const trw_rw_vertex *vertices, trw_rw_indices order)
{
    trw_task scratch = trw_task_begin(to->task);
    writer out = {&pattern->chain, vertices, trw_rw_steps_of(owner, pattern), .tags.task = &scratch,
                  .arrays.task = &scratch};
    if (pattern->chain.has_other_arrays)
        trw_set_failure(
            &scratch, TROWEL_REFUSED,
            "it has data whose meaning is not known, so its faces must stay as they are");
    size_t most = batch_size(out.pattern, out.steps, owner->is_strips);
    size_t overlap = owner->is_strips ? TRW_RW_STRIP_OVERLAP : 0;
    for (size_t first = 0; first + overlap < order.count && trw_ok(&scratch);
         first += most - overlap) {
        size_t count = TRW_MIN(most, order.count - first);
        put_batch(&out, order.items + first, count, first == 0, first + count == order.count);
    }
    for (size_t i = 0; i < out.refs.count && trw_ok(&scratch); i++) {
        uint8_t *address = out.tags.data + out.refs.items[i];
        trw_set_le32(address, trw_le32(address) + (uint32_t)(out.tags.size / TRW_QUADWORD));
    }
    trw_put_u32(to, (uint32_t)(out.tags.size + out.arrays.size + SLACK));
    trw_put_u32(to, out.refs.count == 0);
    trw_put(to, out.tags.data, out.tags.size);
    trw_put(to, out.arrays.data, out.arrays.size);
    trw_put_fill(to, 0, SLACK);
    trw_task_join(to->task, &scratch);
}
