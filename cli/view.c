#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/disk.h"
#include "base/os/process.h"
#include "base/path.h"
#include "base/text.h"
#include "console.h"
#include "server/server.h"

// A browser keeps a page's storage by its port, and the user's changes lie there.
enum { USUAL_PORT = 47865 };

// The options that change what an asset looks like, each as one word of a command.
static trowel_strings words_to_copy(invocation *call)
{
    TRW_LIST(const char *) words = {0};
    for (size_t i = 0; i < call->given.count; i++) {
        const given_option *given = &call->given.items[i];
        if (!trw_is_listed(given->option->name, "port no-open json quiet threads"))
            trw_append(&call->task, &words,
                       trw_format_text(&call->task, given->value ? "--%s=%s" : "--%s",
                                       given->option->name, given->value));
    }
    return (trowel_strings){words.items, words.count};
}

static void announce(console *out, const char *address)
{
    if (out->is_json) {
        trw_json_text(lines_begin(&out->lines, "address"), "url", address);
        lines_end(&out->lines);
    } else {
        puts(address);
    }
    fflush(stdout);
    bool is_opened = !has_option(out->call, "no-open") &&
                     trw_open_browser(&out->call->task, address, !out->session);
    if (!out->is_quiet)
        fprintf(stderr, "%s %s stops the viewer.\n",
                is_opened ? "If no browser shows this address, open it in one."
                          : "Open this address in a browser.",
                trw_has_own_window() ? "Closing this window" : "Ctrl-C");
    fflush(stderr);
}

static void serve_until(console *out, const viewed_game *game, uint16_t port)
{
    bool prefers_usual_port = !has_option(out->call, "port") && !has_option(out->call, "no-open");
    viewer *server = prefers_usual_port ? viewer_start(game, USUAL_PORT) : NULL;
    if (!server)
        server = viewer_start(game, port);
    if (!server) {
        trw_set_failure(&out->call->task, TROWEL_SYSTEM,
                        "cannot listen on port %u: %s; --port 0 picks a free one", port,
                        TRW_ON_WINDOWS ? "Address already in use, or reserved" : strerror(errno));
        return;
    }
    announce(out, viewer_address(server));
    trw_wait_for_interrupt();
    exit(STATUS_DONE); // with the session open, since requests may be under way
}

static int run(invocation *call)
{
    viewed_game game = {
        .input = call->arguments.count ? call->arguments.items[0] : NULL,
        .options = session_options(call),
        .words = words_to_copy(call),
        .edits = option_text(call, "edits"),
    };
    uint16_t port = (uint16_t)option_number(call, "port", 0, UINT16_MAX);
    game.options.no_links = true; // one could lead out of the input

    if (game.edits && trw_disk_look(&call->task, game.edits).kind != TRW_DISK_FOLDER)
        usage_error(call, "--edits %s is not a folder; give the one that `convert` wrote into",
                    game.edits);

    trw_hold_interrupts();
    console out;
    console_begin(&out, call);
    if (!game.input || console_open_with(&out, (trowel_strings){&game.input, 1}, &game.options)) {
        game.session = out.session;
        serve_until(&out, &game, port);
    }
    return console_end(&out);
}

const command view_command = {
    .name = "view",
    .usage = "[INPUT]",
    .summary = "Look through a game in the browser, and make a mod of it there.\n"
               "With no INPUT, you choose the game there.\n"
               "The first line of output is the address, which works on this computer only.",
    .example = "game.cue",
    .options =
        (const option_rule[]){{"port", 0, "N", "The port to listen on; by default a free one"},
                              {"edits", 0, "DIR",
                               "Show the game with this work folder's edits, and follow each save"},
                              {"no-open", 0, NULL, "Print the address, but start no browser"},
                              {0}},
    .shared = "all-lods join-chunks frames plain-skins opaque palette with recipe no-scan as",
    .most_arguments = 1,
    .run = run,
};
