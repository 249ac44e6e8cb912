// The routes that make a mod. The page keeps the edits and sends them along, and nothing is
// written.

#ifndef VIEWER_API_MOD_H
#define VIEWER_API_MOD_H

#include "api/request.h"

void serve_draft(const request *asked);
void serve_build(const request *asked);
void serve_work(const request *asked);
void serve_unzip(const request *asked);

// For `export` with a draft's id.
void export_from_draft(const request *asked, const char *id, uint32_t palette,
                       const trowel_listener *listener);

#endif
