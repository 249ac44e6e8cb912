#include "exchange/glb_material_in.h"

#include <string.h>

#include "base/buffer.h"
#include "exchange/glb_json.h"

// ---- Textures ----

static trw_bytes read_image(const trw_glb_file *file, const cJSON *image)
{
    const char *uri = trw_json_get_text(image, "uri");
    const trw_source *source =
        uri ? trw_glb_open_uri(file, uri) : trw_glb_view(file, trw_json_get(image, "bufferView"));
    const uint8_t *data = source ? trw_source_load(file->task, source, 0, source->size) : NULL;
    return (trw_bytes){data, data ? (size_t)source->size : 0};
}

static void read_textures(const trw_glb_file *file, const trw_glb_list *textures, trw_model *model)
{
    trw_task *task = file->task;
    trw_glb_list images = trw_glb_list_of(task, file->json, "images");
    trw_bytes *loaded = trw_new(task, trw_bytes, images.count);
    trw_buffer in_webp = {.task = task};
    for (size_t i = 0; loaded && i < textures->count; i++) {
        const cJSON *json = textures->items[i];
        const cJSON *webp = trw_json_get(trw_glb_extension(json, "EXT_texture_webp"), "source");
        const cJSON *plain = trw_json_get(json, "source");
        uint32_t image = trw_glb_index(task, plain ? plain : webp, &images);
        trw_texture texture = {.name = image == TRW_NONE ? "" : trw_glb_name(images.items[image])};
        if (!plain && webp) {
            trw_put_format(&in_webp, "%s\"%s\"", in_webp.size ? ", " : "", texture.name);
        } else if (image != TRW_NONE) {
            if (!loaded[image].data)
                loaded[image] = read_image(file, images.items[image]);
            texture.png = loaded[image];
        }
        trw_append(task, &model->textures, texture);
    }
    if (in_webp.size)
        trw_set_failure(task, TROWEL_UNSUPPORTED,
                        "export it with Images set to Automatic, since these are WebP: %s",
                        trw_buffer_text(&in_webp));
}

// ---- UVs ----

static const cJSON *color_use(const cJSON *material)
{
    return trw_json_get(trw_json_get(material, "pbrMetallicRoughness"), "baseColorTexture");
}

static trw_uv_mapping mapping_of(trw_task *task, const cJSON *use)
{
    const cJSON *transform = trw_glb_extension(use, "KHR_texture_transform");
    trw_vec2 offset = {0, 0};
    trw_vec2 scale = {1, 1};
    float angle = 0;
    trw_glb_read_floats(task, transform, "offset", &offset, 2);
    trw_glb_read_floats(task, transform, "scale", &scale, 2);
    trw_glb_read_floats(task, transform, "rotation", &angle, 1);
    float sine = (float)sin((double)angle);
    float cosine = (float)cos((double)angle);
    return (trw_uv_mapping){
        trw_glb_number(task, transform, "texCoord", trw_glb_number(task, use, "texCoord", 0)),
        {{cosine * scale.x, sine * scale.y, offset.x},
         {-sine * scale.x, cosine * scale.y, offset.y}}};
}

trw_uv_mapping trw_glb_uv_mapping(trw_task *task, const cJSON *material, uint32_t set)
{
    const cJSON *use = set ? trw_json_get(material, "occlusionTexture") : color_use(material);
    if (!use && set == 0)
        use = trw_json_get(material, "normalTexture");
    return use ? mapping_of(task, use) : (trw_uv_mapping){set, {{1, 0, 0}, {0, 1, 0}}};
}

// ---- Settings that Trowel never writes ----

static bool differs(const cJSON *object, const char *key, double usual, double if_absent)
{
    const cJSON *value = trw_json_get(object, key);
    return !(fabs((value ? cJSON_GetNumberValue(value) : if_absent) - usual) < 1e-3);
}

static bool has_own_normal_mapping(trw_task *task, const cJSON *material)
{
    const cJSON *use = trw_json_get(material, "normalTexture");
    trw_uv_mapping own = mapping_of(task, use);
    trw_uv_mapping shared = trw_glb_uv_mapping(task, material, 0);
    return use && (own.set != shared.set || !trw_same_point(own.rows[0], shared.rows[0]) ||
                   !trw_same_point(own.rows[1], shared.rows[1]));
}

