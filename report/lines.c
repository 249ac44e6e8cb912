#include "report/lines.h"

const char *kind_name(trowel_kind kind)
{
    static const char *const names[] = {"folder", "file", "picture", "model"};
    return names[kind];
}

const char *severity_name(trowel_status status)
{
    return status == TROWEL_OK ? "warning" : "error";
}

trw_buffer *lines_begin(json_lines *lines, const char *type)
{
    trw_put_u8(&lines->text, '{'); // with no comma, whatever bytes came before
    trw_json_text(&lines->text, "type", type);
    return &lines->text;
}

void lines_end(json_lines *lines)
{
    trw_json_close_object(&lines->text);
    trw_put_u8(&lines->text, '\n');
    lines->on_line(lines);
}

void lines_put_exact_text(trw_buffer *json, const char *key, const char *text)
{
    trw_json_raw(json, key, "\"");
    for (const uint8_t *at = (const uint8_t *)text; *at; at++) {
        if (*at < ' ' || *at == '"' || *at == '\\')
            trw_put_format(json, "\\u%04x", *at);
        else
            trw_put_u8(json, *at);
    }
    trw_put_u8(json, '"');
}

void lines_put_message(json_lines *lines, const trowel_message *message)
{
    trw_buffer *json = lines_begin(lines, severity_name(message->status));
    trw_json_text(json, "path", message->path);
    trw_json_text(json, "text", message->text);
    lines_end(lines);
}

void lines_put_output(json_lines *lines, const trowel_output *output)
{
    static const char *const outcomes[] = {"written", "unchanged", "kept"};
    trw_buffer *json = lines_begin(lines, "output");
    trw_json_text(json, "source", output->source);
    trw_json_text(json, "file", output->file);
    trw_json_text(json, "kind", kind_name(output->kind));
    trw_json_text(json, "outcome", outcomes[output->outcome]);
    trw_json_integer(json, "size", output->size);
    lines_end(lines);
}

void lines_put_format(json_lines *lines, const trowel_format *format)
{
    trw_buffer *json = lines_begin(lines, "format");
    trw_json_text(json, "name", format->name);
    trw_json_text(json, "title", format->title);
    trw_json_text(json, "game", format->game);
    trw_json_bool(json, "read", format->reads);
    trw_json_bool(json, "write", format->writes);
    trw_json_text(json, "evidence", format->evidence);
    trw_json_text(json, "caveat", format->caveat);
    lines_end(lines);
}

static void on_message(void *lines, const trowel_message *message)
{
    lines_put_message(lines, message);
}

static void on_output(void *lines, const trowel_output *output)
{
    lines_put_output(lines, output);
}

static void on_entry(void *lines, const trowel_entry *entry)
{
    trw_buffer *json = lines_begin(lines, "entry");
    trw_json_text(json, "path", entry->path);
    trw_json_text(json, "name", entry->name);
    trw_json_text(json, "kind", kind_name(entry->kind));
    trw_json_text(json, "format", entry->format);
    trw_json_text(json, "part_of", entry->part_of);
    trw_json_integer(json, "size", entry->size);
    trw_json_integer(json, "width", entry->width);
    trw_json_integer(json, "height", entry->height);
    lines_end(lines);
}

static void on_fact(void *lines, const char *name, const char *value)
{
    trw_buffer *json = lines_begin(lines, "fact");
    trw_json_text(json, "name", name);
    trw_json_text(json, "value", value);
    lines_end(lines);
}

static void on_field(void *lines, const trowel_field *field)
{
    trw_buffer *json = lines_begin(lines, "field");
    trw_json_integer(json, "offset", field->offset);
    trw_json_integer(json, "size", field->size);
    trw_json_text(json, "name", field->name);
    trw_json_text(json, "value", field->value);
    lines_end(lines);
}

static void put_part(trw_buffer *json, const trowel_part *part)
{
    trw_json_open_object(json, NULL);
    trw_json_integer(json, "at", part->offset);
    trw_json_text(json, "node", part->node);
    trw_json_text(json, "picture", part->picture);
    trw_json_text(json, "in", part->in);
    trw_json_floats(json, "uv_scale", part->uv_scale, TRW_COUNT(part->uv_scale));
    trw_json_close_object(json);
}

static void on_find(void *lines, const trowel_find *find)
{
    trw_buffer *json = lines_begin(lines, "find");
    trw_json_text(json, "path", find->path);
    trw_json_text(json, "kind", kind_name(find->kind));
    trw_json_integer(json, "offset", find->offset);
    trw_json_integer(json, "size", find->size);
    trw_json_text(json, "reading", find->reading);
    trw_json_float(json, "confidence", (float)find->confidence);
    if (find->part_count > 0) {
        trw_json_open_array(json, "parts");
        for (size_t i = 0; i < find->part_count; i++)
            put_part(json, &find->parts[i]);
        trw_json_close_array(json);
    }
    lines_end(lines);
}

static void on_reading(void *lines, const trowel_reading *reading)
{
    trw_buffer *json = lines_begin(lines, "reading");
    trw_json_text(json, "path", reading->path);
    trw_json_text(json, "layout", reading->layout);
    trw_json_text(json, "text", reading->text);
    trw_json_float(json, "confidence", (float)reading->confidence);
    trw_json_bool(json, "chosen", reading->is_chosen);
    trw_json_raw(json, "item", reading->json);
    lines_end(lines);
}

void lines_put_skipped(json_lines *lines, const trowel_skipped *skipped)
{
    trw_buffer *json = lines_begin(lines, "skipped");
    trw_json_text(json, "path", skipped->path);
    trw_json_text(json, "reason", skipped->reason);
    lines_end(lines);
}

static void on_skipped(void *lines, const trowel_skipped *skipped)
{
    lines_put_skipped(lines, skipped);
}

static void on_change(void *lines, const trowel_change *change)
{
    trw_buffer *json = lines_begin(lines, "change");
    trw_json_text(json, "file", change->file);
    trw_json_text(json, "path", change->path);
    trw_json_text(json, "kind", kind_name(change->kind));
    trw_json_text(json, "text", change->text);
    trw_json_float(json, "error", (float)change->error);
    lines_end(lines);
}

static void on_tally(void *lines, const trowel_tally *tally)
{
    trw_buffer *json = lines_begin(lines, "tally");
    trw_json_text(json, "format", tally->format);
    trw_json_integer(json, "files", tally->files);
    trw_json_integer(json, "pictures", tally->pictures);
    trw_json_integer(json, "models", tally->models);
    trw_json_integer(json, "failures", tally->failures);
    trw_json_integer(json, "rewritten", tally->rewritten);
    trw_json_integer(json, "bytes", tally->bytes);
    trw_json_integer(json, "measured", tally->measured);
    trw_json_integer(json, "unexplained", tally->unexplained);
    lines_end(lines);
}

static void on_problem(void *lines, const trowel_problem *problem)
{
    trw_buffer *json = lines_begin(lines, "problem");
    trw_json_text(json, "severity", severity_name(problem->status));
    trw_json_text(json, "format", problem->format);
    trw_json_integer(json, "count", problem->count);
    trw_json_text(json, "path", problem->path);
    trw_json_text(json, "text", problem->text);
    lines_end(lines);
}

trowel_listener lines_listener(json_lines *lines)
{
    return (trowel_listener){
        .user = lines,
        .message = on_message,
        .entry = on_entry,
        .fact = on_fact,
        .field = on_field,
        .find = on_find,
        .reading = on_reading,
        .output = on_output,
        .skipped = on_skipped,
        .change = on_change,
        .tally = on_tally,
        .problem = on_problem,
    };
}
