// An image and the file that lists its tracks, with one stem: MDF and MDS, or IMG and CCD.

#ifndef TRW_FORMAT_DISC_IMAGE_PAIR_H
#define TRW_FORMAT_DISC_IMAGE_PAIR_H

#include "tree/node.h"

typedef struct trw_image_pair {
    const trw_source *image;
    trw_reader tracks; // empty if that file is not there
} trw_image_pair;

// `file` is either half. The extensions are those of the image and of the other half.
TRW_MUST_USE bool trw_open_image_pair(trw_task *task, const trw_file *file,
                                      const char *image_extension, const char *tracks_extension,
                                      trw_image_pair *pair);

// Makes the file with this extension a part of the image's disc.
void trw_claim_for_image(trw_task *task, const trw_node *image, const char *extension);

#endif
