/* What an advisor has to say, as the command's JSON. */
#ifndef ADVISE_RESULT_H
#define ADVISE_RESULT_H

#include "log/log.h"

#include <qbid/advice.h>

/* Whether a verdict's name asks for a lower or a higher request. */
bool advise_is_change(const char *verdict);

/* Seconds or bytes as a user types them for sbatch: 1-12:00:00, or 640M. */
void advise_set_spelling(json_t *object, const char *key, double amount,
                         bool is_time);

/* `user` is NULL for all. Leaves with a message if the user has no job. */
json_t *advise_summarise(const qbid_advisor_t *advisor, const log_t *log,
                         const char *user);

#endif
