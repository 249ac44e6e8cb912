// The terminal's side of a session: messages, the progress bar, JSON lines and the closing line.

#ifndef CLI_CONSOLE_H
#define CLI_CONSOLE_H

#include "base/json.h"
#include "command.h"

typedef struct console {
    invocation *call;
    trowel *session;
    trowel_listener listener; // its `user` is the console; a command adds callbacks of its own
    void *context;            // for those
    bool is_json;
    bool is_quiet;
    trowel_status status;

    uint64_t outcomes[TROWEL_KEPT + 1];
    uint64_t written[TROWEL_MODEL + 1]; // by kind
    uint64_t errors;
    uint64_t warnings;

    trw_buffer line;
    bool may_show_bar;
    bool shows_bar;
    double next_bar_time;
} console;

void console_begin(console *out, invocation *call);
// Opens a session on the arguments, with the options given. False if there is none.
bool console_open(console *out);
bool console_open_with(console *out, trowel_strings inputs, const trowel_options *options);
// Notes the status of a call.
void console_note(console *out, trowel_status status);
// Closes the session, and gives the exit status.
int console_end(console *out);

// Starts a JSON line with its "type". Add keys to it, then print it.
trw_buffer *console_json(console *out, const char *type);
void console_print_json(console *out);
// Call this before printing, so that text does not run into the bar.
void console_hide_bar(console *out);

void console_print_entry_as_json(console *out, const trowel_entry *entry);
// The closing line: what was written where.
void console_summarise(console *out, const char *folder);

// Ctrl-C then ends the work at the next node, with nothing half-written left.
void console_catch_interrupts(void);

const char *kind_name(trowel_kind kind);
const char *plural(uint64_t count); // "s" or ""

#endif
