#include "console.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/text.h"

enum { BAR_WIDTH = 40 };
#define BAR_DELAY 0.4 // seconds: quick work shows no bar

const char *plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}

void console_hide_bar(console *out)
{
    if (out->shows_bar) { // with spaces, since older consoles of Windows know no escape codes
        fprintf(stderr, "\r%*s\r", BAR_WIDTH + (int)sizeof "[] 100%" - 1, "");
        fflush(stderr);
    }
    out->shows_bar = false;
}

static bool on_progress(void *user, double share)
{
    static const char full[BAR_WIDTH + 1] = "########################################";
    console *out = user;
    if (out->may_show_bar && timer_is_due(&out->bar_timer)) {
        fflush(stdout);
        fprintf(stderr, "\r[%-*.*s] %3d%%", BAR_WIDTH, (int)(share * BAR_WIDTH), full,
                (int)(share * 100));
        fflush(stderr);
        out->shows_bar = true;
    }
    return !trw_is_interrupted();
}

static void print_json_line(json_lines *lines)
{
    console_hide_bar((console *)lines);
    fputs(trw_buffer_text(&lines->text), stdout);
    lines->text.size = 0;
}

static void on_message(void *user, const trowel_message *message)
{
    console *out = user;
    bool is_warning = message->status == TROWEL_OK;
    ++*(is_warning ? &out->warnings : &out->errors);
    if (out->is_json)
        lines_put_message(&out->lines, message);
    if (is_warning && out->is_quiet)
        return;
    console_hide_bar(out);
    fflush(stdout);
    fprintf(stderr, "trowel: %s%s%s%s\n", is_warning ? "warning: " : "", message->path,
            *message->path ? ": " : "", message->text);
    fflush(stderr);
}

static void on_output(void *user, const trowel_output *output)
{
    console *out = user;
    out->outcomes[output->outcome]++;
    out->written[output->kind] += output->outcome == TROWEL_WRITTEN;
    if (out->is_json)
        lines_put_output(&out->lines, output);
}

static void on_skipped(void *user, const trowel_skipped *skipped)
{
    console *out = user;
    out->skipped++;
    if (out->is_json)
        lines_put_skipped(&out->lines, skipped);
}

void console_begin(console *out, invocation *call)
{
    bool is_quiet = has_option(call, "quiet");
    *out = (console){
        .lines = {.text.task = &call->task, .on_line = print_json_line},
        .call = call,
        .is_json = has_option(call, "json"),
        .is_quiet = is_quiet,
        .may_show_bar = !is_quiet && trw_errors_go_to_terminal(),
        .bar_timer = timer_start(BAR_DELAY),
    };
    out->listener = out->is_json ? lines_listener(&out->lines) : (trowel_listener){.user = out};
    out->listener.message = on_message;
    out->listener.output = on_output;
    out->listener.skipped = on_skipped;
    out->listener.progress = on_progress;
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
    static const trowel_kind kinds[] = {TROWEL_PICTURE, TROWEL_MODEL, TROWEL_FILE};
    bool has_other = false;
    for (size_t i = 0; i < TRW_COUNT(kinds); i++) {
        uint64_t count = out->written[kinds[i]];
        if (count == 0)
            continue;
        printf("%s%" PRIu64 " %s%s%s", joint, count,
               has_other && kinds[i] == TROWEL_FILE ? "other " : "", kind_name(kinds[i]),
               plural(count));
        has_other = true;
        joint = i == 0 && out->written[TROWEL_MODEL] && out->written[TROWEL_FILE] ? ", " : " and ";
    }
    printf("%s to %s", out->outcomes[TROWEL_WRITTEN] ? "" : "Wrote nothing",
           trw_printable(&out->call->task, folder));
    print_count("; %" PRIu64 " file%s already up to date", out->outcomes[TROWEL_UNCHANGED]);
    print_count("; %" PRIu64 " file%s left alone", out->outcomes[TROWEL_KEPT]);
    print_count("; %" PRIu64 " file%s gave nothing", out->skipped);
    print_count("; %" PRIu64 " warning%s", out->warnings);
    print_count("; %" PRIu64 " error%s", out->errors);
    puts(trw_is_interrupted() ? "; interrupted" : "");
}

void console_summarise(console *out, const char *folder)
{
    console_hide_bar(out);
    if (out->status == TROWEL_BAD_REQUEST)
        return;
    if (out->is_json) {
        trw_buffer *json = lines_begin(&out->lines, "summary");
        trw_json_text(json, "folder", folder);
        trw_json_integer(json, "written", out->outcomes[TROWEL_WRITTEN]);
        trw_json_integer(json, "unchanged", out->outcomes[TROWEL_UNCHANGED]);
        trw_json_integer(json, "kept", out->outcomes[TROWEL_KEPT]);
        trw_json_integer(json, "skipped", out->skipped);
        trw_json_integer(json, "warnings", out->warnings);
        trw_json_integer(json, "errors", out->errors);
        lines_end(&out->lines);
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
