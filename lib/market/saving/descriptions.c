/* Fields go with their numbers, and are read through the setters' checks. */
#include "market/saving/descriptions.h"

#include "core/error.h"
#include "job/job.h"
#include "job/resource.h"

#include <math.h>

enum {
    END,
    NUMBER,
    TEXT,
    UNLIMITED,
    REQUEST,
    CHARGING
};

static void put_field(qb_writer_t *writer, uint8_t kind, int field,
                      double number, const char *text)
{
    if (kind == NUMBER ? isnan(number) : kind == TEXT && !*text)
        return;
    qb_put_u8(writer, kind);
    qb_put_u8(writer, (uint8_t)field);
    qb_put_f64(writer, number);
    qb_put_text(writer, text);
}

typedef struct qb_market_field {
    uint8_t kind, field;
    double number;
    const char *text;
} qb_market_field_t;

static bool get_field(qb_reader_t *reader, qb_market_field_t *out)
{
    out->kind = qb_get_u8(reader);
    if (out->kind == END)
        return false;
    out->field = qb_get_u8(reader);
    out->number = qb_get_f64(reader);
    out->text = qb_get_text(reader);
    return !reader->problem;
}

static qbid_status_t check_set(qb_reader_t *reader, qbid_status_t status,
                               qbid_error_t *err)
{
    return qb_require_ok(reader, status, "a description has a wrong field",
                         err);
}

void qb_market_put_resource(qb_writer_t *writer,
                            const qbid_resource_t *resource)
{
    qb_put_u8(writer, resource != NULL);
    if (!resource)
        return;
    for (int i = 0; i < QB_RESOURCE_NUMBERS; i++)
        put_field(writer, NUMBER, i, qb_resource_number(resource, i, NAN), "");
    for (int i = 0; i < QB_RESOURCE_TEXTS; i++)
        put_field(writer, TEXT, i, 0, qbid_resource_text(resource, i));
    put_field(writer, CHARGING, resource->charging, 0, "");
    qb_put_u8(writer, END);
}

qbid_status_t qb_market_get_resource(qb_reader_t *reader,
                                     qbid_resource_t **resource,
                                     qbid_error_t *err)
{
    if (!qb_get_u8(reader))
        return QBID_OK;
    QB_TRY(qbid_resource_new(resource, err));
    for (qb_market_field_t is; get_field(reader, &is);) {
        qbid_status_t status = QBID_ERR_INVALID;
        if (is.kind == NUMBER)
            status =
                qbid_resource_set_number(*resource, is.field, is.number, NULL);
        else if (is.kind == TEXT)
            status = qbid_resource_set_text(*resource, is.field, is.text, NULL);
        else if (is.kind == CHARGING)
            status = qbid_resource_set_charging(*resource, is.field, NULL);
        QB_TRY(check_set(reader, status, err));
    }
    return QBID_OK;
}

void qb_market_put_description(qb_writer_t *writer, const qbid_job_t *job)
{
    qb_put_u8(writer, job != NULL);
    if (!job)
        return;
    for (int i = 0; i < QB_JOB_NUMBERS; i++) {
        put_field(writer, NUMBER, i, qb_job_number(job, i, NAN), "");
        if (qbid_job_is_unlimited(job, i))
            put_field(writer, UNLIMITED, i, 0, "");
    }
    for (int i = QBID_JOB_EXCLUSIVE; i <= QBID_JOB_THREADS; i++)
        put_field(writer, NUMBER, i, qbid_job_number(job, i, NAN), "");
    for (int i = 0; i < QB_JOB_TEXTS; i++)
        put_field(writer, TEXT, i, 0, qb_job_text(job, i));
    for (size_t i = 0; i < job->request_count; i++)
        put_field(writer, REQUEST, job->requests[i].scope,
                  job->requests[i].amount, job->requests[i].name);
    qb_put_u8(writer, END);
}

qbid_status_t qb_market_get_description(qb_reader_t *reader, qbid_job_t **job,
                                        qbid_error_t *err)
{
    if (!qb_get_u8(reader))
        return QBID_OK;
    QB_TRY(qbid_job_new(job, err));
    for (qb_market_field_t is; get_field(reader, &is);) {
        qbid_status_t status = QBID_ERR_INVALID;
        if (is.kind == NUMBER)
            status = qbid_job_set_number(*job, is.field, is.number, NULL);
        else if (is.kind == TEXT)
            status = qbid_job_set_text(*job, is.field, is.text, NULL);
        else if (is.kind == UNLIMITED)
            status = qbid_job_set_unlimited(*job, is.field, NULL);
        else if (is.kind == REQUEST)
            status =
                qbid_job_set_request(*job, is.text, is.number, is.field, NULL);
        QB_TRY(check_set(reader, status, err));
    }
    return QBID_OK;
}
