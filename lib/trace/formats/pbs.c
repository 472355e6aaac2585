/* The accounting logs of PBS Professional, OpenPBS and Torque. */
#include "trace/formats/formats.h"
#include "trace/formats/pbs_resources.h"

enum {
    USER,
    GROUP,
    ACCOUNT,
    PROJECT,
    NAME,
    QUEUE,
    CREATED,
    QUEUED,
    START,
    END,
    EXIT_STATUS,
    HOSTS,
    SLOTS,
    WALL_LIMIT,
    CPU_LIMIT,
    CPUS,
    PROCESSES,
    GPUS,
    NODE_COUNT,
    NODES,
    SELECT,
    MEMORY,
    PROCESS_MEMORY,
    VIRTUAL_MEMORY,
    RUN_TIME,
    CPU_TIME,
    USED_MEMORY,
    ELIGIBLE,
    RESERVATION,
    RESERVATION_ID,
    HOST_COUNT,
    VIRTUAL_NODES,
    GPU_SLOTS,
    PLACE,
    NODE_ACCESS,
    KEYS
};

static const qb_span_t keys[KEYS] = {
    [USER] = QB_LITERAL("user"),
    [GROUP] = QB_LITERAL("group"),
    [ACCOUNT] = QB_LITERAL("account"),
    [PROJECT] = QB_LITERAL("project"),
    [NAME] = QB_LITERAL("jobname"),
    [QUEUE] = QB_LITERAL("queue"),
    [CREATED] = QB_LITERAL("ctime"),
    [QUEUED] = QB_LITERAL("qtime"),
    [START] = QB_LITERAL("start"),
    [END] = QB_LITERAL("end"),
    [EXIT_STATUS] = QB_LITERAL("Exit_status"),
    [HOSTS] = QB_LITERAL("exec_host"),
    [SLOTS] = QB_LITERAL("total_execution_slots"),
    [WALL_LIMIT] = QB_LITERAL("Resource_List.walltime"),
    [CPU_LIMIT] = QB_LITERAL("Resource_List.cput"),
    [CPUS] = QB_LITERAL("Resource_List.ncpus"),
    [PROCESSES] = QB_LITERAL("Resource_List.procs"),
    [GPUS] = QB_LITERAL("Resource_List.ngpus"),
    [NODE_COUNT] = QB_LITERAL("Resource_List.nodect"),
    [NODES] = QB_LITERAL("Resource_List.nodes"),
    [SELECT] = QB_LITERAL("Resource_List.select"),
    [MEMORY] = QB_LITERAL("Resource_List.mem"),
    [PROCESS_MEMORY] = QB_LITERAL("Resource_List.pmem"),
    [VIRTUAL_MEMORY] = QB_LITERAL("Resource_List.vmem"),
    [RUN_TIME] = QB_LITERAL("resources_used.walltime"),
    [CPU_TIME] = QB_LITERAL("resources_used.cput"),
    [USED_MEMORY] = QB_LITERAL("resources_used.mem"),
    [ELIGIBLE] = QB_LITERAL("etime"),
    [RESERVATION] = QB_LITERAL("resvname"),
    [RESERVATION_ID] = QB_LITERAL("resvID"),
    [HOST_COUNT] = QB_LITERAL("unique_node_count"),
    [VIRTUAL_NODES] = QB_LITERAL("exec_vnode"),
    [GPU_SLOTS] = QB_LITERAL("exec_gpus"),
    [PLACE] = QB_LITERAL("Resource_List.place"),
    [NODE_ACCESS] = QB_LITERAL("Resource_List.naccesspolicy"),
};

/* Exit statuses that are the server's own. A signal N gives 256 + N. */
enum {
    RETRY = -3,
    ABORTED_ON_RESTART = -4,
    CHECKPOINTED_ON_RESTART = -6,
    TORQUE_OVER_MEMORY = -10,    /* In PBS Professional, it never ran. */
    TORQUE_OVER_WALL_TIME = -11, /* In PBS Professional, a rerun. */
    TORQUE_OVER_CPU_TIME = -12,  /* In PBS Professional, a checkpoint. */
    NODE_FAILURE = -14,
    SISTER_NODE_FAILURE = -20,
    OVER_VIRTUAL_MEMORY = -26,
    OVER_MEMORY = -27,
    OVER_CPU_TIME = -28,
    OVER_WALL_TIME = -29,
    FIRST_SIGNAL = 128,
    KILLED = 256 + 9,
    TERMINATED = 256 + 15
};

