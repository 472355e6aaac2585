/* qbid predict: one forecast from a saved profiler, and what it leans on. */
#include "commands.h"
#include "common/arguments.h"
#include "common/job_options.h"
#include "common/time_zone.h"
#include "common/values.h"
#include "jsdl/load.h"
#include "predict/predict.h"
#include "slurm/state/store.h"

#include <qbid/state.h>

#include <math.h>
#include <pwd.h>
#include <string.h>

#define USUAL_EVIDENCE 8

typedef struct options {
    job_options_t job;
    char *jsdl, *entry, *state, *at, *elapsed, *evidence;
    char **levels;
    gboolean json;
} options_t;

static void read_jsdl(const options_t *options, qbid_job_t *job)
{
    qbid_jsdl_t *document = jsdl_open(options->jsdl, NULL);
    size_t count = qbid_jsdl_count(document);
    if (count > 1 && !options->entry)
        die_input("%s holds %zu jobs; choose one with --entry", options->jsdl,
                  count);
    size_t entry = count_value("--entry", options->entry, 1, 1, count);
    qbid_error_t err;
    check_input(qbid_jsdl_job(document, entry - 1, job, &err), &err);
    jsdl_close(document);
}

static qbid_job_t *make_job(const options_t *options)
{
    if (!options->jsdl && !job_options_given(&options->job))
        die_usage("describe the job with a JSDL file, or with --user, "
                  "--walltime and --cpus");
    qbid_job_t *job = NULL;
    qbid_error_t err;
    check_input(qbid_job_new(&job, &err), &err);
    if (options->jsdl)
        read_jsdl(options, job);
    else
        remark_if_given(options->entry, "--entry", "it is for a JSDL file");
    job_options_apply(&options->job, job);
    return job;
}

static double moment_value(const char *text)
{
    if (g_strcmp0(text, "now") == 0)
        return floor((double)g_get_real_time() / G_USEC_PER_SEC);
    return date_value("--at", text, NAN);
}

static GArray *list_levels(char *const *texts)
{
    static const double usual[] = {0.1, 0.25, 0.5, 0.75, 0.9, 0.99};
    GArray *levels = g_array_new(FALSE, FALSE, sizeof(double));
    if (!texts)
        return g_array_append_vals(levels, usual, G_N_ELEMENTS(usual));
    for (; *texts; texts++) {
        double level = number_value("--quantile", *texts, NAN, 0, 1);
        g_array_append_val(levels, level);
    }
    return levels;
}

/* A host such as the Slurm adapter saves its profiler in a bundle. */
static qbid_status_t load_from_bundle(const char *path, const void *bytes,
                                      size_t size, qbid_profiler_t **profiler,
                                      qbid_error_t *err)
{
    qbid_bundle_t *bundle = NULL;
    qbid_status_t status = qbid_bundle_load(bytes, size, &bundle, err);
    if (status != QBID_OK)
        return qbid_profiler_load(bytes, size, profiler, err);
    const void *piece = qbid_bundle_get(bundle, "profiler", &size);
    if (!piece)
        die_input("%s: the state is a bundle with no piece named 'profiler'; "
                  "qbid profile LOG --state FILE makes a state to predict from",
                  path);
    status = qbid_profiler_load(piece, size, profiler, err);
    qbid_bundle_free(bundle);
    return status;
}

static qbid_profiler_t *load_profiler(const char *path, bool *goes_by_uids)
{
    void *bytes = NULL;
    size_t size = 0;
    qbid_profiler_t *profiler = NULL;
    qbid_error_t err;
    check_input(store_read_any(path, &bytes, &size, goes_by_uids, &err), &err);
    if (load_from_bundle(path, bytes, size, &profiler, &err) != QBID_OK)
        die_input("%s: %s", path, err.message);
    qbid_free(bytes);
    return profiler;
}

static void use_uid(qbid_job_t *job)
{
    const char *user = qbid_job_text(job, QBID_JOB_USER);
    if (!user[strspn(user, "0123456789")])
        return;
    const struct passwd *entry = getpwnam(user);
    if (!entry)
        die_input("the state knows users by their uids, and '%s' has no "
                  "account here; give the uid",
                  user);
    qbid_error_t err;
    check_input(qbid_job_set_text(job, QBID_JOB_USER,
                                  uid_text(entry->pw_uid).text, &err),
                &err);
}

static void predict(const options_t *options)
{
    if (!options->state)
        die_usage(
            "--state is required; qbid profile LOG --state FILE makes one");
    question_t question = {
        .job = make_job(options),
        .at = moment_value(options->at),
        .elapsed = duration_value("--elapsed", options->elapsed, NAN),
        .levels = list_levels(options->levels),
        .most_evidence = count_value("--evidence", options->evidence,
                                     USUAL_EVIDENCE, 0, QBID_MAX_EVIDENCE)};
    bool goes_by_uids = false;
    qbid_profiler_t *profiler = load_profiler(options->state, &goes_by_uids);
    if (goes_by_uids)
        use_uid(question.job);
    qbid_profiler_set_time_zone(profiler, time_zone_offset, time_zone_local());

    json_t *answer = predict_answer(profiler, &question);
    if (options->json)
        print_json(answer);
    else
        predict_print(answer);

    json_decref(answer);
    qbid_profiler_free(profiler);
    qbid_job_free(question.job);
    g_array_unref(question.levels);
}

int predict_command(int argc, char **argv)
{
    options_t options = {0};
    const GOptionEntry entries[] = {
        {"state", 0, 0, G_OPTION_ARG_FILENAME, &options.state,
         "What qbid profile --state saved (required)", "FILE"},
        {"at", 0, 0, G_OPTION_ARG_STRING, &options.at,
         "When it is submitted, or 'now' (default: when the last learned job "
         "ended)",
         "DATE"},
        {"elapsed", 0, 0, G_OPTION_ARG_STRING, &options.elapsed,
         "Also show the time left after it has run this long", "TIME"},
        {"quantile", 0, 0, G_OPTION_ARG_STRING_ARRAY, &options.levels,
         "Show this quantile, such as 0.99; repeatable", "LEVEL"},
        {"evidence", 0, 0, G_OPTION_ARG_STRING, &options.evidence,
         "Show at most this many earlier jobs (default 8)", "N"},
        {"entry", 0, 0, G_OPTION_ARG_STRING, &options.entry,
         "Which job of a JSDL file that has several, from 1", "N"},
        JSON_OPTION(&options.json),
        {0}};
    const syntax_t syntax = {
        .operands = "[JSDL]",
        .summary = "Forecast one job, and show which earlier jobs the forecast "
                   "leans on.\nOptions add to a JSDL file, or override it.",
        .details = "Examples:\n"
                   "  qbid predict --state site.state --user ada --walltime 4h "
                   "--cpus 16\n"
                   "  qbid predict --state site.state job.jsdl --user ada\n",
        .entries = entries,
        .group = job_option_group(&options.job, JOB_REQUEST),
        .most = 1};
    parse_arguments(&syntax, argc, argv);
    options.jsdl = argv[1];
    predict(&options);
    job_options_clear(&options.job);
    free_arguments(entries);
    return EXIT_SUCCESS;
}
