#include "exchange/tmx_in.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "base/json_in.h"
#include "base/map.h"
#include "base/text.h"
#include "codec/base64.h"
#include "exchange/png_in.h"

// Every object looks through its tile's properties, so their size is bounded.
enum { MAX_PROPERTIES = 64, MAX_VALUE_LENGTH = 4096 };

#define FLIPPED_ACROSS 0x80000000U
#define FLIPPED_DOWN 0x40000000U
#define MAX_COORDINATE 1e10

typedef struct map_reader {
    trw_task *task;
    trw_tmx *map;
    const char *tileset_name; // of the first
    TRW_LIST(trw_tmx_tile) tiles;
    trw_map tile_by_gid;
} map_reader;

static bool is_named(const trw_xml *element, const char *name)
{
    return strcmp(element->name, name) == 0;
}

static const char *text_of(const trw_xml *element, const char *attribute)
{
    const char *text = trw_xml_get(element, attribute);
    return text ? text : "";
}

// ---- Properties ----

static const char *value_of(const trw_xml *property)
{
    const char *value = trw_xml_get(property, "value");
    return value ? value : property->text;
}

static trw_tmx_item item_of(trw_task *task, const trw_xml *element)
{
    const trw_xml *list = trw_xml_child(element, "properties");
    trw_tmx_item item = {element, list ? list->children : NULL};
    size_t count = 0;
    for (const trw_xml *each = item.properties; each && trw_ok(task); each = each->next) {
        const char *name = text_of(each, "name");
        if (++count > MAX_PROPERTIES ||
            (strlen(value_of(each)) > MAX_VALUE_LENGTH && !trw_same_ignoring_case(name, "note")))
            (void)trw_tmx_refuse(task, item, "%s", "it has too many properties, or too long a one");
        else if (trw_tmx_property(item, name) != value_of(each))
            (void)trw_tmx_refuse(task, item, "the property \"%.40s\" is given twice", name);
    }
    return trw_ok(task) ? item : (trw_tmx_item){element, NULL};
}

const char *trw_tmx_property(trw_tmx_item item, const char *name)
{
    for (const trw_xml *each = item.properties; each; each = each->next) {
        if (trw_same_ignoring_case(text_of(each, "name"), name))
            return value_of(each);
    }
    return NULL;
}

const char *trw_tmx_inherited(const trw_tmx_object *object, const char *name)
{
    const char *own = trw_tmx_property(object->item, name);
    return own ? own : trw_tmx_property(object->tile.item, name);
}

bool trw_tmx_has_only(trw_task *task, trw_tmx_item item, const char *const *names)
{
    for (const trw_xml *each = item.properties; each; each = each->next) {
        const char *name = text_of(each, "name");
        size_t i = 0;
        while (names[i] && !trw_same_ignoring_case(names[i], name))
            i++;
        if (names[i] || trw_same_ignoring_case(name, "note"))
            continue;
        trw_buffer list = {.task = task};
        for (i = 0; names[i]; i++)
            trw_put_format(&list, "%s, ", names[i]);
        return trw_tmx_refuse(task, item,
                              "the game has no property \"%.40s\" here; there are: %snote", name,
                              trw_buffer_text(&list));
    }
    return trw_ok(task);
}

int64_t trw_tmx_integer(trw_task *task, trw_tmx_item item, const char *name, const char *value,
                        int64_t usual, int64_t least, int64_t most)
{
    if (!value)
        return usual;
    char *end;
    long long number = strtoll(value, &end, 10);
    if (end > value && !end[strspn(end, " ")] && number >= least && number <= most)
        return number;
    (void)trw_tmx_refuse(task, item,
                         "%s must be a whole number from %" PRId64 " to %" PRId64 ", not \"%.40s\"",
                         name, least, most, value);
    return usual;
}

bool trw_tmx_either(trw_task *task, trw_tmx_item item, const char *name, const char *value,
                    const char *no, const char *yes)
{
    if (!value || trw_same_ignoring_case(value, no))
        return false;
    return trw_same_ignoring_case(value, yes) ||
           trw_tmx_refuse(task, item, "%s must be %s or %s, not \"%.40s\"", name, no, yes, value);
}

// ---- Attributes ----

