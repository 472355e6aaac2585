#include "job/helpers.h"

#include <stdio.h>

qbid_job_t *new_job(void)
{
    qbid_job_t *job = NULL;
    assert_ok(qbid_job_new(&job, &error));
    return job;
}

qbid_job_t *job_from(const char *text)
{
    qbid_job_t *job = NULL;
    assert_ok(qbid_job_from_jsdl(text, strlen(text), &job, &error));
    return job;
}

qbid_jsdl_t *document_from(const char *text)
{
    qbid_jsdl_t *document = NULL;
    assert_ok(
        qbid_jsdl_parse(text, strlen(text), "a.jsdl", NULL, &document, &error));
    return document;
}

const char *sample_path(const char *name)
{
    char path[100];
    snprintf(path, sizeof path, "../fuzz/corpus/jsdl/%s.jsdl", name);
    return fixture_path(path);
}

const char *range_text(const qbid_job_t *job, qbid_range_t range)
{
    static char text[200];
    size_t count = 0;
    const qbid_interval_t *intervals = qbid_job_range(job, range, &count);
    qbid_intervals_format(intervals, count, text, sizeof text);
    return text;
}
