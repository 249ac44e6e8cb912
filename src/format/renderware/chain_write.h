// RenderWare on the PlayStation 2: a new DMA chain, laid out as San Andreas lays out its own.

#ifndef TRW_FORMAT_RENDERWARE_CHAIN_WRITE_H
#define TRW_FORMAT_RENDERWARE_CHAIN_WRITE_H

#include "format/renderware/strip.h"
#include "format/renderware/vertex.h"

// Puts a piece's size, flag and chain. It has the arrays of `pattern`, a piece of `owner`, and
// draws the vertices in this order.
void trw_rw_put_chain(trw_buffer *to, const trw_rw_geometry *owner, const trw_rw_piece *pattern,
                      const trw_rw_vertex *vertices, trw_rw_indices order);

#endif
