#include "job/record.h"

#include <string.h>

#include "base/text.h"

const trw_recorded *trw_record_find(const trw_record *record, const char *file)
{
    size_t index = trw_map_get(&record->by_file, trw_hash_ignoring_case(file));
    return index == TRW_ABSENT ? NULL : &record->outputs.items[index];
}

static const char *copy_of(trw_task *task, const char *text)
{
    return text ? trw_copy_text(task, text, strlen(text)) : NULL;
}

// The outputs of one file come one after another, though threads may mix them.
static const char *copy_of_origin(trw_task *task, const trw_record *record, const char *path)
{
    enum { MOST_LOOKED_AT = 8 };
    for (size_t back = 1; path && back <= TRW_MIN(record->outputs.count, MOST_LOOKED_AT); back++) {
        const char *known = record->outputs.items[record->outputs.count - back].origin.path;
        if (known && strcmp(known, path) == 0)
            return known;
    }
    return copy_of(task, path);
}

void trw_record_set(trw_task *task, trw_record *record, trw_recorded output)
{
    bool is_member = trw_is_recorded_member(&output);
    output.file = copy_of(task, output.file);
    output.source = is_member ? output.file : copy_of(task, output.source);
    output.origin.path = is_member ? output.file : copy_of_origin(task, record, output.origin.path);
    output.figures.texture = copy_of(task, output.figures.texture);
    const trw_recorded *old = trw_record_find(record, output.file);
    if (old && trw_ok(task))
        record->outputs.items[old - record->outputs.items] = output;
    else if (trw_append(task, &record->outputs, output))
        trw_map_set(task, &record->by_file, trw_hash_ignoring_case(output.file),
                    record->outputs.count - 1);
}

uint64_t trw_digest_of(const trw_recorded *output)
{
    return trw_hash_pair(trw_hash_ignoring_case(output->file), output->hash);
}

void trw_record_finished(trw_task *task, trw_record *record, trw_finished file)
{
    size_t count = record->finished.count;
    size_t at = trw_map_add(task, &record->finished_by_path,
                            trw_hash_ignoring_case(file.origin.path), count);
    if (at < count)
        record->finished.items[at] = file;
    else
        trw_append(task, &record->finished, file);
}

void trw_record_consulted(trw_task *task, trw_record *record, trw_consulted thing)
{
    size_t count = record->consulted.count;
    const char *path = thing.origin.path;
    size_t at = trw_map_add(task, &record->consulted_by_path, trw_hash(path, strlen(path)), count);
    if (at < count)
        record->consulted.items[at] = thing;
    else
        trw_append(task, &record->consulted, thing);
}

bool trw_is_recorded_member(const trw_recorded *output)
{
    return strcmp(output->file, output->source) == 0;
}

const trw_recorded_game *trw_find_game(const trw_recorded_games *games, const char *name)
{
    for (size_t i = 0; i < games->count; i++) {
        if (trw_same_ignoring_case(games->items[i].name, name))
            return &games->items[i];
    }
    return NULL;
}

void trw_set_game(trw_task *task, trw_recorded_games *games, trw_recorded_game game)
{
    const trw_recorded_game *old = trw_find_game(games, game.name);
    if (old)
        games->items[old - games->items] = game;
    else
        trw_append(task, games, game);
}

void trw_remove_game(trw_recorded_games *games, const char *name)
{
    const trw_recorded_game *old = trw_find_game(games, name);
    if (old)
        games->items[old - games->items] = games->items[--games->count];
}
