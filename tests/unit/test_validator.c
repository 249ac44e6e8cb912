// The gate between formats and writers: what it refuses, and what it mends.

#include "asset/asset.h"
#include "support.h"

#define COPY(task, type, ...) trw_copy(task, (type[]){__VA_ARGS__}, sizeof((type[]){__VA_ARGS__}))

// One triangle on a skeleton of two joints, the second of which turns.
static trw_asset make_model(trw_task *task)
{
    trw_asset asset = {.kind = TROWEL_MODEL};
    trw_model *model = &asset.model;
    trw_mesh mesh = {0};
    trw_append(task, &mesh.primitives,
               (trw_primitive){.vertex_count = 3,
                               .positions = COPY(task, trw_vec3, {0, 0, 0}, {0, 1, 0}, {0, 0, 1}),
                               .normals = trw_new(task, trw_vec3, 3),
                               .colors = trw_new(task, trw_vec4, 3),
                               .influences = trw_new(task, trw_influences, 3),
                               .index_count = 3,
                               .indices = COPY(task, uint32_t, 0, 1, 2)});
    trw_append(task, &model->meshes, mesh);
    trw_model_add_material(task, model, "skin");
    trw_model_add_object(task, model, "hip", TRW_NONE);
    trw_model_add_object(task, model, "knee", 0);
    trw_object *body = trw_model_add_object(task, model, "body", TRW_NONE);
    body->mesh = body->skin = 0;
    trw_append(task, &model->skins,
               (trw_skin){2, COPY(task, uint32_t, 0, 1), trw_new(task, trw_matrix, 2)});
    trw_animation kick = {0};
    trw_append(task, &kick.channels,
               (trw_channel){1, TRW_ROTATION, false, 2, COPY(task, float, 0, 1),
                             COPY(task, float, 0, 0, 0, 0, 0, 3, 0, 4)});
    trw_append(task, &model->animations, kick);
    return asset;
}

static trw_primitive *triangle_of(const trw_asset *asset)
{
    return asset->model.meshes.items->primitives.items;
}

static void numbers_that_gltf_forbids_are_mended(void **state)
{
    trw_asset asset = make_model(*state);
    trw_primitive *triangle = triangle_of(&asset);
    triangle->positions[0].x = NAN;
    triangle->normals[1].z = -8;
    triangle->colors[0] = (trw_vec4){2, -1, NAN, 0.5F};
    triangle->influences[0] = (trw_influences){{1, 9, 1, 0}, {100, 0, 50, 50}};
    assert_true(trw_asset_validate(*state, &asset));

    assert_true(triangle->positions[0].x == 0);
    assert_true(trw_same_point(triangle->normals[0], (trw_vec3){1, 0, 0})); // the face's
    assert_true(trw_same_point(triangle->normals[1], (trw_vec3){0, 0, -1}));
    assert_memory_equal(triangle->colors, ((float[]){1, 0, 0, 0.5F}), sizeof(trw_vec4));
    assert_memory_equal(triangle->influences[0].joints, ((uint16_t[]){1, 0, 0, 0}), 8);
    assert_memory_equal(triangle->influences[0].weights, ((float[]){0.75F, 0.25F, 0, 0}), 16);
    assert_true(triangle->influences[1].weights[0] == 1);
    const float *keys = asset.model.animations.items->channels.items->values;
    assert_true(keys[3] == 1 && fabsf(keys[5] - 0.6F) < 1e-6F && fabsf(keys[7] - 0.8F) < 1e-6F);
}

#define assert_refused(change, words)                                                              \
    do {                                                                                           \
        trw_asset asset = make_model(*state);                                                      \
        change;                                                                                    \
        assert_false(trw_asset_validate(*state, &asset));                                          \
        assert_failure(*state, TROWEL_BROKEN, words);                                              \
    } while (false)

static void indices_that_lead_nowhere_are_refused(void **state)
{
    assert_refused(triangle_of(&asset)->indices[2] = 3, "part 0: index 3 is past its 3 vertices");
    assert_refused(triangle_of(&asset)->index_count = 2, "not whole triangles");
    assert_refused(triangle_of(&asset)->material = 1, "material 1 does not exist");
    assert_refused(triangle_of(&asset)->influences[2].joints[0] = 2, "not bound to the joints");
    assert_refused(asset.model.materials.items->normal_texture = 0, "textures does not exist");
    assert_refused(asset.model.objects.items[0].parent = 1, "object 0: its parent");
    assert_refused(asset.model.skins.items->joints[1] = 0, "repeated");
    assert_refused(asset.model.skins.items->joints[1] = 2, "another skeleton");
    assert_refused(asset.model.animations.items->channels.items->object = 3, "object is missing");
    assert_refused((asset.model.animations.items->channels.items->times = (float[]){1, 1}),
                   "times do not rise");
}

static void a_pixel_past_the_palette_is_refused(void **state)
{
    trw_asset asset = {.kind = TROWEL_PICTURE};
    assert_true(trw_picture_make_indexed(*state, &asset.picture, 2, 2, 16, 1));
    asset.picture.indices[3] = 16;
    assert_false(trw_asset_validate(*state, &asset));
    assert_failure(*state, TROWEL_BROKEN, "index 16 is past the palette's 16 colours");
}

static void the_limit_on_vertices_names_its_option(void **state)
{
    trw_task *task = *state;
    trowel_options options = {.limits = trw_limits_or_defaults((trowel_limits){.vertices = 2})};
    task->options = &options;
    trw_asset asset = make_model(task);
    assert_false(trw_asset_validate(task, &asset));
    assert_failure(task, TROWEL_OVER_LIMIT, "--max-vertices");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        task_test(numbers_that_gltf_forbids_are_mended),
        task_test(indices_that_lead_nowhere_are_refused),
        task_test(a_pixel_past_the_palette_is_refused),
        task_test(the_limit_on_vertices_names_its_option),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
