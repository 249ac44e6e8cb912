#include "scan/mesh/reading/triangles.h"

#include "scan/mesh/reading/gif_tags.h"

bool trw_is_flagged(const trw_batch_view *view, int entry)
{
    const trw_flag *flag = &view->reading->flag;
    if (entry < 0 || flag->field.cell_count == 0)
        return false;
    uint32_t number = trw_entry_number(view, &flag->field, 0, (unsigned)entry);
    return ((number & flag->mask) == flag->value) != flag->is_inverted;
}

static bool starts_strip(const trw_batch_view *view, int entry)
{
    trw_flag_meaning meaning = view->reading->flag.meaning;
    return view->starts_strip[entry] ||
           (entry > 0 && view->vertices[entry - 1] == TRW_NO_VERTEX &&
            view->reading->drawing != TRW_TRIANGLES) ||
           (meaning == TRW_FLAG_STARTS && trw_is_flagged(view, entry)) ||
           (meaning == TRW_FLAG_ENDS && trw_is_flagged(view, entry - 1));
}

static bool is_skipped(const trw_batch_view *view, int entry)
{
    trw_flag_meaning meaning = view->reading->flag.meaning;
    return (meaning == TRW_FLAG_SKIPS && trw_is_flagged(view, entry)) ||
           (meaning == TRW_FLAG_LEADS && trw_is_flagged(view, entry - 2));
}

// The tag of a strip lies in its run's header, or is the row that gives its length.
static trw_drawing tagged_drawing(const trw_batch_view *view, int entry, unsigned strip,
                                  trw_drawing last)
{
    const trw_reading *reading = view->reading;
    bool has_lengths = reading->lengths.field.cell_count > 0;
    unsigned index = (has_lengths ? &reading->lengths.field : &reading->position)->cells[0].array;
    trw_records records = reading->records[index];
    unsigned first = 0;
    unsigned end = 0;
    if (has_lengths) {
        first = records.header + (strip + reading->lengths.skip) * (records.extra_rows + 1U);
        end = first + records.extra_rows + 1;
    } else if (reading->order == TRW_AS_STORED && view->starts_run[entry]) {
        end = view->rows[entry];
        first = end - TRW_MIN(end, records.header);
    }
    for (unsigned row = first; row < end; row++) {
        trw_drawing drawing = trw_drawing_of_tag(&view->batch->arrays[index], row);
        if (drawing != TRW_NOTHING)
            return drawing;
    }
    trw_drawing own = entry == 0 ? trw_drawing_of_batch(view->batch) : TRW_NOTHING;
    return own == TRW_NOTHING ? last : own;
}

unsigned trw_list_triangles(const trw_batch_view *view, trw_triangle *triangles)
{
    bool is_tagged = view->reading->drawing == TRW_AS_TAGGED;
    trw_drawing drawing = is_tagged ? TRW_STRIPS : view->reading->drawing;
    unsigned count = 0;
    unsigned strip = 0;
    int start = view->reading->runs_on && view->reading->drawing == TRW_STRIPS ? -2 : 0;
    for (int i = 0; i < (int)view->entry_count && drawing != TRW_POINTS && drawing != TRW_NOTHING;
         i++) {
        if (is_tagged && (i == 0 || view->starts_strip[i]))
            drawing = tagged_drawing(view, i, strip++, drawing);
        int group = drawing == TRW_TRIANGLES ? 3 : drawing == TRW_QUADS ? 4 : TRW_MAX_ENTRIES + 2;
        if (i - start == group || starts_strip(view, i))
            start = i;
        if (i - start < 2 || is_skipped(view, i))
            continue;
        int first = drawing == TRW_FANS ? start : i - 2;
        bool is_turned = drawing != TRW_FANS && (i - start) % 2;
        triangles[count++] = (trw_triangle){{(int16_t)(is_turned ? i - 1 : first),
                                             (int16_t)(is_turned ? first : i - 1), (int16_t)i}};
    }
    return count;
}
