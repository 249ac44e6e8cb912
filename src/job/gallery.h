// index.html: all that `convert` has written into a folder, as a page that needs no network. It is
// gallery.html with a line of data for each output.

#ifndef TRW_JOB_GALLERY_H
#define TRW_JOB_GALLERY_H

#include "job/work_folder.h"

// Of the record's outputs, if it has any. A file of that name that is no gallery is left alone.
void trw_write_gallery(trw_task *task, trw_work_folder *work);

#endif
