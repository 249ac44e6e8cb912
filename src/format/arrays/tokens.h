// Cuts C or GNU assembler source into tokens. It cannot fail: what it does not know is a mark.

#ifndef TRW_FORMAT_ARRAYS_TOKENS_H
#define TRW_FORMAT_ARRAYS_TOKENS_H

#include "base/task.h"

typedef struct trw_span {
    size_t start;
    size_t end;
} trw_span;

typedef enum trw_token_kind {
    TRW_TOKEN_END,
    TRW_TOKEN_WORD, // dots count as letters, as in ".hword"
    TRW_TOKEN_NUMBER,
    TRW_TOKEN_STRING,
    TRW_TOKEN_MARK,      // one byte
    TRW_TOKEN_CONDITION, // a line with #if; but all that an "#if 0" hides is a comment instead
    TRW_TOKEN_COMMENT,
} trw_token_kind;

// A token, and the place from which the next is sought. With only `text` it is before the first.
typedef struct trw_token {
    trw_bytes text;
    trw_token_kind kind;
    trw_span span;
    size_t lines_before;
    size_t previous_end; // of the token before, which may be a comment
} trw_token;

void trw_next_token(trw_token *token);
// Passes over comments.
void trw_next_code(trw_token *token);

// The first token after the "@" or "#" that starts a comment. The last is the comment's own last.
trw_token trw_inside_comment(const trw_token *comment);

static inline size_t trw_token_line(const trw_token *token)
{
    return token->lines_before + 1;
}

static inline bool trw_is_mark(const trw_token *token, char mark)
{
    return token->kind == TRW_TOKEN_MARK && token->text.data[token->span.start] == (uint8_t)mark;
}

// Whether it is one of `words`, which have spaces between them, in any letter case.
bool trw_is_word(const trw_token *token, const char *words);

bool trw_is_spelt(const trw_token *token, const char *letters);

// Steps over the token if it is this mark.
bool trw_take_mark(trw_token *token, char mark);

// The value of a hexadecimal, decimal, octal or binary number of at most 32 bits.
bool trw_token_number(const trw_token *token, uint32_t *value);

const char *trw_span_text(trw_task *task, trw_bytes text, trw_span span);
// For a message: `line 12: expected a number, but found "x"`.
const char *trw_unexpected(trw_task *task, const trw_token *token, const char *expected);

#endif
