#include "scan/mesh/reading/recipe_in.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>

#include "base/cache.h"
#include "base/text.h"
#include "scan/recipe_item.h"
#include "scan/recipe_pictures.h"

enum { FIRST_UNPACK = 0x60, LAST_UNPACK = 0x7F };

static const char LANE_NAMES[] = "xyzw";

static uint32_t bits_of(trw_recipe_item at, uint32_t usual)
{
    return (uint32_t)trw_item_integer(at, usual, INT32_MIN, UINT32_MAX);
}

static float factor_of(trw_recipe_item at)
{
    double value = at.json ? cJSON_GetNumberValue(at.json) : 1;
    if (fabs(value) >= 1e-12 && fabs(value) <= 1e12)
        return (float)value;
    (void)trw_item_mistake(at, "must be %s", "a number other than 0, without quotes");
    return 1;
}

// Reads one group, such as "b1.xyz". Gives what follows it, or NULL.
static const char *add_cells(trw_recipe_item at, const char *text, trw_field *field)
{
    unsigned array = (unsigned)(trw_lower(*text++) - 'a');
    unsigned row = 0;
    for (; isdigit((unsigned char)*text) && row <= UINT8_MAX; text++)
        row = 10 * row + (unsigned)(*text - '0');
    if (array > 'z' - 'a' || row > UINT8_MAX || text[0] != '.' || !isalpha((unsigned char)text[1]))
        return NULL;
    if (array >= at.layout->array_count) {
        (void)trw_item_mistake(at, "the layout has no array %c; its last is %c", 'a' + array,
                               'a' + at.layout->array_count - 1);
        return NULL;
    }
    for (text++; *text && *text != ' '; text++) {
        const char *lane = strchr(LANE_NAMES, trw_lower(*text));
        if (!lane || field->cell_count == TRW_LANES)
            return NULL;
        int lane_count = at.layout->arrays[array].lane_count;
        if (lane - LANE_NAMES >= lane_count) {
            (void)trw_item_mistake(at, "array %c has no %c, only %.*s", 'a' + array, *lane,
                                   lane_count, LANE_NAMES);
            return NULL;
        }
        field->cells[field->cell_count++] =
            (trw_cell){(uint8_t)array, (uint8_t)row, (uint8_t)(lane - LANE_NAMES)};
    }
    return text;
}

static trw_field cells_of(trw_recipe_item at, unsigned least, unsigned most)
{
    trw_field field = {.unit = 1};
    const char *text = cJSON_GetStringValue(at.json);
    while (text && *(text += strspn(text, " ")))
        text = add_cells(at, text, &field);
    if (text && field.cell_count >= least && field.cell_count <= most)
        return field;
    (void)trw_item_mistake(at, "must name %u%s number%s, as in \"a.%.*s\"", least,
                           most > least ? " or more" : "", most > 1 ? "s" : "", (int)least,
                           LANE_NAMES);
    return (trw_field){0};
}

// A field is an object with "at" and further keys, or only the text of its "at".
static trw_field field_of(trw_recipe_item at, const char *keys, unsigned least, unsigned most)
{
    if (!cJSON_IsString(at.json) && !trw_item_is_object(at, keys))
        return (trw_field){0};
    trw_field field =
        cells_of(cJSON_IsString(at.json) ? at : trw_item_required(at, "at"), least, most);
    field.is_per_entry = trw_item_is_true(trw_item_member(at, "per_entry"));
    return field;
}

static trw_field attribute_of(trw_recipe_item at, const char *keys, unsigned least, unsigned most)
{
    static const char *const types[] = {"integer", "float", NULL};
    trw_field field = field_of(at, keys, least, most);
    field.is_float = trw_item_choice(trw_item_member(at, "type"), types,
                                     at.layout->arrays[field.cells[0].array].bits == 32);
    field.unit = factor_of(trw_item_member(at, "unit"));
    return field;
}

static trw_numbers numbers_of(trw_recipe_item at)
{
    trw_numbers numbers = {.field = field_of(at, "at skip mask base address step", 1, TRW_LANES)};
    numbers.skip = (uint8_t)trw_item_integer(trw_item_member(at, "skip"), 0, 0, UINT8_MAX);
    numbers.mask = bits_of(trw_item_member(at, "mask"), UINT32_MAX);
    numbers.base = (int32_t)trw_item_integer(trw_item_member(at, "base"), 0, INT32_MIN, INT32_MAX);
    numbers.is_address = trw_item_is_true(trw_item_member(at, "address"));
    numbers.step = (uint8_t)trw_item_integer(trw_item_member(at, "step"), 1, 1, UINT8_MAX);
    return numbers;
}

