/* qbid policy: checks a policy, and shows which rules fire for a job. */
#include "commands.h"
#include "common/answer.h"
#include "common/arguments.h"
#include "common/job_options.h"
#include "common/results.h"
#include "common/time_zone.h"
#include "common/values.h"
#include "jsdl/load.h"

#include <qbid/policy.h>

#include <math.h>

static const char *const output_names[] = {
    [QBID_POLICY_PRICE] = "price",
    [QBID_POLICY_CLASS] = "class",
    [QBID_POLICY_SCORE] = "score",
    [QBID_POLICY_ADMIT] = "admit",
};

/* What the command line says about the job's circumstances. */
typedef struct situation {
    char *now, *user_jobs, *wait, *run_time, *payment;
} situation_t;

static qbid_facts_t facts_for(const situation_t *situation,
                              const qbid_job_t *job)
{
    qbid_facts_t facts = {
        .size = sizeof facts,
        .present = QBID_FACT_NOW | QBID_FACT_UTC_OFFSET | QBID_FACT_USER_JOBS |
                   QBID_FACT_WAIT | QBID_FACT_PAYMENT,
        .now = date_value("--now", situation->now, (double)time(NULL)),
        .user_jobs = (double)count_value("--user-jobs", situation->user_jobs, 0,
                                         0, UINT32_MAX),
        .wait = duration_value("--wait", situation->wait, 0),
        .run_time = duration_value("--runtime", situation->run_time,
                                   qbid_job_number(job, QBID_JOB_WALL_TIME, 0)),
        .payment = number_value("--payment", situation->payment, 0, -INFINITY,
                                INFINITY),
    };
    facts.utc_offset = time_zone_offset(facts.now, time_zone_local());
    if (situation->run_time || facts.run_time > 0)
        facts.present |= QBID_FACT_RUN_TIME;
    return facts;
}

/* For an output whose rule fires. A price goes into the facts, for the score.
 */
static json_t *value_of(const qbid_policy_t *policy,
                        qbid_policy_output_t output, const qbid_job_t *job,
                        qbid_facts_t *facts, json_t *row)
{
    qbid_error_t err;
    const char *name = NULL;
    double score = 0;
    switch (output) {
    case QBID_POLICY_PRICE:
        check_input(qbid_policy_price(policy, job, facts, &facts->price, &err),
                    &err);
        facts->present |= QBID_FACT_PRICE;
        return json_figure(facts->price);
    case QBID_POLICY_CLASS:
        check_input(qbid_policy_class(policy, job, facts, &name, &err), &err);
        return json_text(name);
    case QBID_POLICY_SCORE:
        check_input(qbid_policy_score(policy, job, facts, &score, &err), &err);
        return json_figure(score);
    case QBID_POLICY_ADMIT:
        break;
    }
    qbid_status_t status = qbid_policy_admit(policy, job, facts, &err);
    if (status != QBID_ERR_REFUSED)
        check_input(status, &err);
    else
        set_text(row, "reason", err.message);
    return json_boolean(status == QBID_OK);
}

static void add_decisions(json_t *rows, const qbid_policy_t *policy,
                          const qbid_job_t *job, qbid_facts_t facts)
{
    for (qbid_policy_output_t output = 0; output < G_N_ELEMENTS(output_names);
         output++) {
        qbid_error_t err;
        uint32_t line = 0;
        const char *rule = NULL, *id = qbid_job_text(job, QBID_JOB_ID);
        qbid_status_t status = qbid_policy_explain(policy, output, job, &facts,
                                                   &line, &rule, &err);
        if (status != QBID_DONE)
            check_input(status, &err);

        json_t *row = json_object();
        set_text(row, "job", *id ? id : NULL);
        set_text(row, "output", output_names[output]);
        json_object_set_new(row, "value",
                            rule ? value_of(policy, output, job, &facts, row)
                                 : json_null());
        set_figure(row, "line", rule ? (double)line : NAN);
        set_text(row, "rule", rule);
        json_array_append_new(rows, row);
    }
}

static void release_job(void *job)
{
    qbid_job_free(job);
}

static GPtrArray *jobs_to_try(const char *path, const job_options_t *given)
{
    GPtrArray *jobs = path ? jsdl_load_jobs(path)
                           : g_ptr_array_new_with_free_func(release_job);
    if (!path && job_options_given(given)) {
        qbid_job_t *job = NULL;
        qbid_error_t err;
        check_input(qbid_job_new(&job, &err), &err);
        g_ptr_array_add(jobs, job);
    }
    for (size_t i = 0; i < jobs->len; i++)
        job_options_apply(given, g_ptr_array_index(jobs, i));
    return jobs;
}

