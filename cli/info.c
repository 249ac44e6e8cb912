#include <inttypes.h>
#include <stdio.h>

#include "console.h"

static void on_entry(void *user, const trowel_entry *entry)
{
    (void)user;
    printf("%s (%s)\n", entry->path, entry->format ? entry->format : kind_name(entry->kind));
}

static void on_fact(void *user, const char *name, const char *value)
{
    (void)user;
    printf("  %-14s %s\n", name, value);
}

static void on_field(void *user, const trowel_field *field)
{
    (void)user;
    printf("  0x%08" PRIx64 "  %-36s %s\n", field->offset, field->name, field->value);
}

static int run(invocation *call)
{
    unsigned flags = has_option(call, "fields") ? TROWEL_FIELDS : 0;
    console out;
    console_begin(&out, call);
    if (!out.is_json) {
        out.listener.entry = on_entry;
        out.listener.fact = on_fact;
        out.listener.field = on_field;
    }
    out.listener.progress = NULL;
    if (console_open(&out))
        console_note(&out, trowel_describe(out.session, NULL, flags, &out.listener));
    return console_end(&out);
}

const command info_command = {
    .name = "info",
    .usage = "INPUT...",
    .summary = "Say what a file or asset is, and give its figures.",
    .example = "--fields game.cue/WORLD/WLDTEX.TM2",
    .options =
        (const option_rule[]){{"fields", 0, NULL, "List each field as parsed: offset, name, value"},
                              {0}},
    .shared = "all-lods join-chunks frames palette with recipe as",
    .least_arguments = 1,
    .most_arguments = SIZE_MAX,
    .run = run,
};
