// A format is one descriptor, and one line in format/list.c.
//
// It reads through byte sources and readers, finds other files through node.h, and knows nothing
// of threads or the operating system. It gives one of three answers to a file that it cannot read:
// not mine (from `probe`), TROWEL_BROKEN or TROWEL_UNSUPPORTED.

#ifndef TRW_TREE_FORMAT_H
#define TRW_TREE_FORMAT_H

#include "asset/asset.h"
#include "base/reader.h"

typedef struct trw_format trw_format;
typedef struct trw_writer trw_writer; // edit.h has these three
typedef struct trw_edit trw_edit;
typedef struct trw_edits trw_edits;

// A folder, file or asset in the tree. Nodes last as long as the session.
typedef struct trw_node trw_node;

typedef enum trw_evidence {
    TRW_EVIDENCE_NOTES_ONLY,
    TRW_EVIDENCE_OTHER_TOOLS,
    TRW_EVIDENCE_GAME_FILES,
} trw_evidence;

typedef enum trw_role {
    TRW_PARSED,
    TRW_SCANNED,    // `open` reads every byte, so listings wait until they are asked
    TRW_PART,       // it gives nothing by itself, and that is no failure
    TRW_NAMED_ONLY, // `open` always fails, saying what this is and what to do
} trw_role;

// The highest wins. A tie goes to the format whose extension the file has, then to the list's
// order.
typedef enum trw_confidence {
    TRW_NOT_MINE,
    TRW_POSSIBLE,  // only the size or the name speaks for it
    TRW_LIKELY,    // no signature, but the structure adds up
    TRW_CERTAIN,   // a signature
    TRW_COMPANION, // the file beside it says so, whatever this one looks like
} trw_confidence;

enum {
    TRW_HEAD_SIZE = 2048,
    // Ordinary nesting and compression make a file's members add up to a few times its size.
    TRW_MAX_UNPACK_RATIO = 16,
};

// Refuses a bomb: what goes past that ratio must be within the limit on unpacked bytes.
TRW_MUST_USE bool trw_may_unpack_to(trw_task *task, uint64_t stored_size, uint64_t unpacked_size);

// A file to recognise. Every format is asked about every file, so look at `head` and `name` before
// reading anything. A failure left in the task counts as "not mine".
typedef struct trw_candidate {
    const trw_node *node;
    const char *name;
    const trw_source *source;
    trw_reader head;  // the first TRW_HEAD_SIZE bytes, or fewer; each probe gets its own copy
    bool is_an_input; // the user named this very file
} trw_candidate;

bool trw_head_has(const trw_candidate *file, size_t offset, const char *magic, size_t size);

// A member or an asset, as `open` lists it.
typedef struct trw_entry {
    const char *name; // untrusted; slashes of either kind make folders
    trowel_kind kind;
    uint64_t id;      // for the format's own use
    const void *data; // likewise
    // A member's, where the container knows; otherwise it is recognised. An asset's, if the hooks
    // of another format than the file's decode and write it.
    const trw_format *format;

    // Members
    const trw_source *source; // where it lies: the file, or a companion
    uint64_t offset;
    uint64_t size;          // as stored
    bool is_packed;         // its bytes come from the format's `unpack`
    uint64_t unpacked_size; // if packed

    // If an earlier release named or extracted the member otherwise. Its folders of edits still
    // pack.
    const char *former_name;
    trw_range former_bytes;

    // Pictures, where listing tells
    uint32_t width;
    uint32_t height;
    bool has_tmx; // it shows a level, whose Tiled map lies beside its PNG

    const trw_node *node; // set by the tree, after `open`
} trw_entry;

// An open file. It does not change after `open`, and may then be used on several threads.
typedef struct trw_file {
    const trw_node *node;
    const char *name;
    const trw_format *format;
    const trw_source *source;
    const trw_task *opening; // holds the warnings that `open` gave
    TRW_LIST(trw_entry) entries;
    const void *state;           // the format's own, in the memory of `open`'s task
    const struct trw_scan *scan; // if `open` scanned it
} trw_file;

// Whose `decode` and writer serve an asset. A new picture has no entry.
static inline const trw_format *trw_asset_format(const trw_file *file, const trw_entry *asset)
{
    return asset && asset->format ? asset->format : file->format;
}

// These give the new entry, valid until the next is added, or NULL. Names are not copied. They may
// repeat, and a member may lie outside the file: that fails only when it is read.
trw_entry *trw_add_member(trw_task *task, trw_file *file, const char *name, uint64_t offset,
                          uint64_t size);
trw_entry *trw_add_picture(trw_task *task, trw_file *file, const char *name, uint32_t width,
                           uint32_t height);
trw_entry *trw_add_model(trw_task *task, trw_file *file, const char *name);

// A line of `trowel info`. Names may repeat.
typedef struct trw_fact {
    const char *name;
    const char *value;
} trw_fact;

typedef TRW_LIST(trw_fact) trw_facts;

void trw_add_fact(trw_task *task, trw_facts *facts, const char *name, const char *format, ...)
    TRW_PRINTF(4, 5);

struct trw_format {
    const char *name; // for --as and listings; never changes once released
    const char *title;
    const char *game;
    const char *extensions; // "dat dtt": they only break a tie
    trw_evidence evidence;
    const char *caveat; // which variants were not tested on a real file

    trw_role role;
    bool is_always_folder; // even with a single asset
    bool stays_open;       // models draw on it, so it is kept, and its PNGs are made once
    // Earlier versions of the scanner were given its files, and their work still packs that way.
    unsigned since_version;

    // May be NULL for a format that only a container or --as can give to a file.
    trw_confidence (*probe)(trw_task *task, trw_candidate *file);

    // Lists members, assets or both, as cheaply as it can. `convert` takes a file's assets if it
    // has any, and its members otherwise. The task lasts as long as the file is open.
    bool (*open)(trw_task *task, trw_file *file);

    // The bytes of a packed member, in `task`. NULL on failure.
    const trw_source *(*unpack)(trw_task *task, const trw_file *file, const trw_entry *member);

    // Fills in asset->picture or asset->model, in `task`.
    bool (*decode)(trw_task *task, const trw_file *file, const trw_entry *entry, trw_asset *asset);

    // The Tiled map of the picture that has one, in `task`. May be NULL.
    bool (*make_tmx)(trw_task *task, const trw_file *file, trw_bytes *tmx);

    // Facts for `info`, beyond the size and the counts that every file gets. May be NULL.
    void (*describe)(trw_task *task, const trw_file *file, trw_facts *facts);

    // For `trowel check`: the format's own tests, such as checksums. May be NULL.
    void (*check)(trw_task *task, const trw_file *file);

    // A pair is one container, whichever half is opened; in a folder it is walked once. This is
    // called for each file with one of `claim_extensions`, and calls trw_claim for its other
    // halves.
    const char *claim_extensions;
    void (*claim)(trw_task *task, const trw_node *owner);

    const trw_writer *writer; // NULL if no edit can go back
};

#endif
