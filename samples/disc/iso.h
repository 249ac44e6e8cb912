// Writing disc images.

#ifndef SAMPLES_DISC_ISO_H
#define SAMPLES_DISC_ISO_H

#include "samples.h"

// ISO 9660 in sectors of 2048 bytes, with the XA fields of a PlayStation disc.
trw_bytes make_iso(trw_task *task, const char *volume, const sample_list *files);

// The same in raw sectors of Mode 1 or 2. A `step` of 2336 drops the header, and 2448 adds room for
// the subchannel.
trw_bytes make_raw_image(trw_task *task, trw_bytes iso, uint8_t mode, size_t step);

// For one track of Mode 2.
trw_bytes make_cue_sheet(trw_task *task, const char *image_name);

#endif
