// A mole in a hard hat: a skin, a face with two shapes, two rigid parts and two animations.

#include "art.h"
#include "twinsanity/chunk_builder.h"

enum { HIPS, CHEST, HEAD, RIGHT_ARM, LEFT_ARM, RIGHT_LEG, LEFT_LEG, FACE };
enum { BLINK, SNIFF };
enum { OGI = 0x40, FIRST_ANIMATION = 0x10 };

static const twin_joint joints[] = {
    {0xFF, {0, 0.4F, 0}},       {HIPS, {0, 0.8F, 0}},      {CHEST, {0, 1.15F, 0}},
    {CHEST, {-0.3F, 0.98F, 0}}, {CHEST, {0.3F, 0.98F, 0}}, {HIPS, {-0.2F, 0.35F, 0}},
    {HIPS, {0.2F, 0.35F, 0}},
};

// clang-format off
#define FUR    {128, 104, 112, 255}
#define BELLY  {236, 208, 176, 255}
#define PINK   {255, 160, 152, 255}
#define WHITE  {255, 255, 255, 255}
#define BLACK  {24, 20, 28, 255}
#define YELLOW {255, 200, 40, 255}
#define STEEL  {200, 212, 228, 255}
#define ARM(s, joint)                                                                              \
    {0, FUR, {(s) * 0.22F, 1.02F, 0}, {(s) * 0.72F, 0.8F, 0.08F}, 0.12F, 3, 0.2F, 0, .joints = {CHEST, joint}}, \
    {0, PINK, {(s) * 0.62F, 0.84F, 0.07F}, {(s) * 0.92F, 0.72F, 0.12F}, 0.14F, 2, 0, 0.4F, .joints = {joint, joint}}
#define LEG(s, joint)                                                                              \
    {0, FUR, {(s) * 0.2F, 0.5F, 0}, {(s) * 0.22F, 0.03F, 0}, 0.17F, 3, 0.3F, 0, .joints = {HIPS, joint}}, \
    {0, PINK, {(s) * 0.22F, 0.07F, -0.1F}, {(s) * 0.28F, 0.07F, 0.36F}, 0.14F, 2.4F, 0, 0.5F, .joints = {joint, joint}}
#define EYE(s)                                                                                     \
    {0, BLACK, {(s) * 0.13F, 1.46F, 0.285F}, {(s) * 0.13F, 1.35F, 0.31F}, 0.04F, 2, 0, 0, .joints = {HEAD, HEAD}}

static const shape body[] = {
    {0, FUR, {0, 0.2F, 0}, {0, 1.25F, 0}, 0.52F, 2.4F, 0.32F, 0.12F, .joints = {HIPS, CHEST}},
    {0, BELLY, {0, 0.32F, 0.2F}, {0, 1.05F, 0.17F}, 0.34F, 2, 0.25F, 0.15F, .joints = {HIPS, CHEST}},
    ARM(-1, RIGHT_ARM), ARM(1, LEFT_ARM), LEG(-1, RIGHT_LEG), LEG(1, LEFT_LEG),
    {0, PINK, {0, 0.4F, -0.3F}, {0, 0.45F, -0.75F}, 0.06F, 4, 0.7F, 0, .joints = {HIPS, HIPS}},
};

static const shape face[] = {
    EYE(-1), EYE(1),
    {0, FUR, {0, 1.64F, 0}, {0, 1.04F, 0}, 0.34F, 2, 0, 0, .joints = {HEAD, HEAD}},
    {0, BELLY, {0, 1.26F, 0.08F}, {0, 1.3F, 0.56F}, 0.23F, 2.4F, 0.55F, 0.2F, .joints = {HEAD, HEAD}},
    {0, PINK, {0, 1.39F, 0.56F}, {0, 1.25F, 0.56F}, 0.085F, 2, 0, 0, .joints = {HEAD, HEAD}},
    {0, WHITE, {0, 1.23F, 0.42F}, {0, 1.1F, 0.43F}, 0.05F, 8, 0, 0.7F, .joints = {HEAD, HEAD}},
};

// Each in its joint's space.
static const shape hat[] = {
    {0, YELLOW, {0, 0.64F, -0.01F}, {0, 0.26F, -0.01F}, 0.29F, 2.3F, 0, 0, .joints = {0}},
    {0, YELLOW, {0, 0.41F, 0.04F}, {0, 0.36F, 0.035F}, 0.37F, 3, 0, 0, .joints = {0}},
    {0, WHITE, {0, 0.51F, 0.2F}, {0, 0.52F, 0.34F}, 0.075F, 6, 0, 0, .joints = {0}},
};

