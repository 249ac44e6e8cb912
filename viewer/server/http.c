#include "http.h"

// Should a name from a game ever become markup, it could still run nothing and reach nobody.
#define SAFETY_HEADERS                                                                             \
    "Content-Security-Policy: default-src 'self'; img-src 'self' blob:; connect-src 'self' "       \
    "blob:; object-src 'none'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'\r\n"    \
    "Cross-Origin-Resource-Policy: same-origin\r\n"                                                \
    "X-Content-Type-Options: nosniff\r\n"                                                          \
    "Referrer-Policy: same-origin\r\n"                                                             \
    "Cache-Control: no-store\r\n"

static void send_head(void *user, const reply_head *head)
{
    http_client *client = user;
    struct mg_connection *connection = client->connection;
    int status = (int)head->status;
    mg_printf(connection, "HTTP/1.1 %d %s\r\nContent-Type: %s\r\n" SAFETY_HEADERS, status,
              mg_get_response_code_text(connection, status), head->type);
    if (*head->warnings)
        mg_printf(connection, "Trowel-Warnings: %s\r\n", head->warnings);
    client->gets_chunks = head->is_streamed;
    if (head->is_streamed)
        mg_printf(connection, "Transfer-Encoding: chunked\r\n\r\n");
    else
        mg_printf(connection, "Content-Length: %lu\r\n\r\n", (unsigned long)head->size);
}

static bool send_part(void *user, trw_bytes part)
{
    const http_client *client = user;
    if (client->gets_chunks)
        return mg_send_chunk(client->connection, (const char *)part.data, (unsigned)part.size) > 0;
    return mg_write(client->connection, part.data, part.size) > 0;
}

// With no last chunk, the client knows that the answer was cut short.
static void send_end(void *user)
{
    const http_client *client = user;
    if (client->gets_chunks)
        mg_send_chunk(client->connection, "", 0);
}

reply_sink http_sink(http_client *client)
{
    return (reply_sink){client, send_head, send_part, send_end};
}
