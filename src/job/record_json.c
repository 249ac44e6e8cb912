#include "job/record_json.h"

#include <string.h>

#include "base/json.h"
#include "base/sort.h"
#include "scan/request.h"

const char *const trw_consulted_keys[] = {"file", "folder", "missing"};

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
    for (size_t i = 0; i < 16; i++)
        text[i] = "0123456789abcdef"[hash >> (60 - 4 * i) & 15];
    text[16] = '\0';
    trw_json_text(json, key, text);
}

static void open_line(trw_buffer *json, size_t indent)
{
    trw_json_new_line(json, indent);
    trw_json_open_object(json, NULL);
}

static void put_if_any(trw_buffer *json, const char *key, uint64_t number)
{
    if (number)
        trw_json_integer(json, key, number);
}

static void put_figures(trw_buffer *json, const trw_figures *figures)
{
    put_if_any(json, "width", figures->width);
    put_if_any(json, "height", figures->height);
    put_if_any(json, "triangles", figures->triangles);
    put_if_any(json, "bones", figures->bones);
    put_if_any(json, "animations", figures->animations);
    if (figures->texture)
        trw_json_text(json, "texture", figures->texture);
}

static void put_output(trw_buffer *json, const trw_recorded *output)
{
    trw_json_text(json, "file", output->file);
    trw_json_text(json, "source", output->source);
    put_hash(json, "hash", output->hash);
    if (output->fingerprint)
        put_hash(json, "fingerprint", output->fingerprint);
    put_if_any(json, "size", output->size);
    put_figures(json, &output->figures);
    if (output->origin.path && !trw_is_recorded_member(output)) {
        trw_json_text(json, "origin", output->origin.path);
        put_hash(json, "origin_hash", output->origin.hash);
    }
    if (output->origin.fingerprint)
        put_hash(json, "origin_fingerprint", output->origin.fingerprint);
    trw_json_close_object(json);
}

static void put_origin(trw_buffer *json, const char *key, const trw_origin *origin)
{
    trw_json_text(json, key, origin->path);
    if (origin->hash)
        put_hash(json, "hash", origin->hash);
    if (origin->fingerprint)
        put_hash(json, "fingerprint", origin->fingerprint);
}

static void put_remark(trw_buffer *json, const trowel_skipped *remark)
{
    trw_json_text(json, "path", remark->path);
    trw_json_text(json, "reason", remark->reason);
    trw_json_close_object(json);
}

static void put_finished(trw_buffer *json, const trw_finished *file)
{
    put_origin(json, "path", &file->origin);
    put_hash(json, "settings", file->settings);
    put_hash(json, "outputs", file->outputs);
    if (file->looks_around)
        trw_json_bool(json, "looks_around", true);
    if (file->warnings.count) {
        trw_json_open_array(json, "warnings");
        for (size_t i = 0; i < file->warnings.count; i++) {
            trw_json_open_object(json, NULL);
            put_remark(json, &file->warnings.items[i]);
        }
        trw_json_close_array(json);
    }
    trw_json_close_object(json);
}

static void put_consulted(trw_buffer *json, const trw_consulted *thing)
{
    put_origin(json, trw_consulted_keys[thing->kind], &thing->origin);
    trw_json_close_object(json);
}

// ---- The long lists ----

typedef struct sorted_item {
    size_t run;
    const char *text;
    const void *item;
} sorted_item;

static int compare_items(const void *first, const void *second)
{
    const sorted_item *a = first;
    const sorted_item *b = second;
    return a->run != b->run ? (a->run > b->run) - (a->run < b->run) : strcmp(a->text, b->text);
}

typedef struct list_writer {
    trw_buffer *json;
    trw_temp_file *file;
    TRW_LIST(sorted_item) order;
} list_writer;

// The last byte stays, since it tells whether a comma is due.
static void open_item(list_writer *out, size_t indent)
{
    trw_buffer *json = out->json;
    if (out->file && json->size > 64 << 10 &&
        trw_temp_file_write(json->task, out->file, json->data, json->size - 1)) {
        json->data[0] = json->data[json->size - 1];
        json->size = 1;
    }
    open_line(json, indent);
}

