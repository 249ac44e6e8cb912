#include "format/arrays/tokens.h"

#include <string.h>

#include "base/text.h"

enum { LONGEST_KEYWORD = 47, LONGEST_QUOTE = 40, NO_DIGIT = 16 };

// 0 past the end.
static char letter_at(trw_bytes text, size_t at)
{
    return (char)(at < text.size ? text.data[at] : 0);
}

static bool has_at(trw_bytes text, size_t at, const char *letters)
{
    size_t size = strlen(letters);
    return trw_fits(at, size, text.size) && memcmp(text.data + at, letters, size) == 0;
}

static bool is_digit(char letter)
{
    return letter >= '0' && letter <= '9';
}

static bool is_in_word(char letter)
{
    return is_digit(letter) || (trw_lower(letter) >= 'a' && trw_lower(letter) <= 'z') ||
           letter == '_' || letter == '.' || letter == '$';
}

static bool is_line_end(trw_bytes text, size_t at)
{
    return at >= text.size || text.data[at] == '\n' || text.data[at] == '\r';
}

// Byte order marks and the no-break spaces of a web page count as space too.
static size_t end_of_space(trw_bytes text, size_t at)
{
    for (;;) {
        if (at < text.size && text.data[at] <= ' ')
            at++;
        else if (has_at(text, at, "\xEF\xBB\xBF"))
            at += 3;
        else if (has_at(text, at, "\xC2\xA0"))
            at += 2;
        else
            return at;
    }
}

static size_t end_of_word(trw_bytes text, size_t at)
{
    while (is_in_word(letter_at(text, at)))
        at++;
    return at;
}

static size_t end_of_line(trw_bytes text, size_t at)
{
    while (!is_line_end(text, at))
        at++;
    return at;
}

static size_t end_of_comment(trw_bytes text, size_t at)
{
    while (at < text.size && !has_at(text, at, "*/"))
        at++;
    return TRW_MIN(at + 2, text.size);
}

static size_t end_of_string(trw_bytes text, size_t at)
{
    uint8_t quote = text.data[at++];
    for (; !is_line_end(text, at) && text.data[at] != quote; at++)
        at += text.data[at] == '\\' && !is_line_end(text, at + 1);
    return at + !is_line_end(text, at);
}

// The word that follows `at` on its line.
static size_t next_word(trw_bytes text, size_t at)
{
    while (letter_at(text, at) == ' ' || letter_at(text, at) == '\t')
        at++;
    return at;
}

static size_t end_of_hidden_lines(trw_bytes text, size_t at)
{
    for (size_t depth = 1; depth > 0 && at < text.size;) {
        at = end_of_space(text, end_of_line(text, at));
        if (letter_at(text, at) != '#')
            continue;
        size_t name = next_word(text, at + 1);
        if (has_at(text, name, "if"))
            depth++;
        else if (has_at(text, name, "endif") || (depth == 1 && has_at(text, name, "else")))
            depth--;
    }
    return end_of_line(text, at);
}

// Gives the end of a line for the preprocessor, which is a comment unless it starts a condition.
static size_t read_directive(trw_bytes text, size_t at, trw_token_kind *kind)
{
    size_t name = next_word(text, at + 1);
    size_t argument = next_word(text, end_of_word(text, name));
    bool is_condition = has_at(text, name, "if");
    bool hides = is_condition && letter_at(text, argument) == '0' &&
                 end_of_word(text, argument) == argument + 1;
    *kind = is_condition && !hides ? TRW_TOKEN_CONDITION : TRW_TOKEN_COMMENT;
    return hides ? end_of_hidden_lines(text, at) : end_of_line(text, at);
}

