/* Grid Engine's accounting file, as sge_accounting(5) describes it. */
#include "trace/formats/formats.h"

enum {
    QUEUE = 0,
    GROUP = 2,
    USER = 3,
    NAME = 4,
    JOB = 5,
    SUBMIT = 8,
    START = 9,
    END = 10,
    FAILURE = 11,
    EXIT_STATUS = 12,
    RUN_TIME = 13,
    PROJECT = 31,
    SLOTS = 34,
    TASK = 35,
    CPU_TIME = 36,
    CATEGORY = 39, /* May hold colons. */
    IO_WAIT = 40,
    PARALLEL_TASK = 41,
    USED_MEMORY = 42,
    FIELDS = 43 /* Later versions add more. */
};

/* Values of the failure field, from sge_status(5). */
enum {
    FIRST_IN_CLEANUP = 12,
    LAST_IN_CLEANUP = 16,
    MIGRATING = 24,
    RESCHEDULING = 25,
    OVER_LIMIT = 37,
    AFTER_JOB = 100
};

#define KILLED (128 + 9)

typedef struct qb_sge_reader {
    char id[2 * QB_NUMBER_SIZE];
} qb_sge_reader_t;

static bool is_number(qb_span_t text)
{
    double number = 0;
    return qb_span_number(text, &number);
}

static bool is_in_word(char c)
{
    return c != ' ' && c != ',' && c != '=';
}

static bool is_word(qb_span_t text)
{
    qb_span_t rest = text;
    qb_span_take_while(&rest, is_in_word);
    return rest.length == 0 && !is_number(text);
}

/* The category lasts until a number, a word and a number follow it. */
static bool split(qb_span_t rest, qb_span_t *fields)
{
    for (size_t i = 0; i < FIELDS; i++) {
        if (rest.length == 0)
            return false;
        fields[i] = qb_span_take(&rest, ':');
    }
    while (!is_number(fields[IO_WAIT]) || !is_word(fields[PARALLEL_TASK]) ||
           !is_number(fields[USED_MEMORY])) {
        if (rest.length == 0)
            return false;
        fields[CATEGORY] = qb_span_between(fields[CATEGORY].text,
                                           qb_span_end(fields[IO_WAIT]));
        fields[IO_WAIT] = fields[PARALLEL_TASK];
        fields[PARALLEL_TASK] = fields[USED_MEMORY];
        fields[USED_MEMORY] = qb_span_take(&rest, ':');
    }
    return true;
}

static qb_match_t match(const qbid_trace_t *trace, qb_span_t line,
                        qb_span_t following)
{
    (void)trace;
    (void)following;
    if (qb_span_starts(line, "# DO NOT MODIFY THIS FILE MANUALLY"))
        return QB_WEAK_MATCH;
    qb_span_t fields[FIELDS];
    return split(qb_span_trim(line), fields) && is_number(fields[JOB]) &&
                   is_number(fields[SUBMIT]) && is_number(fields[END])
               ? QB_MATCH
               : QB_NO_MATCH;
}

static qbid_status_t read_numbers(qbid_trace_t *trace, const qb_span_t *fields,
                                  double *numbers)
{
    static const struct {
        size_t field;
        const char *name;
    } wanted[] = {
        {JOB, "job_number"},      {SUBMIT, "submission_time"},
        {START, "start_time"},    {END, "end_time"},
        {FAILURE, "failed"},      {EXIT_STATUS, "exit_status"},
        {SLOTS, "slots"},         {RUN_TIME, "ru_wallclock"},
        {TASK, "task_number"},    {CPU_TIME, "cpu"},
        {USED_MEMORY, "maxvmem"},
    };
    for (size_t i = 0; i < QB_COUNT(wanted); i++) {
        size_t field = wanted[i].field;
        if (!qb_span_number(fields[field], &numbers[field]))
            return qb_bad_value(trace, qb_span_of(wanted[i].name),
                                fields[field], "is not a number");
    }
    return QBID_OK;
}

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

/* Limits on CPU time and memory are for each slot. */
static void read_resources(qb_span_t list, qb_entry_t *entry)
{
    while (list.length) {
        qb_span_t value = qb_span_take(&list, ',');
        qb_span_t name = qb_span_take(&value, '=');
        double bytes = 0;
        if (qb_span_is(name, "h_rt") ||
            (qb_span_is(name, "s_rt") && isnan(entry->wall_limit)))
            entry->wall_limit = parse_limit(value);
        else if (qb_span_is(name, "h_cpu"))
            entry->cpu_limit = parse_limit(value) * entry->cpus;
        else if (qb_span_is(name, "gpu"))
            qb_span_number(value, &entry->gpus);
        else if ((qb_span_is(name, "h_vmem") || qb_span_is(name, "mem_free") ||
                  qb_span_is(name, "m_mem_free")) &&
                 qb_parse_size(value, 1, &bytes))
            entry->memory = fmax(entry->memory, bytes * entry->cpus);
    }
}

