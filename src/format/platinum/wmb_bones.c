#include "format/platinum/wmb_bones.h"

#include <stdlib.h>

#include "base/buffer.h"
#include "fit/model/match_objects.h"
#include "format/platinum/animation.h"
#include "format/platinum/wmb_layout.h"

enum { BONES_FIELD = 0x3C, BONE_SIZE = 32, FROM_PARENT_FIELD = 8, POSITION_FIELD = 20 };
enum { ID_TABLE_FIELD = 0x44, RANK_FIELD = 2, ALIGNMENT = 16 };
enum { IDS = 0x1000, DIGITS = 16, NO_BLOCK = 0xFFFF, NO_BONE = 0xFFF };
enum { FIRST_FREE_ID = 0xE00, LAST_FREE_ID = 0xFFD }; // motions have uses for the last two

static void patch_point(trw_buffer *file, size_t offset, trw_vec3 point)
{
    uint32_t words[3];
    memcpy(words, &point, sizeof words);
    for (size_t i = 0; i < TRW_COUNT(words); i++)
        trw_patch_u32(file, offset + 4 * i, words[i]);
}

// ---- New bones ----

// One that is named like the others gets that id, and with it the motions that have tracks for it.
static uint16_t choose_id(const char *name, const uint16_t *bone_of_id)
{
    size_t digits = strncmp(name, "bone", 4) == 0 ? strspn(name + 4, "0123456789") : 0;
    uint64_t id = digits && !name[4 + digits] ? strtoull(name + 4, NULL, 10) : IDS;
    if (id <= LAST_FREE_ID && bone_of_id[id] == NO_BONE)
        return (uint16_t)id;
    for (id = FIRST_FREE_ID; id <= LAST_FREE_ID && bone_of_id[id] != NO_BONE;)
        id++;
    return (uint16_t)id;
}

static bool has_any_id(const uint16_t *bone_of_id, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (bone_of_id[i] != NO_BONE)
            return true;
    }
    return false;
}

// A tree of three levels over an id's hex digits, in blocks of 16 words.
static void put_id_table(trw_buffer *file, const uint16_t *bone_of_id)
{
    size_t start = file->size;
    size_t block_count = 1;
    for (size_t span = IDS; span >= DIGITS; span /= DIGITS) {
        size_t step = span / DIGITS;
        for (size_t first = 0; first < IDS; first += span) {
            bool is_used = has_any_id(bone_of_id + first, span);
            for (size_t id = first; is_used && id < first + span; id += step) {
                if (step == 1)
                    trw_put_u16(file, bone_of_id[id]);
                else
                    trw_put_u16(file, has_any_id(bone_of_id + id, step)
                                          ? (uint16_t)(DIGITS * block_count++)
                                          : NO_BLOCK);
            }
        }
    }
    trw_patch_u32(file, ID_TABLE_FIELD, (uint32_t)start);
    trw_patch_u32(file, ID_TABLE_FIELD + 4, (uint32_t)(file->size - start));
}

// Puts a longer copy of the table at the end of the file, and gives its offset.
static size_t add_bones(trw_buffer *file, trw_wmb *wmb, size_t old_table, const trw_model *model,
                        const uint32_t *objects, size_t count, trw_map *new_ids)
{
    trw_task *task = file->task;
    uint16_t bone_of_id[IDS];
    for (size_t id = 0; id < IDS; id++)
        bone_of_id[id] = NO_BONE;
    trw_put_padding(file, ALIGNMENT);
    size_t table = file->size;
    trw_put(file, wmb->file.data + old_table, wmb->bones.count * BONE_SIZE);
    trw_map bone_of_object = {0};
    for (size_t i = 0; i < count && trw_ok(task); i++) {
        const trw_object *object = &model->objects.items[objects[i]];
        trw_map_set(task, &bone_of_object, objects[i], i);
        bool is_new = i == wmb->bones.count;
        uint16_t id = is_new ? choose_id(object->name, bone_of_id) : wmb->bones.items[i].id;
        if (i >= NO_BONE || id > (is_new ? LAST_FREE_ID : IDS - 1)) {
            trw_set_failure(task, TROWEL_REFUSED, "there is no id for the bone \"%s\"",
                            object->name);
            break;
        }
        bone_of_id[id] = TRW_MIN(bone_of_id[id], (uint16_t)i);
        if (!is_new)
            continue;
        size_t found = trw_map_get(&bone_of_object, object->parent);
        uint32_t parent = found == TRW_ABSENT ? TRW_NONE : (uint32_t)found;
        trw_append(task, &wmb->bones, (trw_wmb_bone){id, .parent = parent});
        trw_map_set(task, new_ids, objects[i], id);
        trw_put_u16(file, id);
        trw_put_u16(file, 0);
        trw_put_u16(file, (uint16_t)parent);
        trw_put_fill(file, 0, BONE_SIZE - 3 * sizeof id);
    }
    uint16_t rank = 0;
    for (size_t id = 0; id < IDS && trw_ok(task); id++) {
        if (bone_of_id[id] != NO_BONE)
            trw_patch_u16(file, table + (size_t)bone_of_id[id] * BONE_SIZE + RANK_FIELD, rank++);
    }
    trw_patch_u32(file, BONES_FIELD, (uint32_t)table);
    trw_patch_u32(file, BONES_FIELD + 4, (uint32_t)count);
    put_id_table(file, bone_of_id);
    return table;
}

// ---- The whole ----

const trw_source *trw_wmb_put_bones(trw_task *task, trw_edit *edit, const trw_source *source,
                                    trw_map *new_ids)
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
    TRW_LIST(uint32_t) objects = {0};
    for (size_t i = 0; i < wmb.bones.count; i++)
        trw_append(task, &objects, ((const trw_rig *)model->old.origin)->joints[i]);
    const trw_skin *skin = model->old.skins.count ? model->old.skins.items : &(trw_skin){0};
    for (size_t j = wmb.bones.count + 1; j < skin->joint_count; j++) // after the root
        trw_append(task, &objects, skin->joints[j]);
    const uint32_t *joints = objects.items;
    trw_buffer file = {task, .big_endian = wmb.file.big_endian};
    trw_put(&file, wmb.file.data, wmb.file.size);
    size_t table = (size_t)trw_number_at(wmb.file.data + BONES_FIELD, 4, file.big_endian);
    if (objects.count > wmb.bones.count)
        table = add_bones(&file, &wmb, table, &model->old, joints, objects.count, new_ids);
    else
        edit->note = "motions that the file does not hold keep their own locations for bones";
    if (!joints || !trw_ok(task))
        return NULL;
    trw_wmb_bone *bones = wmb.bones.items;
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
    return trw_ok(task) ? trw_memory_source(task, trw_buffer_bytes(&file)) : NULL;
}
