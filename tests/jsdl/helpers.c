#include "jsdl/helpers.h"

#include <stdio.h>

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
