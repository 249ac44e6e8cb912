#include <errno.h>
#include <getopt.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/buffer.h"
#include "base/text.h"
#include "command.h"

enum { FIRST_LONG_CODE = 256, HELP_COLUMN = 22 };

static const option_rule shared_options[] = {
    {"only", 0, "GLOB", "Take only the paths that match; may be repeated"},
    {"all-palettes", 0, NULL, "A PNG for every palette, not only the first"},
    {"all-lods", 0, NULL, "Lower levels of detail and shadow meshes too"},
    {"frames", 0, NULL, "Final Fantasy Tactics: also assemble frames and animations"},
    {"join-chunks", 0, NULL, "Twinsanity: also join linked chunks into one world"},
    {"plain-skins", 0, NULL, "Twinsanity: leave out the vertex colours of skins"},
    {"opaque", 0, NULL, "No transparency in pictures"},
    {"palette", 0, "FILE", "Colours for pictures that have none"},
    {"with", 0, "PATH", "Another place to find textures and animations; may be repeated"},
    {"recipe", 0, "FILE", "How to read scanned meshes, as `scan --save-recipe` wrote it"},
    {"no-scan", 0, NULL, "Leave files of no known format alone"},
    {"as", 0, "FORMAT", "Read the input as this format; `trowel formats` lists them"},
    {"small", 0, NULL, "Slower, smaller PNG"},
    {"add", 0, "GLOB", "Add these new files as members; may be repeated"},
    {"remove", 0, "PATH", "Remove this member; may be repeated"},
    {"ignore", 0, "WHAT", "Leave out files, by glob, or a kind of change; may be repeated"},
    {"force", 0, NULL, "Overwrite files that may be your edits"},
    {0},
};

static const option_rule common_options[] = {
    {"json", 0, NULL, "JSON Lines on standard output"},
    {"quiet", 'q', NULL, "No progress, warnings or closing line"},
    {"threads", 0, "N", "How many threads to use; by default, one for each core"},
    {"help", 'h', NULL, "This text"},
    {0},
};

static const option_rule limit_options[] = {
    {"max-depth", 0, "N", "Levels of nesting within a file"},
    {"max-members", 0, "N", "Members and assets in all"},
    {"max-pixels", 0, "N", "Pixels in a picture"},
    {"max-vertices", 0, "N", "Vertices in a model"},
    {"max-unpacked", 0, "BYTES", "Bytes by which unpacking may outgrow the input"},
    {"max-memory", 0, "BYTES", "Memory for one file or asset"},
    {0},
};

typedef TRW_LIST(option_rule) option_list;

// `names` picks among the table's options; NULL takes them all.
static void add_options(trw_task *task, option_list *list, const option_rule *table,
                        const char *names)
{
    for (const option_rule *each = table; each && each->name; each++) {
        if (!names || trw_is_listed(each->name, names))
            trw_append(task, list, *each);
    }
}

static option_list everyday_options(invocation *call)
{
    option_list list = {0};
    const char *shared = call->command->shared;
    add_options(&call->task, &list, call->command->options, NULL);
    add_options(&call->task, &list, shared_options, shared ? shared : "");
    add_options(&call->task, &list, common_options, NULL);
    return list;
}

static option_list limits_of(invocation *call)
{
    option_list list = {0};
    add_options(&call->task, &list, call->command->most_arguments ? limit_options : NULL, NULL);
    return list;
}

// ---- Parsing ----

static const option_rule *option_for_code(const option_list *options, int code)
{
    for (size_t i = 0; i < options->count; i++) {
        if (code == (int)i + FIRST_LONG_CODE || (code && code == options->items[i].letter))
            return &options->items[i];
    }
    return NULL;
}

static bool reject_option(invocation *call, const option_rule *known, const char *typed)
{
    if (known)
        return usage_error(call, known->value ? "--%s needs a value" : "--%s takes no value",
                           known->name);
    if (optopt)
        return usage_error(call, "there is no option -%c", optopt);
    return usage_error(call, "there is no option %s", typed);
}

// An abbreviation that works today would stop working when a later release adds an option.
static bool is_spelt_out(const option_rule *found, const char *typed)
{
    return strncmp(typed, "--", 2) != 0 || strcspn(typed + 2, "=") == strlen(found->name);
}

bool parse_arguments(invocation *call, int count, char **arguments)
{
    trw_task *task = &call->task;
    option_list options = everyday_options(call);
    add_options(task, &options, call->command->most_arguments ? limit_options : NULL, NULL);
    struct option *long_options = trw_new(task, struct option, options.count + 1);
    trw_buffer letters = {.task = task};
    trw_put_text(&letters, "-:");
    for (size_t i = 0; long_options && i < options.count; i++) {
        const option_rule *each = &options.items[i];
        long_options[i] =
            (struct option){each->name, each->value != NULL, NULL, (int)i + FIRST_LONG_CODE};
        if (each->letter)
            trw_put_format(&letters, each->value ? "%c:" : "%c", each->letter);
    }

    const char *short_options = trw_buffer_text(&letters);
    while (trw_ok(task) && optind < count) {
        const char *typed = arguments[optind];
        int code = getopt_long(count, arguments, short_options, long_options, NULL);
        bool is_wrong = code == '?' || code == ':';
        const option_rule *found = option_for_code(&options, is_wrong ? optopt : code);
        if (code == -1)
            break;
        if (code == 1)
            trw_append(task, &call->arguments, optarg);
        else if (is_wrong || !found)
            return reject_option(call, found, typed);
        else if (is_spelt_out(found, typed))
            trw_append(task, &call->given, (given_option){found, optarg});
        else
            return usage_error(call, "there is no option %s; did you mean --%s?", typed,
                               found->name);
    }
    while (optind < count)
        trw_append(task, &call->arguments, arguments[optind++]);
    return trw_ok(task);
}

