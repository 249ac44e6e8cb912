// Listening, and deciding who is served.

#include "server.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/os/os.h"
#include "base/os/process.h"
#include "base/text.h"
#include "base/threads.h"
#include "http.h"
#include "page_files.h"

enum {
    PREFIX_LENGTH = sizeof "/0123456789abcdef0123456789abcdef/" - 1,
    SERVING_THREAD = 1, // as civetweb numbers its kinds
};

struct viewer {
    game_slot games;
    atomic_bool has_begun_opening;
    char prefix[PREFIX_LENGTH + 1]; // the token, between slashes
    char address[sizeof "http://127.0.0.1:65535" + PREFIX_LENGTH];
};

// Another site can point its own name at 127.0.0.1, but cannot make a browser send ours.
static bool is_own_host(const char *host, int port)
{
    static const char *const names[] = {"127.0.0.1", "localhost"};
    for (size_t i = 0; host && i < sizeof names / sizeof *names; i++) {
        char own[sizeof "127.0.0.1:65535"];
        snprintf(own, sizeof own, "%s:%d", names[i], port);
        if (trw_same_ignoring_case(host, own) ||
            (port == 80 && trw_same_ignoring_case(host, names[i])))
            return true;
    }
    return false;
}

static bool is_from_here(const struct mg_connection *connection)
{
    static const char scheme[] = "http://";
    int port = mg_get_request_info(connection)->server_port;
    const char *origin = mg_get_header(connection, "Origin");
    return is_own_host(mg_get_header(connection, "Host"), port) &&
           (!origin || (strncmp(origin, scheme, strlen(scheme)) == 0 &&
                        is_own_host(origin + strlen(scheme), port)));
}

// It takes as long for a near miss as for any other.
static bool has_token(const viewer *server, const char *uri)
{
    if (!uri || strlen(uri) < PREFIX_LENGTH)
        return false;
    int difference = 0;
    for (size_t i = 0; i < PREFIX_LENGTH; i++)
        difference |= uri[i] ^ server->prefix[i];
    return difference == 0;
}

static void serve_page_file(reply *out, const char *name)
{
    for (const page_file *file = page_files; file->name; file++) {
        if (strcmp(file->name, *name ? name : "index.html") == 0) {
            reply_expect_bytes(out, file->type);
            trw_put(&out->bytes, file->data, file->size);
            return;
        }
    }
    reply_refuse(out, REPLY_NOT_FOUND, "there is no such route");
}

// Its data is NULL if it is refused.
static trw_bytes read_body(struct mg_connection *connection, reply *out, size_t most)
{
    long long size = mg_get_request_info(connection)->content_length;
    if (size < 0 || size > (long long)most) {
        reply_refuse(out, REPLY_TOO_LARGE, "a POST needs a Content-Length of at most %u MiB",
                     (unsigned)(most >> 20));
        return (trw_bytes){0};
    }
    uint8_t *body = trw_new(&out->task, uint8_t, (size_t)size + 1);
    if (body && (size == 0 || mg_read(connection, body, (size_t)size) == size))
        return (trw_bytes){body, (size_t)size};
    reply_refuse(out, REPLY_FAILED, "the request's body could not be received");
    return (trw_bytes){0};
}

static void serve_route(struct mg_connection *connection, reply *out, const char *route)
{
    const struct mg_request_info *info = mg_get_request_info(connection);
    viewer *server = info->user_data;
    bool has_body = strcmp(info->request_method, "POST") == 0;
    api_request request = {
        .route = route,
        .query = info->query_string ? info->query_string : "",
        .body = has_body ? read_body(connection, out, api_max_body(route)) : (trw_bytes){0},
    };
    if (request.body.data || !has_body)
        api_serve(&server->games, &request, out);
}

typedef struct exchange {
    http_client client;
    reply out;
} exchange;

