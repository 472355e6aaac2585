/* Keeping and checking the texts of jobs and resources. */
#ifndef QB_JOB_WORDS_H
#define QB_JOB_WORDS_H

#include <qbid/base.h>

static inline const char *qb_or_empty(const char *text)
{
    return text ? text : "";
}

/* Refuses a length past QBID_MAX_TEXT. */
qbid_status_t qb_check_text_length(size_t length, const char *what,
                                   qbid_error_t *err);

/* Replaces a text from malloc with a copy. NULL or "" leaves NULL. */
qbid_status_t qb_text_replace(char **slot, const char *text, const char *what,
                              qbid_error_t *err);

#define QB_NOT_UTF8 (-1)

/* Steps over a character and returns it, or over one byte of QB_NOT_UTF8. */
int32_t qb_take_character(const char **text);

/* Whether a text can name a file system or a variable: XML's NCName. */
bool qb_is_label(const char *text);

/* Accepts a label, NULL or "". */
qbid_status_t qb_check_label(const char *text, const char *what,
                             qbid_error_t *err);

/* The one of `words` that a text spells in any letter case, or NULL. */
const char *qb_find_word(const char *const *words, const char *text);

#endif
