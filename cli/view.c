#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/text.h"
#include "console.h"
#include "server/server.h"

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

// The browser gets a process group of its own, so that it outlives Ctrl-C, and no say on our
// output.
static bool open_browser(const char *address)
{
    char *arguments[] = {"xdg-open", (char *)address, NULL};
    sigset_t none;
    sigemptyset(&none);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETPGROUP);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
        posix_spawn_file_actions_addopen(&actions, stream, "/dev/null", O_RDWR, 0);
    int failure = posix_spawnp(NULL, arguments[0], &actions, &attributes, arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    return !failure;
}

static char link_file[PATH_MAX];

static void remove_link_file(void)
{
    unlink(link_file);
}

// Other users can read a program's arguments, and the start page's address opens all our files. So
// the browser gets a page that only we can read, and that leads on to the address.
static bool open_browser_privately(const char *address)
{
    const char *folder = getenv("TMPDIR");
    snprintf(link_file, sizeof link_file, "%s/trowel-XXXXXX.html", folder ? folder : "/tmp");
    int file = mkstemps(link_file, strlen(".html"));
    if (file < 0)
        return false;
    atexit(remove_link_file);
    dprintf(file, "<!doctype html><meta http-equiv=refresh content=\"0;url=%s\">\n", address);
    return close(file) == 0 && open_browser(link_file);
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
                     (out->session ? open_browser : open_browser_privately)(address);
    if (!out->is_quiet)
        fprintf(stderr, "%s Ctrl-C stops the viewer.\n",
                is_opened ? "If no browser shows this address, open it in one."
                          : "Open this address in a browser.");
}

static void serve_until(console *out, const viewed_game *game, uint16_t port,
                        const sigset_t *endings)
{
    viewer *server = viewer_start(game, port);
    if (!server) {
        trw_set_failure(&out->call->task, TROWEL_SYSTEM,
                        "cannot listen on port %u: %s; --port 0 picks a free one", port,
                        strerror(errno));
        return;
    }
    announce(out, viewer_address(server));
    sigwait(endings, &(int){0});
    exit(STATUS_DONE); // with the session open, since requests may be under way
}

static int run(invocation *call)
{
    viewed_game game = {
        .input = call->arguments.count ? call->arguments.items[0] : NULL,
        .options = session_options(call),
        .words = words_to_copy(call),
    };
    uint16_t port = (uint16_t)option_number(call, "port", 0, UINT16_MAX);
    game.options.no_links = true; // one could lead out of the input

    // Blocked before any thread starts, these reach none but the one that waits for them.
    sigset_t endings;
    sigemptyset(&endings);
    sigaddset(&endings, SIGINT);
    sigaddset(&endings, SIGTERM);
    pthread_sigmask(SIG_BLOCK, &endings, NULL);

    console out;
    console_begin(&out, call);
    if (!game.input || console_open_with(&out, (trowel_strings){&game.input, 1}, &game.options)) {
        game.session = out.session;
        serve_until(&out, &game, port, &endings);
    }
    return console_end(&out);
}

const command view_command = {
    .name = "view",
    .usage = "[INPUT]",
    .summary = "Look through a game in the browser, with nothing converted beforehand.\n"
               "With no INPUT, you choose the game there.\n"
               "The first line of output is the address, which works on this computer only.",
    .example = "game.cue",
    .options =
        (const option_rule[]){{"port", 0, "N", "The port to listen on; by default any free one"},
                              {"no-open", 0, NULL, "Print the address, but start no browser"},
                              {0}},
    .shared = "all-lods join-chunks plain-skins opaque palette with recipe no-scan as",
    .most_arguments = 1,
    .run = run,
};
