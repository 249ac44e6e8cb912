// A finder recognises one kind of thing among unknown bytes. It is one descriptor, and one line in
// format/list.c.
//
// A place must pass three tests, each rarer and dearer than the one before: the signature, which
// vector code seeks for all finders in one pass; `is_promising`, on any thread; and `examine`.

#ifndef TRW_SCAN_FINDER_H
#define TRW_SCAN_FINDER_H

#include "base/map.h"
#include "scan/signature.h"
#include "tree/edit.h"

// What `is_promising` may read around a signature. Outside the scanned range there are zeros.
enum { TRW_CONTEXT_BEFORE = 256, TRW_CONTEXT_AFTER = 8448 };

typedef struct trw_finder trw_finder;

typedef struct trw_find {
    trowel_kind kind;
    uint64_t offset;
    uint64_t size;
    const char *reading; // how it was read, for people: "TIM, 64x64, 16 colours"
    double confidence;   // from 0 to 1
    uint32_t width;      // of a picture
    uint32_t height;
    const void *data; // the finder's own, in the memory of `examine`'s task

    // Set by the scan
    const trw_finder *finder;
    const trw_source *source;
    size_t entry; // of the file, which shows this find; or TRW_ABSENT
} trw_find;

typedef TRW_LIST(trw_find) trw_finds;

struct trw_finder {
    trw_signature signature; // at any byte offset; it need not be the find's first bytes

    // A look at the bytes around a signature at `at`, which rules out nearly all chance matches.
    bool (*is_promising)(const uint8_t *at);

    // Appends what lies around the signature at `offset`, if anything: one find, or several. It is
    // called in file order, and not within a picture already found. A failure left in the task
    // counts as nothing found. The task lasts as long as the file is open, so allocate in it only
    // for a find. Small reads near `offset` cost little; `source` is not to be kept.
    void (*examine)(trw_task *task, const trw_source *source, uint64_t offset, trw_finds *finds);

    // Fills in asset->picture or asset->model, from find->source.
    bool (*decode)(trw_task *task, const trw_file *file, const trw_find *find, trw_asset *asset);
    // As a trw_writer's hook for the find's kind.
    bool (*write)(trw_task *task, const trw_find *find, trw_edit *edit);
};

#endif