// Gives the end of the token that starts at `at`.
static size_t read_token(trw_bytes text, size_t at, trw_token_kind *kind)
{
    char first = letter_at(text, at);
    if (is_in_word(first)) {
        *kind = is_digit(first) ? TRW_TOKEN_NUMBER : TRW_TOKEN_WORD;
        return end_of_word(text, at);
    }
    if (first == '#')
        return read_directive(text, at, kind);
    *kind = TRW_TOKEN_COMMENT;
    if (first == '@' || has_at(text, at, "//"))
        return end_of_line(text, at);
    if (has_at(text, at, "/*"))
        return end_of_comment(text, at + 2);
    *kind = TRW_TOKEN_STRING;
    if (first == '"' || first == '\'')
        return end_of_string(text, at);
    *kind = at < text.size ? TRW_TOKEN_MARK : TRW_TOKEN_END;
    return TRW_MIN(at + 1, text.size);
}

void trw_next_token(trw_token *token)
{
    trw_bytes text = token->text;
    size_t start = end_of_space(text, token->span.end);
    size_t from = token->kind == TRW_TOKEN_COMMENT ? token->span.start : token->span.end;
    for (size_t at = from; at < start; at++)
        token->lines_before += is_line_end(text, at) && !has_at(text, at, "\r\n");
    token->previous_end = token->span.end;
    token->span = (trw_span){start, read_token(text, start, &token->kind)};
}

void trw_next_code(trw_token *token)
{
    do
        trw_next_token(token);
    while (token->kind == TRW_TOKEN_COMMENT);
}

trw_token trw_inside_comment(const trw_token *comment)
{
    trw_token token = {{comment->text.data, comment->span.end},
                       .span.end = comment->span.start + 1};
    trw_next_token(&token);
    return token;
}

bool trw_is_word(const trw_token *token, const char *words)
{
    size_t size = token->span.end - token->span.start;
    if (token->kind != TRW_TOKEN_WORD || size > LONGEST_KEYWORD)
        return false;
    char word[LONGEST_KEYWORD + 1] = {0};
    memcpy(word, token->text.data + token->span.start, size);
    return trw_is_listed(word, words);
}

bool trw_is_spelt(const trw_token *token, const char *letters)
{
    return token->span.end - token->span.start == strlen(letters) &&
           has_at(token->text, token->span.start, letters);
}

bool trw_take_mark(trw_token *token, char mark)
{
    if (!trw_is_mark(token, mark))
        return false;
    trw_next_code(token);
    return true;
}

static unsigned digit_value(char letter)
{
    letter = trw_lower(letter);
    if (is_digit(letter))
        return (unsigned)(letter - '0');
    return letter >= 'a' && letter <= 'f' ? (unsigned)(letter - 'a') + 10 : NO_DIGIT;
}

bool trw_token_number(const trw_token *token, uint32_t *value)
{
    if (token->kind != TRW_TOKEN_NUMBER)
        return false;
    const char *at = (const char *)token->text.data + token->span.start;
    const char *end = (const char *)token->text.data + token->span.end;
    while (trw_lower(end[-1]) == 'u' || trw_lower(end[-1]) == 'l')
        end--;
    unsigned base = *at == '0' ? 8 : 10;
    if (*at == '0' && end - at > 2 && (trw_lower(at[1]) == 'x' || trw_lower(at[1]) == 'b')) {
        base = trw_lower(at[1]) == 'x' ? 16 : 2;
        at += 2;
    }
    uint64_t sum = 0;
    for (; at < end && digit_value(*at) < base && sum <= UINT32_MAX; at++)
        sum = sum * base + digit_value(*at);
    *value = (uint32_t)sum;
    return at == end && sum <= UINT32_MAX;
}

const char *trw_span_text(trw_task *task, trw_bytes text, trw_span span)
{
    return trw_format_text(task, "%.*s", (int)TRW_MIN(span.end - span.start, INT32_MAX),
                           (const char *)text.data + span.start);
}

const char *trw_unexpected(trw_task *task, const trw_token *token, const char *expected)
{
    if (token->kind == TRW_TOKEN_END)
        return trw_format_text(task,
                               "line %zu: expected %s, but the file ends; it may be cut short",
                               trw_token_line(token), expected);
    trw_span shown = {token->span.start,
                      TRW_MIN(token->span.end, token->span.start + LONGEST_QUOTE)};
    return trw_format_text(task, "line %zu: expected %s, but found \"%s\"", trw_token_line(token),
                           expected, trw_span_text(task, token->text, shown));
}
