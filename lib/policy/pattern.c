#include "policy/pattern.h"

#include "core/array.h"
#include "core/text.h"

#include <stdlib.h>
#include <string.h>

#define MOST_PATTERNS 1000
#define LONGEST_SUBJECT 4096
/* PCRE2 counts steps for each starting point, so these are shared among them.
 */
#define MOST_STEPS 2000000
#define MOST_HEAP_KIB 4096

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

    /* A job's name need not be UTF-8; its other bytes then match nothing. */
    uint32_t flags = PCRE2_MATCH_INVALID_UTF | PCRE2_NEVER_BACKSLASH_C |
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

qbid_status_t qb_policy_patterns_match(const qb_policy_patterns_t *patterns,
                                       size_t index, const char *subject,
                                       bool *matches, qbid_error_t *err)
{
    size_t length = strlen(subject);
    if (length > LONGEST_SUBJECT)
        return qb_fail(err, QBID_ERR_LIMIT,
                       "pattern: the text is longer than %d bytes",
                       LONGEST_SUBJECT);

    pcre2_match_context *limits = pcre2_match_context_create(patterns->memory);
    pcre2_match_data *data =
        limits ? pcre2_match_data_create(1, patterns->memory) : NULL;
    int result = PCRE2_ERROR_NOMEMORY;
    if (data) {
        pcre2_set_match_limit(limits, (uint32_t)(MOST_STEPS / (length + 1)));
        pcre2_set_heap_limit(limits, MOST_HEAP_KIB);
        result = pcre2_match(patterns->compiled[index], (PCRE2_SPTR)subject,
                             length, 0, 0, data, limits);
    }
    pcre2_match_data_free(data);
    pcre2_match_context_free(limits);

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
