#include "format/arrays/array_write.h"

#include <inttypes.h>

#include "base/text.h"

enum { WORD_SIZE = 4, LINES_IN_A_GROUP = 8 };

const char *trw_line_end(trw_bytes text)
{
    for (size_t i = 0; i < text.size && text.data[i] != '\n'; i++) {
        if (text.data[i] == '\r')
            return i + 1 < text.size && text.data[i + 1] == '\n' ? "\r\n" : "\r";
    }
    return "\n";
}

static void splice(const trw_source_text_editor *editor, trw_span span, const char *text)
{
    trw_bytes bytes = {(const uint8_t *)text, strlen(text)};
    if (bytes.size != span.end - span.start ||
        memcmp(editor->file->text.data + span.start, text, bytes.size) != 0)
        trw_splice(editor->task, editor->edit, editor->node, span.start, span.end - span.start,
                   trw_memory_source(editor->task, bytes));
}

void trw_insert_text(const trw_source_text_editor *editor, size_t offset, const char *text)
{
    splice(editor, (trw_span){offset, offset}, text);
}

static void retype(const trw_source_text_editor *editor, trw_span span, const char *text)
{
    if (span.end > span.start)
        splice(editor, span, text);
}

void trw_replace_number(const trw_source_text_editor *editor, trw_span span, uint64_t number)
{
    retype(editor, span, trw_format_text(editor->task, "%" PRIu64, number));
}

// ---- Values ----

// With zeros past the end.
static uint32_t value_at(trw_bytes bytes, size_t offset, unsigned size)
{
    uint32_t value = 0;
    for (unsigned i = 0; i < size && offset + i < bytes.size; i++)
        value |= (uint32_t)bytes.data[offset + i] << 8 * i;
    return value;
}

void trw_put_values(trw_buffer *out, const trw_source_array *style, const char *line_end,
                    trw_bytes bytes)
{
    static const char *const directives[] = {NULL, ".byte ", ".hword ", NULL, ".word "};
    unsigned size = style->element_size;
    size_t per_line = size == 1 ? 16 : 8;
    for (size_t i = 0; i * size < bytes.size; i++) {
        if (i > 0 && (i % per_line || !style->is_assembler))
            trw_put_text(out, ",");
        if (i > 0 && i % (per_line * LINES_IN_A_GROUP) == 0)
            trw_put_text(out, line_end);
        if (i % per_line == 0)
            trw_put_format(out, "%s\t%s", line_end, style->is_assembler ? directives[size] : "");
        trw_put_format(out, "0x%0*" PRIX32, (int)(2 * size), value_at(bytes, i * size, size));
    }
}

static bool is_hexadecimal(trw_bytes text, trw_span span)
{
    return span.end - span.start > 2 && trw_lower((char)text.data[span.start + 1]) == 'x';
}

static bool has_small_letters(trw_bytes text, const trw_values *values)
{
    for (size_t i = 0; i < values->count; i++) {
        for (size_t at = values->items[i].span.start; at < values->items[i].span.end; at++) {
            if (text.data[at] >= 'a' && text.data[at] <= 'f')
                return true;
        }
    }
    return false;
}

// Gives how many bytes the values that are there have room for.
static size_t retype_values(const trw_source_text_editor *editor, const trw_source_array *array,
                            trw_bytes bytes)
{
    trw_task *task = editor->task;
    trw_bytes text = editor->file->text;
    trw_values values = trw_locate_values(task, array);
    bool is_small = has_small_letters(text, &values);
    size_t offset = 0;
    for (size_t i = 0; i < values.count && offset < bytes.size; offset += values.items[i++].size) {
        trw_value place = values.items[i];
        uint32_t value = value_at(bytes, offset, place.size);
        size_t covered = TRW_MIN(bytes.size - offset, place.size);
        if (covered < place.size)
            value |= place.number >> 8 * covered << 8 * covered;
        int digits = (int)(2 * place.size);
        if (value == place.number)
            continue;
        if (!is_hexadecimal(text, place.span))
            trw_replace_number(editor, place.span, value);
        else if (is_small)
            retype(editor, place.span, trw_format_text(task, "0x%0*" PRIx32, digits, value));
        else
            retype(editor, place.span, trw_format_text(task, "0x%0*" PRIX32, digits, value));
    }
    return offset;
}

