// The hooks that every kind of disc image shares.

#ifndef TRW_FORMAT_DISC_DISC_H
#define TRW_FORMAT_DISC_DISC_H

#include "format/disc/iso9660.h"

void trw_disc_describe(trw_task *task, const trw_file *file, trw_facts *facts);
void trw_disc_check(trw_task *task, const trw_file *file);

#endif
