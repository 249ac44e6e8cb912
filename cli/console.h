// The terminal's side of a session: messages, the progress bar, JSON lines and the closing line.

#ifndef CLI_CONSOLE_H
#define CLI_CONSOLE_H

#include "base/os/process.h"
#include "command.h"
#include "report/lines.h"
#include "report/timer.h"

typedef struct console {
    json_lines lines; // first, so that the listener's `user` is both this and the console
    invocation *call;
    trowel *session;
    trowel_listener listener; // without --json, a command adds callbacks of its own
    void *context;            // for those
    bool is_json;
    bool is_quiet;
    trowel_status status;

    uint64_t outcomes[TROWEL_KEPT + 1];
    uint64_t written[TROWEL_MODEL + 1]; // by kind
    uint64_t skipped;
    uint64_t errors;
    uint64_t warnings;

    bool may_show_bar;
    bool shows_bar;
    progress_timer bar_timer;
} console;

void console_begin(console *out, invocation *call);
// Opens a session on the arguments, with the options given. False if there is none.
bool console_open(console *out);
bool console_open_with(console *out, trowel_strings inputs, const trowel_options *options);
// Notes the status of a call.
void console_note(console *out, trowel_status status);
// Closes the session, and gives the exit status.
int console_end(console *out);

// Call this before printing, so that text does not run into the bar.
void console_hide_bar(console *out);

// The closing line: what was written where.
void console_summarise(console *out, const char *folder);

const char *plural(uint64_t count); // "s" or ""

#endif