static int64_t whole_attribute(trw_task *task, trw_tmx_item item, const char *name)
{
    return trw_tmx_integer(task, item, name, trw_xml_get(item.element, name), 0, 0, UINT32_MAX);
}

// As JSON, since strtod goes by the caller's locale.
static double real_attribute(trw_task *task, trw_tmx_item item, const char *name)
{
    const char *text = trw_xml_get(item.element, name);
    cJSON *json = text ? cJSON_ParseWithOpts(text, NULL, true) : NULL;
    double value = text ? cJSON_GetNumberValue(json) : 0;
    cJSON_Delete(json);
    if (fabs(value) <= MAX_COORDINATE)
        return value;
    (void)trw_tmx_refuse(task, item, "%s must be a number such as 12, not \"%.40s\"", name, text);
    return 0;
}

// Tiled 1.9 alone says "class".
static const char *type_of(const trw_xml *element)
{
    return *text_of(element, "type") ? text_of(element, "type") : text_of(element, "class");
}

// ---- Tilesets ----

// Gives its part of the checksum.
static uint64_t read_tile(map_reader *in, const trw_xml *element, uint64_t first_gid)
{
    trw_tmx_tile tile = {item_of(in->task, element), .is_foreign = first_gid > 1};
    uint32_t id = (uint32_t)whole_attribute(in->task, tile.item, "id");
    const trw_xml *data = trw_xml_child(trw_xml_child(element, "image"), "data");
    trw_task scratch = trw_task_begin(in->task);
    trw_picture picture;
    uint64_t hash = 0;
    if (!data)
        (void)trw_tmx_refuse(&scratch, tile.item, "%s",
                             "this tile is no texture of the game; add its PNG to the archive's "
                             "folder, pack, and convert the mod");
    else if (trw_png_read(&scratch, trw_decode_base64(&scratch, data->text, "it"), &picture)) {
        hash = trw_tmx_hash_tile(id, &picture);
        tile.width = picture.width;
        tile.height = picture.height;
    } else
        trw_prefix_failure(&scratch, "line %zu: the tile's picture", data->line);
    trw_task_join(in->task, &scratch);
    trw_map_set(in->task, &in->tile_by_gid, first_gid + id, in->tiles.count);
    trw_append(in->task, &in->tiles, tile);
    return hash;
}

static bool read_tileset(map_reader *in, const trw_xml *element)
{
    trw_tmx_item item = item_of(in->task, element);
    const char *checksum = trw_tmx_property(item, "checksum");
    if (!checksum || strcmp(text_of(element, "objectalignment"), "topleft") != 0)
        return trw_tmx_refuse(in->task, item, "%s",
                              "this tileset is not as Trowel wrote it; remove it, or else embed it "
                              "and align its objects to the top left again");
    const char *name = text_of(element, "name");
    if (in->tileset_name && strcmp(name, in->tileset_name) != 0)
        return trw_tmx_refuse(
            in->task, item, "the tileset \"%.40s\" is from a level with other textures; remove it",
            name);
    in->tileset_name = name;
    uint64_t first_gid = (uint64_t)whole_attribute(in->task, item, "firstgid");
    uint64_t sum = 0;
    for (const trw_xml *each = element->children; each && trw_ok(in->task); each = each->next)
        sum += is_named(each, "tile") ? read_tile(in, each, first_gid) : 0;
    return sum == strtoull(checksum, NULL, 16) ||
           trw_tmx_refuse(in->task, item, "%s",
                          "the tileset's pictures were changed or removed, but they only stand for "
                          "the game's; undo that, and edit the texture's own PNG");
}

// ---- Layers and objects ----

typedef struct offset {
    double x, y;
} offset;

static int64_t nearest(double value)
{
    return (int64_t)floor(value + 0.5);
}