static void add_answer(json_t *result, size_t jobs)
{
    const json_t *rules = json_object_get(result, "rules");
    const json_t *decisions = json_object_get(result, "decisions");
    const char *reason = "";
    double refused = 0;
    for (size_t i = 0; i < json_array_size(decisions); i++)
        if (*get_text(json_array_get(decisions, i), "reason")) {
            reason = get_text(json_array_get(decisions, i), "reason");
            refused++;
        }
    if (jobs > 1)
        answer_add(result, "The policy refuses %s of %s.",
                   number_words(refused, 0), count_words((double)jobs, "job"));
    else if (refused)
        answer_add(result, "The job is not admitted (%s).", reason);
    else
        answer_add(result,
                   jobs ? "The job is admitted." : "The policy is sound.");
    answer_add(result, "Rules: %.0f price, %.0f class, %.0f score, %.0f admit.",
               get_figure(rules, "price"), get_figure(rules, "class"),
               get_figure(rules, "score"), get_figure(rules, "admit"));
}

static void print_result(const json_t *result, bool from_files)
{
    static const column_t columns[] = {
        {"job", "Job", STYLE_TEXT},
        {"output", "Output", STYLE_TEXT},
        {"value", "Value", STYLE_TEXT},
        {"line", "Line", STYLE_NUMBER},
        {"rule", "Rule that fires", STYLE_TEXT},
        {0},
    };
    const json_t *decisions = json_object_get(result, "decisions");
    print_answer(result);
    if (json_array_size(decisions))
        print_table(from_files ? columns : columns + 1, decisions);
}

int policy_command(int argc, char **argv)
{
    job_options_t given = {0};
    situation_t situation = {0};
    gboolean as_json = FALSE;
    const GOptionEntry entries[] = {
        {"now", 0, 0, G_OPTION_ARG_STRING, &situation.now,
         "The moment to decide at (default: now)", "DATE"},
        {"user-jobs", 0, 0, G_OPTION_ARG_STRING, &situation.user_jobs,
         "The user's other jobs in the system (default: 0)", "N"},
        {"wait", 0, 0, G_OPTION_ARG_STRING, &situation.wait,
         "For the score: its wait (default: 0)", "TIME"},
        {"runtime", 0, 0, G_OPTION_ARG_STRING, &situation.run_time,
         "For the score: its run time (default: its limit)", "TIME"},
        {"payment", 0, 0, G_OPTION_ARG_STRING, &situation.payment,
         "For the score: what it pays (default: 0)", "MONEY"},
        JSON_OPTION(&as_json),
        {0},
    };
    const syntax_t syntax = {
        .operands = "POLICY [JSDL]",
        .summary =
            "Check a policy file. Given a job, from options or from a JSDL "
            "file or folder,\n"
            "also show which rule sets its price, class, score and admission.",
        .details = "Examples:\n"
                   "  qbid policy site.policy\n"
                   "  qbid policy site.policy --queue debug --valuation 3 "
                   "--walltime 2h\n",
        .entries = entries,
        .group = job_option_group(&given, JOB_REQUEST_AND_TERMS),
        .least = 1,
        .most = 2,
    };
    parse_arguments(&syntax, argc, argv);

    qbid_policy_t *policy = NULL;
    qbid_error_t err;
    check_input(qbid_policy_compile_file(argv[1], &policy, &err), &err);
    json_t *rules = json_object(), *decisions = json_array();
    for (qbid_policy_output_t output = 0; output < G_N_ELEMENTS(output_names);
         output++)
        set_figure(rules, output_names[output],
                   (double)qbid_policy_rules(policy, output));
    GPtrArray *jobs = jobs_to_try(argv[2], &given);
    if (!jobs->len)
        for (const GOptionEntry *entry = entries;
             entry->arg == G_OPTION_ARG_STRING; entry++)
            if (*(char **)entry->arg_data)
                remark("ignored --%s: no job is described", entry->long_name);
    for (size_t i = 0; i < jobs->len; i++) {
        const qbid_job_t *job = g_ptr_array_index(jobs, i);
        add_decisions(decisions, policy, job, facts_for(&situation, job));
    }

    json_t *result =
        json_pack("{soso}", "rules", rules, "decisions", decisions);
    add_answer(result, jobs->len);
    if (as_json)
        print_json(result);
    else
        print_result(result, argv[2]);
    json_decref(result);
    g_ptr_array_unref(jobs);
    qbid_policy_free(policy);
    job_options_clear(&given);
    free_arguments(entries);
    return EXIT_SUCCESS;
}
