#include "scan/mesh/reading/apply_reading.h"

#include "scan/mesh/packets/step.h"

enum {
    LONGEST_PREAMBLE = 4, // rows that may look like anything, before the first run
    INVALID_RATIO = 8,    // one in so many vertices or indices may be nonsense, such as padding
};

unsigned trw_record_count(const trw_vif_array *array, trw_records shape)
{
    unsigned spare = (unsigned)shape.header + shape.footer;
    return array->row_count > spare ? (array->row_count - spare) / (shape.extra_rows + 1U) : 0;
}

int trw_value_index(const trw_batch_view *view, trw_cell cell, unsigned record)
{
    const trw_vif_array *array = &view->batch->arrays[cell.array];
    trw_records shape = view->reading->records[cell.array];
    unsigned row = shape.header + record * (shape.extra_rows + 1U) + cell.row;
    if (cell.array == view->reading->position.cells[0].array)
        row = record < view->vertex_count
                  ? view->rows[record] + (unsigned)cell.row * view->row_steps[record]
                  : TRW_VU_ROWS;
    return row < array->row_count ? (int)(row * array->lane_count + cell.lane) : -1;
}

trw_cell_reader trw_cell_reader_of(const trw_batch_view *view, trw_cell cell)
{
    const trw_reading *reading = view->reading;
    const trw_vif_array *array = &view->batch->arrays[cell.array];
    trw_records shape = reading->records[cell.array];
    unsigned first = (unsigned)shape.header + cell.row, step = shape.extra_rows + 1U;
    bool has_positions = cell.array == reading->position.cells[0].array;
    if (first >= array->row_count ||
        (has_positions && (reading->runs.are_counted || reading->runs.are_planar)))
        return (trw_cell_reader){.view = view, cell};
    unsigned count = (array->row_count - first + step - 1) / step;
    return (trw_cell_reader){array->values + first * array->lane_count + cell.lane,
                             step * array->lane_count,
                             .count = has_positions ? TRW_MIN(count, view->vertex_count) : count};
}

bool trw_header_number(const trw_batch *batch, trw_cell cell, uint32_t *number)
{
    const trw_vif_array *array = &batch->arrays[cell.array];
    if (cell.row >= array->row_count)
        return false;
    *number = array->values[cell.row * array->lane_count + cell.lane];
    return true;
}

static bool gives_order(const trw_reading *reading, trw_cell cell)
{
    return reading->order != TRW_AS_STORED && trw_same_cell(cell, reading->ordering.field.cells[0]);
}

uint32_t trw_entry_number(const trw_batch_view *view, const trw_field *field, unsigned cell,
                          unsigned entry)
{
    if (gives_order(view->reading, field->cells[cell]))
        return view->numbers[entry];
    return trw_number_of(view, field->cells[cell],
                         field->is_per_entry ? entry : view->vertices[entry]);
}

void trw_read_entry_numbers(const trw_batch_view *view, const trw_field *field, uint32_t *numbers)
{
    if (gives_order(view->reading, field->cells[0])) {
        memcpy(numbers, view->numbers, view->entry_count * sizeof *numbers);
        return;
    }
    const trw_cell_reader reader = trw_cell_reader_of(view, field->cells[0]);
    for (unsigned i = 0, count = view->entry_count; i < count; i++)
        numbers[i] = trw_number_in(&reader, field->is_per_entry ? i : view->vertices[i]);
}

bool trw_vector_of(const trw_batch_view *view, const trw_field *field, unsigned record,
                   trw_vec3 *vector)
{
    float values[3];
    bool is_valid = true;
    for (size_t i = 0; i < 3; i++) {
        uint32_t number = trw_number_of(view, field->cells[i], record);
        is_valid &= trw_is_plausible_coordinate(number, field->is_float);
        values[i] = trw_value_of(number, field->is_float);
    }
    *vector = (trw_vec3){values[0], values[1], values[2]};
    return is_valid;
}

// ---- Vertices ----

static void add_run(trw_batch_view *view, unsigned row, unsigned count, unsigned record_rows)
{
    bool is_planar = view->reading->runs.are_planar;
    uint16_t step = (uint16_t)(is_planar ? 1 : record_rows);
    uint16_t *rows = view->rows + view->vertex_count;
    uint16_t *row_steps = view->row_steps + view->vertex_count;
    for (size_t i = 0; i < count; i++, row += step) {
        rows[i] = (uint16_t)row;
        row_steps[i] = (uint16_t)(is_planar ? count : 1);
    }
    memset(view->starts_run + view->vertex_count, false, count);
    view->starts_run[view->vertex_count] = true;
    view->vertex_count += count;
}

