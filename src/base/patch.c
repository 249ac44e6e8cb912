#include "base/patch.h"

#include <inttypes.h>
#include <string.h>

#include "base/sort.h"

static void mark_changes(uint8_t *mask, const uint8_t *old, const uint8_t *changed, size_t size,
                         unsigned unit_bits)
{
    for (size_t i = 0; unit_bits < 8 && i < size; i++) {
        unsigned change = old[i] ^ changed[i];
        mask[i] = (uint8_t)((change & 0x0F ? 0x0F : 0) | (change & 0xF0 ? 0xF0 : 0));
    }
    for (size_t i = 0; unit_bits >= 8 && i < size; i += unit_bits / 8) {
        size_t unit = TRW_MIN(unit_bits / 8, size - i);
        memset(mask + i, memcmp(old + i, changed + i, unit) ? 0xFF : 0, unit);
    }
}

static bool read_ones(trw_task *task, const trw_source *source, uint64_t offset, uint8_t *out,
                      size_t size)
{
    (void)task, (void)source, (void)offset;
    memset(out, 0xFF, size);
    return true;
}

// Most masks are of a whole field, and a large archive has hundreds of thousands.
static const trw_source every_bit = {UINT64_MAX, .read = read_ones};

bool trw_has_own_mask(const trw_patch *patch)
{
    return patch->mask && patch->mask != &every_bit;
}

static const trw_source *copy_of(trw_task *task, const uint8_t *data, size_t size)
{
    return trw_memory_source(task, (trw_bytes){trw_copy(task, data, size), size});
}

static const trw_source *kept_mask(trw_task *task, const uint8_t *mask, size_t size,
                                   unsigned unit_bits)
{
    if (unit_bits == 8)
        return NULL;
    bool is_full = mask[0] == 0xFF && memcmp(mask, mask + 1, size - 1) == 0;
    return is_full ? &every_bit : copy_of(task, mask, size);
}

bool trw_patch_from_difference(trw_task *task, const trw_source *old, uint64_t offset,
                               trw_bytes bytes, unsigned unit_bits, trw_patch *patch)
{
    trw_task scratch = trw_task_begin(task);
    const uint8_t *before = trw_source_load(&scratch, old, offset, bytes.size);
    bool differs = before && bytes.size && memcmp(before, bytes.data, bytes.size) != 0;
    uint8_t *mask = differs ? trw_allocate(&scratch, bytes.size, 1) : NULL;
    *patch = (trw_patch){0};
    if (mask) {
        mark_changes(mask, before, bytes.data, bytes.size, unit_bits);
        size_t first = 0;
        size_t end = bytes.size;
        while (!mask[first])
            first++;
        while (!mask[end - 1])
            end--;
        *patch = (trw_patch){.offset = offset + first,
                             .size = end - first,
                             .content = copy_of(task, bytes.data + first, end - first),
                             .mask = kept_mask(task, mask + first, end - first, unit_bits)};
    }
    return trw_task_join(task, &scratch);
}

bool trw_refuse_conflict(trw_task *task, const char *first, const char *second, const char *what)
{
    if (strcmp(first, second) == 0)
        return trw_fail(task, TROWEL_REFUSED,
                        "%s shows %s twice, and changes it in two ways; make the two agree", first,
                        what);
    return trw_fail(task, TROWEL_REFUSED,
                    "%s and %s conflict: each changes %s in its own way; undo one of them", first,
                    second, what);
}

static bool refuse_at(trw_task *task, const trw_patch *first, const trw_patch *second, uint64_t at)
{
    return trw_refuse_conflict(task, first->origin, second->origin,
                               trw_format_text(task, "the data at 0x%" PRIx64, at));
}

// Patches that keep the size are merged bit by bit. `owners` says who claimed each half of a byte.
typedef struct overlap {
    const trw_patch *patches;
    const uint8_t *old;
    uint8_t *merged;
    uint32_t (*owners)[2];
} overlap;

