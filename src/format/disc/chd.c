// MAME's compressed disc images are only recognised, in order to say how to unpack them.

#include "base/text.h"
#include "tree/format.h"

enum { UNIT_SIZE_AT = 60, DVD_UNIT_SIZE = 2048 };

static trw_confidence probe(trw_task *task, trw_candidate *file)
{
    (void)task;
    return trw_head_has(file, 0, "MComprHD", 8) ? TRW_CERTAIN : TRW_NOT_MINE;
}

static bool refuse(trw_task *task, trw_file *file)
{
    trw_reader unit = trw_reader_load(task, file->source, UNIT_SIZE_AT, 4, "unit size");
    unit.big_endian = true;
    bool is_dvd = trw_read_u32(&unit, "unit size") == DVD_UNIT_SIZE;
    trw_clear_failure(task);
    const char *unpacked =
        trw_format_text(task, "%s.%s", trw_stem(task, file->name), is_dvd ? "iso" : "cue");
    return trw_fail(task, TROWEL_UNSUPPORTED,
                    "CHD must be unpacked first, with chdman from MAME's tools. In its folder, "
                    "run: chdman extract%s -i %s -o %s",
                    is_dvd ? "dvd" : "cd", trw_shell_word(task, file->name),
                    trw_shell_word(task, unpacked));
}

const trw_format trw_format_chd = {
    .name = "disc-chd",
    .title = "CHD disc image, which chdman must unpack",
    .game = "any",
    .extensions = "chd",
    .evidence = TRW_EVIDENCE_OTHER_TOOLS,
    .role = TRW_NAMED_ONLY,
    .probe = probe,
    .open = refuse,
};
