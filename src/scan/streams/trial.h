// Which kinds of stream could start at a place, by its first few thousand bytes.

#ifndef TRW_SCAN_STREAMS_TRIAL_H
#define TRW_SCAN_STREAMS_TRIAL_H

#include "scan/streams/stream.h"

enum { TRW_TRIAL_SIZE = 4096 };

// Gives true to hear of no more.
typedef bool trw_kind_listener(void *context, const trw_stream_kind *kind);

// Each gives whether the listener did. It may read TRW_SIZES_BEFORE bytes before `at`, and
// TRW_TRIAL_SIZE from there on. The usual kinds come first.
bool trw_try_signed_kinds(const uint8_t *at, trw_kind_listener *listener, void *context);
bool trw_try_bare_kinds(const uint8_t *at, trw_kind_listener *listener, void *context);
// The rare layouts take most of the time.
bool trw_try_lzss(const uint8_t *at, bool tries_rare_layouts, trw_kind_listener *listener,
                  void *context);

#endif
