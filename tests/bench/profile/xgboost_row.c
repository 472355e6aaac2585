/*
 * One prediction, by XGBoost's C API and by a profiler that has learned the
 * same log. xgboost_peer.py runs it with MODEL ROWS LOG.
 *
 * XGBoost gets its features ready-made and gives one number. The profiler
 * starts from the job and gives a whole distribution.
 */
#include "bench.h"

#include <qbid/qbid.h>
#include <xgboost/c_api.h>

#include <inttypes.h>
#include <math.h>

#define FEATURES 72
#define ROWS 2000
#define ROUNDS 5

static float rows[ROWS][FEATURES];

static void check_xgboost(int status)
{
    if (status != 0) {
        fprintf(stderr, "XGBoost: %s\n", XGBGetLastError());
        exit(EXIT_FAILURE);
    }
}

static void predict_by_matrix(BoosterHandle booster, const float *row)
{
    DMatrixHandle matrix = NULL;
    bst_ulong count = 0;
    const float *result = NULL;
    check_xgboost(XGDMatrixCreateFromMat(row, 1, FEATURES, NAN, &matrix));
    check_xgboost(XGBoosterPredict(booster, matrix, 0, 0, 0, &count, &result));
    check_xgboost(XGDMatrixFree(matrix));
}

static void predict_in_place(BoosterHandle booster, const float *row)
{
    static const char config[] =
        "{\"type\":0,\"training\":false,\"iteration_begin\":0,"
        "\"iteration_end\":0,\"strict_shape\":false,\"cache_id\":0,"
        "\"missing\":NaN}";
    char array[128];
    snprintf(array, sizeof array,
             "{\"data\":[%" PRIuPTR ",true],\"shape\":[1,%d],"
             "\"typestr\":\"<f4\",\"version\":3}",
             (uintptr_t)row, FEATURES);
    const bst_ulong *shape = NULL;
    bst_ulong dimensions = 0;
    const float *result = NULL;
    check_xgboost(XGBoosterPredictFromDense(booster, array, config, NULL,
                                            &shape, &dimensions, &result));
}

static double time_xgboost(BoosterHandle booster,
                           void (*predict)(BoosterHandle, const float *))
{
    predict(booster, rows[0]);
    double start = cpu_seconds();
    for (size_t i = 0; i < (size_t)ROUNDS * ROWS; i++)
        predict(booster, rows[i % ROWS]);
    return (cpu_seconds() - start) * 1e6 / (ROUNDS * ROWS);
}

/* Learns the log, keeping its last jobs. Returns the last submit time. */
static double learn_log(qbid_profiler_t *profiler, const char *path,
                        qbid_job_t *jobs[ROWS])
{
    qbid_trace_t *trace = NULL;
    qbid_job_t *job = NULL;
    qbid_outcome_t outcome = {.size = sizeof outcome};
    MUST(qbid_trace_open(path, NULL, &trace, NULL));
    MUST(qbid_job_new(&job, NULL));
    size_t count = 0;
    while (qbid_trace_next(trace, job, &outcome, NULL) == QBID_OK) {
        if (qbid_profiler_replay(profiler, job, &outcome, NULL, NULL) !=
            QBID_OK)
            continue;
        qbid_job_free(jobs[count % ROWS]);
        MUST(qbid_job_clone(job, &jobs[count++ % ROWS], NULL));
    }
    MUST(count >= ROWS ? QBID_OK : QBID_ERR_FORMAT);
    qbid_job_free(job);
    qbid_trace_free(trace);
    return outcome.submit;
}

static double time_profiler(const char *log)
{
    qbid_profiler_t *profiler = NULL;
    qbid_forecast_t *forecast = NULL;
    qbid_job_t *jobs[ROWS] = {NULL};
    MUST(qbid_profiler_new(NULL, NULL, &profiler, NULL));
    MUST(qbid_forecast_new(&forecast, NULL));
    double now = learn_log(profiler, log, jobs);

    double start = cpu_seconds();
    for (size_t i = 0; i < (size_t)ROUNDS * ROWS; i++)
        MUST(qbid_profiler_predict(profiler, jobs[i % ROWS], now, forecast,
                                   NULL));
    double spent = cpu_seconds() - start;

    for (size_t i = 0; i < ROWS; i++)
        qbid_job_free(jobs[i]);
    qbid_forecast_free(forecast);
    qbid_profiler_free(profiler);
    return spent * 1e6 / (ROUNDS * ROWS);
}

int main(int argc, char **argv)
{
    FILE *file = argc == 4 ? fopen(argv[2], "rb") : NULL;
    if (!file || fread(rows, sizeof rows, 1, file) != 1) {
        fprintf(stderr, "usage: %s MODEL ROWS LOG\n", argv[0]);
        return EXIT_FAILURE;
    }
    fclose(file);

    BoosterHandle booster = NULL;
    check_xgboost(XGBoosterCreate(NULL, 0, &booster));
    check_xgboost(XGBoosterLoadModel(booster, argv[1]));
    check_xgboost(XGBoosterSetParam(booster, "nthread", "1"));
    double by_matrix = time_xgboost(booster, predict_by_matrix);
    double in_place = time_xgboost(booster, predict_in_place);
    check_xgboost(XGBoosterFree(booster));

    double ours = time_profiler(argv[3]);
    printf("  One prediction: %.1f us by XGBoost's matrix, %.1f in place, %.1f "
           "by %s; %.1f times the faster.\n",
           by_matrix, in_place, ours, qbid_profiler_name(0),
           fmin(by_matrix, in_place) / ours);
    return EXIT_SUCCESS;
}
