#include "job/pack/model_textures.h"

#include <string.h>

#include "fit/model/diff_materials.h"
#include "fit/model/names.h"

enum { COLOR, NORMAL, OCCLUSION, SLOTS };

static const char *const slot_names[SLOTS] = {"colour texture", "normal map", "occlusion map"};

static uint32_t texture_in(const trw_material *material, size_t slot)
{
    return (const uint32_t[]){material->color_texture, material->normal_texture,
                              material->occlusion_texture}[slot];
}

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
    return trw_task_abandon(task, &scratch) && is_decoded;
}

static bool have_same_image(const trw_texture *a, const trw_texture *b)
{
    return a->png.size == b->png.size &&
           (a->png.data == b->png.data || memcmp(a->png.data, b->png.data, a->png.size) == 0);
}

// Gives what is wrong with the slot, or NULL.
static const char *match_slot(const matcher *job, const trw_material *was, size_t slot,
                              const trw_texture *image)
{
    uint32_t index = texture_in(was, slot);
    const trw_texture *old = index == TRW_NONE ? NULL : &job->edit->old.textures.items[index];
    // An export may hold no images at all, and many editors drop occlusion.
    if (!image)
        return old && slot != OCCLUSION && job->edit->edited.textures.count &&
                       was_exported(job->task, old)
                   ? "has lost its"
                   : NULL;
    if (!old || !old->picture)
        return "has a new";
    if (!trw_is_same_name(old->name, image->name) &&
        trw_look_up_name(&job->names, image->name) != TRW_NONE)
        return "has another material's";
    if (job->images[index])
        return have_same_image(job->images[index], image)
                   ? NULL
                   : "has a new image, while others keep theirs, for its shared";
    job->images[index] = image;
    trw_append(job->task, job->copies,
               (trw_texture_copy){old->picture,
                                  {job->file->origin, trw_memory_source(job->task, image->png),
                                   .is_opaque = job->file->is_opaque,
                                   .hides_alpha = slot != COLOR || was->blend == TRW_BLEND_OPAQUE,
                                   .inverts_green = old->inverts_green}});
    return NULL;
}

static void match_material(const matcher *job, uint32_t index, bool with_old_names)
{
    const trw_model *old = &job->edit->old;
    const trw_model *edited = &job->edit->edited;
    const trw_material *was = &old->materials.items[job->materials[index]];
    const trw_material *now = &edited->materials.items[index];
    for (size_t slot = 0; slot < SLOTS; slot++) {
        uint32_t before = texture_in(was, slot);
        uint32_t after = texture_in(now, slot);
        const trw_texture *image = after != TRW_NONE && edited->textures.items[after].png.size
                                       ? &edited->textures.items[after]
                                       : NULL;
        bool has_old_name = image && before != TRW_NONE &&
                            trw_is_same_name(old->textures.items[before].name, image->name);
        const char *fault =
            has_old_name == with_old_names ? match_slot(job, was, slot, image) : NULL;
        if (fault)
            trw_add_change(job->task, job->edit, TRW_MATERIAL_CHANGE, job->materials[index], index,
                           "the material \"%s\" %s %s", now->name, fault, slot_names[slot]);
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
    for (uint32_t i = 0; i < edit->old.textures.count; i++) {
        if (edit->old.textures.items[i].name)
            trw_index_name(task, &job.names, edit->old.textures.items[i].name, i);
    }
    for (size_t turn = 0; turn < 2; turn++) {
        for (uint32_t i = 0; i < edit->edited.materials.count; i++) {
            if (job.materials[i] != TRW_NONE)
                match_material(&job, i, turn == 0);
        }
    }
}
