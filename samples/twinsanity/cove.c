// A small island with palms, a pier, a sign, and a boat that sails round it.

#include "art.h"
#include "twinsanity/chunk_builder.h"

// clang-format off
#define WHITE {255, 255, 255, 255}
// clang-format on
#define REACH 15.0F

typedef struct materials {
    uint32_t ground, wood, leaf, sign, sea, sky;
} materials;

typedef TRW_LIST(twin_placement) placement_list;

// ---- Textures ----

static float grain_shade(float x, float y)
{
    return art_noise(8 * x, 8 * y, 8, 5);
}

static float plank_shade(float x, float y)
{
    float plank = floorf(4 * y);
    return 4 * y - plank < 0.1F ? 0 : 0.15F + 0.8F * art_noise(2 * x + plank, 24 * y, 24, 11);
}

static float leaf_shade(float x, float y)
{
    float out = fabsf(2 * x - 1);
    float notch = fmodf(9 * y - 1.5F * out + 9, 1) < 0.3F ? 0.55F : 1;
    return out > notch * sqrtf(sinf(TRW_PI * y)) ? 0 : 1 - 0.48F * out;
}

static float sign_shade(float x, float y)
{
    static const char *const rows[] = {
        "##### ####   ###  #   # ##### #    ", "  #   #   # #   # #   # #     #    ",
        "  #   ####  #   # # # # ####  #    ", "  #   #  #  #   # ## ## #     #    ",
        "  #   #   #  ###  #   # ##### #####",
    };
    float column = (128 * x - 12) / 3;
    float row = (32 * y - 6) / 4;
    if (column >= 0 && column < 35 && row >= 0 && row < 5 && rows[(int)row][(int)column] == '#')
        return 1;
    return fabsf(x - 0.5F) > 0.485F || fabsf(y - 0.5F) > 0.44F
               ? 0
               : 0.5F * art_noise(3 * x, 9 * y, 9, 2);
}

static float ripple_shade(float x, float y)
{
    return 0.9F - 5 * fabsf(art_noise(4 * x, 4 * y, 4, 23) - 0.5F);
}

static float cloud_shade(float x, float y)
{
    return 0.6F * y + 2.2F * y * fmaxf(art_noise(4 * x, 7 * y, 4, 8) - 0.5F, 0);
}

static materials add_materials(chunk_builder *work)
{
    // clang-format off
    static const paint paints[] = {
        {64, 64, {{190, 190, 190, 255}, {240, 240, 240, 255}, WHITE}, grain_shade},
        {64, 64, {{84, 52, 32, 255}, {176, 124, 76, 255}, {228, 184, 124, 255}}, plank_shade},
        {32, 64, {{40, 120, 48, 0}, {40, 132, 56, 255}, {140, 208, 72, 255}}, leaf_shade},
        {128, 32, {{96, 40, 24, 255}, {200, 88, 48, 255}, {255, 244, 208, 255}}, sign_shade},
        {64, 64, {{48, 168, 216, 255}, {72, 196, 228, 255}, {168, 236, 248, 255}}, ripple_shade},
        {64, 64, {{64, 136, 232, 255}, {168, 216, 252, 255}, WHITE}, cloud_shade},
    };
    static const twin_material kinds[] = {
        {"ground", .shader = TWIN_UNLIT}, {"wood", .shader = TWIN_UNLIT},
        {"leaf", TWIN_UNLIT, .alpha = TWIN_CUT_OUT}, {"sign", .shader = TWIN_UNLIT},
        {"sea", TWIN_WAVY, .alpha = TWIN_BLENDED}, {"sky", .shader = TWIN_SKY},
    };
    // clang-format on
    uint32_t ids[TRW_COUNT(kinds)];
    for (size_t i = 0; i < TRW_COUNT(kinds); i++)
        ids[i] = chunk_add_material(work, kinds[i], paints[i]);
    return (materials){ids[0], ids[1], ids[2], ids[3], ids[4], ids[5]};
}

// ---- Shapes ----

static float height_at(float x, float z)
{
    float out = hypotf(x, 1.15F * z) + 5 * art_noise(0.14F * x + 9, 0.14F * z + 9, 64, 4) - 2.5F;
    float hill = 2.4F * expf(-((x + 2) * (x + 2) + (z + 3) * (z + 3)) / 9);
    return hill - 0.3F - 1.1F * tanhf((out - 9) / 3);
}

