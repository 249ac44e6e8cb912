#include <inttypes.h>
#include <stdio.h>

#include "console.h"

enum { MAX_KINDS_SHOWN = 40 }; // so that the text fits in a bug report

typedef struct totals {
    uint64_t files;
    uint64_t assets;
    uint64_t kinds;
    bool has_heading;
} totals;

static void on_tally(void *user, const trowel_tally *tally)
{
    console *out = user;
    totals *sums = out->context;
    sums->files += tally->files;
    sums->assets += tally->pictures + tally->models;
    console_hide_bar(out);
    if (!sums->has_heading)
        printf("trowel %s\n\n%-20s %7s %8s %7s %8s %9s %11s %11s\n", trowel_version(), "format",
               "files", "pictures", "models", "failures", "rewritten", "bytes", "unexplained");
    sums->has_heading = true;
    char share[16] = "-";
    if (tally->measured)
        snprintf(share, sizeof share, "%.1f%%",
                 100 * (double)tally->unexplained / (double)tally->measured);
    printf("%-20s %7" PRIu64 " %8" PRIu64 " %7" PRIu64 " %8" PRIu64 " %9" PRIu64 " %11" PRIu64
           " %11s\n",
           tally->format ? tally->format : "(not known)", tally->files, tally->pictures,
           tally->models, tally->failures, tally->rewritten, tally->bytes, share);
}

static void on_problem(void *user, const trowel_problem *problem)
{
    console *out = user;
    totals *sums = out->context;
    bool is_warning = problem->status == TROWEL_OK;
    *(is_warning ? &out->warnings : &out->errors) += problem->count;
    if (!(is_warning && out->is_quiet) && ++sums->kinds <= MAX_KINDS_SHOWN) {
        printf("\n%" PRIu64 " %s%s in %s%s %s\n  %s\n", problem->count,
               severity_name(problem->status), plural(problem->count),
               problem->format ? problem->format : "unknown data",
               problem->count > 1 ? ", as in" : ":", problem->path, problem->text);
    }
}

static void print_closing_line(const console *out, const totals *sums)
{
    if (sums->kinds > MAX_KINDS_SHOWN)
        printf("\n--json also lists the %" PRIu64 " rarer kinds.\n", sums->kinds - MAX_KINDS_SHOWN);
    printf("\nChecked %" PRIu64 " file%s and %" PRIu64 " asset%s: %" PRIu64 " error%s, %" PRIu64
           " warning%s\n",
           sums->files, plural(sums->files), sums->assets, plural(sums->assets), out->errors,
           plural(out->errors), out->warnings, plural(out->warnings));
}

static int run(invocation *call)
{
    totals sums = {0};
    console out;
    console_begin(&out, call);
    out.context = &sums;
    if (!out.is_json) {
        out.listener.tally = on_tally;
        out.listener.problem = on_problem;
    }
    if (console_open(&out)) {
        trw_catch_interrupts();
        console_note(&out, trowel_check(out.session, &out.listener));
        if (!out.is_json && !out.is_quiet)
            print_closing_line(&out, &sums);
    }
    return console_end(&out);
}

const command check_command = {
    .name = "check",
    .usage = "INPUT...",
    .summary = "Decode everything, write nothing, and print a report.\n"
               "The report holds no game data, and fits in a bug report.",
    .example = "game.iso > report.txt",
    .shared = "only all-lods join-chunks frames palette with recipe no-scan as",
    .least_arguments = 1,
    .most_arguments = SIZE_MAX,
    .run = run,
};
