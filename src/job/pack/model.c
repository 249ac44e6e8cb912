#include "job/pack/model.h"

#include "base/buffer.h"
#include "base/text.h"
#include "exchange/glb_in.h"
#include "fit/model/diff_materials.h"
#include "fit/model/match_objects.h"
#include "fit/model/names.h"
#include "fit/model/new_bones.h"
#include "fit/model/new_materials.h"
#include "fit/model/placements.h"
#include "fit/model/refusal.h"
#include "fit/model/surface.h"
#include "job/pack/verify_materials.h"
#include "job/pack/verify_rig.h"
#include "tree/open.h"

// ---- Before the writer ----

static const trw_source *open_beside(trw_task *task, const void *context, const char *path)
{
    const trw_model_file *file = context;
    return file->open_beside(task, file, path);
}

static bool has_new_objects(trw_task *task, const trw_model_edit *edit)
{
    trw_name_index names = {0};
    size_t count = 0;
    for (uint32_t i = 0; i < edit->old.objects.count; i++) {
        trw_index_name(task, &names, edit->old.objects.items[i].name, i);
        count += trw_shows_mesh(&edit->old, i);
    }
    for (size_t i = 0; i < edit->edited.objects.count; i++) {
        if (trw_shows_mesh(&edit->edited, i) &&
            (count-- == 0 ||
             trw_look_up_name(&names, edit->edited.objects.items[i].name) == TRW_NONE))
            return true;
    }
    return false;
}

static void end_task(void *task)
{
    trw_task_end(task);
}

static bool shows_lower_detail(trw_task *task, const trw_model *edited, const trw_model *whole)
{
    trw_name_index names = {0};
    for (uint32_t i = 0; i < whole->objects.count; i++) {
        if (whole->objects.items[i].is_lower_detail)
            trw_index_name(task, &names, whole->objects.items[i].name, i);
    }
    for (size_t i = 0; i < edited->objects.count; i++) {
        if (trw_look_up_name(&names, edited->objects.items[i].name) != TRW_NONE)
            return true;
    }
    return false;
}

// The file may have been written with --all-lods, whatever the record says.
static void decode_all_lods(trw_task *task, trw_edit *edit)
{
    const trowel_options *given = task->options;
    trowel_options options = *given;
    options.all_lods = true;
    trw_task *attempt = trw_new(task, trw_task, 1);
    if (!attempt)
        return;
    *attempt = trw_task_begin(task);
    attempt->options = &options;
    trw_asset asset;
    if (trw_file_decode(attempt, edit->file, edit->entry, &asset) &&
        (edit->model.has_all_lods || shows_lower_detail(task, &edit->model.edited, &asset.model)))
        edit->model.old = asset.model;
    attempt->options = given;
    if (!trw_defer(task, end_task, attempt))
        edit->model.old = (trw_model){0};
}

// Names the first change of each kind that the writer does not store.
static bool refuse_unstored(trw_task *task, const trw_edit *edit)
{
    const trw_writer *writer = trw_asset_format(edit->file, edit->entry)->writer;
    unsigned stores = writer ? writer->stores : 0;
    trw_buffer changes = {.task = task};
    trw_buffer options = {.task = task};
    for (unsigned kind = 0; kind < TRW_CHANGE_KINDS; kind++) {
        size_t count = 0;
        for (size_t i = 0; i < edit->model.changes.count; i++) {
            const trw_model_change *change = &edit->model.changes.items[i];
            bool is_stored = stores & change->what && !(change->needs & ~stores) &&
                             (change->what != TRW_PLACEMENT_CHANGE || change->placement);
            if (change->what >> kind & 1 && !is_stored && count++ == 0)
                trw_put_format(&changes, "%s%s", changes.size ? "; " : "", change->text);
        }
        if (count > 1)
            trw_put_format(&changes, " (and %zu more)", count - 1);
        if (count)
            trw_put_format(&options, " --ignore %s", trw_change_kind_names[kind]);
    }
    if (changes.size == 0)
        return trw_ok(task);
    return trw_fail(task, TROWEL_REFUSED, "%s. " TRW_CANNOT_GO_BACK "%s",
                    trw_printable(task, trw_buffer_text(&changes)), trw_buffer_text(&options));
}

static bool has_blenders_grey(const trw_material *material)
{
    trw_vec4 color = material->color;
    return color.x == 0.8F && color.y == 0.8F && color.z == 0.8F;
}

// Exported with Images set to None, a material has Blender's grey where its texture was. So has one
// whose image node was deleted, and that is the likelier cause where there was only one image.
// gltfpack drops the alpha mode of what has no alpha.
static void restore_dropped_settings(trw_task *task, trw_model_edit *edit)
{
    const uint32_t *matches = trw_match_materials(task, &edit->old, &edit->edited);
    for (size_t i = 0; matches && i < edit->edited.materials.count; i++) {
        trw_material *now = &edit->edited.materials.items[i];
        const trw_material *old =
            matches[i] == TRW_NONE ? NULL : &edit->old.materials.items[matches[i]];
        if (old && edit->is_optimized && now->blend == TRW_BLEND_OPAQUE) {
            now->blend = old->blend;
            now->alpha_cutoff = old->alpha_cutoff;
        }
        if (old && old->color_texture != TRW_NONE && has_blenders_grey(now) &&
            edit->edited.textures.count == 0 && edit->old.textures.count > 1) {
            now->color = old->color;
            edit->has_no_images = true;
        }
    }
}

