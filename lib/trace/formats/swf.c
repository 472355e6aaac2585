/* The Standard Workload Format of the Parallel Workloads Archive, 2.2. */
#include "core/collections/table.h"
#include "trace/formats/formats.h"
#include "trace/notation.h"

#include <stdlib.h>

enum {
    JOB,
    SUBMIT,
    WAIT,
    RUN_TIME,
    GIVEN_CPUS,
    CPU_TIME,
    USED_MEMORY,
    CPUS,
    LIMIT,
    MEMORY,
    STATUS,
    USER,
    GROUP,
    EXECUTABLE,
    QUEUE,
    PARTITION,
    PRECEDING_JOB,
    THINK_TIME,
    FIELDS
};

enum {
    FAILED,
    COMPLETED,
    PART,
    LAST_PART_COMPLETED,
    LAST_PART_FAILED,
    CANCELLED
};

/* How far apart, in jobs, a summary and its parts may stand. */
#define RECENT_JOBS 16384

typedef struct qb_swf_record {
    double values[FIELDS];
    qb_span_t texts[FIELDS];
    size_t count;
} qb_swf_record_t;

/* The parts of a job so far, summed up as its summary line would. */
typedef struct qb_swf_parts {
    double values[FIELDS];
    double end;
} qb_swf_parts_t;

typedef struct qb_swf_recent {
    uint64_t key;
    bool from_parts;
} qb_swf_recent_t;

typedef struct qb_swf_reader {
    double origin;
    size_t width;       /* Of the first record; some logs add fields. */
    bool has_summaries; /* Every job in parts has a summary line too. */
    bool has_no_parts;
    bool has_exit_codes; /* In place of the statuses of the standard. */
    qb_table_t unclosed; /* Of qb_swf_parts_t. */
    qb_swf_recent_t recent[RECENT_JOBS];
    char texts[FIELDS][QB_NUMBER_SIZE];
} qb_swf_reader_t;

static const char *const field_names[FIELDS] = {
    "job number",     "submit time",      "wait time",   "run time",
    "processors",     "CPU time",         "used memory", "requested processors",
    "requested time", "requested memory", "status",      "user",
    "group",          "executable",       "queue",       "partition",
    "preceding job",  "think time"};

static bool is_in_field(char c)
{
    return !qb_is_space(c) && c != ';';
}

/* Returns the first field that is not a number, or FIELDS. */
static size_t split(qb_span_t line, qb_swf_record_t *record)
{
    size_t bad = FIELDS;
    for (record->count = 0;; record->count++) {
        qb_span_take_while(&line, qb_is_space);
        qb_span_t text = qb_span_take_while(&line, is_in_field);
        if (text.length == 0)
            return bad;
        if (record->count >= bad)
            continue;
        record->texts[record->count] = text;
        if (!qb_span_number(text, &record->values[record->count]))
            bad = record->count;
    }
}

static qb_span_t take_key(qb_span_t *comment)
{
    qb_span_accept(comment, ';');
    return qb_span_trim(qb_span_take(comment, ':'));
}

static qb_match_t match(const qbid_trace_t *trace, qb_span_t line,
                        qb_span_t following)
{
    (void)trace;
    (void)following;
    line = qb_span_trim(line);
    if (qb_span_first(line) == ';') {
        qb_span_t key = take_key(&line);
        bool ours = qb_span_is(key, "UnixStartTime") ||
                    qb_span_is(key, "MaxProcs") || qb_span_is(key, "Version");
        return ours ? QB_WEAK_MATCH : QB_NO_MATCH;
    }
    qb_swf_record_t record;
    size_t numbers = split(line, &record);
    if (numbers == FIELDS && record.count >= FIELDS)
        return QB_MATCH;
    /* Enough to say what is wrong with a log whose every line is bad. */
    return numbers > WAIT && record.count > STATUS ? QB_WEAK_MATCH
                                                   : QB_NO_MATCH;
}

static void set_zone_offset(qbid_trace_info_t *info, double seconds)
{
    if (info->time_zone[0] || fabs(seconds) >= QB_SECONDS_PER_DAY)
        return;
    int minutes = abs((int)seconds) / 60;
    qb_format(info->time_zone, sizeof info->time_zone, "%c%02d:%02d",
              seconds < 0 ? '-' : '+', minutes / 60, minutes % 60);
}

