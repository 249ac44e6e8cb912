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

void trw_record_set(trw_task *task, trw_record *record, trw_recorded output)
{
    bool is_member = trw_is_recorded_member(&output);
    output.file = copy_of(task, output.file);
    output.source = is_member ? output.file : copy_of(task, output.source);
    output.origin.path = is_member ? output.file : copy_of(task, output.origin.path);
    const trw_recorded *old = trw_record_find(record, output.file);
    if (old && trw_ok(task))
        record->outputs.items[old - record->outputs.items] = output;
    else if (trw_append(task, &record->outputs, output))
        trw_map_set(task, &record->by_file, trw_hash_ignoring_case(output.file),
                    record->outputs.count - 1);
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
