#include "format/platinum/stage.h"

#include <inttypes.h>

#include "base/json.h"

// ---- Materials ----

static bool starts_with_any(const char *text, const char *const *starts)
{
    while (*starts && strncmp(text, *starts, strlen(*starts)) != 0)
        starts++;
    return *starts != NULL;
}

// A shader is named like "ois01_xbceX". In all that are opaque, alpha is specular strength.
static trw_blend blend_of(const char *shader)
{
    static const char *const blended[] = {"har", "eye01", "gla00", "cnm10", "cnm20", NULL};
    static const char *const numbered[] = {"ois", "sis", "siv", NULL};
    if (starts_with_any(shader, blended))
        return TRW_BLEND_ALPHA;
    if (!starts_with_any(shader, numbered) || !shader[3])
        return TRW_BLEND_OPAQUE;
    if (shader[4] == '1')
        return TRW_BLEND_MASK;
    return shader[4] == '2' || shader[4] == '3' ? TRW_BLEND_ALPHA : TRW_BLEND_OPAQUE;
}

static const char *extras_of(trw_task *task, const trw_wmb_material *material)
{
    trw_buffer json = {.task = task};
    trw_json_open_object(&json, NULL);
    trw_json_text(&json, "shader", material->shader);
    trw_json_floats(&json, "parameters", material->parameters.items, material->parameters.count);
    trw_json_open_array(&json, "textures");
    for (size_t i = 0; i < material->bindings.count; i++) {
        const trw_wmb_binding *binding = &material->bindings.items[i];
        trw_json_open_object(&json, NULL);
        trw_json_integer(&json, "slot", binding->slot);
        trw_json_text(&json, "id", trw_format_text(task, "%08" PRIx32, binding->texture_id));
        trw_json_close_object(&json);
    }
    trw_json_close_array(&json);
    trw_json_close_object(&json);
    return trw_buffer_text(&json);
}

static uint32_t add_material(trw_stage *stage, const trw_actor *actor, size_t index)
{
    trw_task *task = stage->task;
    const trw_wmb_material *stored = &actor->wmb->materials.items[index];
    const char *extras = extras_of(task, stored);
    size_t next = stage->model->materials.count;
    size_t known = trw_map_add(task, &stage->materials, trw_hash(extras, strlen(extras)), next);
    if (known != next)
        return (uint32_t)known;
    const char *name = trw_format_text(task, "material%zu_%s", next, stored->shader);
    trw_material *material = trw_model_add_material(task, stage->model, name);
    if (!material)
        return TRW_NONE;
    material->extras = extras;
    material->blend = blend_of(stored->shader);
    return (uint32_t)next;
}

// ---- Meshes ----

static bool add_draw(trw_stage *stage, trw_actor *actor, const trw_wmb_draw *draw, trw_mesh *mesh)
{
    trw_task *task = stage->task;
    const trw_wmb *wmb = actor->wmb;
    const trw_wmb_batch *batch = &wmb->batches.items[draw->batch];
    // Draws may share a batch, so the file's size is no bound on their sum.
    stage->vertex_count += TRW_MAX(batch->vertex_count, batch->index_count / 6);
    trw_primitive primitive;
    if (!trw_within_limit(task, TRW_LIMIT_VERTICES, stage->vertex_count) ||
        !trw_wmb_decode_draw(task, wmb, draw, actor->with_skin, &primitive))
        return false;
    if (wmb->materials.count) {
        uint32_t *material = &actor->materials[draw->material];
        if (*material == TRW_NONE)
            *material = add_material(stage, actor, draw->material);
        primitive.material = *material;
    }
    // A vertex's alpha mixes texture layers, but glTF would take it for opacity.
    bool shows_alpha = primitive.material != TRW_NONE &&
                       stage->model->materials.items[primitive.material].blend != TRW_BLEND_OPAQUE;
    for (size_t i = 0; shows_alpha && primitive.colors && i < primitive.vertex_count; i++)
        primitive.colors[i].w = 1;
    return trw_append(task, &mesh->primitives, primitive);
}

bool trw_stage_add(trw_stage *stage, trw_actor *actor)
{
    trw_task *task = stage->task;
    const trw_wmb *wmb = actor->wmb;
    actor->first_mesh = (uint32_t)stage->model->meshes.count;
    actor->parts = trw_wmb_list_parts(task, wmb, actor->scenery_name);
    actor->materials = trw_new(task, uint32_t, wmb->materials.count);
    for (size_t i = 0; actor->materials && i < wmb->materials.count; i++)
        actor->materials[i] = TRW_NONE;
    for (size_t p = 0; p < actor->parts.count && trw_ok(task); p++) {
        const trw_wmb_part *part = &actor->parts.items[p];
        trw_mesh mesh = {.name = part->name};
        for (size_t i = 0; i < part->draws.count && trw_ok(task); i++)
            add_draw(stage, actor, &wmb->lists[part->list].items[part->draws.items[i]], &mesh);
        trw_append(task, &stage->model->meshes, mesh);
    }
    if (!trw_ok(task)) {
        stage->model->meshes.count = actor->first_mesh;
        actor->parts.count = 0;
    }
    return trw_ok(task);
}

void trw_stage_show(trw_stage *stage, const trw_actor *actor, uint32_t parent, uint32_t skin,
                    trw_vec3 translation)
{
    for (uint32_t i = 0; i < actor->parts.count; i++) {
        trw_object *object =
            trw_model_add_object(stage->task, stage->model, actor->parts.items[i].name, parent);
        if (!object)
            return;
        object->mesh = actor->first_mesh + i;
        object->skin = skin;
        object->transform.translation = translation;
    }
}
