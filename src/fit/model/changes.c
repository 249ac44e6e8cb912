#include "fit/model/changes.h"

const char *const trw_change_kind_names[TRW_CHANGE_KINDS] = {
    "meshes", "placements", "bones", "materials", "animations", "properties", "names"};

void trw_add_change(trw_task *task, trw_model_edit *edit, trw_change_kind what, uint32_t index,
                    uint32_t edited_index, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    const char *text = trw_format_text_v(task, format, values);
    va_end(values);
    trw_append(task, &edit->changes, (trw_model_change){what, index, edited_index, .text = text});
}

void trw_add_mesh_change(trw_task *task, trw_model_edit *edit, uint32_t mesh, unsigned details,
                         const char *new_topology)
{
    const char *name = edit->old.meshes.items[mesh].name;
    const char *text = trw_format_text(task, "the mesh \"%s\" has changed", name ? name : "");
    if (trw_append(task, &edit->changes,
                   (trw_model_change){TRW_MESH_CHANGE, mesh, TRW_NONE, text, details,
                                      .new_topology = new_topology}))
        trw_map_set(task, &edit->change_of_mesh, mesh, trw_last(edit->changes));
}

void trw_drop_changes(trw_task *task, trw_model_edit *edit, unsigned kinds)
{
    size_t kept = 0;
    edit->change_of_mesh = (trw_map){0};
    for (size_t i = 0; i < edit->changes.count; i++) {
        trw_model_change change = edit->changes.items[i];
        if (change.what & kinds)
            continue;
        if (change.what == TRW_MESH_CHANGE)
            trw_map_set(task, &edit->change_of_mesh, change.index, kept);
        edit->changes.items[kept++] = change;
    }
    edit->changes.count = kept;
    if (kinds & TRW_MESH_CHANGE)
        edit->fitted.meshes = edit->old.meshes;
}

const trw_model_change *trw_change_of_mesh(const trw_model_edit *edit, size_t mesh)
{
    size_t at = trw_map_get(&edit->change_of_mesh, mesh);
    return at == TRW_ABSENT ? NULL : &edit->changes.items[at];
}

bool trw_has_new_shape(const trw_model_edit *edit, size_t mesh)
{
    const trw_model_change *change = trw_change_of_mesh(edit, mesh);
    if (!change || change->new_topology)
        return change != NULL;
    const trw_mesh *old = &edit->old.meshes.items[mesh];
    for (size_t p = 0; p < old->primitives.count; p++) {
        const trw_vec3 *now = edit->fitted.meshes.items[mesh].primitives.items[p].positions;
        for (size_t i = 0; i < old->primitives.items[p].vertex_count; i++) {
            if (!trw_same_point(now[i], old->primitives.items[p].positions[i]))
                return true;
        }
    }
    return false;
}
