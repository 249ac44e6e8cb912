#include "scan/scanned_model.h"

static const char *const MATERIAL_NAMES[] = {"scanned", "scanned, pre-lit"};

uint32_t trw_scanned_material(trw_task *task, trw_model *model, bool is_unlit)
{
    for (uint32_t i = 0; i < model->materials.count; i++) {
        if (model->materials.items[i].name == MATERIAL_NAMES[is_unlit])
            return i;
    }
    trw_material *material = trw_model_add_material(task, model, MATERIAL_NAMES[is_unlit]);
    if (!material)
        return TRW_NONE;
    material->is_double_sided = true;
    material->is_unlit = is_unlit;
    return trw_last(model->materials);
}

bool trw_is_only_moved(trw_task *task, const trw_model_change *change)
{
    // An editor works out new normals for moved vertices, which is no edit of the user's.
    unsigned others =
        change->details &
        ~(change->details & TRW_NEW_POSITIONS ? (unsigned)TRW_NEW_POSITIONS | TRW_NEW_NORMALS : 0);
    const char *reason = others & TRW_NEW_FACES     ? change->new_topology
                         : others & TRW_NEW_UVS     ? "its UVs have changed"
                         : others & TRW_NEW_COLORS  ? "its colours have changed"
                         : others & TRW_NEW_NORMALS ? "its normals have changed"
                                                    : "it has new weights or records";
    return others == 0 || trw_fail(task, TROWEL_REFUSED,
                                   "a scanned mesh takes only moved vertices, but %s", reason);
}
