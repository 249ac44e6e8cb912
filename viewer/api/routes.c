#include "api/routes.h"

#include <string.h>

#include "api/assets.h"
#include "api/mod.h"
#include "api/start.h"
#include "base/path.h"
#include "job/convert.h"
#include "job/open_session.h"

enum { MAX_RECIPE = 1 << 20, MAX_FILES = 1 << 30 }; // bytes in a body
enum { MAX_READ = 16 << 20, MAX_SHARDS = 1 << 16, COLOR_COUNT = 256, LIFE_SIZE = 256 };

static int32_t signed_parameter(const request *asked, const char *name, int32_t otherwise)
{
    return (int32_t)query_number(&asked->query, name, otherwise, INT32_MIN, INT32_MAX);
}

static uint64_t offset_parameter(const request *asked, const char *name)
{
    return (uint64_t)query_number(&asked->query, name, 0, 0, INT64_MAX);
}

static void serve_about(const request *asked)
{
    reply *out = asked->out;
    const viewed_game *game = asked->game;
    trw_buffer *json = lines_begin(&out->lines, "about");
    trw_json_text(json, "version", trowel_version());
    lines_put_exact_text(json, "input", game->session ? game->input : "");
    trw_json_bool(json, "can_open", can_open_games(asked->slot));
    trw_json_text(json, "system", TRW_ON_WINDOWS ? "windows" : "posix");
    lines_end(&out->lines);
    for (size_t i = 0; i < game->words.count; i++) {
        lines_put_exact_text(lines_begin(&out->lines, "option"), "text", game->words.items[i]);
        lines_end(&out->lines);
    }
    trowel_pixel_kind kind;
    for (size_t i = 0; trowel_get_pixel_kind(i, &kind); i++) {
        json = lines_begin(&out->lines, "pixel_kind");
        trw_json_text(json, "name", kind.name);
        trw_json_integer(json, "bits", kind.bits);
        lines_end(&out->lines);
    }
    trowel_listener entry_only = {.user = out, .entry = out->listener.entry};
    if (asked->session)
        trowel_describe(asked->session, NULL, 0, &entry_only);
}

static void serve_formats(const request *asked)
{
    trowel_format format;
    for (size_t i = 0; trowel_get_format(i, &format); i++)
        lines_put_format(&asked->out->lines, &format);
}

static void serve_list(const request *asked)
{
    unsigned flags = query_switch(&asked->query, "recursive") ? TROWEL_RECURSIVE : 0;
    if (query_is_valid(&asked->query))
        trowel_list(asked->session, asked->path, flags, &asked->out->listener);
}

static void serve_describe(const request *asked)
{
    unsigned flags = query_switch(&asked->query, "fields") ? TROWEL_FIELDS : 0;
    if (query_is_valid(&asked->query))
        trowel_describe(asked->session, asked->path, flags, &asked->out->listener);
}

static void put_asset(void *user, const void *data, size_t size)
{
    reply *out = user;
    bool is_model = size >= 4 && memcmp(data, "glTF", 4) == 0;
    reply_expect_bytes(out, is_model ? "model/gltf-binary" : "image/png");
    trw_put(&out->bytes, data, size);
}

static const trowel_listener *listen_for_asset(reply *out)
{
    reply_expect_bytes(out, "image/png");
    out->listener.bytes = put_asset;
    return &out->listener;
}

static void serve_export(const request *asked)
{
    uint32_t palette = count_parameter(asked, "palette");
    const char *draft = query_text(&asked->query, "draft");
    if (!query_is_valid(&asked->query))
        return;
    if (draft)
        export_from_draft(asked, draft, palette, listen_for_asset(asked->out));
    else
        trowel_export(asked->session, asked->path, palette, listen_for_asset(asked->out));
}

static void serve_convert(const request *asked)
{
    trw_shard shard = {.count = (uint32_t)query_number(&asked->query, "shards", 1, 1, MAX_SHARDS)};
    shard.index = (uint32_t)query_number(&asked->query, "shard", 0, 0, shard.count - 1);
    reply_expect_files(asked->out);
    if (query_is_valid(&asked->query))
        trw_convert_to_listener(asked->session, asked->path, shard, &asked->out->listener);
}

static void serve_read(const request *asked)
{
    uint64_t offset = offset_parameter(asked, "offset");
    uint64_t size = (uint64_t)query_number(&asked->query, "size", MAX_READ, 0, MAX_READ);
    reply_expect_bytes(asked->out, "application/octet-stream");
    if (query_is_valid(&asked->query))
        trowel_read(asked->session, asked->path, offset, size, &asked->out->listener);
}

static void serve_scan(const request *asked)
{
    unsigned flags = query_switch(&asked->query, "readings") ? TROWEL_READINGS : 0;
    if (query_is_valid(&asked->query))
        trowel_scan(asked->session, asked->path, flags, NULL, &asked->out->listener);
}

static void serve_recipe(const request *asked)
{
    reply_expect_bytes(asked->out, "application/json");
    trowel_scan(asked->session, asked->path, TROWEL_RECIPE, NULL, &asked->out->listener);
}

static void serve_given_recipe(const request *asked)
{
    const char *text = asked->session->options.recipe_text;
    reply_expect_bytes(asked->out, "application/json");
    trw_put_text(&asked->out->bytes, text ? text : "null");
}

