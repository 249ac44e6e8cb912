// The two formats that are nothing but a scan: any unknown file, and a dump of a PS2's RAM.

#include "scan/scan.h"
#include "tree/edit.h"

enum { RAM_SIZE = 32 << 20 };

static const trw_writer writer = {
    .picture = trw_write_listed_find,
    .model = trw_write_listed_find,
    .stores = TRW_MESH_CHANGE,
    .rebuild = trw_repack_listed_finds,
};

static bool list_finds(trw_task *task, trw_file *file, bool is_ram)
{
    trw_scan *scan =
        trw_scan_file(task, file, (trw_scan_request){.is_ram = is_ram, .opens_streams = true});
    for (size_t i = 0; scan && i < scan->finds.count; i++)
        trw_list_find(task, file, &scan->finds.items[i], NULL);
    return trw_ok(task);
}

static bool open_unknown(trw_task *task, trw_file *file)
{
    return list_finds(task, file, false);
}

const trw_format trw_format_scan = {
    .name = "scan",
    .title = "Unknown data, scanned for meshes and pictures",
    .game = "PlayStation and PlayStation 2",
    .evidence = TRW_EVIDENCE_GAME_FILES,
    .caveat = "a mesh's reading and textures are inferred, and it has no true scale",
    .role = TRW_SCANNED,
    .is_always_folder = true,
    .open = open_unknown,
    .unpack = trw_unpack_listed_find,
    .decode = trw_decode_listed_find,
    .describe = trw_describe_scan,
    .writer = &writer,
};

static trw_confidence probe_ram(trw_task *task, trw_candidate *file)
{
    return file->source->size == RAM_SIZE && !task->options->no_scan ? TRW_POSSIBLE : TRW_NOT_MINE;
}

static bool open_ram(trw_task *task, trw_file *file)
{
    return list_finds(task, file, true);
}

const trw_format trw_format_ps2_ram = {
    .name = "ps2-ram",
    .title = "Dump of a PlayStation 2's RAM, scanned, without duplicates",
    .game = "PlayStation 2",
    .evidence = TRW_EVIDENCE_NOTES_ONLY,
    .caveat = "no dump of a real game has been seen",
    .role = TRW_SCANNED,
    .is_always_folder = true,
    .probe = probe_ram,
    .open = open_ram,
    .unpack = trw_unpack_listed_find,
    .decode = trw_decode_listed_find,
    .describe = trw_describe_scan,
    .writer = &writer,
};