static bool read_and_fit(trw_task *task, trw_edit *edit, const trw_model_file *file)
{
    trw_task vertices = trw_task_begin(task);
    const trw_writer *writer = trw_asset_format(edit->file, edit->entry)->writer;
    trw_gltf gltf;
    if (trw_glb_read(task, &vertices, &(trw_gltf_input){file->bytes, open_beside, file}, &gltf)) {
        edit->model.edited = gltf.model;
        if (gltf.drops_weights && !(edit->flags & TROWEL_APPROXIMATE))
            trw_set_failure(task, TROWEL_REFUSED,
                            "some vertices follow more than %d bones; use Limit Total on the "
                            "weights, or keep the strongest with --approximate",
                            TRW_INFLUENCES);
        edit->model.has_all_lods = gltf.has_all_lods || file->has_all_lods;
        edit->model.is_optimized = gltf.is_optimized;
        restore_dropped_settings(task, &edit->model);
        if (!task->options->all_lods &&
            (edit->model.has_all_lods || has_new_objects(task, &edit->model)))
            decode_all_lods(task, edit);
        if (edit->model.stores & TRW_MATERIAL_CHANGE)
            trw_add_new_materials(task, &edit->model);
        if (edit->model.stores & TRW_BONE_CHANGE)
            trw_add_new_bones(task, &edit->model);
        if (trw_fit_model(task, &edit->model, gltf.is_bound_in_world,
                          writer ? writer->is_placed : NULL)) {
            for (size_t i = 0; i < gltf.model.meshes.count; i++)
                gltf.model.meshes.items[i].primitives.count = 0;
        }
    }
    return trw_task_join(task, &vertices);
}

// Keys that were made for another skeleton are wrong for the old one.
static void unfit_animations(trw_model_edit *edit)
{
    bool has_new_skeleton = false;
    for (size_t i = 0; i < edit->changes.count; i++) {
        trw_model_change *change = &edit->changes.items[i];
        has_new_skeleton |= change->what == TRW_BONE_CHANGE && change->index != TRW_NONE;
        if (has_new_skeleton && change->what == TRW_ANIMATION_CHANGE)
            change->details = 0;
    }
}

bool trw_compare_model(trw_task *task, trw_edit *edit, const trw_model_file *file,
                       trw_texture_copies *textures)
{
    unsigned ignored = 0;
    for (unsigned kind = 0; kind < TRW_CHANGE_KINDS; kind++)
        ignored |= (unsigned)trw_is_ignored(task, trw_change_kind_names[kind]) << kind;
    const trw_writer *writer = trw_asset_format(edit->file, edit->entry)->writer;
    edit->model.stores = writer ? writer->stores & ~ignored : 0;
    if (!read_and_fit(task, edit, file))
        return false;
    for (size_t i = 0; i < edit->model.edited.textures.count; i++) {
        const trw_texture *image = &edit->model.edited.textures.items[i];
        file->note_image(task, file, image->name, image->png);
    }
    trw_match_textures(task, &edit->model,
                       &(trw_picture_file){file->origin, .is_opaque = file->is_opaque}, textures);
    if (ignored & TRW_BONE_CHANGE)
        unfit_animations(&edit->model);
    trw_drop_changes(task, &edit->model, ignored);
    return refuse_unstored(task, edit) && edit->model.changes.count > 0;
}

// ---- After it ----

static const char *describe_mesh(trw_task *task, const trw_mesh *old, const trw_mesh *stored,
                                 unsigned details)
{
    static const char *const kinds[] = {"positions", "normals", "UVs",
                                        "colours",   "weights", "morphs"};
    trw_buffer text = {.task = task};
    trw_put_format(&text, "mesh \"%s\"", old->name ? old->name : "");
    if (details & TRW_NEW_FACES)
        trw_put_format(&text, ", %zu triangles, from %zu", trw_triangle_count(stored),
                       trw_triangle_count(old));
    for (size_t i = 0; i < TRW_COUNT(kinds) && !(details & TRW_NEW_FACES); i++) {
        if (details >> i & 1)
            trw_put_format(&text, ", new %s", kinds[i]);
    }
    return trw_printable(task, trw_buffer_text(&text));
}

static bool have_same_name(const trw_mesh *a, const trw_mesh *b)
{
    return !a->name || !b->name || strcmp(a->name, b->name) == 0;
}

