#include "format/arrays/arrays.h"

#include <inttypes.h>

#include "base/buffer.h"
#include "base/text.h"

#define LARGEST_TEXT (64 * TRW_MIB)

// ---- Values ----

typedef struct value_reader {
    trw_task *task;
    trw_token token;
    trw_source_array *array;
    trw_buffer bytes;
    trw_values *places; // may be NULL
} value_reader;

static bool expect(value_reader *reader, bool is_there, const char *expected)
{
    if (!is_there)
        reader->array->problem = trw_unexpected(reader->task, &reader->token, expected);
    return is_there;
}

static bool read_value(value_reader *reader, unsigned size)
{
    trw_token *token = &reader->token;
    trw_source_array *array = reader->array;
    size_t start = token->span.start;
    bool is_negative = trw_take_mark(token, '-');
    uint32_t value;
    if (!expect(reader, trw_token_number(token, &value), "a number of at most 32 bits"))
        return false;
    if ((uint64_t)value >> 8 * size && !array->doubt)
        array->doubt = trw_format_text(
            reader->task, "line %zu: %" PRIu32 " does not fit the %u bits of %s, and is cut short",
            trw_token_line(token), value, 8 * size, array->name);
    value = (is_negative ? 0 - value : value) & UINT32_MAX >> (32 - 8 * size);
    uint8_t bytes[sizeof value];
    trw_set_le32(bytes, value);
    trw_put(&reader->bytes, bytes, size);
    if (reader->places)
        trw_append(reader->task, reader->places,
                   (trw_value){{start, token->span.end}, size, value});
    array->value_count++;
    array->end = token->span.end;
    trw_next_code(token);
    return trw_ok(reader->task);
}

static void read_c_values(value_reader *reader)
{
    trw_token *token = &reader->token;
    while (!trw_is_mark(token, '}') && read_value(reader, reader->array->element_size) &&
           expect(reader, trw_take_mark(token, ',') || trw_is_mark(token, '}'), "\",\" or \"}\""))
        continue;
}

static unsigned size_of_directive(const trw_token *token)
{
    if (trw_is_word(token, ".word .long .int .4byte"))
        return 4;
    return trw_is_word(token, ".hword .short .2byte") ? 2 : trw_is_word(token, ".byte");
}

static void read_assembler_values(value_reader *reader)
{
    trw_token *token = &reader->token;
    for (unsigned size; !reader->array->problem && (size = size_of_directive(token));) {
        size_t line = token->lines_before;
        reader->array->element_size = size;
        trw_next_code(token);
        while (token->lines_before == line && token->kind != TRW_TOKEN_END &&
               read_value(reader, size) &&
               expect(reader,
                      token->lines_before != line || token->kind == TRW_TOKEN_END ||
                          trw_take_mark(token, ','),
                      "\",\""))
            continue;
    }
}

static trw_bytes read_values(trw_task *task, trw_source_array *array, trw_values *places)
{
    value_reader reader = {task, array->first, array, {.task = task}, places};
    if (array->is_assembler)
        read_assembler_values(&reader);
    else
        read_c_values(&reader);
    return trw_buffer_bytes(&reader.bytes);
}

trw_values trw_locate_values(trw_task *task, const trw_source_array *array)
{
    trw_source_array again = *array;
    trw_values places = {0};
    read_values(task, &again, &places);
    return places;
}

// ---- Statements ----

typedef struct parser {
    trw_task *task;
    trw_array_file *file;
    trw_token token;
    size_t after_previous;
    unsigned element_size; // by the words of this statement so far
    trw_span size_note;    // the number in the comment after the last ".global NAME"
    trw_map headings_by_name;
} parser;

static unsigned size_of_type(const trw_token *token)
{
    if (trw_is_word(token, "char uchar u8 s8 vu8 uint8 int8 uint8_t int8_t byte"))
        return 1;
    if (trw_is_word(token, "short ushort u16 s16 vu16 uint16 int16 uint16_t int16_t color"))
        return 2;
    return trw_is_word(token, "int long unsigned uint u32 s32 vu32 uint32 int32 uint32_t int32_t")
               ? 4
               : 0;
}

