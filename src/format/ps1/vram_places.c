#include "format/ps1/vram_places.h"

bool trw_restore_vram_places(trw_task *task, const trw_file *old, trw_edit *edit,
                             trw_patches *patches)
{
    if (patches->count == 0 || !trw_ok(task))
        return trw_ok(task);
    const trw_source *placed = trw_apply_patches(task, edit->member.bytes, patches);
    if (placed && !trw_same_bytes(task, placed, old->source)) {
        edit->member.bytes = placed;
        edit->note = "its places in VRAM are set back to the game's";
    }
    return trw_ok(task);
}
