#include "format/disc/record_index.h"

#include <string.h>

#include "base/text.h"

enum { MAX_FOLDER_LENGTH = 1024, SHORT_EXTENSION = 3 };

const char *trw_iso_spelling(trw_task *task, const char *folder, trw_bytes name, size_t width)
{
    size_t length = TRW_MIN(strlen(folder), MAX_FOLDER_LENGTH);
    char *path = trw_allocate(task, length + 2 + name.size, 1);
    if (!path)
        return "";
    memcpy(path, folder, length);
    if (length)
        path[length++] = '/';
    for (size_t i = 0; i + width <= name.size; i += width) {
        char letter = (char)(width == 1 || name.data[i] == 0 ? name.data[i + width - 1] : '_');
        if (letter == ';')
            break;
        letter = trw_lower(letter);
        bool is_kept = (letter >= 'a' && letter <= 'z') || (letter >= '.' && letter <= '9');
        path[length++] = (char)(is_kept ? letter : '_');
    }
    if (length && path[length - 1] == '.')
        path[length - 1] = '\0';
    return path;
}

static uint64_t key_of(uint64_t extent, const char *path)
{
    return trw_hash((const uint64_t[]){extent, trw_hash(path, strlen(path))}, 2 * sizeof extent);
}

static bool add_record(trw_task *task, trw_record_index *index, trw_indexed_record record)
{
    return trw_append(task, &index->folders.items[record.parent].records, index->records.count) &&
           trw_append(task, &index->records, record);
}

void trw_index_file(trw_task *task, trw_record_index *index, trw_indexed_record record)
{
    size_t number = index->records.count;
    record.next = trw_map_get(&index->by_extent, record.extent);
    if (add_record(task, index, record) && !record.new_name) {
        trw_map_set(task, &index->by_extent, record.extent, number);
        trw_map_add(task, &index->by_extent_and_path, key_of(record.extent, record.path), number);
    }
}

void trw_index_folder(trw_task *task, trw_record_index *index, trw_indexed_record record,
                      uint64_t sector, uint64_t size)
{
    record.folder = index->folders.count;
    bool is_new = record.new_name != NULL;
    if (trw_append(task, &index->folders,
                   (trw_indexed_folder){record.path, record.parent, sector, size,
                                        .is_changed = is_new, .is_new = is_new}))
        add_record(task, index, record);
}

// ISO 9660 shortens each name, and may number it. So this counts the letters that they start with
// alike, and is 0 for names that cannot be the same.
static size_t likeness(const char *a, const char *b)
{
    size_t score = strncmp(trw_extension(a), trw_extension(b), SHORT_EXTENSION) == 0;
    for (;; a++, b++) {
        size_t same = 0;
        while (a[same] == b[same] && a[same] && a[same] != '/')
            same++;
        if (same == 0 && *a != '_')
            return 0;
        score += same;
        a += strcspn(a, "/");
        b += strcspn(b, "/");
        if (!*a || !*b)
            return *a == *b ? score : 0;
    }
}

size_t trw_find_record_by_name(trw_task *task, const trw_record_index *index, uint64_t extent,
                               const char *path)
{
    const char *spelt =
        trw_iso_spelling(task, "", (trw_bytes){(const uint8_t *)path, strlen(path)}, 1);
    size_t best = trw_map_get(&index->by_extent_and_path, key_of(extent, spelt));
    if (best != TRW_ABSENT)
        return best;
    size_t best_score = 0;
    bool is_tied = false;
    for (size_t i = trw_map_get(&index->by_extent, extent); i != TRW_ABSENT;
         i = index->records.items[i].next) {
        size_t score = likeness(spelt, index->records.items[i].path);
        if (score > 0 && score >= best_score) {
            is_tied = score == best_score;
            best_score = score;
            best = i;
        }
    }
    if (is_tied)
        trw_set_failure(task, TROWEL_REFUSED,
                        "the disc's Joliet or UDF directory has several long names that may be "
                        "%s, so that file must keep its size and place",
                        path);
    return is_tied ? TRW_ABSENT : best;
}