// One of two keys that exclude each other.
static trw_numbers either_numbers(trw_recipe_item reading, const char *first, const char *second,
                                  bool *is_second)
{
    *is_second = trw_item_member(reading, second).json != NULL;
    if (*is_second && trw_item_member(reading, first).json)
        (void)trw_item_mistake(reading, "give \"%s\" or \"%s\", but not both", first, second);
    return numbers_of(trw_item_member(reading, *is_second ? second : first));
}

static trw_flag flag_of(trw_recipe_item at)
{
    if (!trw_item_is_object(at, "at per_entry mask value inverted means"))
        return (trw_flag){0};
    trw_flag flag = {.field = field_of(at, "at per_entry mask value inverted means", 1, 1)};
    flag.mask = bits_of(trw_item_required(at, "mask"), 0);
    flag.value = bits_of(trw_item_member(at, "value"), flag.mask);
    flag.is_inverted = trw_item_is_true(trw_item_member(at, "inverted"));
    flag.meaning =
        trw_item_choice(trw_item_member(at, "means"), trw_flag_meaning_names, TRW_FLAG_SKIPS);
    if (flag.value & ~flag.mask)
        (void)trw_item_mistake(at, "\"value\" has bits outside the mask 0x%" PRIX32, flag.mask);
    return flag;
}

static void read_records(trw_recipe_item at, trw_reading *reading)
{
    static const char *const lanes[] = {"x", "y", "z", "w", NULL};
    const char *letters = trw_format_text(at.task, "%.*s", 2 * at.layout->array_count - 1,
                                          "a b c d e f g h i j k l m n o p");
    trw_recipe_item records = trw_item_member(at, "records");
    for (size_t i = 0; i < at.layout->array_count && trw_item_is_object(records, letters); i++) {
        trw_recipe_item shape = trw_item_member(records, (const char[]){(char)('a' + i), '\0'});
        if (!trw_item_is_object(shape, "header rows footer"))
            continue;
        reading->records[i].header =
            (uint8_t)trw_item_integer(trw_item_member(shape, "header"), 0, 0, UINT8_MAX);
        reading->records[i].extra_rows =
            (uint8_t)(trw_item_integer(trw_item_member(shape, "rows"), 1, 1, UINT8_MAX) - 1);
        reading->records[i].footer =
            (uint8_t)trw_item_integer(trw_item_member(shape, "footer"), 0, 0, UINT8_MAX);
    }
    trw_recipe_item runs = trw_item_member(at, "runs");
    if (!(reading->runs.are_counted = trw_item_is_object(runs, "count counts_rows planar skip")))
        return;
    reading->runs.count_lane = (uint8_t)trw_item_choice(trw_item_required(runs, "count"), lanes, 0);
    reading->runs.counts_rows = trw_item_is_true(trw_item_member(runs, "counts_rows"));
    reading->runs.are_planar = trw_item_is_true(trw_item_member(runs, "planar"));
    reading->runs.skip = (uint8_t)trw_item_integer(trw_item_member(runs, "skip"), 0, 0, UINT8_MAX);
    unsigned array = reading->position.cells[0].array;
    if (reading->runs.count_lane >= at.layout->arrays[array].lane_count ||
        !reading->records[array].header)
        (void)trw_item_mistake(runs, "array %c must have a header, and in it the lane that counts",
                               'a' + array);
}

static void check_rows(trw_recipe_item at, const trw_reading *reading, const char *key,
                       const trw_field *field)
{
    for (size_t i = 0; i < field->cell_count; i++) {
        trw_cell cell = field->cells[i];
        unsigned last = reading->records[cell.array].extra_rows;
        if (cell.row > last)
            (void)trw_item_mistake(
                trw_item_member(at, key),
                "row %u is past the records of array %c, whose last is row %u; see \"records\"",
                cell.row, 'a' + cell.array, last);
    }
}

