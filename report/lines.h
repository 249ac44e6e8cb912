// What the library tells a listener, as the JSON lines of docs/commands.md.

#ifndef REPORT_LINES_H
#define REPORT_LINES_H

#include "base/json.h"

typedef struct json_lines {
    trw_buffer text;
    // Called after each line. It sends the text on and empties it, or lets more gather.
    void (*on_line)(struct json_lines *lines);
} json_lines;

// Makes a line of every event but `bytes` and `progress`. Its `user` is `lines`: make that the
// first member of a structure, and callbacks of your own can take the place of some of these.
trowel_listener lines_listener(json_lines *lines);

// Starts a line with its "type". Add keys to it, and then end it.
trw_buffer *lines_begin(json_lines *lines, const char *type);
void lines_end(json_lines *lines);
// For paths on disk. trw_json_text would make them printable, and so name other files.
void lines_put_exact_text(trw_buffer *json, const char *key, const char *text);

void lines_put_message(json_lines *lines, const trowel_message *message);
void lines_put_output(json_lines *lines, const trowel_output *output);
void lines_put_skipped(json_lines *lines, const trowel_skipped *skipped);
void lines_put_format(json_lines *lines, const trowel_format *format);

const char *kind_name(trowel_kind kind);
const char *severity_name(trowel_status status); // "warning" or "error"

#endif