// ---- Help ----

static void print_options(trw_task *task, const char *heading, option_list options)
{
    if (options.count)
        printf("\n%s\n", heading);
    for (size_t i = 0; i < options.count; i++) {
        const option_rule *each = &options.items[i];
        const char *letter = each->letter ? trw_format_text(task, "-%c,", each->letter) : "";
        const char *words =
            trw_format_text(task, "--%s %s", each->name, each->value ? each->value : "");
        printf("  %3s %-*s %s\n", letter, HELP_COLUMN, words, each->help);
    }
}

void print_help(invocation *call)
{
    const command *chosen = call->command;
    printf("Usage: trowel %s%s%s\n\n%s\n", chosen->name, *chosen->usage ? " " : "", chosen->usage,
           chosen->summary);
    print_options(&call->task, "Options:", everyday_options(call));
    print_options(&call->task, "Limits, against damaged and hostile files:", limits_of(call));
    printf("\nExample:\n  trowel %s %s\n", chosen->name, chosen->example);
}

// ---- What was given ----

static const given_option *last_given(const invocation *call, const char *name)
{
    for (size_t i = call->given.count; i > 0; i--) {
        if (strcmp(call->given.items[i - 1].option->name, name) == 0)
            return &call->given.items[i - 1];
    }
    return NULL;
}

bool has_option(const invocation *call, const char *name)
{
    return last_given(call, name) != NULL;
}

const char *option_text(const invocation *call, const char *name)
{
    const given_option *given = last_given(call, name);
    return given ? given->value : NULL;
}

const char *required_text(invocation *call, const char *name)
{
    const char *text = option_text(call, name);
    if (!text)
        trw_set_failure(&call->task, TROWEL_BAD_REQUEST, "%s%s is needed",
                        strcmp(name, "output") == 0 ? "-o or --" : "--", name);
    return text ? text : "";
}

uint64_t option_number(invocation *call, const char *name, uint64_t otherwise, uint64_t most)
{
    static const char units[] = "kmg";
    const char *text = option_text(call, name);
    if (!text)
        return otherwise;
    char *end;
    errno = 0;
    uint64_t number = strtoull(text, &end, text[0] == '0' && trw_lower(text[1]) == 'x' ? 16 : 10);
    const char *unit = *end ? strchr(units, trw_lower(*end)) : NULL;
    if (unit) {
        number = trw_saturating_product(number, (uint64_t)1 << 10 * (unit - units + 1));
        end++;
    }
    if (text[0] < '0' || text[0] > '9' || *end)
        trw_set_failure(&call->task, TROWEL_BAD_REQUEST, "--%s takes a whole number, not \"%s\"",
                        name, text);
    else if (errno || number > most)
        trw_set_failure(&call->task, TROWEL_BAD_REQUEST, "--%s takes at most %" PRIu64, name, most);
    return trw_ok(&call->task) ? number : otherwise;
}

static trowel_strings option_texts(invocation *call, const char *name)
{
    TRW_LIST(const char *) texts = {0};
    for (size_t i = 0; i < call->given.count; i++) {
        if (strcmp(call->given.items[i].option->name, name) == 0)
            trw_append(&call->task, &texts, call->given.items[i].value);
    }
    return (trowel_strings){texts.items, texts.count};
}

trowel_options session_options(invocation *call)
{
    return (trowel_options){
        .only = option_texts(call, "only"),
        .with = option_texts(call, "with"),
        .ignore = option_texts(call, "ignore"),
        .add = option_texts(call, "add"),
        .remove = option_texts(call, "remove"),
        .as = option_text(call, "as"),
        .palette = option_text(call, "palette"),
        .recipe = option_text(call, "recipe"),
        .all_palettes = has_option(call, "all-palettes"),
        .all_lods = has_option(call, "all-lods"),
        .frames = has_option(call, "frames"),
        .join_chunks = has_option(call, "join-chunks"),
        .plain_skins = has_option(call, "plain-skins"),
        .opaque = has_option(call, "opaque"),
        .no_scan = has_option(call, "no-scan"),
        .small = has_option(call, "small"),
        .force = has_option(call, "force"),
        .threads = (unsigned)option_number(call, "threads", 0, 1024),
        .limits =
            {
                .depth = option_number(call, "max-depth", 0, 1024),
                .members = option_number(call, "max-members", 0, UINT32_MAX),
                .pixels = option_number(call, "max-pixels", 0, UINT32_MAX),
                .vertices = option_number(call, "max-vertices", 0, UINT32_MAX),
                .unpacked = option_number(call, "max-unpacked", 0, INT64_MAX),
                .memory = option_number(call, "max-memory", 0, INT64_MAX),
            },
    };
}
