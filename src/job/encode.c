#include "job/encode.h"

#include <inttypes.h>

#include "base/cache.h"
#include "base/pool.h"
#include "exchange/glb_out.h"
#include "exchange/png_out.h"
#include "job/names.h"
#include "job/stamp.h"

// A copy of the picture with one palette, and with each colour changed. The original may be shared.
static bool recolor(trw_task *task, trw_picture *picture, uint32_t palette, uint8_t green_flip,
                    uint8_t least_alpha)
{
    size_t count = picture->indices ? picture->palette_size : trw_pixel_count(picture);
    const trw_color *old = picture->indices ? trw_palette_of(picture, palette) : picture->colors;
    trw_color *colors = trw_allocate_raw(task, count * sizeof *colors);
    for (size_t i = 0; colors && i < count; i++) {
        colors[i] = old[i];
        colors[i].green ^= green_flip;
        colors[i].alpha |= least_alpha;
    }
    *(picture->indices ? &picture->palettes : &picture->colors) = colors;
    return colors != NULL;
}

static bool encode(trw_task *task, const trw_asset *asset, uint32_t palette, bool inverts_green,
                   trw_bytes *png)
{
    trw_picture picture = asset->picture;
    if (palette >= TRW_MAX(picture.palette_count, 1))
        return trw_fail(task, TROWEL_NOT_FOUND, "the picture has no palette %" PRIu32, palette);
    bool is_opaque = task->options->opaque;
    bool is_recolored = inverts_green || is_opaque;
    return (!is_recolored ||
            recolor(task, &picture, palette, inverts_green ? 255 : 0, is_opaque ? 255 : 0)) &&
           trw_png_write_frames(task, &picture, is_recolored ? 0 : palette, asset->frames.items,
                                asset->frames.count, png);
}

bool trw_encode_picture(trw_task *task, const trw_picture *picture, uint32_t palette,
                        trw_bytes *png)
{
    return encode(task, &(trw_asset){.picture = *picture}, palette, false, png);
}

// A texture is decoded and compressed once, however many models show it.
typedef struct shared_png {
    trw_bytes bytes;
    const trw_task *task; // for its warnings
} shared_png;

static const void *build_png(trw_task *task, const void *node, uint64_t variant)
{
    trw_task scratch = trw_task_begin(task);
    trw_asset asset;
    shared_png png = {.task = task};
    if (trw_node_decode(&scratch, node, &asset) && asset.kind == TROWEL_PICTURE &&
        encode(&scratch, &asset, (uint32_t)(variant / 2), variant % 2, &png.bytes))
        png.bytes.data = trw_copy(task, png.bytes.data, png.bytes.size);
    return trw_task_join(task, &scratch) ? trw_copy(task, &png, sizeof png) : NULL;
}

static const trw_cached_kind cached_png = {.build = build_png};

static const shared_png *png_of(trw_task *task, const trw_texture *texture)
{
    return texture->picture ? trw_cached(task, &cached_png, texture->picture,
                                         2 * (uint64_t)texture->palette + texture->inverts_green)
                            : NULL;
}

typedef struct texture_work {
    const trw_task *task;
    const trw_model *model;
} texture_work;

static void prepare_texture(void *context, size_t index)
{
    const texture_work *work = context;
    trw_task task = trw_task_begin(work->task);
    png_of(&task, &work->model->textures.items[index]);
    trw_task_end(&task);
}

static const trw_source *encode_model(trw_task *task, trw_model *model)
{
    trw_parallel_for(task->pool, model->textures.count, prepare_texture,
                     &(texture_work){task, model});
    for (size_t i = 0; i < model->textures.count && trw_ok(task); i++) {
        trw_texture *texture = &model->textures.items[i];
        const shared_png *png = png_of(task, texture);
        trw_bytes own;
        if (png)
            texture->png = png->bytes;
        else if (texture->composed && trw_encode_picture(task, texture->composed, 0, &own))
            texture->png = own;
        if (!trw_prefix_failure(task, "texture %s is left out", texture->name ? texture->name : ""))
            trw_warn_and_continue(task);
    }
    return trw_ok(task) ? trw_glb_write(task, model) : NULL;
}

static const trw_source *encode_asset(trw_task *task, const trw_node *asset, uint32_t palette)
{
    const trw_format *format = asset->container->format;
    if (asset->kind == TROWEL_PICTURE && palette == 0 && format && format->stays_open) {
        const shared_png *png = png_of(task, &(trw_texture){.picture = asset});
        if (png)
            trw_copy_notes(task, png->task);
        return png ? trw_memory_source(task, png->bytes) : NULL;
    }
    trw_asset decoded;
    trw_bytes png;
    if (!trw_node_decode(task, asset, &decoded))
        return NULL;
    if (decoded.kind == TROWEL_MODEL)
        return encode_model(task, &decoded.model);
    return encode(task, &decoded, palette, false, &png) ? trw_memory_source(task, png) : NULL;
}

const trw_source *trw_encode_palette(trw_task *task, const trw_node *node, const trw_asset *decoded,
                                     uint32_t palette)
{
    trw_bytes png;
    return encode(task, decoded, palette, false, &png)
               ? trw_add_stamp(task, node, trw_memory_source(task, png))
               : NULL;
}

const trw_source *trw_encode_asset(trw_task *task, const trw_node *asset, uint32_t palette)
{
    return trw_add_stamp(task, asset, encode_asset(task, asset, palette));
}

static const char *name_first_texture(trw_task *task, const trowel *session, const trw_model *model)
{
    for (size_t i = 0; i < model->materials.count; i++) {
        uint32_t number = model->materials.items[i].color_texture;
        const trw_node *picture = number == TRW_NONE ? NULL : model->textures.items[number].picture;
        if (picture && picture->kind == TROWEL_FILE)
            picture = picture->is_listed ? trw_only_asset(picture) : NULL;
        trw_named_node named =
            picture ? trw_name_node(task, session, picture) : (trw_named_node){0};
        if (picture && *named.output != '/') // which lies outside the inputs
            return trw_output_name(task, &named, 0);
    }
    return NULL;
}

const trw_source *trw_encode_with_figures(trw_task *task, const trowel *session,
                                          const trw_node *asset, trw_figures *figures)
{
    trw_asset decoded;
    if (asset->kind != TROWEL_MODEL)
        return trw_encode_asset(task, asset, 0);
    if (!trw_node_decode(task, asset, &decoded))
        return NULL;
    trw_model *model = &decoded.model;
    const trw_source *glb = encode_model(task, model);
    uint64_t triangles = 0;
    for (size_t i = 0; i < model->meshes.count; i++)
        triangles += trw_triangle_count(&model->meshes.items[i]);
    *figures = (trw_figures){.triangles = (uint32_t)TRW_MIN(triangles, UINT32_MAX),
                             .animations = (uint32_t)model->animations.count,
                             name_first_texture(task, session, model)};
    for (size_t i = 0; i < model->objects.count; i++)
        figures->bones += model->objects.items[i].is_bone;
    return trw_add_stamp(task, asset, glb);
}
