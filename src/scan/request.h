// What a format tells the scan about its file.

#ifndef TRW_SCAN_REQUEST_H
#define TRW_SCAN_REQUEST_H

#include "base/task.h"

enum { TRW_LATEST_SCANNER = 2 }; // a record that states none was made by version 1

// Edits are packed with the version of the scanner that made their files, so a change to what is
// found, or to how it is read, must ask for the version that brought it.
static inline unsigned trw_scanner_version(const trowel_options *options)
{
    uint64_t asked = options->scanner_version;
    return asked && asked < TRW_LATEST_SCANNER ? (unsigned)asked : TRW_LATEST_SCANNER;
}

// A place where the format knows that something new starts. No mesh runs across it.
typedef struct trw_scan_section {
    uint64_t offset;
    // Up to the next section, the invalid command 0x63 is read as pairs of floats, where its count
    // is that of the batch's other arrays and a valid command follows.
    bool reads_63_as_pairs;
} trw_scan_section;

typedef struct trw_scan_request {
    uint64_t offset;    // of the range to scan; every offset here and in finds is one in the file
    uint64_t size;      // 0 runs to the file's end
    bool is_ram;        // addresses count from the file's start, and duplicates are left out
    bool opens_streams; // the format lists compressed streams as members
    const trw_scan_section *sections; // in file order; they must last as long as the file is open
    size_t section_count;
    unsigned version; // of the scanner, which the scan sets
} trw_scan_request;

// The section that holds an offset, or the whole range if there is none.
typedef struct trw_section_bounds {
    uint64_t start;
    uint64_t end;
    bool reads_63_as_pairs;
} trw_section_bounds;

trw_section_bounds trw_section_at(const trw_scan_request *request, uint64_t offset);

#endif