static void read_header(qbid_trace_t *trace, qb_span_t comment)
{
    qb_swf_reader_t *swf = trace->state;
    qbid_trace_info_t *info = &trace->info;
    qb_span_t key = take_key(&comment);
    comment = qb_span_trim(comment);
    qb_span_t word = qb_span_take_while(&comment, is_in_field);
    double number = 0;
    bool numeric = qb_span_number(word, &number);
    bool sound = numeric && number > 0 && number < QB_MAX_MAGNITUDE;

    if (qb_span_is(key, "UnixStartTime"))
        swf->origin = sound ? number : 0;
    else if (qb_span_is(key, "MaxProcs") && sound)
        info->cpus = number;
    else if (qb_span_is(key, "MaxNodes") && sound)
        info->nodes = number;
    else if (qb_span_is(key, "TimeZone") && numeric)
        set_zone_offset(info, number);
    else if (qb_span_is(key, "TimeZoneString") && word.length)
        qb_format(info->time_zone, sizeof info->time_zone, "%.*s",
                  QB_SHOW(word));
    if (qb_span_is(key, "Preemption")) {
        swf->has_summaries = qb_span_is(word, "Double");
        swf->has_no_parts = qb_span_is(word, "No");
    }
}

static qbid_status_t read_record(qbid_trace_t *trace, qb_swf_record_t *record)
{
    qb_swf_reader_t *swf = trace->state;
    qb_span_t line;
    for (;;) {
        QB_TRY(qb_next_line(trace, &line));
        qb_span_take_while(&line, qb_is_space);
        if (line.text[0] != ';' && line.text[0] != '#')
            break;
        read_header(trace, line);
    }
    size_t bad = split(line, record);
    if (record->count < FIELDS)
        return qb_too_short(trace, "it has %zu fields instead of %d",
                            record->count, FIELDS);
    if (bad < FIELDS)
        return qb_too_short(trace, "%s '%.*s' is not a number",
                            field_names[bad], QB_SHOW(record->texts[bad]));
    if (swf->width == 0)
        swf->width = record->count;
    if (record->count != swf->width && record->count != FIELDS)
        return qb_damaged(trace, "it has %zu fields instead of %zu",
                          record->count, swf->width);
    if (record->values[RUN_TIME] < 0 && record->values[RUN_TIME] != -1)
        return qb_damaged(trace, "the run time, %g, is negative",
                          record->values[RUN_TIME]);
    for (size_t i = 0; i < FIELDS; i++)
        if (record->values[i] < 0)
            record->values[i] = NAN;
    return QBID_OK;
}

static bool is_part(double status)
{
    return status == PART || status == LAST_PART_COMPLETED ||
           status == LAST_PART_FAILED;
}

static qbid_ending_t ending_of(const qb_swf_reader_t *swf, double status)
{
    if (swf->has_exit_codes && !isnan(status))
        return status == 0 ? QBID_COMPLETED : QBID_FAILED;
    if (swf->has_no_parts && is_part(status))
        return QBID_ENDED;
    if (status == COMPLETED || status == LAST_PART_COMPLETED)
        return QBID_COMPLETED;
    if (status == FAILED || status == LAST_PART_FAILED)
        return QBID_FAILED;
    if (status == PART)
        return QBID_UNFINISHED;
    return status == CANCELLED ? QBID_CANCELLED : QBID_ENDED;
}

static qb_span_t label(const qb_swf_record_t *record, size_t field)
{
    return isnan(record->values[field]) ? qb_span_of("") : record->texts[field];
}

static void fill_entry(const qb_swf_reader_t *swf,
                       const qb_swf_record_t *record, qb_entry_t *entry)
{
    const double *values = record->values;
    entry->texts[QBID_JOB_ID] = label(record, JOB);
    entry->texts[QBID_JOB_USER] = label(record, USER);
    entry->texts[QBID_JOB_GROUP] = label(record, GROUP);
    entry->texts[QBID_JOB_EXECUTABLE] = label(record, EXECUTABLE);
    entry->texts[QBID_JOB_QUEUE] =
        label(record, isnan(values[QUEUE]) ? PARTITION : QUEUE);
    entry->ending = ending_of(swf, values[STATUS]);
    entry->wall_limit = values[LIMIT];
    entry->asked.cpus = values[CPUS];
    entry->given.cpus = values[GIVEN_CPUS];
    entry->run_time = values[RUN_TIME];
    entry->submit = swf->origin + values[SUBMIT];
    /* The wait of a job that never ran lasts until it is cancelled. */
    if (entry->ending == QBID_CANCELLED && isnan(entry->run_time))
        entry->end = entry->submit + values[WAIT];
    else
        entry->start = entry->submit + values[WAIT];

    /* CPU time and memory are averages over the processors. */
    double asked = values[CPUS] > 0 ? values[CPUS] : values[GIVEN_CPUS];
    double given = values[GIVEN_CPUS] > 0 ? values[GIVEN_CPUS] : asked;
    entry->cpu_time = values[CPU_TIME] * given;
    entry->used_memory = values[USED_MEMORY] * QB_KIB * given;
    entry->asked.memory = values[MEMORY] * QB_KIB * asked;
}

