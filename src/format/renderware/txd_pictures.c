// A picture with alpha is wanted for its PNG and for its materials, in either order. It is decoded
// once: its pixels wait in the cache until the PNG has them, and the verdict on its alpha stays.

#include "format/renderware/txd_pictures.h"

#include "base/cache.h"
#include "format/renderware/raster_d3d.h"
#include "format/renderware/raster_ps2.h"
#include "format/renderware/txd_layout.h"

enum {
    SOFT_SHARE = 4,  // a picture in which one pixel in so many is half clear is no cut-out
    PANE_SHARE = 64, // the same, for one that has no holes
};

static bool decode(trw_task *task, const trw_file *file, const trw_entry *entry,
                   trw_picture *picture)
{
    const trw_rw_raster *raster = trw_rw_raster_of(file, entry);
    return raster->platform == TRW_RW_PS2
               ? trw_rw_decode_ps2(task, file->source, raster, picture)
               : trw_rw_decode_d3d(task, file->source, raster,
                                   (uint32_t)(entry->id % TRW_CUBE_FACES), picture);
}

static bool may_have_alpha(trw_task *task, const trw_file *file, const trw_entry *entry)
{
    const trw_rw_raster *raster = trw_rw_raster_of(file, entry);
    return raster->platform == TRW_RW_PS2 ? trw_rw_ps2_may_have_alpha(task, file->source, raster)
                                          : raster->has_alpha && !trw_rw_d3d_is_opaque(raster);
}

// Blending is what the game does, but viewers sort it badly. So leaves and fences, whose alpha is
// soft only at their edges, are cut out.
static trw_blend blend_for(const trw_picture *picture)
{
    size_t clear = 0;
    size_t soft = 0;
    for (size_t i = 0; i < trw_pixel_count(picture); i++) {
        uint8_t alpha = trw_color_at(picture, 0, i).alpha;
        clear += alpha < 16;
        soft += alpha >= 16 && alpha < 240;
    }
    size_t shown = trw_pixel_count(picture) - clear;
    return soft * SOFT_SHARE > shown || (!clear && soft * PANE_SHARE > shown) ? TRW_BLEND_ALPHA
           : clear                                                            ? TRW_BLEND_MASK
                                                                              : TRW_BLEND_OPAQUE;
}

// ---- In the cache, by the dictionary and the entry's number ----

typedef struct decoded {
    trw_picture picture;
    const trw_task *task; // for its warnings
} decoded;

static const void *build_decoded(trw_task *task, const void *node, uint64_t number)
{
    const trw_file *file = trw_node_open(task, node);
    decoded made = {.task = task};
    return file && decode(task, file, &file->entries.items[number], &made.picture)
               ? trw_copy(task, &made, sizeof made)
               : NULL;
}

static const trw_cached_kind cached_decoded = {.build = build_decoded};

static const void *build_blend(trw_task *task, const void *node, uint64_t number)
{
    trw_task scratch = trw_task_begin(task);
    const trw_file *file = trw_node_open(&scratch, node);
    const decoded *own = file && may_have_alpha(&scratch, file, &file->entries.items[number])
                             ? trw_cached(&scratch, &cached_decoded, node, number)
                             : NULL;
    trw_blend blend = own ? blend_for(&own->picture) : TRW_BLEND_OPAQUE;
    trw_task_abandon(task, &scratch);
    return trw_copy(task, &blend, sizeof blend);
}

static const trw_cached_kind cached_blend = {.build = build_blend};

trw_blend trw_rw_blend_of(trw_task *task, const trw_node *node, const char *name)
{
    const trw_file *file = trw_node_open(task, node);
    const trw_entry *entry = file ? trw_rw_texture_named(file, name) : NULL;
    const trw_blend *blend =
        entry ? trw_cached(task, &cached_blend, node, (uint64_t)(entry - file->entries.items))
              : NULL;
    return blend ? *blend : TRW_BLEND_OPAQUE;
}

static trw_picture copy_picture(trw_task *task, trw_picture picture)
{
    size_t count = trw_pixel_count(&picture);
    if (picture.indices) {
        picture.indices = trw_copy(task, picture.indices, count);
        picture.palettes =
            trw_copy(task, picture.palettes, picture.palette_size * sizeof(trw_color));
    } else {
        picture.colors = trw_copy(task, picture.colors, count * sizeof(trw_color));
    }
    return picture;
}

bool trw_rw_decode_texture(trw_task *task, const trw_file *file, const trw_entry *entry,
                           trw_asset *asset)
{
    if (task->trace || !may_have_alpha(task, file, entry))
        return decode(task, file, entry, &asset->picture);
    uint64_t number = (uint64_t)(entry - file->entries.items);
    trw_task borrower = trw_task_begin(task);
    const decoded *own = trw_cached(&borrower, &cached_decoded, file->node, number);
    if (own && trw_cached(&borrower, &cached_blend, file->node, number)) {
        trw_copy_notes(task, own->task);
        asset->picture = copy_picture(task, own->picture);
    }
    trw_task_join(task, &borrower);
    trw_cache_forget(task->cache, &cached_decoded, file->node, number);
    return trw_ok(task);
}
