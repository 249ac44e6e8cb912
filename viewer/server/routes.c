#include "routes.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    VALUE_SIZE = 8 << 10,
    MAX_READ = 16 << 20,
    MAX_RECIPE = 1 << 20,
    COLOR_COUNT = 256,
    LIFE_SIZE = 256,
};

typedef struct request {
    const viewer_setup *setup;
    reply *out;
    trowel *session;
    const char *path; // NULL for the input itself
} request;

// ---- Parameters. A wrong one refuses the request. ----

static bool is_sound(const request *asked)
{
    return asked->out->status == HTTP_OK;
}

static void refuse_parameter(const request *asked, const char *name, const char *rule)
{
    char text[160];
    snprintf(text, sizeof text, "%s must be %s", name, rule);
    reply_refuse(asked->out, HTTP_BAD_REQUEST, text);
}

// NULL if it is absent or empty.
static const char *text_parameter(const request *asked, const char *name, char value[VALUE_SIZE])
{
    enum { TOO_LONG = -2 };
    const char *query = mg_get_request_info(asked->out->connection)->query_string;
    int length = query ? mg_get_var(query, strlen(query), name, value, VALUE_SIZE) : 0;
    if (length == TOO_LONG || (length > 0 && strlen(value) != (size_t)length))
        refuse_parameter(asked, name, "text of less than 8 KiB");
    return length > 0 ? value : NULL;
}

static int64_t number_parameter(const request *asked, const char *name, int64_t otherwise,
                                int64_t least, int64_t most)
{
    char value[VALUE_SIZE];
    if (!text_parameter(asked, name, value))
        return otherwise;
    char *end;
    errno = 0;
    int64_t number = strtoll(value, &end, 10);
    if (!*end && !errno && number >= least && number <= most)
        return number;
    char rule[96];
    snprintf(rule, sizeof rule, "a whole number from %" PRId64 " to %" PRId64, least, most);
    refuse_parameter(asked, name, rule);
    return otherwise;
}

static uint32_t count_parameter(const request *asked, const char *name)
{
    return (uint32_t)number_parameter(asked, name, 0, 0, INT32_MAX);
}

static int32_t signed_parameter(const request *asked, const char *name, int32_t otherwise)
{
    return (int32_t)number_parameter(asked, name, otherwise, INT32_MIN, INT32_MAX);
}

static uint64_t offset_parameter(const request *asked, const char *name)
{
    return (uint64_t)number_parameter(asked, name, 0, 0, INT64_MAX);
}

static bool is_set(const request *asked, const char *name)
{
    return number_parameter(asked, name, 0, 0, 1) == 1;
}

// Two hexadecimal digits for each texel value from 0 on. The others stay as they are.
static void map_parameter(const request *asked, uint8_t map[COLOR_COUNT])
{
    char value[VALUE_SIZE];
    size_t length = text_parameter(asked, "map", value) ? strlen(value) : 0;
    if (length > 0 && (length % 2 || length > 2 * COLOR_COUNT ||
                       strspn(value, "0123456789abcdefABCDEF") != length))
        refuse_parameter(asked, "map", "up to 256 pairs of hexadecimal digits");
    for (size_t i = 0; i < COLOR_COUNT; i++) {
        map[i] = (uint8_t)i;
        if (2 * i + 1 < length)
            map[i] = (uint8_t)strtoul((char[]){value[2 * i], value[2 * i + 1], '\0'}, NULL, 16);
    }
}

// ---- Routes ----

static void serve_about(const request *asked)
{
    reply *out = asked->out;
    const viewer_setup *setup = asked->setup;
    reply_open_line(out, "about");
    reply_put_text(out, "version", trowel_version());
    reply_put_text(out, "input", setup->input);
    reply_close_line(out);
    for (size_t i = 0; i < setup->words.count; i++) {
        reply_open_line(out, "option");
        reply_put_text(out, "text", setup->words.items[i]);
        reply_close_line(out);
    }
    trowel_pixel_kind kind;
    for (size_t i = 0; trowel_get_pixel_kind(i, &kind); i++) {
        reply_open_line(out, "pixel_kind");
        reply_put_text(out, "name", kind.name);
        reply_put_number(out, "bits", kind.bits);
        reply_close_line(out);
    }
    trowel_listener entry_only = {.user = out, .entry = out->listener.entry};
    trowel_describe(asked->session, NULL, 0, &entry_only);
}

static void serve_list(const request *asked)
{
    unsigned flags = is_set(asked, "recursive") ? TROWEL_RECURSIVE : 0;
    if (is_sound(asked))
        trowel_list(asked->session, asked->path, flags, &asked->out->listener);
}

static void serve_describe(const request *asked)
{
    unsigned flags = is_set(asked, "fields") ? TROWEL_FIELDS : 0;
    if (is_sound(asked))
        trowel_describe(asked->session, asked->path, flags, &asked->out->listener);
}

static void put_asset(void *out, const void *data, size_t size)
{
    bool is_model = size >= 4 && memcmp(data, "glTF", 4) == 0;
    reply_begin_bytes(out, is_model ? "model/gltf-binary" : "image/png");
    reply_put_bytes(out, data, size);
}

static const trowel_listener *listen_for_asset(reply *out)
{
    reply_begin_bytes(out, "image/png");
    out->listener.bytes = put_asset;
    return &out->listener;
}

