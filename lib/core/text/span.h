/* Pieces of a line, which point into it and have no closing NUL. */
#ifndef QB_TEXT_SPAN_H
#define QB_TEXT_SPAN_H

#include "core/text/text.h"

#include <string.h>

typedef struct qb_span {
    const char *text;
    size_t length;
} qb_span_t;

/* Initialises a span from a string literal. */
#define QB_LITERAL(literal)          \
    {                                \
        literal, sizeof(literal) - 1 \
    }

/* The arguments for "%.*s", cut to fit in a message. */
#define QB_SHOW(span) \
    (int)((span).length < 40 ? (span).length : 40), (span).text

static inline qb_span_t qb_span_of(const char *text)
{
    return (qb_span_t){text, strlen(text)};
}

static inline qb_span_t qb_span_between(const char *begin, const char *end)
{
    return (qb_span_t){begin, (size_t)(end - begin)};
}

static inline const char *qb_span_end(qb_span_t span)
{
    return span.text + span.length;
}

static inline qb_span_t qb_span_after(qb_span_t span, size_t count)
{
    return (qb_span_t){span.text + count, span.length - count};
}

static inline qb_span_t qb_span_trim(qb_span_t span)
{
    while (span.length && qb_is_space(span.text[0]))
        span = qb_span_after(span, 1);
    while (span.length && qb_is_space(span.text[span.length - 1]))
        span.length--;
    return span;
}

static inline bool qb_span_is_blank(qb_span_t span)
{
    return qb_span_trim(span).length == 0;
}

static inline bool qb_span_equal(qb_span_t a, qb_span_t b)
{
    return a.length == b.length && memcmp(a.text, b.text, a.length) == 0;
}

/* Orders them as strcmp() would. */
static inline int qb_span_compare(qb_span_t a, qb_span_t b)
{
    int order =
        memcmp(a.text, b.text, a.length < b.length ? a.length : b.length);
    return order ? order : (a.length > b.length) - (a.length < b.length);
}

/* In any letter case. */
static inline bool qb_span_is(qb_span_t span, const char *word)
{
    if (!span.length || qb_lower(span.text[0]) != qb_lower(word[0]) ||
        span.length != strlen(word))
        return false;
    return memcmp(span.text, word, span.length) == 0 ||
           qb_is_word(span.text, span.length, word);
}

static inline bool qb_span_is_any(qb_span_t span, const char *const *words,
                                  size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (qb_span_is(span, words[i]))
            return true;
    return false;
}

/* In any letter case. */
static inline bool qb_span_starts(qb_span_t span, const char *prefix)
{
    size_t same = 0;
    while (prefix[same] && same < span.length &&
           qb_lower(span.text[same]) == qb_lower(prefix[same]))
        same++;
    return !prefix[same];
}

/* The first or the last byte; NUL if the span is empty. */
static inline char qb_span_first(qb_span_t span)
{
    return (char)(span.length ? span.text[0] : '\0');
}

static inline char qb_span_last(qb_span_t span)
{
    return (char)(span.length ? span.text[span.length - 1] : '\0');
}

static inline const char *qb_span_find(qb_span_t span, char wanted)
{
    return span.length ? memchr(span.text, wanted, span.length) : NULL;
}

static inline const char *qb_span_search(qb_span_t span, qb_span_t wanted)
{
    if (!span.length)
        return NULL;
    if (wanted.length == 1)
        return qb_span_find(span, wanted.text[0]);
    return memmem(span.text, span.length, wanted.text, wanted.length);
}

/* Takes what stands before the next separator, or all, off `rest`. */
static inline qb_span_t qb_span_take(qb_span_t *rest, char separator)
{
    const char *found = qb_span_find(*rest, separator);
    qb_span_t head = found ? qb_span_between(rest->text, found) : *rest;
    *rest = qb_span_after(*rest, head.length + (found != NULL));
    return head;
}

/* Takes the leading bytes that pass a test off `rest`. */
static inline qb_span_t qb_span_take_while(qb_span_t *rest, bool (*test)(char))
{
    qb_span_t head = {rest->text, 0};
    while (head.length < rest->length && test(head.text[head.length]))
        head.length++;
    *rest = qb_span_after(*rest, head.length);
    return head;
}

/* Takes one byte off `rest` if it is the wanted one. */
static inline bool qb_span_accept(qb_span_t *rest, char wanted)
{
    bool found = rest->length && rest->text[0] == wanted;
    *rest = qb_span_after(*rest, found);
    return found;
}

static inline bool qb_is_letter(char c)
{
    return qb_lower(c) >= 'a' && qb_lower(c) <= 'z';
}

/* Takes leading digits off `rest`, as many as a double holds exactly. */
static inline bool qb_span_take_whole(qb_span_t *rest, double *out)
{
    enum {
        EXACT_DIGITS = 15
    };
    int64_t value = 0;
    size_t count = 0;
    while (count < rest->length && count < EXACT_DIGITS &&
           qb_is_digit(rest->text[count]))
        value = value * 10 + (rest->text[count++] - '0');
    if (count == 0)
        return false;
    *rest = qb_span_after(*rest, count);
    *out = (double)value;
    return true;
}

/* A number as programs write it. Most in a log are short and whole. */
static inline bool qb_span_number(qb_span_t span, double *out)
{
    qb_span_t rest = span;
    bool negative = qb_span_accept(&rest, '-');
    double whole = 0;
    if (!qb_span_take_whole(&rest, &whole) || rest.length)
        return span.length && qb_parse_number(span.text, span.length, out);
    *out = negative ? 0 - whole : whole;
    return true;
}

#endif