// It turns about its top left corner.
static void place(trw_task *task, trw_tmx_object *object, offset moved)
{
    double x = moved.x + real_attribute(task, object->item, "x");
    double y = moved.y + real_attribute(task, object->item, "y");
    double width = real_attribute(task, object->item, "width");
    double height = real_attribute(task, object->item, "height");
    width = width == 0 ? object->tile.width : width;
    height = height == 0 ? object->tile.height : height;
    double turns = real_attribute(task, object->item, "rotation") / 90;
    if (fabs(turns - (double)nearest(turns)) > 1e-3)
        (void)trw_tmx_refuse(task, object->item, "%s",
                             "the game turns things only by 90 degrees; set its rotation to that");
    unsigned quarter = object->quarter_turns = (unsigned)(nearest(turns) & 3);
    double across = quarter % 2 ? height : width;
    double down = quarter % 2 ? width : height;
    object->box =
        (trw_tmx_box){nearest(quarter == 1 || quarter == 2 ? x - across : x),
                      nearest(quarter >= 2 ? y - down : y), nearest(across), nearest(down)};
}

static bool read_object(map_reader *in, const trw_xml *element, trw_tmx_item layer, offset moved)
{
    trw_task *task = in->task;
    trw_tmx_object object = {item_of(task, element), .layer = layer};
    for (const trw_xml *each = element->children; each; each = each->next) {
        if (!is_named(each, "properties"))
            return trw_tmx_refuse(task, object.item, "the game has only rectangles, and no %.40s",
                                  each->name);
    }
    if (trw_xml_get(element, "template"))
        return trw_tmx_refuse(task, object.item, "%s", "detach this object from its template");
    object.id = whole_attribute(task, object.item, "id");
    uint32_t gid = (uint32_t)whole_attribute(task, object.item, "gid");
    object.is_flipped_across = gid & FLIPPED_ACROSS;
    object.is_flipped_down = gid & FLIPPED_DOWN;
    size_t tile = trw_map_get(&in->tile_by_gid, gid & ~(FLIPPED_ACROSS | FLIPPED_DOWN));
    if (gid && tile >= in->tiles.count)
        return trw_tmx_refuse(task, object.item, "no tile has the gid %" PRIu32, gid);
    object.tile = gid ? in->tiles.items[tile] : object.tile;
    object.type = *type_of(element) ? type_of(element)
                  : gid             ? type_of(object.tile.item.element)
                                    : text_of(layer.element, "name");
    place(task, &object, moved);
    return trw_append(task, &in->map->objects, object);
}

// Tiled adds an empty tile layer at a keystroke.
static bool is_empty_tile_layer(const trw_xml *element)
{
    const trw_xml *data = is_named(element, "layer") ? trw_xml_child(element, "data") : NULL;
    return data && !data->children && !data->text[strspn(data->text, "0, \t\r\n")];
}

static void read_layers(map_reader *in, trw_tmx_item group, offset moved)
{
    moved.x += real_attribute(in->task, group, "offsetx");
    moved.y += real_attribute(in->task, group, "offsety");
    for (const trw_xml *each = group.element->children; each && trw_ok(in->task);
         each = each->next) {
        if (is_named(each, "object"))
            read_object(in, each, group, moved);
        else if (is_named(each, "tileset"))
            read_tileset(in, each);
        else if (is_named(each, "objectgroup") || is_named(each, "group"))
            read_layers(in, item_of(in->task, each), moved);
        else if (!trw_is_listed(each->name, "properties editorsettings") &&
                 !is_empty_tile_layer(each))
            (void)trw_tmx_refuse(in->task, item_of(in->task, each),
                                 "the game has only objects, so this <%.40s> cannot be stored; "
                                 "remove it, and place tiles in an object layer",
                                 each->name);
    }
}

bool trw_tmx_read(trw_task *task, trw_bytes file, uint32_t width, uint32_t height, trw_tmx *map)
{
    const trw_xml *root = trw_xml_parse(task, file);
    if (!root)
        return false;
    *map = (trw_tmx){.item = item_of(task, root)};
    if (!is_named(root, "map") || strcmp(text_of(root, "orientation"), "orthogonal") != 0)
        return trw_tmx_refuse(task, map->item, "%s", "this is not an orthogonal map of Tiled's");
    if (real_attribute(task, map->item, "width") * real_attribute(task, map->item, "tilewidth") !=
            width ||
        real_attribute(task, map->item, "height") * real_attribute(task, map->item, "tileheight") !=
            height)
        return trw_tmx_refuse(task, map->item,
                              "a level is always %" PRIu32 "x%" PRIu32
                              " pixels; resize the map to that",
                              width, height);
    read_layers(&(map_reader){task, .map = map}, map->item, (offset){0, 0});
    return trw_ok(task);
}
