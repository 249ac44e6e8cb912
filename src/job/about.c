// What the library says of itself.

#include "format/list.h"

bool trowel_get_format(size_t index, trowel_format *format)
{
    static const char *const evidence[] = {
        [TRW_EVIDENCE_NOTES_ONLY] = "notes only",
        [TRW_EVIDENCE_OTHER_TOOLS] = "other tools' files",
        [TRW_EVIDENCE_GAME_FILES] = "game files",
    };
    const trw_format *const *each = trw_all_formats.formats;
    for (size_t i = 0; i < index && *each; i++)
        each++;
    if (!*each)
        return false;
    *format = (trowel_format){
        .name = (*each)->name,
        .title = (*each)->title,
        .game = (*each)->game,
        .evidence = evidence[(*each)->evidence],
        .caveat = (*each)->caveat,
        .reads = (*each)->role != TRW_NAMED_ONLY,
        .writes = (*each)->writer != NULL,
    };
    return true;
}

const char *trowel_version(void)
{
    return TROWEL_VERSION;
}
