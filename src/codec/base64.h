// Bytes as text, for the data that glTF and Tiled maps embed.

#ifndef TRW_CODEC_BASE64_H
#define TRW_CODEC_BASE64_H

#include "base/buffer.h"

void trw_put_base64(trw_buffer *text, trw_bytes bytes);
// White space is skipped. Empty on failure, whose message starts with `what`.
trw_bytes trw_decode_base64(trw_task *task, const char *text, const char *what);

#endif
