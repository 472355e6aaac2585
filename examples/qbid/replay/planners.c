/* Which planners run, with which options, and which two are compared. */
#include "common/arguments.h"
#include "common/values.h"
#include "replay/replay.h"

/* The library's own spelling of one of its names, or of `extra`. */
static const char *choose_name(const char *option, const char *text,
                               const char *(*name_at)(size_t),
                               const char *extra)
{
    GPtrArray *names = g_ptr_array_new();
    for (size_t i = 0; name_at(i); i++)
        g_ptr_array_add(names, (void *)name_at(i));
    g_ptr_array_add(names, (void *)extra);
    g_ptr_array_add(names, NULL);
    const char *const *choices = (const char *const *)names->pdata;
    const char *name = choices[choice_value(option, text, 0, choices)];
    g_ptr_array_unref(names);
    return name;
}

static void free_candidate(void *data)
{
    candidate_t *candidate = data;
    g_free(candidate->label);
    qbid_options_free(candidate->options);
    qbid_wait_stats_free(candidate->waits);
    config_free(candidate->service);
    qbid_replay_free(candidate->first_run);
    json_decref(candidate->runs);
    g_free(candidate);
}

static const char *model_for(const study_t *study, const char *planner)
{
    const char *asked = study->request->model;
    const char *model =
        choose_name("--model", asked, qbid_profiler_name, CLAIRVOYANT);
    if (g_str_equal(planner, AS_LOGGED) || g_str_equal(planner, "easy") ||
        g_str_equal(planner, "site"))
        return NULL;
    return g_str_equal(planner, "easy++") && !asked ? "last2" : model;
}

static candidate_t *find_or_add(study_t *study, const char *name, bool what_if)
{
    for (guint i = 0; i < study->candidates->len; i++) {
        candidate_t *known = study->candidates->pdata[i];
        if (g_str_equal(known->name, name) && known->what_if == what_if)
            return known;
    }
    candidate_t *candidate = g_new(candidate_t, 1);
    *candidate = (candidate_t){
        name, model_for(study, name), what_if,
        .label = g_strconcat(name, what_if ? ", what if" : "", NULL)};
    if (g_str_equal(name, STEERED))
        candidate->service = choose_steering(study->request);
    g_ptr_array_add(study->candidates, candidate);
    return candidate;
}

static bool sets(const char *setting, const char *option)
{
    return g_str_has_prefix(setting, option) && setting[strlen(option)] == '=';
}

bool is_set(const replay_request_t *request, const char *option)
{
    for (char **setting = request->settings; setting && *setting; setting++)
        if (sets(*setting, option))
            return true;
    return false;
}

static bool takes(const candidate_t *candidate, const char *setting)
{
    qbid_option_info_t info = {.size = sizeof info};
    for (size_t i = 0; qbid_planner_option(library_name(candidate->name), i,
                                           &info, NULL) == QBID_OK;
         i++)
        if (sets(setting, info.name))
            return true;
    return false;
}

static bool anyone_takes(const study_t *study, const char *setting)
{
    for (guint i = 1; i < study->candidates->len; i++)
        if (takes(study->candidates->pdata[i], setting) ||
            (((candidate_t *)study->candidates->pdata[i])->service &&
             steering_takes(setting)))
            return true;
    return false;
}

/* A setting that no planner takes goes to all, whose refusal explains it. */
static void configure(const study_t *study, candidate_t *candidate)
{
    GPtrArray *own = g_ptr_array_new();
    char *seed = g_strdup_printf("seed=%" G_GUINT64_FORMAT, study->first_seed);
    g_ptr_array_add(own, seed);
    for (char **setting = study->request->settings; setting && *setting;
         setting++)
        if (takes(candidate, *setting) || !anyone_takes(study, *setting))
            g_ptr_array_add(own, *setting);
    g_ptr_array_add(own, NULL);
    candidate->options = options_from_settings((char *const *)own->pdata);
    g_ptr_array_unref(own);
    g_free(seed);

    qbid_planner_t *trial = NULL;
    qbid_error_t err;
    check_usage(qbid_planner_new(library_name(candidate->name),
                                 candidate->options, &trial, &err),
                &err);
    qbid_planner_free(trial);
}

static GPtrArray *named_planners(const study_t *study)
{
    const char *list = study->request->planners;
    char **words = g_strsplit(list             ? list
                              : study->what_if ? "site"
                                               : "default",
                              ",", 0);
    if (!*words)
        die_usage("--planner needs a name");
    GPtrArray *names = g_ptr_array_new();
    for (char **word = words; *word; word++)
        g_ptr_array_add(names,
                        (void *)choose_name("--planner", g_strstrip(*word),
                                            qbid_planner_name, NULL));
    g_strfreev(words);
    return names;
}

/* The last that is named is set against site, or against easy if that is named.
 */
void choose_planners(study_t *study)
{
    const replay_request_t *request = study->request;
    study->what_if = request->what_if || request->load || request->right_size;
    GPtrArray *names = named_planners(study);
    bool site_is_last = g_str_equal(names->pdata[names->len - 1], "site");
    study->what_if |= site_is_last && (request->policy || request->power_cap);
    study->candidates = g_ptr_array_new_with_free_func(free_candidate);
    study->logged = find_or_add(study, AS_LOGGED, false);
    candidate_t *easy = study->what_if || site_is_last
                            ? NULL
                            : find_or_add(study, "easy", false);
    study->model = find_or_add(study, "site", false);
    for (guint i = 0; i < names->len; i++) {
        if (g_str_equal(names->pdata[i], "satisfaction")) {
            study->simulated_users = true;
            find_or_add(study, "default", study->what_if);
        }
        study->after = find_or_add(study, names->pdata[i], study->what_if);
        study->after->named = true;
    }
    g_ptr_array_unref(names);
    study->before = study->after == study->model ? study->logged : study->model;
    if (easy && easy->named && easy != study->after)
        study->before = easy;
    for (guint i = study->candidates->len - 1; i > 0; i--)
        configure(study, study->candidates->pdata[i]);
}