uint64_t trw_store_array(const trw_source_text_editor *editor, const trw_source_array *array,
                         trw_bytes bytes)
{
    uint64_t size = trw_array_size(array);
    trw_buffer padded = {.task = editor->task};
    if (bytes.size > size) {
        trw_put(&padded, bytes.data, bytes.size);
        trw_put_padding(&padded, WORD_SIZE);
        bytes = trw_buffer_bytes(&padded);
        size = bytes.size;
        trw_replace_number(editor, array->count_span,
                           array->is_assembler ? size : size / array->element_size);
    }
    size_t stored = retype_values(editor, array, bytes);
    if (stored < bytes.size && trw_ok(editor->task)) {
        trw_buffer lines = {.task = editor->task};
        if (!array->is_assembler && array->value_count > 0)
            trw_put_text(&lines, ",");
        trw_put_values(&lines, array, trw_line_end(editor->file->text),
                       (trw_bytes){bytes.data + stored, bytes.size - stored});
        trw_insert_text(editor, array->end, trw_buffer_text(&lines));
    }
    return size;
}

// ---- Comments and headers ----

static const char *sum_sizes(trw_task *task, const trw_array_file *file, const trw_heading *heading,
                             const trw_heading_change *change)
{
    trw_buffer text = {.task = task};
    uint64_t total = 0;
    for (unsigned part = 0; part < TRW_PART_COUNT; part++) {
        const trw_source_array *array = trw_part_of(file, heading, (trw_part)part);
        if (!array)
            continue;
        uint64_t size = TRW_MAX(change->sizes[part], trw_array_size(array));
        trw_put_format(&text, "%s%" PRIu64, text.size ? " + " : "", size);
        total += size;
    }
    trw_put_format(&text, " = %" PRIu64, total);
    return trw_buffer_text(&text);
}

static void mend_comment(const trw_source_text_editor *editor, const trw_heading *heading,
                         const trw_heading_change *change, const char *sum)
{
    retype(editor, heading->total_span, sum);
    if (change->sizes[TRW_PART_PALETTE])
        trw_replace_number(editor, heading->entries_span, change->sizes[TRW_PART_PALETTE] / 2);
    if (change->tile_count)
        trw_replace_number(editor, heading->tiles_span, change->tile_count);
    if (change->width)
        retype(
            editor, heading->size_span,
            trw_format_text(editor->task, "%" PRIu32 "x%" PRIu32, change->width, change->height));
}

// Both "#define NAMELen 32" and "NAME[16]" are in proportion to the size.
static void mend_declarations(const trw_source_text_editor *header, const trw_source_array *array,
                              uint64_t size)
{
    const char *length = trw_format_text(header->task, "%sLen", array->name);
    trw_token token = {.text = header->file->text};
    for (trw_next_token(&token); token.kind != TRW_TOKEN_END; trw_next_token(&token)) {
        trw_token next = token;
        if (token.kind == TRW_TOKEN_COMMENT && token.text.data[token.span.start] == '#') {
            next = trw_inside_comment(&token);
            trw_next_code(&next);
        }
        bool is_length = trw_is_spelt(&next, length);
        if (!is_length && !trw_is_spelt(&token, array->name))
            continue;
        trw_next_code(&next);
        uint32_t old;
        if ((is_length || trw_take_mark(&next, '[')) && trw_token_number(&next, &old))
            trw_replace_number(header, next.span, old * size / TRW_MAX(trw_array_size(array), 1));
    }
}

void trw_update_heading(const trw_source_text_editor *editor, const trw_heading *heading,
                        const trw_heading_change *change)
{
    trw_task *task = editor->task;
    const char *sum = sum_sizes(task, editor->file, heading, change);
    mend_comment(editor, heading, change, sum);

    trw_array_file text;
    trw_source_text_editor header = {task, editor->edit,
                                     trw_find_same_stem(task, editor->node, "h"), &text};
    const trw_source *source = header.node ? trw_node_bytes(task, header.node) : NULL;
    if (!source || !trw_read_array_file(task, source, &text))
        return;
    for (size_t i = 0; i < text.headings.count; i++) {
        const trw_heading *copy = &text.headings.items[i];
        if (strcmp(copy->name, heading->name) == 0 && copy->bits == heading->bits)
            mend_comment(&header, copy, change, sum);
    }
    for (unsigned part = 0; part < TRW_PART_COUNT; part++) {
        if (change->sizes[part])
            mend_declarations(&header, trw_part_of(editor->file, heading, (trw_part)part),
                              change->sizes[part]);
    }
}