static trw_vec3 on_ground(float x, float z)
{
    return (trw_vec3){x, height_at(x, z), z};
}

static twin_vertex disc_at(float u, float radius)
{
    float angle = u == 1 ? 0 : 2 * TRW_PI * u;
    trw_vec3 at = {radius * sinf(angle), 0, radius * cosf(angle)};
    return (twin_vertex){at, .uv = {at.x / 4, at.z / 4}, .color = WHITE};
}

static twin_vertex ground_at(const shape *form, float u, float v)
{
    (void)form;
    twin_vertex vertex = disc_at(u, REACH * v);
    float height = vertex.position.y = height_at(vertex.position.x, vertex.position.z);
    trw_color sand =
        art_mix((trw_color){255, 232, 168, 255}, (trw_color){24, 88, 160, 255}, -0.8F * height);
    trw_color grass =
        art_mix((trw_color){140, 204, 80, 255}, (trw_color){72, 156, 72, 255}, height / 2 - 0.4F);
    vertex.color = art_mix(sand, grass, 6 * (height - 0.68F));
    return vertex;
}

static twin_vertex sea_at(const shape *form, float u, float v)
{
    (void)form;
    twin_vertex vertex = disc_at(u, 5 + (REACH - 5) * v);
    float depth = -height_at(vertex.position.x, vertex.position.z);
    vertex.color =
        art_mix((trw_color){255, 255, 255, 110}, (trw_color){150, 200, 255, 236}, depth / 1.3F);
    return vertex;
}

static twin_vertex sky_at(const shape *form, float u, float v)
{
    twin_vertex vertex = disc_at(-u, 60 * sinf(TRW_PI / 2 * v));
    vertex.position.y = 60 * cosf(TRW_PI / 2 * v);
    return (twin_vertex){vertex.position, .uv = {3 * u, 0.02F + 0.96F * v}, .color = form->color};
}

static twin_vertex frond_at(const shape *form, float u, float v)
{
    float across = 2 * u - 1;
    trw_vec3 at = trw_add(form->from, trw_scale(form->to, v));
    at = trw_add(at, trw_scale(trw_cross((trw_vec3){0, 0.24F, 0}, form->to), across));
    at.y += 1.9F * v - 2.5F * v * v - 0.22F * across * across;
    return (twin_vertex){at, .uv = {u, v}, .color = WHITE};
}

static twin_placement make_palm(chunk_builder *work, const materials *with, size_t steps)
{
    trw_vec3 top = {0.8F, 3.8F, 0};
    chunk_add_limb(
        work,
        (shape){with->wood, WHITE, {0, -0.3F, 0}, top, 0.24F, 14, 0.5F, .side = {-0.3F, 0, 0}},
        steps);
    for (int i = 0; i < (work->is_tiny ? 1 : 7); i++) {
        float angle = 0.9F * (float)i;
        shape frond = {with->leaf, .from = top,
                       .to = {2.2F * sinf(angle), -0.15F * (float)(i % 3), 2.2F * cosf(angle)}};
        chunk_add_sheet(work, &frond, 3, steps / 2 + 2, frond_at);
    }
    return studio_take(work, TWIN_SCENERY);
}

static twin_placement make_palm_lod(chunk_builder *work, const materials *with)
{
    twin_placement palm = make_palm(work, with, 8);
    trw_buffer lod = {.task = work->task};
    trw_put_u32(&lod, 0x1002);
    trw_put_u8(&lod, 2);
    for (uint32_t i = 0; i < 5; i++)
        trw_put_u32(&lod, i == 0 ? 0 : i == 2 ? 1600 : 40000);
    trw_put_u32(&lod, palm.id);
    trw_put_u32(&lod, make_palm(work, with, 4).id);
    palm.id = chunk_add_item(work, LODS, trw_buffer_bytes(&lod));
    palm.is_lod = true;
    return palm;
}

static twin_placement make_sign(chunk_builder *work, const materials *with)
{
    chunk_add_panel(
        work, (shape){with->sign, WHITE, {-2, 2.5F, 0.16F}, {-2, 1.5F, 0.16F}, .side = {4, 0, 0}});
    chunk_add_box(work, with->wood, (trw_vec3){-2.05F, 1.45F, 0}, (trw_vec3){2.05F, 2.55F, 0.14F});
    for (int side = -1; side <= 1 && !work->is_tiny; side += 2)
        chunk_add_box(work, with->wood, (trw_vec3){1.4F * (float)side - 0.1F, -0.5F, -0.2F},
                      (trw_vec3){1.4F * (float)side + 0.1F, 2.7F, 0});
    return studio_take(work, TWIN_SCENERY);
}

