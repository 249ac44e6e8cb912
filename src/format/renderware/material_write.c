#include "format/renderware/material_write.h"

#include "asset/srgb.h"
#include "base/json_in.h"
#include "base/text.h"
#include "fit/model/new_materials.h"
#include "fit/model/new_texture.h"
#include "fit/model/refusal.h"
#include "format/renderware/materials.h"
#include "format/renderware/txd_write.h"

enum { COLOR_AT = 4, TEXTURED_AT = 12, LINEAR_AND_REPEATING = 0x1102, LONGEST_NAME = 31 };

static const trw_color white = {255, 255, 255, 255};

// ---- A material's chunk ----

static void put_string(trw_buffer *out, uint32_t stamp, const char *text)
{
    size_t start = trw_rw_begin_chunk(out, TRW_RW_STRING, stamp);
    trw_put_text(out, text);
    trw_put_fill(out, 0, 4 - strlen(text) % 4);
    trw_rw_end_chunk(out, start);
}

// It has the old one's filter and wraps, if there was one.
static void put_texture(trw_buffer *out, uint32_t stamp, trw_rw_chunk old, const char *name)
{
    trw_reader fields = old.kind ? trw_rw_struct(&old.body) : old.body;
    size_t texture = trw_rw_begin_chunk(out, TRW_RW_TEXTURE, stamp);
    size_t start = trw_rw_begin_chunk(out, TRW_RW_STRUCT, stamp);
    trw_put_u32(out, old.kind ? trw_read_u32(&fields, "filter and wrap") : LINEAR_AND_REPEATING);
    trw_rw_end_chunk(out, start);
    put_string(out, stamp, name);
    put_string(out, stamp, "");
    trw_rw_end_chunk(out, trw_rw_begin_chunk(out, TRW_RW_EXTENSION, stamp));
    trw_rw_end_chunk(out, texture);
}

// `texture` is the old one's own text if that stays, and NULL for none.
static trw_bytes make_body(trw_task *task, const trw_rw_material *old, trw_color color,
                           const char *texture)
{
    trw_buffer out = {.task = task};
    trw_reader children = trw_reader_for(task, old->chunk.body);
    trw_rw_chunk fields = trw_rw_expect(&children, TRW_RW_STRUCT);
    trw_rw_put_chunk(&out, &fields);
    trw_patch_u32(&out, TRW_RW_HEADER_SIZE + COLOR_AT, trw_le32((const uint8_t *)&color));
    if (trw_ok(task) && texture != old->texture) {
        trw_rw_chunk was = trw_le32(fields.body.data + TEXTURED_AT)
                               ? trw_rw_expect(&children, TRW_RW_TEXTURE)
                               : (trw_rw_chunk){0};
        trw_patch_u32(&out, TRW_RW_HEADER_SIZE + TEXTURED_AT, texture != NULL);
        if (texture)
            put_texture(&out, old->chunk.stamp, was, texture);
    }
    trw_put(&out, children.data + children.position, trw_reader_left(&children));
    return trw_buffer_bytes(&out);
}

// ---- What the user wants of it ----

typedef struct editor {
    trw_task *task;
    trw_edit *edit;
    const char **new_names; // for each fitted texture that has gone into the dictionary
    trw_map taken_names;
} editor;

static const char *add_texture(editor *job, uint32_t index)
{
    trw_task *task = job->task;
    const trw_texture *image = &job->edit->model.fitted.textures.items[index];
    if (job->new_names[index])
        return job->new_names[index];
    const trw_node *node = trw_rw_own_dictionary(task, job->edit->file->node);
    if (!node)
        trw_set_failure(task, TROWEL_REFUSED,
                        "the image \"%s\" is new, and the model has no TXD of its own to put it in",
                        trw_printable(task, image->name));
    const trw_file *dictionary = node ? trw_node_open(task, node) : NULL;
    trw_picture picture;
    if (!dictionary || !trw_read_new_texture(task, image, &picture))
        return "";
    const char *name = trw_rw_free_texture_name(task, dictionary, image->name, &job->taken_names);
    trw_rw_add_texture(task, job->edit, dictionary, name, &picture);
    return job->new_names[index] = name;
}

