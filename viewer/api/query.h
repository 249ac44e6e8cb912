// A request's parameters, as in the query of a URL. A wrong one refuses the request.

#ifndef VIEWER_API_QUERY_H
#define VIEWER_API_QUERY_H

#include "api/reply.h"

typedef struct query {
    const char *text; // such as "path=game.cue%2FMENU&recursive=1"
    reply *out;
} query;

bool query_is_valid(const query *given);
void query_refuse(const query *given, const char *name, const char *rule);

const char *query_text(const query *given, const char *name); // NULL if absent or empty
int64_t query_number(const query *given, const char *name, int64_t otherwise, int64_t min,
                     int64_t max);
bool query_switch(const query *given, const char *name);
// Pairs of hexadecimal digits replace the first of `count` bytes.
void query_hex_bytes(const query *given, const char *name, uint8_t *bytes, size_t count);

#endif
