// A streaming JSON writer. `key` is NULL inside an array and at the top.

#ifndef TRW_BASE_JSON_H
#define TRW_BASE_JSON_H

#include "base/buffer.h"

void trw_json_open_object(trw_buffer *json, const char *key);
void trw_json_close_object(trw_buffer *json);
void trw_json_open_array(trw_buffer *json, const char *key);
void trw_json_close_array(trw_buffer *json);

void trw_json_text(trw_buffer *json, const char *key, const char *text); // NULL writes null
void trw_json_integer(trw_buffer *json, const char *key, uint64_t value);
void trw_json_float(trw_buffer *json, const char *key, float value); // null unless finite
void trw_json_floats(trw_buffer *json, const char *key, const float *values, size_t count);
void trw_json_bool(trw_buffer *json, const char *key, bool value);
void trw_json_raw(trw_buffer *json, const char *key, const char *value); // already JSON

// Starts the next item of an array or object on a line of its own, for files that people read.
void trw_json_new_line(trw_buffer *json, size_t indent);

#endif