static const shape tool[] = {
    {0, {200, 80, 48, 255}, {-0.5F, -0.38F, 0.17F}, {-0.54F, 0.04F, 0.2F}, 0.04F, 8, 0, 0, .joints = {0}},
    {0, STEEL, {-0.54F, 0, 0.2F}, {-0.58F, 0.5F, 0.23F}, 0.2F, 2.5F, 0.85F, 0.88F, .joints = {0}},
};
// clang-format on

static float fur_shade(float x, float y)
{
    return art_noise(16 * x, 4 * y, 4, 31);
}

static void add_shapes(chunk_builder *work, const shape *shapes, size_t count, uint32_t material)
{
    for (size_t i = 0; i < (work->is_tiny ? 1 : count); i++) {
        shape form = shapes[i];
        form.material = material;
        chunk_add_limb(work, form, form.radius > 0.2F ? 14 : 8);
    }
}

static void add_expressions(const twin_sheet *sheet, bool is_eye)
{
    for (size_t i = 0; i < sheet->rows * sheet->columns; i++) {
        twin_vertex *vertex = &sheet->vertices[i];
        if (is_eye)
            vertex->offsets[BLINK].y = 0.85F * (1.39F - vertex->position.y);
        vertex->offsets[SNIFF].y = 0.25F * fmaxf(vertex->position.z - 0.36F, 0);
    }
}

static twin_pose wave(unsigned joint, float phase)
{
    switch (joint) {
    case CHEST:
        return (twin_pose){.angles = {0, 0, 0.08F * sinf(phase)}};
    case HEAD:
        return (twin_pose){.angles = {-0.1F, 0.2F * sinf(phase), 0.12F * sinf(phase)}};
    case LEFT_ARM:
        return (twin_pose){.angles = {0, 0, 1.05F + 0.35F * sinf(3 * phase)}};
    case FACE:
        return (twin_pose){
            .position = {fmaxf(12 * sinf(phase + 3.5F) - 11, 0), 0.5F - 0.5F * cosf(4 * phase), 0}};
    default:
        return (twin_pose){0};
    }
}

static twin_pose waddle(unsigned joint, float phase)
{
    float swing = sinf(phase) * (joint == RIGHT_ARM || joint == RIGHT_LEG ? 1.0F : -1.0F);
    switch (joint) {
    case HIPS:
        return (twin_pose){{0, 0.05F * fabsf(swing), 0}, .angles = {0.08F, 0, 0.1F * cosf(phase)}};
    case RIGHT_ARM:
    case LEFT_ARM:
        return (twin_pose){.angles = {0, 0.5F * sinf(phase), 0}};
    case RIGHT_LEG:
    case LEFT_LEG:
        return (twin_pose){.angles = {0.7F * swing, 0, 0}};
    default:
        return (twin_pose){0};
    }
}

void add_mole(chunk_builder *work)
{
    trw_task *task = work->task;
    paint strands = {64, 64, {{170, 160, 165, 255}, {240, 236, 236, 255}, WHITE}, fur_shade};
    uint32_t fur =
        chunk_add_material(work, (twin_material){"fur", .shader = TWIN_SKINNED}, strands);
    uint32_t gear =
        chunk_add_material(work, (twin_material){"gear", TWIN_LIT, .is_glossy = true}, (paint){0});
    uint32_t rigid_models[2];
    twin_rig rig = {joints,
                    TRW_COUNT(joints),
                    (const uint8_t[]){HEAD, RIGHT_ARM},
                    rigid_models,
                    2,
                    .box = {{-1.1F, -0.1F, -0.8F}, {1.1F, 1.9F, 0.8F}}};
    add_shapes(work, body, TRW_COUNT(body), fur);
    rig.skin = studio_take(work, TWIN_SKIN).id;
    add_shapes(work, face, TRW_COUNT(face), fur);
    for (size_t i = 0; i < work->sheets.count; i++)
        add_expressions(&work->sheets.items[i], i < 2);
    rig.blend_skin = studio_take(work, TWIN_BLEND_SKIN).id;
    add_shapes(work, hat, TRW_COUNT(hat), gear);
    rigid_models[0] = studio_take(work, TWIN_PROP).id;
    add_shapes(work, tool, TRW_COUNT(tool), gear);
    rigid_models[1] = studio_take(work, TWIN_PROP).id;

    trw_bytes waving = twin_animation(task, &rig, work->is_tiny ? 3 : 51, wave);
    trw_bytes walking = twin_animation(task, &rig, work->is_tiny ? 2 : 21, waddle);
    trw_append(task, &work->animations, (twin_entry){FIRST_ANIMATION, waving});
    trw_append(task, &work->animations, (twin_entry){FIRST_ANIMATION + 1, walking});
    trw_append(task, &work->ogis, (twin_entry){OGI, twin_ogi(task, &rig)});
    trw_bytes object = twin_object(task, work->edition, "|cove|act_MOLE", OGI, FIRST_ANIMATION, 2);
    trw_append(task, &work->objects, (twin_entry){MOLE, object});
}
