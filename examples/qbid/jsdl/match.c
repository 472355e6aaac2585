#include "jsdl/jsdl.h"

#include "common/answer.h"
#include "common/arguments.h"
#include "jsdl/load.h"

static const column_t columns[] = {
    {"job", "Job", STYLE_TEXT},
    {"provider", "Provider", STYLE_TEXT},
    {"fits", "Fits", STYLE_TEXT},
    {"reason", "Why not", STYLE_TEXT},
    {0},
};

static json_t *compare(const qbid_job_t *job, const qbid_resource_t *resource)
{
    qbid_error_t reason;
    bool fits = qbid_resource_matches(resource, job, &reason);
    json_t *row = json_object();
    set_text(row, "job", qbid_job_text(job, QBID_JOB_ID));
    set_text(row, "provider", qbid_resource_text(resource, QBID_RESOURCE_NAME));
    json_object_set_new(row, "fits", json_boolean(fits));
    set_text(row, "reason", fits ? NULL : reason.message);
    return row;
}

int jsdl_match_command(int argc, char **argv)
{
    gboolean json = FALSE;
    const GOptionEntry entries[] = {JSON_OPTION(&json), {0}};
    int operands = parse_arguments(
        &(syntax_t){"JOBS PROVIDERS...",
                    "Say which providers can run each job, and why the others "
                    "cannot.\nEach operand is a JSDL file or a folder of them.",
                    "Example:\n  qbid jsdl match render.jsdl providers/\n",
                    entries, NULL, 2, G_MAXINT},
        argc, argv);

    GPtrArray *jobs = jsdl_load_jobs(argv[1]);
    GPtrArray *providers = jsdl_load_resources(argv[2]);
    for (int i = 3; i <= operands; i++)
        jsdl_add_resources(argv[i], providers);

    json_t *rows = json_array();
    double fitting_jobs = 0, fitting_pairs = 0;
    for (guint job = 0; job < jobs->len; job++) {
        double before = fitting_pairs;
        for (guint provider = 0; provider < providers->len; provider++) {
            json_t *row = compare(jobs->pdata[job], providers->pdata[provider]);
            fitting_pairs += json_is_true(json_object_get(row, "fits"));
            json_array_append_new(rows, row);
        }
        fitting_jobs += fitting_pairs > before;
    }
    json_t *result = json_pack("{so}", "matches", rows);
    if (jobs->len == 1)
        answer_add(result, "The job fits %s of %s.",
                   number_words(fitting_pairs, 0),
                   count_words(providers->len, "provider"));
    else
        answer_add(result, "Some provider fits %s of %s.",
                   number_words(fitting_jobs, 0),
                   count_words(jobs->len, "job"));
    if (json) {
        print_json(result);
    } else {
        print_answer(result);
        print_table(columns, rows);
    }
    json_decref(result);
    g_ptr_array_unref(providers);
    g_ptr_array_unref(jobs);
    return EXIT_SUCCESS;
}
