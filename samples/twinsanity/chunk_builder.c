#include "twinsanity/chunk_builder.h"

#include "art.h"

uint32_t chunk_add_item(chunk_builder *work, int list, trw_bytes bytes)
{
    twin_entries *entries = &work->graphics[list];
    uint32_t id = 0x7D000001 + ((uint32_t)list << 16) + (uint32_t)entries->count;
    trw_append(work->task, entries, (twin_entry){id, bytes});
    return id;
}

static trw_picture painted(trw_task *task, paint texture)
{
    trw_picture picture;
    if (!trw_picture_make_indexed(task, &picture, texture.width, texture.height, 256, 1))
        return (trw_picture){0};
    art_gradient(picture.palettes, 256, texture.stops, TRW_COUNT(texture.stops));
    uint8_t *index = picture.indices;
    for (uint32_t y = 0; y < texture.height; y++) {
        for (uint32_t x = 0; x < texture.width; x++) {
            float shade = texture.shade(((float)x + 0.5F) / (float)texture.width,
                                        ((float)y + 0.5F) / (float)texture.height);
            *index++ = (uint8_t)lroundf(255 * fminf(fmaxf(shade, 0), 1));
        }
    }
    return picture;
}

uint32_t chunk_add_material(chunk_builder *work, twin_material material, paint texture)
{
    const twin_entries *textures = &work->graphics[TEXTURES];
    if (work->is_tiny)
        texture.width = texture.height = 16;
    if (textures->count > 0 && (work->is_tiny || !texture.shade))
        material.texture = textures->items[textures->count - 1].id;
    else
        material.texture = chunk_add_item(
            work, TEXTURES, twin_texture(work->task, work->edition, painted(work->task, texture)));
    return chunk_add_item(work, MATERIALS, twin_material_item(work->task, work->edition, material));
}

// ---- Shapes ----

static trw_vec3 normal_at(const shape *form, float u, float v,
                          twin_vertex (*at)(const shape *form, float u, float v))
{
    const float step = 0.01F;
    v = fminf(fmaxf(v, 2 * step), 1 - 2 * step); // a pole has no direction of its own
    trw_vec3 down = trw_subtract(at(form, u, v + step).position, at(form, u, v - step).position);
    trw_vec3 right = trw_subtract(at(form, u + step, v).position, at(form, u - step, v).position);
    return trw_normalize(trw_cross(down, right), (trw_vec3){0, 1, 0});
}

twin_sheet *chunk_add_sheet(chunk_builder *work, const shape *form, size_t columns, size_t rows,
                            twin_vertex (*at)(const shape *form, float u, float v))
{
    if (work->is_tiny) {
        columns = TRW_MIN(columns, 4);
        rows = TRW_MIN(rows, 3);
    }
    twin_vertex *vertex = trw_new(work->task, twin_vertex, columns * rows);
    if (!vertex ||
        !trw_append(work->task, &work->sheets, (twin_sheet){form->material, columns, rows, vertex}))
        return NULL;
    for (size_t row = 0; row < rows; row++) {
        for (size_t column = 0; column < columns; column++, vertex++) {
            float u = (float)column / (float)(columns - 1);
            float v = (float)row / (float)(rows - 1);
            *vertex = at(form, u, v);
            vertex->normal = normal_at(form, u, v, at);
        }
    }
    return &work->sheets.items[work->sheets.count - 1];
}

static twin_vertex limb_at(const shape *form, float u, float v)
{
    trw_vec3 axis = trw_subtract(form->from, form->to);
    trw_vec3 up = trw_normalize(axis, (trw_vec3){0, 1, 0});
    trw_vec3 right = trw_normalize(trw_cross(up, (trw_vec3){0, 0, 1}), (trw_vec3){1, 0, 0});
    trw_vec3 front = trw_scale(trw_cross(right, up), 1 - form->flatness);
    float along = (1 - cosf(TRW_PI * v)) / 2;
    float girth = powf(1 - powf(fabsf(2 * along - 1), form->squareness), 1 / form->squareness);
    float radius = form->radius * girth * (1 - form->taper * along);
    float angle = 2 * TRW_PI * (u == 1 ? -0.5F : u - 0.5F);
    trw_vec3 middle = trw_add(trw_subtract(form->from, trw_scale(axis, along)),
                              trw_scale(form->side, 4 * along * (1 - along)));
    trw_vec3 outwards = trw_add(trw_scale(right, sinf(angle)), trw_scale(front, cosf(angle)));
    float share = fminf(fmaxf(2.5F * along - 0.75F, 0), 1);
    return (twin_vertex){trw_add(middle, trw_scale(outwards, radius)), .uv = {u, along},
                         .color = form->color,
                         .joints = {form->joints[share == 1], form->joints[1]},
                         .share = form->joints[0] == form->joints[1] || share == 1 ? 0 : share};
}

twin_sheet *chunk_add_limb(chunk_builder *work, shape form, size_t steps)
{
    return chunk_add_sheet(work, &form, steps + 1, steps + 1, limb_at);
}

