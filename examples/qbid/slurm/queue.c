/*
 * qbid slurm queue: when a user's jobs should start and end. All that it shows
 * of jobs comes from squeue, run as that user, so PrivateData holds.
 */
#include "common/answer.h"
#include "slurm/adapter.h"
#include "slurm/client/jobs.h"
#include "slurm/hook/tag.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define TIMEOUT 120

static const column_t columns[] = {
    {"job", "job", STYLE_TEXT},
    {"user", "user", STYLE_TEXT},
    {"name", "name", STYLE_TEXT},
    {"state", "state", STYLE_TEXT},
    {"start_text", "start", STYLE_TEXT},
    {"start_bound_text", "starts by", STYLE_TEXT},
    {"end_text", "end", STYLE_TEXT},
    {"end_bound_text", "ends by", STYLE_TEXT},
    {"reason", "reason", STYLE_TEXT},
    {0}};

/* As Unix seconds, and under KEY_text as the user's clock will show it. */
static void set_time(json_t *row, const char *key, double time)
{
    set_figure(row, key, round(time));
    GDateTime *date =
        isfinite(time) ? g_date_time_new_from_unix_local((gint64)time) : NULL;
    if (!date)
        return;
    char *text_key = g_strconcat(key, "_text", NULL);
    char *text = g_date_time_format(date, "%b %d %H:%M");
    set_text(row, text_key, text);
    g_free(text);
    g_free(text_key);
    g_date_time_unref(date);
}

static double first_known(double one, double other)
{
    return isnan(one) ? other : one;
}

static double not_before(double time, double earliest)
{
    return time < earliest ? earliest : time;
}

/* A job that has outrun one figure is expected to reach the next. */
static void describe_times(json_t *row, const slurm_job_t *job,
                           const tag_t *tag, double now)
{
    double start = job->start, start_bound = NAN, ran = 0;
    if (job->phase == JOB_RUNNING) {
        ran = now - start;
    } else {
        bool is_eligible = job_is_eligible(job, now);
        start =
            not_before(first_known(is_eligible ? tag->start : NAN, start), now);
        start_bound =
            is_eligible && tag->start_bound >= start ? tag->start_bound : NAN;
    }
    double bound =
        tag->bound >= ran ? fmin(tag->bound, job->limit) : job->limit;
    double estimate = tag->estimate >= ran ? fmin(tag->estimate, bound) : bound;
    set_time(row, "start", start);
    set_time(row, "start_bound", start_bound);
    set_time(row, "end", not_before(start + estimate, now));
    set_time(row, "end_bound",
             not_before(first_known(start_bound, start) + bound, now));
}

static json_t *describe_job(const slurm_job_t *job, double now)
{
    tag_t tag = tag_read(job->admin_comment);
    json_t *row = json_object();
    set_text(row, "job", job_name(job).text);
    set_text(row, "user", job->user);
    set_text(row, "name", job->name);
    set_text(row, "partition", job->partitions);
    set_text(row, "state", job->state);
    if (job->phase == JOB_WAITING)
        set_text(row, "reason", job->reason);
    set_figure(row, "estimate", tag.estimate);
    set_figure(row, "bound", tag.bound);
    set_figure(row, "limit", job->limit);
    set_figure(row, "bid", tag.bid);
    describe_times(row, job, &tag, now);
    return row;
}

/* The service keeps it up to date on jobs that wait or run. */
static double find_balance(const slurm_jobs_t *jobs, const char *user)
{
    double balance = NAN, latest = -INFINITY;
    for (const slurm_job_t *job = jobs->all; job < jobs->all + jobs->count;
         job++) {
        double figure = tag_read(job->admin_comment).balance;
        double time = job->phase == JOB_ENDED ? job->end : INFINITY;
        if ((strcmp(job->user, user) == 0 ||
             strcmp(job->uid_text, user) == 0) &&
            !isnan(figure) && time > latest) {
            balance = figure;
            latest = time;
        }
    }
    return balance;
}

