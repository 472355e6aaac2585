/*
 * Every command and page opens with its answer, in a sentence or two. It is
 * kept in the result under "answer", so --json has it too.
 */
#ifndef COMMON_ANSWER_H
#define COMMON_ANSWER_H

#include "common/results.h"

#include <glib.h>

/* Appends a sentence. */
void answer_add(json_t *result, const char *pattern, ...) G_GNUC_PRINTF(2, 3);

/* As the first paragraph of the output, with an empty line after it. */
void print_answer(const json_t *result);

/* Figures for sentences. The texts last as long as the program. */
const char *number_words(double value, int decimals);    /* 1,234.5 */
const char *percent_words(double share);                 /* 34%, 0.4% */
const char *count_words(double count, const char *noun); /* 1 job, 3 jobs */
const char *bytes_words(double bytes);                   /* 1.5 GiB */
const char *duration_words(double seconds);              /* 75 minutes */
const char *duration_change_words(double from,
                                  double to); /* from 9 to 5 days */

/* Whether a change is too small to show in those words. */
bool durations_read_alike(double one, double other);

#endif