static twin_vertex panel_at(const shape *form, float u, float v)
{
    trw_vec3 down = trw_scale(trw_subtract(form->to, form->from), v);
    return (twin_vertex){trw_add(trw_add(form->from, down), trw_scale(form->side, u)), .uv = {u, v},
                         .color = form->color};
}

void chunk_add_panel(chunk_builder *work, shape form)
{
    chunk_add_sheet(work, &form, 2, 2, panel_at);
}

void chunk_add_box(chunk_builder *work, uint32_t material, trw_vec3 low, trw_vec3 high)
{
    // The top left, bottom left and top right of each face, as bits for a high X, Y and Z.
    static const uint8_t faces[][3] = {{6, 4, 7}, {7, 5, 3}, {3, 1, 2},
                                       {2, 0, 6}, {2, 6, 3}, {4, 0, 5}};
    for (size_t face = 0; face < (work->is_tiny ? 2 : TRW_COUNT(faces)); face++) {
        trw_vec3 at[3];
        for (size_t i = 0; i < 3; i++)
            at[i] =
                (trw_vec3){(faces[face][i] & 1 ? high : low).x, (faces[face][i] & 2 ? high : low).y,
                           (faces[face][i] & 4 ? high : low).z};
        chunk_add_panel(
            work,
            (shape){
                material, {255, 255, 255, 255}, at[0], at[1], .side = trw_subtract(at[2], at[0])});
    }
}

// ---- Items and files ----

static void shine_on(twin_vertex *vertex)
{
    float light = trw_dot(vertex->normal, (trw_vec3){0.4F, 0.75F, 0.53F});
    trw_color shade = {60, 70, 110, vertex->color.alpha};
    vertex->color = art_mix(vertex->color, shade, 0.36F * (0.75F - light));
}

twin_placement studio_take(chunk_builder *work, twin_geometry kind)
{
    static const int lists[] = {MODELS, MODELS, SKINS, BLEND_SKINS};
    twin_placement taken = {.matrix = trw_matrix_from(TRW_NO_TRANSFORM)};
    for (size_t i = 0; i < work->sheets.count; i++) {
        const twin_sheet *sheet = &work->sheets.items[i];
        for (size_t k = 0; k < sheet->rows * sheet->columns; k++) {
            trw_vec3 at = sheet->vertices[k].position;
            trw_vec3 *box = taken.box;
            box[0] =
                (trw_vec3){fminf(box[0].x, at.x), fminf(box[0].y, at.y), fminf(box[0].z, at.z)};
            box[1] =
                (trw_vec3){fmaxf(box[1].x, at.x), fmaxf(box[1].y, at.y), fmaxf(box[1].z, at.z)};
            if (kind == TWIN_SCENERY)
                shine_on(&sheet->vertices[k]);
        }
    }
    trw_buffer user = {.task = work->task};
    trw_put_u64(&user, kind == TWIN_SCENERY ? 0x104 : 0x101);
    taken.id =
        chunk_add_item(work, lists[kind],
                       twin_geometry_item(work->task, work->edition, kind, &work->sheets, &user));
    work->sheets = (twin_sheets){0};
    if (kind >= TWIN_SKIN)
        return taken;
    trw_patch_u32(&user, 4, (uint32_t)(user.size - 8) / 4);
    trw_put_u32(&user, taken.id);
    taken.id =
        chunk_add_item(work, kind == TWIN_SCENERY ? MESHES : RIGID_MODELS, trw_buffer_bytes(&user));
    return taken;
}

static twin_entry section_of(trw_task *task, uint32_t id, const twin_entries *entries,
                             bool is_graphics)
{
    return (twin_entry){id, twin_section(task, entries->items, entries->count, is_graphics)};
}

trw_bytes studio_graphics(chunk_builder *work)
{
    twin_entry lists[LISTS];
    for (uint32_t i = 0; i < LISTS; i++)
        lists[i] = section_of(work->task, i, &work->graphics[i], true);
    return twin_section(work->task, lists, LISTS, false);
}

trw_bytes studio_rm2(chunk_builder *work, const twin_entries *instances, trw_bytes collision)
{
    trw_task *task = work->task;
    trw_buffer sounds = {.task = task}; // no entries, and their samples after the table
    trw_bytes table = twin_section(task, NULL, 0, false);
    trw_put(&sounds, table.data, table.size);
    trw_put_fill(&sounds, 0, 16);
    const twin_entry code[] = {
        section_of(task, 0, &work->objects, false),
        {.id = 1},
        section_of(task, 2, &work->animations, false),
        section_of(task, 3, &work->ogis, false),
        {6, trw_buffer_bytes(&sounds)},
    };
    twin_entry placed = section_of(task, 6, instances, false);
    const twin_entry root[] = {
        {11, studio_graphics(work)},
        {10, twin_section(task, code, TRW_COUNT(code), false)},
        {.id = 8},
        {9, collision},
        {0, twin_section(task, &placed, 1, false)},
    };
    return twin_section(task, root, TRW_COUNT(root), false);
}
