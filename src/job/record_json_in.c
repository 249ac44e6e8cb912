// The tree of JSON is large, so what is kept of it is copied.

#include "job/record_json_in.h"

#include <stdlib.h>
#include <string.h>

#include "base/json_in.h"
#include "job/record_json.h"
#include "scan/request.h"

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

static uint64_t read_number(const cJSON *object, const char *key, double most)
{
    double number = cJSON_GetNumberValue(trw_json_get(object, key));
    return number > 0 && number <= most ? (uint64_t)number : 0;
}

static trw_figures read_figures(const cJSON *json)
{
    return (trw_figures){
        (uint32_t)read_number(json, "width", UINT32_MAX),
        (uint32_t)read_number(json, "height", UINT32_MAX),
        (uint32_t)read_number(json, "triangles", UINT32_MAX),
        (uint32_t)read_number(json, "bones", UINT32_MAX),
        (uint32_t)read_number(json, "animations", UINT32_MAX),
        trw_json_get_text(json, "texture"),
    };
}

static trw_origin read_origin(trw_task *task, const cJSON *json, const char *key)
{
    return (trw_origin){required_text(task, json, key), read_hash(json, "hash"),
                        read_hash(json, "fingerprint")};
}

static void read_remarks(trw_task *task, const cJSON *first, trw_remarks *remarks)
{
    for (const cJSON *each = first; each; each = each->next)
        trw_append(task, remarks,
                   (trowel_skipped){required_text(task, each, "path"),
                                    required_text(task, each, "reason")});
}

static void read_finished(trw_task *task, const cJSON *json, trw_record *record)
{
    trw_finished file = {read_origin(task, json, "path"), read_hash(json, "settings"),
                         read_hash(json, "outputs"),
                         .looks_around = cJSON_IsTrue(trw_json_get(json, "looks_around"))};
    read_remarks(task, first_of(json, "warnings"), &file.warnings);
    trw_record_finished(task, record, file);
}

static void read_consulted(trw_task *task, const cJSON *json, trw_record *record)
{
    trw_consulted_kind kind = TRW_CONSULTED_FILE;
    while (kind < TRW_CONSULTED_MISSING && !trw_json_get(json, trw_consulted_keys[kind]))
        kind++;
    trw_record_consulted(task, record,
                         (trw_consulted){kind, read_origin(task, json, trw_consulted_keys[kind])});
}

static bool read_output(trw_task *task, const cJSON *json, size_t run, trw_record *record)
{
    trw_recorded output = {trw_json_get_text(json, "file"),
                           trw_json_get_text(json, "source"),
                           read_hash(json, "hash"),
                           run,
                           {trw_json_get_text(json, "origin"), read_hash(json, "origin_hash"),
                            read_hash(json, "origin_fingerprint")},
                           read_number(json, "size", 1e18),
                           read_hash(json, "fingerprint"),
                           read_figures(json)};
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
    if (version > TRW_RECORD_VERSION)
        return trw_fail(task, TROWEL_UNSUPPORTED, "a newer Trowel wrote this, as version %g",
                        version);
    if (version != TRW_RECORD_VERSION || !cJSON_IsArray(trw_json_get(json, "runs")))
        return trw_fail(task, TROWEL_BROKEN, "it lacks its \"version\" or its \"runs\"");
    for (const cJSON *run = first_of(json, "runs"); run && trw_ok(task); run = run->next) {
        if (!cJSON_IsArray(trw_json_get(run, "outputs")))
            return trw_fail(task, TROWEL_BROKEN, "a run has no \"outputs\"");
        trw_append(task, &record->runs, read_run(task, run));
        for (const cJSON *each = first_of(run, "outputs"); each && trw_ok(task); each = each->next)
            read_output(task, each, record->runs.count - 1, record);
    }
    read_remarks(task, first_of(json, "skipped"), &record->skipped);
    for (const cJSON *each = first_of(json, "finished"); each; each = each->next)
        read_finished(task, each, record);
    for (const cJSON *each = first_of(json, "consulted"); each; each = each->next)
        read_consulted(task, each, record);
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
        } else if (trw_json_get(json, "finished")) {
            read_finished(task, trw_json_get(json, "finished"), record);
        } else if (trw_json_get(json, "consulted")) {
            read_consulted(task, trw_json_get(json, "consulted"), record);
        } else if (json && run != TRW_ABSENT) {
            read_output(task, json, run, record);
        }
        trw_task_abandon(task, &scratch); // a power cut may leave a line of anything
        text = (trw_bytes){end + 1, text.size - line.size - 1};
    }
    return trw_ok(task);
}
