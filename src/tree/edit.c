#include "tree/edit.h"

#include <inttypes.h>

#include "base/scratch.h"
#include "base/text.h"

const trw_picture *trw_fit_edit(trw_task *task, trw_edit *edit, trw_picture_rules rules)
{
    trw_picture *fitted = trw_new(task, trw_picture, 1);
    rules.may_approximate = edit->flags & TROWEL_APPROXIMATE;
    if (!fitted || !trw_fit_pngs(task, &edit->picture.old, &edit->picture.pngs, rules, fitted))
        return NULL;
    edit->picture.is_lossy = rules.is_lossy;
    edit->picture.fitted = fitted;
    return trw_accept_palette_fit(task, &edit->picture, &rules) ? fitted : NULL;
}

trw_asset_hook *trw_hook_for(const trw_edit *edit)
{
    const trw_writer *writer = trw_asset_format(edit->file, edit->entry)->writer;
    if (!writer)
        return NULL;
    return edit->kind == TRW_EDIT_MODEL     ? writer->model
           : edit->kind == TRW_EDIT_TMX     ? writer->tmx
           : edit->kind == TRW_EDIT_PICTURE ? writer->picture
                                            : writer->new_picture;
}

const trw_source *trw_keep_bytes(trw_task *task, const trw_edit *edit, const trw_source *content)
{
    if (content && edit->scratch)
        return trw_scratch_add(task, edit->scratch, content);
    uint8_t *copy = content ? trw_allocate_raw(task, content->size) : NULL;
    if (!copy || !trw_source_read(task, content, 0, copy, (size_t)content->size))
        return NULL;
    return trw_memory_source(task, (trw_bytes){copy, (size_t)content->size});
}

bool trw_is_ignored(const trw_task *task, const char *kind)
{
    trowel_strings ignored = task->options->ignore;
    for (size_t i = 0; i < ignored.count; i++) {
        if (trw_same_ignoring_case(ignored.items[i], kind))
            return true;
    }
    return false;
}

static bool add_patch(trw_task *task, trw_edit *edit, const trw_node *node, trw_patch patch)
{
    patch.origin = edit->origin;
    return trw_append(task, &edit->patches, (trw_file_patch){node, patch});
}

bool trw_overwrite(trw_task *task, trw_edit *edit, const trw_node *node, uint64_t offset,
                   trw_bytes bytes, unsigned unit_bits)
{
    const trw_source *old =
        node == edit->file->node ? edit->file->source : trw_node_bytes(task, node);
    trw_patch patch;
    return old && trw_patch_from_difference(task, old, offset, bytes, unit_bits, &patch) &&
           (patch.size == 0 || add_patch(task, edit, node, patch));
}

bool trw_overwrite_number(trw_task *task, trw_edit *edit, const trw_node *node, uint64_t offset,
                          size_t size, bool big_endian, uint64_t value)
{
    if (size < sizeof value && value >> 8 * size)
        return trw_fail(task, TROWEL_REFUSED,
                        "%" PRIu64 " does not fit the field of %zu bytes at 0x%" PRIx64 " of %s",
                        value, size, offset, trw_node_name(node));
    uint8_t field[sizeof value];
    for (size_t i = 0; i < size; i++)
        field[big_endian ? size - 1 - i : i] = (uint8_t)(value >> 8 * i);
    return trw_overwrite(task, edit, node, offset, (trw_bytes){field, size}, 8 * (unsigned)size);
}

bool trw_splice(trw_task *task, trw_edit *edit, const trw_node *node, uint64_t offset,
                uint64_t size, const trw_source *content)
{
    if (!content || !trw_fits(offset, size, trw_node_size(node)))
        return trw_fail(task, TROWEL_BROKEN,
                        "%" PRIu64 " bytes at 0x%" PRIx64
                        " run past the end of %s; the file may be cut short",
                        size, offset, trw_node_name(node));
    trw_patch patch = {.offset = offset, .size = size, .content = content};
    return size == 0 && content->size == 0 ? trw_ok(task) : add_patch(task, edit, node, patch);
}

struct trw_shifts {
    trw_patches splices;
    uint64_t *growth; // before each splice, and after the last; it wraps where the file shrinks
};

const trw_shifts *trw_find_shifts(trw_task *task, const trw_edits *edits, const trw_node *node)
{
    trw_shifts shifts = {0};
    for (size_t e = 0; e < edits->count; e++) {
        for (size_t i = 0; i < edits->items[e]->patches.count; i++) {
            const trw_file_patch *each = &edits->items[e]->patches.items[i];
            if (each->node == node && each->patch.content->size != each->patch.size)
                trw_append(task, &shifts.splices, each->patch);
        }
    }
    const trw_source *old = trw_node_bytes(task, node);
    shifts.growth = trw_new(task, uint64_t, shifts.splices.count + 1);
    if (!old || !shifts.growth || !trw_merge_patches(task, old, &shifts.splices))
        return NULL;
    for (size_t i = 0; i < shifts.splices.count; i++) {
        const trw_patch *splice = &shifts.splices.items[i];
        shifts.growth[i + 1] = shifts.growth[i] + splice->content->size - splice->size;
    }
    return trw_copy(task, &shifts, sizeof shifts);
}

uint64_t trw_shifted(const trw_shifts *shifts, uint64_t offset)
{
    size_t low = 0;
    for (size_t high = shifts->splices.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        const trw_patch *splice = &shifts->splices.items[middle];
        if (splice->offset + splice->size <= offset)
            low = middle + 1;
        else
            high = middle;
    }
    return offset + shifts->growth[low];
}
