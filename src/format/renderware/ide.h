// Grand Theft Auto's IDE files: text that says, among much else, which dictionary each model has.

#ifndef TRW_FORMAT_RENDERWARE_IDE_H
#define TRW_FORMAT_RENDERWARE_IDE_H

#include "base/map.h"
#include "base/source.h"

// All zeros is empty. Names are without extensions, and match in any letter case.
typedef struct trw_rw_ide {
    TRW_LIST(const char *) names;
    trw_map of_model, parents; // to names
} trw_rw_ide;

// Adds a file's lines. The first to name a model holds.
void trw_rw_read_ide(trw_task *task, const trw_source *file, trw_rw_ide *ide);

// Each gives a dictionary's name, or NULL.
const char *trw_rw_dictionary_of(const trw_rw_ide *ide, const char *model);
const char *trw_rw_parent_of(const trw_rw_ide *ide, const char *dictionary);

#endif
