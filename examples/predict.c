/*
 * Forecasting run times from a scheduler's own loop.
 *
 *     cc predict.c $(pkg-config --cflags --libs qbid) && ./a.out
 *
 * One user always asks for four hours. Her "mesh" jobs take about ten minutes
 * and her "solve" jobs about two hours, which the profiler has to find out.
 */
#include <qbid/qbid.h>

#include <stdio.h>
#include <stdlib.h>

#define HOUR 3600.0

static qbid_error_t err;

static void check(qbid_status_t status)
{
    if (status != QBID_OK) {
        fprintf(stderr, "predict: %s\n", err.message);
        exit(EXIT_FAILURE);
    }
}

int main(void)
{
    qbid_profiler_t *profiler = NULL;
    qbid_job_t *job = NULL;
    qbid_forecast_t *forecast = NULL;
    check(qbid_profiler_new(NULL, NULL, &profiler, &err));
    check(qbid_job_new(&job, &err));
    check(qbid_forecast_new(&forecast, &err));
    check(qbid_job_set_text(job, QBID_JOB_USER, "ada", &err));
    check(qbid_job_set_number(job, QBID_JOB_WALL_TIME, 4 * HOUR, &err));

    qbid_random_t random;
    qbid_random_seed(&random, 1, 0);
    double now = 0;
    printf("job  name    forecast     bound    actual\n");
    for (int number = 1; number <= 400; number++) {
        bool solves = qbid_random_below(&random, 2);
        const char *name = solves ? "solve" : "mesh";
        check(qbid_job_set_text(job, QBID_JOB_NAME, name, &err));

        /* At the submit: get a forecast, and keep the ticket with the job. */
        qbid_ticket_t ticket = 0;
        check(
            qbid_profiler_submit(profiler, job, now, forecast, &ticket, &err));

        /* At the end: hand the ticket back with the outcome. */
        double actual = (solves ? 2 * HOUR : HOUR / 6) *
                        (0.9 + 0.2 * qbid_random_uniform(&random));
        qbid_outcome_t done = QBID_OUTCOME(QBID_COMPLETED, now, now + actual);
        check(qbid_profiler_finish(profiler, ticket, &done, &err));
        now += actual;

        if (number <= 2 || number % 50 == 0)
            printf("%3d  %-5s %8.0f s %7.0f s %7.0f s\n", number, name,
                   qbid_forecast_wall_time(forecast),
                   qbid_forecast_bound(forecast), actual);
    }

    /* Asking changes nothing, and a forecast is a whole distribution. */
    check(qbid_job_set_text(job, QBID_JOB_NAME, "solve", &err));
    check(qbid_profiler_predict(profiler, job, now, forecast, &err));
    printf("\nNine in ten solves end within %.0f s. After an hour, about %.0f "
           "s are left.\n",
           qbid_forecast_quantile(forecast, 0.9),
           qbid_forecast_remaining(forecast, HOUR));

    qbid_profiler_info_t info = {.size = sizeof info};
    check(qbid_profiler_info(profiler, &info, &err));
    printf("Accuracy: %.2f, against %.2f for her requests.\n", info.accuracy,
           info.request_accuracy);

    qbid_forecast_free(forecast);
    qbid_job_free(job);
    qbid_profiler_free(profiler);
    return info.accuracy > info.request_accuracy ? EXIT_SUCCESS : EXIT_FAILURE;
}
