#include "base/text.h"

#include <stdio.h>
#include <string.h>

#include "base/buffer.h"

enum {
    ESCAPE_SIZE = 3,
    LONGEST_NAME = 200, // leaves room within 255 bytes for suffixes and a temporary name
};

static bool same_start(const char *a, const char *b, size_t length)
{
    for (size_t i = 0; i < length; i++) {
        if (trw_lower(a[i]) != trw_lower(b[i]))
            return false;
    }
    return true;
}

bool trw_same_ignoring_case(const char *a, const char *b)
{
    return same_start(a, b, strlen(a) + 1);
}

const char *trw_find_ignoring_case(const char *text, const char *part)
{
    size_t length = strlen(part);
    for (; !same_start(text, part, length); text++) {
        if (!*text)
            return NULL;
    }
    return text;
}

// Takes one character off the text, and gives a number that sorts as it does.
static uint32_t next_character(const char **text)
{
    uint32_t code = (uint8_t)trw_lower(*(*text)++);
    for (int more = code >= 0xC0 ? 3 : 0; more > 0 && (**text & 0xC0) == 0x80; more--)
        code = code << 8 | (uint8_t) * (*text)++;
    return code;
}

// Takes one character, ? or [set] off the glob.
static bool next_matches(const char **glob, uint32_t code)
{
    const char *at = *glob + 1;
    bool is_negated = **glob == '[' && (*at == '!' || *at == '^');
    at += is_negated;
    const char *end = **glob == '[' && *at ? strchr(at + 1, ']') : NULL;
    if (!end) {
        uint32_t wanted = next_character(glob);
        return wanted == '?' || wanted == code;
    }
    bool is_in_set = false;
    while (at < end) {
        uint32_t first = next_character(&at);
        uint32_t last = first;
        if (*at == '-' && at + 1 < end) {
            at++;
            last = next_character(&at);
        }
        is_in_set |= code >= first && code <= last;
    }
    *glob = end + 1;
    return is_in_set != is_negated;
}

bool trw_glob_matches(const char *glob, const char *text)
{
    // After a miss only the last star need take more, so the time is at most a product of lengths.
    const char *after_star = NULL;
    const char *star_took = NULL;
    while (*text) {
        if (*glob == '*') {
            after_star = ++glob;
            star_took = text;
        } else if (!*glob || !next_matches(&glob, next_character(&text))) {
            if (!after_star)
                return false;
            next_character(&star_took);
            glob = after_star;
            text = star_took;
        }
    }
    return !glob[strspn(glob, "*")];
}

const char *trw_base_name(const char *path)
{
    const char *name = path + strlen(path);
    while (name > path && !trw_is_slash(name[-1]))
        name--;
    return name;
}

const char *trw_extension(const char *name)
{
    const char *dot = strrchr(trw_base_name(name), '.');
    return dot ? dot + 1 : "";
}

static bool is_listed(const char *word, size_t length, const char *list)
{
    while (list && *list) {
        size_t listed = strcspn(list, " ");
        if (listed == length && same_start(word, list, length))
            return true;
        list += listed + (list[listed] == ' ');
    }
    return false;
}

bool trw_is_listed(const char *word, const char *list)
{
    return is_listed(word, strlen(word), list);
}

bool trw_has_extension(const char *name, const char *extensions)
{
    return trw_is_listed(trw_extension(name), extensions);
}

bool trw_has_stem(const char *name, const char *stem)
{
    while (*stem && trw_lower(*name) == trw_lower(*stem))
        name++, stem++;
    return !*stem && *name == '.' && !strchr(name + 1, '.');
}

const char *trw_stem(trw_task *task, const char *name)
{
    const char *dot = strrchr(trw_base_name(name), '.');
    return dot ? trw_format_text(task, "%.*s", (int)(dot - name), name) : name;
}

static bool steers_display(uint32_t code)
{
    bool is_control = code < 0x20 || (code >= 0x7F && code <= 0x9F);
    bool breaks_or_turns = (code >= 0x2028 && code <= 0x202E) || (code >= 0x2066 && code <= 0x2069);
    return is_control || breaks_or_turns;
}

// The bytes in the character at `text`, or 0 if it is not one that may be shown.
static size_t printable_length(const char *text)
{
    static const uint32_t least_code[] = {0, 0, 0x80, 0x800, 0x10000};
    const uint8_t *bytes = (const uint8_t *)text;
    if (bytes[0] < 0x80)
        return !steers_display(bytes[0]);
    if (bytes[0] < 0xC0 || bytes[0] > 0xF4)
        return 0;
    size_t length = bytes[0] < 0xE0 ? 2 : 3 + (size_t)(bytes[0] >= 0xF0);
    uint32_t code = bytes[0] & 0x7FU >> length;
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xC0) != 0x80)
            return 0;
        code = code << 6 | (bytes[i] & 0x3FU);
    }
    bool is_valid = code >= least_code[length] && code <= 0x10FFFF && (code & ~0x7FFU) != 0xD800;
    return is_valid && !steers_display(code) ? length : 0;
}

