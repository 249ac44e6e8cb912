#include "api/game.h"

#include <stdlib.h>

opened_game *new_game(const game_slot *slot)
{
    opened_game *opened = malloc(sizeof *opened);
    if (opened)
        *opened = (opened_game){slot->given, trw_task_begin(NULL), 1};
    return opened;
}

void replace_game(game_slot *slot, opened_game *next)
{
    trw_lock_acquire(&slot->lock);
    opened_game *old = slot->opened;
    slot->opened = next;
    trw_lock_release(&slot->lock);
    release_game(old);
}

opened_game *acquire_game(game_slot *slot)
{
    trw_lock_acquire(&slot->lock);
    opened_game *opened = slot->opened;
    if (opened)
        opened->users++;
    trw_lock_release(&slot->lock);
    return opened;
}

void release_game(opened_game *opened)
{
    if (!opened || --opened->users > 0)
        return;
    trowel_close(opened->game.session);
    trw_task_end(&opened->task);
    free(opened);
}