static void read_copies(trw_recipe_item at, trw_reading *reading)
{
    trw_recipe_item copies = trw_item_member(at, "copies");
    size_t count = 0;
    for (const cJSON *json = copies.json ? trw_item_first(copies) : NULL; json; json = json->next) {
        if (count == TRW_MAX_COPY_LISTS || reading->order != TRW_BY_SLOT) {
            (void)trw_item_mistake(copies, "there may be at most %d, and only with \"slots\"",
                                   TRW_MAX_COPY_LISTS);
            return;
        }
        reading->copies[count] = cells_of(trw_item_element(copies, json, count), 1, TRW_LANES);
        check_rows(at, reading, "copies", &reading->copies[count++]);
    }
}

static void read_reading(trw_recipe_item at, trw_reading *reading)
{
    reading->position = attribute_of(trw_item_required(at, "position"), "at type", 3, 3);
    reading->normal = attribute_of(trw_item_member(at, "normal"), "at type per_entry", 3, 3);
    reading->uv = attribute_of(trw_item_member(at, "uv"), "at type unit per_entry", 2, 2);
    reading->color = attribute_of(trw_item_member(at, "color"), "at type unit per_entry", 3, 4);
    read_records(at, reading);
    bool has_slots;
    reading->ordering = either_numbers(at, "indices", "slots", &has_slots);
    reading->order = has_slots                            ? TRW_BY_SLOT
                     : reading->ordering.field.cell_count ? TRW_BY_INDEX
                                                          : TRW_AS_STORED;
    read_copies(at, reading);
    reading->lengths = either_numbers(at, "lengths", "starts", &reading->lengths_are_starts);
    reading->flag = flag_of(trw_item_member(at, "flag"));
    reading->ends_at_runs = trw_item_is_true(trw_item_member(at, "ends_at_runs"));
    reading->runs_on = trw_item_is_true(trw_item_member(at, "runs_on"));
    trw_recipe_item count = trw_item_member(at, "count");
    reading->is_counted_by_itop =
        cJSON_IsString(count.json) && trw_same_ignoring_case(count.json->valuestring, "itop");
    if (count.json && !reading->is_counted_by_itop)
        reading->count = cells_of(count, 1, 1);

    check_rows(at, reading, "position", &reading->position);
    check_rows(at, reading, "normal", &reading->normal);
    check_rows(at, reading, "uv", &reading->uv);
    check_rows(at, reading, "color", &reading->color);
    check_rows(at, reading, "flag", &reading->flag.field);
    check_rows(at, reading, has_slots ? "slots" : "indices", &reading->ordering.field);
    check_rows(at, reading, reading->lengths_are_starts ? "starts" : "lengths",
               &reading->lengths.field);
}

static trw_rule rule_of(trw_recipe_item at)
{
    trw_rule rule = {.confidence = 1};
    if (!trw_item_is_object(
            at, "draw when records runs position normal uv color indices slots copies count "
                "lengths starts flag ends_at_runs runs_on"))
        return rule;
    trw_recipe_item when = trw_item_member(at, "when");
    if (trw_item_is_object(when, "at is")) {
        rule.when = cells_of(trw_item_required(when, "at"), 1, 1);
        rule.is = bits_of(trw_item_required(when, "is"), 0);
    }
    rule.reading.drawing =
        trw_item_choice(trw_item_member(at, "draw"), trw_drawing_names, TRW_STRIPS);
    if (rule.reading.drawing != TRW_NOTHING)
        read_reading(at, &rule.reading);
    return rule;
}

static bool read_layout(trw_recipe_item at, trw_batch *layout)
{
    const char *text = cJSON_GetStringValue(at.json);
    while (text && *(text += strspn(text, " ")) && layout->array_count < TRW_MAX_ARRAYS) {
        char *end;
        uint64_t code = strtoull(text, &end, 16);
        trw_vif_command command;
        if (code < FIRST_UNPACK || code > LAST_UNPACK ||
            !trw_vif_decode(&TRW_VIF_AT_RESET, (uint32_t)code << 24, &command))
            break;
        bool is_unsigned = trw_lower(*end) == 'u';
        layout->arrays[layout->array_count++] =
            (trw_vif_array){(uint8_t)code, command.lane_count, command.bits,
                            .is_unsigned = is_unsigned && command.bits < 32};
        text = end + is_unsigned;
    }
    return (text && !*text && layout->array_count > 0) ||
           trw_item_mistake(at, "must list up to %d types of UNPACK, as in \"6C 68 65 6Eu\"",
                            TRW_MAX_ARRAYS);
}

