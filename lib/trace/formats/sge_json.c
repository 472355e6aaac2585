/* Grid Engine's accounting from version 9 on: a line of JSON for each job. */
#include "trace/formats/formats.h"
#include "trace/formats/json_record.h"
#include "trace/formats/sge_record.h"

typedef struct qb_sge_json_reader {
    qb_json_record_t json;
    qb_sge_labels_t labels;
} qb_sge_json_reader_t;

static qb_match_t match(const qbid_trace_t *trace, qb_span_t line,
                        qb_span_t following)
{
    (void)trace;
    (void)following;
    bool ours = qb_span_first(qb_span_trim(line)) == '{' &&
                qb_span_search(line, qb_span_of("\"job_number\":"));
    return ours ? QB_MATCH : QB_NO_MATCH;
}

static double number_at(const json_t *object, const char *key)
{
    const json_t *value = json_object_get(object, key);
    return json_is_number(value) ? json_number_value(value) : NAN;
}

/* The first releases call the extended usage "usage" too. */
static double usage_at(const json_t *job, const char *key)
{
    static const char *const groups[] = {"rusage", "eusage", "usage"};
    const json_t *usage = json_object_get(job, "usage");
    double number = number_at(usage, key);
    for (size_t i = 0; i < QB_COUNT(groups); i++)
        number = qb_known_or(number,
                             number_at(json_object_get(usage, groups[i]), key));
    return number;
}

static qb_sge_record_t record_of(const json_t *job)
{
    double maxvmem = usage_at(job, "maxvmem");
    return (qb_sge_record_t){
        .qname = qb_json_text_at(job, "qname"),
        .hostname = qb_json_text_at(job, "hostname"),
        .group = qb_json_text_at(job, "group"),
        .owner = qb_json_text_at(job, "owner"),
        .job_name = qb_json_text_at(job, "job_name"),
        .project = qb_json_text_at(job, "project"),
        .category = qb_json_text_at(job, "category"),
        .pe_taskid = qb_json_text_at(job, "pe_taskid"),
        .job_number = number_at(job, "job_number"),
        .task_number = number_at(job, "task_number"),
        .arid = number_at(job, "arid"),
        .submission_time = number_at(job, "submission_time"),
        .start_time = number_at(job, "start_time"),
        .end_time = number_at(job, "end_time"),
        .failed = qb_known_or(number_at(job, "failed"), 0),
        .exit_status = qb_known_or(number_at(job, "exit_status"), 0),
        .slots = number_at(job, "slots"),
        .ru_wallclock = usage_at(job, "ru_wallclock"),
        .cpu = usage_at(job, "cpu"),
        .maxvmem = maxvmem > 0 ? maxvmem : usage_at(job, "maxrss"),
    };
}

static qbid_status_t next(qbid_trace_t *trace, qb_entry_t *entry)
{
    qb_sge_json_reader_t *reader = trace->state;
    qb_span_t line;
    do
        QB_TRY(qb_next_line(trace, &line));
    while (line.text[0] == '#');
    qbid_status_t status = qb_json_record_parse(&reader->json, trace, line);
    if (status == QBID_ERR_NOMEM)
        qb_source_give_back(&trace->source, line);
    QB_TRY(status);

    qb_sge_record_t record = record_of(reader->json.root);
    if (isnan(record.job_number))
        return qb_damaged(trace, "it has no job_number");
    QB_TRY(qb_sge_read(trace, &record, &reader->labels, entry));
    qb_json_record_restore(&reader->json, entry);
    return QBID_OK;
}

static void release(void *state)
{
    qb_json_record_release(&((qb_sge_json_reader_t *)state)->json);
}

const qb_log_format_t qb_sge_json_format = {
    .name = "sge-json",
    .match = match,
    .state_size = sizeof(qb_sge_json_reader_t),
    .next = next,
    .release = release,
};
