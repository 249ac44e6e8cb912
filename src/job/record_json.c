#include "job/record_json.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/json.h"
#include "base/json_in.h"
#include "base/sort.h"
#include "scan/request.h"

// Keys may be added to a version. One that changes what a key means takes the next.
enum { VERSION = 1 };

// ---- Runs ----

static void put_options(trw_buffer *json, const char *key, const trowel_options *options)
{
    trw_json_open_object(json, key);
    trw_json_bool(json, "all_palettes", options->all_palettes);
    trw_json_bool(json, "all_lods", options->all_lods);
    trw_json_bool(json, "join_chunks", options->join_chunks);
    trw_json_bool(json, "frames", options->frames);
    trw_json_bool(json, "plain_skins", options->plain_skins);
    trw_json_bool(json, "opaque", options->opaque);
    trw_json_bool(json, "no_scan", options->no_scan);
    trw_json_bool(json, "small", options->small);
    trw_json_integer(json, "scanner", trw_scanner_version(options));
    trw_json_text(json, "as", options->as);
    trw_json_text(json, "palette", options->palette);
    trw_json_open_array(json, "with");
    for (size_t i = 0; i < options->with.count; i++)
        trw_json_text(json, NULL, options->with.items[i]);
    trw_json_close_array(json);
    trw_json_raw(json, "recipe", options->recipe_text ? options->recipe_text : "null");
    trw_json_close_object(json);
}

const char *trw_options_as_text(trw_task *task, const trowel_options *options)
{
    trw_buffer json = {.task = task};
    put_options(&json, NULL, options);
    return trw_buffer_text(&json);
}

static void put_run(trw_buffer *json, const trw_run *run)
{
    put_options(json, "options", &run->options);
    if (run->release)
        trw_json_text(json, "release", run->release);
}

static const char *run_as_text(trw_task *task, const trw_run *run)
{
    trw_buffer json = {.task = task};
    trw_json_open_object(&json, NULL);
    put_run(&json, run);
    return trw_buffer_text(&json);
}

size_t trw_record_add_run(trw_task *task, trw_record *record, trw_run run)
{
    const char *text = run_as_text(task, &run);
    for (size_t i = 0; i < record->runs.count; i++) {
        if (strcmp(text, run_as_text(task, &record->runs.items[i])) == 0)
            return i;
    }
    trw_append(task, &record->runs, run);
    return record->runs.count - 1;
}

// ---- Writing ----

static void put_hash(trw_buffer *json, const char *key, uint64_t hash)
{
    char text[17];
    snprintf(text, sizeof text, "%016" PRIx64, hash);
    trw_json_text(json, key, text);
}

static void open_line(trw_buffer *json, size_t indent)
{
    trw_json_new_line(json, indent);
    trw_json_open_object(json, NULL);
}

static void put_output(trw_buffer *json, const trw_recorded *output)
{
    trw_json_text(json, "file", output->file);
    trw_json_text(json, "source", output->source);
    put_hash(json, "hash", output->hash);
    if (output->origin.path && !trw_is_recorded_member(output)) {
        trw_json_text(json, "origin", output->origin.path);
        put_hash(json, "origin_hash", output->origin.hash);
    }
    if (output->origin.fingerprint)
        put_hash(json, "origin_fingerprint", output->origin.fingerprint);
    trw_json_close_object(json);
}

static void *sorted_copy(trw_task *task, const void *items, size_t count, size_t size,
                         int (*compare)(const void *, const void *))
{
    void *copy = trw_copy(task, items, count * size);
    if (copy)
        trw_sort(copy, count, size, compare);
    return copy;
}

static int compare_outputs(const void *first, const void *second)
{
    const trw_recorded *a = first;
    const trw_recorded *b = second;
    if (a->run != b->run)
        return a->run < b->run ? -1 : 1;
    return strcmp(a->file, b->file);
}

static void put_runs(trw_buffer *json, const trw_record *record)
{
    size_t count = record->outputs.count;
    const trw_recorded *sorted =
        sorted_copy(json->task, record->outputs.items, count, sizeof *sorted, compare_outputs);
    trw_json_open_array(json, "runs");
    for (size_t i = 0; sorted && i < count;) {
        size_t run = sorted[i].run;
        open_line(json, 2);
        put_run(json, &record->runs.items[run]);
        trw_json_open_array(json, "outputs");
        for (; i < count && sorted[i].run == run; i++) {
            open_line(json, 4);
            put_output(json, &sorted[i]);
        }
        trw_put_text(json, "]}");
    }
    trw_json_close_array(json);
}

static int compare_skipped(const void *first, const void *second)
{
    return strcmp(((const trowel_skipped *)first)->path, ((const trowel_skipped *)second)->path);
}

static void put_skipped(trw_buffer *json, const trw_record *record)
{
    size_t count = record->skipped.count;
    const trowel_skipped *sorted =
        sorted_copy(json->task, record->skipped.items, count, sizeof *sorted, compare_skipped);
    trw_json_open_array(json, "skipped");
    for (size_t i = 0; sorted && i < count; i++) {
        open_line(json, 2);
        trw_json_text(json, "path", sorted[i].path);
        trw_json_text(json, "reason", sorted[i].reason);
        trw_json_close_object(json);
    }
    trw_json_close_array(json);
}

