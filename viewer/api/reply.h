// The answer to one request: JSON lines, which stream, or bytes, which go whole or not at all.

#ifndef VIEWER_API_REPLY_H
#define VIEWER_API_REPLY_H

#include "report/lines.h"
#include "report/timer.h"

// Numbered as in HTTP, whatever carries the answer.
typedef enum reply_status {
    REPLY_OK = 200,
    REPLY_BAD_REQUEST = 400,
    REPLY_FORBIDDEN = 403,
    REPLY_NOT_FOUND = 404,
    REPLY_WRONG_METHOD = 405,
    REPLY_GONE = 410,
    REPLY_TOO_LARGE = 413,
    REPLY_UNREADABLE = 422,
    REPLY_FAILED = 500,
} reply_status;

typedef struct reply_head {
    reply_status status;
    const char *type;     // a media type
    const char *warnings; // beside bytes: JSON lines, URL-encoded. Otherwise ""
    bool is_streamed;     // if not, the body is one write of `size` bytes
    size_t size;
} reply_head;

// Where an answer goes: a connection, or the page around a worker.
typedef struct reply_sink {
    void *user;
    void (*begin)(void *user, const reply_head *head);
    bool (*write)(void *user, trw_bytes part); // false once nobody waits for the answer
    void (*end)(void *user);                   // not called for an answer that was cut short
} reply_sink;

typedef struct reply {
    json_lines lines; // first, so that the listener's `user` is both this and the reply
    trw_task task;
    reply_sink sink;
    trowel_listener listener; // passes on all that it hears
    trw_buffer bytes;
    const char *byte_type; // NULL for JSON lines
    const char *line_type;
    reply_status status; // of the first failure
    size_t line_count;
    size_t message_count; // among those lines
    bool is_streaming;
    bool is_cut_short;
    progress_timer timer;
} reply;

void reply_begin(reply *out, reply_sink sink);
// Sends what is left, and gives the status that the answer had.
reply_status reply_end(reply *out);

// Only the first refusal is told.
void reply_refuse(reply *out, reply_status status, const char *format, ...) TRW_PRINTF(3, 4);

// From here on the answer is what the listener hears as `bytes`, unless something fails.
void reply_expect_bytes(reply *out, const char *type);
// From here on the answer is lines, with each file's bytes after its `output` line.
void reply_expect_files(reply *out);
// Among those: a `piece` line, and then the bytes.
void reply_put_piece(reply *out, trw_bytes piece);

#endif
