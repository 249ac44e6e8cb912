#include <inttypes.h>
#include <stdio.h>

#include "base/text.h"
#include "console.h"

static const option_rule OPTIONS[] = {
    {"readings", 0, NULL, "Also list each layout's reading, and the runners-up"},
    {"save-recipe", 0, "FILE", "Write the readings down, to correct and to give to --recipe"},
    {0},
};

typedef struct totals {
    uint64_t counts[TROWEL_MODEL + 1];
    bool has_heading;
} totals;

static void on_find(void *user, const trowel_find *find)
{
    console *out = user;
    totals *sums = out->context;
    sums->counts[find->kind]++;
    console_hide_bar(out);
    if (!sums->has_heading)
        printf("%10s %9s %10s  %-7s  %s\n", "offset", "size", "confidence", "kind",
               "path and reading");
    sums->has_heading = true;
    printf("0x%08" PRIx64 " %9" PRIu64 " %9.0f%%  %-7s  %s\n%42s%s\n", find->offset, find->size,
           100 * find->confidence, kind_name(find->kind), find->path, "", find->reading);
    for (size_t i = 0; i < find->part_count; i++) {
        const trowel_part *part = &find->parts[i];
        if (part->picture)
            printf("%33s%-7s  from 0x%" PRIx64 ": %s%s%s\n", "", "texture", part->offset,
                   part->in ? part->in : "", part->in ? "/" : "", part->picture);
    }
}

static void on_reading(void *user, const trowel_reading *reading)
{
    (void)user;
    printf("%20s %9.0f%%  %-7s  [%s] %s\n", "", 100 * reading->confidence,
           reading->is_chosen ? "chosen" : "other", reading->layout, reading->text);
}

static void on_fact(void *out, const char *name, const char *value)
{
    console_hide_bar(out);
    printf("%s: %s\n", name, value);
}

static int run(invocation *call)
{
    totals sums = {0};
    console out;
    console_begin(&out, call);
    out.context = &sums;
    if (!out.is_json) {
        out.listener.find = on_find;
        out.listener.fact = on_fact;
        out.listener.reading = on_reading;
    }
    const char *recipe = option_text(call, "save-recipe");
    if (console_open(&out)) {
        trw_catch_interrupts();
        unsigned flags =
            (has_option(call, "readings") ? TROWEL_READINGS : 0) | (recipe ? TROWEL_RECIPE : 0);
        console_note(&out, trowel_scan(out.session, NULL, flags, recipe, &out.listener));
        uint64_t models = sums.counts[TROWEL_MODEL];
        uint64_t pictures = sums.counts[TROWEL_PICTURE];
        bool is_saved = out.outcomes[TROWEL_WRITTEN] + out.outcomes[TROWEL_UNCHANGED] > 0;
        console_hide_bar(&out);
        uint64_t streams = sums.counts[TROWEL_FILE];
        const char *compressed =
            streams ? trw_format_text(&call->task, ", and %" PRIu64 " compressed stream%s", streams,
                                      plural(streams))
                    : "";
        if (!out.is_json && !out.is_quiet && models + pictures + streams > 0)
            printf("Found %" PRIu64 " model%s and %" PRIu64 " picture%s%s%s%s\n", models,
                   plural(models), pictures, plural(pictures), compressed,
                   is_saved ? "; the recipe is in " : "",
                   is_saved ? trw_printable(&call->task, recipe) : "");
    }
    return console_end(&out);
}

const command scan_command = {
    .name = "scan",
    .usage = "INPUT...",
    .summary = "List the meshes and pictures that unknown data hides, and how each was read.",
    .example = "DATA.BIN --save-recipe game.json",
    .options = OPTIONS,
    .shared = "with recipe as force",
    .least_arguments = 1,
    .most_arguments = SIZE_MAX,
    .run = run,
};
