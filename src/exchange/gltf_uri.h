// The two kinds of URI in a glTF file: data in base64, and a relative path.

#ifndef TRW_EXCHANGE_GLTF_URI_H
#define TRW_EXCHANGE_GLTF_URI_H

#include "base/task.h"

trw_bytes trw_decode_data_uri(trw_task *task, const char *uri);   // empty on failure
const char *trw_decode_uri_path(trw_task *task, const char *uri); // "%20" becomes a space

#endif
