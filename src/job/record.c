#include "job/record.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/json.h"
#include "base/json_in.h"
#include "base/temp_file.h"
#include "job/session.h"

enum { VERSION = 1 };

static const char *path_in(trw_task *task, const char *folder)
{
    return trw_format_text(task, "%s/" TRW_RECORD_NAME, folder);
}

const trw_recorded *trw_record_find(const trw_record *record, const char *file)
{
    size_t index = trw_map_get(&record->by_file, trw_hash(file, strlen(file)));
    return index == TRW_ABSENT ? NULL : &record->outputs.items[index];
}

void trw_record_set(trw_task *task, trw_record *record, trw_recorded output)
{
    output.file = trw_format_text(task, "%s", output.file);
    output.source = trw_format_text(task, "%s", output.source);
    const trw_recorded *old = trw_record_find(record, output.file);
    if (old && trw_ok(task))
        record->outputs.items[old - record->outputs.items] = output;
    else if (trw_append(task, &record->outputs, output))
        trw_map_set(task, &record->by_file, trw_hash(output.file, strlen(output.file)),
                    record->outputs.count - 1);
}

// ---- Writing ----

static void put_options(trw_buffer *json, const char *key, const trowel_options *options)
{
    trw_json_open_object(json, key);
    trw_json_bool(json, "all_palettes", options->all_palettes);
    trw_json_bool(json, "all_lods", options->all_lods);
    trw_json_bool(json, "join_chunks", options->join_chunks);
    trw_json_bool(json, "plain_skins", options->plain_skins);
    trw_json_bool(json, "opaque", options->opaque);
    trw_json_bool(json, "no_scan", options->no_scan);
    trw_json_bool(json, "small", options->small);
    trw_json_text(json, "as", options->as);
    trw_json_text(json, "palette", options->palette);
    trw_json_open_array(json, "with");
    for (size_t i = 0; i < options->with.count; i++)
        trw_json_text(json, NULL, options->with.items[i]);
    trw_json_close_array(json);
    trw_json_raw(json, "recipe", options->recipe_text ? options->recipe_text : "null");
    trw_json_close_object(json);
}

static const char *options_as_text(trw_task *task, const trowel_options *options)
{
    trw_buffer json = {.task = task};
    put_options(&json, NULL, options);
    return trw_buffer_text(&json);
}

size_t trw_record_add_run(trw_task *task, trw_record *record, const trowel_options *options)
{
    const char *text = options_as_text(task, options);
    for (size_t i = 0; i < record->runs.count; i++) {
        if (strcmp(text, options_as_text(task, &record->runs.items[i])) == 0)
            return i;
    }
    trw_append(task, &record->runs, *options);
    return record->runs.count - 1;
}

static int compare_outputs(const void *first, const void *second)
{
    const trw_recorded *a = first;
    const trw_recorded *b = second;
    if (a->run != b->run)
        return a->run < b->run ? -1 : 1;
    return strcmp(a->file, b->file);
}

static void put_output(trw_buffer *json, const trw_recorded *output)
{
    char hash[17];
    snprintf(hash, sizeof hash, "%016" PRIx64, output->hash);
    trw_json_new_line(json, 4);
    trw_json_open_object(json, NULL);
    trw_json_text(json, "file", output->file);
    trw_json_text(json, "source", output->source);
    trw_json_text(json, "hash", hash);
    trw_json_close_object(json);
}

trw_bytes trw_record_as_json(trw_task *task, const trw_record *record)
{
    size_t count = record->outputs.count;
    trw_recorded *sorted = trw_copy(task, record->outputs.items, count * sizeof *sorted);
    if (!sorted)
        return (trw_bytes){0};
    qsort(sorted, count, sizeof *sorted, compare_outputs);

    trw_buffer json = {.task = task};
    trw_json_open_object(&json, NULL);
    trw_json_integer(&json, "version", VERSION);
    trw_json_open_array(&json, "runs");
    for (size_t i = 0; i < count;) {
        size_t run = sorted[i].run;
        trw_json_new_line(&json, 2);
        trw_json_open_object(&json, NULL);
        put_options(&json, "options", &record->runs.items[run]);
        trw_json_open_array(&json, "outputs");
        while (i < count && sorted[i].run == run)
            put_output(&json, &sorted[i++]);
        trw_put_text(&json, "]}");
    }
    trw_put_text(&json, "]}\n");
    return trw_buffer_bytes(&json);
}

