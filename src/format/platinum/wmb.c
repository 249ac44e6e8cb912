// WMB4: the models of Metal Gear Rising. The other games' layouts are only recognised.

#include <inttypes.h>

#include "fit/model/refusal.h"
#include "format/platinum/mot_write.h"
#include "format/platinum/motions.h"
#include "format/platinum/scene.h"
#include "format/platinum/texture_set_add.h"
#include "format/platinum/wmb_bones.h"
#include "format/platinum/wmb_write.h"
#include "tree/edit.h"

enum { ROOT = 0 }; // the object above all bones, which root motion moves

static trw_confidence probe(trw_task *task, trw_candidate *file)
{
    (void)task;
    return trw_head_has(file, 0, "WMB4", 4) ? TRW_CERTAIN : TRW_NOT_MINE;
}

static bool open_model(trw_task *task, trw_file *file)
{
    return trw_add_model(task, file, "model") != NULL;
}

// Adds a bone after those of its ancestors that have no object yet. `chain` is room for them.
static bool add_bone(trw_task *task, const trw_wmb *wmb, trw_model *model, uint32_t index,
                     uint32_t *objects, uint32_t *chain)
{
    const trw_wmb_bone *bones = wmb->bones.items;
    size_t length = 0;
    for (uint32_t each = index; each != TRW_NONE && objects[each] == ROOT;
         each = bones[each].parent) {
        if (length == wmb->bones.count)
            return trw_fail(task, TROWEL_BROKEN, "bone %" PRIu32 ": its parents form a loop",
                            index);
        chain[length++] = each;
    }
    while (length > 0) {
        const trw_wmb_bone *bone = &bones[chain[--length]];
        bool is_top = bone->parent == TRW_NONE;
        trw_object *object =
            trw_model_add_object(task, model, trw_format_text(task, "bone%u", bone->id),
                                 is_top ? ROOT : objects[bone->parent]);
        if (!object)
            return false;
        object->is_bone = true;
        object->transform.translation =
            is_top ? bone->position : trw_subtract(bone->position, bones[bone->parent].position);
        objects[chain[length]] = trw_last(model->objects);
    }
    return true;
}

// The object of each bone, and then the root. NULL on failure.
static uint32_t *add_skeleton(trw_task *task, const trw_wmb *wmb, trw_model *model)
{
    uint32_t *objects = trw_new(task, uint32_t, wmb->bones.count + 1);
    uint32_t *chain = trw_new(task, uint32_t, wmb->bones.count);
    trw_model_add_object(task, model, "root", TRW_NONE);
    for (uint32_t i = 0; objects && chain && i < wmb->bones.count && trw_ok(task); i++)
        add_bone(task, wmb, model, i, objects, chain);
    return trw_ok(task) ? objects : NULL;
}

// The root is a joint too, so that Blender moves a bone with it, and not the armature.
static void add_skin(trw_task *task, const trw_wmb *wmb, trw_model *model, uint32_t *joints)
{
    size_t count = wmb->bones.count + 1;
    trw_matrix *inverse_binds = trw_new(task, trw_matrix, count);
    for (size_t i = 0; inverse_binds && i < count; i++) {
        trw_transform back = TRW_NO_TRANSFORM;
        if (i < wmb->bones.count)
            back.translation = trw_scale(wmb->bones.items[i].position, -1);
        inverse_binds[i] = trw_matrix_from(back);
    }
    trw_append(task, &model->skins, (trw_skin){count, joints, inverse_binds});
}

static bool animate(trw_task *task, const trw_wmb *wmb, const uint32_t *joints,
                    const trw_node *node, trw_model *model)
{
    trw_rig *rig = trw_copy(
        task,
        &(trw_rig){model->objects.items, model->objects.count, .big_endian = wmb->file.big_endian},
        sizeof *rig);
    model->origin = rig;
    // The root comes first, and of two bones with one id, the first moves.
    for (size_t i = 0; rig && i <= wmb->bones.count; i++) {
        uint16_t id = i ? wmb->bones.items[i - 1].id : (uint16_t)TRW_MOT_ROOT;
        uint32_t object = i ? joints[i - 1] : ROOT;
        if (trw_map_add(task, &rig->object_of_bone, id, object) == object)
            trw_map_set(task, &rig->bone_of_object, object, id);
    }
    if (rig)
        rig->joints = joints;
    return rig && trw_attach_motions(task, rig, node, model);
}

static bool decode(trw_task *task, const trw_file *file, const trw_entry *entry, trw_asset *asset)
{
    (void)entry;
    trw_wmb wmb;
    if (!trw_wmb_read(task, file->source, &wmb))
        return false;
    if (task->trace) { // for the fields that drawing does not need
        trw_wmb_check(&wmb);
        trw_clear_failure(task);
    }
    trw_scene scene = {task, &asset->model, .node = file->node};
    trw_scene_model shown = {&wmb, file->node, .with_skin = trw_wmb_is_skinned(&wmb)};
    uint32_t *joints = add_skeleton(task, &wmb, scene.model);
    if (!joints || !trw_scene_add(&scene, &shown))
        return false;
    if (shown.with_skin) {
        add_skin(task, &wmb, scene.model, joints);
        trw_scene_show(&scene, &shown, TRW_NONE, 0, (trw_vec3){0});
    } else if (wmb.rigid_bone != TRW_NONE) {
        trw_scene_show(&scene, &shown, joints[wmb.rigid_bone], TRW_NONE,
                       trw_scale(wmb.bones.items[wmb.rigid_bone].position, -1));
    } else {
        trw_scene_show(&scene, &shown, ROOT, TRW_NONE, (trw_vec3){0});
    }
    return trw_scene_finish(&scene) && animate(task, &wmb, joints, file->node, scene.model);
}

