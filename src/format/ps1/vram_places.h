// Picture editors do not know where a game puts a picture in video memory, and write 0 or the like.
// It would then load over another one. So a file that replaces the game's gets the game's places.

#ifndef TRW_FORMAT_PS1_VRAM_PLACES_H
#define TRW_FORMAT_PS1_VRAM_PLACES_H

#include "tree/edit.h"

// For `admit`: applies the patches that put the old places into the member's new bytes. If that
// leaves no other difference, the places were the edit, and stay as the user made them.
bool trw_restore_vram_places(trw_task *task, const trw_file *old, trw_edit *edit,
                             trw_patches *patches);

#endif
