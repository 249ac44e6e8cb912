// The bundled page. bundle/served.js writes the list.

#ifndef VIEWER_PAGE_FILES_H
#define VIEWER_PAGE_FILES_H

#include <stddef.h>

typedef struct page_file {
    const char *name;
    const char *type;
    size_t size;
    const char *data;
} page_file;

extern const page_file page_files[]; // ends with a NULL name

#endif
