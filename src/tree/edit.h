// Putting edits back: all that a format's writer needs. format/ps1/tim_write.c is the example.
//
// The frame finds the edits and calls the hooks of trw_writer, from the innermost file outwards.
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
// names of the asset and of the user's file. What it allocates may be handed to trw_splice.
// Hooks of different files run at the same time.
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

typedef struct trw_made_member {
    const trw_node *container;
    const char *name;
    const trw_source *bytes;
} trw_made_member;

typedef enum trw_edit_kind {
    TRW_EDIT_MEMBER,
    TRW_EDIT_PICTURE,
    TRW_EDIT_NEW_PICTURE,
    TRW_EDIT_MODEL,
    TRW_EDIT_TMX,
    TRW_EDIT_REFRESH,
} trw_edit_kind;

typedef struct trw_member_edit {
    const trw_source *bytes; // unpacked; they may be gigabytes, so splice them and never load them
    bool is_altered;         // set this if they will come back otherwise, as with a new checksum
} trw_member_edit;

struct trw_edit {
    trw_edit_kind kind;
    const trw_file *file;
    const trw_entry *entry; // NULL for a new picture and a refresh
    const char *origin;     // the user's file
    unsigned flags;         // of trowel_pack, such as TROWEL_GROW
    union {
        trw_member_edit member;
        trw_picture_edit picture; // a new one too
        trw_model_edit model;
        trw_bytes tmx;
    };

    // For the format's own use in `rebuild`. An asset's memory is freed as soon as its hook
    // returns, unless that sets this; without it, `rebuild` may not look into the union.
    const void *data;

    const char *note; // a hook may add this to the list of changes

    // The frame's
    TRW_LIST(trw_file_patch) patches;
    TRW_LIST(trw_made_member) made_members; // see trw_add_new_member
    struct trw_scratch *scratch;            // or NULL
};

struct trw_edits {
    trw_edit *const *items; // at least one, in the order of the entries; new pictures come last
    size_t count;
};

// One file of a plain disc image: a cue sheet, a bin or an ISO.
typedef struct trw_plain_file {
    const char *name;
    const trw_source *old; // as the usual tool would unpack it, which is what a patch applies to
    const trw_source *changed; // NULL if it is the same
} trw_plain_file;

typedef TRW_LIST(trw_plain_file) trw_plain_files;

typedef struct trw_relisting trw_relisting; // in relist.h

// Any hook may be NULL. An edit that has none is refused.
struct trw_writer {
    // For each edited asset of a file.
    bool (*picture)(trw_task *task, const trw_file *file, trw_edit *edit);
    bool (*model)(trw_task *task, const trw_file *file, trw_edit *edit);
    unsigned stores; // the kinds of change that `model` takes; the frame refuses the rest
    trw_is_placed_hook *is_placed; // with TRW_PLACEMENT_CHANGE

    // Makes the file agree with its Tiled map, and says in edit->note what that changes. The frame
    // also calls it to learn whether they differ, before and after: they do if it makes a patch.
    bool (*tmx)(trw_task *task, const trw_file *file, trw_edit *edit);

    // Adds the pictures elsewhere that the game takes for the same as `entry`, and that therefore
    // get its edits too. The frame leaves out those whose pixels differ.
    bool (*find_copies)(trw_task *task, const trw_file *file, const trw_entry *entry,
                        trw_node_list *copies);

    // For a file of this format that the user replaces whole. It may refuse, or put other bytes in
    // edit->member.bytes and say why in edit->note.
    bool (*admit)(trw_task *task, const trw_file *old, trw_edit *edit);

    // For a PNG in the file's folder that matches no asset. The file must list it afterwards.
    bool (*new_picture)(trw_task *task, const trw_file *file, trw_edit *edit);

    // Then once, with all the file's edits: those assets, and its changed members.
    bool (*rebuild)(trw_task *task, const trw_file *file, const trw_edits *edits);

    // For tables that several writers may disturb, as when a companion's changes this file too. If
    // any part changes size, this gets all the file's patches, sorted and merged, whoever made
    // them, and gives those to apply in their place.
    bool (*update_tables)(trw_task *task, const trw_file *file, const trw_patches *given,
                          trw_patches *applied);

    // Adds and removes members, in the file as it is after `rebuild`.
    bool (*relist)(trw_task *task, const trw_file *file, trw_edit *edit,
                   const trw_relisting *change);

    // For a disc image that is compressed or wrapped: the plain files that it stands for, which
    // are then the mod. This takes the place of `rebuild` for a patch, and where there is none.
    bool (*plain_files)(trw_task *task, const trw_file *file, const trw_edits *edits,
                        trw_plain_files *files);
    // People keep games in it, and no game reads it. So for a patch, and where there is no
    // `rebuild`, the members that change are the mod, each with its companions.
    bool is_only_storage;

    // Last, for what is drawn from other data, such as a thumbnail: in a file with an edited asset,
    // and in all files of the format that a changed file `refreshes`. Here edit->file and its
    // neighbours hold the edits already, and offsets count in those new bytes.
    bool (*refresh)(trw_task *task, const trw_file *before, trw_edit *edit);
    const trw_format *refreshes;
};

// The hook for an edit of an asset, or NULL.
typedef bool trw_asset_hook(trw_task *task, const trw_file *file, trw_edit *edit);
trw_asset_hook *trw_hook_for(const trw_edit *edit);

// Whether --ignore names this kind of change, such as "animations".
bool trw_is_ignored(const trw_task *task, const char *kind);

// ---- Pictures ----

// The picture to store: of the old one's kind, with the same number and size of palettes. Whatever
// the user left alone is exactly as in edit->picture.old, so compare the two to keep the bits that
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

// A copy of `content` that lasts until the mod is written, in a temporary file and not in memory.
// A `rebuild` that makes bytes for each of many members, as by compressing them, makes each in a
// task of its own and keeps it with this. NULL on failure.
TRW_MUST_USE const trw_source *trw_keep_bytes(trw_task *task, const trw_edit *edit,
                                              const trw_source *content);

// ---- For `rebuild`. A change to a table may be made in the name of any of the edits. ----

// Where old bytes come to lie, after the splices that the edits have made in `node` so far. Splice
// the members or records first, and then overwrite each offset and size with the help of this.
typedef struct trw_shifts trw_shifts;
TRW_MUST_USE const trw_shifts *trw_find_shifts(trw_task *task, const trw_edits *edits,
                                               const trw_node *node);
// Counts each splice that ends at or before `offset`, and so an insertion at that very place too.
uint64_t trw_shifted(const trw_shifts *shifts, uint64_t offset);

#endif
