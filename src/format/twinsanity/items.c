#include "format/twinsanity/items.h"

#include <inttypes.h>

#include "base/text.h"
#include "format/twinsanity/fields.h"

enum { OLD_LOD = 0x1001, NEW_LOD = 0x1002, LOD_DISTANCES = 5, WORD = 4, FULL_TURN = 65536 };

static trw_twin_ids read_ids(trw_reader *reader, uint32_t count, const char *name)
{
    const uint8_t *stored = trw_read_array(reader, count, WORD, name);
    return (trw_twin_ids){stored, stored ? count : 0};
}

uint32_t trw_twin_read_mesh(trw_reader *reader, trw_twin_ids *materials)
{
    trw_read_u32(reader, "version");
    *materials = read_ids(reader, trw_read_u32(reader, "material count"), "material ids");
    return trw_read_u32(reader, "model id");
}

trw_twin_ids trw_twin_read_lod(trw_reader *reader)
{
    uint32_t version = trw_read_u32(reader, "version");
    trw_require(reader, version == OLD_LOD || version == NEW_LOD, "0x%" PRIx32 " is not known",
                version);
    bool is_old = version == OLD_LOD;
    uint32_t count =
        is_old ? trw_read_u32(reader, "mesh count") : trw_read_u8(reader, "mesh count");
    trw_read_array(reader, LOD_DISTANCES + is_old, WORD, "distances");
    return read_ids(reader, count, "mesh ids");
}

trw_twin_ids trw_twin_read_sky(trw_reader *reader)
{
    trw_read_u32(reader, "version");
    return read_ids(reader, trw_read_u32(reader, "mesh count"), "mesh ids");
}

// ---- Game objects ----

// "|L05river|act_ICE_PLATFORM" is ICE_PLATFORM.
static const char *short_name(const char *name)
{
    const char *bar = strrchr(name, '|');
    name = trw_base_name(bar ? bar + 1 : name);
    return strncmp(name, "act_", 4) == 0 ? name + 4 : name;
}

// The demo's arrays have no counts before them, and nothing says which layout an object has.
static bool has_counted_arrays(const trw_reader *reader, uint8_t slot_count)
{
    uint64_t ogis_at = WORD + (uint64_t)WORD * trw_twin_peek(reader, 0);
    uint32_t count = trw_twin_peek(reader, ogis_at);
    uint64_t animations_at = ogis_at + WORD + (uint64_t)count * sizeof(uint16_t);
    return count > 0 ? trw_twin_peek(reader, animations_at) == count
                     : slot_count == 0 && animations_at < trw_reader_left(reader);
}

bool trw_twin_read_object(trw_reader *reader, trw_twin_object *object)
{
    trw_read_u32(reader, "kind and flags");
    uint8_t slot_count = trw_read_u8(reader, "slot count");
    trw_read_array(reader, 2, 1, "script and object counts");
    uint32_t message_count = trw_read_u8(reader, "message count");
    trw_read_u32(reader, "sound count");
    *object =
        (trw_twin_object){short_name(trw_twin_read_text(reader, "name")), .slot_count = slot_count};
    bool is_retail = has_counted_arrays(reader, slot_count);
    if (is_retail)
        message_count = trw_read_u32(reader, "message count");
    trw_read_array(reader, message_count, WORD, "message handlers");
    if (is_retail)
        object->slot_count = trw_read_u32(reader, "OGI count");
    object->ogis = trw_read_array(reader, object->slot_count, sizeof(uint16_t), "OGI ids");
    if (is_retail)
        trw_read_u32(reader, "animation count");
    object->animations =
        trw_read_array(reader, object->slot_count, sizeof(uint16_t), "animation ids");
    if (!trw_reader_ok(reader))
        object->slot_count = 0;
    return trw_reader_ok(reader);
}

static float read_angle(trw_reader *reader, const char *name)
{
    return (float)(trw_read_s32(reader, name) % FULL_TURN) * (2 * TRW_PI / FULL_TURN);
}

