// As much XML as a Tiled map needs: UTF-8, with no namespaces and no entities of its own.

#ifndef TRW_EXCHANGE_XML_H
#define TRW_EXCHANGE_XML_H

#include "base/buffer.h"

typedef struct trw_xml_attribute {
    const char *name;
    const char *value;
} trw_xml_attribute;

typedef struct trw_xml {
    const char *name;
    size_t line;
    TRW_LIST(trw_xml_attribute) attributes;
    const char *text; // of an element with no children; otherwise ""
    struct trw_xml *children;
    struct trw_xml *next;
} trw_xml;

// The root, in the task's memory. NULL on failure, whose message gives the line.
TRW_MUST_USE const trw_xml *trw_xml_parse(trw_task *task, trw_bytes file);

// Both take NULL, and give it for a miss.
const char *trw_xml_get(const trw_xml *element, const char *attribute);
const trw_xml *trw_xml_child(const trw_xml *element, const char *name);

// Puts ` name="value"`. The value must be printable.
void trw_put_xml_attribute(trw_buffer *xml, const char *name, const char *value);

#endif
