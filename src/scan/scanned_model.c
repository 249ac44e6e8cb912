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

bool trw_fits_in_place(trw_task *task, const trw_model_change *change)
{
    return !(change->details & (TRW_NEW_FACES | TRW_NEW_WEIGHTS | TRW_NEW_MORPHS)) ||
           trw_fail(task, TROWEL_REFUSED,
                    "a scanned mesh takes only new positions, normals, UVs and colours, but %s",
                    change->new_topology ? change->new_topology : "it has new weights or morphs");
}
