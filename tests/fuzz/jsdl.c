/* Whatever is read must be written, and then read back as the same job. */
#include "fuzz/target.h"

#include <qbid/jsdl.h>

#include <stdlib.h>
#include <string.h>

static void require(bool holds)
{
    if (!holds)
        abort();
}

static void check_round_trip(const qbid_job_t *job)
{
    char *text = NULL;
    qbid_options_t *unswept = NULL;
    qbid_jsdl_t *document = NULL;
    qbid_job_t *copy = NULL;
    require(qbid_job_to_jsdl(job, &text, NULL) == QBID_OK);
    require(qbid_job_new(&copy, NULL) == QBID_OK);
    require(qbid_options_new(&unswept, NULL) == QBID_OK);
    require(qbid_options_set(unswept, "sweeps", "false", NULL) == QBID_OK);

    /* Elements that were moved can lie a little deeper than before. */
    qbid_status_t status =
        qbid_jsdl_parse(text, strlen(text), NULL, unswept, &document, NULL);
    if (status == QBID_OK)
        status = qbid_jsdl_job(document, 0, copy, NULL);
    require(status == QBID_OK || status == QBID_ERR_LIMIT);
    if (status == QBID_OK) {
        require(!strcmp(qbid_job_text(job, QBID_JOB_NAME),
                        qbid_job_text(copy, QBID_JOB_NAME)));
        for (qbid_job_number_t field = 0; field <= QBID_JOB_TASKS; field++)
            require(qbid_job_number(job, field, -1) ==
                    qbid_job_number(copy, field, -1));
    }
    qbid_jsdl_free(document);
    qbid_options_free(unswept);
    qbid_job_free(copy);
    qbid_free(text);
}

static void read_entry(qbid_jsdl_t *document, size_t index)
{
    qbid_error_t err;
    qbid_job_t *job = NULL;
    qbid_resource_t *resource = NULL;
    char *text = NULL;
    require(qbid_job_new(&job, NULL) == QBID_OK);
    require(qbid_resource_new(&resource, NULL) == QBID_OK);
    if (qbid_jsdl_job(document, index, job, &err) == QBID_OK)
        check_round_trip(job);
    if (qbid_jsdl_resource(document, index, resource, &err) == QBID_OK)
        require(qbid_resource_to_jsdl(resource, &text, NULL) == QBID_OK);
    require(qbid_resource_matches(resource, job, &err) ==
            qbid_resource_matches(resource, job, NULL));
    qbid_free(text);
    qbid_resource_free(resource);
    qbid_job_free(job);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    qbid_error_t err;
    qbid_jsdl_t *document = NULL;
    if (qbid_jsdl_parse(data, size, "input", NULL, &document, &err) != QBID_OK)
        return 0;
    read_entry(document, 0);
    if (qbid_jsdl_count(document) > 1)
        read_entry(document, qbid_jsdl_count(document) - 1);
    qbid_jsdl_free(document);
    return 0;
}