static void *serve(void *argument)
{
    static const char api[] = "api/";
    struct mg_connection *connection = ((exchange *)argument)->client.connection;
    reply *out = &((exchange *)argument)->out;
    const struct mg_request_info *info = mg_get_request_info(connection);
    const char *uri = info->local_uri_raw;
    if (!is_from_here(connection))
        reply_refuse(out, REPLY_FORBIDDEN, "this serves only its own page, at 127.0.0.1");
    else if (!has_token(info->user_data, uri))
        reply_refuse(out, REPLY_FORBIDDEN, "open the whole address that `trowel view` printed");
    else if (strcmp(info->request_method, "GET") != 0 && strcmp(info->request_method, "POST") != 0)
        reply_refuse(out, REPLY_WRONG_METHOD, "this takes only GET and POST");
    else if (strncmp(uri + PREFIX_LENGTH, api, strlen(api)) == 0)
        serve_route(connection, out, uri + PREFIX_LENGTH + strlen(api));
    else
        serve_page_file(out, uri + PREFIX_LENGTH);
    return NULL;
}

// civetweb may be built to give its threads 100 KiB of stack, which the library would overrun.
static void serve_on_large_stack(exchange *current)
{
    trw_thread thread;
    if (trw_thread_start(&thread, serve, current))
        trw_thread_join(thread);
    else
        reply_refuse(&current->out, REPLY_FAILED, "no thread could be started for this request");
}

// This takes every request, so that civetweb's own ways to serve files are never reached.
static int on_request(struct mg_connection *connection)
{
    exchange current = {.client.connection = connection};
    reply_begin(&current.out, http_sink(&current.client));
    serve_on_large_stack(&current);
    return (int)reply_end(&current.out);
}

static void *open_input(void *session)
{
    trowel_describe(session, NULL, 0, &(trowel_listener){0});
    return NULL;
}

// The first of the threads that serve opens the input, while the browser has yet to start.
static void *on_new_thread(const struct mg_context *context, int type)
{
    viewer *server = mg_get_user_data(context);
    trowel *session = server->games.given.session;
    trw_thread thread;
    if (type == SERVING_THREAD && session && !atomic_exchange(&server->has_begun_opening, true) &&
        trw_thread_start(&thread, open_input, session))
        trw_thread_join(thread);
    return NULL;
}

static bool start_listening(viewer *server, uint16_t port)
{
    char place[sizeof "127.0.0.1:65535"];
    snprintf(place, sizeof place, "127.0.0.1:%u", port);
    // Each open connection holds a thread, even one that sends nothing. A shorter time limit would
    // free those sooner, but would also cut off a busy page in the middle of a download.
    const char *options[] = {"listening_ports",   place, "num_threads", "128", "tcp_nodelay", "1",
                             "enable_keep_alive", "yes", "decode_url",  "no",  NULL};
    struct mg_callbacks callbacks = {.begin_request = on_request, .init_thread = on_new_thread};
    const struct mg_context *context = mg_start(&callbacks, server, options);
    struct mg_server_port bound;
    if (!context || mg_get_server_ports(context, 1, &bound) != 1)
        return false;
    snprintf(server->address, sizeof server->address, "http://127.0.0.1:%u%s", (uint16_t)bound.port,
             server->prefix);
    return true;
}

viewer *viewer_start(const viewed_game *game, uint16_t port)
{
    uint64_t token[2];
    viewer *server = trw_random_bytes(token, sizeof token) ? calloc(1, sizeof *server) : NULL;
    if (!server)
        return NULL;
    server->games = new_game_slot(*game);
    snprintf(server->prefix, sizeof server->prefix, "/%016" PRIx64 "%016" PRIx64 "/", token[0],
             token[1]);
    trw_return_large_buffers(); // each request has a thread of its own
    mg_init_library(0);
    if (start_listening(server, port))
        return server;
    free(server);
    return NULL;
}

const char *viewer_address(const viewer *server)
{
    return server->address;
}
