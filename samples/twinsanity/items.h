// Crash Twinsanity's items and files. Callers work in glTF's space, and these mirror it.

#ifndef SAMPLES_TWINSANITY_ITEMS_H
#define SAMPLES_TWINSANITY_ITEMS_H

#include "asset/math.h"
#include "asset/picture.h"
#include "samples.h"

typedef enum twin_edition { TWIN_PAL, TWIN_NTSC, TWIN_DEMO, TWIN_XBOX } twin_edition;

typedef struct twin_entry {
    uint32_t id;
    trw_bytes bytes;
} twin_entry;

typedef TRW_LIST(twin_entry) twin_entries;

// ---- files.c ----

trw_bytes twin_section(trw_task *task, const twin_entry *entries, size_t count, bool is_graphics);
void twin_add_archive(trw_task *task, sample_list *list, const char *stem,
                      const sample_list *members);

// An indexed picture must be of a size that the game has a layout for.
trw_bytes twin_texture(trw_task *task, twin_edition edition, trw_picture picture);

typedef struct twin_material {
    const char *name;
    uint32_t shader;
    uint32_t texture;
    enum { TWIN_OPAQUE, TWIN_CUT_OUT, TWIN_BLENDED } alpha;
    bool is_glossy; // with a second, animated pass
} twin_material;

enum {
    TWIN_UNLIT = 1,
    TWIN_LIT = 2,
    TWIN_SKINNED = 4,
    TWIN_SKY = 10,
    TWIN_UI = 13,
    TWIN_WAVY = 23
};

trw_bytes twin_material_item(trw_task *task, twin_edition edition, twin_material material);
void twin_put_ptc(trw_buffer *out, twin_edition edition, const char *name, trw_picture picture);

// ---- geometry.c ----

enum { TWIN_SHAPES = 2 };

typedef struct twin_vertex {
    trw_vec3 position, normal;
    trw_vec2 uv;
    trw_color color;
    uint8_t joints[2];
    float share; // the second joint's
    trw_vec3 offsets[TWIN_SHAPES];
} twin_vertex;

// A sheet of vertices, row after row. Seen from its front, rows run downwards and columns right.
typedef struct twin_sheet {
    uint32_t material;
    size_t columns, rows;
    twin_vertex *vertices;
} twin_sheet;

typedef TRW_LIST(twin_sheet) twin_sheets;
typedef enum twin_geometry { TWIN_SCENERY, TWIN_PROP, TWIN_SKIN, TWIN_BLEND_SKIN } twin_geometry;

// Sheets in a row that have one material are one part. `materials` gets each part's.
trw_bytes twin_geometry_item(trw_task *task, twin_edition edition, twin_geometry kind,
                             const twin_sheets *sheets, trw_buffer *materials);

// ---- layout.c ----

void twin_put_point(trw_buffer *out, trw_vec3 point, float w);
void twin_put_matrix(trw_buffer *out, const trw_matrix *matrix);
void twin_put_text(trw_buffer *out, const char *text);

typedef struct twin_placement {
    uint32_t id;
    bool is_lod;
    trw_vec3 box[2]; // of the mesh
    trw_matrix matrix;
} twin_placement;

// Meshes go in the root, and LODs in a leaf.
trw_bytes twin_scenery(trw_task *task, const char *path, uint32_t sky,
                       const twin_placement *placements, size_t count);

// Its rotation is given as angles.
typedef struct twin_pose {
    trw_vec3 position, angles;
    float size;
} twin_pose;

trw_bytes twin_moving_scenery(trw_task *task, twin_placement piece, uint16_t frame_count,
                              twin_pose (*pose_at)(float phase));
trw_bytes twin_link(trw_task *task, const char *path, trw_vec3 offset);
trw_bytes twin_collision(trw_task *task, const twin_sheet *ground, float shore);
trw_bytes twin_instance(trw_task *task, uint16_t object, trw_vec3 position, float turn);

typedef struct twin_joint {
    uint8_t parent; // 0xFF for the root
    trw_vec3 position;
} twin_joint;

typedef struct twin_rig {
    const twin_joint *joints;
    uint8_t joint_count;
    const uint8_t *rigid_joints;
    const uint32_t *rigid_models;
    uint8_t rigid_count;
    uint32_t skin, blend_skin;
    trw_vec3 box[2];
} twin_rig;

trw_bytes twin_ogi(trw_task *task, const twin_rig *rig);
// `pose_at` gives a joint's change from rest; for the joint after the last, its position's X and Y
// are the weights of the face.
trw_bytes twin_animation(trw_task *task, const twin_rig *rig, uint16_t frame_count,
                         twin_pose (*pose_at)(unsigned joint, float phase));
// Slot i plays animation `first_animation + i` on the OGI.
trw_bytes twin_object(trw_task *task, twin_edition edition, const char *name, uint16_t ogi,
                      uint16_t first_animation, uint8_t slot_count);

#endif
