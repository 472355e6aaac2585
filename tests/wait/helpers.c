#include "helpers.h"

qbid_job_t *job;
qbid_forecast_t *forecast;

qbid_waits_t *make_waits(const char *settings)
{
    qbid_options_t *options = make_options(settings);
    qbid_waits_t *waits = NULL;
    assert_ok(qbid_waits_new(options, &waits, &error));
    qbid_options_free(options);
    if (!job) {
        assert_ok(qbid_job_new(&job, &error));
        assert_ok(qbid_forecast_new(&forecast, &error));
    }
    return waits;
}

void free_waits(qbid_waits_t *waits)
{
    qbid_waits_free(waits);
    qbid_job_free(job);
    qbid_forecast_free(forecast);
    job = NULL;
}

const qbid_job_t *describe(const char *user, double cpus, double limit)
{
    assert_ok(qbid_job_set_text(job, QBID_JOB_USER, user, &error));
    assert_ok(qbid_job_set_number(job, QBID_JOB_CPUS, cpus, &error));
    assert_ok(qbid_job_set_number(job, QBID_JOB_WALL_TIME, limit, &error));
    return job;
}

qbid_waits_info_t info_of(const qbid_waits_t *waits)
{
    qbid_waits_info_t info = {.size = sizeof info};
    assert_ok(qbid_waits_info(waits, &info, &error));
    return info;
}

void feed(qbid_waits_t *waits, unsigned first, unsigned count)
{
    static const char *const users[] = {"ada", "bob", "eve"};
    for (unsigned n = first; n < first + count; n++) {
        double now = 400.0 * n;
        assert_ok(qbid_waits_submit(
            waits, n, describe(users[n % 3], 1.5 * (1 + n % 7), HOUR), NULL,
            now, forecast, &error));
        for (unsigned back = 0; back < 12 && back <= n; back++) {
            unsigned other = n - back;
            if (back == other * 7 % 10)
                qbid_waits_start(waits, other, now + other % 50, NULL);
            else if (back == 11)
                qbid_waits_finish(waits, other, now, NULL);
            else if (back == 4)
                qbid_waits_refresh(waits, other, NULL, now, forecast, NULL);
        }
    }
}

void assert_same_state(const qbid_waits_t *one, const qbid_waits_t *other)
{
    void *bytes[2];
    size_t sizes[2];
    assert_ok(qbid_waits_save(one, &bytes[0], &sizes[0], &error));
    assert_ok(qbid_waits_save(other, &bytes[1], &sizes[1], &error));
    ck_assert_uint_eq(sizes[0], sizes[1]);
    ck_assert(memcmp(bytes[0], bytes[1], sizes[0]) == 0);
    qbid_free(bytes[0]);
    qbid_free(bytes[1]);
}
