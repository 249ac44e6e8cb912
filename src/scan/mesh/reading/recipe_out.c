#include "scan/mesh/reading/recipe_out.h"

#include <inttypes.h>

#include "scan/recipe_pictures.h"

enum { LAYOUT_INDENT = 2, READING_INDENT = 4, KEY_INDENT = 6 };

static const char LANE_NAMES[] = "xyzw";

// Such as "b.xyz", or "a1.w a2.zw".
static const char *cells_in_words(trw_task *task, const trw_field *field)
{
    trw_buffer text = {.task = task};
    for (size_t i = 0; i < field->cell_count; i++) {
        trw_cell cell = field->cells[i];
        if (i == 0 || cell.array != field->cells[i - 1].array ||
            cell.row != field->cells[i - 1].row) {
            trw_put_format(&text, "%s%c", i ? " " : "", 'a' + cell.array);
            if (cell.row)
                trw_put_format(&text, "%u", cell.row);
            trw_put_u8(&text, '.');
        }
        trw_put_u8(&text, (uint8_t)LANE_NAMES[cell.lane]);
    }
    return trw_buffer_text(&text);
}

static void put_unless(trw_buffer *json, const char *key, int64_t value, int64_t usual)
{
    if (value != usual)
        trw_json_raw(json, key, trw_format_text(json->task, "%" PRId64, value));
}

static void put_if(trw_buffer *json, const char *key, bool value)
{
    if (value)
        trw_json_bool(json, key, true);
}

static void put_bits(trw_buffer *json, const char *key, uint32_t bits)
{
    trw_json_text(json, key, trw_format_text(json->task, "0x%" PRIX32, bits));
}

static void open_field(trw_buffer *json, const char *key, const trw_field *field)
{
    trw_json_new_line(json, KEY_INDENT);
    trw_json_open_object(json, key);
    trw_json_text(json, "at", cells_in_words(json->task, field));
}

static void put_attribute(trw_buffer *json, const char *key, const trw_field *field)
{
    if (field->cell_count == 0)
        return;
    open_field(json, key, field);
    trw_json_text(json, "type", field->is_float ? "float" : "integer");
    if (field->unit != 1)
        trw_json_float(json, "unit", field->unit);
    put_if(json, "per_entry", field->is_per_entry);
    trw_json_close_object(json);
}

static void put_numbers(trw_buffer *json, const char *key, const trw_numbers *numbers)
{
    if (numbers->field.cell_count == 0)
        return;
    open_field(json, key, &numbers->field);
    put_unless(json, "skip", numbers->skip, 0);
    if (numbers->mask != UINT32_MAX)
        put_bits(json, "mask", numbers->mask);
    put_unless(json, "base", numbers->base, 0);
    put_if(json, "address", numbers->is_address);
    put_unless(json, "step", numbers->step, 1);
    trw_json_close_object(json);
}

static void put_copies(trw_buffer *json, const trw_field *copies)
{
    if (copies->cell_count == 0)
        return;
    trw_json_open_array(json, "copies");
    for (size_t i = 0; i < TRW_MAX_COPY_LISTS && copies[i].cell_count; i++)
        trw_json_text(json, NULL, cells_in_words(json->task, &copies[i]));
    trw_json_close_array(json);
}

static void put_flag(trw_buffer *json, const trw_flag *flag)
{
    if (flag->field.cell_count == 0)
        return;
    open_field(json, "flag", &flag->field);
    put_if(json, "per_entry", flag->field.is_per_entry);
    put_bits(json, "mask", flag->mask);
    if (flag->value != flag->mask)
        put_bits(json, "value", flag->value);
    put_if(json, "inverted", flag->is_inverted);
    trw_json_text(json, "means", trw_flag_meaning_names[flag->meaning]);
    trw_json_close_object(json);
}

