#include "console.h"

static int run(invocation *call)
{
    const char *folder = required_text(call, "output");
    unsigned flags = has_option(call, "recursive") ? TROWEL_RECURSIVE : 0;
    console out;
    console_begin(&out, call);
    if (console_open(&out)) {
        trw_catch_interrupts();
        console_note(&out, trowel_extract(out.session, folder, flags, &out.listener));
        console_summarise(&out, folder);
    }
    return console_end(&out);
}

const command extract_command = {
    .name = "extract",
    .usage = "INPUT... -o DIR",
    .summary = "Write a container's members, byte for byte.",
    .example = "game.cue --only '*.TIM' -o files",
    .options =
        (const option_rule[]){
            {"output", 'o', "DIR", "The folder to write into"},
            {"recursive", 'R', NULL, "Open the containers among the members too"},
            {0},
        },
    .shared = "only as force",
    .least_arguments = 1,
    .most_arguments = SIZE_MAX,
    .run = run,
};
