#include "job/helpers.h"

qbid_job_t *new_job(void)
{
    qbid_job_t *job = NULL;
    assert_ok(qbid_job_new(&job, &error));
    return job;
}

const char *range_text(const qbid_job_t *job, qbid_range_t range)
{
    static char text[200];
    size_t count = 0;
    const qbid_interval_t *intervals = qbid_job_range(job, range, &count);
    qbid_intervals_format(intervals, count, text, sizeof text);
    return text;
}