// Whether a row looks like a vertex's, and so should have been part of a run.
static bool may_be_vertex(const trw_vif_array *array, unsigned row)
{
    unsigned filled = 0;
    for (unsigned lane = 0; lane < TRW_MIN(array->lane_count, 3U); lane++) {
        uint32_t number = array->values[row * array->lane_count + lane];
        filled +=
            array->bits < 32 ? number != 0 : number << 1 > 2 && trw_is_plausible_float(number);
    }
    return filled > 1;
}

static bool add_counted_runs(trw_batch_view *view, const trw_vif_array *array, trw_records shape)
{
    trw_runs runs = view->reading->runs;
    unsigned record_rows = shape.extra_rows + 1U;
    for (unsigned row = runs.skip; row < array->row_count;) {
        uint32_t number = array->values[row * array->lane_count + runs.count_lane];
        unsigned count = array->bits == 32 && number > UINT16_MAX ? 0 : number & TRW_COUNT_MASK;
        if (runs.counts_rows)
            count = count % record_rows ? 0 : count / record_rows;
        unsigned end = row + shape.header + count * record_rows;
        if (count >= TRW_MIN_VERTICES && end <= array->row_count) {
            add_run(view, row + shape.header, count, record_rows);
            row = end;
        } else if (may_be_vertex(array, row++) &&
                   (view->vertex_count > 0 || row > LONGEST_PREAMBLE)) {
            return false;
        }
    }
    return true;
}

bool trw_read_vertices(trw_batch_view *view, const trw_batch *batch, const trw_reading *reading)
{
    view->batch = batch;
    view->reading = reading;
    view->vertex_count = view->entry_count = 0;
    uint8_t index = reading->position.cells[0].array;
    const trw_vif_array *array = &batch->arrays[index];
    trw_records shape = reading->records[index];
    if (reading->runs.are_counted)
        return add_counted_runs(view, array, shape) && view->vertex_count >= TRW_MIN_VERTICES;

    unsigned count = trw_record_count(array, shape);
    unsigned record_rows = shape.extra_rows + 1U;
    if (count < TRW_MIN_VERTICES ||
        shape.header + count * record_rows + shape.footer != array->row_count)
        return false;
    add_run(view, shape.header, count, record_rows);
    for (size_t i = 1; i < array->piece_count; i++)
        view->starts_run[TRW_MIN(array->pieces[i].first_row / record_rows, count - 1)] = true;
    return true;
}

// ---- Entries ----

// The stored number at a position in the sequence of a field's cells. False past its end.
static bool nth_number(const trw_batch_view *view, const trw_numbers *numbers, unsigned nth,
                       uint32_t *number)
{
    const trw_field *field = &numbers->field;
    nth += numbers->skip;
    trw_cell cell = field->cells[nth % field->cell_count];
    int place = trw_value_index(view, cell, nth / field->cell_count);
    *number = place < 0 ? 0 : view->batch->arrays[cell.array].values[place];
    return place >= 0;
}

// Negative if the number lies below the base.
static int64_t decode_number(const trw_batch_view *view, const trw_numbers *numbers,
                             uint32_t number)
{
    int64_t value = (int64_t)(number & numbers->mask) - numbers->base;
    if (numbers->is_address)
        value -= view->batch->arrays[view->reading->position.cells[0].array].address;
    return value < 0 ? -1 : numbers->step == 1 ? value : value / numbers->step;
}

static void add_entry(trw_batch_view *view, unsigned vertex, uint32_t number, bool starts_strip)
{
    view->vertices[view->entry_count] = (uint16_t)vertex;
    view->numbers[view->entry_count] = number;
    view->starts_strip[view->entry_count++] = starts_strip;
}

static void add_stored_entries(trw_batch_view *view)
{
    unsigned count = view->entry_count = view->vertex_count;
    for (size_t i = 0; i < count; i++)
        view->vertices[i] = (uint16_t)i;
    memset(view->numbers, 0, count * sizeof *view->numbers);
    if (view->reading->ends_at_runs)
        memcpy(view->starts_strip, view->starts_run, count);
    else
        memset(view->starts_strip, false, count);
    view->starts_strip[0] = false;
}

