// One WMB4 model while edits go into it.

#ifndef TRW_FORMAT_PLATINUM_WMB_WRITER_H
#define TRW_FORMAT_PLATINUM_WMB_WRITER_H

#include "base/map.h"
#include "format/platinum/wmb_append.h"
#include "format/platinum/wmb_encode.h"
#include "tree/edit.h"

// A part of the model, as it was and as the user left it.
typedef struct trw_edited_part {
    const trw_wmb_part *part;
    const trw_mesh *old;
    const trw_mesh *mesh;
    const trw_model_change *change; // or NULL
} trw_edited_part;

typedef struct trw_wmb_writer {
    trw_task *task;
    const trw_edit *edit;
    trw_wmb wmb;
    trw_buffer file;
    trw_wmb_appended appended;
    trw_map stored_materials;       // by the edit's numbers
    uint32_t *shown_materials;      // for each stored one, the edit's number plus one, or 0
    size_t *visible_uses;           // of each batch
    bool *has_moved;                // for each mesh
    bool *is_edited[TRW_WMB_LISTS]; // likewise: the user has reshaped it in that list
} trw_wmb_writer;

static inline const trw_wmb_draw *trw_old_draw(const trw_wmb_writer *work,
                                               const trw_edited_part *edited, size_t primitive)
{
    return &work->wmb.lists[edited->part->list].items[edited->part->draws.items[primitive]];
}

// Where the file has a vertex of an old batch.
static inline uint8_t *trw_old_vertex(const trw_wmb_writer *work, uint32_t batch_number,
                                      size_t vertex, trw_wmb_stream stream)
{
    const trw_wmb_batch *batch = &work->wmb.batches.items[batch_number];
    const trw_wmb_group *group = &work->wmb.groups.items[batch->group];
    return work->file.data + (group->streams[stream] - work->wmb.file.data) +
           (batch->first_vertex + vertex) * group->format.strides[stream];
}

static inline const trw_wmb_vertex_format *trw_old_format(const trw_wmb_writer *work,
                                                          const trw_wmb_draw *draw)
{
    return &work->wmb.groups.items[work->wmb.batches.items[draw->batch].group].format;
}

// Puts the edit's changes to the model's materials into the file, and gives whether there are any.
bool trw_wmb_put_materials(trw_wmb_writer *work, const trw_edited_part *parts, size_t count);

// Puts a part's triangles into new batches in the appended, in place of its old draws.
void trw_rebatch_part(trw_wmb_writer *work, const trw_edited_part *edited);

// For a model with cutting data. False, with the file spoilt, if more was done than deleting faces.
bool trw_collapse_deleted_faces(trw_wmb_writer *work, const trw_edited_part *edited);

// Has the lower levels of detail and the shadow draw those new batches too.
void trw_reuse_visible_draws(trw_wmb_writer *work);

#endif
