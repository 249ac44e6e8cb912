#include "format/lemmings/database.h"

#include <inttypes.h>

#include "tree/edit.h"
#include "tree/palette.h"

static bool is_table_name(const trw_token *token)
{
    return trw_is_word(token, trw_table_name(TRW_TABLE_OF_16)) ||
           trw_is_word(token, trw_table_name(TRW_TABLE_OF_256));
}

// The game's other sources declare the tables, use them and assign to them. Only one defines them.
static trw_confidence probe(trw_task *task, trw_candidate *file)
{
    trw_token token = trw_candidate_text(task, file);
    bool has_name = false;
    for (trw_next_code(&token); token.kind != TRW_TOKEN_END;) {
        has_name = is_table_name(&token) || (has_name && !trw_is_mark(&token, ';'));
        if (!trw_take_mark(&token, '='))
            trw_next_code(&token);
        else if (has_name && trw_is_mark(&token, '{'))
            return TRW_CERTAIN;
    }
    return TRW_NOT_MINE;
}

// ---- Tables ----

static bool expect(trw_task *task, const trw_token *token, bool is_there, const char *expected)
{
    return is_there || trw_fail(task, TROWEL_BROKEN, "%s", trw_unexpected(task, token, expected));
}

static bool ends_field(const trw_token *token)
{
    return trw_is_mark(token, ',') || trw_is_mark(token, '}');
}

// A number, perhaps with a cast or brackets. One that is left out is 0, as in C.
static bool read_side(trw_task *task, trw_token *token, const char *name, uint32_t *side,
                      trw_span *span)
{
    if (trw_is_mark(token, '}'))
        return true;
    while (trw_take_mark(token, '(')) {
        trw_token after = *token;
        while (after.kind == TRW_TOKEN_WORD)
            trw_next_code(&after);
        if (trw_take_mark(&after, ')') && !ends_field(&after))
            *token = after;
    }
    *span = token->span;
    if (!expect(task, token, trw_token_number(token, side), name))
        return false;
    do
        trw_next_code(token);
    while (trw_is_mark(token, ')'));
    return expect(task, token, trw_take_mark(token, ',') || trw_is_mark(token, '}'), "\",\"");
}

// The name is the last word, whatever casts, brackets, "&" and "[0]" stand around it.
static bool read_pointer(trw_task *task, trw_token *token, trw_token *name)
{
    for (bool is_in_brackets = false; !ends_field(token); trw_next_code(token)) {
        uint32_t number = 1;
        trw_token_number(token, &number);
        is_in_brackets = (is_in_brackets || trw_is_mark(token, '[')) && !trw_is_mark(token, ']');
        if (token->kind == TRW_TOKEN_WORD && !is_in_brackets)
            *name = *token;
        else if (!expect(task, token,
                         number == 0 || (token->kind == TRW_TOKEN_MARK &&
                                         strchr("()*&[]", token->text.data[token->span.start])),
                         "the name of an array"))
            return false;
    }
    trw_take_mark(token, ',');
    return expect(task, token, trw_is_mark(token, '}'), "\"}\"");
}

static void add_entry(trw_task *task, trw_file *file, trw_database_entry texture,
                      const trw_token *name)
{
    const trw_database *database = file->state;
    const char *array_name = trw_span_text(task, name->text, name->span);
    texture.array = trw_array_named(&database->text, array_name);
    if (!texture.array) {
        trw_set_failure(task, TROWEL_BROKEN, "line %zu: no array in this file is named \"%s\"",
                        trw_token_line(name), array_name);
        return;
    }
    trw_part part;
    const char *stem = trw_split_part(task, array_name, &part);
    bool has_suffix = part == TRW_PART_BITMAP || part == TRW_PART_TILES;
    trw_entry *entry = trw_add_picture(task, file, has_suffix ? stem : array_name,
                                       texture.texels.width, texture.texels.height);
    if (entry)
        entry->data = trw_copy(task, &texture, sizeof texture);
}

// Stops at the entry's closing brace, or else at what is wrong.
static void read_entry(trw_task *task, trw_file *file, trw_token *token, bool has_nibbles)
{
    trw_database_entry texture = {.texels.has_nibbles = has_nibbles};
    trw_texels *texels = &texture.texels;
    trw_token name = {token->text, .lines_before = token->lines_before};
    if (read_side(task, token, "a width", &texels->width, &texture.width_span) &&
        read_side(task, token, "a height", &texels->height, &texture.height_span) &&
        read_pointer(task, token, &name) && (texels->width || texels->height)) // or it is vacant
        add_entry(task, file, texture, &name);
}

static bool ends_table(const trw_token *token)
{
    return token->kind == TRW_TOKEN_END || trw_is_mark(token, '}') || trw_is_mark(token, ';');
}

