/*
 * One profiler among threads.
 *
 *     cc threads.c -pthread $(pkg-config --cflags --libs qbid) && ./a.out
 *
 * Calls that take a const handle share a read lock; the others take the write
 * lock. Each thread has its own job, forecast and error.
 */
#include <qbid/qbid.h>

#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    THREADS = 4,
    JOBS = 500,
    REQUEST = 7200
};

static qbid_profiler_t *profiler;
static pthread_rwlock_t lock = PTHREAD_RWLOCK_INITIALIZER;

typedef struct user {
    const char *name;
    double run_time, estimate;
} user_t;

static void check(qbid_status_t status, const qbid_error_t *err)
{
    if (status != QBID_OK) {
        fprintf(stderr, "threads: %s\n", err->message);
        exit(EXIT_FAILURE);
    }
}

static void *run_jobs(void *data)
{
    user_t *user = data;
    qbid_error_t err;
    qbid_job_t *job = NULL;
    qbid_forecast_t *forecast = NULL;
    check(qbid_job_new(&job, &err), &err);
    check(qbid_forecast_new(&forecast, &err), &err);
    check(qbid_job_set_text(job, QBID_JOB_USER, user->name, &err), &err);
    check(qbid_job_set_number(job, QBID_JOB_WALL_TIME, REQUEST, &err), &err);

    for (int i = 0; i < JOBS; i++) {
        double now = (double)i * REQUEST, end = now + user->run_time;
        qbid_ticket_t ticket = 0;
        pthread_rwlock_wrlock(&lock);
        check(qbid_profiler_submit(profiler, job, now, NULL, &ticket, &err),
              &err);
        pthread_rwlock_unlock(&lock);

        qbid_outcome_t done = QBID_OUTCOME(QBID_COMPLETED, now, end);
        pthread_rwlock_wrlock(&lock);
        check(qbid_profiler_finish(profiler, ticket, &done, &err), &err);
        pthread_rwlock_unlock(&lock);

        pthread_rwlock_rdlock(&lock);
        check(qbid_profiler_predict(profiler, job, end, forecast, &err), &err);
        pthread_rwlock_unlock(&lock);
    }
    user->estimate = qbid_forecast_wall_time(forecast);
    qbid_forecast_free(forecast);
    qbid_job_free(job);
    return NULL;
}

int main(void)
{
    qbid_error_t err;
    check(qbid_profiler_new(NULL, NULL, &profiler, &err), &err);
    user_t users[THREADS] = {
        {"ada", 60}, {"ben", 600}, {"cy", 1800}, {"di", 5400}};
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        if (pthread_create(&threads[i], NULL, run_jobs, &users[i]) != 0)
            return EXIT_FAILURE;

    bool has_learned = true;
    for (int i = 0; i < THREADS; i++) {
        pthread_join(threads[i], NULL);
        printf("%-3s runs for %4.0f s; the forecast is %4.0f s\n",
               users[i].name, users[i].run_time, users[i].estimate);
        has_learned &= fabs(users[i].estimate / users[i].run_time - 1) < 0.5;
    }
    qbid_profiler_free(profiler);
    return has_learned ? EXIT_SUCCESS : EXIT_FAILURE;
}
