// A command is one descriptor, and one line in command_list.h: options in, one library call, text
// out.

#ifndef CLI_COMMAND_H
#define CLI_COMMAND_H

#include "base/os/os.h"

enum { STATUS_DONE = 0, STATUS_FAILED = 1, STATUS_USAGE = 2 };

typedef struct option_rule {
    const char *name;
    char letter;       // or 0
    const char *value; // what the help calls its value, or NULL if it takes none
    const char *help;
} option_rule;

typedef struct invocation invocation;

typedef struct command {
    const char *name;
    const char *usage; // what follows the name
    const char *summary;
    const char *example;        // the arguments of one
    const option_rule *options; // its own; ends with a NULL name
    const char *shared; // the names of those that it takes from the shared table in options.c
    size_t least_arguments;
    size_t most_arguments;
    int (*run)(invocation *call);
} command;

typedef struct given_option {
    const option_rule *option;
    const char *value;
} given_option;

// A command with its arguments. A failure in the task is wrong usage.
struct invocation {
    const command *command;
    trw_task task;
    trw_strings arguments;
    TRW_LIST(given_option) given;
};

#define usage_error(call, ...) trw_fail(&(call)->task, TROWEL_BAD_REQUEST, __VA_ARGS__)

// ---- options.c ----

bool parse_arguments(invocation *call, int count, char **arguments);
void print_help(invocation *call);

bool has_option(const invocation *call, const char *name);
const char *option_text(const invocation *call, const char *name); // the last given, or NULL
const char *required_text(invocation *call, const char *name);     // "" on failure
// Decimal or 0x hexadecimal, with K, M or G for powers of 1024.
uint64_t option_number(invocation *call, const char *name, uint64_t otherwise, uint64_t most);
// The library's options, from those given.
trowel_options session_options(invocation *call);

// ---- pairs.c ----

// Takes two whole numbers within the bounds, and the letter between them, off the text.
bool take_pair(const char **text, char joint, long long least, long long most, int32_t pair[2]);
// Both leave the numbers alone if the option is not given. `form` says what a mistake should be.
void option_pair(invocation *call, const char *name, char joint, long long least, const char *form,
                 int32_t pair[2]);
void option_size(invocation *call, int32_t size[2]);

#endif