// Steps into the next entry. Whatever else stands before it is reported, and passed over.
static bool find_entry(trw_task *task, trw_token *token, trw_database_table *table)
{
    if (trw_is_mark(token, '}'))
        return false;
    if (!expect(task, token, !table->needs_comma_at, "\",\" or \"}\"") ||
        !expect(task, token, trw_is_mark(token, '{'), "{ width, height, array }"))
        table->is_damaged = true;
    while (!ends_table(token) && !trw_is_mark(token, '{'))
        trw_next_code(token);
    return trw_report_and_continue(task) && trw_take_mark(token, '{');
}

// A bad entry costs only itself.
static void read_table(trw_task *task, trw_file *file, trw_database_table *table, bool has_nibbles)
{
    trw_token token = table->array->first;
    while (trw_report_and_continue(task) && find_entry(task, &token, table)) {
        read_entry(task, file, &token, has_nibbles);
        while (!ends_table(&token))
            trw_next_code(&token);
        size_t end = token.span.end;
        if (!trw_take_mark(&token, '}')) {
            table->is_damaged = true;
            return;
        }
        table->needs_comma_at = trw_take_mark(&token, ',') ? 0 : end;
        table->count++;
    }
    table->end = token.previous_end;
}

static bool open_database(trw_task *task, trw_file *file)
{
    trw_database *database = trw_new(task, trw_database, 1);
    if (!database || !trw_read_array_file(task, file->source, &database->text))
        return false;
    file->state = database;
    for (size_t i = 0; i < TRW_TABLE_COUNT && trw_report_and_continue(task); i++) {
        trw_database_table *table = &database->tables[i];
        table->array = trw_array_named(&database->text, trw_table_name(i));
        if (table->array)
            read_table(task, file, table, i == TRW_TABLE_OF_16);
    }
    if (!database->tables[TRW_TABLE_OF_16].array && !database->tables[TRW_TABLE_OF_256].array)
        return trw_fail(task, TROWEL_BROKEN, "it defines neither %s nor %s",
                        trw_table_name(TRW_TABLE_OF_16), trw_table_name(TRW_TABLE_OF_256));
    return trw_report_and_continue(task);
}

// ---- Textures ----

static void warn_of_padding(trw_task *task, const trw_database_entry *texture)
{
    trw_texels padded = texture->texels;
    padded.width = (uint32_t)trw_align_up(padded.width, 4);
    uint64_t size = trw_array_size(texture->array);
    if (texture->array->heading != TRW_ABSENT &&
        size > trw_align_up(trw_texels_size(&texture->texels), 4) &&
        size == trw_align_up(trw_texels_size(&padded), 4))
        trw_warn(task,
                 "line %zu: %s seems to have rows padded to %" PRIu32
                 " pixels, which the game does not expect; its picture will slant",
                 texture->array->line, texture->array->name, padded.width);
}

static bool decode(trw_task *task, const trw_file *file, const trw_entry *entry, trw_asset *asset)
{
    const trw_database_entry *texture = entry->data;
    const trw_source_array *array = texture->array;
    trw_texels texels = texture->texels;
    if (!trw_within_limit(task, TRW_LIMIT_PIXELS, (uint64_t)texels.width * texels.height) ||
        !trw_check_array(task, array))
        return false;
    warn_of_padding(task, texture);
    texels.data = trw_take_bytes(task, array, array->bytes, trw_texels_size(&texels));
    if (!texels.data || !trw_unpack_texels(task, &texels, &asset->picture) ||
        !trw_supply_palette(task, file, &asset->picture, "the database holds no palette"))
        return false;
    trw_make_zero_transparent(&asset->picture);
    return true;
}

static void describe(trw_task *task, const trw_file *file, trw_facts *facts)
{
    const trw_database *database = file->state;
    trw_add_fact(task, facts, "textures", "%zu of 16 colours, %zu of 256",
                 database->tables[TRW_TABLE_OF_16].count, database->tables[TRW_TABLE_OF_256].count);
}

const trw_format trw_format_lemmings_database = {
    .name = "lemmings-database",
    .title = "Lemmings DS object database",
    .game = "Lemmings DS",
    .extensions = "c",
    .evidence = TRW_EVIDENCE_NOTES_ONLY,
    .caveat = "the game's own file has not been found; the form of an entry is inferred",
    .is_always_folder = true,
    .probe = probe,
    .open = open_database,
    .decode = decode,
    .describe = describe,
    .writer = &(const trw_writer){.picture = trw_write_database,
                                  .rebuild = trw_rebuild_database,
                                  .new_picture = trw_add_to_database},
};