// An array goes to the heading of its name. If it was renamed, the one above it takes the new name.
static void join_heading(parser *state, trw_source_array *array)
{
    trw_array_file *file = state->file;
    trw_part part;
    const char *stem = trw_split_part(state->task, array->name, &part);
    if (part == TRW_PART_COUNT || file->headings.count == 0)
        return;
    uint64_t key = trw_hash_ignoring_case(stem);
    size_t at = trw_map_get(&state->headings_by_name, key);
    size_t last = file->headings.count - 1;
    if (!file->headings.items[last].has_arrays &&
        (at == TRW_ABSENT || file->headings.items[at].arrays[part] != TRW_ABSENT))
        at = last;
    if (at == TRW_ABSENT || file->headings.items[at].arrays[part] != TRW_ABSENT)
        return;
    trw_heading *heading = &file->headings.items[at];
    heading->name = stem;
    heading->has_arrays = true;
    heading->arrays[part] = file->arrays.count;
    array->heading = at;
    trw_map_set(state->task, &state->headings_by_name, key, at);
}

static void add_array(parser *state, trw_source_array array, const trw_token *name, bool has_count)
{
    trw_task *task = state->task;
    trw_array_file *file = state->file;
    array.name = trw_span_text(task, file->text, name->span);
    array.line = trw_token_line(name);
    array.after_previous = state->after_previous;
    array.end = array.first.span.start;
    array.heading = TRW_ABSENT;
    if (array.element_size)
        array.bytes = read_values(task, &array, NULL);
    else
        array.problem = trw_format_text(task, "line %zu: %s is not an array of integers",
                                        array.line, array.name);
    if (!has_count)
        array.count = array.value_count;
    array.bytes.size = (size_t)TRW_MIN(array.bytes.size, trw_array_size(&array));
    if (array.count != array.value_count)
        array.doubt = trw_format_text(
            task, "line %zu: %s has %" PRIu64 " values, and room for %" PRIu64 "; the rest are %s",
            array.line, array.name, array.value_count, array.count,
            array.count > array.value_count ? "taken as zeros" : "left out");
    join_heading(state, &array);
    trw_map_set(task, &file->arrays_by_name, trw_hash(array.name, strlen(array.name)),
                file->arrays.count);
    trw_append(task, &file->arrays, array);
}

static bool ends_declarator(const trw_token *token)
{
    return token->kind == TRW_TOKEN_END || trw_is_mark(token, ';') || trw_is_mark(token, '[') ||
           trw_is_mark(token, '{') || trw_is_mark(token, '=');
}

// NAME [count] attributes = {. A count that is not a plain number is as good as none.
static void try_c_array(parser *state, trw_token token)
{
    trw_source_array array = {.element_size = state->element_size,
                              .count_span.start = token.span.end};
    trw_next_code(&token);
    uint32_t count = 0;
    bool has_count = trw_token_number(&token, &count);
    for (size_t seen = 0; !trw_is_mark(&token, ']'); trw_next_code(&token)) {
        if (ends_declarator(&token))
            return;
        has_count &= seen++ == 0;
    }
    array.count_span.end = token.span.start;
    array.count = count;
    while (!ends_declarator(&token))
        trw_next_code(&token);
    if (trw_take_mark(&token, '=') && trw_take_mark(&token, '{')) {
        array.first = token;
        add_array(state, array, &state->token, has_count);
    }
}

// NAME: perhaps an alignment, and then lines of values.
static void try_assembler_array(parser *state, trw_token token)
{
    trw_next_code(&token);
    while (token.kind == TRW_TOKEN_NUMBER || trw_is_word(&token, ".align .balign .p2align"))
        trw_next_code(&token);
    trw_source_array array = {.is_assembler = true,
                              .element_size = size_of_directive(&token),
                              .first = token,
                              .count_span = state->size_note};
    state->size_note = (trw_span){0};
    if (array.element_size)
        add_array(state, array, &state->token, false);
}

// .global NAME @ 32 bytes
static trw_span find_size_note(trw_token token)
{
    trw_next_token(&token);
    if (token.kind != TRW_TOKEN_COMMENT || token.text.data[token.span.start] != '@')
        return (trw_span){0};
    token = trw_inside_comment(&token);
    return token.kind == TRW_TOKEN_NUMBER ? token.span : (trw_span){0};
}