static void put_records(trw_buffer *json, const trw_reading *reading)
{
    bool is_open = false;
    for (size_t i = 0; i < TRW_MAX_ARRAYS; i++) {
        trw_records shape = reading->records[i];
        if (!shape.header && !shape.extra_rows && !shape.footer)
            continue;
        if (!is_open) {
            trw_json_new_line(json, KEY_INDENT);
            trw_json_open_object(json, "records");
        }
        is_open = true;
        trw_json_open_object(json, (const char[]){(char)('a' + i), '\0'});
        put_unless(json, "header", shape.header, 0);
        put_unless(json, "rows", shape.extra_rows + 1, 1);
        put_unless(json, "footer", shape.footer, 0);
        trw_json_close_object(json);
    }
    if (is_open)
        trw_json_close_object(json);
    if (!reading->runs.are_counted)
        return;
    trw_json_new_line(json, KEY_INDENT);
    trw_json_open_object(json, "runs");
    trw_json_text(json, "count", (const char[]){LANE_NAMES[reading->runs.count_lane], '\0'});
    put_if(json, "counts_rows", reading->runs.counts_rows);
    put_if(json, "planar", reading->runs.are_planar);
    put_unless(json, "skip", reading->runs.skip, 0);
    trw_json_close_object(json);
}

static void put_rule(trw_buffer *json, const trw_rule *rule)
{
    const trw_reading *reading = &rule->reading;
    trw_json_new_line(json, READING_INDENT);
    trw_json_open_object(json, NULL);
    trw_json_text(json, "draw", trw_drawing_names[reading->drawing]);
    put_if(json, "ends_at_runs", reading->ends_at_runs);
    put_if(json, "runs_on", reading->runs_on);
    if (reading->is_counted_by_itop || reading->count.cell_count)
        trw_json_text(json, "count",
                      reading->is_counted_by_itop ? "itop"
                                                  : cells_in_words(json->task, &reading->count));
    if (rule->when.cell_count) {
        open_field(json, "when", &rule->when);
        put_bits(json, "is", rule->is);
        trw_json_close_object(json);
    }
    put_records(json, reading);
    put_attribute(json, "position", &reading->position);
    put_attribute(json, "normal", &reading->normal);
    put_attribute(json, "uv", &reading->uv);
    put_attribute(json, "color", &reading->color);
    put_numbers(json, reading->order == TRW_BY_SLOT ? "slots" : "indices", &reading->ordering);
    put_copies(json, reading->copies);
    put_numbers(json, reading->lengths_are_starts ? "starts" : "lengths", &reading->lengths);
    put_flag(json, &reading->flag);
    trw_json_close_object(json);
}

void trw_put_rules(trw_buffer *json, const trw_rules *rules)
{
    trw_json_open_object(json, NULL);
    trw_json_text(json, "layout", rules->key);
    trw_vec3 scale = rules->scale;
    if (scale.x == scale.y && scale.y == scale.z)
        trw_json_float(json, "scale", scale.x);
    else
        trw_json_floats(json, "scale", (const float[]){scale.x, scale.y, scale.z}, 3);
    if (rules->has_up)
        trw_json_text(json, "up", rules->is_z_up ? "z" : "y");
    put_if(json, "arrange", rules->arranges);
    trw_json_open_array(json, "readings");
    for (size_t i = 0; i < rules->list.count; i++)
        put_rule(json, &rules->list.items[i]);
    trw_json_close_array(json);
    trw_json_close_object(json);
}

void trw_put_recipe(trw_buffer *json, const trw_recipe *recipe)
{
    trw_json_open_object(json, NULL);
    bool has_only_layouts =
        recipe->pictures.count + recipe->models.count + recipe->textures.count == 0;
    trw_json_integer(json, "version", has_only_layouts ? 1 : TRW_RECIPE_VERSION);
    trw_json_open_array(json, "layouts");
    for (size_t i = 0; i < recipe->layouts.count; i++) {
        trw_json_new_line(json, LAYOUT_INDENT);
        trw_put_rules(json, recipe->layouts.items[i]);
    }
    trw_put_text(json, "\n]");
    if (recipe->pictures.count > 0) {
        trw_json_open_array(json, "pictures");
        for (size_t i = 0; i < recipe->pictures.count; i++) {
            trw_json_new_line(json, LAYOUT_INDENT);
            trw_put_recipe_picture(json, &recipe->pictures.items[i]);
        }
        trw_put_text(json, "\n]");
    }
    if (recipe->models.count > 0) {
        trw_json_open_array(json, "models");
        for (size_t i = 0; i < recipe->models.count; i++) {
            trw_json_new_line(json, LAYOUT_INDENT);
            trw_put_recipe_model(json, &recipe->models.items[i]);
        }
        trw_put_text(json, "\n]");
    }
    if (recipe->textures.count > 0) {
        trw_json_open_array(json, "textures");
        for (size_t i = 0; i < recipe->textures.count; i++) {
            trw_json_new_line(json, LAYOUT_INDENT);
            trw_put_recipe_texture(json, &recipe->textures.items[i]);
        }
        trw_put_text(json, "\n]");
    }
    trw_put_text(json, "}\n");
}

