// A merge sort that allocates nothing, and so cannot fail.

#include "base/sort.h"

#include <stdalign.h>
#include <string.h>

typedef struct sorter {
    size_t size;
    int (*compare)(const void *, const void *);
    alignas(max_align_t) uint8_t spare[16 << 10];
} sorter;

static void swap(sorter *self, uint8_t *a, uint8_t *b, size_t size)
{
    for (size_t piece; size > 0; a += piece, b += piece, size -= piece) {
        piece = TRW_MIN(size, sizeof self->spare);
        memcpy(self->spare, a, piece);
        memcpy(a, b, piece);
        memcpy(b, self->spare, piece);
    }
}

// Exchanges `left` bytes with the `right` bytes that follow them.
static void rotate(sorter *self, uint8_t *start, size_t left, size_t right)
{
    while (left > 0 && right > 0) {
        size_t shorter = TRW_MIN(left, right);
        swap(self, start, start + left, shorter);
        start += shorter;
        *(left <= right ? &right : &left) -= shorter;
    }
}

// How many of the sorted items are less than `key`.
static size_t count_below(const sorter *self, const uint8_t *items, size_t count, const void *key)
{
    size_t low = 0;
    for (size_t high = count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (self->compare(items + middle * self->size, key) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void merge_through_spare(sorter *self, uint8_t *out, const uint8_t *right,
                                const uint8_t *end)
{
    const uint8_t *left = memcpy(self->spare, out, (size_t)(right - out));
    for (; out < right; out += self->size) {
        const uint8_t **next = right < end && self->compare(left, right) > 0 ? &right : &left;
        memcpy(out, *next, self->size);
        *next += self->size;
    }
}

static void merge(sorter *self, uint8_t *items, size_t left, size_t right)
{
    size_t size = self->size;
    uint8_t *middle = items + left * size;
    if (left == 0 || right == 0 || self->compare(middle - size, middle) <= 0)
        return;
    if (left * size <= sizeof self->spare) {
        merge_through_spare(self, items, middle, middle + right * size);
        return;
    }
    // The left part's middle item goes to its place, with a smaller merge on either side of it.
    size_t before = left / 2;
    size_t passed = count_below(self, middle, right, items + before * size);
    rotate(self, items + before * size, (left - before) * size, passed * size);
    merge(self, items, before, passed);
    merge(self, items + (before + passed + 1) * size, left - before - 1, right - passed);
}

static void sort(sorter *self, uint8_t *items, size_t count)
{
    if (count < 2)
        return;
    size_t half = count / 2;
    sort(self, items, half);
    sort(self, items + half * self->size, count - half);
    merge(self, items, half, count - half);
}

void trw_sort(void *items, size_t count, size_t size, int (*compare)(const void *, const void *))
{
    sorter self; // with no initialiser, which would clear the spare room
    self.size = size;
    self.compare = compare;
    sort(&self, items, count);
}
