/* sacct --json, one job at a time and without its steps. */
#include "trace/formats/formats.h"
#include "trace/formats/json_stream.h"
#include "trace/slurm.h"

#include <jansson.h>

/* Where Slurm writes a bare number, these stand for "unset" and "no limit". */
#define NO_VALUE 4294967294.0
#define NO_LIMIT 4294967295.0

typedef enum qb_sacct_json_place {
    OUTSIDE,
    IN_DOCUMENT,
    IN_JOBS
} qb_sacct_json_place_t;

typedef struct qb_sacct_json_reader {
    qb_sacct_json_place_t place;
    bool found_jobs;
    bool unparsed; /* The excerpt awaits a second try. */
    qb_excerpt_t excerpt;
    json_t *job;
    char id[2 * QB_NUMBER_SIZE + 256];
} qb_sacct_json_reader_t;

static qb_match_t match(const qbid_trace_t *trace, qb_span_t line,
                        qb_span_t following)
{
    (void)trace;
    (void)following;
    line = qb_span_trim(line);
    if (!qb_span_accept(&line, '{'))
        return QB_NO_MATCH;
    line = qb_span_trim(line);
    return line.length == 0 || line.text[0] == '"' ? QB_MATCH : QB_NO_MATCH;
}

static qbid_status_t start(qbid_trace_t *trace, qb_cursor_t matched)
{
    qb_source_advance(&trace->source, matched);
    return QBID_OK;
}

static qbid_status_t unexpected(qbid_trace_t *trace, char found)
{
    trace->line = trace->source.lines + 1;
    return qb_refuse(trace, "the JSON is malformed: unexpected '%c'",
                     found > ' ' && found <= '~' ? found : '?');
}

/* Appends `"key":` to the excerpt, and stops before the value. */
static qbid_status_t take_key(qbid_trace_t *trace, char next, qb_span_t *key)
{
    qb_excerpt_t *excerpt = &((qb_sacct_json_reader_t *)trace->state)->excerpt;
    size_t before = excerpt->length;
    if (next != '"')
        return unexpected(trace, next);
    QB_TRY(qb_json_pass(trace, excerpt));
    *key =
        (qb_span_t){excerpt->text + before + 1, excerpt->length - before - 2};
    QB_TRY(qb_json_peek(trace, &next));
    if (next != ':')
        return unexpected(trace, next);
    qb_json_step(trace);
    QB_TRY(qb_json_peek(trace, &next));
    return qb_excerpt_add(trace, excerpt, qb_span_of(":"));
}

static bool is_wanted(qb_span_t key)
{
    static const char *const wanted[] = {
        "account", "array",     "association", "group",    "job_id",
        "name",    "partition", "qos",         "required", "state",
        "time",    "tres",      "user"};
    for (size_t i = 0; i < QB_COUNT(wanted); i++)
        if (qb_span_is(key, wanted[i]))
            return true;
    return false;
}

/* Copies the members that matter of the object that comes next. */
static qbid_status_t excerpt_job(qbid_trace_t *trace)
{
    qb_excerpt_t *excerpt = &((qb_sacct_json_reader_t *)trace->state)->excerpt;
    excerpt->length = 0;
    qb_json_step(trace);
    for (;;) {
        char next = 0;
        QB_TRY(qb_json_peek(trace, &next));
        if (next == '}')
            break;
        size_t before = excerpt->length;
        qb_span_t key;
        QB_TRY(qb_excerpt_add(trace, excerpt, qb_span_of(before ? "," : "{")));
        QB_TRY(take_key(trace, next, &key));
        bool wanted = is_wanted(key);
        if (!wanted)
            excerpt->length = before;
        QB_TRY(qb_json_pass(trace, wanted ? excerpt : NULL));
    }
    qb_json_step(trace);
    return qb_excerpt_add(trace, excerpt,
                          qb_span_of(excerpt->length ? "}" : "{}"));
}