static twin_placement make_pier(chunk_builder *work, const materials *with)
{
    chunk_add_box(work, with->wood, (trw_vec3){-0.8F, 0.42F, -0.8F}, (trw_vec3){0.8F, 0.56F, 0.8F});
    for (int side = -1; side <= 1 && !work->is_tiny; side += 2) {
        float x = 0.8F * (float)side;
        chunk_add_limb(work,
                       (shape){with->wood,
                               WHITE,
                               {x, 0.9F, 0.7F},
                               {x, -1.4F, 0.7F},
                               .radius = 0.11F,
                               .squareness = 20},
                       6);
    }
    return studio_take(work, TWIN_SCENERY);
}

static twin_vertex sail_at(const shape *form, float u, float v)
{
    trw_vec3 at = {0.3F * v * sinf(TRW_PI * u), 2.5F - 1.9F * v, 0.35F - 1.4F * u * v};
    return (twin_vertex){at, .uv = {u, v},
                         .color = v > 0.7F && v < 0.9F ? form->color : (trw_color)WHITE};
}

static twin_placement make_boat(chunk_builder *work, const materials *with)
{
    shape hull = {
        with->ground, {232, 72, 56, 255}, {0, 0.12F, -1.2F}, {0, 0.2F, 1.4F}, .radius = 0.65F, 3,
        0.5F,         .flatness = 0.45F};
    chunk_add_limb(work, hull, 10);
    chunk_add_sheet(work, &hull, 4, 7, sail_at);
    chunk_add_box(work, with->wood, (trw_vec3){-0.04F, 0.2F, 0.33F},
                  (trw_vec3){0.04F, 2.6F, 0.41F});
    return studio_take(work, TWIN_SCENERY);
}

static twin_pose boat_pose(float phase)
{
    float angle = phase - 0.6F;
    return (twin_pose){{13 * sinf(angle), 0.06F * sinf(9 * phase), 13 * cosf(angle)},
                       {0.06F * cosf(9 * phase), angle + TRW_PI / 2, 0},
                       1};
}

// ---- The chunk ----

static void stand(trw_task *task, placement_list *list, twin_placement thing, trw_vec3 at,
                  float turn, float size)
{
    trw_vec4 rotation = trw_quaternion_from_angles((trw_vec3){0, turn, 0});
    thing.matrix = trw_matrix_from((trw_transform){at, rotation, {size, size, size}});
    trw_append(task, list, thing);
}

static placement_list make_scenery(chunk_builder *work, const materials *with)
{
    static const trw_vec2 palms[] = {{-5.2F, 0.8F},  {3.2F, -3.8F}, {5.6F, -1},
                                     {-2.4F, -3.2F}, {-5.6F, -3},   {0.8F, -5.6F}};
    trw_task *task = work->task;
    placement_list list = {0};
    chunk_add_sheet(work, &(shape){.material = with->ground}, 49, 26, ground_at);
    chunk_add_sheet(work, &(shape){.material = with->sea}, 49, 9, sea_at);
    stand(task, &list, studio_take(work, TWIN_SCENERY), (trw_vec3){0}, 0, 1);
    stand(task, &list, make_sign(work, with), on_ground(-1.2F, 1.6F), 0.3F, 1);
    twin_placement pier = make_pier(work, with);
    for (int i = 0; i < 3; i++)
        stand(task, &list, pier, (trw_vec3){3.6F + 0.55F * (float)i, 0, 5.8F + 1.5F * (float)i},
              0.35F, 1);
    twin_placement palm = make_palm_lod(work, with);
    for (size_t i = 0; i < TRW_COUNT(palms); i++)
        stand(task, &list, palm, on_ground(palms[i].x, palms[i].y), 2.4F * (float)i + 3,
              0.85F + 0.15F * (float)(i % 3));
    if (trw_ok(task))
        list.items[list.count - 1].matrix.m[4] = 0.25F; // the last one leans with the wind
    return list;
}