static trw_vec3 scale_of(trw_recipe_item at)
{
    float factors[3];
    for (int i = 0; i < 3; i++) {
        bool has_three = cJSON_IsArray(at.json) && cJSON_GetArraySize(at.json) == 3;
        factors[i] = factor_of(
            has_three ? trw_item_element(at, cJSON_GetArrayItem(at.json, i), (size_t)i) : at);
    }
    return (trw_vec3){factors[0], factors[1], factors[2]};
}

// The rules go in `task`, and all else in the item's.
static bool read_rules(trw_task *task, trw_recipe_item at, trw_recipe *recipe)
{
    static const char *const axes[] = {"y", "z", NULL};
    trw_vif_array arrays[TRW_MAX_ARRAYS];
    trw_batch layout = {.arrays = arrays};
    char key[TRW_LAYOUT_KEY_SIZE];
    if (!trw_item_is_object(at, "layout scale up arrange readings") ||
        !read_layout(trw_item_required(at, "layout"), &layout))
        return false;
    at.layout = &layout;
    trw_layout_key(&layout, key);
    if (trw_rules_for(recipe, key))
        return trw_item_mistake(
            at, "the layout \"%s\" is given twice; put all its readings in one list", key);
    trw_rules rules = {key, .scale = scale_of(trw_item_member(at, "scale")),
                       .is_from_recipe = true};
    rules.is_z_up = trw_item_choice(trw_item_member(at, "up"), axes, 0);
    rules.arranges = trw_item_is_true(trw_item_member(at, "arrange"));
    rules.has_up = trw_item_member(at, "up").json || !rules.arranges;
    trw_recipe_item readings = trw_item_required(at, "readings");
    for (const cJSON *json = trw_item_first(readings); json && trw_ok(task); json = json->next) {
        if (rules.list.count == TRW_MAX_RULES)
            return trw_item_mistake(readings, "there may be at most %d", TRW_MAX_RULES);
        trw_rule rule = rule_of(trw_item_element(readings, json, rules.list.count));
        trw_append(task, &rules.list, rule);
    }
    return trw_ok(at.task) && trw_add_rules(task, recipe, &rules);
}

bool trw_read_recipe(trw_task *task, const char *text, trw_recipe *recipe)
{
    trw_task scratch = trw_task_begin(task);
    trw_recipe_item top = {
        &scratch, trw_json_parse(&scratch, (trw_bytes){(const uint8_t *)text, strlen(text)}), "",
        NULL};
    int64_t version = cJSON_IsObject(top.json)
                          ? trw_item_integer(trw_item_required(top, "version"), 1, 1, INT32_MAX)
                          : 1;
    if (version > TRW_RECIPE_VERSION)
        trw_set_failure(&scratch, TROWEL_UNSUPPORTED,
                        "version: %" PRId64
                        " is for a later Trowel; this one reads up to version %d",
                        version, TRW_RECIPE_VERSION);
    if (trw_item_is_object(top, "version layouts pictures models textures")) {
        trw_recipe_item pictures = trw_item_member(top, "pictures");
        trw_recipe_item layouts = pictures.json || version > 1 ? trw_item_member(top, "layouts")
                                                               : trw_item_required(top, "layouts");
        const cJSON *json = layouts.json ? trw_item_first(layouts) : NULL;
        while (json &&
               read_rules(task, trw_item_element(layouts, json, recipe->layouts.count), recipe))
            json = json->next;
        trw_read_recipe_pictures(task, pictures, &recipe->pictures);
        trw_read_recipe_models(task, trw_item_member(top, "models"), &recipe->models);
        trw_read_recipe_textures(task, trw_item_member(top, "textures"), &recipe->textures);
    }
    return trw_task_join(task, &scratch);
}

static const void *build_recipe(trw_task *task, const void *root, uint64_t detail)
{
    (void)root;
    (void)detail;
    trw_recipe *recipe = trw_new(task, trw_recipe, 1);
    return recipe && trw_read_recipe(task, task->options->recipe_text, recipe) ? recipe : NULL;
}

const trw_recipe *trw_session_recipe(trw_task *task, const trw_node *any)
{
    static const trw_cached_kind cached_recipe = {.build = build_recipe, .is_kept = true};
    return task->options->recipe_text ? trw_cached(task, &cached_recipe, trw_root(any), 0) : NULL;
}
