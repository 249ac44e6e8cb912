#include "job/pack/model_textures.h"

#include <string.h>

#include "exchange/png_out.h"
#include "fit/model/diff_materials.h"
#include "fit/model/names.h"
#include "fit/model/new_materials.h"
#include "fit/model/refusal.h"

static const char *const slot_names[TRW_TEXTURE_SLOTS] = {"colour texture", "normal map",
                                                          "occlusion map"};

static const char HAS_LOST[] = "has lost its";

typedef struct matcher {
    trw_task *task;
    trw_model_edit *edit;
    const trw_picture_file *file;
    trw_texture_copies *copies;
    const uint32_t *materials;
    trw_name_index names;       // of the old textures
    const trw_texture **images; // for each old texture, the edited one that stands for it
} matcher;

// A picture that cannot be decoded was left out of the GLB.
static bool was_exported(trw_task *task, const trw_texture *texture)
{
    trw_task scratch = trw_task_begin(task);
    trw_asset asset;
    bool is_decoded = texture->picture && trw_node_decode(&scratch, texture->picture, &asset);
    return trw_task_abandon(task, &scratch) && (is_decoded || texture->composed);
}

static bool is_repainted(const matcher *job, const trw_picture *composed, const trw_texture *image,
                         bool hides_alpha)
{
    trw_task scratch = trw_task_begin(job->task);
    trw_picture_edit edit = {.old = *composed};
    trw_picture_file file = {job->file->origin, trw_memory_source(&scratch, image->png),
                             .is_opaque = job->file->is_opaque, .hides_alpha = hides_alpha};
    bool has_changed = file.bytes && trw_compare_picture(&scratch, &edit, &file) && edit.pngs.count;
    return trw_task_join(job->task, &scratch) && has_changed;
}

static bool have_same_image(const trw_texture *a, const trw_texture *b)
{
    return a->png.size == b->png.size &&
           (a->png.data == b->png.data || memcmp(a->png.data, b->png.data, a->png.size) == 0);
}

static uint32_t add_texture(const matcher *job, size_t slot, const trw_texture *image)
{
    trw_model *fitted = &job->edit->fitted;
    trw_texture added = {image->name, NULL, slot == TRW_NORMAL_SLOT, .png = image->png};
    for (uint32_t i = (uint32_t)job->edit->old.textures.count; i < fitted->textures.count; i++) {
        const trw_texture *each = &fitted->textures.items[i];
        if (each->inverts_green == added.inverts_green && have_same_image(each, &added))
            return i;
    }
    return trw_append(job->task, &fitted->textures, added) ? trw_last(fitted->textures) : TRW_NONE;
}

// Gives false if another image stands for that texture already.
static bool take_image(const matcher *job, uint32_t index, const trw_texture *image,
                       bool hides_alpha)
{
    const trw_texture *old = &job->edit->old.textures.items[index];
    if (job->images[index])
        return have_same_image(job->images[index], image);
    job->images[index] = image;
    trw_append(
        job->task, job->copies,
        (trw_texture_copy){old->picture,
                           {job->file->origin, trw_memory_source(job->task, image->png),
                            old->palette, .is_opaque = job->file->is_opaque,
                            .hides_alpha = hides_alpha, .inverts_green = old->inverts_green}});
    return true;
}

// Gives what has become of the slot, or NULL; and in *shown the fitted texture, if there is one.
static const char *match_slot(const matcher *job, uint32_t material, size_t slot,
                              const trw_texture *image, uint32_t *shown)
{
    const trw_model *model = &job->edit->old;
    const trw_material *was = &model->materials.items[material];
    uint32_t index = trw_texture_in(was, slot);
    const trw_texture *old = index == TRW_NONE ? NULL : &model->textures.items[index];
    // An export may hold no images at all, and many editors drop occlusion.
    if (!image)
        return old && slot != TRW_OCCLUSION_SLOT && !job->edit->has_no_images &&
                       was_exported(job->task, old)
                   ? HAS_LOST
                   : NULL;
    bool hides_alpha = slot != TRW_COLOR_SLOT || was->blend == TRW_BLEND_OPAQUE;
    if (old && old->composed)
        return is_repainted(job, old->composed, image, hides_alpha)
                   ? "has new paint on a picture that is put together from several, its"
                   : NULL;
    bool has_old_name = old && trw_is_same_name(old->name, image->name);
    uint32_t other = has_old_name ? TRW_NONE : trw_look_up_name(&job->names, image->name);
    if (other != TRW_NONE) {
        const trw_texture *named = &model->textures.items[other];
        bool is_that = named->picture && named->inverts_green == (slot == TRW_NORMAL_SLOT) &&
                       take_image(job, other, image, hides_alpha);
        *shown = is_that ? other : add_texture(job, slot, image);
        return "has another material's";
    }
    // A new material never paints over its original's picture, unless it names that.
    bool may_repaint =
        old && old->picture &&
        (has_old_name || job->images[index] || trw_original_material(model, material) == material);
    if (may_repaint && take_image(job, index, image, hides_alpha))
        return NULL;
    *shown = add_texture(job, slot, image);
    return may_repaint ? "has a new image, while others keep theirs, for its shared" : "has a new";
}