static void put_edits(trw_buffer *json, const trw_recorded_game *game)
{
    trw_json_open_array(json, "edits");
    for (size_t i = 0; i < game->edits.count; i++) {
        const trw_recorded_edit *edit = &game->edits.items[i];
        open_line(json, 4);
        trw_json_text(json, "file", edit->file);
        trw_json_text(json, "source", edit->source);
        put_hash(json, "before", edit->before);
        put_hash(json, "after", edit->after);
        trw_json_close_object(json);
    }
    trw_json_close_array(json);
    trw_json_open_array(json, "changed");
    for (size_t i = 0; i < game->changed.count; i++) {
        trw_json_new_line(json, 4);
        trw_json_text(json, NULL, game->changed.items[i]);
    }
    trw_json_close_array(json);
}

static void put_files(trw_buffer *json, const trw_recorded_game *mod)
{
    trw_json_open_array(json, "files");
    for (size_t i = 0; i < mod->files.count; i++) {
        open_line(json, 4);
        trw_json_text(json, "file", mod->files.items[i].file);
        put_hash(json, "hash", mod->files.items[i].hash);
        trw_json_close_object(json);
    }
    trw_json_close_array(json);
}

static void put_games(trw_buffer *json, const char *key, const trw_recorded_games *games)
{
    trw_json_open_array(json, key);
    for (size_t i = 0; i < games->count; i++) {
        const trw_recorded_game *game = &games->items[i];
        open_line(json, 2);
        trw_json_text(json, "name", game->name);
        if (game->path)
            trw_json_text(json, "path", game->path);
        if (game->files.count)
            put_files(json, game);
        if (game->edits.count)
            put_edits(json, game);
        trw_json_close_object(json);
    }
    trw_json_close_array(json);
}

void trw_put_record(trw_buffer *json, const trw_record *record)
{
    trw_json_open_object(json, NULL);
    trw_json_integer(json, "version", VERSION);
    put_runs(json, record);
    put_skipped(json, record);
    put_games(json, "inputs", &record->inputs);
    put_games(json, "mods", &record->mods);
    trw_put_text(json, "}\n");
}

void trw_put_journal_start(trw_buffer *json, const trw_record *record, size_t run)
{
    trw_json_open_object(json, NULL);
    put_run(json, &record->runs.items[run]);
    put_games(json, "inputs", &record->inputs);
    trw_json_close_object(json);
    for (size_t i = 0; trw_ok(json->task) && i < json->size; i++)
        json->data[i] = json->data[i] == '\n' ? ' ' : json->data[i];
    trw_put_u8(json, '\n');
}

void trw_put_journal_output(trw_buffer *json, const trw_recorded *output)
{
    trw_json_open_object(json, NULL);
    put_output(json, output);
    trw_put_u8(json, '\n');
}

// ---- Reading. The tree of JSON is large, so what is kept of it is copied. ----

static const cJSON *first_of(const cJSON *object, const char *key)
{
    const cJSON *array = trw_json_get(object, key);
    return cJSON_IsArray(array) ? array->child : NULL;
}

static const char *copy_of(trw_task *task, const cJSON *value)
{
    const char *text = cJSON_GetStringValue(value);
    return text ? trw_copy_text(task, text, strlen(text)) : NULL;
}

static const char *required_text(trw_task *task, const cJSON *object, const char *key)
{
    const char *text = copy_of(task, trw_json_get(object, key));
    if (!text)
        trw_set_failure(task, TROWEL_BROKEN, "an item lacks its \"%s\"", key);
    return text ? text : "";
}

static uint64_t read_hash(const cJSON *object, const char *key)
{
    const char *text = trw_json_get_text(object, key);
    return text ? strtoull(text, NULL, 16) : 0;
}

static trw_run read_run(trw_task *task, const cJSON *run)
{
    const cJSON *json = trw_json_get(run, "options");
    TRW_LIST(const char *) with = {0};
    for (const cJSON *each = first_of(json, "with"); each; each = each->next) {
        if (cJSON_IsString(each))
            trw_append(task, &with, copy_of(task, each));
    }
    const cJSON *recipe = trw_json_get(json, "recipe");
    double scanner = cJSON_GetNumberValue(trw_json_get(json, "scanner"));
    trowel_options options = {
        .all_palettes = cJSON_IsTrue(trw_json_get(json, "all_palettes")),
        .all_lods = cJSON_IsTrue(trw_json_get(json, "all_lods")),
        .frames = cJSON_IsTrue(trw_json_get(json, "frames")),
        .join_chunks = cJSON_IsTrue(trw_json_get(json, "join_chunks")),
        .plain_skins = cJSON_IsTrue(trw_json_get(json, "plain_skins")),
        .opaque = cJSON_IsTrue(trw_json_get(json, "opaque")),
        .no_scan = cJSON_IsTrue(trw_json_get(json, "no_scan")),
        .small = cJSON_IsTrue(trw_json_get(json, "small")),
        .scanner_version = scanner >= 1 ? (uint64_t)TRW_MIN(scanner, TRW_LATEST_SCANNER) : 1,
        .as = copy_of(task, trw_json_get(json, "as")),
        .palette = copy_of(task, trw_json_get(json, "palette")),
        .with = {with.items, with.count},
        .recipe_text = cJSON_IsObject(recipe) ? trw_json_compact(task, recipe) : NULL,
    };
    return (trw_run){options, copy_of(task, trw_json_get(run, "release"))};
}

