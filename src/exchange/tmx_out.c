#include "exchange/tmx_out.h"

#include <inttypes.h>

#include "base/map.h"
#include "codec/base64.h"
#include "exchange/png_out.h"
#include "exchange/xml.h"

enum { GRID = 8 };

trw_tmx_writer trw_tmx_begin(trw_task *task)
{
    return (trw_tmx_writer){.properties.task = task, .tiles.task = task, .layers.task = task};
}

// ---- Properties ----

static void put_property(trw_tmx_writer *map, const char *name, const char *type, const char *value)
{
    trw_put_text(&map->properties, "    <property");
    trw_put_xml_attribute(&map->properties, "name", name);
    if (type)
        trw_put_xml_attribute(&map->properties, "type", type);
    trw_put_xml_attribute(&map->properties, "value", value);
    trw_put_text(&map->properties, "/>\n");
}

void trw_tmx_put_text(trw_tmx_writer *map, const char *name, const char *printable)
{
    put_property(map, name, NULL, printable);
}

void trw_tmx_put_integer(trw_tmx_writer *map, const char *name, int32_t value)
{
    put_property(map, name, "int",
                 value ? trw_format_text(map->properties.task, "%" PRId32, value) : "0");
}

void trw_tmx_put_bool(trw_tmx_writer *map, const char *name, bool value)
{
    put_property(map, name, "bool", value ? "true" : "false");
}

static void move_properties(trw_tmx_writer *map, trw_buffer *xml)
{
    if (map->properties.size == 0)
        return;
    trw_put_text(xml, "   <properties>\n");
    trw_put(xml, map->properties.data, map->properties.size);
    trw_put_text(xml, "   </properties>\n");
    map->properties.size = 0;
}

// ---- Tiles, layers and objects ----

static uint32_t as_seen(trw_color color)
{
    return color.alpha ? (uint32_t)(1 << 24 | color.red << 16 | color.green << 8 | color.blue) : 0;
}

// Tiled saves each picture again in its own way, so only the colours count.
uint64_t trw_tmx_hash_tile(uint32_t id, const trw_picture *picture)
{
    uint32_t palette[TRW_MAX_COLORS] = {0};
    for (size_t i = 0; picture->indices && i < picture->palette_size; i++)
        palette[i] = as_seen(picture->palettes[i]);
    uint64_t hash = trw_hash_pair(id, picture->width);
    for (size_t i = 0, count = trw_pixel_count(picture); i < count; i++)
        hash = hash * 33 +
               (picture->indices ? palette[picture->indices[i]] : as_seen(picture->colors[i]));
    return hash;
}

uint32_t trw_tmx_add_tile(trw_tmx_writer *map, const char *type, const trw_picture *picture)
{
    trw_buffer *xml = &map->tiles;
    trw_put_format(xml, "  <tile id=\"%" PRIu32 "\" type=\"%s\">\n", map->tile_count, type);
    move_properties(map, xml);
    trw_put_format(xml,
                   "   <image width=\"%" PRIu32 "\" height=\"%" PRIu32
                   "\" format=\"png\"><data encoding=\"base64\">",
                   picture->width, picture->height);
    trw_task scratch = trw_task_begin(xml->task);
    trw_bytes png;
    if (trw_png_write(&scratch, picture, 0, &png))
        trw_put_base64(xml, png);
    trw_task_join(xml->task, &scratch);
    trw_put_text(xml, "</data></image>\n  </tile>\n");
    map->checksum += trw_tmx_hash_tile(map->tile_count, picture);
    map->tile_width = TRW_MAX(map->tile_width, picture->width);
    map->tile_height = TRW_MAX(map->tile_height, picture->height);
    return ++map->tile_count;
}

static void close_layer(trw_tmx_writer *map)
{
    trw_put_text(&map->layers, map->layer_count ? " </objectgroup>\n" : "");
}

void trw_tmx_add_layer(trw_tmx_writer *map, const char *name, const char *color)
{
    close_layer(map);
    trw_put_format(&map->layers,
                   " <objectgroup id=\"%" PRIu32
                   "\" name=\"%s\" color=\"%s\" draworder=\"index\">\n",
                   ++map->layer_count, name, color);
    move_properties(map, &map->layers);
}

void trw_tmx_add_object(trw_tmx_writer *map, uint64_t id, const char *name, const char *type,
                        uint32_t gid, trw_tmx_box box)
{
    trw_buffer *xml = &map->layers;
    id = id ? id : map->last_id + 1;
    map->last_id = TRW_MAX(map->last_id, id);
    trw_put_format(xml, "  <object id=\"%" PRIu64 "\"", id);
    if (name)
        trw_put_xml_attribute(xml, "name", name);
    trw_put_xml_attribute(xml, "type", type);
    if (gid)
        trw_put_format(xml, " gid=\"%" PRIu32 "\"", gid);
    trw_put_format(
        xml, " x=\"%" PRId64 "\" y=\"%" PRId64 "\" width=\"%" PRId64 "\" height=\"%" PRId64 "\">\n",
        box.x, box.y, box.width, box.height);
    move_properties(map, xml);
    trw_put_text(xml, "  </object>\n");
}

bool trw_tmx_finish(trw_tmx_writer *map, uint32_t width, uint32_t height, const char *tileset_name,
                    trw_bytes *tmx)
{
    trw_task *task = map->layers.task;
    trw_buffer xml = {.task = task};
    trw_put_format(&xml,
                   "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
                   "<map version=\"1.8\" orientation=\"orthogonal\" width=\"%" PRIu32
                   "\" height=\"%" PRIu32 "\" tilewidth=\"%d\" tileheight=\"%d\" infinite=\"0\" "
                   "backgroundcolor=\"#000000\" nextlayerid=\"%" PRIu32 "\" nextobjectid=\"%" PRIu64
                   "\">\n",
                   width / GRID, height / GRID, GRID, GRID, map->layer_count + 1, map->last_id + 1);
    move_properties(map, &xml);
    trw_put_text(&xml, " <tileset firstgid=\"1\"");
    trw_put_xml_attribute(&xml, "name", tileset_name);
    trw_put_format(&xml,
                   " tilewidth=\"%" PRIu32 "\" tileheight=\"%" PRIu32 "\" tilecount=\"%" PRIu32
                   "\" columns=\"0\" objectalignment=\"topleft\">\n",
                   TRW_MAX(map->tile_width, 1), TRW_MAX(map->tile_height, 1), map->tile_count);
    trw_tmx_put_text(map, "checksum", trw_format_text(task, "%016" PRIx64, map->checksum));
    move_properties(map, &xml);
    trw_put(&xml, map->tiles.data, map->tiles.size);
    trw_put_text(&xml, " </tileset>\n");
    close_layer(map);
    trw_put(&xml, map->layers.data, map->layers.size);
    trw_put_text(&xml, "</map>\n");
    *tmx = trw_buffer_bytes(&xml);
    return trw_ok(task);
}
