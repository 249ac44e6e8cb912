#include <stdio.h>
#include <string.h>

#include "base/os/process.h"
#include "console.h"

static void on_change(void *user, const trowel_change *change)
{
    console *out = user;
    if (!out->is_quiet) {
        console_hide_bar(out);
        printf("%s -> %s: %s\n", change->file, change->path, change->text);
    }
}

static void name_output(void *user, const trowel_output *output)
{
    console *out = user;
    out->outcomes[output->outcome]++;
    out->written[output->kind] += output->outcome == TROWEL_WRITTEN;
    console_hide_bar(out);
    printf("%s %s\n",
           output->outcome != TROWEL_WRITTEN  ? "Already there:"
           : has_option(out->call, "dry-run") ? "Would write"
                                              : "Wrote",
           output->file);
}

static void on_fact(void *user, const char *name, const char *value)
{
    console *out = user;
    console_hide_bar(out);
    if (strcmp(name, "unchanged") == 0)
        fprintf(stderr,
                "trowel: nothing in %s differs from the original, so there is nothing to pack\n",
                value);
    else if (strcmp(name, "removed") == 0)
        printf("%s %s, of an earlier run\n",
               has_option(out->call, "dry-run") ? "Would remove" : "Removed", value);
    else if (strcmp(name, "plain") == 0)
        puts(value);
}

static int run(invocation *call)
{
    trw_return_large_buffers();
    bool is_dry = has_option(call, "dry-run");
    const char *folder = is_dry ? option_text(call, "output") : required_text(call, "output");
    unsigned flags = (has_option(call, "patch") ? TROWEL_PATCH : 0U) |
                     (has_option(call, "grow") ? TROWEL_GROW : 0U) |
                     (has_option(call, "approximate") ? TROWEL_APPROXIMATE : 0U) |
                     (has_option(call, "keep-collision") ? TROWEL_KEEP_COLLISION : 0U) |
                     (is_dry ? TROWEL_DRY_RUN : 0U);
    trowel_options options = session_options(call);
    console out;
    console_begin(&out, call);
    if (!out.is_json)
        out.listener.change = on_change;
    if (!out.is_json && !out.is_quiet) {
        out.listener.output = name_output;
        out.listener.fact = on_fact;
    }
    if (console_open_with(&out, (trowel_strings){call->arguments.items, 1}, &options)) {
        trw_catch_interrupts();
        console_note(
            &out, trowel_pack(out.session, call->arguments.items[1], folder, flags, &out.listener));
        if (is_dry) {
            out.outcomes[TROWEL_WRITTEN] = out.written[TROWEL_FILE] = 0;
            folder = folder ? folder : "disk";
        }
        console_summarise(&out, folder);
    }
    return console_end(&out);
}

const command pack_command = {
    .name = "pack",
    .usage = "ORIGINAL EDITS -o DIR",
    .summary = "Put edited pictures, models and members back into a copy of the game.\n"
               "EDITS is the folder that `convert` or `extract` wrote, or a zip of it.\n"
               "Only what differs is changed.",
    .example = "game.cue work -o mod",
    .options =
        (const option_rule[]){
            {"output", 'o', "DIR", "The folder that gets the changed files"},
            {"patch", 0, NULL, "Write xdelta patches instead"},
            {"grow", 0, NULL, "Let a file that no longer fits move to the end of its disc"},
            {"approximate", 0, NULL, "Accept colours and weights that can be stored only roughly"},
            {"keep-collision", 0, NULL, "Accept that faces move and their collision does not"},
            {"dry-run", 0, NULL, "List the changes, and write nothing"},
            {0},
        },
    .shared =
        "all-lods join-chunks frames plain-skins opaque palette with recipe no-scan as add remove "
        "ignore force",
    .least_arguments = 2,
    .most_arguments = 2,
    .run = run,
};
