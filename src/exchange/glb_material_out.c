#include "exchange/glb_material_out.h"

#include "exchange/glb_json.h"

enum { GL_NEAREST = 9728 };

// What glTF calls a texture: an image, and a way to sample it.
typedef struct sampled_image {
    uint32_t image;
    trw_sampler sampler;
    uint32_t next; // with the same image, or 0
} sampled_image;

typedef struct writer {
    trw_buffer *json;
    const trw_model *model;
    uint32_t *images;                 // for each of the model's textures, or TRW_NONE
    TRW_LIST(sampled_image) textures; // each image's first has the image's own index
    bool *is_shown;                   // for each image
} writer;

static bool is_same_sampler(trw_sampler a, trw_sampler b)
{
    return a.wrap_u == b.wrap_u && a.wrap_v == b.wrap_v && a.is_nearest == b.is_nearest;
}

static void put_images(writer *out, trw_glb_data *data)
{
    trw_buffer *json = out->json;
    size_t list = trw_glb_open_list(json, "images");
    for (size_t i = 0; i < out->model->textures.count; i++) {
        const trw_texture *texture = &out->model->textures.items[i];
        out->images[i] = TRW_NONE;
        if (!texture->png.size ||
            !trw_append(json->task, &out->textures,
                        (sampled_image){.image = (uint32_t)out->textures.count}))
            continue;
        out->images[i] = trw_last(out->textures);
        trw_glb_open_named(json, texture->name, NULL);
        trw_json_text(json, "mimeType", "image/png");
        trw_json_integer(json, "bufferView", trw_glb_add_view(data, texture->png));
        trw_json_close_object(json);
    }
    trw_glb_close_list(json, list);
}

static uint32_t texture_for(writer *out, uint32_t image, trw_sampler sampler)
{
    if (!out->is_shown[image])
        out->textures.items[image].sampler = sampler;
    out->is_shown[image] = true;
    uint32_t at = image;
    while (!is_same_sampler(out->textures.items[at].sampler, sampler)) {
        if (!out->textures.items[at].next) {
            if (!trw_append(out->json->task, &out->textures, (sampled_image){image, sampler, 0}))
                break;
            out->textures.items[at].next = trw_last(out->textures);
        }
        at = out->textures.items[at].next;
    }
    return at;
}

static void put_texture_use(writer *out, const char *key, uint32_t texture, trw_sampler sampler,
                            unsigned uv_set)
{
    if (texture == TRW_NONE || out->images[texture] == TRW_NONE)
        return;
    trw_json_open_object(out->json, key);
    trw_json_integer(out->json, "index", texture_for(out, out->images[texture], sampler));
    if (uv_set)
        trw_json_integer(out->json, "texCoord", uv_set);
    trw_json_close_object(out->json);
}

static void put_material(writer *out, const trw_material *material)
{
    trw_buffer *json = out->json;
    trw_vec4 color = material->color;
    trw_glb_open_named(json, material->name, material->extras);
    trw_json_open_object(json, "pbrMetallicRoughness");
    trw_json_floats(json, "baseColorFactor", (float[]){color.x, color.y, color.z, color.w}, 4);
    put_texture_use(out, "baseColorTexture", material->color_texture, material->sampler, 0);
    trw_json_float(json, "metallicFactor", 0);
    trw_json_float(json, "roughnessFactor", 0.75F);
    trw_json_close_object(json);
    put_texture_use(out, "normalTexture", material->normal_texture, (trw_sampler){0}, 0);
    put_texture_use(out, "occlusionTexture", material->occlusion_texture, (trw_sampler){0}, 1);
    if (material->blend != TRW_BLEND_OPAQUE)
        trw_json_text(json, "alphaMode", material->blend == TRW_BLEND_MASK ? "MASK" : "BLEND");
    if (material->blend == TRW_BLEND_MASK)
        trw_json_float(json, "alphaCutoff", material->alpha_cutoff);
    if (material->is_double_sided)
        trw_json_bool(json, "doubleSided", true);
    if (material->is_unlit)
        trw_json_raw(json, "extensions", "{\"KHR_materials_unlit\":{}}");
    trw_json_close_object(json);
}

static void put_materials(writer *out)
{
    bool any_is_unlit = false;
    size_t list = trw_glb_open_list(out->json, "materials");
    for (size_t i = 0; i < out->model->materials.count; i++) {
        put_material(out, &out->model->materials.items[i]);
        any_is_unlit |= out->model->materials.items[i].is_unlit;
    }
    trw_glb_close_list(out->json, list);
    if (any_is_unlit)
        trw_json_raw(out->json, "extensionsUsed", "[\"KHR_materials_unlit\"]");
}

static void put_sampler(trw_buffer *json, trw_sampler sampler)
{
    static const uint32_t wraps[] = {TRW_GL_REPEAT, TRW_GL_MIRROR, TRW_GL_CLAMP};
    trw_json_open_object(json, NULL);
    trw_json_integer(json, "wrapS", wraps[sampler.wrap_u]);
    trw_json_integer(json, "wrapT", wraps[sampler.wrap_v]);
    if (sampler.is_nearest) {
        trw_json_integer(json, "magFilter", GL_NEAREST);
        trw_json_integer(json, "minFilter", GL_NEAREST);
    }
    trw_json_close_object(json);
}

static void put_textures(const writer *out)
{
    trw_buffer *json = out->json;
    TRW_LIST(trw_sampler) samplers = {0};
    size_t list = trw_glb_open_list(json, "textures");
    for (size_t i = 0; i < out->textures.count; i++) {
        sampled_image texture = out->textures.items[i];
        trw_json_open_object(json, NULL);
        trw_json_integer(json, "source", texture.image);
        if (!is_same_sampler(texture.sampler, (trw_sampler){0})) {
            size_t at = 0;
            while (at < samplers.count && !is_same_sampler(samplers.items[at], texture.sampler))
                at++;
            if (at == samplers.count)
                trw_append(json->task, &samplers, texture.sampler);
            trw_json_integer(json, "sampler", at);
        }
        trw_json_close_object(json);
    }
    trw_glb_close_list(json, list);

    list = trw_glb_open_list(json, "samplers");
    for (size_t i = 0; i < samplers.count; i++)
        put_sampler(json, samplers.items[i]);
    trw_glb_close_list(json, list);
}

void trw_glb_put_materials(trw_buffer *json, trw_glb_data *data, const trw_model *model)
{
    writer out = {json, model, trw_new(json->task, uint32_t, model->textures.count),
                  .is_shown = trw_new(json->task, bool, model->textures.count)};
    if (!out.images || !out.is_shown ||
        !trw_reserve(json->task, &out.textures, model->textures.count) || !out.textures.items)
        return;
    put_images(&out, data);
    put_materials(&out);
    put_textures(&out);
}
