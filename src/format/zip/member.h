// The bytes of a zip's members, tested against their checksums.

#ifndef TRW_FORMAT_ZIP_MEMBER_H
#define TRW_FORMAT_ZIP_MEMBER_H

#include "tree/format.h"

enum { TRW_ZIP_LARGEST_LOADED = 32 << 20 }; // a PlayStation 2's RAM; larger members go in pieces

const trw_source *trw_zip_unpack(trw_task *task, const trw_file *file, const trw_entry *entry);

// Unpacking tests a small member whole, and a large one only once enough of it is read.
bool trw_zip_test_if_large(trw_task *task, const trw_file *file, const trw_entry *entry);

uint32_t trw_zip_crc(trw_task *task, const trw_source *bytes);

#endif
