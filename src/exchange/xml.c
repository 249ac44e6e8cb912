#include "exchange/xml.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_DEPTH = 32, MAX_ATTRIBUTES = 32 };

#define SPACE " \t\r\n"

static const struct {
    char letter;
    const char *entity;
} entities[] = {{'&', "&amp;"}, {'<', "&lt;"}, {'>', "&gt;"}, {'"', "&quot;"}, {'\'', "&apos;"}};

typedef struct parser {
    trw_task *task;
    const char *at;
    size_t line;
} parser;

#define complain(in, format, ...)                                                                  \
    trw_fail((in)->task, TROWEL_BROKEN, "line %zu: " format, (in)->line, __VA_ARGS__)

static void advance(parser *in, size_t count)
{
    for (; count > 0; count--)
        in->line += *in->at++ == '\n';
}

static bool take(parser *in, const char *text)
{
    bool is_next = strncmp(in->at, text, strlen(text)) == 0;
    advance(in, is_next ? strlen(text) : 0);
    return is_next;
}

static void skip_space(parser *in)
{
    advance(in, strspn(in->at, SPACE));
}

static bool skip_past(parser *in, const char *end)
{
    const char *found = strstr(in->at, end);
    if (found)
        advance(in, (size_t)(found - in->at) + strlen(end));
    return found || complain(in, "%s is missing", end);
}

// A comment, a declaration or a document type.
static bool skip_remark(parser *in)
{
    return take(in, "<!--") ? skip_past(in, "-->")
           : take(in, "<?") ? skip_past(in, "?>")
                            : take(in, "<!DOCTYPE") && skip_past(in, ">");
}

static const char *take_name(parser *in)
{
    size_t length = strcspn(in->at, SPACE "<>/=\"'&");
    if (length == 0)
        (void)complain(in, "%s", *in->at ? "a name is missing" : "the file is cut short");
    in->at += length;
    return trw_copy_text(in->task, in->at - length, length);
}

// Nothing that Trowel reads from a map is outside ASCII, so any other character may stand for all.
static char take_reference(parser *in)
{
    for (size_t i = 0; i < TRW_COUNT(entities); i++) {
        if (take(in, entities[i].entity))
            return entities[i].letter;
    }
    unsigned long code = 0;
    if (take(in, "&#")) {
        int base = take(in, "x") ? 16 : 10;
        code = strtoul(in->at, NULL, base);
        in->at += strspn(in->at, "0123456789abcdefABCDEF");
    }
    if (code == 0 || !take(in, ";"))
        (void)complain(in, "%s", "write & as &amp;");
    return (char)(code < 127 ? code : 127);
}

static const char *take_text(parser *in, char end)
{
    size_t length = strcspn(in->at, (const char[]){end, '<', '\0'});
    char *text = trw_allocate_raw(in->task, length + 1);
    size_t size = 0;
    for (const char *stop = in->at + length; in->at < stop && trw_ok(in->task);) {
        if (*in->at == '&') {
            text[size++] = take_reference(in);
        } else {
            text[size++] = *in->at;
            advance(in, 1);
        }
    }
    if (!trw_ok(in->task))
        return "";
    text[size] = '\0';
    return text;
}

static bool take_attribute(parser *in, trw_xml *element)
{
    const char *name = take_name(in);
    skip_space(in);
    bool has_value = take(in, "=");
    skip_space(in);
    const char *quote = *in->at == '\'' ? "'" : "\"";
    const char *value = has_value && take(in, quote) ? take_text(in, *quote) : NULL;
    if (!value || !take(in, quote))
        return complain(in, "%.40s needs a value in straight quotes, as in x=\"12\"", name);
    if (trw_xml_get(element, name))
        return complain(in, "%.40s is given twice", name);
    if (element->attributes.count == MAX_ATTRIBUTES)
        return complain(in, "there are more than %d attributes", MAX_ATTRIBUTES);
    return trw_append(in->task, &element->attributes, (trw_xml_attribute){name, value});
}

static trw_xml *take_element(parser *in, unsigned depth);

static bool take_content(parser *in, trw_xml *element, unsigned depth)
{
    const char *text = take_text(in, '<');
    for (trw_xml **last = &element->children; trw_ok(in->task) && *in->at && !take(in, "</");) {
        if (!skip_remark(in) && (*last = take_element(in, depth + 1)) != NULL)
            last = &(*last)->next;
        advance(in, strcspn(in->at, "<"));
    }
    element->text = element->children ? "" : text;
    bool is_closed = take(in, element->name);
    skip_space(in);
    return (is_closed && take(in, ">")) ||
           complain(in, "the <%.40s> of line %zu is not closed", element->name, element->line);
}

static trw_xml *take_element(parser *in, unsigned depth)
{
    if (depth == MAX_DEPTH || !take(in, "<"))
        (void)complain(in, "%s", depth ? "elements nest too deeply" : "this is not XML");
    trw_xml element = {take_name(in), in->line, .text = ""};
    for (skip_space(in); trw_ok(in->task) && !take(in, "/>"); skip_space(in)) {
        if (take(in, ">")) {
            take_content(in, &element, depth);
            break;
        }
        take_attribute(in, &element);
    }
    return trw_copy(in->task, &element, sizeof element);
}

static void skip_remarks(parser *in)
{
    do
        skip_space(in);
    while (skip_remark(in));
}

const trw_xml *trw_xml_parse(trw_task *task, trw_bytes file)
{
    if (file.size == 0 || memchr(file.data, 0, file.size)) {
        trw_set_failure(task, TROWEL_BROKEN,
                        "it is empty, or is not text in UTF-8; save it as that");
        return NULL;
    }
    parser in = {task, trw_copy_text(task, (const char *)file.data, file.size), 1};
    take(&in, "\xEF\xBB\xBF");
    skip_remarks(&in);
    const trw_xml *root = take_element(&in, 0);
    skip_remarks(&in);
    if (root && *in.at)
        (void)complain(&in, "there is more after </%.40s>", root->name);
    return trw_ok(task) ? root : NULL;
}

const char *trw_xml_get(const trw_xml *element, const char *attribute)
{
    for (size_t i = 0; element && i < element->attributes.count; i++) {
        if (strcmp(element->attributes.items[i].name, attribute) == 0)
            return element->attributes.items[i].value;
    }
    return NULL;
}

const trw_xml *trw_xml_child(const trw_xml *element, const char *name)
{
    const trw_xml *child = element ? element->children : NULL;
    while (child && strcmp(child->name, name) != 0)
        child = child->next;
    return child;
}

void trw_put_xml_attribute(trw_buffer *xml, const char *name, const char *value)
{
    trw_put_u8(xml, ' ');
    trw_put_text(xml, name);
    trw_put_text(xml, "=\"");
    while (*value) {
        size_t plain = strcspn(value, "&<>\"");
        trw_put(xml, value, plain);
        value += plain;
        for (size_t i = 0; *value && i < TRW_COUNT(entities); i++)
            trw_put_text(xml, *value == entities[i].letter ? entities[i].entity : "");
        value += *value != '\0';
    }
    trw_put_u8(xml, '"');
}
