// The answer to one request: JSON Lines, which stream, or bytes, which go whole or not at all.

#ifndef VIEWER_REPLY_H
#define VIEWER_REPLY_H

#include <civetweb.h>
#include <stdio.h>
#include <trowel.h>

enum {
    HTTP_OK = 200,
    HTTP_BAD_REQUEST = 400,
    HTTP_FORBIDDEN = 403,
    HTTP_NOT_FOUND = 404,
    HTTP_WRONG_METHOD = 405,
    HTTP_TOO_LARGE = 413,
    HTTP_UNREADABLE = 422,
    HTTP_SERVER_ERROR = 500,
};

typedef struct memory_file {
    FILE *file;
    char *data; // these two hold after a flush
    size_t size;
} memory_file;

typedef struct reply {
    struct mg_connection *connection;
    trowel_listener listener; // passes on all that it hears
    memory_file lines;
    memory_file bytes;
    const char *byte_type; // NULL for JSON Lines
    int status;            // of the first failure
    bool has_results;      // lines that tell more than a failure
    bool is_streaming;
    bool is_lost; // the client has gone
    double next_progress_time;
} reply;

// End it even if this fails.
bool reply_begin(reply *out, struct mg_connection *connection);
// Sends what is left, and gives the HTTP status.
int reply_end(reply *out);

void reply_refuse(reply *out, int status, const char *text);

// From here on the answer is bytes, unless something fails. The type may be changed later.
void reply_begin_bytes(reply *out, const char *type);
void reply_put_bytes(reply *out, const void *data, size_t size);

// A line is an object with a "type", and the keys put between these two calls.
void reply_open_line(reply *out, const char *type);
void reply_close_line(reply *out);
void reply_put_text(reply *out, const char *key, const char *text); // NULL writes null
void reply_put_number(reply *out, const char *key, double number);
void reply_put_json(reply *out, const char *key, const char *json);

// Sends the lines so far.
void reply_flush(reply *out);

#endif