// For a material from scratch, whose original has a normal map.
static const trw_texture *flat_normal_map(trw_task *task)
{
    enum { SIDE = 4 };
    trw_picture picture;
    trw_texture flat = {.name = "flat"};
    if (!trw_picture_make_direct(task, &picture, SIDE, SIDE))
        return NULL;
    for (size_t i = 0; i < trw_pixel_count(&picture); i++)
        picture.colors[i] = (trw_color){128, 128, 255, 255};
    return trw_png_write(task, &picture, 0, &flat.png) ? trw_copy(task, &flat, sizeof flat) : NULL;
}

static void match_material(const matcher *job, uint32_t index, bool with_old_names)
{
    const trw_model *old = &job->edit->old;
    const trw_model *edited = &job->edit->edited;
    const trw_material *was = &old->materials.items[job->materials[index]];
    const trw_material *now = &edited->materials.items[index];
    for (size_t slot = 0; slot < TRW_TEXTURE_SLOTS; slot++) {
        uint32_t before = trw_texture_in(was, slot);
        uint32_t after = trw_texture_in(now, slot);
        const trw_texture *image = after != TRW_NONE && edited->textures.items[after].png.size
                                       ? &edited->textures.items[after]
                                       : NULL;
        if (!image && slot == TRW_NORMAL_SLOT && before != TRW_NONE &&
            trw_is_from_scratch(job->edit, job->materials[index], index))
            image = flat_normal_map(job->task);
        bool has_old_name = image && before != TRW_NONE &&
                            trw_is_same_name(old->textures.items[before].name, image->name);
        uint32_t shown = TRW_NONE;
        const char *change = has_old_name == with_old_names
                                 ? match_slot(job, job->materials[index], slot, image, &shown)
                                 : NULL;
        if (change)
            trw_add_change(job->task, job->edit, TRW_MATERIAL_CHANGE, job->materials[index], index,
                           "the material \"%s\" %s %s", now->name, change, slot_names[slot]);
        if (shown != TRW_NONE || (change == HAS_LOST && slot == TRW_COLOR_SLOT)) {
            trw_material *fitted = &job->edit->fitted.materials.items[job->materials[index]];
            *(uint32_t *[]){&fitted->color_texture, &fitted->normal_texture,
                            &fitted->occlusion_texture}[slot] = shown;
            trw_mark_fitted_for(job->task, job->edit, shown == TRW_NONE ? TRW_MATERIAL_LOOKS : 0);
        }
    }
}

// Editors rename images freely, so each is known by the material that shows it. Where materials
// disagree, as a copy with a new image does, the image that has kept its name is the game's.
void trw_match_textures(trw_task *task, trw_model_edit *edit, const trw_picture_file *file,
                        trw_texture_copies *copies)
{
    matcher job = {task,
                   edit,
                   file,
                   copies,
                   trw_match_materials(task, &edit->old, &edit->edited),
                   .images = trw_new(task, const trw_texture *, edit->old.textures.count)};
    if (!job.materials || !job.images)
        return;
    edit->fitted.textures = (trw_model){0}.textures;
    for (uint32_t i = 0; i < edit->old.textures.count; i++) {
        trw_append(task, &edit->fitted.textures, edit->old.textures.items[i]);
        if (edit->old.textures.items[i].name)
            trw_index_name(task, &job.names, edit->old.textures.items[i].name, i);
    }
    // Of those with old names, and then of the rest, new materials come last.
    for (size_t turn = 0; turn < 4 && trw_ok(task); turn++) {
        for (uint32_t i = 0; i < edit->edited.materials.count; i++) {
            uint32_t old = job.materials[i];
            if (old != TRW_NONE && (trw_original_material(&edit->old, old) != old) == turn % 2)
                match_material(&job, i, turn < 2);
        }
    }
}
