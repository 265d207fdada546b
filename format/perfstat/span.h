/*
 * A span is a piece of a line, as two pointers into text that it does not own, with no NUL at its
 * end. The parsers in this folder work by taking words and numbers off the front of one. None of
 * this depends on the locale.
 */
#pragma once

#include "lib/base/error.h"

#include <string.h>

struct span {
    const char *at, *end;
};

static inline bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static inline bool is_letter(char c)
{
    return (c | 0x20) >= 'a' && (c | 0x20) <= 'z';
}

static inline bool is_blank(char c)
{
    return (unsigned char)c <= ' ' && (c == ' ' || c == '\t' || c == '\n');
}

static inline struct span span_of(const char *text)
{
    return (struct span){text, text + strlen(text)};
}

static inline size_t span_size(struct span span)
{
    return (size_t)(span.end - span.at);
}

static inline bool span_empty(struct span span)
{
    return span.at == span.end;
}

/* NUL if it is empty. */
static inline char span_first(struct span span)
{
    return span_empty(span) ? '\0' : *span.at;
}

static inline char span_last(struct span span)
{
    return span_empty(span) ? '\0' : span.end[-1];
}

/* Letter case is ignored, here and in what builds on it. */
static inline bool span_starts(struct span span, const char *word)
{
    for (; *word; word++, span.at++)
        if (span_empty(span) ||
            (*span.at != *word && !(is_letter(*word) && (*span.at ^ 0x20) == *word)))
            return false;
    return true;
}

static inline bool span_ends(struct span span, const char *word)
{
    size_t size = strlen(word);
    return span_size(span) >= size && span_starts((struct span){span.end - size, span.end}, word);
}

/* Moves past `word` if it comes next. */
static inline bool span_take(struct span *span, const char *word)
{
    if (!span_starts(*span, word))
        return false;
    span->at += strlen(word);
    return true;
}

static inline bool span_is(struct span span, const char *word)
{
    return span_take(&span, word) && span_empty(span);
}

static inline const char *span_find(struct span span, const char *word)
{
    if (span_empty(span))
        return NULL;
    return strlen(word) == 1 ? memchr(span.at, *word, span_size(span))
                             : memmem(span.at, span_size(span), word, strlen(word));
}

/* Returns how many blanks there were. */
static inline size_t span_skip_blanks(struct span *span)
{
    const char *start = span->at, *at = start;
    while (span->end - at >= 8 && !memcmp(at, "        ", 8))
        at += 8;
    while (at < span->end && is_blank(*at))
        at++;
    span->at = at;
    return (size_t)(at - start);
}

static inline struct span span_trim_end(struct span span)
{
    while (is_blank(span_last(span)))
        span.end--;
    return span;
}

static inline struct span span_trim(struct span span)
{
    span_skip_blanks(&span);
    return span_trim_end(span);
}

/* Moves past everything up to the next blank, and returns it. */
static inline struct span span_take_word(struct span *span)
{
    struct span word = {span->at, span->at};
    while (word.end < span->end && !is_blank(*word.end))
        word.end++;
    span->at = word.end;
    return word;
}

static inline struct span span_take_digits(struct span *span)
{
    struct span digits = {span->at, span->at};
    while (digits.end < span->end && is_digit(*digits.end))
        digits.end++;
    span->at = digits.end;
    return digits;
}

static inline bool span_is_digits(struct span span)
{
    return !span_empty(span_take_digits(&span)) && span_empty(span);
}

static inline bool span_has_digit(struct span span)
{
    while (!span_empty(span) && !is_digit(*span.at))
        span.at++;
    return !span_empty(span);
}
