#include "policy/pattern.h"

#include "core/collections/array.h"
#include "core/text/text.h"
#include "job/words.h"

#include <stdlib.h>
#include <string.h>

#define MOST_PATTERNS 1000
#define LONGEST_SUBJECT 4096
#define MOST_STEPS 2000000 /* Over all the starting points in a text. */
#define FIRST_STEPS 16
#define MOST_HEAP_KIB 4096
#define SUBSTITUTE '\x1a' /* ASCII's stand-in for what cannot be decoded. */

typedef struct search {
    const pcre2_code *pattern;
    pcre2_match_context *limits;
    pcre2_match_data *data;
    char text[LONGEST_SUBJECT + 1];
    size_t length;
} search_t;

static void *allocate(size_t size, void *unused)
{
    (void)unused;
    return malloc(size);
}

static void release(void *block, void *unused)
{
    (void)unused;
    free(block);
}

static qbid_status_t explain(int code, qbid_status_t status, qb_place_t place,
                             qbid_error_t *err)
{
    if (code == PCRE2_ERROR_HEAP_FAILED || code == PCRE2_ERROR_NOMEMORY)
        return qb_fail_memory(err);
    PCRE2_UCHAR reason[128] = "";
    pcre2_get_error_message(code, reason, sizeof reason);
    return qb_fail_at(err, status, place, "pattern: %s", (const char *)reason);
}

qbid_status_t qb_policy_patterns_add(qb_policy_patterns_t *patterns,
                                     const char *text, size_t length,
                                     bool any_case, qb_place_t place,
                                     qbid_error_t *err)
{
    if (patterns->count == MOST_PATTERNS)
        return qb_fail_at(err, QBID_ERR_LIMIT, place, "more than %d patterns",
                          MOST_PATTERNS);
    if (!patterns->memory)
        patterns->memory =
            pcre2_general_context_create(allocate, release, NULL);
    if (!patterns->memory || !qb_reserve(patterns->compiled, patterns->capacity,
                                         patterns->count + 1))
        return qb_fail_memory(err);
    pcre2_compile_context *context =
        pcre2_compile_context_create(patterns->memory);
    if (!context)
        return qb_fail_memory(err);

    uint32_t flags = PCRE2_UTF | PCRE2_NEVER_BACKSLASH_C |
                     PCRE2_DOLLAR_ENDONLY | (any_case ? PCRE2_CASELESS : 0);
    int code = 0;
    PCRE2_SIZE offset = 0;
    pcre2_code *compiled =
        pcre2_compile((PCRE2_SPTR)text, length, flags, &code, &offset, context);
    pcre2_compile_context_free(context);
    if (!compiled) {
        place.column +=
            qb_count_characters(text, offset < length ? offset : length);
        return explain(code, QBID_ERR_FORMAT, place, err);
    }
    patterns->compiled[patterns->count++] = compiled;
    return QBID_OK;
}

/* A job's name need not be UTF-8, but PCRE2's subject must be. */
static void set_subject(search_t *search, qb_span_t subject)
{
    memcpy(search->text, subject.text, subject.length);
    search->text[search->length = subject.length] = '\0';
    for (const char *next = search->text; *next;)
        if (qb_take_character(&next) == QB_NOT_UTF8)
            search->text[next - search->text - 1] = SUBSTITUTE;
}

static int match(search_t *search, size_t start, uint32_t flags, size_t steps)
{
    pcre2_set_match_limit(search->limits, (uint32_t)steps);
    return pcre2_match(search->pattern, (PCRE2_SPTR)search->text,
                       search->length, start, flags | PCRE2_NO_UTF_CHECK,
                       search->data, search->limits);
}

/*
 * PCRE2 limits the steps for each starting point. An equal share is enough for
 * most patterns. For the others, each point gets what it needs, while any is
 * left.
 */
static int find(search_t *search)
{
    int result = match(search, 0, 0, MOST_STEPS / (search->length + 1));
    if (result != PCRE2_ERROR_MATCHLIMIT)
        return result;
    size_t spent = 0;
    for (size_t start = 0; start <= search->length; start++) {
        if (qb_continues_character(search->text[start]))
            continue;
        result = PCRE2_ERROR_MATCHLIMIT;
        for (size_t steps = FIRST_STEPS;
             result == PCRE2_ERROR_MATCHLIMIT && (spent += steps) <= MOST_STEPS;
             steps *= 2)
            result = match(search, start, PCRE2_ANCHORED, steps);
        if (result != PCRE2_ERROR_NOMATCH)
            break;
    }
    return result;
}

qbid_status_t qb_policy_patterns_match(const qb_policy_patterns_t *patterns,
                                       size_t index, qb_span_t subject,
                                       bool *matches, qbid_error_t *err)
{
    if (subject.length > LONGEST_SUBJECT)
        return qb_fail(err, QBID_ERR_LIMIT,
                       "pattern: the text is longer than %d bytes",
                       LONGEST_SUBJECT);
    search_t search;
    set_subject(&search, subject);
    search.pattern = patterns->compiled[index];
    search.limits = pcre2_match_context_create(patterns->memory);
    search.data =
        search.limits ? pcre2_match_data_create(1, patterns->memory) : NULL;
    int result = PCRE2_ERROR_NOMEMORY;
    if (search.data) {
        pcre2_set_heap_limit(search.limits, MOST_HEAP_KIB);
        result = find(&search);
    }
    pcre2_match_data_free(search.data);
    pcre2_match_context_free(search.limits);

    if (result < 0 && result != PCRE2_ERROR_NOMATCH)
        return explain(result, QBID_ERR_LIMIT, (qb_place_t){0}, err);
    *matches = result >= 0;
    return QBID_OK;
}

void qb_policy_patterns_release(qb_policy_patterns_t *patterns)
{
    for (size_t i = 0; i < patterns->count; i++)
        pcre2_code_free(patterns->compiled[i]);
    free(patterns->compiled);
    pcre2_general_context_free(patterns->memory);
}