static trw_bytes make_sm2(chunk_builder work, const char *path, const char *neighbour,
                          float distance)
{
    trw_task *task = work.task;
    materials with = add_materials(&work);
    placement_list scenery = make_scenery(&work, &with);
    twin_placement boat = make_boat(&work, &with);
    chunk_add_sheet(&work, &(shape){with.sky, .color = WHITE}, 25, 7, sky_at);
    uint32_t dome = studio_take(&work, TWIN_SCENERY).id;
    trw_buffer sky = {.task = task};
    trw_put_u32(&sky, 0x5000);
    trw_put_u32(&sky, 1);
    trw_put_u32(&sky, dome);
    uint32_t sky_id = chunk_add_item(&work, SKIES, trw_buffer_bytes(&sky));
    static const uint8_t no_links[4];
    const twin_entry root[] = {
        {6, studio_graphics(&work)},
        {0, twin_scenery(task, path, sky_id, scenery.items, scenery.count)},
        {.id = 1},
        {4, twin_moving_scenery(task, boat, work.is_tiny ? 3 : 301, boat_pose)},
        {5, neighbour ? twin_link(task, neighbour, (trw_vec3){distance, 0, 0})
                      : (trw_bytes){no_links, sizeof no_links}},
    };
    return twin_section(task, root, TRW_COUNT(root), false);
}

static trw_bytes make_rm2(chunk_builder work)
{
    trw_task *task = work.task;
    add_mole(&work);
    trw_vec3 stacked = trw_add(on_ground(3.6F, 1.4F), (trw_vec3){0.5F, 0.98F, -0.2F});
    twin_entries instances = {0};
    trw_append(task, &instances,
               (twin_entry){0, twin_instance(task, MOLE, on_ground(1.6F, 4), 0.3F)});
    trw_append(task, &instances,
               (twin_entry){1, twin_instance(task, CRATE, on_ground(3.6F, 1.4F), 0.2F)});
    trw_append(task, &instances,
               (twin_entry){2, twin_instance(task, CRATE, on_ground(4.7F, 1), 0.5F)});
    trw_append(task, &instances, (twin_entry){3, twin_instance(task, CRATE, stacked, 0.8F)});
    const twin_sheet *ground = chunk_add_sheet(&work, &(shape){0}, 17, 9, ground_at);
    return ground ? studio_rm2(&work, &instances, twin_collision(task, ground, 0.4F))
                  : (trw_bytes){0};
}

static char console_letter(const chunk_builder *style)
{
    return style->edition == TWIN_XBOX ? 'x' : '2';
}

void add_cove(chunk_builder style, sample_list *list, const char *path, const char *neighbour,
              float distance)
{
    trw_task *task = style.task;
    add_sample(task, list, trw_format_text(task, "%s.sm%c", path, console_letter(&style)),
               make_sm2(style, path, neighbour, distance));
    add_sample(task, list, trw_format_text(task, "%s.rm%c", path, console_letter(&style)),
               make_rm2(style));
}

// ---- What all chunks share ----

static float crate_shade(float x, float y)
{
    float inset = 0.5F - fmaxf(fabsf(x - 0.5F), fabsf(y - 0.5F));
    float beam = fminf(inset, fabsf(x - y) + 0.04F);
    if (beam < 0.16F)
        return beam > 0.135F ? 0.05F : 0.6F + 0.4F * grain_shade(x, y);
    return 0.7F * plank_shade(x, y);
}

void add_default(chunk_builder style, sample_list *list, const char *folder)
{
    trw_task *task = style.task;
    paint boards = {
        64, 64, {{96, 52, 24, 255}, {208, 136, 56, 255}, {252, 200, 112, 255}}, crate_shade};
    uint32_t wood =
        chunk_add_material(&style, (twin_material){"crate", .shader = TWIN_LIT}, boards);
    chunk_add_box(&style, wood, (trw_vec3){-0.5F, 0, -0.5F}, (trw_vec3){0.5F, 1, 0.5F});
    twin_placement crate = studio_take(&style, TWIN_PROP);
    twin_rig rig = {&(twin_joint){.parent = 0xFF},      1, (const uint8_t[]){0}, &crate.id, 1,
                    .box = {crate.box[0], crate.box[1]}};
    trw_append(task, &style.ogis, (twin_entry){CRATE, twin_ogi(task, &rig)});
    trw_append(
        task, &style.objects,
        (twin_entry){CRATE, twin_object(task, style.edition, "act_CRATE", CRATE, 0xFFFF, 1)});
    add_sample(task, list, trw_format_text(task, "%s/Default.rm%c", folder, console_letter(&style)),
               studio_rm2(&style, &(twin_entries){0}, (trw_bytes){0}));
}