static qbid_status_t pass_member(qbid_trace_t *trace, char next)
{
    qb_sacct_json_reader_t *reader = trace->state;
    reader->excerpt.length = 0;
    qb_span_t key;
    QB_TRY(take_key(trace, next, &key));
    QB_TRY(qb_json_peek(trace, &next));
    if (!qb_span_is(key, "jobs") || next != '[')
        return qb_json_pass(trace, NULL);
    qb_json_step(trace);
    reader->place = IN_JOBS;
    reader->found_jobs = true;
    return QBID_OK;
}

/* Several documents may follow each other. */
static qbid_status_t find_job(qbid_trace_t *trace)
{
    static const char closing[] = {
        [OUTSIDE] = 0, [IN_DOCUMENT] = '}', [IN_JOBS] = ']'};
    qb_sacct_json_reader_t *reader = trace->state;
    for (;;) {
        char next = 0;
        QB_TRY(qb_json_peek(trace, &next));
        trace->line = trace->source.lines + 1;
        if (reader->place != OUTSIDE && next == closing[reader->place]) {
            if (!reader->found_jobs)
                return qb_refuse(
                    trace, "this JSON has no \"jobs\" array, so it is not from "
                           "sacct --json; Grid Engine's accounting is read "
                           "only with old_accounting=true");
            qb_json_step(trace);
            reader->place = reader->place == IN_JOBS ? IN_DOCUMENT : OUTSIDE;
        } else if (reader->place == IN_DOCUMENT) {
            QB_TRY(pass_member(trace, next));
        } else if (next != '{') {
            return unexpected(trace, next);
        } else if (reader->place == IN_JOBS) {
            return excerpt_job(trace);
        } else {
            qb_json_step(trace);
            reader->place = IN_DOCUMENT;
        }
    }
}

/* From 23.02 on, a number may be {"set": …, "infinite": …, "number": …}. */
static double number_of(const json_t *value)
{
    if (json_is_true(json_object_get(value, "infinite")))
        return INFINITY;
    if (json_is_true(json_object_get(value, "set")))
        value = json_object_get(value, "number");
    double number = json_is_number(value) ? json_number_value(value) : NAN;
    if (number == NO_LIMIT)
        return INFINITY;
    return number == NO_VALUE ? NAN : number;
}

static double number_at(const json_t *object, const char *key)
{
    return number_of(json_object_get(object, key));
}

static double time_at(const json_t *times, const char *key)
{
    double time = number_at(times, key);
    return time > 0 && isfinite(time) ? time : NAN;
}

static qb_span_t text_of(const json_t *value)
{
    if (!json_is_string(value))
        return qb_span_of("");
    return (qb_span_t){json_string_value(value), json_string_length(value)};
}

static qb_span_t text_at(const json_t *object, const char *key)
{
    return text_of(json_object_get(object, key));
}

static double resource(const json_t *list, const char *type, const char *name)
{
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *item = json_array_get(list, i);
        if (qb_span_equal(text_at(item, "type"), qb_span_of(type)) &&
            qb_span_equal(text_at(item, "name"), qb_span_of(name))) {
            double count = number_at(item, "count");
            return count > 0 ? count : NAN;
        }
    }
    return NAN;
}

static void read_resources(const json_t *job, qb_entry_t *entry)
{
    const json_t *resources = json_object_get(job, "tres");
    const json_t *asked = json_object_get(resources, "requested");
    entry->cpus =
        qb_known_or(number_at(json_object_get(job, "required"), "CPUs"),
                    resource(asked, "cpu", ""));
    entry->nodes = resource(asked, "node", "");
    entry->gpus = resource(asked, "gres", "gpu");
    entry->memory = resource(asked, "mem", "") * QB_MIB;
    entry->given_cpus =
        resource(json_object_get(resources, "allocated"), "cpu", "");
}

static void read_times(const json_t *times, qb_entry_t *entry)
{
    entry->submit = time_at(times, "submission");
    entry->start = time_at(times, "start");
    entry->end = time_at(times, "end");
    entry->run_time = number_at(times, "elapsed");
    entry->wall_limit = number_at(times, "limit") * QB_SECONDS_PER_MINUTE;
    const json_t *total = json_object_get(times, "total");
    /* To the millisecond, as in sacct's other layouts. */
    entry->cpu_time = number_at(total, "seconds") +
                      floor(number_at(total, "microseconds") / 1e3) / 1e3;
}

