#include "reply.h"

#include <stdlib.h>
#include <string.h>

#include "lines.h"

enum { CHUNK_SIZE = 64 << 10, MAX_HEADER_BYTES = 8 << 10 };

#define LINES_TYPE "application/x-ndjson; charset=utf-8"

// Should a name from a game ever become markup, it could still run nothing and reach nobody.
#define SAFETY_HEADERS                                                                             \
    "Content-Security-Policy: default-src 'self'; img-src 'self' blob:; connect-src 'self' "       \
    "blob:; object-src 'none'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'\r\n"    \
    "Cross-Origin-Resource-Policy: same-origin\r\n"                                                \
    "X-Content-Type-Options: nosniff\r\n"                                                          \
    "Referrer-Policy: same-origin\r\n"                                                             \
    "Cache-Control: no-store\r\n"

static bool open_memory(memory_file *memory)
{
    memory->file = open_memstream(&memory->data, &memory->size);
    return memory->file != NULL;
}

static bool is_whole(memory_file *memory)
{
    return memory->file && fflush(memory->file) == 0 && !ferror(memory->file);
}

static void close_memory(memory_file *memory)
{
    if (memory->file)
        fclose(memory->file);
    free(memory->data);
}

bool reply_begin(reply *out, struct mg_connection *connection)
{
    *out = (reply){.connection = connection, .status = HTTP_OK};
    listen_for_lines(out);
    return open_memory(&out->lines) && open_memory(&out->bytes);
}

// ---- Sending ----

static void send_status(const reply *out, int status, const char *type)
{
    mg_printf(out->connection, "HTTP/1.1 %d %s\r\nContent-Type: %s\r\n" SAFETY_HEADERS, status,
              mg_get_response_code_text(out->connection, status), type);
}

static void send_whole(const reply *out, const memory_file *body)
{
    mg_printf(out->connection, "Content-Length: %zu\r\n\r\n", body->size);
    mg_write(out->connection, body->data, body->size);
}

// Beside bytes, the lines can only be warnings. As many as fit go in a header.
static void send_warnings(const reply *out)
{
    const char *end =
        memrchr(out->lines.data, '\n',
                out->lines.size < MAX_HEADER_BYTES ? out->lines.size : MAX_HEADER_BYTES);
    if (!end)
        return;
    char plain[MAX_HEADER_BYTES];
    char encoded[3 * MAX_HEADER_BYTES];
    snprintf(plain, sizeof plain, "%.*s", (int)(end - out->lines.data), out->lines.data);
    mg_url_encode(plain, encoded, sizeof encoded);
    mg_printf(out->connection, "Trowel-Warnings: %s\r\n", encoded);
}

void reply_flush(reply *out)
{
    if (!out->is_streaming) {
        send_status(out, HTTP_OK, LINES_TYPE);
        mg_printf(out->connection, "Transfer-Encoding: chunked\r\n\r\n");
        out->is_streaming = true;
    }
    out->is_lost = out->is_lost || !is_whole(&out->lines) ||
                   (out->lines.size > 0 &&
                    mg_send_chunk(out->connection, out->lines.data, (unsigned)out->lines.size) < 0);
    rewind(out->lines.file);
}

static int send_rest(reply *out)
{
    if (out->is_streaming) {
        reply_flush(out);
        // With no last chunk, the client knows that the answer is cut short.
        if (!out->is_lost)
            mg_send_chunk(out->connection, "", 0);
        return HTTP_OK;
    }
    if (!is_whole(&out->lines) || !is_whole(&out->bytes)) {
        mg_send_http_error(out->connection, HTTP_SERVER_ERROR, "out of memory");
        return HTTP_SERVER_ERROR;
    }
    if (out->byte_type && (out->status == HTTP_OK || out->bytes.size > 0)) {
        send_status(out, HTTP_OK, out->byte_type);
        send_warnings(out);
        send_whole(out, &out->bytes);
        return HTTP_OK;
    }
    int status = out->has_results ? HTTP_OK : out->status;
    send_status(out, status, LINES_TYPE);
    send_whole(out, &out->lines);
    return status;
}

int reply_end(reply *out)
{
    int status = send_rest(out);
    close_memory(&out->lines);
    close_memory(&out->bytes);
    return status;
}

// ---- Bytes ----

void reply_begin_bytes(reply *out, const char *type)
{
    out->byte_type = type;
}

void reply_put_bytes(reply *out, const void *data, size_t size)
{
    fwrite(data, 1, size, out->bytes.file);
}

// ---- Lines ----

void reply_open_line(reply *out, const char *type)
{
    fprintf(out->lines.file, "{\"type\":\"%s\"", type);
    out->has_results |= strcmp(type, "error") != 0 && strcmp(type, "warning") != 0;
}

void reply_close_line(reply *out)
{
    fputs("}\n", out->lines.file);
    if (!out->byte_type && ftell(out->lines.file) >= CHUNK_SIZE)
        reply_flush(out);
}

void reply_put_json(reply *out, const char *key, const char *json)
{
    fprintf(out->lines.file, ",\"%s\":%s", key, json);
}

void reply_put_text(reply *out, const char *key, const char *text)
{
    reply_put_json(out, key, text ? "\"" : "null");
    if (!text)
        return;
    for (const unsigned char *at = (const unsigned char *)text; *at; at++) {
        if (*at < ' ' || *at == '"' || *at == '\\')
            fprintf(out->lines.file, "\\u%04x", *at);
        else
            putc_unlocked(*at, out->lines.file);
    }
    fputc('"', out->lines.file);
}

void reply_put_number(reply *out, const char *key, double number)
{
    fprintf(out->lines.file, ",\"%s\":%.16g", key, number);
}

void reply_refuse(reply *out, int status, const char *text)
{
    if (out->status != HTTP_OK)
        return;
    out->status = status;
    reply_open_line(out, "error");
    reply_put_text(out, "path", "");
    reply_put_text(out, "text", text);
    reply_close_line(out);
}
