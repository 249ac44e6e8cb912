#include "api/game.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

game_slot new_game_slot(viewed_game given)
{
    return (game_slot){given, TRW_LOCK_INIT,
                       .known_files = {TRW_LOCK_INIT, .task = trw_task_begin(NULL)}};
}

static void replace_draft(game_slot *slot, kept_draft *next)
{
    trw_lock_acquire(&slot->lock);
    kept_draft *old = slot->draft;
    slot->draft = next;
    trw_lock_release(&slot->lock);
    release_draft(old);
}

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
    replace_draft(slot, NULL);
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

bool keep_draft(game_slot *slot, opened_game *game, trw_draft *draft, const char *id)
{
    kept_draft *kept = malloc(sizeof *kept);
    if (!kept) {
        trw_draft_close(draft);
        return false;
    }
    *kept = (kept_draft){draft, game, .users = 1};
    snprintf(kept->id, sizeof kept->id, "%s", id);
    if (game)
        game->users++;
    replace_draft(slot, kept);
    return true;
}

kept_draft *acquire_draft(game_slot *slot, const opened_game *game, const char *id)
{
    trw_lock_acquire(&slot->lock);
    kept_draft *kept = slot->draft;
    if (kept && kept->game == game && strcmp(kept->id, id) == 0)
        kept->users++;
    else
        kept = NULL;
    trw_lock_release(&slot->lock);
    return kept;
}

void release_draft(kept_draft *kept)
{
    if (!kept || --kept->users > 0)
        return;
    trw_draft_close(kept->draft);
    release_game(kept->game);
    free(kept);
}