static bool verify_placements(trw_task *task, const trw_edit *edit, const trw_model *stored,
                              trw_change_lines *lines)
{
    const trw_model_edit *model = &edit->model;
    for (size_t i = 0; i < model->changes.count; i++) {
        const trw_model_change *change = &model->changes.items[i];
        if (!change->placement)
            continue;
        const char *name = trw_object_name(&model->old, change->placement->source);
        const char *verb = change->index == TRW_NONE          ? "copied"
                           : change->edited_index == TRW_NONE ? "deleted"
                                                              : "moved";
        if (change->placement->own_mesh) {
            name = trw_object_name(&model->edited, change->edited_index);
            verb = change->index == TRW_NONE ? "new, with a mesh of its own"
                                             : "now with a mesh of its own";
        }
        const char *text = trw_format_text(task, "object \"%s\", %s", name, verb);
        trw_append(task, lines, (trowel_change){edit->origin, .text = trw_printable(task, text)});
    }
    return trw_require_placements(task, model, stored);
}

// As in collision, whose materials are its types of surface.
static bool has_mesh_for_each_material(const trw_model *model)
{
    bool has = model->meshes.count == model->materials.count;
    for (size_t m = 0; has && m < model->meshes.count; m++) {
        const trw_mesh *mesh = &model->meshes.items[m];
        const char *material = model->materials.items[m].name;
        has = mesh->primitives.count == 1 && mesh->primitives.items->material == m && mesh->name &&
              material && strcmp(mesh->name, material) == 0;
    }
    return has;
}

// There, faces that were given another material come back in that one's mesh.
static trw_mesh gather_by_material(trw_task *task, const trw_model *model, size_t material)
{
    trw_mesh out = {.name = model->meshes.items[material].name};
    for (size_t m = 0; m < model->meshes.count; m++) {
        const trw_mesh *mesh = &model->meshes.items[m];
        for (size_t p = 0; p < mesh->primitives.count; p++) {
            if (mesh->primitives.items[p].material == material)
                trw_append(task, &out.primitives, mesh->primitives.items[p]);
        }
    }
    return out;
}

// A format may name a mesh by a number that the edit has changed.
static size_t find_again(trw_task *task, const trw_model *model, const trw_mesh *mesh)
{
    size_t at = 0;
    while (at < model->meshes.count && !have_same_name(&model->meshes.items[at], mesh))
        at++;
    for (size_t i = 0; at == model->meshes.count && i < model->meshes.count; i++) {
        trw_task attempt = trw_task_begin(task);
        if (trw_triangle_count(mesh) &&
            trw_require_same_surface(&attempt, mesh, &model->meshes.items[i]))
            at = i;
        trw_task_abandon(task, &attempt);
    }
    return at;
}

// Meshes keep their order unless placements change, but a format may no longer list one that was
// deleted, and `stored` may have been read without the lower levels of detail.
bool trw_verify_model(trw_task *task, const trw_edit *edit, const trw_model *stored,
                      trw_change_lines *lines)
{
    static const trw_mesh deleted = {0};
    const trw_model *fitted = &edit->model.fitted;
    bool *is_lower_detail = trw_new(task, bool, fitted->meshes.count);
    for (size_t i = 0; is_lower_detail && i < fitted->objects.count; i++) {
        const trw_object *object = &fitted->objects.items[i];
        if (object->mesh != TRW_NONE && object->is_lower_detail)
            is_lower_detail[object->mesh] = true;
    }
    bool may_be_reordered =
        trw_has_new_placements(&edit->model) || stored->meshes.count > fitted->meshes.count;
    bool is_by_material =
        has_mesh_for_each_material(&edit->model.old) && has_mesh_for_each_material(stored);
    size_t next = 0;
    for (size_t m = 0; is_lower_detail && m < fitted->meshes.count && trw_ok(task); m++) {
        trw_mesh own =
            is_by_material ? gather_by_material(task, fitted, m) : fitted->meshes.items[m];
        const trw_mesh *wanted = &own;
        const trw_model_change *change = trw_change_of_mesh(&edit->model, m);
        if (may_be_reordered && !is_by_material)
            next = change ? find_again(task, stored, wanted) : stored->meshes.count;
        const trw_mesh *mesh = next < stored->meshes.count ? &stored->meshes.items[next] : &deleted;
        bool is_deleted = change && wanted->primitives.count == 0;
        bool may_be_unlisted = stored->meshes.count - next < fitted->meshes.count - m &&
                               (is_deleted || is_lower_detail[m]);
        if (may_be_unlisted && (mesh == &deleted || !have_same_name(mesh, wanted) ||
                                (is_deleted && trw_triangle_count(mesh))))
            mesh = wanted;
        else
            next += mesh != &deleted;
        if (mesh != wanted && (change || is_by_material) &&
            !trw_require_same_surface(task, wanted, mesh))
            return false;
        if (change)
            trw_append(task, lines,
                       (trowel_change){edit->origin,
                                       .text = describe_mesh(task, &edit->model.old.meshes.items[m],
                                                             mesh, change->details)});
    }
    return trw_ok(task) && verify_placements(task, edit, stored, lines) &&
           trw_verify_materials(task, edit, stored, lines) &&
           trw_verify_rig(task, edit, stored, lines);
}