static const char *name_in_property(trw_task *task, const char *changed, const char *old_name)
{
    const cJSON *json =
        trw_json_parse(task, (trw_bytes){(const uint8_t *)changed, strlen(changed)});
    const char *name = trw_json_get_text(json, TRW_RW_TEXTURE_PROPERTY);
    int count = cJSON_GetArraySize(json);
    if (count == 0 ||
        (count == 1 && name && old_name && strcmp(name, trw_printable(task, old_name)) == 0))
        return old_name;
    if (!name || !*name || strlen(name) > LONGEST_NAME || count != 1)
        trw_set_failure(task, TROWEL_REFUSED,
                        "a material's only custom property is \"" TRW_RW_TEXTURE_PROPERTY
                        "\", a name of up to %d letters",
                        LONGEST_NAME);
    return name;
}

static const char *choose_texture(editor *job, uint32_t index, const char *old_name)
{
    const trw_model_edit *model = &job->edit->model;
    const trw_material *old = &model->old.materials.items[index];
    const trw_material *now = &model->fitted.materials.items[index];
    if (now->color_texture == old->color_texture)
        return now->extras == old->extras ? old_name
                                          : name_in_property(job->task, now->extras, old_name);
    if (now->color_texture == TRW_NONE)
        return NULL;
    const trw_rw_model_origin *origin = model->old.origin;
    return now->color_texture < origin->textures.count
               ? origin->textures.items[now->color_texture].name
               : add_texture(job, now->color_texture);
}

// Paint stays paint, and so on, unless the user has tinted it.
static trw_color choose_color(const trw_material *old, const trw_material *now, trw_color stored,
                              bool is_from_scratch)
{
    trw_color wanted = trw_srgb_color(now->color);
    bool keeps_tint = !is_from_scratch && trw_same_rgb(wanted, trw_srgb_color(old->color));
    return keeps_tint ? (trw_color){stored.red, stored.green, stored.blue, wanted.alpha} : wanted;
}

static void edit_material(editor *job, const trw_model_change *change, trw_rw_new_material *out)
{
    const trw_model_edit *model = &job->edit->model;
    const trw_material *old = &model->old.materials.items[change->index];
    const trw_material *now = &model->fitted.materials.items[change->index];
    if (now->normal_texture != TRW_NONE || now->occlusion_texture != TRW_NONE ||
        (now->blend == TRW_BLEND_MASK && now->alpha_cutoff != old->alpha_cutoff)) {
        trw_set_failure(job->task, TROWEL_REFUSED,
                        "the material \"%s\" has a normal map, an occlusion map or an alpha "
                        "cutoff. " TRW_CANNOT_GO_BACK " --ignore materials",
                        trw_printable(job->task, old->name));
        return;
    }
    bool is_from_scratch = trw_is_from_scratch(model, change->index, change->edited_index);
    trw_color stored = out->owner->flags & TRW_RW_TINTED ? out->old->color : white;
    trw_color color = choose_color(old, now, stored, is_from_scratch);
    const char *texture = choose_texture(job, change->index, out->old->texture);
    if (is_from_scratch &&
        model->edited.materials.items[change->edited_index].color_texture == TRW_NONE)
        texture = NULL;
    if (!trw_ok(job->task) || (trw_same_color(color, stored) && texture == out->old->texture))
        return;
    out->body = make_body(job->task, out->old, color, texture);
    out->has_changed = true;
    out->has_tint = !trw_same_color(color, white);
}

