#include "job/consulted.h"

#include "base/hasher.h"
#include "base/path.h"
#include "base/text.h"
#include "job/origin.h"
#include "job/record_file.h"
#include "job/record_json.h"
#include "tree/lookups.h"

static bool is_output_folder(trw_task *task, const trw_work_folder *work, const char *folder,
                             const trw_disk_item *item)
{
    return item->kind == TRW_DISK_FOLDER &&
           (item->identity == work->folder.identity ||
            trw_disk_look(task, trw_format_text(task, "%s/%s/" TRW_RECORD_NAME, folder, item->name))
                    .kind == TRW_DISK_FILE);
}

static uint64_t hash_names(trw_task *task, const trw_work_folder *work, const char *folder)
{
    trw_disk_items items = {0};
    uint64_t hash = 1;
    if (!trw_disk_list(task, folder, &items))
        return 0;
    for (size_t i = 0; i < items.count; i++) {
        if (!is_output_folder(task, work, folder, &items.items[i]))
            hash = trw_hash_pair(hash, trw_hash_ignoring_case(items.items[i].name));
    }
    return hash;
}

// A file that cannot be read has neither a hash nor a fingerprint, and so is never the same.
// `read_file` is its node if this run read it: most often still open, with the bytes it decoded.
static uint64_t hash_of(trw_task *task, const trw_work_folder *work, trw_consulted_kind kind,
                        const char *path, const trw_node *read_file)
{
    trw_task attempt = trw_task_begin(task);
    uint64_t hash;
    if (kind == TRW_CONSULTED_FOLDER)
        hash = hash_names(&attempt, work, path);
    else
        hash = trw_hash_source(&attempt, read_file ? trw_node_bytes(&attempt, read_file)
                                                   : trw_disk_open(&attempt, path));
    hash = trw_ok(&attempt) ? hash : 0;
    trw_task_end(&attempt);
    return hash;
}

// ---- Checking ----

// Names match in any letter case, so each folder is listed, once.
static bool is_missing(trw_task *task, trw_map *listed, const char *path)
{
    const char *folder = trw_path_folder(task, path);
    uint64_t key = trw_hash(folder, strlen(folder));
    if (trw_map_get(listed, key) == TRW_ABSENT) {
        trw_task attempt = trw_task_begin(task);
        trw_disk_items items = {0};
        bool is_open = trw_disk_list(&attempt, folder, &items);
        for (size_t i = 0; is_open && i < items.count; i++)
            trw_map_set(task, listed,
                        trw_hash_pair(key, trw_hash_ignoring_case(
                                               trw_file_name(&attempt, items.items[i].name))),
                        0);
        trw_task_end(&attempt);
        trw_map_set(task, listed, key, is_open);
    }
    return trw_map_get(listed, key) == true &&
           trw_map_get(listed, trw_hash_pair(key, trw_hash_ignoring_case(trw_path_name(path)))) ==
               TRW_ABSENT;
}

static bool is_unchanged(trw_task *task, const trw_work_folder *work, trw_map *listed,
                         trw_consulted *thing)
{
    trw_origin *old = &thing->origin;
    const char *path = trw_path_absolute(task, work->real_path, old->path);
    if (thing->kind == TRW_CONSULTED_MISSING)
        return is_missing(task, listed, path);
    trw_disk_item there = trw_disk_look(task, path);
    uint64_t fingerprint = trw_fingerprint_of(&there, work->began);
    bool is_same = (fingerprint && fingerprint == old->fingerprint) ||
                   (old->hash && hash_of(task, work, thing->kind, path, NULL) == old->hash);
    old->fingerprint = fingerprint;
    return is_same;
}

bool trw_is_consulted_unchanged(trw_task *task, trw_work_folder *work)
{
    trw_task scratch = trw_task_begin(task);
    trw_map listed = {0};
    bool is_same = true;
    for (size_t i = 0; i < work->record.consulted.count && is_same; i++)
        is_same = is_unchanged(&scratch, work, &listed, &work->record.consulted.items[i]);
    return trw_task_join(task, &scratch) && is_same;
}

// ---- Recording ----

static void record_lookup(trw_task *task, trw_work_folder *work, trw_lookup lookup)
{
    const trw_node *node = lookup.node;
    const char *path = trw_node_full_path(task, node);
    trw_consulted thing = {.kind = node->kind == TROWEL_FILE ? TRW_CONSULTED_FILE
                                                             : TRW_CONSULTED_FOLDER};
    if (lookup.missing_name) {
        thing.kind = TRW_CONSULTED_MISSING;
        path = trw_path_join(task, path, trw_file_name(task, lookup.missing_name));
    }
    thing.origin.path = trw_path_relative(task, work->real_path, path);
    if (TRW_ON_WINDOWS && !node->parent) // which is no folder there
        return;
    if (trw_map_get(&work->record.consulted_by_path,
                    trw_hash(thing.origin.path, strlen(thing.origin.path))) != TRW_ABSENT)
        return;
    if (!lookup.missing_name) {
        trw_disk_item seen = {
            .size = node->size, .identity = node->identity, .modified = (int64_t)node->time};
        thing.origin.fingerprint = trw_fingerprint_of(&seen, work->began);
        if (!thing.origin.fingerprint) {
            bool was_read = trw_is_read_file(node->tree, node->identity);
            thing.origin.hash = hash_of(task, work, thing.kind, path, was_read ? node : NULL);
        }
    }
    trw_buffer line = {.task = task};
    trw_put_journal_consulted(&line, &thing);
    trw_work_journal(task, work, &line);
    if (!trw_ok(task))
        return;
    trw_lock_acquire(&work->lock);
    thing.origin.path = trw_format_text(work->task, "%s", thing.origin.path);
    trw_record_consulted(work->task, &work->record, thing);
    trw_lock_release(&work->lock);
}

void trw_record_lookups(trw_task *task, trw_work_folder *work, size_t *done)
{
    for (trw_lookup each;
         trw_ok(task) && trw_get_lookup(work->folder.call->session->tree, *done, &each);) {
        trw_task scratch = trw_task_begin(task);
        record_lookup(&scratch, work, each);
        *done += trw_task_join(task, &scratch);
    }
}