static void add_answer(json_t *result, double now)
{
    const json_t *rows = json_object_get(result, "jobs");
    double waiting = 0, next_start = NAN, unforecast = 0;
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        unforecast += isnan(get_figure(row, "estimate"));
        if (json_object_get(row, "reason")) {
            waiting++;
            next_start = fmin(next_start, get_figure(row, "start"));
        }
    }
    answer_add(result, "%s waiting and %s running.",
               count_words(waiting, "job"),
               number_words((double)json_array_size(rows) - waiting, 0));
    if (next_start > now)
        answer_add(result, "The next should start in %s.",
                   duration_words(next_start - now));
    else if (!isnan(next_start))
        answer_add(result, "The next should start at any moment.");
    if (unforecast > 0)
        answer_add(result,
                   "With no forecast yet, the times of %s go by Slurm's plan "
                   "and the time limit.",
                   count_words(unforecast, "job"));
    double allowance = get_figure(result, "allowance"),
           balance = get_figure(result, "balance");
    if (allowance > 0)
        answer_add(result, "The allowance is %s a day.",
                   number_words(allowance, 2));
    if (!isnan(balance))
        answer_add(result, "Of the allowance, %s can be spent now.",
                   number_words(balance, 2));
}

static json_t *describe(const slurm_jobs_t *jobs, const char *user,
                        const config_t *config)
{
    double now = (double)time(NULL);
    json_t *result = json_object(), *rows = json_array();
    for (int phase = JOB_RUNNING; phase >= JOB_WAITING; phase--)
        for (size_t i = 0; i < jobs->count; i++)
            if (jobs->all[i].phase == (job_phase_t)phase)
                json_array_append_new(rows, describe_job(&jobs->all[i], now));
    set_figure(result, "allowance",
               config && config->allowance > 0 ? config->allowance : NAN);
    set_figure(result, "balance", find_balance(jobs, user));
    json_object_set_new(result, "jobs", rows);
    add_answer(result, now);
    return result;
}

int slurm_queue_command(int argc, char **argv)
{
    char *user = NULL;
    gboolean as_json = FALSE, shows_all = FALSE;
    const GOptionEntry entries[] = {
        {"user", 'u', 0, G_OPTION_ARG_STRING, &user,
         "Whose jobs to show (your own; root sees all)", "NAME"},
        {"all", 'a', 0, G_OPTION_ARG_NONE, &shows_all,
         "Show every job that squeue shows you", NULL},
        JSON_OPTION(&as_json),
        {0}};
    const syntax_t syntax = {.operands = "",
                             .summary = "Show when jobs should start and end, "
                                        "and what is left of your allowance.",
                             .details =
                                 "'start' and 'end' are the likeliest times. "
                                 "About nine jobs in ten keep to\n"
                                 "'starts by' and 'ends by'.",
                             .entries = entries};
    parse_arguments(&syntax, argc, argv);
    if (user && shows_all)
        die_usage("--user and --all do not go together");
    uid_text_t own = uid_text(getuid());
    shows_all |= !user && getuid() == 0;
    config_t *config = adapter_config_if_any();

    qbid_error_t err;
    slurm_jobs_t jobs;
    char *filter =
        shows_all ? NULL : g_strconcat("--user=", user ? user : own.text, NULL);
    if (!jobs_read(&(client_t){.timeout = TIMEOUT}, filter, &jobs, &err))
        die_input("%s", err.message);
    json_t *result = describe(&jobs, user ? user : own.text, config);
    if (as_json) {
        print_json(result);
    } else {
        print_answer(result);
        if (json_array_size(json_object_get(result, "jobs")))
            print_table(columns, json_object_get(result, "jobs"));
    }
    json_decref(result);
    jobs_release(&jobs);
    g_free(filter);
    config_free(config);
    free_arguments(entries);
    return EXIT_SUCCESS;
}
