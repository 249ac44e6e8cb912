#include "format/fft/map_mesh.h"

#include "base/json.h"

enum { PAGE_SIZE = 256, OWN_PAGES = 12, LIGHT_COUNT = 3, FULL_LIGHT = 2040, UNIT_LENGTH = 4096 };

// A primitive for each palette, and these two.
enum { OTHER_TEXTURE = TRW_MAP_PALETTE_COUNT, BLACK, LOOK_COUNT };

bool trw_take_map_sections(trw_task *task, const trw_node *file,
                           trw_map_section sections[TRW_MAP_SECTIONS])
{
    const trw_source *source = trw_node_bytes(task, file);
    if (!source)
        return false;
    trw_reader header =
        trw_reader_load(task, source, 0, TRW_MAP_SECTIONS * sizeof(uint32_t), "header");
    for (size_t i = 0; i < TRW_MAP_SECTIONS; i++) {
        uint32_t offset = trw_read_u32(&header, "section offset");
        if (offset && trw_require(&header, offset <= source->size, "it lies past the end"))
            sections[i] = (trw_map_section){file, offset};
    }
    return trw_prefix_failure(task, "%s", trw_node_name(file));
}

trw_reader trw_read_map_section(trw_task *task, trw_map_section section)
{
    const trw_source *source = trw_node_bytes(task, section.file);
    return source ? trw_reader_load(task, source, section.offset, source->size - section.offset,
                                    "section")
                  : trw_reader_of(task, (trw_bytes){0});
}

// ---- Polygons ----

typedef struct polygon {
    size_t corner_count;
    trw_vec3 positions[4];
    trw_vec3 normals[4];
    trw_vec2 uvs[4];
    unsigned look;
} polygon;

// The game's y points down.
static trw_vec3 read_vector(trw_reader *reader)
{
    int x = trw_read_s16(reader, "x");
    int y = trw_read_s16(reader, "y");
    int z = trw_read_s16(reader, "z");
    return (trw_vec3){(float)x, (float)-y, (float)-z};
}

static void read_texture(trw_reader *reader, polygon *face)
{
    unsigned page = 0;
    for (size_t i = 0; i < face->corner_count; i++) {
        face->uvs[i].x = trw_read_u8(reader, "u");
        face->uvs[i].y = trw_read_u8(reader, "v");
        if (i == 0)
            face->look = trw_read_u16(reader, "palette") % TRW_MAP_PALETTE_COUNT;
        else if (i == 1)
            page = trw_read_u16(reader, "page");
    }
    face->look = (page & OWN_PAGES) == OWN_PAGES ? face->look : OTHER_TEXTURE;
    for (size_t i = 0; i < face->corner_count; i++)
        face->uvs[i] =
            (trw_vec2){face->uvs[i].x / PAGE_SIZE,
                       (face->uvs[i].y + (float)(page % 4 * PAGE_SIZE)) / TRW_MAP_TEXTURE_ROWS};
}

static polygon *read_polygons(trw_reader *reader, size_t *count)
{
    static const struct {
        const char *name;
        unsigned most;
    } kinds[] = {{"textured triangles", 512},
                 {"textured quads", 768},
                 {"black triangles", 64},
                 {"black quads", 256}};
    size_t ends[TRW_COUNT(kinds)];
    *count = 0;
    for (size_t k = 0; k < TRW_COUNT(kinds); k++) {
        unsigned own = trw_read_u16(reader, kinds[k].name);
        trw_require(reader, own <= kinds[k].most, "%u is more than the game's %u", own,
                    kinds[k].most);
        ends[k] = *count += own;
    }
    polygon *faces = trw_new(reader->task, polygon, *count);
    for (size_t i = 0, k = 0; faces && i < *count; i++) {
        while (i == ends[k])
            k++;
        faces[i] = (polygon){3 + k % 2, .look = BLACK};
        trw_reader_label(reader, "polygon", i);
        for (size_t c = 0; c < faces[i].corner_count; c++)
            faces[i].positions[c] = read_vector(reader);
    }
    for (size_t i = 0; faces && i < ends[1]; i++) {
        trw_reader_label(reader, "normals", i);
        for (size_t c = 0; c < faces[i].corner_count; c++)
            faces[i].normals[c] = read_vector(reader);
    }
    for (size_t i = 0; faces && i < ends[1]; i++) {
        trw_reader_label(reader, "texture", i);
        read_texture(reader, &faces[i]);
    }
    return trw_reader_ok(reader) ? faces : NULL;
}