/* Keys by their length, which rules most out at once. */
#define LONGEST_KEY 27

typedef struct qb_pbs_reader {
    uint8_t first[LONGEST_KEY + 1], next[KEYS]; /* Chains that end in KEYS. */
} qb_pbs_reader_t;

static qbid_status_t start(qbid_trace_t *trace, qb_cursor_t matched)
{
    (void)matched;
    qb_pbs_reader_t *pbs = trace->state;
    memset(pbs->first, KEYS, sizeof pbs->first);
    for (size_t key = 0; key < KEYS; key++) {
        pbs->next[key] = pbs->first[keys[key].length];
        pbs->first[keys[key].length] = (uint8_t)key;
    }
    return QBID_OK;
}

static size_t find_key(const qb_pbs_reader_t *pbs, qb_span_t name)
{
    size_t key = name.length <= LONGEST_KEY ? pbs->first[name.length] : KEYS;
    while (key < KEYS && !(qb_span_last(name) == qb_span_last(keys[key]) &&
                           qb_span_equal(name, keys[key])))
        key = pbs->next[key];
    return key;
}

/* Takes "MM/DD/YYYY HH:MM:SS;T;" off a line and gives the type T, or NUL. */
static char take_type(qb_span_t *line)
{
    qb_span_t stamp = qb_span_take(line, ';');
    qb_span_t type = qb_span_take(line, ';');
    bool sound = qb_is_digit(qb_span_first(qb_span_trim(stamp))) &&
                 qb_span_find(stamp, ':') && type.length == 1 &&
                 qb_is_letter(type.text[0]) && qb_span_find(*line, ';');
    return (char)(sound ? type.text[0] : '\0');
}

static qb_match_t match(const qbid_trace_t *trace, qb_span_t line,
                        qb_span_t following)
{
    (void)trace;
    (void)following;
    if (!take_type(&line))
        return QB_NO_MATCH;
    return qb_span_find(line, '=') ? QB_MATCH : QB_WEAK_MATCH;
}

/* A quoted value ends at its quote before a space, unless that is escaped. */
static qb_span_t take_value(qb_span_t *rest)
{
    char quote = qb_span_first(*rest);
    for (size_t i = 1; (quote == '"' || quote == '\'') && i < rest->length;
         i++) {
        if (rest->text[i] != quote || rest->text[i - 1] == '\\')
            continue;
        if (i + 1 == rest->length || rest->text[i + 1] == ' ') {
            qb_span_t value = {rest->text + 1, i - 1};
            *rest = qb_span_after(*rest, i + 1);
            return value;
        }
        if (rest->text[i - 1] == '=')
            break;
    }
    return qb_span_take(rest, ' ');
}

/* Torque quotes nothing, so words without '=' belong to the value before. */
static void split_pairs(const qb_pbs_reader_t *pbs, qb_span_t rest,
                        qb_span_t *values)
{
    size_t last = KEYS;
    while (rest.length) {
        const char *pair = rest.text;
        qb_span_t word = qb_span_take(&rest, ' ');
        const char *equals = qb_span_find(word, '=');
        if (!equals) {
            if (last == NAME && word.length)
                values[NAME] =
                    qb_span_between(values[NAME].text, qb_span_end(word));
            continue;
        }
        qb_span_t value = qb_span_between(equals + 1, qb_span_end(word));
        if (qb_span_first(value) == '"' || qb_span_first(value) == '\'') {
            rest = qb_span_between(value.text, qb_span_end(rest));
            value = take_value(&rest);
        }
        last = find_key(pbs, qb_span_between(pair, equals));
        if (last < KEYS && values[last].length)
            last = KEYS;
        if (last < KEYS)
            values[last] = value;
    }
}

static bool parse_bytes(qb_span_t text, double *out)
{
    return qb_parse_size(text, 1, out);
}

