/* The profiler that the command line asks for. */
#include "common/arguments.h"
#include "profile/profile.h"

#include <string.h>

/* The NAME=VALUE texts of --seed, --set and `more`, then NULL. */
static GPtrArray *list_settings(const profile_options_t *options,
                                char *const *more)
{
    GPtrArray *settings = g_ptr_array_new_with_free_func(g_free);
    if (options->seed)
        g_ptr_array_add(settings, g_strconcat("seed=", options->seed, NULL));
    for (char *const *text = options->settings; text && *text; text++)
        g_ptr_array_add(settings, g_strdup(*text));
    for (char *const *text = more; text && *text; text++)
        g_ptr_array_add(settings, g_strdup(*text));
    g_ptr_array_add(settings, NULL);
    return settings;
}

qbid_profiler_t *new_profiler(const profile_options_t *options,
                              char *const *more)
{
    GPtrArray *settings = list_settings(options, more);
    qbid_options_t *chosen = options_from_settings((char **)settings->pdata);
    qbid_profiler_t *profiler = NULL;
    qbid_error_t err;
    check_usage(qbid_profiler_new(options->model, chosen, &profiler, &err),
                &err);
    qbid_options_free(chosen);
    g_ptr_array_unref(settings);
    return profiler;
}

static bool is_named(const GPtrArray *settings, const char *name)
{
    for (char **text = (char **)settings->pdata; *text; text++)
        if (g_str_has_prefix(*text, name) && (*text)[strlen(name)] == '=')
            return true;
    return false;
}

/* The options of saved state are fixed, and none may be ignored silently. */
static void check_agreement(const profile_options_t *options,
                            const qbid_profiler_t *saved)
{
    profile_options_t same_model = *options;
    same_model.model = (char *)qbid_profiler_model(saved);
    if (options->model && strcmp(options->model, same_model.model) != 0)
        die_usage("%s holds the model %s, not %s", options->state,
                  same_model.model, options->model);

    qbid_profiler_t *wanted = new_profiler(&same_model, NULL);
    GPtrArray *settings = list_settings(options, NULL);
    qbid_option_info_t has = {.size = sizeof has}, wants = has;
    for (size_t i = 0;
         qbid_profiler_setting(saved, i, &has, NULL) == QBID_OK &&
         qbid_profiler_setting(wanted, i, &wants, NULL) == QBID_OK;
         i++)
        if (is_named(settings, has.name) &&
            strcmp(has.fallback, wants.fallback) != 0)
            die_usage("%s has %s=%s, which cannot be changed to %s",
                      options->state, has.name, has.fallback, wants.fallback);
    g_ptr_array_unref(settings);
    qbid_profiler_free(wanted);
}

qbid_profiler_t *open_profiler(const profile_options_t *options)
{
    if (!options->state)
        return new_profiler(options, NULL);
    qbid_profiler_t *profiler = NULL;
    qbid_error_t err;
    qbid_status_t status =
        qbid_profiler_load_file(options->state, &profiler, &err);
    if (status == QBID_ERR_NOT_FOUND)
        return new_profiler(options, NULL);
    check_input(status, &err);
    check_agreement(options, profiler);
    return profiler;
}
