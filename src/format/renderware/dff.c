// RenderWare's DFF: one clump, or many in a row.

#include <inttypes.h>

#include "base/text.h"
#include "format/renderware/dff_write.h"
#include "format/renderware/model.h"

// Rockstar's plug-ins mark GTA, which has Z up. But Manhunt has them too, in files of many clumps.
enum { MOST_CLUMPS_IN_GTA = 3 };

typedef struct clump_file {
    TRW_LIST(trw_rw_clump) clumps; // those that could be read
    uint64_t end;
} clump_file;

// Where the first clump starts: San Andreas puts a model's UV animations before it.
static uint64_t find_start(trw_reader head)
{
    return trw_rw_starts_with(head, TRW_RW_UV_ANIMATIONS)
               ? TRW_RW_HEADER_SIZE + (uint64_t)trw_le32(head.data + 4)
               : 0;
}

static trw_reader load_head(trw_task *task, const trw_source *source, uint64_t offset)
{
    uint64_t size = (uint64_t)2 * TRW_RW_HEADER_SIZE;
    return trw_fits(offset, size, source->size)
               ? trw_reader_load(task, source, offset, size, "chunk")
               : trw_reader_of(task, (trw_bytes){0});
}

static trw_confidence probe(trw_task *task, trw_candidate *file)
{
    uint64_t start = find_start(file->head);
    trw_reader head = start ? load_head(task, file->source, start) : file->head;
    return trw_rw_starts_with(head, TRW_RW_CLUMP) ? TRW_CERTAIN : TRW_NOT_MINE;
}

// One that is cut short is loaded as far as it goes, so that the failure names what it lacks.
static trw_rw_chunk load_clump(trw_task *task, const trw_source *source, uint64_t offset)
{
    trw_reader header = trw_reader_load(task, source, offset, TRW_RW_HEADER_SIZE, "clump");
    trw_rw_chunk chunk = {.kind = trw_read_u32(&header, "chunk kind")};
    trw_require(&header, chunk.kind == TRW_RW_CLUMP, "it is no clump");
    uint64_t size = trw_read_u32(&header, "chunk size");
    chunk.stamp = trw_read_u32(&header, "version stamp");
    offset += TRW_RW_HEADER_SIZE;
    if (trw_ok(task) && !trw_fits(offset, size, source->size))
        trw_warn(task,
                 "chunk size at 0x%" PRIx64
                 ": the clump runs past the end; the file may be cut short",
                 header.base + 4);
    chunk.body = trw_reader_load(
        task, source, offset, TRW_MIN(size, source->size - TRW_MIN(offset, source->size)), "clump");
    return chunk;
}

// An archive's padding may hold old bytes, so a clump there must be whole, with the first's stamp.
static bool has_clump_at(trw_task *task, const trw_source *source, uint64_t offset, uint32_t stamp)
{
    trw_reader head = load_head(task, source, offset);
    if (!trw_rw_starts_with(head, TRW_RW_CLUMP) || trw_le32(head.data + 8) != stamp)
        return false;
    bool may_be_padding =
        source->size % TRW_RW_SECTOR_SIZE == 0 && source->size - offset < TRW_RW_SECTOR_SIZE;
    return !may_be_padding ||
           trw_fits(offset + TRW_RW_HEADER_SIZE, trw_le32(head.data + 4), source->size);
}

static void add_clump(trw_task *task, trw_file *file, clump_file *all, trw_rw_chunk chunk,
                      size_t number)
{
    trw_rw_clump clump;
    if (!trw_rw_read_clump(chunk, &clump) || !trw_append(task, &all->clumps, clump))
        return;
    const char *root = "";
    for (size_t i = 0; i < clump.frames.count && !*root; i++)
        root = trw_base_name(clump.frames.items[i].name);
    trw_entry *entry = trw_add_model(
        task, file, trw_format_text(task, "%03zu%s%s", number, *root ? "_" : "", root));
    if (entry)
        entry->id = trw_last(all->clumps);
}

static bool open_clumps(trw_task *task, trw_file *file)
{
    clump_file *all = trw_new(task, clump_file, 1);
    if (!all)
        return false;
    file->state = all;
    all->end = find_start(load_head(task, file->source, 0));
    size_t count = 0;
    for (bool has_more = true; has_more && trw_ok(task); count++) {
        trw_rw_chunk chunk = load_clump(task, file->source, all->end);
        all->end += TRW_RW_HEADER_SIZE + (uint64_t)chunk.body.size;
        has_more = trw_ok(task) && has_clump_at(task, file->source, all->end, chunk.stamp);
        add_clump(task, file, all, chunk, count);
        if ((has_more || count > 0) && !trw_prefix_failure(task, "clump %zu", count))
            trw_report_and_continue(task);
    }
    for (size_t i = 0; i < all->clumps.count; i++)
        all->clumps.items[i].has_z_up =
            all->clumps.items[i].is_rockstars && count <= MOST_CLUMPS_IN_GTA;
    return trw_rw_scan_the_rest(task, file, all->end);
}

static const trw_rw_clump *clump_of(const trw_file *file, const trw_entry *entry)
{
    return &((const clump_file *)file->state)->clumps.items[entry->id];
}

static bool decode(trw_task *task, const trw_file *file, const trw_entry *entry, trw_asset *asset)
{
    return trw_rw_make_model(task, file->node, clump_of(file, entry), &asset->model);
}

static void describe(trw_task *task, const trw_file *file, trw_facts *facts)
{
    const clump_file *all = file->state;
    if (all->clumps.count == 0)
        return;
    const trw_rw_clump *first = all->clumps.items;
    unsigned version = trw_rw_version(first->chunk.stamp);
    trw_add_fact(task, facts, "version", "%u.%u.%u.%u", version >> 16, version >> 12 & 15,
                 version >> 8 & 15, version & 0xFF);
    if (first->geometries.count > 0)
        trw_add_fact(task, facts, "geometry", "%s",
                     trw_rw_is_native(first->geometries.items) ? "PlayStation 2" : "plain");
    trw_add_fact(task, facts, "up", "%s", first->has_z_up ? "Z" : "Y");
}

static bool write_model(trw_task *task, const trw_file *file, trw_edit *edit)
{
    return trw_rw_write_clump(task, edit, clump_of(file, edit->entry));
}

static bool update_tables(trw_task *task, const trw_file *file, const trw_patches *given,
                          trw_patches *applied)
{
    for (size_t i = 0; i < given->count; i++)
        trw_append(task, applied, given->items[i]);
    return trw_rw_mend_padding(task, file, ((const clump_file *)file->state)->end, applied);
}

const trw_format trw_format_renderware_dff = {
    .name = "renderware-dff",
    .title = "RenderWare model (DFF)",
    .game = TRW_RW_GAME,
    .extensions = "dff",
    .evidence = TRW_EVIDENCE_GAME_FILES,
    .caveat = "the only native geometry that was tested is San Andreas's, on the PlayStation 2",
    .since_version = TRW_RW_SINCE_SCANNER,
    .probe = probe,
    .open = open_clumps,
    .decode = decode,
    .describe = describe,
    .writer = &(const trw_writer){.model = write_model,
                                  .stores = TRW_MESH_CHANGE | TRW_BONE_CHANGE |
                                            TRW_MATERIAL_CHANGE | TRW_MATERIAL_LOOKS,
                                  .update_tables = update_tables},
};