bool trw_rw_edit_materials(trw_rw_material_edits *all, trw_edit *edit)
{
    trw_task *task = all->task;
    const trw_model_edit *model = &edit->model;
    const trw_rw_model_origin *origin = model->old.origin;
    editor job = {task, edit,
                  .new_names = trw_new(task, const char *, model->fitted.textures.count)};
    all->materials = trw_new(task, trw_rw_new_material, model->old.materials.count);
    if (!all->materials || !job.new_names)
        return false;
    for (uint32_t i = 0; i < model->old.materials.count; i++) {
        bool is_copy = i >= origin->materials.count;
        trw_rw_material_origin from =
            origin->materials.items[is_copy ? trw_original_material(&model->old, i) : i];
        all->materials[i] =
            (trw_rw_new_material){from.material,
                                  from.geometry,
                                  {from.material->chunk.body.data, from.material->chunk.body.size},
                                  is_copy,
                                  .has_tint = from.geometry->flags & TRW_RW_TINTED &&
                                              !trw_same_color(from.material->color, white)};
    }
    for (size_t i = 0; i < model->changes.count && trw_ok(task); i++) {
        const trw_model_change *change = &model->changes.items[i];
        if (change->what == TRW_MATERIAL_CHANGE && !change->details)
            return trw_refuse_change(task, change);
        if (change->what != TRW_MATERIAL_CHANGE || all->materials[change->index].has_changed)
            continue;
        trw_rw_new_material *own = &all->materials[change->index];
        edit_material(&job, change, own);
        if (own->has_changed && !own->is_copy)
            trw_map_set(task, &all->changed, trw_rw_material_key(own->owner, own->old),
                        change->index);
    }
    return trw_ok(task);
}

// ---- A geometry's list ----

static const trw_rw_new_material *change_to(const trw_rw_material_edits *all,
                                            const trw_rw_geometry *geometry, size_t number)
{
    size_t at = trw_map_get(&all->changed,
                            trw_rw_material_key(geometry, &geometry->materials.items[number]));
    return at == TRW_ABSENT ? NULL : &all->materials[at];
}

uint32_t trw_rw_flags_for(const trw_rw_material_edits *all, const trw_rw_geometry *geometry,
                          trw_rw_added_materials added)
{
    bool has_tint = false;
    for (size_t i = 0; i < geometry->materials.count; i++) {
        const trw_rw_new_material *change = change_to(all, geometry, i);
        has_tint |= change && change->has_tint;
    }
    for (size_t i = 0; i < added.count; i++)
        has_tint |= all->materials[added.items[i]].has_tint;
    return geometry->flags | (has_tint ? TRW_RW_TINTED : 0);
}

// A colour that did not count where it was must not start to.
static void put_material(trw_buffer *out, const trw_rw_new_material *own, bool may_tint)
{
    bool is_whitened = may_tint && !own->has_changed && !(own->owner->flags & TRW_RW_TINTED);
    trw_bytes body =
        is_whitened ? make_body(out->task, own->old, white, own->old->texture) : own->body;
    size_t start = trw_rw_begin_chunk(out, TRW_RW_MATERIAL, own->old->chunk.stamp);
    trw_put(out, body.data, body.size);
    trw_rw_end_chunk(out, start);
}

void trw_rw_write_materials(const trw_rw_material_edits *all, const trw_rw_geometry *geometry,
                            trw_rw_added_materials added, trw_rw_replacements *replacements)
{
    size_t count = geometry->materials.count;
    bool has_change = added.count > 0;
    for (size_t i = 0; i < count; i++)
        has_change |= change_to(all, geometry, i) != NULL;
    trw_reader list = trw_reader_for(all->task, geometry->material_list.body);
    trw_rw_chunk table = trw_rw_expect(&list, TRW_RW_STRUCT);
    if (!has_change || !trw_ok(all->task))
        return;
    trw_buffer out = {.task = all->task};
    size_t start = trw_rw_begin_chunk(&out, table.kind, table.stamp);
    trw_put_u32(&out, (uint32_t)(count + added.count));
    trw_put(&out, table.body.data + 4, 4 * count);
    trw_put_fill(&out, 0xFF, (uint64_t)4 * added.count);
    trw_rw_end_chunk(&out, start);

    bool may_tint = trw_rw_flags_for(all, geometry, added) & TRW_RW_TINTED;
    for (size_t i = 0; i < count; i++) {
        const trw_rw_material *old = &geometry->materials.items[i];
        const trw_rw_new_material *change = change_to(all, geometry, i);
        trw_rw_new_material same = {old, geometry,
                                    .body = {old->chunk.body.data, old->chunk.body.size}};
        if ((int32_t)trw_le32(table.body.data + 4 + 4 * i) < 0) // it repeats no earlier one
            put_material(&out, change ? change : &same, may_tint);
    }
    for (size_t i = 0; all->materials && i < added.count; i++)
        put_material(&out, &all->materials[added.items[i]], may_tint);
    trw_append(all->task, replacements, (trw_rw_replacement){list.base, trw_buffer_bytes(&out)});
}
