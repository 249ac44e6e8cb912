#include "console.h"

static int run(invocation *call)
{
    const char *folder = required_text(call, "output");
    console out;
    console_begin(&out, call);
    if (console_open(&out)) {
        trw_catch_interrupts();
        console_note(&out, trowel_convert(out.session, folder, &out.listener));
        console_summarise(&out, folder);
    }
    return console_end(&out);
}

const command convert_command = {
    .name = "convert",
    .usage = "INPUT... -o DIR",
    .summary = "Write every picture as PNG and every model as GLB.\n"
               "It goes through all folders and containers, and scans the files it does not know.\n"
               "Open index.html in DIR to see them all. A second run does only what is new.",
    .example = "game.cue -o work",
    .options = (const option_rule[]){{"output", 'o', "DIR", "The folder to write into"}, {0}},
    .shared =
        "only all-palettes all-lods join-chunks frames plain-skins opaque palette with recipe "
        "no-scan as small force",
    .least_arguments = 1,
    .most_arguments = SIZE_MAX,
    .run = run,
};
