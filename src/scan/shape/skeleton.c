#include "scan/shape/skeleton.h"

#include <string.h>

#include "scan/shape/seams.h"

enum { LOOK_BEFORE = 64 << 10, LOOK_AFTER = 32 << 10, LARGEST_MODEL = 1 << 20 };

// A part with no seam, such as an eye, goes to the bone that its number says, if the others' do.
// Otherwise it goes with the part before it.
static void place_the_rest(trw_placing *placing, size_t count)
{
    uint32_t shift = TRW_NONE;
    bool is_in_step = true;
    uint32_t last = TRW_NONE;
    for (uint32_t i = (uint32_t)count; i-- > 0;) {
        if (placing->bones[i] == TRW_NONE)
            continue;
        is_in_step &= last == TRW_NONE || placing->bones[i] - i == shift;
        shift = placing->bones[i] - i;
        last = placing->bones[i];
    }
    for (uint32_t i = 0; i < count; i++) {
        if (placing->bones[i] == TRW_NONE)
            placing->bones[i] = is_in_step && i + shift < placing->pose->count ? i + shift : last;
        last = placing->bones[i];
    }
}

// Where the table names no parents, a bone's is the earliest one that its parts are joined to.
static uint32_t parent_of(const trw_placing *placing, size_t part_count, uint32_t bone)
{
    if (placing->pose->parents)
        return placing->pose->parents[bone];
    uint32_t parent = bone;
    for (size_t i = 0; i < part_count; i++) {
        if (placing->joined_to[i] == TRW_NONE)
            continue;
        uint32_t own = placing->bones[i];
        uint32_t other = placing->bones[placing->joined_to[i]];
        parent = TRW_MIN(parent, own == bone ? other : other == bone ? own : bone);
    }
    return parent == bone ? TRW_NONE : parent;
}

static void add_bone(trw_task *task, const trw_placing *placing, uint32_t index, uint32_t parent,
                     trw_model *model)
{
    trw_matrix matrix = trw_scale_translation(placing->pose->matrices[index], placing->unit);
    trw_matrix undone;
    if (parent != TRW_NONE) {
        trw_matrix above = trw_scale_translation(placing->pose->matrices[parent], placing->unit);
        if (trw_matrix_invert(&above, &undone))
            matrix = trw_matrix_multiply(&undone, &matrix);
    }
    trw_object *bone = trw_model_add_object(task, model, trw_format_text(task, "bone_%u", index),
                                            parent == TRW_NONE ? 0 : 1 + parent);
    if (!bone)
        return;
    (void)trw_matrix_split(&matrix, &bone->transform);
    bone->is_bone = true;
}

static void rebuild_objects(trw_task *task, const trw_placing *placing, trw_model *model)
{
    size_t count = model->objects.count;
    const trw_object *parts = model->objects.items;
    memset(&model->objects, 0, sizeof model->objects);
    trw_object *root = trw_model_add_object(task, model, "skeleton", TRW_NONE);
    if (root)
        root->transform.rotation = parts->transform.rotation;
    for (uint32_t i = 0; i < placing->pose->count; i++)
        add_bone(task, placing, i, parent_of(placing, count, i), model);
    for (size_t i = 0; i < count; i++) {
        trw_object part = parts[i];
        part.parent = 1 + placing->bones[i];
        part.transform.rotation = TRW_NO_TRANSFORM.rotation;
        trw_append(task, &model->objects, part);
    }
}

bool trw_add_skeleton(trw_task *task, trw_range place, trw_model *model)
{
    if (model->objects.count > TRW_MOST_PLACED_PARTS || place.size > LARGEST_MODEL)
        return false;
    uint64_t start = (place.offset - TRW_MIN(place.offset, LOOK_BEFORE)) / 4 * 4;
    uint64_t end = TRW_MIN(place.offset + place.size + LOOK_AFTER, place.source->size);
    trw_task scratch = trw_task_begin(task);
    const uint8_t *bytes = trw_source_load(&scratch, place.source, start, end - start);
    trw_poses poses = {0};
    trw_placing placing;
    if (bytes)
        trw_find_poses(&scratch, (trw_bytes){bytes, (size_t)(end - start)}, &poses);
    bool is_placed = trw_place_by_seams(&scratch, model, &poses, &placing);
    if (is_placed) {
        place_the_rest(&placing, model->objects.count);
        rebuild_objects(task, &placing, model);
    }
    return trw_task_join(task, &scratch) && is_placed;
}
