#include "trace/formats/sge_record.h"

/* Values of the failure field, from sge_status(5). */
enum {
    FIRST_IN_CLEANUP = 12,
    LAST_IN_CLEANUP = 16,
    MIGRATING = 24,
    RESCHEDULING = 25,
    OVER_LIMIT = 37,
    AFTER_JOB = 100
};

/* Signal N gives this status and N more. */
#define SIGNALLED 128
#define KILLED (SIGNALLED + 9)

/* Usage is sampled, so the last figure may be somewhat under the limit. */
#define NEARLY_ALL 0.9

/* The tasks of a job that a request is for. */
enum {
    GLOBAL,
    MASTER,
    SLAVE,
    SCOPES
};

/* NAN where there is no request. The last two are for each slot. */
typedef struct qb_sge_requests {
    double hard_time, soft_time;
    double cpu_time[SCOPES], memory[SCOPES];
} qb_sge_requests_t;

/* Any part of "h:m:s" may be empty or large. */
static double parse_limit(qb_span_t text)
{
    if (qb_span_is(text, "INFINITY"))
        return INFINITY;
    double seconds = 0;
    do {
        double part = 0;
        qb_span_take_whole(&text, &part);
        seconds = seconds * 60 + part + qb_take_fraction(&text);
    } while (qb_span_accept(&text, ':'));
    return text.length ? NAN : seconds;
}

/* A small letter counts in thousands, and a capital in 1024s. */
static double parse_memory(qb_span_t text)
{
    const qb_span_t letters = QB_LITERAL("kmgt");
    const char *letter = qb_span_find(letters, qb_span_last(text));
    double unit = 1, bytes = NAN;
    for (const char *p = letters.text; letter && p <= letter; p++)
        unit *= 1000;
    text.length -= letter != NULL;
    qb_parse_size(text, unit, &bytes);
    return bytes;
}

static void read_resources(qb_span_t list, int scope,
                           qb_sge_requests_t *requests, qb_entry_t *entry)
{
    while (list.length) {
        qb_span_t value = qb_span_take(&list, ',');
        qb_span_t name = qb_span_take(&value, '=');
        if (qb_span_is(name, "h_rt"))
            requests->hard_time = fmin(requests->hard_time, parse_limit(value));
        else if (qb_span_is(name, "s_rt"))
            requests->soft_time = fmin(requests->soft_time, parse_limit(value));
        else if (qb_span_is(name, "h_cpu") || qb_span_is(name, "s_cpu"))
            requests->cpu_time[scope] =
                fmin(requests->cpu_time[scope], parse_limit(value));
        else if (qb_span_is(name, "h_vmem") || qb_span_is(name, "s_vmem") ||
                 qb_span_is(name, "h_rss") || qb_span_is(name, "mem_free") ||
                 qb_span_is(name, "m_mem_free"))
            requests->memory[scope] =
                fmax(requests->memory[scope], parse_memory(value));
        else if (qb_span_is(name, "gpu") || qb_span_is(name, "gpus") ||
                 qb_span_is(name, "ngpus"))
            qb_span_number(value, &entry->asked.gpus);
        else if (qb_span_is(name, "exclusive") || qb_span_is(name, "excl"))
            entry->exclusive = !value.length || qb_span_is(value, "true") ||
                               qb_span_is(value, "1");
    }
}

/* Such as "-u ann -l h_rt=3600 -scope master -l h_vmem=8G -soft -l gpu=1". */
static qb_sge_requests_t read_category(qb_span_t category, qb_entry_t *entry)
{
    qb_sge_requests_t requests = {NAN, NAN, {NAN, NAN, NAN}, {NAN, NAN, NAN}};
    int scope = GLOBAL;
    bool soft = false;
    while (category.length) {
        qb_span_t option = qb_span_take(&category, ' ');
        if (qb_span_is(option, "-soft") || qb_span_is(option, "-hard")) {
            soft = qb_span_is(option, "-soft");
        } else if (qb_span_is(option, "-scope")) {
            qb_span_t name = qb_span_take(&category, ' ');
            scope = qb_span_is(name, "master")  ? MASTER
                    : qb_span_is(name, "slave") ? SLAVE
                                                : GLOBAL;
        } else if (qb_span_is(option, "-l") && !soft) {
            read_resources(qb_span_take(&category, ' '), scope, &requests,
                           entry);
        }
    }
    return requests;
}

