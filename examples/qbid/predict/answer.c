#include "common/answer.h"
#include "common/errors.h"
#include "predict/predict.h"

#include <math.h>
#include <string.h>

static const column_t facts[] = {
    {"model", "Model", STYLE_TEXT},
    {"user", "User", STYLE_TEXT},
    {"at", "Submitted", STYLE_TIME},
    {"requested", "Requested", STYLE_DURATION},
    {"predicted", "Estimated wall time", STYLE_DURATION},
    {"bound", "Safe bound", STYLE_DURATION},
    {"cpu_time", "Estimated CPU time", STYLE_DURATION},
    {"requested_memory", "Requested memory", STYLE_BYTES},
    {"predicted_memory", "Estimated memory", STYLE_BYTES},
    {"memory_bound", "Safe bound on memory", STYLE_BYTES},
    {"elapsed", "Has run for", STYLE_DURATION},
    {"remaining", "Time left (median)", STYLE_DURATION},
    {0}};

static const column_t quantile_columns[] = {
    {"level", "Chance", STYLE_PERCENT, 1},
    {"seconds", "Ends within", STYLE_DURATION},
    {0}};

static const column_t evidence_columns[] = {
    {"job", "Earlier job", STYLE_TEXT},
    {"weight", "Weight", STYLE_PERCENT, 1},
    {"runtime", "Ran", STYLE_DURATION},
    {"requested", "Requested", STYLE_DURATION},
    {"cpus", "CPUs", STYLE_NUMBER},
    {"end", "Ended", STYLE_TIME},
    {"status", "Status", STYLE_TEXT},
    {0}};

static const column_t memory_columns[] = {
    {"job", "Earlier job", STYLE_TEXT},
    {"weight", "Weight", STYLE_PERCENT, 1},
    {"used_memory", "Used", STYLE_BYTES},
    {"requested_memory", "Requested", STYLE_BYTES},
    {"out_of_memory", "Ran out", STYLE_TEXT},
    {0}};

static double unknown_if_zero(double value)
{
    return value > 0 ? value : NAN;
}

static double catch_up(qbid_profiler_t *profiler, double at)
{
    qbid_profiler_info_t info = {.size = sizeof info};
    qbid_error_t err;
    check_input(
        qbid_profiler_advance(profiler, isnan(at) ? INFINITY : at, &err), &err);
    check_input(qbid_profiler_info(profiler, &info, &err), &err);
    return isnan(at) ? info.last_end : at;
}

static json_t *list_quantiles(const qbid_forecast_t *forecast,
                              const GArray *levels)
{
    json_t *rows = json_array();
    for (size_t i = 0; i < levels->len; i++) {
        double level = g_array_index(levels, double, i);
        json_t *row = json_object();
        set_figure(row, "level", level);
        set_figure(row, "seconds", qbid_forecast_quantile(forecast, level));
        json_array_append_new(rows, row);
    }
    return rows;
}

static json_t *describe_evidence(const qbid_evidence_t *evidence)
{
    json_t *row = json_object();
    set_text(row, "job", evidence->id[0] ? evidence->id : NULL);
    set_figure(row, "weight", evidence->weight);
    set_figure(row, "runtime", evidence->run_time);
    set_figure(row, "requested", unknown_if_zero(evidence->requested));
    set_figure(row, "cpus", evidence->cpus);
    set_figure(row, "end", evidence->end);
    set_text(row, "status", qbid_ending_name((qbid_ending_t)evidence->ending));
    return row;
}

static void add_evidence(json_t *answer, const qbid_profiler_t *profiler,
                         const question_t *question, double at)
{
    qbid_evidence_t evidence[QBID_MAX_EVIDENCE];
    size_t count = 0;
    qbid_error_t err;
    check_input(qbid_profiler_evidence(profiler, question->job, at, evidence,
                                       sizeof *evidence, QBID_MAX_EVIDENCE,
                                       &count, &err),
                &err);
    json_t *rows = json_array();
    double weight = 0;
    for (size_t i = 0; i < count; i++) {
        weight += evidence[i].weight;
        if (i < question->most_evidence)
            json_array_append_new(rows, describe_evidence(&evidence[i]));
    }
    set_figure(answer, "evidence_jobs", (double)count);
    set_figure(answer, "evidence_weight", weight);
    json_object_set_new(answer, "evidence", rows);
}

