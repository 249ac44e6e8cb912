#include "scan/mesh/found/found.h"

#include "scan/mesh/packets/references.h"
#include "scan/mesh/packets/unpack.h"
#include "scan/mesh/packets/walk.h"

trw_chain_reader *trw_read_chain(trw_task *task, const trw_find *find, size_t index)
{
    const trw_found_meshes *found = find->data;
    const trw_scan_request *request = &found->scan->request;
    trw_chain_reader *reader = trw_allocate_raw(task, sizeof *reader);
    if (!reader)
        return NULL;
    reader->recipe = &found->scan->recipe;
    reader->batches = (trw_batches){0};
    reader->next = 0;
    reader->outside_faces = found->chains.items[index].outside_faces;
    trw_window window = trw_window_on(task, find->source, request->offset + request->size);
    trw_chain chain = {0};
    trw_walk_chain(&window, request, found->chains.items[index].offset, &chain);
    trw_resolve_references(&window, &chain, found->chains.items[index].addressing);
    trw_unpack_chain(task, &window, &chain, &reader->batches);
    return trw_ok(task) ? reader : NULL;
}

bool trw_next_batch(trw_chain_reader *reader)
{
    while (reader->next < reader->batches.count) {
        const trw_batch *batch = &reader->batches.items[reader->next++];
        char key[TRW_LAYOUT_KEY_SIZE];
        trw_layout_key(batch, key);
        reader->rules = trw_rules_for(reader->recipe, key);
        if (!reader->rules ||
            !(reader->rule = trw_apply_rules(&reader->view, batch, reader->rules)))
            continue;
        if (reader->outside_faces.count > 0) {
            reader->undrawn = reader->rule->reading;
            reader->undrawn.drawing = TRW_NOTHING;
            reader->view.reading = &reader->undrawn;
        }
        return true;
    }
    return false;
}

uint32_t trw_flag_bits_of(const trw_reading *reading, const trw_field *field, size_t cell)
{
    const trw_flag *flag = &reading->flag;
    return field->is_float && flag->field.cell_count && flag->mask == 1 &&
           trw_same_cell(flag->field.cells[0], field->cells[cell]);
}

uint64_t trw_position_key(trw_vec3 position, const trw_reading *reading)
{
    float values[] = {position.x, position.y, position.z};
    for (size_t i = 0; i < TRW_COUNT(values); i++) {
        uint32_t bits =
            trw_float_bits(values[i]) & ~trw_flag_bits_of(reading, &reading->position, i);
        values[i] = trw_float_from_bits(bits) + 0.0F;
    }
    return trw_hash(values, sizeof values);
}
