#include "job/pack/lost_record.h"

#include "job/encode.h"
#include "tree/open.h"

#define OR_AS_IT_IS ", or store the file as it is with --ignore origin"

static bool is_scanned_model(const trw_user_file *file)
{
    const trw_format *format = file->node->container->format;
    return file->kind == TRW_EDIT_MODEL && (!format || format->role == TRW_SCANNED);
}

// A stamp has no room for a recipe or a palette, but its hash tells whether these are the ones.
static bool converts_as_stamped(trw_task *task, const trw_user_file *file)
{
    trowel_options options = *task->options;
    options.opaque = file->stamp->opaque;
    bool is_same = false;
    for (int is_small = 0; is_small < 2 && !is_same; is_small++) {
        options.small = is_small;
        trw_task again = trw_task_begin(task);
        again.options = &options;
        const trw_source *bytes = trw_encode_asset(&again, file->node, file->palette);
        is_same = bytes && trw_read_stamp(&again, bytes).hash == file->stamp->hash;
        trw_task_abandon(task, &again);
    }
    return is_same;
}

bool trw_can_compare(trw_task *task, const trw_user_file *file)
{
    const trw_stamp *stamp = file->stamp;
    if (!stamp || file->kind == TRW_EDIT_NEW_PICTURE || trw_is_ignored(task, "origin"))
        return true;
    bool has_other_palette = stamp->palette != trw_hash_palette_file(task, file->node);
    if ((!has_other_palette && !is_scanned_model(file)) || converts_as_stamped(task, file))
        return trw_ok(task);
    if (stamp->is_untouched && !file->recorded)
        return false;
    if (has_other_palette)
        return trw_fail(
            task, TROWEL_REFUSED,
            "this was converted with another --palette; give `pack` the same one" OR_AS_IT_IS);
    return trw_fail(task, TROWEL_REFUSED,
                    "this scanned mesh was converted from another file or "
                    "with another --recipe; give `pack` the same one" OR_AS_IT_IS);
}

// --opaque shows the colour that each transparent pixel hides.
static bool looks_opaque(const trw_picture *old, const trw_edited_png *png)
{
    size_t transparent = 0;
    size_t shown = 0;
    for (size_t i = 0; trw_same_size(old, &png->picture) && i < trw_pixel_count(old); i++) {
        trw_color was = trw_color_at(old, png->palette, i);
        trw_color now = trw_color_at(&png->picture, 0, i);
        if (now.alpha < 255)
            return false;
        transparent += was.alpha < 255;
        shown +=
            was.alpha < 255 && was.red == now.red && was.green == now.green && was.blue == now.blue;
    }
    return shown > transparent / 2;
}

// Another recipe moves nearly every vertex, or draws other faces.
static bool looks_read_otherwise(const trw_model_edit *edit)
{
    size_t total = 0;
    size_t moved = 0;
    for (size_t m = 0; m < edit->old.meshes.count; m++) {
        const trw_mesh *old = &edit->old.meshes.items[m];
        const trw_mesh *new = &edit->fitted.meshes.items[m];
        for (size_t p = 0; p < TRW_MIN(old->primitives.count, new->primitives.count); p++) {
            const trw_primitive *was = &old->primitives.items[p];
            const trw_primitive *now = &new->primitives.items[p];
            total += was->vertex_count;
            for (size_t v = 0; v < TRW_MIN(was->vertex_count, now->vertex_count); v++) {
                trw_vec3 a = was->positions[v];
                trw_vec3 b = now->positions[v];
                moved += a.x != b.x || a.y != b.y || a.z != b.z;
            }
        }
    }
    return moved > total / 2;
}

bool trw_require_real_edit(trw_task *task, const trw_pack *job, const trw_user_file *file,
                           const trw_edit *edit)
{
    if (file->recorded || file->kind == TRW_EDIT_NEW_PICTURE || trw_is_ignored(task, "origin"))
        return true;
    // With a record it would be known for a copy of some other output, which is an ordinary edit.
    if (file->stamp && file->stamp->is_untouched && job->record.runs.count == 0)
        return trw_fail(task, TROWEL_REFUSED,
                        "nobody has edited this, but it was converted from another file than this "
                        "original, or with --with, and trowel.json is not there to tell; pack "
                        "against that file" OR_AS_IT_IS);
    if (file->stamp)
        return true;
    if (file->kind == TRW_EDIT_PICTURE && !file->is_opaque &&
        looks_opaque(&edit->picture.old, edit->picture.pngs.items))
        return trw_fail(
            task, TROWEL_REFUSED,
            "its transparent pixels are all filled, as by `convert --opaque`, and no "
            "record tells whether that was given; give `pack` --opaque too" OR_AS_IT_IS);
    if (is_scanned_model(file) && !task->options->recipe_text && looks_read_otherwise(&edit->model))
        return trw_fail(task, TROWEL_REFUSED,
                        "most of its vertices have moved, as by `convert --recipe`, and no record "
                        "tells whether that was given; give `pack` the recipe too" OR_AS_IT_IS);
    return true;
}
