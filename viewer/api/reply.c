#include "api/reply.h"

#include <ctype.h>

enum { CHUNK_SIZE = 64 << 10, MAX_WARNING_BYTES = 8 << 10 };

#define LINES_TYPE "application/x-ndjson; charset=utf-8"
#define FILES_TYPE "application/x-trowel-files"
#define PROGRESS_DELAY 0.1 // seconds

// ---- Sending ----

static void send_part(reply *out, trw_bytes part)
{
    out->is_cut_short = out->is_cut_short || (part.size && !out->sink.write(out->sink.user, part));
}

static void stream_lines(reply *out)
{
    if (!out->is_streaming)
        out->sink.begin(out->sink.user, &(reply_head){REPLY_OK, out->line_type, "", true, 0});
    out->is_streaming = true;
    out->is_cut_short = out->is_cut_short || !trw_ok(&out->task);
    send_part(out, trw_buffer_bytes(&out->lines.text));
    out->lines.text.size = 0;
}

// Beside bytes, the lines can only be warnings. As many go along as fit in a header of HTTP.
static const char *encode_warnings(reply *out)
{
    const uint8_t *lines = out->lines.text.data;
    size_t size = TRW_MIN(out->lines.text.size, MAX_WARNING_BYTES);
    while (size > 0 && lines[size - 1] != '\n')
        size--;
    trw_buffer encoded = {.task = &out->task};
    for (size_t i = 0; i + 1 < size; i++)
        trw_put_format(&encoded, lines[i] < 0x80 && isalnum(lines[i]) ? "%c" : "%%%02x", lines[i]);
    return trw_buffer_text(&encoded);
}

static reply_status send_whole(reply *out)
{
    static const char no_memory[] =
        "{\"type\":\"error\",\"path\":\"\",\"text\":\"out of memory\"}\n";
    reply_head head = {.status = REPLY_OK, .type = out->line_type, .warnings = ""};
    trw_bytes body = trw_buffer_bytes(&out->lines.text);
    if (!trw_ok(&out->task)) {
        head.status = REPLY_FAILED;
        body = (trw_bytes){(const uint8_t *)no_memory, sizeof no_memory - 1};
    } else if (out->byte_type && (out->status == REPLY_OK || out->bytes.size > 0)) {
        head.type = out->byte_type;
        head.warnings = encode_warnings(out);
        body = trw_buffer_bytes(&out->bytes);
    } else if (out->line_count == out->message_count) {
        head.status = out->status;
    }
    head.size = body.size;
    out->sink.begin(out->sink.user, &head);
    send_part(out, body);
    return head.status;
}

reply_status reply_end(reply *out)
{
    reply_status status = REPLY_OK;
    if (out->is_streaming)
        stream_lines(out);
    else
        status = send_whole(out);
    if (!out->is_cut_short)
        out->sink.end(out->sink.user);
    trw_task_end(&out->task);
    return status;
}

// ---- Listening ----

static reply_status status_of(trowel_status status)
{
    switch (status) {
    case TROWEL_OK:
        return REPLY_OK;
    case TROWEL_BAD_REQUEST:
        return REPLY_BAD_REQUEST;
    case TROWEL_NOT_FOUND:
        return REPLY_NOT_FOUND;
    case TROWEL_NO_MEMORY:
    case TROWEL_SYSTEM:
        return REPLY_FAILED;
    default:
        return REPLY_UNREADABLE;
    }
}

static void on_line(json_lines *lines)
{
    reply *out = (reply *)lines;
    out->line_count++;
    if (!out->byte_type && lines->text.size >= CHUNK_SIZE)
        stream_lines(out);
}

static void on_message(void *user, const trowel_message *message)
{
    reply *out = user;
    if (out->status == REPLY_OK)
        out->status = status_of(message->status);
    out->message_count++;
    lines_put_message(&out->lines, message);
}

static void on_bytes(void *user, const void *data, size_t size)
{
    trw_put(&((reply *)user)->bytes, data, size);
}

// Sending something now and then is also how a long call learns that nobody waits for it.
static bool on_progress(void *user, double share)
{
    reply *out = user;
    if (!out->byte_type && timer_is_due(&out->timer)) {
        trw_json_float(lines_begin(&out->lines, "progress"), "share", (float)share);
        lines_end(&out->lines);
        stream_lines(out);
    }
    return !out->is_cut_short;
}

void reply_begin(reply *out, reply_sink sink)
{
    *out = (reply){
        .lines = {.text.task = &out->task, .on_line = on_line},
        .task = trw_task_begin(NULL),
        .sink = sink,
        .listener = lines_listener(&out->lines),
        .bytes.task = &out->task,
        .line_type = LINES_TYPE,
        .status = REPLY_OK,
        .timer = timer_start(PROGRESS_DELAY),
    };
    out->listener.message = on_message;
    out->listener.bytes = on_bytes;
    out->listener.progress = on_progress;
}

void reply_expect_bytes(reply *out, const char *type)
{
    out->byte_type = type;
}

static void on_file_bytes(void *user, const void *data, size_t size)
{
    reply *out = user;
    if (size < CHUNK_SIZE) {
        trw_put(&out->lines.text, data, size);
    } else {
        stream_lines(out);
        send_part(out, (trw_bytes){data, size});
    }
}

void reply_expect_files(reply *out)
{
    out->line_type = FILES_TYPE;
    out->listener.bytes = on_file_bytes;
}

void reply_put_piece(reply *out, trw_bytes piece)
{
    trw_json_integer(lines_begin(&out->lines, "piece"), "size", piece.size);
    lines_end(&out->lines);
    on_file_bytes(out, piece.data, piece.size);
}

void reply_refuse(reply *out, reply_status status, const char *format, ...)
{
    if (out->status != REPLY_OK)
        return;
    out->status = status;
    va_list values;
    va_start(values, format);
    const char *text = trw_format_text_v(&out->task, format, values);
    va_end(values);
    on_message(out, &(trowel_message){TROWEL_BAD_REQUEST, "", text});
}