static bool has_record(const trw_cell_reader *reader, unsigned record)
{
    return reader->view ? trw_value_index(reader->view, reader->cell, record) >= 0
                        : record < reader->count;
}

static bool add_indexed_entries(trw_batch_view *view)
{
    const trw_numbers *indices = &view->reading->ordering;
    unsigned cell_count = indices->field.cell_count;
    unsigned cell = indices->skip % cell_count, record = indices->skip / cell_count;
    trw_cell_reader readers[TRW_LANES];
    for (unsigned i = 0; i < cell_count; i++)
        readers[i] = trw_cell_reader_of(view, indices->field.cells[i]);
    unsigned count = 0, invalid = 0;
    for (; count < TRW_MAX_ENTRIES && has_record(&readers[cell], record); count++) {
        uint32_t number = view->numbers[count] = trw_number_in(&readers[cell], record);
        int64_t index = decode_number(view, indices, number);
        bool is_vertex = (uint64_t)index < view->vertex_count;
        // All ones is the usual mark between strips, and zeros are padding.
        invalid += !is_vertex & (number != 0) & ((~number & indices->mask & 0xFF) != 0);
        view->vertices[count] = is_vertex ? (uint16_t)index : TRW_NO_VERTEX;
        record += ++cell == cell_count;
        cell = cell == cell_count ? 0 : cell;
    }
    memset(view->starts_strip, false, count);
    view->entry_count = count;
    return invalid * INVALID_RATIO <= count;
}

typedef struct slot_table {
    uint16_t vertices[TRW_MAX_ENTRIES]; // or TRW_NO_VERTEX
    uint32_t numbers[TRW_MAX_ENTRIES];
    uint32_t mask;
    unsigned end;
} slot_table;

static void fill_slot(slot_table *table, uint32_t number, unsigned vertex)
{
    uint32_t slot = number & table->mask;
    if (slot >= TRW_MAX_ENTRIES)
        return;
    for (; table->end <= slot; table->end++)
        table->vertices[table->end] = TRW_NO_VERTEX;
    if (table->vertices[slot] == TRW_NO_VERTEX) {
        table->vertices[slot] = (uint16_t)vertex;
        table->numbers[slot] = number;
    }
}

static void copy_slots(const trw_batch_view *view, const trw_field *field, slot_table *table)
{
    const trw_numbers pairs = {.field = *field};
    uint32_t from;
    uint32_t to;
    for (unsigned nth = 0;
         nth_number(view, &pairs, nth, &from) && nth_number(view, &pairs, nth + 1, &to); nth += 2) {
        from &= table->mask;
        if (from < table->end && table->vertices[from] != TRW_NO_VERTEX && to & table->mask)
            fill_slot(table, to, table->vertices[from]);
    }
}

static void add_slotted_entries(trw_batch_view *view)
{
    const trw_reading *reading = view->reading;
    const trw_numbers *slots = &reading->ordering;
    unsigned cell_count = slots->field.cell_count;
    slot_table table;
    table.mask = slots->mask;
    table.end = 0;
    uint32_t number;
    for (unsigned nth = 0;
         nth < view->vertex_count * cell_count && nth_number(view, slots, nth, &number); nth++) {
        // A vertex that is drawn only once has zero for its further slots, or the first again.
        if ((number & slots->mask) != 0 || nth % cell_count == 0)
            fill_slot(&table, number, nth / cell_count);
    }
    for (size_t i = 0; i < TRW_MAX_COPY_LISTS && reading->copies[i].cell_count; i++)
        copy_slots(view, &reading->copies[i], &table);
    for (unsigned slot = 0, last = 0; slot < table.end; slot++) {
        if (table.vertices[slot] == TRW_NO_VERTEX)
            continue;
        add_entry(view, table.vertices[slot], table.numbers[slot],
                  view->entry_count == 0 || slot - last > slots->step);
        last = slot;
    }
}

static bool drop_padding(trw_batch_view *view)
{
    const trw_reading *reading = view->reading;
    uint32_t count = reading->is_counted_by_itop ? view->batch->itop : view->entry_count;
    if (reading->count.cell_count &&
        !trw_header_number(view->batch, reading->count.cells[0], &count))
        return false;
    if ((count & TRW_COUNT_MASK) > view->entry_count)
        return false;
    view->entry_count = count & TRW_COUNT_MASK;
    return true;
}