bool trw_record_save(trw_task *task, const char *folder, trw_record *record)
{
    trw_bytes json = trw_record_as_json(task, record);
    trw_temp_file *draft = trw_ok(task) ? trw_temp_file_begin(task, path_in(task, folder)) : NULL;
    return draft && trw_temp_file_write(task, draft, json.data, json.size) &&
           trw_temp_file_publish(task, draft);
}

// ---- Reading ----

static trowel_options read_options(trw_task *task, const cJSON *json)
{
    TRW_LIST(const char *) with = {0};
    const cJSON *paths = trw_json_get(json, "with");
    for (const cJSON *each = paths ? paths->child : NULL; each; each = each->next) {
        if (cJSON_IsString(each))
            trw_append(task, &with, each->valuestring);
    }
    const cJSON *recipe = trw_json_get(json, "recipe");
    return (trowel_options){
        .all_palettes = cJSON_IsTrue(trw_json_get(json, "all_palettes")),
        .all_lods = cJSON_IsTrue(trw_json_get(json, "all_lods")),
        .join_chunks = cJSON_IsTrue(trw_json_get(json, "join_chunks")),
        .plain_skins = cJSON_IsTrue(trw_json_get(json, "plain_skins")),
        .opaque = cJSON_IsTrue(trw_json_get(json, "opaque")),
        .no_scan = cJSON_IsTrue(trw_json_get(json, "no_scan")),
        .small = cJSON_IsTrue(trw_json_get(json, "small")),
        .as = trw_json_get_text(json, "as"),
        .palette = trw_json_get_text(json, "palette"),
        .with = {with.items, with.count},
        .recipe_text = cJSON_IsObject(recipe) ? trw_json_compact(task, recipe) : NULL,
    };
}

static bool read_run(trw_task *task, const cJSON *run, trw_record *record)
{
    const cJSON *outputs = trw_json_get(run, "outputs");
    if (!cJSON_IsArray(outputs))
        return trw_fail(task, TROWEL_BROKEN, "a run has no \"outputs\"");
    trw_append(task, &record->runs, read_options(task, trw_json_get(run, "options")));
    for (const cJSON *each = outputs->child; each && trw_ok(task); each = each->next) {
        const char *file = trw_json_get_text(each, "file");
        const char *source = trw_json_get_text(each, "source");
        const char *hash = trw_json_get_text(each, "hash");
        if (!file || !source || !hash)
            return trw_fail(task, TROWEL_BROKEN, "an output lacks its file, source or hash");
        trw_record_set(
            task, record,
            (trw_recorded){file, source, strtoull(hash, NULL, 16), record->runs.count - 1});
    }
    return trw_ok(task);
}

static bool read_record(trw_task *task, const cJSON *json, trw_record *record)
{
    double version = cJSON_GetNumberValue(trw_json_get(json, "version"));
    const cJSON *runs = trw_json_get(json, "runs");
    if (version > VERSION)
        return trw_fail(task, TROWEL_UNSUPPORTED, "a newer Trowel wrote this, as version %g",
                        version);
    if (version != VERSION || !cJSON_IsArray(runs))
        return trw_fail(task, TROWEL_BROKEN, "it lacks its \"version\" or its \"runs\"");
    for (const cJSON *run = runs->child; run && read_run(task, run, record);)
        run = run->next;
    return trw_ok(task);
}

bool trw_record_load(trw_task *task, const char *folder, trw_record *record)
{
    *record = (trw_record){0};
    const char *path = path_in(task, folder);
    if (trw_disk_look(task, path).kind == TRW_DISK_MISSING)
        return trw_ok(task);
    const cJSON *json = trw_json_parse(task, trw_disk_load(task, path));
    if (json && read_record(task, json, record))
        return true;
    *record = (trw_record){0};
    return trw_prefix_failure(task, "%s", path);
}