static json_t *list_memory_evidence(const qbid_profiler_t *profiler,
                                    const question_t *question, double at)
{
    qbid_memory_evidence_t evidence[QBID_MAX_EVIDENCE];
    size_t count = 0;
    qbid_error_t err;
    check_input(qbid_profiler_memory_evidence(
                    profiler, question->job, at, evidence, sizeof *evidence,
                    question->most_evidence, &count, &err),
                &err);
    json_t *rows = json_array();
    for (size_t i = 0; i < count; i++) {
        json_t *row =
            json_pack("{sb}", "out_of_memory", evidence[i].out_of_memory);
        set_text(row, "job", evidence[i].id[0] ? evidence[i].id : NULL);
        set_figure(row, "weight", evidence[i].weight);
        set_figure(row, "used_memory", evidence[i].used);
        set_figure(row, "requested_memory",
                   unknown_if_zero(evidence[i].requested));
        json_array_append_new(rows, row);
    }
    return rows;
}

/* Only where the profiler has learned of memory at all. */
static void add_memory(json_t *answer, const qbid_profiler_t *profiler,
                       const question_t *question, double at,
                       qbid_forecast_t *forecast)
{
    qbid_profiler_info_t info = {.size = sizeof info};
    qbid_error_t err;
    check_input(qbid_profiler_memory_info(profiler, &info, &err), &err);
    if (!info.learned)
        return;
    check_input(qbid_profiler_predict_memory(profiler, question->job, at,
                                             forecast, &err),
                &err);
    set_figure(answer, "requested_memory",
               unknown_if_zero(qbid_forecast_limit(forecast)));
    set_figure(answer, "predicted_memory",
               round(qbid_forecast_estimate(forecast)));
    set_figure(answer, "memory_bound", qbid_forecast_bound(forecast));
    json_object_set_new(answer, "memory_evidence",
                        list_memory_evidence(profiler, question, at));
    answer_add(answer,
               "It should use about %s of memory, and is unlikely to pass %s.",
               bytes_words(qbid_forecast_estimate(forecast)),
               bytes_words(qbid_forecast_bound(forecast)));
}

json_t *predict_answer(qbid_profiler_t *profiler, const question_t *question)
{
    double at = catch_up(profiler, question->at);
    qbid_forecast_t *forecast = NULL;
    qbid_error_t err;
    check_input(qbid_forecast_new(&forecast, &err), &err);
    check_input(
        qbid_profiler_predict(profiler, question->job, at, forecast, &err),
        &err);

    const char *user = qbid_job_text(question->job, QBID_JOB_USER);
    json_t *answer = json_object();
    set_text(answer, "model", qbid_profiler_model(profiler));
    set_text(answer, "user", *user ? user : NULL);
    set_figure(answer, "at", at);
    set_figure(answer, "requested",
               unknown_if_zero(qbid_forecast_limit(forecast)));
    set_figure(answer, "predicted", qbid_forecast_wall_time(forecast));
    set_figure(answer, "bound", qbid_forecast_bound(forecast));
    set_figure(answer, "cpu_time", qbid_forecast_cpu_time(forecast));
    if (!isnan(question->elapsed)) {
        set_figure(answer, "elapsed", question->elapsed);
        set_figure(answer, "remaining",
                   qbid_forecast_remaining(forecast, question->elapsed));
    }
    json_object_set_new(answer, "quantiles",
                        list_quantiles(forecast, question->levels));
    add_evidence(answer, profiler, question, at);
    answer_add(answer,
               "The job should run for about %s, and is unlikely to pass %s.",
               duration_words(qbid_forecast_wall_time(forecast)),
               duration_words(qbid_forecast_bound(forecast)));
    add_memory(answer, profiler, question, at, forecast);
    qbid_forecast_free(forecast);
    return answer;
}

static void print_evidence(const json_t *answer)
{
    const char *model = json_string_value(json_object_get(answer, "model"));
    double count = get_figure(answer, "evidence_jobs");
    if (count > 0)
        printf("The forecast leans on %.0f of the user's earlier jobs, for "
               "%.0f%% of its weight.\n",
               count, 100 * get_figure(answer, "evidence_weight"));
    else if (strcmp(model, "evolved") == 0)
        printf("The evolved model cannot say which jobs it leans on.\n");
    else if (json_is_null(json_object_get(answer, "user")))
        printf("The job names no user, so it leans on no earlier job. Give "
               "--user.\n");
    else
        printf("The forecast leans on no earlier job of this user.\n");

    const json_t *rows = json_object_get(answer, "evidence");
    if (json_array_size(rows))
        print_table(evidence_columns, rows);
}

void predict_print(const json_t *answer)
{
    print_answer(answer);
    print_facts(facts, answer);
    putchar('\n');
    print_table(quantile_columns, json_object_get(answer, "quantiles"));
    putchar('\n');
    print_evidence(answer);
    const json_t *rows = json_object_get(answer, "memory_evidence");
    if (json_array_size(rows)) {
        printf("\nThe forecast of memory leans on these.\n");
        print_table(memory_columns, rows);
    }
}
