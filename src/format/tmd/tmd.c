// PlayStation TMD: the model of Sony's own library.

#include <inttypes.h>

#include "base/text.h"
#include "format/tmd/model.h"
#include "format/tmd/write.h"
#include "scan/trailing.h"

enum { SECTOR_SIZE = 2048 };

static bool ends_file(const trw_tmd *tmd, const trw_source *source)
{
    return tmd->end + SECTOR_SIZE > source->size;
}

// The magic is weak. An unknown archive may begin with a TMD, and the scanner then finds them all.
static trw_confidence probe(trw_task *task, trw_candidate *file)
{
    if (trw_read_u32(&file->head, "magic") != TRW_TMD_MAGIC ||
        trw_read_u32(&file->head, "flags") > 1)
        return TRW_NOT_MINE;
    if (trw_has_extension(file->name, "tmd"))
        return TRW_LIKELY;
    trw_tmd tmd;
    bool is_tmd = trw_tmd_read(task, file->source, 0, true, &tmd) && tmd.packet_count > 0 &&
                  (ends_file(&tmd, file->source) || task->options->no_scan);
    return is_tmd ? TRW_LIKELY : TRW_NOT_MINE;
}

static bool open_model(trw_task *task, trw_file *file)
{
    trw_tmd *tmd = trw_new(task, trw_tmd, 1);
    file->state = tmd;
    if (!tmd || !trw_tmd_read(task, file->source, 0, false, tmd))
        return trw_scan_trailing_bytes(task, file, 1);
    return trw_add_model(task, file, "model") && trw_scan_trailing_bytes(task, file, tmd->end);
}

static bool decode(trw_task *task, const trw_file *file, const trw_entry *entry, trw_asset *asset)
{
    (void)entry;
    return trw_tmd_make_model(task, file, file->state, &asset->model);
}

static void describe(trw_task *task, const trw_file *file, trw_facts *facts)
{
    const trw_tmd *tmd = file->state;
    trw_add_fact(task, facts, "objects", "%zu", tmd->objects.count);
    trw_add_fact(task, facts, "packets", "%" PRIu64, tmd->packet_count);
    if (tmd->objects.count > 0 && tmd->objects.items->scale != 0)
        trw_add_fact(task, facts, "scale", "2 to the power of %" PRId32 ", which is not applied",
                     tmd->objects.items->scale);
}

static bool write_model(trw_task *task, const trw_file *file, trw_edit *edit)
{
    return trw_tmd_write(task, edit, file->state,
                         ends_file(file->state, file->source) && file->entries.count == 1);
}

const trw_format trw_format_tmd = {
    .name = "ps1-tmd",
    .title = "PlayStation TMD model",
    .game = "PlayStation",
    .extensions = "tmd",
    .evidence = TRW_EVIDENCE_OTHER_TOOLS,
    .caveat = "Sony's samples and homebrew, but no retail game's file, and no lines or sprites",
    .since_version = TRW_TMD_SINCE_SCANNER,
    .probe = probe,
    .open = open_model,
    .decode = decode,
    .describe = describe,
    .writer = &(const trw_writer){.model = write_model, .stores = TRW_MESH_CHANGE},
};
