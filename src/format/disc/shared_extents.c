#include "format/disc/shared_extents.h"

#include "base/sort.h"
#include "format/disc/iso9660.h"
#include "format/disc/iso_record.h"

typedef struct extent {
    uint64_t sector;
    uint32_t size;
    const trw_entry *entry;
    const trw_edit *edit; // or NULL
    trw_sharing *sharing;
} extent;

static int compare_extents(const void *first, const void *second)
{
    const extent *a = first;
    const extent *b = second;
    return a->sector != b->sector ? (a->sector > b->sector) - (a->sector < b->sector)
                                  : (a->size > b->size) - (a->size < b->size);
}

static void mark_twins(trw_task *task, const extent *twins, size_t count)
{
    bool agree = twins->edit != NULL;
    for (size_t i = 1; i < count && agree; i++)
        agree = twins[i].edit &&
                trw_same_bytes(task, twins->edit->member.bytes, twins[i].edit->member.bytes);
    const trw_entry *unedited = NULL;
    for (size_t i = 0; i < count; i++)
        unedited = twins[i].edit ? unedited : twins[i].entry;
    for (size_t i = 0; i < count; i++) {
        twins[i].sharing->twin = unedited ? unedited : twins[i == 0].entry;
        twins[i].sharing->twins_agree = agree;
        twins[i].sharing->first = twins->edit;
    }
}

static uint64_t end_of(const extent *each)
{
    return each->sector + trw_sectors_for(each->size);
}

const trw_sharing *trw_find_sharing(trw_task *task, const trw_file *file, const trw_edits *edits)
{
    trw_sharing *all = trw_new(task, trw_sharing, file->entries.count);
    extent *extents = trw_new(task, extent, file->entries.count);
    if (!all || !extents)
        return NULL;
    size_t count = 0;
    for (size_t i = 0, e = 0; i < file->entries.count; i++) {
        const trw_entry *entry = &file->entries.items[i];
        const trw_disc_member *member = entry->data;
        const trw_edit *edit =
            e < edits->count && edits->items[e]->entry == entry ? edits->items[e++] : NULL;
        if (member->size && member->extents.count == 0)
            extents[count++] = (extent){member->sector, member->size, entry, edit, &all[i]};
    }
    trw_sort(extents, count, sizeof *extents, compare_extents);
    const extent *furthest = NULL; // of those before
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && compare_extents(&extents[first], &extents[end]) == 0)
            end++;
        if (end - first > 1)
            mark_twins(task, extents + first, end - first);
        const extent *each = &extents[first];
        const trw_entry *overlapped = NULL;
        if (furthest && end_of(furthest) > each->sector)
            overlapped = furthest->entry;
        else if (end < count && extents[end].sector < end_of(each))
            overlapped = extents[end].entry;
        for (size_t i = first; i < end; i++)
            extents[i].sharing->overlapped = overlapped;
        furthest = furthest && end_of(furthest) >= end_of(each) ? furthest : each;
    }
    return trw_ok(task) ? all : NULL;
}
