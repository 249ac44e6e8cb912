// RenderWare's TXD: a dictionary of named textures.

#include "format/renderware/txd.h"

#include <inttypes.h>

#include "base/text.h"
#include "format/renderware/raster_d3d.h"
#include "format/renderware/raster_d3d_write.h"
#include "format/renderware/raster_ps2.h"
#include "format/renderware/txd_layout.h"
#include "format/renderware/txd_pictures.h"
#include "format/renderware/txd_write.h"

enum {
    START_SIZE = 768, // of a raster: its header lies within that
    PLATFORM_XBOX = 5,
    PLATFORM_GAMECUBE = 0x06000000, // big-endian
};

static trw_confidence probe(trw_task *task, trw_candidate *file)
{
    (void)task;
    return trw_rw_starts_with(file->head, TRW_RW_DICTIONARY) ? TRW_CERTAIN : TRW_NOT_MINE;
}

// ---- Listing ----

static bool refuse_platform(trw_reader *header, uint32_t platform)
{
    bool is_gamecube = platform == PLATFORM_GAMECUBE || platform == 6;
    if (platform != PLATFORM_XBOX && !is_gamecube)
        return trw_fail(header->task, TROWEL_UNSUPPORTED,
                        "platform at 0x%" PRIx64 ": 0x%" PRIx32 " is not known", header->base,
                        platform);
    const char *name = is_gamecube ? "" : trw_read_text(header, 32, "name");
    return trw_fail(
        header->task, TROWEL_UNSUPPORTED, "%s is for the %s, whose textures are not read",
        *name ? trw_printable(header->task, name) : "it", is_gamecube ? "GameCube" : "Xbox");
}

// Reads its start alone.
static bool read_raster(trw_task *task, const trw_source *source, trw_rw_raster *raster)
{
    trw_reader start =
        trw_reader_load(task, source, raster->offset, TRW_MIN(raster->size, START_SIZE), "raster");
    trw_require(&start, trw_read_u32(&start, "chunk kind") == TRW_RW_STRUCT, "it is no struct");
    uint32_t size = trw_read_u32(&start, "chunk size");
    trw_require(&start, trw_fits(TRW_RW_HEADER_SIZE, size, raster->size),
                "it runs past the raster's end");
    trw_read_u32(&start, "version stamp");
    trw_reader header = trw_read_part(&start, TRW_MIN(size, trw_reader_left(&start)), "struct");
    raster->platform = trw_read_u32(&header, "platform");
    trw_read_u32(&header, "filter and wrap");
    if (raster->platform == TRW_RW_PS2)
        return trw_rw_read_ps2_header(&start, raster) &&
               trw_require(
                   &start,
                   trw_fits(raster->data_at, raster->data_size, raster->offset + raster->size),
                   "the pixels run past the raster's end");
    if (raster->platform != TRW_RW_D3D8 && raster->platform != TRW_RW_D3D9)
        return refuse_platform(&header, raster->platform);
    raster->data_size = size - TRW_MIN(size, TRW_RW_D3D_HEADER_SIZE);
    return trw_rw_read_d3d_header(&header, raster);
}

static void add_raster(trw_task *task, trw_file *file, trw_rw_dictionary *all, trw_rw_raster raster)
{
    trw_task scratch = trw_task_begin(task);
    if (read_raster(&scratch, file->source, &raster))
        raster.name = trw_format_text(task, "%s", raster.name);
    if (!trw_task_join(task, &scratch) || !trw_append(task, &all->rasters, raster))
        return;
    trw_image shape = {.width = raster.width, .height = raster.height};
    if (raster.face_count > 1)
        trw_image_set_cube(&shape);
    trw_map_add(task, &all->by_name, trw_hash_ignoring_case(raster.name), file->entries.count);
    trw_add_image_pictures(task, file, &shape, *raster.name ? raster.name : "unnamed",
                           (uint64_t)trw_last(all->rasters) * TRW_CUBE_FACES);
}