/* One of the slots is the master's. */
static double over_slots(const double *amounts, double slots)
{
    double master = fmax(amounts[MASTER], amounts[GLOBAL]);
    double slaves =
        slots > 1 ? fmax(amounts[SLAVE], amounts[GLOBAL]) * (slots - 1) : NAN;
    return isnan(slaves) ? master : slaves + qb_known_or(master, 0);
}

static void read_ending(const qb_sge_record_t *record, double first_limit,
                        qb_entry_t *entry)
{
    double failure = record->failed, status = record->exit_status;
    /* The limit is kept by another clock than the one that is logged. */
    bool at_limit = entry->run_time + 1 >= first_limit ||
                    entry->cpu_time >= entry->cpu_limit;
    bool stopped = failure == OVER_LIMIT || status > SIGNALLED;
    bool ran_out = failure == 0 ||
                   (failure >= FIRST_IN_CLEANUP && failure <= LAST_IN_CLEANUP);
    entry->out_of_memory =
        failure == OVER_LIMIT && !at_limit &&
        entry->used_memory >= NEARLY_ALL * entry->asked.memory;
    if ((stopped && at_limit) ||
        (failure == OVER_LIMIT && isnan(first_limit) && !entry->out_of_memory))
        entry->ending = QBID_TIMED_OUT;
    else if (status == KILLED && failure == AFTER_JOB)
        entry->ending = QBID_CANCELLED;
    else if (failure == MIGRATING || failure == RESCHEDULING)
        entry->ending = QBID_INTERRUPTED;
    else
        entry->ending = ran_out && status == 0 ? QBID_COMPLETED : QBID_FAILED;
}

static double time_of(double stamp)
{
    return stamp == 0 ? NAN : qb_unix_seconds(stamp);
}

/* Writes a whole number backwards from `end`, and gives its beginning. */
static char *put_before(char *end, double number)
{
    uint64_t rest =
        number > 0 && number < QB_MAX_MAGNITUDE ? (uint64_t)number : 0;
    do
        *--end = (char)('0' + rest % 10);
    while (rest /= 10);
    return end;
}

static void read_texts(const qb_sge_record_t *record, qb_sge_labels_t *labels,
                       qb_entry_t *entry)
{
    char *end = labels->id + sizeof labels->id, *begin = end;
    if (record->task_number > 0) {
        begin = put_before(end, record->task_number) - 1;
        *begin = '_';
    }
    entry->texts[QBID_JOB_ID] =
        qb_span_between(put_before(begin, record->job_number), end);
    end = labels->reservation + sizeof labels->reservation;
    if (record->arid > 0)
        entry->texts[QBID_JOB_RESERVATION] =
            qb_span_between(put_before(end, record->arid), end);
    entry->texts[QBID_JOB_USER] = record->owner;
    entry->texts[QBID_JOB_GROUP] = record->group;
    entry->texts[QBID_JOB_QUEUE] = record->qname;
    entry->texts[QBID_JOB_NAME] = record->job_name;
    if (!qb_span_is(record->project, "NONE"))
        entry->texts[QBID_JOB_PROJECT] = record->project;
}

qbid_status_t qb_sge_read(qbid_trace_t *trace, const qb_sge_record_t *record,
                          qb_sge_labels_t *labels, qb_entry_t *entry)
{
    if (record->pe_taskid.length && !qb_span_is(record->pe_taskid, "NONE"))
        return qb_skip(trace, QBID_SKIP_STEP, "a task of a parallel job");
    read_texts(record, labels, entry);
    entry->asked.cpus = record->slots;
    entry->submit = time_of(record->submission_time);
    entry->start = time_of(record->start_time);
    entry->end = time_of(record->end_time);
    if (!isnan(entry->start)) {
        entry->run_time = record->ru_wallclock;
        entry->cpu_time = record->cpu;
        entry->given.cpus = record->slots;
        entry->used_memory = record->maxvmem;
        entry->node_list = record->hostname;
    }
    qb_sge_requests_t requests = read_category(record->category, entry);
    entry->wall_limit = qb_known_or(requests.hard_time, requests.soft_time);
    entry->cpu_limit = over_slots(requests.cpu_time, record->slots);
    entry->asked.memory = over_slots(requests.memory, record->slots);
    read_ending(record, fmin(requests.hard_time, requests.soft_time), entry);
    return QBID_OK;
}