static bool read_output(trw_task *task, const cJSON *json, size_t run, trw_record *record)
{
    trw_recorded output = {trw_json_get_text(json, "file"),
                           trw_json_get_text(json, "source"),
                           read_hash(json, "hash"),
                           run,
                           {trw_json_get_text(json, "origin"), read_hash(json, "origin_hash"),
                            read_hash(json, "origin_fingerprint")}};
    if (!output.file || !output.source || !trw_json_get_text(json, "hash"))
        return trw_fail(task, TROWEL_BROKEN, "an output lacks its file, source or hash");
    if (trw_is_recorded_member(&output))
        output.origin.hash = output.hash;
    trw_record_set(task, record, output);
    return trw_ok(task);
}

static void read_games(trw_task *task, const cJSON *first, trw_recorded_games *games)
{
    for (const cJSON *json = first; json && trw_ok(task); json = json->next) {
        trw_recorded_game game = {required_text(task, json, "name"),
                                  .path = copy_of(task, trw_json_get(json, "path"))};
        for (const cJSON *each = first_of(json, "files"); each; each = each->next)
            trw_append(
                task, &game.files,
                (trw_hashed_file){required_text(task, each, "file"), read_hash(each, "hash")});
        for (const cJSON *each = first_of(json, "edits"); each; each = each->next)
            trw_append(task, &game.edits,
                       (trw_recorded_edit){required_text(task, each, "file"),
                                           required_text(task, each, "source"),
                                           read_hash(each, "before"), read_hash(each, "after")});
        for (const cJSON *each = first_of(json, "changed"); each; each = each->next) {
            if (cJSON_IsString(each))
                trw_append(task, &game.changed, copy_of(task, each));
        }
        trw_set_game(task, games, game);
    }
}

static bool read_record(trw_task *task, const cJSON *json, trw_record *record)
{
    double version = cJSON_GetNumberValue(trw_json_get(json, "version"));
    if (version > VERSION)
        return trw_fail(task, TROWEL_UNSUPPORTED, "a newer Trowel wrote this, as version %g",
                        version);
    if (version != VERSION || !cJSON_IsArray(trw_json_get(json, "runs")))
        return trw_fail(task, TROWEL_BROKEN, "it lacks its \"version\" or its \"runs\"");
    for (const cJSON *run = first_of(json, "runs"); run && trw_ok(task); run = run->next) {
        if (!cJSON_IsArray(trw_json_get(run, "outputs")))
            return trw_fail(task, TROWEL_BROKEN, "a run has no \"outputs\"");
        trw_append(task, &record->runs, read_run(task, run));
        for (const cJSON *each = first_of(run, "outputs"); each && trw_ok(task); each = each->next)
            read_output(task, each, record->runs.count - 1, record);
    }
    for (const cJSON *each = first_of(json, "skipped"); each; each = each->next)
        trw_append(task, &record->skipped,
                   (trowel_skipped){required_text(task, each, "path"),
                                    required_text(task, each, "reason")});
    read_games(task, first_of(json, "inputs"), &record->inputs);
    read_games(task, first_of(json, "mods"), &record->mods);
    return trw_ok(task);
}

bool trw_read_record(trw_task *task, trw_bytes text, trw_record *record)
{
    trw_task scratch = trw_task_begin(task);
    const cJSON *json = trw_json_parse(&scratch, text);
    if (json)
        read_record(task, json, record);
    return trw_task_join(task, &scratch);
}

bool trw_read_journal(trw_task *task, trw_bytes text, trw_record *record)
{
    size_t run = TRW_ABSENT;
    for (const uint8_t *end;
         trw_ok(task) && text.size && (end = memchr(text.data, '\n', text.size));) {
        trw_bytes line = {text.data, (size_t)(end - text.data)};
        trw_task scratch = trw_task_begin(task);
        const cJSON *json = trw_json_parse(&scratch, line);
        if (trw_json_get(json, "options")) {
            run = trw_record_add_run(task, record, read_run(task, json));
            read_games(task, first_of(json, "inputs"), &record->inputs);
        } else if (json && run != TRW_ABSENT) {
            read_output(task, json, run, record);
        }
        trw_task_abandon(task, &scratch); // a power cut may leave a line of anything
        text = (trw_bytes){end + 1, text.size - line.size - 1};
    }
    return trw_ok(task);
}
