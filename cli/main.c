#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "base/os/process.h"
#include "base/path.h"
#include "base/text.h"
#include "command.h"
#include "desktop.h"

#define COMMAND(name) extern const command name##_command;
#include "command_list.h"
#undef COMMAND

static const command *const commands[] = {
#define COMMAND(name) &name##_command,
#include "command_list.h" // NOLINT(readability-duplicate-include)
#undef COMMAND
};

static void print_overview(FILE *stream)
{
    fputs("Trowel digs models and pictures out of console games, and puts edits back.\n\n"
          "Usage: trowel COMMAND [OPTIONS] INPUT\n\nCommands:\n",
          stream);
    for (size_t i = 0; i < TRW_COUNT(commands); i++) {
        const char *summary = commands[i]->summary;
        fprintf(stream, "  %-8s %.*s\n", commands[i]->name, (int)strcspn(summary, "\n"), summary);
    }
    fputs("\n`trowel COMMAND --help` tells more. A path may run on through containers, as in\n"
          "game.cue/WORLD/WLDTEX.TM2/world_map.\n\nExample:\n  trowel convert game.cue -o work\n",
          stream);
}

static const command *command_named(const char *name)
{
    for (size_t i = 0; i < TRW_COUNT(commands); i++) {
        if (strcmp(commands[i]->name, name) == 0)
            return commands[i];
    }
    return NULL;
}

static int run_command(invocation *call, int count, char **arguments)
{
    const command *chosen = call->command;
    if (!parse_arguments(call, count, arguments))
        return STATUS_USAGE;
    if (has_option(call, "help")) {
        print_help(call);
        return STATUS_DONE;
    }
    if (TRW_ON_WINDOWS)
        expand_wildcards(call);
    if (call->arguments.count < chosen->least_arguments)
        trw_set_failure(&call->task, TROWEL_BAD_REQUEST, "it takes %s", chosen->usage);
    else if (call->arguments.count > chosen->most_arguments)
        trw_set_failure(&call->task, TROWEL_BAD_REQUEST, "\"%s\" is one argument too many",
                        call->arguments.items[chosen->most_arguments]);
    return trw_ok(&call->task) ? chosen->run(call) : STATUS_USAGE;
}

static int run(invocation *call, int count, char **arguments)
{
    if (count < 2) {
        print_overview(stderr);
        return STATUS_USAGE;
    }
    bool wants_help = trw_is_listed(arguments[1], "help --help -h");
    call->command = command_named(arguments[wants_help && count > 2 ? 2 : 1]);
    if (wants_help && call->command)
        print_help(call);
    else if (wants_help)
        print_overview(stdout);
    else if (call->command)
        return run_command(call, count - 1, arguments + 1);
    else if (strcmp(arguments[1], "--version") == 0)
        printf("trowel %s\n", trowel_version());
    else
        trw_set_failure(&call->task, TROWEL_BAD_REQUEST, "there is no command \"%s\"",
                        arguments[1]);
    return STATUS_DONE;
}

static int report_failure(const invocation *call)
{
    char text[3 * TRW_MESSAGE_SIZE];
    trw_copy_printable(text, sizeof text, call->task.message);
    if (call->task.status != TROWEL_BAD_REQUEST) {
        fprintf(stderr, "trowel: %s\n", text);
        return STATUS_FAILED;
    }
    const char *name = call->command ? call->command->name : "";
    const char *space = *name ? " " : "";
    fprintf(stderr, "trowel%s%s: %s; see `trowel%s%s --help`\n", space, name, text, space, name);
    return STATUS_USAGE;
}

int main(int count, char **arguments)
{
    invocation call = {.task = trw_task_begin(NULL)};
    trw_strings words = trw_process_begin(&call.task, count, arguments);
    const char *const *typed = words.items;
    if (trw_has_own_window())
        words = words_for_desktop(&call.task, words);
    int status = run(&call, (int)words.count, (char **)words.items);
    errno = 0; // and it stays so if only an earlier write failed
    if (fflush(stdout) != 0 || ferror(stdout))
        trw_set_failure(&call.task, TROWEL_SYSTEM, "cannot write the listing: %s",
                        errno ? strerror(errno) : "the disk is full, or the pipe is closed");
    if (!trw_ok(&call.task))
        status = report_failure(&call);
    if (words.items != typed && status != STATUS_DONE) {
        fputs("Press Enter to close this window.\n", stderr);
        fflush(stderr);
        getchar();
    }
    trw_task_end(&call.task);
    return status;
}
