/* Grid Engine's accounting file, as sge_accounting(5) describes it. */
#include "trace/formats/formats.h"
#include "trace/formats/sge_record.h"

enum {
    QUEUE = 0,
    HOST = 1,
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
    FIELDS = 43, /* Later versions add more, starting with this one. */
    RESERVATION = FIELDS
};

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
    fields[RESERVATION] = qb_span_take(&rest, ':');
    return true;
}

static qb_match_t match(const qbid_trace_t *trace, qb_span_t line,
                        qb_span_t following)
{
    (void)trace;
    (void)following;
    if (qb_span_starts(line, "# DO NOT MODIFY THIS FILE MANUALLY"))
        return QB_WEAK_MATCH;
    qb_span_t fields[FIELDS + 1];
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

static qbid_status_t next(qbid_trace_t *trace, qb_entry_t *entry)
{
    qb_span_t line;
    do {
        QB_TRY(qb_next_line(trace, &line));
        line = qb_span_trim(line);
    } while (line.text[0] == '#');
    qb_span_t fields[FIELDS + 1];
    double numbers[FIELDS];
    if (!split(line, fields))
        return qb_too_short(trace, "it lacks some of Grid Engine's %d fields",
                            FIELDS);
    QB_TRY(read_numbers(trace, fields, numbers));
    qb_sge_record_t record = {
        .qname = fields[QUEUE],
        .hostname = fields[HOST],
        .group = fields[GROUP],
        .owner = fields[USER],
        .job_name = fields[NAME],
        .project = fields[PROJECT],
        .category = fields[CATEGORY],
        .pe_taskid = fields[PARALLEL_TASK],
        .job_number = numbers[JOB],
        .task_number = numbers[TASK],
        .submission_time = numbers[SUBMIT],
        .start_time = numbers[START],
        .end_time = numbers[END],
        .failed = numbers[FAILURE],
        .exit_status = numbers[EXIT_STATUS],
        .slots = numbers[SLOTS],
        .ru_wallclock = numbers[RUN_TIME],
        .cpu = numbers[CPU_TIME],
        .maxvmem = numbers[USED_MEMORY],
    };
    qb_span_number(fields[RESERVATION], &record.arid);
    return qb_sge_read(trace, &record, trace->state, entry);
}

const qb_log_format_t qb_sge_format = {
    .name = "sge",
    .match = match,
    .state_size = sizeof(qb_sge_labels_t),
    .next = next,
};
