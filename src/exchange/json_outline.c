#include "exchange/json_outline.h"

#include <inttypes.h>
#include <string.h>

#include "base/buffer.h"

enum { PIECE_SIZE = 64 << 10 };

// It only counts brackets. Whether the text is sound shows when its parts are parsed.
typedef struct outliner {
    trw_task *task;
    trw_long_array *arrays;
    size_t count;
    trw_buffer rest;
    size_t depth;
    bool is_in_string, is_escaped;
    size_t string_at;     // in `rest`, of the latest
    trw_long_array *open; // or NULL
    bool has_items;
} outliner;

static trw_long_array *array_for_latest_key(const outliner *work)
{
    for (size_t i = 0; i < work->count && trw_ok(work->task) && trw_ok(work->rest.task); i++) {
        const uint8_t *key = work->rest.data + work->string_at;
        size_t length = strlen(work->arrays[i].key);
        if (work->rest.size - work->string_at > length && key[length] == '"' &&
            memcmp(key, work->arrays[i].key, length) == 0 && work->arrays[i].bounds.count == 0)
            return &work->arrays[i];
    }
    return NULL;
}

// Gives whether the letter belongs to the rest. Line ends do, for the sake of messages.
static bool take_letter(outliner *work, uint8_t letter, uint32_t offset)
{
    if (work->is_in_string) {
        work->is_in_string = work->is_escaped || letter != '"';
        work->is_escaped = !work->is_escaped && letter == '\\';
        return !work->open;
    }
    work->is_in_string = letter == '"';
    work->depth += letter == '[' || letter == '{';
    work->depth -= letter == ']' || letter == '}';
    if (!work->open) {
        work->string_at = work->is_in_string ? work->rest.size + 1 : work->string_at;
        work->open = letter == '[' && work->depth == 2 ? array_for_latest_key(work) : NULL;
        work->has_items = false;
        if (work->open)
            trw_append(work->task, &work->open->bounds, offset);
        return true;
    }
    bool is_end = work->depth == 1;
    if (is_end ? work->has_items : letter == ',' && work->depth == 2)
        trw_append(work->task, &work->open->bounds, offset);
    work->has_items |= letter > ' ';
    work->open = is_end ? NULL : work->open;
    return is_end || letter == '\n';
}

const cJSON *trw_json_outline(trw_task *task, const trw_source *text, trw_long_array *arrays,
                              size_t count)
{
    if (text->size > UINT32_MAX)
        trw_set_failure(task, TROWEL_UNSUPPORTED, "its JSON is past 4 GiB");
    trw_task scratch = trw_task_begin(task);
    outliner work = {task, arrays, count, .rest = {.task = &scratch}};
    uint8_t *piece = trw_allocate_raw(&scratch, TRW_MIN(text->size, PIECE_SIZE));
    for (size_t i = 0; i < count; i++)
        arrays[i].text = text;
    for (uint64_t at = 0; at < text->size && trw_ok(task); at += PIECE_SIZE) {
        size_t size = (size_t)TRW_MIN(text->size - at, PIECE_SIZE);
        if (!piece || !trw_source_read(&scratch, text, at, piece, size))
            break;
        for (size_t i = 0; i < size; i++) {
            if (take_letter(&work, piece[i], (uint32_t)(at + i)))
                trw_put_u8(&work.rest, piece[i]);
        }
    }
    const cJSON *tree =
        trw_ok(&scratch) ? trw_json_parse(task, trw_buffer_bytes(&work.rest)) : NULL;
    return trw_task_join(task, &scratch) ? tree : NULL;
}

uint32_t trw_long_array_count(const trw_long_array *array)
{
    return (uint32_t)TRW_MAX(array->bounds.count, 1) - 1;
}

const trw_source *trw_long_array_text(trw_task *task, const trw_long_array *array, uint32_t index)
{
    uint32_t start = array->bounds.items[index] + 1;
    return trw_slice(task, array->text, start, array->bounds.items[index + 1] - start);
}

const cJSON *trw_long_array_item(trw_task *task, const trw_long_array *array, uint32_t index)
{
    const trw_source *text = trw_ok(task) ? trw_long_array_text(task, array, index) : NULL;
    const uint8_t *bytes = text ? trw_source_load(task, text, 0, text->size) : NULL;
    if (!bytes)
        return NULL;
    const cJSON *item = trw_json_parse(task, (trw_bytes){bytes, (size_t)text->size});
    trw_prefix_failure(task, "item %" PRIu32 " of \"%s\"", index, array->key);
    return item;
}
