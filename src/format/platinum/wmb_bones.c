#include "format/platinum/wmb_bones.h"

#include "base/buffer.h"
#include "fit/model/match_objects.h"
#include "format/platinum/animation.h"
#include "format/platinum/wmb_layout.h"

enum { BONES_FIELD = 0x3C, BONE_SIZE = 32, FROM_PARENT_FIELD = 8, POSITION_FIELD = 20 };

static void patch_point(trw_buffer *file, size_t offset, trw_vec3 point)
{
    uint32_t words[3];
    memcpy(words, &point, sizeof words);
    for (size_t i = 0; i < TRW_COUNT(words); i++)
        trw_patch_u32(file, offset + 4 * i, words[i]);
}

const trw_source *trw_wmb_move_bones(trw_task *task, trw_edit *edit, const trw_source *source)
{
    const trw_model_edit *model = &edit->model;
    trw_map moved = {0};
    for (size_t i = 0; i < model->changes.count; i++) {
        if (model->changes.items[i].what == TRW_BONE_CHANGE)
            trw_map_set(task, &moved, model->changes.items[i].index, 0);
    }
    if (moved.count == 0)
        return source;
    trw_wmb wmb;
    trw_rest_pose rest = trw_find_rest_pose(task, &model->fitted);
    if (!trw_ok(task) || !trw_wmb_read(task, source, &wmb))
        return NULL;
    const uint32_t *joints = ((const trw_rig *)model->old.origin)->joints;
    trw_wmb_bone *bones = wmb.bones.items;
    trw_buffer file = {task, .big_endian = wmb.file.big_endian};
    trw_put(&file, wmb.file.data, wmb.file.size);
    size_t table = (size_t)trw_number_at(wmb.file.data + BONES_FIELD, 4, file.big_endian);
    for (size_t i = 0; i < wmb.bones.count; i++) {
        if (trw_map_get(&moved, joints[i]) != TRW_ABSENT)
            bones[i].position = trw_origin_of(&rest.worlds[joints[i]]);
    }
    for (size_t i = 0; i < wmb.bones.count; i++) {
        uint32_t parent = bones[i].parent;
        if (trw_map_get(&moved, joints[i]) == TRW_ABSENT &&
            (parent == TRW_NONE || trw_map_get(&moved, joints[parent]) == TRW_ABSENT))
            continue;
        trw_vec3 base = parent == TRW_NONE ? (trw_vec3){0} : bones[parent].position;
        patch_point(&file, table + i * BONE_SIZE + FROM_PARENT_FIELD,
                    trw_subtract(bones[i].position, base));
        patch_point(&file, table + i * BONE_SIZE + POSITION_FIELD, bones[i].position);
    }
    edit->note = "motions that the file does not hold keep their own locations for bones";
    return trw_ok(task) ? trw_memory_source(task, trw_buffer_bytes(&file)) : NULL;
}