static uint64_t hash_of(trw_task *task, const trw_rule *rule)
{
    trw_task scratch = trw_task_begin(task);
    trw_buffer json = {.task = &scratch};
    put_rule(&json, rule);
    uint64_t hash = trw_hash(json.data, json.size);
    trw_task_join(task, &scratch);
    return hash;
}

void trw_merge_rules(trw_task *task, trw_recipe *recipe, const trw_rules *rules)
{
    trw_rules *known = trw_rules_for(recipe, rules->key);
    if (!known)
        known =
            trw_add_rules(task, recipe,
                          &(trw_rules){rules->key, .scale = rules->scale, .is_z_up = rules->is_z_up,
                                       .has_up = rules->has_up, .arranges = rules->arranges});
    for (size_t i = 0; known && i < rules->list.count && known->list.count < TRW_MAX_RULES; i++) {
        const trw_rule *rule = &rules->list.items[i];
        uint64_t hash = hash_of(task, rule);
        size_t place = 0;
        while (place < known->list.count && hash_of(task, &known->list.items[place]) != hash)
            place++;
        if (place < known->list.count || !trw_append(task, &known->list, *rule))
            continue;
        // A rule with a condition would never be reached after one with none.
        for (trw_rule *items = known->list.items;
             rule->when.cell_count && place > 0 && !items[place - 1].when.cell_count; place--) {
            items[place] = items[place - 1];
            items[place - 1] = *rule;
        }
    }
}

static void put_words(trw_buffer *text, const char *words, const trw_field *field)
{
    if (field->cell_count)
        trw_put_format(text, "%s %s", words, cells_in_words(text->task, field));
}

const char *trw_reading_in_words(trw_task *task, const trw_rule *rule)
{
    const trw_reading *reading = &rule->reading;
    const trw_flag *flag = &reading->flag;
    trw_buffer text = {.task = task};
    trw_put_text(&text, trw_drawing_names[reading->drawing]);
    put_words(&text, " where", &rule->when);
    if (rule->when.cell_count)
        trw_put_format(&text, " is 0x%" PRIX32, rule->is);
    put_words(&text, reading->order == TRW_BY_SLOT ? ", slots" : ", indices",
              &reading->ordering.field);
    for (size_t i = 0; i < TRW_MAX_COPY_LISTS; i++)
        put_words(&text, i ? " and" : ", copies", &reading->copies[i]);
    put_words(&text, reading->lengths_are_starts ? ", starts" : ", lengths",
              &reading->lengths.field);
    trw_put_text(&text, reading->ends_at_runs ? ", one in each run" : "");
    if (flag->field.cell_count) {
        trw_put_format(&text, ", %s %s %s & 0x%" PRIX32, trw_flag_meaning_names[flag->meaning],
                       flag->is_inverted ? "unless" : "if", cells_in_words(task, &flag->field),
                       flag->mask);
        if (flag->value != flag->mask)
            trw_put_format(&text, " is 0x%" PRIX32, flag->value);
    }
    trw_put_text(&text, reading->runs_on ? ", running on" : "");
    put_words(&text, "; position", &reading->position);
    put_words(&text, ", normal", &reading->normal);
    put_words(&text, ", UV", &reading->uv);
    put_words(&text, ", colour", &reading->color);
    return trw_buffer_text(&text);
}