bool trw_twin_read_instance(trw_reader *reader, trw_twin_instance *instance)
{
    static const char *const lists[] = {"linked instances", "linked points", "linked paths"};
    instance->transform = TRW_NO_TRANSFORM;
    instance->transform.translation = trw_twin_read_point(reader, "position");
    trw_vec3 angles;
    angles.x = read_angle(reader, "angle about X");
    angles.y = read_angle(reader, "angle about Y");
    angles.z = read_angle(reader, "angle about Z");
    instance->transform.rotation = trw_twin_rotation(angles);
    for (size_t i = 0; i < TRW_COUNT(lists); i++) {
        trw_read_u32(reader, "list capacity");
        uint32_t count = trw_read_u32(reader, "list length");
        trw_read_u32(reader, "list growth");
        trw_read_array(reader, count, sizeof(uint16_t), lists[i]);
    }
    instance->object = trw_read_u16(reader, "object id");
    return trw_reader_ok(reader);
}

// ---- OGI ----

bool trw_twin_ogi_shows_something(const trw_reader *reader)
{
    return trw_twin_peek(reader, WORD) >> 8 != 0; // its rigid parts, skin and blend skin
}

static void read_joint(trw_reader *reader, unsigned index, trw_twin_joint *joint)
{
    trw_reader_label(reader, "joint", index);
    trw_read_u32(reader, "id");
    trw_read_u32(reader, "index");
    joint->parent = (uint8_t)trw_read_u32(reader, "parent");
    if (index == 0)
        joint->parent = TRW_TWIN_NO_JOINT;
    trw_require(reader, joint->parent < index || joint->parent == TRW_TWIN_NO_JOINT,
                "%u is not an earlier joint", joint->parent);
    trw_read_u32(reader, "child count");
    trw_read_u32(reader, "detail level");
    joint->rest = TRW_NO_TRANSFORM;
    joint->rest.translation = trw_twin_read_point(reader, "translation");
    trw_twin_read_point(reader, "position in the model");
    joint->rest.rotation = trw_twin_read_rotation(reader, "rotation");
    trw_read_array(reader, 1, TRW_TWIN_VECTOR_SIZE, "unused");
    joint->pre_rotation = trw_twin_read_rotation(reader, "pre-rotation");
}

static void read_exit(trw_reader *reader, unsigned index, trw_twin_exit *point)
{
    trw_reader_label(reader, "exit point", index);
    point->joint = (uint8_t)trw_read_u32(reader, "joint");
    point->id = trw_read_u32(reader, "id");
    point->matrix = trw_twin_read_matrix(reader, "matrix");
}

bool trw_twin_read_ogi(trw_reader *reader, trw_twin_ogi *ogi)
{
    *ogi = (trw_twin_ogi){.joint_count = trw_read_u8(reader, "joint count")};
    ogi->exit_count = trw_read_u8(reader, "exit point count");
    trw_read_array(reader, 3, 1, "joints with an id");
    uint8_t rigid_count = trw_read_u8(reader, "rigid part count");
    bool has_skin = trw_read_u8(reader, "has a skin");
    bool has_blend_skin = trw_read_u8(reader, "has a blend skin");
    ogi->hull_count = trw_read_u8(reader, "hull count");
    trw_read_array(reader, 7, 1, "unused");
    ogi->box_at = trw_reader_offset(reader);
    trw_read_array(reader, 2, TRW_TWIN_VECTOR_SIZE, "bounding box");

    ogi->joints = trw_new(reader->task, trw_twin_joint, ogi->joint_count);
    ogi->inverse_binds = trw_new(reader->task, trw_matrix, ogi->joint_count);
    ogi->exits = trw_new(reader->task, trw_twin_exit, ogi->exit_count);
    if (!ogi->joints || !ogi->inverse_binds || !ogi->exits)
        return false;
    for (unsigned i = 0; i < ogi->joint_count; i++)
        read_joint(reader, i, &ogi->joints[i]);
    for (unsigned i = 0; i < ogi->exit_count; i++)
        read_exit(reader, i, &ogi->exits[i]);
    trw_reader_label(reader, NULL, 0);
    ogi->rigid_joints = trw_read_array(reader, rigid_count, 1, "joints of the rigid parts");
    ogi->rigid_models = read_ids(reader, rigid_count, "rigid model ids");
    for (unsigned i = 0; i < ogi->joint_count; i++)
        ogi->inverse_binds[i] = trw_twin_read_matrix(reader, "inverse bind matrix");
    ogi->skin = trw_read_u32(reader, "skin id") * has_skin;
    ogi->blend_skin = trw_read_u32(reader, "blend skin id") * has_blend_skin;
    for (unsigned i = 0; i < ogi->hull_count; i++)
        trw_twin_read_hull(reader);
    ogi->hull_joints_at = reader->position;
    trw_read_array(reader, ogi->hull_count, 1, "joints of the hulls");
    return trw_reader_ok(reader);
}
