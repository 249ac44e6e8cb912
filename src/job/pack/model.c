#include "job/pack/model.h"

#include "base/buffer.h"
#include "base/map.h"
#include "base/text.h"
#include "exchange/glb_in.h"

// Editors rename images freely, so each is known by the material that shows it.
static void list_textures(trw_task *task, const trw_model_file *file, const trw_model *old,
                          const trw_model *edited, trw_texture_copies *textures)
{
    const uint32_t *materials = trw_match_materials(task, old, edited);
    trw_map seen = {0};
    for (size_t i = 0; materials && i < edited->materials.count; i++) {
        if (materials[i] == TRW_NONE)
            continue;
        const trw_material *was = &old->materials.items[materials[i]];
        const trw_material *now = &edited->materials.items[i];
        const uint32_t slots[][2] = {{was->color_texture, now->color_texture},
                                     {was->normal_texture, now->normal_texture},
                                     {was->occlusion_texture, now->occlusion_texture}};
        for (size_t k = 0; k < TRW_COUNT(slots) && trw_ok(task); k++) {
            if (slots[k][0] == TRW_NONE || slots[k][1] == TRW_NONE)
                continue;
            const trw_texture *texture = &old->textures.items[slots[k][0]];
            const trw_texture *copy = &edited->textures.items[slots[k][1]];
            const uint64_t key[] = {slots[k][0], (uintptr_t)copy->png.data};
            size_t count = seen.count;
            if (texture->picture &&
                trw_map_add(task, &seen, trw_hash(key, sizeof key), count) == count)
                trw_append(
                    task, textures,
                    (trw_texture_copy){texture->picture,
                                       {file->origin, trw_memory_source(task, copy->png),
                                        .is_opaque = file->is_opaque,
                                        .hides_alpha = k > 0 || was->blend == TRW_BLEND_OPAQUE,
                                        .inverts_green = texture->inverts_green}});
        }
    }
}

bool trw_compare_model(trw_task *task, trw_edit *edit, const trw_model_file *file,
                       trw_texture_copies *textures)
{
    const trw_model *old = &edit->model.old;
    trw_model edited;
    trw_bytes glb = {trw_source_load(task, file->bytes, 0, file->bytes->size),
                     (size_t)file->bytes->size};
    trw_mesh_change *changes = trw_new(task, trw_mesh_change, old->meshes.count);
    if (!glb.data || !changes || !trw_glb_read(task, glb, &edited) ||
        !trw_fit_model(task, old, &edited, &edit->model.fitted, changes))
        return false;
    edit->model.changes = changes;
    for (size_t i = 0; i < edited.textures.count; i++) {
        const trw_texture *image = &edited.textures.items[i];
        file->note_image(task, file, image->name ? image->name : "", image->png);
    }
    list_textures(task, file, old, &edited, textures);
    unsigned what = 0;
    for (size_t i = 0; i < old->meshes.count; i++)
        what |= changes[i].what;
    return what && trw_ok(task);
}

static const char *describe_mesh(trw_task *task, const trw_mesh *old, const trw_mesh *stored,
                                 unsigned what)
{
    static const char *const kinds[] = {"positions", "normals", "UVs",
                                        "colours",   "weights", "morphs"};
    trw_buffer text = {.task = task};
    trw_put_format(&text, "mesh \"%s\"", old->name ? old->name : "");
    if (what & TRW_NEW_FACES)
        trw_put_format(&text, ", %zu triangles, from %zu", trw_triangle_count(stored),
                       trw_triangle_count(old));
    for (size_t i = 0; i < TRW_COUNT(kinds) && !(what & TRW_NEW_FACES); i++) {
        if (what >> i & 1)
            trw_put_format(&text, ", new %s", kinds[i]);
    }
    return trw_printable(task, trw_buffer_text(&text));
}

static bool have_same_name(const trw_mesh *a, const trw_mesh *b)
{
    return !a->name || !b->name || strcmp(a->name, b->name) == 0;
}

// A format may no longer list a mesh that was deleted.
bool trw_verify_model(trw_task *task, const trw_edit *edit, const trw_model *stored,
                      trw_change_lines *lines)
{
    static const trw_mesh deleted = {0};
    size_t gone = 0;
    for (size_t m = 0; m < edit->model.fitted.meshes.count && trw_ok(task); m++) {
        const trw_mesh *wanted = &edit->model.fitted.meshes.items[m];
        const trw_mesh *mesh =
            m - gone < stored->meshes.count ? &stored->meshes.items[m - gone] : &deleted;
        if (edit->model.changes[m].what && wanted->primitives.count == 0 &&
            stored->meshes.count + gone < edit->model.fitted.meshes.count &&
            (mesh == &deleted || !have_same_name(mesh, wanted) || trw_triangle_count(mesh))) {
            mesh = &deleted;
            gone++;
        }
        if (edit->model.changes[m].what && trw_require_same_surface(task, wanted, mesh))
            trw_append(task, lines,
                       (trowel_change){edit->origin,
                                       .text = describe_mesh(task, &edit->model.old.meshes.items[m],
                                                             mesh, edit->model.changes[m].what)});
    }
    return trw_ok(task);
}
