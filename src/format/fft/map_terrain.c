#include "format/fft/map_terrain.h"

#include "base/json.h"

enum { LEVELS = 2, TILES_IN_LEVEL = 256, TILE_SIZE = 8, TILE_WIDTH = 28, STEP_HEIGHT = 12 };
enum { CANNOT_BE_CHOSEN = 1, CANNOT_BE_WALKED_ON = 2, ONLY_PASSED_THROUGH = 0x80 };

static const float LIFT = 0.5F; // keeps an outline clear of the ground

typedef struct tile {
    unsigned x, z, level;
    unsigned surface, height, slope_height, depth, slope, thickness, flags;
} tile;

typedef struct outlines {
    TRW_LIST(trw_vec3) positions;
    TRW_LIST(trw_vec4) colors;
} outlines;

// False for one that is all zeros.
static bool read_tile(trw_reader *reader, tile *out)
{
    const uint8_t *bytes = trw_read_array(reader, TILE_SIZE, 1, "tile");
    if (!bytes)
        return false;
    out->surface = bytes[0] & 63U;
    out->height = bytes[2];
    out->slope_height = bytes[3] & 31U;
    out->depth = bytes[3] >> 5;
    out->slope = bytes[4];
    out->thickness = bytes[5] & 31U;
    out->flags = bytes[6];
    return trw_le64(bytes) != 0;
}

// The slope has two bits for each of the north, south, west and east edges: low, sloping or high.
// Between two sloping edges, a corner is the only high one or the only low one.
static trw_vec3 corner_of(const tile *each, bool is_east, bool is_north)
{
    unsigned edges[] = {each->slope >> 6, each->slope >> 4 & 3, each->slope >> 2 & 3,
                        each->slope & 3};
    unsigned beside = edges[!is_north] + edges[2 + is_east];
    bool is_high = beside > 2 || (beside == 2 && edges[is_north] + edges[2 + !is_east] == 0);
    return (trw_vec3){(float)((each->x + is_east) * TILE_WIDTH),
                      (float)((each->height + (is_high ? each->slope_height : 0)) * STEP_HEIGHT) +
                          LIFT,
                      0 - (float)((each->z + is_north) * TILE_WIDTH)};
}

static void outline(trw_task *task, const tile *each, outlines *lines)
{
    trw_vec4 color = each->flags & (CANNOT_BE_CHOSEN | CANNOT_BE_WALKED_ON) ? (trw_vec4){1, 0, 0, 1}
                     : each->depth ? (trw_vec4){0, 0.3F, 1, 1}
                                   : (trw_vec4){1, 1, 1, 1};
    for (unsigned end = 1; end <= 8; end++) {
        unsigned corner = end / 2 % 4;
        trw_append(task, &lines->positions,
                   corner_of(each, corner == 1 || corner == 2, corner >= 2));
        trw_append(task, &lines->colors, color);
    }
}

static void describe(trw_buffer *json, const tile *each)
{
    trw_json_open_object(json, NULL);
    trw_json_integer(json, "x", each->x);
    trw_json_integer(json, "z", each->z);
    trw_json_integer(json, "level", each->level);
    trw_json_integer(json, "surface", each->surface);
    trw_json_integer(json, "height", each->height);
    trw_json_integer(json, "slope", each->slope);
    trw_json_integer(json, "slope_height", each->slope_height);
    trw_json_integer(json, "water_depth", each->depth);
    trw_json_integer(json, "thickness", each->thickness);
    trw_json_bool(json, "selectable", !(each->flags & CANNOT_BE_CHOSEN));
    trw_json_bool(json, "walkable", !(each->flags & CANNOT_BE_WALKED_ON));
    trw_json_bool(json, "pass_through", each->flags & ONLY_PASSED_THROUGH);
    trw_json_close_object(json);
}

static bool add_object(trw_task *task, const outlines *lines, const char *extras, trw_model *model)
{
    trw_material *material = trw_model_add_material(task, model, "terrain");
    trw_object *object = trw_model_add_object(task, model, "terrain", 0);
    trw_mesh mesh = {.name = "terrain"};
    if (!material || !object ||
        !trw_append(task, &mesh.primitives,
                    (trw_primitive){trw_last(model->materials), true, lines->positions.count,
                                    lines->positions.items, .colors = lines->colors.items,
                                    .is_lines = true}) ||
        !trw_append(task, &model->meshes, mesh))
        return false;
    material->is_unlit = true;
    object->mesh = trw_last(model->meshes);
    object->extras = extras;
    return true;
}

bool trw_add_map_terrain(trw_reader *reader, trw_model *model)
{
    trw_task *task = reader->task;
    unsigned width = trw_read_u8(reader, "width");
    unsigned depth = trw_read_u8(reader, "depth");
    trw_require(reader, width * depth <= TILES_IN_LEVEL, "%ux%u tiles are more than the game's %d",
                width, depth, TILES_IN_LEVEL);
    trw_buffer json = {.task = task};
    outlines lines = {0};
    trw_json_open_object(&json, NULL);
    trw_json_integer(&json, "width", width);
    trw_json_integer(&json, "depth", depth);
    trw_json_open_array(&json, "tiles");
    for (unsigned level = 0; level < LEVELS; level++) {
        trw_reader tiles = trw_read_part(reader, (size_t)TILES_IN_LEVEL * TILE_SIZE, "tiles");
        for (unsigned i = 0; i < width * depth && trw_ok(task); i++) {
            tile each = {i % width, i / width, .level = level};
            if (read_tile(&tiles, &each) || level == 0) {
                outline(task, &each, &lines);
                describe(&json, &each);
            }
        }
    }
    trw_json_close_array(&json);
    trw_json_close_object(&json);
    return trw_ok(task) &&
           (lines.positions.count == 0 || add_object(task, &lines, trw_buffer_text(&json), model));
}