static uint32_t material_for(trw_task *task, trw_model *model, unsigned look,
                             const trw_node *texture)
{
    const char *name = look == BLACK           ? "black"
                       : look == OTHER_TEXTURE ? "other texture"
                                               : trw_format_text(task, "palette%u", look);
    for (uint32_t i = 0; i < model->materials.count; i++) {
        if (strcmp(model->materials.items[i].name, name) == 0)
            return i;
    }
    trw_material *material = trw_model_add_material(task, model, name);
    if (!material)
        return TRW_NONE;
    if (look == BLACK) {
        material->color = (trw_vec4){0, 0, 0, 1};
        material->is_unlit = true;
    } else if (look != OTHER_TEXTURE && texture &&
               trw_append(task, &model->textures, (trw_texture){name, texture, .palette = look})) {
        material->color_texture = trw_last(model->textures);
        material->sampler = (trw_sampler){TRW_WRAP_CLAMP, TRW_WRAP_CLAMP, true};
        material->blend = TRW_BLEND_MASK;
    }
    return trw_last(model->materials);
}

static trw_primitive gather(trw_task *task, const polygon *faces, size_t count, unsigned look)
{
    static const uint32_t corners[] = {0, 2, 1, 1, 2, 3};
    size_t room = 0;
    for (size_t i = 0; i < count; i++)
        room += faces[i].look == look ? 4 : 0;
    trw_primitive out = {.positions = trw_new(task, trw_vec3, room),
                         .normals = look == BLACK ? NULL : trw_new(task, trw_vec3, room),
                         .uvs[0] = look == BLACK ? NULL : trw_new(task, trw_vec2, room),
                         .indices = trw_new(task, uint32_t, room / 4 * TRW_COUNT(corners))};
    for (const polygon *face = faces; face < faces + count && trw_ok(task); face++) {
        if (face->look != look)
            continue;
        for (size_t i = 0; i < 3 * (face->corner_count - 2); i++)
            out.indices[out.index_count++] = (uint32_t)out.vertex_count + corners[i];
        for (size_t c = 0; c < face->corner_count; c++, out.vertex_count++) {
            out.positions[out.vertex_count] = face->positions[c];
            if (out.normals && out.uvs[0]) {
                out.normals[out.vertex_count] = face->normals[c];
                out.uvs[0][out.vertex_count] = face->uvs[c];
            }
        }
    }
    return out;
}

bool trw_add_map_polygons(trw_reader *reader, const char *name, const trw_node *texture,
                          trw_model *model)
{
    trw_task *task = reader->task;
    size_t count;
    const polygon *faces = read_polygons(reader, &count);
    trw_mesh mesh = {.name = name};
    for (unsigned look = 0; faces && look < LOOK_COUNT; look++) {
        trw_primitive primitive = gather(task, faces, count, look);
        if (primitive.vertex_count == 0)
            continue;
        primitive.material = material_for(task, model, look, texture);
        trw_append(task, &mesh.primitives, primitive);
    }
    trw_object *object = trw_model_add_object(task, model, name, 0);
    if (object && trw_append(task, &model->meshes, mesh))
        object->mesh = trw_last(model->meshes);
    return trw_ok(task);
}

// ---- Lights ----

static void put_color(trw_buffer *json, const char *key, trw_reader *reader)
{
    float parts[3];
    for (size_t i = 0; i < TRW_COUNT(parts); i++)
        parts[i] = (float)trw_read_u8(reader, key) / UINT8_MAX;
    trw_json_floats(json, key, parts, TRW_COUNT(parts));
}

const char *trw_read_map_lights(trw_reader *reader)
{
    float colors[LIGHT_COUNT][3];
    for (size_t part = 0; part < 3; part++) {
        for (size_t i = 0; i < LIGHT_COUNT; i++)
            colors[i][part] = (float)trw_read_s16(reader, "light colour") / FULL_LIGHT;
    }
    trw_buffer json = {.task = reader->task};
    trw_json_open_object(&json, NULL);
    trw_json_open_array(&json, "lights");
    for (size_t i = 0; i < LIGHT_COUNT; i++) {
        trw_vec3 way = trw_scale(read_vector(reader), 1.0F / UNIT_LENGTH);
        trw_json_open_object(&json, NULL);
        trw_json_floats(&json, "color", colors[i], 3);
        trw_json_floats(&json, "direction", (const float[]){way.x, way.y, way.z}, 3);
        trw_json_close_object(&json);
    }
    trw_json_close_array(&json);
    put_color(&json, "ambient", reader);
    put_color(&json, "sky_top", reader);
    put_color(&json, "sky_bottom", reader);
    trw_json_close_object(&json);
    return trw_buffer_text(&json);
}
