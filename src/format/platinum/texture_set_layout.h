// Texture sets. A WTB is a directory and then its images; a WTA is the directory alone, and the
// WTP of the same name has the images.

#ifndef TRW_FORMAT_PLATINUM_TEXTURE_SET_LAYOUT_H
#define TRW_FORMAT_PLATINUM_TEXTURE_SET_LAYOUT_H

#include "base/map.h"
#include "format/dds/image.h"
#include "format/platinum/platinum.h"

// From this version on, the directory has a record for each image, which begins with its format.
enum { TRW_WTB_DXGI_VERSION = 3, TRW_WTB_RECORD_SIZE = 20 };

typedef struct trw_texture_row {
    uint32_t offset;
    uint32_t size; // 0 if there is no image
    uint32_t id;
} trw_texture_row;

// The state of an open set. Each row is a member, whose entry's id is the row's number, and a
// picture for each face or slice, whose id is TRW_MAX_IMAGE_PICTURES times that number plus its
// own.
typedef struct trw_wtb {
    const trw_node *directory_node; // NULL for a WTP alone
    trw_reader header;
    uint32_t version;
    uint32_t offsets_at, sizes_at, records_at;
    bool has_ids;
    TRW_LIST(trw_texture_row) rows;

    const trw_node *images_node; // NULL for a WTA alone
    const trw_source *images;
    trw_map entry_of_id;
} trw_wtb;

uint32_t trw_dxgi_format(const trw_image *compressed);
bool trw_has_wtb_magic(const uint8_t *start); // of 4 bytes

// Reads the directory of a WTA or WTB, and finds the file with its images but does not open it.
TRW_MUST_USE bool trw_read_texture_directory(trw_task *task, const trw_node *node,
                                             const trw_source *source, trw_wtb *set);

TRW_MUST_USE bool trw_read_set_image(trw_task *task, const trw_wtb *set, size_t row,
                                     trw_image *image);

#endif
