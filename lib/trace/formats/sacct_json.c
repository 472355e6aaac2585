/* sacct --json, one job at a time and without its steps. */
#include "trace/formats/formats.h"
#include "trace/formats/json_record.h"
#include "trace/formats/sacct_json_walk.h"
#include "trace/slurm.h"
#include "trace/tres.h"

/* Where Slurm writes a bare number, these stand for "unset" and "no limit". */
#define NO_VALUE 4294967294.0
#define NO_LIMIT 4294967295.0

typedef struct qb_sacct_json_reader {
    qb_sacct_json_walk_t walk;
    bool unparsed; /* The excerpt awaits a second try. */
    qb_json_record_t json;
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

/* `entry` gets the named ones, unless it is NULL. */
static qb_amounts_t read_tres(const json_t *list, qb_entry_t *entry)
{
    qb_tres_t tres = {QB_NO_AMOUNTS, 0, entry};
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *item = json_array_get(list, i);
        qb_span_t type = qb_json_text_at(item, "type"),
                  name = qb_json_text_at(item, "name");
        double count = number_at(item, "count");
        if (!(count > 0))
            continue;
        if (qb_span_is(type, "license") && entry)
            qb_entry_add_request(entry, "license:", name, count);
        else if (qb_span_is(type, "gres"))
            qb_tres_add(&tres, name, count);
        else
            qb_tres_add(&tres, type,
                        qb_span_is(type, "mem") ? count * QB_MIB : count);
    }
    return tres.amounts;
}

static void read_resources(const json_t *job, qb_entry_t *entry)
{
    const json_t *resources = json_object_get(job, "tres");
    entry->asked = read_tres(json_object_get(resources, "requested"), entry);
    bool has_names = entry->asked.gpus > 0 || entry->request_count;
    entry->given = read_tres(json_object_get(resources, "allocated"),
                             has_names ? NULL : entry);
    entry->asked.cpus = qb_known_or(
        number_at(json_object_get(job, "required"), "CPUs"), entry->asked.cpus);
    entry->node_list = qb_json_text_at(job, "nodes");
    const json_t *exclusive = json_object_get(job, "exclusive");
    qb_span_t word = qb_json_text(
        json_is_array(exclusive) ? json_array_get(exclusive, 0) : exclusive);
    entry->exclusive =
        qb_span_is(word, "true") || qb_span_is(word, "node") ||
        qb_asks_for_whole_nodes(qb_json_text_at(job, "submit_line"));
}

static void read_times(const json_t *times, qb_entry_t *entry)
{
    entry->submit = time_at(times, "submission");
    entry->eligible = time_at(times, "eligible");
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
    const json_t *job = reader->json.root;
    char number[QB_NUMBER_SIZE];
    qb_format_number(number, number_at(job, "job_id"));
    qb_span_t range = qb_json_text_at(json_object_get(job, "array"), "task");
    entry->tasks = qb_count_tasks(range);
    if (isnan(entry->tasks))
        qb_format(reader->id, sizeof reader->id, "%s", number);
    else
        qb_format(reader->id, sizeof reader->id, "%s_[%s]", number, range.text);

    entry->texts[QBID_JOB_ID] = qb_span_of(reader->id);
    entry->texts[QBID_JOB_USER] = qb_json_text_at(job, "user");
    if (entry->texts[QBID_JOB_USER].length == 0)
        entry->texts[QBID_JOB_USER] =
            qb_json_text_at(json_object_get(job, "association"), "user");
    entry->texts[QBID_JOB_GROUP] = qb_json_text_at(job, "group");
    entry->texts[QBID_JOB_PROJECT] = qb_json_text_at(job, "account");
    entry->texts[QBID_JOB_QUEUE] = qb_json_text_at(job, "partition");
    entry->texts[QBID_JOB_QOS] = qb_json_text_at(job, "qos");
    entry->texts[QBID_JOB_NAME] = qb_json_text_at(job, "name");
    entry->texts[QBID_JOB_FEATURES] = qb_json_text_at(job, "constraints");
    entry->texts[QBID_JOB_RESERVATION] =
        qb_json_text_at(json_object_get(job, "reservation"), "name");
}

/* An array of states has the base state first, and then its flags. */
static qb_span_t state_of(const json_t *job)
{
    const json_t *state =
        json_object_get(json_object_get(job, "state"), "current");
    if (!json_is_array(state))
        return qb_json_text(state);
    for (size_t i = 0; i < json_array_size(state); i++) {
        qb_span_t flag = qb_json_text(json_array_get(state, i));
        if (qb_span_is(flag, "REQUEUED") || qb_span_is(flag, "RESIZING"))
            return flag;
    }
    return qb_json_text(json_array_get(state, 0));
}

static qbid_status_t next(qbid_trace_t *trace, qb_entry_t *entry)
{
    qb_sacct_json_reader_t *reader = trace->state;
    const qb_sacct_json_walk_t *walk = &reader->walk;
    if (!reader->unparsed)
        QB_TRY(qb_sacct_json_walk(trace, &reader->walk));
    qbid_status_t status = qb_json_record_parse(
        &reader->json, trace,
        (qb_span_t){walk->excerpt.text, walk->excerpt.length});
    reader->unparsed = status == QBID_ERR_NOMEM;
    QB_TRY(status);
    if (!isfinite(number_at(reader->json.root, "job_id")))
        return qb_damaged(trace, "it has no job_id");
    const json_t *times = json_object_get(reader->json.root, "time");
    if (!times)
        return qb_damaged(trace, "it has no \"time\", as from squeue or "
                                 "scontrol; use sacct --json");

    read_texts(reader, entry);
    read_times(times, entry);
    read_resources(reader->json.root, entry);
    qb_span_t state = state_of(reader->json.root);
    if (!qb_read_state(state, entry) && isnan(entry->end))
        entry->ending = QBID_UNFINISHED;
    entry->used_memory = walk->used_memory;
    entry->out_of_memory |=
        walk->step_out_of_memory && entry->ending == QBID_FAILED;
    qb_drop_placeholders(entry, state);
    qb_json_record_restore(&reader->json, entry);
    return QBID_OK;
}

static void release(void *state)
{
    qb_json_record_release(&((qb_sacct_json_reader_t *)state)->json);
}

const qb_log_format_t qb_sacct_json_format = {
    .name = "sacct-json",
    .match = match,
    .state_size = sizeof(qb_sacct_json_reader_t),
    .start = start,
    .next = next,
    .release = release,
};
