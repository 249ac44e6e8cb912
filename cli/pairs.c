// Options that take two numbers, such as 128x64.

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "command.h"

// Takes a whole number within the bounds off the text, with any spaces around it.
static bool take_number(const char **text, long long least, long long most, int32_t *number)
{
    const char *digits = *text + strspn(*text, " +-");
    char *end;
    errno = 0;
    long long value =
        strtoll(*text, &end, digits[0] == '0' && trw_lower(digits[1]) == 'x' ? 16 : 10);
    if (end == *text || errno || value < least || value > most)
        return false;
    *number = (int32_t)value;
    *text = end + strspn(end, " ");
    return true;
}

bool take_pair(const char **text, char joint, long long least, long long most, int32_t pair[2])
{
    return take_number(text, least, most, &pair[0]) && trw_lower(*(*text)++) == joint &&
           take_number(text, least, most, &pair[1]);
}

void option_pair(invocation *call, const char *name, char joint, long long least, const char *form,
                 int32_t pair[2])
{
    const char *text = option_text(call, name);
    const char *rest = text;
    if (text && (!take_pair(&rest, joint, least, INT32_MAX, pair) || *rest))
        trw_set_failure(&call->task, TROWEL_BAD_REQUEST, "--%s takes %s, not \"%s\"", name, form,
                        text);
}

void option_size(invocation *call, int32_t size[2])
{
    option_pair(call, "size", 'x', 1, "a width and a height, such as 128x64", size);
}
