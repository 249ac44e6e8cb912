#include "console.h"

#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#include "base/text.h"

enum { BAR_WIDTH = 40 };
#define BAR_DELAY 0.4 // seconds: quick work shows no bar
#define BAR_PERIOD 0.1

static _Atomic int interruption;

static void interrupt(int signal_number)
{
    interruption = signal_number;
}

void console_catch_interrupts(void)
{
    // A second one ends the program at once.
    struct sigaction action = {.sa_handler = interrupt,
                               .sa_flags = (int)(SA_RESETHAND | SA_RESTART)};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
}

const char *kind_name(trowel_kind kind)
{
    static const char *const names[] = {"folder", "file", "picture", "model"};
    return names[kind];
}

const char *plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}

static double seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

void console_hide_bar(console *out)
{
    if (out->shows_bar)
        fputs("\r\033[K", stderr);
    out->shows_bar = false;
}

static bool on_progress(void *user, double share)
{
    static const char full[BAR_WIDTH + 1] = "########################################";
    console *out = user;
    if (out->may_show_bar && seconds_now() >= out->next_bar_time) {
        fprintf(stderr, "\r[%-*.*s] %3d%%", BAR_WIDTH, (int)(share * BAR_WIDTH), full,
                (int)(share * 100));
        out->shows_bar = true;
        out->next_bar_time = seconds_now() + BAR_PERIOD;
    }
    return !interruption;
}

trw_buffer *console_json(console *out, const char *type)
{
    out->line.size = 0;
    trw_json_open_object(&out->line, NULL);
    trw_json_text(&out->line, "type", type);
    return &out->line;
}

void console_print_json(console *out)
{
    trw_json_close_object(&out->line);
    console_hide_bar(out);
    puts(trw_buffer_text(&out->line));
}

void console_print_entry_as_json(console *out, const trowel_entry *entry)
{
    trw_buffer *json = console_json(out, "entry");
    trw_json_text(json, "path", entry->path);
    trw_json_text(json, "name", entry->name);
    trw_json_text(json, "kind", kind_name(entry->kind));
    trw_json_text(json, "format", entry->format);
    trw_json_text(json, "part_of", entry->part_of);
    trw_json_integer(json, "size", entry->size);
    trw_json_integer(json, "width", entry->width);
    trw_json_integer(json, "height", entry->height);
    console_print_json(out);
}

static void on_message(void *user, const trowel_message *message)
{
    console *out = user;
    bool is_warning = message->status == TROWEL_OK;
    ++*(is_warning ? &out->warnings : &out->errors);
    if (out->is_json) {
        trw_buffer *json = console_json(out, is_warning ? "warning" : "error");
        trw_json_text(json, "path", message->path);
        trw_json_text(json, "text", message->text);
        console_print_json(out);
    }
    if (is_warning && out->is_quiet)
        return;
    console_hide_bar(out);
    fflush(stdout);
    fprintf(stderr, "trowel: %s%s%s%s\n", is_warning ? "warning: " : "", message->path,
            *message->path ? ": " : "", message->text);
}

static void on_output(void *user, const trowel_output *output)
{
    static const char *const outcomes[] = {"written", "unchanged", "kept"};
    console *out = user;
    out->outcomes[output->outcome]++;
    out->written[output->kind] += output->outcome == TROWEL_WRITTEN;
    if (!out->is_json)
        return;
    trw_buffer *json = console_json(out, "output");
    trw_json_text(json, "source", output->source);
    trw_json_text(json, "file", output->file);
    trw_json_text(json, "kind", kind_name(output->kind));
    trw_json_text(json, "outcome", outcomes[output->outcome]);
    trw_json_integer(json, "size", output->size);
    console_print_json(out);
}

void console_begin(console *out, invocation *call)
{
    bool is_quiet = has_option(call, "quiet");
    *out = (console){
        .call = call,
        .listener = {.user = out,
                     .message = on_message,
                     .output = on_output,
                     .progress = on_progress},
        .is_json = has_option(call, "json"),
        .is_quiet = is_quiet,
        .line.task = &call->task,
        .may_show_bar = !is_quiet && isatty(STDERR_FILENO),
        .next_bar_time = seconds_now() + BAR_DELAY,
    };
}

void console_note(console *out, trowel_status status)
{
    if (out->status == TROWEL_OK || status == TROWEL_BAD_REQUEST)
        out->status = status;
}

bool console_open_with(console *out, trowel_strings inputs, const trowel_options *options)
{
    if (trw_ok(&out->call->task))
        console_note(out, trowel_open(&out->session, inputs, options, &out->listener));
    return out->session != NULL;
}

bool console_open(console *out)
{
    invocation *call = out->call;
    trowel_options options = session_options(call);
    return console_open_with(out, (trowel_strings){call->arguments.items, call->arguments.count},
                             &options);
}

static void print_count(const char *format, uint64_t count)
{
    if (count)
        printf(format, count, plural(count));
}

static void print_summary(console *out, const char *folder)
{
    const char *joint = "Wrote ";
    for (trowel_kind kind = TROWEL_FILE; kind <= TROWEL_MODEL; kind++) {
        uint64_t count = out->written[kind];
        if (count) {
            printf("%s%" PRIu64 " %s%s", joint, count, kind_name(kind), plural(count));
            joint = " and ";
        }
    }
    printf("%s to %s", out->outcomes[TROWEL_WRITTEN] ? "" : "Wrote nothing",
           trw_printable(&out->call->task, folder));
    print_count("; %" PRIu64 " file%s already up to date", out->outcomes[TROWEL_UNCHANGED]);
    print_count("; %" PRIu64 " file%s left alone", out->outcomes[TROWEL_KEPT]);
    print_count("; %" PRIu64 " warning%s", out->warnings);
    print_count("; %" PRIu64 " error%s", out->errors);
    puts(interruption ? "; interrupted" : "");
}

void console_summarise(console *out, const char *folder)
{
    console_hide_bar(out);
    if (out->status == TROWEL_BAD_REQUEST)
        return;
    if (out->is_json) {
        trw_buffer *json = console_json(out, "summary");
        trw_json_text(json, "folder", folder);
        trw_json_integer(json, "written", out->outcomes[TROWEL_WRITTEN]);
        trw_json_integer(json, "unchanged", out->outcomes[TROWEL_UNCHANGED]);
        trw_json_integer(json, "kept", out->outcomes[TROWEL_KEPT]);
        trw_json_integer(json, "warnings", out->warnings);
        trw_json_integer(json, "errors", out->errors);
        console_print_json(out);
    } else if (!out->is_quiet) {
        print_summary(out, folder);
    }
}

int console_end(console *out)
{
    console_hide_bar(out);
    trowel_close(out->session);
    out->session = NULL;
    if (out->status == TROWEL_BAD_REQUEST)
        return STATUS_USAGE;
    return out->status == TROWEL_OK ? STATUS_DONE : STATUS_FAILED;
}
