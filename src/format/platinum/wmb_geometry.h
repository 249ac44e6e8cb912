// The vertices and triangles of a WMB4 model, in glTF's terms.

#ifndef TRW_FORMAT_PLATINUM_WMB_GEOMETRY_H
#define TRW_FORMAT_PLATINUM_WMB_GEOMETRY_H

#include "format/platinum/wmb_layout.h"

// Where the attributes that every vertex has lie in the main stream.
enum { TRW_WMB_UV_AT = 12, TRW_WMB_NORMAL_AT = 16, TRW_WMB_TANGENT_AT = 20 };

// What one mesh draws in one list: a node of its own in the output.
typedef struct trw_wmb_part {
    const char *name; // unique within the model
    size_t list;
    uint32_t mesh;
    TRW_LIST(uint32_t) draws; // positions in the list
} trw_wmb_part;

typedef TRW_LIST(trw_wmb_part) trw_wmb_parts;

// The parts of the visible list, and with `all_lods` those of the others. Where `scenery_name` is
// given, it replaces the name that nearly all scenery meshes share.
trw_wmb_parts trw_wmb_list_parts(trw_task *task, const trw_wmb *wmb, bool all_lods,
                                 const char *scenery_name);

// Fills in all but the material. Joints are indices of bones; the one after the last is the root.
TRW_MUST_USE bool trw_wmb_decode_draw(trw_task *task, const trw_wmb *wmb, const trw_wmb_draw *draw,
                                      bool with_skin, trw_primitive *primitive);

#endif
