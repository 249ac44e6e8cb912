#include "scan/mesh/reading/triangles.h"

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

unsigned trw_list_triangles(const trw_batch_view *view, trw_triangle *triangles)
{
    trw_drawing drawing = view->reading->drawing;
    int group = drawing == TRW_TRIANGLES ? 3 : drawing == TRW_QUADS ? 4 : TRW_MAX_ENTRIES + 2;
    unsigned count = 0;
    int start = view->reading->runs_on && drawing == TRW_STRIPS ? -2 : 0;
    for (int i = 0; i < (int)view->entry_count && drawing != TRW_POINTS; i++) {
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