/* Reads the values that are numbers; NAN where one is absent. */
static qbid_status_t read_numbers(qbid_trace_t *trace, const qb_span_t *values,
                                  double *numbers)
{
    static bool (*const parsers[KEYS])(qb_span_t, double *) = {
        [CREATED] = qb_span_number,       [QUEUED] = qb_span_number,
        [START] = qb_span_number,         [END] = qb_span_number,
        [EXIT_STATUS] = qb_span_number,   [SLOTS] = qb_span_number,
        [WALL_LIMIT] = qb_parse_duration, [CPU_LIMIT] = qb_parse_duration,
        [CPUS] = qb_span_number,          [PROCESSES] = qb_span_number,
        [GPUS] = qb_span_number,          [NODE_COUNT] = qb_span_number,
        [MEMORY] = parse_bytes,           [PROCESS_MEMORY] = parse_bytes,
        [VIRTUAL_MEMORY] = parse_bytes,   [RUN_TIME] = qb_parse_duration,
        [CPU_TIME] = qb_parse_duration,   [USED_MEMORY] = parse_bytes,
        [ELIGIBLE] = qb_span_number,      [HOST_COUNT] = qb_span_number,
    };
    for (size_t key = 0; key < KEYS; key++) {
        numbers[key] = NAN;
        if (parsers[key] && values[key].length &&
            !parsers[key](values[key], &numbers[key]))
            return qb_too_short(trace, "%s has the value '%.*s'",
                                keys[key].text, QB_SHOW(values[key]));
    }
    return QBID_OK;
}

static void read_requests(const qb_span_t *values, const double *numbers,
                          qb_entry_t *entry)
{
    qb_amounts_t torque = qb_pbs_sum_chunks(values[NODES], 1, NULL);
    qb_amounts_t *asked = &entry->asked;
    /* A queue's default ncpus=1 may stand beside the user's nodes=2:ppn=8. */
    *asked = (qb_amounts_t){
        fmax(fmax(numbers[CPUS], numbers[PROCESSES]), torque.cpus),
        numbers[NODE_COUNT], numbers[GPUS], numbers[MEMORY]};
    qb_amounts_complete(asked, qb_pbs_sum_chunks(values[SELECT], 1, entry));
    qb_amounts_complete(asked, torque);
    asked->memory = qb_known_or(
        asked->memory, qb_known_or(numbers[PROCESS_MEMORY] * asked->cpus,
                                   numbers[VIRTUAL_MEMORY]));
    entry->wall_limit = numbers[WALL_LIMIT];
    entry->cpu_limit = numbers[CPU_LIMIT];
    entry->exclusive = qb_span_search(values[PLACE], qb_span_of("excl")) ||
                       qb_span_is(values[NODE_ACCESS], "singlejob");
}

static void read_allocation(const qb_span_t *values, const double *numbers,
                            qb_entry_t *entry)
{
    qb_amounts_t *given = &entry->given;
    if (values[VIRTUAL_NODES].length)
        *given = qb_pbs_sum_chunks(values[VIRTUAL_NODES], 0, NULL);
    qb_amounts_t slots = {numbers[SLOTS], numbers[HOST_COUNT], NAN, NAN};
    if (isnan(slots.cpus) || isnan(slots.nodes))
        qb_amounts_complete(&slots, qb_pbs_count_slots(values[HOSTS]));
    given->cpus = qb_known_or(slots.cpus, given->cpus);
    given->nodes = slots.nodes;
    if (values[GPU_SLOTS].length)
        given->gpus = qb_pbs_count_slots(values[GPU_SLOTS]).cpus;
    entry->node_list = values[HOSTS];
    entry->used_memory = numbers[USED_MEMORY];
}

static qbid_ending_t ending_of(double status, const qb_entry_t *entry)
{
    if (isnan(status))
        return QBID_ENDED;
    if (status == 0)
        return QBID_COMPLETED;
    bool stopped = status < 0 || status > FIRST_SIGNAL;
    bool at_limit =
        (entry->wall_limit > 0 && entry->run_time >= entry->wall_limit) ||
        (entry->cpu_limit > 0 && entry->cpu_time >= entry->cpu_limit);
    if (status == OVER_WALL_TIME || status == OVER_CPU_TIME ||
        (stopped && at_limit))
        return QBID_TIMED_OUT;
    if (status == KILLED || status == TERMINATED)
        return QBID_CANCELLED;
    if (status == RETRY || status == NODE_FAILURE ||
        status == SISTER_NODE_FAILURE || status == TORQUE_OVER_WALL_TIME ||
        status == TORQUE_OVER_CPU_TIME ||
        (status <= ABORTED_ON_RESTART && status >= CHECKPOINTED_ON_RESTART))
        return QBID_INTERRUPTED;
    return QBID_FAILED;
}