static void read_word(parser *state)
{
    trw_token next = state->token;
    trw_next_code(&next);
    unsigned size = size_of_type(&state->token);
    if (trw_is_mark(&next, '['))
        try_c_array(state, next);
    else if (trw_is_mark(&next, ':'))
        try_assembler_array(state, next);
    else if (trw_is_word(&state->token, ".global"))
        state->size_note = find_size_note(next);
    else if (size && (!state->element_size || size < state->element_size))
        state->element_size = size; // the least, as in "unsigned short int"
}

static void read_comment(parser *state)
{
    trw_array_file *file = state->file;
    for (trw_comment_line line = trw_first_comment_line(&state->token); trw_next_line(&line);) {
        trw_heading heading;
        size_t count = file->headings.count;
        if (trw_read_size_line(state->task, &line, &heading)) {
            trw_append(state->task, &file->headings, heading);
            trw_map_set(state->task, &state->headings_by_name, trw_hash_ignoring_case(heading.name),
                        count);
        } else if (count > 0 && !file->headings.items[count - 1].has_arrays) {
            trw_read_heading_line(&line, &file->headings.items[count - 1]);
        }
    }
}

static void name_fields(trw_reader *reader, const trw_array_file *file)
{
    for (size_t i = 0; i < file->arrays.count; i++) {
        const trw_source_array *array = &file->arrays.items[i];
        if (array->first.span.start < reader->position)
            continue;
        trw_read_array(reader, array->first.span.start - reader->position, 1, "text");
        trw_read_array(reader, array->end - reader->position, 1, array->name);
    }
    trw_read_array(reader, trw_reader_left(reader), 1, "text");
}

bool trw_read_array_file(trw_task *task, const trw_source *source, trw_array_file *file)
{
    trw_reader reader = trw_reader_load_all(task, source);
    *file = (trw_array_file){.text = {reader.data, reader.size}};
    parser state = {task, file, .token.text = file->text};
    trw_token *token = &state.token;
    for (trw_next_token(token); token->kind != TRW_TOKEN_END && trw_ok(task);
         trw_next_token(token)) {
        if (token->kind == TRW_TOKEN_COMMENT) {
            read_comment(&state);
        } else if (token->kind == TRW_TOKEN_WORD) {
            read_word(&state);
        } else if (trw_is_mark(token, ';') || trw_is_mark(token, '{') || trw_is_mark(token, '}')) {
            state.element_size = 0;
            state.after_previous = token->span.end;
        }
    }
    name_fields(&reader, file);
    return trw_ok(task);
}

// ---- Use ----

trw_token trw_candidate_text(trw_task *task, const trw_candidate *file)
{
    enum { END_OF_DOS_FILE = 0x1A };
    bool is_text = file->source->size <= LARGEST_TEXT;
    for (size_t i = 0; is_text && i < file->head.size; i++) {
        uint8_t byte = file->head.data[i];
        is_text = byte >= ' ' || (byte >= '\t' && byte <= '\r') || byte == END_OF_DOS_FILE;
    }
    trw_reader all =
        trw_reader_load(task, file->source, 0, is_text ? file->source->size : 0, "text");
    return (trw_token){.text = {all.data, all.size}};
}

const trw_source_array *trw_array_named(const trw_array_file *file, const char *name)
{
    size_t at = trw_map_get(&file->arrays_by_name, trw_hash(name, strlen(name)));
    return at != TRW_ABSENT && strcmp(file->arrays.items[at].name, name) == 0
               ? &file->arrays.items[at]
               : NULL;
}

bool trw_check_array(trw_task *task, const trw_source_array *array)
{
    if (array->problem)
        return trw_fail(task, TROWEL_BROKEN, "%s", array->problem);
    if (array->doubt)
        trw_warn(task, "%s", array->doubt);
    return trw_ok(task);
}

uint8_t *trw_take_bytes(trw_task *task, const trw_source_array *array, trw_bytes bytes,
                        uint64_t size)
{
    if (bytes.size < size && array->count <= array->value_count)
        trw_warn(task,
                 "line %zu: %s holds %zu of the %" PRIu64
                 " bytes that the picture needs; the rest are taken as zeros",
                 array->line, array->name, bytes.size, size);
    uint8_t *copy = trw_new(task, uint8_t, size);
    if (copy && bytes.size > 0)
        memcpy(copy, bytes.data, (size_t)TRW_MIN(bytes.size, size));
    return copy;
}