static void close_parts(qb_swf_reader_t *swf, qb_swf_parts_t *parts,
                        qb_entry_t *entry)
{
    qb_swf_record_t record;
    for (size_t i = 0; i < FIELDS; i++) {
        record.values[i] = parts->values[i];
        record.texts[i] = qb_span_of(
            qb_format_number(swf->texts[i], qb_known_or(parts->values[i], -1)));
    }
    fill_entry(swf, &record, entry);
    entry->end = swf->origin + parts->end;
    uint64_t key = qb_table_key(parts);
    swf->recent[key % RECENT_JOBS] = (qb_swf_recent_t){key, true};
    qb_table_remove(&swf->unclosed, parts);
}

/* A later part waits from the end of the one before, unless it says when. */
static void add_part(qb_swf_parts_t *parts, const double *values)
{
    bool resubmitted = values[SUBMIT] > parts->values[SUBMIT];
    parts->end = (resubmitted ? values[SUBMIT] : parts->end) + values[WAIT] +
                 values[RUN_TIME];
    parts->values[RUN_TIME] += values[RUN_TIME];
    parts->values[CPU_TIME] += values[CPU_TIME];
    parts->values[STATUS] = values[STATUS];
}

static qbid_status_t skip_part(qbid_trace_t *trace)
{
    return qb_skip(trace, QBID_SKIP_STEP, "a partial execution");
}

static qbid_status_t take_part(qbid_trace_t *trace, uint64_t key,
                               const double *values, qb_entry_t *entry)
{
    qb_swf_reader_t *swf = trace->state;
    if (swf->has_summaries || swf->recent[key % RECENT_JOBS].key == key)
        return skip_part(trace);
    qb_swf_parts_t *parts = qb_table_find(&swf->unclosed, key);
    if (parts) {
        add_part(parts, values);
    } else {
        parts = qb_table_add(&swf->unclosed, key);
        memcpy(parts->values, values, sizeof parts->values);
        parts->end = values[SUBMIT] + values[WAIT] + values[RUN_TIME];
    }
    if (values[STATUS] == PART) {
        if (swf->unclosed.count <= RECENT_JOBS)
            return skip_part(trace);
        parts = qb_table_oldest(&swf->unclosed);
    }
    close_parts(swf, parts, entry);
    return QBID_OK;
}

/* Never 0, which marks a free place among the recent jobs. */
static uint64_t key_of(double job)
{
    return job < QB_MAX_MAGNITUDE ? (uint64_t)job + 1 : UINT64_MAX;
}

static qbid_status_t next(qbid_trace_t *trace, qb_entry_t *entry)
{
    qb_swf_reader_t *swf = trace->state;
    if (!qb_table_reserve(&swf->unclosed, 1))
        return qb_fail_memory(&trace->error);
    qb_swf_record_t record;
    qbid_status_t status = read_record(trace, &record);
    if (status == QBID_DONE && swf->unclosed.count) {
        close_parts(swf, qb_table_oldest(&swf->unclosed), entry);
        return QBID_OK;
    }
    QB_TRY(status);

    uint64_t key = key_of(record.values[JOB]);
    if (is_part(record.values[STATUS]) && !swf->has_no_parts &&
        !swf->has_exit_codes)
        return take_part(trace, key, record.values, entry);

    qb_swf_recent_t *given = &swf->recent[key % RECENT_JOBS];
    if (given->key == key && given->from_parts)
        return qb_skip(trace, QBID_SKIP_STEP, "the summary of earlier parts");
    *given = (qb_swf_recent_t){key, false};
    qb_swf_parts_t *superseded = qb_table_find(&swf->unclosed, key);
    if (superseded)
        qb_table_remove(&swf->unclosed, superseded);
    fill_entry(swf, &record, entry);
    return QBID_OK;
}

/* They are what the standard lacks, and a success is 0 and not 1. */
static bool shows_exit_codes(const qb_source_t *source)
{
    size_t foreign = 0, zeros = 0, ones = 0;
    qb_span_t rest = qb_source_window(source);
    while (qb_span_find(rest, source->newline) ||
           (rest.length && source->ended)) {
        qb_swf_record_t record;
        if (split(qb_span_take(&rest, source->newline), &record) < FIELDS ||
            record.count < FIELDS)
            continue;
        foreign += record.values[STATUS] > CANCELLED;
        zeros += record.values[STATUS] == 0;
        ones += record.values[STATUS] == 1;
    }
    return foreign && zeros >= ones;
}

static qbid_status_t start(qbid_trace_t *trace, qb_cursor_t matched)
{
    (void)matched;
    qb_swf_reader_t *swf = trace->state;
    swf->has_exit_codes = shows_exit_codes(&trace->source);
    qb_table_init(&swf->unclosed, sizeof(qb_swf_parts_t));
    return QBID_OK;
}

static void release(void *state)
{
    qb_swf_reader_t *swf = state;
    qb_table_release(&swf->unclosed);
}

const qb_log_format_t qb_swf_format = {
    .name = "swf",
    .match = match,
    .state_size = sizeof(qb_swf_reader_t),
    .start = start,
    .next = next,
    .release = release,
};