static double time_or_unknown(double time)
{
    return time == 0 ? NAN : time;
}

static void fill_entry(const qb_span_t *values, const double *numbers,
                       qb_entry_t *entry)
{
    entry->texts[QBID_JOB_USER] = values[USER];
    entry->texts[QBID_JOB_GROUP] = values[GROUP];
    entry->texts[QBID_JOB_NAME] = values[NAME];
    entry->texts[QBID_JOB_QUEUE] = values[QUEUE];
    if (values[ACCOUNT].length)
        entry->texts[QBID_JOB_PROJECT] = values[ACCOUNT];
    else if (!qb_span_is(values[PROJECT], "_pbs_project_default"))
        entry->texts[QBID_JOB_PROJECT] = values[PROJECT];
    entry->texts[QBID_JOB_RESERVATION] =
        values[values[RESERVATION].length ? RESERVATION : RESERVATION_ID];
    read_requests(values, numbers, entry);
    read_allocation(values, numbers, entry);

    entry->submit = qb_known_or(time_or_unknown(numbers[CREATED]),
                                time_or_unknown(numbers[QUEUED]));
    entry->eligible = time_or_unknown(numbers[ELIGIBLE]);
    entry->start = time_or_unknown(numbers[START]);
    entry->end = time_or_unknown(numbers[END]);
    if (!isnan(entry->start) || numbers[RUN_TIME] > 0) {
        entry->run_time = numbers[RUN_TIME];
        entry->cpu_time = numbers[CPU_TIME];
    }
    double status = numbers[EXIT_STATUS];
    entry->ending = ending_of(status, entry);
    entry->out_of_memory =
        entry->ending == QBID_FAILED &&
        (status == OVER_MEMORY || status == OVER_VIRTUAL_MEMORY ||
         (status == TORQUE_OVER_MEMORY && entry->used_memory > 0));
}

/* The wall time comes last or nearly so, and its seconds have two digits. */
static bool is_cut_short(qb_span_t line, const qb_span_t *values)
{
    qb_span_t time = values[RUN_TIME];
    if (time.length == 0)
        return values[CPU_TIME].length || !values[EXIT_STATUS].length;
    if (qb_span_end(time) != qb_span_end(line))
        return false;
    bool is_clock = qb_span_find(time, ':') || qb_span_starts(time, "00");
    qb_span_take(&time, ':');
    return is_clock && time.length < strlen("00:00");
}

static qbid_status_t next(qbid_trace_t *trace, qb_entry_t *entry)
{
    qb_span_t line;
    QB_TRY(qb_next_line(trace, &line));
    char type = take_type(&line);
    if (!type)
        return qb_too_short(trace, "it does not start with 'time;type;job;'");
    if (type != 'E')
        return qb_skip(trace, QBID_SKIP_EVENT, "a record of type %c", type);
    qb_span_t id = qb_span_take(&line, ';');
    if (qb_span_search(id, qb_span_of("[]")))
        return qb_skip(trace, QBID_SKIP_STEP, "the summary of an array");

    qb_span_t values[KEYS] = {0};
    double numbers[KEYS];
    split_pairs(trace->state, line, values);
    if (trace->unterminated && is_cut_short(line, values))
        return qb_truncated(trace);
    QB_TRY(read_numbers(trace, values, numbers));
    if (isnan(numbers[END]) && isnan(numbers[RUN_TIME]))
        return qb_damaged(trace, "it has neither an end nor a wall time");
    entry->texts[QBID_JOB_ID] = id;
    fill_entry(values, numbers, entry);
    return QBID_OK;
}

const qb_log_format_t qb_pbs_format = {
    .name = "pbs",
    .match = match,
    .state_size = sizeof(qb_pbs_reader_t),
    .start = start,
    .next = next,
};
