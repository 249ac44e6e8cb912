#include <inttypes.h>
#include <stdio.h>

#include "console.h"

static void on_entry(void *user, const trowel_entry *entry)
{
    (void)user;
    char size[32] = "";
    if (entry->kind == TROWEL_FILE)
        snprintf(size, sizeof size, "%" PRIu64, entry->size);
    else if (entry->width)
        snprintf(size, sizeof size, "%" PRIu32 "x%" PRIu32, entry->width, entry->height);
    const char *what = entry->kind == TROWEL_FILE ? entry->format : kind_name(entry->kind);
    printf("%-18s %11s  %s", what ? what : "-", size, entry->path);
    if (entry->part_of)
        printf("  (with %s)", entry->part_of);
    putchar('\n');
}

static int run(invocation *call)
{
    unsigned flags = has_option(call, "recursive") ? TROWEL_RECURSIVE : 0;
    console out;
    console_begin(&out, call);
    if (!out.is_json)
        out.listener.entry = on_entry;
    out.listener.progress = NULL;
    if (console_open(&out))
        console_note(&out, trowel_list(out.session, NULL, flags, &out.listener));
    return console_end(&out);
}

const command ls_command = {
    .name = "ls",
    .usage = "INPUT...",
    .summary = "List members and assets, with format and size.",
    .example = "-R game.cue/WORLD",
    .options = (const option_rule[]){{"recursive", 'R', NULL, "Go all the way down"}, {0}},
    .shared = "with frames recipe no-scan as",
    .least_arguments = 1,
    .most_arguments = SIZE_MAX,
    .run = run,
};
