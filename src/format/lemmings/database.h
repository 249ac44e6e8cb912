// lemmings_level_object_database.c, where the releases of 2006 kept their textures: arrays, and a
// table of { width, height, array } for each depth.

#ifndef TRW_FORMAT_LEMMINGS_DATABASE_H
#define TRW_FORMAT_LEMMINGS_DATABASE_H

#include "format/arrays/arrays.h"
#include "format/lemmings/texture.h"

enum { TRW_TABLE_OF_16, TRW_TABLE_OF_256, TRW_TABLE_COUNT };

static inline const char *trw_table_name(size_t table)
{
    return table == TRW_TABLE_OF_16 ? "lemmings_level_object_database_16s"
                                    : "lemmings_level_object_database_256s";
}

typedef struct trw_database_entry {
    const trw_source_array *array;
    trw_texels texels; // with no data
    trw_span width_span, height_span;
} trw_database_entry;

typedef struct trw_database_table {
    const trw_source_array *array; // NULL if the file lacks it
    size_t count;
    size_t needs_comma_at; // the end of a last entry that has none, or 0
    size_t end;            // of whatever comes last before the closing brace
    bool is_damaged;       // so that its entries cannot be counted
} trw_database_table;

// The state of an open file.
typedef struct trw_database {
    trw_array_file text;
    trw_database_table tables[TRW_TABLE_COUNT];
} trw_database;

// ---- database_write.c ----

bool trw_write_database(trw_task *task, const trw_file *file, trw_edit *edit);
bool trw_add_to_database(trw_task *task, const trw_file *file, trw_edit *edit);
bool trw_rebuild_database(trw_task *task, const trw_file *file, const trw_edits *edits);

#endif