void trw_copy_printable(char *out, size_t size, const char *text)
{
    size_t used = 0;
    while (*text) {
        size_t length = printable_length(text);
        if (used + (length ? length : ESCAPE_SIZE) >= size)
            break;
        if (length)
            memcpy(out + used, text, length);
        else
            snprintf(out + used, ESCAPE_SIZE + 1, "%%%02X", (uint8_t)*text);
        used += length ? length : ESCAPE_SIZE;
        text += length ? length : 1;
    }
    out[used] = '\0';
}

const char *trw_printable(trw_task *task, const char *text)
{
    const char *rest = text;
    for (size_t length; (length = printable_length(rest)) != 0;)
        rest += length;
    if (!*rest)
        return text;
    size_t size = ESCAPE_SIZE * strlen(text) + 1;
    char *shown = trw_allocate_raw(task, size);
    if (!shown)
        return "";
    trw_copy_printable(shown, size, text);
    return shown;
}

static bool names_a_windows_device(const char *name)
{
    size_t length = strcspn(name, ".");
    while (length > 0 && name[length - 1] == ' ')
        length--;
    if (!strchr("aclnp", trw_lower(*name)))
        return false;
    if (length == 4 && name[3] >= '0' && name[3] <= '9')
        return is_listed(name, 3, "com lpt");
    return is_listed(name, length, "con prn aux nul conin$ conout$");
}

// A quick yes for nearly all names, since a disc has thousands.
static bool is_plainly_safe(const char *name)
{
    size_t length = 0;
    for (char each; (each = trw_lower(name[length])) != '\0'; length++) {
        bool is_word = (each >= 'a' && each <= 'z') || (each >= '0' && each <= '9') || each == '_';
        if (!is_word && each != '.' && each != '-')
            return false;
    }
    return length > 0 && length <= LONGEST_NAME && name[length - 1] != '.' &&
           !names_a_windows_device(name);
}

const char *trw_file_name(trw_task *task, const char *text)
{
    if (is_plainly_safe(text))
        return text;
    char name[LONGEST_NAME + 2] = "_";
    bool needs_prefix = !*text || names_a_windows_device(text);
    trw_copy_printable(name + needs_prefix, LONGEST_NAME + 1, text);
    for (char *at = name; (at = strpbrk(at, "<>:\"/\\|?*")) != NULL;)
        *at = '_';
    // Windows drops dots and spaces at the end. This also disarms "." and "..".
    for (size_t end = strlen(name); end > 0 && strchr(". ", name[end - 1]); end--)
        name[end - 1] = '_';
    return strcmp(name, text) == 0 ? text : trw_format_text(task, "%s", name);
}

// PowerShell takes the curly quotes U+2018 to U+201B as single ones.
static bool is_curly_quote(const char *at)
{
    return strncmp(at, "\xE2\x80", 2) == 0 && (uint8_t)at[2] >= 0x98 && (uint8_t)at[2] <= 0x9B;
}

const char *trw_word_for_shell(trw_task *task, const char *name, trw_shell shell)
{
    const char *quote = shell == TRW_SHELL_CMD ? "\"" : "'";
    trw_buffer word = {.task = task};
    trw_put_format(&word, "%s%s", quote, *name == '-' ? "./" : "");
    for (const char *at = name; *at; at++) {
        if (shell == TRW_SHELL_POSIX && *at == '\'')
            trw_put_text(&word, "'\\'");
        else if (shell == TRW_SHELL_POWERSHELL && (*at == '\'' || is_curly_quote(at)))
            trw_put(&word, at, *at == '\'' ? 1 : 3);
        else if (shell == TRW_SHELL_CMD && *at == '"')
            trw_put_text(&word, "\"");
        // Quotes do not stop cmd from looking for %VARIABLE%, and ^ works only outside them.
        if (shell == TRW_SHELL_CMD && *at == '%')
            trw_put_text(&word, "\"^%\"");
        else
            trw_put(&word, at, 1);
    }
    trw_put_text(&word, quote);
    return trw_buffer_text(&word);
}

const char *trw_shell_word(trw_task *task, const char *name)
{
    return trw_word_for_shell(task, name, trw_user_shell());
}