static bool write(trw_task *task, const trw_file *file, trw_edit *edit)
{
    const trw_model_edit *model = &edit->model;
    if (!trw_require_fitted(task, model) || !trw_add_new_textures(task, file, edit))
        return false;
    for (size_t i = 0; i < model->changes.count && trw_ok(task); i++) {
        const trw_model_change *change = &model->changes.items[i];
        if (change->what == TRW_BONE_CHANGE && change->index == ROOT)
            return trw_refuse_change(task, change);
    }
    const trw_source *bytes = trw_wmb_rewrite(task, edit, file->source, &(size_t){0});
    trw_map new_ids = {0};
    bytes = bytes ? trw_wmb_put_bones(task, edit, bytes, &new_ids) : NULL;
    for (size_t i = 0; i < model->changes.count && trw_ok(task); i++) {
        if (model->changes.items[i].what == TRW_ANIMATION_CHANGE)
            trw_write_motion(task, edit, &model->changes.items[i], &new_ids);
    }
    return bytes == file->source ? trw_ok(task)
                                 : trw_splice(task, edit, file->node, 0, file->source->size, bytes);
}

static void describe(trw_task *task, const trw_file *file, trw_facts *facts)
{
    trw_wmb wmb;
    if (!trw_wmb_read(task, file->source, &wmb))
        return;
    trw_add_fact(task, facts, "byte order", "%s", trw_byte_order_name(wmb.file.big_endian));
    trw_add_fact(task, facts, "vertex format", "0x%" PRIx32, wmb.vertex_flags);
    trw_add_fact(task, facts, "primitives", "triangle %s", wmb.has_strips ? "strips" : "lists");
    trw_add_fact(task, facts, "draws", "%zu visible, %zu and %zu in the distance, %zu for shadows",
                 wmb.lists[0].count, wmb.lists[1].count, wmb.lists[2].count, wmb.lists[3].count);
    trw_add_fact(task, facts, "bones", "%zu", wmb.bones.count);
    trw_add_fact(task, facts, "cutting data", "%s", wmb.cutting_at ? "yes" : "no");
}

static void check(trw_task *task, const trw_file *file)
{
    trw_wmb wmb;
    if (trw_wmb_read(task, file->source, &wmb))
        trw_wmb_check(&wmb);
}

const trw_format trw_format_wmb4 = {
    .name = "platinum-wmb4",
    .title = "WMB4 model",
    .game = TRW_RISING,
    .extensions = "wmb",
    .evidence = TRW_EVIDENCE_GAME_FILES,
    .caveat =
        "big-endian files and strips were tested only on stand-ins, and unskinned models only on "
        "other tools' files",
    .probe = probe,
    .open = open_model,
    .decode = decode,
    .describe = describe,
    .check = check,
    .writer =
        &(const trw_writer){.model = write,
                            .stores = TRW_MESH_CHANGE | TRW_MATERIAL_CHANGE | TRW_BONE_CHANGE |
                                      TRW_ANIMATION_CHANGE | TRW_NEW_ANIMATIONS},
};

// ---- Other games ----

static trw_confidence probe_other(trw_task *task, trw_candidate *file)
{
    (void)task;
    bool is_other = trw_head_has(file, 0, "WMB3", 4) || trw_head_has(file, 0, "WMB\0", 4) ||
                    trw_head_has(file, 0, "\0BMW", 4);
    return is_other ? TRW_CERTAIN : TRW_NOT_MINE;
}

static bool refuse(trw_task *task, trw_file *file)
{
    trw_reader magic = trw_reader_load(task, file->source, 0, 4, "magic");
    bool is_third = strcmp(trw_read_text(&magic, 4, "magic"), "WMB3") == 0;
    return trw_fail(task, TROWEL_UNSUPPORTED,
                    "this is a %s; only the WMB4 models of Metal Gear Rising can be read",
                    is_third ? "WMB3 model, as in NieR:Automata and Astral Chain"
                             : "WMB0 model, as in Bayonetta and Anarchy Reigns");
}

const trw_format trw_format_wmb_other = {
    .name = "platinum-wmb-other",
    .title = "WMB3 or WMB0 model, which cannot be read",
    .game = "other PlatinumGames titles",
    .extensions = "wmb",
    .evidence = TRW_EVIDENCE_GAME_FILES,
    .caveat = "WMB0 was tested on no file",
    .role = TRW_NAMED_ONLY,
    .probe = probe_other,
    .open = refuse,
};