// A texture that cannot be read costs only itself, unless there is no other.
static void add_rasters(trw_task *task, trw_file *file, trw_rw_dictionary *all, uint64_t at)
{
    for (size_t number = 0; trw_fits(at, TRW_RW_HEADER_SIZE, all->end) && trw_ok(task);) {
        if (number >= all->count && at == file->source->size) // only the size is wrong
            return;
        trw_reader header = trw_reader_load(task, file->source, at, TRW_RW_HEADER_SIZE, "chunk");
        uint32_t kind = trw_read_u32(&header, "chunk kind");
        trw_rw_raster raster = {.offset = at + TRW_RW_HEADER_SIZE};
        raster.size = trw_read_u32(&header, "chunk size");
        at = raster.offset + raster.size;
        if (!trw_require(&header, at <= file->source->size,
                         "texture %zu runs past the end; the file may be cut short", number))
            return;
        trw_read_u32(&header, "version stamp");
        if (kind != TRW_RW_RASTER)
            continue;
        all->rasters_end = at;
        add_raster(task, file, all, raster);
        bool is_last = !trw_fits(at, (uint64_t)3 * TRW_RW_HEADER_SIZE, all->end);
        if (trw_prefix_failure(task, "texture %zu", number++) ||
            (is_last && file->entries.count == 0))
            continue;
        if (task->status == TROWEL_UNSUPPORTED)
            trw_warn_and_continue(task);
        else
            trw_report_and_continue(task);
    }
}

static bool open_dictionary(trw_task *task, trw_file *file)
{
    trw_rw_dictionary *all = trw_new(task, trw_rw_dictionary, 1);
    if (!all)
        return false;
    file->state = all;
    trw_reader header =
        trw_reader_load(task, file->source, 0, 2 * TRW_RW_HEADER_SIZE + 4, "header");
    trw_require(&header, trw_read_u32(&header, "chunk kind") == TRW_RW_DICTIONARY,
                "it is no dictionary");
    all->end = TRW_RW_HEADER_SIZE + (uint64_t)trw_read_u32(&header, "chunk size");
    all->stamp = trw_read_u32(&header, "version stamp");
    trw_read_u32(&header, "chunk kind");
    uint64_t first = (uint64_t)2 * TRW_RW_HEADER_SIZE + trw_read_u32(&header, "chunk size");
    trw_read_u32(&header, "version stamp");
    all->count = trw_read_u16(&header, "textures");
    all->device = trw_read_u16(&header, "device");
    all->rasters_end = first;
    add_rasters(task, file, all, first);
    if (file->entries.count > 0)
        trw_report_and_continue(task);
    return trw_rw_scan_the_rest(task, file, all->end);
}

static void describe(trw_task *task, const trw_file *file, trw_facts *facts)
{
    const trw_rw_dictionary *all = file->state;
    if (all->rasters.count == 0)
        return;
    uint32_t platform = all->rasters.items->platform;
    trw_add_fact(task, facts, "platform", "%s",
                 platform == TRW_RW_PS2    ? "PlayStation 2"
                 : platform == TRW_RW_D3D8 ? "Direct3D 8"
                                           : "Direct3D 9");
}

// ---- The way back ----

static bool write_picture(trw_task *task, const trw_file *file, trw_edit *edit)
{
    const trw_rw_raster *raster = trw_rw_raster_of(file, edit->entry);
    return raster->platform == TRW_RW_PS2
               ? trw_rw_write_ps2(task, edit, raster)
               : trw_rw_write_d3d(task, edit, raster, (uint32_t)(edit->entry->id % TRW_CUBE_FACES));
}

const trw_format trw_format_renderware_txd = {
    .name = "renderware-txd",
    .title = "RenderWare texture dictionary (TXD)",
    .game = TRW_RW_GAME,
    .extensions = "txd",
    .evidence = TRW_EVIDENCE_GAME_FILES,
    .caveat =
        "on the PlayStation 2, only San Andreas's swizzled textures with palettes were tested",
    .is_always_folder = true,
    .stays_open = true,
    .since_version = TRW_RW_SINCE_SCANNER,
    .probe = probe,
    .open = open_dictionary,
    .decode = trw_rw_decode_texture,
    .describe = describe,
    .writer = &(const trw_writer){.picture = write_picture,
                                  .new_picture = trw_rw_add_new_picture,
                                  .update_tables = trw_rw_update_dictionary},
};
