#include "core/options/options.h"

#include "core/collections/array.h"
#include "core/text/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define MOST_OPTIONS 256

qbid_status_t qbid_options_new(qbid_options_t **out, qbid_error_t *err)
{
    if (!out)
        return qb_fail_null(err);
    qbid_options_t *options = calloc(1, sizeof *options);
    if (!options)
        return qb_fail_memory(err);
    *out = options;
    return QBID_OK;
}

void qbid_options_free(qbid_options_t *options)
{
    if (!options)
        return;
    for (size_t i = 0; i < options->count; i++) {
        free(options->settings[i].name);
        free(options->settings[i].value);
    }
    free(options->settings);
    free(options);
}

static qbid_status_t find_or_add(qbid_options_t *options, const char *name,
                                 qb_setting_t **out, qbid_error_t *err)
{
    size_t index = 0;
    while (index < options->count &&
           strcmp(options->settings[index].name, name) != 0)
        index++;
    if (index == options->count) {
        if (index == MOST_OPTIONS)
            return qb_fail(err, QBID_ERR_LIMIT, "more than %d options",
                           MOST_OPTIONS);
        if (!qb_reserve(options->settings, options->capacity, index + 1))
            return qb_fail_memory(err);
        char *copy = qb_copy_text(name, strlen(name));
        if (!copy)
            return qb_fail_memory(err);
        options->settings[options->count++] = (qb_setting_t){copy, NULL};
    }
    *out = &options->settings[index];
    return QBID_OK;
}

qbid_status_t qbid_options_set(qbid_options_t *options, const char *name,
                               const char *value, qbid_error_t *err)
{
    if (!options || !name || !value)
        return qb_fail_null(err);
    char *copy = qb_copy_text(value, strlen(value));
    if (!copy)
        return qb_fail_memory(err);
    qb_setting_t *setting = NULL;
    qbid_status_t status = find_or_add(options, name, &setting, err);
    if (status != QBID_OK) {
        free(copy);
        return status;
    }
    free(setting->value);
    setting->value = copy;
    return QBID_OK;
}

qbid_status_t qbid_options_set_number(qbid_options_t *options, const char *name,
                                      double value, qbid_error_t *err)
{
    if (!options || !name)
        return qb_fail_null(err);
    if (!isfinite(value))
        return qb_fail(err, QBID_ERR_INVALID,
                       "option '%s': %g is not a finite number", name, value);
    char text[QB_NUMBER_SIZE];
    return qbid_options_set(options, name, qb_format_number(text, value), err);
}
