/* The table of models. */
#include "core/error.h"
#include "core/text/text.h"
#include "profile/models/model.h"

#include <string.h>

/* The first is the default. */
static const qb_profile_model_t *const models[] = {
    &qb_neural_model,
    &qb_evolved_model,
    &qb_last2_model,
    &qb_request_model,
};

const char *qbid_profiler_name(size_t index)
{
    return index < QB_COUNT(models) ? models[index]->name : NULL;
}

qbid_status_t qb_profile_model_find(const char *name,
                                    const qb_profile_model_t **model,
                                    qbid_error_t *err)
{
    char known[128] = "";
    for (size_t i = 0; i < QB_COUNT(models); i++) {
        if (!name || strcmp(name, models[i]->name) == 0) {
            *model = models[i];
            return QBID_OK;
        }
        qb_format_add_name(known, sizeof known, models[i]->name);
    }
    return qb_fail(err, QBID_ERR_INVALID,
                   "unknown model '%.64s'; the models are %s", name, known);
}
