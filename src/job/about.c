// What the library says of itself.

#include "tree/registry.h"

bool trowel_get_format(size_t index, trowel_format *format)
{
    static const char *const evidence[] = {
        [TRW_EVIDENCE_NOTES_ONLY] = "notes only",
        [TRW_EVIDENCE_OTHER_TOOLS] = "other tools' files",
        [TRW_EVIDENCE_GAME_FILES] = "game files",
    };
    const trw_format *const *each = trw_formats;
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
        .reads = !(*each)->is_only_named,
        .writes = (*each)->write || (*each)->rebuild,
    };
    return true;
}

const char *trowel_version(void)
{
    return TROWEL_VERSION;
}
