#include "format/disc/tree_changes.h"

#include "base/text.h"
#include "format/disc/iso_record.h"

enum { LONGEST_NAME = 30 };

bool trw_prepare_trees(trw_task *task, const trw_directory_trees *trees)
{
    for (size_t t = 0; t < trees->count; t++) {
        trw_record_index *tree = trees->items[t];
        if (tree->is_damaged || tree->folders.count == 0)
            return trw_fail(
                task, TROWEL_REFUSED,
                "one of the disc's directories is damaged, so no file can be added or removed");
        trw_indexed_folder *folders = tree->folders.items;
        for (size_t i = tree->records.count; i-- > 0;) {
            const trw_indexed_record *record = &tree->records.items[i];
            uint64_t extent =
                record->folder ? folders[record->folder].least_extent : record->extent;
            uint64_t *least = &folders[record->parent].least_extent;
            *least = extent && (!*least || extent < *least) ? extent : *least;
        }
    }
    return trw_ok(task);
}

// ---- Adding ----

static const trw_indexed_record *find_child(const trw_record_index *tree, size_t parent,
                                            const char *spelt_name)
{
    const trw_indexed_folder *folder = &tree->folders.items[parent];
    for (size_t i = 0; i < folder->records.count; i++) {
        const trw_indexed_record *record = &tree->records.items[folder->records.items[i]];
        if (!record->is_removed && strcmp(trw_base_name(record->path), spelt_name) == 0)
            return record;
    }
    return NULL;
}

// ISO 9660 may have shortened the folder's name, and then the files in it tell. 0 if none fits.
static size_t find_same_folder(const trw_record_index *tree, size_t parent,
                               const trw_indexed_folder *own)
{
    const trw_indexed_record *named = find_child(tree, parent, trw_base_name(own->path));
    if (named && named->folder)
        return named->folder;
    const trw_indexed_folder *folder = &tree->folders.items[parent];
    size_t found = 0;
    for (size_t i = 0; i < folder->records.count; i++) {
        size_t each = tree->records.items[folder->records.items[i]].folder;
        if (!each || tree->folders.items[each].least_extent != own->least_extent)
            continue;
        if (found)
            return 0;
        found = each;
    }
    return found;
}

static bool require_valid_name(trw_task *task, const char *name, bool is_folder)
{
    size_t dots = 0;
    bool is_valid = strlen(name) <= LONGEST_NAME && *name != '.';
    for (const char *at = name; *at; at++) {
        char letter = trw_lower(*at);
        dots += letter == '.';
        is_valid &= (letter >= 'a' && letter <= 'z') || (letter >= '0' && letter <= '9') ||
                    strchr("._-", letter);
    }
    return (is_valid && dots <= !is_folder) ||
           trw_fail(
               task, TROWEL_REFUSED,
               "\"%s\" cannot be a name on a disc, which has up to %d English letters, digits, "
               "_ and -, and one dot if it is a file's",
               name, LONGEST_NAME);
}

static const char *spell(trw_task *task, const char *folder, const char *name)
{
    return trw_iso_spelling(task, folder, (trw_bytes){(const uint8_t *)name, strlen(name)}, 1);
}

// A folder, if `place` is NULL. Gives the number that that has.
static size_t add_child(trw_task *task, trw_record_index *tree, size_t parent, const char *name,
                        const trw_range *place)
{
    trw_indexed_record record = {spell(task, tree->folders.items[parent].path, name), parent,
                                 .new_name = name, place};
    if (find_child(tree, parent, trw_base_name(record.path)))
        trw_set_failure(
            task, TROWEL_REFUSED,
            "the disc has a name like \"%s\" there already; `trowel ls` shows how it is spelt",
            name);
    if (!require_valid_name(task, name, !place) || !trw_ok(task))
        return 0;
    tree->folders.items[parent].is_changed = true;
    if (place)
        trw_index_file(task, tree, record);
    else
        trw_index_folder(task, tree, record, 0, 0);
    return tree->folders.count - 1;
}

// Moves each tree's number in `at` on to the folder of this name.
static void enter_folder(trw_task *task, const trw_directory_trees *trees, size_t *at,
                         const char *name)
{
    const trw_indexed_record *record = find_child(trees->items[0], at[0], spell(task, "", name));
    size_t own = record ? record->folder : 0;
    for (size_t t = 0; t < trees->count && trw_ok(task); t++) {
        if (!own)
            at[t] = add_child(task, trees->items[t], at[t], name, NULL);
        else if (!(at[t] = find_same_folder(trees->items[t], at[t],
                                            &trees->items[0]->folders.items[own])))
            trw_set_failure(task, TROWEL_REFUSED,
                            "the folder %s cannot be found in the disc's Joliet or UDF directory",
                            name);
    }
}

bool trw_add_to_trees(trw_task *task, const trw_directory_trees *trees, const char *path,
                      const trw_range *place)
{
    size_t *at = trw_new(task, size_t, trees->count);
    for (const char *slash; at && (slash = strchr(path, '/')) != NULL; path = slash + 1)
        enter_folder(task, trees, at, trw_copy_text(task, path, (size_t)(slash - path)));
    for (size_t t = 0; at && t < trees->count && trw_ok(task); t++)
        add_child(task, trees->items[t], at[t], path, place);
    return trw_ok(task);
}

// ---- Removing ----

// A file in several extents has a record for each, one after the other.
static void remove_record(trw_record_index *tree, size_t number, bool is_in_pieces)
{
    trw_indexed_record *records = tree->records.items;
    tree->folders.items[records[number].parent].is_changed = true;
    records[number].is_removed = true;
    for (size_t i = number;
         is_in_pieces && i-- > 0 && strcmp(records[i].path, records[number].path) == 0;)
        records[i].is_removed = true;
}

// TRW_ABSENT for a file that is hidden from this tree.
static size_t find_same_file(trw_task *task, const trw_record_index *tree,
                             const trw_record_index *own_tree, const trw_indexed_record *own)
{
    size_t first = trw_map_get(&tree->by_extent, own->extent);
    bool is_alone =
        own->extent && first != TRW_ABSENT && tree->records.items[first].next == TRW_ABSENT &&
        own_tree->records.items[trw_map_get(&own_tree->by_extent, own->extent)].next == TRW_ABSENT;
    if (first != TRW_ABSENT)
        return is_alone ? first : trw_find_record_by_name(task, tree, own->extent, own->path);
    for (size_t i = 0; i < tree->records.count; i++) { // UDF has one record for a file in pieces
        if (!tree->records.items[i].folder && strcmp(tree->records.items[i].path, own->path) == 0)
            return i;
    }
    return TRW_ABSENT;
}

bool trw_remove_from_trees(trw_task *task, const trw_directory_trees *trees, uint64_t record)
{
    trw_record_index *own_tree = trees->items[0];
    size_t number = 0;
    while (number < own_tree->records.count && own_tree->records.items[number].offset != record)
        number++;
    if (number == own_tree->records.count)
        return trw_fail(task, TROWEL_REFUSED, "no directory lists it, so it cannot be removed");
    const trw_indexed_record *own = &own_tree->records.items[number];
    bool is_in_pieces =
        number > 0 && own[-1].stored.data[TRW_ISO_RECORD_FLAGS_AT] & TRW_ISO_CONTINUES;
    for (size_t t = 0; t < trees->count; t++) {
        size_t found = t == 0 ? number : find_same_file(task, trees->items[t], own_tree, own);
        if (found != TRW_ABSENT)
            remove_record(trees->items[t], found, is_in_pieces);
    }
    return trw_ok(task);
}
