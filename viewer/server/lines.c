#include "lines.h"

#include <time.h>

#define PROGRESS_PERIOD 0.1 // seconds

static const char *const kind_names[] = {"folder", "file", "picture", "model"};

static double seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static int http_status(trowel_status status)
{
    switch (status) {
    case TROWEL_OK:
        return HTTP_OK;
    case TROWEL_BAD_REQUEST:
        return HTTP_BAD_REQUEST;
    case TROWEL_NOT_FOUND:
        return HTTP_NOT_FOUND;
    case TROWEL_NO_MEMORY:
    case TROWEL_SYSTEM:
        return HTTP_SERVER_ERROR;
    default:
        return HTTP_UNREADABLE;
    }
}

static void on_message(void *user, const trowel_message *message)
{
    reply *out = user;
    if (out->status == HTTP_OK)
        out->status = http_status(message->status);
    reply_open_line(out, message->status == TROWEL_OK ? "warning" : "error");
    reply_put_text(out, "path", message->path);
    reply_put_text(out, "text", message->text);
    reply_close_line(out);
}

static void on_entry(void *out, const trowel_entry *entry)
{
    reply_open_line(out, "entry");
    reply_put_text(out, "path", entry->path);
    reply_put_text(out, "name", entry->name);
    reply_put_text(out, "kind", kind_names[entry->kind]);
    reply_put_text(out, "format", entry->format);
    reply_put_text(out, "part_of", entry->part_of);
    reply_put_number(out, "size", (double)entry->size);
    reply_put_number(out, "width", entry->width);
    reply_put_number(out, "height", entry->height);
    reply_close_line(out);
}

static void on_fact(void *out, const char *name, const char *value)
{
    reply_open_line(out, "fact");
    reply_put_text(out, "name", name);
    reply_put_text(out, "value", value);
    reply_close_line(out);
}

static void on_field(void *out, const trowel_field *field)
{
    reply_open_line(out, "field");
    reply_put_number(out, "offset", (double)field->offset);
    reply_put_number(out, "size", (double)field->size);
    reply_put_text(out, "name", field->name);
    reply_put_text(out, "value", field->value);
    reply_close_line(out);
}

static void on_find(void *out, const trowel_find *find)
{
    reply_open_line(out, "find");
    reply_put_text(out, "path", find->path);
    reply_put_text(out, "kind", kind_names[find->kind]);
    reply_put_number(out, "offset", (double)find->offset);
    reply_put_number(out, "size", (double)find->size);
    reply_put_text(out, "reading", find->reading);
    reply_put_number(out, "confidence", find->confidence);
    reply_close_line(out);
}

static void on_reading(void *out, const trowel_reading *reading)
{
    reply_open_line(out, "reading");
    reply_put_text(out, "path", reading->path);
    reply_put_text(out, "layout", reading->layout);
    reply_put_text(out, "text", reading->text);
    reply_put_json(out, "item", reading->json);
    reply_put_number(out, "confidence", reading->confidence);
    reply_put_json(out, "is_chosen", reading->is_chosen ? "true" : "false");
    reply_close_line(out);
}

static void on_bytes(void *out, const void *data, size_t size)
{
    reply_put_bytes(out, data, size);
}

// Sending something now and then is also how a long call learns that nobody waits for it.
static bool on_progress(void *user, double share)
{
    reply *out = user;
    if (!out->byte_type && seconds_now() >= out->next_progress_time) {
        reply_open_line(out, "progress");
        reply_put_number(out, "share", share);
        reply_close_line(out);
        reply_flush(out);
        out->next_progress_time = seconds_now() + PROGRESS_PERIOD;
    }
    return !out->is_lost;
}

void listen_for_lines(reply *out)
{
    out->next_progress_time = seconds_now() + PROGRESS_PERIOD;
    out->listener = (trowel_listener){
        .user = out,
        .message = on_message,
        .entry = on_entry,
        .fact = on_fact,
        .field = on_field,
        .find = on_find,
        .reading = on_reading,
        .bytes = on_bytes,
        .progress = on_progress,
    };
}