static void read_texts(qb_sacct_json_reader_t *reader, qb_entry_t *entry)
{
    const json_t *job = reader->job;
    char number[QB_NUMBER_SIZE];
    qb_format_number(number, number_at(job, "job_id"));
    qb_span_t range = text_at(json_object_get(job, "array"), "task");
    entry->tasks = qb_count_tasks(range);
    if (isnan(entry->tasks))
        qb_format(reader->id, sizeof reader->id, "%s", number);
    else
        qb_format(reader->id, sizeof reader->id, "%s_[%s]", number, range.text);

    entry->texts[QBID_JOB_ID] = qb_span_of(reader->id);
    entry->texts[QBID_JOB_USER] = text_at(job, "user");
    if (entry->texts[QBID_JOB_USER].length == 0)
        entry->texts[QBID_JOB_USER] =
            text_at(json_object_get(job, "association"), "user");
    entry->texts[QBID_JOB_GROUP] = text_at(job, "group");
    entry->texts[QBID_JOB_PROJECT] = text_at(job, "account");
    entry->texts[QBID_JOB_QUEUE] = text_at(job, "partition");
    entry->texts[QBID_JOB_QOS] = text_at(job, "qos");
    entry->texts[QBID_JOB_NAME] = text_at(job, "name");
}

/* An array of states has the base state first, and then its flags. */
static qb_span_t state_of(const json_t *job)
{
    const json_t *state =
        json_object_get(json_object_get(job, "state"), "current");
    if (!json_is_array(state))
        return text_of(state);
    for (size_t i = 0; i < json_array_size(state); i++)
        if (qb_span_is(text_of(json_array_get(state, i)), "REQUEUED"))
            return qb_span_of("REQUEUED");
    return text_of(json_array_get(state, 0));
}

static qbid_status_t next(qbid_trace_t *trace, qb_entry_t *entry)
{
    qb_sacct_json_reader_t *reader = trace->state;
    qbid_status_t status = reader->unparsed ? QBID_OK : find_job(trace);
    if (status == QBID_DONE && reader->place != OUTSIDE)
        return qb_truncated(trace);
    QB_TRY(status);

    json_decref(reader->job);
    json_error_t problem;
    reader->job =
        json_loadb(reader->excerpt.text, reader->excerpt.length,
                   JSON_DECODE_INT_AS_REAL | JSON_ALLOW_NUL, &problem);
    /* Jansson gives no message for most allocations that fail. */
    reader->unparsed =
        !reader->job && (!problem.text[0] ||
                         json_error_code(&problem) == json_error_out_of_memory);
    if (reader->unparsed)
        return qb_fail_memory(&trace->error);
    if (!reader->job)
        return qb_damaged(trace, "its JSON is malformed: %s", problem.text);
    if (!isfinite(number_at(reader->job, "job_id")))
        return qb_damaged(trace, "it has no job_id");
    const json_t *times = json_object_get(reader->job, "time");
    if (!times)
        return qb_damaged(trace, "it has no \"time\", as from squeue or "
                                 "scontrol; use sacct --json");

    read_texts(reader, entry);
    read_times(times, entry);
    read_resources(reader->job, entry);
    qb_span_t state = state_of(reader->job);
    if (!qb_parse_state(state, &entry->ending) && isnan(entry->end))
        entry->ending = QBID_UNFINISHED;
    qb_drop_placeholders(entry, state);
    return QBID_OK;
}

static void release(void *state)
{
    json_decref(((qb_sacct_json_reader_t *)state)->job);
}

const qb_log_format_t qb_sacct_json_format = {
    .name = "sacct-json",
    .match = match,
    .state_size = sizeof(qb_sacct_json_reader_t),
    .start = start,
    .next = next,
    .release = release,
};
