#include "scan/request.h"

trw_section_bounds trw_section_at(const trw_scan_request *request, uint64_t offset)
{
    size_t low = 0;
    for (size_t high = request->section_count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (request->sections[middle].offset <= offset)
            low = middle + 1;
        else
            high = middle;
    }
    trw_section_bounds found = {request->offset, request->offset + request->size, false};
    if (low > 0) {
        found.start = TRW_MAX(found.start, request->sections[low - 1].offset);
        found.reads_63_as_pairs = request->sections[low - 1].reads_63_as_pairs;
    }
    if (low < request->section_count)
        found.end = TRW_MIN(found.end, request->sections[low].offset);
    return found;
}
