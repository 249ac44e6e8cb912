#include "job/origin.h"

#include "base/hasher.h"
#include "base/path.h"
#include "job/names.h"
#include "job/record_file.h"
#include "tree/open.h"

#define MIN_FINGERPRINTED_SIZE (64 * TRW_MIB)

const trw_node *trw_game_file_of(const trw_node *node)
{
    return trw_is_asset(node) ? node->container : node;
}

// As a WTP is for its WTA. Only a pair is opened to find out, since opening may mean scanning.
static const trw_source *data_beside(trw_task *task, const trw_node *node)
{
    const trw_format *format = trw_node_format(task, node);
    const trw_file *file =
        format && format->claim && format->decode ? trw_node_open(task, node) : NULL;
    trw_clear_damage(task);
    for (size_t i = 0; file && i < file->entries.count; i++) {
        const trw_entry *entry = &file->entries.items[i];
        if (entry->source && entry->source != file->source)
            return entry->source;
    }
    return NULL;
}

// A file that stays open may hold its bytes in memory.
static const trw_source *bytes_of(trw_task *task, const trw_node *node)
{
    const trw_format *format = trw_node_format(task, node);
    const trw_file *file = format && format->stays_open ? trw_node_open(task, node) : NULL;
    trw_clear_damage(task);
    return file ? file->source : trw_node_bytes(task, node);
}

uint64_t trw_hash_game_file(trw_task *task, const trw_node *file)
{
    if (file->hash || file->kind != TROWEL_FILE)
        return file->hash;
    trw_task scratch = trw_task_begin(task);
    scratch.trace = NULL;
    uint64_t hash = trw_hash_source(&scratch, bytes_of(&scratch, file));
    const trw_source *data = data_beside(&scratch, file);
    if (data)
        hash = trw_hash_pair(hash, trw_hash_source(&scratch, data));
    if (!trw_task_join(task, &scratch))
        return 0;
    trw_writable(file)->hash = hash;
    return hash;
}

static uint64_t hash_at(trw_task *task, const trowel *session, const char *path, bool is_alone)
{
    trw_task attempt = trw_task_begin(&session->task);
    const trw_node *node = trw_node_at_path(&attempt, session, path);
    uint64_t hash = 0;
    if (node)
        hash = is_alone ? trw_hash_source(&attempt, trw_node_bytes(&attempt, node))
                        : trw_hash_game_file(&attempt, node);
    if (attempt.status == TROWEL_NOT_FOUND)
        trw_clear_failure(&attempt);
    trw_drop_notes(&attempt);
    hash = trw_task_join(task, &attempt) ? hash : 0;
    if (node)
        trw_node_forget(session->task.cache, node);
    return hash;
}

uint64_t trw_hash_at_path(trw_task *task, const trowel *session, const char *path)
{
    uint64_t hash = hash_at(task, session, path, false);
    trw_clear_damage(task);
    return hash;
}

uint64_t trw_fingerprint_of(const trw_disk_item *file, int64_t now)
{
    // FAT counts in steps of two seconds, and exFAT in hundredths.
    int64_t tick = file->modified % 10000000 == 0 ? 2000000000 : 0;
    return file->size >= MIN_FINGERPRINTED_SIZE && file->modified < now - tick
               ? trw_disk_version(file)
               : 0;
}

uint64_t trw_fingerprint(trw_task *task, const trw_node *node, int64_t now)
{
    const trw_node *file = trw_node_on_disk(node);
    trw_disk_item all = {
        .size = file->size, .identity = file->identity, .modified = (int64_t)file->time};
    for (const trw_node *part = trw_first_part(task, file); part; part = part->next_part) {
        all.size += part->size;
        all.identity += trw_hash_pair(part->identity, part->time);
        all.modified = TRW_MAX(all.modified, (int64_t)part->time);
    }
    return trw_fingerprint_of(&all, now);
}

bool trw_has_fingerprint(trw_task *task, const trowel *session, const trw_origin *origin)
{
    const trw_node *file = origin->path && origin->fingerprint
                               ? trw_disk_file_on_path(task, session, origin->path)
                               : NULL;
    return file && trw_fingerprint(task, file, INT64_MAX) == origin->fingerprint;
}

bool trw_holds_origin(trw_task *task, const trowel *session, const trw_recorded *output,
                      bool is_hasty)
{
    const trw_origin *origin = &output->origin;
    if (!origin->path || (is_hasty && trw_has_fingerprint(task, session, origin)))
        return true;
    return hash_at(task, session, origin->path, trw_is_recorded_member(output)) == origin->hash;
}

// ---- Mods ----

// A mod's record counts paths from its own folder, which `above` leads from to the input's.
static const char *path_for_input(const char *path, const char *above, const char *input)
{
    size_t length = strlen(above);
    return strncmp(path, above, length) == 0 && trw_path_lies_in(path + length, input)
               ? path + length
               : NULL;
}

static void take_edits(trw_task *task, const trowel *session, const trw_recorded_game *mod,
                       const char *above, trw_recorded_game *game)
{
    size_t known = game->edits.count;
    for (size_t i = 0; i < mod->edits.count && trw_ok(task); i++) {
        trw_recorded_edit edit = mod->edits.items[i];
        edit.source = path_for_input(edit.source, above, game->name);
        if (!edit.source || strlen(edit.file) < strlen(above))
            continue;
        edit.file += strlen(above);
        if (trw_hash_at_path(task, session, edit.source) == edit.after)
            trw_append(task, &game->edits, edit);
    }
    for (size_t i = 0; game->edits.count > known && i < mod->changed.count; i++) {
        const char *path = path_for_input(mod->changed.items[i], above, game->name);
        if (path)
            trw_append(task, &game->changed, path);
    }
}

// Only the nearest record counts. One that is damaged is as good as none.
void trw_find_earlier_edits(trw_task *task, const trowel *session, const trw_named_node *input,
                            trw_recorded_game *game)
{
    const char *above = "";
    for (const trw_node *folder = input->node->parent; folder && trw_ok(task);
         folder = folder->parent) {
        const char *path = trw_node_full_path(task, folder);
        if (trw_disk_look(task, trw_path_join(task, path, TRW_RECORD_NAME)).kind == TRW_DISK_FILE) {
            trw_record record;
            if (!trw_record_load(task, path, &record))
                trw_clear_failure(task);
            for (size_t i = 0; i < record.mods.count; i++)
                take_edits(task, session, &record.mods.items[i], above, game);
            return;
        }
        above = trw_format_text(task, "%s/%s", folder->name, above);
    }
}