static bool lay_over(trw_task *task, const overlap *bytes, uint32_t number)
{
    const trw_patch *patch = &bytes->patches[number];
    const uint8_t *changed = trw_source_load(task, patch->content, 0, patch->size);
    const uint8_t *mask = patch->mask ? trw_source_load(task, patch->mask, 0, patch->size) : NULL;
    size_t at = (size_t)(patch->offset - bytes->patches->offset);
    for (size_t i = 0; changed && i < patch->size; i++, at++) {
        unsigned claimed = mask ? mask[i] : (changed[i] != bytes->old[at]) * 0xFFU;
        for (unsigned half = 0; half < 2; half++) {
            unsigned bits = claimed & 0x0FU << 4 * half;
            uint32_t *owner = &bytes->owners[at][half];
            if (*owner && (bytes->merged[at] ^ changed[i]) & bits)
                return refuse_at(task, &bytes->patches[*owner - 1], patch, patch->offset + i);
            bytes->merged[at] = (uint8_t)((bytes->merged[at] & ~bits) | (changed[i] & bits));
            *owner = bits ? number + 1 : *owner;
        }
    }
    return trw_ok(task);
}

static bool are_equal(trw_task *task, const trw_patch *a, const trw_patch *b)
{
    return a->offset == b->offset && a->size == b->size &&
           trw_same_bytes(task, a->content, b->content);
}

// Leaves the outcome of patches that overlap, up to `end`, in the first of them.
static bool merge_run(trw_task *task, const trw_source *old, trw_patch *run, size_t count,
                      uint64_t end)
{
    const trw_patch *other = NULL;
    bool keeps_size = run->content->size == run->size;
    for (size_t i = 1; i < count; i++) {
        keeps_size &= run[i].content->size == run[i].size;
        other = other || are_equal(task, run, &run[i]) ? other : &run[i];
    }
    if (!other || !keeps_size)
        return other ? refuse_at(task, run, other, other->offset) : trw_ok(task);

    size_t size = (size_t)(end - run->offset);
    trw_task scratch = trw_task_begin(task);
    overlap bytes = {run, trw_source_load(&scratch, old, run->offset, size),
                     .owners = trw_allocate(&scratch, size, sizeof *bytes.owners)};
    bytes.merged = bytes.old && bytes.owners ? trw_copy(task, bytes.old, size) : NULL;
    for (uint32_t i = 0; bytes.merged && i < count && lay_over(&scratch, &bytes, i);)
        i++;
    *run = (trw_patch){run->origin, run->offset, size,
                       .content = trw_memory_source(task, (trw_bytes){bytes.merged, size})};
    return trw_task_join(task, &scratch);
}

// Insertions come before what starts at their offset, and keep the order in which they were made.
static int compare_patches(const void *first, const void *second)
{
    const trw_patch *a = first;
    const trw_patch *b = second;
    if (a->offset != b->offset)
        return a->offset < b->offset ? -1 : 1;
    if (!a->size != !b->size)
        return a->size ? 1 : -1;
    return a->order < b->order ? -1 : 1;
}

bool trw_merge_patches(trw_task *task, const trw_source *old, trw_patches *patches)
{
    trw_patch *all = patches->items;
    for (size_t i = 0; i < patches->count; i++)
        all[i].order = i;
    trw_sort(all, patches->count, sizeof *all, compare_patches);
    size_t kept = 0;
    for (size_t first = 0, next; first < patches->count; first = next) {
        uint64_t end = all[first].offset + all[first].size;
        for (next = first + 1; next < patches->count && all[next].offset < end; next++)
            end = TRW_MAX(end, all[next].offset + all[next].size);
        if (!merge_run(task, old, all + first, next - first, end))
            return false;
        all[kept++] = all[first];
    }
    patches->count = kept;
    return trw_ok(task);
}

const trw_source *trw_apply_patches(trw_task *task, const trw_source *old, trw_patches *patches)
{
    trw_range *ranges = trw_new(task, trw_range, 2 * patches->count + 1);
    if (!ranges || !trw_merge_patches(task, old, patches))
        return NULL;
    uint64_t reached = 0;
    for (size_t i = 0; i < patches->count; i++) {
        const trw_patch *patch = &patches->items[i];
        ranges[2 * i] = (trw_range){old, reached, patch->offset - reached};
        ranges[2 * i + 1] = (trw_range){patch->content, 0, patch->content->size};
        reached = patch->offset + patch->size;
    }
    ranges[2 * patches->count] = (trw_range){old, reached, old->size - reached};
    return trw_join(task, ranges, 2 * patches->count + 1);
}
