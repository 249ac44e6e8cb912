#include "format/tmd/model.h"

#include <inttypes.h>

#include "asset/srgb.h"

// It has no padding, so equal ones have equal bytes.
typedef struct vertex {
    trw_vec3 position, normal;
    trw_vec2 uv;
    trw_color color;
    uint32_t number; // in the object: those that lie in one place may be meant to part
} vertex;

typedef struct primitive_draft {
    uint32_t mesh, material;
    TRW_LIST(vertex) vertices;
    TRW_LIST(uint32_t) indices;
} primitive_draft;

typedef struct builder {
    trw_task *task;
    trw_model *model;
    trw_tmd_origin *origin;
    trw_tmd_binder binder;
    trw_map materials;
} builder;

// One object, in memory that ends with it.
typedef struct object_draft {
    trw_task *task;
    const trw_tmd_contents *contents;
    TRW_LIST(primitive_draft) primitives;
    trw_map by_material, by_vertex;
} object_draft;

// The console has Y down and Z away.
static trw_vec3 to_y_up(trw_tmd_vector vector)
{
    return (trw_vec3){vector.x, (float)-vector.y, (float)-vector.z};
}

// ---- Materials ----

static const char *material_name(const builder *job, const trw_tmd_packet *packet, uint32_t texture)
{
    trw_task *task = job->task;
    const char *kind = packet->shape == TRW_TMD_LINE  ? "lines"
                       : !trw_tmd_is_textured(packet) ? "colours"
                       : texture == TRW_NONE
                           ? trw_format_text(task, "page_%x_clut_%x", packet->page, packet->clut)
                           : job->model->textures.items[texture].name;
    return trw_format_text(task, "%zu_%s%s%s%s", job->model->materials.count, kind,
                           packet->is_lit ? "" : "_unlit",
                           packet->mode & TRW_TMD_BLENDED ? "_blended" : "",
                           packet->flag & TRW_TMD_TWO_SIDED ? "_two_sided" : "");
}

// Packets share one if new polygons could be made from either.
static uint32_t use_material(builder *job, const trw_tmd_packet *packet)
{
    trw_task *task = job->task;
    bool is_textured = trw_tmd_is_textured(packet);
    trw_tmd_binding binding =
        is_textured ? trw_tmd_bind(&job->binder, packet) : (trw_tmd_binding){.texture = TRW_NONE};
    const uint32_t key[] = {packet->shape,
                            packet->is_lit,
                            is_textured,
                            packet->flag & TRW_TMD_TWO_SIDED,
                            packet->mode & TRW_TMD_BLENDED,
                            binding.texture,
                            binding.texture == TRW_NONE
                                ? packet->page | (uint32_t)packet->clut << 16
                                : packet->page & ~(uint32_t)TRW_TMD_PAGE_BITS};
    size_t at =
        trw_map_add(task, &job->materials, trw_hash(key, sizeof key), job->model->materials.count);
    if (at != job->model->materials.count || !trw_ok(task))
        return (uint32_t)at;
    trw_material *material =
        trw_model_add_material(task, job->model, material_name(job, packet, binding.texture));
    if (!material ||
        !trw_append(task, &job->origin->materials, (trw_tmd_material){*packet, binding}))
        return TRW_NONE;
    material->is_unlit = !packet->is_lit;
    material->is_double_sided = packet->flag & TRW_TMD_TWO_SIDED || packet->shape == TRW_TMD_SPRITE;
    material->color_texture = binding.texture;
    if (binding.texture != TRW_NONE) {
        material->sampler = (trw_sampler){TRW_WRAP_CLAMP, TRW_WRAP_CLAMP, .is_nearest = true};
        material->blend = TRW_BLEND_MASK;
    }
    if (packet->mode & TRW_TMD_BLENDED) {
        material->blend = TRW_BLEND_ALPHA;
        material->color.w = 0.5F;
    }
    return (uint32_t)at;
}

// ---- Vertices ----

static trw_vec3 position_of(const trw_tmd_contents *contents, const trw_tmd_packet *packet,
                            size_t corner)
{
    return to_y_up(contents->vertices.items[packet->corners[corner].vertex]);
}