static void serve_export(const request *asked)
{
    uint32_t palette = count_parameter(asked, "palette");
    if (is_sound(asked))
        trowel_export(asked->session, asked->path, palette, listen_for_asset(asked->out));
}

static void serve_read(const request *asked)
{
    uint64_t offset = offset_parameter(asked, "offset");
    uint64_t size = (uint64_t)number_parameter(asked, "size", MAX_READ, 0, MAX_READ);
    reply_begin_bytes(asked->out, "application/octet-stream");
    if (is_sound(asked))
        trowel_read(asked->session, asked->path, offset, size, &asked->out->listener);
}

static void serve_scan(const request *asked)
{
    unsigned flags = is_set(asked, "readings") ? TROWEL_READINGS : 0;
    if (is_sound(asked))
        trowel_scan(asked->session, asked->path, flags, NULL, &asked->out->listener);
}

static void serve_recipe(const request *asked)
{
    reply_begin_bytes(asked->out, "application/json");
    trowel_scan(asked->session, asked->path, TROWEL_RECIPE, NULL, &asked->out->listener);
}

static void serve_raw(const request *asked)
{
    char pixels[VALUE_SIZE];
    char palette[VALUE_SIZE];
    char palette_pixels[VALUE_SIZE];
    int64_t palette_offset = number_parameter(asked, "palette_offset", -1, 0, INT64_MAX);
    trowel_raw_layout layout = {
        .pixels = text_parameter(asked, "pixels", pixels),
        .width = count_parameter(asked, "width"),
        .height = count_parameter(asked, "height"),
        .offset = offset_parameter(asked, "offset"),
        .has_palette_offset = palette_offset >= 0,
        .palette_offset = palette_offset >= 0 ? (uint64_t)palette_offset : 0,
        .palette_pixels = text_parameter(asked, "palette_pixels", palette_pixels),
        .has_plain_palette = is_set(asked, "plain_palette"),
        .palette = text_parameter(asked, "palette", palette),
    };
    if (is_sound(asked))
        trowel_raw(asked->session, asked->path, &layout, NULL, listen_for_asset(asked->out));
}

static void serve_tile(const request *asked)
{
    char palette[VALUE_SIZE];
    uint8_t map[COLOR_COUNT];
    map_parameter(asked, map);
    trowel_tiling tiling = {
        .width = count_parameter(asked, "width"),
        .height = count_parameter(asked, "height"),
        .origin_x = signed_parameter(asked, "origin_x", 0),
        .origin_y = signed_parameter(asked, "origin_y", 0),
        .scale_x = signed_parameter(asked, "scale_x", LIFE_SIZE),
        .scale_y = signed_parameter(asked, "scale_y", LIFE_SIZE),
        .swaps_axes = is_set(asked, "swap_axes"),
        .map = map,
        .palette = text_parameter(asked, "palette", palette),
    };
    if (is_sound(asked))
        trowel_tile(asked->session, asked->path, &tiling, NULL, listen_for_asset(asked->out));
}

typedef struct route {
    const char *name;
    void (*serve)(const request *asked);
} route;

static const route routes[] = {
    {"api/about", serve_about},   {"api/list", serve_list}, {"api/describe", serve_describe},
    {"api/export", serve_export}, {"api/read", serve_read}, {"api/scan", serve_scan},
    {"api/recipe", serve_recipe}, {"api/raw", serve_raw},   {"api/tile", serve_tile},
};

// ---- Requests ----

// The caller frees it. NULL if it is refused.
static char *read_body(reply *out)
{
    long long size = mg_get_request_info(out->connection)->content_length;
    if (size < 0 || size > MAX_RECIPE) {
        reply_refuse(out, HTTP_TOO_LARGE, "a recipe needs a Content-Length of at most 1 MiB");
        return NULL;
    }
    char *body = calloc((size_t)size + 1, 1);
    if (body && mg_read(out->connection, body, (size_t)size) == size)
        return body;
    reply_refuse(out, HTTP_SERVER_ERROR, "the recipe could not be received");
    free(body);
    return NULL;
}

// A recipe in the body holds for this request alone, which therefore gets a session of its own.
static void serve_with_recipe(request asked, const route *chosen)
{
    char *recipe = read_body(asked.out);
    if (!recipe)
        return;
    trowel_options options = asked.setup->options;
    options.recipe = NULL;
    options.recipe_text = recipe;
    if (trowel_open(&asked.session, (trowel_strings){&asked.setup->input, 1}, &options,
                    &asked.out->listener) == TROWEL_OK)
        chosen->serve(&asked);
    trowel_close(asked.session);
    free(recipe);
}

bool serve_route(const viewer_setup *setup, reply *out, const char *name)
{
    for (const route *each = routes; each < routes + sizeof routes / sizeof *routes; each++) {
        if (strcmp(each->name, name) != 0)
            continue;
        char path[VALUE_SIZE];
        request asked = {setup, out, setup->session, NULL};
        asked.path = text_parameter(&asked, "path", path);
        if (!is_sound(&asked))
            return true;
        if (strcmp(mg_get_request_info(out->connection)->request_method, "POST") == 0)
            serve_with_recipe(asked, each);
        else
            each->serve(&asked);
        return true;
    }
    return false;
}
