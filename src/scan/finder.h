// A finder recognises one kind of thing among unknown bytes. It is one descriptor, and one line in
// format/list.c. docs/scanner-internals.md says how to add one.

#ifndef TRW_SCAN_FINDER_H
#define TRW_SCAN_FINDER_H

#include "base/map.h"
#include "scan/request.h"
#include "scan/signature.h"
#include "scan/window.h"
#include "tree/edit.h"

// What `is_promising` may read around a signature. Outside the scanned range there are zeros.
enum { TRW_CONTEXT_BEFORE = 256, TRW_CONTEXT_AFTER = 8448 };
// `seek` gets this many bytes at a time, from the range's start on, with that context around them.
enum { TRW_SLICE_SIZE = 4 << 10 };
// How often `is_promising` is called for a finder that has no signature.
enum { TRW_PROBE_STEP = 256 };
enum { TRW_MAX_FINDERS = 32 }; // of which TRW_MAX_SIGNATURES may have a signature

typedef struct trw_finder trw_finder;

typedef struct trw_find {
    trowel_kind kind;
    uint64_t offset;
    uint64_t size;
    const char *reading; // how it was read, for people: "TIM, 64x64, 16 colours"
    double confidence;   // from 0 to 1
    uint32_t width;      // of a picture
    uint32_t height;
    uint32_t lead;          // bytes before its offset, and after its header, that hold its palette
    uint64_t unpacked_size; // of a compressed stream, whose kind is TROWEL_FILE
    const void *data;       // the finder's own, in the scanner's task
    bool is_withdrawn;      // by a later finder's `end`, which reads the same bytes better

    // Set by the scan
    const trw_finder *finder;
    const trw_source *source;
    size_t entry; // of the file, which shows this find; or TRW_ABSENT
} trw_find;

typedef TRW_LIST(trw_find) trw_finds;

// Packets that are surely no accident, but of which no mesh could be made.
typedef struct trw_unread_layout {
    const char *key;
    uint64_t offset;
} trw_unread_layout;

typedef TRW_LIST(trw_unread_layout) trw_unread_layouts;

// A place where the file says which picture to draw with, such as a value of TEX0.
typedef struct trw_mention {
    uint64_t offset;
    const void *picture; // the `data` of its find
} trw_mention;

typedef struct trw_scan {
    trw_finds finds; // in file order, once the scan has ended
    size_t duplicate_count;
    trw_unread_layouts unread;
    TRW_LIST(trw_range) palettes;   // of finds, but outside their ranges
    TRW_LIST(trw_mention) mentions; // in file order
} trw_scan;

// What a finder's hooks work with.
typedef struct trw_scanner {
    trw_task *task; // lasts as long as the file is open, so allocate in it only for a find
    // The file, for many small reads. It and its task, which is for working memory, end with the
    // scan.
    trw_window *window;
    const trw_scan_request *request; // with its true size
    const trw_node *node;            // the file
    trw_scan *scan;                  // to whose finds the hooks append
    void *state;                     // the finder's own
} trw_scanner;

// Any hook may be NULL. All but `is_promising` and `seek` are called one at a time, in the order
// given here.
struct trw_finder {
    unsigned since_version;  // of the scanner: a scan as an earlier version leaves the finder out
    trw_signature signature; // at any byte offset; it need not be the find's first bytes
    // What it finds depends on the pixels, so an edit is read back as the original was found. Its
    // `decode` reads only find->source and file->node.
    bool judges_pixels;
    bool finds_chains; // the `data` of its finds is a trw_found_meshes

    // A quick look, on any thread, at the bytes around a signature at `at`. It must rule out nearly
    // all chance matches. If the signature is all zeros, it is called at each TRW_PROBE_STEP bytes.
    bool (*is_promising)(const uint8_t *at);
    // In place of both, for a finder that must look at every byte. It gives the count of promising
    // places that it has written, in any order. There is room for twice TRW_SLICE_SIZE.
    size_t (*seek)(const uint8_t *data, size_t size, uint32_t *places);

    // Sets `state`, for a finder that judges several places together.
    void (*begin)(trw_scanner *scanner);
    // Is called for each promising signature, in file order, but not within what an earlier visit
    // found. It appends what lies there, if anything. A failure counts as nothing found.
    void (*visit)(trw_scanner *scanner, uint64_t offset);
    // Appends the finds that the finder has held back.
    void (*end)(trw_scanner *scanner);
    // Is called, once all finders have ended, for each range that no find covers.
    void (*visit_gap)(trw_scanner *scanner, uint64_t start, uint64_t end);

    // Fills in asset->picture or asset->model, from find->source.
    bool (*decode)(trw_task *task, const trw_file *file, const trw_find *find, trw_asset *asset);
    // The bytes of a compressed stream. NULL on failure.
    const trw_source *(*unpack)(trw_task *task, const trw_find *find);
    // As a trw_writer's hook for the find's kind; for a stream, with the edit of its member.
    bool (*write)(trw_task *task, const trw_find *find, trw_edit *edit);
};

#endif