// Some files have only zeros, or none.
static trw_vec3 normal_of(const trw_tmd_contents *contents, const trw_tmd_packet *packet,
                          size_t corner)
{
    trw_vec3 first = position_of(contents, packet, 0);
    trw_vec3 facing = trw_cross(trw_subtract(position_of(contents, packet, 2), first),
                                trw_subtract(position_of(contents, packet, 1), first));
    facing = trw_normalize(facing, (trw_vec3){0, 1, 0});
    return contents->normals.count
               ? trw_normalize(to_y_up(contents->normals.items[packet->corners[corner].normal]),
                               facing)
               : facing;
}

static uint8_t brighten(uint8_t value)
{
    return (uint8_t)TRW_MIN(value * 256 / TRW_TMD_NEUTRAL, 255);
}

// A sprite faces the screen, with its top left at its vertex. Here a pixel of it is one unit.
static vertex vertex_at(const trw_tmd_contents *contents, const trw_tmd_packet *packet,
                        size_t corner, trw_tmd_binding binding)
{
    bool is_sprite = packet->shape == TRW_TMD_SPRITE;
    const trw_tmd_corner *own = &packet->corners[is_sprite ? 0 : corner];
    vertex out = {position_of(contents, packet, is_sprite ? 0 : corner), .color = own->color,
                  .number = own->vertex};
    trw_vec2 within = {0.5F, 0.5F};
    if (is_sprite) {
        within = (trw_vec2){corner & 1 ? (float)packet->width : 0,
                            corner & 2 ? (float)packet->height : 0};
        out.position = trw_add(out.position, (trw_vec3){within.x, -within.y, 0});
    }
    if (packet->is_lit)
        out.normal = normal_of(contents, packet, corner);
    if (trw_tmd_is_textured(packet)) {
        trw_tmd_point page = trw_tmd_page_corner(packet->page);
        out.uv = (trw_vec2){
            ((float)(page.x + own->u - binding.corner.x) + within.x) / (float)binding.size.x,
            ((float)(page.y + own->v - binding.corner.y) + within.y) / (float)binding.size.y};
        out.color = (trw_color){brighten(out.color.red), brighten(out.color.green),
                                brighten(out.color.blue), 255};
    }
    return out;
}

// ---- Meshes ----

static void add_triangle(trw_task *task, primitive_draft *to, uint32_t a, uint32_t b, uint32_t c)
{
    const vertex *at = to->vertices.items;
    if (trw_same_point(at[a].position, at[b].position) ||
        trw_same_point(at[b].position, at[c].position) ||
        trw_same_point(at[c].position, at[a].position))
        return;
    trw_append(task, &to->indices, a);
    trw_append(task, &to->indices, b);
    trw_append(task, &to->indices, c);
}

// Until the primitives are made, `shown->primitive` counts all the object's.
static void add_packet(builder *job, object_draft *object, const trw_tmd_packet *packet,
                       trw_tmd_shown *shown)
{
    trw_task *task = object->task;
    uint32_t material = use_material(job, packet);
    size_t at = trw_map_add(task, &object->by_material, material, object->primitives.count);
    if (!trw_ok(job->task) || (at >= object->primitives.count &&
                               !trw_append(task, &object->primitives,
                                           (primitive_draft){shown->mesh, .material = material})))
        return;
    primitive_draft *to = &object->primitives.items[at];
    shown->primitive = (uint32_t)at;
    size_t count = packet->shape == TRW_TMD_SPRITE ? TRW_TMD_CORNERS : packet->corner_count;
    for (size_t i = 0; i < count; i++) {
        vertex own =
            vertex_at(object->contents, packet, i, job->origin->materials.items[material].binding);
        size_t number = to->vertices.count;
        if (packet->shape == TRW_TMD_POLYGON)
            number = trw_map_add(task, &object->by_vertex,
                                 trw_hash_pair(at, trw_hash(&own, sizeof own)), number);
        if (number >= to->vertices.count && !trw_append(task, &to->vertices, own))
            return;
        shown->vertices[i] = (uint32_t)number;
    }
    // Fronts are clockwise, and a quad is a strip.
    const uint32_t *corners = shown->vertices;
    if (count >= 3)
        add_triangle(task, to, corners[0], corners[2], corners[1]);
    if (count == 4)
        add_triangle(task, to, corners[1], corners[2], corners[3]);
}

