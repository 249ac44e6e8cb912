// Putting edits back: all that a format's writer needs. format/ps1/tim_write.c is the example.
//
// The frame finds the edits and calls the hooks of trw_format, from the innermost file outwards:
//
//     write     for each edited asset of a file
//     rebuild   then once, with all the file's edits: those assets, and its changed members
//     refresh   last, for what is drawn from other data, such as a thumbnail
//
// A hook never makes a whole new file. It says what changes, with trw_overwrite and trw_splice, in
// the file itself or in a companion, and every other byte stays. Offsets always count in the bytes
// as they were. The frame merges the changes, refuses those that conflict, hands the result to the
// container above, reads it all back and writes it out.
//
//     static bool write(trw_task *task, const trw_file *file, trw_edit *edit)
//     {
//         const trw_picture *new = trw_fit_edit(task, edit, (trw_picture_rules){0});
//         return new && trw_overwrite(task, edit, file->node, PIXELS_AT, pixels_of(new), 8);
//     }
//
// A hook refuses with trw_fail(task, TROWEL_REFUSED, ...), naming the limit; the frame adds the
// names of the asset and of the user's file. Its task lasts until the output is written, so what it
// allocates may be handed to trw_splice. Hooks of different files run at the same time.
//
// `trowel check` also calls the hooks, with each asset and with all members unedited. The bytes of
// a picture or a container must then come out as they were.

#ifndef TRW_TREE_EDIT_H
#define TRW_TREE_EDIT_H

#include "base/patch.h"
#include "fit/model/fit_model.h"
#include "fit/picture/fit.h"
#include "tree/node.h"

typedef struct trw_file_patch {
    const trw_node *node;
    trw_patch patch;
} trw_file_patch;

struct trw_edit {
    const trw_file *file;
    const trw_entry *entry; // its kind says which part below applies; NULL for a new picture
    const char *origin;     // the user's file
    const void *data;       // for the format's own use, from `write` to `rebuild`

    // A member: its new bytes, unpacked. They may be gigabytes, so splice them and never load them.
    const trw_source *bytes;
    bool may_grow;   // --grow
    bool is_altered; // set this if they will come back otherwise, as with a renewed checksum

    // An asset, as `decode` gives it.
    trw_asset old;

    // A picture: each PNG that changes it, as it was saved. trw_fit_edit makes one picture of them.
    // A new picture (see trw_format.takes_new_pictures) has one PNG, no `old`, and a name: the
    // PNG's path below the file's folder, less ".png". It must be listed under that name
    // afterwards.
    trw_edited_pngs repaints;
    const char *new_name;

    // A model: the old one, with the same objects, skins, materials and mesh numbers, but with the
    // user's primitives in each mesh `m` for which changes[m].what is not 0. A deleted mesh has
    // none. fit/model/fit_model.h says what holds for them.
    trw_model model;
    const trw_mesh_change *changes;

    // The frame's
    const trw_picture *fitted;
    bool is_lossy;
    TRW_LIST(trw_file_patch) patches;
};

struct trw_edits {
    trw_edit *const *items; // at least one, in the order of the entries; new pictures come last
    size_t count;
};

// ---- Pictures ----

// The picture to store: of the old one's kind, with the same number and size of palettes. Whatever
// the user left alone is exactly as in edit->old.picture, so compare the two to keep the bits that
// a PNG cannot carry. NULL on failure, such as a wrong size or two PNGs that conflict.
TRW_MUST_USE const trw_picture *trw_fit_edit(trw_task *task, trw_edit *edit,
                                             trw_picture_rules rules);

// ---- Changing bytes. `node` is file->node or a companion. Each gives whether the task is ok. ----

// Puts bytes, which are copied, over as many old ones. They are units of `unit_bits` bits, such as
// pixels or blocks: 4, or whole bytes. Only units that differ count as changed, so two edits may
// overwrite the same range, and conflict only where they change one unit in two ways.
bool trw_overwrite(trw_task *task, trw_edit *edit, const trw_node *node, uint64_t offset,
                   trw_bytes bytes, unsigned unit_bits);
// The same for a field of 1 to 8 bytes. A value that does not fit it is refused.
bool trw_overwrite_number(trw_task *task, trw_edit *edit, const trw_node *node, uint64_t offset,
                          size_t size, bool big_endian, uint64_t value);

// Puts `content`, of any size, in place of `size` old bytes; what follows moves. A size of 0
// inserts. Make the content with trw_memory_source or trw_join; NULL passes on their failure. If
// the size changes, any other change within the range is a conflict, but for an equal splice.
bool trw_splice(trw_task *task, trw_edit *edit, const trw_node *node, uint64_t offset,
                uint64_t size, const trw_source *content);

// ---- For `rebuild`. A change to a table may be made in the name of any of the edits. ----

// Where old bytes come to lie, after the splices that the edits have made in `node` so far. Splice
// the members or records first, and then overwrite each offset and size with the help of this.
typedef struct trw_shifts trw_shifts;
TRW_MUST_USE const trw_shifts *trw_find_shifts(trw_task *task, const trw_edits *edits,
                                               const trw_node *node);
// Counts each splice that ends at or before `offset`, and so an insertion at that very place too.
uint64_t trw_shifted(const trw_shifts *shifts, uint64_t offset);

#endif