/* Such as "-u ann -l h_rt=3600,mem_free=1G -pe smp 4 -soft -l gpu=1". */
static void read_category(qb_span_t category, qb_entry_t *entry)
{
    while (category.length) {
        qb_span_t option = qb_span_take(&category, ' ');
        if (qb_span_is(option, "-soft"))
            return;
        if (qb_span_is(option, "-l"))
            read_resources(qb_span_take(&category, ' '), entry);
    }
}

static qbid_ending_t ending_of(double failure, double status,
                               const qb_entry_t *entry)
{
    /* The limit is kept by another clock than the one that is logged. */
    bool at_limit = entry->run_time + 1 >= entry->wall_limit;
    if (failure == OVER_LIMIT)
        return at_limit || isnan(entry->wall_limit) ? QBID_TIMED_OUT
                                                    : QBID_FAILED;
    if (status == KILLED && at_limit)
        return QBID_TIMED_OUT;
    if (status == KILLED && failure == AFTER_JOB)
        return QBID_CANCELLED;
    if (failure == MIGRATING || failure == RESCHEDULING)
        return QBID_INTERRUPTED;
    bool ran_out = failure == 0 ||
                   (failure >= FIRST_IN_CLEANUP && failure <= LAST_IN_CLEANUP);
    return ran_out && status == 0 ? QBID_COMPLETED : QBID_FAILED;
}

static double time_of(double stamp)
{
    return stamp == 0 ? NAN : qb_unix_seconds(stamp);
}

static qb_span_t task_id(qb_sge_reader_t *sge, qb_span_t job, qb_span_t task)
{
    size_t length = job.length + 1 + task.length;
    if (length > sizeof sge->id)
        return job;
    memcpy(sge->id, job.text, job.length);
    sge->id[job.length] = '_';
    memcpy(sge->id + job.length + 1, task.text, task.length);
    return (qb_span_t){sge->id, length};
}

static qbid_status_t next(qbid_trace_t *trace, qb_entry_t *entry)
{
    qb_span_t line;
    do {
        QB_TRY(qb_next_line(trace, &line));
        line = qb_span_trim(line);
    } while (line.text[0] == '#');
    qb_span_t fields[FIELDS];
    double numbers[FIELDS];
    if (!split(line, fields))
        return qb_too_short(trace, "it lacks some of Grid Engine's %d fields",
                            FIELDS);
    QB_TRY(read_numbers(trace, fields, numbers));
    if (!qb_span_is(fields[PARALLEL_TASK], "NONE"))
        return qb_skip(trace, QBID_SKIP_STEP, "a task of a parallel job");

    entry->texts[QBID_JOB_ID] =
        numbers[TASK] > 0 ? task_id(trace->state, fields[JOB], fields[TASK])
                          : fields[JOB];
    entry->texts[QBID_JOB_USER] = fields[USER];
    entry->texts[QBID_JOB_GROUP] = fields[GROUP];
    entry->texts[QBID_JOB_QUEUE] = fields[QUEUE];
    entry->texts[QBID_JOB_NAME] = fields[NAME];
    if (!qb_span_is(fields[PROJECT], "NONE"))
        entry->texts[QBID_JOB_PROJECT] = fields[PROJECT];
    entry->cpus = numbers[SLOTS];
    entry->submit = time_of(numbers[SUBMIT]);
    entry->start = time_of(numbers[START]);
    entry->end = time_of(numbers[END]);
    if (!isnan(entry->start)) {
        entry->run_time = numbers[RUN_TIME];
        entry->cpu_time = numbers[CPU_TIME];
        entry->given_cpus = numbers[SLOTS];
        entry->used_memory = numbers[USED_MEMORY];
    }
    read_category(fields[CATEGORY], entry);
    entry->ending = ending_of(numbers[FAILURE], numbers[EXIT_STATUS], entry);
    return QBID_OK;
}

const qb_log_format_t qb_sge_format = {
    .name = "sge",
    .match = match,
    .state_size = sizeof(qb_sge_reader_t),
    .next = next,
};
