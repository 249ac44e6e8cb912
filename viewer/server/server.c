// Listening, and deciding who is served.

#include "server.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "page_files.h"
#include "routes.h"

enum {
    PREFIX_LENGTH = sizeof "/0123456789abcdef0123456789abcdef/" - 1,
    STACK_SIZE = 8 << 20,
};

struct viewer {
    viewer_setup setup;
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
        if (strcasecmp(host, own) == 0 || (port == 80 && strcasecmp(host, names[i]) == 0))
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

static bool serve_page(reply *out, const char *name)
{
    for (const page_file *file = page_files; file->name; file++) {
        if (strcmp(file->name, *name ? name : "index.html") == 0) {
            reply_begin_bytes(out, file->type);
            reply_put_bytes(out, file->data, file->size);
            return true;
        }
    }
    return false;
}

static void *serve(void *argument)
{
    reply *out = argument;
    const struct mg_request_info *info = mg_get_request_info(out->connection);
    const viewer *server = info->user_data;
    const char *uri = info->local_uri_raw;
    if (!is_from_here(out->connection))
        reply_refuse(out, HTTP_FORBIDDEN, "this serves only its own page, at 127.0.0.1");
    else if (!has_token(server, uri))
        reply_refuse(out, HTTP_FORBIDDEN, "open the whole address that `trowel view` printed");
    else if (strcmp(info->request_method, "GET") != 0 && strcmp(info->request_method, "POST") != 0)
        reply_refuse(out, HTTP_WRONG_METHOD, "this takes only GET and POST");
    else if (!serve_route(&server->setup, out, uri + PREFIX_LENGTH) &&
             !serve_page(out, uri + PREFIX_LENGTH))
        reply_refuse(out, HTTP_NOT_FOUND, "there is no such route");
    return NULL;
}

// civetweb may be built to give its threads 100 KiB of stack, which the library would overrun.
static void serve_on_large_stack(reply *out)
{
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_SIZE);
    pthread_t thread;
    if (pthread_create(&thread, &attributes, serve, out) == 0)
        pthread_join(thread, NULL);
    else
        reply_refuse(out, HTTP_SERVER_ERROR, "no thread could be started for this request");
    pthread_attr_destroy(&attributes);
}

// This takes every request, so that civetweb's own ways to serve files are never reached.
static int on_request(struct mg_connection *connection)
{
    reply out;
    if (reply_begin(&out, connection))
        serve_on_large_stack(&out);
    return reply_end(&out);
}

static bool start_listening(viewer *server)
{
    char place[sizeof "127.0.0.1:65535"];
    snprintf(place, sizeof place, "127.0.0.1:%u", server->setup.port);
    // Each open connection holds a thread, and a browser opens six.
    const char *options[] = {"listening_ports",   place, "num_threads", "32", "tcp_nodelay", "1",
                             "enable_keep_alive", "yes", "decode_url",  "no", NULL};
    const struct mg_context *context =
        mg_start(&(struct mg_callbacks){.begin_request = on_request}, server, options);
    struct mg_server_port bound;
    if (!context || mg_get_server_ports(context, 1, &bound) != 1)
        return false;
    snprintf(server->address, sizeof server->address, "http://127.0.0.1:%u%s", (uint16_t)bound.port,
             server->prefix);
    return true;
}

viewer *viewer_start(const viewer_setup *setup)
{
    uint64_t token[2];
    viewer *server = getentropy(token, sizeof token) == 0 ? calloc(1, sizeof *server) : NULL;
    if (!server)
        return NULL;
    server->setup = *setup;
    snprintf(server->prefix, sizeof server->prefix, "/%016" PRIx64 "%016" PRIx64 "/", token[0],
             token[1]);
    mg_init_library(0);
    if (start_listening(server))
        return server;
    free(server);
    return NULL;
}

const char *viewer_address(const viewer *server)
{
    return server->address;
}