int trw_split_by_lengths(const trw_batch_view *view, bool *starts_strip)
{
    int splits = 0;
    const trw_numbers *lengths = &view->reading->lengths;
    bool are_starts = view->reading->lengths_are_starts;
    int64_t end = 0;
    uint32_t number;
    // Fewer entries than a triangle has are padding.
    int64_t last_start = (int64_t)view->entry_count - TRW_MIN_VERTICES;
    for (unsigned nth = 0; end <= last_start && nth_number(view, lengths, nth, &number); nth++) {
        // Where the mask keeps the sign, that tells the winding.
        bool is_negative = (int32_t)(number & lengths->mask) < 0;
        number = is_negative ? 0 - number : number;
        int64_t value = decode_number(view, lengths, number);
        if (number && value == decode_number(view, lengths, number - 1))
            return are_starts && nth > 0 ? splits : -1; // it is no multiple of the step
        if (are_starts && value <= end && (nth > 0 || value != 0))
            return nth > 0 ? splits : -1;
        int64_t length = are_starts ? value - end : value;
        if (length < TRW_MIN_VERTICES && !(are_starts && value == 0)) {
            if (are_starts || number != 0)
                return -1;
            break;
        }
        end += length;
        splits += end > 0 && end <= last_start;
        if (starts_strip && end < view->entry_count)
            starts_strip[end] = true;
    }
    // So are three entries that round the count up to a multiple of four.
    bool is_padded = end == last_start && end > 0 && view->entry_count % TRW_LANES == 0 &&
                     view->reading->order == TRW_AS_STORED;
    return end <= view->entry_count && (are_starts || end > last_start || is_padded)
               ? splits - is_padded
               : -1;
}

bool trw_read_entries(trw_batch_view *view)
{
    const trw_reading *reading = view->reading;
    view->entry_count = 0;
    if (reading->order == TRW_BY_INDEX && !add_indexed_entries(view))
        return false;
    if (reading->order == TRW_BY_SLOT)
        add_slotted_entries(view);
    if (reading->order == TRW_AS_STORED)
        add_stored_entries(view);
    if (!drop_padding(view) || view->entry_count == 0 ||
        (reading->lengths.field.cell_count && trw_split_by_lengths(view, view->starts_strip) < 0))
        return false;
    unsigned group = reading->drawing == TRW_TRIANGLES ? 3 : reading->drawing == TRW_QUADS ? 4 : 1;
    for (unsigned i = view->entry_count / group * group; i < view->entry_count; i++) {
        if (reading->order != TRW_BY_INDEX ||
            (view->numbers[i] && view->vertices[i] != TRW_NO_VERTEX))
            return false; // what is left over is not padding
    }
    return true;
}

bool trw_has_plausible_positions(const trw_batch_view *view)
{
    // Arrays that are padded to a multiple of four may end in anything.
    unsigned count = view->vertex_count;
    unsigned sure = count % TRW_LANES ? count : TRW_MAX(count + 1 - TRW_LANES, TRW_MIN_VERTICES);
    unsigned invalid = 0;
    const trw_field *field = &view->reading->position;
    const trw_cell_reader x = trw_cell_reader_of(view, field->cells[0]),
                          y = trw_cell_reader_of(view, field->cells[1]),
                          z = trw_cell_reader_of(view, field->cells[2]);
    for (unsigned i = 0; i < TRW_MIN(sure, count); i++)
        invalid += !(trw_is_plausible_coordinate(trw_number_in(&x, i), field->is_float) &&
                     trw_is_plausible_coordinate(trw_number_in(&y, i), field->is_float) &&
                     trw_is_plausible_coordinate(trw_number_in(&z, i), field->is_float));
    return invalid * INVALID_RATIO <= sure;
}

const trw_rule *trw_apply_rules(trw_batch_view *view, const trw_batch *batch,
                                const trw_rules *rules)
{
    for (size_t i = 0; i < rules->list.count; i++) {
        const trw_rule *rule = &rules->list.items[i];
        uint32_t number;
        if (rule->when.cell_count &&
            !(trw_header_number(batch, rule->when.cells[0], &number) && number == rule->is))
            continue;
        if (rule->reading.drawing == TRW_NOTHING)
            return NULL;
        if (trw_read_vertices(view, batch, &rule->reading) && trw_read_entries(view) &&
            trw_has_plausible_positions(view))
            return rule;
    }
    return NULL;
}