static const char *find_other_setting(trw_task *task, const cJSON *json, bool is_unlit)
{
    const cJSON *pbr = trw_json_get(json, "pbrMetallicRoughness");
    const cJSON *extensions = trw_json_get(json, "extensions");
    trw_vec3 emission = {0};
    trw_glb_read_floats(task, json, "emissiveFactor", &emission, 3);
    if (trw_length(emission) > 0)
        return "emission";
    if (!is_unlit && pbr &&
        (differs(pbr, "metallicFactor", 0, 1) || differs(pbr, "roughnessFactor", 0.75, 1) ||
         trw_json_get(pbr, "metallicRoughnessTexture")))
        return "metallic or roughness";
    if (differs(trw_json_get(json, "normalTexture"), "scale", 1, 1) ||
        differs(trw_json_get(json, "occlusionTexture"), "strength", 1, 1))
        return "texture strength";
    if (has_own_normal_mapping(task, json))
        return "UV mapping, unlike that of its normal map";
    for (const cJSON *each = extensions ? extensions->child : NULL; each; each = each->next) {
        if (each->child && each->string)
            return trw_format_text(task, "setting (%s)", each->string);
    }
    return NULL;
}

// ---- Materials ----

typedef struct reader {
    trw_task *task;
    trw_glb_list textures, samplers;
} reader;

static trw_wrap wrap_of(const reader *in, const cJSON *sampler, const char *key)
{
    uint32_t mode = trw_glb_number(in->task, sampler, key, TRW_GL_REPEAT);
    return mode == TRW_GL_REPEAT   ? TRW_WRAP_REPEAT
           : mode == TRW_GL_MIRROR ? TRW_WRAP_MIRROR
                                   : TRW_WRAP_CLAMP;
}

// Any texture that does not repeat gives the material its sampler.
static uint32_t texture_in(const reader *in, const cJSON *use, trw_material *material)
{
    uint32_t texture = trw_glb_index(in->task, trw_json_get(use, "index"), &in->textures);
    const cJSON *json = texture == TRW_NONE ? NULL : in->textures.items[texture];
    uint32_t index = trw_glb_index(in->task, trw_json_get(json, "sampler"), &in->samplers);
    const cJSON *sampler = index == TRW_NONE ? NULL : in->samplers.items[index];
    trw_sampler own = {wrap_of(in, sampler, "wrapS"), .wrap_v = wrap_of(in, sampler, "wrapT")};
    if (own.wrap_u != TRW_WRAP_REPEAT || own.wrap_v != TRW_WRAP_REPEAT)
        material->sampler = own;
    return texture;
}

static void read_material(const reader *in, const cJSON *json, trw_material *material)
{
    const char *mode = trw_json_get_text(json, "alphaMode");
    if (mode && strcmp(mode, "OPAQUE") != 0)
        material->blend = strcmp(mode, "MASK") == 0 ? TRW_BLEND_MASK : TRW_BLEND_ALPHA;
    trw_glb_read_floats(in->task, json, "alphaCutoff", &material->alpha_cutoff, 1);
    trw_glb_read_floats(in->task, trw_json_get(json, "pbrMetallicRoughness"), "baseColorFactor",
                        &material->color, 4);
    material->extras = trw_glb_extras(in->task, json);
    material->is_double_sided = cJSON_IsTrue(trw_json_get(json, "doubleSided"));
    material->is_unlit = trw_glb_extension(json, "KHR_materials_unlit") != NULL;
    material->other_setting = find_other_setting(in->task, json, material->is_unlit);
    material->color_texture = texture_in(in, color_use(json), material);
    material->normal_texture = texture_in(in, trw_json_get(json, "normalTexture"), material);
    material->occlusion_texture = texture_in(in, trw_json_get(json, "occlusionTexture"), material);
}

void trw_glb_read_materials(const trw_glb_file *file, trw_model *model)
{
    trw_task *task = file->task;
    reader in = {task, trw_glb_list_of(task, file->json, "textures"),
                 trw_glb_list_of(task, file->json, "samplers")};
    read_textures(file, &in.textures, model);
    trw_glb_list materials = trw_glb_list_of(task, file->json, "materials");
    for (size_t i = 0; i < materials.count; i++) {
        trw_material *material =
            trw_model_add_material(task, model, trw_glb_name(materials.items[i]));
        if (material)
            read_material(&in, materials.items[i], material);
    }
}
