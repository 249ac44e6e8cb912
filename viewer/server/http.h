// Answers as HTTP.

#ifndef VIEWER_HTTP_H
#define VIEWER_HTTP_H

#include <civetweb.h>

#include "api/reply.h"

typedef struct http_client {
    struct mg_connection *connection;
    bool gets_chunks;
} http_client;

reply_sink http_sink(http_client *client);

#endif