static void add_item(list_writer *out, size_t run, const char *text, const void *item)
{
    trw_append(out->json->task, &out->order, (sorted_item){run, text, item});
}

static void open_list(list_writer *out, const char *key)
{
    trw_sort(out->order.items, out->order.count, sizeof(sorted_item), compare_items);
    trw_json_open_array(out->json, key);
}

static void close_list(list_writer *out)
{
    trw_json_close_array(out->json);
    out->order.count = 0;
}

static void put_runs(list_writer *out, const trw_record *record)
{
    for (size_t i = 0; i < record->outputs.count; i++) {
        const trw_recorded *output = &record->outputs.items[i];
        add_item(out, output->run, output->file, output);
    }
    open_list(out, "runs");
    for (size_t i = 0; i < out->order.count;) {
        size_t run = out->order.items[i].run;
        open_line(out->json, 2);
        put_run(out->json, &record->runs.items[run]);
        trw_json_open_array(out->json, "outputs");
        for (; i < out->order.count && out->order.items[i].run == run; i++) {
            open_item(out, 4);
            put_output(out->json, out->order.items[i].item);
        }
        trw_put_text(out->json, "]}");
    }
    close_list(out);
}

static void put_skipped(list_writer *out, const trw_record *record)
{
    for (size_t i = 0; i < record->skipped.count; i++)
        add_item(out, 0, record->skipped.items[i].path, &record->skipped.items[i]);
    open_list(out, "skipped");
    for (size_t i = 0; i < out->order.count; i++) {
        open_item(out, 2);
        put_remark(out->json, out->order.items[i].item);
    }
    close_list(out);
}

static void put_progress(list_writer *out, const trw_record *record)
{
    for (size_t i = 0; i < record->finished.count; i++)
        add_item(out, 0, record->finished.items[i].origin.path, &record->finished.items[i]);
    open_list(out, "finished");
    for (size_t i = 0; i < out->order.count; i++) {
        open_item(out, 2);
        put_finished(out->json, out->order.items[i].item);
    }
    close_list(out);
    for (size_t i = 0; i < record->consulted.count; i++)
        add_item(out, 0, record->consulted.items[i].origin.path, &record->consulted.items[i]);
    open_list(out, "consulted");
    for (size_t i = 0; i < out->order.count; i++) {
        open_item(out, 2);
        put_consulted(out->json, out->order.items[i].item);
    }
    close_list(out);
}

// ---- Games ----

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

void trw_put_record(trw_buffer *json, const trw_record *record, trw_temp_file *file)
{
    list_writer out = {json, .file = file};
    trw_json_open_object(json, NULL);
    trw_json_integer(json, "version", TRW_RECORD_VERSION);
    put_runs(&out, record);
    put_skipped(&out, record);
    if (record->finished.count)
        put_progress(&out, record);
    put_games(json, "inputs", &record->inputs);
    put_games(json, "mods", &record->mods);
    trw_put_text(json, "}\n");
}

// ---- The journal ----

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

// A line that follows another gets no comma.
static trw_buffer begin_line(const trw_buffer *json, const char *key)
{
    trw_buffer line = {.task = json->task};
    trw_json_open_object(&line, NULL);
    if (key)
        trw_json_open_object(&line, key);
    return line;
}

static void end_line(trw_buffer *json, const trw_buffer *line, const char *end)
{
    trw_put(json, line->data, line->size);
    trw_put_text(json, end);
}

void trw_put_journal_output(trw_buffer *json, const trw_recorded *output)
{
    trw_buffer line = begin_line(json, NULL);
    put_output(&line, output);
    end_line(json, &line, "\n");
}

void trw_put_journal_finished(trw_buffer *json, const trw_finished *file)
{
    trw_buffer line = begin_line(json, "finished");
    put_finished(&line, file);
    end_line(json, &line, "}\n");
}

void trw_put_journal_consulted(trw_buffer *json, const trw_consulted *thing)
{
    trw_buffer line = begin_line(json, "consulted");
    put_consulted(&line, thing);
    end_line(json, &line, "}\n");
}