static trw_primitive make_primitive(const builder *job, const primitive_draft *draft)
{
    trw_task *task = job->task;
    const trw_tmd_packet *pattern = &job->origin->materials.items[draft->material].pattern;
    size_t count = draft->vertices.count;
    trw_primitive out = {
        .material = draft->material,
        .is_points = pattern->shape == TRW_TMD_LINE,
        .is_lines = pattern->shape == TRW_TMD_LINE,
        .vertex_count = count,
        .positions = trw_new(task, trw_vec3, count),
        .normals = pattern->is_lit ? trw_new(task, trw_vec3, count) : NULL,
        .uvs = {trw_tmd_is_textured(pattern) ? trw_new(task, trw_vec2, count) : NULL},
        .colors = trw_tmd_color_count(pattern) ? trw_new(task, trw_vec4, count) : NULL,
        .index_count = draft->indices.count,
        .indices = draft->indices.count ? trw_copy(task, draft->indices.items,
                                                   draft->indices.count * sizeof(uint32_t))
                                        : NULL,
    };
    for (size_t i = 0; i < count && trw_ok(task); i++) {
        const vertex *own = &draft->vertices.items[i];
        out.positions[i] = own->position;
        if (out.normals)
            out.normals[i] = own->normal;
        if (out.uvs[0])
            out.uvs[0][i] = own->uv;
        if (out.colors)
            out.colors[i] = trw_linear_color(own->color);
    }
    return out;
}

static uint32_t add_mesh(const builder *job, const char *name)
{
    trw_object *object = trw_model_add_object(job->task, job->model, name, TRW_NONE);
    if (object && trw_append(job->task, &job->model->meshes, (trw_mesh){.name = name}))
        object->mesh = trw_last(job->model->meshes);
    return trw_last(job->model->meshes);
}

static void add_part(builder *job, size_t number, trw_tmd_part *part)
{
    trw_task *task = job->task;
    size_t count = part->contents.packets.count;
    part->shown = trw_new(task, trw_tmd_shown, count);
    part->polygons = add_mesh(job, trw_format_text(task, "object%zu", number));
    part->others = TRW_NONE;
    trw_task scratch = trw_task_begin(task);
    object_draft draft = {&scratch, .contents = &part->contents};
    for (size_t i = 0; i < count && trw_ok(task) && trw_ok(&scratch); i++) {
        const trw_tmd_packet *packet = &part->contents.packets.items[i];
        if (packet->shape > TRW_TMD_POLYGON && part->others == TRW_NONE)
            part->others =
                add_mesh(job, trw_format_text(task, "object%zu_lines_and_sprites", number));
        part->shown[i].mesh = packet->shape == TRW_TMD_UNKNOWN   ? TRW_NONE
                              : packet->shape == TRW_TMD_POLYGON ? part->polygons
                                                                 : part->others;
        if (packet->shape != TRW_TMD_UNKNOWN)
            add_packet(job, &draft, packet, &part->shown[i]);
    }
    uint32_t *places = trw_new(&scratch, uint32_t, draft.primitives.count);
    for (size_t i = 0; places && i < draft.primitives.count && trw_ok(task); i++) {
        trw_mesh *mesh = &job->model->meshes.items[draft.primitives.items[i].mesh];
        trw_primitive primitive = make_primitive(job, &draft.primitives.items[i]);
        places[i] = (uint32_t)mesh->primitives.count;
        trw_append(task, &mesh->primitives, primitive);
    }
    for (size_t i = 0; places && i < count && trw_ok(task); i++) {
        if (part->shown[i].mesh != TRW_NONE)
            part->shown[i].primitive = places[part->shown[i].primitive];
    }
    trw_task_join(task, &scratch);
}

bool trw_tmd_make_model(trw_task *task, const trw_file *file, const trw_tmd *tmd, trw_model *model)
{
    builder job = {task, model, trw_new(task, trw_tmd_origin, 1),
                   .binder = {task, file, .model = model}};
    trw_tmd_part *parts = trw_new(task, trw_tmd_part, tmd->objects.count);
    if (!job.origin || !parts)
        return false;
    job.origin->parts = parts;
    model->origin = job.origin;
    for (size_t i = 0; i < tmd->objects.count &&
                       trw_tmd_load(task, file->source, &tmd->objects.items[i], &parts[i].contents);
         i++)
        add_part(&job, i, &parts[i]);
    if (tmd->unknown_count > 0)
        trw_warn(task,
                 "%" PRIu64 " of its %" PRIu64 " packets are of no known kind, and are left out",
                 tmd->unknown_count, tmd->packet_count);
    return trw_ok(task);
}