static trowel_raw_layout raw_layout(const request *asked)
{
    int64_t palette_offset = query_number(&asked->query, "palette_offset", -1, 0, INT64_MAX);
    return (trowel_raw_layout){
        .pixels = query_text(&asked->query, "pixels"),
        .width = count_parameter(asked, "width"),
        .height = count_parameter(asked, "height"),
        .offset = offset_parameter(asked, "offset"),
        .has_palette_offset = palette_offset >= 0,
        .palette_offset = palette_offset >= 0 ? (uint64_t)palette_offset : 0,
        .palette_pixels = query_text(&asked->query, "palette_pixels"),
        .has_plain_palette = query_switch(&asked->query, "plain_palette"),
        .palette = query_text(&asked->query, "palette"),
    };
}

static void serve_raw(const request *asked)
{
    trowel_raw_layout layout = raw_layout(asked);
    if (query_is_valid(&asked->query))
        trowel_raw(asked->session, asked->path, &layout, NULL, listen_for_asset(asked->out));
}

static void serve_raw_recipe(const request *asked)
{
    trowel_raw_layout layout = raw_layout(asked);
    if (!query_is_valid(&asked->query))
        return;
    reply_expect_bytes(asked->out, "application/json");
    trowel_raw_recipe(asked->session, asked->path, &layout, NULL, &asked->out->listener);
}

static void serve_tile(const request *asked)
{
    uint8_t map[COLOR_COUNT];
    for (size_t i = 0; i < COLOR_COUNT; i++)
        map[i] = (uint8_t)i;
    query_hex_bytes(&asked->query, "map", map, COLOR_COUNT);
    trowel_tiling tiling = {
        .width = count_parameter(asked, "width"),
        .height = count_parameter(asked, "height"),
        .origin_x = signed_parameter(asked, "origin_x", 0),
        .origin_y = signed_parameter(asked, "origin_y", 0),
        .scale_x = signed_parameter(asked, "scale_x", LIFE_SIZE),
        .scale_y = signed_parameter(asked, "scale_y", LIFE_SIZE),
        .swaps_axes = query_switch(&asked->query, "swap_axes"),
        .map = map,
        .palette = query_text(&asked->query, "palette"),
    };
    if (query_is_valid(&asked->query))
        trowel_tile(asked->session, asked->path, &tiling, NULL, listen_for_asset(asked->out));
}

typedef struct route {
    const char *name;
    void (*serve)(const request *asked);
    bool needs_no_game;
    bool takes_files; // as its body, where the others take a recipe
    void (*serve_start_page)(game_slot *slot, const query *given); // in place of `serve`
} route;

static const route routes[] = {
    {"about", .serve = serve_about, .needs_no_game = true},
    {"formats", .serve = serve_formats, .needs_no_game = true},
    {"list", .serve = serve_list},
    {"describe", .serve = serve_describe},
    {"export", .serve = serve_export},
    {"convert", .serve = serve_convert},
    {"read", .serve = serve_read},
    {"scan", .serve = serve_scan},
    {"recipe", .serve = serve_recipe},
    {"given_recipe", .serve = serve_given_recipe},
    {"raw", .serve = serve_raw},
    {"raw_recipe", .serve = serve_raw_recipe},
    {"tile", .serve = serve_tile},
    {"name", .serve = serve_name},
    {"textures", .serve = serve_textures},
    {"draft", .serve = serve_draft, .takes_files = true},
    {"build", .serve = serve_build, .takes_files = true},
    {"unzip", .serve = serve_unzip, .takes_files = true},
    {"work", .serve = serve_work},
    {"folder", .serve_start_page = serve_folder},
    {"open", .serve_start_page = serve_open},
    {"close", .serve_start_page = serve_close},
};

// A recipe in the body holds for this request alone, which therefore gets a session of its own.
static void serve_with_recipe(request asked, const route *chosen, const char *recipe)
{
    trowel_options options = asked.game->options;
    options.recipe = NULL;
    options.recipe_text = recipe;
    if (trw_session_open(&asked.session, (trowel_strings){&asked.game->input, 1}, &options,
                         asked.game->disk, &asked.out->listener) == TROWEL_OK)
        chosen->serve(&asked);
    trowel_close(asked.session);
}

static const route *route_named(const char *name)
{
    for (size_t i = 0; i < TRW_COUNT(routes); i++) {
        if (strcmp(routes[i].name, name) == 0)
            return &routes[i];
    }
    return NULL;
}

size_t api_max_body(const char *name)
{
    const route *chosen = route_named(name);
    return chosen && chosen->takes_files ? MAX_FILES : MAX_RECIPE;
}

static void serve_game(request asked, const route *chosen)
{
    asked.session = asked.game->session;
    asked.path = query_text(&asked.query, "path");
    if (!asked.session && !chosen->needs_no_game)
        reply_refuse(asked.out, REPLY_NOT_FOUND, "no game is open");
    if (!query_is_valid(&asked.query))
        return;
    if (asked.body.data && asked.session && !chosen->takes_files)
        serve_with_recipe(asked, chosen, (const char *)asked.body.data);
    else
        chosen->serve(&asked);
}

void api_serve(game_slot *slot, const api_request *given, reply *out)
{
    const route *chosen = route_named(given->route);
    query parameters = {given->query, out};
    if (!chosen) {
        reply_refuse(out, REPLY_NOT_FOUND, "there is no such route");
    } else if (!chosen->serve && !can_open_games(slot)) {
        reply_refuse(out, REPLY_FORBIDDEN, "this viewer serves only the input that it started on");
    } else if ((!chosen->serve || chosen->takes_files) && !given->body.data) {
        reply_refuse(out, REPLY_WRONG_METHOD, "this route takes only POST");
    } else if (chosen->serve) {
        opened_game *opened = acquire_game(slot);
        const viewed_game *game = opened ? &opened->game : &slot->given;
        serve_game((request){slot, opened, game, parameters, out, .body = given->body}, chosen);
        release_game(opened);
    } else {
        chosen->serve_start_page(slot, &parameters);
    }
}
